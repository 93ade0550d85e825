//! Float instructions and intrinsics, with the range of results that each may give.
//!
//! Where the IR lets a compiler fuse, flush or approximate, a value is an interval. An operation
//! is evaluated at the ends of its operands' intervals, and at zero where one spans it; all
//! operations treated that way are monotonic in between. `docs/simulators.md` lists the bounds.

use smallvec::{SmallVec, smallvec};

use super::code::{Lanewise, lanewise};
use super::scalar::{Scalar, Slack};
use crate::ir::{BinaryOp, Flags, FloatPredicate};
use crate::sim::bits::{mask, signed};
use isel_solver::float::{Format, NEAREST, Relation, Round};

/// How far an approximate quotient, root, exponential or logarithm may be off, in units in the
/// last place.
const APPROXIMATION_ULPS: i64 = 4;

/// The format of an instruction's operands, and the liberties that may be taken with them.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub format: Format,
    pub flags: Flags,
    /// Whether a denormal result may turn into a zero.
    pub flushes: bool,
    /// Whether a denormal operand may count as a zero.
    pub flushes_operands: bool,
}

type Samples = SmallVec<[u64; 6]>;

fn between(format: Format, bits: u128, low: i64, high: i64) -> Scalar {
    let [low, high] = [low, high].map(|rank| format.rank(format.at_rank(rank)));
    Scalar {
        bits,
        slack: if low == high { Slack::None } else { Slack::Range { format, low, high } },
    }
}

/// The lowest and highest rank of a value that is certainly a number.
fn ranks(format: Format, value: Scalar) -> Option<(i64, i64)> {
    match value.slack {
        Slack::None if !format.is_nan(value.bits as u64) => {
            let rank = format.rank(value.bits as u64);
            Some((rank, rank))
        }
        Slack::Range { format: own, low, high } if own == format => Some((low, high)),
        _ => None,
    }
}

/// `a`, but allowed to be whatever `b` may be.
pub(super) fn either(format: Format, a: Scalar, b: Scalar) -> Scalar {
    match (ranks(format, a), ranks(format, b)) {
        (Some(x), Some(y)) => between(format, a.bits, x.0.min(y.0), x.1.max(y.1)),
        _ if a.slack == b.slack && matches!(a.slack, Slack::AnyNan(_)) => a,
        _ => Scalar::derived(Some(a.bits), &[a, b, Scalar::UNDEF]),
    }
}

/// The outcomes on which the predicate with this number holds.
pub(super) fn relations(predicate: u8) -> Relation {
    let outcomes = [Relation::EQUAL, Relation::GREATER, Relation::LESS, Relation::UNORDERED];
    (0..4).filter(|bit| predicate >> bit & 1 != 0).map(|bit| outcomes[bit]).collect()
}

fn unspecified(value: Scalar) -> Scalar {
    Scalar::derived(Some(value.bits), &[value, Scalar::UNDEF])
}

