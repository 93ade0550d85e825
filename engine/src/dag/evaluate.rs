//! What each target-independent node computes on scalars.

use super::{CondCode, Opcode, ValueType, float, low_mask, sign_bit, sign_extend};

/// A scalar of at most 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub bits: u128,
    pub ty: ValueType,
}

impl Constant {
    pub fn signed(self) -> i128 {
        sign_extend(self.bits, self.ty.bits())
    }

    pub fn compare(self, other: Constant, code: CondCode) -> bool {
        code.holds(match () {
            _ if self.ty.is_float() => float::compare(self, other),
            _ if code.is_signed() => Some(self.signed().cmp(&other.signed())),
            _ => Some(self.bits.cmp(&other.bits)),
        })
    }
}

/// The bits of the result, or `None` if it is poison or this opcode is not evaluated exactly.
///
/// A type operand is given as a constant of that type, and a condition code as its number.
pub fn evaluate(opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
    use Opcode::*;
    if ty.bits() > 128 || operands.iter().any(|operand| operand.ty.bits() > 128) {
        return None;
    }
    let compares = |code: self::Constant| {
        operands[0].compare(operands[1], super::CondCode::ALL[code.bits as usize])
    };
    let bits = match (opcode, operands) {
        (SetCc, &[_, _, code]) => compares(code).into(),
        (SelectCc, &[_, _, x, y, code]) => (if compares(code) { x } else { y }).bits,
        (Select | VSelect, &[condition, x, y]) => {
            (if condition.bits & 1 != 0 { x } else { y }).bits
        }
        (Bitcast | Freeze, &[x]) => x.bits,
        _ if ty.is_float() || operands.first()?.ty.is_float() => {
            float::evaluate(opcode, ty, operands)?
        }
        (_, &[x]) => unary(opcode, x)?,
        (_, &[x, y]) => binary(opcode, ty.bits(), x, y)?,
        (Fshl | Fshr, &[high, low, amount]) => {
            funnel(opcode == Fshl, ty.bits(), high.bits, low.bits, amount.bits)
        }
        _ => return None,
    };
    Some(bits & low_mask(ty.bits()))
}

fn unary(opcode: Opcode, x: Constant) -> Option<u128> {
    use Opcode::*;
    let spare = 128 - x.ty.bits();
    Some(match opcode {
        ZeroExtend | AnyExtend | Truncate => x.bits,
        SignExtend => x.signed() as u128,
        Abs => x.signed().unsigned_abs(),
        Ctpop => x.bits.count_ones().into(),
        Ctlz | CtlzZeroUndef => (x.bits.leading_zeros() - spare).into(),
        Cttz | CttzZeroUndef => x.bits.trailing_zeros().min(x.ty.bits()).into(),
        Bswap => x.bits.swap_bytes() >> spare,
        BitReverse => x.bits.reverse_bits() >> spare,
        _ => return None,
    })
}

fn binary(opcode: Opcode, width: u32, x: Constant, y: Constant) -> Option<u128> {
    use Opcode::*;
    let (a, b, signed_a, signed_b) = (x.bits, y.bits, x.signed(), y.signed());
    let amount = (b < width.into()).then_some(b as u32);
    let largest = (sign_bit(width) - 1) as i128;
    let clamped = |value: i128| value.clamp(!largest, largest) as u128;
    Some(match opcode {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        MulHu if width <= 64 => (a * b) >> width,
        MulHs if width <= 64 => ((signed_a * signed_b) >> width) as u128,
        UDiv => a.checked_div(b)?,
        URem => a.checked_rem(b)?,
        SDiv => signed_a.checked_div(signed_b)? as u128,
        SRem => signed_a.checked_rem(signed_b)? as u128,
        SMin => signed_a.min(signed_b) as u128,
        SMax => signed_a.max(signed_b) as u128,
        UMin => a.min(b),
        UMax => a.max(b),
        SCmp => signed_a.cmp(&signed_b) as i128 as u128,
        UCmp => a.cmp(&b) as i128 as u128,
        UAddSat => a.saturating_add(b).min(low_mask(width)),
        USubSat => a.saturating_sub(b),
        SAddSat => clamped(signed_a.saturating_add(signed_b)),
        SSubSat => clamped(signed_a.saturating_sub(signed_b)),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << amount?,
        Srl => a >> amount?,
        Sra => (signed_a >> amount?) as u128,
        Rotl | Rotr => funnel(opcode == Rotl, width, a, a, b),
        SignExtendInReg => sign_extend(a, y.ty.bits()) as u128,
        BuildPair => a | b << x.ty.bits(),
        ExtractElement => a >> (b as u32 * width),
        _ => return None,
    })
}

fn funnel(left: bool, width: u32, high: u128, low: u128, amount: u128) -> u128 {
    match (amount % u128::from(width)) as u32 {
        0 if left => high,
        0 => low,
        amount if left => high << amount | low >> (width - amount),
        amount => high << (width - amount) | low >> amount,
    }
}
