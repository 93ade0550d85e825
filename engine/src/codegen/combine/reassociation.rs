//! Regrouping floating-point arithmetic, as far as its flags allow, to save a division or a rounding.

use super::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Rule, Value};

/// A longer chain of multiply-adds is not followed.
const LONGEST_CHAIN: u32 = 16;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "share-reciprocal",
            "Several divisions by one number need only one reciprocal, and a multiplication \
             each.",
        )
        .formula("(fdiv x, z), (fdiv y, z) -> (fmul x, (fdiv 1.0, z)), (fmul y, (fdiv 1.0, z))")
        .llvm("DAGCombiner::combineRepeatedFPDivisors"),
        on: &[FDiv],
        apply: |cx, node| {
            node.require_flags(Flags::ARCP)?;
            cx.require_operations_not_legalized()?;
            let is_reciprocal = cx.as_float(node[0]).is_some_and(|dividend| dividend.abs() == 1.0);
            require!(!is_reciprocal, "{} [is not yet|is already] a reciprocal", node)?;
            let is_alike = |user: &Node| {
                user.opcode == FDiv
                    && user.id != node.id
                    && user[1] == node[1]
                    && user.flags.contains(Flags::ARCP)
            };
            require!(
                cx.users(node[1]).any(is_alike),
                "[another|no other] division by {} has arcp",
                node[1]
            )?;
            let one = cx.float(1.0, node.ty());
            let reciprocal = cx.binary(FDiv, one, node[1]);
            Some(cx.binary(FMul, node[0], reciprocal))
        },
    },
    Rewrite {
        rule: Rule::new(
            "distribute-over-one",
            "Multiplying a sum with 1 out gives one multiply-add. With an infinite term, it \
             could give a NaN instead.",
        )
        .formula(
            "(fmul (fadd x, 1.0), y) -> (fma x, y, y); (fmul (fsub 1.0, x), y) -> (fma (fneg \
             x), y, y)",
        )
        .llvm("DAGCombiner::visitFMULForFMADistributiveCombine"),
        on: &[FMul],
        apply: distribute_over_one,
    },
    Rewrite {
        rule: Rule::new(
            "add-into-fused-chain",
            "A chain of multiply-adds that ends in a plain product has room there for one more \
             term.",
        )
        .formula("(fadd (fma a, b, (fmul c, d)), e) -> (fma a, b, (fma c, d, e))")
        .llvm("DAGCombiner::visitFADDForFMACombine"),
        on: &[FAdd, FSub],
        apply: add_into_fused_chain,
    },
];

fn distribute_over_one(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, negates_x, unit, y) = first_of(both_orders(node), |(sum, y)| {
        let is_difference = cx.require_one_of(sum, &[FAdd, FSub])? == FSub;
        cx.require_flags(&[sum, node.value()], Flags::NINF | Flags::CONTRACT)?;
        let (left, right) = (cx[sum][0], cx[sum][1]);
        match [left, right].map(|term| cx.as_float(term).filter(|it| it.abs() == 1.0)) {
            [_, Some(unit)] => Some((left, false, if is_difference { -unit } else { unit }, y)),
            [Some(unit), _] => Some((right, is_difference, unit, y)),
            _ => refuse!("neither term of {} is 1 or -1", sum),
        }
    })?;
    // The sum may be a zero whose product with y has another sign than x * y + y.
    node.require_flags(Flags::NSZ)?;
    let fused = cx.env.target.fused_multiply_add(cx, node)?;
    let x = if negates_x { cx.unary(FNeg, x) } else { x };
    let addend = if unit < 0.0 { cx.unary(FNeg, y) } else { y };
    Some(cx.node(fused, node.ty(), &[x, y, addend]))
}

fn add_into_fused_chain(cx: &mut Context, node: &Node) -> Option<Value> {
    node.require_flags(Flags::REASSOC | Flags::CONTRACT)?;
    let fused = cx.env.target.fused_multiply_add(cx, node)?;
    let orders = both_orders(node).into_iter().take(if node.opcode == FAdd { 2 } else { 1 });
    first_of(orders, |(chain, term)| {
        cx.require_one_of(chain, &[Fma, FMad])?;
        let term = if node.opcode == FSub { cx.unary(FNeg, term) } else { term };
        with_term(cx, chain, term, fused, 0)
    })
}

/// `chain + term`, with the term added to the product at the chain's end.
fn with_term(
    cx: &mut Context,
    chain: Value,
    term: Value,
    fused: Opcode,
    depth: u32,
) -> Option<Value> {
    let opcode = cx.require_one_of(chain, &[Fma, FMad, FMul])?;
    require!(depth < LONGEST_CHAIN, "the chain [is|is not] short")?;
    cx.require_one_use(chain)?;
    cx.require_flags(&[chain], Flags::CONTRACT)?;
    let link = cx[chain].clone();
    if opcode == FMul {
        return Some(cx.node(fused, link.ty(), &[link[0], link[1], term]));
    }
    let addend = with_term(cx, link[2], term, fused, depth + 1)?;
    Some(cx.with_operand(&link, 2, addend))
}
