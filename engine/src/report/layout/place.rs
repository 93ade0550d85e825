//! Moves the cells of each row, in their order, to where their edges are most nearly vertical.

use super::grid::{Grid, Side};

const ROUNDS: usize = 6;
/// How much more a kink within a lane counts than a slanted edge between nodes.
const LANE_WEIGHT: f32 = 4.0;

pub fn straighten(grid: &mut Grid) {
    for row in grid.sweep(Side::Below) {
        fit_row(grid, row, &[Side::Below]);
    }
    for round in 0..ROUNDS {
        for side in [Side::Above, Side::Below] {
            let sides = if round < 2 { &[side][..] } else { &[Side::Above, Side::Below] };
            for row in grid.sweep(side) {
                fit_row(grid, row, sides);
            }
        }
    }
    for row in grid.sweep(Side::Above) {
        align_with_only_operand(grid, row);
    }
    let left = grid.cells.iter().map(|cell| cell.x).fold(f32::INFINITY, f32::min);
    grid.cells.iter_mut().for_each(|cell| cell.x -= left);
}

/// Neighbours that touch, and so move as one.
struct Run {
    end: usize,
    weight: f32,
    shift: f32,
}

/// The least-squares placement that keeps order and gaps. With the row packed tight, each cell's
/// shift to the right may not be less than its left neighbour's: an isotonic regression, solved by
/// pooling neighbours that violate it.
fn fit_row(grid: &mut Grid, row: usize, sides: &[Side]) {
    let mut packed: Vec<f32> = Vec::with_capacity(grid.rows[row].len());
    let mut runs: Vec<Run> = Vec::new();
    for (place, &index) in grid.rows[row].iter().enumerate() {
        let cell = &grid.cells[index];
        packed.push(place.checked_sub(1).map_or(0.0, |before| {
            let left = &grid.cells[grid.rows[row][before]];
            packed[before] + left.width + left.gap_to(cell)
        }));
        // A cell that nothing pulls has a slight wish to stay.
        let (mut weight, mut sum) = (0.001, 0.001 * cell.x);
        for link in sides.iter().flat_map(|&side| cell.links(side)) {
            let is_lane = cell.lane.is_some() && grid.cells[link.other].lane.is_some();
            let strength = if is_lane { LANE_WEIGHT } else { 1.0 };
            weight += strength;
            sum += strength * grid.pull(link);
        }
        let mut run = Run { end: place + 1, weight, shift: sum / weight - packed[place] };
        while let Some(left) = runs.pop_if(|left| left.shift > run.shift) {
            let weight = left.weight + run.weight;
            run = Run {
                weight,
                shift: (left.weight * left.shift + run.weight * run.shift) / weight,
                ..run
            };
        }
        runs.push(run);
    }
    let mut start = 0;
    for run in runs {
        for (&cell, packed) in grid.rows[row][start..run.end].iter().zip(&packed[start..]) {
            grid.cells[cell].x = (packed + run.shift).round();
        }
        start = run.end;
    }
}

/// Least squares leaves every lane slightly bent. Where there is room, this makes it straight.
fn align_with_only_operand(grid: &mut Grid, row: usize) {
    let count = grid.rows[row].len();
    for place in (0..count).chain((0..count).rev()) {
        let at = |place: usize| grid.rows[row].get(place).map(|&cell| &grid.cells[cell]);
        let index = grid.rows[row][place];
        let cell = &grid.cells[index];
        let [link] = &cell.above[..] else { continue };
        let x = grid.pull(link);
        let is_near = (x - cell.x).abs() < if cell.lane.is_some() { 60.0 } else { 12.0 };
        let clears_left = place
            .checked_sub(1)
            .and_then(at)
            .is_none_or(|left| left.x + left.width + left.gap_to(cell) <= x);
        let clears_right =
            at(place + 1).is_none_or(|right| x + cell.width + cell.gap_to(right) <= right.x);
        if is_near && clears_left && clears_right {
            grid.cells[index].x = x;
        }
    }
}
