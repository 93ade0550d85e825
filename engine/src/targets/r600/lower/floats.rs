//! Transcendental functions in terms of the four that the hardware has.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Opcode, Rule, Value, ValueType};
use crate::targets::r600::nodes::{COS, EXP, FRACT, LOG, SIN};

const F32: ValueType = ValueType::F32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "angle-in-turns",
            "The hardware takes an angle in turns, from -0.5 to 0.5.",
        )
        .formula("(fsin x) -> (SIN_HW (FRACT x / 2π + 0.5) - 0.5); (fcos x) -> (COS_HW likewise)")
        .llvm("R600TargetLowering::LowerTrig"),
        on: &[FSin, FCos],
        apply: |cx, node| {
            let [per_radian, half] = [TAU.recip(), 0.5].map(|value| cx.float(value, F32));
            let turns = cx.node(FMad, F32, &[node[0], per_radian, half]);
            let fraction = cx.unary(FRACT, turns);
            let centred = with(cx, FAdd, fraction, -0.5);
            Some(cx.unary(if node.opcode == FSin { SIN } else { COS }, centred))
        },
    },
    Rewrite {
        rule: Rule::new(
            "scale-tiny-power",
            "The instruction gives no denormal, so a very low exponent is raised by 64 and the \
             result scaled back.",
        )
        .formula("(fexp2 x) -> (fmul (EXP x + 64), 2^-64), where x is very low")
        .llvm("AMDGPUTargetLowering::lowerFEXP2"),
        on: &[FExp2],
        apply: scale_tiny_power,
    },
    Rewrite {
        rule: Rule::new(
            "scale-tiny-logarithm",
            "The instruction takes no denormal, so a tiny number is scaled by 2^32 and 32 \
             subtracted.",
        )
        .formula("(flog2 x) -> (fsub (LOG x * 2^32), 32), where x is tiny")
        .llvm("AMDGPUTargetLowering::LowerFLOG2"),
        on: &[FLog2],
        apply: scale_tiny_logarithm,
    },
    Rewrite {
        rule: Rule::new(
            "logarithm-by-base-two",
            "Logarithms to different bases differ by a constant factor.",
        )
        .formula("(flog x) -> (fmul (LOG x), ln 2)")
        .llvm("AMDGPUTargetLowering::LowerFLOGCommon"),
        on: &[FLog, FLog10],
        apply: |cx, node| {
            let binary = cx.unary(LOG, node[0]);
            Some(with(cx, FMul, binary, if node.opcode == FLog { LN_2 } else { LOG10_2 }))
        },
    },
    Rewrite {
        rule: Rule::new(
            "power-by-base-two",
            "b^x is 2^(x log2 b). The factor is split in two, since its rounding error would grow \
             with x.",
        )
        .formula("(fexp x) -> (fmul (EXP x * high), (EXP x * low))")
        .llvm("AMDGPUTargetLowering::lowerFEXP"),
        on: &[FExp, FExp10],
        apply: power_by_base_two,
    },
];

fn with(cx: &mut Context, opcode: Opcode, x: Value, constant: f64) -> Value {
    let constant = cx.float(constant, F32);
    cx.binary(opcode, x, constant)
}

fn is_below(cx: &mut Context, x: Value, bound: f64) -> Value {
    let bound = cx.float(bound, F32);
    cx.setcc(x, bound, CondCode::Olt)
}

fn either(cx: &mut Context, condition: Value, if_true: f64, if_false: f64) -> Value {
    let [if_true, if_false] = [if_true, if_false].map(|value| cx.float(value, F32));
    cx.select(condition, if_true, if_false)
}

fn scale_tiny_power(cx: &mut Context, node: &Node) -> Option<Value> {
    let is_tiny = is_below(cx, node[0], -126.0);
    let (raise, scale) = (either(cx, is_tiny, 64.0, 0.0), either(cx, is_tiny, 2f64.powi(-64), 1.0));
    let exponent = cx.binary(FAdd, node[0], raise);
    let power = cx.unary(EXP, exponent);
    Some(cx.binary(FMul, power, scale))
}

fn scale_tiny_logarithm(cx: &mut Context, node: &Node) -> Option<Value> {
    let is_tiny = is_below(cx, node[0], f32::MIN_POSITIVE.into());
    let (scale, excess) = (either(cx, is_tiny, 2f64.powi(32), 1.0), either(cx, is_tiny, 32.0, 0.0));
    let scaled = cx.binary(FMul, node[0], scale);
    let logarithm = cx.unary(LOG, scaled);
    Some(cx.binary(FSub, logarithm, excess))
}

fn power_by_base_two(cx: &mut Context, node: &Node) -> Option<Value> {
    let factor = if node.opcode == FExp { LOG2_E } else { LOG2_10 };
    // Rounded down, so that both parts are positive and an infinite x gives no 0 * inf.
    let coarse = (factor * 1024.0).floor() / 1024.0;
    let [large, small] = [coarse, factor - coarse].map(|part| {
        let exponent = with(cx, FMul, node[0], part);
        cx.unary(EXP, exponent)
    });
    Some(cx.binary(FMul, large, small))
}
