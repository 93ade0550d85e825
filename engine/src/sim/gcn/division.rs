//! The three instructions that turn a reciprocal into a correctly rounded quotient.

use isel_solver::float::{Format, Real, Round};
use isel_solver::{Function, Word};

/// The power of two by which operands are scaled, and the gap between exponents that calls for it.
fn limits(format: Format) -> (i32, i32) {
    if format == Format::F64 { (128, 768) } else { (64, 96) }
}

/// `v_div_scale`: `value`, which is one of the other two, moved into a range where the refinement
/// cannot underflow; and whether the quotient must then be scaled back.
pub(super) fn scale<W: Word>(format: Format, operands: [W; 3]) -> (W, W) {
    let both = W::opaque(
        || Function::new(format!("div_scale {format:?}"), 65),
        operands,
        move |x| {
            let (value, is_scaled) = scaled(format, x.map(|bits| bits as u64));
            i128::from(is_scaled) << 64 | i128::from(value)
        },
    );
    (both.low(format.bits()), both.bit(64))
}

fn scaled(format: Format, [value, denominator, numerator]: [u64; 3]) -> (u64, bool) {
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
pub(super) fn last_step<W: Word>(format: Format, operands: [W; 4]) -> Real<W> {
    Real::opaque(format, "div_fmas", operands, move |[a, b, c, is_scaled]| {
        let direction = if format.abs(c) >= format.one() { 1 } else { -1 };
        format.fma_scaled([a, b, c], if is_scaled != 0 { direction * limits(format).0 } else { 0 })
    })
}

/// `v_div_fixup`: the special cases of a division.
pub(super) fn fix_up<W: Word>(operands: [Real<W>; 3]) -> Real<W> {
    let format = operands[0].format;
    Real::opaque(format, "div_fixup", operands.map(|operand| operand.bits), move |x| {
        fixed_up(format, x)
    })
}

fn fixed_up(format: Format, [quotient, denominator, numerator]: [u64; 3]) -> u64 {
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
