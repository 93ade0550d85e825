//! The action `Promote`: the same operation on a wider type, or on another of the same size.

use crate::codegen::Context;
use crate::codegen::legalize::{action_type, memory, types};
use crate::dag::{Node, Opcode::*, Value, ValueType};

pub(super) fn promote(cx: &mut Context, node: &Node, to: ValueType) -> Option<Value> {
    let (from, ty) = (action_type(cx, node), node.ty());
    if node.memory().is_some() {
        return memory::as_type(cx, node, to).filter(|_| from.bits() == to.bits());
    }
    if from.bits() == to.bits() && from.is_float() != to.is_float() || from.lanes() != to.lanes() {
        return on_same_bits(cx, node, from, to);
    }
    if to.is_float() {
        return in_wider_float(cx, node, to);
    }
    if matches!(node.opcode, SetCc | SIntToFp | UIntToFp) {
        let is_signed = node.opcode == SIntToFp
            || cx.as_setcc(node.value()).is_some_and(|(.., code)| code.is_signed());
        let extend = |&x: &Value| {
            if x.ty == from {
                cx.node(if is_signed { SignExtend } else { ZeroExtend }, to, &[x])
            } else {
                x
            }
        };
        let operands: Vec<Value> = node.operands.iter().map(extend).collect();
        return Some(cx.rebuild(node, &node.types, &operands));
    }
    match types::compute_in(cx, node, to) {
        Some(wide) => Some(cx.node(Truncate, ty, &[wide])),
        None => super::expand(cx, node),
    }
}

/// For operations that only move or combine bits.
fn on_same_bits(cx: &mut Context, node: &Node, from: ValueType, to: ValueType) -> Option<Value> {
    let ty = node.ty();
    let value = match node.opcode {
        ConstantFp => cx.constant(node.bits()?, to),
        BuildVector | ExtractVectorElt | InsertVectorElt if to.lanes() != from.lanes() => {
            return in_other_lanes(cx, node, to);
        }
        And | Or | Xor | Select | VSelect | BuildVector | ExtractVectorElt | InsertVectorElt => {
            let recast = |ty: ValueType| {
                if ty == from {
                    to
                } else if ty == from.element() {
                    to.element()
                } else {
                    ty
                }
            };
            let is_index = |index: usize| {
                matches!((node.opcode, index), (ExtractVectorElt, 1) | (InsertVectorElt, 2))
            };
            let convert = |(index, &x): (usize, &Value)| {
                if is_index(index) { x } else { cx.bitcast(x, recast(x.ty)) }
            };
            let operands: Vec<Value> = node.operands.iter().enumerate().map(convert).collect();
            cx.node(node.opcode, recast(ty), &operands)
        }
        _ => return None,
    };
    Some(cx.bitcast(value, ty))
}

/// Lane operations on a vector of wide lanes, done on one with more and narrower lanes.
fn in_other_lanes(cx: &mut Context, node: &Node, to: ValueType) -> Option<Value> {
    let per_lane = to.lanes() / action_type(cx, node).lanes();
    let group = (per_lane > 1).then(|| to.vector(per_lane))?;
    let pieces = |cx: &mut Context, lane: Value| {
        let lane = cx.bitcast(lane, group);
        cx.lanes(lane)
    };
    let indices = |cx: &mut Context, index: Value| -> Vec<Value> {
        let first = cx.binary_imm(Mul, index, per_lane.into());
        (0..per_lane).map(|offset| cx.binary_imm(Add, first, offset.into())).collect()
    };
    let value = match node.opcode {
        BuildVector => {
            let lanes: Vec<Value> =
                node.operands.iter().flat_map(|&lane| pieces(cx, lane)).collect();
            cx.build_vector(to, &lanes)
        }
        ExtractVectorElt => {
            let (vector, lane_type) = (cx.bitcast(node[0], to), cx.lane_type(to));
            let indices = indices(cx, node[1]).into_iter();
            let lanes: Vec<Value> = indices
                .map(|index| cx.node(ExtractVectorElt, lane_type, &[vector, index]))
                .collect();
            cx.build_vector(group, &lanes)
        }
        _ => {
            let (vector, changes) = (
                cx.bitcast(node[0], to),
                pieces(cx, node[1]).into_iter().zip(indices(cx, node[2])),
            );
            changes.fold(vector, |vector, (lane, index)| {
                cx.node(InsertVectorElt, to, &[vector, lane, index])
            })
        }
    };
    Some(cx.bitcast(value, node.ty()))
}

/// Rounding twice gives the same as rounding once for the basic operations, as long as the wider
/// format has more than twice the precision; `f32` has, for both kinds of half.
fn in_wider_float(cx: &mut Context, node: &Node, to: ValueType) -> Option<Value> {
    let is_narrow = |ty: ValueType| ty.is_float() && ty.element_bits() < to.element_bits();
    let widen = |&x: &Value| if is_narrow(x.ty) { cx.node(FpExtend, to, &[x]) } else { x };
    let operands: Vec<Value> = node.operands.iter().map(widen).collect();
    let types: Vec<ValueType> =
        node.types.iter().map(|&ty| if is_narrow(ty) { to } else { ty }).collect();
    let wide = cx.rebuild(node, &types, &operands);
    let mut results =
        vec![if is_narrow(node.ty()) { cx.node(FpRound, node.ty(), &[wide]) } else { wide }];
    results.extend((1..types.len()).map(|index| cx.result(wide, index)));
    Some(cx.merge(&results))
}
