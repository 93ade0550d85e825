//! Sums, differences, products, minima and maxima.

use super::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Value, ValueType, low_mask, sign_bit};

const ASSOCIATIVE: &[Opcode] = &[Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax];

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "constant-on-the-right",
        &[
            Add, Mul, MulHs, MulHu, And, Or, Xor, SMin, SMax, UMin, UMax, FAdd, FMul, FMinNum,
            FMaxNum,
        ],
        "With constants always on the right, rules and patterns need look only there.",
        |cx, node| {
            (cx.is_constant(node[0]) && !cx.is_constant(node[1]))
                .then(|| cx.rebuild(node, &node.types, &node.operands))
        },
    ),
    Rewrite::new(
        "one-bit-arithmetic",
        &[Add, Sub, Mul, SMin, SMax, UMin, UMax],
        "On single bits, arithmetic is logic.",
        |cx, node| {
            let logic = match node.opcode {
                Add | Sub => Xor,
                Mul | UMin | SMax => And,
                _ => Or,
            };
            (node.ty().element() == ValueType::I1).then(|| cx.binary(logic, node[0], node[1]))
        },
    ),
    Rewrite::new(
        "subtract-constant",
        &[Sub],
        "x - c is x + -c, which more rules and patterns know.",
        |cx, node| {
            let negated = cx.is_constant(node[1]).then(|| cx.negate(node[1]))?;
            cx.is_constant(negated).then(|| cx.binary(Add, node[0], negated))
        },
    ),
    Rewrite::new(
        "gather-constants",
        ASSOCIATIVE,
        "Two constants under the same operation become one.",
        |cx, node| {
            let inner = &cx[node[0]];
            let is_same = inner.opcode == node.opcode || (node.opcode == Add && inner.opcode == Or);
            if !is_same || !cx.is_constant(inner[1]) || !cx.is_constant(node[1]) {
                return None;
            }
            if inner.opcode != node.opcode && !cx.acts_as_add(node[0]) {
                return None;
            }
            let (x, first, flags) = (inner[0], inner[1], kept_flags(node, inner));
            let constant = cx.binary(node.opcode, first, node[1]);
            cx.is_constant(constant)
                .then(|| cx.node_with(node.opcode, node.ty(), &[x, constant], flags))
        },
    ),
    Rewrite::new(
        "constant-outermost",
        ASSOCIATIVE,
        "A constant is moved to the last operation, where it may meet another or become an \
         address offset.",
        |cx, node| {
            both_orders(node).into_iter().find_map(|(inner, other)| {
                let [x, constant] = cx.as_sole(inner, node.opcode)?;
                if !cx.is_constant(constant) || cx.is_constant(x) || cx.is_constant(other) {
                    return None;
                }
                let flags = kept_flags(node, &cx[inner]);
                let first = cx.node_with(node.opcode, node.ty(), &[x, other], flags);
                Some(cx.node_with(node.opcode, node.ty(), &[first, constant], flags))
            })
        },
    ),
    Rewrite::new(
        "cancel-in-sum",
        &[Add],
        "A term that is subtracted and added again drops out.",
        |cx, node| {
            both_orders(node).into_iter().find_map(|(difference, other)| {
                let [x, y] = cx.as_op(difference, Sub)?;
                match cx.as_op(other, Sub) {
                    _ if y == other => Some(x),
                    _ if cx.is_zero(x) => Some(cx.binary(Sub, other, y)),
                    Some([z, last]) if z == y => Some(cx.binary(Sub, x, last)),
                    _ if cx.is_constant(x) && cx.is_constant(other) => {
                        let constant = cx.binary(Add, x, other);
                        Some(cx.binary(Sub, constant, y))
                    }
                    _ => None,
                }
            })
        },
    ),
    Rewrite::new(
        "cancel-in-difference",
        &[Sub],
        "A term that is added and subtracted again drops out.",
        cancel_in_difference,
    ),
    Rewrite::new(
        "constant-out-of-difference",
        &[Sub],
        "A constant is moved to the last operation, where it may meet another.",
        |cx, node| {
            let with_constant =
                |value| cx.as_sole(value, Add).filter(|&[_, constant]| cx.is_constant(constant));
            if let Some([x, constant]) = with_constant(node[0]) {
                let difference = cx.binary(Sub, x, node[1]);
                return Some(cx.binary(Add, difference, constant));
            }
            let [y, constant] = with_constant(node[1])?;
            let difference = cx.binary(Sub, node[0], y);
            Some(cx.binary(Sub, difference, constant))
        },
    ),
    Rewrite::new(
        "add-to-complement",
        &[Add],
        "~x is -x - 1, so ~x + c is (c - 1) - x.",
        |cx, node| {
            let x = cx.as_not(node[0]).filter(|_| cx.as_uint(node[1]) == Some(1))?;
            Some(cx.negate(x))
        },
    ),
    Rewrite::new(
        "add-shifted-negation",
        &[Add],
        "Adding a shifted -y is subtracting the shifted y.",
        |cx, node| {
            both_orders(node).into_iter().find_map(|(x, shifted)| {
                let [negated, amount] = cx.as_op(shifted, Shl)?;
                let y = cx.as_negation(negated)?;
                let shifted = cx.binary(Shl, y, amount);
                Some(cx.binary(Sub, x, shifted))
            })
        },
    ),
    Rewrite::new(
        "add-without-carries",
        &[Add],
        "The operands share no bit, so nothing carries and the sum is an or.",
        |cx, node| {
            cx.share_no_bits(node[0], node[1])
                .then(|| cx.node_with(Or, node.ty(), &node.operands, Flags::DISJOINT))
        },
    ),
    Rewrite::new(
        "multiply-by-shift",
        &[Mul],
        "Multiplying by a power of two is a shift.",
        |cx, node| {
            let factor = cx.as_int(node[1])?;
            let magnitude = factor.unsigned_abs();
            let flags =
                if factor > 0 { node.flags & (Flags::NUW | Flags::NSW) } else { Flags::empty() };
            let amount = magnitude.is_power_of_two().then(|| cx.shift_amount_type(node.ty()))?;
            let amount = cx.constant(magnitude.ilog2().into(), amount);
            let shifted = cx.node_with(Shl, node.ty(), &[node[0], amount], flags);
            let is_negative = factor < 0 && magnitude != sign_bit(node.ty().element_bits());
            Some(if is_negative { cx.negate(shifted) } else { shifted })
        },
    ),
    Rewrite::new(
        "multiply-shifted",
        &[Mul],
        "A shift of one factor can be applied to the other, or to the product.",
        |cx, node| {
            both_orders(node).into_iter().find_map(|(shifted, other)| {
                let [x, amount] =
                    cx.as_op(shifted, Shl).filter(|&[_, amount]| cx.is_constant(amount))?;
                if cx.is_constant(other) {
                    let factor = cx.binary(Shl, other, amount);
                    return Some(cx.binary(Mul, x, factor));
                }
                let product = cx.has_one_use(shifted).then(|| cx.binary(Mul, x, other))?;
                Some(cx.binary(Shl, product, amount))
            })
        },
    ),
    Rewrite::new(
        "distribute-constant-factor",
        &[Mul],
        "(x + c) * d is x * d + c * d, whose constant can fold further.",
        |cx, node| {
            let [x, term] = cx
                .as_sole(node[0], Add)
                .filter(|&[_, term]| cx.is_constant(term) && cx.is_constant(node[1]))?;
            let [product, term] = [x, term].map(|factor| cx.binary(Mul, factor, node[1]));
            Some(cx.binary(Add, product, term))
        },
    ),
    Rewrite::new(
        "high-product-by-shift",
        &[MulHu],
        "The high half of a product with 2^n is a shift right.",
        |cx, node| {
            let factor = cx.as_uint(node[1]).filter(|factor| factor.is_power_of_two())?;
            let bits = node.ty().element_bits();
            Some(if factor == 1 {
                cx.constant(0, node.ty())
            } else {
                cx.srl(node[0], bits - factor.ilog2())
            })
        },
    ),
    Rewrite::new(
        "drop-unused-result",
        &[UAddO, SAddO, USubO, SSubO, UMulO, SMulO, UMulLoHi, SMulLoHi],
        "Only one of the two results is used, and a simpler node gives it.",
        |cx, node| {
            let (plain, kept) = match node.opcode {
                UMulLoHi if !cx.is_used(node.value()) => (MulHu, 1),
                SMulLoHi if !cx.is_used(node.value()) => (MulHs, 1),
                _ if cx.is_used(node.result(1)) => return None,
                UAddO | SAddO => (Add, 0),
                USubO | SSubO => (Sub, 0),
                _ => (Mul, 0),
            };
            let mut results = [0, 1].map(|index| cx.undef(node.types[index]));
            results[kept] = cx.binary(plain, node[0], node[1]);
            Some(cx.merge(&results))
        },
    ),
    Rewrite::new(
        "never-overflows",
        &[UAddO, SAddO, USubO, SSubO],
        "These operands cannot overflow.",
        |cx, node| {
            let largest = low_mask(node.ty().element_bits());
            let sum = cx.known_bits(node[0]).max().checked_add(cx.known_bits(node[1]).max());
            let is_safe = cx.is_zero(node[1])
                || (node.opcode == UAddO && sum.is_some_and(|sum| sum <= largest));
            let plain = if matches!(node.opcode, UAddO | SAddO) { Add } else { Sub };
            let results = is_safe
                .then(|| [cx.binary(plain, node[0], node[1]), cx.boolean(false, node.types[1])])?;
            Some(cx.merge(&results))
        },
    ),
    Rewrite::new(
        "no-carry-in",
        &[UAddOCarry, USubOCarry],
        "The incoming carry is known to be clear.",
        |cx, node| {
            let plain = if node.opcode == UAddOCarry { UAddO } else { USubO };
            cx.is_zero(node[2]).then(|| cx.multi(plain, &node.types, &node.operands[..2]))
        },
    ),
    Rewrite::new(
        "saturating-difference",
        &[Sub],
        "max(x, y) - y and x - min(x, y) stop at zero.",
        |cx, node| {
            let beside = |pair: Option<[Value; 2]>, one: Value| match pair? {
                [x, other] | [other, x] if x == one => Some(other),
                _ => None,
            };
            let from_max = beside(cx.as_sole(node[0], UMax), node[1]).map(|x| (x, node[1]));
            let (x, y) =
                from_max.or(beside(cx.as_sole(node[1], UMin), node[0]).map(|y| (node[0], y)))?;
            cx.env.is_legal(USubSat, node.ty()).then(|| cx.binary(USubSat, x, y))
        },
    ),
    Rewrite::new(
        "magnitude-from-sign",
        &[Sub, Xor],
        "With s the sign of x, (x ^ s) - s and (x + s) ^ s are its magnitude.",
        |cx, node| {
            let inner = if node.opcode == Sub { Xor } else { Add };
            let orders = both_orders(node).into_iter().take(if node.opcode == Sub { 1 } else { 2 });
            let x = orders
                .filter_map(|(mixed, sign)| {
                    let (x, amount) = cx.as_shift(sign, Sra)?;
                    let operands = cx.as_op(mixed, inner)?;
                    (amount + 1 == x.ty.element_bits()
                        && (operands == [x, sign] || operands == [sign, x]))
                    .then_some(x)
                })
                .next()?;
            cx.env.is_legal_or_custom(Abs, node.ty()).then(|| cx.unary(Abs, x))
        },
    ),
    Rewrite::new(
        "magnitude-of-non-negative",
        &[Abs],
        "The operand is never negative.",
        |cx, node| cx.known_bits(node[0]).is_non_negative().then_some(node[0]),
    ),
    Rewrite::new(
        "bound-already-holds",
        &[UMin, UMax],
        "One operand is never above the other.",
        |cx, node| {
            let (small, large) = both_orders(node).into_iter().find(|&(x, y)| {
                x.ty.element_bits() <= 128 && cx.known_bits(x).max() <= cx.known_bits(y).one
            })?;
            Some(if node.opcode == UMin { small } else { large })
        },
    ),
];

