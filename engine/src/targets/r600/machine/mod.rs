//! From selected instructions to groups, clauses and a control-flow program.

mod allocate;
pub mod alu;
mod clauses;
mod expand;
mod fold;
mod groups;
mod schedule;
mod structure;

use crate::codegen::Environment;
use crate::codegen::machine::{self, MachineInst, MachineOp, MachinePass, Operand, Origin};
use crate::patterns::PatternSet;
pub use crate::patterns::contract::r600::Clause;
use crate::patterns::contract::r600::{Facts, Role};

pub const PASSES: &[MachinePass] = &[
    machine::REUSE_VALUES,
    fold::FOLD_OPERANDS,
    machine::REMOVE_DEAD_CODE,
    allocate::ISOLATE_LANES,
    schedule::GATHER_CLAUSES,
    machine::ELIMINATE_PHIS,
    machine::COALESCE_COPIES,
    allocate::ALLOCATE_REGISTERS,
    expand::EXPAND_PSEUDOS,
    structure::STRUCTURE_CONTROL_FLOW,
    groups::FORM_GROUPS,
    clauses::FORM_CLAUSES,
];

/// Copies and their like become MOVs, or nothing.
pub fn clause_of(set: &PatternSet, inst: &MachineInst) -> Clause {
    facts(set, inst).map_or(Clause::Alu, |facts| facts.clause)
}

fn facts<'s>(set: &'s PatternSet, inst: &MachineInst) -> Option<&'s Facts> {
    Some(set.contract.r600.instruction(inst.instruction()?))
}

fn has_role(env: &Environment, inst: &MachineInst, role: Role) -> bool {
    env.set.contract.role(role).is_some_and(|id| inst.instruction() == Some(id))
}

/// An instruction of the control-flow program, whose numbers `form-clauses` fills in.
fn control_flow(env: &Environment, role: Role, origin: Origin) -> MachineInst {
    let id = env.role(role);
    let blanks = env.set[id].ins().iter().map(|_| Operand::Int(0));
    MachineInst::new(MachineOp::Instruction(id), [], blanks, origin)
}
