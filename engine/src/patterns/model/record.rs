//! What a compiled definition keeps of its TableGen record.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::source::{Span, Splice};
use crate::tablegen::{Step, Value};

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

impl Origin {
    pub fn visit_spans(&mut self, visit: impl FnMut(&mut Span)) {
        let steps = self.instantiations.iter_mut().map(|step| &mut step.span);
        steps.chain(&mut self.influences).chain([&mut self.span]).for_each(visit);
    }

    pub(crate) fn is_moved_by(&self, splice: Splice) -> bool {
        let steps = self.instantiations.iter().map(|step| &step.span);
        steps.chain(&self.influences).chain([&self.span]).any(|&span| splice.moved(span) != span)
    }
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
    /// `None` for a value that is unset, or is a dag.
    pub fn of(value: Value<'_>) -> Option<Self> {
        Some(match value {
            Value::Str(text) => Self::Text(Name::new(text)),
            Value::Record(record) => Self::Text(Name::new(record.name())),
            Value::List(items) => Self::List(items.iter().filter_map(Self::of).collect()),
            _ => Self::Int(value.as_int()?),
        })
    }

    /// Zero, or empty.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Int(int) => *int == 0,
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
        }
    }

    pub fn int(&self) -> Option<i64> {
        if let FieldValue::Int(value) = self { Some(*value) } else { None }
    }

    pub fn text(&self) -> Option<Name> {
        if let FieldValue::Text(text) = self { Some(*text) } else { None }
    }
}

/// The fields that the contract reads or the manifest lists, for comparing two sets. One that is
/// blank is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields(pub Vec<(Name, FieldValue)>);

impl Fields {
    /// Adds those of `more` that are not here yet.
    pub fn include(&mut self, more: Fields) {
        for (name, value) in more.0 {
            if self.0.iter().all(|(known, _)| *known != name) {
                self.0.push((name, value));
            }
        }
    }
}
