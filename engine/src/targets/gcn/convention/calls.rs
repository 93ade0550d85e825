//! The caller's side of a call.

use super::{
    Budget, Convention, Place, Places, RESULT_AREA_ALIGNMENT, by_value, copy_to_registers, parts,
    read_input, result_fields, returns_in_memory, stack_access, stack_object, tail,
};
use crate::codegen::{CallResult, CallSite, Context};
use crate::dag::{Flags, MemoryAccess, Opcode, Payload, Register, Symbol, Value, ValueType};
use crate::ir;
use crate::patterns::contract::gcn::Role;
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::{Inputs, sgprs, vgpr};
use crate::targets::gcn::preparations::unsupported_convention;
use crate::targets::gcn::space;
use crate::targets::gcn::state::{FunctionState, StackArgument};
use crate::targets::gcn::values::{I32, I64, immediate};

/// A `byval` argument is copied by straight code, so its size is limited.
const LARGEST_BYVAL_BYTES: u32 = 1 << 16;

pub fn lower_call(cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
    let callee = site.inst.callee().and_then(|name| cx.env.module.function(name));
    let convention = convention_of(cx, site, callee)?;
    // Where things are depends on the callee's own attributes, not on those of the call.
    let attributes = callee.map(|callee| callee.attributes.clone()).unwrap_or_default();
    let budget = Budget::with(&cx.env, site.call.calling_conv, &attributes);
    let is_large =
        returns_in_memory(convention, budget, &site.result_types, &site.call.result_attributes);
    let result_area = is_large.then(|| {
        let layout = &cx.env.module.layout;
        let align = layout.align(&site.inst.ty).min(RESULT_AREA_ALIGNMENT);
        let object = cx.machine.new_frame_object(layout.alloc_size(&site.inst.ty), align);
        cx.leaf(Opcode::FrameIndex, I32, Payload::Frame(object))
    });
    let mut places = Places::new(&cx.env, convention, &attributes);
    let (chain, mut copies) = pass_arguments(cx, site, callee, &mut places, result_area)?;
    places.given.extend(result_area.map(|_| Place::Stack(0)));
    let obstacle = tail::obstacle(cx, site, convention, &places.given);
    if let Some(obstacle) = obstacle.filter(|_| site.call.must_tail) {
        return Err(cx.error(format!("this `musttail` call cannot be a jump, since {obstacle}")));
    }

    if convention == Convention::C {
        let waives = |name: &str| site.call.attributes.has(name) || attributes.has(name);
        for (input, register) in Inputs::of_callable(&cx.env, waives).registers {
            copies.extend(read_input(cx, input).map(|value| (register, value)));
        }
    }
    let target = match (site.pointer, site.inst.callee()) {
        (Some(pointer), _) => [pointer, immediate(cx, 0)],
        (None, name) => [Opcode::GlobalAddress, Opcode::TargetGlobalAddress]
            .map(|opcode| cx.symbol(opcode, Symbol::new(name.unwrap_or_default()), I64)),
    };
    if obstacle.is_none() {
        return Ok(jump(cx, site, chain, target, copies));
    }
    let called = &mut cx.state.get_mut::<FunctionState>().called_conventions;
    if !called.contains(&convention) {
        called.push(convention);
    }
    let operands = copy_to_registers(cx, chain, &target, &copies);
    let call = cx.instruction(Role::SI_CALL, &[ValueType::CHAIN, ValueType::GLUE], &operands);
    Ok(match result_area {
        Some(area) => load_result(cx, site, call, area),
        None => copy_result(cx, site, call),
    })
}

fn jump(
    cx: &mut Context,
    site: &CallSite,
    chain: Value,
    [address, callee]: [Value; 2],
    mut copies: Vec<(Register, Value)>,
) -> CallResult {
    cx.state.get_mut::<FunctionState>().tail_calls.push(cx.block);
    copies.insert(0, (sgprs(tail::CALLEE_ADDRESS, 2), address));
    let mut operands = copy_to_registers(cx, chain, &[], &copies);
    operands.insert(2, callee);
    let chain = cx.instruction(Role::SI_TCRETURN, &[ValueType::CHAIN], &operands);
    CallResult { chain, values: site.result_types.iter().map(|&ty| cx.undef(ty)).collect() }
}

fn convention_of(
    cx: &Context,
    site: &CallSite,
    callee: Option<&ir::Function>,
) -> Result<Convention, Diagnostic> {
    let of_call = site.call.calling_conv;
    let of_callee = callee.map_or(of_call, |callee| callee.calling_conv);
    let Some(convention) = Convention::of(of_callee) else {
        return Err(cx.error(unsupported_convention(of_callee)));
    };
    if !convention.is_callable() {
        return Err(cx.error("a kernel or a shader cannot be called"));
    }
    if Convention::of(of_call) != Some(convention) {
        let [of_call, of_callee] = [of_call, of_callee].map(ir::CallingConv::keyword);
        return Err(cx.error(format!("the call is `{of_call}`, but its callee is `{of_callee}`")));
    }
    let copies_argument = site.call.arg_attributes.iter().any(|it| it.has("byval"));
    if convention == Convention::Graphics && copies_argument {
        return Err(cx.error("the graphics conventions have no `byval`"));
    }
    Ok(convention)
}

fn load_result(cx: &mut Context, site: &CallSite, call: Value, area: Value) -> CallResult {
    let mut values = Vec::new();
    for (offset, access) in result_fields(cx, &site.inst.ty, &site.result_types) {
        let address = cx.offset(area, offset);
        values.push(cx.load(access.ty, call, address, access));
    }
    let loads: Vec<Value> = values.iter().map(|&value| cx.chain_of(value)).collect();
    CallResult { chain: cx.token_factor(&loads), values }
}

fn copy_result(cx: &mut Context, site: &CallSite, call: Value) -> CallResult {
    let attributes = &site.call.result_attributes;
    let (mut chain, mut glue, mut index) = (call, cx.result(call, 1), 0);
    let mut values = Vec::new();
    for &ty in &site.result_types {
        let mut parts = Vec::new();
        for part in parts::types_with(ty, attributes) {
            let types = [part, ValueType::CHAIN, ValueType::GLUE];
            let operands = [chain, cx.register(vgpr(index), part), glue];
            let copy =
                cx.create(Opcode::CopyFromReg, &types, &operands, Payload::None, Flags::DIVERGENT);
            (chain, glue, index) = (cx.chain_of(copy), cx.result(copy, 2), index + 1);
            parts.push(copy);
        }
        values.push(parts::join(cx, &parts, ty, attributes));
    }
    CallResult { chain, values }
}

/// Stores what goes on the stack, and lists what goes in registers.
fn pass_arguments(
    cx: &mut Context,
    site: &CallSite,
    callee: Option<&ir::Function>,
    places: &mut Places,
    result_area: Option<Value>,
) -> Result<(Value, Vec<(Register, Value)>), Diagnostic> {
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
        let mut parts = Vec::new();
        for &value in values.iter() {
            parts.extend(
                parts::split(cx, value, attributes).into_iter().map(|part| (value.ty, part)),
            );
        }
        for (whole, part) in parts {
            match places.next_part(whole, attributes) {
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
