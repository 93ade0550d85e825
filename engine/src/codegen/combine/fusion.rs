//! Fusing a multiplication with the addition that uses it.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Value};

pub(super) const RULES: &[Rewrite] = &[Rewrite::new(
    "fuse-multiply-add",
    &[FAdd, FSub],
    "The target multiplies and adds in one instruction, and these nodes allow that.",
    fuse,
)];

/// One operand of a sum that is a product, perhaps negated.
struct Product {
    side: usize,
    factors: [Value; 2],
    is_negated: bool,
    uses: usize,
}

fn fuse(cx: &mut Context, node: &Node) -> Option<Value> {
    let fused = cx.env.target.fused_multiply_add(cx, node)?;
    let products = [0, 1].into_iter().filter_map(|side| product(cx, node, side, fused));
    // The product with fewer other uses is the likelier to disappear.
    let Product { side, factors: [mut x, y], is_negated, .. } =
        products.min_by_key(|product| product.uses)?;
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
    let factors = cx.as_op(value, FMul)?;
    let is_allowed = fused == FMad || (sum.flags & cx[value].flags).contains(Flags::CONTRACT);
    let uses = cx.users(value).take(16).count();
    let is_worthwhile = uses == 1 || cx.env.target.fuses_shared_products();
    (is_allowed && is_worthwhile).then_some(Product { side, factors, is_negated, uses })
}
