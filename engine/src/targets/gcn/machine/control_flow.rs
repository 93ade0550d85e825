//! Conditional branches: jumps where they are uniform, changes of EXEC where they are not.
//!
//! The structurizer has left two kinds of divergent branch. An `if` goes to the next block or skips
//! to a later one, where the guarded code ends too. A loop's only latch goes back or on to the next
//! block, which nothing else leads to.
//!
//! A VGPR is written only in the running lanes, so its phis need no care. A lane mask is written
//! whole, so a phi of masks must keep the bits of the lanes that are switched off.

use super::definitions::{Definitions, forward_copies};
use super::editor::{Editor, append, edit_block, insert, phi_count};
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand, Origin};
use crate::dag::MachineBlockId;
use crate::patterns::contract::gcn::{Format, Role};
use crate::source::Diagnostic;

/// A conditional branch that has been taken out of its block.
struct Branch {
    block: MachineBlockId,
    condition: Operand,
    if_true: MachineBlockId,
    if_false: MachineBlockId,
    origin: Origin,
}

/// A loop's first block, with those that lead to it.
type Header<'p> = (MachineBlockId, &'p [MachineBlockId]);

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    forward_copies(fx);
    let definitions = Definitions::new(fx);
    let predecessors = fx.machine.predecessors();
    let mut position = vec![0; fx.machine.block_limit()];
    fx.machine.layout.iter().enumerate().for_each(|(index, block)| position[block.index()] = index);
    for block in fx.machine.layout.clone() {
        let Some(branch) = take_branch(fx, block) else { continue };
        let is_divergent =
            fx.machine[block].ir_block.is_some_and(|ir| fx.uniformity.is_divergent_branch(ir));
        let [near, far] = {
            let mut targets = [branch.if_true, branch.if_false];
            targets.sort_by_key(|target| position[target.index()]);
            targets
        };
        if !is_divergent || near == far {
            lower_uniform(fx, &branch);
        } else if position[near.index()] <= position[block.index()] {
            lower_loop(fx, &definitions, &branch, (near, &predecessors[near.index()]), far);
        } else {
            lower_if(fx, &definitions, &branch, near, far);
        }
    }
    Ok(())
}

fn take_branch(fx: &mut FunctionContext, block: MachineBlockId) -> Option<Branch> {
    let (isa, insts) = (Isa::new(fx.env), &mut fx.machine[block].insts);
    let [.., conditional, jump] = &insts[..] else { return None };
    let [condition, target] = conditional.inputs() else { return None };
    let (condition, origin) = (condition.clone(), conditional.origin);
    let if_true = target.block().filter(|_| isa.role(conditional) == Some(Role::SI_BRCOND))?;
    let if_false = jump.inputs().first()?.block()?;
    insts.truncate(insts.len() - 2);
    Some(Branch { block, condition, if_true, if_false, origin })
}

/// Writes the end of the branch's block, closing with a jump to `otherwise`.
fn end_block<T>(
    fx: &mut FunctionContext,
    branch: &Branch,
    otherwise: MachineBlockId,
    write: impl FnOnce(&mut Editor) -> T,
) -> T {
    edit_block(fx, branch.block, |editor, insts| {
        (editor.out, editor.origin) = (insts, branch.origin);
        let result = write(editor);
        editor.emit(Role::S_BRANCH, &[Operand::Block(otherwise)]);
        result
    })
}

fn lower_uniform(fx: &mut FunctionContext, branch: &Branch) {
    end_block(fx, branch, branch.if_false, |editor| {
        let (condition, target) = (branch.condition.clone(), Operand::Block(branch.if_true));
        if editor.bank(&condition) == Some(Bank::Scc) {
            editor.emit(Role::S_CBRANCH_SCC1, &[condition, target]);
        } else {
            let (exec, vcc) = (editor.isa.exec(), editor.isa.vcc());
            editor.emit_to(Role::S_AND_MASK, std::slice::from_ref(&vcc), &[exec, condition]);
            editor.emit(Role::S_CBRANCH_VCCNZ, &[vcc, target]);
        }
    });
}

fn lower_if(
    fx: &mut FunctionContext,
    definitions: &Definitions,
    branch: &Branch,
    body: MachineBlockId,
    join: MachineBlockId,
) {
    let before = end_block(fx, branch, body, |editor| {
        let mask = match branch.if_true == body {
            true => branch.condition.clone(),
            false => editor.emit(Role::S_XOR_MASK, &[branch.condition.clone(), Operand::Int(-1)]),
        };
        let before = editor.emit(Role::S_MOV_MASK, &[editor.isa.exec()]);
        let is_last_use = definitions.uses(&mask) == 1;
        editor.emit(Role::SI_IF, &[mask, Operand::Int(is_last_use.into()), Operand::Block(join)]);
        before
    });
    for index in mask_phis(fx, join) {
        let inputs = fx.machine[join].insts[index].inputs().to_vec();
        let skipped = usize::from(inputs[1].block() != Some(branch.block)) * 2;
        let (old, new) = (&inputs[skipped], 2 - skipped);
        let Some(body_end) = inputs[new + 1].block() else { continue };
        let merged = append(fx, body_end, |editor| merge(editor, definitions, old, &inputs[new]));
        fx.machine[join].insts[index].inputs_mut()[new] = merged;
    }
    resume(fx, join, before, branch.origin);
}

