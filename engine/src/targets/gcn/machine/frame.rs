//! The stack frame. Each lane has its own stack, which grows upward from the *base*.
//!
//! Where the stack is a buffer, the stack pointer counts the bytes of the whole wave, so a lane's
//! address is that divided by the number of lanes.

use super::editor::{Editor, rewrite};
use super::isa::{Isa, numbered};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::Register;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, OpName, OperandFacts, Query, Reg, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::state::{FunctionKind, FunctionState, StackArgument};

pub const STACK_POINTER: u16 = 32;
pub const FRAME_POINTER: u16 = 33;
pub const STACK_ALIGNMENT: u32 = 16;
/// Where an entry point that has to build the stack's descriptor keeps it; calls preserve these.
const OWN_DESCRIPTOR: u16 = 80;
/// Spills must be within reach of an instruction's offset, so a large frame leaves them room first.
const SPILL_ROOM: u32 = 2048;
const LARGEST_FRAME: u64 = 1 << 17;

#[derive(Clone, Debug, Default)]
pub struct FrameLayout {
    /// In bytes for each lane, with spills and saved registers once they are known.
    pub size: u32,
    /// The part of the frame that is left for those.
    pub spare: std::ops::Range<u32>,
    pub has_calls: bool,
    pub uses_stack: bool,
    /// The SGPR that holds the base. An entry point's base is 0.
    pub base: Option<u16>,
    /// The first of the four SGPRs that describe the stack's buffer, if it is one.
    pub descriptor: Option<u16>,
    /// How many SGPRs and VGPRs were spilled.
    pub spills: (u32, u32),
}

impl FrameLayout {
    pub fn base_operand(&self) -> Operand {
        self.base.map_or(Operand::Int(0), |base| numbered('s', base, 1))
    }

    /// What the stack pointer counts for each byte of a lane.
    pub fn scale(&self, isa: &Isa) -> u32 {
        if self.descriptor.is_some() { isa.lanes.into() } else { 1 }
    }
}

/// The register that an object is found from, and how far.
type Place = (Option<u16>, u32);

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, state) = (Isa::new(fx.env), fx.state.get::<FunctionState>());
    let is_callable = state.kind == FunctionKind::Callable;
    let has_calls = fx.machine.instructions().any(|inst| isa.has(inst, InstructionFlags::CALL));
    let is_given = is_callable || state.inputs.get(Input::PrivateSegmentBuffer).is_some();
    let mut layout = FrameLayout {
        has_calls,
        uses_stack: has_calls || !fx.machine.frame.is_empty(),
        base: is_callable.then_some(if has_calls { FRAME_POINTER } else { STACK_POINTER }),
        descriptor: (!fx.env.has(Query::enableFlatScratch)).then_some(if is_given {
            0
        } else {
            OWN_DESCRIPTOR
        }),
        ..FrameLayout::default()
    };
    let places = place_objects(fx, &mut layout)?;
    let placeholder = fx.env.set.contract.register(Reg::PRIVATE_RSRC_REG).map(Register::Named);
    rewrite(fx, |editor, mut inst| {
        for operand in inst
            .operands
            .iter_mut()
            .filter(|operand| placeholder.is_some() && operand.register() == placeholder)
        {
            *operand = numbered('s', layout.descriptor.unwrap_or(0), 4);
            layout.uses_stack = true;
        }
        if !fold_into_access(editor, &inst, &places) {
            for input in inst.inputs_mut() {
                if let Operand::Frame(object) = *input {
                    *input = address(editor, &layout, places[object.index()]);
                }
            }
            editor.push(inst);
        }
    });
    fx.state.get_mut::<FunctionState>().frame = layout;
    Ok(())
}

