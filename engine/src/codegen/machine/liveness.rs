//! Where each virtual register holds a value that is still needed.
//!
//! Instructions are numbered in layout order. Number n reads at position 2n and writes at 2n + 1,
//! so a register that it reads last may be the one that it writes.

use std::collections::BTreeMap;

use super::MachineFunction;
use crate::dag::{MachineBlockId, VReg};

/// Spans of positions that do not overlap: each start with its end, which is not in the span.
#[derive(Clone, Debug, Default)]
pub struct LiveRange(BTreeMap<usize, usize>);

impl LiveRange {
    pub fn spans(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    pub fn overlaps(&self, other: &LiveRange) -> bool {
        let (small, large) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        small.0.iter().any(|(&start, &end)| {
            large.0.range(..end).next_back().is_some_and(|(_, &earlier_end)| earlier_end > start)
        })
    }

    /// Takes in a range that does not overlap this one.
    pub fn absorb(&mut self, mut other: LiveRange) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.extend(other.0);
    }

    fn add(&mut self, start: usize, end: usize) {
        let longest = self.0.entry(start).or_insert(end);
        *longest = end.max(*longest);
    }
}

/// By `VReg`, for code without phis. Each read is followed backwards to the writes that reach it,
/// so the work is in proportion to the size of the ranges.
pub fn live_ranges(code: &MachineFunction) -> Vec<LiveRange> {
    live_ranges_of(code, |_| true)
}

/// The ranges of the registers that are not `wanted` are left empty.
pub fn live_ranges_of(code: &MachineFunction, wanted: impl Fn(&VReg) -> bool) -> Vec<LiveRange> {
    let mut spans = vec![0..0; code.block_limit()];
    let mut writes = vec![Vec::new(); code.register_limit()];
    let mut reads: Vec<Vec<(MachineBlockId, usize)>> = vec![Vec::new(); code.register_limit()];
    let mut position = 0;
    for &block in &code.layout {
        let start = position;
        for inst in &code[block].insts {
            for vreg in inst.virtual_inputs().filter(&wanted) {
                reads[vreg.index()].push((block, position + 1));
            }
            inst.virtual_defs()
                .filter(&wanted)
                .for_each(|vreg| writes[vreg.index()].push(position + 1));
            position += 2;
        }
        // An empty block needs a position too.
        position += 2;
        spans[block.index()] = start..position;
    }

    let predecessors = code.predecessors();
    let mut live_out = vec![usize::MAX; code.block_limit()];
    let trace = |(register, (mut pending, writes)): (usize, (Vec<(MachineBlockId, _)>, Vec<_>))| {
        let mut range = LiveRange(writes.iter().map(|&at| (at, at + 1)).collect());
        while let Some((block, end)) = pending.pop() {
            let start = spans[block.index()].start;
            let last_write = writes[..writes.partition_point(|&at| at < end)].last();
            if let Some(&at) = last_write.filter(|&&at| at >= start) {
                range.add(at, end);
                continue;
            }
            range.add(start, end);
            for &from in &predecessors[block.index()] {
                if std::mem::replace(&mut live_out[from.index()], register) != register {
                    pending.push((from, spans[from.index()].end));
                }
            }
        }
        range
    };
    reads.into_iter().zip(writes).enumerate().map(trace).collect()
}
