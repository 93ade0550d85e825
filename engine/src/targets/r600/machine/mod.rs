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

pub const ROLES: &[&[&str]] =
    &[&["move"], fold::ROLES, expand::ROLES, structure::ROLES, clauses::ROLES];

/// Which part of the machine runs an instruction: the `Clause` of its record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clause {
    Alu,
    Fetch,
    None,
}

impl Clause {
    pub fn of(set: &PatternSet, inst: &MachineInst) -> Self {
        // Copies and their like become MOVs, or nothing.
        match inst.instruction().map_or(Some("ALU"), |id| set[id].fields.text("Clause")) {
            Some("ALU") => Self::Alu,
            Some("Fetch") => Self::Fetch,
            _ => Self::None,
        }
    }
}

fn has_role(env: &Environment, inst: &MachineInst, role: &str) -> bool {
    inst.instruction() == Some(env.role(role))
}

/// An instruction of the control-flow program, whose numbers `form-clauses` fills in.
fn control_flow(env: &Environment, role: &str, origin: Origin) -> MachineInst {
    let id = env.role(role);
    let blanks = env.set[id].ins().iter().map(|_| Operand::Int(0));
    MachineInst::new(MachineOp::Instruction(id), [], blanks, origin)
}
