//! C++ integers on a 64-bit host: widths, promotions and the usual arithmetic conversions.

use serde::{Deserialize, Serialize};

use super::syntax::Binary;
use super::value::{low_mask, sign_extend};
use super::{Opaque, opaque};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct IntType {
    /// One for `bool`.
    pub width: u32,
    pub signed: bool,
}

impl IntType {
    pub const BOOL: IntType = IntType { width: 1, signed: false };
    pub const INT: IntType = IntType { width: 32, signed: true };

    /// A type that is spelled as one name.
    pub fn from_name(name: &str) -> Option<IntType> {
        let name = name.strip_prefix("std::").unwrap_or(name);
        let (width, signed) = match name {
            "bool" => (1, false),
            "size_t" => (64, false),
            _ => {
                let sized = name.strip_suffix("_t")?;
                let width = sized.strip_prefix('u').unwrap_or(sized).strip_prefix("int")?;
                let width = width.parse().ok().filter(|width| [8, 16, 32, 64].contains(width))?;
                (width, !sized.starts_with('u'))
            }
        };
        Some(IntType { width, signed })
    }

    pub fn holds(self, value: i128) -> bool {
        self.convert(value).value == value
    }

    pub fn convert(self, value: i128) -> Int {
        let value = match self {
            IntType::BOOL => (value != 0).into(),
            IntType { width, signed: true } => sign_extend(value as u128, width),
            IntType { width, signed: false } => (value as u128 & low_mask(width)) as i128,
        };
        Int { value, ty: self }
    }

    pub fn promoted(self) -> IntType {
        if self.width < 32 { IntType::INT } else { self }
    }

    /// The type in which an operator works on values of the two types.
    pub fn common(self, other: IntType) -> IntType {
        let (left, right) = (self.promoted(), other.promoted());
        if left.width == right.width {
            IntType { width: left.width, signed: left.signed && right.signed }
        } else if left.width > right.width {
            left
        } else {
            right
        }
    }
}

/// A value of a C++ integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Int {
    value: i128,
    pub(super) ty: IntType,
}

impl Int {
    pub(super) fn boolean(value: bool) -> Int {
        IntType::BOOL.convert(value.into())
    }

    pub(super) fn signed(value: i128, width: u32) -> Int {
        IntType { width, signed: true }.convert(value)
    }

    pub(super) fn unsigned(value: i128, width: u32) -> Int {
        IntType { width, signed: false }.convert(value)
    }

    /// An enumerator or the answer to a query: an `int` where it fits.
    pub(super) fn named(value: i64) -> Int {
        Int::signed(value.into(), if i32::try_from(value).is_ok() { 32 } else { 64 })
    }

    pub fn value(self) -> i128 {
        self.value
    }

    /// A literal has the first type that holds it, among those that its base and suffix allow.
    pub(super) fn from_literal(token: &str) -> Option<Int> {
        let token = token.replace('\'', "").to_ascii_lowercase();
        let digits = token.trim_end_matches(['u', 'l']);
        let suffix = &token[digits.len()..];
        let (radix, digits) = match digits.split_at_checked(2) {
            Some(("0x", rest)) => (16, rest),
            Some(("0b", rest)) => (2, rest),
            _ if digits.starts_with('0') => (8, digits),
            _ => (10, digits),
        };
        let value = u64::from_str_radix(digits, radix).ok()?.into();
        [(32, true), (32, false), (64, true), (64, false)]
            .into_iter()
            .map(|(width, signed)| IntType { width, signed })
            .filter(|ty| ty.width == 64 || !suffix.contains('l'))
            .filter(|ty| if suffix.contains('u') { !ty.signed } else { ty.signed || radix != 10 })
            .find(|ty| ty.holds(value))
            .map(|ty| ty.convert(value))
    }

    /// Signed overflow wraps, as it does on the hosts that LLVM runs on.
    pub(super) fn apply(self, operator: Binary, other: Int) -> Result<Int, Opaque> {
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            return self.shift(operator == Binary::ShiftLeft, other.value);
        }
        let ty = self.ty.common(other.ty);
        let (left, right) = (ty.convert(self.value).value, ty.convert(other.value).value);
        if let Some(holds) = operator.compare(left.cmp(&right)) {
            return Ok(Int::boolean(holds));
        }
        Ok(ty.convert(match operator {
            Binary::Divide | Binary::Remainder if right == 0 => return opaque("it divides by 0"),
            Binary::Divide => left / right,
            Binary::Remainder => left % right,
            _ => operator.wrapping(left as u128, right as u128)? as i128,
        }))
    }

    fn shift(self, left: bool, amount: i128) -> Result<Int, Opaque> {
        let ty = self.ty.promoted();
        if !(0..ty.width.into()).contains(&amount) {
            return opaque(format!("it shifts a {}-bit integer by {amount}", ty.width));
        }
        Ok(ty.convert(if left { self.value << amount } else { self.value >> amount }))
    }
}
