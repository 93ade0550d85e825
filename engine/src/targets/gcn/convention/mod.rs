//! Calling conventions: how kernels, shaders and callable functions get their arguments and give
//! their results. They are those of llc 22.

mod calls;
mod kernel;
mod parts;
mod special;

pub use calls::lower_call;
pub use special::{named_register, read_input, workitem_id};

use super::inputs::{sgprs, vgpr};
use super::space;
use super::state::{FunctionKind, FunctionState, StackArgument};
use super::values::{I32, state};
use crate::codegen::build::leaf_types;
use crate::codegen::{Arguments, Context};
use crate::dag::{MemoryAccess, Opcode, Payload, Register, Value, ValueType};
use crate::ir;
use crate::patterns::contract::gcn::Role;
use crate::source::Diagnostic;

/// v31 holds the work-item ids.
const ARGUMENT_VGPRS: u16 = 31;
/// s30 and s31 hold the return address.
const ARGUMENT_SGPRS: u16 = 30;
/// s4 to s15 hold the inputs that every function gets.
const FIXED_INPUT_SGPRS: std::ops::Range<u16> = 4..16;
/// A larger result goes through memory that the caller provides.
const RESULT_VGPRS: usize = 32;
const SHADER_SGPRS: u16 = 44;
const SHADER_VGPRS: u16 = 136;

#[derive(Clone, Copy)]
enum Place {
    Register(Register),
    /// So many bytes into the stack's argument area.
    Stack(u32),
}

/// Hands out the places of arguments, one word at a time.
struct Places {
    is_shader: bool,
    next_sgpr: u16,
    next_vgpr: u16,
    stack_size: u32,
}

impl Places {
    fn new(cx: &Context, is_shader: bool) -> Self {
        // s0 to s3 describe the stack's buffer, where there is one.
        let is_first_free = is_shader || cx.env.has("enableFlatScratch");
        let next_sgpr = if is_first_free { 0 } else { FIXED_INPUT_SGPRS.end };
        Self { is_shader, next_sgpr, next_vgpr: 0, stack_size: 0 }
    }

    fn next(&mut self, is_scalar: bool) -> Place {
        if !self.is_shader && self.next_sgpr == FIXED_INPUT_SGPRS.start {
            self.next_sgpr = FIXED_INPUT_SGPRS.end;
        }
        let (scalars, vectors) = if self.is_shader {
            (SHADER_SGPRS, SHADER_VGPRS)
        } else {
            (ARGUMENT_SGPRS, ARGUMENT_VGPRS)
        };
        if is_scalar && self.next_sgpr < scalars {
            self.next_sgpr += 1;
            Place::Register(sgprs(self.next_sgpr - 1, 1))
        } else if self.next_vgpr < vectors {
            self.next_vgpr += 1;
            Place::Register(vgpr(self.next_vgpr - 1))
        } else {
            Place::Stack(self.on_stack(4, 4))
        }
    }

    fn on_stack(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.stack_size.next_multiple_of(align.max(4));
        self.stack_size = offset.saturating_add(size);
        offset
    }
}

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

fn returns_in_memory(types: &[ValueType]) -> bool {
    types.iter().map(|&ty| parts::types(ty).len()).sum::<usize>() > RESULT_VGPRS
}

pub fn lower_arguments(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let (function, kind) = (cx.function, state(cx).kind);
    if kind == FunctionKind::Kernel {
        return kernel::lower_arguments(cx);
    }
    let mut places = Places::new(cx, kind == FunctionKind::Shader);
    if !places.is_shader && returns_in_memory(&leaves(cx, &function.result)?) {
        places.next(false);
    }
    let mut values = Vec::new();
    for parameter in &function.params {
        let attributes = &parameter.attributes;
        if let Some((size, align)) = by_value(cx, attributes) {
            let offset = places.on_stack(size, align);
            values.push(vec![stack_object(cx, size, StackArgument::Incoming(offset))]);
            continue;
        }
        let types = leaves(cx, &parameter.ty)?;
        let mut read = |ty: ValueType| {
            let read_part = |part: ValueType| match places.next(attributes.has("inreg")) {
                Place::Register(register) => special::live_in(cx, register, part),
                Place::Stack(_) if places.is_shader => {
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
        };
        values.push(types.into_iter().map(&mut read).collect::<Result<_, Diagnostic>>()?);
    }
    cx.state.get_mut::<FunctionState>().argument_registers = (places.next_sgpr, places.next_vgpr);
    Ok(Arguments { chain: cx.entry(), values })
}

pub fn lower_return(
    cx: &mut Context,
    mut chain: Value,
    values: &[Value],
) -> Result<Value, Diagnostic> {
    let kind = state(cx).kind;
    if kind == FunctionKind::Kernel || (kind == FunctionKind::Shader && values.is_empty()) {
        return Ok(cx.instruction(Role::S_ENDPGM, &[ValueType::CHAIN], &[chain]));
    }
    let attributes = &cx.function.result_attributes;
    let types: Vec<ValueType> = values.iter().map(|value| value.ty).collect();
    let parts: Vec<Value> =
        values.iter().flat_map(|&value| parts::split(cx, value, attributes)).collect();
    let mut copies = Vec::new();
    if kind == FunctionKind::Shader {
        // A shader's integers go to SGPRs and its floats to VGPRs.
        let mut places = Places::new(cx, true);
        let is_integer = |&ty: &ValueType| vec![ty.is_integer(); parts::types(ty).len()];
        for (part, is_integer) in parts.into_iter().zip(types.iter().flat_map(is_integer)) {
            let Place::Register(register) = places.next(is_integer) else {
                return Err(cx.error("this shader has too many results"));
            };
            copies.push((register, part));
        }
    } else if returns_in_memory(&types) {
        let pointer = special::live_in(cx, vgpr(0), I32)?;
        chain = store_words(cx, chain, &parts, pointer);
    } else {
        copies.extend((0..).map(vgpr).zip(parts));
    }
    let role =
        if kind == FunctionKind::Shader { Role::SI_RETURN_TO_EPILOG } else { Role::SI_RETURN };
    let operands = copy_to_registers(cx, chain, &[], &copies);
    Ok(cx.instruction(role, &[ValueType::CHAIN], &operands))
}

fn store_words(cx: &mut Context, chain: Value, parts: &[Value], pointer: Value) -> Value {
    let store = |(index, &part): (u32, &Value)| {
        let address = cx.offset(pointer, 4 * index);
        cx.store(chain, part, address, stack_access(part.ty))
    };
    let stores: Vec<Value> = (0..).zip(parts).map(store).collect();
    cx.token_factor(&stores)
}

/// The operands of an instruction that reads these registers: a chain, `first`, the registers, and
/// the glue that keeps the copies right before it.
fn copy_to_registers(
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
