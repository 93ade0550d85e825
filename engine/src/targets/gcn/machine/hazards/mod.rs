//! Dependences that the hardware does not check: LLVM's `GCNHazardRecognizer`.
//!
//! Each kind is a row of a table. For every instruction that can be the second of a row, the code
//! before it is searched, along every way into its block, for a first that is still in effect. A cure
//! only adds instructions that end hazards or let them run out, so one visit of each block is enough.
//! A search ends because it enters no block twice in one state.

mod gcn;
mod matrix;
mod rdna;
mod sgpr_cache;
mod step;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
pub use sgpr_cache::run as wait_for_sgpr_writes;
use smallvec::{SmallVec, smallvec};
use step::Step;

use super::editor::{Editor, edit_block};
use super::isa::Isa;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand};
use crate::dag::MachineBlockId;
use crate::patterns::contract::gcn::{OpName, Reg, Role};
use crate::source::Diagnostic;

const TABLES: [&[Hazard]; 3] = [gcn::HAZARDS, matrix::HAZARDS, rdna::HAZARDS];

/// `s_nop` counts to this on every level.
const LONGEST_NOP: u8 = 8;
/// No row asks for more wait states.
const LONGEST_WAIT: u8 = 20;

/// A question about an earlier instruction and the second one of a hazard.
type Relation = fn(&Step, &Step) -> bool;

struct Hazard {
    what: &'static str,
    /// The function of `GCNHazardRecognizer` that states the rule.
    source: &'static str,
    chips: fn(&Isa) -> bool,
    first: fn(&Step) -> bool,
    second: fn(&Step) -> bool,
    /// What the two must have in common.
    link: Relation,
    /// What must lie between them for the hazard to arise, the latest first.
    via: &'static [Relation],
    lasts: Length,
    /// What ends it early by lying between.
    ended_by: Relation,
    cure: Cure,
}

/// What most rows have: a result is read too soon, and `s_nop` fills the gap.
const READ_TOO_SOON: Hazard = Hazard {
    what: "",
    source: "",
    chips: |_| false,
    first: |it| it.is_valu(),
    second: |it| it.is_valu(),
    link: |first, second| first.writes.meets(&second.reads),
    via: &[],
    lasts: Length::Unlimited,
    ended_by: |_, _| false,
    cure: Cure::Nop,
};

#[derive(Clone, Copy)]
enum Length {
    /// Each instruction is one wait state, and `s_nop N` is N + 1.
    WaitStates(u8),
    /// Wait states that depend on the two instructions.
    Computed(fn(&Isa, &Step, &Step) -> u8),
    VectorInstructions(u8),
    Unlimited,
    /// The second needs this many of its cure, whatever came before.
    Always(u8),
}

#[derive(Clone, Copy)]
enum Cure {
    Nop,
    VectorNop,
    Wait(AluCounters),
    /// A wait after the second, until it has written its SGPR.
    WaitAfter,
    WaitForStores,
    /// `s_mov_b32 null, 0`
    IdleScalarMove,
    /// Moves the first source of the second onto itself, as the hardware drops a `v_nop`.
    IdleVectorMove,
}

bitflags::bitflags! {
    /// The fields of `s_waitcnt_depctr`, which waits for each counter whose field is zero.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct AluCounters: u16 {
        /// `sa_sdst`
        const SCALAR_WRITES = 0x0001;
        /// `va_vcc`
        const VCC_WRITES = 0x0002;
        /// `vm_vsrc`
        const MEMORY_SOURCES = 0x001c;
        /// `va_sdst`
        const SGPR_WRITES = 0x0e00;
        /// `va_vdst`
        const VGPR_WRITES = 0xf000;
        /// `hold_cnt` and `va_ssrc`
        const OTHERS = 0x0180;
    }
}

impl AluCounters {
    pub fn operand(self) -> Operand {
        Operand::Int(self.complement().bits().into())
    }
}

/// For the machine IR: which row put this instruction here. The row's number follows the operands.
pub fn reason(isa: &Isa, inst: &MachineInst, index: usize) -> Option<String> {
    use Role::*;
    let cures = [S_NOP, V_NOP, S_WAITCNT_DEPCTR, S_WAITCNT_VSCNT, S_MOV_B32];
    let row = inst.operands[index]
        .int()
        .filter(|_| isa.role(inst).is_some_and(|it| cures.contains(&it)))?;
    let hazard = TABLES.into_iter().flatten().nth(usize::try_from(row).ok()?)?;
    Some(format!("/* {} ({}) */", hazard.what, hazard.source))
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    let mut flow = Flow {
        isa,
        predecessors: fx.machine.predecessors(),
        blocks: vec![Vec::new(); fx.machine.block_limit()],
    };
    for &block in &fx.machine.layout {
        let insts = fx.machine[block].insts.iter();
        flow.blocks[block.index()] = insts.map(|inst| Step::new(&isa, inst.clone())).collect();
    }
    let can_arise =
        |hazard: &Hazard| (hazard.chips)(&isa) && flow.blocks.iter().flatten().any(hazard.first);
    let rows = TABLES.into_iter().flatten().enumerate();
    let rows: Vec<(usize, &Hazard)> = rows.filter(|(_, hazard)| can_arise(hazard)).collect();
    for block in fx.machine.layout.clone() {
        flow.blocks[block.index()] = edit_block(fx, block, |editor, _| {
            let mut done = Vec::with_capacity(flow.blocks[block.index()].len());
            for step in &flow.blocks[block.index()] {
                editor.origin = step.inst.origin;
                let mut afterwards = Vec::new();
                let is_open =
                    |it: &Hazard| (it.second)(step) && flow.shortfall(it, block, &done, step) > 0;
                let mut open: Vec<_> = rows.iter().filter(|(_, it)| is_open(it)).collect();
                // The longest cure may do for the others too.
                open.sort_by_key(|(_, it)| Reverse(flow.shortfall(it, block, &done, step)));
                for &(row, hazard) in open {
                    let missing = flow.shortfall(hazard, block, &done, step);
                    let place = match hazard.cure {
                        Cure::WaitAfter => &mut afterwards,
                        _ => &mut done,
                    };
                    write_cure(editor, row, hazard, step, missing);
                    place.extend(editor.out.drain(..).map(|inst| Step::new(&isa, inst)));
                }
                done.push(step.clone());
                done.append(&mut afterwards);
            }
            editor.out = done.iter().map(|step| step.inst.clone()).collect();
            done
        });
    }
    Ok(())
}

