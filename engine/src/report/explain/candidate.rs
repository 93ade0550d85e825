//! A pattern as people read it, and how it fared at one node.

use std::fmt;

use serde::Serialize;

use crate::dag::{NodeId, PatternId};
use crate::patterns::fragment::Fragment;
use crate::patterns::{Complexity, PatternSet, ResultKind};
use crate::source::{Location, Span};

/// Its spans are in the set's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PatternSummary {
    #[serde(skip)]
    pub id: PatternId,
    /// The record's name; for an anonymous pattern, that of the instruction that it gives.
    pub name: String,
    pub source: String,
    pub result: String,
    pub location: Location,
    #[serde(skip)]
    pub span: Span,
    /// As a sum: `7 = 6 for nodes + 1 for predicates`.
    pub complexity: String,
    /// The conditions on the subtarget, as code.
    pub predicates: Vec<String>,
    /// Each `defm` and `foreach` that made it, innermost first, with its first line.
    #[serde(skip)]
    pub instantiations: Vec<(Span, Location, String)>,
    /// Whether it is a commuted or reassociated form of what was written.
    pub is_variant: bool,
}

impl PatternSummary {
    pub(crate) fn new(set: &PatternSet, id: PatternId) -> Self {
        let pattern = &set[id];
        let instructions = pattern.result.walk().filter_map(|tree| match tree.kind {
            ResultKind::Instruction(id) => Some(&set[id]),
            _ => None,
        });
        let instruction = instructions.min_by_key(|it| it.pseudo.is_some()).map(|it| it.name);
        let instantiations = pattern.origin.instantiations.iter().map(|step| {
            let first_line = set.sources.text(step.span).lines().next().unwrap_or_default();
            (step.span, set.sources.location(step.span), first_line.to_owned())
        });
        PatternSummary {
            id,
            name: pattern.name.or(instruction).map_or("Pat".into(), |name| name.to_string()),
            source: set.show_source(pattern),
            result: set.show_result(pattern),
            location: set.sources.location(pattern.origin.span),
            span: pattern.origin.span,
            complexity: sum(pattern.complexity),
            predicates: pattern
                .predicates
                .iter()
                .map(|&id| condition(&set[id].condition))
                .collect(),
            instantiations: instantiations.collect(),
            is_variant: pattern.variant_of.is_some(),
        }
    }
}

fn condition(code: &Fragment) -> String {
    let remark = code.opaque_reason().map(|reason| format!(" (opaque: {reason})"));
    one_line(code.text()) + &remark.unwrap_or_default()
}

fn sum(complexity: Complexity) -> String {
    let addends = [
        (complexity.nodes, "for nodes"),
        (complexity.constants, "for constants"),
        (complexity.predicates, "for predicates"),
        (complexity.complex_patterns, "for complex patterns"),
        (complexity.added, "added"),
    ];
    let parts = addends
        .iter()
        .filter(|(value, _)| *value != 0)
        .map(|(value, what)| format!("{value} {what}"));
    match parts.collect::<Vec<_>>().as_slice() {
        [] => "0".into(),
        [only] => only.clone(),
        parts => format!("{} = {}", complexity.total(), parts.join(" + ")),
    }
}

pub(super) fn one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `ADD32rr (nvptx/arithmetic.td:12)`
impl fmt::Display for PatternSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.location)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    Won,
    /// It matches too, but something before it was chosen.
    Outranked,
    /// Its first failed check, in plain words.
    Lost(String),
    /// It is for another type of result; most candidates are.
    OtherType(String),
    /// Code that the interpreter cannot run decides whether it matches.
    Open(String),
}

impl Verdict {
    pub fn text(&self) -> &str {
        match self {
            Verdict::Won => "is the first pattern that matches",
            Verdict::Outranked => "matches too, but comes later",
            Verdict::Lost(reason) | Verdict::OtherType(reason) | Verdict::Open(reason) => reason,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    pub pattern: PatternSummary,
    pub verdict: Verdict,
    /// The node at which it failed.
    pub blamed: Option<NodeId>,
    /// If it matches: each `$name` with what it stands for.
    pub bindings: Vec<(String, String)>,
    /// If it matches: the nodes that it covers, the root first.
    pub covered: Vec<NodeId>,
    /// How far matching came, for finding the nearest miss.
    pub(super) nearness: u8,
}

impl Candidate {
    pub(super) fn rename_nodes(&mut self, rename: impl Fn(NodeId) -> Option<NodeId>) {
        self.blamed = self.blamed.and_then(&rename);
        self.covered = self.covered.iter().copied().filter_map(&rename).collect();
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pattern = &self.pattern;
        let word = match self.verdict {
            Verdict::Won => "won ",
            Verdict::Open(_) => "open",
            _ => "lost",
        };
        let variant = if pattern.is_variant { ", reordered" } else { "" };
        writeln!(f, "  {word}  {pattern}{variant}\n        {}", pattern.source)?;
        if self.verdict != Verdict::Won {
            return writeln!(f, "        {}", self.verdict.text());
        }
        writeln!(f, "        gives       {}", pattern.result)?;
        writeln!(f, "        complexity  {}", pattern.complexity)?;
        if !self.bindings.is_empty() {
            let bindings = self.bindings.iter().map(|(name, value)| format!("{name} = {value}"));
            writeln!(f, "        binds       {}", bindings.collect::<Vec<_>>().join(", "))?;
        }
        for predicate in &pattern.predicates {
            writeln!(f, "        requires    {predicate}")?;
        }
        for (_, location, text) in &pattern.instantiations {
            writeln!(f, "        made by     {text} ({location})")?;
        }
        Ok(())
    }
}

/// The candidates in order. Those for other types are only counted.
pub(super) fn write_candidates(
    f: &mut fmt::Formatter<'_>,
    candidates: &[Candidate],
) -> fmt::Result {
    let (others, shown): (Vec<_>, Vec<_>) =
        candidates.iter().partition(|candidate| matches!(candidate.verdict, Verdict::OtherType(_)));
    shown.iter().try_for_each(|candidate| write!(f, "{candidate}"))?;
    match others.len() {
        0 => Ok(()),
        1 => writeln!(f, "  1 candidate is for another type."),
        count => writeln!(f, "  {count} candidates are for other types."),
    }
}
