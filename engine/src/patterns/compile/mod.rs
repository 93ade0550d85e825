//! From TableGen records to a [`PatternSet`].
//!
//! The tables come first: types, registers, instructions, nodes and intrinsics. Then each pattern
//! has its fragments inlined (`expand`), its types inferred (`infer`), its commuted forms added
//! (`variants`), and is written out as plain data (`lower`).

mod asm;
mod catalog;
mod constraints;
mod expand;
mod infer;
mod instructions;
mod intrinsics;
mod lower;
mod measure;
mod node_checks;
mod registers;
mod remarks;
mod rules;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod variants;

use rustc_hash::FxHashSet;

use super::PatternSet;
use super::platform::KeptFields;
use crate::source::Diagnostic;
use crate::tablegen::{RecordId, Records};
use catalog::Catalog;
pub(super) use catalog::origin;
pub(super) use instructions::is_instruction_flag;

/// One mistake in a multiclass can break thousands of patterns.
const MAX_ERRORS: usize = 20;

/// How the message about a pattern whose types cannot agree starts.
pub(crate) const TYPE_CONTRADICTION: &str = "type contradiction";

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl PatternSet {
    /// The caller fills in `sources` and `platform`.
    pub(crate) fn from_records(
        records: &Records,
        kept: &KeptFields,
    ) -> Result<PatternSet, Vec<Diagnostic>> {
        Self::from_some_records(records, kept, FxHashSet::default()).map(|(set, _)| set)
    }

    /// A newer LLVM may use something unknown here. The rest of its records are still of use, so
    /// those that cannot be read are left out. They are returned, with the patterns that the
    /// caller puts `aside`.
    pub(super) fn from_some_records(
        records: &Records,
        kept: &KeptFields,
        aside: FxHashSet<RecordId>,
    ) -> Result<(PatternSet, FxHashSet<RecordId>), Vec<Diagnostic>> {
        let mut set = PatternSet::default();
        let mut catalog = Catalog::read(records, kept, &mut set).map_err(|error| vec![error])?;

        let mut rules = Vec::new();
        let mut failures = std::mem::take(&mut catalog.unread);
        for batch in rules::read(&catalog, &set, &aside) {
            rules.extend(batch.rules);
            set.warnings.extend(batch.warnings);
            failures.extend(batch.errors);
        }
        variants::add_variants(&catalog, &set, &mut rules).map_err(|error| vec![error])?;

        let mut lowering = lower::Lowering::new(&catalog, &mut set);
        for rule in &rules {
            failures.extend(lowering.add(rule).err().map(|error| (rule.shared.record.id(), error)));
        }
        let (unread, mut errors): (FxHashSet<RecordId>, Vec<_>) = failures.into_iter().unzip();
        let mut places = FxHashSet::default();
        errors.retain(|error| places.insert(error.span));
        errors.truncate(MAX_ERRORS);
        if !errors.is_empty() && !catalog.is_llvm_target() {
            return Err(errors);
        }
        set.unread = errors;
        instructions::infer_flags(&catalog, &mut set);
        set.build_lookup();
        Ok((set, &unread | &aside))
    }
}
