//! Conversions for which no one instruction exists.

use crate::codegen::legalize::expand;
use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Node, Opcode::*, Value};
use crate::targets::gcn::nodes::FFBH_I32;
use crate::targets::gcn::values::{BF16, F16, F32, F64, I1, I16, I32, I64, halves, join, word};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "convert-from-word",
        &[SIntToFp, UIntToFp],
        "Only a 16-bit integer converts straight to an f16. All else goes through 32 bits.",
        |cx, node| {
            let (x, ty) = (node[0], node.ty());
            let extension = if node.opcode == SIntToFp { SignExtend } else { ZeroExtend };
            if x.ty == I16 {
                let wide = (ty != F16).then(|| cx.node(extension, I32, &[x]))?;
                return Some(cx.node(node.opcode, ty, &[wide]));
            }
            // A bf16 has the range of an f32, so a long integer would be rounded twice.
            if ty == BF16 && cx.significant_bits(x) > 25 {
                let wide = cx.node(extension, I64, &[x]);
                return expand(
                    cx,
                    &Node { operands: [wide].into_iter().collect(), ..node.clone() },
                );
            }
            let single = (ty.bits() == 16).then(|| cx.node(node.opcode, F32, &[x]))?;
            Some(cx.node(FpRound, ty, &[single]))
        },
    ),
    Rewrite::new(
        "convert-each-half",
        &[SIntToFp, UIntToFp],
        "Each half is exact in an f64, so only their sum rounds.",
        |cx, node| {
            let [low, high] =
                (node[0].ty == I64 && node.ty() == F64).then(|| halves(cx, node[0]))?;
            let (low, high, exponent) =
                (cx.node(UIntToFp, F64, &[low]), cx.node(node.opcode, F64, &[high]), word(cx, 32));
            let scaled = cx.binary(FLdexp, high, exponent);
            Some(cx.binary(FAdd, scaled, low))
        },
    ),
    Rewrite::new(
        "convert-normalized",
        &[SIntToFp, UIntToFp],
        "The integer is shifted to the top. Its high word is converted, with one bit standing \
         for all below, and scaled back.",
        convert_normalized,
    ),
    Rewrite::new(
        "convert-to-condition",
        &[FpToSInt, FpToUInt],
        "A true i1 is 1, or -1 if signed. Whatever lies beyond truncates to it or gives poison.",
        |cx, node| {
            let (truth, reaches) =
                if node.opcode == FpToSInt { (-1.0, CondCode::Ole) } else { (1.0, CondCode::Oge) };
            let truth = (node.ty() == I1).then(|| cx.float(truth, node[0].ty))?;
            Some(cx.setcc(node[0], truth, reaches))
        },
    ),
    Rewrite::new(
        "convert-to-word",
        &[FpToSInt, FpToUInt],
        "Only an f16 converts straight to a 16-bit integer. All else goes through 32 bits.",
        |cx, node| {
            let (x, ty) = (node[0], node.ty());
            if x.ty == BF16 || (x.ty == F16 && ty == I32) {
                let single = cx.node(FpExtend, F32, &[x]);
                return Some(cx.node(node.opcode, ty, &[single]));
            }
            let is_indirect = if x.ty == F16 { ty == I64 } else { ty == I16 };
            let word = is_indirect.then(|| cx.node(node.opcode, I32, &[x]))?;
            Some(cx.resize(if node.opcode == FpToSInt { SignExtend } else { ZeroExtend }, word, ty))
        },
    ),
    Rewrite::new(
        "convert-to-halves",
        &[FpToSInt, FpToUInt],
        "The high word is the number over 2^32, rounded down, and the low word is what that \
         leaves.",
        convert_to_halves,
    ),
    Rewrite::new(
        "extend-through-f32",
        &[FpExtend],
        "No instruction goes from 16 bits to an f64.",
        |cx, node| {
            if node[0].ty == BF16 {
                return expand(cx, node);
            }
            // Built without folding, which would join the two steps again.
            let single = (node[0].ty == F16 && node.ty() == F64)
                .then(|| cx.node(FpExtend, F32, &[node[0]]))?;
            Some(cx.multi(FpExtend, &[F64], &[single]))
        },
    ),
    Rewrite::new(
        "round-through-f32",
        &[FpRound],
        "No instruction goes from an f64 to 16 bits. The f32 between keeps a sticky last bit, \
         so that rounding twice is still exact.",
        |cx, node| (node[0].ty == F64).then(|| expand(cx, node))?,
    ),
];

fn convert_normalized(cx: &mut Context, node: &Node) -> Option<Value> {
    let [low, high] = (node[0].ty == I64).then(|| halves(cx, node[0]))?;
    let shift = if node.opcode == SIntToFp {
        // One sign bit must stay, and the low word's top bit may differ from it.
        let (signs, copies) = (cx.binary(Xor, low, high), cx.unary(FFBH_I32, high));
        let differs = cx.sra(signs, 31);
        let (spare, most) = (cx.binary_imm(Add, copies, -1), cx.binary_imm(Add, differs, 32));
        cx.binary(UMin, spare, most)
    } else {
        cx.unary(Ctlz, high)
    };
    let normalized = cx.binary(Shl, node[0], shift);
    let [low, high] = halves(cx, normalized);
    let (sticky, width) = (cx.binary_imm(UMin, low, 1), word(cx, 32));
    let top = cx.binary(Or, high, sticky);
    let (converted, exponent) = (cx.node(node.opcode, F32, &[top]), cx.binary(Sub, width, shift));
    Some(cx.binary(FLdexp, converted, exponent))
}

fn convert_to_halves(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = (node.ty() == I64).then_some(node[0].ty)?;
    let mut whole = cx.unary(FTrunc, node[0]);
    // For a negative f32, the low word would need more digits than an f32 has.
    let by_magnitude = node.opcode == FpToSInt && ty == F32;
    let sign = by_magnitude.then(|| {
        let bits = cx.as_bits(whole);
        whole = cx.unary(FAbs, whole);
        cx.sra(bits, 31)
    });
    let [down, back] = [2f64.powi(-32), -(2f64.powi(32))].map(|factor| cx.float(factor, ty));
    let scaled = cx.binary(FMul, whole, down);
    let high = cx.unary(FFloor, scaled);
    let low = cx.node(Fma, ty, &[high, back, whole]);
    let (low, high) = (
        cx.node(FpToUInt, I32, &[low]),
        cx.node(if by_magnitude { FpToUInt } else { node.opcode }, I32, &[high]),
    );
    let result = join(cx, low, high);
    let Some(sign) = sign else { return Some(result) };
    let sign = join(cx, sign, sign);
    let flipped = cx.binary(Xor, result, sign);
    Some(cx.binary(Sub, flipped, sign))
}
