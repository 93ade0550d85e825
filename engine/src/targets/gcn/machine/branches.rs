//! The pseudo-instructions of divergent control flow, as scalar instructions on EXEC.

use super::editor::{Editor, edit_block};
use super::isa::{Isa, overlap};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};

use crate::patterns::contract::gcn::{Format, Query, Role};
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    let has_cmpx = isa.env.has(Query::hasGFX10_3Insts);
    let ends_wave = blocks_that_end_the_wave(fx);
    for block in layout {
        edit_block(fx, block, |editor, insts| {
            for inst in insts {
                editor.origin = inst.origin;
                match (isa.role(&inst), inst.inputs()) {
                    (Some(Role::SI_IF), [mask, is_last_use, join]) => {
                        narrow_exec(editor, mask, has_cmpx && is_last_use.int() != Some(0));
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
                    (Some(Role::SI_END_CF), _) if ends_wave[block.index()] => {}
                    (Some(Role::SI_END_CF), [waiting, ..]) => {
                        editor
                            .emit_to(Role::S_OR_MASK, &[isa.exec()], &[isa.exec(), waiting.clone()])
                            .id = inst.id;
                    }
                    _ => editor.push(inst),
                }
            }
        });
    }
    Ok(())
}

/// By block, whether nothing follows its start but the switching on of lanes and `s_endpgm`.
fn blocks_that_end_the_wave(fx: &FunctionContext) -> Vec<bool> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let mut ends_wave = vec![false; code.block_limit()];
    for &block in code.layout.iter().rev() {
        ends_wave[block.index()] = code[block].insts.iter().all(|inst| match isa.role(inst) {
            Some(Role::SI_END_CF | Role::S_ENDPGM) => true,
            Some(Role::S_BRANCH) => {
                inst.inputs()[0].block().is_some_and(|to| ends_wave[to.index()])
            }
            _ => false,
        }) && !code[block].insts.is_empty();
    }
    ends_wave
}

/// Writes `exec &= mask`, as one with the instruction that saves the other lanes where it can. Each
/// case leaves the same values in all registers.
fn narrow_exec(editor: &mut Editor, mask: &Operand, may_use_cmpx: bool) {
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
                && save.is_some()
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
