//! The final form of control flow.

use super::control_flow::SOME_LANES;
use super::editor::{Editor, edit_block};
use super::isa::{Isa, overlap};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::MachineBlockId;
use crate::patterns::contract::gcn::{Format, Query, Role};
use crate::source::Diagnostic;

const OPPOSITES: [[Role; 2]; 2] =
    [[Role::S_CBRANCH_SCC0, Role::S_CBRANCH_SCC1], [Role::S_CBRANCH_VCCZ, Role::S_CBRANCH_VCCNZ]];

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    end_shader_last(fx);
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    let has_cmpx = isa.env.has(Query::hasGFX10_3Insts);
    // By block, the mask of an `SI_END_CF` that the next block makes needless.
    let mut needless: Vec<Option<Operand>> = vec![None; fx.machine.block_limit()];
    for pair in layout.windows(2) {
        let [insts, next_insts] = [pair[0], pair[1]].map(|block| &fx.machine[block].insts);
        if only_resumes(&isa, insts, pair[1], next_insts) {
            needless[pair[0].index()] = insts[0].inputs().first().cloned();
        }
    }
    for (position, &block) in layout.iter().enumerate() {
        let next = layout.get(position + 1).copied();
        let insts = &fx.machine[block].insts;
        let is_redundant = matches!(&insts[..], [_, last] if isa.role(last) == Some(Role::S_ENDPGM))
            || needless[block.index()].is_some();
        edit_block(fx, block, |editor, insts| {
            for inst in insts {
                editor.origin = inst.origin;
                match (isa.role(&inst), inst.inputs()) {
                    (Some(Role::SI_IF), [mask, is_last_use, join]) => {
                        let unread = join.block().and_then(|join| needless[join.index()].as_ref());
                        narrow_exec(editor, mask, unread, has_cmpx && is_last_use.int() != Some(0));
                        let skip = [isa.exec(), join.clone()];
                        editor.emit_to(Role::S_CBRANCH_EXECZ, &[], &skip).id = inst.id;
                    }
                    (Some(Role::SI_LOOP), [finished, header]) => {
                        editor.emit_to(
                            Role::S_ANDN2_MASK,
                            &[isa.exec()],
                            &[isa.exec(), finished.clone()],
                        );
                        editor
                            .emit_to(Role::S_CBRANCH_EXECNZ, &[], &[isa.exec(), header.clone()])
                            .id = inst.id;
                    }
                    (Some(Role::SI_END_CF), _) if is_redundant => {}
                    (Some(Role::SI_END_CF), [waiting, ..]) => {
                        editor
                            .emit_to(Role::S_OR_MASK, &[isa.exec()], &[isa.exec(), waiting.clone()])
                            .id = inst.id;
                    }
                    _ => editor.push(inst),
                }
            }
            fall_through(&isa, &mut editor.out, next);
        });
    }
    Ok(())
}

/// A shader that returns values runs on into code that the driver puts after it.
fn end_shader_last(fx: &mut FunctionContext) {
    let (isa, code) = (Isa::new(fx.env), &mut fx.machine);
    let falls_off = |block: &MachineBlockId| {
        code[*block]
            .insts
            .last()
            .is_some_and(|last| isa.role(last) == Some(Role::SI_RETURN_TO_EPILOG))
    };
    let early: Vec<MachineBlockId> =
        code.layout.iter().rev().skip(1).copied().filter(falls_off).collect();
    if early.is_empty() {
        return;
    }
    let end = code.new_block(None);
    code.layout.push(end);
    for block in early {
        fx.machine[block].successors.push(end);
        edit_block(fx, block, |editor, insts| {
            editor.out = insts;
            editor.emit(Role::S_BRANCH, &[Operand::Block(end)]);
        });
    }
}

/// Whether a block only switches on lanes that the next one switches on anyway, as its `if` saved
/// all that were running.
fn only_resumes(
    isa: &Isa,
    insts: &[MachineInst],
    next: MachineBlockId,
    next_insts: &[MachineInst],
) -> bool {
    let resumes = |inst: &MachineInst| isa.role(inst) == Some(Role::SI_END_CF);
    matches!(insts, [resume, jump] if resumes(resume) && jump.inputs() == [Operand::Block(next)])
        && next_insts.first().is_some_and(|it| resumes(it) && !it.inputs().contains(&SOME_LANES))
}