/// No unsigned wrap survives regrouping a sum; no signed wrap does not.
fn kept_flags(outer: &Node, inner: &Node) -> Flags {
    let kept = match outer.opcode {
        Add => Flags::NUW,
        Or => Flags::DISJOINT,
        _ => Flags::empty(),
    };
    let inner = if inner.opcode == outer.opcode { inner.flags } else { Flags::NUW };
    outer.flags & inner & kept
}

fn cancel_in_difference(cx: &mut Context, node: &Node) -> Option<Value> {
    let (left, right) = (node[0], node[1]);
    if cx.is_all_ones(left) {
        return Some(cx.not(right));
    }
    match cx.as_op(left, Add) {
        Some([x, other] | [other, x]) if x == right => return Some(other),
        _ => {}
    }
    match cx.as_op(right, Add) {
        Some([x, other] | [other, x]) if x == left => return Some(cx.negate(other)),
        Some([x, constant]) if cx.is_constant(constant) && cx.is_constant(left) => {
            let constant = cx.binary(Sub, left, constant);
            return Some(cx.binary(Sub, constant, x));
        }
        _ => {}
    }
    let [x, y] = cx.as_op(right, Sub)?;
    if x == left {
        return Some(y);
    }
    if cx.is_zero(x) {
        return Some(cx.binary(Add, left, y));
    }
    let reversed = cx.has_one_use(right).then(|| cx.binary(Sub, y, x))?;
    Some(cx.binary(Add, left, reversed))
}
