//! Selects, comparisons and factors in the forms whose constants an instruction can hold.

use super::conditions::{FINITE, INFINITE};
use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::patterns::legality::Action;
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{F16, F32, F64, I1, I32, is_inline, is_inline_constant, word};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "constant-when-false",
            "The short v_cndmask can hold a constant only as its value for false.",
        )
        .formula("(select (setcc x, y, cc), k, z) -> (select (setcc x, y, !cc), z, k)")
        .llvm("AMDGPUTargetLowering::performSelectCombine"),
        on: &[Select],
        apply: |cx, node| {
            let (x, y, code) = cx.require_setcc(node[0])?;
            cx.require_one_use(node[0])?;
            cx.require_constant(node[1])?;
            require!(!cx.is_constant(node[2]), "{} [is not|is] a constant too", node[2])?;
            let inverse = code.inverse(x.ty.is_integer());
            let is_offered = cx.env.legality.cond_code_action(inverse, x.ty) == Action::Legal;
            require!(is_offered, "{} [can|cannot] be tested", inverse)?;
            let opposite = cx.setcc(x, y, inverse);
            Some(cx.node_with(Select, node.ty(), &[opposite, node[2], node[1]], node.flags))
        },
    },
    Rewrite {
        rule: Rule::new(
            "infinity-by-class",
            "Infinity is no inline constant, and one test of the class covers both signs.",
        )
        .formula("(setcc (fabs x), inf, setoeq) -> (v_cmp_class x, infinities)")
        .llvm("SITargetLowering::performSetCCCombine"),
        on: &[SetCc],
        apply: |cx, node| {
            let (size, bound, code) = cx.require_setcc(node.value())?;
            let [x] = cx.require_op(size, FAbs)?;
            require!(
                [F16, F32, F64].contains(&x.ty),
                "v_cmp_class [takes|does not take] {}",
                x.ty
            )?;
            let is_infinite = cx.require_float(bound)? == f64::INFINITY;
            require!(is_infinite, "{} [is|is not] infinite", bound)?;
            let classes = match code {
                CondCode::Oeq => INFINITE,
                CondCode::One => FINITE,
                _ => return refuse!("{} is no ordered test of equality", code),
            };
            let classes = word(cx, classes);
            Some(cx.node(amdgcn!("class"), I1, &[x, classes]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "scale-by-chosen-exponent",
            "Both factors are powers of two, and their exponents are cheaper constants than \
             they are.",
        )
        .formula("(fmul x, (select c, 2^a, 2^b)) -> (fldexp x, (select c, a, b))")
        .llvm("SITargetLowering::performFMulCombine"),
        on: &[FMul],
        apply: scale_by_chosen_exponent,
    },
    Rewrite {
        rule: Rule::new(
            "scale-double-by-exponent",
            "The factor is a power of two, whose exponent is a cheaper constant than a double.",
        )
        .formula("(fmul x, 2^k) -> (fldexp x, k)")
        .llvm("fpimm_pos_pow2_prefer_ldexp_f64"),
        on: &[FMul],
        apply: |cx, node| {
            cx.require_type(node.value(), F64)?;
            // Until then, the product may still become part of a multiply-add.
            cx.require_operations_legalized()?;
            let (is_negative, exponent) = require_power_of_two(cx, node[1])?;
            require!(!is_inline(cx, node[1]), "{} [is not|is] an inline constant", node[1])?;
            let exponent = word(cx, exponent);
            Some(scale(cx, node[0], is_negative, exponent))
        },
    },
    Rewrite {
        rule: Rule::new(
            "flip-sign-in-select",
            "Flipping the top bit is a negation, which v_cndmask does to its sources for free.",
        )
        .formula("(xor (select c, x, y), sign bit) -> (select c, (fneg x), (fneg y))")
        .llvm("SITargetLowering::performXorCombine"),
        on: &[Xor],
        apply: |cx, node| {
            cx.require_type(node.value(), I32)?;
            cx.require_divergent(node.value())?;
            require!(cx.require_uint(node[1])? == 1 << 31, "the mask [is|is not] the top bit")?;
            let [condition, yes, no] = cx.require_sole(node[0], Select)?;
            let [yes, no] = [yes, no].map(|arm| {
                let number = cx.bitcast(arm, F32);
                cx.unary(FNeg, number)
            });
            let chosen = cx.select(condition, yes, no);
            Some(cx.bitcast(chosen, I32))
        },
    },
];

fn scale_by_chosen_exponent(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    require!(
        ty == F16 || [F32, F64].contains(&ty.element()),
        "v_ldexp [takes|does not take] {}",
        ty
    )?;
    cx.require_operations_not_legalized()?;
    let is_scalar_work =
        !node.divergent && ty.element() != F64 && cx.env.has(Query::hasSALUFloatInsts);
    require!(!is_scalar_work, "the scalar unit [cannot|can] multiply these")?;
    let [condition, yes, no] =
        cx.require_sole(node[1], if ty.is_vector() { VSelect } else { Select })?;
    let (is_negative, if_true) = require_power_of_two(cx, yes)?;
    let (is_also_negative, if_false) = require_power_of_two(cx, no)?;
    require!(is_negative == is_also_negative, "the signs of {} and {} [agree|differ]", yes, no)?;
    let is_free = |arm| cx.as_bits_constant(arm).is_some_and(|bits| is_inline_constant(bits, F32));
    let are_free = ty.element() == F32 && is_free(yes) && is_free(no);
    require!(!are_free, "{} and {} [are not|are] both inline constants", yes, no)?;
    let [if_true, if_false] =
        [if_true, if_false].map(|exponent| cx.int(exponent.into(), ty.with_element(I32)));
    let exponent = cx.select(condition, if_true, if_false);
    Some(scale(cx, node[0], is_negative, exponent))
}

/// The sign and the exponent. A denormal is left out, since a mode may take it for zero.
fn require_power_of_two(cx: &Context, value: Value) -> Option<(bool, i64)> {
    let (fraction, exponent) = libm::frexp(cx.require_float(value)?);
    let lowest = match value.ty.element() {
        F16 => -13,
        F32 => f32::MIN_EXP,
        _ => f64::MIN_EXP,
    };
    let is_power = fraction.abs() == 0.5 && exponent >= lowest;
    require!(is_power, "{} [is|is not] a normal power of two", value)?;
    Some((fraction < 0.0, i64::from(exponent) - 1))
}

fn scale(cx: &mut Context, x: Value, negates: bool, exponent: Value) -> Value {
    let x = if negates { cx.unary(FNeg, x) } else { x };
    cx.binary(FLdexp, x, exponent)
}
