//! What selection did: for each root, the pattern or rule, the nodes covered and what they became.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::node::is_spelled_in_place;
use super::{FunctionView, MachineBlockId, NodeId, NodeRef};
use crate::codegen::{BlockTrace, node_title};
use crate::dag::{Cause, Journal, Node, Opcode, Phase};
use crate::patterns::{PatternSet, SourceKind, SourceNode};
use crate::report::PatternSummary;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Maker {
    Pattern(Arc<PatternSummary>),
    /// Written in Rust.
    Rule {
        name: &'static str,
        why: &'static str,
    },
}

impl Maker {
    pub(super) fn new(set: &PatternSet, cause: Cause) -> Maker {
        match cause {
            Cause::Pattern(id) => Maker::Pattern(PatternSummary::new(set, id).into()),
            Cause::Rule(rule) => Maker::Rule { name: rule.name, why: rule.why },
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Maker::Pattern(pattern) => &pattern.name,
            Maker::Rule { name, .. } => name,
        }
    }

    pub fn pattern(&self) -> Option<&PatternSummary> {
        if let Maker::Pattern(pattern) = self { Some(pattern) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    pub root: NodeRef,
    /// The position just before it is made.
    pub position: usize,
    /// `t7 add`
    pub title: String,
    pub maker: Maker,
    /// The root first. Constants and the like are left out.
    pub covered: Vec<NodeId>,
    /// The nodes that took their place.
    pub made: Vec<NodeId>,
    /// The names of the instructions that `made` ends as.
    instructions: Vec<&'static str>,
    pub ir_line: Option<usize>,
    /// The lines of the other covered nodes.
    pub folded_lines: Vec<usize>,
}

impl Match {
    /// As `2× V_BFI_B32, REG_SEQUENCE`.
    pub fn instructions(&self) -> String {
        let runs = self.instructions.chunk_by(|a, b| a == b).map(|run| match run {
            [one] => (*one).to_owned(),
            _ => format!("{}× {}", run.len(), run[0]),
        });
        runs.collect::<Vec<_>>().join(", ")
    }

    /// False if it only renames or regroups registers.
    pub fn costs_something(&self) -> bool {
        self.instructions.iter().any(|&name| name != Opcode::RegSequence.name())
    }

    /// The instructions, or a word on there being none.
    pub fn label(&self) -> String {
        if self.instructions.is_empty() { "no instruction".into() } else { self.instructions() }
    }
}

/// By step, the nodes with a box that it removed.
pub(super) fn removals(journal: &Journal) -> Vec<Vec<NodeId>> {
    let mut removed = vec![Vec::new(); journal.steps().len()];
    for id in (0..removed.len()).flat_map(|step| additions(journal, step)) {
        if let Some(list) = journal.died(id).and_then(|step| removed.get_mut(step)) {
            list.push(id);
        }
    }
    removed
}

/// The nodes with a box that a step added.
pub(super) fn additions(journal: &Journal, step: usize) -> impl Iterator<Item = NodeId> {
    journal.created_by(step).filter(|&id| !is_spelled_in_place(journal.node(id)))
}

impl FunctionView {
    pub(super) fn find_matches(&self) -> Vec<Match> {
        let mut makers = FxHashMap::default();
        self.trace().blocks.iter().flat_map(|block| self.matches_of(block, &mut makers)).collect()
    }

    /// Each with its place in [`FunctionView::matches`].
    pub(super) fn matches_in(
        &self,
        block: MachineBlockId,
    ) -> impl DoubleEndedIterator<Item = (usize, &Match)> + Clone {
        let start = self.matches.partition_point(|matched| matched.root.block < block);
        let end = self.matches.partition_point(|matched| matched.root.block <= block);
        (start..end).map(|index| (index, &self.matches[index]))
    }

    fn matches_of(&self, block: &BlockTrace, makers: &mut FxHashMap<Cause, Maker>) -> Vec<Match> {
        let (set, journal) = (self.set(), &block.journal);
        let removed = removals(journal);
        let selections = journal
            .steps()
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, step)| step.phase == Phase::Select);
        let matches = selections.filter_map(|(position, step)| {
            let root = journal.node(step.subject?);
            let mut covered = vec![root.id];
            // A folded node with other users outlives the match, so only the pattern knows of it.
            if let Cause::Pattern(id) = step.cause {
                add_folded(&set[id].source, root, journal, &mut covered);
            }
            covered.extend(&removed[position]);
            let mut seen = rustc_hash::FxHashSet::default();
            covered.retain(|&id| seen.insert(id));
            let made: Vec<NodeId> = additions(journal, position).collect();
            let is_instruction =
                |node: &&Node| matches!(node.opcode, Opcode::Machine(_) | Opcode::RegSequence);
            let instructions = made.iter().map(|&id| journal.node(id)).filter(is_instruction);
            let instructions = instructions.map(|node| node_title(set, node)).collect();
            Some(Match {
                root: NodeRef { block: block.block, node: root.id },
                position,
                title: format!("t{} {}", root.id.index(), node_title(set, root)),
                maker: makers
                    .entry(step.cause)
                    .or_insert_with(|| Maker::new(set, step.cause))
                    .clone(),
                folded_lines: covered[1..]
                    .iter()
                    .filter_map(|&id| self.first_line(journal, id))
                    .collect(),
                covered,
                made,
                instructions,
                ir_line: self.first_line(journal, root.id),
            })
        });
        let mut matches: Vec<Match> = matches.collect();
        add_later_instructions(&mut matches);
        matches
    }
}

/// A rule may make nodes that later matches select. Those come earlier in the list.
fn add_later_instructions(matches: &mut [Match]) {
    let mut by_root: FxHashMap<NodeId, usize> = FxHashMap::default();
    for index in 0..matches.len() {
        let later = matches[index].made.iter().filter_map(|node| by_root.get(node));
        let names: Vec<_> = later.flat_map(|&later| matches[later].instructions.clone()).collect();
        let own = &mut matches[index];
        own.instructions.extend(names);
        own.instructions.sort_by_key(|&name| name == Opcode::RegSequence.name());
        by_root.insert(own.root.node, index);
    }
}

/// Users are selected before their operands, so these nodes still have the operands that matched.
fn add_folded(tree: &SourceNode, node: &Node, journal: &Journal, covered: &mut Vec<NodeId>) {
    for (child, operand) in tree.children.iter().zip(node.data_operands()) {
        let operand = journal.node(operand.node);
        if matches!(child.kind, SourceKind::Node { opcode, .. } if opcode == operand.opcode)
            && !is_spelled_in_place(operand)
        {
            covered.push(operand.id);
            add_folded(child, operand, journal, covered);
        }
    }
}
