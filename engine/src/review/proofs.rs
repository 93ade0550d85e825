//! Tells the changed patterns that are wrong from those that only differ.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Impact, Place, Review, Subject, pairing};
use crate::patterns::{Pattern, ResultKind, ResultNode};
use crate::prove::{Outcome, Prover};
use crate::sim::ProveOptions;
use crate::source::Cancel;

const MOST_PATTERNS: usize = 300;
const BUDGET: u64 = 2000;

/// A new or changed pattern that the solver has refuted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WrongPattern {
    pub place: Place,
    /// The values that show it, as a clause.
    pub counterexample: String,
}

impl Review {
    /// Tries to refute the patterns that changed, and those whose instructions did.
    pub(super) fn find_wrong_patterns(&mut self, cancel: &Cancel) {
        let set = &*self.sets.new;
        let changes = self
            .groups
            .iter()
            .flat_map(|group| &group.changes)
            .filter(|change| change.impact != Impact::Harmless);
        let changed: FxHashSet<_> = changes
            .filter_map(|change| {
                change.new.as_ref().map(|new| (change.subject, new.span, &new.text))
            })
            .collect();
        let spans: FxHashSet<_> =
            changed.iter().map(|&(subject, span, _)| (subject, span)).collect();
        let is_new = |node: &ResultNode| matches!(node.kind, ResultKind::Instruction(id) if spans.contains(&(Subject::Instruction, set[id].origin.span)));
        let is_affected = |pattern: &Pattern| {
            let span = pattern.origin.span;
            spans.contains(&(Subject::Pattern, span))
                && changed.contains(&(Subject::Pattern, span, &set.show(pattern)))
                || pattern.result.walk().any(is_new)
        };
        let ids: Vec<_> = set
            .pattern_ids()
            .filter(|&id| set[id].variant_of.is_none() && is_affected(&set[id]))
            .take(MOST_PATTERNS)
            .collect();
        if ids.is_empty() {
            return;
        }
        let (prover, options) = (
            Prover::new(set),
            ProveOptions { budget: BUDGET, cancel: cancel.clone(), ..ProveOptions::default() },
        );
        let refuted = ids.into_par_iter().filter_map(|id| match prover.prove(id, &options) {
            Outcome::Refuted(found) => Some(WrongPattern {
                place: pairing::place(set, id),
                counterexample: found.to_string(),
            }),
            _ => None,
        });
        self.wrong = refuted.collect();
        self.conclude();
    }
}
