//! Vector operations that are better done a lane at a time.

use super::permute::{Byte, gather};
use crate::codegen::{Rewrite, first_of, require};
use crate::dag::{Node, Opcode::*, Rule, Value};
use crate::targets::gcn::values::{I16, I32};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "compute-one-lane",
            "Only one lane of the result is used, so only that lane is computed.",
        )
        .formula(
            "(extract_vector_elt (op v, w), i) -> (op (extract_vector_elt v, i), \
             (extract_vector_elt w, i))",
        )
        .llvm("SITargetLowering::performExtractVectorEltCombine"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            cx.require_types_not_legalized()?;
            cx.require_type(node.value(), vector.ty.element())?;
            cx.require_one_of(
                vector,
                &[Add, Sub, SMin, SMax, UMin, UMax, FAdd, FSub, FMul, FMinNum, FMaxNum],
            )?;
            cx.require_one_use(vector)?;
            let operation = cx[vector].clone();
            let lanes = [0, 1].map(|side| cx.element(operation[side], index));
            Some(cx.rebuild(&operation, &[node.ty()], &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "mask-each-amount",
            "A shift reads only the low bits of its amount, which selection sees only in a mask \
             of one lane.",
        )
        .formula("(extract_vector_elt (and v, 31), i) -> (and (extract_vector_elt v, i), 31)")
        .llvm("AMDGPUTargetLowering::performShlCombine"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            let (amounts, mask) = cx.require_op_imm(vector, And)?;
            cx.require_type(node.value(), vector.ty.element())?;
            require!(mask == 31, "the mask [is|is not] that of a shift's amount")?;
            let is_amount = |user: &Node| user.opcode.is_shift() && user[1] == node.value();
            require!(
                cx.users(node.value()).all(is_amount),
                "[only|not only] shifts count by {}",
                node
            )?;
            let amount = cx.element(amounts, index);
            Some(cx.mask(amount, mask))
        },
    },
    Rewrite {
        rule: Rule::new(
            "interleave-halves",
            "Each word is a lane of one vector above a lane of another, which one v_perm picks.",
        )
        .formula("(or (shl (zero_extend v), 16), (zero_extend w)) -> a PERM for each lane")
        .llvm("matchPERM"),
        on: &[Or],
        apply: |cx, node| {
            cx.require_vector(node.value())?;
            cx.require_divergent(node.value())?;
            cx.require_types_not_legalized()?;
            let lanes = node.ty().lanes();
            cx.require_type(node.value(), I32.vector(lanes))?;
            let (high, low) = first_of([(node[0], node[1]), (node[1], node[0])], |(high, low)| {
                let (high, amount) = cx.require_shift(high, Shl)?;
                require!(amount == 16, "the shift [is|is not] by 16")?;
                require!(cx.opcode(high).is_extension(), "{} [is|is not] an extension", high)?;
                let [low] = cx.require_op(low, ZeroExtend)?;
                Some((cx[high][0], low))
            })?;
            cx.require_type(high, I16.vector(lanes))?;
            cx.require_type(low, I16.vector(lanes))?;
            require!(lanes.is_multiple_of(2), "the halves [fill|do not fill] whole words")?;
            let packed = if lanes == 2 { I32 } else { I32.vector(lanes / 2) };
            let [low, high] = [low, high].map(|halves| cx.bitcast(halves, packed));
            let join = |lane: u32| {
                let [low, high] =
                    [low, high].map(|it| if lanes == 2 { it } else { cx.element(it, lane / 2) });
                let byte = 2 * (lane % 2);
                gather(
                    cx,
                    [
                        Byte::Of(low, byte),
                        Byte::Of(low, byte + 1),
                        Byte::Of(high, byte),
                        Byte::Of(high, byte + 1),
                    ],
                )
            };
            let words: Vec<Value> = (0..lanes).map(join).collect();
            Some(cx.build_vector(node.ty(), &words))
        },
    },
];
