//! The types of random values, and how IR spells them and their constants.

use std::fmt;

use crate::sim::bits::signed;
use crate::sim::launch::Kind;
use isel_solver::float::Format;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub kind: Kind,
    /// One for a scalar.
    pub lanes: u32,
}

impl Type {
    pub const I1: Self = Self::of(Kind::Int(1));
    pub const I32: Self = Self::of(Kind::Int(32));

    pub const fn of(kind: Kind) -> Self {
        Self { kind, lanes: 1 }
    }

    pub fn with(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn bits(self) -> u32 {
        self.kind.bits() * self.lanes
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float(_))
    }

    pub fn element(self) -> Self {
        Self::of(self.kind)
    }

    /// Integers of the same width in each lane.
    pub fn as_integer(self) -> Self {
        self.with(Kind::Int(self.kind.bits()))
    }

    /// Whether each lane fills a register or an even share of one.
    pub fn is_regular(self) -> bool {
        matches!(self.kind.bits(), 8 | 16 | 32 | 64)
    }

    /// As the name of an intrinsic spells it.
    pub fn suffix(self) -> String {
        let letters = match self.kind {
            Kind::Float(Format::BF16) => "bf",
            Kind::Float(_) => "f",
            _ => "i",
        };
        let lanes = if self.lanes > 1 { format!("v{}", self.lanes) } else { String::new() };
        format!("{lanes}{letters}{}", self.kind.bits())
    }

    /// The constant whose lanes `bits` gives.
    pub fn constant(self, mut bits: impl FnMut() -> u128) -> String {
        let mut scalar = || match (self.kind, bits()) {
            (Kind::Float(Format::F16), bits) => format!("0xH{bits:04X}"),
            (Kind::Float(Format::BF16), bits) => format!("0xR{bits:04X}"),
            (Kind::Float(format), bits) => {
                format!("0x{:016X}", format.value(bits as u64).to_bits())
            }
            (kind, bits) => signed(bits, kind.bits()).to_string(),
        };
        if self.lanes == 1 {
            return scalar();
        }
        format!(
            "<{}>",
            (0..self.lanes)
                .map(|_| format!("{} {}", self.kind, scalar()))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lanes == 1 {
            write!(f, "{}", self.kind)
        } else {
            write!(f, "<{} x {}>", self.lanes, self.kind)
        }
    }
}

/// A structure of scalars, vectors and arrays.
#[derive(Clone)]
pub(super) struct Record {
    /// Each with its length, if it is an array.
    pub fields: Vec<(Type, Option<u32>)>,
    pub is_packed: bool,
}

impl Record {
    /// The type of each scalar or vector, and the indices that lead to it.
    pub fn leaves(&self) -> Vec<(Type, Vec<u32>)> {
        let mut leaves = Vec::new();
        for (field, &(ty, length)) in (0..).zip(&self.fields) {
            match length {
                Some(length) => leaves.extend((0..length).map(|index| (ty, vec![field, index]))),
                None => leaves.push((ty, vec![field])),
            }
        }
        leaves
    }

    /// Spells the type, or a constant of it, given the text of each field.
    pub fn enclose(&self, fields: impl Iterator<Item = String>) -> String {
        let fields = list(fields);
        if self.is_packed { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.enclose(self.fields.iter().map(|(ty, length)| match length {
            Some(length) => format!("[{length} x {ty}]"),
            None => ty.to_string(),
        })))
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
