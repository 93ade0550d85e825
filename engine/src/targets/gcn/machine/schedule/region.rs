//! A run of instructions that may change places, and what has to stay in order within it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pressure::{Lifetimes, Pressure};
use crate::codegen::machine::{MachineInst, MachineOp};
use crate::dag::{AccessFlags, Register};
use crate::patterns::InstructionFlags as Is;
use crate::patterns::contract::gcn::Format;
use crate::targets::gcn::machine::isa::Isa;
use crate::targets::gcn::machine::latency::Latencies;
use crate::targets::gcn::space;

/// Whether nothing may move past the instruction.
pub fn is_boundary(isa: &Isa, inst: &MachineInst) -> bool {
    let is_fixed_vgpr = |register| matches!(register, Register::Numbered { file: 'v' | 'a', .. });
    inst.op == MachineOp::Phi
        || isa.has(inst, Is::SIDE_EFFECTS | Is::CALL | Is::TERMINATOR)
        || matches!(isa.format(inst), Some(Format::Pseudo | Format::EXP))
        || inst.memory.as_ref().is_some_and(|access| !access.is_simple())
        || inst.defs().contains(&isa.exec())
        || inst.operands.iter().filter_map(|it| it.register()).any(is_fixed_vgpr)
}

/// One instruction. Values are numbered within the region.
#[derive(Default)]
pub struct Step {
    /// The steps that must come first, each with how much earlier its result should be started.
    pub needs: SmallVec<[(usize, u32); 4]>,
    /// How many entries of other steps' `needs` name it.
    pub users: usize,
    pub reads: SmallVec<[usize; 3]>,
    pub writes: SmallVec<[usize; 2]>,
    pub latency: u32,
    pub is_load: bool,
}

pub struct Region {
    pub steps: Vec<Step>,
    /// These two are by value.
    pub sizes: Vec<Pressure>,
    pub is_needed_later: Vec<bool>,
    pub at_end: Pressure,
}

/// The accesses so far to one kind of memory.
#[derive(Default)]
struct Accesses {
    last_store: Option<usize>,
    loads_since: Vec<usize>,
}

impl Region {
    /// `end` is the place after the last of `insts`.
    pub fn new(isa: &Isa, insts: &[MachineInst], lifetimes: &Lifetimes, end: usize) -> Self {
        let latencies = Latencies::of(isa);
        let mut region = Self {
            steps: Vec::with_capacity(insts.len()),
            sizes: Vec::new(),
            is_needed_later: Vec::new(),
            at_end: lifetimes.before(end),
        };
        // For each virtual register, its number here and the step that writes it.
        let mut values = FxHashMap::default();
        let (mut last_with_fixed_register, mut memories) = (None, <[Accesses; 2]>::default());
        for (index, inst) in insts.iter().enumerate() {
            let latency = latencies.of_instruction(isa, inst);
            let mut step =
                Step { latency, is_load: isa.has(inst, Is::MAY_LOAD), ..Step::default() };
            for (position, operand) in inst.operands.iter().enumerate() {
                let Some(vreg) = operand.vreg() else { continue };
                let is_written = position < inst.def_count;
                let &mut (value, writer) = values.entry(vreg).or_insert_with(|| {
                    region.sizes.push(lifetimes.size(vreg));
                    region.is_needed_later.push(lifetimes.is_needed_from(vreg, end));
                    (region.sizes.len() - 1, is_written.then_some(index))
                });
                if is_written {
                    step.writes.push(value);
                } else if !step.reads.contains(&value) {
                    step.reads.push(value);
                    step.needs.extend(writer.map(|writer| (writer, region.steps[writer].latency)));
                }
            }
            if has_fixed_register(isa, inst) {
                step.needs.extend(last_with_fixed_register.replace(index).map(|it| (it, 0)));
            }
            for (memory, _) in memories.iter_mut().zip(touches(isa, inst)).filter(|it| it.1) {
                step.needs.extend(memory.last_store.map(|store| (store, 0)));
                if isa.has(inst, Is::MAY_STORE) {
                    step.needs.extend(memory.loads_since.drain(..).map(|load| (load, 0)));
                    memory.last_store = Some(index);
                } else {
                    memory.loads_since.push(index);
                }
            }
            step.needs.iter().for_each(|&(earlier, _)| region.steps[earlier].users += 1);
            region.steps.push(step);
        }
        region
    }
}

/// Such as SCC, VCC or M0. These instructions simply keep their order among themselves.
fn has_fixed_register(isa: &Isa, inst: &MachineInst) -> bool {
    let is_fixed = |register| !matches!(register, Register::Virtual(_));
    inst.operands.iter().filter_map(|it| it.register()).any(is_fixed)
        || isa
            .info(inst)
            .is_some_and(|it| !it.implicit_defs.is_empty() || !it.implicit_uses.is_empty())
}

/// Whether it may touch the LDS, and whether any other memory that can change.
fn touches(isa: &Isa, inst: &MachineInst) -> [bool; 2] {
    let only_loads = !isa.has(inst, Is::MAY_STORE);
    match inst.memory.as_deref() {
        _ if only_loads && !isa.has(inst, Is::MAY_LOAD) => [false, false],
        Some(access) if only_loads && access.flags.contains(AccessFlags::INVARIANT) => {
            [false, false]
        }
        // One that also loads may copy from one memory to the other.
        _ if !only_loads && isa.has(inst, Is::MAY_LOAD) => [true, true],
        Some(access) if access.address_space == space::LOCAL => [true, false],
        Some(access) if access.address_space != space::FLAT => [false, true],
        _ => [true, true],
    }
}
