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
mod outside;
mod registers;
mod rules;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod variants;

use super::PatternSet;
use super::platform::KeptFields;
use crate::source::Diagnostic;
use crate::tablegen::Records;
use catalog::Catalog;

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
        let mut set = PatternSet::default();
        let catalog = Catalog::read(records, kept, &mut set).map_err(|error| vec![error])?;

        let mut rules = Vec::new();
        let mut errors: Vec<Diagnostic> = Vec::new();
        let mut report = |error: Diagnostic| {
            if errors.len() < MAX_ERRORS && errors.iter().all(|seen| seen.span != error.span) {
                errors.push(error);
            }
        };
        for batch in rules::read(&catalog, &set) {
            rules.extend(batch.rules);
            set.warnings.extend(batch.warnings);
            batch.errors.into_iter().for_each(&mut report);
        }
        variants::add_variants(&catalog, &set, &mut rules).unwrap_or_else(&mut report);

        let mut lowering = lower::Lowering::new(&catalog, &mut set);
        for rule in &rules {
            lowering.add(rule).unwrap_or_else(&mut report);
        }
        if !errors.is_empty() && !catalog.is_llvm_target() {
            return Err(errors);
        }
        // A newer LLVM may use something unknown here. The rest of its patterns are still of use.
        set.unread = errors;
        instructions::infer_flags(&catalog, &mut set);
        set.outside_records = outside::read(records);
        set.build_lookup();
        Ok(set)
    }
}
