//! Short sequences that source code often has, and their cheaper or more regular spellings.

use super::both_orders;
use crate::codegen::{Rewrite, first_of, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Flags, Node, Rule, Value};

/// How many users of a value are searched for one operation.
const MAX_USERS: usize = 32;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "subtract-without-borrow",
            "Every bit that may be set in x is set in the constant, so nothing is borrowed.",
        )
        .formula("(sub c, x) -> (xor x, c)")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub],
        apply: |cx, node| {
            let constant = cx.require_uint(node[0])?;
            let is_mask =
                constant & constant.wrapping_add(1) == 0 && node.flags.contains(Flags::NUW);
            let never_borrows = is_mask || cx.known_bits(node[1]).max() & !constant == 0;
            require!(
                never_borrows && node.ty().element_bits() <= 128,
                "{} [has|may lack] every bit of {}",
                constant,
                node[1]
            )?;
            Some(cx.binary(Xor, node[1], node[0]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "flip-before-masking",
            "Flipping the bits that a mask keeps is masking the complement.",
        )
        .formula("(xor (and x, c), c) -> (and (not x), c)")
        .llvm("DAGCombiner::visitXOR"),
        on: &[Xor],
        apply: |cx, node| {
            let [x, mask] = cx.require_sole(node[0], And)?;
            cx.require_constant(mask)?;
            cx.require_same(mask, node[1])?;
            let flipped = cx.not(x);
            Some(cx.binary(And, flipped, mask))
        },
    },
    Rewrite {
        rule: Rule::new("select-by-sign", "The sign, spread over a word, is already -1 or 0.")
            .formula("(select (setgt x, -1), c, -1) -> (or (sra x, top), c)")
            .llvm("foldSelectOfConstantsUsingSra"),
        on: &[Select],
        apply: |cx, node| {
            let (x, bound, code) = cx.require_setcc(node[0])?;
            cx.require_one_use(node[0])?;
            let is_test = x.ty.is_scalar_integer() && code == CondCode::Gt && cx.is_all_ones(bound);
            require!(is_test, "{} [asks|does not ask] whether {} is at least 0", node[0], x)?;
            cx.require_scalar(node.value())?;
            cx.require_uint(node[1])?;
            require!(cx.is_all_ones(node[2]), "a negative {} [gives|does not give] -1", x)?;
            let sign = cx.sra(x, x.ty.bits() - 1);
            let sign = cx.sext_or_trunc(sign, node.ty());
            Some(cx.binary(Or, sign, node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-back-while-narrow",
            "The second shift only refills what the first one emptied, so it needs no wider \
             type.",
        )
        .formula("(shl (zero_extend (srl x, n)), n) -> (zero_extend (shl (srl x, n), n))")
        .llvm("DAGCombiner::visitSHL"),
        on: &[Shl],
        apply: |cx, node| {
            let (wide, up) = cx.require_shift(node.value(), Shl)?;
            let [narrow] = cx.require_sole(wide, ZeroExtend)?;
            let (_, down) = cx.require_shift(narrow, Srl)?;
            require!(up == down, "the shifts are by {} and {}", down, up)?;
            let raised = cx.shl(narrow, up);
            Some(cx.node(ZeroExtend, node.ty(), &[raised]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "root-is-nan-anyway",
            "The square root of a negative number is NaN without being asked.",
        )
        .formula("(select (setolt x, 0), NaN, (fsqrt x)) -> (fsqrt x)")
        .llvm("DAGCombiner::SimplifySelectOps"),
        on: &[Select, VSelect],
        apply: |cx, node| {
            let [x] = cx.require_op(node[2], FSqrt)?;
            require!(cx.require_float(node[1])?.is_nan(), "{} [is|is not] NaN", node[1])?;
            let (tested, bound, code) = cx.require_setcc(node[0])?;
            cx.require_same(tested, x)?;
            require!(cx.require_float(bound)? == 0.0, "{} [is|is not] zero", bound)?;
            require!(!cx[node[2]].flags.contains(Flags::NNAN), "{} [lacks|has] `nnan`", node[2])?;
            match code {
                CondCode::Olt | CondCode::Ult | CondCode::Lt => Some(node[2]),
                _ => refuse!("{} does not ask whether {} is negative", code, x),
            }
        },
    },
    Rewrite {
        rule: Rule::new(
            "reuse-partial-result",
            "Another grouping of the three operands has an inner result that is computed \
             anyway.",
        )
        .formula("(op (op x, y), z), and elsewhere (op x, z) -> (op (op x, z), y)")
        .llvm("DAGCombiner::reassociateOps"),
        on: &[Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax],
        apply: |cx, node| {
            first_of(both_orders(node), |(inner, z)| {
                let [x, y] = cx.require_sole(inner, node.opcode)?;
                let are_variables =
                    [x, y, z].iter().all(|&it| !cx.is_constant(it)) && x != z && y != z;
                require!(are_variables, "the operands [are|are not] three different variables")?;
                let existing = |a: Value, b: Value| {
                    let is_it =
                        |user: &&Node| user.opcode == node.opcode && user.operands[..] == [a, b];
                    cx.users(a).take(MAX_USERS).find(is_it).map(Node::value)
                };
                let regrouped = |(kept, last): (Value, Value)| {
                    let partial = existing(kept, z)?;
                    existing(partial, last).is_none().then_some((partial, last))
                };
                let found = [(x, y), (y, x)].into_iter().find_map(regrouped);
                let (partial, last) =
                    require!(found, "{} [is|is not] joined with {} or {} elsewhere", z, x, y)?;
                Some(cx.binary(node.opcode, partial, last))
            })
        },
    },
];