fn place_objects(fx: &FunctionContext, layout: &mut FrameLayout) -> Result<Vec<Place>, Diagnostic> {
    let (arguments, objects) =
        (&fx.state.get::<FunctionState>().stack_arguments, &fx.machine.frame);
    let total = objects
        .iter()
        .fold(0u64, |total, object| total.saturating_add(object.size).saturating_add(object.align));
    if total > LARGEST_FRAME {
        return Err(fx.error(
            None,
            format!(
                "the stack frame takes more than the {LARGEST_FRAME} bytes that a lane can have"
            ),
        ));
    }
    let mut fixed = vec![None; objects.len()];
    let mut end = 0;
    for &(object, argument) in arguments {
        fixed[object.index()] = Some(match argument {
            StackArgument::Incoming(offset) => {
                end = (offset + fx.machine[object].size as u32).max(end);
                (layout.base, offset)
            }
            StackArgument::Outgoing(offset) => (Some(STACK_POINTER), offset),
        });
    }
    let start = end.next_multiple_of(4);
    let is_large = total > SPILL_ROOM.into();
    end = if is_large { start + SPILL_ROOM } else { start };
    let mut places = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        if layout.base.is_some() && object.align > STACK_ALIGNMENT.into() && fixed[index].is_none()
        {
            return Err(fx.error(None, format!("a stack object of a callable function cannot be aligned to more than {STACK_ALIGNMENT} \
         bytes")));
        }
        places.push(fixed[index].unwrap_or_else(|| {
            let offset = end.next_multiple_of(object.align.max(1) as u32);
            end = offset + object.size as u32;
            (layout.base, offset)
        }));
    }
    layout.size = end.next_multiple_of(4);
    layout.spare = if is_large { start..start + SPILL_ROOM } else { layout.size..2 * SPILL_ROOM };
    Ok(places)
}

/// The largest offset that both kinds of stack access take on every level.
pub const LARGEST_OFFSET: i64 = 4095;

/// An access at a fixed place needs no address of its own.
fn fold_into_access(editor: &mut Editor, inst: &MachineInst, places: &[Place]) -> bool {
    let isa = editor.isa;
    let address = isa.operand(
        inst,
        if isa.format(inst) == Some(Format::SCRATCH) { OpName::saddr } else { OpName::vaddr },
    );
    let Some(&Operand::Frame(object)) = address else { return false };
    let (base, offset) = places[object.index()];
    let (base, offset) = (
        base.map_or(Operand::Int(0), |base| numbered('s', base, 1)),
        isa.int(inst, OpName::offset) + i64::from(offset),
    );
    let form = if isa.format(inst) == Some(Format::SCRATCH) {
        inst.instruction()
    } else {
        isa.facts(inst).offset_form.filter(|&form| isa.offers(form))
    };
    let stores_address =
        inst.inputs().iter().filter(|input| matches!(input, Operand::Frame(_))).count() > 1;
    let Some(form) = form.filter(|_| (0..=LARGEST_OFFSET).contains(&offset) && !stores_address)
    else {
        return false;
    };
    let input = |known: &OperandFacts| match known.name? {
        OpName::saddr | OpName::soffset => Some(base.clone()),
        OpName::offset => Some(Operand::Int(offset)),
        name => isa.operand(inst, name).cloned(),
    };
    let inputs = isa.facts_of(form).operands.iter().skip(inst.def_count).map(input);
    let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else { return false };
    let operands = inst.defs().iter().cloned().chain(inputs).collect();
    editor.push(MachineInst { op: MachineOp::Instruction(form), operands, ..inst.clone() });
    true
}

/// An object's address as a lane sees it.
fn address(editor: &mut Editor, layout: &FrameLayout, (base, offset): Place) -> Operand {
    let offset = Operand::Int(offset.into());
    let Some(base) = base.map(|base| numbered('s', base, 1)) else {
        return editor.emit(Role::S_MOV_B32, &[offset]);
    };
    let base = match layout.scale(&editor.isa) {
        1 => editor.emit(Role::S_MOV_B32, &[base]),
        lanes => editor.emit(Role::S_LSHR_B32, &[base, Operand::Int(lanes.ilog2().into())]),
    };
    if offset == Operand::Int(0) { base } else { editor.emit(Role::S_ADD_I32, &[base, offset]) }
}
