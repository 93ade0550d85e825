use crate::codegen::{Context, Rewrite, legalize};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Flags, Node, Value, ValueType, sign_bit};
use crate::targets::nvptx::nodes;

const BF16: ValueType = ValueType::BF16;
const F32: ValueType = ValueType::F32;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "bfloat-by-fma",
        &[FAdd, FSub, FMul],
        "This level has only fma for bfloats: a + b is a * 1 + b, and a * b is a * b + -0.",
        |cx, node| {
            let (ty, a, b) = (node.ty(), node[0], node[1]);
            let operands = match node.opcode {
                FAdd => [a, cx.float(1.0, ty), b],
                FSub => [b, cx.float(-1.0, ty), a],
                _ => [a, b, cx.float(-0.0, ty)],
            };
            Some(cx.node(Fma, ty, &operands))
        },
    ),
    Rewrite::new(
        "halves-one-by-one",
        &[FNeg, FAbs, FCopySign],
        "This level has no arithmetic on pairs of halves, so each lane is done alone.",
        |cx, node| node.ty().is_vector().then(|| legalize::unroll(cx, node))?,
    ),
    Rewrite::new(
        "widen-bfloat",
        &[FpExtend],
        "This level has no cvt for it, but a bfloat is the top half of a float.",
        |cx, node| {
            let has_cvt = cx.env.has("hasBF16Math") && cx.env.query("getPTXVersion") >= 71;
            match (node[0].ty, node.ty()) {
                (BF16, _) if !has_cvt => legalize::expand(cx, node),
                (BF16, ValueType::F64) => {
                    let single = cx.node(FpExtend, F32, &[node[0]]);
                    Some(cx.node(FpExtend, node.ty(), &[single]))
                }
                _ => None,
            }
        },
    ),
    Rewrite::new(
        "round-to-bfloat",
        &[FpRound],
        "This level has no cvt for it, so the rounding is worked out on the bits.",
        |cx, node| {
            let has_cvt = node[0].ty == F32 && cx.env.has("hasBF16Math");
            (!has_cvt).then(|| legalize::expand(cx, node))?
        },
    ),
    Rewrite::new(
        "integer-to-bfloat",
        &[SIntToFp, UIntToFp],
        "This level has no cvt for it, so the number goes through a float that does not round it.",
        integer_to_bfloat,
    ),
    Rewrite::new(
        "remainder-by-division",
        &[FRem],
        "There is no library to call, so it is x - trunc(x / y) * y, or x if y is infinite.",
        |cx, node| {
            let remainder = legalize::expand(cx, node)?;
            if node.flags.contains(Flags::NINF) {
                return Some(remainder);
            }
            let is_infinite = cx.node(nodes::TESTP_INFINITE, ValueType::I1, &[node[1]]);
            Some(cx.select(is_infinite, node[0], remainder))
        },
    ),
    Rewrite::new(
        "round-by-truncating",
        &[FRound],
        "No cvt mode rounds halves away from zero, so 0.5 is added and the fraction cut off.",
        round_by_truncating,
    ),
    Rewrite::new(
        "copysign-across-types",
        &[FCopySign],
        "copysign wants two values of one type, so the sign is tested and chooses |x| or -|x|.",
        |cx, node| {
            let bits = (node[1].ty != node.ty()).then(|| cx.as_bits(node[1]))?;
            let sign = cx.srl(bits, bits.ty.bits() - 1);
            let (is_negative, magnitude) =
                (cx.node(Truncate, ValueType::I1, &[sign]), cx.unary(FAbs, node[0]));
            let negative = cx.unary(FNeg, magnitude);
            Some(cx.select(is_negative, negative, magnitude))
        },
    ),
];

/// llc always goes through f32, which rounds twice and so can miss by one place.
fn integer_to_bfloat(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty() != BF16 {
        return None;
    }
    let mut x = node[0];
    if x.ty.bits() > 32 {
        // A double cannot hold all these bits. The low twelve matter only as being zero or not.
        let magnitude = if node.opcode == SIntToFp { cx.unary(Abs, x) } else { x };
        let (low, high) = (cx.mask(x, 0xfff), cx.mask(x, !0xfff));
        let is_large = cx.setcc_imm(magnitude, 1 << 53, CondCode::Uge);
        let is_inexact = cx.setcc_imm(low, 0, CondCode::Ne);
        let (loses_bits, marked) =
            (cx.binary(And, is_large, is_inexact), cx.binary_imm(Or, high, 0x800));
        x = cx.select(loses_bits, marked, x);
    }
    let exact = cx.node(node.opcode, if x.ty.bits() <= 16 { F32 } else { ValueType::F64 }, &[x]);
    Some(cx.node(FpRound, BF16, &[exact]))
}

fn round_by_truncating(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, ty) = (node[0], node.ty());
    let (magnitude, half) = (cx.unary(FAbs, x), cx.float(0.5, ty));
    // From here on every number is whole, and adding a half could round up to the next.
    let whole_from = cx.float(if ty == F32 { 2f64.powi(23) } else { 2f64.powi(52) }, ty);
    let is_large = cx.setcc(magnitude, whole_from, CondCode::Ogt);
    // The largest number below a half would round up too.
    let is_small = cx.setcc(magnitude, half, CondCode::Olt);
    if ty == F32 {
        let (bits, half) = (cx.as_bits(x), cx.as_bits(half));
        let sign = cx.mask(bits, sign_bit(32));
        let signed_half = cx.binary(Or, sign, half);
        let signed_half = cx.bitcast(signed_half, ty);
        let sum = cx.binary(FAdd, x, signed_half);
        let (rounded, zero) = (cx.unary(FTrunc, sum), cx.unary(FTrunc, x));
        let rounded = cx.select(is_large, x, rounded);
        return Some(cx.select(is_small, zero, rounded));
    }
    let sum = cx.binary(FAdd, magnitude, half);
    let (rounded, zero) = (cx.unary(FTrunc, sum), cx.float(0.0, ty));
    let rounded = cx.select(is_small, zero, rounded);
    let signed = cx.binary(FCopySign, rounded, x);
    Some(cx.select(is_large, x, signed))
}
