//! The part of a large DAG that is worth a look: one node's surroundings, without the plumbing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::is_spelled_in_place;
use super::{FunctionView, MachineBlockId, Match, NodeId};
use crate::dag::{Node, Opcode, Snapshot, Value, ValueType};

/// How many nodes are shown in each row above or below the centre, at first.
const ROW: usize = 3;
/// How many rows that is, each way.
const REACH: usize = 2;
/// How many more nodes one click brings.
const OPENED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Operands,
    Users,
}

/// Which nodes of a DAG to show. Copies, token factors and casts that need no instruction are
/// always folded into the edges and ports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Folding {
    /// The node whose surroundings are shown. Without one, the whole DAG is.
    pub centre: Option<NodeId>,
    /// Where the user has asked for more, once for each time.
    pub opened: Vec<(NodeId, Side)>,
}

/// The nodes to draw.
pub(super) struct Selection {
    /// By ascending id. An operand that was folded away is replaced by what it stands for.
    pub nodes: Vec<Node>,
    /// For each node, how many of its operands and of its users are out of sight.
    pub hidden: Vec<(usize, usize)>,
}

impl Selection {
    pub fn of(dag: &Snapshot, is_shown: impl Fn(NodeId) -> bool) -> Self {
        let shown = dag.nodes.iter().filter(|node| !is_spelled_in_place(node) && is_shown(node.id));
        let nodes: Vec<Node> = shown.cloned().collect();
        Self { hidden: vec![(0, 0); nodes.len()], nodes }
    }
}

/// A DAG without its plumbing.
struct Reduced<'a> {
    nodes: Vec<Node>,
    neighbours: FxHashMap<(NodeId, Side), Vec<NodeId>>,
    /// By root.
    matches: FxHashMap<NodeId, &'a Match>,
}

impl FunctionView {
    pub(super) fn fold(
        &self,
        block: MachineBlockId,
        dag: &Snapshot,
        folding: &Folding,
    ) -> Selection {
        let matches = self.matches_in(block).map(|(_, it)| (it.root.node, it)).collect();
        let reduced = Reduced::new(dag, matches, folding.centre);
        let Some(centre) = folding.centre else {
            return Selection { hidden: vec![(0, 0); reduced.nodes.len()], nodes: reduced.nodes };
        };
        let mut shown = reduced.around(centre);
        for &(node, side) in &folding.opened {
            reduced.show_more(&[node], side, OPENED, &mut shown);
        }
        let nodes: Vec<Node> =
            reduced.nodes.iter().filter(|node| shown.contains(&node.id)).cloned().collect();
        let count = |id, side| reduced.beside(id, side).filter(|id| !shown.contains(id)).count();
        let hidden =
            nodes.iter().map(|node| (count(node.id, Side::Operands), count(node.id, Side::Users)));
        Selection { hidden: hidden.collect(), nodes }
    }

    /// Where to start reading a block: the first match of the kind that it has most of.
    pub fn typical_node(&self, block: MachineBlockId) -> Option<NodeId> {
        let own = self.matches_in(block).map(|(_, it)| it).filter(|it| it.costs_something());
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        own.clone().for_each(|matched| *counts.entry(matched.maker.name()).or_default() += 1);
        Some(own.rev().max_by_key(|matched| counts[matched.maker.name()])?.root.node)
    }
}

/// What a chain waits for, looking through token factors.
pub(super) fn chain_sources(dag: &Snapshot, chain: Value) -> Vec<Value> {
    let (mut pending, mut seen, mut sources) = (vec![chain], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        match dag.node(value.node).filter(|_| seen.insert(value.node)) {
            Some(node) if node.opcode == Opcode::TokenFactor => pending.extend(&node.operands),
            Some(_) => sources.push(value),
            None => {}
        }
    }
    sources
}

