//! The three instructions that turn a reciprocal into a correctly rounded quotient.

use crate::sim::float::{Format, Round};

/// The power of two by which operands are scaled, and the gap between exponents that calls for it.
fn limits(format: Format) -> (i32, i32) {
    if format == Format::F64 { (128, 768) } else { (64, 96) }
}

/// `v_div_scale`: `value`, which is one of the other two, moved into a range where the refinement
/// cannot underflow; and whether the quotient must then be scaled back.
pub(super) fn scale(format: Format, [value, denominator, numerator]: [u64; 3]) -> (u64, bool) {
    if format.is_zero(numerator) || format.is_zero(denominator) {
        return (format.nan(), false);
    }
    let (power, gap) = limits(format);
    let is_tiny = |dividend| {
        format.abs(format.div(dividend, denominator, Round::TowardZero)) < format.smallest_normal()
    };
    let only =
        |operand, power| (if value == operand { format.ldexp(value, power) } else { value }, true);
    let both = |power| (format.ldexp(value, power), false);
    match (is_tiny(format.one()), is_tiny(numerator)) {
        _ if format.biased_exponent(numerator) - format.biased_exponent(denominator) >= gap => {
            only(denominator, power)
        }
        _ if format.is_denormal(denominator) => both(power),
        (true, true) => only(denominator, -power),
        (true, false) => both(-power),
        (false, true) => only(numerator, power),
        _ if format.biased_exponent(numerator) <= format.fraction_bits() as i32 + 1 => both(power),
        _ => (value, false),
    }
}

/// `v_div_fmas`: the last step of the refinement, which undoes the scaling.
pub(super) fn last_step(format: Format, operands: [u64; 3], is_scaled: bool) -> u64 {
    let direction = if format.abs(operands[2]) >= format.one() { 1 } else { -1 };
    format.fma_scaled(operands, if is_scaled { direction * limits(format).0 } else { 0 })
}

/// `v_div_fixup`: the special cases of a division.
pub(super) fn fix_up(format: Format, [quotient, denominator, numerator]: [u64; 3]) -> u64 {
    let is_ordinary = |value| format.is_finite(value) && !format.is_zero(value);
    if !is_ordinary(numerator) || !is_ordinary(denominator) {
        return format.div(numerator, denominator, Round::NearestTiesToEven);
    }
    let underflow = format.biased_exponent(format.one()) + format.fraction_bits() as i32;
    let magnitude = match format.biased_exponent(denominator) - format.biased_exponent(numerator) {
        gap if gap > underflow && format != Format::F16 => 0,
        _ if format.is_nan(quotient) => format.infinity(),
        _ => quotient,
    };
    format.copy_sign(magnitude, numerator ^ denominator)
}
