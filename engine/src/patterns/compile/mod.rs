//! From TableGen records to a [`PatternSet`].
//!
//! The tables come first: types, registers, instructions, nodes and intrinsics. Then each pattern
//! has its fragments inlined (`expand`), its types inferred (`infer`), its commuted forms added
//! (`variants`), and is written out as plain data (`lower`). After an edit, `revise` does that again
//! for the records that the edit reaches.

mod asm;
mod catalog;
mod constraints;
mod expand;
mod forms;
mod infer;
mod instructions;
mod intrinsics;
mod lower;
mod measure;
mod node_checks;
mod places;
mod registers;
mod remarks;
mod revise;
mod rules;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod variants;

use rustc_hash::FxHashSet;

use super::platform::KeptFields;
use super::{Lookup, Name, PatternSet};
use crate::source::Diagnostic;
use crate::tablegen::{Record, RecordId, Records};
pub(super) use catalog::origin;
use catalog::{Catalog, Meanings};
use forms::Forms;
pub(super) use instructions::is_instruction_flag;

/// One mistake in a multiclass can break thousands of patterns.
const MAX_ERRORS: usize = 20;

/// How the message about a pattern whose types cannot agree starts.
pub(crate) const TYPE_CONTRADICTION: &str = "type contradiction";

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A set as its records make it, and what it takes to follow a change of those.
pub(super) struct Compiled {
    /// The caller fills in `sources`, `platform` and `contract`.
    pub set: PatternSet,
    /// The records that are left out: those put aside, and in an LLVM target those that cannot be
    /// read. A newer LLVM may use something unknown here, and the rest is still of use.
    pub unread: FxHashSet<RecordId>,
    /// Absent only while a [`Catalog`] has them.
    meanings: Option<Meanings>,
    forms: Forms,
    aside: FxHashSet<RecordId>,
    kept: KeptFields,
    /// The `Roles` of each instruction. The contract adds to those in the set.
    stated_roles: Vec<Vec<Name>>,
}

impl Compiled {
    /// The patterns that are put `aside` are not read.
    pub fn new(
        records: &Records,
        kept: &KeptFields,
        aside: FxHashSet<RecordId>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut set = PatternSet::default();
        let catalog = Catalog::read(records, kept, &mut set).map_err(|error| vec![error])?;
        let stated_roles = set.instructions.iter().map(|it| it.roles.clone()).collect();
        let (unread, forms, kept) = (FxHashSet::default(), Forms::default(), kept.clone());
        let mut compiled =
            Compiled { set, unread, meanings: None, forms, aside, kept, stated_roles };
        let outcome = compiled.read_patterns(&catalog, &|_| true);
        compiled.meanings = Some(catalog.meanings);
        outcome.map(|()| compiled)
    }

    /// Reads the patterns of the records that are `is_new`, and lists them with the others.
    fn read_patterns(
        &mut self,
        catalog: &Catalog<'_>,
        is_new: &dyn Fn(RecordId) -> bool,
    ) -> Result<(), Vec<Diagnostic>> {
        let pats = catalog.records.derived_from("Pattern").filter(|it| !it.is_a("Instruction"));
        let mut records: Vec<Record> =
            catalog.records.derived_from("Instruction").chain(pats).collect();
        records.retain(|record| !self.aside.contains(&record.id()));
        let new: Vec<Record> =
            records.iter().copied().filter(|record| is_new(record.id())).collect();
        self.forms.read(catalog, &mut self.set, &new);
        let failures =
            catalog.unread.iter().cloned().chain(self.forms.assemble(&mut self.set, &records));
        let (unread, mut errors): (FxHashSet<RecordId>, Vec<_>) = failures.unzip();
        let mut places = FxHashSet::default();
        errors.retain(|error| places.insert(error.span));
        errors.truncate(MAX_ERRORS);
        if !errors.is_empty() && !catalog.is_llvm_target() {
            return Err(errors);
        }
        (self.set.unread, self.unread) = (errors, &unread | &self.aside);
        let set = &mut self.set;
        let (flags, lookup) =
            rayon::join(|| instructions::inferred_flags(catalog, set), || Lookup::of(set));
        for (index, flags) in flags {
            set.instructions[index].flags = flags;
        }
        set.lookup = lookup;
        Ok(())
    }
}
