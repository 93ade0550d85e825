//! What a comparison finds, as plain data.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::witness::Probe;
use super::{Both, Effects, FileDiff, NewFinding, Witness, count, some_of};
use crate::patterns::{Origin, PatternSet};
use crate::source::{Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    NoFunctionalChange,
    Differs,
    Undecided,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::NoFunctionalChange => "No functional change",
            Verdict::Differs => "Differs",
            Verdict::Undecided => "Undecided",
        })
    }
}

/// Ordered from least to most grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Impact {
    Harmless,
    Undecided,
    Differs,
}

macro_rules! worded_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $words:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[non_exhaustive]
        pub enum $name { $(#[serde(rename = $words)] $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $words,)* }
            }
        }
    };
}

worded_enum! {
    /// What a change is a change of.
    Subject {
        Pattern "pattern"
        PatternPair "pattern pair"
        Instruction "instruction"
        RegisterClass "register class"
        Register "register"
        Intrinsic "intrinsic"
        Node "node"
        Legality "legality answer"
        Cpu "CPU"
        Definition "definition"
        OperandClass "operand class"
        Predicate "predicate"
        Feature "feature"
        Function "C++ function"
        Record "record"
        Constant "C++ constant"
    }
}

worded_enum! {
    ChangeKind {
        Added "added"
        Removed "removed"
        Changed "changed"
        Reordered "reordered"
        Renamed "renamed"
        Respelled "respelled"
        Unread "not read"
    }
}

worded_enum! {
    Aspect {
        Shape "shape"
        Types "types"
        RegisterClasses "register classes"
        Predicates "predicates"
        NodePredicates "node predicates"
        Selector "selector"
        Priority "priority"
        Result "result"
        Transform "transform"
        Assembly "assembly string"
        Operands "operands"
        Flags "flags"
        ImplicitRegisters "implicit registers"
        Fields "fields"
        Name "name"
        Meaning "meaning"
        WhiteSpace "only white space"
        Unused "nothing uses it"
        GlobalIsel "GlobalISel"
    }
}

/// One way in which two definitions differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Detail {
    pub aspect: Aspect,
    pub impact: Impact,
    pub text: String,
    /// The text that it comes from, where that is known more closely than the whole definition.
    #[serde(skip)]
    pub(super) causes: Both<Vec<Span>>,
}

impl Detail {
    pub(super) fn caused_by(self, causes: Both<Vec<Span>>) -> Detail {
        Detail { causes, ..self }
    }

    pub(super) fn because(self, why: &str) -> Detail {
        Detail { text: format!("{}: {why}", self.text), ..self }
    }
}

impl Aspect {
    pub(super) fn with(self, impact: Impact, text: impl Into<String>) -> Detail {
        Detail { aspect: self, impact, text: text.into(), causes: Both::default() }
    }

    /// Nothing if the two are equal.
    pub(super) fn compare<T: PartialEq + fmt::Display>(
        self,
        impact: Impact,
        values: Both<T>,
    ) -> Option<Detail> {
        let quoted = |value: &T| match value.to_string() {
            text if text.is_empty() => "none".to_owned(),
            text => format!("`{}`", text.split_whitespace().collect::<Vec<_>>().join(" ")),
        };
        let Both { old, new } = match values.differ().then(|| values.as_ref().map(quoted))? {
            tidy if tidy.differ() => tidy,
            // They differ in white space only, so it has to show.
            _ => values.map(|value| format!("`{}`", value.to_string().escape_debug())),
        };
        Some(self.with(impact, format!("{old} becomes {new}")))
    }
}

/// A definition in one of the two revisions. Its span belongs to that revision's files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The definition as it is after expansion, if it has such a form.
    pub text: String,
    #[serde(skip)]
    pub span: Span,
    pub location: Location,
    /// What else went into it, the nearest first.
    #[serde(skip)]
    pub(super) influences: Vec<Span>,
}

impl Place {
    pub(super) fn at(set: &PatternSet, span: Span, text: String) -> Place {
        let mut location = set.sources.location(span);
        location.path = set.relative_path(&location.path).to_owned();
        Place { text, span, location, influences: Vec::new() }
    }

