//! A branch reaches 128 KB either way. llc goes further through a pair of SGPRs, which it may have to
//! spill. A relay of ordinary jumps needs no register.

use rustc_hash::FxHashMap;

use super::editor::edit_block;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, MachinePass, Operand};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::contract::gcn::Role;

pub const RELAY: MachinePass = MachinePass {
    rule: Rule::new(
        "relay-far-branches",
        "A branch has 16 bits for its distance, so one that may go further is passed on by jumps \
         along the way.",
    )
    .formula("s_branch far -> s_branch halfway; halfway: s_branch far")
    .llvm("BranchRelaxation"),
    run: |fx| {
        if has_far_branch(&fx.machine) {
            let stretches = cut_into_stretches(fx);
            relay(fx, &stretches);
        }
        Ok(())
    },
};

/// In bytes, with room left for the relays themselves.
const REACH: usize = 112 * 1024;
/// More than instructions take on average, with their literals and the padding for hazards.
const INSTRUCTION_BYTES: usize = 16;

fn bytes(inst: &MachineInst) -> usize {
    let MachineOp::InlineAsm(asm) = &inst.op else { return INSTRUCTION_BYTES };
    let gap = |line: &str| line.trim().strip_prefix(".space")?.trim().parse::<u32>().ok();
    asm.text.lines().map(|line| gap(line).map_or(INSTRUCTION_BYTES, |gap| gap as usize)).sum()
}

fn targets(insts: &[MachineInst]) -> impl Iterator<Item = MachineBlockId> {
    insts.iter().flat_map(|inst| &inst.operands).filter_map(Operand::block)
}

fn has_far_branch(code: &MachineFunction) -> bool {
    let (mut starts, mut branches) = (vec![0; code.block_limit()], Vec::new());
    let mut position: usize = 0;
    for &block in &code.layout {
        starts[block.index()] = position;
        for inst in &code[block].insts {
            branches.extend(targets(std::slice::from_ref(inst)).map(|target| (position, target)));
            position += bytes(inst);
        }
    }
    branches.iter().any(|&(from, target)| from.abs_diff(starts[target.index()]) > REACH)
}

/// Runs of blocks of about half the reach. Each ends in a jump, so relays can stand behind it.
fn cut_into_stretches(fx: &mut FunctionContext) -> Vec<Vec<MachineBlockId>> {
    let (mut stretches, mut stretch, mut length) = (Vec::new(), Vec::new(), 0);
    for mut block in fx.machine.layout.clone() {
        let body = fx.machine[block].first_terminator(fx.env.set);
        for (index, inst) in std::mem::take(&mut fx.machine[block].insts).into_iter().enumerate() {
            if length > 0 && length + bytes(&inst) > REACH / 2 && index <= body {
                stretch.push(block);
                stretches.push(std::mem::take(&mut stretch));
                (block, length) = (continue_elsewhere(fx, block), 0);
            }
            length += bytes(&inst);
            fx.machine[block].insts.push(inst);
        }
        stretch.push(block);
    }
    stretches.push(stretch);
    stretches
}

/// Ends `block` with a jump to a new one, which takes over its successors.
fn continue_elsewhere(fx: &mut FunctionContext, block: MachineBlockId) -> MachineBlockId {
    let rest = fx.machine.new_block(fx.machine[block].ir_block);
    fx.machine[rest].successors = std::mem::take(&mut fx.machine[block].successors);
    end_with_jump(fx, block, rest);
    rest
}

fn end_with_jump(fx: &mut FunctionContext, block: MachineBlockId, target: MachineBlockId) {
    edit_block(fx, block, |editor, insts| {
        editor.out = insts;
        editor.emit(Role::S_BRANCH, &[Operand::Block(target)]);
    });
    fx.machine[block].successors = targets(&fx.machine[block].insts).collect();
}

fn relay(fx: &mut FunctionContext, stretches: &[Vec<MachineBlockId>]) {
    let blocks =
        stretches.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |&it| (it, at)));
    let stretch_of: FxHashMap<MachineBlockId, usize> = blocks.clone().collect();
    let mut relays: FxHashMap<(usize, MachineBlockId), MachineBlockId> = FxHashMap::default();
    let mut lengthened = stretches.to_vec();
    for (block, from) in blocks {
        for target in targets(&fx.machine[block].insts).collect::<Vec<_>>() {
            let to = stretch_of[&target];
            if from.abs_diff(to) <= 1 {
                continue;
            }
            // The stretches whose ends lie on the way, from the target backwards.
            let ends: Vec<usize> =
                if from < to { (from..to).rev().collect() } else { (to..from).collect() };
            let mut next = target;
            for end in ends {
                next = *relays.entry((end, target)).or_insert_with(|| {
                    let relay = fx.machine.new_block(None);
                    end_with_jump(fx, relay, next);
                    lengthened[end].push(relay);
                    relay
                });
            }
            fx.machine.redirect(block, target, next);
        }
    }
    fx.machine.layout = lengthened.concat();
}
