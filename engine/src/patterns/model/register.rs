use serde::{Deserialize, Serialize};

use super::{Fields, Name, Origin};
use crate::dag::{RegisterId, ValueType};
use crate::source::{Span, index_type};

index_type! {
    /// A way to name part of a register, such as `sub0`.
    pub struct SubRegIndexId;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Register {
    pub name: Name,
    /// Empty if the record gives none.
    pub asm_name: Name,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterClass {
    pub name: Name,
    /// These serve type inference only. The manifest says which class holds a legal type.
    pub types: Vec<ValueType>,
    pub bits: u32,
    /// The registers that have a record of their own, in allocation order.
    pub members: Vec<RegisterId>,
    pub fields: Fields,
    pub summary: Option<String>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubRegIndex {
    pub name: Name,
    /// In bits, from the low end.
    pub offset: u32,
    pub bits: u32,
    pub span: Span,
}
