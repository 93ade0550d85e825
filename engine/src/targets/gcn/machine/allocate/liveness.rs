//! When each single register is needed, and for which value.
//!
//! Instruction `i` reads at time `2i` and writes at `2i + 1`, so its result may take the place of
//! an input that dies there.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::crossings::{self, Crossings, Mention};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::{Register, VReg};
use crate::patterns::InstructionFlags;
use crate::targets::gcn::machine::isa::Isa;

/// The register files, and how many units each has room for.
pub const FILES: [char; 3] = ['s', 'v', 'a'];
const FILE_SIZE: usize = 256;
pub const PHYSICAL_UNITS: usize = FILES.len() * FILE_SIZE;

pub fn physical_unit(file: char, number: u16) -> usize {
    FILES.iter().position(|&known| known == file).unwrap_or(0) * FILE_SIZE
        + usize::from(number).min(FILE_SIZE - 1)
}

/// The stretches of time in which one register is taken: from each start, the end and the value.
#[derive(Clone, Debug, Default)]
pub struct Stretches(BTreeMap<u32, (u32, u32)>);

impl Stretches {
    /// The start, the end and the value of each.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        self.0.iter().map(|(&start, &(end, value))| (start, end, value))
    }

    pub fn overlapping(&self, start: u32, end: u32) -> impl Iterator<Item = (u32, u32, u32)> {
        let earlier = self.0.range(..end).rev().map(|(&start, &(end, value))| (start, end, value));
        earlier.take_while(move |&(_, end, _)| end > start)
    }

    pub fn conflicts(&self, other: &Stretches) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|(&start, &(end, value))| {
            many.overlapping(start, end).any(|(.., held)| held != value)
        })
    }

    /// The two must not conflict.
    pub fn include(&mut self, other: &Stretches) {
        other.iter().for_each(|(start, end, value)| self.add(start, end, value));
    }

    pub fn add(&mut self, mut start: u32, mut end: u32, value: u32) {
        loop {
            let Some((from, to, _)) = self.overlapping(start, end).next() else { break };
            self.0.remove(&from);
            (start, end) = (start.min(from), end.max(to));
        }
        self.0.insert(start, (end, value));
    }

    pub fn remove(&mut self, start: u32) {
        self.0.remove(&start);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn duration(&self) -> u32 {
        self.0.iter().map(|(start, (end, _))| end - start).sum()
    }

    pub fn extent(&self) -> Option<Range<u32>> {
        Some(*self.0.first_key_value()?.0..self.0.last_key_value()?.1.0)
    }

    /// Whether the value is needed both before and after one of the instructions that read at `times`.
    pub fn spans_any(&self, times: &[u32]) -> bool {
        self.0.iter().any(|(&start, &(end, _))| {
            times
                .get(times.partition_point(|&time| time < start))
                .is_some_and(|time| time + 1 < end)
        })
    }
}

/// A *unit* is one physical register, or one register of a virtual tuple.
pub struct Liveness {
    first_unit: Vec<usize>,
    pub stretches: Vec<Stretches>,
    /// When each call reads its arguments.
    pub calls: Vec<u32>,
}

/// A stretch that may still grow.
#[derive(Clone, Copy)]
struct Open {
    start: u32,
    end: u32,
    value: u32,
}

impl Liveness {
    pub fn new(isa: &Isa, code: &MachineFunction) -> Self {
        let mut first_unit = vec![PHYSICAL_UNITS];
        for vreg in (0..code.register_limit()).map(VReg::new) {
            first_unit
                .push(first_unit[vreg.index()] + usize::from(isa.class_dwords(code[vreg].class)));
        }
        let stretches = vec![Stretches::default(); first_unit[code.register_limit()]];
        let mut liveness = Self { first_unit, stretches, calls: Vec::new() };
        let crossings = liveness.crossings(code);
        liveness.measure(isa, code, &crossings);
        liveness
    }

    pub fn units(&self, operand: &Operand) -> Range<usize> {
        match *operand {
            Operand::Register(Register::Virtual(vreg), part) => {
                let (first, end) =
                    (self.first_unit[vreg.index()], self.first_unit[vreg.index() + 1]);
                let start = first + part.map_or(0, |part| usize::from(part.offset / 32));
                start..part.map_or(end, |part| end.min(start + usize::from(part.size.div_ceil(32))))
            }
            Operand::Register(Register::Numbered { file, first, count }, _) => {
                physical_unit(file, first)..physical_unit(file, first + count - 1) + 1
            }
            _ => 0..0,
        }
    }

