//! Integer division. Each way gives the quotient and the remainder together, and CSE shares the
//! work where a program wants both.

use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Rule, Value, ValueType};
use crate::targets::r600::nodes::URECIP;

const I32: ValueType = ValueType::I32;
const I64: ValueType = ValueType::I64;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "divide-as-floats",
            "Floats hold small integers exactly. Their truncated quotient is at most one short, \
             which the remainder shows.",
        )
        .formula("(udiv x, y) -> (fp_to_uint (ftrunc (fmul x, 1 / y))), corrected once")
        .llvm("AMDGPUTargetLowering::LowerDIVREM24"),
        on: &[SDiv, SRem, UDiv, URem],
        apply: divide_as_floats,
    },
    Rewrite {
        rule: Rule::new(
            "divide-magnitudes",
            "The magnitudes are divided as unsigned numbers, and the sign is put back.",
        )
        .formula("(sdiv x, y) -> (udiv abs x, abs y), with the sign put back")
        .llvm("AMDGPUTargetLowering::LowerSDIVREM"),
        on: &[SDiv, SRem],
        apply: divide_magnitudes,
    },
    Rewrite {
        rule: Rule::new(
            "divide-by-estimate",
            "One Newton step refines an estimate of 2^32 / y, and the quotient from it is at \
             most two too small.",
        )
        .formula("(udiv x, y) -> (mulhu x, refined (URECIP y)), corrected twice")
        .llvm("AMDGPUTargetLowering::LowerUDIVREM"),
        on: &[UDiv, URem],
        apply: |cx, node| {
            cx.require_fits(node[0], 32)?;
            cx.require_fits(node[1], 32)?;
            let [x, y] = [node[0], node[1]].map(|operand| cx.zext_or_trunc(operand, I32));
            let result = by_estimate(cx, x, y)[usize::from(node.opcode == URem)];
            Some(cx.zext_or_trunc(result, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-bit-by-bit",
            "A 32-bit division gives the high word of the quotient, and long division the low one.",
        )
        .formula("(udiv i64 x, y) -> 32 rounds of compare and subtract")
        .llvm("AMDGPUTargetLowering::LowerUDIVREM64"),
        on: &[UDiv, URem],
        apply: |cx, node| Some(bit_by_bit(cx, node[0], node[1])[usize::from(node.opcode == URem)]),
    },
];

fn divide_magnitudes(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    // The smallest i32 divided by -1 does not fit in an i32, hence 31 and not 32.
    if ty == I64 && node.operands.iter().all(|&x| cx.significant_bits(x) <= 31) {
        let [x, y] = [node[0], node[1]].map(|operand| cx.node(Truncate, I32, &[operand]));
        let narrow = cx.binary(node.opcode, x, y);
        return Some(cx.node(SignExtend, ty, &[narrow]));
    }
    let [(x, x_sign), (y, y_sign)] = [node[0], node[1]].map(|operand| {
        let is_negative = cx.setcc_imm(operand, 0, CondCode::Lt);
        let sign =
            if ty == I64 { cx.sra(operand, 63) } else { cx.node(SignExtend, ty, &[is_negative]) };
        let lowered = cx.binary(Add, operand, sign);
        (cx.binary(Xor, lowered, sign), sign)
    });
    let (magnitude, sign) = match node.opcode {
        SDiv => (cx.binary(UDiv, x, y), cx.binary(Xor, x_sign, y_sign)),
        _ => (cx.binary(URem, x, y), x_sign),
    };
    let flipped = cx.binary(Xor, magnitude, sign);
    Some(cx.binary(Sub, flipped, sign))
}

fn by_estimate(cx: &mut Context, x: Value, y: Value) -> [Value; 2] {
    let (estimate, negated) = (cx.unary(URECIP, y), cx.negate(y));
    let error = cx.binary(Mul, negated, estimate);
    let correction = cx.binary(MulHu, estimate, error);
    let reciprocal = cx.binary(Add, estimate, correction);

    let mut quotient = cx.binary(MulHu, x, reciprocal);
    let product = cx.binary(Mul, quotient, y);
    let mut remainder = cx.binary(Sub, x, product);
    for _ in 0..2 {
        let goes_again = cx.setcc(remainder, y, CondCode::Uge);
        let (more, less) = (cx.binary_imm(Add, quotient, 1), cx.binary(Sub, remainder, y));
        quotient = cx.select(goes_again, more, quotient);
        remainder = cx.select(goes_again, less, remainder);
    }
    [quotient, remainder]
}

fn bit_by_bit(cx: &mut Context, x: Value, y: Value) -> [Value; 2] {
    let ([x_low, x_high], [y_low, y_high]) = (cx.halves(x), cx.halves(y));
    let zero = cx.constant(0, I32);
    let is_small = cx.setcc(y_high, zero, CondCode::Eq);
    let [high, left_over] = by_estimate(cx, x_high, y_low);
    let (high, left_over) =
        (cx.select(is_small, high, zero), cx.select(is_small, left_over, x_high));

    let (mut low, mut remainder) = (zero, [left_over, zero]);
    for position in (0..32).rev() {
        let lowered = cx.srl(x_low, position);
        let (next_bit, raised) = (cx.mask(lowered, 1), cx.shl(remainder[0], 1));
        let amount = cx.constant(31, I32);
        let doubled = [
            cx.binary(Or, raised, next_bit),
            cx.node(Fshr, I32, &[remainder[1], remainder[0], amount]),
        ];
        let whole = cx.pair(doubled[0], doubled[1]);
        let (goes, less) = (cx.setcc(whole, y, CondCode::Uge), cx.binary(Sub, whole, y));
        let less = cx.halves(less);
        remainder = [0, 1].map(|side| cx.select(goes, less[side], doubled[side]));
        let bit = cx.constant(1 << position, I32);
        let bit = cx.select(goes, bit, zero);
        low = cx.binary(Or, low, bit);
    }
    [cx.pair(low, high), cx.pair(remainder[0], remainder[1])]
}

fn divide_as_floats(cx: &mut Context, node: &Node) -> Option<Value> {
    /// With more bits, the error of the reciprocal could make the quotient one too large.
    const EXACT_BITS: u32 = 22;
    let ([x, y], is_signed) = ([node[0], node[1]], matches!(node.opcode, SDiv | SRem));
    cx.require_type(x, I32)?;
    for operand in [x, y] {
        if is_signed {
            cx.require_fits_signed(operand, EXACT_BITS + 1)?
        } else {
            cx.require_fits(operand, EXACT_BITS)?
        }
    }
    let (float, [to_float, from_float]) =
        (ValueType::F32, if is_signed { [SIntToFp, FpToSInt] } else { [UIntToFp, FpToUInt] });
    let [dividend, divisor] = [x, y].map(|operand| cx.node(to_float, float, &[operand]));
    let estimate = cx.binary(FDiv, dividend, divisor);
    let whole = cx.unary(FTrunc, estimate);
    let negated = cx.unary(FNeg, whole);
    let rest = cx.node(FMad, float, &[negated, divisor, dividend]);
    let [rest, divisor] = [rest, divisor].map(|it| cx.unary(FAbs, it));
    let is_short = cx.setcc(rest, divisor, CondCode::Oge);

    // The correction is away from zero.
    let [zero, mut step] = [0, 1].map(|it| cx.constant(it, I32));
    if is_signed {
        let signs = cx.binary(Xor, x, y);
        let sign = cx.sra(signs, 30);
        step = cx.binary(Or, sign, step);
    }
    let (quotient, correction) =
        (cx.node(from_float, I32, &[whole]), cx.select(is_short, step, zero));
    let quotient = cx.binary(Add, quotient, correction);
    let bits = cx.known_bits(x).active_bits();
    match node.opcode {
        SDiv => return Some(quotient),
        // Known bits cannot see through floats that the quotient is no wider than the dividend.
        UDiv => return Some(cx.zext_in_reg(quotient, bits.max(1))),
        _ => {}
    }
    let product = cx.binary(Mul, quotient, y);
    Some(cx.binary(Sub, x, product))
}
