//! Puts the matcher's rejections into plain words.

use std::cell::OnceCell;

use super::candidate::one_line;
use super::{Candidate, PatternSummary, Verdict};
use crate::codegen::select::{Attempt, Match, Rejection};
use crate::codegen::{node_detail, node_title};
use crate::dag::{NodeId, Opcode, PatternId, Snapshot, Value};
use crate::patterns::fragment::{Fragment, Subject};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{NodeCheck, NodePredicate, PatternSet};
use crate::report::Job;

/// Longer code is better read in its file.
const MAX_QUOTED_CHARS: usize = 100;
const MAX_LISTED_CPUS: usize = 4;

/// The subtargets that a user could switch to.
#[derive(Default)]
pub(super) struct Alternatives {
    levels: OnceCell<Vec<Subtarget>>,
    variations: OnceCell<Vec<Subtarget>>,
}

pub(super) struct Narrator<'a> {
    pub job: &'a Job,
    /// The set whose patterns were tried: the job's, or LLVM's own.
    pub set: &'a PatternSet,
    /// The DAG at the moment of the attempts.
    pub dag: &'a Snapshot,
    pub alternatives: &'a Alternatives,
    /// What the user calls a node. Without that it goes by its label in the DAG.
    pub name: &'a dyn Fn(NodeId) -> Option<String>,
}

impl<'a> Narrator<'a> {
    pub fn new(
        job: &'a Job,
        set: &'a PatternSet,
        dag: &'a Snapshot,
        alternatives: &'a Alternatives,
    ) -> Self {
        Narrator { job, set, dag, alternatives, name: &|_| None }
    }

    fn label(&self, id: NodeId) -> String {
        (self.name)(id).unwrap_or_else(|| super::label(id))
    }

    /// `patterns_decide` is false where a Rust rule took the node first.
    pub fn candidates(
        &self,
        root: NodeId,
        attempts: &[Attempt],
        mut patterns_decide: bool,
    ) -> Vec<Candidate> {
        let candidates = attempts.iter().map(|attempt| {
            let wins = attempt.outcome.is_ok() && std::mem::take(&mut patterns_decide);
            self.candidate(root, attempt, wins)
        });
        candidates.collect()
    }

    pub fn candidate(&self, root: NodeId, attempt: &Attempt, wins: bool) -> Candidate {
        let pattern = PatternSummary::new(self.set, attempt.pattern);
        let (verdict, blamed, nearness) = match &attempt.outcome {
            Ok(_) => (if wins { Verdict::Won } else { Verdict::Outranked }, None, u8::MAX),
            Err(rejection) => {
                let (blamed, nearness, text) = self.reason(attempt, rejection);
                match rejection {
                    Rejection::WrongType { value, .. } if value.node == root => {
                        (Verdict::OtherType(text), blamed, 0)
                    }
                    _ if is_open(rejection) => (Verdict::Open(text), blamed, nearness),
                    _ => (Verdict::Lost(text), blamed, nearness),
                }
            }
        };
        let found = attempt.outcome.as_ref().ok();
        let bindings = found.map(|found| self.bindings(attempt, found)).unwrap_or_default();
        let covered = found.map(|found| found.covered.to_vec()).unwrap_or_default();
        Candidate { pattern, verdict, blamed, bindings, covered, nearness }
    }

    /// What the first predicate of the pattern that is false on this CPU needs.
    pub fn unmet_need(&self, id: PatternId) -> Option<String> {
        let unmet = self.set.unmet_predicate(id, &self.job.subtarget)?;
        Some(self.alternatives.needs(self.job, &self.set[unmet].condition))
    }

    fn bindings(&self, attempt: &Attempt, found: &Match) -> Vec<(String, String)> {
        let named = self.set[attempt.pattern].bindings.iter().zip(&found.bindings);
        let shown = |value: Option<Value>| {
            value.map_or("what its selector made".into(), |value| self.value(value))
        };
        named.map(|(name, &value)| (format!("${name}"), shown(value))).collect()
    }

    /// A constant by its value, anything else by its label.
    fn value(&self, value: Value) -> String {
        match self.dag.node(value.node) {
            Some(node) if node.bits().is_some() || node.opcode.is_operand_leaf() => {
                node_detail(&self.job.set, node)
            }
            _ if value.result == 0 => self.label(value.node),
            _ => format!("{}:{}", self.label(value.node), value.result),
        }
    }

    /// `the constant 7`, `setlt` or `a shl`.
    fn kind(&self, id: NodeId) -> String {
        match self.dag.node(id) {
            Some(node) if node.bits().is_some() => {
                format!("the constant {}", node_detail(&self.job.set, node))
            }
            Some(node) if node.opcode.is_operand_leaf() => node_detail(&self.job.set, node),
            Some(node) => node_title(&self.job.set, node).to_owned(),
            None => "something else".into(),
        }
    }

    fn uses(&self, id: NodeId) -> String {
        let operands = self.dag.nodes.iter().flat_map(|node| &node.operands);
        let count = operands.filter(|operand| operand.node == id && operand.result == 0).count();
        match ["no uses", "one use", "two uses", "three uses", "four uses"].get(count) {
            Some(words) => format!("{} has {words}", self.label(id)),
            None => format!("{} has {count} uses", self.label(id)),
        }
    }

