use crate::codegen::{Context, Rewrite, legalize, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Flags, Node, Rule, Value, ValueType, sign_bit};
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::nodes;

const BF16: ValueType = ValueType::BF16;
const F32: ValueType = ValueType::F32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "bfloat-by-fma",
            "This level has only fma for bfloats: a + b is a * 1 + b, and a * b is a * b + -0.",
        )
        .formula("(fadd bf16 x, y) -> (fma x, 1.0, y); (fmul bf16 x, y) -> (fma x, y, -0.0)")
        .llvm("NVPTXDAGToDAGISel::tryBF16ArithToFMA"),
        on: &[FAdd, FSub, FMul],
        apply: |cx, node| {
            let (ty, a, b) = (node.ty(), node[0], node[1]);
            let operands = match node.opcode {
                FAdd => [a, cx.float(1.0, ty), b],
                FSub => [b, cx.float(-1.0, ty), a],
                _ => [a, b, cx.float(-0.0, ty)],
            };
            Some(cx.node(Fma, ty, &operands))
        },
    },
    Rewrite {
        rule: Rule::new(
            "halves-one-by-one",
            "This level has no arithmetic on pairs of halves, so each lane is done alone.",
        )
        .formula("(fneg v2f16 x) -> (BUILD_VECTOR (fneg x0), (fneg x1))")
        .llvm("SelectionDAG::UnrollVectorOp"),
        on: &[FNeg, FAbs, FCopySign],
        apply: |cx, node| {
            cx.require_vector(node.value())?;
            legalize::unroll(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "widen-bfloat-without-cvt",
            "This level has no cvt for it, but a bfloat is the top half of a float.",
        )
        .formula("(fp_extend bf16 x) -> (bitcast (shl x, 16))")
        .llvm("NVPTXTargetLowering::LowerFP_EXTEND"),
        on: &[FpExtend],
        apply: |cx, node| {
            let has_cvt =
                cx.env.has(Query::hasBF16Math) && cx.env.query(Query::getPTXVersion) >= 71;
            match (node[0].ty, node.ty()) {
                (BF16, _) if !has_cvt => legalize::expand(cx, node),
                (BF16, ValueType::F64) => {
                    let single = cx.node(FpExtend, F32, &[node[0]]);
                    Some(cx.node(FpExtend, node.ty(), &[single]))
                }
                (from, to) => refuse!("a cvt goes from {} to {}", from, to),
            }
        },
    },
    Rewrite {
        rule: Rule::new(
            "round-to-bfloat-without-cvt",
            "This level has no cvt for it, so the rounding is worked out on the bits.",
        )
        .formula("(fp_round f32 x) -> (srl (add x, 0x7fff + last bit), 16)")
        .llvm("NVPTXTargetLowering::LowerFP_ROUND"),
        on: &[FpRound],
        apply: |cx, node| {
            let has_cvt = node[0].ty == F32 && cx.env.has(Query::hasBF16Math);
            require!(!has_cvt, "this level [lacks|has] a cvt for it")?;
            legalize::expand(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "integer-to-bfloat",
            "This level has no cvt for it, so the number goes through a float that does not \
             round it.",
        )
        .formula("(sint_to_fp x) -> (fp_round (sint_to_fp x))")
        .llvm("NVPTXTargetLowering::LowerINT_TO_FP"),
        on: &[SIntToFp, UIntToFp],
        apply: integer_to_bfloat,
    },
    Rewrite {
        rule: Rule::new(
            "approximate-float-remainder",
            "With `afn` it may be x - trunc(x / y) * y, or x if y is infinite.",
        )
        .formula(
            "(frem x, y) -> (select y is infinite, x, (fma (fneg (ftrunc (fdiv x, y))), y, x))",
        )
        .llvm("lowerFREM"),
        on: &[FRem],
        apply: |cx, node| {
            let remainder = legalize::expand(cx, node)?;
            if node.flags.contains(Flags::NINF) {
                return Some(remainder);
            }
            let is_infinite = cx.node(nodes::TESTP_INFINITE, ValueType::I1, &[node[1]]);
            Some(cx.select(is_infinite, node[0], remainder))
        },
    },
    Rewrite {
        rule: Rule::new(
            "round-by-truncating",
            "No cvt mode rounds halves away from zero, so 0.5 is added and the fraction cut off.",
        )
        .formula("(fround x) -> (ftrunc (fadd x, (fcopysign 0.5, x)))")
        .llvm("NVPTXTargetLowering::LowerFROUND"),
        on: &[FRound],
        apply: round_by_truncating,
    },
    Rewrite {
        rule: Rule::new(
            "copysign-across-types",
            "copysign wants two values of one type, so the sign is tested and chooses |x| or -|x|.",
        )
        .formula("(fcopysign x, y) -> (select sign of y, (fneg (fabs x)), (fabs x))")
        .llvm("NVPTXTargetLowering::LowerFCOPYSIGN"),
        on: &[FCopySign],
        apply: |cx, node| {
            require!(node[1].ty != node.ty(), "the operands have [two types|one type]")?;
            let bits = cx.as_bits(node[1]);
            let sign = cx.srl(bits, bits.ty.bits() - 1);
            let (is_negative, magnitude) =
                (cx.node(Truncate, ValueType::I1, &[sign]), cx.unary(FAbs, node[0]));
            let negative = cx.unary(FNeg, magnitude);
            Some(cx.select(is_negative, negative, magnitude))
        },
    },
];

/// llc always goes through f32, which rounds twice and so can miss by one place.
fn integer_to_bfloat(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), BF16)?;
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
