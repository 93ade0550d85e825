//! The patterns that each record gives, and their assembly into the set's one list.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Result;
use super::catalog::Catalog;
use super::lower::lower;
use super::places::Places;
use super::remarks::Remarks;
use super::rules;
use super::variants::{Likeness, add_variants};
use crate::dag::PatternId;
use crate::patterns::{Pattern, PatternSet};
use crate::source::{Diagnostic, Splice};
use crate::tablegen::{Record, RecordId};

/// One way to write a pattern of a record.
struct Form {
    pattern: Arc<Pattern>,
    likeness: Likeness,
    /// The position of another form of the same record.
    variant_of: Option<usize>,
}

#[derive(Default)]
struct Yield {
    /// The variants come last.
    forms: Vec<Form>,
    warnings: Vec<Diagnostic>,
    error: Option<Diagnostic>,
}

#[derive(Default)]
pub struct Forms {
    by_record: FxHashMap<RecordId, Yield>,
    pub places: Places,
}

impl Forms {
    /// Reads `records` in place of what was known of them.
    pub fn read<'a>(
        &mut self,
        catalog: &Catalog<'a>,
        set: &mut PatternSet,
        records: &[Record<'a>],
    ) {
        let remarks = Remarks::new(catalog);
        let read = |&record: &Record<'a>| -> Result<_> {
            let (mut rules, warnings) = rules::read(catalog, set, &remarks, record)?;
            add_variants(catalog, set, &mut rules)?;
            let (mut forms, mut needs) =
                (Vec::with_capacity(rules.len()), Vec::with_capacity(rules.len()));
            for rule in &rules {
                let (pattern, needed) = lower(catalog, set, rule)?;
                let (likeness, variant_of) = (Likeness::of(rule), rule.variant_of);
                forms.push(Form { pattern: pattern.into(), likeness, variant_of });
                needs.push(needed);
            }
            Ok((forms, needs, warnings))
        };
        let unlinked: Vec<_> = records.par_iter().with_min_len(16).map(read).collect();
        for (record, unlinked) in records.iter().zip(unlinked) {
            let lowered = unlinked.and_then(|(mut forms, needs, warnings)| {
                for (form, needs) in forms.iter_mut().zip(&needs) {
                    self.places.link(catalog, set, Arc::make_mut(&mut form.pattern), needs)?;
                }
                Ok(Yield { forms, warnings, error: None })
            });
            match lowered.unwrap_or_else(|error| Yield { error: Some(error), ..Yield::default() }) {
                Yield { forms, warnings, error: None }
                    if forms.is_empty() && warnings.is_empty() =>
                {
                    self.by_record.remove(&record.id());
                }
                found => _ = self.by_record.insert(record.id(), found),
            }
        }
    }

    /// Lists the patterns of `records` as llvm-tblgen does: those that are written, then the variants
    /// that no other pattern with the same predicates covers. Gives the errors.
    pub fn assemble(
        &mut self,
        set: &mut PatternSet,
        records: &[Record<'_>],
    ) -> Vec<(RecordId, Diagnostic)> {
        let (mut patterns, mut errors) = (Vec::new(), Vec::new());
        let mut by_shape: FxHashMap<u64, SmallVec<[&Likeness; 1]>> = FxHashMap::default();
        let mut variants = Vec::new();
        set.warnings.clear();
        for record in records {
            let Some(found) = self.by_record.get(&record.id()) else { continue };
            set.warnings.extend_from_slice(&found.warnings);
            errors.extend(found.error.clone().map(|error| (record.id(), error)));
            let first = patterns.len();
            for (position, form) in found.forms.iter().enumerate() {
                match form.variant_of {
                    Some(original) => {
                        variants.push((record.id(), position, PatternId::new(first + original)))
                    }
                    None => {
                        by_shape.entry(form.likeness.shape).or_default().push(&form.likeness);
                        patterns.push(form.pattern.clone());
                    }
                }
            }
        }
        variants.retain(|&(record, position, _)| {
            let own = &self.by_record[&record].forms[position].likeness;
            let alike = by_shape.entry(own.shape).or_default();
            let is_new = !alike.iter().any(|other| own.is_covered_by(other));
            alike.extend(is_new.then_some(own));
            is_new
        });
        drop(by_shape);
        for (record, position, original) in variants {
            let found = self.by_record.get_mut(&record).expect("the variant is one of its forms");
            let pattern = &mut found.forms[position].pattern;
            if pattern.variant_of != Some(original) {
                Arc::make_mut(pattern).variant_of = Some(original);
            }
            patterns.push(pattern.clone());
        }
        set.patterns = patterns.into_iter().collect();
        errors
    }

    pub fn move_spans(&mut self, splice: Splice) {
        for found in self.by_record.values_mut() {
            found
                .warnings
                .iter_mut()
                .chain(&mut found.error)
                .for_each(|it| splice.apply_to_diagnostic(it));
            for form in
                found.forms.iter_mut().filter(|form| form.pattern.origin.is_moved_by(splice))
            {
                Arc::make_mut(&mut form.pattern).origin.visit_spans(|span| splice.apply(span));
            }
        }
    }
}