struct Flow<'a> {
    isa: Isa<'a>,
    predecessors: Vec<Vec<MachineBlockId>>,
    blocks: Vec<Vec<Step<'a>>>,
}

/// What a search has passed on its way back from the second instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Passed {
    /// In the unit of the row's length.
    distance: u8,
    /// How many of the row's `via`.
    via: usize,
}

impl Flow<'_> {
    /// How much of its length the hazard still has to run at `second`, which follows `before`.
    fn shortfall(
        &self,
        hazard: &Hazard,
        block: MachineBlockId,
        before: &[Step],
        second: &Step,
    ) -> u8 {
        if let Length::Always(count) = hazard.lasts {
            return count;
        }
        let (mut worst, mut entered) = (0, FxHashSet::default());
        let mut ways: SmallVec<[_; 4]> = smallvec![(block, before, Passed::default())];
        while let Some((block, steps, passed)) = ways.pop() {
            let look = |passed, step| self.look_at(hazard, step, second, passed, &mut worst);
            let Some(passed) = steps.iter().rev().try_fold(passed, look) else { continue };
            for &from in &self.predecessors[block.index()] {
                if entered.insert((from, block, passed)) {
                    ways.push((from, self.run_on_the_way(from, block), passed));
                }
            }
        }
        worst
    }

    /// `None` once nothing earlier can matter.
    fn look_at(
        &self,
        hazard: &Hazard,
        step: &Step,
        second: &Step,
        mut passed: Passed,
        worst: &mut u8,
    ) -> Option<Passed> {
        let (horizon, advance) = match hazard.lasts {
            Length::WaitStates(length) => (length, step.wait_states()),
            Length::Computed(_) => (LONGEST_WAIT, step.wait_states()),
            Length::VectorInstructions(length) => (length, step.is_vector_instruction().into()),
            Length::Unlimited | Length::Always(_) => (1, 0),
        };
        match hazard.via.get(passed.via) {
            Some(is_next) => passed.via += usize::from(is_next(step, second)),
            None if (hazard.first)(step) && (hazard.link)(step, second) => {
                let length = match hazard.lasts {
                    Length::Computed(length) => length(&self.isa, step, second),
                    _ => horizon,
                };
                *worst = length.saturating_sub(passed.distance).max(*worst);
            }
            None => {}
        }
        passed.distance += advance;
        let is_over = passed.distance + *worst >= horizon || (hazard.ended_by)(step, second);
        (!is_over).then_some(passed)
    }

    /// The instructions of `from` up to its branch to `to`, as those after a taken one do not run.
    fn run_on_the_way(&self, from: MachineBlockId, to: MachineBlockId) -> &[Step<'_>] {
        let steps = &self.blocks[from.index()];
        let leads_there = |step: &Step| step.inst.inputs().contains(&Operand::Block(to));
        steps.iter().position(leads_there).map_or(steps, |branch| &steps[..=branch])
    }
}

/// Writes the instructions that make up for what is `missing` of a hazard's length.
fn write_cure(editor: &mut Editor, row: usize, hazard: &Hazard, second: &Step, mut missing: u8) {
    let isa = editor.isa;
    while missing > 0 {
        let (inst, covered) = match hazard.cure {
            Cure::Nop => {
                let count = missing.min(LONGEST_NOP);
                (editor.emit_to(Role::S_NOP, &[], &[Operand::Int(i64::from(count) - 1)]), count)
            }
            Cure::VectorNop => (editor.emit_to(Role::V_NOP, &[], &[]), 1),
            Cure::Wait(counters) => (wait_for(editor, counters), missing),
            Cure::WaitAfter => (wait_for(editor, second.sgpr_write_counter()), missing),
            Cure::WaitForStores => {
                (editor.emit_to(Role::S_WAITCNT_VSCNT, &[], &[Operand::Int(0)]), missing)
            }
            Cure::IdleScalarMove => {
                let null = [isa.named(Reg::SGPR_NULL)];
                (editor.emit_to(Role::S_MOV_B32, &null, &[Operand::Int(0)]), missing)
            }
            Cure::IdleVectorMove => {
                let source = isa.operand(&second.inst, OpName::src0).cloned();
                (editor.emit_to(Role::V_MOV_B32, source.as_slice(), source.as_slice()), missing)
            }
        };
        // A further operand of a vector instruction would be taken for SDWA's selections.
        if !isa.is_valu(inst) {
            inst.operands.push(Operand::Int(row as i64));
        }
        missing -= covered;
    }
}

pub fn wait_for<'e>(editor: &'e mut Editor, counters: AluCounters) -> &'e mut MachineInst {
    editor.emit_to(Role::S_WAITCNT_DEPCTR, &[], &[counters.operand()])
}
