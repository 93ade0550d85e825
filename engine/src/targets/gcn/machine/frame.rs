//! The stack frame. Each lane has its own stack, which grows upward from the *base*.
//!
//! Where the stack is a buffer, the stack pointer counts the bytes of the whole wave, so a lane's
//! address is that divided by the number of lanes.

use rustc_hash::FxHashMap;

use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa, numbered};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::{Register, VReg};
use crate::patterns::contract::gcn::{Format, OpName, OperandFacts, Query, Reg, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::state::{FunctionKind, FunctionState, StackArgument};

pub const RETURN_ADDRESS: u16 = 30;
pub const STACK_POINTER: u16 = 32;
pub const FRAME_POINTER: u16 = 33;
pub const STACK_ALIGNMENT: u32 = 16;
/// Where an entry point that has to build the stack's descriptor keeps it; calls preserve these.
const OWN_DESCRIPTOR: u16 = 80;
const LARGEST_FRAME: u64 = 1 << 17;

#[derive(Clone, Debug, Default)]
pub struct FrameLayout {
    /// In bytes for each lane, with spills and saved registers once they are known.
    pub size: u32,
    /// Calls that come back.
    pub has_calls: bool,
    /// Whether callees or objects of variable size need the stack pointer to be beyond the frame.
    pub moves_stack_pointer: bool,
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

    pub fn has_frame_pointer(&self) -> bool {
        self.base == Some(FRAME_POINTER)
    }

    /// How far the stack pointer moves to leave the frame behind.
    pub fn advance(&self, isa: &Isa) -> Operand {
        Operand::Int((self.size.next_multiple_of(STACK_ALIGNMENT) * self.scale(isa)).into())
    }

    /// What the stack pointer counts for each byte of a lane.
    pub fn scale(&self, isa: &Isa) -> u32 {
        if self.descriptor.is_some() { isa.lanes.into() } else { 1 }
    }
}

/// The register that an object is found from, and how far.
#[derive(Clone, Copy)]
struct Place {
    base: Option<u16>,
    offset: u32,
    /// If the base is aligned less than the object, the sum is rounded down to a multiple of this.
    rounding: Option<u32>,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let state = fx.state.get::<FunctionState>();
    let is_callable = state.kind == FunctionKind::Callable;
    let has_calls = !state.called_conventions.is_empty();
    let moves_stack_pointer = has_calls || state.has_dynamic_objects;
    let is_given = is_callable || state.inputs.get(Input::PrivateSegmentBuffer).is_some();
    let mut layout = FrameLayout {
        has_calls,
        moves_stack_pointer,
        uses_stack: moves_stack_pointer || !fx.machine.frame.is_empty(),
        base: is_callable.then_some(if moves_stack_pointer {
            FRAME_POINTER
        } else {
            STACK_POINTER
        }),
        descriptor: (!fx.env.has(Query::enableFlatScratch)).then_some(if is_given {
            0
        } else {
            OWN_DESCRIPTOR
        }),
        ..FrameLayout::default()
    };
    let places = place_objects(fx, &mut layout)?;
    let placeholder = fx.env.set.contract.register(Reg::PRIVATE_RSRC_REG).map(Register::Named);
    let for_vector_unit = addresses_for_vector_unit(fx, &layout, &places);
    rewrite(fx, |editor, mut inst| {
        for operand in inst
            .operands
            .iter_mut()
            .filter(|operand| placeholder.is_some() && operand.register() == placeholder)
        {
            *operand = numbered('s', layout.descriptor.unwrap_or(0), 4);
            layout.uses_stack = true;
        }
        let result = inst.virtual_defs().next();
        if let Some(place) = result.and_then(|def| for_vector_unit.get(&def)) {
            inst.op = MachineOp::Copy;
            inst.operands[1] = vector_address(editor, &layout, *place);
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
                Place { base: layout.base, offset, rounding: None }
            }
            StackArgument::Outgoing(offset) => {
                Place { base: Some(STACK_POINTER), offset, rounding: None }
            }
        });
    }
    let mut places = Vec::new();
    for (object, fixed) in objects.iter().zip(fixed) {
        places.push(fixed.unwrap_or_else(|| {
            let align = object.align.max(1) as u32;
            let rounding = (layout.base.is_some() && align > STACK_ALIGNMENT).then_some(align);
            let offset = match rounding {
                Some(_) => end.next_multiple_of(STACK_ALIGNMENT) + align - STACK_ALIGNMENT,
                None => end.next_multiple_of(align),
            };
            end = offset + object.size as u32;
            Place { base: layout.base, offset, rounding }
        }));
    }
    layout.size = end.next_multiple_of(4);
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
    let Place { base, offset, rounding: None } = places[object.index()] else { return false };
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
fn address(
    editor: &mut Editor,
    layout: &FrameLayout,
    Place { base, offset, rounding }: Place,
) -> Operand {
    let offset = Operand::Int(offset.into());
    let Some(base) = base.map(|base| numbered('s', base, 1)) else {
        return editor.emit(Role::S_MOV_B32, &[offset]);
    };
    let base = match layout.scale(&editor.isa) {
        1 => editor.emit(Role::S_MOV_B32, &[base]),
        lanes => editor.emit(Role::S_LSHR_B32, &[base, Operand::Int(lanes.ilog2().into())]),
    };
    let sum = if offset == Operand::Int(0) {
        base
    } else {
        editor.emit(Role::S_ADD_I32, &[base, offset])
    };
    match rounding {
        Some(align) => editor.emit(Role::S_AND_B32, &[sum, Operand::Int(-i64::from(align))]),
        None => sum,
    }
}

/// Moves to VGPRs each address that must be computed and that only the vector unit reads.
fn addresses_for_vector_unit(
    fx: &mut FunctionContext,
    layout: &FrameLayout,
    places: &[Place],
) -> FxHashMap<VReg, Place> {
    let (isa, code) = (Isa::new(fx.env), &mut fx.machine);
    if places.is_empty() || layout.base.is_none() || layout.scale(&isa) == 1 {
        return FxHashMap::default();
    }
    let computed = |inst: &MachineInst| {
        let [Operand::Frame(object)] = *inst.inputs() else { return None };
        let place = places[object.index()];
        let is_plain = isa.role(inst) == Some(Role::S_MOV_B32) && place.rounding.is_none();
        inst.virtual_defs().next().filter(|_| is_plain).map(|def| (def, place))
    };
    let mut chosen: FxHashMap<VReg, Place> = code.instructions().filter_map(computed).collect();
    for inst in code.instructions() {
        let fills_vgprs =
            inst.defs().iter().any(|def| isa.bank(code, def).is_some_and(Bank::has_lanes));
        let is_vector_work =
            isa.is_valu(inst) || isa.is_vector_memory(inst) || isa.format(inst) == Some(Format::DS);
        if !fills_vgprs && !is_vector_work {
            inst.virtual_inputs().for_each(|input| _ = chosen.remove(&input));
        }
    }
    let Some(class) = isa.class(Bank::Vector, 1) else { return FxHashMap::default() };
    chosen.keys().for_each(|&def| code[def].class = class);
    chosen
}

fn vector_address(editor: &mut Editor, layout: &FrameLayout, place: Place) -> Operand {
    let shift = Operand::Int(layout.scale(&editor.isa).ilog2().into());
    let base = place.base.map_or(Operand::Int(0), |base| numbered('s', base, 1));
    let base = editor.emit(Role::V_LSHRREV_B32, &[shift, base]);
    if place.offset == 0 {
        return base;
    }
    let add =
        if editor.isa.env.has(Query::hasAddNoCarry) { Role::V_ADD_U32 } else { Role::V_ADD_CO_U32 };
    editor.emit(add, &[Operand::Int(place.offset.into()), base])
}