    pub(super) fn of(set: &PatternSet, origin: &Origin, text: String) -> Place {
        let instantiations = origin.instantiations.iter().map(|step| step.span);
        let influences = instantiations.chain(origin.influences.iter().copied()).collect();
        Place { influences, ..Place::at(set, origin.span, text) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    pub subject: Subject,
    pub kind: ChangeKind,
    pub name: String,
    pub impact: Impact,
    pub details: Vec<Detail>,
    pub old: Option<Place>,
    pub new: Option<Place>,
    /// The edited line that is nearest to its cause, such as `nvptx/integer.td:40`.
    pub cause: Option<String>,
    #[serde(skip)]
    pub(super) probes: Vec<Probe>,
}

impl Change {
    /// An addition or a removal differs unless its details say otherwise.
    pub(super) fn new(
        subject: Subject,
        name: impl Into<String>,
        places: Both<Option<Place>>,
        details: Vec<Detail>,
    ) -> Change {
        let impact = details.iter().map(|detail| detail.impact).max().unwrap_or(Impact::Differs);
        let kind = match (&places.old, &places.new) {
            (None, Some(_)) => ChangeKind::Added,
            (Some(_), None) => ChangeKind::Removed,
            _ if impact != Impact::Harmless => ChangeKind::Changed,
            _ if details.iter().all(|detail| detail.aspect == Aspect::Name) => ChangeKind::Renamed,
            _ => ChangeKind::Respelled,
        };
        let Both { old, new } = places;
        let (name, probes) = (name.into(), Vec::new());
        Change { subject, kind, name, impact, details, old, new, cause: None, probes }
    }
}

/// The changes that one edit of the source caused.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Positions in [`Review::files`] and in that file's hunks. `None` if no edit is known.
    pub edit: Option<(usize, usize)>,
    /// Such as `nvptx/integer.td:40`.
    pub location: String,
    /// Such as "12 patterns changed (predicates)".
    pub summary: String,
    pub impact: Impact,
    /// The gravest first.
    pub changes: Vec<Change>,
    pub witness: Option<Witness>,
    /// Whether [`Review::find_witnesses`] has tried this group.
    pub searched: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub verdict: Verdict,
    /// The argument for the verdict, in sentences.
    pub reasons: Vec<String>,
    /// What the verdict does not cover.
    pub notes: Vec<String>,
    /// The gravest first.
    pub groups: Vec<Group>,
    /// The files that differ.
    pub files: Vec<FileDiff>,
    /// Set by [`Review::measure_effects`].
    pub effects: Option<Effects>,
    /// The C++ files in the target's folder that differ.
    pub changed_code: Vec<String>,
    /// Set by [`Review::find_new_lints`].
    pub new_lints: Option<Vec<NewFinding>>,
    /// Set by [`Review::find_witnesses`].
    pub wrong: Vec<super::WrongPattern>,
    #[serde(skip)]
    pub(super) sets: Both<Arc<PatternSet>>,
    #[serde(skip)]
    paired: usize,
}

impl Review {
    pub(super) fn new(
        sets: Both<Arc<PatternSet>>,
        files: Vec<FileDiff>,
        groups: Vec<Group>,
        paired: usize,
    ) -> Review {
        let (verdict, reasons, notes) = (Verdict::Undecided, Vec::new(), Vec::new());
        let (effects, changed_code, new_lints, wrong) = Default::default();
        let mut review = Review {
            verdict,
            reasons,
            notes,
            groups,
            files,
            effects,
            changed_code,
            new_lints,
            wrong,
            sets,
            paired,
        };
        if review.sets.new.is_upstream() {
            review.add_upstream_notes();
        }
        review.conclude();
        review
    }

    /// Records files beside the patterns that differ too, such as the target's C++.
    pub fn note_changed_code(&mut self, paths: &[String]) {
        if !paths.is_empty() {
            let (number, names) = (count(paths.len(), "C++ file"), paths.join("`, `"));
            self.notes.push(format!("{number} changed in the target's folder: `{names}`."));
            self.changed_code.extend_from_slice(paths);
        }
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.groups.iter().flat_map(|group| &group.changes)
    }

    /// The names of what GlobalISel has in step with a change that was judged for SelectionDAG.
    pub(super) fn unjudged_for_global_isel(&self) -> Vec<&str> {
        let is_unjudged =
            |it: &Detail| it.aspect == Aspect::GlobalIsel && it.impact == Impact::Harmless;
        let changes = self.changes().filter(|change| change.details.iter().any(is_unjudged));
        changes.map(|change| change.name.as_str()).collect()
    }

    /// The changes in which patterns name other register classes and still match the same.
    fn respelled_leaves(&self) -> usize {
        let is_leaf = |detail: &Detail| {
            detail.aspect == Aspect::RegisterClasses && detail.impact == Impact::Harmless
        };
        self.changes().filter(|change| change.details.iter().any(is_leaf)).count()
    }

    fn add_upstream_notes(&mut self) {
        let changed = self.unjudged_for_global_isel();
        if !changed.is_empty() {
            let (number, names) = (count(changed.len(), "definition"), some_of(&changed));
            self.notes.push(format!(
                "GlobalISel's side of {number} changes along with SelectionDAG's: {names}."
            ));
        }
        let unread = self.sets.new.unread.iter().map(|error| match error.span {
            Some(span) => Place::at(&self.sets.new, span, String::new()).location.to_string(),
            None => error.message.clone(),
        });
        let unread: Vec<String> = unread.collect();
        if !unread.is_empty() {
            self.notes.push(format!(
                "Some records could not be interpreted, and were compared only field by field: {}.",
                some_of(&unread)
            ));
        }
    }

