//! Branches become instructions on the stack of masks, and the function one block.
//!
//! The IR has been structurized, so a conditional branch either skips an `if` that has no `else`,
//! or ends the body of a loop.

use super::{alu, control_flow, has_role};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Flow, MachineInst, MachinePass, Operand, Origin};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::contract::r600::Role;
use crate::source::Diagnostic;

pub const STRUCTURE_CONTROL_FLOW: MachinePass = MachinePass {
    rule: Rule::new(
        "structured-control-flow",
        "Threads cannot branch apart. An if turns some of them off until its POP, and a \
         loop goes round until all have left it by LOOP_BREAK.",
    )
    .formula("branches -> IF, ELSE, LOOP and BREAK")
    .llvm("R600MachineCFGStructurizer"),
    run: structure,
};

#[derive(PartialEq)]
enum Open {
    If { join: MachineBlockId },
    Loop { header: MachineBlockId },
}

fn structure(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (env, flow, entry) = (fx.env, Flow::new(&fx.machine), fx.machine.layout[0]);
    let mut position = vec![0; fx.machine.block_limit()];
    fx.machine.layout.iter().enumerate().for_each(|(at, block)| position[block.index()] = at);
    let mut is_placed = vec![false; fx.machine.block_limit()];
    let (mut program, mut open, mut origin) = (Vec::new(), Vec::new(), Origin::default());
    let mut next = Some(entry);

    while let Some(block) = next.filter(|block| !is_placed[block.index()]) {
        is_placed[block.index()] = true;
        while open.pop_if(|innermost| *innermost == Open::If { join: block }).is_some() {
            program.push(control_flow(&env, Role::END_IF, origin));
        }
        if flow.loop_of(block).is_some_and(|id| flow.header(id) == block) {
            program.push(control_flow(&env, Role::LOOP, origin));
            open.push(Open::Loop { header: block });
        }
        let (mut conditional, mut otherwise) = (None, None);
        fx.machine[block].successors.clear();
        for inst in std::mem::take(&mut fx.machine[block].insts) {
            origin = inst.origin;
            let target = inst.inputs().last().and_then(Operand::block);
            if has_role(&env, &inst, Role::BRANCH_IF) {
                conditional = target.map(|target| (inst, target));
            } else if has_role(&env, &inst, Role::BRANCH) {
                otherwise = target;
            } else if !has_role(&env, &inst, Role::END) {
                program.push(inst);
            }
        }

        let repeats = |target| open.last() == Some(&Open::Loop { header: target });
        next = otherwise;
        let Some(((branch, taken), other)) = conditional.zip(otherwise) else {
            if otherwise.is_some_and(repeats) {
                program.push(control_flow(&env, Role::END_LOOP, origin));
                open.pop();
                // Nothing follows a loop without an exit, but an `if` around it has an end.
                next = open.last().and_then(|around| match *around {
                    Open::If { join } => Some(join),
                    Open::Loop { .. } => None,
                });
            }
            continue;
        };
        // The threads for `first` stay active: to break out of the loop, or to run the `if`.
        let is_latch = repeats(taken) || repeats(other);
        let keeps_taken = if is_latch {
            repeats(other)
        } else {
            position[taken.index()] < position[other.index()]
        };
        let (role, first, second) = if keeps_taken {
            (Role::KEEP_IF_SET, taken, other)
        } else {
            (Role::KEEP_IF_CLEAR, other, taken)
        };
        let sources = [branch.operands[0].clone(), Operand::Int(0)];
        let keep = alu::build(&env, role, None, sources, branch.origin);
        program.push(MachineInst { id: branch.id, ..keep });
        program.push(control_flow(&env, Role::IF, branch.origin));
        if is_latch {
            let roles = [Role::BREAK, Role::END_IF, Role::END_LOOP];
            program.extend(roles.map(|role| control_flow(&env, role, branch.origin)));
            open.pop();
        } else {
            open.push(Open::If { join: second });
        }
        next = Some(first);
    }

    let is_complete = fx.machine.layout.iter().all(|block| is_placed[block.index()]);
    if next.is_some() || !open.is_empty() || !is_complete {
        return Err(fx.error(origin.ir, "R600 can only branch in nested ifs and loops"));
    }
    program.push(control_flow(&env, Role::END, origin));
    fx.machine[entry].insts = program;
    fx.machine.layout.truncate(1);
    Ok(())
}
