//! Finds the rule that rewrites a pattern's source before selection can try the pattern.
//!
//! The journal of a witness holds every state of its DAG. If the source's tree stands in it for a
//! while and then a rule takes it away, that rule came first. Predicates are not run here, so a tree
//! that only fails those counts as having reached the patterns.

use crate::dag::{Cause, Journal, NodeId, Phase, Rule, Snapshot, Value};
use crate::report::Compilation;
use crate::review::shape::{Head, Shape};

/// What became of a source tree in one witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The witness never had the tree, or lost it to a rule about something else.
    Unknown,
    ReachedPatterns,
    TakenBy(Rule),
}

pub fn fate(compilation: &Compilation, source: &Shape) -> Fate {
    // A witness's leaves are arbitrary values, so it is no example for a pattern that asks more.
    if source.walk().any(|tree| {
        !matches!(tree.head, Head::Node(..) | Head::Constant { .. }) && !tree.codes.is_empty()
    }) {
        return Fate::Unknown;
    }
    let blocks = compilation.traces.iter().flat_map(|trace| &trace.blocks);
    let fates = blocks.map(|block| match block.completed {
        Some(Phase::Select) => fate_in(&block.journal, source),
        _ => Fate::Unknown,
    });
    let is_known = |fate: &Fate| *fate != Fate::Unknown;
    let fates: Vec<Fate> = fates.filter(is_known).collect();
    match fates.contains(&Fate::ReachedPatterns) {
        true => Fate::ReachedPatterns,
        false => fates.first().copied().unwrap_or(Fate::Unknown),
    }
}

fn fate_in(journal: &Journal, source: &Shape) -> Fate {
    for (position, step) in journal.steps().iter().enumerate().rev() {
        let dag = journal.snapshot(position);
        let mut values = dag.nodes.iter().filter_map(|node| node.results().next());
        let Some(root) = values.find(|&value| has_tree(&dag, value, source)) else { continue };
        let is_in_tree = |subject: NodeId| {
            let opcode = journal.node(subject).opcode;
            let is_inner = |tree: &Shape| matches!(tree.head, Head::Node(it, _) if it == opcode);
            subject == root.node || source.walk().skip(1).any(is_inner)
        };
        return match step.cause {
            Cause::Pattern(_) => Fate::ReachedPatterns,
            Cause::Rule(rule) if step.subject.is_some_and(is_in_tree) => Fate::TakenBy(*rule),
            Cause::Rule(_) => Fate::Unknown,
        };
    }
    Fate::Unknown
}

fn has_tree(dag: &Snapshot, value: Value, tree: &Shape) -> bool {
    let Some(node) = dag.node(value.node) else { return false };
    if tree.types.first().is_some_and(|wanted| !wanted.accepts(value.ty)) {
        return false;
    }
    match tree.head {
        Head::Node(opcode, _) => {
            let mut operands = node.data_operands().iter().zip(&tree.children);
            node.opcode == opcode
                && operands.all(|(&operand, subtree)| has_tree(dag, operand, subtree))
        }
        Head::Constant { .. } => node.bits().is_some(),
        _ => true,
    }
}