    /// The node to blame, how near the pattern came, and the words.
    fn reason(&self, attempt: &Attempt, rejection: &Rejection) -> (Option<NodeId>, u8, String) {
        let is_not = |node, wanted: &dyn std::fmt::Display| {
            format!("{} is {}, not {wanted}", self.label(node), self.kind(node))
        };
        let (node, nearness, text) = match *rejection {
            Rejection::WrongOpcode { node, wanted: Opcode::Constant | Opcode::ConstantFp } => {
                (node, 1, is_not(node, &"a constant"))
            }
            Rejection::WrongOpcode { node, wanted } => (node, 1, is_not(node, &wanted.name())),
            Rejection::WrongType { value, wanted } => (
                value.node,
                2,
                format!("{} has type {}, not {wanted}", self.label(value.node), value.ty),
            ),
            Rejection::WrongResult { value } => (
                value.node,
                1,
                format!("{} is not the first result of its node", self.value(value)),
            ),
            Rejection::TooFewOperands { node } => {
                (node, 1, format!("{} has too few operands", self.label(node)))
            }
            Rejection::WrongConstant { node, wanted } => {
                (node, 3, is_not(node, &format!("the constant {wanted}")))
            }
            Rejection::WrongCondCode { node, wanted } => {
                (node, 2, format!("the condition is {}, not {}", self.kind(node), wanted.name()))
            }
            Rejection::WrongTypeOperand { node, wanted } => {
                (node, 2, format!("the type operand is {}, not {wanted}", self.kind(node)))
            }
            Rejection::NotTheSameValue { binding, first, second } => {
                let name = self.set[attempt.pattern].bindings[binding.index()];
                let (one, other) = (self.value(first), self.value(second));
                (second.node, 4, format!("${name} would have to be both {one} and {other}"))
            }
            Rejection::FailedCheck { node, predicate, check } => {
                (node, 4, self.failed_check(node, &self.set[predicate], check))
            }
            Rejection::FailedCode { node, predicate } => {
                (node, 5, self.failed_code(node, &self.set[predicate], attempt))
            }
            Rejection::OpaqueCode { node, predicate, ref reason } => {
                let NodePredicate { name, code, .. } = &self.set[predicate];
                let span = code.as_ref().and_then(|code| code.fragment.span());
                let place = span.map(|span| format!(" at {}", self.set.sources.location(span)));
                (
                    node,
                    5,
                    format!("the code of {name}{} is opaque: {reason}", place.unwrap_or_default()),
                )
            }
            Rejection::UsedElsewhere { node } => (
                node,
                6,
                format!(
                    "{}, and an access to memory is folded only into its one user",
                    self.uses(node)
                ),
            ),
            Rejection::OrderedBetween { node } => (
                node,
                6,
                format!("something else must happen between {} and its user", self.label(node)),
            ),
            Rejection::SelectorDeclined { value, selector } => (
                value.node,
                7,
                format!(
                    "the selector {} does not accept {}",
                    self.set[selector].selector,
                    self.value(value)
                ),
            ),
            Rejection::UnknownSelector { value, selector } => (
                value.node,
                7,
                format!(
                    "the C++ selector {} decides on {}",
                    self.set[selector].selector,
                    self.value(value)
                ),
            ),
            Rejection::Subtarget { predicate } => {
                return (
                    None,
                    8,
                    self.alternatives.needs(self.job, &self.set[predicate].condition),
                );
            }
            Rejection::OpaqueSubtarget { predicate, ref reason } => {
                return (
                    None,
                    8,
                    format!("{} is opaque: {reason}", quote(&self.set[predicate].condition)),
                );
            }
        };
        (Some(node), nearness, text)
    }

    fn failed_check(&self, id: NodeId, predicate: &NodePredicate, check: usize) -> String {
        let list = |items: Vec<String>| items.join(" or ");
        let wanted = match &predicate.checks[check] {
            NodeCheck::HasOneUse => {
                return format!("{}, and {} needs one", self.uses(id), predicate.name);
            }
            NodeCheck::HasNoUse => {
                return format!("{}, and {} needs none", self.uses(id), predicate.name);
            }
            NodeCheck::NonExtending => "a load that does not extend".into(),
            NodeCheck::AnyExtending => "an any-extending load".into(),
            NodeCheck::SignExtending => "a sign-extending load".into(),
            NodeCheck::ZeroExtending => "a zero-extending load".into(),
            NodeCheck::Truncating(true) => "a truncating store".into(),
            NodeCheck::Truncating(false) => "a store that does not truncate".into(),
            NodeCheck::MemoryType(ty) => format!("{ty} in memory"),
            NodeCheck::MemoryElementType(ty) => format!("elements of {ty} in memory"),
            NodeCheck::AddressSpace(spaces) => {
                format!("address space {}", list(spaces.iter().map(u32::to_string).collect()))
            }
            NodeCheck::MinAlignment(bytes) => {
                let own = self.dag.node(id).and_then(|node| node.memory()).map_or(0, |it| it.align);
                let name = self.label(id);
                return format!("{name} is aligned to {own} bytes, and the pattern needs {bytes}");
            }
            NodeCheck::Ordering(orderings) => {
                format!(
                    "the ordering {}",
                    list(orderings.iter().map(|ordering| format!("{ordering:?}")).collect())
                )
            }
        };
        format!("the pattern needs {wanted}, and {}", self.access(id))
    }

