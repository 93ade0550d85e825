//! Comparisons.

use std::cmp::Ordering;

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::CondCode::{self, Eq, Ge, Gt, Le, Lt, Ne, Uge, Ugt, Ule, Ult};
use crate::dag::{Node, Opcode::*, Rule, Value, ValueType, low_mask, sign_bit, sign_extend};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "compare-decided",
            "What is known of the operands' bits settles the comparison.",
        )
        .formula("(setcc x, c) -> true or false")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: decided,
    },
    Rewrite {
        rule: Rule::new(
            "compare-flag",
            "A value that only spells out a flag is tested by testing the flag.",
        )
        .formula("(setne (zero_extend f), 0) -> f")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: compare_flag,
    },
    Rewrite {
        rule: Rule::new(
            "compare-strictly",
            "Comparisons with a constant are put in one form: strict, or an equality at the \
             ends of the range.",
        )
        .formula("(setge x, c) -> (setgt x, c - 1)")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (x, bound, code) = with_constant(cx, node)?;
            let bits = x.ty.element_bits();
            let (smallest, largest) = if code.is_signed() {
                (sign_bit(bits), sign_bit(bits) - 1)
            } else {
                (0, low_mask(bits))
            };
            let step = |by: i128| bound.wrapping_add_signed(by) & low_mask(bits);
            let (code, bound) = match code {
                Ge | Uge if bound != smallest => (if code == Ge { Gt } else { Ugt }, step(-1)),
                Le | Ule if bound != largest => (if code == Le { Lt } else { Ult }, step(1)),
                Lt | Ult if bound == largest => (Ne, bound),
                Gt | Ugt if bound == smallest => (Ne, bound),
                Lt | Ult if step(-1) == smallest => (Eq, smallest),
                Gt | Ugt if step(1) == largest => (Eq, largest),
                Ugt if bound == sign_bit(bits) - 1 => (Lt, 0),
                Ult if bound == sign_bit(bits) => (Gt, low_mask(bits)),
                _ => return refuse!("{} has that form already", node),
            };
            let bound = cx.constant(bound, x.ty);
            Some(cx.setcc(x, bound, code))
        },
    },
    Rewrite {
        rule: Rule::new(
            "compare-unextended",
            "The constant fits the narrow type, so the value need not be extended.",
        )
        .formula("(setcc (zero_extend x), c) -> (setcc x, c)")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (wide, bound, code) = with_constant(cx, node)?;
            let extensions = [ZeroExtend, SignExtend];
            cx.require_one_of(wide, &extensions[..1 + usize::from(code.is_equality())])?;
            let x = cx[wide][0];
            let bits = x.ty.element_bits();
            let fits = match cx.opcode(wide) {
                ZeroExtend => bound <= low_mask(bits) && !code.is_signed(),
                _ => sign_extend(bound, bits) == sign_extend(bound, wide.ty.element_bits()),
            };
            require!(
                fits && bits > 1,
                "the comparison [means|does not mean] the same on {}",
                x.ty
            )?;
            if cx.types_are_legal() {
                cx.require_legal(SetCc, x.ty)?;
            }
            let bound = cx.constant(bound, x.ty);
            Some(cx.setcc(x, bound, code))
        },
    },
    Rewrite {
        rule: Rule::new(
            "solve-equality",
            "The operation can be undone on the other side of the equality.",
        )
        .formula("(seteq (add x, c), d) -> (seteq x, d - c)")
        .llvm("TargetLowering::foldSetCCWithBinOp"),
        on: &[SetCc],
        apply: solve_equality,
    },
    Rewrite {
        rule: Rule::new(
            "test-for-nan",
            "A constant that is a number cannot make the comparison unordered.",
        )
        .formula("(setuo x, c) -> (setuo x, x)")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (x, y, code) = cx.require_setcc(node.value())?;
            require!(
                matches!(code, CondCode::O | CondCode::Uo),
                "{} [is|is not] a test for NaN",
                code
            )?;
            let number = cx.require_float(y)?;
            require!(x != y && !number.is_nan(), "{} [is|is not] a number other than {}", y, x)?;
            Some(cx.setcc(x, x, code))
        },
    },
    Rewrite {
        rule: Rule::new("compare-with-itself", "A float equals itself unless it is a NaN.")
            .formula("(setoeq x, x) -> (seto x, x)")
            .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (x, y, code) = cx.require_setcc(node.value())?;
            cx.require_same(x, y)?;
            require!(x.ty.is_float(), "{} [is|is not] a float", x)?;
            let (if_number, if_nan) = (code.holds(Some(Ordering::Equal)), code.holds(None));
            if if_number == if_nan || code == code.without_nans() {
                return Some(cx.boolean(if_number, node.ty()));
            }
            Some(cx.setcc(x, x, if if_nan { CondCode::Uo } else { CondCode::O }))
        },
    },
    Rewrite {
        rule: Rule::new("compare-negated", "Negating both sides turns the comparison round.")
            .formula("(setolt (fneg x), c) -> (setogt x, -c)")
            .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (left, right, code) = cx.require_setcc(node.value())?;
            let [x] = cx.require_op(left, FNeg)?;
            cx.require_constant(right)?;
            let negated = cx.unary(FNeg, right);
            Some(cx.setcc(x, negated, code.swapped()))
        },
    },
];

