//! Exponentials, logarithms and sines, from the hardware's base-2 and whole-turn instructions.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Flags, Node, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::{COS_HW, EXP, FRACT, LOG, SIN_HW, amdgcn};
use crate::targets::gcn::state::DenormalMode;
use crate::targets::gcn::values::{F16, F32, I32, generation, mode};

/// The sign, the exponent and the first 12 significant bits of an f32.
const LEADING_BITS: u32 = 0xffff_f000;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "exp2-around-denormals",
            "The instruction cannot give a denormal f32, so such a result is computed 2^64 times \
             too large and scaled down.",
        )
        .formula("(fexp2 x) -> (fldexp (EXP x + 64), -64), where x is very low")
        .llvm("AMDGPUTargetLowering::lowerFEXP2"),
        on: &[FExp2],
        apply: |cx, node| {
            if !cares_for_denormals(cx, node[0], DenormalMode::flushes_outputs) {
                return Some(cx.unary(EXP, node[0]));
            }
            let is_tiny = is_below(cx, node[0], -126.0);
            let raise = float_if(cx, is_tiny, 64.0);
            let raised = cx.binary(FAdd, node[0], raise);
            let power = cx.unary(EXP, raised);
            Some(scale_if(cx, is_tiny, power, -64))
        },
    },
    Rewrite {
        rule: Rule::new(
            "logarithm-around-denormals",
            "The instruction has base 2 and takes a denormal f32 for zero, so such an input is \
             scaled by 2^32 first.",
        )
        .formula("(flog2 x) -> (fsub (LOG x * 2^32), 32), where x is tiny")
        .llvm("AMDGPUTargetLowering::LowerFLOG2"),
        on: &[FLog2, FLog, FLog10],
        apply: logarithm,
    },
    Rewrite {
        rule: Rule::new(
            "exponential-by-exp2",
            "The exponent is brought to base 2. Unless the flags allow otherwise, that product is \
             kept in two floats, and its whole part goes to ldexp.",
        )
        .formula("(fexp x) -> (fldexp (EXP fraction of x * log2 e), its whole part)")
        .llvm("AMDGPUTargetLowering::lowerFEXP"),
        on: &[FExp, FExp10],
        apply: exponential,
    },
    Rewrite {
        rule: Rule::new(
            "power-by-logarithm",
            "x^y is 2^(y * log2 x), with 0 times anything taken as 0.",
        )
        .formula("(fpow x, y) -> (fexp2 (fmul.legacy y, (flog2 x)))")
        .llvm("the fpow pattern of SIInstructions.td"),
        on: &[FPow],
        apply: |cx, node| {
            let logarithm = cx.unary(FLog2, node[0]);
            let exponent = cx.binary(amdgcn!("fmul.legacy"), node[1], logarithm);
            Some(cx.unary(FExp2, exponent))
        },
    },
    Rewrite {
        rule: Rule::new(
            "angle-in-turns",
            "The instruction measures angles in whole turns, and on gfx8 takes only a few of them.",
        )
        .formula("(fsin x) -> (SIN_HW (fmul x, 1 / 2π)); (fcos x) -> (COS_HW (fmul x, 1 / 2π))")
        .llvm("SITargetLowering::LowerTrig"),
        on: &[FSin, FCos],
        apply: |cx, node| {
            let factor = cx.float(TAU.recip(), node.ty());
            let mut turns = cx.binary(FMul, node[0], factor);
            if generation(cx) == 8 {
                turns = cx.unary(FRACT, turns);
            }
            Some(cx.unary(if node.opcode == FSin { SIN_HW } else { COS_HW }, turns))
        },
    },
];

/// What was an f16 is never a denormal f32, and its power is rounded to an f16 again.
fn cares_for_denormals(cx: &Context, x: Value, are_flushed: fn(DenormalMode) -> bool) -> bool {
    let was_half = cx.as_op(x, FpExtend).is_some_and(|[source]| source.ty == F16);
    x.ty == F32 && !are_flushed(mode(cx).f32) && !was_half
}

fn is_below(cx: &mut Context, x: Value, limit: f64) -> Value {
    let limit = cx.float(limit, x.ty);
    cx.setcc(x, limit, CondCode::Olt)
}

fn float_if(cx: &mut Context, condition: Value, number: f64) -> Value {
    let [number, zero] = [number, 0.0].map(|number| cx.float(number, F32));
    cx.select(condition, number, zero)
}

/// The scalar unit of gfx12 can multiply floats, but has no ldexp.
fn scale_if(cx: &mut Context, condition: Value, x: Value, exponent: i32) -> Value {
    let (opcode, [yes, no]) = if !cx[x].divergent && cx.env.has(Query::hasSALUFloatInsts) {
        (FMul, [2f64.powi(exponent), 1.0].map(|factor| cx.float(factor, F32)))
    } else {
        (FLdexp, [exponent, 0].map(|exponent| cx.int(exponent.into(), I32)))
    };
    let chosen = cx.select(condition, yes, no);
    cx.node_with(opcode, F32, &[x, chosen], Flags::empty())
}

/// A factor as a leading part with 12 significant bits, and the rest.
fn short_and_rest(cx: &mut Context, factor: f64) -> [Value; 2] {
    let leading = f64::from(f32::from_bits((factor as f32).to_bits() & LEADING_BITS));
    [leading, factor - leading].map(|part| cx.float(part, F32))
}

fn multiply_then_add(cx: &mut Context, x: Value, y: Value, addend: Value) -> Value {
    let product = cx.binary(FMul, x, y);
    cx.binary(FAdd, product, addend)
}

