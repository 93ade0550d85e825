//! Mathematical functions. PTX has a few fast approximations; the rest is in CUDA's libdevice.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

use crate::codegen::Rewrite;
use crate::dag::Opcode::*;
use crate::dag::{Flags, Rule, ValueType};

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "change-to-base-two",
        "PTX approximates powers and logarithms only to base two, which `afn` allows it to \
         use.",
    )
    .formula("(fexp x) -> (fexp2 (fmul x, log2 e)); (flog x) -> (fmul (flog2 x), ln 2)")
    .llvm("none"),
    on: &[FExp, FExp10, FLog, FLog10],
    apply: |cx, node| {
        cx.require_type(node.value(), ValueType::F32)?;
        node.require_flags(Flags::AFN)?;
        let factor = match node.opcode {
            FExp => LOG2_E,
            FExp10 => LOG2_10,
            FLog => LN_2,
            _ => LOG10_2,
        };
        let factor = cx.float(f64::from(factor as f32), node.ty());
        if matches!(node.opcode, FExp | FExp10) {
            let exponent = cx.binary(FMul, node[0], factor);
            return Some(cx.unary(FExp2, exponent));
        }
        let logarithm = cx.unary(FLog2, node[0]);
        Some(cx.binary(FMul, logarithm, factor))
    },
}];
