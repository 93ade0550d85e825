//! Fusing a multiplication with the addition that uses it.

use crate::codegen::{Context, Rewrite, first_of};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Rule, Value};

pub(super) const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "fuse-multiply-add",
        "The target multiplies and adds in one instruction, and these nodes allow that.",
    )
    .formula("(fadd (fmul x, y), z) -> (fma x, y, z); (fadd (fmul x, y), z) -> (fmad x, y, z)")
    .llvm("DAGCombiner::visitFADDForFMACombine"),
    on: &[FAdd, FSub],
    apply: fuse,
}];

/// One operand of a sum that is a product, perhaps negated.
struct Product {
    side: usize,
    factors: [Value; 2],
    is_negated: bool,
    uses: usize,
}

fn fuse(cx: &mut Context, node: &Node) -> Option<Value> {
    let fused = cx.env.target.fused_multiply_add(cx, node)?;
    let mut best = first_of([0, 1], |side| product(cx, node, side, fused))?;
    // The product with fewer other uses is the likelier to disappear.
    if best.side == 0 && best.uses > 1 {
        best = product(cx, node, 1, fused).filter(|other| other.uses < best.uses).unwrap_or(best);
    }
    let Product { side, factors: [mut x, y], is_negated, .. } = best;
    let mut addend = node[1 - side];
    if is_negated != (node.opcode == FSub && side == 1) {
        x = cx.unary(FNeg, x);
    }
    if node.opcode == FSub && side == 0 {
        addend = cx.unary(FNeg, addend);
    }
    Some(cx.node(fused, node.ty(), &[x, y, addend]))
}

fn product(cx: &Context, sum: &Node, side: usize, fused: Opcode) -> Option<Product> {
    let (value, is_negated) =
        cx.as_op(sum[side], FNeg).map_or((sum[side], false), |[inner]| (inner, true));
    let factors = cx.require_op(value, FMul)?;
    if fused != FMad {
        cx.require_flags(&[value, sum.value()], Flags::CONTRACT)?;
    }
    if !cx.env.target.fuses_shared_products() {
        cx.require_one_use(value)?;
    }
    let uses = cx.users(value).take(16).count();
    Some(Product { side, factors, is_negated, uses })
}
