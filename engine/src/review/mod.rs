//! Reviews of pattern sets: what changed between two revisions, what is wrong within one, and what
//! a corpus leaves untested.
//!
//! # Why "no functional change" can be trusted
//!
//! Selection depends on a set only through its tables and, for each node, through the first pattern
//! that matches it. [`compare`] therefore says NFC only if
//!
//! 1. the tables are equal up to renames (`renames`, `instructions`, `tables`);
//! 2. leaving out patterns that can never win, each pattern has a partner that matches the same
//!    nodes on the same subtargets and emits the same thing (`pairing`, `equivalence`); and
//! 3. no two patterns that may match one node have changed places (`order`).
//!
//! LLVM's own targets hold much that no table here models. For them it also takes that
//!
//! 4. every other field that llvm-tblgen can read is equal (`records`); and
//! 5. so is the C++ that the patterns call (`native`).
//!
//! Every check errs toward "different" or "undecided". Code counts as equal only if its tokens are,
//! or if it gives the same answers over its whole domain (`code`). Which patterns are taken as
//! partners is a guess, but each guess is then checked, so a bad one cannot produce a false NFC.

mod availability;
mod bits;
mod causes;
mod checkout;
mod code;
mod coverage;
mod edits;
mod effect;
mod equivalence;
mod findings;
mod instructions;
mod lint;
mod lit;
mod native;
mod order;
mod overlap;
mod pairing;
mod proofs;
mod records;
mod renames;
mod render;
mod shape;
mod tables;
#[cfg(test)]
mod tests;
mod witness;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use checkout::{CheckoutReview, NewFinding};
pub use coverage::{Coverage, UnusedPattern, coverage};
pub use edits::{DiffLine, DiffRow, FileDiff, Hunk};
pub use effect::{Effect, Effects};
pub use findings::{
    Aspect, Change, ChangeKind, Detail, Group, Impact, Place, Review, Subject, Verdict,
};
pub use lint::{Lint, is_type_contradiction, lint};
pub use proofs::WrongPattern;
pub use render::Format;
pub use witness::Witness;
pub use witness::semantics::{PatternTest, PatternTests, test_pattern, test_patterns};

use crate::patterns::{LoadError, PatternSet};
use crate::source::Cancel;
use availability::Subtargets;
use code::Judge;
use records::{Partners, Records};
use renames::Renames;
use witness::Side;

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

impl Side {
    const BOTH: Both<Side> = Both { old: Side::Old, new: Side::New };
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
    compare_with_code(old, new, None, cancel)
}

/// The text of each C++ file in an LLVM target's folder and its subfolders, by its path there.
pub type CodeFiles = BTreeMap<String, String>;

/// Like [`compare`]. Given the old and the new C++ of an LLVM target, it also lists the files that
/// changed, and can tell that nothing uses an instruction.
pub fn compare_with_code(
    old: &Arc<PatternSet>,
    new: &Arc<PatternSet>,
    code: Option<[&CodeFiles; 2]>,
    cancel: &Cancel,
) -> Result<Review, LoadError> {
    if old.family() != new.family() {
        let (old, new) = (old.family(), new.family());
        return Err(LoadError::new(format!("cannot compare a set for {old} with one for {new}")));
    }
    if old.is_upstream() != new.is_upstream() {
        return Err(LoadError::new("cannot compare LLVM's own patterns with a manifest's"));
    }
    let written = Both { old: &**old, new: &**new };
    let code = code.map(|[old, new]| Both { old, new });
    let mut renames = Renames::default();
    let partners = Partners::find(written, &mut renames);
    tables::find_renames(written, &mut renames);
    native::find_renames(written, &mut renames);
    let respelled = respell(written, &renames);
    let sets = Both { old: respelled.as_ref().unwrap_or(old), new: written.new };

    let (judge, subtargets) = (Judge::default(), Subtargets::between(sets.map(|it| &it.platform)));
    let mut changes = std::mem::take(&mut renames.changes);
    changes.extend(tables::compare(sets, &subtargets));
    changes.extend(native::compare(written, &renames));
    let instructions = instructions::Partners::find(sets);
    let records = partners.map(|partners| Records::new(partners, &instructions.pairs, &renames));
    instructions.compare(&subtargets, records.as_ref(), code, &mut changes);
    if let Some(records) = &records {
        records.compare(&mut changes);
    }
    instructions.renamed().for_each(|names| renames.note(names));
    let shapes =
        sets.zip(instructions.identities.as_ref()).map(|(set, ids)| shape::Shapes::new(set, ids));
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
    let groups = causes::group(sets, &files, &renames, changes);
    let mut review =
        Review::new(Both { old: old.clone(), new: new.clone() }, files, groups, pairs.len());
    if let Some(Both { old, new }) = code {
        let changed = old.keys().chain(new.keys()).filter(|&path| old.get(path) != new.get(path));
        let changed: std::collections::BTreeSet<&String> = changed.collect();
        review.note_changed_code(&Vec::from_iter(changed.into_iter().cloned()));
    }
    Ok(review)
}

/// The old set in the names of the new one, if they have any others. A data member of the subtarget
/// whose value changes gets a name of its own, so that old code still reads the old value.
fn respell(sets: Both<&PatternSet>, renames: &Renames) -> Option<PatternSet> {
    let changed = native::changed_members(sets, renames);
    let former = |word: &str| changed.contains(word).then(|| format!("{}{word}", native::FORMER));
    let code = |code: &str| renames.apply(&renames::map_words(code, former));
    let differs = !renames.is_empty() || !changed.is_empty();
    differs.then(|| sets.old.respelled(&|name| renames.apply(name), &code))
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
