//! The spellings of floating-point constants.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::ir::FloatKind;

/// The bits of a float. A number that the type cannot hold exactly is rounded.
pub fn bits(text: &str, kind: FloatKind) -> Option<u128> {
    let hexadecimal = |digits| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = text.strip_prefix("f0x") {
        return hexadecimal(digits).filter(|_| 4 * digits.len() == kind.bits() as usize);
    }
    // Up to LLVM 22, a letter after `0x` names the type of the bits.
    if let Some((tag, digits)) = text.strip_prefix("0x").and_then(|rest| rest.split_at_checked(1))
        && "HRKLM".contains(tag)
    {
        let bits = hexadecimal(digits).filter(|bits| 128 - bits.leading_zeros() <= kind.bits())?;
        return match (tag, kind) {
            ("H", FloatKind::Half) | ("R", FloatKind::BFloat) | ("K", FloatKind::X86Fp80) => {
                Some(bits)
            }
            // These are written with their low half first.
            ("L", FloatKind::Fp128) | ("M", FloatKind::PpcFp128) => Some(bits.rotate_left(64)),
            _ => None,
        };
    }
    match kind {
        FloatKind::Half => value::<Half>(text),
        FloatKind::BFloat => value::<BFloat>(text),
        FloatKind::Float => value::<Single>(text),
        FloatKind::Double => value::<Double>(text),
        FloatKind::Fp128 => value::<Quad>(text),
        FloatKind::X86Fp80 | FloatKind::PpcFp128 => None,
    }
}

fn value<F: Float>(text: &str) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains(['p', 'P'])) {
        return Some(from_double::<F>(Double::from_bits(
            u64::from_str_radix(digits, 16).ok()?.into(),
        )));
    }
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let payload = |name: &str| {
        let digits = magnitude.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok().filter(|payload| payload >> (F::PRECISION - 2) == 0)
    };
    let is_number = magnitude.starts_with(|first: char| first.is_ascii_digit())
        && magnitude.contains(['.', 'e', 'E', 'p', 'P']);
    let value = match magnitude {
        _ if is_number => magnitude.parse().ok()?,
        "inf" => F::INFINITY,
        "qnan" => F::qnan(None),
        _ if magnitude.starts_with("nan") => F::qnan(Some(payload("nan")?)),
        _ => F::snan(Some(payload("snan").filter(|&payload| payload != 0)?)),
    };
    Some(if text.starts_with('-') { -value } else { value }.to_bits())
}

/// Unlike an arithmetic conversion, this leaves a signalling NaN signalling.
fn from_double<F: Float>(double: Double) -> u128
where
    Double: FloatConvert<F>,
{
    let converted: F = double.convert(&mut false).value;
    let quiet_bit = 1 << (F::PRECISION - 2);
    let has_payload = converted.to_bits() & (quiet_bit - 1) != 0;
    if double.is_signaling() && has_payload {
        converted.to_bits() & !quiet_bit
    } else {
        converted.to_bits()
    }
}
