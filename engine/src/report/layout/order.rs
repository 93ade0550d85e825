//! Orders each row so that few edges cross.

use super::grid::{Grid, Link, Side};

const ROUNDS: usize = 4;

pub fn reduce_crossings(grid: &mut Grid) {
    order_by_operands(grid);
    let mut rank = vec![0.0; grid.cells.len()];
    (0..grid.rows.len()).for_each(|row| number(grid, row, &mut rank));
    let mut best = (crossings(grid, &rank), grid.rows.clone());
    for _ in 0..ROUNDS {
        if best.0 == 0 {
            break;
        }
        for side in [Side::Above, Side::Below] {
            for row in grid.sweep(side) {
                sort_row(grid, row, side, &mut rank);
            }
        }
        let count = crossings(grid, &rank);
        if count < best.0 {
            best = (count, grid.rows.clone());
        }
    }
    grid.rows = best.1;
}

/// Depth first from the last nodes, left operand first, which draws a tree without crossings.
fn order_by_operands(grid: &mut Grid) {
    let cells = &grid.cells;
    grid.rows.iter_mut().for_each(Vec::clear);
    let mut seen = vec![false; cells.len()];
    let mut pending: Vec<usize> =
        (0..cells.len()).rev().filter(|&cell| cells[cell].below.is_empty()).collect();
    while let Some(cell) = pending.pop() {
        if !std::mem::replace(&mut seen[cell], true) {
            grid.rows[cells[cell].row].push(cell);
            pending.extend(cells[cell].above.iter().rev().map(|link| link.other));
        }
    }
}

fn number(grid: &Grid, row: usize, rank: &mut [f32]) {
    for (place, &cell) in grid.rows[row].iter().enumerate() {
        rank[cell] = place as f32;
    }
}

/// The far end's place in its row. The fraction tells ports of one node apart.
fn far_rank(grid: &Grid, link: &Link, rank: &[f32]) -> f32 {
    rank[link.other] + link.other_x / (grid.cells[link.other].width + 1.0)
}

/// Sorts by the mean place of the neighbours on `side`. A cell with none stays where it is.
fn sort_row(grid: &mut Grid, row: usize, side: Side, rank: &mut [f32]) {
    let (mut slots, mut movable) = (Vec::new(), Vec::new());
    for (slot, &cell) in grid.rows[row].iter().enumerate() {
        let links = grid.cells[cell].links(side);
        if !links.is_empty() {
            let sum: f32 = links.iter().map(|link| far_rank(grid, link, rank)).sum();
            slots.push(slot);
            movable.push((sum / links.len() as f32, cell));
        }
    }
    movable.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (slot, (_, cell)) in slots.into_iter().zip(movable) {
        grid.rows[row][slot] = cell;
    }
    number(grid, row, rank);
}

/// Two pieces cross if their upper ends are in one order and their lower ends in the other.
fn crossings(grid: &Grid, rank: &[f32]) -> usize {
    let (mut ends, mut scratch) = (Vec::new(), Vec::new());
    let between = |row: &Vec<usize>| {
        ends.clear();
        for &cell in row {
            ends.extend(grid.cells[cell].above.iter().map(|link| far_rank(grid, link, rank)));
        }
        inversions(&mut ends, &mut scratch)
    };
    grid.rows.iter().map(between).sum()
}

/// Counts them by merge sort.
fn inversions(values: &mut [f32], scratch: &mut Vec<f32>) -> usize {
    if values.is_sorted() {
        return 0;
    }
    let (left, right) = values.split_at_mut(values.len() / 2);
    let mut count = inversions(left, scratch) + inversions(right, scratch);
    scratch.clear();
    let mut taken = 0;
    for &value in right.iter() {
        while taken < left.len() && left[taken] <= value {
            scratch.push(left[taken]);
            taken += 1;
        }
        count += left.len() - taken;
        scratch.push(value);
    }
    scratch.extend(&left[taken..]);
    values.copy_from_slice(scratch);
    count
}
