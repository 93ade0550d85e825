//! Cheaper multiplications: 24-bit ones, and the 64-bit multiply-add.

use crate::codegen::combine::{both_orders, simplify_demanded};
use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Value, low_mask};
use crate::targets::gcn::lower::{fits_24_bits, multiply_add};
use crate::targets::gcn::nodes::{MUL_I24, MUL_U24, MULHI_I24, MULHI_U24};
use crate::targets::gcn::values::{I32, I64, generation, join};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "multiply-24-bits",
        &[Mul],
        "Both factors fit in 24 bits, which the vector unit multiplies four times as fast.",
        |cx, node| {
            let ty =
                Some(node.ty()).filter(|ty| !ty.is_vector() && (17..=64).contains(&ty.bits()))?;
            let is_signed = node.divergent.then(|| fits_24_bits(cx, [node[0], node[1]]))??;
            let (extension, opcodes) = if is_signed {
                (SignExtend, [MUL_I24, MULHI_I24])
            } else {
                (ZeroExtend, [MUL_U24, MULHI_U24])
            };
            let factors = [node[0], node[1]].map(|factor| cx.resize(extension, factor, I32));
            let [low, high] = opcodes.map(|opcode| cx.node(opcode, I32, &factors));
            let product = if ty.bits() > 32 { join(cx, low, high) } else { low };
            Some(cx.node(Truncate, ty, &[product]))
        },
    ),
    Rewrite::new(
        "high-product-24-bits",
        &[MulHu, MulHs],
        "Both factors fit in 24 bits, which the vector unit multiplies four times as fast.",
        |cx, node| {
            let is_vector_work = node.ty() == I32 && (node.divergent || generation(cx) == 8);
            let is_signed = is_vector_work.then(|| fits_24_bits(cx, [node[0], node[1]]))??;
            let opcode =
                if is_signed { (node.opcode == MulHs).then_some(MULHI_I24)? } else { MULHI_U24 };
            Some(cx.binary(opcode, node[0], node[1]))
        },
    ),
    Rewrite::new(
        "ignore-top-byte",
        &[MUL_U24, MUL_I24, MULHI_U24, MULHI_I24],
        "A 24-bit multiplication does not read the top byte of its factors, so nothing need \
         prepare it.",
        |cx, node| {
            (0..2).find_map(|index| {
                let simpler = simplify_demanded(cx, node[index], low_mask(24))?;
                Some(cx.with_operand(node, index, simpler))
            })
        },
    ),
    Rewrite::new(
        "multiply-add-64",
        &[Add],
        "One instruction multiplies two words and adds 64 bits to the full product.",
        multiply_add_64,
    ),
];

fn multiply_add_64(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = Some(node.ty()).filter(|ty| !ty.is_vector() && (33..=64).contains(&ty.bits()))?;
    // From gfx9 the scalar unit has both halves of a product.
    if !node.divergent && generation(cx) >= 9 {
        return None;
    }
    let (product, addend) =
        both_orders(node).into_iter().find(|&(product, _)| cx.opcode(product) == Mul)?;
    let factors = [cx[product][0], cx[product][1]];
    let is_only_added =
        cx.uses(product.node).len() <= 2 && cx.users(product).all(|user| user.opcode == Add);
    if !is_only_added || (cx[product].divergent && fits_24_bits(cx, factors).is_some()) {
        return None;
    }
    let is_signed = factors.iter().all(|&factor| cx.significant_bits(factor) <= 32);
    let [x, y] = factors
        .map(|factor| cx.node(if is_signed { SignExtend } else { ZeroExtend }, I64, &[factor]));
    let addend = cx.node(AnyExtend, I64, &[addend]);
    let sum = multiply_add(cx, x, y, Some(addend));
    Some(cx.node(Truncate, ty, &[sum]))
}
