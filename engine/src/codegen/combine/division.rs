//! Division by constants, which is far cheaper as multiplication and shifts.

use super::magic::magic;
use crate::codegen::legalize::unroll;
use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Flags, Node, Opcode::*, Rule, Value, low_mask, sign_bit};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "divide-non-negatives",
            "Neither operand is negative, so unsigned division gives the same.",
        )
        .formula("(sdiv x, y) -> (udiv x, y); (srem x, y) -> (urem x, y)")
        .llvm("DAGCombiner::visitSDIV"),
        on: &[SDiv, SRem],
        apply: |cx, node| {
            cx.require_non_negative(node[0])?;
            cx.require_non_negative(node[1])?;
            Some(cx.binary(if node.opcode == SDiv { UDiv } else { URem }, node[0], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-by-shift",
            "Dividing by a power of two is a shift, and the remainder a mask.",
        )
        .formula("(udiv x, 2^n) -> (srl x, n); (urem x, 2^n) -> (and x, 2^n - 1)")
        .llvm("DAGCombiner::visitUDIVLike"),
        on: &[UDiv, URem],
        apply: |cx, node| {
            let (base, amount) = cx
                .as_op(node[1], Shl)
                .map_or((node[1], None), |[base, amount]| (base, Some(amount)));
            let base = cx.require_uint(base)?;
            require!(base.is_power_of_two(), "{} [is|is not] a power of two", base)?;
            let power = base.ilog2();
            if node.opcode == URem {
                let mask = cx.binary_imm(Add, node[1], -1);
                return Some(cx.binary(And, node[0], mask));
            }
            let Some(amount) = amount else { return Some(cx.srl(node[0], power)) };
            let amount = cx.binary_imm(Add, amount, power.into());
            Some(cx.binary(Srl, node[0], amount))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-exactly",
            "There is no remainder, so after a shift, multiplying by the divisor's inverse modulo \
             2^n divides.",
        )
        .formula("(sdiv exact x, c) -> (mul (sra x, n), inverse)")
        .llvm("BuildExactSDIV"),
        on: &[SDiv, UDiv],
        apply: |cx, node| {
            let divisor = if node.opcode == SDiv {
                cx.require_int(node[1])?
            } else {
                cx.require_uint(node[1])? as i128
            };
            require!(divisor != 0, "the divisor [is not|is] zero")?;
            node.require_flags(Flags::EXACT)?;
            let twos = divisor.trailing_zeros();
            let odd = if node.opcode == SDiv {
                (divisor >> twos) as u128
            } else {
                divisor as u128 >> twos
            };
            // Newton's iteration doubles the number of correct low bits, from three.
            let inverse =
                (0..6).fold(odd, |x, _| x.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(x))));
            let shifted =
                cx.binary_imm(if node.opcode == SDiv { Sra } else { Srl }, node[0], twos.into());
            Some(cx.binary_imm(Mul, shifted, inverse as i128))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-signed-by-shift",
            "A shift rounds down, so a negative dividend first gets the divisor less one added.",
        )
        .formula("(sdiv x, 2^n) -> (sra (add x, bias), n)")
        .llvm("DAGCombiner::visitSDIVLike"),
        on: &[SDiv],
        apply: |cx, node| {
            let (x, bits, divisor) = (node[0], node.ty().element_bits(), cx.require_int(node[1])?);
            let magnitude = divisor.unsigned_abs();
            require!(magnitude.is_power_of_two(), "{} [is|is not] a power of two", magnitude)?;
            let power = magnitude.ilog2();
            let mut quotient = x;
            if power > 0 {
                let sign = cx.sra(x, bits - 1);
                let bias = cx.srl(sign, bits - power);
                let biased = cx.binary(Add, x, bias);
                quotient = cx.sra(biased, power);
            }
            Some(if divisor < 0 { cx.negate(quotient) } else { quotient })
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-by-multiplying",
            "The high half of a product with a scaled reciprocal is the quotient, and is much \
             cheaper.",
        )
        .formula("(udiv x, c) -> (srl (mulhu x, m), n); (sdiv x, c) -> (sra (mulhs x, m), n)")
        .llvm("TargetLowering::BuildUDIV"),
        on: &[UDiv, SDiv],
        apply: |cx, node| if node.opcode == UDiv { unsigned(cx, node) } else { signed(cx, node) },
    },
    Rewrite {
        rule: Rule::new(
            "remainder-by-constant",
            "Division by a constant is cheap, so the remainder is found by multiplying the \
             quotient back.",
        )
        .formula("(urem x, c) -> (sub x, (mul (udiv x, c), c))")
        .llvm("DAGCombiner::visitREM"),
        on: &[URem, SRem],
        apply: |cx, node| {
            let divisor = cx.require_uint(node[1])?;
            require!(divisor != 0, "the divisor [is not|is] zero")?;
            let quotient =
                cx.binary(if node.opcode == URem { UDiv } else { SDiv }, node[0], node[1]);
            let product = cx.binary(Mul, quotient, node[1]);
            Some(cx.binary(Sub, node[0], product))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-lanes-singly",
            "Each lane has its own constant divisor, and so its own cheap way to divide.",
        )
        .formula("(udiv x, <c, d>) -> (BUILD_VECTOR (udiv x0, c), (udiv x1, d))")
        .llvm("TargetLowering::BuildUDIV"),
        on: &[UDiv, SDiv, URem, SRem],
        apply: |cx, node| {
            cx.require_vector(node.value())?;
            cx.require_constant(node[1])?;
            unroll(cx, node)
        },
    },
];