/// Writes `exec &= mask`, as one with the instruction that saves the other lanes where it can. Each
/// case leaves the same values in all registers, except in `unread`.
fn narrow_exec(editor: &mut Editor, mask: &Operand, unread: Option<&Operand>, may_use_cmpx: bool) {
    let (isa, exec) = (editor.isa, editor.isa.exec());
    let (only_exec, only_mask) = (std::slice::from_ref(&exec), std::slice::from_ref(mask));
    if let Some(position) =
        find_intact(editor, Role::S_OR_SAVEEXEC, only_mask).filter(|&at| at == 0)
    {
        let fused = isa.env.set.contract.role(Role::S_ANDN2_SAVEEXEC);
        let first_arm = editor.out[position].defs()[0].clone();
        match fused.filter(|_| editor.out.len() == 1) {
            Some(fused) => editor.out[position].op = MachineOp::Instruction(fused),
            None => _ = editor.emit_to(Role::S_XOR_MASK, only_exec, &[exec.clone(), first_arm]),
        }
    } else if let Some(position) =
        find_intact(editor, Role::S_ANDN2_MASK, &[exec.clone(), mask.clone()])
    {
        let others = editor.out[position].defs().to_vec();
        editor.emit_to(Role::S_MOV_MASK, &others, only_exec);
        editor.out.swap_remove(position);
        enter_if(editor, mask, may_use_cmpx);
        editor.emit_to(Role::S_XOR_MASK, &others, &[exec.clone(), others[0].clone()]);
    } else if let Some(position) = find_intact(editor, Role::S_MOV_MASK, only_exec)
        && editor.out[position].defs().first() == unread
    {
        editor.out.remove(position);
        editor.emit_to(Role::S_AND_MASK, only_exec, &[exec.clone(), mask.clone()]);
    } else {
        enter_if(editor, mask, may_use_cmpx);
    }
}

/// The last instruction with this role and these inputs, if they still hold what it read and
/// nothing has touched its result.
fn find_intact(editor: &Editor, role: Role, inputs: &[Operand]) -> Option<usize> {
    let is_it = |inst: &MachineInst| editor.isa.role(inst) == Some(role) && inst.inputs() == inputs;
    let position = editor.out.iter().rposition(is_it)?;
    let results = editor.out[position].defs();
    let is_harmless = |inst: &MachineInst| {
        !overlap(&inst.operands, results)
            && !overlap(inst.defs(), inputs)
            && !inst.defs().contains(&editor.isa.exec())
    };
    let is_intact = !overlap(results, inputs) && editor.out[position + 1..].iter().all(is_harmless);
    is_intact.then_some(position)
}

/// Narrows EXEC, in the comparison itself or in the instruction that saves it if that is possible.
fn enter_if(editor: &mut Editor, mask: &Operand, may_use_cmpx: bool) {
    let (isa, exec) = (editor.isa, editor.isa.exec());
    let save = find_intact(editor, Role::S_MOV_MASK, std::slice::from_ref(&exec));
    let is_untouched = |position: usize, operands: &[Operand]| {
        editor.out[position + 1..].iter().all(|inst| !overlap(&inst.operands, operands))
    };
    let compare = editor
        .out
        .iter()
        .rposition(|inst| overlap(inst.defs(), std::slice::from_ref(mask)))
        .filter(|&position| {
            let inst = &editor.out[position];
            let keeps_sources = editor.out[position + 1..]
                .iter()
                .all(|later| !overlap(later.defs(), inst.inputs()));
            isa.format(inst) == Some(Format::VOPC)
                && may_use_cmpx
                && keeps_sources
                && is_untouched(position, inst.defs())
        });
    if let Some(position) = compare {
        let mut compare = editor.out.remove(position);
        compare.operands[0] = exec;
        editor.push(compare);
    } else if let Some(position) = save {
        let save = editor.out.remove(position);
        editor.emit_to(Role::S_AND_SAVEEXEC, save.defs(), std::slice::from_ref(mask)).id = save.id;
    } else {
        editor.emit_to(
            Role::S_AND_MASK,
            std::slice::from_ref(&exec),
            &[exec.clone(), mask.clone()],
        );
    }
}

fn fall_through(isa: &Isa, insts: &mut Vec<MachineInst>, next: Option<MachineBlockId>) {
    let target = |inst: &MachineInst| inst.inputs().last().and_then(Operand::block);
    if let [.., conditional, jump] = &mut insts[..]
        && target(conditional).is_some_and(|target| Some(target) == next)
        && let Some(opposite) = OPPOSITES.iter().find_map(|pair| {
            Some(pair[1 - pair.iter().position(|&role| Some(role) == isa.role(conditional))?])
        })
    {
        conditional.op = MachineOp::Instruction(isa.env.role(opposite));
        std::mem::swap(&mut conditional.operands[1], &mut jump.operands[0]);
    }
    insts.pop_if(|jump| isa.role(jump) == Some(Role::S_BRANCH) && target(jump) == next);
}
