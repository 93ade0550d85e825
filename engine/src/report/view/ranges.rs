//! Where each virtual register is live, and how many registers are in use at each point.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{FunctionView, MachineInstId};
use crate::codegen::machine::live_ranges;
use crate::dag::Register;

/// Time runs in *points*, two for each slot: an instruction reads at the first and writes at the
/// second.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveRanges {
    /// The instructions just before allocation. `None` ends a block.
    pub slots: Vec<Option<MachineInstId>>,
    /// For each of [`FunctionView::registers`], the points at which it is live.
    pub spans: Vec<Vec<Range<usize>>>,
    pub pressure: Vec<Pressure>,
}

/// Of one register file, or of one class where registers stay virtual.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    pub name: String,
    /// By point. A tuple counts once for each of its registers, and a shared register once.
    pub in_use: Vec<u32>,
    pub peak: u32,
    /// Indices into [`FunctionView::registers`], each with the numbers of the registers it takes.
    pub(super) members: Vec<(usize, Range<usize>)>,
}

impl FunctionView {
    pub fn live_ranges(&self) -> LiveRanges {
        let (Some(code), Some(last)) = (self.virtual_code(), self.trace().stages.last()) else {
            return LiveRanges::default();
        };
        let blocks = code
            .layout
            .iter()
            .map(|&block| code[block].insts.iter().map(|inst| inst.id).chain([None]));
        let slots: Vec<_> = blocks.flatten().collect();
        let ranges = live_ranges(code);
        let spans: Vec<Vec<_>> = self
            .registers
            .iter()
            .map(|register| ranges[register.id.index()].spans().collect())
            .collect();
        let mut members: BTreeMap<String, Vec<(usize, Range<usize>)>> = BTreeMap::new();
        for (index, register) in self.registers.iter().enumerate() {
            let (name, numbers) = match last.outline[register.id].assigned {
                Some(Register::Numbered { file, first, count }) => {
                    let (first, count) = (usize::from(first), usize::from(count));
                    (format!("{}GPR", file.to_ascii_uppercase()), first..first + count)
                }
                Some(_) => continue,
                None => (register.class.to_owned(), index..index + 1),
            };
            members.entry(name).or_default().push((index, numbers));
        }
        let pressure = members.into_iter().map(|(name, members)| {
            let in_use = count_in_use(&members, &spans, 2 * slots.len());
            Pressure { name, peak: in_use.iter().copied().max().unwrap_or(0), in_use, members }
        });
        LiveRanges { pressure: pressure.collect(), slots, spans }
    }
}

/// A tuple and a part of it can be live at once in the same register, which then counts once.
fn count_in_use(
    members: &[(usize, Range<usize>)],
    spans: &[Vec<Range<usize>>],
    points: usize,
) -> Vec<u32> {
    let mut by_number: BTreeMap<usize, Vec<&Range<usize>>> = BTreeMap::new();
    for (index, numbers) in members {
        for number in numbers.clone() {
            by_number.entry(number).or_default().extend(&spans[*index]);
        }
    }
    let mut changes = vec![0_i64; points + 1];
    for mut own in by_number.into_values() {
        own.sort_by_key(|span| span.start);
        let mut counted_to = 0;
        for span in own {
            changes[span.start.max(counted_to)] += 1;
            counted_to = span.end.max(counted_to);
            changes[counted_to] -= 1;
        }
    }
    let totals = changes.into_iter().scan(0_i64, |total, change| {
        *total += change;
        Some(*total as u32)
    });
    totals.take(points).collect()
}

#[cfg(test)]
mod tests {
    use super::count_in_use;

    #[test]
    fn a_register_that_a_tuple_shares_with_its_part_counts_once() {
        let members = [(0, 0..2), (1, 0..1), (2, 2..3)];
        let spans = [vec![0..1, 1..3], vec![1..2, 2..5], vec![2..3, 5..6]];
        assert_eq!(count_in_use(&members, &spans, 6), [2, 2, 3, 1, 1, 1]);
    }
}
