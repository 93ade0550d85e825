//! gfx12's vector unit keeps a copy of each pair of SGPRs that it has read, and a later write of such
//! a pair is not forwarded: LLVM's `AMDGPUWaitSGPRHazards`. The hazard has no length, as the pair may
//! have been read at any time before, so it is a forward analysis and not a row of the tables.
//!
//! The state at a block's start is the union of what its predecessors leave. That only grows, so
//! repeating until nothing changes ends.

use super::step::{Registers, SGPRS, Step, VCC_PAIR};
use super::{AluCounters, wait_for};
use crate::codegen::FunctionContext;
use crate::dag::MachineBlockId;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Query, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::machine::editor::edit_block;
use crate::targets::gcn::machine::isa::Isa;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// A set of SGPRs, by their numbers.
type Sgprs = u128;

const LOW_HALVES: Sgprs = Sgprs::MAX / 3;
const VCC: Sgprs = 3 << VCC_PAIR.start;
const COUNTERS: [AluCounters; 3] =
    [AluCounters::SCALAR_WRITES, AluCounters::SGPR_WRITES, AluCounters::VCC_WRITES];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct State {
    cached: Sgprs,
    /// The writes of cached SGPRs that each of [`COUNTERS`] may still count.
    under_way: [Sgprs; 3],
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    if isa.generation < 12 || isa.env.has(Query::hasGFX1250Insts) {
        return Ok(());
    }
    let mut at_start = vec![State::default(); fx.machine.block_limit()];
    if fx.state.get::<FunctionState>().kind == FunctionKind::Callable {
        at_start[layout[0].index()].cached = Sgprs::MAX;
    }
    let steps_of = |&block: &MachineBlockId| -> Vec<Step> {
        fx.machine[block].insts.iter().map(|inst| Step::new(&isa, inst.clone())).collect()
    };
    let blocks: Vec<Vec<Step>> = layout.iter().map(steps_of).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (&block, steps) in layout.iter().zip(&blocks) {
            let mut state = at_start[block.index()];
            for step in steps {
                state.pass(step);
            }
            for successor in &fx.machine[block].successors {
                has_grown |= at_start[successor.index()].include(state);
            }
        }
    }
    for (&block, steps) in layout.iter().zip(blocks) {
        let mut state = at_start[block.index()];
        edit_block(fx, block, |editor, _| {
            for step in steps {
                editor.origin = step.inst.origin;
                let needed = state.pass(&step);
                if !needed.is_empty() {
                    wait_for(editor, needed);
                }
                editor.push(step.inst);
            }
        });
    }
    Ok(())
}

impl State {
    /// Says whether that added anything.
    fn include(&mut self, other: State) -> bool {
        let before = *self;
        self.cached |= other.cached;
        self.under_way = std::array::from_fn(|at| self.under_way[at] | other.under_way[at]);
        *self != before
    }

    /// Moves past `step`, and returns what must be waited for before it.
    fn pass(&mut self, step: &Step) -> AluCounters {
        // These wait for all writes by themselves.
        if step.is(Format::SMEM) || step.is(Format::MUBUF) {
            self.under_way = Default::default();
            return AluCounters::empty();
        }
        // The code on the other side of a call or return cannot know what is under way.
        let leaves = step.has(InstructionFlags::CALL | InstructionFlags::RETURN)
            && !step.has_role(Role::S_ENDPGM);
        let reads = match leaves {
            true => Sgprs::MAX,
            false if step.is_access() => 0,
            false => sgprs(&step.reads),
        };
        let mut needed = AluCounters::empty();
        for (counter, under_way) in COUNTERS.into_iter().zip(&mut self.under_way) {
            // The scalar unit does wait for the vector unit's results.
            let is_checked = counter != AluCounters::SCALAR_WRITES && !step.is_valu() && !leaves;
            let must_wait = *under_way & reads != 0 && !is_checked;
            needed.set(counter, must_wait);
            if must_wait || step.waits_for(counter) {
                *under_way = 0;
            }
        }
        if step.is_valu() || step.has(InstructionFlags::CALL) {
            let low_halves = (reads | reads >> 1) & LOW_HALVES;
            self.cached |= low_halves | low_halves << 1;
        }
        let written = sgprs(&step.writes) & self.cached;
        let [by_scalar, by_vector, vcc_by_vector] = &mut self.under_way;
        if step.is_valu() {
            *by_vector |= written & !VCC;
            *vcc_by_vector |= written & VCC;
        } else {
            *by_scalar |= written;
        }
        needed
    }
}

/// The halves of VCC count as one.
fn sgprs(registers: &Registers) -> Sgprs {
    let numbers = registers.ranges().iter().cloned().flatten().filter(|it| SGPRS.contains(it));
    numbers.fold(0, |set, number| set | if VCC_PAIR.contains(&number) { VCC } else { 1 << number })
}
