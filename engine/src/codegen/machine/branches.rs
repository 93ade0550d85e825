//! Jumps that the layout makes needless.

use super::{MachineFunction, MachineInst, MachinePass, Operand};
use crate::codegen::{guard, require};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::{InstructionFlags, PatternSet};

pub const FALL_THROUGH: MachinePass = MachinePass {
    rule: Rule::new(
        "branch-folder",
        "A jump to a jump goes straight to the end, and a jump to the next block is no jump \
         at all.",
    )
    .formula("a jump to the next block -> nothing")
    .llvm("BranchFolder")
    .optional(),
    run: |fx| {
        skip_empty_blocks(&mut fx.machine, fx.env.set);
        remove_jumps_to_next(&mut fx.machine, fx.env.set);
        Ok(())
    },
};

/// Where an unconditional branch goes.
fn jump_target(inst: &MachineInst, set: &PatternSet) -> Option<MachineBlockId> {
    let is_jump =
        inst.has(set, InstructionFlags::BRANCH) && inst.has(set, InstructionFlags::BARRIER);
    inst.inputs().iter().find_map(Operand::block).filter(|_| is_jump)
}

/// For code without phis.
fn skip_empty_blocks(code: &mut MachineFunction, set: &PatternSet) {
    let mut ends: Vec<MachineBlockId> = (0..code.block_limit()).map(MachineBlockId::new).collect();
    let mut is_end = vec![false; code.block_limit()];
    for &block in code.layout[1..].iter().rev() {
        let Some(last) = code[block].insts.last() else { continue };
        let end = guard::consider_machine(last.origin, || {
            let target = jump_target(last, set)?;
            require!(
                code[block].insts.len() == 1,
                "the jump for {} is [alone|not alone] in its block",
                *last
            )?;
            // This also keeps an empty endless loop.
            require!(
                !is_end[block.index()],
                "[no jump has|other jumps have] been sent to that block"
            )?;
            Some(ends[target.index()])
        });
        if let Some(end) = end {
            ends[block.index()] = end;
            is_end[end.index()] = true;
        }
    }
    code.layout.retain(|&block| ends[block.index()] == block);
    for block in code.layout.clone() {
        let block = &mut code[block];
        block.successors.iter_mut().for_each(|to| *to = ends[to.index()]);
        for operand in block.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            if let Operand::Block(to) = operand {
                *to = ends[to.index()];
            }
        }
    }
}

fn remove_jumps_to_next(code: &mut MachineFunction, set: &PatternSet) {
    for pair in code.layout.clone().windows(2) {
        code[pair[0]].insts.pop_if(|last| {
            let is_needless = guard::consider_machine(last.origin, || {
                let target = jump_target(last, set)?;
                require!(
                    target == pair[1],
                    "the jump for {} [goes|does not go] to the next block",
                    *last
                )
            });
            is_needless.is_some()
        });
    }
}
