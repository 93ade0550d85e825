//! A descriptor and a wave's offset must be in SGPRs. Where lanes disagree about one, the access
//! runs in a loop, once for each value that some lane has.
//!
//! Each round writes the result in other lanes, so the one register collects all of them.

use super::editor::{Editor, edit_block};
use super::isa::{Bank, Isa, slice};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, MachinePass, Operand};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::contract::gcn::{Format, OpName, Role};

pub const REPEAT_ACCESSES: MachinePass = MachinePass {
    rule: Rule::new(
        "waterfall-access",
        "An operand that must be in SGPRs differs between lanes, so a loop serves the lanes \
         that agree with the first, then the rest.",
    )
    .formula("an access with a divergent descriptor -> a loop over its distinct values")
    .llvm("SIInstrInfo::legalizeOperands"),
    run: |fx| {
        let (isa, mut position) = (Isa::new(fx.env), 0);
        while let Some(&block) = fx.machine.layout.get(position) {
            let is_divergent = |inst: &MachineInst| {
                (0..inst.operands.len()).any(|index| needs_loop(&isa, &fx.machine, inst, index))
            };
            if let Some(access) = fx.machine[block].insts.iter().position(is_divergent) {
                repeat(fx, position, access);
            }
            position += 1;
        }
        Ok(())
    },
};

/// Whether this operand must be in SGPRs, and reading one lane would not be what the IR asks for.
pub fn needs_loop(isa: &Isa, code: &MachineFunction, inst: &MachineInst, index: usize) -> bool {
    if !matches!(isa.format(inst), Some(Format::MUBUF | Format::MIMG)) {
        return false;
    }
    let class = isa.info(inst).and_then(|info| info.operands.get(index)?.class());
    let operand = &inst.operands[index];
    class.is_some_and(|class| isa.class_bank(class) == Bank::Scalar)
        && isa.index(inst, OpName::m0) != Some(index)
        && isa.bank(code, operand).is_some_and(Bank::has_lanes)
        && operand.vreg().is_some_and(|vreg| code[vreg].divergent)
}

/// Cuts the block at `position` in the layout into what comes before the access, the loop and the rest.
fn repeat(fx: &mut FunctionContext, position: usize, access: usize) {
    let (exec, code) = (Isa::new(fx.env).exec(), &mut fx.machine);
    let before = code.layout[position];
    let ir_block = code[before].ir_block;
    let [again, after] = [None, ir_block].map(|source| code.new_block(source));
    code.layout.splice(position + 1..position + 1, [again, after]);
    code[after].successors = std::mem::replace(&mut code[before].successors, vec![again]);
    code[again].successors = vec![again, after];
    let rest = code[before].insts.split_off(access + 1);
    let inst = code[before].insts.remove(access);
    let origin = inst.origin;

    let running = edit_block(fx, before, |editor, insts| {
        (editor.out, editor.origin) = (insts, origin);
        let running = editor.emit(Role::S_MOV_MASK, std::slice::from_ref(&exec));
        editor.emit(Role::S_BRANCH, &[Operand::Block(again)]);
        running
    });
    edit_block(fx, again, |editor, _| {
        editor.origin = origin;
        serve_some_lanes(editor, inst, after);
    });
    edit_block(fx, after, |editor, _| {
        editor.origin = origin;
        editor.emit_to(Role::S_MOV_MASK, &[exec], &[running]);
        editor.out.extend(rest);
    });
    for successor in fx.machine[after].successors.clone() {
        let phis = fx.machine[successor].insts.iter_mut().filter(|it| it.op == MachineOp::Phi);
        for source in phis.flat_map(MachineInst::inputs_mut) {
            if source.block() == Some(before) {
                *source = Operand::Block(after);
            }
        }
    }
}

fn serve_some_lanes(editor: &mut Editor, mut inst: MachineInst, after: MachineBlockId) {
    let (isa, exec) = (editor.isa, editor.isa.exec());
    let mut agreeing: Option<Operand> = None;
    for index in 0..inst.operands.len() {
        if !needs_loop(&isa, editor.code, &inst, index) {
            continue;
        }
        let own = inst.operands[index].clone();
        let (first, dwords) = (editor.first_lane(&own), editor.dwords(&own));
        for start in (0..dwords).step_by(2) {
            let size = (dwords - start).min(2);
            let compare = if size == 2 { Role::V_CMP_EQ_U64 } else { Role::V_CMP_EQ_U32 };
            let sides = [&first, &own]
                .map(|side| if size == dwords { side.clone() } else { slice(side, start, size) });
            let same = editor.emit(compare, &sides);
            agreeing = Some(match agreeing {
                Some(so_far) => editor.emit(Role::S_AND_MASK, &[so_far, same]),
                None => same,
            });
        }
        inst.operands[index] = first;
    }
    let waiting = editor.emit(Role::S_AND_SAVEEXEC, agreeing.as_slice());
    editor.push(inst);
    editor.emit_to(Role::S_XOR_MASK, std::slice::from_ref(&exec), &[exec.clone(), waiting]);
    editor.emit(Role::S_CBRANCH_EXECNZ, &[exec, Operand::Block(editor.block)]);
    editor.emit(Role::S_BRANCH, &[Operand::Block(after)]);
}
