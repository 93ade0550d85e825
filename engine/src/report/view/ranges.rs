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
    /// By point. A tuple counts once for each of its registers.
    pub in_use: Vec<u32>,
    pub peak: u32,
    /// Indices into [`FunctionView::registers`], each with how many registers it takes.
    pub(super) members: Vec<(usize, u32)>,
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
        let mut changes: BTreeMap<String, Vec<i64>> = BTreeMap::new();
        let mut members: BTreeMap<String, Vec<(usize, u32)>> = BTreeMap::new();
        for (index, (register, spans)) in self.registers.iter().zip(&spans).enumerate() {
            let (name, count) = match last.code[register.id].assigned {
                Some(Register::Numbered { file, count, .. }) => {
                    (format!("{}GPR", file.to_ascii_uppercase()), count)
                }
                Some(_) => continue,
                None => (register.class.to_owned(), 1),
            };
            members.entry(name.clone()).or_default().push((index, count.into()));
            let changes = changes.entry(name).or_insert_with(|| vec![0; 2 * slots.len() + 1]);
            for span in spans {
                changes[span.start] += i64::from(count);
                changes[span.end] -= i64::from(count);
            }
        }
        let pressure =
            changes.into_iter().zip(members.into_values()).map(|((name, changes), members)| {
                let totals = changes.into_iter().scan(0, |total, change| {
                    *total += change;
                    Some(*total as u32)
                });
                let in_use: Vec<u32> = totals.take(2 * slots.len()).collect();
                Pressure { name, peak: in_use.iter().copied().max().unwrap_or(0), in_use, members }
            });
        LiveRanges { pressure: pressure.collect(), slots, spans }
    }
}
