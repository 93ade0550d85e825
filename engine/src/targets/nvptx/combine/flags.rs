//! Predicates: how they are made from bits, and how they are used.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Flags, Node, Rule, Value, ValueType, sign_bit};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "select-in-sequence",
            "LLVM takes it that a target has one place for a condition, so each half gets a \
             select of its own.",
        )
        .formula("(select (and f, g), x, y) -> (select f, (select g, x, y), y)")
        .llvm("TargetLowering::shouldNormalizeToSelectSequence"),
        on: &[Select],
        apply: in_sequence,
    },
    Rewrite {
        rule: Rule::new(
            "bit-is-flag",
            "A test of one bit is that bit, moved down and truncated to a predicate.",
        )
        .formula(
            "(setne (and x, 2^n), 0) -> (truncate (srl x, n)); (seteq (and x, 1), 0) -> (not \
             (truncate x))",
        )
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: bit_is_flag,
    },
    Rewrite {
        rule: Rule::new(
            "compare-untruncated",
            "The truncation promises to lose nothing, so the wide value can be compared.",
        )
        .formula("(setcc (truncate nuw x), c) -> (setcc x, c)")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: untruncated,
    },
    Rewrite {
        rule: Rule::new(
            "compare-float-extreme",
            "Two floats are compared with one bound, and min and max pass over a NaN just as \
             the comparisons do.",
        )
        .formula(
            "(or (setolt x, z), (setolt y, z)) -> (setolt (fminimumnum x, y), z), likewise \
             fmaximumnum",
        )
        .llvm("foldAndOrOfSETCC"),
        on: &[And, Or],
        apply: float_extreme,
    },
    Rewrite {
        rule: Rule::new(
            "carry-by-first-term",
            "A sum has wrapped if it is below either term. Always asking the first lets equal \
             tests be shared.",
        )
        .formula("(setult (add x, y), y) -> (setult (add x, y), x)")
        .llvm("CodeGenPrepare::combineToUAddWithOverflow"),
        on: &[SetCc],
        apply: |cx, node| {
            let (sum, term) = match cx.require_setcc(node.value())? {
                (sum, term, CondCode::Ult) | (term, sum, CondCode::Ugt) => (sum, term),
                _ => return refuse!("{} is no strict comparison without sign", node),
            };
            let [x, y] = cx.require_op(sum, Add)?;
            cx.require_same(term, y)?;
            cx.require_scalar(sum)?;
            cx.require_types_not_legalized()?;
            require!(!cx.has_one_use(sum), "{} is wanted [for itself|only for its carry]", sum)?;
            Some(cx.setcc(sum, x, CondCode::Ult))
        },
    },
    Rewrite {
        rule: Rule::new(
            "not-finite-by-bits",
            "Without its sign, an infinity or a NaN is an integer above that of any finite \
             number.",
        )
        .formula("(setueq (fabs x), inf) -> (setgt (and x, ~sign bit), the bits of inf - 1)")
        .llvm("CodeGenPrepare's foldFCmpToFPClassTest"),
        on: &[SetCc],
        apply: |cx, node| {
            let (magnitude, bound, code) = cx.require_setcc(node.value())?;
            let [x] = cx.require_op(magnitude, FAbs)?;
            let is_test = code == CondCode::Ueq && cx.require_float(bound)? == f64::INFINITY;
            require!(is_test, "{} [asks|does not ask] for an infinity or a NaN", node)?;
            cx.require_types_not_legalized()?;
            let (bits, infinity) = (cx.bitcast(x, x.ty.as_integer()), cx.as_bits_constant(bound)?);
            let bits = cx.mask(bits, sign_bit(x.ty.element_bits()) - 1);
            Some(cx.setcc_imm(bits, infinity as i128 - 1, CondCode::Gt))
        },
    },
];

fn in_sequence(cx: &mut Context, node: &Node) -> Option<Value> {
    let logic = cx.require_one_of(node[0], &[And, Or])?;
    let [first, second] = cx.require_sole(node[0], logic)?;
    let is_one_register = cx.env.register_parts(node.ty()).is_some_and(|(_, count)| count == 1);
    require!(
        is_one_register && node.ty() != ValueType::I1,
        "{} [is|is not] one number in one register",
        node
    )?;
    let inner = cx.select(second, node[1], node[2]);
    Some(if logic == And {
        cx.select(first, inner, node[2])
    } else {
        cx.select(first, node[1], inner)
    })
}

fn bit_is_flag(cx: &mut Context, node: &Node) -> Option<Value> {
    let (masked, zero, code) = cx.require_setcc(node.value())?;
    cx.require_scalar(masked)?;
    require!(cx.is_zero(zero) && code.is_equality(), "{} [is|is not] a test for 0", node)?;
    let (x, mask) = cx.require_op_imm(masked, And)?;
    require!(mask.is_power_of_two(), "the mask has [one bit|several bits]")?;
    if mask > 1 {
        require!(code == CondCode::Ne, "{} asks whether the bit is [set|clear]", node)?;
        let is_branch = cx.users(node.value()).all(|user| user.opcode == BrCond);
        require!(!is_branch, "[more than|only] a branch uses {}", node)?;
    }
    if code == CondCode::Eq {
        cx.require_types_not_legalized()?;
    }
    let lowered = cx.srl(x, mask.ilog2());
    let flag = cx.node(Truncate, ValueType::I1, &[lowered]);
    Some(if code == CondCode::Ne { flag } else { cx.not(flag) })
}

fn untruncated(cx: &mut Context, node: &Node) -> Option<Value> {
    let (narrow, bound, code) = cx.require_setcc(node.value())?;
    let [x] = cx.require_op(narrow, Truncate)?;
    cx.require_constant(bound)?;
    let flags = cx[narrow].flags;
    let extension = match () {
        _ if flags.contains(Flags::NUW) && !code.is_signed() => ZeroExtend,
        _ if flags.contains(Flags::NSW) => SignExtend,
        _ => return refuse!("{} has neither `nuw` nor `nsw` to suit {}", narrow, code),
    };
    let bound = cx.node(extension, x.ty, &[bound]);
    Some(cx.setcc(x, bound, code))
}

fn float_extreme(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::{Oge, Ogt, Ole, Olt, Uge, Ugt, Ule, Ult};
    let ((x, bound, code), (y, other_bound, other_code)) =
        (cx.require_setcc(node[0])?, cx.require_setcc(node[1])?);
    node.operands.iter().try_for_each(|&test| cx.require_one_use(test))?;
    let is_alike = x.ty.is_float() && (bound, code) == (other_bound, other_code);
    require!(
        is_alike,
        "{} and {} [compare|do not compare] floats alike with one value",
        node[0],
        node[1]
    )?;
    let opcode = match (node.opcode, code) {
        (Or, Olt | Ole) | (And, Ugt | Uge) => FMinimumNum,
        (Or, Ogt | Oge) | (And, Ult | Ule) => FMaximumNum,
        _ => return refuse!("with {}, a NaN would change the answer", code),
    };
    cx.require_legal(opcode, x.ty)?;
    let extreme = cx.binary(opcode, x, y);
    Some(cx.setcc(extreme, bound, code))
}
