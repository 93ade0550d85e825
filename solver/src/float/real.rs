//! Floats whose bits may be unknown.
//!
//! Signs, classes, comparisons, minima and conversions are defined on the bits. Sums, products,
//! quotients and roots are computed when their operands are known, and opaque to the solver.

use super::{Format, Relation, Round};
use crate::word::{Function, Word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real<W> {
    pub format: Format,
    pub bits: W,
}

/// What the approximating instructions compute. Each gives the correctly rounded result here, but
/// the solver does not take it for the exact operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approximation {
    Reciprocal,
    Root,
    ReciprocalRoot,
    Exp2,
    Log2,
    Sin,
    Cos,
    SinOfTurns,
    CosOfTurns,
    Tanh,
}

impl Approximation {
    fn function(self) -> fn(f64) -> f64 {
        use std::f64::consts::TAU;
        match self {
            Self::Reciprocal => f64::recip,
            Self::Root => f64::sqrt,
            Self::ReciprocalRoot => |x| x.sqrt().recip(),
            Self::Exp2 => libm::exp2,
            Self::Log2 => libm::log2,
            Self::Sin => libm::sin,
            Self::Cos => libm::cos,
            Self::SinOfTurns => |turns| libm::sin(turns % 1.0 * TAU),
            Self::CosOfTurns => |turns| libm::cos(turns % 1.0 * TAU),
            Self::Tanh => libm::tanh,
        }
    }
}

impl Relation {
    /// Whether two integers are in one of these relations.
    pub fn holds<W: Word>(self, a: W, b: W) -> W {
        let [less, equal, greater] =
            [Self::LESS, Self::EQUAL, Self::GREATER].map(|one| self.contains(one));
        let strict = match (less != equal, greater != equal) {
            (false, false) => W::of(0),
            (true, false) => a.less(b),
            (false, true) => b.less(a),
            (true, true) => a.differs(b),
        };
        strict ^ W::of(equal)
    }
}

impl<W: Word> Real<W> {
    /// The float in the low bits of a word.
    pub fn new(format: Format, bits: W) -> Self {
        Self { format, bits: bits.low(format.bits()) }
    }

    pub fn nearest(format: Format, value: f64) -> Self {
        Self { format, bits: W::of(format.nearest(value)) }
    }

    /// Other bits in the same format.
    pub fn with(self, bits: u64) -> Self {
        Self { bits: W::of(bits), ..self }
    }

    pub fn nan(self) -> Self {
        self.with(self.format.nan())
    }

    pub fn one(self) -> Self {
        self.with(self.format.one())
    }

    /// `other` where the condition holds.
    pub fn unless(self, condition: W, other: Self) -> Self {
        Self { bits: condition.select(other.bits, self.bits), ..self }
    }

    pub fn sign(self) -> W {
        self.bits.bit(self.format.bits() - 1)
    }

    pub fn abs(self) -> Self {
        Self { bits: self.bits.low(self.format.bits() - 1), ..self }
    }

    pub fn negated(self) -> Self {
        Self { bits: self.bits ^ W::of(self.format.sign()), ..self }
    }

    pub fn with_sign(self, sign: W) -> Self {
        Self { bits: self.abs().bits | sign << (self.format.bits() - 1), ..self }
    }

    pub fn is_nan(self) -> W {
        W::of(self.format.infinity()).less(self.abs().bits)
    }

    pub fn is_signaling(self) -> W {
        self.is_nan() & (self.bits & W::of(self.format.quiet_bit())).is_zero()
    }

    pub fn is_infinite(self) -> W {
        self.abs().bits.equals(W::of(self.format.infinity()))
    }

    pub fn is_finite(self) -> W {
        self.abs().bits.less(W::of(self.format.infinity()))
    }

    pub fn is_zero(self) -> W {
        self.abs().bits.is_zero()
    }

    pub fn is_denormal(self) -> W {
        self.biased_exponent().is_zero() & (self.is_zero() ^ 1)
    }

    pub fn biased_exponent(self) -> W {
        self.abs().bits >> self.format.fraction_bits()
    }

    /// Turns a denormal into a zero of its sign.
    pub fn flush(self) -> Self {
        self.unless(self.biased_exponent().is_zero(), self.with(0).with_sign(self.sign()))
    }

    pub fn flush_if(self, flushes: bool) -> Self {
        if flushes { self.flush() } else { self }
    }

    /// Its bit in the mask that `llvm.is.fpclass` and `v_cmp_class` both take.
    pub fn class(self) -> W {
        let either = |negative: i128, positive: i128| {
            self.sign().select(W::from(negative), W::from(positive))
        };
        let finite = self.is_denormal().select(either(0x10, 0x80), either(0x8, 0x100));
        let number = self
            .is_infinite()
            .select(either(0x4, 0x200), self.is_zero().select(either(0x20, 0x40), finite));
        self.is_nan().select(self.is_signaling().select(W::of(1), W::of(2)), number)
    }