fn unsigned(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, bits) = (node[0], node.ty().element_bits());
    let divisor = cx.require_uint(node[1])?;
    require!(divisor > 1, "the divisor [is|is not] above 1")?;
    let largest = low_mask(cx.known_bits(x).active_bits());
    if divisor > largest {
        return Some(cx.constant(0, node.ty()));
    }
    if divisor == low_mask(bits) {
        let is_equal = cx.setcc(x, node[1], CondCode::Eq);
        return Some(cx.node(ZeroExtend, node.ty(), &[is_equal]));
    }
    // Taking the twos out of an even divisor first frees the bit that the multiplier lacks.
    let twos = if magic(divisor, largest, bits).overflows { divisor.trailing_zeros() } else { 0 };
    let found = magic(divisor >> twos, largest >> twos, bits);
    let reduced = cx.srl(x, twos);
    let high = cx.binary_imm(MulHu, reduced, found.multiplier as i128);
    if !found.overflows {
        return Some(cx.srl(high, found.shift));
    }
    // The missing top bit adds x; halving before the sum keeps that from overflowing.
    let rest = cx.binary(Sub, x, high);
    let rest = cx.srl(rest, 1);
    let halved = cx.binary(Add, rest, high);
    Some(cx.srl(halved, found.shift - 1))
}

fn signed(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, bits) = (node[0], node.ty().element_bits());
    let divisor = cx.require_int(node[1])?;
    require!(divisor.unsigned_abs() > 2, "the divisor's magnitude [is|is not] above 2")?;
    let found = magic(divisor.unsigned_abs(), sign_bit(bits) - u128::from(divisor > 0), bits);
    let multiplier = if divisor < 0 { found.multiplier.wrapping_neg() } else { found.multiplier };
    let mut high = cx.binary_imm(MulHs, x, multiplier as i128);
    // A multiplier that reads with the wrong sign is off by 2^bits, which is x in the high half.
    if (multiplier & sign_bit(bits) != 0) != (divisor < 0) {
        high = cx.binary(if divisor < 0 { Sub } else { Add }, high, x);
    }
    let floor = cx.sra(high, found.shift);
    let is_negative = cx.srl(floor, bits - 1);
    Some(cx.binary(Add, floor, is_negative))
}
