//! Calling conventions: how kernels, shaders and callable functions get their arguments and give
//! their results. They are those of llc 22.

mod budget;
mod calls;
pub mod grid;
mod kernel;
mod parts;
mod pixel;
mod places;
mod runs;
mod runtime;
mod special;
mod tail;

pub use budget::{Budget, RegisterFile, numbers, share_between_files, waives_agprs};
pub use calls::lower_call;
pub use grid::Clusters;
pub use kernel::KernelArguments;
pub use pixel::PixelInputs;
pub use places::Convention;
pub use runtime::Runtime;
pub use special::{live_in, read_input, workitem_id};

use super::inputs::vgpr;
use super::space;
use super::state::{FunctionState, StackArgument};
use super::values::{I32, state};
use crate::codegen::build::leaf_types;
use crate::codegen::{Arguments, Context};
use crate::dag::{MemoryAccess, Opcode, Payload, Register, Value, ValueType};
use crate::ir;
use crate::patterns::contract::gcn::Role;
use crate::source::Diagnostic;
use places::{Place, Places, SHADER_VGPRS};

const RESULT_VGPRS: u16 = 32;
/// The alignment of the stack pointer.
const RESULT_AREA_ALIGNMENT: u64 = 16;

fn leaves(cx: &Context, ty: &ir::Type) -> Result<Vec<ValueType>, Diagnostic> {
    leaf_types(&cx.env, ty)
        .ok_or_else(|| cx.error(format!("a value of type {ty} cannot be passed")))
}

/// The size and the alignment of what a `byval` argument points to.
fn by_value(cx: &Context, attributes: &ir::Attributes) -> Option<(u32, u32)> {
    let (ty, layout) = (attributes.ty("byval")?, &cx.env.module.layout);
    let align = attributes.int("align").unwrap_or(layout.align(ty));
    Some((layout.alloc_size(ty).min(1 << 24) as u32, align.min(1 << 16) as u32))
}

fn stack_object(cx: &mut Context, size: u32, place: StackArgument) -> Value {
    let object = cx.machine.new_frame_object(size.into(), 4);
    cx.state.get_mut::<FunctionState>().stack_arguments.push((object, place));
    cx.leaf(Opcode::FrameIndex, I32, Payload::Frame(object))
}

fn stack_access(ty: ValueType) -> MemoryAccess {
    MemoryAccess::new(ty, space::PRIVATE, 4)
}

/// Whether a result is too large for registers, and so goes to memory that the caller provides.
fn returns_in_memory(
    convention: Convention,
    budget: Budget,
    types: &[ValueType],
    attributes: &ir::Attributes,
) -> bool {
    let registers = match convention {
        Convention::Kernel | Convention::Shader => return false,
        Convention::C => RESULT_VGPRS,
        Convention::Graphics if attributes.has("inreg") => 0,
        Convention::Graphics => SHADER_VGPRS.min(budget.vector_limit),
    };
    types.iter().map(|&ty| parts::types(ty).len()).sum::<usize>() > registers.into()
}

/// Where each of the `types` in a `result` lies in that memory: as the data layout has it.
fn result_fields(cx: &Context, result: &ir::Type, types: &[ValueType]) -> Vec<(u32, MemoryAccess)> {
    let layout = &cx.env.module.layout;
    let align = layout.align(result).min(RESULT_AREA_ALIGNMENT) as u32;
    let whole = MemoryAccess::new(ValueType::I8, space::PRIVATE, align);
    let offsets = layout.leaves(result).into_iter().map(|(_, offset)| offset as u32);
    offsets.zip(types).map(|(offset, &ty)| (offset, whole.part(offset, ty))).collect()
}

pub fn lower_arguments(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let &FunctionState { convention, budget, pixel_inputs, .. } = state(cx);
    let function = cx.function;
    state(cx).lds.check(&cx.env, function)?;
    if convention == Convention::Kernel {
        return kernel::lower_arguments(cx);
    }
    let mut places = Places::new(&cx.env, convention, &function.attributes);
    let results = leaves(cx, &function.result)?;
    if returns_in_memory(convention, budget, &results, &function.result_attributes) {
        places.next(false);
    }
    if pixel_inputs.is_some_and(|inputs| inputs.has_filler) {
        places.next(false);
        places.next(false);
    }
    let mut vector_arguments = 0;
    let mut values = Vec::new();
    for parameter in &function.params {
        let attributes = &parameter.attributes;
        if let Some((size, align)) = by_value(cx, attributes) {
            let offset = places.on_stack(size, align);
            values.push(vec![stack_object(cx, size, StackArgument::Incoming(offset))]);
            continue;
        }
        let mut own = Vec::new();
        for ty in leaves(cx, &parameter.ty)? {
            let is_vector = !attributes.has("inreg");
            if is_vector && pixel_inputs.is_some_and(|inputs| inputs.skips(vector_arguments)) {
                own.push(cx.undef(ty));
            } else {
                own.push(read_argument(cx, &mut places, ty, attributes)?);
            }
            vector_arguments += u32::from(is_vector);
        }
        values.push(own);
    }
    cx.state.get_mut::<FunctionState>().argument_registers = places.ends;
    Ok(Arguments { chain: cx.entry(), values })
}

