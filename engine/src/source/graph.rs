//! Graph algorithms that run on the engine's own graphs where they lie.
//!
//! The nodes are numbers from 0. Nothing here recurses, so a long chain of blocks or nodes cannot
//! overflow the stack.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// The nodes that `roots` reach, each after its successors unless they form a cycle. Roots and
/// successors are entered in the order given.
///
/// Each phase of each block begins with this walk, and petgraph's takes three times as long.
pub fn post_order<I: Iterator<Item = usize>>(
    size: usize,
    roots: impl IntoIterator<Item = usize>,
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut entered = vec![false; size];
    let mut enter = |node: usize| !std::mem::replace(&mut entered[node], true);
    let (mut path, mut order) = (Vec::new(), Vec::with_capacity(size));
    for root in roots {
        if enter(root) {
            path.push((root, successors(root)));
        }
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|&next| enter(next)) {
                Some(next) => path.push((next, successors(next))),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}

/// For each node, the last one that every path from node 0 to it passes. Node 0 must reach them all,
/// and stands for itself.
///
/// This is Semi-NCA, as in LLVM. petgraph's algorithm takes quadratic time where a long chain of
/// blocks all lead to one exit.
pub fn immediate_dominators(successors: &[Vec<usize>]) -> Vec<usize> {
    // From here on a node goes by its number in a depth-first walk.
    let (mut nodes, mut parents) = (Vec::new(), Vec::new());
    let mut numbers = vec![None; successors.len()];
    let mut sources = vec![Vec::new(); successors.len()];
    let mut edges = vec![(0, 0)];
    while let Some((from, node)) = edges.pop() {
        let number = *numbers[node].get_or_insert(nodes.len());
        sources[number].push(from);
        if number == nodes.len() {
            nodes.push(node);
            parents.push(from);
            edges.extend(successors[node].iter().map(|&next| (number, next)));
        }
    }

    // A node's semidominator is the earliest that reaches it through later nodes alone. For a node
    // that is done, `least` is the earliest of those on its way up to, but without, `above`.
    let mut semi: Vec<usize> = (0..nodes.len()).collect();
    let (mut above, mut least, mut path) = (parents.clone(), semi.clone(), Vec::new());
    for node in (1..nodes.len()).rev() {
        for &source in &sources[node] {
            let mut top = source;
            while above[top] > node {
                path.push(top);
                top = above[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[above[below]]);
                above[below] = above[top];
            }
            semi[node] = semi[node].min(least[source]);
        }
        least[node] = semi[node];
    }

    // The dominator is the nearest one of the parent's that is not past the semidominator.
    let mut found = vec![0; nodes.len()];
    for node in 1..nodes.len() {
        while parents[node] > semi[node] {
            parents[node] = parents[parents[node]];
        }
        found[nodes[node]] = nodes[parents[node]];
    }
    found
}

/// The largest groups of two or more nodes in which each reaches all the others.
pub fn cycles(edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let graph = DiGraph::<(), (), usize>::from_edges(edges);
    let components = kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1);
    components.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dominators_are_those_of_the_plain_algorithm() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in (1..40).cycle().take(2_000) {
            let mut edges: Vec<_> = (1..size).map(|to| (random.usize(..to), to)).collect();
            let more = 0..random.usize(..=size);
            edges.extend(more.map(|_| (random.usize(..size), random.usize(..size))));
            edges.push((0, 0));
            random.shuffle(&mut edges);
            let mut successors = vec![Vec::new(); size];
            edges.iter().for_each(|&(from, to)| successors[from].push(to));

            let graph = DiGraph::<(), (), usize>::from_edges(&edges);
            let tree = petgraph::algo::dominators::simple_fast(&graph, NodeIndex::new(0));
            let parent = |node| tree.immediate_dominator(NodeIndex::new(node));
            let expected: Vec<_> =
                (0..size).map(|it| parent(it).map_or(0, NodeIndex::index)).collect();
            assert_eq!(immediate_dominators(&successors), expected, "{edges:?}");
        }
    }
}
