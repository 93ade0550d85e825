//! What belongs together across the IR, the DAG in all its phases, the registers and the output.

use std::collections::{BTreeMap, BTreeSet};

use super::matches::{additions, removals};
use super::{FunctionView, MachineBlockId, MachineInstId, NodeId, VReg};
use crate::dag::Journal;

/// A node of one block's DAG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct NodeRef {
    pub block: MachineBlockId,
    pub node: NodeId,
}

impl NodeRef {
    pub fn new(block: MachineBlockId, node: NodeId) -> Self {
        Self { block, node }
    }
}

/// Something that can be pointed at. Only a line means the same in another view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Item {
    /// Of the IR, from 1.
    Line(usize),
    Node(NodeRef),
    Instruction(MachineInstId),
    Register(VReg),
}

/// All that stands for the same thing as an [`Item`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Links {
    pub lines: BTreeSet<usize>,
    /// Of every phase.
    pub nodes: BTreeSet<NodeRef>,
    /// Indices into [`FunctionView::matches`].
    pub matches: BTreeSet<usize>,
    pub instructions: BTreeSet<MachineInstId>,
    pub registers: BTreeSet<VReg>,
    /// The one node that best stands for the item.
    pub subject: Option<NodeRef>,
}

impl FunctionView {
    pub fn links(&self, item: Item) -> Links {
        let mut links = Links::default();
        let instruction = match item {
            Item::Instruction(id) => Some(id),
            Item::Register(id) => {
                self.registers.iter().find(|register| register.id == id).map(|it| it.definition)
            }
            Item::Line(_) | Item::Node(_) => None,
        };
        let facts = instruction.and_then(|id| self.instructions.get(id.index()));
        links.instructions.extend(instruction);
        links.lines.extend(facts.and_then(|facts| facts.ir_line));
        links.subject = if let Item::Node(node) = item {
            Some(node)
        } else {
            facts.and_then(|facts| facts.node)
        };
        if let Item::Line(line) = item {
            links.lines.insert(line);
            links.nodes = self.nodes_of_line(line);
        } else if let Some((subject, journal)) =
            links.subject.and_then(|node| Some((node, self.journal(node.block)?)))
        {
            links.nodes =
                lineage(journal, subject.node).map(|node| NodeRef { node, ..subject }).collect();
            links
                .lines
                .extend(journal.origins(subject.node).iter().map(|&inst| self.line_of(inst)));
        }
        for (index, matched) in self.matches.iter().enumerate() {
            let has = |&node: &NodeId| links.nodes.contains(&NodeRef { node, ..matched.root });
            if has(&matched.root.node) || matched.made.iter().any(has) {
                links.matches.insert(index);
            }
        }
        for (index, facts) in self.instructions.iter().enumerate() {
            let is_of_line = facts.ir_line.is_some_and(|line| item == Item::Line(line));
            let is_of_node =
                instruction.is_none() && facts.node.is_some_and(|node| links.nodes.contains(&node));
            if is_of_line || is_of_node {
                links.instructions.insert(MachineInstId::new(index));
            }
        }
        let linked = links.instructions.iter().filter_map(|id| self.instructions.get(id.index()));
        links.registers = linked.flat_map(|facts| facts.defines.iter().copied()).collect();
        if let Item::Line(line) = item {
            let roots = || links.matches.iter().rev().map(|&index| &self.matches[index]);
            let own = roots().find(|matched| matched.ir_line == Some(line)).or(roots().next());
            let stuck = self.stuck.filter(|node| links.nodes.contains(node));
            links.subject =
                stuck.or(own.map(|matched| matched.root)).or(links.nodes.last().copied());
        }
        links
    }

    /// By IR line, the node of the built DAG that gives the line's value: the last one made for it.
    pub fn value_nodes(&self) -> BTreeMap<usize, NodeRef> {
        let blocks = self.trace().blocks.iter().filter(|block| !block.journal.steps().is_empty());
        let nodes = blocks.flat_map(|block| {
            let journal = &block.journal;
            let values = additions(journal, 0).filter(|&node| journal.node(node).ty().is_data());
            values.filter_map(|node| {
                Some((self.first_line(journal, node)?, NodeRef { block: block.block, node }))
            })
        });
        nodes.collect()
    }

    fn nodes_of_line(&self, line: usize) -> BTreeSet<NodeRef> {
        let trace = self.trace();
        let insts: Vec<_> =
            trace.function.inst_ids().filter(|&inst| self.line_of(inst) == line).collect();
        let blocks = trace.blocks.iter().filter(|_| !insts.is_empty());
        let nodes = blocks.flat_map(|block| {
            let journal = &block.journal;
            let all = (0..journal.steps().len()).flat_map(|step| additions(journal, step));
            let own =
                all.filter(|&node| journal.origins(node).iter().any(|inst| insts.contains(inst)));
            own.map(|node| NodeRef { block: block.block, node })
        });
        nodes.collect()
    }
}

/// The node, all that it was made from, and all that was made from it.
fn lineage(journal: &Journal, node: NodeId) -> impl Iterator<Item = NodeId> {
    let (steps, removed) = (journal.steps(), removals(journal));
    let consumed = |step: usize| removed[step].iter().copied().chain(steps[step].subject);
    let mut later = BTreeSet::from([node]);
    for step in journal.born(node) + 1..steps.len() {
        if consumed(step).any(|id| later.contains(&id)) {
            later.extend(additions(journal, step));
        }
    }
    let mut earlier = BTreeSet::from([node]);
    for step in (1..steps.len().min(journal.born(node) + 1)).rev() {
        if additions(journal, step).any(|id| earlier.contains(&id)) {
            earlier.extend(consumed(step));
        }
    }
    earlier.into_iter().chain(later)
}
