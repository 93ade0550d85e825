//! Conditional branches: jumps where they are uniform, changes of EXEC where they are not.
//!
//! The structurizer has left two kinds of divergent branch. An `if` goes to the next block or skips
//! to a later one, where the guarded code ends too. A loop's only latch goes back or on to the next
//! block, which nothing else leads to.
//!
//! An `else` is a second `if`, whose condition is true for just the lanes that skipped the first. Those
//! lanes are known without any condition, so EXEC goes straight from one arm's lanes to the other's.
//!
//! A VGPR is written only in the running lanes, so its phis need no care. A lane mask is written
//! whole, so a phi of masks must keep the bits of the lanes that are switched off.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, forward_copies};
use super::editor::{Editor, append, edit_block, insert, phi_count};
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand, Origin};
use crate::codegen::prepare::JOINS_EARLIER;
use crate::dag::MachineBlockId;
use crate::patterns::contract::gcn::{Format, Query, Role};
use crate::source::Diagnostic;

/// The conditional branch that ends a block.
struct Branch {
    block: MachineBlockId,
    condition: Operand,
    if_true: MachineBlockId,
    if_false: MachineBlockId,
    origin: Origin,
}

/// The lanes of the two arms of an `if` with an `else`.
struct Arms {
    first: Operand,
    second: Operand,
}

/// Follows the mask of an `SI_END_CF` that lacks some of the lanes that go on from there.
pub const SOME_LANES: Operand = Operand::Int(1);

/// A loop's first block, with those that lead to it.
type Header<'p> = (MachineBlockId, &'p [MachineBlockId]);

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    forward_copies(fx);
    let definitions = Definitions::new(fx);
    let predecessors = fx.machine.predecessors();
    let position = fx.machine.positions();
    let mut elses: FxHashMap<MachineBlockId, Arms> = FxHashMap::default();
    for block in fx.machine.layout.clone() {
        let Some(branch) = branch_of(fx, block) else { continue };
        let body = &mut fx.machine[block].insts;
        body.truncate(body.len() - 2);
        let [near, far] = {
            let mut targets = [branch.if_true, branch.if_false];
            targets.sort_by_key(|target| position[target.index()]);
            targets
        };
        if !is_divergent(fx, &branch) {
            lower_uniform(fx, &definitions, &branch);
        } else if position[near.index()] <= position[block.index()] {
            lower_loop(fx, &definitions, &branch, (near, &predecessors[near.index()]), far);
        } else if let Some(arms) = elses.remove(&block) {
            lower_else(fx, &definitions, &branch, arms);
        } else {
            let next = branch_of(fx, far).filter(|next| {
                let is_if = position[far.index()] + 1 == position[next.if_true.index()]
                    && position[far.index()] < position[next.if_false.index()];
                is_if
                    && is_divergent(fx, next)
                    && runs_those_that_skipped(fx, &definitions, next, block)
            });
            let arms = lower_if(fx, &definitions, &branch, [near, far], next.is_some());
            elses.extend(arms.map(|arms| (far, arms)));
        }
    }
    Ok(())
}

fn branch_of(fx: &FunctionContext, block: MachineBlockId) -> Option<Branch> {
    let isa = Isa::new(fx.env);
    let [.., conditional, jump] = &fx.machine[block].insts[..] else { return None };
    let [condition, target] = conditional.inputs() else { return None };
    let (condition, origin) = (condition.clone(), conditional.origin);
    let if_true = target.block().filter(|_| isa.role(conditional) == Some(Role::SI_BRCOND))?;
    let if_false = jump.inputs().first()?.block()?;
    Some(Branch { block, condition, if_true, if_false, origin })
}

/// Whether `block` ends in a conditional branch that all lanes take together.
pub fn ends_in_uniform_branch(fx: &FunctionContext, block: MachineBlockId) -> bool {
    branch_of(fx, block).is_some_and(|branch| !is_divergent(fx, &branch))
}

fn is_divergent(fx: &FunctionContext, branch: &Branch) -> bool {
    let block = fx.machine[branch.block].ir_block;
    branch.if_true != branch.if_false
        && block.is_some_and(|it| fx.uniformity.is_divergent_branch(it))
}

