//! The final form of control flow.

use super::editor::{Editor, edit_block};
use super::isa::{Isa, overlap};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::MachineBlockId;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Query, Role};
use crate::source::Diagnostic;

/// Running this many plain instructions with no lane switched on is cheaper than a branch.
const SHORT_BODY: usize = 4;

const OPPOSITES: [[Role; 2]; 2] =
    [[Role::S_CBRANCH_SCC0, Role::S_CBRANCH_SCC1], [Role::S_CBRANCH_VCCZ, Role::S_CBRANCH_VCCNZ]];

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    end_shader_last(fx);
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    // `v_permlane` must not follow a comparison that writes EXEC.
    let has_cmpx = isa.env.has(Query::hasGFX10_3Insts)
        && fx.machine.instructions().all(|inst| isa.format(inst) != Some(Format::VOPLanes));
    for (position, &block) in layout.iter().enumerate() {
        let (next, after_next) =
            (layout.get(position + 1).copied(), layout.get(position + 2).copied());
        let short_until = after_next
            .filter(|_| next.is_some_and(|body| is_short_body(&isa, &fx.machine[body].insts)));
        let insts = &fx.machine[block].insts;
        let is_redundant = matches!(&insts[..], [_, last] if isa.role(last) == Some(Role::S_ENDPGM))
            || next.is_some_and(|next| only_resumes(&isa, insts, next, &fx.machine[next].insts));
        edit_block(fx, block, |editor, insts| {
            for inst in insts {
                editor.origin = inst.origin;
                match (isa.role(&inst), inst.inputs()) {
                    (Some(Role::SI_IF), [mask, is_last_use, join]) => {
                        enter_if(editor, mask, has_cmpx && is_last_use.int() != Some(0));
                        if join.block() != short_until {
                            editor
                                .emit_to(Role::S_CBRANCH_EXECZ, &[], &[isa.exec(), join.clone()])
                                .id = inst.id;
                        }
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
                    (Some(Role::SI_END_CF), [waiting]) => {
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
        && next_insts.first().is_some_and(resumes)
}

fn is_short_body(isa: &Isa, insts: &[MachineInst]) -> bool {
    let is_harmless = |inst: &MachineInst| {
        isa.role(inst) == Some(Role::S_BRANCH)
            || ((isa.is_valu(inst) || isa.is_salu(inst))
                && !isa.has(inst, InstructionFlags::SIDE_EFFECTS | InstructionFlags::CONVERGENT))
    };
    insts.len() <= SHORT_BODY + 1 && insts.iter().all(is_harmless)
}

/// Narrows EXEC, in the comparison itself or in the instruction that saves it if that is possible.
fn enter_if(editor: &mut Editor, mask: &Operand, may_use_cmpx: bool) {
    let (isa, exec) = (editor.isa, editor.isa.exec());
    let save = editor.out.iter().rposition(|inst| {
        isa.role(inst) == Some(Role::S_MOV_MASK) && inst.inputs() == std::slice::from_ref(&exec)
    });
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
    } else if let Some(position) =
        save.filter(|&position| is_untouched(position, editor.out[position].defs()))
    {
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
