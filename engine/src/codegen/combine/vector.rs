//! Building vectors and taking them apart.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Payload, Value, ValueType};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "insert-into-built",
        &[InsertVectorElt],
        "The vector is being built lane by lane, which one node can say.",
        |cx, node| {
            let mut lanes: Vec<Option<Value>> = vec![None; node.ty().lanes() as usize];
            let mut vector = node.value();
            while let Some([rest, lane, index]) = cx.as_op(vector, InsertVectorElt) {
                if vector != node.value() && !cx.has_one_use(vector) {
                    break;
                }
                lanes.get_mut(usize::try_from(cx.as_uint(index)?).ok()?)?.get_or_insert(lane);
                vector = rest;
            }
            let is_open = cx.is_undef(vector)
                || cx.is_constant(vector)
                || cx.as_sole::<0>(vector, BuildVector).is_some();
            if !is_open && lanes.contains(&None) {
                return None;
            }
            let fill = |(index, lane): (u32, Option<Value>)| {
                lane.unwrap_or_else(|| cx.lane(vector, index))
            };
            let lanes: Vec<Value> = (0..).zip(lanes).map(fill).collect();
            Some(cx.build_vector(node.ty(), &lanes))
        },
    ),
    Rewrite::new(
        "insert-same-lane",
        &[InsertVectorElt],
        "The lane is put back where it came from.",
        |cx, node| (cx.as_op(node[1], ExtractVectorElt)? == [node[0], node[2]]).then_some(node[0]),
    ),
    Rewrite::new(
        "join-built-vectors",
        &[ConcatVectors],
        "Joining vectors that are built from lanes is building one.",
        |cx, node| {
            let is_open = |&part: &Value| matches!(cx.opcode(part), BuildVector | Undef);
            let lanes = node.operands.iter().all(is_open).then(|| cx.lanes(node.value()))?;
            Some(cx.build_vector(node.ty(), &lanes))
        },
    ),
    Rewrite::new(
        "shuffle-built-vectors",
        &[VectorShuffle],
        "The lanes are at hand, so the result is built from them.",
        |cx, node| {
            let Payload::Shuffle(mask) = &node.payload else { return None };
            let is_open = |&x: &Value| {
                cx.is_undef(x) || cx.is_constant(x) || cx.as_sole::<0>(x, BuildVector).is_some()
            };
            node.operands.iter().all(is_open).then(|| cx.shuffle_by_lanes(node[0], node[1], mask))
        },
    ),
    Rewrite::new(
        "lane-of-cast",
        &[ExtractVectorElt],
        "The lane's bits can be taken from what the vector was cast from.",
        lane_of_cast,
    ),
    Rewrite::new(
        "lane-of-operation",
        &[ExtractVectorElt],
        "Only one lane of the operation is used, so only that one is computed.",
        |cx, node| {
            let (vector, index) =
                cx.as_lane(node.value()).filter(|(vector, _)| vector.ty.element() == node.ty())?;
            let operation = cx[vector].clone();
            let [x, y] = operation.operands[..] else { return None };
            let is_binary = operation.opcode.is_lanewise()
                && operation.types.len() == 1
                && x.ty == vector.ty
                && y.ty == vector.ty;
            if !is_binary || !cx.has_one_use(vector) || !(cx.is_constant(x) || cx.is_constant(y)) {
                return None;
            }
            let lanes = [x, y].map(|operand| cx.element(operand, index));
            Some(cx.rebuild(&operation, &[node.ty()], &lanes))
        },
    ),
    Rewrite::new(
        "low-lane-of-packed",
        &[Truncate],
        "The low bits of a vector that is built from lanes are its first lane.",
        |cx, node| {
            let (whole, position) = cx.as_shift(node[0], Srl).unwrap_or((node[0], 0));
            let [vector] = cx
                .as_op(whole, Bitcast)
                .filter(|&[vector]| cx.opcode(vector) == BuildVector && !whole.ty.is_vector())?;
            let lane_bits = vector.ty.element_bits();
            if !position.is_multiple_of(lane_bits) || node.ty().bits() > lane_bits {
                return None;
            }
            let lane = cx[vector][(position / lane_bits) as usize];
            let bits = cx.as_bits(lane);
            Some(cx.node(Truncate, node.ty(), &[bits]))
        },
    ),
    Rewrite::new(
        "rebuild-from-pieces",
        &[BuildVector],
        "The lanes are the pieces of one integer, in order.",
        |cx, node| {
            let bits = node.ty().element_bits();
            let source = |(index, &lane): (u32, &Value)| {
                let [wide] = cx.as_op(cx.through_bitcasts(lane), Truncate)?;
                let (whole, position) = cx.as_shift(wide, Srl).unwrap_or((wide, 0));
                (position == index * bits && whole.ty == ValueType::int(node.ty().bits()))
                    .then_some(whole)
            };
            let mut sources = (0..).zip(&node.operands).map(source);
            let whole = sources.next()??;
            sources.all(|source| source == Some(whole)).then(|| cx.bitcast(whole, node.ty()))
        },
    ),
    Rewrite::new(
        "cast-lanes",
        &[Bitcast],
        "Casting each lane lets the casts meet what made the lanes.",
        |cx, node| {
            let built = cx.as_sole::<0>(node[0], BuildVector).map(|_| cx[node[0]].clone())?;
            let lane = node.ty().element();
            let is_undone = |&x: &Value| {
                cx.is_undef(x) || cx.as_op(x, Bitcast).is_some_and(|[source]| source.ty == lane)
            };
            if !node.ty().is_vector()
                || node.ty().lanes() != built.ty().lanes()
                || !built.operands.iter().all(is_undone)
            {
                return None;
            }
            let lanes: Vec<Value> = built.operands.iter().map(|&x| cx.bitcast(x, lane)).collect();
            (!cx.operations_are_legal()).then(|| cx.build_vector(node.ty(), &lanes))
        },
    ),
];

fn lane_of_cast(cx: &mut Context, node: &Node) -> Option<Value> {
    let (vector, index) = cx.as_lane(node.value())?;
    let ([source], lane_bits) = (cx.as_op(vector, Bitcast)?, vector.ty.element_bits());
    let position = index * lane_bits;
    let (holder, position) = match cx.opcode(source) {
        BuildPair | BuildVector | ConcatVectors => {
            let part_bits = source.ty.bits() / cx[source].operands.len() as u32;
            let holder = cx[source][(position / part_bits) as usize];
            let is_inside = position % part_bits + lane_bits <= part_bits;
            (is_inside && !holder.ty.is_vector()).then_some((holder, position % part_bits))?
        }
        Constant | ConstantFp => (source, position),
        _ if source.ty.is_scalar_integer()
            && index == 0
            && cx.has_one_use(vector)
            && !cx.operations_are_legal() =>
        {
            (source, 0)
        }
        _ => return None,
    };
    // Targets take wide scalars apart as vectors, and must not get the shifts back.
    if position != 0 && holder.ty.bits() > 32 && !cx.is_constant(holder) {
        return None;
    }
    let bits = cx.as_bits(holder);
    let lowered = cx.srl(bits, position);
    let lane = cx.anyext_or_trunc(lowered, node.ty().as_integer());
    Some(cx.bitcast(lane, node.ty()))
}
