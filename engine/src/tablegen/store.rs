use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::term::{Symbol, Term, Terms};
use crate::source::{Span, index_type};

index_type! {
    /// A record. Records are numbered in the order in which the source makes them.
    pub struct RecordId;
}

index_type! {
    /// A class.
    pub struct ClassId;
}

/// One link in the chain of statements that made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub kind: StepKind,
    /// The whole statement; for `foreach`, its head.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum StepKind {
    Def,
    /// A class used as a value, as in `Operand<i32>`.
    Instance,
    Defm,
    Foreach,
}

pub(super) struct Layout {
    pub fields: IndexMap<Symbol, (), FxBuildHasher>,
    pub classes: Vec<ClassId>,
    pub direct: Vec<ClassId>,
}
pub(super) struct Slot {
    pub value: Term,
    pub origin: u32,
}
pub(super) struct Def {
    pub name: Symbol,
    pub anonymous: bool,
    pub layout: Arc<Layout>,
    pub slots: Vec<Slot>,
    pub chain: Vec<Step>,
}
pub(super) struct ClassDef {
    pub name: Symbol,
    pub span: Span,
}
pub(super) struct Store {
    pub terms: Terms,
    pub defs: Vec<Def>,
    pub classes: Vec<ClassDef>,
    pub spans: Vec<Span>,
    pub def_names: FxHashMap<Symbol, RecordId>,
    pub class_names: FxHashMap<Symbol, ClassId>,
    pub multiclass_spans: FxHashMap<Symbol, Span>,
}
impl Store {
    pub fn chain(&self, id: RecordId) -> Vec<Step> {
        self.defs[id.index()].chain.clone()
    }
    pub fn origin(&self, slot: &Slot) -> Span {
        self.spans[slot.origin as usize]
    }
}
