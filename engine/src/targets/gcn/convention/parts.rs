//! A value as the parts that it is passed in, one for each register.

use crate::codegen::Context;
use crate::dag::{Opcode, Opcode::*, Value, ValueType};
use crate::ir::Attributes;
use crate::targets::gcn::values::{I16, I32, from_words, words};

pub fn types(ty: ValueType) -> Vec<ValueType> {
    let (bits, lanes) = (ty.element_bits(), ty.lanes() as usize);
    match bits {
        16 if lanes > 1 => vec![ty.vector(2); lanes.div_ceil(2)],
        16 | 32 => vec![ty.element(); lanes],
        1 if lanes > 1 => vec![I16; lanes],
        2..16 => vec![I16; lanes],
        _ => vec![I32; lanes * bits.div_ceil(32) as usize],
    }
}

/// An integer marked `signext` or `zeroext` fills its registers.
pub fn types_with(ty: ValueType, attributes: &Attributes) -> Vec<ValueType> {
    if extension(ty, attributes) == AnyExtend {
        types(ty)
    } else {
        vec![I32; ty.bits().div_ceil(32) as usize]
    }
}

fn extension(ty: ValueType, attributes: &Attributes) -> Opcode {
    match ty.is_scalar_integer() && !ty.bits().is_multiple_of(32) {
        true if attributes.has("signext") => SignExtend,
        true if attributes.has("zeroext") => ZeroExtend,
        _ => AnyExtend,
    }
}

pub fn split(cx: &mut Context, value: Value, attributes: &Attributes) -> Vec<Value> {
    let (ty, types) = (value.ty, types_with(value.ty, attributes));
    if types[0].is_vector() {
        let mut lanes = cx.lanes(value);
        if ty.lanes().is_multiple_of(2) {
            return (0..ty.lanes()).step_by(2).map(|first| cx.subvector(value, first, 2)).collect();
        }
        lanes.push(cx.undef(ty.element()));
        return lanes.chunks(2).map(|pair| cx.build_vector(types[0], pair)).collect();
    }
    if ty.is_vector() {
        return cx
            .lanes(value)
            .into_iter()
            .flat_map(|lane| split(cx, lane, &Attributes::default()))
            .collect();
    }
    if types == [ty] {
        return vec![value];
    }
    let (bits, whole) = (cx.as_bits(value), ValueType::int(types[0].bits() * types.len() as u32));
    let whole = cx.node(extension(ty, attributes), whole, &[bits]);
    if types.len() == 1 { vec![whole] } else { words(cx, whole) }
}

pub fn join(cx: &mut Context, parts: &[Value], ty: ValueType, attributes: &Attributes) -> Value {
    if parts[0].ty.is_vector() {
        if ty.lanes().is_multiple_of(2) {
            return cx.concat(parts);
        }
        let lanes: Vec<Value> = parts.iter().flat_map(|&pair| cx.lanes(pair)).collect();
        return cx.build_vector(ty, &lanes[..ty.lanes() as usize]);
    }
    if ty.is_vector() {
        let groups = parts.chunks(parts.len() / ty.lanes() as usize);
        let lanes: Vec<Value> =
            groups.map(|group| join(cx, group, ty.element(), &Attributes::default())).collect();
        return cx.build_vector(ty, &lanes);
    }
    let mut whole = match *parts {
        [only] if only.ty == ty => return only,
        [only] => only,
        _ => from_words(cx, parts, ValueType::int(32 * parts.len() as u32)),
    };
    let promise = match extension(ty, attributes) {
        SignExtend => Some(AssertSext),
        ZeroExtend => Some(AssertZext),
        _ => None,
    };
    if let Some(promise) = promise {
        let from = cx.type_leaf(ty);
        whole = cx.binary(promise, whole, from);
    }
    let bits = cx.node(Truncate, ty.as_integer(), &[whole]);
    cx.bitcast(bits, ty)
}
