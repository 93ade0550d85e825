//! Extensions, truncations and bitcasts of integers.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode::*, Value, low_mask};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "extend-truncated",
        &[ZeroExtend, SignExtend, AnyExtend],
        "Truncating and extending again only sets the upper bits, if it changes anything at all.",
        |cx, node| {
            let ([x], bits) = (cx.as_op(node[0], Truncate)?, node[0].ty.element_bits());
            let is_lossless = match node.opcode {
                ZeroExtend => cx.known_bits(x).active_bits() <= bits,
                SignExtend => cx.significant_bits(x) <= bits,
                _ => true,
            };
            if is_lossless {
                return Some(cx.resize(node.opcode, x, node.ty()));
            }
            let resized = cx.anyext_or_trunc(x, node.ty());
            Some(if node.opcode == ZeroExtend {
                cx.zext_in_reg(resized, bits)
            } else {
                cx.sext_in_reg(resized, bits)
            })
        },
    ),
    Rewrite::new(
        "extend-masked",
        &[ZeroExtend, AnyExtend],
        "The mask clears the upper bits anyway, so the casts around it can go.",
        |cx, node| {
            let (narrow, mask) = cx.as_op_imm(node[0], And)?;
            let [x] = cx.as_op(narrow, Truncate)?;
            let target = cx.env.target;
            let is_free = target.is_truncate_free(x.ty, narrow.ty)
                && (node.opcode == AnyExtend || target.is_zero_extend_free(narrow.ty, node.ty()));
            let resized = (!is_free).then(|| cx.anyext_or_trunc(x, node.ty()))?;
            Some(cx.mask(resized, mask))
        },
    ),
    Rewrite::new(
        "extend-shifted-field",
        &[ZeroExtend, AnyExtend],
        "The field can be cut from the wide value that it came from, without the narrow detour.",
        |cx, node| {
            let (field, mask) = cx.as_op_imm(node[0], And).unwrap_or((node[0], u128::MAX));
            let (narrow, amount) = cx.as_shift(field, Srl)?;
            let [x] = cx.as_op(narrow, Truncate).filter(|&[x]| x.ty == node.ty())?;
            let bits = narrow.ty.bits();
            let is_free = bits <= 16 && cx.env.target.is_truncate_free(x.ty, narrow.ty);
            let shifted = (is_free && cx.has_one_use(field)).then(|| cx.srl(x, amount))?;
            Some(cx.mask(shifted, mask & low_mask(narrow.ty.element_bits() - amount)))
        },
    ),
    Rewrite::new(
        "extend-non-negative",
        &[SignExtend],
        "The sign bit is known to be zero, so zeros are filled in.",
        |cx, node| {
            let is_non_negative = cx.known_bits(node[0]).is_non_negative();
            is_non_negative.then(|| cx.node_with(ZeroExtend, node.ty(), &[node[0]], Flags::NNEG))
        },
    ),
    Rewrite::new(
        "extend-select-of-constants",
        &[ZeroExtend, SignExtend, AnyExtend],
        "Selecting between wide constants needs no extension.",
        |cx, node| {
            let [condition, x, y] = cx
                .as_sole(node[0], Select)
                .filter(|&[_, x, y]| cx.is_constant(x) && cx.is_constant(y))?;
            if node.opcode == ZeroExtend && cx.env.target.is_zero_extend_free(x.ty, node.ty()) {
                return None;
            }
            let extension = if node.opcode == AnyExtend { SignExtend } else { node.opcode };
            let [x, y] = [x, y].map(|arm| cx.node(extension, node.ty(), &[arm]));
            Some(cx.select(condition, x, y))
        },
    ),
    Rewrite::new(
        "narrow-operation",
        &[Truncate],
        "Only the low bits are wanted, and they depend only on the operands' low bits.",
        narrow_operation,
    ),
    Rewrite::new(
        "truncate-pair",
        &[Truncate],
        "Only bits of the low half are wanted.",
        |cx, node| {
            let [low, _] = cx.as_op(node[0], BuildPair)?;
            (node.ty().bits() <= low.ty.bits()).then(|| cx.node(Truncate, node.ty(), &[low]))
        },
    ),
    Rewrite::new(
        "truncate-extended-field",
        &[Truncate],
        "The truncation drops all that the sign extension changed.",
        |cx, node| {
            let [x, from] = cx.as_op(node[0], SignExtendInReg)?;
            let from = cx.as_type(from)?.element_bits();
            let is_moot = from >= node.ty().element_bits();
            let narrow =
                (is_moot || cx.has_one_use(node[0])).then(|| cx.node(Truncate, node.ty(), &[x]))?;
            Some(cx.sext_in_reg(narrow, from))
        },
    ),
    Rewrite::new(
        "sign-extend-field",
        &[SignExtendInReg],
        "What is known of the operand makes this sign extension simpler, or needless.",
        sign_extend_field,
    ),
    Rewrite::new(
        "pair-of-halves",
        &[BuildPair],
        "The two halves are those of one value.",
        |cx, node| {
            let (whole, _) =
                cx.as_op_imm(node[0], ExtractElement).filter(|&(_, half)| half == 0)?;
            (cx.as_op_imm(node[1], ExtractElement) == Some((whole, 1))).then_some(whole)
        },
    ),
    Rewrite::new(
        "count-of-nonzero",
        &[Ctlz, Cttz],
        "The operand is never zero, so that case needs no care.",
        |cx, node| {
            let plain = if node.opcode == Ctlz { CtlzZeroUndef } else { CttzZeroUndef };
            (cx.known_bits(node[0]).one != 0).then(|| cx.unary(plain, node[0]))
        },
    ),
    Rewrite::new(
        "merge-assertions",
        &[AssertZext, AssertSext],
        "The narrower of two assertions says it all.",
        |cx, node| {
            let [x, inner] = cx.as_op(node[0], node.opcode)?;
            let is_known = cx.as_type(inner)?.bits() <= cx.as_type(node[1])?.bits();
            Some(if is_known { node[0] } else { cx.binary(node.opcode, x, node[1]) })
        },
    ),
];

