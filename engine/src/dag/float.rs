//! Exact arithmetic on the encodings of f16, bf16, f32, f64 and f128.

use std::cmp::Ordering;

use isel_solver::float::Format;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{Constant, Opcode, Scalar, ValueType, low_mask, sign_bit};

/// Evaluates `$body` with `$format` naming the format of `$ty`; `None` if it is not a float.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        with_format!(@ $ty, $format, $body, F16 Half, BF16 BFloat, F32 Single, F64 Double, F128 Quad)
    };
    (@ $ty:expr, $format:ident, $body:expr, $($scalar:ident $ieee:ident),*) => {
        match $ty.scalar {
            $(Scalar::$scalar => {
                type $format = $ieee;
                Some($body)
            })*
            _ => None,
        }
    };
}

/// The encoding in `ty` of the number nearest to `value`.
pub fn float_bits(value: f64, ty: ValueType) -> u128 {
    convert(Constant { bits: value.to_bits().into(), ty: ValueType::F64 }, ty).unwrap_or(0)
}

/// The number that `bits` encode in `ty`. `None` for an f128, which need not fit.
pub fn float_value(bits: u128, ty: ValueType) -> Option<f64> {
    let bits =
        convert(Constant { bits, ty }, ValueType::F64).filter(|_| ty.element_bits() <= 64)?;
    Some(f64::from_bits(bits as u64))
}

/// Every other format fits f128 exactly, so going through it rounds once.
fn widen(x: Constant) -> Option<Quad> {
    with_format!(x.ty, F => FloatConvert::<Quad>::convert(F::from_bits(x.bits), &mut false).value)
}

fn convert(x: Constant, to: ValueType) -> Option<u128> {
    let wide = widen(x)?;
    with_format!(to, F => FloatConvert::<F>::convert(wide, &mut false).value.to_bits())
}

pub(super) fn compare(x: Constant, y: Constant) -> Option<Ordering> {
    widen(x)?.partial_cmp(&widen(y)?)
}

pub(super) fn evaluate(opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
    use Opcode::*;
    let (x, width) = (*operands.first()?, ty.bits());
    match opcode {
        FNeg => Some(x.bits ^ sign_bit(width)),
        FAbs => Some(x.bits & !sign_bit(width)),
        FCopySign => {
            let negative = operands[1].bits & sign_bit(operands[1].ty.bits()) != 0;
            Some(x.bits & !sign_bit(width) | if negative { sign_bit(width) } else { 0 })
        }
        FpExtend | FpRound => convert(x, ty),
        SIntToFp => with_format!(ty, F => F::from_i128(x.signed()).value.to_bits()),
        UIntToFp => with_format!(ty, F => F::from_u128(x.bits).value.to_bits()),
        FpToSInt | FpToUInt => {
            let (x, width) = (widen(x)?, width as usize);
            let result = match opcode {
                FpToSInt => x.to_i128(width).map(|value| value as u128),
                _ => x.to_u128(width),
            };
            let is_in_range = !result.status.contains(Status::INVALID_OP);
            is_in_range.then_some(result.value & low_mask(width as u32))
        }
        _ => with_format!(ty, F => arithmetic::<F>(opcode, operands))?,
    }
}

fn arithmetic<F: Float>(opcode: Opcode, operands: &[Constant]) -> Option<u128> {
    use Opcode::*;
    let at = |index: usize| F::from_bits(operands[index].bits);
    let rounded = |mode| at(0).round_to_integral(mode).value;
    let result = match opcode {
        FAdd => (at(0) + at(1)).value,
        FSub => (at(0) - at(1)).value,
        FMul => (at(0) * at(1)).value,
        FDiv => (at(0) / at(1)).value,
        FRem => at(0).c_fmod(at(1)).value,
        Fma => at(0).mul_add(at(1), at(2)).value,
        FMad => ((at(0) * at(1)).value + at(2)).value,
        FCeil => rounded(Round::TowardPositive),
        FFloor => rounded(Round::TowardNegative),
        FTrunc => rounded(Round::TowardZero),
        FRound => rounded(Round::NearestTiesToAway),
        FRint | FNearbyInt | FRoundEven => rounded(Round::NearestTiesToEven),
        FMinimum => at(0).minimum(at(1)),
        FMaximum => at(0).maximum(at(1)),
        FMinNum | FMaxNum | FMinimumNum | FMaximumNum if at(0).is_nan() => at(1),
        FMinNum | FMaxNum | FMinimumNum | FMaximumNum if at(1).is_nan() => at(0),
        FMinNum | FMinimumNum => at(0).minimum(at(1)),
        FMaxNum | FMaximumNum => at(0).maximum(at(1)),
        // What becomes of a denormal or a NaN depends on the target's mode.
        FCanonicalize if !at(0).is_denormal() && !at(0).is_nan() => at(0),
        _ => return None,
    };
    Some(result.to_bits())
}

impl ValueType {
    /// The format of each lane, for floats of up to 64 bits.
    pub fn format(self) -> Option<Format> {
        Some(match self.scalar {
            Scalar::F16 => Format::F16,
            Scalar::BF16 => Format::BF16,
            Scalar::F32 => Format::F32,
            Scalar::F64 => Format::F64,
            _ => return None,
        })
    }
}