    fn units_of<'s>(&'s self, operands: &'s [Operand]) -> impl Iterator<Item = usize> {
        operands.iter().flat_map(|operand| self.units(operand))
    }

    /// One for each block of the layout.
    fn crossings(&self, code: &MachineFunction) -> Vec<Crossings> {
        let mut mentions = Vec::new();
        for (position, &block) in code.layout.iter().enumerate() {
            for inst in &code[block].insts {
                let reads = self.units_of(inst.inputs()).map(|unit| (unit, false));
                let all = reads.chain(self.units_of(inst.defs()).map(|unit| (unit, true)));
                let all = all.filter(|&(unit, _)| unit >= PHYSICAL_UNITS);
                mentions.extend(all.map(|(unit, is_write)| Mention { unit, position, is_write }));
            }
        }
        crossings::find(code, mentions)
    }

    fn measure(&mut self, isa: &Isa, code: &MachineFunction, crossings: &[Crossings]) {
        let mut definitions = vec![0u32; self.stretches.len()];
        code.instructions()
            .flat_map(|inst| self.units_of(inst.defs()))
            .for_each(|unit| definitions[unit] += 1);
        // A unit with one definition holds the same value wherever it is needed.
        let mut only_value: Vec<Option<u32>> = vec![None; self.stretches.len()];
        let mut values = 0u32..;
        let mut new_value = || values.next().unwrap_or_default();
        let ends = code.layout.iter().scan(0, |time, &block| {
            *time += 2 + 2 * code[block].insts.len() as u32;
            Some(*time)
        });
        let ends: Vec<u32> = ends.collect();
        let mut time = 0;
        for (&block, crossings) in code.layout.iter().zip(crossings) {
            for &(unit, last) in &crossings.passing {
                let value = only_value[unit].unwrap_or_else(&mut new_value);
                self.close(unit, Open { start: time, end: ends[last], value });
            }
            let mut open: FxHashMap<usize, Open> = FxHashMap::default();
            for &unit in &crossings.entering {
                open.insert(
                    unit,
                    Open {
                        start: time,
                        end: time + 1,
                        value: only_value[unit].unwrap_or_else(&mut new_value),
                    },
                );
            }
            // What a physical register holds unannounced came with the block or from a call.
            let mut arrival = time;
            // A call ends these, and must not have to search all that is open for them.
            let mut physical = Vec::new();
            time += 2;
            for inst in &code[block].insts {
                for unit in self.units_of(inst.inputs()) {
                    physical.extend((unit < PHYSICAL_UNITS).then_some(unit));
                    open.entry(unit)
                        .or_insert_with(|| Open { start: arrival, end: 0, value: new_value() })
                        .end = time + 1;
                }
                if isa.has(inst, InstructionFlags::CALL) {
                    self.calls.push(time);
                    arrival = time + 1;
                    for unit in physical.drain(..) {
                        if let Some(stretch) = open.remove(&unit) {
                            self.close(unit, stretch);
                        }
                    }
                }
                let copied =
                    if inst.op == MachineOp::Copy { self.units(&inst.operands[1]) } else { 0..0 };
                let copied: Vec<u32> = copied.map(|unit| open[&unit].value).collect();
                for (index, def) in inst.defs().iter().enumerate() {
                    let start = time + u32::from(!is_early(isa, inst, index));
                    for (position, unit) in self.units(def).enumerate() {
                        physical.extend((unit < PHYSICAL_UNITS).then_some(unit));
                        let value = copied.get(position).copied().unwrap_or_else(&mut new_value);
                        only_value[unit] = (definitions[unit] == 1).then_some(value);
                        if let Some(old) = open.insert(unit, Open { start, end: time + 2, value }) {
                            self.close(unit, Open { end: old.end.min(start), ..old });
                        }
                    }
                }
                time += 2;
            }
            for unit in &crossings.leaving {
                open.entry(*unit).and_modify(|stretch| stretch.end = time);
            }
            open.into_iter().for_each(|(unit, stretch)| self.close(unit, stretch));
        }
    }

    fn close(&mut self, unit: usize, Open { start, end, value }: Open) {
        if start < end {
            self.stretches[unit].0.insert(start, (end, value));
        }
    }
}

/// Whether a result may be written before the inputs are all read.
fn is_early(isa: &Isa, inst: &MachineInst, output: usize) -> bool {
    match &inst.op {
        MachineOp::InlineAsm(asm) => asm.constraints.contains('&'),
        _ => isa.info(inst).is_some_and(|info| info.operands[output].early_clobber),
    }
}
