//! The two homes of an `i1`: SCC, and a lane mask in SGPRs.

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, remove_dead_code};
use super::editor::{Editor, edit_block, rewrite};
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::{Register, RegisterId, VReg};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Reg, Role};
use crate::source::Diagnostic;

/// Gives every user of a condition the form that it reads.
pub fn convert(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    let definitions = Definitions::new(fx);
    let mut masks: FxHashMap<VReg, Operand> = FxHashMap::default();
    // The mask that SCC was last set from in a block, while nothing has overwritten it.
    let mut tested = None;
    rewrite(fx, |editor, mut inst| {
        if let Some(test) = bit_test(editor, &definitions, &inst) {
            inst = test;
        }
        for index in inst.def_count..inst.operands.len() {
            let input = inst.operands[index].clone();
            match (input.vreg(), editor.bank(&input), reads_scc(&isa, &inst, index)) {
                (Some(vreg), Some(Bank::Scc), false) => {
                    inst.operands[index] =
                        masks.entry(vreg).or_insert_with(|| editor.fresh(Bank::Mask, 1)).clone();
                }
                (_, Some(Bank::Mask) | None, true) => {
                    let wanted = (editor.block, input.clone());
                    let at_hand = tested.take().filter(|(of, _)| *of == wanted);
                    let flag = at_hand.map_or_else(|| test_mask(editor, &input), |(_, flag)| flag);
                    inst.operands[index] = flag.clone();
                    tested = Some((wanted, flag));
                }
                _ => {}
            }
        }
        if overwrites_scc(&isa, editor.code, &inst) {
            tested = None;
        }
        editor.push(inst);
    });
    rewrite(fx, |editor, inst| {
        let flags: Vec<VReg> = inst.defs().iter().filter_map(Operand::vreg).collect();
        editor.push(inst);
        for (flag, mask) in flags.into_iter().filter_map(|flag| Some((flag, masks.get(&flag)?))) {
            save(editor, flag, mask);
        }
    });
    Ok(())
}

fn reads_scc(isa: &Isa, inst: &MachineInst, index: usize) -> bool {
    let class = isa.info(inst).and_then(|info| info.operands.get(index)?.class());
    class.is_some_and(|class| isa.class_bank(class) == Bank::Scc)
}

fn save(editor: &mut Editor, flag: VReg, mask: &Operand) {
    editor.emit_to(
        Role::S_CSELECT_MASK,
        std::slice::from_ref(mask),
        &[Operand::Int(-1), Operand::Int(0), flag.into()],
    );
}

fn test_mask(editor: &mut Editor, mask: &Operand) -> Operand {
    editor.emit_to(Role::S_TEST_MASK, &[], &[mask.clone(), editor.isa.exec()]).defs()[1].clone()
}

/// `s_bitcmp`, for a comparison of one masked bit.
fn bit_test(editor: &Editor, definitions: &Definitions, inst: &MachineInst) -> Option<MachineInst> {
    let isa = editor.isa;
    let tests_equal = match isa.role(inst)? {
        Role::S_CMP_EQ_U32 => true,
        Role::S_CMP_LG_U32 => false,
        _ => return None,
    };
    let constant = |operand| definitions.constant(editor.code, operand).map(|bits| bits as u32);
    let masked = &inst.inputs()[0];
    let and = definitions
        .of(masked)
        .filter(|and| isa.role(and) == Some(Role::S_AND_B32) && definitions.uses(masked) == 1)?;
    let (value, bit) = [(0, 1), (1, 0)].into_iter().find_map(|(value, mask)| {
        Some((
            &and.inputs()[value],
            constant(&and.inputs()[mask]).filter(|mask| mask.is_power_of_two())?,
        ))
    })?;
    let expected =
        constant(&inst.inputs()[1]).filter(|&expected| expected == 0 || expected == bit)?;
    let role =
        if tests_equal == (expected == bit) { Role::S_BITCMP1_B32 } else { Role::S_BITCMP0_B32 };
    let operands = [inst.defs()[0].clone(), value.clone(), Operand::Int(bit.ilog2().into())];
    Some(MachineInst {
        op: MachineOp::Instruction(isa.env.role(role)),
        operands: operands.into_iter().collect(),
        ..inst.clone()
    })
}

