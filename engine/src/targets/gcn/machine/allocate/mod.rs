//! Register allocation.
//!
//! Liveness is tracked for each single register of a tuple, and each stretch of it knows which
//! value it holds. Two stretches conflict only if they overlap and hold different values, so a copy
//! and its source can share a register for as long as both are needed. Registers joined by copies
//! are first gathered in groups, each group is then given the first place that is free, and one
//! that finds none is spilled before the next round. In a debug build an independent checker goes
//! over the result.

mod assign;
mod check;
mod copies;
mod groups;
mod liveness;
mod spill;

pub use assign::{AGPR_BRIDGE, is_preserved};
pub use copies::leave_ssa;

use super::isa::{Isa, numbered};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Form, MachineFunction, MachineOp, Operand};
use crate::dag::{Register, VReg};
use crate::patterns::contract::gcn::Reg;
use crate::source::Diagnostic;
use liveness::Liveness;

/// Each round spills all that did not fit, so a second one is usually the last.
const MOST_ROUNDS: usize = 8;

/// By virtual register: the number of its first register.
type Assignment = Vec<Option<u16>>;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    let first_temporary = fx.machine.register_limit();
    for _ in 0..MOST_ROUNDS {
        let liveness = Liveness::new(&isa, &fx.machine);
        let groups = groups::gather(&isa, &fx.machine, &liveness, first_temporary);
        match assign::assign(fx, &liveness, &groups, first_temporary) {
            Ok(assignment) => {
                if cfg!(debug_assertions) {
                    check::check(&isa, &fx.machine, &assignment)
                        .map_err(|fault| fx.error(None, fault))?;
                }
                rename(fx, &assignment);
                fx.machine.form = Form::Allocated;
                return Ok(());
            }
            Err(unplaced) if unplaced.iter().any(|vreg| vreg.index() >= first_temporary) => break,
            Err(unplaced) => spill::spill(fx, &unplaced),
        }
    }
    Err(fx.error(None, "one instruction needs more registers than there are"))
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
