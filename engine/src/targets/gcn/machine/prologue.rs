//! What a function does on entry and before it returns, its calls, and its spills.
//!
//! A VGPR is saved on the stack. An SGPR is saved in one lane of a spare VGPR, which a callable
//! function must in turn save in *all* lanes, since its caller's idle ones are overwritten too.

use std::collections::{BTreeMap, BTreeSet};

use super::allocate::is_preserved;
use super::editor::{Editor, insert, rewrite};
use super::frame::{FRAME_POINTER, FrameLayout, STACK_ALIGNMENT, STACK_POINTER};
use super::isa::{Isa, numbered, slice, span, units};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::{FrameId, Symbol};
use crate::patterns::contract::gcn::{Format, Reg, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

const RETURN_ADDRESS: u16 = 30;

/// Something that is kept in a lane or on the stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kept {
    Spill(FrameId),
    Register(char, u16),
}

struct Saves {
    layout: FrameLayout,
    /// The callee-saved registers that the function overwrites.
    registers: Vec<(char, u16)>,
    /// The VGPRs whose lanes hold SGPRs.
    holders: Vec<u16>,
    lanes: BTreeMap<Kept, (u16, u16)>,
    offsets: BTreeMap<Kept, u32>,
    /// SGPRs that hold nothing on entry or on return: a pair for EXEC, then one for the caller's base.
    spare: u16,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, saves) = (Isa::new(fx.env), Saves::plan(fx)?);
    let state = fx.state.get::<FunctionState>().clone();
    let uses_flat = fx.machine.instructions().any(|inst| isa.format(inst) == Some(Format::FLAT));
    let mut limits_lds = false;
    rewrite(fx, |editor, inst| match (isa.role(&inst), &inst.operands[..]) {
        (Some(Role::SI_RETURN), results) => {
            saves.epilogue(editor);
            let jump = editor.emit_to(Role::S_SETPC_B64, &[], &[numbered('s', RETURN_ADDRESS, 2)]);
            jump.id = inst.id;
            jump.operands.extend(results.iter().cloned());
        }
        (Some(Role::SI_CALL), [address, rest @ ..]) => {
            if let Some(descriptor) = saves.layout.descriptor {
                editor.copy(&numbered('s', 0, 4), &numbered('s', descriptor, 4));
            }
            let call = editor.emit_to(
                Role::S_SWAPPC_B64,
                &[numbered('s', RETURN_ADDRESS, 2)],
                std::slice::from_ref(address),
            );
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
            FunctionKind::Callable => saves.prologue(editor),
            _ => set_up_stack(editor, &state, &saves.layout, uses_flat),
        }
    });
    fx.state.get_mut::<FunctionState>().frame = saves.layout;
    Ok(())
}

impl Saves {
    fn plan(fx: &FunctionContext) -> Result<Saves, Diagnostic> {
        let (isa, state) = (Isa::new(fx.env), fx.state.get::<FunctionState>());
        let (mut layout, is_callable) = (state.frame.clone(), state.kind == FunctionKind::Callable);
        let used: BTreeSet<(char, u16)> =
            fx.machine.instructions().flat_map(|inst| units(&inst.operands)).collect();
        let mut written: BTreeSet<(char, u16)> =
            fx.machine.instructions().flat_map(|inst| units(inst.defs())).collect();
        if layout.has_calls {
            written.extend([RETURN_ADDRESS, RETURN_ADDRESS + 1].map(|number| ('s', number)));
        }
        let returned: BTreeSet<(char, u16)> = fx
            .machine
            .instructions()
            .filter(|inst| isa.role(inst) == Some(Role::SI_RETURN))
            .flat_map(|inst| units(&inst.operands))
            .collect();
        let must_save = |unit: &(char, u16)| {
            is_callable && is_preserved(&isa, unit.0, unit.1) && !returned.contains(unit)
        };
        let registers: Vec<(char, u16)> = written.into_iter().filter(must_save).collect();

        let spill = |inst: &MachineInst| match &inst.operands[..] {
            [Operand::Frame(slot), register] | [register, Operand::Frame(slot)]
                if inst.op == MachineOp::Copy =>
            {
                Some((Kept::Spill(*slot), span(register)?.0))
            }
            _ => None,
        };
        let mut kept: BTreeSet<(Kept, char)> =
            fx.machine.instructions().filter_map(spill).collect();
        let scalar_spills = kept.iter().filter(|(_, file)| *file == 's').count() as u32;
        layout.spills = (scalar_spills, kept.len() as u32 - scalar_spills);
        kept.extend(registers.iter().map(|&(file, number)| (Kept::Register(file, number), file)));
        if layout.base == Some(FRAME_POINTER) {
            kept.insert((Kept::Register('s', FRAME_POINTER), 's'));
        }
        let (scalars, vectors): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|(_, file)| *file == 's');