/// Whether the condition is a phi that is true from `guard` and false from the code that it guards.
fn runs_those_that_skipped(
    fx: &FunctionContext,
    definitions: &Definitions,
    branch: &Branch,
    guard: MachineBlockId,
) -> bool {
    let phi = definitions.within(&branch.condition, branch.block);
    let Some(phi) = phi.filter(|it| it.op == MachineOp::Phi) else { return false };
    phi.inputs().chunks_exact(2).all(|pair| {
        let holds = definitions.constant(&fx.machine, &pair[0]).map(|bits| bits != 0);
        holds == Some(pair[1].block() == Some(guard))
    })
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

fn lower_uniform(fx: &mut FunctionContext, definitions: &Definitions, branch: &Branch) {
    end_block(fx, branch, branch.if_false, |editor| {
        let (condition, target) = (branch.condition.clone(), Operand::Block(branch.if_true));
        // A uniform argument that came in a VGPR was compared there. llc asks SCC about that too.
        let is_from_vgpr = condition.vreg().is_some_and(|it| editor.code[it].divergent)
            && is_fresh_compare(editor, definitions, &condition);
        if is_from_vgpr || editor.bank(&condition) == Some(Bank::Scc) {
            editor.emit(Role::S_CBRANCH_SCC1, &[condition, target]);
        } else {
            let (exec, vcc) = (editor.isa.exec(), editor.isa.vcc());
            let only_vcc = std::slice::from_ref(&vcc);
            if let Some(opposite) = complemented(editor, definitions, &condition) {
                editor.emit_to(Role::S_ANDN2_MASK, only_vcc, &[exec, opposite]);
            } else if is_fresh_compare(editor, definitions, &condition)
                && definitions.uses(&condition) == 1
            {
                editor.copy(&vcc, &condition);
            } else {
                editor.emit_to(Role::S_AND_MASK, only_vcc, &[exec, condition]);
            }
            editor.emit(Role::S_CBRANCH_VCCNZ, &[vcc, target]);
        }
    });
}

/// The mask that this one is the complement of.
fn complemented(editor: &Editor, definitions: &Definitions, mask: &Operand) -> Option<Operand> {
    let xor = definitions.of(mask).filter(|it| editor.isa.role(it) == Some(Role::S_XOR_MASK))?;
    let [opposite, ones] = xor.inputs() else { return None };
    definitions.constant(editor.code, ones).is_some_and(|bits| bits != 0).then(|| opposite.clone())
}

fn lower_if(
    fx: &mut FunctionContext,
    definitions: &Definitions,
    branch: &Branch,
    [body, join]: [MachineBlockId; 2],
    has_else: bool,
) -> Option<Arms> {
    let source = fx.machine[branch.block].ir_block.map(|block| fx.function.terminator(block));
    let saves_others =
        has_else || source.is_some_and(|id| fx.function[id].metadata.has(JOINS_EARLIER));
    let waiting = end_block(fx, branch, body, |editor| {
        let exec = editor.isa.exec();
        let mask = match branch.if_true == body {
            true => branch.condition.clone(),
            false => editor.emit(Role::S_XOR_MASK, &[branch.condition.clone(), Operand::Int(-1)]),
        };
        let waiting = match saves_others {
            true => editor.emit(Role::S_ANDN2_MASK, &[exec, mask.clone()]),
            false => editor.emit(Role::S_MOV_MASK, &[exec]),
        };
        let is_last_use = definitions.uses(&mask) == 1;
        if is_last_use && !saves_others {
            save_before_compare(editor, &mask);
        }
        editor.emit(Role::SI_IF, &[mask, Operand::Int(is_last_use.into()), Operand::Block(join)]);
        waiting
    });
    merge_masks(fx, definitions, branch, join);
    if !has_else {
        let inputs = if saves_others { vec![waiting, SOME_LANES] } else { vec![waiting] };
        resume(fx, join, &inputs, branch.origin);
        return None;
    }
    let first = insert(fx, join, phi_count(&fx.machine, join), |editor| {
        editor.origin = branch.origin;
        editor.emit(Role::S_OR_SAVEEXEC, std::slice::from_ref(&waiting))
    });
    Some(Arms { first, second: waiting })
}

/// Moves the save of EXEC in front of the comparison that makes `mask`. It then takes no register
/// from that one's sources, so the comparison can become a `v_cmpx`.
fn save_before_compare(editor: &mut Editor, mask: &Operand) {
    let isa = editor.isa;
    if let [.., compare, save] = &mut editor.out[..]
        && isa.env.has(Query::hasGFX10_3Insts)
        && isa.format(compare) == Some(Format::VOPC)
        && compare.defs().contains(mask)
    {
        std::mem::swap(compare, save);
    }
}

fn lower_else(fx: &mut FunctionContext, definitions: &Definitions, branch: &Branch, arms: Arms) {
    let join = branch.if_false;
    end_block(fx, branch, branch.if_true, |editor| {
        editor.emit(Role::SI_IF, &[arms.second, Operand::Int(0), Operand::Block(join)]);
    });
    merge_masks(fx, definitions, branch, join);
    resume(fx, join, &[arms.first, SOME_LANES], branch.origin);
}

/// Makes the guarded code of an `if` keep the other lanes' bits in the masks that it hands on.
fn merge_masks(
    fx: &mut FunctionContext,
    definitions: &Definitions,
    branch: &Branch,
    join: MachineBlockId,
) {
    for index in mask_phis(fx, join) {
        let inputs = fx.machine[join].insts[index].inputs().to_vec();
        let skipped = usize::from(inputs[1].block() != Some(branch.block)) * 2;
        let (old, new) = (&inputs[skipped], 2 - skipped);
        let Some(body_end) = inputs[new + 1].block() else { continue };
        let merged = append(fx, body_end, |editor| merge(editor, definitions, old, &inputs[new]));
        fx.machine[join].insts[index].inputs_mut()[new] = merged;
    }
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
    resume(fx, after, &[finished], branch.origin);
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

fn resume(fx: &mut FunctionContext, block: MachineBlockId, inputs: &[Operand], origin: Origin) {
    insert(fx, block, phi_count(&fx.machine, block), |editor| {
        editor.origin = origin;
        editor.emit_to(Role::SI_END_CF, &[], inputs).operands.extend(inputs[1..].iter().cloned());
    });
}

/// Where a block switches on the lanes that wait for it, which has to come before all else in it.
pub fn resumption(isa: &Isa, insts: &[MachineInst]) -> Option<usize> {
    let first = insts.iter().position(|inst| inst.op != MachineOp::Phi);
    let end = insts.iter().position(|inst| isa.role(inst) == Some(Role::SI_END_CF));
    // With a constant, the instruction enters whole-wave mode.
    let starts_else = |inst: &MachineInst| {
        isa.role(inst) == Some(Role::S_OR_SAVEEXEC) && inst.inputs()[0].int().is_none()
    };
    end.or(first.filter(|&first| starts_else(&insts[first])))
}

fn mask_phis(fx: &FunctionContext, block: MachineBlockId) -> Vec<usize> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let is_mask =
        |&index: &usize| isa.bank(code, &code[block].insts[index].defs()[0]) == Some(Bank::Mask);
    (0..phi_count(code, block)).filter(is_mask).collect()
}

/// A vector comparison clears the bits of the lanes that are switched off.
fn is_fresh_compare(editor: &Editor, definitions: &Definitions, mask: &Operand) -> bool {
    let source = definitions.within(mask, editor.block);
    source.is_some_and(|inst| editor.isa.format(inst) == Some(Format::VOPC))
}

/// `mask` without the lanes that are switched off.
fn running_only(editor: &mut Editor, definitions: &Definitions, mask: &Operand) -> Operand {
    if is_fresh_compare(editor, definitions, mask) {
        return mask.clone();
    }
    editor.emit(Role::S_AND_MASK, &[editor.isa.exec(), mask.clone()])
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
        (Some(false), _) => editor.emit(Role::S_AND_MASK, &[new.clone(), exec]),
        (Some(true), _) => editor.emit(Role::S_ORN2_MASK, &[new.clone(), exec]),
        (_, Some(true)) => editor.emit(Role::S_OR_MASK, &[old.clone(), exec]),
        (_, Some(false)) => editor.emit(Role::S_ANDN2_MASK, &[old.clone(), exec]),
        _ => {
            let halves = [
                editor.emit(Role::S_ANDN2_MASK, &[old.clone(), exec.clone()]),
                editor.emit(Role::S_AND_MASK, &[new.clone(), exec]),
            ];
            editor.emit(Role::S_OR_MASK, &halves)
        }
    }
}
