//! The PTX instructions that compute a value from values, as the PTX ISA manual defines them.

use isel_solver::Word;
use isel_solver::float::{Approximation, Format, Real, Relation};

use super::convert::convert;
use super::opcode::{Element, Flag, Opcode, Type};
use crate::sim::bits::{dot_product, truth_table};

/// Computes one element of the given width.
type IntegerOperation<W> = fn(&Opcode, [W; 3], u32) -> W;
type FloatOperation<W> = fn(&Opcode, [Real<W>; 3]) -> Real<W>;
/// Works on whole registers.
type WholeOperation<W> = fn(&Opcode, [W; 4]) -> W;

#[derive(Clone, Copy)]
enum Operation<W> {
    Integer(IntegerOperation<W>),
    Float(FloatOperation<W>),
    Whole(WholeOperation<W>),
}

/// An instruction without side effects.
#[derive(Clone)]
pub(crate) struct Computation<W> {
    pub opcode: Opcode,
    operation: Operation<W>,
}

impl<W: Word> Computation<W> {
    pub fn new(opcode: &Opcode, source_count: usize) -> Option<Self> {
        let first = *opcode.types.first()?;
        let name = opcode.name.as_str();
        let wanted_types = match name {
            "cvt" | "set" | "slct" | "dp4a" | "dp2a" => 2,
            _ => 1,
        };
        if opcode.types.len() != wanted_types || opcode.types.iter().any(|ty| ty.bits() > 64) {
            return None;
        }
        let operation = match (whole(name), first.element) {
            (Some(operation), _) => Operation::Whole(operation),
            (None, Element::Float(_)) => Operation::Float(float(opcode, source_count)?),
            (None, Element::Int { .. }) => Operation::Integer(integer(name)?),
            _ => return None,
        };
        Some(Self { opcode: opcode.clone(), operation })
    }

    /// The result, sign-extended if its type is signed. `setp` gives its two predicates as bits.
    pub fn evaluate(&self, sources: [W; 4]) -> W {
        let ty = self.opcode.types[0];
        if ty.count == 1 || matches!(self.operation, Operation::Whole(_)) {
            return self.element(ty, sources);
        }
        let bits = ty.element_bits();
        W::join([0, bits].map(|at| self.element(ty, sources.map(|source| source >> at))), bits)
    }

    fn element(&self, ty: Type, [a, b, c, d]: [W; 4]) -> W {
        let opcode = &self.opcode;
        match (self.operation, ty.element) {
            (Operation::Integer(operation), Element::Int { bits, signed }) => {
                // The addend of `mad.wide` is as wide as the result.
                let c = c.number(if opcode.has(Flag::WIDE) { 2 * bits } else { bits }, signed);
                let result =
                    operation(opcode, [a.number(bits, signed), b.number(bits, signed), c], bits);
                if opcode.has(Flag::SAT) { result.saturate(bits, signed) } else { result }
            }
            (Operation::Float(operation), Element::Float(format)) => {
                let result = operation(opcode, [a, b, c].map(|value| input(opcode, format, value)));
                finish(opcode, result.flush_if(opcode.has(Flag::FTZ))).bits
            }
            (Operation::Whole(operation), _) => operation(opcode, [a, b, c, d]),
            _ => unreachable!("the operation was chosen by this type"),
        }
    }
}

fn input<W: Word>(opcode: &Opcode, format: Format, value: W) -> Real<W> {
    Real::new(format, value).flush_if(opcode.has(Flag::FTZ))
}

/// Applies `.sat`, `.relu` and `.satfinite`.
pub(super) fn finish<W: Word>(opcode: &Opcode, mut value: Real<W>) -> Real<W> {
    if opcode.has(Flag::SAT) {
        return value.saturate();
    }
    if opcode.has(Flag::RELU) {
        value = value.unless(value.sign() & (value.is_nan() ^ 1), value.with(0));
    }
    if opcode.has(Flag::SATFINITE) {
        let largest = value.with(value.format.infinity() - 1).with_sign(value.sign());
        value = value.unless(value.is_infinite(), largest);
    }
    value
}

