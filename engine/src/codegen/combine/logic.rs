//! And, or and xor.

use super::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value, low_mask};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "absorb",
            "One operand appears on both sides, so part of the expression has no effect.",
        )
        .formula("(and x, (or x, y)) -> x; (xor (xor x, y), x) -> y")
        .llvm("DAGCombiner::visitAND"),
        on: &[And, Or, Xor],
        apply: absorb,
    },
    Rewrite {
        rule: Rule::new("invert-compare", "The opposite of a comparison is another comparison.")
            .formula("(xor (setlt x, y), -1) -> (setge x, y)")
            .llvm("DAGCombiner::visitXOR"),
        on: &[Xor],
        apply: |cx, node| {
            let test = cx.require_not(node.value())?;
            let (x, y, code) = cx.require_setcc(test)?;
            let inverse = code.inverse(x.ty.is_integer());
            let is_offered = cx.env.legality.cond_code_action(inverse, x.ty) == Action::Legal;
            require!(
                is_offered || !cx.operations_are_legal(),
                "{} [can|cannot] be tested",
                inverse
            )?;
            Some(cx.setcc(x, y, inverse))
        },
    },
    Rewrite {
        rule: Rule::new(
            "push-not-inward",
            "By De Morgan's law the not reaches a comparison or a constant, which absorbs it.",
        )
        .formula("(not (and x, y)) -> (or (not x), (not y))")
        .llvm("DAGCombiner::visitXOR"),
        on: &[Xor],
        apply: |cx, node| {
            let inner = cx.require_not(node.value())?;
            let dual = if cx.require_one_of(inner, &[And, Or])? == And { Or } else { And };
            let operands = cx.require_sole::<2>(inner, cx.opcode(inner))?;
            let absorbs = |&x: &Value| cx.is_constant(x) || cx.as_sole::<3>(x, SetCc).is_some();
            require!(operands.iter().any(absorbs), "[an|no] operand of {} absorbs a not", inner)?;
            let [x, y] = operands.map(|x| cx.not(x));
            Some(cx.binary(dual, x, y))
        },
    },
    Rewrite {
        rule: Rule::new("complement-of-sum", "~x is -x - 1, so ~(-x) is x - 1 and ~(x - 1) is -x.")
            .formula("(not (sub 0, x)) -> (add x, -1); (not (add x, -1)) -> (sub 0, x)")
            .llvm("DAGCombiner::visitXOR"),
        on: &[Xor],
        apply: |cx, node| {
            let inner = cx.require_not(node.value())?;
            if let Some(x) = cx.as_negation(inner) {
                return Some(cx.binary_imm(Add, x, -1));
            }
            let [x, term] = cx.require_op(inner, Add)?;
            require!(cx.is_all_ones(term), "the term {} [is|is not] -1", term)?;
            Some(cx.negate(x))
        },
    },
    Rewrite {
        rule: Rule::new("merge-compares", "One comparison answers for both.")
            .formula("(and (seteq x, 0), (seteq y, 0)) -> (seteq (or x, y), 0)")
            .llvm("DAGCombiner::foldLogicOfSetCCs"),
        on: &[And, Or],
        apply: merge_compares,
    },
    Rewrite {
        rule: Rule::new(
            "logic-first",
            "Both operands pass through the same operation, so it is done once, afterwards.",
        )
        .formula("(and (op x), (op y)) -> (op (and x, y))")
        .llvm("DAGCombiner::hoistLogicOpWithSameOpcodeHands"),
        on: &[And, Or, Xor],
        apply: logic_first,
    },
    Rewrite {
        rule: Rule::new("merge-masks", "Two masks of one value are one mask.")
            .formula("(or (and x, m), (and x, n)) -> (and x, (or m, n))")
            .llvm("DAGCombiner::visitORLike"),
        on: &[Or],
        apply: |cx, node| {
            let ([x, first], [y, second]) =
                (cx.require_op(node[0], And)?, cx.require_op(node[1], And)?);
            cx.require_same(x, y)?;
            first_of([0, 1], |side| cx.require_one_use(node[side]))?;
            let mask = cx.binary(Or, first, second);
            Some(cx.binary(And, x, mask))
        },
    },
    Rewrite {
        rule: Rule::new(
            "mask-is-zero-extension",
            "Masking off the bits that an extension added is a zero extension.",
        )
        .formula("(and (any_extend x), mask) -> (zero_extend x)")
        .llvm("DAGCombiner::visitAND"),
        on: &[And],
        apply: |cx, node| {
            if cx.require_one_of(node[0], &[AnyExtend, SignExtend])? == SignExtend {
                cx.require_one_use(node[0])?;
            }
            let (x, mask) = (cx[node[0]][0], cx.require_uint(node[1])?);
            require!(
                mask <= low_mask(x.ty.element_bits()) && cx.known_bits(x).max() & !mask == 0,
                "the mask [clears just|does not clear just] the bits above {}",
                x
            )?;
            Some(cx.node(ZeroExtend, node.ty(), &[x]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "rotate",
            "Shifts in opposite directions that add up to the width are a rotate or a funnel \
             shift.",
        )
        .formula(
            "(or (shl x, n), (srl x, bits - n)) -> (rotl x, n) or (rotr x, bits - n); (or (shl \
             x, n), (srl y, bits - n)) -> (fshl x, y, n) or (fshr x, y, bits - n)",
        )
        .llvm("DAGCombiner::MatchRotate"),
        on: &[Or, Add],
        apply: rotate,
    },
    Rewrite {
        rule: Rule::new(
            "test-two-for-nan",
            "One comparison can ask whether either of two floats is a NaN.",
        )
        .formula("(and (seto x, x), (seto y, y)) -> (seto x, y)")
        .llvm("DAGCombiner::foldLogicOfSetCCs"),
        on: &[And, Or],
        apply: two_for_nan,
    },
    Rewrite {
        rule: Rule::new(
            "compare-extreme",
            "Two values are compared with one bound, so only the larger or the smaller matters.",
        )
        .formula(
            "(and (setlt x, z), (setlt y, z)) -> (setlt (smax x, y), z), likewise smin, umin, umax",
        )
        .llvm("foldAndOrOfSETCC"),
        on: &[And, Or],
        apply: compare_extreme,
    },
];

fn absorb(cx: &mut Context, node: &Node) -> Option<Value> {
    first_of(both_orders(node), |(inner, x)| {
        if cx.as_not(inner) == Some(x) {
            return Some(cx.int(if node.opcode == And { 0 } else { -1 }, node.ty()));
        }
        let opcode = cx.require_one_of(inner, &[And, Or, Xor])?;
        let (first, second) = (cx[inner][0], cx[inner][1]);
        let complement = |value| cx.as_not(value) == Some(x);
        if (node.opcode, opcode) == (Or, And) && (complement(first) || complement(second)) {
            let rest = if complement(first) { second } else { first };
            return Some(cx.binary(Or, rest, x));
        }
        require!(first == x || second == x, "{} [is|is not] an operand of {}", x, inner)?;
        let other = if first == x { second } else { first };
        match (node.opcode, opcode) {
            (And, And) | (Or, Or) => Some(inner),
            (And, Or) | (Or, And) => Some(x),
            (Xor, Xor) => Some(other),
            (Or, Xor) => Some(cx.binary(Or, other, x)),
            (Xor, And) if cx.has_one_use(inner) && !cx.is_constant(x) => {
                let cleared = cx.not(other);
                Some(cx.binary(And, cleared, x))
            }
            _ => refuse!("nothing of {} drops out under {}", inner, node.opcode),
        }
    })
}

fn merge_compares(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::{Eq, Gt, Lt, Ne};
    let ((x, a, first), (y, b, second)) = (cx.require_setcc(node[0])?, cx.require_setcc(node[1])?);
    let is_and = node.opcode == And;
    let second = if (y, b) == (a, x) { second.swapped() } else { second };
    if (y, b) == (x, a) || (y, b) == (a, x) {
        let code = first.join(second, is_and, x.ty.is_integer());
        let code = require!(code, "[one|no] relation joins {} and {}", first, second)?;
        return Some(cx.setcc(x, a, code));
    }
    let is_alike = first == second && a == b && !x.ty.is_float();
    require!(is_alike, "{} and {} [make|do not make] the same test of integers", node[0], node[1])?;
    // Whether any or all bits, or the sign bits, are set can be asked of the two values at once.
    let join = match (first, cx.require_int(a)?, is_and) {
        (Eq, 0, true) | (Ne, 0, false) | (Gt, -1, true) | (Lt, 0, false) => Or,
        (Eq, -1, true) | (Ne, -1, false) | (Lt, 0, true) | (Gt, -1, false) => And,
        _ => return refuse!("the test is not one for zero, all ones or the sign"),
    };
    let both = cx.binary(join, x, y);
    Some(cx.setcc(both, a, first))
}

fn logic_first(cx: &mut Context, node: &Node) -> Option<Value> {
    let (left, right) = (cx[node[0]].clone(), cx[node[1]].clone());
    let sole_uses = node.operands.iter().filter(|&&operand| cx.has_one_use(operand)).count();
    let is_alike =
        left.opcode == right.opcode && !left.operands.is_empty() && left[0].ty == right[0].ty;
    require!(is_alike, "{} and {} [come|do not come] from the same operation", left, right)?;
    let (source, target) = (left[0].ty, cx.env.target);
    let gains = match left.opcode {
        SignExtend | ZeroExtend | AnyExtend => {
            sole_uses > 0 && (!cx.types_are_legal() || cx.env.is_legal(node.opcode, source))
        }
        Truncate => {
            sole_uses > 0
                && cx.env.is_legal(node.opcode, source)
                && !target.is_truncate_free(source, node.ty())
        }
        Shl | Srl | Sra | And => sole_uses == 2 && left[1] == right[1],
        Bswap => sole_uses == 2,
        Bitcast => {
            source.is_scalar_integer() && !cx.operations_are_legal() && cx.env.is_type_legal(source)
        }
        _ => false,
    };
    require!(gains, "doing {} afterwards saves [an|no] instruction", left.opcode)?;
    let inner = cx.binary(node.opcode, left[0], right[0]);
    let operands: Vec<Value> =
        std::iter::once(inner).chain(left.operands[1..].iter().copied()).collect();
    Some(cx.node(left.opcode, node.ty(), &operands))
}

fn rotate(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, bits) = (node.ty(), u128::from(node.ty().element_bits()));
    let ([high, left], [low, right]) = first_of(both_orders(node), |(x, y)| {
        Some((cx.require_op(x, Shl)?, cx.require_op(y, Srl)?))
    })?;
    // A masked amount can be zero on both sides, which only an `or` of one value gets right.
    let ignores_masks = high == low && node.opcode == Or && bits.is_power_of_two();
    let bare = |mut amount: Value| loop {
        match (cx.opcode(amount), cx.as_op_imm(amount, And)) {
            (ZeroExtend | Truncate, _) if cx[amount][0].ty.element_bits() >= 8 && bits <= 128 => {
                amount = cx[amount][0]
            }
            (_, Some((x, mask))) if ignores_masks && mask == bits - 1 => amount = x,
            _ => return amount,
        }
    };
    let is_rest_of = |rest: Value, amount: Value| match cx.as_op(bare(rest), Sub) {
        Some([whole, x]) => {
            bare(x) == bare(amount)
                && cx
                    .as_uint(whole)
                    .is_some_and(|whole| whole == bits || (ignores_masks && whole == 0))
        }
        None => cx
            .as_uint(rest)
            .zip(cx.as_uint(amount))
            .is_some_and(|(rest, amount)| rest.wrapping_add(amount) == bits),
    };
    let mut ways = [(Rotl, Fshl, left), (Rotr, Fshr, right)];
    if !is_rest_of(right, left) {
        let adds_up = is_rest_of(left, right);
        require!(
            adds_up,
            "the amounts {} and {} [add|are not known to add] up to {}",
            left,
            right,
            bits
        )?;
        ways.reverse();
    }
    let rotates = ways.iter().filter(|_| high == low).map(|&(rotate, _, amount)| (rotate, amount));
    let funnels = ways.iter().map(|&(_, funnel, amount)| (funnel, amount));
    let (opcode, amount) = first_of(rotates.chain(funnels), |way| {
        cx.require_legal_or_custom(way.0, ty).map(|()| way)
    })?;
    if matches!(opcode, Rotl | Rotr) {
        return Some(cx.binary(opcode, high, amount));
    }
    if ty.is_vector() {
        cx.require_legal(opcode, ty)?;
    }
    let amount = cx.zext_or_trunc(amount, ty);
    Some(cx.node(opcode, ty, &[high, low, amount]))
}

