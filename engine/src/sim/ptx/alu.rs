//! The PTX instructions that compute a value from values, as the PTX ISA manual defines them.

use super::convert::convert;
use super::opcode::{Element, Flag, Opcode, Type};
use crate::sim::bits::{dot_product, mask, number, saturate, truth_table};
use crate::sim::float::{Format, Relation};

pub(crate) type Sources = [u64; 4];

/// Computes one element of the given width.
type IntegerOperation = fn(&Opcode, [i128; 4], u32) -> i128;
type FloatOperation = fn(&Opcode, Format, Sources) -> u64;

#[derive(Clone, Copy)]
enum Operation {
    Integer(IntegerOperation),
    Float(FloatOperation),
    /// Works on whole registers.
    Whole(fn(&Opcode, Sources) -> u64),
}

/// An instruction without side effects.
#[derive(Clone)]
pub(crate) struct Computation {
    pub opcode: Opcode,
    operation: Operation,
}

impl Computation {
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
            (None, Element::Float(_)) => Operation::Float(float(name, source_count)?),
            (None, Element::Int { .. }) => Operation::Integer(integer(name)?),
            _ => return None,
        };
        Some(Self { opcode: opcode.clone(), operation })
    }

    /// The result, sign-extended if its type is signed. `setp` gives its two predicates as bits.
    pub fn evaluate(&self, sources: Sources) -> u64 {
        let ty = self.opcode.types[0];
        if ty.count == 1 || matches!(self.operation, Operation::Whole(_)) {
            return self.element(ty, sources);
        }
        let bits = ty.element_bits();
        let half =
            |at: u32| self.element(ty, sources.map(|source| source >> at)) & mask(bits) as u64;
        half(0) | half(bits) << bits
    }

    fn element(&self, ty: Type, [a, b, c, d]: Sources) -> u64 {
        let opcode = &self.opcode;
        match (self.operation, ty.element) {
            (Operation::Integer(operation), Element::Int { bits, signed }) => {
                // The addend of `mad.wide` is as wide as the result.
                let is_wide = opcode.has(Flag::WIDE);
                let c = number(c, if is_wide { 2 * bits } else { bits }, signed);
                let sources = [number(a, bits, signed), number(b, bits, signed), c, d.into()];
                let result = operation(opcode, sources, bits);
                (if opcode.has(Flag::SAT) { saturate(result, bits, signed) } else { result }) as u64
            }
            (Operation::Float(operation), Element::Float(format)) => {
                let input = |value| flush(opcode, format, value & mask(format.bits()) as u64);
                let result = operation(opcode, format, [input(a), input(b), input(c), 0]);
                finish(opcode, format, flush(opcode, format, result))
            }
            (Operation::Whole(operation), _) => operation(opcode, [a, b, c, d]),
            _ => unreachable!("the operation was chosen by this type"),
        }
    }
}

fn flush(opcode: &Opcode, format: Format, value: u64) -> u64 {
    if opcode.has(Flag::FTZ) { format.flush(value) } else { value }
}

/// Applies `.sat`, `.relu` and `.satfinite`.
pub(super) fn finish(opcode: &Opcode, format: Format, value: u64) -> u64 {
    if opcode.has(Flag::SAT) {
        format.saturate(value)
    } else if format.is_nan(value) {
        value
    } else if opcode.has(Flag::RELU) && format.is_negative(value) {
        0
    } else {
        value - u64::from(opcode.has(Flag::SATFINITE) && format.is_infinite(value))
    }
}

fn float(name: &str, source_count: usize) -> Option<FloatOperation> {
    Some(match name {
        "add" => |op, f, [a, b, ..]| f.add(a, b, op.round),
        "sub" => |op, f, [a, b, ..]| f.sub(a, b, op.round),
        "mul" => |op, f, [a, b, ..]| f.mul(a, b, op.round),
        "fma" | "mad" => |op, f, [a, b, c, _]| f.fma(a, b, c, op.round),
        "div" => |op, f, [a, b, ..]| f.div(a, b, op.round),
        "rcp" => |op, f, [a, ..]| f.div(f.one(), a, op.round),
        "sqrt" => |op, f, [a, ..]| f.sqrt(a, op.round),
        "rsqrt" => |_, f, [a, ..]| f.apply(a, |x| x.sqrt().recip()),
        "sin" => |_, f, [a, ..]| f.apply(a, libm::sin),
        "cos" => |_, f, [a, ..]| f.apply(a, libm::cos),
        "tanh" => |_, f, [a, ..]| f.apply(a, libm::tanh),
        "lg2" => |_, f, [a, ..]| f.apply(a, libm::log2),
        "ex2" => |_, f, [a, ..]| f.apply(a, libm::exp2),
        "abs" => |_, f, [a, ..]| f.abs(a),
        "neg" => |_, f, [a, ..]| f.neg(a),
        "copysign" => |_, f, [a, b, ..]| f.copy_sign(b, a),
        "min" | "max" if source_count == 3 => {
            |op, f, [a, b, c, _]| extreme(op, f, extreme(op, f, a, b), c)
        }
        "min" | "max" => |op, f, [a, b, ..]| extreme(op, f, a, b),
        _ => return None,
    })
}

