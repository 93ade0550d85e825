use serde::{Deserialize, Serialize};

/// The relation that a `setcc` tests, numbered as LLVM's `ISD::CondCode`.
///
/// The low four bits say on which outcomes it holds: equal (1), greater (2), less (4) and
/// unordered (8). On integers the `U` codes are unsigned and `Gt` to `Le` signed; on floats `Eq` to
/// `Ne` leave the result for a NaN open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum CondCode {
    False, Oeq, Ogt, Oge, Olt, Ole, One, O, Uo, Ueq, Ugt, Uge, Ult, Ule, Une, True,
    False2, Eq, Gt, Ge, Lt, Le, Ne, True2,
}

use CondCode::*;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;
const NAN_IS_OPEN: u8 = 16;

impl CondCode {
    pub const ALL: [CondCode; 24] = [
        False, Oeq, Ogt, Oge, Olt, Ole, One, O, Uo, Ueq, Ugt, Uge, Ult, Ule, Une, True, False2, Eq,
        Gt, Ge, Lt, Le, Ne, True2,
    ];

    /// From the name of a TableGen record, such as `SETULT`.
    pub fn from_name(name: &str) -> Option<CondCode> {
        Self::ALL.into_iter().find(|code| code.name().eq_ignore_ascii_case(name))
    }

    /// As in DAG dumps: `setult`.
    pub fn name(self) -> String {
        format!("set{self:?}").to_lowercase()
    }

    /// The code that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> CondCode {
        let bits = self as u8;
        Self::from_bits(bits & !(GREATER | LESS) | (bits & GREATER) << 1 | (bits & LESS) >> 1)
    }

    /// The code that gives the opposite answer.
    pub fn inverse(self, on_integers: bool) -> CondCode {
        let flips_nan = !on_integers && self as u8 & NAN_IS_OPEN == 0;
        Self::from_bits(self as u8 ^ (EQUAL | GREATER | LESS) ^ (u8::from(flips_nan) * UNORDERED))
    }

    /// Whether it holds for operands in this order; `None` is a comparison with a NaN.
    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let outcome = match order {
            Some(std::cmp::Ordering::Equal) => EQUAL,
            Some(std::cmp::Ordering::Greater) => GREATER,
            Some(std::cmp::Ordering::Less) => LESS,
            None => UNORDERED,
        };
        self as u8 & outcome != 0
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Gt | Ge | Lt | Le)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Eq | Ne)
    }

    /// The unsigned twin of a signed integer code.
    pub fn unsigned(self) -> CondCode {
        if self.is_signed() { Self::from_bits(self as u8 ^ NAN_IS_OPEN | UNORDERED) } else { self }
    }

    /// The same floating-point test for operands that are never NaN.
    pub fn without_nans(self) -> CondCode {
        Self::from_bits(self as u8 & !UNORDERED | NAN_IS_OPEN)
    }

    /// The same floating-point test, with the given answer for a NaN.
    pub fn on_nan(self, answer: bool) -> CondCode {
        Self::from_bits(self as u8 & (EQUAL | GREATER | LESS) | (u8::from(answer) * UNORDERED))
    }

    /// The code that holds when both do, or else when either does, on the same operands.
    pub fn join(self, other: CondCode, both: bool, on_integers: bool) -> Option<CondCode> {
        let (first, second) = (self as u8, other as u8);
        let outcomes = if both { first & second } else { first | second } & !NAN_IS_OPEN;
        if !on_integers {
            return ((first | second) & NAN_IS_OPEN == 0).then(|| Self::from_bits(outcomes));
        }
        let orders = [self, other].into_iter().filter(|code| !code.is_equality());
        let (signed, unsigned): (Vec<_>, Vec<_>) = orders.partition(|code| code.is_signed());
        let code = Self::from_bits(outcomes).without_nans();
        match (signed.is_empty(), unsigned.is_empty()) {
            (false, false) => None,
            (true, false) => Some(code.unsigned()),
            _ => Some(code),
        }
    }

    fn from_bits(bits: u8) -> CondCode {
        Self::ALL[usize::from(bits)]
    }
}