fn two_for_nan(cx: &mut Context, node: &Node) -> Option<Value> {
    let wanted = if node.opcode == And { CondCode::O } else { CondCode::Uo };
    let [x, y] = [node[0], node[1]].map(|test| {
        let (x, y, code) = cx.require_setcc(test)?;
        let tests_one = code == wanted && (x == y || cx.is_never_nan(y));
        require!(tests_one, "{} [is|is not] a {} of one value", test, wanted).map(|()| x)
    });
    let (x, y) = (x?, y?);
    cx.require_type(y, x.ty)?;
    Some(cx.setcc(x, y, wanted))
}

/// The operands of `node` as `x code bound` and `y code bound`.
pub fn shared_comparison(cx: &Context, node: &Node) -> Option<(Value, Value, Value, CondCode)> {
    let both_ways = |test: Value| {
        let (x, y, code) = cx.require_setcc(test)?;
        cx.require_one_use(test)?;
        Some([(x, y, code), (y, x, code.swapped())])
    };
    let (first, second) = (both_ways(node[0])?, both_ways(node[1])?);
    let shared = first.into_iter().find_map(|(x, bound, code)| {
        second
            .into_iter()
            .find(|it| (it.1, it.2) == (bound, code))
            .map(|(y, ..)| (x, y, bound, code))
    });
    require!(
        shared,
        "{} and {} [make|do not make] the same comparison with one value",
        node[0],
        node[1]
    )
}

fn compare_extreme(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::{Ge, Gt, Le, Lt, Uge, Ugt, Ule, Ult};
    let (x, y, bound, code) = shared_comparison(cx, node)?;
    require!(x.ty.is_integer(), "{} [is|is not] an integer", x)?;
    let [for_or, for_and] = match code {
        Lt | Le => [SMin, SMax],
        Gt | Ge => [SMax, SMin],
        Ult | Ule => [UMin, UMax],
        Ugt | Uge => [UMax, UMin],
        _ => return refuse!("{} does not order its operands", code),
    };
    let opcode = if node.opcode == And { for_and } else { for_or };
    cx.require_legal(opcode, x.ty)?;
    let extreme = cx.binary(opcode, x, y);
    Some(cx.setcc(extreme, bound, code))
}
