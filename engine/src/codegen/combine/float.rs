//! Floating-point identities. Each is exact, or is guarded by the flag that permits it.

use super::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{Flags, Node, Opcode::*, Rule, Value, ValueType, float_bits, float_value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("add-zero", "Adding -0 changes nothing, and +0 only the sign of a zero.")
            .formula("(fadd x, -0.0) -> x")
            .llvm("DAGCombiner::visitFADD"),
        on: &[FAdd, FSub],
        apply: |cx, node| {
            let zero = cx.require_float(node[1])?;
            require!(zero == 0.0, "the constant {} [is|is not] zero", node[1])?;
            if zero.is_sign_negative() != (node.opcode == FAdd) {
                node.require_flags(Flags::NSZ)?;
            }
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new("subtract-from-zero", "-0 - x is -x.")
            .formula("(fsub -0.0, x) -> (fneg x)")
            .llvm("DAGCombiner::visitFSUB"),
        on: &[FSub],
        apply: |cx, node| {
            let zero = cx.require_float(node[0])?;
            require!(zero == 0.0, "the constant {} [is|is not] zero", node[0])?;
            if zero.is_sign_positive() {
                node.require_flags(Flags::NSZ)?;
            }
            Some(cx.unary(FNeg, node[1]))
        },
    },
    Rewrite {
        rule: Rule::new("add-negated", "Adding -y is subtracting y.")
            .formula("(fadd x, (fneg y)) -> (fsub x, y)")
            .llvm("DAGCombiner::visitFADD"),
        on: &[FAdd],
        apply: |cx, node| {
            let (x, [y]) = first_of(both_orders(node), |(x, negated)| {
                Some((x, cx.require_op(negated, FNeg)?))
            })?;
            Some(cx.binary(FSub, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "subtract-negated",
            "Subtracting -y is adding y, and a constant is negated for free.",
        )
        .formula("(fsub x, (fneg y)) -> (fadd x, y)")
        .llvm("DAGCombiner::visitFSUB"),
        on: &[FSub],
        apply: |cx, node| {
            let y = cheaply_negated(cx, node[1])?;
            Some(cx.binary(FAdd, node[0], y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-by-simple-constant",
            "Multiplying by 1, -1 or 2 needs no multiplication.",
        )
        .formula("(fmul x, 1.0) -> x; (fmul x, -1.0) -> (fneg x); (fmul x, 2.0) -> (fadd x, x)")
        .llvm("DAGCombiner::visitFMUL"),
        on: &[FMul],
        apply: |cx, node| match cx.require_float(node[1])? {
            1.0 => Some(node[0]),
            -1.0 => Some(cx.unary(FNeg, node[0])),
            2.0 => Some(cx.binary(FAdd, node[0], node[0])),
            0.0 => node.require_flags(Flags::NNAN | Flags::NSZ).map(|()| node[1]),
            factor => refuse!("the factor {} is not 1, -1, 2 or 0", factor),
        },
    },
    Rewrite {
        rule: Rule::new(
            "cancel-negations",
            "The negations of two factors cancel, and a constant takes one for free.",
        )
        .formula("(fmul (fneg x), (fneg y)) -> (fmul x, y)")
        .llvm("DAGCombiner::visitFMUL"),
        on: &[FMul, FDiv, Fma],
        apply: |cx, node| {
            let has_negation = node.operands[..2].iter().any(|&factor| cx.opcode(factor) == FNeg);
            require!(has_negation, "[a|no] factor of {} is negated", node)?;
            let mut operands = node.operands.clone();
            for factor in &mut operands[..2] {
                *factor = cheaply_negated(cx, *factor)?;
            }
            Some(cx.rebuild(node, &node.types, &operands))
        },
    },
    Rewrite {
        rule: Rule::new(
            "regroup-constants",
            "Reassociation is allowed, so two constants become one.",
        )
        .formula("(fadd (fadd x, c), d) -> (fadd x, c + d)")
        .llvm("DAGCombiner::visitFADD"),
        on: &[FAdd, FMul],
        apply: |cx, node| {
            let [x, first] = cx.require_op(node[0], node.opcode)?;
            cx.require_constant(first)?;
            cx.require_constant(node[1])?;
            let needed =
                if node.opcode == FAdd { Flags::REASSOC | Flags::NSZ } else { Flags::REASSOC };
            cx.require_flags(&[node[0], node.value()], needed)?;
            let constant = cx.binary(node.opcode, first, node[1]);
            Some(cx.binary(node.opcode, x, constant))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-by-reciprocal",
            "The divisor's reciprocal is exact, or `arcp` allows it to be rounded.",
        )
        .formula("(fdiv x, c) -> (fmul x, 1 / c)")
        .llvm("DAGCombiner::visitFDIV"),
        on: &[FDiv],
        apply: |cx, node| {
            let (divisor, ty) = (cx.require_float(node[1])?, node.ty());
            let reciprocal =
                float_value(float_bits(divisor.recip(), ty), ty).filter(|reciprocal| {
                    reciprocal.is_finite() && reciprocal.abs() >= smallest_normal(ty)
                });
            let reciprocal = require!(reciprocal, "1 / {} [is|is not] a normal number", node[1])?;
            let is_exact = divisor.to_bits() << 12 == 0 && reciprocal == divisor.recip();
            if !is_exact {
                node.require_flags(Flags::ARCP)?;
            }
            let factor = cx.float(reciprocal, ty);
            Some(cx.binary(FMul, node[0], factor))
        },
    },
    Rewrite {
        rule: Rule::new(
            "simplify-fma",
            "A constant factor goes second; with 1 or -1 there is nothing to multiply.",
        )
        .formula("(fma x, 1.0, z) -> (fadd x, z); (fma x, -1.0, z) -> (fsub z, x)")
        .llvm("DAGCombiner::visitFMA"),
        on: &[Fma, FMad],
        apply: |cx, node| {
            if cx.is_constant(node[0]) && !cx.is_constant(node[1]) {
                return Some(cx.node(node.opcode, node.ty(), &[node[1], node[0], node[2]]));
            }
            match cx.require_float(node[1])? {
                1.0 => Some(cx.binary(FAdd, node[0], node[2])),
                -1.0 => Some(cx.binary(FSub, node[2], node[0])),
                factor => refuse!("the factor {} is not 1 or -1", factor),
            }
        },
    },
    Rewrite {
        rule: Rule::new(
            "negate-difference",
            "-(x - y) is y - x but for the sign of a zero, which `nsz` lets go.",
        )
        .formula("(fneg (fsub x, y)) -> (fsub y, x)")
        .llvm("DAGCombiner::visitFNEG"),
        on: &[FNeg],
        apply: |cx, node| {
            let [x, y] = cx.require_sole(node[0], FSub)?;
            let flags = cx[node[0]].flags;
            if !flags.contains(Flags::NSZ) {
                node.require_flags(Flags::NSZ)?;
            }
            Some(cx.node_with(FSub, node.ty(), &[y, x], flags))
        },
    },
    Rewrite {
        rule: Rule::new("negate-factor", "One factor takes the negation for free.")
            .formula("(fneg (fmul x, c)) -> (fmul x, -c)")
            .llvm("TargetLowering::getNegatedExpression"),
        on: &[FNeg],
        apply: |cx, node| {
            cx.require_one_of(node[0], &[FMul, FDiv])?;
            cx.require_one_use(node[0])?;
            let product = cx[node[0]].clone();
            first_of([0, 1], |side| {
                cheaply_negated(cx, product[side])
                    .map(|factor| cx.with_operand(&product, side, factor))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "simplify-copysign",
            "Only the first operand's magnitude and the second's sign matter.",
        )
        .formula("(fcopysign x, 1.0) -> (fabs x); (fcopysign (fneg x), y) -> (fcopysign x, y)")
        .llvm("DAGCombiner::visitFCOPYSIGN"),
        on: &[FCopySign],
        apply: simplify_copysign,
    },
    Rewrite {
        rule: Rule::new(
            "round-before-copysign",
            "Rounding keeps the sign, so the sign can be set in the narrower type.",
        )
        .formula("(fp_round (fcopysign x, y)) -> (fcopysign (fp_round x), y)")
        .llvm("DAGCombiner::visitFP_ROUND"),
        on: &[FpRound],
        apply: |cx, node| {
            let [x, sign] = cx.require_sole(node[0], FCopySign)?;
            cx.require_scalar(x)?;
            cx.require_types_not_legalized()?;
            let rounded = cx.node(FpRound, node.ty(), &[x]);
            Some(cx.node(FCopySign, node.ty(), &[rounded, sign]))
        },
    },
    Rewrite {
        rule: Rule::new("magnitude-of-copysign", "The sign that was copied is cleared again.")
            .formula("(fabs (fcopysign x, y)) -> (fabs x)")
            .llvm("DAGCombiner::visitFABS"),
        on: &[FAbs],
        apply: |cx, node| {
            let [x, _] = cx.require_op(node[0], FCopySign)?;
            Some(cx.unary(FAbs, x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "merge-float-conversions",
            "Widening is exact, so the value can be converted from its first type.",
        )
        .formula("(fp_round (fp_extend x)) -> (fp_round x)")
        .llvm("DAGCombiner::visitFP_ROUND"),
        on: &[FpExtend, FpRound],
        apply: |cx, node| {
            let [x] = cx.require_op(node[0], FpExtend)?;
            let differs = x.ty.element_bits() != node.ty().element_bits();
            require!(differs, "{} and {} have [different widths|one width]", x.ty, node.ty())?;
            // There is no direct way between halves and doubles on most targets.
            let is_direct = x.ty.element_bits() >= 32
                || node.ty().element_bits() <= 32
                || !cx.types_are_legal();
            require!(is_direct, "there [is a|is no] direct way from {} to {}", x.ty, node.ty())?;
            Some(cx.fp_extend_or_round(x, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-flag",
            "A comparison has two outcomes, so a select gives the float.",
        )
        .formula("(uint_to_fp (setcc x, y)) -> (select (setcc x, y), 1.0, 0.0)")
        .llvm("DAGCombiner::visitUINT_TO_FP"),
        on: &[SIntToFp, UIntToFp],
        apply: |cx, node| {
            let (flag, is_signed) = match cx.as_op(node[0], ZeroExtend) {
                Some([flag]) => (flag, false),
                None => (node[0], node.opcode == SIntToFp),
            };
            cx.require_setcc(flag)?;
            cx.require_scalar(flag)?;
            let [set, clear] =
                [if is_signed { -1.0 } else { 1.0 }, 0.0].map(|value| cx.float(value, node.ty()));
            Some(cx.select(flag, set, clear))
        },
    },
    Rewrite {
        rule: Rule::new("round-whole-number", "The operand is a whole number already.")
            .formula("(ffloor (ftrunc x)) -> (ftrunc x)")
            .llvm("DAGCombiner::visitFTRUNC"),
        on: &[FTrunc, FFloor, FCeil, FRint, FNearbyInt, FRoundEven],
        apply: |cx, node| {
            cx.require_one_of(node[0], &[FTrunc, FFloor, FCeil, FRint, FNearbyInt, FRoundEven])?;
            Some(node[0])
        },
    },
];

/// `-x`, where that takes no instruction.
fn cheaply_negated(cx: &mut Context, x: Value) -> Option<Value> {
    let is_free = cx.opcode(x) == FNeg || cx.is_constant(x);
    require!(is_free, "{} is [a negation or|neither a negation nor] a constant", x)?;
    Some(cx.unary(FNeg, x))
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
        _ => return refuse!("nothing is known of the sign of {}", sign),
    };
    Some(cx.with_operand(node, 1, source))
}
