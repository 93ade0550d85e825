//! What a function does on entry and before it returns, its calls, and its spills.

use super::editor::{Editor, insert, rewrite};
use super::entry::Entry;
use super::frame::{FRAME_POINTER, RETURN_ADDRESS, STACK_POINTER};
use super::isa::{Isa, numbered};
use super::saves::{Kept, Saves};
use crate::codegen::FunctionContext;
use crate::codegen::machine::Operand;
use crate::patterns::contract::gcn::{Format, OpName, Reg, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

// No convention preserves these SGPRs or passes anything in them, so they are free at both ends.
const RUNNING_LANES: u16 = 44;
const CALLERS_FRAME: u16 = 46;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, saves) = (Isa::new(fx.env), Saves::plan(fx)?);
    let (function, state) = (fx.function, fx.state.get::<FunctionState>().clone());
    let uses_flat = fx.machine.instructions().any(|inst| isa.format(inst) == Some(Format::FLAT));
    let return_address = [numbered('s', RETURN_ADDRESS, 2)];
    let mut limits_lds = false;
    rewrite(fx, |editor, inst| match (isa.role(&inst), &inst.operands[..]) {
        (Some(Role::SI_RETURN), results) => {
            epilogue(editor, &saves);
            let jump = editor.emit_to(Role::S_SETPC_B64, &[], &return_address);
            jump.id = inst.id;
            jump.operands.extend(results.iter().cloned());
        }
        (Some(Role::SI_TCRETURN), _) => {
            epilogue(editor, &saves);
            editor.push(inst);
        }
        (Some(Role::SI_CALL), [address, rest @ ..]) => {
            if let Some(descriptor) = saves.layout.descriptor {
                editor.copy(&numbered('s', 0, 4), &numbered('s', descriptor, 4));
            }
            let address = std::slice::from_ref(address);
            let call = editor.emit_to(Role::S_SWAPPC_B64, &return_address, address);
            call.id = inst.id;
            call.operands.extend(rest.iter().cloned());
            limits_lds = false;
        }
        (_, [Operand::Frame(slot), register]) => saves.store(editor, Kept::Spill(*slot), register),
        (_, [register, Operand::Frame(slot)]) => saves.load(editor, Kept::Spill(*slot), register),
        _ => {
            // gfx8 checks LDS addresses against M0.
            limits_lds =
                limits_lds && !editor.out.is_empty() && !inst.defs().contains(&isa.named(Reg::M0));
            if isa.generation == 8
                && isa.format(&inst) == Some(Format::DS)
                && inst.memory.is_some()
                && isa.index(&inst, OpName::m0).is_none()
                && !std::mem::replace(&mut limits_lds, true)
            {
                editor.emit_to(Role::S_MOV_B32, &[isa.named(Reg::M0)], &[Operand::Int(-1)]);
            }
            editor.push(inst);
        }
    });
    insert(fx, fx.machine.layout[0], 0, |editor| {
        editor.origin = Default::default();
        match state.kind {
            FunctionKind::Callable => prologue(editor, &saves),
            _ => Entry { function, state: &state, layout: &saves.layout }
                .set_up_stack(editor, uses_flat),
        }
    });
    fx.state.get_mut::<FunctionState>().frame = saves.layout;
    Ok(())
}

fn pointers() -> [Operand; 3] {
    [STACK_POINTER, FRAME_POINTER, CALLERS_FRAME].map(|number| numbered('s', number, 1))
}

fn prologue(editor: &mut Editor, saves: &Saves) {
    let [stack, frame, callers_frame] = pointers();
    if saves.layout.moves_stack_pointer {
        editor.copy(&callers_frame, &frame);
        editor.copy(&frame, &stack);
    }
    in_all_lanes(editor, saves, Saves::store);
    if saves.layout.moves_stack_pointer {
        saves.store(editor, Kept::Register('s', FRAME_POINTER), &callers_frame);
        let sum = [stack, saves.layout.advance(&editor.isa)];
        editor.emit_to(Role::S_ADD_I32, &sum[..1], &sum);
    }
    for &(file, number) in &saves.registers {
        saves.store(editor, Kept::Register(file, number), &numbered(file, number, 1));
    }
}

fn epilogue(editor: &mut Editor, saves: &Saves) {
    let [stack, frame, callers_frame] = pointers();
    for &(file, number) in &saves.registers {
        saves.load(editor, Kept::Register(file, number), &numbered(file, number, 1));
    }
    if saves.layout.moves_stack_pointer {
        editor.copy(&stack, &frame);
        saves.load(editor, Kept::Register('s', FRAME_POINTER), &callers_frame);
    }
    in_all_lanes(editor, saves, Saves::load);
    if saves.layout.moves_stack_pointer {
        editor.copy(&frame, &callers_frame);
    }
}

/// Saves or restores the registers whose idle lanes matter too.
fn in_all_lanes(
    editor: &mut Editor,
    saves: &Saves,
    transfer: fn(&Saves, &mut Editor, Kept, &Operand),
) {
    if saves.in_all_lanes.is_empty() {
        return;
    }
    let running = [numbered('s', RUNNING_LANES, editor.isa.lanes / 32)];
    let can_flip = editor.isa.env.set.contract.role(Role::S_XOR_SAVEEXEC).is_some();
    let role = if saves.spares_running_lanes && can_flip {
        Role::S_XOR_SAVEEXEC
    } else {
        Role::S_OR_SAVEEXEC
    };
    editor.emit_to(role, &running, &[Operand::Int(-1)]);
    for &(file, number) in &saves.in_all_lanes {
        transfer(saves, editor, Kept::Register(file, number), &numbered(file, number, 1));
    }
    editor.emit_to(Role::S_MOV_MASK, &[editor.isa.exec()], &running);
}