impl Rules {
    fn has(self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Applies what the flags and the denormal mode say about an operand or a result.
    pub fn loosen(self, value: Scalar) -> Scalar {
        let format = self.format;
        let Some((mut low, mut high)) = ranks(format, value) else {
            return match value.slack {
                Slack::None | Slack::AnyNan(_) if self.has(Flags::NNAN) => Scalar::POISON,
                Slack::None => Scalar { slack: Slack::AnyNan(format), ..value },
                Slack::AnyNan(own) if own == format => value,
                _ => unspecified(value),
            };
        };
        let (infinity, normal) = (format.infinity() as i64, format.smallest_normal() as i64);
        if (high == infinity || low == !infinity) && self.has(Flags::NINF) {
            return Scalar::POISON;
        }
        if self.flushes && (0..normal).contains(&low) {
            low = 0;
        }
        if self.flushes && (0..normal).contains(&!high) {
            high = -1;
        }
        if low <= 0 && high >= -1 && self.has(Flags::NSZ) {
            (low, high) = (low.min(-1), high.max(0));
        }
        if low == high { value } else { between(format, value.bits, low, high) }
    }

    fn loosen_operand(self, value: Scalar) -> Scalar {
        Self { flushes: self.flushes_operands, ..self }.loosen(value)
    }

    fn flushing(self, flushes: bool) -> Self {
        Self {
            flushes: self.flushes || flushes,
            flushes_operands: self.flushes_operands || flushes,
            ..self
        }
    }

    /// The points at which to evaluate a function of `value`. `Err` holds what spoils the result.
    fn samples(self, value: Scalar) -> Result<Samples, Scalar> {
        let value = self.loosen_operand(value);
        match value.slack {
            Slack::None | Slack::AnyNan(_) => Ok(smallvec![value.bits as u64]),
            Slack::Range { format, low, high } => {
                let inner = [-1, 0].into_iter().filter(|zero| low < *zero && *zero < high);
                Ok([low, high].into_iter().chain(inner).map(|rank| format.at_rank(rank)).collect())
            }
            _ => Err(value),
        }
    }

    /// `function` of up to three operands under these rules, with a result under those of `to`.
    fn evaluate(self, to: Rules, inputs: &[Scalar], function: &dyn Fn([u64; 3]) -> u64) -> Scalar {
        self.evaluate_mixed(self, to, inputs, function)
    }

    /// As [`evaluate`](Self::evaluate), where the third operand has rules of its own.
    fn evaluate_mixed(
        self,
        third: Rules,
        to: Rules,
        inputs: &[Scalar],
        function: &dyn Fn([u64; 3]) -> u64,
    ) -> Scalar {
        let mut literal = [0; 3];
        let mut is_certain = true;
        for (index, &input) in inputs.iter().enumerate() {
            literal[index] = input.bits as u64;
            is_certain &= if index == 2 { third } else { self }.loosen_operand(input).is_exact();
        }
        let mut result = to.loosen(Scalar::exact(function(literal).into()));
        if is_certain {
            return result;
        }
        let mut axes: [Samples; 3] = [smallvec![0], smallvec![0], smallvec![0]];
        for (index, &input) in inputs.iter().enumerate() {
            match if index == 2 { third } else { self }.samples(input) {
                Ok(samples) => axes[index] = samples,
                Err(spoiled) => return Scalar::derived(Some(result.bits), &[spoiled]),
            }
        }
        for &a in &axes[0] {
            for &b in &axes[1] {
                for &c in &axes[2] {
                    let corner = to.loosen(Scalar::exact(function([a, b, c]).into()));
                    result = either(to.format, result, corner);
                }
            }
        }
        result
    }

    fn same(self, inputs: &[Scalar], function: &dyn Fn([u64; 3]) -> u64) -> Scalar {
        self.evaluate(self, inputs, function)
    }

    /// An integer that is a monotonic function of one float. `None` is poison.
    fn integer(self, input: Scalar, function: &dyn Fn(u64) -> Option<u128>) -> Scalar {
        let result = function(input.bits as u64);
        match self.samples(input) {
            Ok(samples) if samples.iter().all(|&sample| function(sample) == result) => {
                Scalar::derived(result, &[])
            }
            Ok(_) => Scalar::derived(result, &[Scalar::UNDEF]),
            Err(spoiled) => Scalar::derived(result, &[spoiled]),
        }
    }

    /// Allows an error of `ulps` units in the last place plus `absolute`.
    fn widen(self, value: Scalar, ulps: i64, absolute: f64) -> Scalar {
        let format = self.format;
        let Some((low, high)) = ranks(format, value) else { return value };
        if !absolute.is_finite() {
            return unspecified(value);
        }
        let moved =
            |rank, by: f64| format.rank(format.nearest(format.value(format.at_rank(rank)) + by));
        let (low, high) = (moved(low, -absolute).min(low), moved(high, absolute).max(high));
        let widened =
            between(format, value.bits, low.saturating_sub(ulps), high.saturating_add(ulps));
        Rules { flags: Flags::empty(), ..self }.loosen(widened)
    }

    /// Allows the usual error of an approximation, and that of rounding each of `terms`.
    pub fn roughly(self, value: Scalar, terms: &[Scalar]) -> Scalar {
        let size: f64 = terms.iter().map(|&term| self.magnitude(term)).sum();
        self.widen(value, APPROXIMATION_ULPS, size * self.epsilon())
    }

    /// Approximating instructions flush denormals whatever the mode.
    fn approximating(self) -> Self {
        self.flushing(self.has(Flags::AFN | Flags::ARCP))
    }

    fn magnitude(self, value: Scalar) -> f64 {
        let size = |rank| self.format.value(self.format.at_rank(rank)).abs();
        ranks(self.format, value).map_or(0.0, |(low, high)| size(low).max(size(high)))
    }

    fn epsilon(self) -> f64 {
        libm::ldexp(1.0, -(self.format.fraction_bits() as i32))
    }

    pub fn binary(self, op: BinaryOp, inputs: &[Scalar]) -> Scalar {
        let f = self.format;
        let result = match op {
            BinaryOp::FAdd => self.same(inputs, &|[a, b, _]| f.add(a, b, NEAREST)),
            BinaryOp::FSub => self.same(inputs, &|[a, b, _]| f.sub(a, b, NEAREST)),
            BinaryOp::FMul => {
                self.rounded(|round| self.same(inputs, &|[a, b, _]| f.mul(a, b, round)))
            }
            BinaryOp::FDiv => self.quotient(inputs),
            _ => return self.remainder(inputs),
        };
        if !self.has(Flags::REASSOC) {
            return result;
        }
        let largest = self.magnitude(inputs[0]).max(self.magnitude(inputs[1]));
        let size = self.magnitude(result);
        match op {
            _ if size.is_infinite() => unspecified(result),
            BinaryOp::FAdd | BinaryOp::FSub => {
                self.widen(result, 1, 2.0 * largest * self.epsilon())
            }
            _ if size < f.value(f.smallest_normal()) => unspecified(result),
            _ => self.widen(result, APPROXIMATION_ULPS, 0.0),
        }
    }

    /// `compute` gives the result in one direction of rounding. One that is denormal before rounding may
    /// be flushed, even if it rounds up to a normal number.
    fn rounded(self, compute: impl Fn(Round) -> Scalar) -> Scalar {
        let (f, nearest) = (self.format, compute(NEAREST));
        if !self.flushes || nearest.bits as u64 & !f.sign() != f.smallest_normal() {
            return nearest;
        }
        either(f, nearest, compute(Round::TowardZero))
    }

    /// The sum or product of `terms`. With `reassoc`, they may be combined in any order.
    pub fn reduce(self, op: BinaryOp, terms: &[Scalar]) -> Scalar {
        let in_order = terms[1..].iter().fold(terms[0], |a, &b| self.binary(op, &[a, b]));
        if !self.has(Flags::REASSOC) {
            return in_order;
        }
        let (f, sizes) = (self.format, terms.iter().map(|&term| self.magnitude(term)));
        let overflows = |size: f64| f.nearest(2.0 * size) == f.infinity();
        if op == BinaryOp::FAdd {
            let total: f64 = sizes.sum();
            let error = terms.len() as f64 * total * self.epsilon();
            return if overflows(total) {
                unspecified(in_order)
            } else {
                self.widen(in_order, 1, error)
            };
        }
        let largest: f64 = sizes.clone().map(|size| size.max(1.0)).product();
        let smallest: f64 = sizes.map(|size| size.min(1.0)).product();
        let underflows = smallest < 2.0 * f.value(f.smallest_normal());
        if overflows(largest) || underflows { unspecified(in_order) } else { in_order }
    }

    fn quotient(self, inputs: &[Scalar]) -> Scalar {
        let (f, rules) = (self.format, self.approximating());
        let exact = rules.rounded(|round| rules.same(inputs, &|[a, b, _]| f.div(a, b, round)));
        if !self.has(Flags::AFN | Flags::ARCP) {
            return exact;
        }
        let reciprocal = rules.same(&inputs[1..], &|[b, ..]| f.div(f.one(), b, NEAREST));
        let product = rules.same(&[inputs[0], reciprocal], &|[a, b, _]| f.mul(a, b, NEAREST));
        // A double is refined by Newton's method, which turns zeros and infinities into NaNs.
        let is_ordinary =
            |x: Scalar| (f.value(f.smallest_normal())..f64::INFINITY).contains(&self.magnitude(x));
        if f == Format::F64 && !(is_ordinary(reciprocal) && is_ordinary(product)) {
            return unspecified(exact);
        }
        rules.roughly(either(f, exact, product), &[])
    }

    /// `afn` allows `x - trunc(x / y) * y`, which is then checked only where it is exact.
    fn remainder(self, inputs: &[Scalar]) -> Scalar {
        let f = self.format;
        let exact = self.same(inputs, &|[a, b, _]| f.nearest(f.value(a) % f.value(b)));
        // A remainder is not monotonic, so the ends of an interval say nothing about it.
        if inputs
            .iter()
            .any(|&input| matches!(self.loosen_operand(input).slack, Slack::Range { .. }))
        {
            return unspecified(exact);
        }
        if !self.has(Flags::AFN) {
            return exact;
        }
        let whole = self.quotient(inputs);
        let whole =
            self.same(&[whole], &|[q, ..]| f.round_to_integral(f.neg(q), Round::TowardZero));
        let formula =
            self.same(&[whole, inputs[1], inputs[0]], &|[a, b, c]| f.fma(a, b, c, NEAREST));
        if exact == formula && exact.is_exact() { exact } else { unspecified(exact) }
    }

    /// `a * b + c` rounded once, where the product follows `self` and the sum follows `sum`.
    pub fn fused(
        self,
        sum: Rules,
        inputs: &[Scalar],
        [product_sign, addend_sign]: [f64; 2],
    ) -> Scalar {
        let operands = |[a, b, c]: [u64; 3]| {
            [
                self.format.value(a) * product_sign,
                self.format.value(b),
                sum.format.value(c) * addend_sign,
            ]
        };
        let once = sum.rounded(|round| {
            self.evaluate_mixed(sum, sum, inputs, &|x| sum.format.fuse(operands(x), round))
        });
        if sum.format.bits() > 16 {
            return once;
        }
        let through_single =
            |x| Format::F32.convert(Format::F32.fuse(operands(x), NEAREST), sum.format, NEAREST);
        either(sum.format, once, self.evaluate_mixed(sum, sum, inputs, &through_single))
    }

    pub fn negate(self, inputs: &[Scalar]) -> Scalar {
        self.same(inputs, &|[a, ..]| self.format.neg(a))
    }

    pub fn compare(self, predicate: FloatPredicate, inputs: &[Scalar]) -> Scalar {
        let holds = relations(predicate as u8);
        let literal = self.format.relation(inputs[0].bits as u64, inputs[1].bits as u64);
        let result = Some(holds.intersects(literal).into());
        let (left, right) = match (self.samples(inputs[0]), self.samples(inputs[1])) {
            (Ok(left), Ok(right)) => (left, right),
            (Err(spoiled), _) | (_, Err(spoiled)) => return Scalar::derived(result, &[spoiled]),
        };
        let corners =
            left.iter().flat_map(|&a| right.iter().map(move |&b| self.format.relation(a, b)));
        let mut possible: Relation = corners.collect();
        if possible.contains(Relation::LESS | Relation::GREATER) {
            possible |= Relation::EQUAL;
        }
        let is_decided = holds.contains(possible) || !holds.intersects(possible);
        Scalar::derived(result, if is_decided { &[] } else { &[Scalar::UNDEF] })
    }

    pub fn convert(self, to: Rules, inputs: &[Scalar]) -> Scalar {
        let result =
            self.evaluate(to, inputs, &|[a, ..]| self.format.convert(a, to.format, NEAREST));
        let may_round_twice = self.has(Flags::AFN) && self.format.bits() == 4 * to.format.bits();
        if may_round_twice { to.widen(result, 1, 0.0) } else { result }
    }

    pub fn to_integer(self, input: Scalar, bits: u32, is_signed: bool) -> Scalar {
        let limit = libm::ldexp(1.0, (bits - u32::from(is_signed)) as i32);
        let range = if is_signed { -limit } else { 0.0 }..limit;
        self.integer(input, &|a| {
            let fits = range.contains(&self.format.value(a).trunc());
            fits.then(|| self.format.to_integer(a, bits, is_signed))
        })
    }

    pub fn of_integer(self, input: Scalar, bits: u32, is_signed: bool) -> Scalar {
        let value = signed(input.bits, bits);
        let rounded = |format: Format| match is_signed {
            true => format.of_signed(value, NEAREST),
            false => format.of_unsigned(input.bits, NEAREST),
        };
        let is_poison = self.has(Flags::NNEG) && value < 0;
        let result = Scalar::derived((!is_poison).then(|| rounded(self.format).into()), &[input]);
        if self.format != Format::BF16 {
            return result;
        }
        let through_single = Format::F32.convert(rounded(Format::F32), self.format, NEAREST);
        either(self.format, result, Scalar::exact(through_single.into()))
    }

    fn number_extreme(self, inputs: &[Scalar], larger: bool) -> Scalar {
        let f = self.format;
        let result = self.same(inputs, &|[a, b, _]| f.extreme(a, b, larger));
        if inputs.iter().any(|input| f.is_signaling(input.bits as u64)) {
            return unspecified(result);
        }
        // Of two zeros either will do.
        let tie = |[a, b, _]: [u64; 3]| f.extreme(a, b, larger != (f.is_zero(a) && f.is_zero(b)));
        either(f, result, self.same(inputs, &tie))
    }

    /// AMD's median. With a quiet NaN it is the minimum of the rest.
    pub fn median(self, inputs: &[Scalar]) -> Scalar {
        let min = |a, b| self.number_extreme(&[a, b], false);
        let max = |a, b| self.number_extreme(&[a, b], true);
        let [a, b, c] = [inputs[0], inputs[1], inputs[2]];
        if inputs.iter().any(|input| self.format.is_nan(input.bits as u64)) {
            min(min(a, b), c)
        } else {
            max(min(a, b), min(max(a, b), c))
        }
    }

    /// The order of the multiplications is open, so each may round either way.
    pub fn whole_power(self, inputs: &[Scalar], exponent_bits: u32) -> Scalar {
        let (f, exponent) = (self.format, signed(inputs[1].bits, exponent_bits));
        let power = |exponent: f64| {
            self.same(&inputs[..1], &|[a, ..]| f.nearest(libm::pow(f.value(a), exponent)))
        };
        let (result, size) = (power(exponent as f64), self.magnitude(power(exponent.abs() as f64)));
        let is_ordinary = (4.0 * f.value(f.smallest_normal())..0.25 / f.value(f.smallest_normal()))
            .contains(&size);
        match inputs.iter().all(|input| input.is_exact())
            && (is_ordinary || matches!(exponent, 0 | 1))
        {
            true => {
                self.widen(result, APPROXIMATION_ULPS + 2 * exponent.abs().min(1 << 20) as i64, 0.0)
            }
            false => Scalar::derived(Some(result.bits), &[inputs[0], inputs[1], Scalar::UNDEF]),
        }
    }

    fn copy_sign(self, inputs: &[Scalar]) -> Scalar {
        let result = self.same(inputs, &|[a, b, _]| self.format.copy_sign(a, b));
        // The sign of a NaN is lost wherever it is converted.
        if self.format.is_nan(inputs[1].bits as u64) { unspecified(result) } else { result }
    }

    /// An approximation of `function` that may be off by `ulps` more units in the last place than
    /// usual, and by `absolute` times the epsilon.
    fn elementary(
        self,
        input: Scalar,
        function: fn(f64) -> f64,
        ulps: f64,
        absolute: f64,
    ) -> Scalar {
        let rules = self.approximating();
        let result = rules.same(&[input], &|[a, ..]| self.format.apply(a, function));
        rules.widen(result, APPROXIMATION_ULPS + ulps.min(1e6) as i64, absolute * self.epsilon())
    }

    fn periodic(self, input: Scalar, function: fn(f64) -> f64) -> Scalar {
        let result = self.elementary(input, function, 0.0, 8.0 * (1.0 + self.magnitude(input)));
        if input.is_exact() { result } else { unspecified(result) }
    }

    fn power(self, inputs: &[Scalar]) -> Scalar {
        let (f, rules) = (self.format, self.flushing(true));
        let result = rules.same(inputs, &|[a, b, _]| f.nearest(libm::pow(f.value(a), f.value(b))));
        let exponent = libm::log2(f.value(inputs[0].bits as u64)) * f.value(inputs[1].bits as u64);
        if !exponent.is_finite() {
            return unspecified(result);
        }
        rules.widen(result, APPROXIMATION_ULPS * (2 + exponent.abs().min(1e6) as i64), 0.0)
    }

    /// `name` is without `llvm.` and type suffixes.
    pub fn intrinsic(self, name: &str, result_bits: u32) -> Option<Lanewise> {
        fn integral(r: Rules, x: &[Scalar], round: Round) -> Scalar {
            r.same(x, &|[a, ..]| r.format.round_to_integral(a, round))
        }
        let operation: fn(Rules, &[Scalar], u32) -> Scalar = match name {
            "fabs" => |r, x, _| r.same(x, &|[a, ..]| r.format.abs(a)),
            "copysign" => |r, x, _| r.copy_sign(x),
            "canonicalize" | "arithmetic.fence" => |r, x, _| r.loosen(r.loosen_operand(x[0])),
            "floor" => |r, x, _| integral(r, x, Round::TowardNegative),
            "ceil" => |r, x, _| integral(r, x, Round::TowardPositive),
            "trunc" => |r, x, _| integral(r, x, Round::TowardZero),
            "round" => |r, x, _| integral(r, x, Round::NearestTiesToAway),
            "rint" | "nearbyint" | "roundeven" => |r, x, _| integral(r, x, NEAREST),
            "lrint" | "llrint" => |r, x, n| r.to_integer(integral(r, x, NEAREST), n, true),
            "lround" | "llround" => {
                |r, x, n| r.to_integer(integral(r, x, Round::NearestTiesToAway), n, true)
            }
            "minnum" => |r, x, _| r.number_extreme(x, false),
            "maxnum" => |r, x, _| r.number_extreme(x, true),
            "minimumnum" => |r, x, _| r.same(x, &|[a, b, _]| r.format.extreme(a, b, false)),
            "maximumnum" => |r, x, _| r.same(x, &|[a, b, _]| r.format.extreme(a, b, true)),
            "minimum" => |r, x, _| r.same(x, &|[a, b, _]| r.format.extreme_or_nan(a, b, false)),
            "maximum" => |r, x, _| r.same(x, &|[a, b, _]| r.format.extreme_or_nan(a, b, true)),
            "fma" if !self.has(Flags::REASSOC) => |r, x, _| r.fused(r, x, [1.0; 2]),
            "fma" | "fmuladd" => |r, x, _| {
                let separate = r.binary(BinaryOp::FAdd, &[r.binary(BinaryOp::FMul, &x[..2]), x[2]]);
                either(r.format, r.fused(r, x, [1.0; 2]), separate)
            },
            "sqrt" if self.has(Flags::AFN) => |r, x, _| r.elementary(x[0], f64::sqrt, 0.0, 0.0),
            "sqrt" => |r, x, _| r.same(x, &|[a, ..]| r.format.sqrt(a, NEAREST)),
            "exp2" => |r, x, _| r.elementary(x[0], libm::exp2, 0.0, 0.0),
            "exp" => |r, x, _| r.elementary(x[0], libm::exp, 2.0 * r.magnitude(x[0]), 0.0),
            "exp10" => |r, x, _| r.elementary(x[0], libm::exp10, 4.0 * r.magnitude(x[0]), 0.0),
            "log2" => |r, x, _| r.elementary(x[0], libm::log2, 0.0, 4.0),
            "log" => |r, x, _| r.elementary(x[0], libm::log, 0.0, 4.0),
            "log10" => |r, x, _| r.elementary(x[0], libm::log10, 0.0, 4.0),
            "tanh" => |r, x, _| r.elementary(x[0], libm::tanh, 0.0, 4.0),
            "sin" => |r, x, _| r.periodic(x[0], libm::sin),
            "cos" => |r, x, _| r.periodic(x[0], libm::cos),
            "pow" => |r, x, _| r.power(x),
            "fptosi.sat" => |r, x, n| r.integer(x[0], &|a| Some(r.format.to_integer(a, n, true))),
            "fptoui.sat" => |r, x, n| r.integer(x[0], &|a| Some(r.format.to_integer(a, n, false))),
            "is.fpclass" => |r, x, _| {
                let class = u128::from(r.format.class(x[0].bits as u64));
                let result = Some((class & x[1].bits != 0).into());
                Scalar::derived(result, &[if class < 4 { x[0] } else { r.loosen_operand(x[0]) }])
            },
            _ => return None,
        };
        Some(lanewise(move |inputs| operation(self, inputs, result_bits)))
    }

    pub fn ldexp(self, inputs: &[Scalar], exponent_bits: u32) -> Scalar {
        let exponent = signed(inputs[1].bits, exponent_bits).clamp(-9999, 9999) as i32;
        let result = self.same(&inputs[..1], &|[a, ..]| self.format.ldexp(a, exponent));
        if inputs[1].is_exact() { result } else { unspecified(result) }
    }

    /// The fraction, and the exponent as an integer of `bits` bits.
    pub fn frexp(self, input: Scalar, bits: u32) -> [Scalar; 2] {
        let input = self.loosen_operand(input);
        let (fraction, exponent) = self.format.frexp(input.bits as u64);
        let exponent = Scalar::derived(Some(exponent as u128 & mask(bits)), &[input]);
        let is_finite = self.format.is_finite(input.bits as u64);
        let fraction = Scalar::derived(Some(fraction.into()), &[input]);
        [fraction, if is_finite { exponent } else { unspecified(exponent) }]
    }
}
