//! Integer arithmetic put in the shapes that mul.wide and mad.lo match.

use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{Flags, Node, Value, ValueType, low_mask, sign_extend};
use crate::targets::nvptx::nodes::{MUL_WIDE_SIGNED, MUL_WIDE_UNSIGNED};
use crate::targets::nvptx::state::State;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "widening-multiply",
        &[Mul, Shl],
        "Both factors fit in half the width, so mul.wide does it without extending them.",
        widening_multiply,
    ),
    Rewrite::new(
        "extend-product",
        &[SignExtend, ZeroExtend],
        "The narrow product does not wrap, so extending it gives the whole product: mul.wide.",
        extend_product,
    ),
    Rewrite::new(
        "multiply-by-successor",
        &[Mul],
        "x * (y + 1) is x * y + x, which is one mad.",
        |cx, node| {
            has_mad(node.ty()).then_some(())?;
            both_orders(node).into_iter().find_map(|(x, factor)| times_successor(cx, x, factor))
        },
    ),
    Rewrite::new(
        "add-chosen-product",
        &[Add],
        "Adding either a product or 0 is choosing between a mad and the plain addend.",
        add_chosen_product,
    ),
    Rewrite::new(
        "remainder-from-quotient",
        &[SRem, URem],
        "The quotient is computed anyway, and a multiplication is far cheaper than a second \
         division.",
        |cx, node| {
            let divide = if node.opcode == SRem { SDiv } else { UDiv };
            let is_quotient =
                |user: &&Node| user.opcode == divide && user.operands == node.operands;
            let quotient = cx.users(node[1]).find(is_quotient)?.value();
            let product = cx.binary(Mul, quotient, node[1]);
            Some(cx.binary(Sub, node[0], product))
        },
    ),
];

fn has_mad(ty: ValueType) -> bool {
    matches!(ty, ValueType::I16 | ValueType::I32 | ValueType::I64)
}

/// Whether `value` is extended as a signed number, if it is extended from at most `bits`.
fn extension_within(cx: &Context, value: Value, bits: u32) -> Option<bool> {
    let node = &cx[value];
    let from = match node.opcode {
        SignExtend | ZeroExtend => node[0].ty,
        SignExtendInReg => cx.as_type(node[1])?,
        _ => return None,
    };
    (from.bits() <= bits).then_some(node.opcode != ZeroExtend)
}

/// What a `mul` or a `shl` by a constant multiplies by.
fn factor(cx: &mut Context, product: &Node) -> Option<Value> {
    if product.opcode == Mul {
        return Some(product[1]);
    }
    let (_, amount) = cx.as_shift(product.value(), Shl)?;
    Some(cx.constant(1 << amount, product.ty()))
}

fn widening_multiply(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = Some(node.ty()).filter(|&ty| matches!(ty, ValueType::I32 | ValueType::I64))?;
    let half = cx.state.get::<State>().is_optimized.then(|| ValueType::int(ty.bits() / 2))?;
    let is_signed = extension_within(cx, node[0], half.bits())?;
    let y = factor(cx, node)?;
    let fits = match cx.as_uint(y) {
        Some(bits) if is_signed => sign_extend(bits, half.bits()) == sign_extend(bits, ty.bits()),
        Some(bits) => bits <= low_mask(half.bits()),
        None => extension_within(cx, y, half.bits()) == Some(is_signed),
    };
    let factors = fits.then(|| [node[0], y].map(|factor| cx.node(Truncate, half, &[factor])))?;
    Some(cx.node(if is_signed { MUL_WIDE_SIGNED } else { MUL_WIDE_UNSIGNED }, ty, &factors))
}

fn extend_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let product = cx.state.get::<State>().is_optimized.then(|| cx[node[0]].clone())?;
    let (promise, opcode) = match node.opcode {
        SignExtend => (Flags::NSW, MUL_WIDE_SIGNED),
        _ => (Flags::NUW, MUL_WIDE_UNSIGNED),
    };
    let doubles = matches!(
        (node[0].ty, node.ty()),
        (ValueType::I16, ValueType::I32) | (ValueType::I32, ValueType::I64)
    );
    if !doubles
        || !matches!(product.opcode, Mul | Shl)
        || !product.flags.contains(promise)
        || !cx.has_one_use(node[0])
    {
        return None;
    }
    let y = factor(cx, &product)?;
    // A shift into the sign bit multiplies by a number that a signed factor cannot be.
    let is_lost = product.opcode == Shl && opcode == MUL_WIDE_SIGNED && cx.as_int(y)? < 0;
    (!is_lost).then(|| cx.node(opcode, node.ty(), &[product[0], y]))
}

fn times_successor(cx: &mut Context, x: Value, factor: Value) -> Option<Value> {
    let mad = |cx: &mut Context, successor: Value| {
        let (y, _) = cx
            .as_op_imm(successor, Add)
            .filter(|&(_, addend)| addend == 1 && !cx.is_constant(x))?;
        let product = cx.binary(Mul, x, y);
        Some(cx.binary(Add, product, x))
    };
    let Some([condition, yes, no]) = cx.as_op(factor, Select) else { return mad(cx, factor) };
    let (yes, no) = match (cx.as_uint(yes), cx.as_uint(no)) {
        (Some(1), _) => (x, mad(cx, no)?),
        (_, Some(1)) => (mad(cx, yes)?, x),
        _ => return None,
    };
    Some(cx.select(condition, yes, no))
}

fn add_chosen_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let (choice, addend) = both_orders(node).into_iter().find_map(|(chosen, addend)| {
        let choice @ [_, yes, no] = cx.as_sole(chosen, Select)?;
        let is_product = |value| cx.as_sole::<2>(value, Mul).is_some();
        let fits = (cx.is_zero(yes) && is_product(no)) || (cx.is_zero(no) && is_product(yes));
        (fits && has_mad(node.ty())).then_some((choice, addend))
    })?;
    let [yes, no] = [choice[1], choice[2]].map(|arm| cx.binary(Add, arm, addend));
    Some(cx.select(choice[0], yes, no))
}