fn lower_loop(
    fx: &mut FunctionContext,
    definitions: &Definitions,
    branch: &Branch,
    header: Header,
    after: MachineBlockId,
) {
    let (earlier, finished) = end_block(fx, branch, after, |editor| {
        let (exec, condition) = (editor.isa.exec(), branch.condition.clone());
        let leaving = match branch.if_true == after {
            true => running_only(editor, definitions, &condition),
            false => editor.emit(Role::S_ANDN2_MASK, &[exec, condition]),
        };
        let earlier = editor.fresh(Bank::Mask, 1);
        let finished = editor.emit(Role::S_OR_MASK, &[leaving, earlier.clone()]);
        editor.emit(Role::SI_LOOP, &[finished.clone(), Operand::Block(header.0)]);
        (earlier, finished)
    });
    carry(fx, header, branch, &earlier, &finished);
    for index in mask_phis(fx, after) {
        let last = fx.machine[after].insts[index].inputs()[0].clone();
        let (kept, merged) = append(fx, branch.block, |editor| {
            let kept = editor.fresh(Bank::Mask, 1);
            (kept.clone(), merge(editor, definitions, &kept, &last))
        });
        carry(fx, header, branch, &kept, &merged);
        fx.machine[after].insts[index].inputs_mut()[0] = merged;
    }
    resume(fx, after, finished, branch.origin);
}

/// Defines `mask` as empty on entry to a loop, and as `next` from its latch.
fn carry(
    fx: &mut FunctionContext,
    (header, predecessors): Header,
    latch: &Branch,
    mask: &Operand,
    next: &Operand,
) {
    let incoming = predecessors.iter().flat_map(|&block| {
        [if block == latch.block { next.clone() } else { Operand::Int(0) }, Operand::Block(block)]
    });
    let phi = MachineInst::new(MachineOp::Phi, [mask.clone()], incoming, latch.origin);
    fx.machine[header].insts.insert(0, phi);
}

fn resume(fx: &mut FunctionContext, block: MachineBlockId, waiting: Operand, origin: Origin) {
    insert(fx, block, phi_count(&fx.machine, block), |editor| {
        editor.origin = origin;
        editor.emit(Role::SI_END_CF, &[waiting]);
    });
}

fn mask_phis(fx: &FunctionContext, block: MachineBlockId) -> Vec<usize> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let is_mask =
        |&index: &usize| isa.bank(code, &code[block].insts[index].defs()[0]) == Some(Bank::Mask);
    (0..phi_count(code, block)).filter(is_mask).collect()
}

/// `mask` without the lanes that are switched off. A vector comparison clears those by itself.
fn running_only(editor: &mut Editor, definitions: &Definitions, mask: &Operand) -> Operand {
    match definitions.within(mask, editor.block) {
        Some(inst) if editor.isa.format(inst) == Some(Format::VOPC) => mask.clone(),
        _ => editor.emit(Role::S_AND_MASK, &[editor.isa.exec(), mask.clone()]),
    }
}

/// The bits of `new` in the running lanes, and those of `old` in the others.
fn merge(editor: &mut Editor, definitions: &Definitions, old: &Operand, new: &Operand) -> Operand {
    let exec = editor.isa.exec();
    let [was, is] =
        [old, new].map(|mask| definitions.constant(editor.code, mask).map(|bits| bits != 0));
    match (was, is) {
        _ if definitions.is_undefined(old) || old == new => new.clone(),
        _ if definitions.is_undefined(new) || (was.is_some() && was == is) => old.clone(),
        (Some(false), Some(true)) => editor.emit(Role::S_MOV_MASK, &[exec]),
        (Some(true), Some(false)) => editor.emit(Role::S_XOR_MASK, &[exec, Operand::Int(-1)]),
        (Some(false), _) => running_only(editor, definitions, new),
        (Some(true), _) => editor.emit(Role::S_ORN2_MASK, &[new.clone(), exec]),
        (_, Some(true)) => editor.emit(Role::S_OR_MASK, &[old.clone(), exec]),
        (_, Some(false)) => editor.emit(Role::S_ANDN2_MASK, &[old.clone(), exec]),
        _ => {
            let halves = [
                editor.emit(Role::S_ANDN2_MASK, &[old.clone(), exec]),
                running_only(editor, definitions, new),
            ];
            editor.emit(Role::S_OR_MASK, &halves)
        }
    }
}
