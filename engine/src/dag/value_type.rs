use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Int(u16),
    F16,
    BF16,
    F32,
    F64,
    F128,
    /// LLVM's `Other`: a chain, and the type of leaves such as a block or a condition code.
    Other,
    /// Keeps two instructions next to each other.
    Glue,
    Untyped,
}

/// The type of a DAG value. Pointers are integers here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueType {
    pub scalar: Scalar,
    /// Zero for a scalar, which differs from a vector of one lane.
    lanes: u16,
}

impl ValueType {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F16: Self = Self::of(Scalar::F16);
    pub const BF16: Self = Self::of(Scalar::BF16);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const F64: Self = Self::of(Scalar::F64);
    pub const CHAIN: Self = Self::of(Scalar::Other);
    pub const GLUE: Self = Self::of(Scalar::Glue);
    pub const UNTYPED: Self = Self::of(Scalar::Untyped);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 0 }
    }

    pub const fn int(bits: u32) -> Self {
        Self::of(Scalar::Int(bits as u16))
    }

    /// A vector of `lanes` of this type's elements.
    pub const fn vector(self, lanes: u32) -> Self {
        Self { scalar: self.scalar, lanes: lanes as u16 }
    }

    pub const fn element(self) -> Self {
        Self::of(self.scalar)
    }

    /// The same shape with other elements.
    pub const fn with_element(self, element: ValueType) -> Self {
        Self { scalar: element.scalar, lanes: self.lanes }
    }

    /// The same shape with integer elements of the same width.
    pub const fn as_integer(self) -> Self {
        self.with_element(Self::int(self.element_bits()))
    }

    /// One for a scalar.
    pub const fn lanes(self) -> u32 {
        if self.lanes == 0 { 1 } else { self.lanes as u32 }
    }

    pub const fn element_bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits as u32,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 => 64,
            Scalar::F128 => 128,
            Scalar::Other | Scalar::Glue | Scalar::Untyped => 0,
        }
    }

    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The bytes that a store of this type writes.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// True for vectors of integers too.
    pub const fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub const fn is_scalar_integer(self) -> bool {
        self.is_integer() && !self.is_vector()
    }

    /// True for vectors of floats too.
    pub const fn is_float(self) -> bool {
        self.is_data() && !self.is_integer()
    }

    /// Whether values of this type have bits, unlike chains and glue.
    pub const fn is_data(self) -> bool {
        self.element_bits() != 0
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes)?;
        }
        match self.scalar {
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::BF16 => f.write_str("bf16"),
            Scalar::Other => f.write_str("ch"),
            Scalar::Glue => f.write_str("glue"),
            Scalar::Untyped => f.write_str("untyped"),
            _ => write!(f, "f{}", self.element_bits()),
        }
    }
}

impl fmt::Debug for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for ValueType {
    type Err = String;

    /// Reads both the names in DAG dumps and those of TableGen's `ValueType` records.
    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("`{name}` is not a value type");
        let positive = |digits: &str| digits.parse().ok().filter(|&n| n > 0).ok_or_else(unknown);
        let (lanes, element) = match name.strip_prefix('v') {
            Some(rest) => {
                let digits = rest.find(|c: char| !c.is_ascii_digit()).ok_or_else(unknown)?;
                (positive(&rest[..digits])?, &rest[digits..])
            }
            None => (0, name),
        };
        let scalar = match element {
            "f16" => Scalar::F16,
            "bf16" => Scalar::BF16,
            "f32" => Scalar::F32,
            "f64" => Scalar::F64,
            "f128" => Scalar::F128,
            "ch" | "Other" | "OtherVT" => Scalar::Other,
            "glue" | "Glue" | "FlagVT" => Scalar::Glue,
            "untyped" | "Untyped" => Scalar::Untyped,
            _ => Scalar::Int(positive(element.strip_prefix('i').ok_or_else(unknown)?)?),
        };
        Ok(Self { scalar, lanes })
    }
}

/// By name in files that people read, and by number in the cache.
impl Serialize for ValueType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(self),
            false => (self.scalar, self.lanes).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for ValueType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom);
        }
        Deserialize::deserialize(deserializer).map(|(scalar, lanes)| Self { scalar, lanes })
    }
}