    /// Settles the verdict from what is known so far.
    pub(super) fn conclude(&mut self) {
        for group in self.groups.iter_mut().filter(|group| group.witness.is_some()) {
            group.impact = Impact::Differs;
        }
        let has_effects = self.effects.as_ref().is_some_and(|it| !it.differences.is_empty());
        let gravest = self.groups.iter().map(|group| group.impact).max();
        self.verdict = match gravest.unwrap_or(Impact::Harmless) {
            _ if has_effects || !self.wrong.is_empty() => Verdict::Differs,
            Impact::Differs => Verdict::Differs,
            Impact::Undecided => Verdict::Undecided,
            Impact::Harmless => Verdict::NoFunctionalChange,
        };
        self.reasons = match self.verdict {
            Verdict::NoFunctionalChange => self.argument(),
            _ => self.findings(has_effects),
        };
    }

    fn argument(&self) -> Vec<String> {
        let mut reasons = vec![
            format!(
                "Each of {} matches the same nodes on the same CPUs as before, and emits the same.",
                count(self.paired, "pattern")
            ),
            "No two patterns that may match one node change order.".to_owned(),
            match self.sets.new.is_upstream() {
                true => "Every other field that llvm-tblgen reads is the same.".to_owned(),
                false => {
                    "Instructions, register classes, intrinsics and legality are the same.".into()
                }
            },
        ];
        let with = |aspects: &[Aspect]| {
            let has =
                |change: &&Change| change.details.iter().any(|it| aspects.contains(&it.aspect));
            self.changes().filter(|change| change.kind == ChangeKind::Respelled).filter(has).count()
        };
        let remarks = [
            (
                with(&[Aspect::Predicates, Aspect::NodePredicates, Aspect::Transform]),
                "Old and new code agree over its whole domain in",
            ),
            (with(&[Aspect::Priority]), "A new priority reorders no overlapping pair in"),
        ];
        for (number, remark) in remarks.into_iter().filter(|&(number, _)| number > 0) {
            reasons.push(format!("{remark} {}.", count(number, "definition")));
        }
        match self.respelled_leaves() {
            0 => {}
            leaves => reasons.push(format!(
                "{} name other register classes, or value types in their place. Either kind of \
                 leaf matches any value of its type, constants included, and adds no complexity, \
                 so no constant matches differently.",
                count(leaves, "pattern")
            )),
        }
        reasons
    }

    fn findings(&self, has_effects: bool) -> Vec<String> {
        let kinds = [
            (Impact::Differs, "Functional"),
            (Impact::Undecided, "Neither shown equal nor different"),
            (Impact::Harmless, "Harmless"),
        ];
        let mut reasons = Vec::new();
        if let Some(super::WrongPattern { place, counterexample }) = self.wrong.first() {
            let more = if self.wrong.len() > 1 {
                format!(", and so are {} more", self.wrong.len() - 1)
            } else {
                String::new()
            };
            reasons.push(format!(
                "`{}` at {} is wrong{more}: {counterexample}.",
                place.text, place.location
            ));
        }
        for (impact, label) in kinds {
            let tally = summarize(self.changes().filter(|change| change.impact == impact));
            reasons.extend((!tally.is_empty()).then(|| format!("{label}: {tally}.")));
        }
        let witnesses = self.groups.iter().filter(|group| group.witness.is_some()).count();
        if witnesses > 0 {
            reasons.push(format!("Confirmed by {}.", count(witnesses, "witness")));
        } else if self.verdict == Verdict::Differs
            && !has_effects
            && self.groups.iter().any(|group| group.searched)
        {
            let hidden = if self.sets.new.is_upstream() {
                " What LLVM selects in C++ has a stand-in here, which would hide one."
            } else {
                ""
            };
            reasons.push(format!("The patterns differ; no effect found.{hidden}"));
        }
        reasons
    }
}

/// "2 patterns changed (types, result), 1 instruction added"
pub(super) fn summarize<'a>(changes: impl Iterator<Item = &'a Change>) -> String {
    let mut changes: Vec<&Change> = changes.collect();
    changes.sort_by_key(|change| (change.subject, change.kind));
    let parts = changes.chunk_by(|a, b| (a.subject, a.kind) == (b.subject, b.kind)).map(|alike| {
        let Change { subject, kind, .. } = alike[0];
        let decisive = alike.iter().flat_map(|change| {
            change.details.iter().filter(|detail| detail.impact == change.impact)
        });
        let mut aspects: Vec<Aspect> = decisive.map(|detail| detail.aspect).collect();
        aspects.sort();
        aspects.dedup();
        aspects.retain(|&aspect| aspect != Aspect::Meaning);
        let names: Vec<&str> = aspects.into_iter().map(Aspect::name).collect();
        let how = match kind {
            ChangeKind::Changed | ChangeKind::Respelled if !names.is_empty() => {
                format!(" ({})", names.join(", "))
            }
            ChangeKind::Removed if names == [Aspect::Unused.name()] => format!(" ({})", names[0]),
            _ => String::new(),
        };
        format!("{} {}{how}", count(alike.len(), subject.name()), kind.name())
    });
    parts.collect::<Vec<_>>().join(", ")
}
