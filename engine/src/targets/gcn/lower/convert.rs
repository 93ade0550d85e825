//! Conversions for which no one instruction exists.

use crate::codegen::legalize::expand;
use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::FFBH_I32;
use crate::targets::gcn::values::{BF16, F16, F32, F64, I1, I16, I32, I64, halves, join, word};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "convert-from-word",
            "Only a 16-bit integer converts straight to an f16. All else goes through 32 bits.",
        )
        .formula("(sint_to_fp f16 x) -> (fp_round (sint_to_fp f32 x))")
        .llvm("AMDGPUTargetLowering::LowerSINT_TO_FP"),
        on: &[SIntToFp, UIntToFp],
        apply: |cx, node| {
            let (x, ty) = (node[0], node.ty());
            let extension = if node.opcode == SIntToFp { SignExtend } else { ZeroExtend };
            if x.ty == I16 {
                require!(ty != F16, "[no|one] instruction converts i16 to {}", ty)?;
                let wide = cx.node(extension, I32, &[x]);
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
            require!(ty.bits() == 16, "the result [has|has more than] 16 bits")?;
            let single = cx.node(node.opcode, F32, &[x]);
            Some(cx.node(FpRound, ty, &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-each-half",
            "Each half is exact in an f64, so only their sum rounds.",
        )
        .formula("(uint_to_fp f64 of i64 x) -> (fadd (fldexp high x, 32), low x)")
        .llvm("AMDGPUTargetLowering::LowerINT_TO_FP64"),
        on: &[SIntToFp, UIntToFp],
        apply: |cx, node| {
            cx.require_type(node[0], I64)?;
            cx.require_type(node.value(), F64)?;
            let [low, high] = halves(cx, node[0]);
            let (low, high, exponent) =
                (cx.node(UIntToFp, F64, &[low]), cx.node(node.opcode, F64, &[high]), word(cx, 32));
            let scaled = cx.binary(FLdexp, high, exponent);
            Some(cx.binary(FAdd, scaled, low))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-normalized",
            "The integer is shifted to the top. Its high word is converted, with one bit standing \
             for all below, and scaled back.",
        )
        .formula(
            "(uint_to_fp f32 of i64 x) -> (fldexp (uint_to_fp top word of (shl x, n)), 32 - n)",
        )
        .llvm("AMDGPUTargetLowering::LowerINT_TO_FP32"),
        on: &[SIntToFp, UIntToFp],
        apply: convert_normalized,
    },
    Rewrite {
        rule: Rule::new(
            "convert-to-condition",
            "A true i1 is 1, or -1 if signed. Whatever lies beyond truncates to it or gives \
             poison.",
        )
        .formula("(fp_to_uint i1 x) -> (setoge x, 1.0)")
        .llvm("the i1 conversion patterns of SIInstructions.td"),
        on: &[FpToSInt, FpToUInt],
        apply: |cx, node| {
            let (truth, reaches) =
                if node.opcode == FpToSInt { (-1.0, CondCode::Ole) } else { (1.0, CondCode::Oge) };
            cx.require_type(node.value(), I1)?;
            let truth = cx.float(truth, node[0].ty);
            Some(cx.setcc(node[0], truth, reaches))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-to-word",
            "Only an f16 converts straight to a 16-bit integer. All else goes through 32 bits.",
        )
        .formula("(fp_to_sint i16 x) -> (truncate (fp_to_sint i32 x))")
        .llvm("AMDGPUTargetLowering::LowerFP_TO_INT"),
        on: &[FpToSInt, FpToUInt],
        apply: |cx, node| {
            let (x, ty) = (node[0], node.ty());
            if x.ty == BF16 || (x.ty == F16 && ty == I32) {
                let single = cx.node(FpExtend, F32, &[x]);
                return Some(cx.node(node.opcode, ty, &[single]));
            }
            let is_indirect = if x.ty == F16 { ty == I64 } else { ty == I16 };
            require!(
                is_indirect,
                "the way from {} to {} [leads|does not lead] through a word",
                x.ty,
                ty
            )?;
            let word = cx.node(node.opcode, I32, &[x]);
            Some(cx.resize(if node.opcode == FpToSInt { SignExtend } else { ZeroExtend }, word, ty))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-to-halves",
            "The high word is the number over 2^32, rounded down, and the low word is what that \
             leaves.",
        )
        .formula(
            "(fp_to_uint i64 x) -> (build_pair (fp_to_uint x - high * 2^32), (fp_to_uint high))",
        )
        .llvm("AMDGPUTargetLowering::LowerFP_TO_INT64"),
        on: &[FpToSInt, FpToUInt],
        apply: convert_to_halves,
    },
    Rewrite {
        rule: Rule::new("extend-through-f32", "No instruction goes from 16 bits to an f64.")
            .formula("(fp_extend f64 of f16 x) -> (fp_extend (fp_extend f32 x))")
            .llvm("the fpextend patterns of SIInstructions.td"),
        on: &[FpExtend],
        apply: |cx, node| {
            if node[0].ty == BF16 {
                return expand(cx, node);
            }
            cx.require_type(node[0], F16)?;
            cx.require_type(node.value(), F64)?;
            let single = cx.node(FpExtend, F32, &[node[0]]);
            // Built without folding, which would join the two steps again.
            Some(cx.multi(FpExtend, &[F64], &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "round-through-f32",
            "No instruction goes from an f64 to 16 bits. The f32 between keeps a sticky last bit, \
             so that rounding twice is still exact.",
        )
        .formula("(fp_round f16 of f64 x) -> (fp_round x rounded to an odd f32)")
        .llvm("TargetLowering::expandRoundInexactToOdd"),
        on: &[FpRound],
        apply: |cx, node| {
            cx.require_type(node[0], F64)?;
            expand(cx, node)
        },
    },
];

fn convert_normalized(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node[0], I64)?;
    let [low, high] = halves(cx, node[0]);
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
    cx.require_type(node.value(), I64)?;
    let ty = node[0].ty;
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
