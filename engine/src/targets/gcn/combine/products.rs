//! Products of 64-bit numbers that need more than their low half.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::values::{I32, I64, halves, join};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "long-multiplication",
            "In digits of 32 bits, each step of a long multiplication is a product plus a \
             carry, which is one multiply-add.",
        )
        .formula(
            "(mulhu i64 x, y) -> four products of halves, each added to what the one before it \
             carries",
        )
        .llvm("TargetLowering::forceExpandMultiply"),
        on: &[MulHu, MulHs, UMulLoHi],
        apply: long_multiplication,
    },
    Rewrite {
        rule: Rule::new(
            "overflow-of-shift",
            "A product by a power of two is a shift, and has overflowed if shifting back gives \
             another number.",
        )
        .formula("(umulo x, 2^n) -> s = (shl x, n), (setne (srl s, n), x)")
        .llvm("SITargetLowering::lowerXMULO"),
        on: &[UMulO, SMulO],
        apply: |cx, node| {
            cx.require_scalar(node.value())?;
            let factor = cx.require_int(node[1])?;
            require!(
                factor > 0 && factor.count_ones() == 1,
                "{} [is|is not] a power of two",
                node[1]
            )?;
            let shifted = cx.shl(node[0], factor.ilog2());
            let back = cx.binary_imm(
                if node.opcode == SMulO { Sra } else { Srl },
                shifted,
                factor.ilog2().into(),
            );
            let results = [shifted, cx.setcc(back, node[0], CondCode::Ne)];
            Some(cx.merge(&results))
        },
    },
];

fn long_multiplication(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I64)?;
    cx.require_operations_not_legalized()?;
    let digits =
        |cx: &mut Context, x: Value| halves(cx, x).map(|half| cx.node(ZeroExtend, I64, &[half]));
    let step = |cx: &mut Context, x: Value, y: Value, carry: Value| {
        let product = cx.binary(Mul, x, y);
        cx.binary(Add, product, carry)
    };
    let ([x_low, x_high], [y_low, y_high]) = (digits(cx, node[0]), digits(cx, node[1]));
    let lowest = cx.binary(Mul, x_low, y_low);
    let [first_digit, carry] = digits(cx, lowest);
    let first = step(cx, x_high, y_low, carry);
    let [first_low, first_carry] = digits(cx, first);
    let second = step(cx, x_low, y_high, first_low);
    let [second_digit, second_carry] = digits(cx, second);
    let carries = cx.binary(Add, first_carry, second_carry);
    let mut high = step(cx, x_high, y_high, carries);
    if node.opcode == MulHs {
        // The digits above a negative number are all ones.
        for (signed, other) in [(node[1], node[0]), (node[0], node[1])] {
            let sign = cx.sra(signed, 63);
            high = step(cx, sign, other, high);
        }
    }
    if node.opcode != UMulLoHi {
        return Some(high);
    }
    let [low, middle] = [first_digit, second_digit].map(|digit| cx.node(Truncate, I32, &[digit]));
    let results = [join(cx, low, middle), high];
    Some(cx.merge(&results))
}
