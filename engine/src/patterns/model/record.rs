//! What a compiled definition keeps of its TableGen record.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::source::Span;
use crate::tablegen::Step;

/// Where a definition comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The `def`, which may stand in a multiclass.
    pub span: Span,
    /// Each `defm` and `foreach` that instantiated it, innermost first.
    pub instantiations: Vec<Step>,
    /// Other places where an edit may change it: its classes, the `let`s that gave its main fields,
    /// and the fragments that it uses.
    pub influences: Vec<Span>,
}

/// A record of an LLVM target that nothing here interprets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutsideRecord {
    pub name: String,
    pub used_by: OutsideUse,
    /// A hash of its fields.
    pub digest: u64,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OutsideUse {
    /// Features and processors.
    Subtarget,
    GlobalIsel,
}

/// The value of a field that only one target understands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FieldValue {
    /// A `bit`, `bits<n>` or `int`.
    Int(i64),
    /// A string, or the name of a record.
    Text(Name),
    List(Vec<FieldValue>),
}

impl FieldValue {
    pub fn int(&self) -> Option<i64> {
        if let FieldValue::Int(value) = self { Some(*value) } else { None }
    }

    pub fn text(&self) -> Option<&'static str> {
        if let FieldValue::Text(text) = self { Some(text.as_str()) } else { None }
    }
}

/// The fields that the manifest lists by name. One that is missing, unset, zero or empty is left
/// out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields(pub Vec<(Name, FieldValue)>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&FieldValue> {
        self.0.iter().find(|(field, _)| *field == name).map(|(_, value)| value)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.get(name).and_then(FieldValue::int).unwrap_or(0)
    }

    pub fn bit(&self, name: &str) -> bool {
        self.int(name) != 0
    }

    /// A string, or the name of a record.
    pub fn text(&self, name: &str) -> Option<&'static str> {
        self.get(name)?.text()
    }

    pub fn list(&self, name: &str) -> &[FieldValue] {
        if let Some(FieldValue::List(items)) = self.get(name) { items } else { &[] }
    }
}