fn extreme(opcode: &Opcode, format: Format, a: u64, b: u64) -> u64 {
    let larger = opcode.name == "max";
    let [x, y] = [a, b].map(|value| if opcode.has(Flag::ABS) { format.abs(value) } else { value });
    let result = match opcode.has(Flag::NAN) {
        true => format.extreme_or_nan(x, y, larger),
        false => format.extreme(x, y, larger),
    };
    if opcode.has(Flag::XORSIGN) { format.copy_sign(result, a ^ b) } else { result }
}

fn product(opcode: &Opcode, a: i128, b: i128, bits: u32) -> i128 {
    let product = a.wrapping_mul(b);
    if opcode.has(Flag::HI) { product >> bits } else { product }
}

fn product24(opcode: &Opcode, a: i128, b: i128) -> i128 {
    let factor = |value: i128| number(value as u64, 24, opcode.types[0].is_signed());
    product(opcode, factor(a), factor(b), 16)
}

fn relu(opcode: &Opcode, value: i128) -> i128 {
    if opcode.has(Flag::RELU) { value.max(0) } else { value }
}

fn integer(name: &str) -> Option<IntegerOperation> {
    Some(match name {
        "add" | "addc" => |_, [a, b, ..], _| a + b,
        "sub" | "subc" => |_, [a, b, ..], _| a - b,
        "mul" => |op, [a, b, ..], bits| product(op, a, b, bits),
        "mad" | "madc" => |op, [a, b, c, _], bits| product(op, a, b, bits).wrapping_add(c),
        "mul24" => |op, [a, b, ..], _| product24(op, a, b),
        "mad24" => |op, [a, b, c, _], _| product24(op, a, b) + c,
        "sad" => |_, [a, b, c, _], _| (a - b).abs() + c,
        "div" => |_, [a, b, ..], _| a.checked_div(b).unwrap_or(-1),
        "rem" => |_, [a, b, ..], _| a.checked_rem(b).unwrap_or(-1),
        "abs" => |_, [a, ..], _| a.abs(),
        "neg" => |_, [a, ..], _| -a,
        "min" => |op, [a, b, ..], _| relu(op, a.min(b)),
        "max" => |op, [a, b, ..], _| relu(op, a.max(b)),
        "and" => |_, [a, b, ..], _| a & b,
        "or" => |_, [a, b, ..], _| a | b,
        "xor" => |_, [a, b, ..], _| a ^ b,
        "not" => |_, [a, ..], _| !a,
        "cnot" => |_, [a, ..], _| (a == 0).into(),
        "popc" => |_, [a, ..], _| a.count_ones().into(),
        "clz" => |_, [a, ..], bits| (a.leading_zeros() + bits).saturating_sub(128).into(),
        "brev" => |_, [a, ..], bits| ((a as u64).reverse_bits() >> (64 - bits)).into(),
        "bfind" => |op, [a, ..], bits| match a.max(!a).checked_ilog2() {
            None => -1,
            Some(position) if op.has(Flag::SHIFTAMT) => (bits - 1 - position).into(),
            Some(position) => position.into(),
        },
        _ => return None,
    })
}

