//! Moving the lanes of vectors that fit one register.

use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Payload, Value, ValueType};
use crate::targets::nvptx::nodes::{self, V4I8, permute};

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "extract-byte",
        &[ExtractVectorElt],
        "prmt can take any byte of a word and fill the rest with zeros, even by a variable index.",
        |cx, node| {
            let word = (node[0].ty == V4I8).then(|| cx.as_bits(node[0]))?;
            let index = cx.zext_or_trunc(node[1], I32);
            let selector = cx.binary_imm(Or, index, nodes::zero_extending(0) as i128);
            let zero = cx.constant(0, I32);
            let byte = cx.node(nodes::PRMT, I32, &[word, zero, selector]);
            Some(cx.anyext_or_trunc(byte, node.ty()))
        },
    ),
    Rewrite::new(
        "insert-byte",
        &[InsertVectorElt],
        "A byte of a word is a field of 8 bits, which bfi replaces.",
        |cx, node| {
            let word = (node.ty() == V4I8).then(|| cx.as_bits(node[0]))?;
            let index = cx.zext_or_trunc(node[2], I32);
            let operands =
                [cx.anyext_or_trunc(node[1], I32), word, cx.shl(index, 3), cx.constant(8, I32)];
            let changed = cx.node(nodes::BFI, I32, &operands);
            Some(cx.bitcast(changed, V4I8))
        },
    ),
    Rewrite::new(
        "build-from-bytes",
        &[BuildVector],
        "prmt reads two registers, so two of them make pairs of bytes and a third joins the pairs.",
        |cx, node| {
            if node.ty() != V4I8 || cx.is_constant(node.value()) {
                return None;
            }
            let [a, b, c, d] = [0, 1, 2, 3].map(|lane| cx.anyext_or_trunc(node[lane], I32));
            let (low, high) = (join(cx, a, b, 0x3340), join(cx, c, d, 0x3340));
            let word = join(cx, low, high, 0x5410);
            Some(cx.bitcast(word, V4I8))
        },
    ),
    Rewrite::new(
        "shuffle-bytes",
        &[VectorShuffle],
        "Any shuffle of bytes is one prmt, with the mask as the hex digits of its selector.",
        |cx, node| {
            let (Payload::Shuffle(mask), V4I8) = (&node.payload, node.ty()) else { return None };
            let selector = mask
                .iter()
                .rev()
                .fold(0, |digits, lane| digits << 4 | u128::from(lane.unwrap_or(0)));
            let (low, high) = (cx.as_bits(node[0]), cx.as_bits(node[1]));
            let word = join(cx, low, high, selector);
            Some(cx.bitcast(word, V4I8))
        },
    ),
    Rewrite::new(
        "extract-either-lane",
        &[ExtractVectorElt],
        "A register cannot be indexed, so both lanes are taken out and the index selects one.",
        |cx, node| {
            if node[0].ty.lanes() != 2 || cx.as_uint(node[1]).is_some() {
                return None;
            }
            let (is_first, lanes) = (cx.setcc_imm(node[1], 0, CondCode::Eq), cx.lanes(node[0]));
            let lane = cx.select(is_first, lanes[0], lanes[1]);
            Some(if lane.ty == node.ty() { lane } else { cx.anyext_or_trunc(lane, node.ty()) })
        },
    ),
    Rewrite::new(
        "insert-by-rebuilding",
        &[InsertVectorElt],
        "With only two lanes, it is simplest to join the new one with the one that stays.",
        insert_by_rebuilding,
    ),
];

/// A `prmt` in which an undefined word is zero, which needs no register.
fn join(cx: &mut Context, low: Value, high: Value, selector: u128) -> Value {
    let [low, high] =
        [low, high].map(|word| if cx.is_undef(word) { cx.constant(0, I32) } else { word });
    permute(cx, low, high, selector)
}

fn insert_by_rebuilding(cx: &mut Context, node: &Node) -> Option<Value> {
    let mut lanes = (node.ty().lanes() == 2).then(|| cx.lanes(node[0]))?;
    let new =
        if node[1].ty == lanes[0].ty { node[1] } else { cx.anyext_or_trunc(node[1], lanes[0].ty) };
    for (index, lane) in (0..).zip(&mut lanes) {
        let is_replaced = cx.setcc_imm(node[2], index, CondCode::Eq);
        *lane = cx.select(is_replaced, new, *lane);
    }
    Some(cx.build_vector(node.ty(), &lanes))
}
