//! Shifts and rotates.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode::*, Value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "merge-shifts",
        &[Shl, Srl, Sra],
        "Two shifts the same way are one.",
        |cx, node| {
            let (inner, second) = cx.as_shift(node.value(), node.opcode)?;
            let (x, first) = cx.as_shift(inner, node.opcode)?;
            let bits = node.ty().element_bits();
            if first + second >= bits && node.opcode != Sra {
                return Some(cx.constant(0, node.ty()));
            }
            Some(cx.binary_imm(node.opcode, x, (first + second).min(bits - 1).into()))
        },
    ),
    Rewrite::new(
        "shifts-to-mask",
        &[Shl, Srl],
        "Shifting one way and back only clears bits, and moves by the difference.",
        |cx, node| {
            let (inner, second) = cx.as_shift(node.value(), node.opcode)?;
            let opposite = cx.opcode(inner);
            let is_opposite =
                if node.opcode == Shl { matches!(opposite, Srl | Sra) } else { opposite == Shl };
            let (x, first) = cx.as_shift(inner, opposite).filter(|_| is_opposite)?;
            let is_exact = cx[inner].flags.contains(Flags::EXACT);
            if !is_exact && first != second && (!cx.has_one_use(inner) || opposite == Sra) {
                return None;
            }
            let moved = cx.binary_imm(
                if first > second { opposite } else { node.opcode },
                x,
                first.abs_diff(second).into(),
            );
            let ones = cx.int(-1, node.ty());
            let mask = cx.binary_imm(opposite, ones, first.into());
            let mask = cx.binary_imm(node.opcode, mask, second.into());
            Some(if is_exact { moved } else { cx.binary(And, moved, mask) })
        },
    ),
    Rewrite::new(
        "shifts-to-sign-extension",
        &[Sra],
        "Shifting left and arithmetically back sign-extends the low bits.",
        |cx, node| {
            let (inner, amount) = cx.as_shift(node.value(), Sra)?;
            let (x, _) = cx.as_shift(inner, Shl).filter(|&(_, first)| first == amount)?;
            Some(if cx.sign_bits(x) > amount {
                x
            } else {
                cx.sext_in_reg(x, node.ty().element_bits() - amount)
            })
        },
    ),
    Rewrite::new(
        "shift-in-zeros",
        &[Sra],
        "The sign bit is known to be zero, so zeros are shifted in.",
        |cx, node| {
            cx.known_bits(node[0]).is_non_negative().then(|| cx.binary(Srl, node[0], node[1]))
        },
    ),
    Rewrite::new(
        "shift-of-sign-copies",
        &[Sra],
        "Every bit is a copy of the sign already.",
        |cx, node| (cx.significant_bits(node[0]) == 1).then_some(node[0]),
    ),
    Rewrite::new(
        "sign-bit-of-shift",
        &[Srl],
        "An arithmetic shift leaves the sign bit as it was.",
        |cx, node| {
            let (inner, _) = cx
                .as_shift(node.value(), Srl)
                .filter(|&(_, amount)| amount + 1 == node.ty().element_bits())?;
            let [x, _] = cx.as_op(inner, Sra)?;
            Some(cx.binary(Srl, x, node[1]))
        },
    ),
    Rewrite::new(
        "distribute-shift",
        &[Shl],
        "(x + c) << n is (x << n) + (c << n), whose constant can become an address offset.",
        |cx, node| {
            let opcode = cx.opcode(node[0]);
            let [x, constant] =
                cx.as_sole(node[0], opcode).filter(|_| matches!(opcode, Add | Or))?;
            if !cx.is_constant(constant) || !cx.is_constant(node[1]) {
                return None;
            }
            let flags = cx[node[0]].flags & (Flags::DISJOINT | node.flags & Flags::NUW);
            let shifted = [x, constant]
                .map(|term| cx.node_with(Shl, node.ty(), &[term, node[1]], flags & Flags::NUW));
            Some(cx.node_with(opcode, node.ty(), &shifted, flags))
        },
    ),
    Rewrite::new(
        "shift-into-factor",
        &[Shl],
        "A shift of a product with a constant changes only the constant.",
        |cx, node| {
            let [x, factor] = cx
                .as_sole(node[0], Mul)
                .filter(|&[_, factor]| cx.is_constant(factor) && cx.is_constant(node[1]))?;
            let factor = cx.binary(Shl, factor, node[1]);
            Some(cx.binary(Mul, x, factor))
        },
    ),
    Rewrite::new(
        "shift-through-mask",
        &[Shl, Srl, Sra],
        "Moving the shift inside the logic lets it meet the shift that is there.",
        |cx, node| {
            let logic = cx.opcode(node[0]);
            let [inner, mask] =
                cx.as_sole(node[0], logic).filter(|_| matches!(logic, And | Or | Xor))?;
            let meets_shift = cx.opcode(inner).is_shift() && cx.is_constant(cx[inner][1]);
            if !meets_shift || !cx.is_constant(mask) || !cx.is_constant(node[1]) {
                return None;
            }
            let [x, mask] = [inner, mask].map(|operand| cx.binary(node.opcode, operand, node[1]));
            Some(cx.binary(logic, x, mask))
        },
    ),
    Rewrite::new(
        "merge-shifts-across-truncate",
        &[Srl, Sra],
        "The truncation drops no bits that the first shift kept, so the shifts merge.",
        |cx, node| {
            let (narrow, second) = cx.as_shift(node.value(), node.opcode)?;
            let [shifted] = cx.as_op(narrow, Truncate)?;
            let (x, first) = cx.as_shift(shifted, Srl).or(cx.as_shift(shifted, Sra))?;
            let (bits, wide_bits) = (narrow.ty.element_bits(), x.ty.element_bits());
            let merged = (first + bits == wide_bits)
                .then(|| cx.binary_imm(node.opcode, x, (first + second).into()))?;
            Some(cx.node(Truncate, node.ty(), &[merged]))
        },
    ),
    Rewrite::new(
        "high-half-of-wide-product",
        &[Srl, Sra],
        "The top half of a product of extended values is what mulh gives.",
        high_half,
    ),
    Rewrite::new(
        "reduce-rotation",
        &[Rotl, Rotr, Fshl, Fshr],
        "Only the amount modulo the width counts.",
        |cx, node| {
            let (last, bits) = (node.operands.len() - 1, u128::from(node.ty().element_bits()));
            let amount = cx.as_uint(node[last])?;
            match amount % bits {
                0 => Some(node[usize::from(node.opcode == Fshr)]),
                reduced if reduced == amount => None,
                reduced => {
                    let reduced = cx.constant(reduced, node[last].ty);
                    Some(cx.with_operand(node, last, reduced))
                }
            }
        },
    ),
    Rewrite::new(
        "funnel-of-one-value",
        &[Fshl, Fshr],
        "A funnel shift of a value with itself is a rotate.",
        |cx, node| {
            let rotate = if node.opcode == Fshl { Rotl } else { Rotr };
            (node[0] == node[1] && cx.env.is_legal_or_custom(rotate, node.ty()))
                .then(|| cx.binary(rotate, node[0], node[2]))
        },
    ),
    Rewrite::new(
        "funnel-with-zero",
        &[Fshl, Fshr],
        "With zeros on one side, a funnel shift is a plain one.",
        |cx, node| {
            let bits = node.ty().element_bits();
            let amount =
                cx.as_uint(node[2]).filter(|amount| (1..bits.into()).contains(amount))? as u32;
            let left = if node.opcode == Fshl { amount } else { bits - amount };
            let is_blank = |x| cx.is_zero(x) || cx.is_undef(x);
            match (is_blank(node[0]), is_blank(node[1])) {
                (_, true) => Some(cx.shl(node[0], left)),
                (true, _) => Some(cx.srl(node[1], bits - left)),
                _ => None,
            }
        },
    ),
];

fn high_half(cx: &mut Context, node: &Node) -> Option<Value> {
    let (product, amount) = cx.as_shift(node.value(), node.opcode)?;
    let [x, y] = cx.as_sole(product, Mul)?;
    let extension = cx.opcode(x);
    let [narrow] =
        cx.as_op(x, extension).filter(|_| matches!(extension, SignExtend | ZeroExtend))?;
    let high = if extension == SignExtend { MulHs } else { MulHu };
    let fits = match extension {
        SignExtend => cx.significant_bits(y) <= amount,
        _ => cx.known_bits(y).active_bits() <= amount,
    };
    let is_half = narrow.ty.element_bits() == amount && 2 * amount == node.ty().element_bits();
    if !is_half
        || !fits
        || !(cx.is_constant(y) || cx.opcode(y) == extension)
        || !cx.env.is_legal(high, narrow.ty)
    {
        return None;
    }
    let other = cx.node(Truncate, narrow.ty, &[y]);
    let half = cx.binary(high, narrow, other);
    Some(cx.node(if node.opcode == Sra { SignExtend } else { ZeroExtend }, node.ty(), &[half]))
}
