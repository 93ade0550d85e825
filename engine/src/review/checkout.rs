//! The review of a change to a checkout of LLVM: one [`Review`] for each target that it affects.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{ChangeKind, Review, Subject, Verdict, lint};
use crate::source::{Cancel, Location};

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CheckoutReview {
    /// By the target's name.
    pub targets: BTreeMap<String, Review>,
    /// Changed TableGen files that none of these targets reads.
    pub unread_files: Vec<String>,
    /// Changed C++ files outside these targets' folders.
    pub other_code: Vec<String>,
}

impl CheckoutReview {
    /// The worst of the targets'. A TableGen file that was not read leaves it undecided.
    pub fn verdict(&self) -> Verdict {
        let has = |verdict| self.targets.values().any(|review| review.verdict == verdict);
        if has(Verdict::Differs) {
            Verdict::Differs
        } else if has(Verdict::Undecided) || !self.unread_files.is_empty() {
            Verdict::Undecided
        } else {
            Verdict::NoFunctionalChange
        }
    }
}

/// A finding of `lint` in the new revision that the old one lacks.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NewFinding {
    pub location: Option<Location>,
    pub message: String,
}

impl Review {
    /// Lints both revisions, unless their patterns are the same.
    pub fn find_new_lints(&mut self, cancel: &Cancel) {
        let touches_patterns = self.changes().any(|change| {
            matches!(change.subject, Subject::Pattern | Subject::PatternPair)
                && !matches!(change.kind, ChangeKind::Renamed | ChangeKind::Removed)
        });
        let set = &self.sets.new;
        let mut findings = if touches_patterns { lint(set, cancel).findings } else { Vec::new() };
        if !findings.is_empty() {
            // Messages name no lines, so they stay the same when the text moves.
            let mut known: BTreeMap<String, usize> = BTreeMap::new();
            for finding in lint(&self.sets.old, cancel).findings {
                *known.entry(finding.message).or_default() += 1;
            }
            findings.retain(|finding| {
                let left = known.get_mut(&finding.message).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
        }
        let locate = |span| super::Place::at(set, span, String::new()).location;
        let findings = findings.into_iter().map(|finding| NewFinding {
            location: finding.span.map(locate),
            message: finding.message,
        });
        self.new_lints = Some(findings.collect());
    }
}
