//! Lanes that a shader drops, and those that it adds.
//!
//! Pixels are drawn in *quads* of four lanes, and a texture's level of detail comes from the
//! differences within a quad. A pixel shader that needs those runs all four lanes wherever one is
//! *live*; the others are *helpers*, and are switched off around whatever can be seen from outside.
//! A killed lane stops for good, so it is switched off again wherever a join brings it back.

use super::editor::{Editor, edit_block, insert, phi_count, rewrite};
use super::isa::{Bank, Isa, numbered};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::MachineBlockId;
use crate::ir::CallingConv;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Kind, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::space;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// Two pairs of SGPRs that calls preserve: the live lanes, and those that run on, helpers included.
pub const LANE_MASKS: u16 = 84;

const NULL_TARGET: i64 = 9;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    let has = |role: Role| fx.machine.instructions().find(|inst| isa.role(inst) == Some(role));
    let needs_quads = |inst: &MachineInst| isa.kind(inst) == Some(Kind::NeedsQuads);
    let has_helpers = fx.function.calling_conv == CallingConv::AmdgpuPs
        && (has(Role::WQM).is_some() || fx.machine.instructions().any(needs_quads));
    let drop = has(Role::SI_KILL).or(has(Role::SI_DEMOTE)).map(|inst| inst.origin);
    if let Some(origin) =
        drop.filter(|_| fx.state.get::<FunctionState>().kind == FunctionKind::Callable)
    {
        return Err(fx.error(origin.ir, "only an entry point can kill or demote its lanes"));
    }
    let tracks_lanes = has_helpers || drop.is_some();
    fx.state.get_mut::<FunctionState>().tracks_live_lanes = tracks_lanes;
    let live = numbered('s', LANE_MASKS, isa.lanes / 32);
    let running =
        if has_helpers { numbered('s', LANE_MASKS + 2, isa.lanes / 32) } else { live.clone() };

    let exit = drop.map(|_| early_exit(fx));
    rewrite(fx, |editor, inst| match (isa.role(&inst), exit) {
        (Some(Role::WQM), _) => editor.copy(&inst.operands[0], &inst.operands[1]),
        (Some(Role::SI_LIVE_MASK), _) => {
            let mask = if tracks_lanes { live.clone() } else { isa.exec() };
            editor.emit_to(Role::S_MOV_MASK, inst.defs(), &[mask]).id = inst.id;
        }
        (Some(role @ (Role::SI_KILL | Role::SI_DEMOTE)), Some(exit)) => {
            let dropped = editor.emit(Role::S_ANDN2_MASK, &[isa.exec(), inst.operands[0].clone()]);
            update(editor, Role::S_ANDN2_MASK, &live, &dropped);
            if has_helpers && role == Role::SI_KILL {
                update(editor, Role::S_ANDN2_MASK, &running, &dropped);
            } else if has_helpers {
                let quads = editor.emit(Role::S_WQM_MASK, std::slice::from_ref(&live));
                update(editor, Role::S_AND_MASK, &running, &quads);
            }
            update(editor, Role::S_AND_MASK, &isa.exec(), &running);
            let any = editor.emit_to(Role::S_TEST_MASK, &[], &[live.clone(), live.clone()]).defs()
                [1]
            .clone();
            editor.emit_to(Role::S_CBRANCH_SCC0, &[], &[any, Operand::Block(exit)]).id = inst.id;
        }
        (Some(Role::SI_END_CF), Some(_)) => {
            editor.push(inst);
            update(editor, Role::S_AND_MASK, &isa.exec(), &running);
        }
        (Some(Role::SI_RETURN_TO_EPILOG), _) if has_helpers => {
            update(editor, Role::S_AND_MASK, &isa.exec(), &live);
            editor.push(inst);
        }
        _ if has_helpers && is_seen_outside(&isa, &inst) => {
            let with_helpers = editor.emit(Role::S_AND_SAVEEXEC, std::slice::from_ref(&live));
            editor.push(inst);
            editor.emit_to(Role::S_MOV_MASK, &[isa.exec()], &[with_helpers]);
        }
        _ => editor.push(inst),
    });
    if let Some(exit) = exit {
        split_after_branches_to(fx, exit);
    }
    if tracks_lanes {
        insert(fx, fx.machine.layout[0], 0, |editor| {
            editor.emit_to(Role::S_MOV_MASK, std::slice::from_ref(&live), &[isa.exec()]);
            if has_helpers {
                editor.emit_to(Role::S_WQM_MASK, &[isa.exec()], &[isa.exec()]);
            }
            if has_helpers && exit.is_some() {
                editor.emit_to(Role::S_MOV_MASK, &[running], &[isa.exec()]);
            }
        });
    }
    Ok(())
}

