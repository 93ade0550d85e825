//! Expansions of vector operations.

use crate::codegen::legalize::{memory, types};
use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Payload, Value, ValueType};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "move-lanes-singly",
        &[VectorShuffle, ConcatVectors, ExtractSubvector, InsertVectorElt],
        "No instruction moves lanes this way, so the vector is built anew from single lanes.",
        types::by_lanes,
    ),
    Rewrite::new(
        "extract-by-shift",
        &[ExtractVectorElt],
        "The vector fits one integer register, so a lane is a shift away.",
        |cx, node| {
            let (vector, lane_bits) = (node[0].ty, node[0].ty.element_bits());
            if !cx.env.is_type_legal(ValueType::int(vector.bits())) {
                return None;
            }
            let (whole, position) =
                (cx.as_bits(node[0]), cx.binary_imm(Mul, node[1], lane_bits.into()));
            let shifted = cx.binary(Srl, whole, position);
            let bits = cx.anyext_or_trunc(shifted, node.ty().as_integer());
            Some(cx.bitcast(bits, node.ty()))
        },
    ),
    Rewrite::new(
        "extract-by-selects",
        &[ExtractVectorElt],
        "Registers cannot be indexed, so each lane is chosen if the index names it.",
        |cx, node| if cx.is_constant(node[1]) { None } else { types::by_lanes(cx, node) },
    ),
    Rewrite::new(
        "build-by-shifts",
        &[BuildVector],
        "The vector fits one integer register, so its lanes are shifted into place.",
        |cx, node| {
            let whole = ValueType::int(node.ty().bits());
            let bits =
                cx.env.is_type_legal(whole).then(|| types::by_pieces(cx, node.value(), whole))?;
            Some(cx.bitcast(bits, node.ty()))
        },
    ),
    Rewrite::new(
        "access-by-halves",
        &[Load, Store],
        "No instruction moves this whole vector, so its halves are moved.",
        |cx, node| {
            let ty = node.memory()?.ty;
            ty.is_vector().then(|| {
                memory::split_access(cx, node, (ty.lanes().next_power_of_two() / 2).max(1))
            })?
        },
    ),
];

/// A lanewise vector operation, done one lane at a time.
pub fn unroll(cx: &mut Context, node: &Node) -> Option<Value> {
    let types: Vec<ValueType> = node.types.iter().map(|ty| ty.element()).collect();
    let scalar =
        Node { opcode: if node.opcode == VSelect { Select } else { node.opcode }, ..node.clone() };
    let on_lane = |index: u32| {
        let pick = |&operand: &Value| match cx[operand].payload {
            Payload::Type(ty) => cx.type_leaf(ty.element()),
            _ if operand.ty.is_vector() => cx.element(operand, index),
            _ => operand,
        };
        let operands: Vec<Value> = node.operands.iter().map(pick).collect();
        cx.rebuild(&scalar, &types, &operands)
    };
    let lanes: Vec<Value> = (0..node.ty().lanes()).map(on_lane).collect();
    let gather = |(index, &ty): (usize, &ValueType)| {
        let pick = |&lane: &Value| if types.len() > 1 { cx.result(lane, index) } else { lane };
        let lanes: Vec<Value> = lanes.iter().map(pick).collect();
        cx.build_vector(ty, &lanes)
    };
    let results: Vec<Value> = node.types.iter().enumerate().map(gather).collect();
    Some(cx.merge(&results))
}