fn narrow_operation(cx: &mut Context, node: &Node) -> Option<Value> {
    let (wide, ty) = (cx[node[0]].clone(), node.ty());
    if !cx.has_one_use(node[0]) || node[0].result != 0 {
        return None;
    }
    let is_free = cx.env.target.is_truncate_free(node[0].ty, ty);
    let has_constant = wide.operands.iter().any(|&operand| cx.is_constant(operand));
    let narrowed = match wide.opcode {
        Add | Sub | Mul | And | Or | Xor if has_constant && !cx.operations_are_legal() => 0..2,
        Shl if cx.known_bits(wide[1]).max() < ty.element_bits().into()
            && cx.env.is_type_legal(ty) =>
        {
            0..if ty.is_vector() { 2 } else { 1 }
        }
        Select if is_free && cx.env.is_legal(Select, ty) => 1..3,
        _ => return None,
    };
    // A target that does this width in a wider type would only widen it again.
    if (ty.is_vector() || cx.types_are_legal()) && !cx.env.is_legal(wide.opcode, ty) {
        return None;
    }
    let mut operands = wide.operands.clone();
    for operand in &mut operands[narrowed] {
        *operand = cx.node(Truncate, ty, &[*operand]);
    }
    Some(cx.node(wide.opcode, ty, &operands))
}

fn sign_extend_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, from, bits) = (node[0], cx.as_type(node[1])?.element_bits(), node.ty().element_bits());
    if cx.significant_bits(x) <= from {
        return Some(x);
    }
    if from <= 128 && cx.known_bits(x).zero >> (from - 1) & 1 != 0 {
        return Some(cx.mask(x, low_mask(from)));
    }
    if let Some([narrow]) = cx.as_op(x, AnyExtend).or(cx.as_op(x, ZeroExtend)) {
        let fills = narrow.ty.element_bits() == from;
        let is_extended = cx.opcode(x) == AnyExtend && cx.significant_bits(narrow) <= from;
        return (fills || is_extended).then(|| cx.node(SignExtend, node.ty(), &[narrow]));
    }
    let (inner, amount) = cx.as_shift(x, Srl)?;
    (amount + from <= bits && cx.significant_bits(inner) <= amount + from)
        .then(|| cx.sra(inner, amount))
}
