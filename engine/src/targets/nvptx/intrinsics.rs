//! The NVVM intrinsics that cannot become a node as they stand.

use super::lower::registers_for;
use super::{nodes, spaces};
use crate::codegen::{CallResult, CallSite, Context};
use crate::dag::{MemoryAccess, Opcode, Value, ValueType};
use crate::patterns::{Intrinsic, IntrinsicType};
use crate::source::Diagnostic;

pub fn lower(cx: &mut Context, site: &CallSite) -> Result<Option<CallResult>, Diagnostic> {
    let name = site.inst.callee().unwrap_or_default();
    if name.starts_with("llvm.nvvm.ldu.global.") {
        return uniform_load(cx, site).map(Some);
    }
    match cx.env.set.intrinsic(name) {
        Some(intrinsic) if needs_reshaping(site, intrinsic) => {
            reshape(cx, site, intrinsic).map(Some)
        }
        _ => Ok(None),
    }
}

fn uniform_load(cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
    let (&[ty], Some([pointer])) =
        (&site.result_types[..], site.arguments.first().map(Vec::as_slice))
    else {
        return Err(cx.error("ldu takes a pointer and gives a scalar or a vector"));
    };
    let is_generic =
        cx.function.type_of(&site.inst.args()[0]).address_space() == Some(spaces::GENERIC);
    let space = if is_generic { spaces::GENERIC } else { spaces::GLOBAL };
    let access = MemoryAccess::new(ty, space, ty.bytes().next_power_of_two());
    let count = registers_for(&cx.env, &access)
        .filter(|_| !cx.env.is_type_legal(ty))
        .map_or(1, |(_, count)| count);
    let piece = ValueType::int(ty.bits() / count);
    let opcode = nodes::UNIFORM_LOADS.get(count.ilog2() as usize);
    let Some(&opcode) = opcode.filter(|_| matches!(piece.bits(), 8 | 16 | 32 | 64)) else {
        return Err(cx.error(format!("no ldu instruction loads a {ty}")));
    };
    let mut types = vec![ValueType::int(piece.bits().max(16)); count as usize];
    types.push(ValueType::CHAIN);
    let load = cx.memory_node(opcode, &types, &[site.chain, *pointer], access);
    let registers: Vec<Value> = cx[load].results().take(count as usize).collect();
    let pieces: Vec<Value> =
        registers.into_iter().map(|value| cx.anyext_or_trunc(value, piece)).collect();
    let bits = if count == 1 { pieces[0] } else { cx.build_vector(piece.vector(count), &pieces) };
    Ok(CallResult { chain: cx.chain_of(load), values: vec![cx.bitcast(bits, ty)] })
}

/// The set declares an intrinsic with the registers of its instruction. A call differs from that if
/// it has a long vector or an i128, passes bfloats as integers as LLVM 16 did, or lacks a flag that
/// was added later.
fn needs_reshaping(site: &CallSite, intrinsic: &Intrinsic) -> bool {
    let differs = |(declared, ty): (&IntrinsicType, ValueType)| matches!(*declared, IntrinsicType::Value(wanted) if wanted != ty);
    let arguments = || site.arguments.iter().flatten().map(|value| value.ty);
    arguments().count() != intrinsic.parameters.len()
        || intrinsic.parameters.iter().zip(arguments()).any(differs)
        || intrinsic.results.iter().zip(site.result_types.iter().copied()).any(differs)
}

fn reshape(
    cx: &mut Context,
    site: &CallSite,
    intrinsic: &Intrinsic,
) -> Result<CallResult, Diagnostic> {
    let mismatch = |cx: &Context| {
        cx.error(format!("this call does not fit the signature of {}", intrinsic.name))
    };
    let register_type = |declared: Option<&IntrinsicType>, given: ValueType| match declared {
        Some(&IntrinsicType::Value(ty)) => given.bits().is_multiple_of(ty.bits()).then_some(ty),
        other => other.map(|_| given),
    };

    let mut operands = Vec::new();
    for &argument in site.arguments.iter().flatten() {
        let ty = register_type(intrinsic.parameters.get(operands.len()), argument.ty);
        let ty = ty.ok_or_else(|| mismatch(cx))?;
        match argument.ty.bits() / ty.bits() {
            1 => operands.push(cx.bitcast(argument, ty)),
            _ if argument.ty == ValueType::I128 => operands.extend(cx.halves(argument)),
            _ if argument.ty.element() == ty => operands.extend(cx.lanes(argument)),
            _ => return Err(mismatch(cx)),
        }
    }
    for &index in &intrinsic.immediate_arguments {
        if let (true, IntrinsicType::Value(ty)) =
            (index == operands.len(), intrinsic.parameters[index])
        {
            operands.push(cx.constant(0, ty));
        }
        let Some(bits) = operands.get(index).and_then(|&operand| cx.as_uint(operand)) else {
            return Err(cx.error(format!(
                "argument {} of {} must be a constant",
                index + 1,
                intrinsic.name
            )));
        };
        operands[index] = cx.target_constant(bits as i128, operands[index].ty);
    }

    let mut types = Vec::new();
    let mut counts = Vec::new();
    for &result in &site.result_types {
        let ty = register_type(intrinsic.results.get(types.len()), result);
        let ty = ty.filter(|&ty| ty.bits() == result.bits() || ty == result.element());
        let ty = ty.ok_or_else(|| mismatch(cx))?;
        counts.push((result.bits() / ty.bits()) as usize);
        types.resize(types.len() + counts[counts.len() - 1], ty);
    }
    if operands.len() != intrinsic.parameters.len() || types.len() != intrinsic.results.len() {
        return Err(mismatch(cx));
    }

    let opcode = Opcode::Intrinsic(intrinsic.name.as_str());
    let (node, chain) = if intrinsic.has_chain() {
        types.push(ValueType::CHAIN);
        operands.insert(0, site.chain);
        let node = cx.multi(opcode, &types, &operands);
        (node, cx.chain_of(node))
    } else {
        (cx.multi(opcode, &types, &operands), site.chain)
    };

    let mut registers = cx[node].results().collect::<Vec<Value>>().into_iter();
    let values = site.result_types.iter().zip(counts).map(|(&ty, count)| {
        let members: Vec<Value> = registers.by_ref().take(count).collect();
        if count == 1 { cx.bitcast(members[0], ty) } else { cx.build_vector(ty, &members) }
    });
    Ok(CallResult { chain, values: values.collect() })
}