fn with_constant(cx: &Context, node: &Node) -> Option<(Value, u128, CondCode)> {
    let (x, y, code) = cx.require_setcc(node.value())?;
    Some((x, cx.require_uint(y)?, code))
}

fn decided(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, bound, code) = with_constant(cx, node)?;
    let known = cx.known_bits(x);
    // Flipping the sign bit turns signed order into unsigned order.
    let flip = if code.is_signed() { sign_bit(known.width) } else { 0 };
    let open_sign = flip & !(known.zero | known.one);
    let (least, most) = ((known.one ^ flip) & !open_sign, (known.max() ^ flip) | open_sign);
    let may_equal = bound & known.zero == 0 && known.one & !bound == 0;
    let outcomes = [
        (Ordering::Less, least < bound ^ flip),
        (Ordering::Equal, may_equal),
        (Ordering::Greater, most > bound ^ flip),
    ];
    let mut answers =
        outcomes.into_iter().filter(|&(_, may)| may).map(|(order, _)| code.holds(Some(order)));
    let outcome = answers.next().filter(|&first| answers.all(|answer| answer == first));
    let first = require!(outcome, "the known bits of {} [settle it|leave it open]", x)?;
    Some(cx.boolean(first, node.ty()))
}

fn compare_flag(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, code) = cx.require_setcc(node.value())?;
    cx.require_constant(y)?;
    let spelled = cx[x].clone();
    let (flag, arms) = match spelled.opcode {
        _ if x.ty.element() == ValueType::I1 => (x, [1, 0].map(|value| cx.int(value, x.ty))),
        ZeroExtend | SignExtend if spelled[0].ty.element() == ValueType::I1 => {
            let set = if spelled.opcode == ZeroExtend { 1 } else { -1 };
            (spelled[0], [set, 0].map(|value| cx.int(value, x.ty)))
        }
        Select if !x.ty.is_vector() && cx.is_constant(spelled[1]) && cx.is_constant(spelled[2]) => {
            (spelled[0], [spelled[1], spelled[2]])
        }
        _ => return refuse!("{} is not a flag, an extended one or a choice of constants", x),
    };
    let [if_set, if_clear] = arms.map(|arm| cx.setcc(arm, y, code));
    Some(match (cx.require_uint(if_set)?, cx.require_uint(if_clear)?) {
        (1, 0) => flag,
        (0, 1) => cx.not(flag),
        _ => if_set,
    })
}

fn solve_equality(cx: &mut Context, node: &Node) -> Option<Value> {
    let (left, right, code) = cx.require_setcc(node.value())?;
    let is_equality = code.is_equality() && left.ty.is_integer();
    require!(is_equality, "{} [is|is not] an equality of integers", node)?;
    cx.require_one_of(left, &[Add, Sub, Xor, And])?;
    let operation = cx[left].clone();
    let (x, y) = (operation[0], operation[1]);
    let is_sole = cx.has_one_use(left);
    let (x, y, code) = match operation.opcode {
        Xor | Sub if cx.is_zero(right) => (x, y, code),
        Add if is_sole && cx.is_constant(y) && cx.is_constant(right) => {
            (x, cx.binary(Sub, right, y), code)
        }
        Xor if is_sole && cx.is_constant(y) && cx.is_constant(right) => {
            (x, cx.binary(Xor, right, y), code)
        }
        Sub if is_sole && cx.is_constant(x) && cx.is_constant(right) => {
            (y, cx.binary(Sub, x, right), code)
        }
        Add | Sub | Xor if x == right => (y, cx.constant(0, y.ty), code),
        And if y == right && cx.require_uint(y)?.is_power_of_two() => {
            (left, cx.constant(0, y.ty), code.inverse(true))
        }
        _ => return refuse!("{} cannot be undone on {} for free", left, right),
    };
    Some(cx.setcc(x, y, code))
}
