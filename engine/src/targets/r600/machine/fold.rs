//! Folding constants, lanes and sign changes into the instructions that read them.
//!
//! Each of them first becomes a MOV with the right source. A reader then takes over that source
//! where it has room, and a MOV that no reader needs any more is left to dead-code removal.

use super::alu::{self, Source};
use super::{facts, has_role};
use crate::codegen::machine::{Flow, MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{Environment, FunctionContext, guard, require};
use crate::dag::{Register, Rule, VReg};
use crate::patterns::contract::r600::Role;
use crate::targets::r600::registers::cached;

pub const FOLD_OPERANDS: MachinePass = MachinePass {
    rule: Rule::new(
        "fold-operands",
        "An ALU source can be a literal, a word of the constant cache or any channel, and a \
         float's can be negated or made absolute.",
    )
    .formula("a move of a constant, a negation or an absolute value -> an operand of its user")
    .llvm("R600TargetLowering::PostISelFolding"),
    run: |fx| {
        fold_operands(fx);
        Ok(())
    },
};

fn fold_operands(fx: &mut FunctionContext) {
    let env = fx.env;
    let mut moved: Vec<Option<Source>> = vec![None; fx.machine.register_limit()];
    for block in Flow::new(&fx.machine).dominance_order() {
        let mut insts = std::mem::take(&mut fx.machine[block].insts);
        for inst in &mut insts {
            let is_scalar = |vreg: VReg| env.set[fx.machine[vreg].class].bits == 32;
            let result = inst.virtual_defs().next();
            if let Some(result) = result.filter(|&result| is_scalar(result))
                && let Some(source) = as_source(&env, inst)
            {
                let mov = alu::mov(&env, result.into(), source, inst.origin);
                *inst = MachineInst { id: inst.id, ..mov };
            }
            if alu::is_alu(env.set, inst) {
                fold_sources(&env, inst, &moved);
            } else if inst.op != MachineOp::Phi {
                bypass_copies(inst, &moved);
            }
            let is_move = inst.op == MachineOp::Copy || has_role(&env, inst, Role::MOVE);
            if let Some(result) = result.filter(|_| is_move) {
                moved[result.index()] = Some(Source::of(inst, 0));
            }
        }
        fx.machine[block].insts = insts;
    }
}

fn as_source(env: &Environment, inst: &MachineInst) -> Option<Source> {
    let input = Source::plain(inst.inputs().first()?.clone());
    let is = |role| has_role(env, inst, role);
    match () {
        _ if inst.op == MachineOp::Copy || is(Role::LITERAL) => Some(input),
        _ if is(Role::CONSTANT) => Some(Source::plain(cached(input.operand.int()? as u16))),
        _ if is(Role::NEGATE) => Some(Source { is_negated: true, ..input }),
        _ if is(Role::MAGNITUDE) => Some(Source { is_magnitude: true, ..input }),
        _ => None,
    }
}

/// What a MOV put in the register that `operand` reads.
fn behind(operand: &Operand, moved: &[Option<Source>]) -> Option<Source> {
    let Operand::Register(Register::Virtual(vreg), part) = *operand else { return None };
    let source = moved[vreg.index()].clone()?;
    match (part, &source.operand) {
        (None, _) => Some(source),
        (_, &Operand::Register(whole, None)) => Some(Source::plain(Operand::Register(whole, part))),
        _ => None,
    }
}

fn fold_sources(env: &Environment, inst: &mut MachineInst, moved: &[Option<Source>]) {
    let count = alu::sources(inst).len();
    let takes_modifiers = facts(env.set, inst).is_some_and(|facts| facts.takes_modifiers);
    for index in 0..count {
        let old = Source::of(inst, index);
        let Some(inner) = behind(&old.operand, moved) else { continue };
        let new = old.around(&inner);
        guard::consider_machine(inst.origin, || {
            if !new.is_plain() {
                require!(
                    takes_modifiers,
                    "the instruction for {} [can|cannot] change the sign of a source",
                    *inst
                )?;
                require!(
                    count < 3 || !new.is_magnitude,
                    "[the encoding has room for it|three sources leave no bits for an absolute value]"
                )?;
            }
            new.store(inst, index);
            let fits = alu::fits_constant_ports(std::slice::from_ref(inst));
            if !fits {
                old.store(inst, index);
            }
            require!(fits, "the constants of {} [fit|do not fit] the ports that fetch them", *inst)
        });
    }
}

/// Fetches, stores and branches read only registers, and of a vector only channel X.
fn bypass_copies(inst: &mut MachineInst, moved: &[Option<Source>]) {
    for input in inst.inputs_mut() {
        if let Some(source) = behind(input, moved).filter(Source::is_plain)
            && let Operand::Register(Register::Virtual(_), part) = source.operand
            && part.is_none_or(|part| part.offset == 0)
        {
            *input = source.operand;
        }
    }
}
