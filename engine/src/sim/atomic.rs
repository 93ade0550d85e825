//! Read-modify-write operations, which the IR and all three instruction sets have in common.

use super::bits::{mask, signed};
use super::float::{Format, NEAREST};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Exchange,
    CompareExchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    /// Counts up to the operand, then starts again at zero.
    Increment,
    /// Counts down to zero, then starts again at the operand.
    Decrement,
    /// Subtracts unless that would wrap.
    SubIfAbove,
    SubSaturating,
    FloatAdd(Format),
    FloatMin(Format),
    FloatMax(Format),
}

impl Atomic {
    /// What memory holds afterwards. Float operations work on each element of a packed value.
    pub fn apply(self, bits: u32, old: u128, operand: u128, expected: u128) -> u128 {
        let operand = operand & mask(bits);
        let is_below = |is_signed| match is_signed {
            true => signed(operand, bits) < signed(old, bits),
            false => operand < old,
        };
        let packed = |format: Format, operation: &dyn Fn(u64, u64) -> u64| -> u128 {
            let element = |value: u128, at| (value >> at & mask(format.bits())) as u64;
            let starts = (0..bits).step_by(format.bits() as usize);
            starts
                .map(|at| u128::from(operation(element(old, at), element(operand, at))) << at)
                .sum()
        };
        let operand_if = |condition| if condition { operand } else { old };
        let new = match self {
            Self::Exchange => operand,
            Self::CompareExchange => operand_if(old == expected & mask(bits)),
            Self::Add => old.wrapping_add(operand),
            Self::Sub => old.wrapping_sub(operand),
            Self::And => old & operand,
            Self::Nand => !(old & operand),
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Min { signed } => operand_if(is_below(signed)),
            Self::Max { signed } => operand_if(!is_below(signed)),
            Self::Increment if old >= operand => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > operand => operand,
            Self::Decrement => old - 1,
            Self::SubIfAbove => old.checked_sub(operand).unwrap_or(old),
            Self::SubSaturating => old.saturating_sub(operand),
            Self::FloatAdd(format) => packed(format, &|a, b| format.add(a, b, NEAREST)),
            Self::FloatMin(format) => packed(format, &|a, b| format.extreme(a, b, false)),
            Self::FloatMax(format) => packed(format, &|a, b| format.extreme(a, b, true)),
        };
        new & mask(bits)
    }

    /// Whether any order of several of these leaves the same value in memory.
    pub fn commutes(self) -> bool {
        use Atomic::*;
        matches!(self, Add | Sub | And | Or | Xor | Min { .. } | Max { .. })
    }
}
