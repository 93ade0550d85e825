//! What is one instruction to the register allocator and two to the hardware.

use super::alu::{self, Source};
use super::has_role;
use crate::codegen::machine::{MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{Environment, FunctionContext};
use crate::dag::Rule;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::r600::Role;
use crate::source::Diagnostic;
use crate::targets::r600::registers::{Place, REGISTER_COUNT, RegisterFile};
use crate::targets::r600::state::State;

pub const EXPAND_PSEUDOS: MachinePass = MachinePass {
    rule: Rule::new(
        "expand-pseudos",
        "A private access first sets the address register, and a local one leaves its \
         result in a queue for a MOV to take.",
    )
    .formula("a pseudo instruction -> the instructions for its slots")
    .llvm("R600ExpandSpecialInstrs"),
    run: expand_pseudos,
};

fn expand_pseudos(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let env = fx.env;
    let is_moved_to_itself = |inst: &MachineInst| {
        has_role(&env, inst, Role::MOVE)
            && inst.operands[0] == inst.operands[1]
            && Source::of(inst, 0).is_plain()
    };
    for block in fx.machine.layout.clone() {
        let (registers, mut insts) = (&fx.state.get::<State>().registers, Vec::new());
        for mut inst in std::mem::take(&mut fx.machine[block].insts) {
            if !matches!(inst.op, MachineOp::Instruction(_)) {
                return Err(fx.error(inst.origin.ir, "R600 has no instruction for this"));
            }
            let reads_memory =
                alu::is_alu(env.set, &inst) && inst.has(env.set, InstructionFlags::MAY_LOAD);
            if [Role::LOAD_PRIVATE, Role::STORE_PRIVATE, Role::INSERT_PRIVATE]
                .into_iter()
                .any(|role| has_role(&env, &inst, role))
            {
                access_private(&env, registers, &inst, &mut insts);
            } else if reads_memory && inst.def_count == 1 {
                let result = std::mem::replace(&mut inst.operands[0], registers.queue.into());
                let take =
                    alu::mov(&env, result, Source::plain(registers.queue.into()), inst.origin);
                insts.extend([inst, take]);
            } else if !is_moved_to_itself(&inst) {
                insts.push(inst);
            }
        }
        fx.machine[block].insts = insts;
    }
    Ok(())
}

fn access_private(
    env: &Environment,
    registers: &RegisterFile,
    pseudo: &MachineInst,
    insts: &mut Vec<MachineInst>,
) {
    let Some((index, data)) = alu::sources(pseudo).split_last() else { return };
    let build = |role, to: &Operand, sources: &[Operand]| {
        alu::build(env, role, Some(to.clone()), sources.iter().cloned(), pseudo.origin)
    };
    let fixed = alu::constant(index).map(|number| number as usize);
    let word: Operand = match fixed.filter(|&number| number < REGISTER_COUNT) {
        Some(number) => registers.at(Place { number, channel: 0 }, 1).into(),
        None => {
            let mut set =
                build(Role::SET_INDEX, &registers.address.into(), std::slice::from_ref(index));
            alu::Control::MASKED.store(&mut set);
            insts.push(set);
            registers.indexed.into()
        }
    };
    let access = match data {
        [] => build(Role::MOVE, &pseudo.operands[0], &[word]),
        [_] => build(Role::MOVE, &word, data),
        _ => build(Role::INSERT_BITS, &word, &[data, std::slice::from_ref(&word)].concat()),
    };
    insts.push(MachineInst { id: pseudo.id, ..access });
}
