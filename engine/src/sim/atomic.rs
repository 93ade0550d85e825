//! Read-modify-write operations, which the IR and all three instruction sets have in common.

use isel_solver::Word;
use isel_solver::float::{Format, NEAREST, Real};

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
    pub fn apply<W: Word>(self, bits: u32, old: W, operand: W, expected: W) -> W {
        let (operand, zero) = (operand.low(bits), W::of(0));
        let is_below =
            |a: W, b: W, is_signed| a.rank(bits, is_signed).less(b.rank(bits, is_signed));
        let packed = |format: Format, operation: fn(Real<W>, Real<W>) -> Real<W>| {
            let starts = (0..bits).step_by(format.bits() as usize);
            let element =
                |at: u32| operation(Real::new(format, old >> at), Real::new(format, operand >> at));
            W::join(starts.map(|at| element(at).bits), format.bits())
        };
        let new = match self {
            Self::Exchange => operand,
            Self::CompareExchange => old.equals(expected.low(bits)).select(operand, old),
            Self::Add => old + operand,
            Self::Sub => old - operand,
            Self::And => old & operand,
            Self::Nand => !(old & operand),
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Min { signed } => is_below(operand, old, signed).select(operand, old),
            Self::Max { signed } => is_below(operand, old, signed).select(old, operand),
            Self::Increment => is_below(old, operand, false).select(old + 1, zero),
            Self::Decrement => {
                (old.is_zero() | is_below(operand, old, false)).select(operand, old - 1)
            }
            Self::SubIfAbove => is_below(old, operand, false).select(old, old - operand),
            Self::SubSaturating => is_below(old, operand, false).select(zero, old - operand),
            Self::FloatAdd(format) => packed(format, |a, b| a.add(b, NEAREST)),
            Self::FloatMin(format) => packed(format, |a, b| a.extreme(b, false)),
            Self::FloatMax(format) => packed(format, |a, b| a.extreme(b, true)),
        };
        new.low(bits)
    }

    /// Whether any order of several of these leaves the same value in memory.
    pub fn commutes(self) -> bool {
        use Atomic::*;
        matches!(self, Add | Sub | And | Or | Xor | Min { .. } | Max { .. })
    }
}
