//! A short vector instruction can take its first source from another lane, as `v_mov_b32_dpp` does.
//! The control is one more operand, after those of the record.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, remove_dead_code};
use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa};
use super::sdwa::Selections;
use super::shrink::commute;
use crate::codegen::machine::{MachineInst, MachinePass, Operand};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, OpName, Role};

/// Tells a control from SDWA's selections.
const MARK: i64 = 1 << 32;
const ALL_ROWS: Operand = Operand::Int(15);

pub const MERGE_MOVES: MachinePass = MachinePass {
    rule: Rule::new(
        "merge-dpp-move",
        "The users of a move between lanes can fetch the value from the other lane themselves.",
    )
    .formula("v_mov_b32_dpp, v_add_f32 -> v_add_f32_dpp")
    .llvm("GCNDPPCombine")
    .optional(),
    run: |fx| {
        let isa = Isa::new(fx.env);
        if fx.machine.instructions().all(|inst| isa.role(inst) != Some(Role::V_MOV_B32_DPP)) {
            return Ok(());
        }
        let definitions = Definitions::new(fx);
        // A move is merged only if all its users can take it, for then it goes.
        let mut takers: FxHashMap<Operand, u32> = FxHashMap::default();
        rewrite(fx, |editor, inst| {
            if let Some((moved, _)) = guard::quietly(|| merged(editor, &definitions, &inst)) {
                *takers.entry(moved).or_default() += 1;
            }
            editor.push(inst);
        });
        rewrite(fx, |editor, inst| {
            let merged = guard::consider_machine(inst.origin, || {
                let (moved, merged) = merged(editor, &definitions, &inst)?;
                let is_needless = takers.get(&moved) == Some(&definitions.uses(&moved));
                require!(is_needless, "[each|not each] user of the move can take it")?;
                Some(merged)
            });
            editor.push(merged.unwrap_or(inst));
        });
        remove_dead_code(fx);
        Ok(())
    },
};

/// Which lane the first source comes from, if a move has been merged into the instruction.
pub fn control(isa: &Isa, inst: &MachineInst) -> Option<i64> {
    let extra = inst.operands.get(isa.info(inst)?.operands.len())?.int()?;
    (isa.is_valu(inst) && extra & MARK != 0).then_some(extra & !MARK)
}

/// The result of a move that `user` reads, and `user` with that move merged into it.
fn merged(
    editor: &Editor,
    definitions: &Definitions,
    user: &MachineInst,
) -> Option<(Operand, MachineInst)> {
    let isa = editor.isa;
    let mover = |value: &Operand| {
        definitions
            .within(value, editor.block)
            .filter(|it| isa.role(it) == Some(Role::V_MOV_B32_DPP))
    };
    let (moved, mover) =
        user.inputs().iter().find_map(|input| Some((input.clone(), mover(input)?)))?;
    let [old, source, control, rows, banks, gives_zero] = mover.inputs() else { return None };
    let fills_with_zero =
        gives_zero.int() != Some(0) || definitions.constant(editor.code, old) == Some(0);
    let writes_all = fills_with_zero && [rows, banks] == [&ALL_ROWS; 2];
    require!(
        writes_all,
        "{} [gives every lane a value or zero|leaves some lanes as they were]",
        *mover
    )?;
    let mut since = editor.out.iter().rev().take_while(|inst| inst.defs() != mover.defs());
    let may_switch_lanes = |inst: &MachineInst| {
        isa.has(inst, InstructionFlags::SIDE_EFFECTS | InstructionFlags::CALL)
            || inst.defs().contains(&isa.exec())
    };
    require!(!since.any(may_switch_lanes), "[the same|other] lanes may run at {}", user)?;

    let mut inst = user.clone();
    if isa.operand(&inst, OpName::src0) != Some(&moved) {
        commute(&isa, &mut inst);
    }
    let is_first = isa.operand(&inst, OpName::src0) == Some(&moved);
    require!(
        is_first && has_dpp_form(editor, definitions, &inst),
        "{} [has a|has no] DPP form",
        user
    )?;
    isa.set(&mut inst, OpName::src0, source.clone());
    if inst.def_count == 2 {
        inst.operands[1] = isa.vcc();
    }
    inst.operands.push(Operand::Int(control.int()? | MARK));
    Some((moved, inst))
}

fn has_dpp_form(editor: &Editor, definitions: &Definitions, inst: &MachineInst) -> bool {
    let (isa, sources) = (editor.isa, editor.isa.sources(inst));
    let is_vgpr = |operand: &Operand| {
        editor.bank(operand) == Some(Bank::Vector) && editor.dwords(operand) == 1
    };
    // A carry out would have to be VCC, which is free to overwrite only if it is not wanted.
    let carry_is_unused = inst.def_count == 1 || definitions.uses(&inst.defs()[1]) == 0;
    matches!(isa.format(inst), Some(Format::VOP1 | Format::VOP2))
        && isa.has_short_encoding(inst)
        && carry_is_unused
        && is_vgpr(&inst.defs()[0])
        && sources.iter().all(is_vgpr)
        && sources.len() <= 2
        && sources.first() != sources.get(1)
        && [OpName::clamp, OpName::omod].iter().all(|&name| isa.int(inst, name) == 0)
        && Selections::of(&isa, inst).is_none()
        && isa.kind(inst).is_none()
        && !(isa.generation >= 11 && isa.facts(inst).has_16_bit_operand)
}