fn float<W: Word>(opcode: &Opcode, source_count: usize) -> Option<FloatOperation<W>> {
    use Approximation::*;
    let is_rough = opcode.has(Flag::APPROX | Flag::FULL);
    Some(match opcode.name.as_str() {
        "add" => |op, [a, b, _]| a.add(b, op.round),
        "sub" => |op, [a, b, _]| a.sub(b, op.round),
        "mul" => |op, [a, b, _]| a.mul(b, op.round),
        "fma" | "mad" => |op, [a, b, c]| a.fma(b, c, op.round),
        "div" if is_rough => |_, [a, b, _]| a.approximate_quotient(b),
        "div" => |op, [a, b, _]| a.div(b, op.round),
        "rcp" if is_rough => |_, [a, ..]| a.approximate(Reciprocal),
        "rcp" => |op, [a, ..]| a.one().div(a, op.round),
        "sqrt" if is_rough => |_, [a, ..]| a.approximate(Root),
        "sqrt" => |op, [a, ..]| a.sqrt(op.round),
        "rsqrt" => |_, [a, ..]| a.approximate(ReciprocalRoot),
        "sin" => |_, [a, ..]| a.approximate(Sin),
        "cos" => |_, [a, ..]| a.approximate(Cos),
        "tanh" => |_, [a, ..]| a.approximate(Tanh),
        "lg2" => |_, [a, ..]| a.approximate(Log2),
        "ex2" => |_, [a, ..]| a.approximate(Exp2),
        "abs" => |_, [a, ..]| a.abs(),
        "neg" => |_, [a, ..]| a.negated(),
        "copysign" => |_, [a, b, _]| b.with_sign(a.sign()),
        "min" | "max" if source_count == 3 => |op, [a, b, c]| extreme(op, extreme(op, a, b), c),
        "min" | "max" => |op, [a, b, _]| extreme(op, a, b),
        _ => return None,
    })
}

fn extreme<W: Word>(opcode: &Opcode, a: Real<W>, b: Real<W>) -> Real<W> {
    let larger = opcode.name == "max";
    let [x, y] = [a, b].map(|value| if opcode.has(Flag::ABS) { value.abs() } else { value });
    let result =
        if opcode.has(Flag::NAN) { x.extreme_or_nan(y, larger) } else { x.extreme(y, larger) };
    if opcode.has(Flag::XORSIGN) { result.with_sign(a.sign() ^ b.sign()) } else { result }
}

fn product<W: Word>(opcode: &Opcode, a: W, b: W, bits: u32) -> W {
    if opcode.has(Flag::HI) { (a * b) >> bits } else { a * b }
}

fn product24<W: Word>(opcode: &Opcode, a: W, b: W) -> W {
    let is_signed = opcode.types[0].is_signed();
    product(opcode, a.number(24, is_signed), b.number(24, is_signed), 16)
}

fn relu<W: Word>(opcode: &Opcode, value: W) -> W {
    if opcode.has(Flag::RELU) { value.max(0) } else { value }
}

fn integer<W: Word>(name: &str) -> Option<IntegerOperation<W>> {
    Some(match name {
        "add" | "addc" => |_, [a, b, _], _| a + b,
        "sub" | "subc" => |_, [a, b, _], _| a - b,
        "mul" => |op, [a, b, _], bits| product(op, a, b, bits),
        "mad" | "madc" => |op, [a, b, c], bits| product(op, a, b, bits) + c,
        "mul24" => |op, [a, b, _], _| product24(op, a, b),
        "mad24" => |op, [a, b, c], _| product24(op, a, b) + c,
        "sad" => |_, [a, b, c], _| (a - b).abs() + c,
        "div" => |op, [a, b, _], bits| a.divide(b, bits, op.types[0].is_signed()).0,
        "rem" => |op, [a, b, _], bits| a.divide(b, bits, op.types[0].is_signed()).1,
        "abs" => |_, [a, ..], _| a.abs(),
        "neg" => |_, [a, ..], _| -a,
        "min" => |op, [a, b, _], _| relu(op, a.min(b)),
        "max" => |op, [a, b, _], _| relu(op, a.max(b)),
        "and" => |_, [a, b, _], _| a & b,
        "or" => |_, [a, b, _], _| a | b,
        "xor" => |_, [a, b, _], _| a ^ b,
        "not" => |_, [a, ..], _| !a,
        "cnot" => |_, [a, ..], _| a.is_zero(),
        "popc" => |_, [a, ..], bits| a.count_ones(bits),
        "clz" => |_, [a, ..], bits| a.leading_zeros(bits),
        "brev" => |_, [a, ..], bits| a.reverse(1, bits),
        "bfind" => |op, [a, ..], bits| {
            let length = a.max(!a).length(bits);
            if op.has(Flag::SHIFTAMT) {
                length.select(W::of(bits) - length, W::of(-1))
            } else {
                length - 1
            }
        },
        _ => return None,
    })
}

