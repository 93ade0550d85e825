//! Gives each node a row below all of its operands.

use super::Graph;
use crate::source::graph::post_order;

struct Neighbours {
    above: Vec<Vec<usize>>,
    below: Vec<Vec<usize>>,
    /// Each node after those above it.
    order: Vec<usize>,
}

impl Neighbours {
    fn of(graph: &Graph) -> Self {
        let count = graph.widths.len();
        let (mut above, mut below) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for edge in &graph.edges {
            above[edge.to.node].push(edge.from.node);
            below[edge.from.node].push(edge.to.node);
        }
        let order = post_order(count, 0..count, |node| above[node].iter().copied());
        Self { above, below, order }
    }

    fn highest_row(&self, node: usize, rows: &[usize]) -> usize {
        self.above[node].iter().map(|&operand| rows[operand] + 1).max().unwrap_or(0)
    }

    /// Puts each node as high as it can go, but not above `wanted`; then lets the nodes without a
    /// wish sink to their first user.
    fn settle(&self, wanted: &[Option<usize>]) -> Vec<usize> {
        let mut rows = vec![0; wanted.len()];
        for &node in &self.order {
            rows[node] = self.highest_row(node, &rows).max(wanted[node].unwrap_or(0));
        }
        for &node in self.order.iter().rev().filter(|&&node| wanted[node].is_none()) {
            if let Some(first_user) = self.below[node].iter().map(|&user| rows[user]).min() {
                rows[node] = first_user - 1;
            }
        }
        rows
    }
}

pub fn assign(graph: &Graph) -> Vec<usize> {
    let neighbours = Neighbours::of(graph);
    let mut rows = neighbours.settle(&vec![None; graph.widths.len()]);
    // A node with more edges in than out shortens the total by rising.
    for &node in &neighbours.order {
        if neighbours.above[node].len() > neighbours.below[node].len() {
            rows[node] = neighbours.highest_row(node, &rows);
        }
    }
    rows
}

pub fn keep(graph: &Graph, wanted: &[Option<usize>]) -> Vec<usize> {
    Neighbours::of(graph).settle(wanted)
}
