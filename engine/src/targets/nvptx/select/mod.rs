//! The code behind the set's complex patterns, and the one selection that no pattern can make.

mod access;
mod fields;

use smallvec::smallvec;

use crate::codegen::select::{Selected, Selector, Site};
use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode, Rule, Value, ValueType, low_mask};
use crate::patterns::contract::nvptx::Role;

pub const SELECTORS: &[Selector] = &[
    Selector::new("SelectRegOrImm", |cx, site| {
        Some(smallvec![immediate(cx, site.value).unwrap_or(site.value)])
    }),
    Selector::new("SelectPackedImm", |cx, site| {
        let bits = site.value.ty.is_vector().then(|| immediate(cx, site.value))??;
        Some(smallvec![bits])
    }),
    Selector::new("SelectSymbol", |cx, site| Some(smallvec![access::symbol(cx, site.value)?])),
    Selector::new("SelectImage", |cx, site| {
        let handle = Opcode::Intrinsic("llvm.nvvm.texsurf.handle.internal");
        let image = cx.as_op(site.value, handle).map_or(site.value, |[image]| image);
        Some(smallvec![access::symbol(cx, image).unwrap_or(site.value)])
    }),
    Selector::new("SelectFrameIndex", frame_index),
    Selector::new("SelectADDR", |cx, site| {
        Some(access::address(cx, site.value).into_iter().collect())
    }),
    Selector::new("SelectADDRInSpace", access::address_in_space),
    Selector::new("SelectAccess", access::access),
    Selector::new("SelectUnsignedField", fields::unsigned_field),
    Selector::new("SelectSignedField", fields::signed_field),
];

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "split-register",
        "Both lanes are wanted and one mov gives both. A pattern cannot, as it replaces \
         only one node.",
    )
    .formula("(extract_vector_elt v, 0), (extract_vector_elt v, 1) -> mov.b32 {x, y}, v")
    .llvm("NVPTXDAGToDAGISel::tryEXTRACT_VECTOR_ELEMENT"),
    on: &[Opcode::ExtractVectorElt],
    apply: split_register,
}];

/// A constant as an operand. The lanes of a vector make one integer.
fn immediate(cx: &mut Context, value: Value) -> Option<Value> {
    if let Some(bits) = cx[value].bits() {
        return Some(cx.target_constant(bits as i128, value.ty));
    }
    let width = value.ty.element_bits();
    let lanes = cx.is_constant(value).then(|| cx[value].operands.iter().rev())?;
    let bits =
        lanes.fold(0, |bits, &lane| bits << width | cx[lane].bits().unwrap_or(0) & low_mask(width));
    Some(cx.target_constant(bits as i128, ValueType::int(value.ty.bits())))
}

fn frame_index(cx: &mut Context, site: Site) -> Option<Selected> {
    let object = access::stack_object(cx, site.value)?;
    Some(smallvec![object, cx.target_constant(0, ValueType::I32)])
}

fn split_register(cx: &mut Context, node: &Node) -> Option<Value> {
    let (vector, index) = cx.require_lane(node.value())?;
    require!(vector.ty.lanes() == 2, "{} has {} lanes", vector, vector.ty.lanes())?;
    let is_other = |user: &&Node| {
        cx.as_lane(user.value()) == Some((vector, 1 - index)) && user.ty() == node.ty()
    };
    let other = cx.users(vector).find(is_other).map(Node::value);
    let other = require!(other, "the other lane of {} is [used|unused]", vector)?;
    let role = if vector.ty.bits() == 64 { Role::SPLIT_B64 } else { Role::SPLIT_B32 };
    let split = cx.instruction(role, &[node.ty(); 2], &[vector]);
    cx.also_replace(other, cx.result(split, 1 - index as usize));
    Some(cx.result(split, index as usize))
}
