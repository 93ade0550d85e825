//! What a pattern of an LLVM target says that the typed model has no place for: its code for
//! GlobalISel, and the fields that this program does not know.

use super::catalog::Catalog;
use crate::patterns::Name;
use crate::patterns::fragment::Fragment;
use crate::patterns::ledger::is_modelled;
use crate::tablegen::{Record, Value};

/// The fields of `Pattern` and of `PatFrags` that are not modelled.
#[derive(Default)]
pub struct Remarks<'a> {
    of_patterns: Vec<&'a str>,
    of_fragments: Vec<&'a str>,
}

impl<'a> Remarks<'a> {
    pub fn new(catalog: &Catalog<'a>) -> Self {
        let unmodelled = |name: &str| {
            let class = catalog.records.class(name).filter(|_| catalog.is_llvm_target());
            let fields = class.into_iter().flat_map(|class| class.field_names());
            fields.filter(|field| !is_modelled(name, field)).collect()
        };
        Self { of_patterns: unmodelled("Pattern"), of_fragments: unmodelled("PatFrags") }
    }

    /// Each as `field = value`, in order. `fragments` are those that `record` uses.
    pub fn of(&self, record: Record<'a>, fragments: &[Record<'a>]) -> Vec<Name> {
        let remark = |record: Record, field: &str| {
            let value = match record.get(field)? {
                Value::Unset | Value::Str("") | Value::Bit(false) | Value::Int(0) => return None,
                Value::List(items) if items.iter().len() == 0 => return None,
                Value::Str(code) => Fragment::parse(code, None).tokens().to_owned(),
                value => value.to_string(),
            };
            Some(Name::new(&format!("{field} = {value}")))
        };
        let own = self.of_patterns.iter().map(|&field| (record, field));
        let used = fragments.iter().flat_map(|&it| self.of_fragments.iter().map(move |&f| (it, f)));
        let mut remarks: Vec<Name> = own.chain(used).filter_map(|(it, f)| remark(it, f)).collect();
        remarks.sort();
        remarks.dedup();
        remarks
    }
}
