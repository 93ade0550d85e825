//! The signs of floats. PTX has no operand modifiers, so `neg` and `abs` are instructions of their own.

use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{Node, Rule, Value, sign_bit};

/// How many operations deep a constant is looked for.
const MAX_DEPTH: u32 = 6;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "sign-in-integer",
            "The float is wanted as an integer, so integer logic changes its sign.",
        )
        .formula(
            "(bitcast (fabs x)) -> (and (bitcast x), ~sign bit); (bitcast (fneg x)) -> (xor \
             (bitcast x), sign bit)",
        )
        .llvm("DAGCombiner::visitBITCAST"),
        on: &[Bitcast],
        apply: |cx, node| {
            require!(node.ty().is_scalar_integer(), "{} [is|is not] an integer", node)?;
            cx.require_scalar(node[0])?;
            let change = cx.require_one_of(node[0], &[FAbs, FNeg])?;
            let [x] = cx.require_sole(node[0], change)?;
            let (bits, sign) = (cx.bitcast(x, node.ty()), sign_bit(node.ty().bits()));
            Some(if change == FAbs {
                cx.mask(bits, !sign)
            } else {
                cx.binary_imm(Xor, bits, sign as i128)
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "subtract-by-negated-constant",
            "A constant inside the subtrahend can take the minus sign, which leaves an \
             addition.",
        )
        .formula("(fsub x, (fmul y, c)) -> (fadd x, (fmul y, -c))")
        .llvm("TargetLowering::getNegatedExpression"),
        on: &[FSub],
        apply: |cx, node| {
            let negative = negated(cx, node[1], 0)?;
            Some(cx.node_with(FAdd, node.ty(), &[node[0], negative], node.flags))
        },
    },
];

/// `-value`, if that takes no instruction.
fn negated(cx: &mut Context, value: Value, depth: u32) -> Option<Value> {
    require!(depth < MAX_DEPTH, "{} [is|is not] within reach", value)?;
    let inner: Node = cx[value].clone();
    match inner.opcode {
        FNeg => return Some(inner[0]),
        _ if cx.as_float(value).is_some() => {
            cx.require_one_use(value)?;
            return Some(cx.unary(FNeg, value));
        }
        FMul | FDiv => cx.require_one_use(value)?,
        _ => return refuse!("{} is no product, quotient or constant", value),
    }
    first_of([0, 1], |side| {
        require!(cx.as_float(inner[side]) != Some(2.0), "{} [is not|is] a doubling", value)?;
        let operand = negated(cx, inner[side], depth + 1)?;
        Some(cx.with_operand(&inner, side, operand))
    })
}
