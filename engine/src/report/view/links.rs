//! What belongs together across the IR, the DAG in all its phases, the registers and the output.

use std::collections::{BTreeMap, BTreeSet};

use super::matches::{additions, removals};
use super::output::InstructionFacts;
use super::{FunctionView, MachineBlockId, MachineInstId, NodeId, SourcePlace, VReg};
use crate::dag::{Journal, Opcode};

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
    /// A line of the source. The column picks the subject among all that the line computes.
    Source(SourcePlace),
    Node(NodeRef),
    Instruction(MachineInstId),
    Register(VReg),
}

/// All that stands for the same thing as an [`Item`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Links {
    pub lines: BTreeSet<usize>,
    /// The one of `lines` that best stands for the item.
    pub line: Option<usize>,
    pub source_lines: BTreeSet<usize>,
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
        let mut links = match item {
            Item::Line(line) => self.links_of_lines([line].into(), Some(line)),
            Item::Source(place) => {
                let lines = self.lines_of_source(place.line);
                let line = self.line_at(place, &lines);
                Links { source_lines: [place.line].into(), ..self.links_of_lines(lines, line) }
            }
            Item::Node(node) => self.links_of_node(node),
            Item::Instruction(id) => self.links_of_instruction(id),
            Item::Register(id) => {
                let register = self.registers.iter().find(|register| register.id == id);
                register.map(|it| self.links_of_instruction(it.definition)).unwrap_or_default()
            }
        };
        if links.source_lines.is_empty() {
            let lines = links.lines.iter().filter_map(|&line| self.debug_info().source_line(line));
            links.source_lines = lines.collect();
        }
        let linked = links.instructions.iter().filter_map(|id| self.instructions.get(id.index()));
        links.registers = linked.flat_map(|facts| facts.defines.iter().copied()).collect();
        links
    }

    /// `line` is the one of `lines` whose node is to be the subject.
    fn links_of_lines(&self, lines: BTreeSet<usize>, line: Option<usize>) -> Links {
        let mut links = Links { line, nodes: self.nodes_of_lines(&lines), ..Links::default() };
        links.matches = self.matches_of_nodes(&links.nodes);
        links.instructions = self.instructions_where(|facts| {
            facts.lines.iter().any(|line| lines.contains(line))
                || facts.node.is_some_and(|node| links.nodes.contains(&node))
        });
        links.subject = line.and_then(|line| self.subject_of_line(line));
        links.nodes.extend(links.subject);
        Links { lines, ..links }
    }

    fn subject_of_line(&self, line: usize) -> Option<NodeRef> {
        let nodes = self.nodes_of_lines(&[line].into());
        let stuck = self.stuck.filter(|node| nodes.contains(node));
        let matches = self.matches_of_nodes(&nodes).into_iter().map(|index| &self.matches[index]);
        // The jump that ends a block says the least about the line that it belongs to.
        let is_jump = |root: NodeRef| {
            self.journal(root.block).is_some_and(|it| it.node(root.node).opcode == Opcode::Br)
        };
        let best = matches
            .max_by_key(|it| (it.costs_something(), it.ir_line == Some(line), !is_jump(it.root)));
        let of_user = || {
            let mut output = self.output.iter().filter(|_| line != *self.lines.start());
            output.find(|printed| printed.ir_lines.contains(&line))?.node
        };
        stuck.or(best.map(|matched| matched.root)).or(nodes.last().copied()).or_else(of_user)
    }

    fn links_of_node(&self, subject: NodeRef) -> Links {
        let Some(journal) = self.journal(subject.block) else { return Links::default() };
        let nodes =
            lineage(journal, subject.node).map(|node| NodeRef { node, ..subject }).collect();
        Links {
            lines: self.lines_of_node(journal, subject.node).collect(),
            line: self.first_line(journal, subject.node),
            matches: self.matches_of_nodes(&nodes),
            instructions: self
                .instructions_where(|facts| facts.node.is_some_and(|node| nodes.contains(&node))),
            nodes,
            subject: Some(subject),
            ..Links::default()
        }
    }

    fn links_of_instruction(&self, id: MachineInstId) -> Links {
        let Some(facts) = self.instructions.get(id.index()) else { return Links::default() };
        Links {
            lines: facts.lines.clone(),
            line: facts.ir_line.or(facts.lines.last().copied()),
            instructions: [id].into(),
            ..facts.node.map(|node| self.links_of_node(node)).unwrap_or_default()
        }
    }

    fn matches_of_nodes(&self, nodes: &BTreeSet<NodeRef>) -> BTreeSet<usize> {
        let is_linked = |&index: &usize| {
            let matched = &self.matches[index];
            let has = |&node: &NodeId| nodes.contains(&NodeRef { node, ..matched.root });
            has(&matched.root.node) || matched.made.iter().any(has)
        };
        (0..self.matches.len()).filter(is_linked).collect()
    }

    fn instructions_where(
        &self,
        is_linked: impl Fn(&InstructionFacts) -> bool,
    ) -> BTreeSet<MachineInstId> {
        let linked = self.instructions.iter().enumerate().filter(|(_, facts)| is_linked(facts));
        linked.map(|(index, _)| MachineInstId::new(index)).collect()
    }

    /// The IR lines that a line of the source has become, with those of the calls inlined there.
    fn lines_of_source(&self, source_line: usize) -> BTreeSet<usize> {
        let is_from_there = |&line: &usize| {
            self.debug_info().places(line).iter().any(|place| place.line == source_line)
        };
        self.lines.clone().filter(is_from_there).collect()
    }

    /// Of a source line's IR `lines`, the first at the very column of `place`; or else the last
    /// that gives an instruction, which is the statement's result. Both are looked for where the
    /// line does most of its work, as unrolling leaves copies in other blocks.
    fn line_at(&self, place: SourcePlace, lines: &BTreeSet<usize>) -> Option<usize> {
        let is_at_column = |line: &usize| self.debug_info().places(*line).contains(&place);
        let is_pointed_at = place.column != 0 && lines.iter().any(is_at_column);
        let is_wanted =
            |line: &usize| lines.contains(line) && (!is_pointed_at || is_at_column(line));
        let own = || {
            let costly = self.matches.iter().filter(|matched| matched.costs_something());
            costly.filter_map(|it| Some((it.root.block, it.ir_line.filter(is_wanted)?)))
        };
        let mut counts: BTreeMap<MachineBlockId, usize> = BTreeMap::new();
        own().for_each(|(block, _)| *counts.entry(block).or_default() += 1);
        let depth = |block| self.cost_of(block).map_or(0, |cost| cost.loop_depth);
        let busiest = counts.into_iter().rev().max_by_key(|&(block, count)| (depth(block), count));
        let there = own().filter(|&(block, _)| busiest.is_some_and(|(it, _)| it == block));
        let there = there.map(|(_, line)| line);
        let found = if is_pointed_at { there.min() } else { there.max() };
        found.or(lines.iter().copied().rfind(is_wanted))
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

    fn nodes_of_lines(&self, lines: &BTreeSet<usize>) -> BTreeSet<NodeRef> {
        let blocks = self.trace().blocks.iter().filter(|_| !lines.is_empty());
        let nodes = blocks.flat_map(|block| {
            let journal = &block.journal;
            let all = (0..journal.steps().len()).flat_map(|step| additions(journal, step));
            let own = all.filter(|&node| {
                self.lines_of_node(journal, node).any(|line| lines.contains(&line))
            });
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
