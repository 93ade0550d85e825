//! Vector operations that are better done a lane at a time.

use crate::codegen::{Rewrite, require};
use crate::dag::{Node, Opcode::*, Rule};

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
];
