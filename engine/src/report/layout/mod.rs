//! Layered layout of acyclic graphs whose edges end at ports.
//!
//! Edges run downwards. [`Layout::new`] assigns rows, orders each row to reduce crossings, and then
//! straightens the edges. [`Layout::after`] instead leaves the nodes of an earlier layout where
//! they were and fits the others into the gaps.
//!
//! The edges that leave one port share a *lane* through the rows that they skip. The number of
//! lane cells is bounded by a multiple of the graph's size and every stage makes a fixed number of
//! sweeps, so the time is O(n log n). Lanes beyond the bound are left out, longest first.

mod grid;
mod keep;
mod order;
mod place;
mod rows;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use grid::{Grid, LaneKey};

/// Between two rows.
const ROW_GAP: f32 = 36.0;
/// Between two nodes of a row.
const NODE_GAP: f32 = 20.0;
/// Between a lane and its neighbour.
const LANE_GAP: f32 = 9.0;
/// Up to so many rows down a lane, each route holds its whole way. Further down it starts where the
/// route before it left the lane, or a value with n users would take n² points.
const OWN_LANE_ROWS: usize = 32;

/// A place in the drawing; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

/// Where an edge meets a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Port {
    pub node: usize,
    /// From the node's left side.
    pub x: f32,
}

/// From the bottom of one node to the top of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub from: Port,
    pub to: Port,
}

/// It must have no cycle. A node's edges should be listed from left to right.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub node_height: f32,
    pub widths: Vec<f32>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The top left corner of each node.
    pub corners: Vec<Point>,
    /// For each edge, points to join by curves that are vertical at both ends. An edge that got
    /// no lane has only its two ends, and one far down a shared lane starts on that lane.
    pub routes: Vec<Vec<Point>>,
    rows: Vec<usize>,
    lanes: FxHashMap<LaneKey, f32>,
}

impl Layout {
    pub fn new(graph: &Graph) -> Layout {
        let mut grid = Grid::new(graph, rows::assign(graph));
        order::reduce_crossings(&mut grid);
        place::straighten(&mut grid);
        Layout::from_grid(graph, grid)
    }

    /// `former` gives, for each node, the node of `earlier` whose place it is to take. A node moves
    /// only if its operands need more rows than there are above it, or if it has outgrown its gap.
    pub fn after(graph: &Graph, earlier: &Layout, former: &[Option<usize>]) -> Layout {
        let wanted: Vec<_> =
            former.iter().map(|node| node.map(|node| earlier.rows[node])).collect();
        let mut grid = Grid::new(graph, rows::keep(graph, &wanted));
        keep::fill_gaps(&mut grid, earlier, former);
        Layout::from_grid(graph, grid)
    }

    fn from_grid(graph: &Graph, grid: Grid) -> Layout {
        let top = |cell: usize| grid.cells[cell].row as f32 * (graph.node_height + ROW_GAP);
        let point =
            |cell: usize, x: f32, y: f32| Point { x: grid.cells[cell].x + x, y: top(cell) + y };
        let lanes: Vec<_> = graph.edges.iter().map(|edge| grid.lane_cells(edge)).collect();
        let exits: FxHashSet<usize> = lanes.iter().map(|cells| cells.end).collect();
        let route = |(edge, cells): (&Edge, &Range<usize>)| {
            let mut shared = (cells.start + OWN_LANE_ROWS..cells.end).rev();
            let (start, first_cell) = match shared.find(|cell| exits.contains(cell)) {
                Some(exit) => (point(exit - 1, 0.0, graph.node_height), exit),
                None => (point(edge.from.node, edge.from.x, graph.node_height), cells.start),
            };
            let mut points = vec![start];
            for cell in first_cell..cells.end {
                points.extend([point(cell, 0.0, 0.0), point(cell, 0.0, graph.node_height)]);
            }
            points.push(point(edge.to.node, edge.to.x, 0.0));
            without_straight_joints(points)
        };
        let nodes = 0..graph.widths.len();
        Layout {
            corners: nodes.clone().map(|node| point(node, 0.0, 0.0)).collect(),
            routes: graph.edges.iter().zip(&lanes).map(route).collect(),
            rows: nodes.map(|node| grid.cells[node].row).collect(),
            lanes: grid.cells.iter().filter_map(|cell| Some((cell.lane?, cell.x))).collect(),
        }
    }
}

fn without_straight_joints(points: Vec<Point>) -> Vec<Point> {
    let is_needed = |at: usize| {
        let is_end = at == 0 || at + 1 == points.len();
        is_end || points[at - 1].x != points[at].x || points[at].x != points[at + 1].x
    };
    (0..points.len()).filter(|&at| is_needed(at)).map(|at| points[at]).collect()
}
