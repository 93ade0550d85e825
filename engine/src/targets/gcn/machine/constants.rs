//! Constants as operands. An *inline* one is a few common numbers that the operand field itself can
//! name. Any other is a *literal*: a word after the instruction, which travels on the constant bus.

use std::sync::LazyLock;

use crate::codegen::machine::Operand;
use crate::dag::{ValueType, float_bits, low_mask, sign_extend};
use crate::patterns::contract::gcn::ConstantType;

const INLINE_INTEGERS: std::ops::RangeInclusive<i128> = -16..=64;
/// The hardware's 1 / (2π) is one step below the nearest double.
const INVERSE_TWO_PI: f64 = 0.159_154_943_091_895_32;
const INLINE_FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, INVERSE_TWO_PI];

pub fn bits_of(operand: &Operand) -> Option<u64> {
    match *operand {
        Operand::Int(value) => Some(value as u64),
        Operand::Float(bits, _) => Some(bits),
        _ => None,
    }
}

static INLINE_FLOAT_BITS: LazyLock<[(ValueType, Vec<u128>); 3]> = LazyLock::new(|| {
    let encodings = |ty| INLINE_FLOATS.iter().map(|&number| float_bits(number, ty)).collect();
    [ValueType::F32, ValueType::F64, ValueType::F16].map(|ty| (ty, encodings(ty)))
});

pub fn inline(bits: u64, kind: ConstantType) -> Option<Operand> {
    use ConstantType::*;
    let (width, float) = match kind {
        b32 | f32 => (32, Some(ValueType::F32)),
        b64 | f64 => (64, Some(ValueType::F64)),
        f16 => (16, Some(ValueType::F16)),
        b16 | bf16 => (16, None),
        mask => (32, None),
        v2f32 | v2b32 => return (bits == 0).then_some(Operand::Int(0)),
        v2b16 | v2f16 | v2bf16 | mix => return (bits as u32 == 0).then_some(Operand::Int(0)),
    };
    let bits = u128::from(bits) & low_mask(width);
    if INLINE_INTEGERS.contains(&sign_extend(bits, width)) {
        return Some(Operand::Int(sign_extend(bits, width) as i64));
    }
    let ty = float?;
    let (_, encodings) = INLINE_FLOAT_BITS.iter().find(|(of, _)| *of == ty)?;
    encodings.contains(&bits).then_some(Operand::Float(bits as u64, ty))
}

/// The word that the assembler wants. Of a double it is the high half.
pub fn literal(bits: u64, kind: ConstantType) -> Option<Operand> {
    use ConstantType::*;
    let word = match kind {
        b16 | f16 | bf16 => bits & 0xffff,
        f64 if bits as u32 == 0 => bits >> 32,
        b64 if bits < 1 << 31 => bits,
        b32 | f32 | v2b16 | v2f16 | v2bf16 => bits & 0xffff_ffff,
        _ => return None,
    };
    // The assembler would take such a word for the inline constant, which these kinds read otherwise.
    let is_ambiguous = matches!(kind, f64 | v2b16 | v2f16 | v2bf16) && inline(word, b32).is_some();
    (!is_ambiguous).then_some(Operand::Int(word as i64))
}

/// Whether a folded operand is a literal.
pub fn is_literal(operand: &Operand) -> bool {
    match *operand {
        Operand::Int(value) => !INLINE_INTEGERS.contains(&value.into()),
        _ => matches!(operand, Operand::Symbol(_)),
    }
}

/// Any 32 bits as the source of a move.
pub fn word(bits: u64) -> Operand {
    inline(bits, ConstantType::b32).unwrap_or(Operand::Int(i64::from(bits as u32)))
}
