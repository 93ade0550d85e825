//! Sums, differences, products, minima and maxima.

use super::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Rule, Value, ValueType, low_mask, sign_bit};

const ASSOCIATIVE: &[Opcode] = &[Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax];

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "constant-on-the-right",
            "With constants always on the right, rules and patterns need look only there.",
        )
        .formula("(op c, x) -> (op x, c)")
        .llvm("SelectionDAG::canonicalizeCommutativeBinop"),
        on: &[
            Add, Mul, MulHs, MulHu, And, Or, Xor, SMin, SMax, UMin, UMax, FAdd, FMul, FMinNum,
            FMaxNum,
        ],
        apply: |cx, node| {
            cx.require_constant(node[0])?;
            require!(!cx.is_constant(node[1]), "{} [is not|is also] a constant", node[1])?;
            Some(cx.rebuild(node, &node.types, &node.operands))
        },
    },
    Rewrite {
        rule: Rule::new("one-bit-arithmetic", "On single bits, arithmetic is logic.")
            .formula("(add i1 x, y) -> (xor x, y); (mul i1 x, y) -> (and x, y)")
            .llvm("SelectionDAG::getNode"),
        on: &[Add, Sub, Mul, SMin, SMax, UMin, UMax],
        apply: |cx, node| {
            require!(node.ty().element() == ValueType::I1, "{} has type {}", node, node.ty())?;
            let logic = match node.opcode {
                Add | Sub => Xor,
                Mul | UMin | SMax => And,
                _ => Or,
            };
            Some(cx.binary(logic, node[0], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "subtract-constant",
            "x - c is x + -c, which more rules and patterns know.",
        )
        .formula("(sub x, c) -> (add x, -c)")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub],
        apply: |cx, node| {
            cx.require_constant(node[1])?;
            let negated = cx.negate(node[1]);
            cx.require_constant(negated)?;
            Some(cx.binary(Add, node[0], negated))
        },
    },
    Rewrite {
        rule: Rule::new("gather-constants", "Two constants under the same operation become one.")
            .formula("(op (op x, c), d) -> (op x, (op c, d))")
            .llvm("DAGCombiner::reassociateOpsCommutative"),
        on: ASSOCIATIVE,
        apply: |cx, node| {
            let inner = &cx[node[0]];
            let is_disjoint_or = node.opcode == Add && inner.opcode == Or;
            cx.require_op::<2>(node[0], if is_disjoint_or { Or } else { node.opcode })?;
            cx.require_constant(inner[1])?;
            cx.require_constant(node[1])?;
            let carries = is_disjoint_or && !cx.acts_as_add(node[0]);
            require!(!carries, "{} [acts|may not act] as {}", node[0], node.opcode)?;
            let (x, first, flags) = (inner[0], inner[1], kept_flags(node, inner));
            let constant = cx.binary(node.opcode, first, node[1]);
            cx.require_constant(constant)?;
            Some(cx.node_with(node.opcode, node.ty(), &[x, constant], flags))
        },
    },
    Rewrite {
        rule: Rule::new(
            "constant-outermost",
            "A constant is moved to the last operation, where it may meet another or become an \
             address offset.",
        )
        .formula("(op (op x, c), y) -> (op (op x, y), c)")
        .llvm("DAGCombiner::reassociateOpsCommutative"),
        on: ASSOCIATIVE,
        apply: |cx, node| {
            first_of(both_orders(node), |(inner, other)| {
                let [x, constant] = cx.require_sole(inner, node.opcode)?;
                cx.require_constant(constant)?;
                let are_variables = !cx.is_constant(x) && !cx.is_constant(other);
                require!(are_variables, "[neither|one] of {} and {} is a constant", x, other)?;
                let flags = kept_flags(node, &cx[inner]);
                let first = cx.node_with(node.opcode, node.ty(), &[x, other], flags);
                Some(cx.node_with(node.opcode, node.ty(), &[first, constant], flags))
            })
        },
    },
    Rewrite {
        rule: Rule::new("cancel-in-sum", "A term that is subtracted and added again drops out.")
            .formula("(add (sub x, y), y) -> x; (add (sub 0, y), x) -> (sub x, y)")
            .llvm("DAGCombiner::visitADDLike"),
        on: &[Add],
        apply: |cx, node| {
            first_of(both_orders(node), |(difference, other)| {
                let [x, y] = cx.require_op(difference, Sub)?;
                match cx.as_op(other, Sub) {
                    _ if y == other => Some(x),
                    _ if cx.is_zero(x) => Some(cx.binary(Sub, other, y)),
                    Some([z, last]) if z == y => Some(cx.binary(Sub, x, last)),
                    _ if cx.is_constant(x) && cx.is_constant(other) => {
                        let constant = cx.binary(Add, x, other);
                        Some(cx.binary(Sub, constant, y))
                    }
                    _ => refuse!("no term of {} cancels against {}", difference, other),
                }
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "cancel-in-difference",
            "A term that is added and subtracted again drops out.",
        )
        .formula("(sub (add x, y), y) -> x; (sub x, (sub x, y)) -> y")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub],
        apply: cancel_in_difference,
    },
    Rewrite {
        rule: Rule::new(
            "constant-out-of-difference",
            "A constant is moved to the last operation, where it may meet another.",
        )
        .formula("(sub (add x, c), y) -> (add (sub x, y), c)")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub],
        apply: |cx, node| {
            let (side, [x, constant]) = first_of([0, 1], |side| {
                let terms = cx.require_sole(node[side], Add)?;
                cx.require_constant(terms[1])?;
                Some((side, terms))
            })?;
            if side == 0 {
                let difference = cx.binary(Sub, x, node[1]);
                return Some(cx.binary(Add, difference, constant));
            }
            let difference = cx.binary(Sub, node[0], x);
            Some(cx.binary(Sub, difference, constant))
        },
    },
    Rewrite {
        rule: Rule::new("add-to-complement", "~x is -x - 1, so ~x + 1 is -x.")
            .formula("(add (xor x, -1), 1) -> (sub 0, x)")
            .llvm("DAGCombiner::visitADDLike"),
        on: &[Add],
        apply: |cx, node| {
            let x = cx.require_not(node[0])?;
            require!(cx.as_uint(node[1]) == Some(1), "the other term, {}, [is|is not] 1", node[1])?;
            Some(cx.negate(x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "add-shifted-negation",
            "Adding a shifted -y is subtracting the shifted y.",
        )
        .formula("(add x, (shl (sub 0, y), n)) -> (sub x, (shl y, n))")
        .llvm("DAGCombiner::visitADDLikeCommutative"),
        on: &[Add],
        apply: |cx, node| {
            first_of(both_orders(node), |(x, shifted)| {
                let [negated, amount] = cx.require_op(shifted, Shl)?;
                let y = cx.require_negation(negated)?;
                let shifted = cx.binary(Shl, y, amount);
                Some(cx.binary(Sub, x, shifted))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "add-without-carries",
            "The operands share no bit, so nothing carries and the sum is an or.",
        )
        .formula("(add x, y) -> (or disjoint x, y)")
        .llvm("DAGCombiner::visitADD"),
        on: &[Add],
        apply: |cx, node| {
            let are_disjoint = cx.share_no_bits(node[0], node[1]);
            require!(are_disjoint, "{} and {} [share no|may share a] bit", node[0], node[1])?;
            Some(cx.node_with(Or, node.ty(), &node.operands, Flags::DISJOINT))
        },
    },
    Rewrite {
        rule: Rule::new("multiply-by-shift", "Multiplying by a power of two is a shift.")
            .formula("(mul x, 2^n) -> (shl x, n)")
            .llvm("DAGCombiner::visitMUL"),
        on: &[Mul],
        apply: |cx, node| {
            let factor = cx.require_int(node[1])?;
            let magnitude = factor.unsigned_abs();
            require!(magnitude.is_power_of_two(), "{} [is|is not] a power of two", magnitude)?;
            let flags =
                if factor > 0 { node.flags & (Flags::NUW | Flags::NSW) } else { Flags::empty() };

            let amount_type = cx.shift_amount_type(node.ty());
            let amount = cx.constant(magnitude.ilog2().into(), amount_type);
            let shifted = cx.node_with(Shl, node.ty(), &[node[0], amount], flags);
            let is_negative = factor < 0 && magnitude != sign_bit(node.ty().element_bits());
            Some(if is_negative { cx.negate(shifted) } else { shifted })
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-shifted",
            "A shift of one factor can be applied to the other, or to the product.",
        )
        .formula("(mul (shl x, c), y) -> (shl (mul x, y), c)")
        .llvm("DAGCombiner::visitMUL"),
        on: &[Mul],
        apply: |cx, node| {
            first_of(both_orders(node), |(shifted, other)| {
                let [x, amount] = cx.require_op(shifted, Shl)?;
                cx.require_constant(amount)?;
                if cx.is_constant(other) {
                    let factor = cx.binary(Shl, other, amount);
                    return Some(cx.binary(Mul, x, factor));
                }
                cx.require_one_use(shifted)?;
                let product = cx.binary(Mul, x, other);
                Some(cx.binary(Shl, product, amount))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "distribute-constant-factor",
            "(x + c) * d is x * d + c * d, whose constant can fold further.",
        )
        .formula("(mul (add x, c), d) -> (add (mul x, d), c * d)")
        .llvm("DAGCombiner::visitMUL"),
        on: &[Mul],
        apply: |cx, node| {
            let [x, term] = cx.require_sole(node[0], Add)?;
            cx.require_constant(term)?;
            cx.require_constant(node[1])?;
            let [product, term] = [x, term].map(|factor| cx.binary(Mul, factor, node[1]));
            Some(cx.binary(Add, product, term))
        },
    },
    Rewrite {
        rule: Rule::new(
            "high-product-by-shift",
            "The high half of a product with 2^n is a shift right.",
        )
        .formula("(mulhu x, 2^n) -> (srl x, bits - n)")
        .llvm("DAGCombiner::visitMULHU"),
        on: &[MulHu],
        apply: |cx, node| {
            let factor = cx.require_uint(node[1])?;
            require!(factor.is_power_of_two(), "{} [is|is not] a power of two", factor)?;
            let bits = node.ty().element_bits();
            Some(if factor == 1 {
                cx.constant(0, node.ty())
            } else {
                cx.srl(node[0], bits - factor.ilog2())
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "drop-unused-result",
            "Only one of the two results is used, and a simpler node gives it.",
        )
        .formula("(uaddo x, y) -> (add x, y); (umul_lohi x, y) -> (mulhu x, y)")
        .llvm("DAGCombiner::SimplifyNodeWithTwoResults"),
        on: &[UAddO, SAddO, USubO, SSubO, UMulO, SMulO, UMulLoHi, SMulLoHi],
        apply: |cx, node| {
            let (plain, kept) = match node.opcode {
                UMulLoHi if !cx.is_used(node.value()) => (MulHu, 1),
                SMulLoHi if !cx.is_used(node.value()) => (MulHs, 1),
                _ if cx.is_used(node.result(1)) => {
                    return refuse!("the second result of {} is used", node);
                }
                UAddO | SAddO => (Add, 0),
                USubO | SSubO => (Sub, 0),
                _ => (Mul, 0),
            };
            let mut results = [0, 1].map(|index| cx.undef(node.types[index]));
            results[kept] = cx.binary(plain, node[0], node[1]);
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new("never-overflows", "These operands cannot overflow.")
            .formula("(uaddo x, y) -> (add x, y), 0")
            .llvm("DAGCombiner::visitADDO"),
        on: &[UAddO, SAddO, USubO, SSubO],
        apply: |cx, node| {
            let largest = low_mask(node.ty().element_bits());
            let sum = cx.known_bits(node[0]).max().checked_add(cx.known_bits(node[1]).max());
            let is_safe = cx.is_zero(node[1])
                || (node.opcode == UAddO && sum.is_some_and(|sum| sum <= largest));
            require!(is_safe, "{} [cannot|may] overflow", node)?;
            let plain = if matches!(node.opcode, UAddO | SAddO) { Add } else { Sub };
            let results = [cx.binary(plain, node[0], node[1]), cx.boolean(false, node.types[1])];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new("no-carry-in", "The incoming carry is known to be clear.")
            .formula("(uaddo_carry x, y, 0) -> (uaddo x, y)")
            .llvm("DAGCombiner::visitUADDO_CARRY"),
        on: &[UAddOCarry, USubOCarry],
        apply: |cx, node| {
            require!(cx.is_zero(node[2]), "the carry {} [is|is not] known to be clear", node[2])?;
            let plain = if node.opcode == UAddOCarry { UAddO } else { USubO };
            Some(cx.multi(plain, &node.types, &node.operands[..2]))
        },
    },
    Rewrite {
        rule: Rule::new("saturating-difference", "max(x, y) - y and x - min(x, y) stop at zero.")
            .formula("(sub (umax x, y), y) -> (usubsat x, y)")
            .llvm("DAGCombiner::foldSubToUSubSat"),
        on: &[Sub],
        apply: |cx, node| {
            let beside = |pair: Option<[Value; 2]>, one: Value| match pair? {
                [x, other] | [other, x] if x == one => Some(other),
                _ => None,
            };
            let from_max = beside(cx.as_sole(node[0], UMax), node[1]).map(|x| (x, node[1]));
            let from_min = beside(cx.as_sole(node[1], UMin), node[0]).map(|y| (node[0], y));
            let (x, y) = require!(from_max.or(from_min), "[one|neither] operand bounds the other")?;
            cx.require_legal(USubSat, node.ty())?;
            Some(cx.binary(USubSat, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "magnitude-from-sign",
            "With s the sign of x, (x ^ s) - s and (x + s) ^ s are its magnitude.",
        )
        .formula("(sub (xor x, (sra x, bits - 1)), (sra x, bits - 1)) -> (abs x)")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub, Xor],
        apply: |cx, node| {
            let inner = if node.opcode == Sub { Xor } else { Add };
            let orders = both_orders(node).into_iter().take(if node.opcode == Sub { 1 } else { 2 });
            let x = first_of(orders, |(mixed, sign)| {
                let (x, amount) = cx.require_shift(sign, Sra)?;
                let operands = cx.require_op(mixed, inner)?;
                require!(amount + 1 == x.ty.element_bits(), "{} [is|is not] a sign", sign)?;
                let is_mixed = operands == [x, sign] || operands == [sign, x];
                require!(is_mixed, "{} [joins|does not join] {} with its sign", mixed, x)?;
                Some(x)
            })?;
            cx.require_legal_or_custom(Abs, node.ty())?;
            Some(cx.unary(Abs, x))
        },
    },
    Rewrite {
        rule: Rule::new("magnitude-of-non-negative", "The operand is never negative.")
            .formula("(abs x) -> x")
            .llvm("DAGCombiner::visitABS"),
        on: &[Abs],
        apply: |cx, node| cx.require_non_negative(node[0]).map(|()| node[0]),
    },
    Rewrite {
        rule: Rule::new("bound-already-holds", "One operand is never above the other.")
            .formula("(umin x, y) -> x")
            .llvm("TargetLowering::SimplifyDemandedBits"),
        on: &[UMin, UMax],
        apply: |cx, node| {
            let ordered = both_orders(node).into_iter().find(|&(x, y)| {
                x.ty.element_bits() <= 128 && cx.known_bits(x).max() <= cx.known_bits(y).one
            });
            let (small, large) = require!(ordered, "[one|neither] operand is known to be smaller")?;
            Some(if node.opcode == UMin { small } else { large })
        },
    },
    Rewrite {
        rule: Rule::new(
            "constant-out-of-or",
            "An or without common bits is an addition, so its constant can be added last.",
        )
        .formula(
            "(add (or disjoint x, c), y) -> (add (add x, y), c); (or disjoint (add x, c), y) -> \
             (add (add x, y), c)",
        )
        .llvm("DAGCombiner::visitADDLike"),
        on: &[Add, Or],
        apply: constant_out_of_or,
    },
    Rewrite {
        rule: Rule::new("add-complement-and-one", "~y + 1 is -y.")
            .formula("(add (add x, (not y)), 1) -> (sub x, y)")
            .llvm("DAGCombiner::visitADDLike"),
        on: &[Add],
        apply: |cx, node| {
            let (sum, constant) = cx.require_op_imm(node.value(), Add)?;
            require!(constant == 1, "the constant [is|is not] 1")?;
            let [a, b] = cx.require_op(sum, Add)?;
            let (x, y) =
                first_of([(a, b), (b, a)], |(x, other)| Some((x, cx.require_not(other)?)))?;
            Some(cx.binary(Sub, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "average-by-logic",
            "The common bits of two numbers count fully in their average, and the others half.",
        )
        .formula(
            "(add (add (srl x, 1), (srl y, 1)), (and (and x, y), 1)) -> (add (and x, y), (srl \
             (xor x, y), 1))",
        )
        .llvm("DAGCombiner::foldAddToAvg"),
        on: &[Add],
        apply: average,
    },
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
    let [x, y] = require!(cx.as_op(right, Sub), "[a|no] term of {} cancels", node)?;
    if x == left {
        return Some(y);
    }
    if cx.is_zero(x) {
        return Some(cx.binary(Add, left, y));
    }
    cx.require_one_use(right)?;
    let reversed = cx.binary(Sub, y, x);
    Some(cx.binary(Add, left, reversed))
}

fn constant_out_of_or(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_operations_not_legalized()?;
    require!(cx.acts_as_add(node.value()), "{} [is|is not] a sum", node)?;
    let inner_opcode = if node.opcode == Add { Or } else { Add };
    let (x, y, constant) = first_of(both_orders(node), |(inner, y)| {
        let [x, constant] = cx.require_sole(inner, inner_opcode)?;
        cx.require_constant(constant)?;
        require!(cx.acts_as_add(inner), "{} [is|is not] a sum", inner)?;
        require!(!cx.is_constant(y), "{} [is not|is] a constant", y)?;
        Some((x, y, constant))
    })?;
    let is_one_register =
        cx.env.register_parts(node.ty().element()).is_some_and(|(_, count)| count == 1);
    require!(is_one_register, "adding in {} takes [no|a] carry", node.ty())?;
    let sum = cx.binary(Add, x, y);
    Some(cx.binary(Add, sum, constant))
}

fn average(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, shift) = first_of(both_orders(node), |(halves, carry)| {
        let [first, second] = cx.require_op(halves, Add)?;
        let shift = cx.require_one_of(first, &[Srl, Sra])?;
        let ((x, m), (y, n)) = (cx.require_shift(first, shift)?, cx.require_shift(second, shift)?);
        require!((m, n) == (1, 1), "{} and {} [are|are not] halves", first, second)?;
        let (both, mask) = cx.require_op_imm(carry, And)?;
        let factors = cx.require_op(both, And)?;
        let is_carry = mask == 1 && (factors == [x, y] || factors == [y, x]);
        require!(is_carry, "{} [is|is not] the carry of their low bits", carry)?;
        Some((x, y, shift))
    })?;
    let (common, differing) = (cx.binary(And, x, y), cx.binary(Xor, x, y));
    let half = cx.binary_imm(shift, differing, 1);
    Some(cx.binary(Add, common, half))
}