/// Makes sure that each SCC value is still there when it is read, and then names the register.
pub fn place_scc(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, definitions) = (Isa::new(fx.env), Definitions::new(fx));
    let mut masks: FxHashMap<VReg, Operand> = FxHashMap::default();
    for block in fx.machine.layout.clone() {
        edit_block(fx, block, |editor, insts| {
            let mut current = None;
            for mut inst in insts {
                editor.origin = inst.origin;
                let index = (inst.def_count..inst.operands.len())
                    .find(|&index| editor.bank(&inst.operands[index]) == Some(Bank::Scc));
                if let Some((index, flag)) =
                    index.and_then(|index| Some((index, inst.operands[index].vreg()?)))
                {
                    if current != Some(flag) && move_up_to_setter(editor, &inst, flag) {
                        // What overwrote the flag may have moved away, so nothing is taken for granted.
                        current = None;
                        continue;
                    }
                    if current != Some(flag) {
                        inst.operands[index] = recover(editor, &definitions, flag, &mut masks);
                    }
                    current = inst.operands[index].vreg();
                }
                if overwrites_scc(&isa, editor.code, &inst) {
                    current = inst
                        .defs()
                        .iter()
                        .find(|def| editor.bank(def) == Some(Bank::Scc))
                        .and_then(Operand::vreg);
                }
                editor.push(inst);
            }
        });
    }
    rewrite(fx, |editor, inst| {
        let saved = inst
            .defs()
            .iter()
            .filter_map(Operand::vreg)
            .find_map(|flag| Some((flag, masks.get(&flag)?)));
        editor.push(inst);
        if let Some((flag, mask)) = saved {
            save(editor, flag, mask);
        }
    });
    remove_dead_code(fx);
    rewrite(fx, |editor, mut inst| {
        for operand in
            inst.operands.iter_mut().filter(|operand| editor.bank(operand) == Some(Bank::Scc))
        {
            *operand = isa.named(Reg::SCC);
        }
        editor.push(inst);
    });
    for flag in (0..fx.machine.register_limit()).map(VReg::new) {
        if isa.class_bank(fx.machine[flag].class) == Bank::Scc {
            fx.machine[flag].assigned = isa.named(Reg::SCC).register();
        }
    }
    Ok(())
}

/// How far back a reader of SCC looks for the comparison that set it.
const FARTHEST_MOVE: usize = 32;

/// Puts a select right after the comparison whose flag it reads, and the scalar work for its other
/// inputs before that comparison. Says whether that was possible.
fn move_up_to_setter(editor: &mut Editor, reader: &MachineInst, flag: VReg) -> bool {
    let (isa, code) = (editor.isa, &*editor.code);
    let is_plain = |inst: &MachineInst| {
        let is_named = |input: &Operand| input.register().is_some() && input.vreg().is_none();
        isa.is_salu(inst) && inst.only_defines(isa.env.set) && !inst.operands.iter().any(is_named)
    };
    if !is_plain(reader) || overwrites_scc(&isa, code, reader) {
        return false;
    }
    let mut needed: Vec<VReg> = reader.virtual_inputs().collect();
    let mut feeders = Vec::new();
    for (position, inst) in editor.out.iter().enumerate().rev().take(FARTHEST_MOVE) {
        if inst.virtual_defs().any(|def| def == flag) {
            if !isa.has(inst, InstructionFlags::COMPARE) {
                return false;
            }
            let mut moved: Vec<MachineInst> =
                feeders.into_iter().map(|feeder| editor.out.remove(feeder)).collect();
            moved.reverse();
            moved.extend([editor.out[position].clone(), reader.clone()]);
            editor.out.splice(position..=position, moved);
            return true;
        }
        if inst.virtual_defs().any(|def| needed.contains(&def)) {
            let has_flag = inst.operands.iter().any(|it| isa.bank(code, it) == Some(Bank::Scc));
            if !is_plain(inst) || has_flag {
                return false;
            }
            needed.extend(inst.virtual_inputs());
            feeders.push(position);
        }
    }
    false
}

/// Gets a flag that has been overwritten into SCC again.
fn recover(
    editor: &mut Editor,
    definitions: &Definitions,
    flag: VReg,
    masks: &mut FxHashMap<VReg, Operand>,
) -> Operand {
    let (isa, operand) = (editor.isa, Operand::from(flag));
    let is_self_contained = |inst: &MachineInst| {
        inst.inputs().iter().all(|input| {
            editor.bank(input) != Some(Bank::Scc)
                && (input.register().is_none() || input.vreg().is_some())
        })
    };
    let setter = definitions.within(&operand, editor.block);
    if let Some(test) = setter.filter(|setter| isa.role(setter) == Some(Role::S_TEST_MASK)) {
        return test_mask(editor, &test.inputs()[0]);
    }
    if let Some(setter) = setter.filter(|setter| is_self_contained(setter)) {
        if isa.has(setter, InstructionFlags::COMPARE) {
            let again = editor.fresh(Bank::Scc, 1);
            editor.out.push_mut(setter.clone()).operands[0] = again.clone();
            return again;
        }
        // A carry's setter can wait until now if nothing has needed its results.
        let reads_it = |inst: &MachineInst| {
            inst.inputs().iter().any(|input| {
                input.vreg().is_some() && setter.defs().iter().any(|def| def.vreg() == input.vreg())
            })
        };
        let last =
            editor.out.iter().rposition(|inst| reads_it(inst) || inst.defs() == setter.defs());
        if let Some(position) =
            last.filter(|&position| editor.out[position].defs() == setter.defs())
        {
            let setter = editor.out.remove(position);
            editor.push(setter);
            return operand;
        }
    }
    let mask = masks.entry(flag).or_insert_with(|| editor.fresh(Bank::Mask, 1)).clone();
    test_mask(editor, &mask)
}

fn overwrites_scc(isa: &Isa, code: &MachineFunction, inst: &MachineInst) -> bool {
    let names_scc =
        |&register: &RegisterId| Register::Named(register) == isa.env.register(Reg::SCC);
    matches!(inst.op, MachineOp::InlineAsm(_))
        || isa.has(inst, InstructionFlags::CALL)
        || isa.info(inst).is_some_and(|info| info.implicit_defs.iter().any(names_scc))
        || inst.defs().iter().any(|def| isa.bank(code, def) == Some(Bank::Scc))
}
