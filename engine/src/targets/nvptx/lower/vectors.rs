//! Moving the lanes of vectors that fit one register.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Payload, Rule, Value, ValueType};
use crate::targets::nvptx::nodes::{self, V4I8, permute};

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "extract-byte",
            "prmt can take any byte of a word and fill the rest with zeros, even by a variable \
             index.",
        )
        .formula("(extract_vector_elt v4i8 v, i) -> (PRMT v, 0, 0x7770 + i)")
        .llvm("NVPTXTargetLowering::LowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            cx.require_type(node[0], V4I8)?;
            let word = cx.as_bits(node[0]);
            let index = cx.zext_or_trunc(node[1], I32);
            let selector = cx.binary_imm(Or, index, nodes::zero_extending(0) as i128);
            let zero = cx.constant(0, I32);
            let byte = cx.node(nodes::PRMT, I32, &[word, zero, selector]);
            Some(cx.anyext_or_trunc(byte, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "insert-byte",
            "A byte of a word is a field of 8 bits, which bfi replaces.",
        )
        .formula("(insert_vector_elt v4i8 v, x, i) -> (BFI x, v, 8 * i, 8)")
        .llvm("NVPTXTargetLowering::LowerINSERT_VECTOR_ELT"),
        on: &[InsertVectorElt],
        apply: |cx, node| {
            cx.require_type(node.value(), V4I8)?;
            let word = cx.as_bits(node[0]);
            let index = cx.zext_or_trunc(node[2], I32);
            let operands =
                [cx.anyext_or_trunc(node[1], I32), word, cx.shl(index, 3), cx.constant(8, I32)];
            let changed = cx.node(nodes::BFI, I32, &operands);
            Some(cx.bitcast(changed, V4I8))
        },
    },
    Rewrite {
        rule: Rule::new(
            "build-from-bytes",
            "prmt reads two registers, so two of them make pairs of bytes and a third joins the \
             pairs.",
        )
        .formula("(BUILD_VECTOR a, b, c, d) -> (PRMT (PRMT a, b), (PRMT c, d))")
        .llvm("NVPTXTargetLowering::LowerBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            cx.require_type(node.value(), V4I8)?;
            require!(!cx.is_constant(node.value()), "{} [is not|is] a constant", node)?;
            let [a, b, c, d] = [0, 1, 2, 3].map(|lane| cx.anyext_or_trunc(node[lane], I32));
            let (low, high) = (join(cx, a, b, 0x3340), join(cx, c, d, 0x3340));
            let word = join(cx, low, high, 0x5410);
            Some(cx.bitcast(word, V4I8))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shuffle-bytes",
            "Any shuffle of bytes is one prmt, with the mask as the hex digits of its selector.",
        )
        .formula("(vector_shuffle v4i8 x, y, mask) -> (PRMT x, y, mask)")
        .llvm("NVPTXTargetLowering::LowerVECTOR_SHUFFLE"),
        on: &[VectorShuffle],
        apply: |cx, node| {
            cx.require_type(node.value(), V4I8)?;
            let Payload::Shuffle(mask) = &node.payload else { return None };
            let selector = mask
                .iter()
                .rev()
                .fold(0, |digits, lane| digits << 4 | u128::from(lane.unwrap_or(0)));
            let (low, high) = (cx.as_bits(node[0]), cx.as_bits(node[1]));
            let word = join(cx, low, high, selector);
            Some(cx.bitcast(word, V4I8))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extract-either-lane",
            "A register cannot be indexed, so both lanes are taken out and the index selects one.",
        )
        .formula("(extract_vector_elt v, i) -> (select (setcc eq i, 0), v0, v1)")
        .llvm("NVPTXTargetLowering::LowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require!(node[0].ty.lanes() == 2, "{} has {} lanes", node[0], node[0].ty.lanes())?;
            require!(cx.as_uint(node[1]).is_none(), "the index is [variable|constant]")?;
            let (is_first, lanes) = (cx.setcc_imm(node[1], 0, CondCode::Eq), cx.lanes(node[0]));
            let lane = cx.select(is_first, lanes[0], lanes[1]);
            Some(if lane.ty == node.ty() { lane } else { cx.anyext_or_trunc(lane, node.ty()) })
        },
    },
    Rewrite {
        rule: Rule::new(
            "insert-by-rebuilding",
            "With only two lanes, it is simplest to join the new one with the one that stays.",
        )
        .formula("(insert_vector_elt v, x, 0) -> (BUILD_VECTOR x, v1)")
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[InsertVectorElt],
        apply: insert_by_rebuilding,
    },
];

/// A `prmt` in which an undefined word is zero, which needs no register.
fn join(cx: &mut Context, low: Value, high: Value, selector: u128) -> Value {
    let [low, high] =
        [low, high].map(|word| if cx.is_undef(word) { cx.constant(0, I32) } else { word });
    permute(cx, low, high, selector)
}

fn insert_by_rebuilding(cx: &mut Context, node: &Node) -> Option<Value> {
    require!(node.ty().lanes() == 2, "{} has {} lanes", node, node.ty().lanes())?;
    let mut lanes = cx.lanes(node[0]);
    let new =
        if node[1].ty == lanes[0].ty { node[1] } else { cx.anyext_or_trunc(node[1], lanes[0].ty) };
    for (index, lane) in (0..).zip(&mut lanes) {
        let is_replaced = cx.setcc_imm(node[2], index, CondCode::Eq);
        *lane = cx.select(is_replaced, new, *lane);
    }
    Some(cx.build_vector(node.ty(), &lanes))
}
