//! What 64-bit arithmetic needs beyond the type legalizer's halves.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Rule, Value, ValueType};
use crate::targets::r600::nodes::{BORROW, CARRY};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "carry-separately",
            "There is no carry flag: one instruction gives the result, and another its carry.",
        )
        .formula(
            "(uaddo x, y) -> (add x, y), (CARRY x, y); (usubo x, y) -> (sub x, y), (BORROW x, y)",
        )
        .llvm("R600TargetLowering::LowerUADDSUBO"),
        on: &[UAddO, USubO],
        apply: |cx, node| {
            let opcodes = if node.opcode == UAddO { [Add, CARRY] } else { [Sub, BORROW] };
            let [result, carry] = opcodes.map(|opcode| cx.binary(opcode, node[0], node[1]));
            let carries = cx.setcc_imm(carry, 0, CondCode::Ne);
            Some(cx.merge(&[result, carries]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-by-funnel",
            "A funnel shift moves bits between the two words, and bit 5 of the amount tells \
             whether they also change places.",
        )
        .formula("(shl i64 x, n) -> (fshl high, low, n), (shl low, n), chosen by bit 5 of n")
        .llvm("TargetLowering::expandShiftParts"),
        on: &[Shl, Srl, Sra],
        apply: shift_by_funnel,
    },
];

fn shift_by_funnel(cx: &mut Context, node: &Node) -> Option<Value> {
    let amount = node[1];
    let known = cx.known_bits(amount);
    // From 32 on, no bits cross: the usual expansion is one shift.
    require!(known.one < 32, "{} [may be|is never] below 32", amount)?;
    let [low, high] = cx.halves(node[0]);
    let (funnel, emptying) = if node.opcode == Shl { (Fshl, low) } else { (Fshr, high) };
    let crossed = cx.node(funnel, ValueType::I32, &[high, low, amount]);
    let within = cx.mask(amount, 31);
    let shifted = cx.binary(node.opcode, emptying, within);
    let fill = if node.opcode == Sra { cx.sra(high, 31) } else { cx.constant(0, ValueType::I32) };
    let long = cx.mask(amount, 32);
    let is_long = cx.setcc_imm(long, 0, CondCode::Ne);
    let (filled, emptied) =
        (cx.select(is_long, shifted, crossed), cx.select(is_long, fill, shifted));
    Some(if node.opcode == Shl { cx.pair(emptied, filled) } else { cx.pair(filled, emptied) })
}
