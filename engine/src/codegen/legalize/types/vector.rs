//! Vectors that are split, widened or taken lane by lane.

use super::wrap;
use crate::codegen::Context;
use crate::codegen::legalize::{memory, unroll};
use crate::dag::{CondCode, Node, Opcode::*, Payload, Value, ValueType};

/// Does the work of `node` on halves of `lanes` lanes each.
pub(super) fn split(cx: &mut Context, node: &Node, lanes: u32) -> Option<Value> {
    let ty = node.ty();
    let halves = match node.opcode {
        Load | Store => return memory::split_access(cx, node, lanes),
        opcode if opcode.is_lanewise() => {
            let halves = [0, lanes].map(|first| {
                on_other_lanes(cx, node, lanes, |cx, operand| cx.subvector(operand, first, lanes))
            });
            return Some(rejoin(cx, node, |cx, ty, index| {
                let parts = halves
                    .map(|half| if node.types.len() > 1 { cx.result(half, index) } else { half });
                wrap(cx, ConcatVectors, ty, &parts)
            }));
        }
        _ if cx.env.is_type_legal(ty) => return by_lanes(cx, node),
        BuildVector => {
            let (low, high) = node.operands.split_at(lanes as usize);
            [low, high].map(|half| cx.build_vector(ty.vector(lanes), half))
        }
        ConcatVectors if node.operands.len().is_multiple_of(2) => {
            let (low, high) = node.operands.split_at(node.operands.len() / 2);
            [low, high].map(|half| cx.concat(half))
        }
        ExtractSubvector => {
            let first = cx.as_uint(node[1])? as u32;
            [first, first + lanes].map(|first| cx.subvector(node[0], first, lanes))
        }
        InsertVectorElt if cx.is_constant(node[2]) => {
            let index = cx.as_uint(node[2])? as u32;
            let mut halves = [0, lanes].map(|first| cx.subvector(node[0], first, lanes));
            let (half, index) = (
                &mut halves[(index / lanes) as usize],
                cx.constant((index % lanes).into(), ValueType::I32),
            );
            *half = cx.node(InsertVectorElt, half.ty, &[*half, node[1], index]);
            halves
        }
        _ => return by_lanes(cx, node),
    };
    Some(wrap(cx, ConcatVectors, ty, &halves))
}

pub(super) fn widen(cx: &mut Context, node: &Node, wide: ValueType) -> Option<Value> {
    let ty = node.ty();
    let narrow = |cx: &mut Context, ty: ValueType, value: Value| {
        let zero = cx.constant(0, ValueType::I32);
        wrap(cx, ExtractSubvector, ty, &[value, zero])
    };
    match node.opcode {
        Load => {
            let access = node.memory()?;
            let whole = access.ty.vector(wide.lanes());
            // What is aligned to the wider size cannot run into a page that is not there.
            if !access.is_simple()
                || access.align < whole.bytes()
                || !whole.element_bits().is_multiple_of(8)
            {
                return by_lanes(cx, node);
            }
            let value =
                cx.load(wide, node[0], node[1], access.part(0, whole).extending(access.extension));
            let (chain, value) = (cx.chain_of(value), narrow(cx, ty, value));
            Some(cx.merge(&[value, chain]))
        }
        // The padding could be a zero divisor, and would make long expansions longer.
        SDiv | UDiv | SRem | URem | FDiv | FRem => unroll(cx, node),
        opcode if opcode.is_lanewise() && node.types.len() == 1 => {
            let value = on_other_lanes(cx, node, wide.lanes(), |cx, operand| {
                padded(cx, operand, wide.lanes())
            });
            Some(narrow(cx, ty, value))
        }
        opcode if opcode.is_lanewise() => unroll(cx, node),
        _ => {
            let mut lanes = lanes_of(cx, node)?;
            let padding = cx.undef(lanes[0].ty);
            lanes.resize(wide.lanes() as usize, padding);
            let value = cx.build_vector(wide, &lanes);
            Some(narrow(cx, ty, value))
        }
    }
}

fn padded(cx: &mut Context, vector: Value, lanes: u32) -> Value {
    match cx.as_op_imm(vector, ExtractSubvector) {
        Some((whole, 0)) if whole.ty.lanes() == lanes => whole,
        _ => cx.pad_lanes(vector, vector.ty.vector(lanes)),
    }
}

/// The way that works for every node: through single lanes.
pub(in crate::codegen::legalize) fn by_lanes(cx: &mut Context, node: &Node) -> Option<Value> {
    match node.opcode {
        Load | Store => {
            let lanes = node.memory()?.ty.lanes();
            memory::split_access(cx, node, (lanes.next_power_of_two() / 2).max(1))
        }
        ExtractVectorElt => {
            let mut chosen = cx.lane(node[0], 0);
            for index in 1..node[0].ty.lanes() {
                let (is_this, lane) =
                    (cx.setcc_imm(node[1], index.into(), CondCode::Eq), cx.lane(node[0], index));
                chosen = cx.select(is_this, lane, chosen);
            }
            Some(if chosen.ty == node.ty() {
                chosen
            } else {
                cx.anyext_or_trunc(chosen, node.ty())
            })
        }
        opcode if opcode.is_lanewise() => unroll(cx, node),
        _ => {
            let lanes = lanes_of(cx, node)?;
            Some(cx.build_vector(node.ty(), &lanes))
        }
    }
}

/// The lanes of a node that only moves lanes about.
pub(super) fn lanes_of(cx: &mut Context, node: &Node) -> Option<Vec<Value>> {
    match node.opcode {
        BuildVector => Some(node.operands.to_vec()),
        InsertVectorElt if !cx.is_constant(node[2]) => {
            let old = cx.lanes(node[0]);
            let new = if node[1].ty == old[0].ty {
                node[1]
            } else {
                cx.anyext_or_trunc(node[1], old[0].ty)
            };
            let replace = |(index, old)| {
                let is_this = cx.setcc_imm(node[2], index, CondCode::Eq);
                cx.select(is_this, new, old)
            };
            Some((0..).zip(old).map(replace).collect())
        }
        // Extracting from these folds to the lane that they would have moved.
        InsertVectorElt | ConcatVectors | ExtractSubvector | VectorShuffle => {
            Some(cx.lanes(node.value()))
        }
        _ => None,
    }
}

/// A lanewise `node` on `lanes` lanes, with `convert` applied to each vector operand.
fn on_other_lanes(
    cx: &mut Context,
    node: &Node,
    lanes: u32,
    convert: impl Fn(&mut Context, Value) -> Value,
) -> Value {
    let convert = |&operand: &Value| match cx[operand].payload {
        Payload::Type(ty) if ty.is_vector() => cx.type_leaf(ty.vector(lanes)),
        _ if operand.ty.is_vector() => convert(cx, operand),
        _ => operand,
    };
    let operands: Vec<Value> = node.operands.iter().map(convert).collect();
    let types: Vec<ValueType> = node.types.iter().map(|ty| ty.vector(lanes)).collect();
    cx.rebuild(node, &types, &operands)
}

/// The replacement for all results of `node`, given one for the result with a type and index.
fn rejoin(
    cx: &mut Context,
    node: &Node,
    join: impl Fn(&mut Context, ValueType, usize) -> Value,
) -> Value {
    let results: Vec<Value> =
        node.types.iter().enumerate().map(|(index, &ty)| join(cx, ty, index)).collect();
    cx.merge(&results)
}