    /// Its place among the numbers of its format, with -0 just below +0.
    pub fn rank(self) -> W {
        self.abs().bits ^ self.sign().signed(1)
    }

    pub fn compare(self, relation: Relation, other: Self) -> W {
        let zeros = W::of(relation.contains(Relation::EQUAL));
        let ordered = (self.is_zero() & other.is_zero())
            .select(zeros, relation.holds(self.rank(), other.rank()));
        (self.is_nan() | other.is_nan())
            .select(W::of(relation.contains(Relation::UNORDERED)), ordered)
    }

    /// The smaller or larger operand, with -0 below +0. A NaN loses to a number.
    pub fn extreme(self, other: Self, larger: bool) -> Self {
        if other.bits.goes_before(self.bits) {
            return other.extreme(self, larger);
        }
        let (low, high) = if larger { (self, other) } else { (other, self) };
        let chosen = self.unless(low.rank().less(high.rank()), other).unless(other.is_nan(), self);
        chosen.unless(self.is_nan(), other.unless(other.is_nan(), self.nan()))
    }

    /// As [`extreme`](Self::extreme), but a NaN wins.
    pub fn extreme_or_nan(self, other: Self, larger: bool) -> Self {
        self.extreme(other, larger).unless(self.is_nan() | other.is_nan(), self.nan())
    }

    /// Clamps to [+0, 1]. A NaN gives +0.
    pub fn saturate(self) -> Self {
        Self { bits: self.bits.min(self.one().bits), ..self }
            .unless(self.is_nan() | self.sign(), self.with(0))
    }

    /// An operation that gives a float of this format, and that only `compute` defines.
    pub fn opaque<const N: usize>(
        format: Format,
        name: &'static str,
        operands: [W; N],
        compute: impl Fn([u64; N]) -> u64 + 'static,
    ) -> Self {
        let function = || Function::new(format!("{name} {format:?}"), format.bits());
        Self {
            format,
            bits: W::opaque(function, operands, move |x| compute(x.map(|x| x as u64)).into()),
        }
    }

    /// An operation of IEEE 754, under its name in SMT-LIB.
    fn rounded<const N: usize>(
        name: &'static str,
        operands: [Self; N],
        round: Round,
        compute: fn(Format, [u64; N], Round) -> u64,
    ) -> Self {
        let format = operands[0].format;
        let function = || {
            let mode = match round {
                Round::NearestTiesToEven => "RNE",
                Round::NearestTiesToAway => "RNA",
                Round::TowardPositive => "RTP",
                Round::TowardNegative => "RTN",
                Round::TowardZero => "RTZ",
            };
            Function {
                commutes: matches!(name, "add" | "mul" | "fma"),
                smt: Some((format!("fp.{name} {mode}"), format)),
                ..Function::new(format!("{name} {format:?} {mode}"), format.bits())
            }
        };
        let on_bits = move |x: [i128; N]| compute(format, x.map(|x| x as u64), round).into();
        Self { format, bits: W::opaque(function, operands.map(|operand| operand.bits), on_bits) }
    }

    pub fn add(self, other: Self, round: Round) -> Self {
        Self::rounded("add", [self, other], round, |f, [a, b], round| f.add(a, b, round))
    }

    pub fn sub(self, other: Self, round: Round) -> Self {
        self.add(other.negated(), round)
    }

    pub fn mul(self, other: Self, round: Round) -> Self {
        Self::rounded("mul", [self, other], round, |f, [a, b], round| f.mul(a, b, round))
    }

    pub fn div(self, other: Self, round: Round) -> Self {
        Self::rounded("div", [self, other], round, |f, [a, b], round| f.div(a, b, round))
    }

    pub fn fma(self, factor: Self, addend: Self, round: Round) -> Self {
        Self::rounded("fma", [self, factor, addend], round, |f, [a, b, c], round| {
            f.fma(a, b, c, round)
        })
    }

    pub fn sqrt(self, round: Round) -> Self {
        Self::rounded("sqrt", [self], round, |f, [a], round| f.sqrt(a, round))
    }

    /// What C's `fmod` gives.
    pub fn remainder(self, divisor: Self) -> Self {
        let f = self.format;
        Self::opaque(f, "fmod", [self.bits, divisor.bits], move |[a, b]| {
            f.nearest(libm::fmod(f.value(a), f.value(b)))
        })
    }

    pub fn approximate(self, approximation: Approximation) -> Self {
        if approximation == Approximation::Reciprocal {
            return self.one().approximate_quotient(self);
        }
        let f = self.format;
        let function = || Function::new(format!("{approximation:?} {f:?}"), f.bits());
        let compute = move |[a]: [i128; 1]| f.apply(a as u64, approximation.function()).into();
        Self { bits: W::opaque(function, [self.bits], compute), ..self }
    }

    pub fn approximate_quotient(self, divisor: Self) -> Self {
        let f = self.format;
        Self::opaque(f, "approximate quotient", [self.bits, divisor.bits], move |[a, b]| {
            f.div(a, b, super::NEAREST)
        })
    }
}
