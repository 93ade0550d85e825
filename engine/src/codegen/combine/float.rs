//! Floating-point identities. Each is exact, or is guarded by the flag that permits it.

use super::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode::*, Value, ValueType, float_bits, float_value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "add-zero",
        &[FAdd, FSub],
        "Adding -0 changes nothing, and +0 only the sign of a zero.",
        |cx, node| {
            let zero = cx.as_float(node[1]).filter(|&number| number == 0.0)?;
            (zero.is_sign_negative() == (node.opcode == FAdd) || node.flags.contains(Flags::NSZ))
                .then_some(node[0])
        },
    ),
    Rewrite::new("subtract-from-zero", &[FSub], "-0 - x is -x.", |cx, node| {
        let zero = cx.as_float(node[0]).filter(|&number| number == 0.0)?;
        (zero.is_sign_negative() || node.flags.contains(Flags::NSZ))
            .then(|| cx.unary(FNeg, node[1]))
    }),
    Rewrite::new("add-negated", &[FAdd], "Adding -y is subtracting y.", |cx, node| {
        let (x, [y]) = both_orders(node)
            .into_iter()
            .find_map(|(x, negated)| Some((x, cx.as_op(negated, FNeg)?)))?;
        Some(cx.binary(FSub, x, y))
    }),
    Rewrite::new(
        "subtract-negated",
        &[FSub],
        "Subtracting -y is adding y, and a constant is negated for free.",
        |cx, node| {
            let y = cheaply_negated(cx, node[1])?;
            Some(cx.binary(FAdd, node[0], y))
        },
    ),
    Rewrite::new(
        "multiply-by-simple-constant",
        &[FMul],
        "Multiplying by 1, -1 or 2 needs no multiplication.",
        |cx, node| match cx.as_float(node[1])? {
            1.0 => Some(node[0]),
            -1.0 => Some(cx.unary(FNeg, node[0])),
            2.0 => Some(cx.binary(FAdd, node[0], node[0])),
            0.0 if node.flags.contains(Flags::NNAN | Flags::NSZ) => Some(node[1]),
            _ => None,
        },
    ),
    Rewrite::new(
        "cancel-negations",
        &[FMul, FDiv, Fma],
        "The negations of two factors cancel, and a constant takes one for free.",
        |cx, node| {
            let has_negation = node.operands[..2].iter().any(|&factor| cx.opcode(factor) == FNeg);
            let mut operands = has_negation.then(|| node.operands.clone())?;
            for factor in &mut operands[..2] {
                *factor = cheaply_negated(cx, *factor)?;
            }
            Some(cx.rebuild(node, &node.types, &operands))
        },
    ),
    Rewrite::new(
        "regroup-constants",
        &[FAdd, FMul],
        "Reassociation is allowed, so two constants become one.",
        |cx, node| {
            let [x, first] = cx
                .as_op(node[0], node.opcode)
                .filter(|&[_, first]| cx.is_constant(first) && cx.is_constant(node[1]))?;
            let needed =
                if node.opcode == FAdd { Flags::REASSOC | Flags::NSZ } else { Flags::REASSOC };
            let constant = (node.flags & cx[node[0]].flags)
                .contains(needed)
                .then(|| cx.binary(node.opcode, first, node[1]))?;
            Some(cx.binary(node.opcode, x, constant))
        },
    ),
    Rewrite::new(
        "divide-by-reciprocal",
        &[FDiv],
        "The divisor's reciprocal is exact, or `arcp` allows it to be rounded.",
        |cx, node| {
            let (divisor, ty) = (cx.as_float(node[1])?, node.ty());
            let reciprocal = float_value(float_bits(divisor.recip(), ty), ty)?;
            let is_exact = divisor.to_bits() << 12 == 0 && reciprocal == divisor.recip();
            let is_usable = reciprocal.is_finite() && reciprocal.abs() >= smallest_normal(ty);
            let factor = (is_usable && (is_exact || node.flags.contains(Flags::ARCP)))
                .then(|| cx.float(reciprocal, ty))?;
            Some(cx.binary(FMul, node[0], factor))
        },
    ),
    Rewrite::new(
        "simplify-fma",
        &[Fma, FMad],
        "A constant factor goes second; with 1 or -1 there is nothing to multiply.",
        |cx, node| {
            if cx.is_constant(node[0]) && !cx.is_constant(node[1]) {
                return Some(cx.node(node.opcode, node.ty(), &[node[1], node[0], node[2]]));
            }
            match cx.as_float(node[1])? {
                1.0 => Some(cx.binary(FAdd, node[0], node[2])),
                -1.0 => Some(cx.binary(FSub, node[2], node[0])),
                _ => None,
            }
        },
    ),
    Rewrite::new(
        "negate-difference",
        &[FNeg],
        "-(x - y) is y - x but for the sign of a zero, which `nsz` lets go.",
        |cx, node| {
            let [x, y] = cx.as_sole(node[0], FSub)?;
            let flags = cx[node[0]].flags;
            (flags | node.flags)
                .contains(Flags::NSZ)
                .then(|| cx.node_with(FSub, node.ty(), &[y, x], flags))
        },
    ),
    Rewrite::new(
        "negate-factor",
        &[FNeg],
        "One factor takes the negation for free.",
        |cx, node| {
            let product = cx[node[0]].clone();
            if !matches!(product.opcode, FMul | FDiv) || !cx.has_one_use(node[0]) {
                return None;
            }
            [0, 1].into_iter().find_map(|side| {
                cheaply_negated(cx, product[side])
                    .map(|factor| cx.with_operand(&product, side, factor))
            })
        },
    ),
    Rewrite::new(
        "simplify-copysign",
        &[FCopySign],
        "Only the first operand's magnitude and the second's sign matter.",
        simplify_copysign,
    ),
    Rewrite::new(
        "magnitude-of-copysign",
        &[FAbs],
        "The sign that was copied is cleared again.",
        |cx, node| {
            let [x, _] = cx.as_op(node[0], FCopySign)?;
            Some(cx.unary(FAbs, x))
        },
    ),
    Rewrite::new(
        "merge-float-conversions",
        &[FpExtend, FpRound],
        "Widening is exact, so the value can be converted from its first type.",
        |cx, node| {
            let [x] = cx
                .as_op(node[0], FpExtend)
                .filter(|&[x]| x.ty.element_bits() != node.ty().element_bits())?;
            // There is no direct way between halves and doubles on most targets.
            let is_direct = x.ty.element_bits() >= 32
                || node.ty().element_bits() <= 32
                || !cx.types_are_legal();
            is_direct.then(|| cx.fp_extend_or_round(x, node.ty()))
        },
    ),
    Rewrite::new(
        "convert-flag",
        &[SIntToFp, UIntToFp],
        "A comparison has two outcomes, so a select gives the float.",
        |cx, node| {
            let (flag, is_signed) = match cx.as_op(node[0], ZeroExtend) {
                Some([flag]) => (flag, false),
                None => (node[0], node.opcode == SIntToFp),
            };
            cx.as_setcc(flag).filter(|_| !flag.ty.is_vector())?;
            let [set, clear] =
                [if is_signed { -1.0 } else { 1.0 }, 0.0].map(|value| cx.float(value, node.ty()));
            Some(cx.select(flag, set, clear))
        },
    ),
    Rewrite::new(
        "round-whole-number",
        &[FTrunc, FFloor, FCeil, FRint, FNearbyInt, FRoundEven],
        "The operand is a whole number already.",
        |cx, node| {
            matches!(cx.opcode(node[0]), FTrunc | FFloor | FCeil | FRint | FNearbyInt | FRoundEven)
                .then_some(node[0])
        },
    ),
];

