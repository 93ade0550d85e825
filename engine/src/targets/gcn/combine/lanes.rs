//! Vector operations of which little is used.

use crate::codegen::Rewrite;
use crate::dag::{Opcode::*, Rule};

pub const RULES: &[Rewrite] = &[Rewrite {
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
}];