fn update(editor: &mut Editor, role: Role, mask: &Operand, other: &Operand) {
    editor.emit_to(role, std::slice::from_ref(mask), &[mask.clone(), other.clone()]);
}

/// A helper has a stack of its own, and may need what it wrote there.
fn is_seen_outside(isa: &Isa, inst: &MachineInst) -> bool {
    let is_private = inst.memory.as_ref().is_some_and(|it| it.address_space == space::PRIVATE);
    isa.has(inst, InstructionFlags::MAY_STORE)
        && !is_private
        && !isa.has(inst, InstructionFlags::CALL)
}

/// Where a wave goes when no lane is live. The hardware waits for a pixel shader's last export.
fn early_exit(fx: &mut FunctionContext) -> MachineBlockId {
    let (isa, attributes) = (Isa::new(fx.env), &fx.function.attributes);
    let exports = attributes.text("amdgpu-color-export") != Some("0")
        || attributes.text("amdgpu-depth-export") == Some("1");
    let must_export = fx.function.calling_conv == CallingConv::AmdgpuPs
        && (exports || isa.generation < 10)
        && isa.env.set.contract.role(Role::EXP).is_some_and(|id| isa.offers(id));
    let exit = fx.machine.new_block(None);
    fx.machine.layout.push(exit);
    edit_block(fx, exit, |editor, _| {
        editor.emit_to(Role::S_MOV_MASK, &[isa.exec()], &[Operand::Int(0)]);
        if must_export {
            let nothing = editor.fresh(Bank::Vector, 1);
            editor.push(MachineInst::new(
                MachineOp::ImplicitDef,
                [nothing.clone()],
                [],
                editor.origin,
            ));
            // gfx11 has no null target, but a colour without channels serves.
            let (target, is_last, with_mask) =
                if isa.generation >= 11 { (0, 1, 0) } else { (NULL_TARGET, 1, 1) };
            let [target, channels, done, compressed, with_mask] =
                [target, 0, is_last, 0, with_mask].map(Operand::Int);
            let sources =
                [vec![target, channels], vec![nothing; 4], vec![done, compressed, with_mask]];
            editor.emit(Role::EXP, &sources.concat());
        }
        editor.emit(Role::S_ENDPGM, &[]);
    });
    exit
}

fn split_after_branches_to(fx: &mut FunctionContext, exit: MachineBlockId) {
    let mut position = 0;
    while let Some(&block) = fx.machine.layout.get(position) {
        position += 1;
        let leaves = |inst: &MachineInst| inst.inputs().contains(&Operand::Block(exit));
        let Some(branch) = fx.machine[block].insts.iter().position(leaves) else { continue };
        let rest = fx.machine.new_block(fx.machine[block].ir_block);
        fx.machine.layout.insert(position, rest);
        fx.machine[rest].insts = fx.machine[block].insts.split_off(branch + 1);
        let successors = std::mem::replace(&mut fx.machine[block].successors, vec![exit, rest]);
        for &successor in &successors {
            let phis = phi_count(&fx.machine, successor);
            let operands =
                fx.machine[successor].insts[..phis].iter_mut().flat_map(|phi| &mut phi.operands);
            operands
                .filter(|it| it.block() == Some(block))
                .for_each(|it| *it = Operand::Block(rest));
        }
        fx.machine[rest].successors = successors;
        insert(fx, block, branch + 1, |editor| {
            editor.emit(Role::S_BRANCH, &[Operand::Block(rest)])
        });
    }
}