/// `-x`, where that takes no instruction.
fn cheaply_negated(cx: &mut Context, x: Value) -> Option<Value> {
    (cx.opcode(x) == FNeg || cx.is_constant(x)).then(|| cx.unary(FNeg, x))
}

fn smallest_normal(ty: ValueType) -> f64 {
    match ty.element() {
        ValueType::F16 => 2f64.powi(-14),
        ValueType::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    }
}

fn simplify_copysign(cx: &mut Context, node: &Node) -> Option<Value> {
    let (magnitude, sign) = (node[0], node[1]);
    if let Some(number) = cx.as_float(sign) {
        let positive = cx.unary(FAbs, magnitude);
        return Some(if number.is_sign_negative() { cx.unary(FNeg, positive) } else { positive });
    }
    if matches!(cx.opcode(magnitude), FAbs | FNeg | FCopySign) {
        let bare = cx[magnitude][0];
        return Some(cx.with_operand(node, 0, bare));
    }
    let source = match cx.opcode(sign) {
        FAbs => return Some(cx.unary(FAbs, magnitude)),
        FCopySign => cx[sign][1],
        FpExtend | FpRound if !sign.ty.is_vector() && cx.env.is_type_legal(cx[sign][0].ty) => {
            cx[sign][0]
        }
        _ => return None,
    };
    Some(cx.with_operand(node, 1, source))
}
