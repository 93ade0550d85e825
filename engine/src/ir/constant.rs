use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use super::{Flags, Metadata, Name, Op, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The bits of an integer, zero-extended.
    Int(BigUint),
    /// The bits of a float.
    Float(u128),
    /// `null`, `none`, or `zeroinitializer` of a vector or aggregate. Scalar zeros are never this.
    Zero,
    Undef,
    Poison,
    /// The lanes, elements or fields. `splat (…)` is spelled out.
    Aggregate(Vec<Constant>),
    /// An array of `i8`, written `c"…"`.
    Bytes(Vec<u8>),
    /// The address of a variable, function or alias.
    Global(Name),
    /// A constant expression, which computes what the instruction `op` would.
    Expr {
        op: Op,
        flags: Flags,
        operands: Vec<Constant>,
    },
    /// An argument of an intrinsic, such as `metadata !"round.dynamic"`.
    Metadata(Metadata),
    /// `blockaddress` and its like, which no GPU supports.
    Unsupported(Name),
}

impl Constant {
    /// An integer, or a vector with it in every lane. `value` wraps to the width of the type.
    pub fn int(ty: Type, value: impl Into<BigInt>) -> Constant {
        let value: BigInt = value.into();
        let bits = ty.scalar_bits().unwrap_or(64);
        let wrapped = match value.to_biguint() {
            Some(value) if value.bits() <= u64::from(bits) => value,
            _ => (value & ((BigInt::from(1) << bits) - 1u8)).into_parts().1,
        };
        Constant { ty: ty.scalar().clone(), kind: ConstantKind::Int(wrapped) }.splat(ty)
    }

    pub fn zero(ty: Type) -> Constant {
        let kind = match ty {
            Type::Int(_) => ConstantKind::Int(BigUint::ZERO),
            Type::Float(_) => ConstantKind::Float(0),
            _ => ConstantKind::Zero,
        };
        Constant { ty, kind }
    }

    pub fn poison(ty: Type) -> Constant {
        Constant { ty, kind: ConstantKind::Poison }
    }

    /// This scalar in every lane of `ty`, or as it is if `ty` is no vector.
    pub fn splat(self, ty: Type) -> Constant {
        match ty.lanes() {
            Some(lanes) => {
                Constant { ty, kind: ConstantKind::Aggregate(vec![self; lanes as usize]) }
            }
            None => self,
        }
    }

    /// A scalar integer, zero-extended, if it fits.
    pub fn as_u128(&self) -> Option<u128> {
        match &self.kind {
            ConstantKind::Int(value) => value.try_into().ok(),
            _ => None,
        }
    }

    /// A scalar integer, zero-extended, if it fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_u128()?.try_into().ok()
    }

    /// A scalar integer, sign-extended, if it fits.
    pub fn as_i64(&self) -> Option<i64> {
        let unused = 128u32.saturating_sub(self.ty.scalar_bits()?);
        (((self.as_u128()? << unused) as i128) >> unused).try_into().ok()
    }

    pub fn is_undef_or_poison(&self) -> bool {
        matches!(self.kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    /// Whether every bit is zero.
    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ConstantKind::Int(value) => value.bits() == 0,
            ConstantKind::Float(bits) => *bits == 0,
            ConstantKind::Zero => true,
            ConstantKind::Aggregate(members) => members.iter().all(Constant::is_zero),
            ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            _ => false,
        }
    }

    /// A lane, element or field, however the whole is written. `None` for an expression.
    pub fn member(&self, index: u64) -> Option<Constant> {
        let ty = self.ty.member(index)?.clone();
        match &self.kind {
            ConstantKind::Zero => Some(Constant::zero(ty)),
            ConstantKind::Undef | ConstantKind::Poison => {
                Some(Constant { ty, kind: self.kind.clone() })
            }
            ConstantKind::Aggregate(members) => members.get(index as usize).cloned(),
            ConstantKind::Bytes(bytes) => Some(Constant::int(ty, *bytes.get(index as usize)?)),
            _ => None,
        }
    }

    /// The value in every lane of a vector; a scalar gives itself.
    pub fn splat_value(&self) -> Option<Constant> {
        match &self.kind {
            _ if !self.ty.is_vector() => Some(self.clone()),
            ConstantKind::Aggregate(lanes) if lanes.iter().any(|lane| *lane != lanes[0]) => None,
            _ => self.member(0),
        }
    }

    /// Calls `visit` with the name of each global that the constant mentions.
    pub fn for_each_global<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        match &self.kind {
            ConstantKind::Global(name) => visit(name),
            ConstantKind::Aggregate(parts) | ConstantKind::Expr { operands: parts, .. } => {
                parts.iter().for_each(|part| part.for_each_global(visit));
            }
            _ => {}
        }
    }
}

impl From<Constant> for super::Value {
    fn from(constant: Constant) -> Self {
        Self::Const(Arc::new(constant))
    }
}