fn whole<W: Word>(name: &str) -> Option<WholeOperation<W>> {
    Some(match name {
        "cvt" => convert,
        "selp" => |_, [a, b, c, _]| c.bit(0).select(a, b),
        "slct" => |op, [a, b, c, _]| {
            holds(op, Relation::GREATER | Relation::EQUAL, op.types[1], c, W::of(0)).select(a, b)
        },
        "setp" => |op, sources| W::join(compare(op, op.types[0], sources), 1),
        "set" => |op, sources| {
            let (to, from) = (op.types[0], op.types[1]);
            let truth = to.format().map_or(W::of(-1), |format| W::of(format.one()));
            let results = compare(op, from, sources).map(|holds| holds.select(truth, W::of(0)));
            W::join(results.into_iter().take(from.count as usize), to.bits() / from.count)
        },
        "testp" => test_property,
        "shl" => |_, [a, b, ..]| a << b.low(32),
        "shr" => |op, [a, b, ..]| integer_of(op, a) >> b.low(32),
        "shf" => |op, [a, b, c, _]| {
            let (pair, amount) = (W::join([a, b], 32), limited(op, c));
            if op.has(Flag::L) { pair << amount >> 32 } else { pair >> amount }
        },
        "szext" => |op, [a, b, ..]| a.number_of_width(limited(op, b), op.types[0].is_signed()),
        "bmsk" => |op, [a, b, ..]| W::ones(limited(op, b)) << limited(op, a),
        "bfe" => |op, [a, position, length, _]| {
            (integer_of(op, a) >> position.low(8))
                .number_of_width(length.low(8).min(64), op.types[0].is_signed())
        },
        "bfi" => |_, [a, b, position, length]| {
            let field = W::ones(length.low(8)) << position.low(8);
            a << position.low(8) & field | b & !field
        },
        "lop3" => |_, [a, b, c, table]| truth_table(table, a, b, c),
        "prmt" => permute,
        "dp4a" => |op, [a, b, c, _]| {
            c + dot_product([a, b], 8, [op.types[0].is_signed(), op.types[1].is_signed()])
        },
        "dp2a" => |op, [a, b, c, _]| {
            let b = if op.has(Flag::HI) { b >> 16 } else { b };
            let term = |index: u32| {
                (a >> (16 * index)).number(16, op.types[0].is_signed())
                    * (b >> (8 * index)).number(8, op.types[1].is_signed())
            };
            c + term(0) + term(1)
        },
        _ => return None,
    })
}

fn integer_of<W: Word>(opcode: &Opcode, value: W) -> W {
    value.number(opcode.types[0].bits(), opcode.types[0].is_signed())
}

/// A bit count under `.clamp` or `.wrap`.
fn limited<W: Word>(opcode: &Opcode, count: W) -> W {
    if opcode.has(Flag::CLAMP) { count.low(32).min(32) } else { count.low(5) }
}

fn holds<W: Word>(opcode: &Opcode, relation: Relation, ty: Type, a: W, b: W) -> W {
    let number = |value: W| value.number(ty.element_bits(), ty.is_signed());
    match ty.format() {
        Some(format) => input(opcode, format, a).compare(relation, input(opcode, format, b)),
        None => relation.holds(number(a), number(b)),
    }
}

/// The two results of a comparison: one for each half, or the outcome and its complement.
fn compare<W: Word>(opcode: &Opcode, ty: Type, [a, b, c, _]: [W; 4]) -> [W; 2] {
    let half = |at: u32| holds(opcode, opcode.comparison, ty, a >> at, b >> at);
    let first = half(0);
    let second = if ty.count == 2 { half(ty.element_bits()) } else { first ^ 1 };
    [first, second].map(|holds| match () {
        () if opcode.has(Flag::AND) => holds & c.bit(0),
        () if opcode.has(Flag::OR) => holds | c.bit(0),
        () if opcode.has(Flag::XOR) => holds ^ c.bit(0),
        () => holds,
    })
}

fn test_property<W: Word>(opcode: &Opcode, [a, ..]: [W; 4]) -> W {
    let a = Real::new(opcode.types[0].format().unwrap_or(Format::F32), a);
    let properties = [
        (Flag::FINITE, a.is_finite()),
        (Flag::INFINITE, a.is_infinite()),
        (Flag::NUMBER, a.is_nan() ^ 1),
        (Flag::NOTANUMBER, a.is_nan()),
        // The manual counts zeros as normal.
        (Flag::NORMAL, a.is_finite() & (a.is_denormal() ^ 1)),
        (Flag::SUBNORMAL, a.is_denormal()),
    ];
    W::any(properties.into_iter().filter(|&(flag, _)| opcode.has(flag)).map(|(_, holds)| holds))
}

fn permute<W: Word>(opcode: &Opcode, [a, b, c, _]: [W; 4]) -> W {
    let (bytes, mode) = (W::join([a, b], 32), c.low(2));
    let selector = |index: i128| match () {
        () if opcode.has(Flag::F4E) => mode + index,
        () if opcode.has(Flag::B4E) => (mode - index).low(3),
        () if opcode.has(Flag::RC8) => mode,
        () if opcode.has(Flag::ECL) => mode.max(index),
        () if opcode.has(Flag::ECR) => mode.min(index),
        () if opcode.has(Flag::RC16) => mode.bit(0) << 1 | index & 1,
        () => c.field(4 * index as u32, 4),
    };
    let byte = |selector: W| {
        let byte = bytes >> (selector.low(3) << 3);
        selector.bit(3).select(byte.bit(7).signed(1), byte)
    };
    W::join((0..4).map(|index| byte(selector(index))), 8)
}
