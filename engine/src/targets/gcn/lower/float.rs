//! Floating-point operations that map to an instruction after a little work.

use crate::codegen::combine::both_orders;
use crate::codegen::legalize::unroll;
use crate::codegen::{Rewrite, require};
use crate::dag::{Flags, Opcode::*, Rule};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{F16, F32, I16, I32, generation, mode, word};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "quiet-before-min-max",
            "In IEEE mode the instruction lets a signalling NaN win, so its inputs are quieted \
             first.",
        )
        .formula(
            "(fminnum x, y) -> (fminnum_ieee (fcanonicalize x), (fcanonicalize y)); (fmaxnum x, \
             y) -> (fmaxnum_ieee likewise)",
        )
        .llvm("SITargetLowering::lowerFMINNUM_FMAXNUM"),
        on: &[FMinNum, FMaxNum, FMinimumNum, FMaximumNum],
        apply: |cx, node| {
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
    },
    Rewrite {
        rule: Rule::new(
            "fit-exponent",
            "The instruction takes an exponent as wide as an f16, or else 32 bits; beyond those \
             it makes no difference.",
        )
        .formula("(fldexp x, n) -> (fldexp x, n clamped to the instruction's width)")
        .llvm("SITargetLowering::lowerFLDEXP"),
        on: &[FLdexp],
        apply: |cx, node| {
            let (wanted, mut exponent) = (if node.ty() == F16 { I16 } else { I32 }, node[1]);
            if cx.significant_bits(exponent) > wanted.bits() {
                let limit = 1 << (wanted.bits() - 1);
                exponent = cx.binary_imm(SMax, exponent, -limit);
                exponent = cx.binary_imm(SMin, exponent, limit - 1);
            }
            let exponent = cx.sext_or_trunc(exponent, wanted);
            Some(cx.binary(FLdexp, node[0], exponent))
        },
    },
    Rewrite {
        rule: Rule::new(
            "split-frexp",
            "One instruction gives the fraction and another the exponent.",
        )
        .formula("(ffrexp x) -> (frexp.mant x), (frexp.exp x)")
        .llvm("SITargetLowering::LowerFFREXP"),
        on: &[FFrexp],
        apply: |cx, node| {
            let exponent =
                cx.node(amdgcn!("frexp.exp"), if node.ty() == F16 { I16 } else { I32 }, &[node[0]]);
            let results = [
                cx.unary(amdgcn!("frexp.mant"), node[0]),
                cx.sext_or_trunc(exponent, node.types[1]),
            ];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "test-class",
            "The hardware numbers the ten classes as LLVM does, and takes their mask from a \
             register.",
        )
        .formula("(is_fpclass x, mask) -> (class x, mask)")
        .llvm("AMDGPUTargetLowering::LowerIS_FPCLASS"),
        on: &[IsFpClass],
        apply: |cx, node| {
            let classes = cx.as_uint(node[1])? as i64;
            let classes = word(cx, classes);
            Some(cx.node(amdgcn!("class"), node.ty(), &[node[0], classes]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "sign-of-each-lane",
            "On one lane, fneg and fabs can be modifiers of the instruction that uses it.",
        )
        .formula("(fneg v2f32 v) -> (BUILD_VECTOR (fneg v0), (fneg v1))")
        .llvm("SelectionDAG::UnrollVectorOp"),
        on: &[FNeg, FAbs, FCopySign],
        apply: |cx, node| {
            require!(node.ty().element() == F32, "the lanes [are|are not] f32")?;
            unroll(cx, node)
        },
    },
];