        let is_free = |&number: &u16| {
            !used.contains(&('v', number)) && (!layout.has_calls || is_preserved(&isa, 'v', number))
        };
        let needed = scalars.len().div_ceil(isa.lanes.into());
        let holders: Vec<u16> = (0..256).filter(is_free).take(needed).collect();
        let lanes =
            holders.iter().flat_map(|&holder| (0..isa.lanes).map(move |lane| (holder, lane)));
        let saved_holders =
            holders.iter().filter(|_| is_callable).map(|&holder| Kept::Register('v', holder));
        let on_stack: Vec<Kept> =
            vectors.into_iter().map(|(kept, _)| kept).chain(saved_holders).collect();
        let end = layout.spare.start + 4 * on_stack.len() as u32;
        if holders.len() < needed || (!on_stack.is_empty() && end > layout.spare.end) {
            return Err(
                fx.error(None, "the function spills more registers than its frame has room for")
            );
        }
        layout.uses_stack |= !on_stack.is_empty();
        layout.size = layout.size.max(end);
        let arguments: BTreeSet<(char, u16)> = fx
            .machine
            .live_ins
            .iter()
            .flat_map(|&(register, _)| units(&[register.into()]).collect::<Vec<_>>())
            .collect();
        let is_spare = |&first: &u16| {
            (first..first + 3).all(|number| {
                !arguments.contains(&('s', number)) && !returned.contains(&('s', number))
            })
        };
        Ok(Saves {
            offsets: on_stack.into_iter().zip((layout.spare.start..).step_by(4)).collect(),
            lanes: scalars.into_iter().map(|(kept, _)| kept).zip(lanes).collect(),
            spare: [16, 20, 24].into_iter().find(is_spare).unwrap_or(40),
            layout,
            registers,
            holders,
        })
    }

    fn store(&self, editor: &mut Editor, kept: Kept, register: &Operand) {
        match self.lanes.get(&kept) {
            Some(&(holder, lane)) => {
                let holder = numbered('v', holder, 1);
                editor.emit_to(
                    Role::V_WRITELANE_B32,
                    std::slice::from_ref(&holder),
                    &[register.clone(), Operand::Int(lane.into()), holder.clone()],
                );
            }
            None => self.access(editor, &[], Some(register), kept),
        }
    }

    fn load(&self, editor: &mut Editor, kept: Kept, register: &Operand) {
        let def = std::slice::from_ref(register);
        match self.lanes.get(&kept) {
            Some(&(holder, lane)) => {
                editor.emit_to(
                    Role::V_READLANE_B32,
                    def,
                    &[numbered('v', holder, 1), Operand::Int(lane.into())],
                );
            }
            None => self.access(editor, def, None, kept),
        }
    }

    fn access(&self, editor: &mut Editor, defs: &[Operand], data: Option<&Operand>, kept: Kept) {
        let descriptor = self.layout.descriptor.map(|first| numbered('s', first, 4));
        let role = match (descriptor.is_some(), data.is_some()) {
            (true, false) => Role::BUFFER_LOAD_DWORD_OFFSET,
            (true, true) => Role::BUFFER_STORE_DWORD_OFFSET,
            (false, false) => Role::SCRATCH_LOAD_DWORD_SADDR,
            (false, true) => Role::SCRATCH_STORE_DWORD_SADDR,
        };
        let place = [self.layout.base_operand(), Operand::Int(self.offsets[&kept].into())];
        let sources: Vec<Operand> =
            data.cloned().into_iter().chain(descriptor).chain(place).collect();
        editor.emit_to(role, defs, &sources);
    }

    fn prologue(&self, editor: &mut Editor) {
        let [stack, frame, old_frame] =
            [STACK_POINTER, FRAME_POINTER, self.spare + 2].map(|number| numbered('s', number, 1));
        if self.layout.has_calls {
            editor.copy(&old_frame, &frame);
            editor.copy(&frame, &stack);
        }
        self.in_all_lanes(editor, Self::store);
        if self.layout.has_calls {
            self.store(editor, Kept::Register('s', FRAME_POINTER), &old_frame);
            let size = stack_advance(&editor.isa, &self.layout);
            editor.emit_to(Role::S_ADD_I32, std::slice::from_ref(&stack), &[stack.clone(), size]);
        }
        for &(file, number) in &self.registers {
            self.store(editor, Kept::Register(file, number), &numbered(file, number, 1));
        }
    }

    fn epilogue(&self, editor: &mut Editor) {
        let [stack, frame, old_frame] =
            [STACK_POINTER, FRAME_POINTER, self.spare + 2].map(|number| numbered('s', number, 1));
        for &(file, number) in &self.registers {
            self.load(editor, Kept::Register(file, number), &numbered(file, number, 1));
        }
        if self.layout.has_calls {
            editor.copy(&stack, &frame);
            self.load(editor, Kept::Register('s', FRAME_POINTER), &old_frame);
        }
        self.in_all_lanes(editor, Self::load);
        if self.layout.has_calls {
            editor.copy(&frame, &old_frame);
        }
    }

    /// Saves or restores the VGPRs that hold SGPRs.
    fn in_all_lanes(&self, editor: &mut Editor, transfer: fn(&Self, &mut Editor, Kept, &Operand)) {
        if self.holders.is_empty() {
            return;
        }
        let running = numbered('s', self.spare, editor.isa.lanes / 32);
        editor.emit_to(Role::S_OR_SAVEEXEC, std::slice::from_ref(&running), &[Operand::Int(-1)]);
        for &holder in &self.holders {
            transfer(self, editor, Kept::Register('v', holder), &numbered('v', holder, 1));
        }
        editor.emit_to(Role::S_MOV_MASK, &[editor.isa.exec()], &[running]);
    }
}