fn whole(name: &str) -> Option<fn(&Opcode, Sources) -> u64> {
    Some(match name {
        "cvt" => convert,
        "selp" => |_, [a, b, c, _]| if c & 1 != 0 { a } else { b },
        "slct" => |op, [a, b, c, _]| {
            let at_least_zero = Relation::GREATER | Relation::EQUAL;
            if at_least_zero.intersects(relation(op, op.types[1], c, 0)) { a } else { b }
        },
        "setp" => |op, sources| {
            let [first, second] = compare(op, op.types[0], sources);
            u64::from(first) | u64::from(second) << 1
        },
        "set" => |op, sources| {
            let (to, from) = (op.types[0], op.types[1]);
            let bits = to.bits() / from.count;
            let truth = to.format().map_or(mask(bits) as u64, Format::one);
            let results = compare(op, from, sources).into_iter().zip(0..from.count);
            results.map(|(holds, half)| (truth * u64::from(holds)) << (half * bits)).sum()
        },
        "testp" => test_property,
        "shl" => |_, [a, b, ..]| a.checked_shl(b as u32).unwrap_or(0),
        "shr" => |op, [a, b, ..]| (integer_of(op, a) >> (b as u32).min(64)) as u64,
        "shf" => |op, [a, b, c, _]| {
            let (pair, amount) = (b << 32 | a & 0xffff_ffff, limited(op, c));
            if op.has(Flag::L) { pair << amount >> 32 } else { pair >> amount }
        },
        "szext" => |op, [a, b, ..]| match limited(op, b) {
            0 => 0,
            width => number(a, width, op.types[0].is_signed()) as u64,
        },
        "bmsk" => |op, [a, b, ..]| (mask(limited(op, b)) << limited(op, a)) as u64,
        "bfe" => |op, [a, position, length, _]| match (length & 0xff).min(64) as u32 {
            0 => 0,
            length => {
                let shifted = integer_of(op, a) >> (position & 0xff).min(64);
                number(shifted as u64, length, op.types[0].is_signed()) as u64
            }
        },
        "bfi" => |_, [a, b, position, length]| {
            let position = (position & 0xff).min(64);
            let field = (mask(length as u32 & 0xff) << position) as u64;
            (u128::from(a) << position) as u64 & field | b & !field
        },
        "lop3" => |_, [a, b, c, table]| truth_table(table, a, b, c),
        "prmt" => permute,
        "dp4a" => |op, [a, b, c, _]| {
            let signed = [op.types[0].is_signed(), op.types[1].is_signed()];
            c.wrapping_add(dot_product([a, b], 8, signed) as u64)
        },
        "dp2a" => |op, [a, b, c, _]| {
            let b = if op.has(Flag::HI) { b >> 16 } else { b };
            let term = |index: u32| {
                number(a >> (16 * index), 16, op.types[0].is_signed())
                    * number(b >> (8 * index), 8, op.types[1].is_signed())
            };
            c.wrapping_add((term(0) + term(1)) as u64)
        },
        _ => return None,
    })
}

fn integer_of(opcode: &Opcode, value: u64) -> i128 {
    number(value, opcode.types[0].bits(), opcode.types[0].is_signed())
}

/// A bit count under `.clamp` or `.wrap`.
fn limited(opcode: &Opcode, count: u64) -> u32 {
    if opcode.has(Flag::CLAMP) { (count as u32).min(32) } else { count as u32 & 31 }
}

fn relation(opcode: &Opcode, ty: Type, a: u64, b: u64) -> Relation {
    let bits = ty.element_bits();
    match ty.format() {
        Some(format) => {
            let input = |value| flush(opcode, format, value & mask(bits) as u64);
            format.relation(input(a), input(b))
        }
        None => Relation::of(number(a, bits, ty.is_signed()), number(b, bits, ty.is_signed())),
    }
}

/// The two results of a comparison: one for each half, or the outcome and its complement.
fn compare(opcode: &Opcode, ty: Type, [a, b, c, _]: Sources) -> [bool; 2] {
    let holds = |at: u32| opcode.comparison.intersects(relation(opcode, ty, a >> at, b >> at));
    let first = holds(0);
    let second = if ty.count == 2 { holds(ty.element_bits()) } else { !first };
    let other = c & 1 != 0;
    [first, second].map(|holds| match () {
        () if opcode.has(Flag::AND) => holds & other,
        () if opcode.has(Flag::OR) => holds | other,
        () if opcode.has(Flag::XOR) => holds ^ other,
        () => holds,
    })
}

fn test_property(opcode: &Opcode, [a, ..]: Sources) -> u64 {
    let format = opcode.types[0].format().unwrap_or(Format::F32);
    let properties = [
        (Flag::FINITE, format.is_finite(a)),
        (Flag::INFINITE, format.is_infinite(a)),
        (Flag::NUMBER, !format.is_nan(a)),
        (Flag::NOTANUMBER, format.is_nan(a)),
        // The manual counts zeros as normal.
        (Flag::NORMAL, format.is_finite(a) && !format.is_denormal(a)),
        (Flag::SUBNORMAL, format.is_denormal(a)),
    ];
    properties.iter().any(|&(flag, holds)| holds && opcode.has(flag)).into()
}

fn permute(opcode: &Opcode, [a, b, c, _]: Sources) -> u64 {
    let bytes = (b << 32 | a & 0xffff_ffff).to_le_bytes();
    let mode = c & 3;
    let selector = |index: u64| match () {
        () if opcode.has(Flag::F4E) => mode + index,
        () if opcode.has(Flag::B4E) => (mode + 8 - index) & 7,
        () if opcode.has(Flag::RC8) => mode,
        () if opcode.has(Flag::ECL) => mode.max(index),
        () if opcode.has(Flag::ECR) => mode.min(index),
        () if opcode.has(Flag::RC16) => (mode & 1) * 2 + (index & 1),
        () => c >> (4 * index) & 15,
    };
    let byte = |selector: u64| {
        let byte = bytes[selector as usize & 7];
        u64::from(if selector & 8 != 0 { (byte as i8 >> 7) as u8 } else { byte })
    };
    (0..4).map(|index| byte(selector(index)) << (8 * index)).sum()
}
