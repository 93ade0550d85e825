//! Floating-point operations that map to an instruction after a little work.

use crate::codegen::Rewrite;
use crate::codegen::combine::both_orders;
use crate::codegen::legalize::unroll;
use crate::dag::{Flags, Opcode::*};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{F16, F32, I16, I32, generation, mode, word};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "quiet-before-min-max",
        &[FMinNum, FMaxNum, FMinimumNum, FMaximumNum],
        "In IEEE mode the instruction lets a signalling NaN win, so its inputs are quieted first.",
        |cx, node| {
            let is_minimum = matches!(node.opcode, FMinNum | FMinimumNum);
            if !mode(cx).ieee {
                return Some(cx.binary(
                    if is_minimum { FMinNum } else { FMaxNum },
                    node[0],
                    node[1],
                ));
            }
            let quiet = if is_minimum { FMinNumIeee } else { FMaxNumIeee };
            // minnum may give a NaN for a signalling one, and a chain of two is about to be a min3.
            let has_three = node.ty() == F32 || (node.ty() == F16 && generation(cx) >= 9);
            for (inner, z) in both_orders(node) {
                if let Some([x, y]) = cx.as_sole(inner, node.opcode)
                    && has_three
                    && matches!(node.opcode, FMinNum | FMaxNum)
                {
                    let inner = cx.binary(quiet, x, y);
                    return Some(cx.binary(quiet, inner, z));
                }
            }
            let is_free_of_nans = node.flags.contains(Flags::NNAN);
            let [x, y] = [node[0], node[1]].map(|x| {
                if is_free_of_nans || cx.is_never_signalling_nan(x) {
                    x
                } else {
                    cx.unary(FCanonicalize, x)
                }
            });
            Some(cx.binary(quiet, x, y))
        },
    ),
    Rewrite::new(
        "fit-exponent",
        &[FLdexp],
        "The instruction takes an exponent as wide as an f16, or else 32 bits; beyond those it \
         makes no difference.",
        |cx, node| {
            let (wanted, mut exponent) = (if node.ty() == F16 { I16 } else { I32 }, node[1]);
            if exponent.ty.bits() > wanted.bits() {
                let limit = 1 << (wanted.bits() - 1);
                exponent = cx.binary_imm(SMax, exponent, -limit);
                exponent = cx.binary_imm(SMin, exponent, limit - 1);
            }
            let exponent = cx.sext_or_trunc(exponent, wanted);
            Some(cx.binary(FLdexp, node[0], exponent))
        },
    ),
    Rewrite::new(
        "split-frexp",
        &[FFrexp],
        "One instruction gives the fraction and another the exponent.",
        |cx, node| {
            let exponent =
                cx.node(amdgcn!("frexp.exp"), if node.ty() == F16 { I16 } else { I32 }, &[node[0]]);
            let results = [
                cx.unary(amdgcn!("frexp.mant"), node[0]),
                cx.sext_or_trunc(exponent, node.types[1]),
            ];
            Some(cx.merge(&results))
        },
    ),
    Rewrite::new(
        "test-class",
        &[IsFpClass],
        "The hardware numbers the ten classes as LLVM does, and takes their mask from a register.",
        |cx, node| {
            let classes = cx.as_uint(node[1])? as i64;
            let classes = word(cx, classes);
            Some(cx.node(amdgcn!("class"), node.ty(), &[node[0], classes]))
        },
    ),
    Rewrite::new(
        "sign-of-each-lane",
        &[FNeg, FAbs],
        "On one lane, fneg and fabs can be modifiers of the instruction that uses it.",
        |cx, node| (node.ty().element() == F32).then(|| unroll(cx, node))?,
    ),
];