fn read_argument(
    cx: &mut Context,
    places: &mut Places,
    ty: ValueType,
    attributes: &ir::Attributes,
) -> Result<Value, Diagnostic> {
    let read_part = |part: ValueType| match places.next_part(ty, attributes) {
        Place::Register(register) => live_in(cx, register, part),
        Place::Stack(_) if state(cx).convention == Convention::Shader => {
            Err(cx.error("this shader has too many arguments"))
        }
        Place::Stack(offset) => {
            let (entry, address) =
                (cx.entry(), stack_object(cx, 4, StackArgument::Incoming(offset)));
            Ok(cx.load(part, entry, address, stack_access(part)))
        }
    };
    let parts = parts::types_with(ty, attributes).into_iter().map(read_part);
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    Ok(parts::join(cx, &parts, ty, attributes))
}

pub fn lower_return(cx: &mut Context, chain: Value, values: &[Value]) -> Result<Value, Diagnostic> {
    let &FunctionState { convention, budget, .. } = state(cx);
    if state(cx).tail_calls.contains(&cx.block) {
        return Ok(chain);
    }
    if !convention.is_callable() && values.is_empty() {
        return Ok(cx.instruction(Role::S_ENDPGM, &[ValueType::CHAIN], &[chain]));
    }
    let (result, attributes) = (&cx.function.result, &cx.function.result_attributes);
    let types: Vec<ValueType> = values.iter().map(|value| value.ty).collect();
    if returns_in_memory(convention, budget, &types, attributes) {
        let area = live_in(cx, vgpr(0), I32)?;
        let mut stores = Vec::new();
        for (&value, (offset, access)) in values.iter().zip(result_fields(cx, result, &types)) {
            let address = cx.offset(area, offset);
            stores.push(cx.store(chain, value, address, access));
        }
        let chain = cx.token_factor(&stores);
        return Ok(cx.instruction(Role::SI_RETURN, &[ValueType::CHAIN], &[chain]));
    }
    let parts: Vec<Value> =
        values.iter().flat_map(|&value| parts::split(cx, value, attributes)).collect();
    if convention.is_callable() {
        let copies: Vec<_> = (0..).map(vgpr).zip(parts).collect();
        let operands = copy_to_registers(cx, chain, &[], &copies);
        return Ok(cx.instruction(Role::SI_RETURN, &[ValueType::CHAIN], &operands));
    }
    // A shader's floats go to VGPRs. Its integers go to SGPRs, and a double counts as two of them.
    let (mut places, mut copies) = (Places::of_shader(), Vec::new());
    let is_integer =
        |&ty: &ValueType| vec![ty.is_integer() || ty.element_bits() == 64; parts::types(ty).len()];
    for (part, is_integer) in parts.into_iter().zip(types.iter().flat_map(is_integer)) {
        let Place::Register(register) = places.next(is_integer) else {
            return Err(cx.error("this shader has too many results"));
        };
        copies.push((register, part));
    }
    let operands = copy_to_registers(cx, chain, &[], &copies);
    Ok(cx.instruction(Role::SI_RETURN_TO_EPILOG, &[ValueType::CHAIN], &operands))
}

/// The operands of an instruction that reads these registers: a chain, `first`, the registers, and
/// the glue that keeps the copies right before it.
pub fn copy_to_registers(
    cx: &mut Context,
    chain: Value,
    first: &[Value],
    copies: &[(Register, Value)],
) -> Vec<Value> {
    let (mut operands, mut glue) = ([&[chain], first].concat(), None);
    for &(register, value) in copies {
        let register = cx.register(register, value.ty);
        let inputs: Vec<Value> = [operands[0], register, value].into_iter().chain(glue).collect();
        operands[0] = cx.multi(Opcode::CopyToReg, &[ValueType::CHAIN, ValueType::GLUE], &inputs);
        glue = Some(cx.result(operands[0], 1));
        operands.push(register);
    }
    operands.extend(glue);
    operands
}
