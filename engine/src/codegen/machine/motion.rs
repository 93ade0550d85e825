//! Passes over SSA form that move an instruction to a block that runs less often.

use super::{Flow, MachineFunction, MachineInst, MachineOp, MachinePass};
use crate::codegen::{guard, refuse, require};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::{InstructionFlags, PatternSet};

pub const HOIST_FROM_LOOPS: MachinePass = MachinePass {
    rule: Rule::new(
        "machine-licm",
        "Its inputs do not change in the loop, so it runs once before the loop.",
    )
    .formula("an instruction in a loop -> the same before the loop")
    .llvm("MachineLICM")
    .optional(),
    run: |fx| {
        let set = fx.env.set;
        hoist(&mut fx.machine, set, |_, inst| inst.is_movable(set));
        Ok(())
    },
};

pub const SINK_TO_USES: MachinePass = MachinePass {
    rule: Rule::new(
        "machine-sink",
        "Only one later block reads the result, so it is computed there and other paths skip it.",
    )
    .formula("an instruction before a branch -> the same in the block that uses it")
    .llvm("MachineSinking")
    .optional(),
    run: |fx| {
        let set = fx.env.set;
        sink(&mut fx.machine, |_, inst| inst.is_movable(set));
        Ok(())
    },
};

pub fn hoist(
    code: &mut MachineFunction,
    set: &PatternSet,
    is_movable: impl Fn(&MachineFunction, &MachineInst) -> bool,
) {
    let flow = Flow::new(code);
    if code.layout.iter().all(|&block| flow.loop_of(block).is_none()) {
        return;
    }
    let mut homes = vec![code.layout[0]; code.register_limit()];
    for block in flow.dominance_order() {
        let room = Vec::with_capacity(code[block].insts.len());
        for inst in std::mem::replace(&mut code[block].insts, room) {
            // The block before the innermost loop around `home`.
            let step_out = |home| {
                let id = flow.loop_of(home)?;
                require!(is_movable(code, &inst), "{} [has no|has an] effect that pins it", inst)?;
                let is_load = inst.has(set, InstructionFlags::MAY_LOAD);
                require!(
                    !is_load,
                    "{} [reads no memory|might not have run, so must not load early]",
                    inst
                )?;
                let is_fixed = inst.virtual_inputs().all(|it| !flow.is_in(id, homes[it.index()]));
                require!(is_fixed, "[no|an] input of {} changes in the loop", inst)?;
                let is_outside =
                    |&before: &_| flow.loop_of(before).is_none_or(|it| flow.is_in(it, home));
                require!(
                    flow.before_loop(id).filter(is_outside),
                    "[one|no one] block leads into the loop"
                )
            };
            let mut home = block;
            while let Some(before) = guard::consider_machine(inst.origin, || step_out(home)) {
                home = before;
            }
            inst.virtual_defs().for_each(|vreg| homes[vreg.index()] = home);
            let end = if home == block {
                code[home].insts.len()
            } else {
                code[home].first_terminator(set)
            };
            code[home].insts.insert(end, inst);
        }
    }
}

/// Where a register is read.
#[derive(Clone, Copy, PartialEq)]
enum Readers {
    None,
    OnlyIn(MachineBlockId),
    Scattered,
}

impl Readers {
    fn and(self, other: Readers) -> Readers {
        match (self, other) {
            (Readers::None, only) | (only, Readers::None) => only,
            _ if self == other => self,
            _ => Readers::Scattered,
        }
    }
}

/// Goes through the function backwards, so that each reader is in its final place before the
/// instruction that it reads is looked at.
pub fn sink(
    code: &mut MachineFunction,
    is_movable: impl Fn(&MachineFunction, &MachineInst) -> bool,
) {
    if code.layout.len() == 1 {
        return;
    }
    let flow = Flow::new(code);
    let mut readers = vec![Readers::None; code.register_limit()];
    // A phi reads each value at the end of the block that it comes from.
    for phi in code.instructions().filter(|inst| inst.op == MachineOp::Phi) {
        for pair in phi.inputs().chunks_exact(2) {
            if let (Some(vreg), Some(from)) = (pair[0].vreg(), pair[1].block()) {
                readers[vreg.index()] = readers[vreg.index()].and(Readers::OnlyIn(from));
            }
        }
    }

    let order = flow.dominance_order();
    let mut phis: Vec<Vec<MachineInst>> = vec![Vec::new(); code.block_limit()];
    let mut reversed = phis.clone();
    for &block in order.iter().rev() {
        reversed[block.index()].reserve(code[block].insts.len());
        for inst in std::mem::take(&mut code[block].insts).into_iter().rev() {
            if inst.op == MachineOp::Phi {
                phis[block.index()].push(inst);
                continue;
            }
            let read =
                inst.virtual_defs().fold(Readers::None, |all, vreg| all.and(readers[vreg.index()]));
            let later_home = || {
                let only = match read {
                    Readers::OnlyIn(only) if only != block => only,
                    Readers::Scattered => {
                        return refuse!("several blocks read the result of {}", inst);
                    }
                    _ => return None,
                };
                require!(is_movable(code, &inst), "{} [has no|has an] effect that pins it", inst)?;
                require!(
                    flow.loop_of(only) == flow.loop_of(block),
                    "its reader is in [the same|another] loop"
                )?;
                Some(only)
            };
            let home = guard::consider_machine(inst.origin, later_home).unwrap_or(block);
            for vreg in inst.virtual_inputs() {
                readers[vreg.index()] = readers[vreg.index()].and(Readers::OnlyIn(home));
            }
            reversed[home.index()].push(inst);
        }
    }
    for block in order {
        let insts = reversed[block.index()].drain(..).chain(phis[block.index()].drain(..));
        code[block].insts = insts.rev().collect();
    }
}
