//! The values that a fragment computes with.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{Handle, Int, Opaque, Open, opaque};
use crate::dag::{CondCode, Opcode, Scalar, ValueType};

/// A constant node by its content, as a transform receives and makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constant {
    /// Zero above the type's width.
    pub bits: u128,
    pub ty: ValueType,
    /// Made by `getTargetConstant`, so that it stays an immediate.
    pub is_target: bool,
}

impl Constant {
    pub fn new(bits: u128, ty: ValueType, is_target: bool) -> Self {
        Self { bits: bits & low_mask(ty.element_bits()), ty, is_target }
    }
}

/// An `APInt` of up to 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ApInt {
    pub bits: u128,
    pub width: u32,
}

impl ApInt {
    pub fn new(bits: u128, width: u32) -> Self {
        Self { bits: bits & low_mask(width), width }
    }

    pub fn signed(self) -> i128 {
        sign_extend(self.bits, self.width)
    }

    pub fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (128 - self.width)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width)
    }

    pub fn inverted(self) -> Self {
        Self::new(!self.bits, self.width)
    }
}

/// An `APFloat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ApFloat {
    pub bits: u128,
    pub ty: ValueType,
}

impl ApFloat {
    /// The nearest value of `ty`.
    pub fn from_f64(value: f64, ty: ValueType) -> Result<Self, Opaque> {
        let double = Double::from_bits(value.to_bits().into());
        let bits = match ty.scalar {
            Scalar::F16 => convert::<_, Half>(double),
            Scalar::BF16 => convert::<_, BFloat>(double),
            Scalar::F32 => convert::<_, Single>(double),
            Scalar::F64 => double.to_bits(),
            _ => return opaque(format!("it makes a floating-point constant of type {ty}")),
        };
        Ok(Self { bits, ty: ty.element() })
    }

    pub fn to_f64(self) -> Result<f64, Opaque> {
        let bits = match self.ty.scalar {
            Scalar::F16 => convert::<_, Double>(Half::from_bits(self.bits)),
            Scalar::BF16 => convert::<_, Double>(BFloat::from_bits(self.bits)),
            Scalar::F32 => convert::<_, Double>(Single::from_bits(self.bits)),
            Scalar::F64 => self.bits,
            _ => return opaque(format!("it reads a constant of type {}", self.ty)),
        };
        Ok(f64::from_bits(bits as u64))
    }
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> u128 {
    value.convert(&mut false).value.to_bits()
}

/// The objects that fragments reach things through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    Subtarget,
    Dag,
    Location,
    Operands,
    /// The flags of a node.
    Flags(Handle),
    /// The memory operand of a node.
    Access(Handle),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Int(Int),
    Double(f64),
    ApInt(ApInt),
    ApFloat(ApFloat),
    KnownBits {
        zero: ApInt,
        one: ApInt,
    },
    Type(ValueType),
    Opcode(Opcode),
    CondCode(CondCode),
    Node(Handle),
    Constant(Constant),
    Open(Open),
    Object(Object),
    /// A null pointer or an empty `SDValue`.
    Null,
}

impl Value {
    pub fn truth(self) -> Result<bool, Opaque> {
        match self {
            Value::Int(int) => Ok(int.value() != 0),
            Value::Node(_) | Value::Constant(_) => Ok(true),
            Value::Open(open) => Ok(open.truth()),
            Value::Null => Ok(false),
            _ => self.wanted("a condition"),
        }
    }

    pub fn int(self) -> Result<Int, Opaque> {
        if let Value::Int(int) = self { Ok(int) } else { self.wanted("an integer") }
    }

    pub(super) fn ty(self) -> Result<ValueType, Opaque> {
        if let Value::Type(ty) = self { Ok(ty) } else { self.wanted("a value type") }
    }

    /// A width, shift or position of at most `most`.
    pub(super) fn count(self, most: u32) -> Result<u32, Opaque> {
        let value =
            if let Value::ApInt(int) = self { int.bits as i128 } else { self.int()?.value() };
        match u32::try_from(value) {
            Ok(count) if count <= most => Ok(count),
            _ => opaque(format!("it uses {value} where 0 to {most} is allowed")),
        }
    }

    pub(super) fn wanted<T>(self, wanted: &str) -> Result<T, Opaque> {
        opaque(format!("it uses {} as {wanted}", self.kind()))
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Value::Int(_) => "an integer",
            Value::Double(_) => "a double",
            Value::ApInt(_) => "an APInt",
            Value::ApFloat(_) => "an APFloat",
            Value::KnownBits { .. } => "known bits",
            Value::Type(_) => "a value type",
            Value::Opcode(_) => "an opcode",
            Value::CondCode(_) => "a condition code",
            Value::Node(_) | Value::Constant(_) => "a node",
            Value::Open(_) => "an unknown",
            Value::Object(_) => "an object",
            Value::Null => "a null pointer",
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Int(Int::boolean(value))
    }
}

impl From<u32> for Value {
    fn from(value: u32) -> Value {
        Value::Int(Int::unsigned(value.into(), 32))
    }
}

impl From<u64> for Value {
    fn from(value: u64) -> Value {
        Value::Int(Int::unsigned(value.into(), 64))
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Value {
        Value::Int(Int::signed(value.into(), 64))
    }
}

impl From<ApInt> for Value {
    fn from(value: ApInt) -> Value {
        Value::ApInt(value)
    }
}

impl From<Handle> for Value {
    fn from(node: Handle) -> Value {
        Value::Node(node)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Value {
        Value::Constant(constant)
    }
}

pub(super) fn low_mask(width: u32) -> u128 {
    !u128::MAX.unbounded_shl(width)
}

pub(super) fn sign_extend(bits: u128, width: u32) -> i128 {
    let spare = 128 - width.min(128);
    (bits.unbounded_shl(spare) as i128).unbounded_shr(spare)
}
