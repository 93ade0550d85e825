//! Reviews of pattern sets: what changed between two revisions, what is wrong within one, and what
//! a corpus leaves untested.
//!
//! # Why "no functional change" can be trusted
//!
//! Selection depends on a set only through its tables and, for each node, through the first pattern
//! that matches it. [`compare`] therefore says NFC only if
//!
//! 1. the tables are equal up to the names of instructions (`instructions`, `tables`);
//! 2. leaving out patterns that can never win, each pattern has a partner that matches the same
//!    nodes on the same subtargets and emits the same thing (`pairing`, `equivalence`); and
//! 3. no two patterns that may match one node have changed places (`order`).
//!
//! Every check errs toward "different" or "undecided". Code counts as equal only if its tokens are,
//! or if it gives the same answers over its whole domain (`code`). Which patterns are taken as
//! partners is a guess, but each guess is then checked, so a bad one cannot produce a false NFC.

mod availability;
mod code;
mod coverage;
mod edits;
mod effect;
mod equivalence;
mod findings;
mod instructions;
mod lint;
mod order;
mod overlap;
mod pairing;
mod render;
mod shape;
mod tables;
#[cfg(test)]
mod tests;
mod witness;

use std::sync::Arc;

pub use coverage::{Coverage, UnusedPattern, coverage};
pub use edits::{DiffLine, DiffRow, FileDiff, Hunk};
pub use effect::{Effect, Effects};
pub use findings::{
    Aspect, Change, ChangeKind, Detail, Group, Impact, Place, Review, Subject, Verdict,
};
pub use lint::{Lint, is_type_contradiction, lint};
pub use render::Format;
pub use witness::Witness;
pub use witness::semantics::{PatternTest, PatternTests, test_pattern, test_patterns};

use crate::patterns::{LoadError, PatternSet};
use crate::source::Cancel;
use availability::Subtargets;
use code::Judge;

/// The same thing in both revisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Both<T> {
    old: T,
    new: T,
}

impl<T> Both<T> {
    fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Both<U> {
        Both { old: convert(self.old), new: convert(self.new) }
    }

    fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { old: (self.old, other.old), new: (self.new, other.new) }
    }

    fn as_ref(&self) -> Both<&T> {
        Both { old: &self.old, new: &self.new }
    }
}

impl<T: PartialEq> Both<T> {
    fn differ(&self) -> bool {
        self.old != self.new
    }
}

/// Compares the sources and the meaning of two revisions, which settles the verdict.
/// [`Review::find_witnesses`] and [`Review::measure_effects`] then add evidence.
pub fn compare(
    old: &Arc<PatternSet>,
    new: &Arc<PatternSet>,
    cancel: &Cancel,
) -> Result<Review, LoadError> {
    if old.family() != new.family() {
        let (old, new) = (old.family(), new.family());
        return Err(LoadError::new(format!("cannot compare a set for {old} with one for {new}")));
    }
    if old.is_upstream() != new.is_upstream() {
        return Err(LoadError::new("cannot compare LLVM's own patterns with a manifest's"));
    }
    let sets = Both { old: &**old, new: &**new };
    let (judge, subtargets) = (Judge::default(), Subtargets::new(&new.platform));
    let mut changes = tables::compare(sets, &subtargets);
    let partners = instructions::compare(sets, &subtargets, &mut changes);
    let shapes =
        sets.zip(partners.identities.as_ref()).map(|(set, ids)| shape::Shapes::new(set, ids));
    let context = equivalence::Context {
        sets,
        shapes: &shapes,
        judge: &judge,
        subtargets: &subtargets,
        immediates: Default::default(),
    };
    let pairs = pairing::compare(&context, cancel, &mut changes);
    order::compare(&context, &pairs, cancel, &mut changes);
    if cancel.is_cancelled() {
        return Err(LoadError::new("the comparison was cancelled"));
    }

    let files = edits::diff_files(sets);
    let groups = edits::group(sets, &files, changes);
    Ok(Review::new(Both { old: old.clone(), new: new.clone() }, files, groups, pairs.len()))
}

/// "1 pattern", "2 patterns"
fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// The first few of `items`, and how many more there are.
fn some_of(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<&str> = items.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