fn stack_advance(isa: &Isa, layout: &FrameLayout) -> Operand {
    Operand::Int((layout.size.next_multiple_of(STACK_ALIGNMENT) * layout.scale(isa)).into())
}

/// An entry point is told where its wave's part of the stack memory starts.
fn set_up_stack(editor: &mut Editor, state: &FunctionState, layout: &FrameLayout, uses_flat: bool) {
    let isa = editor.isa;
    // A shader gets it after its arguments.
    let given = state.inputs.get(Input::ScratchWaveOffset).map(Operand::from);
    let wave_offset = given.unwrap_or(numbered('s', state.argument_registers.0, 1));
    let add_offset = |editor: &mut Editor, to: [Operand; 2], from: &Operand| {
        let scc = isa.named(Reg::SCC);
        editor.emit_to(
            Role::S_ADD_U32,
            &[to[0].clone(), scc.clone()],
            &[slice(from, 0, 1), wave_offset.clone()],
        );
        editor.emit_to(
            Role::S_ADDC_U32,
            &[to[1].clone(), scc.clone()],
            &[slice(from, 1, 1), Operand::Int(0), scc],
        );
    };
    let halves = |pair: &Operand| [0, 1].map(|index| slice(pair, index, 1));
    if let Some(aperture) =
        state.inputs.get(Input::FlatScratchInit).filter(|_| layout.uses_stack || uses_flat)
    {
        let (aperture, flat) = (
            Operand::from(aperture),
            [Reg::FLAT_SCR_LO, Reg::FLAT_SCR_HI].map(|name| isa.named(name)),
        );
        let [low, high] = halves(&aperture);
        match isa.generation {
            // The pair is an offset and a size here, and the register wants them the other way round.
            8 => {
                editor.emit_to(Role::S_MOV_B32, &flat[..1], &[high]);
                editor.emit_to(
                    Role::S_ADD_I32,
                    std::slice::from_ref(&low),
                    &[low.clone(), wave_offset.clone()],
                );
                editor.emit_to(Role::S_LSHR_B32, &flat[1..], &[low, Operand::Int(8)]);
            }
            9 => add_offset(editor, flat, &aperture),
            _ => {
                add_offset(editor, halves(&aperture), &aperture);
                // All 32 bits of hardware registers 20 and 21.
                editor.emit(Role::S_SETREG_B32, &[low, Operand::Int(0xf814)]);
                editor.emit(Role::S_SETREG_B32, &[high, Operand::Int(0xf815)]);
            }
        }
    }
    if let Some(first) = layout.descriptor.filter(|_| layout.uses_stack) {
        let descriptor = numbered('s', first, 4);
        if state.inputs.get(Input::PrivateSegmentBuffer).is_none() {
            // The driver patches in the address. The last word asks for lanes to be interleaved.
            let format = match (isa.generation, isa.lanes) {
                (8, _) => 0xe8_0000,
                (9, _) => 0xe0_0000,
                (_, 32) => 0x31c1_6000,
                _ => 0x31e1_6000,
            };
            let [low, high] = ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"]
                .map(|name| Operand::Symbol(Symbol::new(name).into()));
            for (index, word) in (0..).zip([low, high, Operand::Int(-1), Operand::Int(format)]) {
                editor.emit_to(Role::S_MOV_B32, &[slice(&descriptor, index, 1)], &[word]);
            }
        }
        add_offset(editor, halves(&descriptor), &descriptor);
    }
    if layout.has_calls {
        editor.copy(&numbered('s', STACK_POINTER, 1), &stack_advance(&isa, layout));
    }
}
