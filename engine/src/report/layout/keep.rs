//! Places a graph that has changed a little, without moving what was there before.

use super::grid::{Grid, LaneKey, Side};
use super::{LANE_GAP, Layout};

/// Less than any gap of a fresh layout, so that a cell always fits its former place.
const CLEARANCE: f32 = LANE_GAP - 2.0;

pub fn fill_gaps(grid: &mut Grid, earlier: &Layout, former: &[Option<usize>]) {
    let mut filler = Filler {
        taken: vec![Vec::new(); grid.rows.len()],
        placed: vec![false; grid.cells.len()],
        grid,
    };
    // Nodes that keep their row have the first claim.
    for keeps_row in [true, false] {
        for (node, former) in former.iter().enumerate() {
            if let Some(former) = *former
                && (earlier.rows[former] == filler.grid.cells[node].row) == keeps_row
            {
                filler.put(node, earlier.corners[former].x);
            }
        }
    }
    for row in filler.grid.sweep(Side::Below) {
        for cell in filler.grid.rows[row].clone() {
            if cell < former.len() && !filler.placed[cell] {
                let x = filler.near_neighbours(cell);
                filler.put(cell, x);
            }
        }
    }
    // Lanes are numbered from the top down, so the cell above each is already placed.
    for cell in former.len()..filler.grid.cells.len() {
        let as_before = filler.grid.cells[cell].lane.and_then(|LaneKey { port, row }| {
            earlier.lanes.get(&LaneKey { port: (former[port.0]?, port.1), row }).copied()
        });
        let x = as_before.unwrap_or_else(|| filler.grid.pull(&filler.grid.cells[cell].above[0]));
        filler.put(cell, x);
    }
}

struct Filler<'a> {
    grid: &'a mut Grid,
    /// The left and right ends of what each row holds, in order.
    taken: Vec<Vec<(f32, f32)>>,
    placed: Vec<bool>,
}

impl Filler<'_> {
    /// Under the placed operands and over the placed users.
    fn near_neighbours(&self, index: usize) -> f32 {
        let cell = &self.grid.cells[index];
        let links = cell.above.iter().chain(&cell.below).filter(|link| self.placed[link.other]);
        let pulls: Vec<f32> = links.map(|link| self.grid.pull(link)).collect();
        (pulls.iter().sum::<f32>() / pulls.len().max(1) as f32).round()
    }

    /// Into the free place of its row that is nearest to `wanted`.
    fn put(&mut self, index: usize, wanted: f32) {
        let cell = &mut self.grid.cells[index];
        let taken = &mut self.taken[cell.row];
        let within = |gap: usize| {
            let low = gap.checked_sub(1).map_or(f32::MIN, |left| taken[left].1 + CLEARANCE);
            let high = taken.get(gap).map_or(f32::MAX, |right| right.0 - CLEARANCE - cell.width);
            (low <= high).then(|| (gap, wanted.clamp(low, high)))
        };
        let here = taken.partition_point(|span| span.0 <= wanted);
        let nearest = [(0..here).rev().find_map(within), (here..=taken.len()).find_map(within)];
        let distance = |place: &(usize, f32)| (place.1 - wanted).abs();
        let nearest =
            nearest.into_iter().flatten().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (gap, x) = nearest.expect("there is always room at the right end");
        taken.insert(gap, (x, x + cell.width));
        cell.x = x;
        self.placed[index] = true;
    }
}