/// `x * factor` as a product and what that missed.
fn long_product(cx: &mut Context, x: Value, factor: f64) -> [Value; 2] {
    if cx.env.has(Query::hasFastFMAF32) {
        let rest = factor - f64::from(factor as f32);
        let [leading, rest] = [factor, rest].map(|part| cx.float(part, F32));
        let product = cx.node_with(FMul, F32, &[x, leading], Flags::empty());
        let negated = cx.unary(FNeg, product);
        let missed = cx.node(Fma, F32, &[x, leading, negated]);
        return [product, cx.node(Fma, F32, &[x, rest, missed])];
    }
    // The product of two numbers with 12 significant bits is exact, so no fma is needed.
    let (bits, [leading, rest]) = (cx.as_bits(x), short_and_rest(cx, factor));
    let head = cx.mask(bits, LEADING_BITS.into());
    let head = cx.bitcast(head, F32);
    let tail = cx.node_with(FSub, F32, &[x, head], Flags::empty());
    let smallest = cx.binary(FMul, tail, rest);
    let middle = multiply_then_add(cx, tail, leading, smallest);
    let missed = multiply_then_add(cx, head, rest, middle);
    [cx.node_with(FMul, F32, &[head, leading], Flags::empty()), missed]
}

fn logarithm(cx: &mut Context, node: &Node) -> Option<Value> {
    let (mut x, ty) = (node[0], node.ty());
    let is_tiny = cares_for_denormals(cx, x, DenormalMode::flushes_inputs)
        .then(|| is_below(cx, x, f32::MIN_POSITIVE.into()));
    if let Some(is_tiny) = is_tiny {
        x = scale_if(cx, is_tiny, x, 32);
    }
    let binary = cx.unary(LOG, x);
    let factor = match node.opcode {
        FLog2 => 1.0,
        FLog => LN_2,
        _ => LOG10_2,
    };
    let result = if node.opcode == FLog2 {
        binary
    } else if ty == F16 || node.flags.contains(Flags::AFN) {
        let scale = cx.float(factor, ty);
        if let Some(is_tiny) = is_tiny {
            let correction = float_if(cx, is_tiny, -32.0 * factor);
            return Some(if cx.env.has(Query::hasFastFMAF32) {
                cx.node(Fma, ty, &[binary, scale, correction])
            } else {
                multiply_then_add(cx, binary, scale, correction)
            });
        }
        cx.binary(FMul, binary, scale)
    } else {
        let [product, missed] = long_product(cx, binary, factor);
        let (sum, magnitude) =
            (cx.node_with(FAdd, F32, &[product, missed], Flags::empty()), cx.unary(FAbs, binary));
        let is_finite = is_below(cx, magnitude, f64::INFINITY);
        if node.flags.contains(Flags::NNAN | Flags::NINF) {
            sum
        } else {
            cx.select(is_finite, sum, binary)
        }
    };
    let Some(is_tiny) = is_tiny else { return Some(result) };
    let excess = float_if(cx, is_tiny, 32.0 * factor);
    Some(cx.binary(FSub, result, excess))
}

fn exponential(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, factor) =
        (cx.node(FpExtend, F32, &[node[0]]), if node.opcode == FExp { LOG2_E } else { LOG2_10 });
    if node.flags.contains(Flags::AFN) {
        return Some(approximate_exponential(cx, node, factor));
    }
    if node.ty() == F16 {
        let factor = cx.float(factor, F32);
        let exponent = cx.binary(FMul, x, factor);
        let power = cx.unary(EXP, exponent);
        return Some(cx.node(FpRound, node.ty(), &[power]));
    }
    let [product, missed] = long_product(cx, x, factor);
    let whole = cx.unary(FRoundEven, product);
    let fraction = cx.node_with(FSub, F32, &[product, whole], Flags::empty());
    let fraction = cx.binary(FAdd, fraction, missed);
    let (power, exponent) = (cx.unary(EXP, fraction), cx.node(FpToSInt, I32, &[whole]));
    let result = cx.binary(FLdexp, power, exponent);
    let [zero, infinity, largest] =
        [0.0, f64::INFINITY, 128.0 / factor].map(|number| cx.float(number, F32));
    let (underflows, overflows) =
        (is_below(cx, x, -150.0 / factor), cx.setcc(x, largest, CondCode::Ogt));
    let result = cx.select(underflows, zero, result);
    Some(if node.flags.contains(Flags::NINF) {
        result
    } else {
        cx.select(overflows, infinity, result)
    })
}

fn approximate_exponential(cx: &mut Context, node: &Node, factor: f64) -> Value {
    let (x, ty) = (node[0], node.ty());
    let power = |cx: &mut Context, x: Value| {
        let factors = match node.opcode {
            FExp10 if ty == F32 => short_and_rest(cx, factor).to_vec(),
            _ => vec![cx.float(factor, ty)],
        };
        let one = cx.float(1.0, ty);
        factors.into_iter().fold(one, |total, part| {
            let exponent = cx.binary(FMul, x, part);
            let power = cx.unary(EXP, exponent);
            if total == one { power } else { cx.binary(FMul, total, power) }
        })
    };
    if !cares_for_denormals(cx, x, DenormalMode::flushes_outputs) {
        return power(cx, x);
    }
    // A result that would be denormal is computed larger, and scaled down.
    let raise = if node.opcode == FExp { 64.0 } else { 32.0 };
    let is_tiny = is_below(cx, x, -126.0 / factor);
    let [up, down] = [raise, libm::exp2(-raise * factor)].map(|number| cx.float(number, F32));
    let raised = cx.binary(FAdd, x, up);
    let x = cx.select(is_tiny, raised, x);
    let large = power(cx, x);
    let lowered = cx.binary(FMul, large, down);
    cx.select(is_tiny, lowered, large)
}
