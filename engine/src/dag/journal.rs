//! The record of every change to one DAG.
//!
//! Nodes are never freed, and a dead node keeps the operands that it died with. So the DAG as it
//! stood after any step is the nodes alive then, with the later edits undone.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Flags, Node, NodeId, PatternId, Rule, Value};
use crate::ir::InstId;

/// The stages that a block's DAG passes through, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Build,
    Combine,
    LegalizeTypes,
    CombineTypes,
    LegalizeOperations,
    CombineLegal,
    Select,
}

impl Phase {
    pub const ALL: [Phase; 7] = [
        Phase::Build,
        Phase::Combine,
        Phase::LegalizeTypes,
        Phase::CombineTypes,
        Phase::LegalizeOperations,
        Phase::CombineLegal,
        Phase::Select,
    ];

    /// What the DAG is called once the phase is over.
    pub fn name(self) -> &'static str {
        match self {
            Phase::Build => "built",
            Phase::Combine => "combined",
            Phase::LegalizeTypes => "types legal",
            Phase::CombineTypes => "types combined",
            Phase::LegalizeOperations => "legal",
            Phase::CombineLegal => "recombined",
            Phase::Select => "selected",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Rule(&'static Rule),
    Pattern(PatternId),
}

impl Cause {
    pub fn rule(self) -> Option<Rule> {
        if let Cause::Rule(rule) = self { Some(*rule) } else { None }
    }
}

/// One rewrite.
#[derive(Clone, Debug)]
pub struct Step {
    pub phase: Phase,
    pub cause: Cause,
    /// The node that the rule was applied to; `None` for building the block.
    pub subject: Option<NodeId>,
    /// Each old value with the one that took its place, merges by CSE included.
    pub replaced: SmallVec<[(Value, Value); 1]>,
    pub(super) nodes: Range<u32>,
    pub(super) edits_end: u32,
}

/// A change to a living node, with what it overwrote.
#[derive(Clone, Debug)]
pub(super) enum Edit {
    Operand { user: NodeId, index: u32, old: Value },
    Flags { node: NodeId, old: Flags },
    Divergence(NodeId),
    Root(Value),
}

#[derive(Clone, Debug)]
pub(super) struct History {
    pub born: u32,
    /// `u32::MAX` while the node lives.
    pub died: u32,
    pub origins: SmallVec<[InstId; 4]>,
    /// The place in the block of the earliest IR instruction that needs the node.
    pub order: u32,
}

/// A *position* is a number of steps: position 1 is the DAG as built.
#[derive(Clone, Debug)]
pub struct Journal {
    pub(super) nodes: Vec<Node>,
    pub(super) history: Vec<History>,
    pub(super) steps: Vec<Step>,
    pub(super) edits: Vec<Edit>,
    pub(super) root: Value,
}

/// The DAG at one position.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// By ascending id.
    pub nodes: Vec<Node>,
    pub root: Value,
}

impl Snapshot {
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        Some(&self.nodes[self.nodes.binary_search_by_key(&id, |node| node.id).ok()?])
    }
}

impl Journal {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// For a journal that is complete and is to be kept.
    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.history.shrink_to_fit();
        self.steps.shrink_to_fit();
        self.edits.shrink_to_fit();
    }

    /// The position at which `phase` is over.
    pub fn end_of(&self, phase: Phase) -> usize {
        self.steps.partition_point(|step| step.phase <= phase)
    }

    /// A node in its last state.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// The IR instructions that a node stands for. Leaves such as constants have none.
    pub fn origins(&self, id: NodeId) -> &[InstId] {
        &self.history[id.index()].origins
    }

    /// The index of the step that made a node.
    pub fn born(&self, id: NodeId) -> usize {
        self.history[id.index()].born as usize
    }

    /// The index of the step that removed a node.
    pub fn died(&self, id: NodeId) -> Option<usize> {
        let died = self.history[id.index()].died;
        (died != u32::MAX).then_some(died as usize)
    }

    pub fn is_alive_at(&self, id: NodeId, position: usize) -> bool {
        self.born(id) < position && self.died(id).is_none_or(|died| died >= position)
    }

    /// The nodes that the step with this index added.
    pub fn created_by(&self, step: usize) -> impl Iterator<Item = NodeId> {
        let ids = self.steps[step].nodes.clone().map(|index| NodeId::new(index as usize));
        ids.filter(move |&id| self.is_alive_at(id, step + 1))
    }

    pub fn snapshot(&self, position: usize) -> Snapshot {
        let position = position.min(self.steps.len());
        let alive = self.nodes.iter().filter(|node| self.is_alive_at(node.id, position));
        let mut nodes: Vec<Node> = alive.cloned().collect();
        let mut root = self.root;
        let applied = position.checked_sub(1).map_or(0, |last| self.steps[last].edits_end);
        for edit in self.edits[applied as usize..].iter().rev() {
            let mut undo = |id: NodeId, undo: &dyn Fn(&mut Node)| {
                if let Ok(index) = nodes.binary_search_by_key(&id, |node| node.id) {
                    undo(&mut nodes[index]);
                }
            };
            match *edit {
                Edit::Operand { user, index, old } => {
                    undo(user, &|node| node.operands[index as usize] = old);
                }
                Edit::Flags { node, old } => undo(node, &|node| node.flags = old),
                Edit::Divergence(node) => undo(node, &|node| node.divergent ^= true),
                Edit::Root(old) => root = old,
            }
        }
        Snapshot { nodes, root }
    }

    /// The node that stands for `id` at `position`: itself, what later replaced or absorbed it, or
    /// what it was made from.
    pub fn follow(&self, mut id: NodeId, position: usize) -> Option<NodeId> {
        while self.born(id) >= position {
            id = self.steps.get(self.born(id))?.subject?;
        }
        while let Some(died) = self.died(id).filter(|&died| died < position) {
            let replaced = &self.steps[died].replaced;
            let own = replaced.iter().find(|(old, _)| old.node == id);
            let next = own.or(replaced.first())?.1.node;
            if next == id {
                return None;
            }
            id = next;
        }
        Some(id)
    }
}
