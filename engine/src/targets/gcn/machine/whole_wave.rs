//! Values that are computed in lanes that are switched off too: in all of the wave, or in all of
//! each quad that has a running lane.
//!
//! The instructions that lead to such a value run with more lanes in EXEC. Their results overwrite
//! idle lanes, where other values may be waiting, so the allocator gives them VGPRs of their own.

use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::editor::{Editor, edit_block};
use super::isa::{Bank, Isa};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::VReg;
use crate::patterns::contract::gcn::{Format, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::state::FunctionState;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Quads,
    Wave,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, reaches) = (Isa::new(fx.env), reaches(fx)?);
    let is_marker = |inst: &MachineInst| {
        matches!(isa.role(inst), Some(Role::STRICT_WWM | Role::STRICT_WQM | Role::V_SET_INACTIVE))
    };
    if reaches.is_empty() && !fx.machine.instructions().any(is_marker) {
        return Ok(());
    }
    let reach_of =
        |inst: &MachineInst| inst.virtual_defs().find_map(|def| reaches.get(&def).copied());
    for block in fx.machine.layout.clone() {
        edit_block(fx, block, |editor, insts| {
            for run in insts.chunk_by(|one, next| reach_of(one) == reach_of(next)) {
                editor.origin = run[0].origin;
                let running = reach_of(&run[0]).map(|reach| widen(editor, reach));
                run.iter().for_each(|inst| expand(editor, inst, running.as_ref()));
                if let Some(running) = running {
                    editor.emit_to(Role::S_MOV_MASK, &[isa.exec()], &[running]);
                }
            }
        });
    }
    let has_lanes = |vreg: &VReg| isa.class_bank(fx.machine[*vreg].class).has_lanes();
    let values = reaches.into_keys().filter(has_lanes).collect();
    fx.state.get_mut::<FunctionState>().whole_wave_values = values;
    Ok(())
}

/// Returns the lanes that were running.
fn widen(editor: &mut Editor, reach: Reach) -> Operand {
    if reach == Reach::Wave {
        return editor.emit(Role::S_OR_SAVEEXEC, &[Operand::Int(-1)]);
    }
    let exec = [editor.isa.exec()];
    let running = editor.emit(Role::S_MOV_MASK, &exec);
    editor.emit_to(Role::S_WQM_MASK, &exec, &exec);
    running
}

fn expand(editor: &mut Editor, inst: &MachineInst, running: Option<&Operand>) {
    editor.origin = inst.origin;
    match (editor.isa.role(inst), running) {
        (Some(Role::V_SET_INACTIVE), Some(running)) => {
            let sources = [inst.operands[2].clone(), inst.operands[1].clone(), running.clone()];
            editor.emit_to(Role::V_CNDMASK_B32, inst.defs(), &sources).id = inst.id;
        }
        // Where nothing reads the idle lanes, only the first value matters.
        (Some(Role::V_SET_INACTIVE | Role::STRICT_WWM | Role::STRICT_WQM), _) => {
            editor.emit_to(Role::V_MOV_B32, inst.defs(), &inst.inputs()[..1]).id = inst.id;
        }
        _ => editor.push(inst.clone()),
    }
}

/// The results that must be computed in more lanes than are running.
fn reaches(fx: &FunctionContext) -> Result<FxHashMap<VReg, Reach>, Diagnostic> {
    let isa = Isa::new(fx.env);
    let start = |inst: &MachineInst| match isa.role(inst) {
        Some(Role::STRICT_WWM) => Some((inst.operands[1].clone(), Reach::Wave)),
        Some(Role::STRICT_WQM) => Some((inst.operands[1].clone(), Reach::Quads)),
        // It spreads a triangle's three values over a quad.
        _ if isa.format(inst) == Some(Format::LDSDIR) => {
            Some((inst.operands[0].clone(), Reach::Quads))
        }
        _ => None,
    };
    let mut waiting: Vec<(Operand, Reach)> = fx.machine.instructions().filter_map(start).collect();
    let mut reaches = FxHashMap::default();
    if waiting.is_empty() {
        return Ok(reaches);
    }
    let (definitions, mut phi) = (Definitions::new(fx), None);
    while let Some((value, reach)) = waiting.pop() {
        let Some(inst) = definitions.of(&value) else { continue };
        if inst.op == MachineOp::Phi {
            phi =
                phi.or(Some(inst).filter(|_| isa.bank(&fx.machine, &value) == Some(Bank::Vector)));
            continue;
        }
        // An argument, and the result of a call or an atomic, exist only in the running lanes.
        let is_given = inst.op == MachineOp::Copy
            && inst.inputs()[0].vreg().is_none()
            && inst.inputs()[0].register().is_some();
        let is_known = value.vreg().is_some_and(|vreg| reaches.get(&vreg) >= Some(&reach));
        if is_given || is_known || !inst.only_defines(fx.env.set) {
            continue;
        }
        reaches.extend(inst.virtual_defs().map(|def| (def, reach)));
        let skipped = usize::from(isa.role(inst) == Some(Role::V_SET_INACTIVE));
        waiting.extend(inst.inputs().iter().skip(skipped).map(|input| (input.clone(), reach)));
    }
    let is_unreached = |inst: &MachineInst| {
        isa.role(inst) == Some(Role::V_SET_INACTIVE)
            && !inst.virtual_defs().any(|it| reaches.contains_key(&it))
    };
    match phi.filter(|_| fx.machine.instructions().any(is_unreached)) {
        Some(phi) => {
            Err(fx.error(phi.origin.ir, "a phi does not carry the lanes that `set.inactive` fills"))
        }
        None => Ok(reaches),
    }
}
