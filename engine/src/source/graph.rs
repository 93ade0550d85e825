//! petgraph's algorithms, run on the engine's own graphs where they lie.
//!
//! The nodes are the numbers below `size`, and a function gives the successors of each. Nothing here
//! recurses, so a long chain of blocks or nodes cannot overflow the stack.

use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, GraphBase, GraphRef, IntoNeighbors, VisitMap, Visitable};

/// The nodes that `roots` reach, each after its successors unless they form a cycle. Roots and
/// successors are entered in the order given.
pub fn post_order<I: DoubleEndedIterator<Item = usize>>(
    size: usize,
    roots: impl IntoIterator<Item = usize>,
    successors: impl Fn(usize) -> I + Copy,
) -> Vec<usize> {
    // The search keeps a stack, and so would enter the last successor first.
    let graph = Implicit { size, successors: move |node| successors(node).rev() };
    let (mut search, mut order) = (DfsPostOrder::empty(graph), Vec::new());
    for root in roots {
        search.move_to(root);
        order.extend(std::iter::from_fn(|| search.next(graph)));
    }
    order
}

/// For each node, the last one that every path from `root` to it passes.
pub fn immediate_dominators<I: Iterator<Item = usize>>(
    size: usize,
    root: usize,
    successors: impl Fn(usize) -> I + Copy,
) -> Vec<Option<usize>> {
    let tree = dominators::simple_fast(Implicit { size, successors }, root);
    (0..size).map(|node| tree.immediate_dominator(node)).collect()
}

/// The largest groups of two or more nodes in which each reaches all the others.
pub fn cycles(edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let graph = DiGraph::<(), (), usize>::from_edges(edges);
    let components = kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1);
    components.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
}

#[derive(Clone, Copy)]
struct Implicit<F> {
    size: usize,
    successors: F,
}

impl<F> GraphBase for Implicit<F> {
    type NodeId = usize;
    type EdgeId = ();
}

impl<F: Copy> GraphRef for Implicit<F> {}

impl<F: Fn(usize) -> I + Copy, I: Iterator<Item = usize>> IntoNeighbors for Implicit<F> {
    type Neighbors = I;

    fn neighbors(self, node: usize) -> I {
        (self.successors)(node)
    }
}

impl<F> Visitable for Implicit<F> {
    type Map = Visited;

    fn visit_map(&self) -> Visited {
        Visited(vec![false; self.size])
    }

    fn reset_map(&self, map: &mut Visited) {
        *map = self.visit_map();
    }
}

struct Visited(Vec<bool>);

impl VisitMap<usize> for Visited {
    fn visit(&mut self, node: usize) -> bool {
        !std::mem::replace(&mut self.0[node], true)
    }

    fn is_visited(&self, node: &usize) -> bool {
        self.0[*node]
    }

    fn unvisit(&mut self, node: usize) -> bool {
        std::mem::take(&mut self.0[node])
    }
}