    fn access(&self, id: NodeId) -> String {
        let detail = self.dag.node(id).map(|node| node_detail(&self.job.set, node));
        format!("{} is {}<{}>", self.label(id), self.kind(id), detail.unwrap_or_default())
    }

    /// Leads with the fact about the node that the code most likely asks for.
    fn failed_code(&self, id: NodeId, predicate: &NodePredicate, attempt: &Attempt) -> String {
        let (Some(code), Some(node)) = (&predicate.code, self.dag.node(id)) else {
            return format!("{} fails {}", self.label(id), predicate.name);
        };
        let code = &code.fragment;
        if let Some(check) = attempt.checks.last() {
            return format!("{}, so {} fails: {}", check.text, predicate.name, quote(code));
        }
        let fact = if node.bits().is_some() {
            format!("{} is {}", self.label(id), self.kind(id))
        } else if code.mentions("isDivergent") {
            format!(
                "{} is {}",
                self.label(id),
                if node.divergent { "divergent" } else { "uniform" }
            )
        } else if code.mentions("hasOneUse") || code.mentions("use_empty") {
            self.uses(id)
        } else if node.memory().is_some() {
            self.access(id)
        } else {
            return format!("{} fails {}: {}", self.label(id), predicate.name, quote(code));
        };
        format!("{fact}, and fails {}: {}", predicate.name, quote(code))
    }
}

/// What patterns may ask of a function, and what the answer tells.
const FUNCTION_QUERIES: [(&str, &str); 7] = [
    ("doF32FTZ", "whether it flushes `float` denormals to zero"),
    ("doF16FTZ", "whether it flushes `half` denormals to zero"),
    ("getDivF32Level", "how exact its divisions must be"),
    ("isOptimized", "whether it is optimized at all"),
    ("flushesF32Denormals", "whether it flushes `float` denormals to zero"),
    ("flushesF64F16Denormals", "whether it flushes `double` and `half` denormals to zero"),
    ("isIEEEMode", "whether it treats signalling NaNs as IEEE 754 does"),
];

impl Alternatives {
    /// What would make a condition on the subtarget hold.
    pub fn needs(&self, job: &Job, condition: &Fragment) -> String {
        let code = quote(condition);
        let holds =
            |subtarget: &Subtarget| condition.test(subtarget, &Subject::default()) == Ok(true);
        if condition.test(&*job.subtarget, &Subject::default()).is_err() {
            let meanings = FUNCTION_QUERIES.iter().filter(|(name, _)| code.contains(name));
            let glosses = meanings.map(|(name, meaning)| format!("; `{name}()` tells {meaning}"));
            return format!(
                "needs {code}, which is false for this function{}",
                glosses.collect::<String>()
            );
        }
        let variations =
            self.variations.get_or_init(|| job.subtarget.variations(&job.set.platform).collect());
        if let Some(flag) =
            variations.iter().find(|varied| holds(varied)).and_then(|varied| varied.flags.last())
        {
            return format!("needs {flag} ({code})");
        }
        let levels = self.levels.get_or_init(|| {
            job.set.cpu_names().filter_map(|cpu| job.subtarget_for(cpu).ok()).collect()
        });
        let able: Vec<&str> =
            levels.iter().filter(|level| holds(level)).map(|level| &*level.cpu).collect();
        let is_run = |run: &[Subtarget]| run.iter().all(holds);
        let cpus = match able.as_slice() {
            [] => return format!("needs {code}, which holds on no CPU with these features"),
            [first, ..] if is_run(&levels[levels.len() - able.len()..]) => (*first).to_owned(),
            [_, .., last] if is_run(&levels[..able.len()]) => format!("{last} or older"),
            few if few.len() <= MAX_LISTED_CPUS => few.join(" or "),
            many => format!(
                "{} or one of {} others",
                many[..MAX_LISTED_CPUS - 1].join(", "),
                many.len() + 1 - MAX_LISTED_CPUS
            ),
        };
        format!("needs {cpus}; this is {} ({code})", job.cpu())
    }
}

pub(super) fn is_open(rejection: &Rejection) -> bool {
    matches!(
        rejection,
        Rejection::OpaqueCode { .. }
            | Rejection::OpaqueSubtarget { .. }
            | Rejection::UnknownSelector { .. }
    )
}

fn quote(code: &Fragment) -> String {
    let line = one_line(code.text());
    let line = line.strip_prefix("return ").map_or(&*line, |rest| rest.trim_end_matches(';'));
    match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &line[..end]),
        None => format!("`{line}`"),
    }
}
