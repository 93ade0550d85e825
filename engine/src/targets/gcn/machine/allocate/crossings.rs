//! Which units are needed across the borders of blocks.
//!
//! Each read is followed backward until a write is met. Deeply nested branches keep many masks alive
//! through many blocks that never mention them, so a run of such blocks is crossed in one step and
//! reported as a whole. Blocks go by their *position* in the layout.

use crate::codegen::machine::MachineFunction;

/// A read or a write of a unit.
pub struct Mention {
    pub unit: usize,
    pub position: usize,
    pub is_write: bool,
}

/// Of one block.
#[derive(Clone, Default)]
pub struct Crossings {
    /// The units that the block mentions, and that are needed at its start.
    pub entering: Vec<usize>,
    /// The units that the block mentions, and that are needed at its end.
    pub leaving: Vec<usize>,
    /// The units that only pass through a run of blocks from this one on, each with the last block.
    pub passing: Vec<(usize, usize)>,
}

/// For each fact about a block, the unit for which it was last found to hold. Nothing then has to
/// be cleared from one unit to the next.
#[derive(Clone, Default)]
struct Marks {
    mentions: Option<usize>,
    writes: Option<usize>,
    needs: Option<usize>,
}

/// `mentions` are in the order of the code.
pub fn find(code: &MachineFunction, mut mentions: Vec<Mention>) -> Vec<Crossings> {
    let predecessors = predecessors(code);
    let heads = region_heads(&predecessors);
    let mut found = vec![Crossings::default(); code.layout.len()];
    let mut marks = vec![Marks::default(); code.layout.len()];
    let (mut waiting, mut passed) = (Vec::new(), Vec::new());

    mentions.sort_by_key(|mention| mention.unit);
    for own in mentions.chunk_by(|one, other| one.unit == other.unit) {
        let (unit, mark) = (own[0].unit, Some(own[0].unit));
        for &Mention { position, is_write, .. } in own {
            marks[position].mentions = mark;
            if is_write {
                marks[position].writes = mark;
            } else if marks[position].writes != mark {
                waiting.push(position);
            }
        }

        let next_mention =
            |after| own.get(own.partition_point(|it| it.position <= after)).map(|it| it.position);
        while let Some(position) = waiting.pop() {
            if marks[position].needs.replace(unit) == mark {
                continue;
            }
            let mut earlier = &predecessors[position][..];
            if marks[position].mentions == mark {
                found[position].entering.push(unit);
            } else if let Some(head) = &heads[position]
                && next_mention(*head).is_none_or(|at| at > position)
            {
                passed.push((head + 1, position));
                earlier = std::slice::from_ref(head);
            } else {
                passed.push((position, position));
            }
            for &before in earlier {
                if marks[before].mentions == mark {
                    found[before].leaving.push(unit);
                }
                if marks[before].writes != mark {
                    waiting.push(before);
                }
            }
        }

        passed.sort_unstable();
        let mut runs = passed.drain(..).peekable();
        while let Some((first, mut last)) = runs.next() {
            while let Some((_, end)) = runs.next_if(|&(start, _)| start <= last + 1) {
                last = last.max(end);
            }
            found[first].passing.push((unit, last));
        }
    }
    found
}

/// For each block that ends a region, the block just before the region. A region is a run of blocks
/// that is entered only from there, and all of which lead to its end, as an `if` does to its join.
fn region_heads(predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
    // Giving up on a long row of inner regions keeps this linear.
    const MOST_PARTS: usize = 16;
    let mut heads: Vec<Option<usize>> = Vec::new();
    for (end, sources) in predecessors.iter().enumerate() {
        let falls_into_end = sources.iter().max().is_some_and(|last| last + 1 == end);
        let head = sources.iter().copied().min().filter(|_| falls_into_end);
        let parts = || std::iter::successors(Some(end - 1), |&part| heads[part]).take(MOST_PARTS);
        heads.push(head.filter(|&head| parts().any(|part| part == head)));
    }
    heads
}

fn predecessors(code: &MachineFunction) -> Vec<Vec<usize>> {
    let mut positions = vec![0; code.block_limit()];
    code.layout.iter().enumerate().for_each(|(at, block)| positions[block.index()] = at);
    let by_block = code.predecessors();
    let of = |block: usize| by_block[block].iter().map(|it| positions[it.index()]).collect();
    code.layout.iter().map(|block| of(block.index())).collect()
}
