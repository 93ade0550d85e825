//! The caller's side of a call.

use super::{
    Place, Places, by_value, copy_to_registers, parts, read_input, returns_in_memory, stack_access,
    stack_object,
};
use crate::codegen::{CallResult, CallSite, Context};
use crate::dag::{Flags, MemoryAccess, Opcode, Payload, Register, Symbol, Value, ValueType};
use crate::ir;
use crate::patterns::contract::gcn::Role;
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::{Inputs, vgpr};
use crate::targets::gcn::space;
use crate::targets::gcn::state::StackArgument;
use crate::targets::gcn::values::{I32, I64, immediate};

/// A `byval` argument is copied by straight code, so its size is limited.
const LARGEST_BYVAL_BYTES: u32 = 1 << 16;

pub fn lower_call(cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
    let callee = site.inst.callee().and_then(|name| cx.env.module.function(name));
    if callee
        .is_some_and(|callee| callee.calling_conv.is_kernel() || callee.calling_conv.is_shader())
    {
        return Err(cx.error("a kernel or a shader cannot be called"));
    }
    let result_types: Vec<Vec<ValueType>> = site
        .result_types
        .iter()
        .map(|&ty| parts::types_with(ty, &site.call.result_attributes))
        .collect();
    let result_area = returns_in_memory(&site.result_types).then(|| {
        let object = cx.machine.new_frame_object(4 * result_types.concat().len() as u64, 4);
        cx.leaf(Opcode::FrameIndex, I32, Payload::Frame(object))
    });
    let (chain, mut copies) = pass_arguments(cx, site, callee, result_area)?;

    let waives = |name: &str| {
        site.call.attributes.has(name) || callee.is_some_and(|callee| callee.attributes.has(name))
    };
    for (input, register) in Inputs::of_callable(&cx.env, waives).registers {
        copies.extend(read_input(cx, input).map(|value| (register, value)));
    }
    let target = match (site.pointer, site.inst.callee()) {
        (Some(pointer), _) => [pointer, immediate(cx, 0)],
        (None, name) => [Opcode::GlobalAddress, Opcode::TargetGlobalAddress]
            .map(|opcode| cx.symbol(opcode, Symbol::new(name.unwrap_or_default()), I64)),
    };
    let operands = copy_to_registers(cx, chain, &target, &copies);
    let mut chain = cx.instruction(Role::SI_CALL, &[ValueType::CHAIN, ValueType::GLUE], &operands);

    let (mut glue, mut index) = (cx.result(chain, 1), 0);
    let mut values = Vec::new();
    for (&ty, types) in site.result_types.iter().zip(result_types) {
        let mut read = |part: ValueType| {
            let value = if let Some(area) = result_area {
                let address = cx.offset(area, 4 * u32::from(index));
                cx.load(part, chain, address, stack_access(part))
            } else {
                let (types, operands) = (
                    [part, ValueType::CHAIN, ValueType::GLUE],
                    [chain, cx.register(vgpr(index), part), glue],
                );
                let value = cx.create(
                    Opcode::CopyFromReg,
                    &types,
                    &operands,
                    Payload::None,
                    Flags::DIVERGENT,
                );
                glue = cx.result(value, 2);
                value
            };
            (chain, index) = (cx.chain_of(value), index + 1);
            value
        };
        let parts: Vec<Value> = types.into_iter().map(&mut read).collect();
        values.push(parts::join(cx, &parts, ty, &site.call.result_attributes));
    }
    Ok(CallResult { chain, values })
}

/// Stores what goes on the stack, and lists what goes in registers.
fn pass_arguments(
    cx: &mut Context,
    site: &CallSite,
    callee: Option<&ir::Function>,
    result_area: Option<Value>,
) -> Result<(Value, Vec<(Register, Value)>), Diagnostic> {
    let mut places = Places::new(cx, false);
    let (mut chains, mut copies) = (vec![site.chain], Vec::new());
    if let Some(area) = result_area {
        places.next(false);
        copies.push((vgpr(0), area));
    }
    for (index, values) in site.arguments.iter().enumerate() {
        let declared = callee
            .and_then(|callee| callee.params.get(index))
            .map(|parameter| &parameter.attributes);
        let attributes = declared.unwrap_or(&site.call.arg_attributes[index]);
        if let Some((size, align)) = by_value(cx, attributes) {
            if size > LARGEST_BYVAL_BYTES {
                let message =
                    format!("a byval argument may have {LARGEST_BYVAL_BYTES} bytes at most");
                return Err(cx.error(message).past_limit());
            }
            let copy =
                stack_object(cx, size, StackArgument::Outgoing(places.on_stack(size, align)));
            let step = if align >= 4 && size.is_multiple_of(4) { 4 } else { 1 };
            for offset in (0..size).step_by(step as usize) {
                let access = MemoryAccess::new(ValueType::int(8 * step), space::PRIVATE, step);
                let [from, to] = [values[0], copy].map(|base| cx.offset(base, offset));
                let piece = cx.load(I32, site.chain, from, access.clone());
                let loaded = cx.chain_of(piece);
                chains.push(cx.store(loaded, piece, to, access));
            }
            continue;
        }
        let parts: Vec<Value> =
            values.iter().flat_map(|&value| parts::split(cx, value, attributes)).collect();
        for part in parts {
            match places.next(attributes.has("inreg")) {
                Place::Register(register) => copies.push((register, part)),
                Place::Stack(offset) => {
                    let address = stack_object(cx, 4, StackArgument::Outgoing(offset));
                    chains.push(cx.store(site.chain, part, address, stack_access(part.ty)));
                }
            }
        }
    }
    Ok((cx.token_factor(&chains), copies))
}
