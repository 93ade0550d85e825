//! A 64-bit operation is split into words only when it is selected, so the combiner never sees
//! that one of the words has nothing to do.

use super::definitions::Definitions;
use super::editor::rewrite;
use super::isa::Isa;
use crate::codegen::machine::{MachineInst, MachineOp, MachinePass};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::patterns::contract::gcn::Role;

pub const DROP_IDLE_LOGIC: MachinePass = MachinePass {
    rule: Rule::new(
        "drop-idle-logic",
        "With an operand of all zeros or all ones, the result is one of the operands.",
    )
    .formula("v_or_b32 x, 0 -> x; v_and_b32 x, 0 -> 0")
    .llvm("SIFoldOperandsImpl::tryConstantFoldOp")
    .optional(),
    run: |fx| {
        let isa = Isa::new(fx.env);
        if fx.machine.instructions().all(|inst| special_words(&isa, inst).is_none()) {
            return Ok(());
        }
        let definitions = Definitions::of_moves(fx);
        rewrite(fx, |editor, mut inst| {
            let result = guard::consider_machine(inst.origin, || {
                let (neutral, absorbing) = special_words(&isa, &inst)?;
                let sources = isa.sources(&inst);
                let found = (0..2).find_map(|side| {
                    let word = definitions.constant(editor.code, &sources[side])? as u32;
                    (word == neutral)
                        .then_some(1 - side)
                        .or((Some(word) == absorbing).then_some(side))
                });
                let side = require!(found, "[an|no] operand of {} settles its result", inst)?;
                Some(sources[side].clone())
            });
            if let Some(result) = result {
                inst.op = MachineOp::Copy;
                inst.operands.truncate(1);
                inst.operands.push(result);
            }
            editor.push(inst);
        });
        Ok(())
    },
};

/// The operand that changes nothing, and the one that is itself the result.
fn special_words(isa: &Isa, inst: &MachineInst) -> Option<(u32, Option<u32>)> {
    match isa.role(inst)? {
        Role::V_AND_B32 => Some((u32::MAX, Some(0))),
        Role::V_OR_B32 => Some((0, Some(u32::MAX))),
        Role::V_XOR_B32 => Some((0, None)),
        _ => None,
    }
}
