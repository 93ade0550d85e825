//! How a kernel or a shader finds its stack. It is told where the memory for all stacks lies, and
//! how far into that its wave's part starts.

use super::editor::Editor;
use super::frame::{FrameLayout, STACK_POINTER};
use super::isa::{numbered, slice};
use crate::codegen::machine::Operand;
use crate::dag::Symbol;
use crate::ir::{self, CallingConv};
use crate::patterns::contract::gcn::{Reg, Role};
use crate::targets::gcn::convention::{Runtime, numbers};
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::state::FunctionState;
use crate::targets::gcn::values::hardware_field;

const FLAT_SCRATCH_HALVES: [i64; 2] = [hardware_field(20, 0, 32), hardware_field(21, 0, 32)];
/// The bit of a descriptor's last word that interleaves 64 lanes, not 32.
const INTERLEAVES_64: i64 = 21;

pub struct Entry<'e> {
    pub function: &'e ir::Function,
    pub state: &'e FunctionState,
    pub layout: &'e FrameLayout,
}

impl Entry<'_> {
    pub fn set_up_stack(&self, editor: &mut Editor, uses_flat: bool) {
        let (inputs, layout) = (&self.state.inputs, self.layout);
        if let Some(aperture) = inputs.get(Input::FlatScratchInit)
            && (layout.has_calls || uses_flat)
        {
            self.set_up_flat_scratch(editor, &aperture.into());
        }
        if let Some(first) = layout.descriptor.filter(|_| layout.uses_stack) {
            let descriptor = numbered('s', first, 4);
            if Runtime::of(&editor.isa.env) == Runtime::Pal {
                self.load_descriptor(editor, &descriptor);
            } else if inputs.get(Input::PrivateSegmentBuffer).is_none() {
                self.build_descriptor(editor, &descriptor);
            }
            self.add_wave_offset(editor, halves(&descriptor), &descriptor);
        }
        if layout.moves_stack_pointer {
            editor.copy(&numbered('s', STACK_POINTER, 1), &layout.advance(&editor.isa));
        }
    }

    /// From gfx9 two pairs of stages run as one shader, whose first eight SGPRs are the hardware's.
    fn is_merged(&self, editor: &Editor) -> bool {
        let convention = self.function.calling_conv;
        editor.isa.generation >= 9
            && matches!(convention, CallingConv::AmdgpuHs | CallingConv::AmdgpuGs)
    }

    fn wave_offset(&self, editor: &Editor) -> Operand {
        match self.state.inputs.get(Input::ScratchWaveOffset) {
            Some(given) => given.into(),
            None if self.is_merged(editor) => numbered('s', 5, 1),
            None => numbered('s', self.state.argument_registers.0, 1),
        }
    }

    fn add_wave_offset(&self, editor: &mut Editor, [low, high]: [Operand; 2], from: &Operand) {
        let (scc, offset) = (editor.isa.named(Reg::SCC), self.wave_offset(editor));
        let [from_low, from_high] = halves(from);
        editor.emit_to(Role::S_ADD_U32, &[low, scc.clone()], &[from_low, offset]);
        editor.emit_to(Role::S_ADDC_U32, &[high, scc.clone()], &[from_high, Operand::Int(0), scc]);
    }

    fn set_up_flat_scratch(&self, editor: &mut Editor, aperture: &Operand) {
        let flat = [Reg::FLAT_SCR_LO, Reg::FLAT_SCR_HI].map(|name| editor.isa.named(name));
        let [low, high] = halves(aperture);
        match editor.isa.generation {
            // The pair is an offset and a size here, and the register wants them the other way round.
            8 => {
                let sum = [low.clone(), self.wave_offset(editor)];
                editor.emit_to(Role::S_MOV_B32, &flat[..1], &[high]);
                editor.emit_to(Role::S_ADD_I32, &sum[..1], &sum);
                editor.emit_to(Role::S_LSHR_B32, &flat[1..], &[low, Operand::Int(8)]);
            }
            9 => self.add_wave_offset(editor, flat, aperture),
            _ => {
                self.add_wave_offset(editor, halves(aperture), aperture);
                for (half, field) in [low, high].into_iter().zip(FLAT_SCRATCH_HALVES) {
                    editor.emit(Role::S_SETREG_B32, &[half, Operand::Int(field)]);
                }
            }
        }
    }

    /// PAL keeps it in a table, the low half of whose address is the first user SGPR.
    fn load_descriptor(&self, editor: &mut Editor, descriptor: &Operand) {
        let (table, [low, high]) = (slice(descriptor, 0, 2), halves(descriptor));
        match numbers(&self.function.attributes, "amdgpu-git-ptr-high")[..] {
            [bits] if bits != u32::MAX => editor.copy(&high, &Operand::Int(bits.into())),
            _ => _ = editor.emit_to(Role::S_GETPC_B64, std::slice::from_ref(&table), &[]),
        }
        editor.copy(&low, &numbered('s', if self.is_merged(editor) { 8 } else { 0 }, 1));
        let offset = if self.function.calling_conv == CallingConv::AmdgpuCs { 16 } else { 0 };
        let def = std::slice::from_ref(descriptor);
        editor.emit_to(Role::S_LOAD_DWORDX4, def, &[table, Operand::Int(offset)]);
        if editor.isa.lanes == 32 {
            let sources = [Operand::Int(INTERLEAVES_64), slice(descriptor, 3, 1)];
            editor.emit_to(Role::S_BITSET0_B32, &sources[1..], &sources);
        }
    }

    fn build_descriptor(&self, editor: &mut Editor, descriptor: &Operand) {
        let address = slice(descriptor, 0, 2);
        match self.state.inputs.get(Input::ImplicitBufferPointer).map(Operand::from) {
            Some(given) if self.function.calling_conv == CallingConv::AmdgpuCs => {
                editor.copy(&address, &given);
            }
            Some(table) => {
                editor.emit_to(Role::S_LOAD_DWORDX2, &[address], &[table, Operand::Int(0)]);
            }
            // The driver patches these in.
            None => {
                for (index, half) in halves(&address).into_iter().enumerate() {
                    let name = format!("SCRATCH_RSRC_DWORD{index}");
                    let word = Operand::Symbol(Symbol::new(name.as_str()).into());
                    editor.emit_to(Role::S_MOV_B32, &[half], &[word]);
                }
            }
        }
        // The size is unlimited, and the last word asks for the lanes to be interleaved.
        let format = match (editor.isa.generation, editor.isa.lanes) {
            (8, _) => 0xe8_0000,
            (9, _) => 0xe0_0000,
            (_, 32) => 0x31c1_6000,
            _ => 0x31c1_6000 | 1 << INTERLEAVES_64,
        };
        editor.copy(&slice(descriptor, 2, 1), &Operand::Int(-1));
        editor.copy(&slice(descriptor, 3, 1), &Operand::Int(format));
    }
}

fn halves(pair: &Operand) -> [Operand; 2] {
    [0, 1].map(|index| slice(pair, index, 1))
}
