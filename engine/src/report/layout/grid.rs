//! The graph with its long edges cut into pieces that each join two neighbouring rows.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Edge, Graph, LANE_GAP, NODE_GAP, Port};

/// Lane cells allowed for each node, and for any graph however small.
const CELLS_PER_NODE: usize = 4;
const FREE_CELLS: usize = 1000;

/// A port's node and offset, the latter as bits so that it can be hashed.
type PortKey = (usize, u32);

/// One row of the lane that leaves a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneKey {
    pub port: PortKey,
    pub row: usize,
}

/// One end of a piece of an edge. Offsets are from the cells' left sides.
#[derive(Clone, Copy)]
pub struct Link {
    pub other: usize,
    pub own_x: f32,
    pub other_x: f32,
}

/// A node, or one row of a lane.
#[derive(Default)]
pub struct Cell {
    pub row: usize,
    pub x: f32,
    pub width: f32,
    pub lane: Option<LaneKey>,
    pub above: SmallVec<[Link; 3]>,
    pub below: SmallVec<[Link; 2]>,
}

impl Cell {
    pub fn links(&self, side: Side) -> &[Link] {
        match side {
            Side::Above => &self.above,
            Side::Below => &self.below,
        }
    }

    pub fn gap_to(&self, other: &Cell) -> f32 {
        if self.lane.is_some() || other.lane.is_some() { LANE_GAP } else { NODE_GAP }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

pub struct Grid {
    /// The graph's nodes come first, under their own indices.
    pub cells: Vec<Cell>,
    /// The cells of each row, from left to right.
    pub rows: Vec<Vec<usize>>,
    lanes: IndexMap<PortKey, Range<usize>, FxBuildHasher>,
}

fn key(port: Port) -> PortKey {
    (port.node, port.x.to_bits())
}

impl Grid {
    pub fn new(graph: &Graph, node_rows: Vec<usize>) -> Grid {
        let node = |(&row, &width)| Cell { row, width, ..Cell::default() };
        let cells = node_rows.iter().zip(&graph.widths).map(node).collect();
        let rows = vec![Vec::new(); node_rows.iter().max().map_or(0, |last| last + 1)];
        let mut grid = Grid { cells, rows, lanes: IndexMap::default() };

        let skipped =
            |edge: &Edge| node_rows[edge.to.node].saturating_sub(node_rows[edge.from.node] + 1);
        let mut edges: Vec<&Edge> = graph.edges.iter().collect();
        edges.sort_by_key(|edge| skipped(edge));
        let mut lengths: IndexMap<PortKey, usize, FxBuildHasher> = IndexMap::default();
        let mut spare = FREE_CELLS + CELLS_PER_NODE * node_rows.len();
        for edge in edges {
            let length = lengths.entry(key(edge.from)).or_default();
            if let Some(left) = spare.checked_sub(skipped(edge) - *length) {
                (spare, *length) = (left, skipped(edge));
            }
        }
        for (port, length) in lengths {
            grid.add_lane(port, length);
        }
        for edge in &graph.edges {
            match grid.lane_cells(edge).last() {
                Some(node) => grid.link(Port { node, x: 0.0 }, edge.to),
                None if node_rows[edge.to.node] == node_rows[edge.from.node] + 1 => {
                    grid.link(edge.from, edge.to)
                }
                None => {}
            }
        }
        for (index, cell) in grid.cells.iter().enumerate() {
            grid.rows[cell.row].push(index);
        }
        grid
    }

    /// The cells that `edge` passes through; none if its lane is too short.
    pub fn lane_cells(&self, edge: &Edge) -> Range<usize> {
        let skipped =
            self.cells[edge.to.node].row.saturating_sub(self.cells[edge.from.node].row + 1);
        let lane = &self.lanes[&key(edge.from)];
        if skipped <= lane.len() { lane.start..lane.start + skipped } else { 0..0 }
    }

    /// Where `link` would have the left side of its own cell, to be vertical.
    pub fn pull(&self, link: &Link) -> f32 {
        self.cells[link.other].x + link.other_x - link.own_x
    }

    /// The rows in the order in which each follows its neighbour on `side`.
    pub fn sweep(&self, side: Side) -> Vec<usize> {
        let rows = 0..self.rows.len();
        if side == Side::Above { rows.collect() } else { rows.rev().collect() }
    }

    fn add_lane(&mut self, port: PortKey, length: usize) {
        let first = self.cells.len();
        let mut from = Port { node: port.0, x: f32::from_bits(port.1) };
        for _ in 0..length {
            let row = self.cells[from.node].row + 1;
            let to = Port { node: self.cells.len(), x: 0.0 };
            self.cells.push(Cell { row, lane: Some(LaneKey { port, row }), ..Cell::default() });
            self.link(from, to);
            from = to;
        }
        self.lanes.insert(port, first..first + length);
    }

    fn link(&mut self, from: Port, to: Port) {
        self.cells[from.node].below.push(Link { other: to.node, own_x: from.x, other_x: to.x });
        self.cells[to.node].above.push(Link { other: from.node, own_x: to.x, other_x: from.x });
    }
}
