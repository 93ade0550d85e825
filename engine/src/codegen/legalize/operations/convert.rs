//! Expansions of conversions.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Scalar, Value, ValueType, low_mask, sign_bit};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "sign-extend-by-shifts",
            "The field is shifted to the top and then back, which copies its sign bit.",
        )
        .formula("(sign_extend_inreg x) -> (sra (shl x, n), n)")
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[SignExtendInReg],
        apply: |cx, node| {
            let from = cx.as_type(node[1])?.element_bits();
            if from == 1 {
                let bit = cx.mask(node[0], 1);
                return Some(cx.negate(bit));
            }
            let spare = node.ty().element_bits() - from;
            let raised = cx.shl(node[0], spare);
            Some(cx.sra(raised, spare))
        },
    },
    Rewrite {
        rule: Rule::new("pair-by-shift", "The high half is shifted above the low one.")
            .formula("(build_pair low, high) -> (or (zero_extend low), (shl high, bits))")
            .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[BuildPair],
        apply: |cx, node| {
            let (low, high) = (
                cx.node(ZeroExtend, node.ty(), &[node[0]]),
                cx.node(AnyExtend, node.ty(), &[node[1]]),
            );
            let high = cx.shl(high, node[0].ty.bits());
            Some(cx.binary(Or, low, high))
        },
    },
    Rewrite {
        rule: Rule::new("half-by-shift", "A half is shifted down and cut off.")
            .formula("(extract_element x, 1) -> (truncate (srl x, bits))")
            .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[ExtractElement],
        apply: |cx, node| {
            let position = cx.require_uint(node[1])? as u32 * node.ty().bits();
            let lowered = cx.srl(node[0], position);
            Some(cx.node(Truncate, node.ty(), &[lowered]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "flag-to-float-by-select",
            "A flag has two values; read as signed, true is -1.",
        )
        .formula("(uint_to_fp f) -> (select f, 1.0, 0.0)")
        .llvm("DAGCombiner::visitUINT_TO_FP"),
        on: &[SIntToFp, UIntToFp],
        apply: |cx, node| {
            require!(node[0].ty.element() == ValueType::I1, "{} [is|is not] a flag", node[0])?;
            let [set, clear] = [if node.opcode == SIntToFp { -1.0 } else { 1.0 }, 0.0]
                .map(|value| cx.float(value, node.ty()));
            Some(cx.select(node[0], set, clear))
        },
    },
    Rewrite {
        rule: Rule::new(
            "wide-integer-to-float",
            "The top bits are converted, with the lowest standing for all that were dropped, and \
             the result is scaled.",
        )
        .formula("(uint_to_fp x) -> (fmul (uint_to_fp top bits), 2^dropped)")
        .llvm("expandIToFP"),
        on: &[SIntToFp, UIntToFp],
        apply: wide_integer_to_float,
    },
    Rewrite {
        rule: Rule::new(
            "float-to-wide-integer",
            "The fraction is taken from the float's bits and shifted by its exponent.",
        )
        .formula("(fp_to_sint x) -> (shl fraction, exponent), with the sign")
        .llvm("TargetLowering::expandFP_TO_SINT"),
        on: &[FpToSInt, FpToUInt],
        apply: float_to_wide_integer,
    },
    Rewrite {
        rule: Rule::new(
            "saturate-by-selects",
            "After a plain conversion, the limits and zero are selected for what was out of range \
             or NaN.",
        )
        .formula("(fp_to_sint_sat x) -> (select out of range, limit, (fp_to_sint x))")
        .llvm("TargetLowering::expandFP_TO_INT_SAT"),
        on: &[FpToSIntSat, FpToUIntSat],
        apply: saturate,
    },
    Rewrite {
        rule: Rule::new("widen-bfloat", "A bfloat is the top half of a float.")
            .formula("(fp_extend bf16 x) -> (bitcast (shl x, 16))")
            .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[FpExtend],
        apply: |cx, node| {
            cx.require_type(node[0], ValueType::BF16)?;
            let bits = cx.as_bits(node[0]);
            let bits = cx.node(AnyExtend, ValueType::I32, &[bits]);
            let raised = cx.shl(bits, 16);
            let single = cx.bitcast(raised, ValueType::F32);
            Some(cx.node(FpExtend, node.ty(), &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "round-through-float",
            "The double is first cut to a float with a sticky last bit, so that rounding again is \
             still exact.",
        )
        .formula("(fp_round f64 x) -> (fp_round x as an f32 with a sticky bit)")
        .llvm("TargetLowering::expandRoundInexactToOdd"),
        on: &[FpRound],
        apply: |cx, node| {
            cx.require_type(node[0], ValueType::F64)?;
            require!(node.ty().bits() == 16, "{} [has|has not] 16 bits", node.ty())?;
            let single = round_to_odd(cx, node[0]);
            Some(cx.node(FpRound, node.ty(), &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "round-to-bfloat",
            "Adding just under half a unit, plus the last kept bit, rounds the float's top half \
             to even.",
        )
        .formula("(fp_round f32 x) -> (srl (add x, 0x7fff + last bit), 16)")
        .llvm("TargetLowering::expandFP_ROUND"),
        on: &[FpRound],
        apply: |cx, node| {
            cx.require_type(node.value(), ValueType::BF16)?;
            cx.require_type(node[0], ValueType::F32)?;
            let bits = cx.as_bits(node[0]);
            let kept = cx.srl(bits, 16);
            let last = cx.mask(kept, 1);
            let bias = cx.binary_imm(Add, last, 0x7fff);
            let rounded = cx.binary(Add, bits, bias);
            // The carry could turn a NaN into infinity, so a NaN is only quieted.
            let (is_nan, quiet) =
                (cx.setcc(node[0], node[0], CondCode::Uo), cx.binary_imm(Or, bits, 0x40_0000));
            let chosen = cx.select(is_nan, quiet, rounded);
            let top = cx.srl(chosen, 16);
            let top = cx.node(Truncate, ValueType::I16, &[top]);
            Some(cx.bitcast(top, ValueType::BF16))
        },
    },
];

/// The stored bits of the fraction of a float type.
pub(super) fn fraction_bits(ty: ValueType) -> u32 {
    match ty.scalar {
        Scalar::BF16 => 7,
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        Scalar::F64 => 52,
        _ => 112,
    }
}

fn exponent_bias(ty: ValueType) -> i128 {
    low_mask(ty.element_bits() - fraction_bits(ty) - 2) as i128
}

/// Of the two floats around an inexact `double`, the one whose last bit is set.
fn round_to_odd(cx: &mut Context, double: Value) -> Value {
    let nearest = cx.node(FpRound, ValueType::F32, &[double]);
    let (back, bits) = (cx.node(FpExtend, ValueType::F64, &[nearest]), cx.as_bits(nearest));
    let last = cx.mask(bits, 1);
    let (is_exact, is_odd) =
        (cx.setcc(double, back, CondCode::Ueq), cx.setcc_imm(last, 0, CondCode::Ne));
    let [wanted, got] = [double, back].map(|x| cx.unary(FAbs, x));
    let fell_short = cx.setcc(wanted, got, CondCode::Ogt);
    let [up, down] = [1, -1].map(|step| cx.int(step, ValueType::I32));
    let step = cx.select(fell_short, up, down);
    let (stays, neighbour) = (cx.binary(Or, is_exact, is_odd), cx.binary(Add, bits, step));
    let odd = cx.select(stays, bits, neighbour);
    cx.bitcast(odd, ValueType::F32)
}

fn wide_integer_to_float(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, ty, bits) = (node[0], node.ty(), node[0].ty.bits());
    let narrow = if ty == ValueType::F64 { ValueType::I64 } else { ValueType::I32 };
    cx.require_scalar(x)?;
    require!(bits > narrow.bits(), "{} [is|is not] wider than {}", x.ty, narrow)?;
    require!(ty.bits() <= 64, "{} [is not|is] wider than a double", ty)?;
    let float = if ty == ValueType::F64 { ty } else { ValueType::F32 };
    let magnitude = if node.opcode == SIntToFp { cx.unary(Abs, x) } else { x };
    // A half gets only as many bits as a float holds exactly, so that it is rounded just once.
    let kept = if ty == float { narrow.bits() } else { fraction_bits(float) + 1 };
    let zeros = cx.unary(Ctlz, magnitude);
    let zeros = cx.zext_or_trunc(zeros, ValueType::I32);
    let most = cx.constant((bits - kept).into(), ValueType::I32);
    let spare = cx.binary(UMin, zeros, most);
    let dropped = cx.binary(Sub, most, spare);
    let top = cx.binary(Srl, magnitude, dropped);
    let restored = cx.binary(Shl, top, dropped);
    let is_inexact = cx.setcc(restored, magnitude, CondCode::Ne);
    let (top, sticky) =
        (cx.node(Truncate, narrow, &[top]), cx.node(ZeroExtend, narrow, &[is_inexact]));
    let top = cx.binary(Or, top, sticky);
    let converted = cx.node(UIntToFp, float, &[top]);

    // Past the largest exponent, the scale is infinity, as the result should be.
    let exponent = cx.binary_imm(UMin, dropped, exponent_bias(float) + 1);
    let exponent = cx.binary_imm(Add, exponent, exponent_bias(float));
    let exponent = cx.node(ZeroExtend, float.as_integer(), &[exponent]);
    let scale = cx.shl(exponent, fraction_bits(float));
    let scale = cx.bitcast(scale, float);
    let mut value = cx.binary(FMul, converted, scale);
    if node.opcode == SIntToFp {
        let (is_negative, negated) = (cx.setcc_imm(x, 0, CondCode::Lt), cx.unary(FNeg, value));
        value = cx.select(is_negative, negated, value);
    }
    Some(cx.node(FpRound, ty, &[value]))
}

fn float_to_wide_integer(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, float) = (node.ty(), node[0].ty);
    cx.require_scalar(node.value())?;
    require!(ty.bits() >= float.bits(), "{} [is not|is] narrower than {}", ty, float)?;
    let (bits, fraction) = (cx.as_bits(node[0]), fraction_bits(float));
    let upper = cx.srl(bits, fraction);
    let biased = cx.mask(upper, low_mask(float.bits() - fraction - 1));
    let biased = cx.zext_or_trunc(biased, ValueType::I32);
    let exponent = cx.binary_imm(Sub, biased, exponent_bias(float));
    let digits = cx.mask(bits, low_mask(fraction));
    let digits = cx.binary_imm(Or, digits, 1 << fraction);
    let digits = cx.node(ZeroExtend, ty, &[digits]);

    let point = cx.constant(fraction.into(), ValueType::I32);
    let (left, right) = (cx.binary(Sub, exponent, point), cx.binary(Sub, point, exponent));
    let is_large = cx.setcc(exponent, point, CondCode::Gt);
    let (large, small) = (cx.binary(Shl, digits, left), cx.binary(Srl, digits, right));
    let magnitude = cx.select(is_large, large, small);

    // For an unsigned result, a negative number is either poison or a fraction, so one way serves both.
    let sign = cx.sra(bits, float.bits() - 1);
    let sign = cx.sext_or_trunc(sign, ty);
    let flipped = cx.binary(Xor, magnitude, sign);
    let value = cx.binary(Sub, flipped, sign);
    let (is_fraction, zero) = (cx.setcc_imm(exponent, 0, CondCode::Lt), cx.constant(0, ty));
    Some(cx.select(is_fraction, zero, value))
}

fn saturate(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, bits, is_signed) = (node.ty(), node.ty().element_bits(), node.opcode == FpToSIntSat);
    require!(bits <= 128, "{} [is not|is] wider than 128 bits", ty)?;
    let float = if node[0].ty.element_bits() < 32 {
        node[0].ty.with_element(ValueType::F32)
    } else {
        node[0].ty
    };
    let x = cx.node(FpExtend, float, &[node[0]]);
    let (smallest, largest) =
        if is_signed { (sign_bit(bits), sign_bit(bits) - 1) } else { (0, low_mask(bits)) };
    // The upper bound is the last float that fits, or for a very long one the first that does not.
    let beyond = 2f64.powi((bits - u32::from(is_signed)) as i32);
    let (high, exceeds) = match float.element() {
        ValueType::F32 => (beyond - (beyond / 2f64.powi(24)).max(1.0), CondCode::Ogt),
        ValueType::F64 => (beyond - (beyond / 2f64.powi(53)).max(1.0), CondCode::Ogt),
        _ => (beyond, CondCode::Oge),
    };
    let (low, high) =
        (cx.float(if is_signed { -beyond } else { 0.0 }, float), cx.float(high, float));
    let whole = ty.with_element(ValueType::int(bits.max(16)));
    let plain = cx.node(if is_signed { FpToSInt } else { FpToUInt }, whole, &[x]);
    let plain = cx.node(Truncate, ty, &[plain]);
    let (is_low, is_high) = (cx.setcc(x, low, CondCode::Ult), cx.setcc(x, high, exceeds));
    let [smallest, largest, zero] = [smallest, largest, 0].map(|limit| cx.constant(limit, ty));
    let value = cx.select(is_low, smallest, plain);
    let value = cx.select(is_high, largest, value);
    let is_nan = cx.setcc(x, x, CondCode::Uo);
    Some(if is_signed { cx.select(is_nan, zero, value) } else { value })
}