impl<'a> Reduced<'a> {
    /// The node `kept` stays, whatever it is.
    fn new(dag: &Snapshot, matches: FxHashMap<NodeId, &'a Match>, kept: Option<NodeId>) -> Self {
        let stand_in = |value: Value| {
            let node = dag.node(value.node).filter(|node| Some(node.id) != kept)?;
            let is_free = matches.get(&node.id).is_some_and(|matched| !matched.costs_something());
            stand_in(dag, node, is_free).filter(|_| value.ty.is_data())
        };
        let is_plumbing = |node: &Node| {
            let is_glue_code = matches!(node.opcode, Opcode::TokenFactor | Opcode::CopyToReg);
            Some(node.id) != kept && (is_glue_code || stand_in(node.value()).is_some())
        };
        let shown =
            dag.nodes.iter().filter(|node| !is_spelled_in_place(node) && !is_plumbing(node));
        let mut nodes: Vec<Node> = shown.cloned().collect();
        for operand in nodes.iter_mut().flat_map(|node| &mut node.operands) {
            while let Some(source) = stand_in(*operand) {
                *operand = source;
            }
        }

        // Following every chain would bring in each access of the block, so chains count only for
        // a node that has nothing else, such as a barrier.
        let has_box: FxHashSet<NodeId> = nodes.iter().map(|node| node.id).collect();
        let is_only_ordered: FxHashSet<NodeId> = (nodes.iter())
            .filter(|node| !node.ty().is_data())
            .filter(|node| node.data_operands().iter().all(|it| !has_box.contains(&it.node)))
            .map(|node| node.id)
            .collect();
        let mut neighbours: FxHashMap<(NodeId, Side), Vec<NodeId>> = FxHashMap::default();
        let mut add = |at: NodeId, side: Side, other: NodeId| {
            let known = neighbours.entry((at, side)).or_default();
            if !known.contains(&other) {
                known.push(other);
            }
        };
        for node in &nodes {
            for &operand in &node.operands {
                let is_chain = operand.ty == ValueType::CHAIN;
                let sources = if is_chain { chain_sources(dag, operand) } else { vec![operand] };
                for source in sources.iter().map(|it| it.node).filter(|id| has_box.contains(id)) {
                    if !is_chain || is_only_ordered.contains(&node.id) {
                        add(node.id, Side::Operands, source);
                    }
                    if !is_chain || is_only_ordered.contains(&source) {
                        add(source, Side::Users, node.id);
                    }
                }
            }
        }
        Self { nodes, neighbours, matches }
    }

    fn beside(&self, node: NodeId, side: Side) -> impl Iterator<Item = NodeId> {
        self.neighbours.get(&(node, side)).into_iter().flatten().copied()
    }

    /// A node with the rest of its tile, so that no tile is shown in part.
    fn tile_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let covered = self.matches.get(&node).into_iter().flat_map(|matched| &matched.covered);
        covered.copied().chain([node])
    }

    fn around(&self, centre: NodeId) -> FxHashSet<NodeId> {
        let tile: Vec<NodeId> = self.tile_of(centre).collect();
        let mut shown = tile.iter().copied().collect();
        for (side, mut row) in [(Side::Operands, tile), (Side::Users, vec![centre])] {
            for _ in 0..REACH {
                row = self.show_more(&row, side, ROW, &mut shown);
            }
        }
        shown
    }

    /// Shows at most so many more neighbours of `nodes`, each with its tile, and returns all those.
    fn show_more(
        &self,
        nodes: &[NodeId],
        side: Side,
        most: usize,
        shown: &mut FxHashSet<NodeId>,
    ) -> Vec<NodeId> {
        let (mut added, mut count) = (Vec::new(), 0);
        for neighbour in nodes.iter().flat_map(|&node| self.beside(node, side)) {
            if count < most && !shown.contains(&neighbour) {
                added.extend(self.tile_of(neighbour).filter(|&id| shown.insert(id)));
                count += 1;
            }
        }
        added
    }
}

/// What to draw in place of a node that only hands a value on: a copy's register, or the one
/// operand of a cast.
fn stand_in(dag: &Snapshot, node: &Node, is_free: bool) -> Option<Value> {
    use Opcode::*;
    if node.opcode == CopyFromReg {
        return node.data_operands().first().copied();
    }
    let is_cast = matches!(node.opcode, Bitcast | ExtractSubreg | CopyToRegClass);
    if !(is_cast || is_free) || node.chain_out().is_some() {
        return None;
    }
    let has_box = |value: &&Value| dag.node(value.node).is_some_and(|it| !is_spelled_in_place(it));
    let mut operands = node.operands.iter().filter(has_box);
    let only = operands.next()?;
    operands.all(|other| other == only).then_some(*only)
}
