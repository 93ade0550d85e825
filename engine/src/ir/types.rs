use std::fmt;
use std::sync::Arc;

use super::{Name, keyword_enum};

keyword_enum! {
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double", Fp128 = "fp128",
        X86Fp80 = "x86_fp80", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Float(FloatKind),
    /// A pointer into this address space. Typed pointers are read as this too.
    Ptr(u32),
    Vector(u32, Arc<Type>),
    Array(u64, Arc<Type>),
    Struct(Arc<StructType>),
    Function(Arc<FunctionType>),
    /// A type without a layout here: an opaque struct, `target(…)` or a scalable vector.
    Opaque(Name),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

impl Type {
    pub const I1: Type = Type::Int(1);
    pub const I8: Type = Type::Int(8);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);
    pub const F16: Type = Type::Float(FloatKind::Half);
    pub const BF16: Type = Type::Float(FloatKind::BFloat);
    pub const F32: Type = Type::Float(FloatKind::Float);
    pub const F64: Type = Type::Float(FloatKind::Double);

    pub fn vector(lanes: u32, element: Type) -> Type {
        Type::Vector(lanes, Arc::new(element))
    }

    pub fn structure(fields: Vec<Type>) -> Type {
        Type::Struct(Arc::new(StructType { name: None, fields, packed: false }))
    }

    /// A vector's element, or the type itself.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector(_, element) => element,
            _ => self,
        }
    }

    /// `None` unless this is a vector.
    pub fn lanes(&self) -> Option<u32> {
        match self {
            Type::Vector(lanes, _) => Some(*lanes),
            _ => None,
        }
    }

    /// The same shape with other elements.
    pub fn with_scalar(&self, scalar: Type) -> Type {
        match self.lanes() {
            Some(lanes) => Type::vector(lanes, scalar),
            None => scalar,
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self, Type::Void)
    }

    /// True for vectors of integers too.
    pub fn is_integer(&self) -> bool {
        matches!(self.scalar(), Type::Int(_))
    }

    /// True for vectors of floats too.
    pub fn is_float(&self) -> bool {
        matches!(self.scalar(), Type::Float(_))
    }

    /// True for vectors of pointers too.
    pub fn is_pointer(&self) -> bool {
        matches!(self.scalar(), Type::Ptr(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Type::Vector(..))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array(..) | Type::Struct(_))
    }

    /// Whether values of this type can be kept in memory.
    pub fn is_sized(&self) -> bool {
        match self {
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Vector(..) => true,
            Type::Array(_, element) => element.is_sized(),
            Type::Struct(body) => body.fields.iter().all(Type::is_sized),
            _ => false,
        }
    }

    /// Of a pointer or a vector of pointers.
    pub fn address_space(&self) -> Option<u32> {
        match self.scalar() {
            Type::Ptr(space) => Some(*space),
            _ => None,
        }
    }

    /// The width of an integer or float, or of a lane of them.
    pub fn scalar_bits(&self) -> Option<u32> {
        match self.scalar() {
            Type::Int(bits) => Some(*bits),
            Type::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    /// How many fields, elements or lanes there are; zero for other types.
    pub fn member_count(&self) -> u64 {
        match self {
            Type::Vector(lanes, _) => u64::from(*lanes),
            Type::Array(length, _) => *length,
            Type::Struct(body) => body.fields.len() as u64,
            _ => 0,
        }
    }

    /// The type of a field, element or lane. Only a struct checks the index.
    pub fn member(&self, index: u64) -> Option<&Type> {
        match self {
            Type::Vector(_, element) | Type::Array(_, element) => Some(element),
            Type::Struct(body) => body.fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }

    /// How many scalars and vectors a value of this type is made of.
    pub fn leaf_count(&self) -> u64 {
        match self {
            Type::Void => 0,
            Type::Array(length, element) => length.saturating_mul(element.leaf_count()),
            Type::Struct(body) => {
                body.fields.iter().map(Type::leaf_count).fold(0, u64::saturating_add)
            }
            _ => 1,
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, types: &[Type]) -> fmt::Result {
    for (index, ty) in types.iter().enumerate() {
        write!(f, "{}{ty}", if index == 0 { "" } else { ", " })?;
    }
    Ok(())
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Token => f.write_str("token"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(kind) => f.write_str(kind.keyword()),
            Type::Ptr(0) => f.write_str("ptr"),
            Type::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Type::Vector(lanes, element) => write!(f, "<{lanes} x {element}>"),
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
            Type::Struct(body) => match &body.name {
                Some(name) => write!(f, "%{}", super::print::quoted(name)),
                None => {
                    f.write_str(if body.packed { "<{ " } else { "{ " })?;
                    write_list(f, &body.fields)?;
                    f.write_str(if body.packed { " }>" } else { " }" })
                }
            },
            Type::Function(signature) => {
                write!(f, "{} (", signature.result)?;
                write_list(f, &signature.params)?;
                f.write_str(match (signature.variadic, signature.params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                })
            }
            Type::Opaque(spelling) => f.write_str(spelling),
        }
    }
}
