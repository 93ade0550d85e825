//! The shape of a function's control flow: edges, dominators and loops.

use super::{BlockId, Function};
use crate::source::{graph, index_type};

/// The edges between blocks, each listed once however many cases take it.
pub struct Cfg {
    successors: Vec<Vec<BlockId>>,
    predecessors: Vec<Vec<BlockId>>,
    order: Vec<BlockId>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let edges = (function.layout.iter())
            .flat_map(|&from| function.successors(from).iter().map(move |&to| (from, to)));
        Cfg::from_edges(function.entry(), function.block_capacity(), edges)
    }

    /// The edges that leave one block stand together.
    pub fn from_edges(
        entry: BlockId,
        block_capacity: usize,
        edges: impl Iterator<Item = (BlockId, BlockId)>,
    ) -> Cfg {
        let mut successors = vec![Vec::new(); block_capacity];
        let mut predecessors = vec![Vec::new(); block_capacity];
        for (from, to) in edges {
            if predecessors[to.index()].last() != Some(&from) {
                predecessors[to.index()].push(from);
                successors[from.index()].push(to);
            }
        }
        let order = reverse_post_order(entry, &successors);
        Cfg { successors, predecessors, order }
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.index()]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn dominators(&self) -> Dominators {
        Dominators::new(&self.order, &self.predecessors)
    }

    /// Blocks that leave the function have no parent here, and those that never reach one are not
    /// in the tree.
    pub fn post_dominators(&self) -> Dominators {
        let exit = BlockId::new(self.successors.len());
        let (mut forward, mut backward) = (self.successors.clone(), self.predecessors.clone());
        let leaving: Vec<BlockId> =
            self.order.iter().copied().filter(|&block| self.successors(block).is_empty()).collect();
        leaving.iter().for_each(|block| forward[block.index()].push(exit));
        forward.push(Vec::new());
        backward.push(leaving);
        let mut tree = Dominators::new(&reverse_post_order(exit, &backward), &forward);
        tree.parents.iter_mut().for_each(|parent| *parent = parent.filter(|&block| block != exit));
        tree
    }
}

fn reverse_post_order(root: BlockId, edges: &[Vec<BlockId>]) -> Vec<BlockId> {
    let successors = |block: usize| edges[block].iter().map(|to| to.index());
    let order = graph::post_order(edges.len(), [root.index()], successors);
    order.into_iter().rev().map(BlockId::new).collect()
}

/// For each block in `order` but the first, its immediate dominator.
fn immediate_dominators(order: &[BlockId], predecessors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut positions = vec![None; predecessors.len()];
    (0..).zip(order).for_each(|(position, block)| positions[block.index()] = Some(position));
    let mut successors = vec![Vec::new(); order.len()];
    for (position, block) in order.iter().enumerate() {
        let sources = predecessors[block.index()].iter().filter_map(|from| positions[from.index()]);
        sources.for_each(|from: usize| successors[from].push(position));
    }
    graph::immediate_dominators(&successors)[1..].iter().map(|&parent| order[parent]).collect()
}

/// A dominator or post-dominator tree.
pub struct Dominators {
    parents: Vec<Option<BlockId>>,
    children: Vec<Vec<BlockId>>,
    /// Each block's place in a preorder walk and the place after its subtree; empty if unreachable.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    /// `order` is a reverse post-order, so each block comes after its parent.
    fn new(order: &[BlockId], predecessors: &[Vec<BlockId>]) -> Dominators {
        let mut tree = Dominators {
            parents: vec![None; predecessors.len()],
            children: vec![Vec::new(); predecessors.len()],
            subtrees: vec![0..0; predecessors.len()],
        };
        let parents =
            if order.len() > 1 { immediate_dominators(order, predecessors) } else { vec![] };
        let mut sizes = vec![1; predecessors.len()];
        for (block, parent) in order[1..].iter().zip(&parents).rev() {
            sizes[parent.index()] += sizes[block.index()];
        }
        tree.subtrees[order[0].index()] = 0..order.len();
        let mut next_free = vec![1; predecessors.len()];
        for (&block, parent) in order[1..].iter().zip(parents) {
            let (start, size) = (next_free[parent.index()], sizes[block.index()]);
            next_free[parent.index()] += size;
            next_free[block.index()] = start + 1;
            tree.parents[block.index()] = Some(parent);
            tree.children[parent.index()].push(block);
            tree.subtrees[block.index()] = start..start + size;
        }
        tree
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block.index()]
    }

    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block.index()]
    }

    /// Whether the block is in the tree at all.
    pub fn reaches(&self, block: BlockId) -> bool {
        !self.subtrees[block.index()].is_empty()
    }

    /// True for a block and itself, and false if either is not in the tree.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.reaches(below)
            && self.subtrees[above.index()].contains(&self.subtrees[below.index()].start)
    }
}

index_type! {
    pub struct LoopId;
}

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// In reverse post-order, with those of inner loops.
    pub blocks: Vec<BlockId>,
}

/// The natural loops. A cycle with several entries is not among them.
pub struct Loops {
    /// Inner loops come before the loops around them.
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut found = Loops { loops: Vec::new(), innermost: vec![None; cfg.successors.len()] };
        for &header in cfg.order.iter().rev() {
            let mut pending = cfg.predecessors(header).to_vec();
            pending.retain(|&latch| dominators.dominates(header, latch));
            if pending.is_empty() {
                continue;
            }
            let id = LoopId::new(found.loops.len());
            found.loops.push(Loop { header, parent: None, blocks: Vec::new() });
            found.innermost[header.index()] = Some(id);
            while let Some(mut block) = pending.pop() {
                match found.around(block).last() {
                    Some(outermost) if outermost == id => continue,
                    Some(inner) => {
                        found.loops[inner.index()].parent = Some(id);
                        block = found[inner].header;
                    }
                    None => found.innermost[block.index()] = Some(id),
                }
                pending.extend(
                    cfg.predecessors(block).iter().filter(|&&from| dominators.reaches(from)),
                );
            }
        }
        for &block in &cfg.order {
            for id in found.around(block).collect::<Vec<_>>() {
                found.loops[id.index()].blocks.push(block);
            }
        }
        found
    }

    /// Inner loops come before the loops around them.
    pub fn ids(&self) -> impl Iterator<Item = LoopId> + use<> {
        (0..self.loops.len()).map(LoopId::new)
    }

    /// The loops that hold `block`, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block.index()], |&id| self[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).any(|found| found == id)
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}
