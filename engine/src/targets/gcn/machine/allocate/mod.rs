//! Register allocation.
//!
//! Liveness is tracked for each single register of a tuple, and each stretch of it knows which
//! value it holds. Two stretches conflict only if they overlap and hold different values, so a copy
//! and its source can share a register for as long as both are needed. Registers joined by copies
//! are first gathered in groups, and each group is then given a place. Those that find none are
//! spilled before the next round. That ends, since the short-lived registers that spilling makes are
//! never spilled in turn. SGPRs are settled first, as VGPRs must be set aside to hold those that
//! are saved. In a debug build an independent checker goes over the result.

mod assign;
mod check;
mod copies;
mod crossings;
mod groups;
mod liveness;
mod pool;
mod spill;
mod tenancy;
mod unused;

pub use copies::leave_ssa;
pub use pool::AGPR_BRIDGE;
pub use unused::drop_unused_words;

use super::isa::{Bank, Isa, VCC, numbered};
use super::saves::must_save;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Form, MachineFunction, MachineOp, Operand};
use crate::dag::{Register, VReg};
use crate::patterns::contract::gcn::Reg;
use crate::source::Diagnostic;
use crate::targets::gcn::state::FunctionState;
use assign::Assigner;
use groups::Group;
use liveness::Liveness;
use pool::Pool;

/// By virtual register: the number of its first register.
type Assignment = Vec<Option<u16>>;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, first_temporary) = (Isa::new(fx.env), fx.machine.register_limit());
    let (mut spilled_sgprs, mut is_pressed) = (0, false);
    let whole_wave = fx.state.get::<FunctionState>().whole_wave_values.clone();
    let is_whole_wave = |group: &Group| whole_wave.contains(&group.members[0].0);
    // What spilling makes must stay short-lived.
    let stays_alone = |vreg: VReg| vreg.index() >= first_temporary || whole_wave.contains(&vreg);
    let assignment = loop {
        let liveness = Liveness::new(&isa, &fx.machine);
        let groups = groups::gather(&isa, &fx.machine, &liveness, stays_alone);
        let uses_agprs = groups.iter().any(|group| group.bank == Bank::Accumulator);
        let mut pool = Pool::new(fx, uses_agprs, is_pressed);
        let mut assigner = Assigner::new(fx, &liveness, &groups, first_temporary);
        let mut unplaced = assigner.place(&pool, |group| !group.bank.has_lanes());
        let are_scalar = !unplaced.is_empty();
        if !are_scalar {
            if !place_apart(&mut assigner, &mut pool, is_whole_wave) {
                return Err(
                    fx.error(None, "too few VGPRs are left for the values of the whole wave")
                );
            }
            set_holders_aside(fx, &assigner, &mut pool, spilled_sgprs);
            unplaced =
                assigner.place(&pool, |group| group.bank.has_lanes() && !is_whole_wave(group));
        }
        // A reload with idle lanes switched on would overwrite what those hold.
        if !are_scalar && !unplaced.is_empty() && !whole_wave.is_empty() {
            return Err(fx.error(None, "VGPRs cannot be spilled beside values of the whole wave"));
        }
        if unplaced.is_empty() {
            break assigner.assignment;
        }
        let unplaced: Vec<_> = unplaced.into_iter().map(|index| &groups[index]).collect();
        if unplaced.iter().all(|group| group.members[0].0.index() < first_temporary) {
            let objects = spill::spill(fx, &unplaced);
            spilled_sgprs += if are_scalar { objects } else { 0 };
        } else if std::mem::replace(&mut is_pressed, true) {
            return Err(fx.error(None, "one instruction needs more registers than there are"));
        }
    };
    if cfg!(debug_assertions) {
        check::check(&isa, fx.state.get(), &fx.machine, &assignment)
            .map_err(|fault| fx.error(None, fault))?;
    }
    rename(fx, &assignment);
    fx.machine.form = Form::Allocated;
    Ok(())
}

/// Gives the `chosen` groups vector registers that nothing else will use. False if they do not fit.
fn place_apart(assigner: &mut Assigner, pool: &mut Pool, chosen: impl Fn(&Group) -> bool) -> bool {
    let all = || ['v', 'a'].into_iter().flat_map(|file| (0..256).map(move |number| (file, number)));
    let (named, unnamed): (Vec<_>, Vec<_>) =
        all().partition(|&(file, number)| assigner.is_taken(file, number));
    let mut own = pool.clone();
    named.into_iter().for_each(|(file, number)| own.withhold(file, number));
    let fit = assigner.place(&own, chosen).is_empty();
    let given = unnamed.into_iter().filter(|&(file, number)| assigner.is_taken(file, number));
    given.for_each(|(file, number)| pool.withhold(file, number));
    fit
}

/// Keeps enough VGPRs free for the prologue to save SGPRs in their lanes.
fn set_holders_aside(fx: &FunctionContext, assigner: &Assigner, pool: &mut Pool, spilled: usize) {
    let saved = (0..VCC).filter(|&it| must_save(fx, ('s', it), assigner.is_taken('s', it))).count();
    let frame_pointer = usize::from(fx.state.get::<FunctionState>().frame.has_frame_pointer());
    let needed = (spilled + saved + frame_pointer).div_ceil(Isa::new(fx.env).lanes.into());
    let mut free = pool.order('v').to_vec();
    free.retain(|&number| pool.survives_calls('v', number) && !assigner.is_taken('v', number));
    free.iter().rev().take(needed).for_each(|&number| pool.withhold('v', number));
}

/// The registers that a virtual operand has been given.
fn allocated(
    isa: &Isa,
    code: &MachineFunction,
    assignment: &Assignment,
    operand: &Operand,
) -> Operand {
    let Operand::Register(Register::Virtual(vreg), part) = *operand else { return operand.clone() };
    let first = assignment[vreg.index()].unwrap_or(0) + part.map_or(0, |part| part.offset / 32);
    numbered(isa.class_bank(code[vreg].class).file(), first, isa.dwords(code, operand))
}

fn rename(fx: &mut FunctionContext, assignment: &Assignment) {
    let isa = Isa::new(fx.env);
    for block in fx.machine.layout.clone() {
        let mut insts = std::mem::take(&mut fx.machine[block].insts);
        for operand in insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            *operand = allocated(&isa, &fx.machine, assignment, operand);
        }
        insts.retain(|inst| inst.op != MachineOp::Copy || inst.operands[0] != inst.operands[1]);
        fx.machine[block].insts = insts;
    }
    for vreg in (0..assignment.len()).filter(|&index| assignment[index].is_some()).map(VReg::new) {
        let place = allocated(&isa, &fx.machine, assignment, &vreg.into());
        fx.machine[vreg].assigned =
            if isa.is_vcc(&place) { isa.named(Reg::VCC) } else { place }.register();
    }
}
