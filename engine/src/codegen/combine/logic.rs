//! And, or and xor.

use super::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Node, Opcode::*, Value, low_mask};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "absorb",
        &[And, Or, Xor],
        "One operand appears on both sides, so part of the expression has no effect.",
        absorb,
    ),
    Rewrite::new(
        "invert-compare",
        &[Xor],
        "The opposite of a comparison is another comparison.",
        |cx, node| {
            let test = cx.as_not(node.value())?;
            let (x, y, code) = cx.as_setcc(test)?;
            let inverse = code.inverse(x.ty.is_integer());
            let is_offered = cx.env.legality.cond_code_action(inverse, x.ty) == Action::Legal;
            (is_offered || !cx.operations_are_legal()).then(|| cx.setcc(x, y, inverse))
        },
    ),
    Rewrite::new(
        "push-not-inward",
        &[Xor],
        "By De Morgan's law the not reaches a comparison or a constant, which absorbs it.",
        |cx, node| {
            let inner = cx.as_not(node.value())?;
            let dual = if cx.opcode(inner) == And { Or } else { And };
            let operands = cx.as_sole::<2>(inner, And).or(cx.as_sole(inner, Or))?;
            let absorbs = |&x: &Value| cx.is_constant(x) || cx.as_sole::<3>(x, SetCc).is_some();
            let [x, y] = operands.iter().any(absorbs).then(|| operands.map(|x| cx.not(x)))?;
            Some(cx.binary(dual, x, y))
        },
    ),
    Rewrite::new(
        "complement-of-sum",
        &[Xor],
        "~x is -x - 1, so ~(-x) is x - 1 and ~(x - 1) is -x.",
        |cx, node| {
            let inner = cx.as_not(node.value())?;
            if let Some(x) = cx.as_negation(inner) {
                return Some(cx.binary_imm(Add, x, -1));
            }
            let [x, _] = cx.as_op(inner, Add).filter(|&[_, term]| cx.is_all_ones(term))?;
            Some(cx.negate(x))
        },
    ),
    Rewrite::new("merge-compares", &[And, Or], "One comparison answers for both.", merge_compares),
    Rewrite::new(
        "logic-first",
        &[And, Or, Xor],
        "Both operands pass through the same operation, so it is done once, afterwards.",
        logic_first,
    ),
    Rewrite::new("merge-masks", &[Or], "Two masks of one value are one mask.", |cx, node| {
        let ([x, first], [y, second]) = (cx.as_op(node[0], And)?, cx.as_op(node[1], And)?);
        if x != y || !(cx.has_one_use(node[0]) || cx.has_one_use(node[1])) {
            return None;
        }
        let mask = cx.binary(Or, first, second);
        Some(cx.binary(And, x, mask))
    }),
    Rewrite::new(
        "mask-is-zero-extension",
        &[And],
        "Masking off the bits that an extension added is a zero extension.",
        |cx, node| {
            let [x] = cx.as_op(node[0], AnyExtend).or(cx.as_sole(node[0], SignExtend))?;
            (cx.as_uint(node[1])? == low_mask(x.ty.element_bits()))
                .then(|| cx.node(ZeroExtend, node.ty(), &[x]))
        },
    ),
    Rewrite::new(
        "rotate",
        &[Or, Add],
        "Shifts in opposite directions that add up to the width are a rotate or a funnel shift.",
        rotate,
    ),
];

fn absorb(cx: &mut Context, node: &Node) -> Option<Value> {
    both_orders(node).into_iter().find_map(|(inner, x)| {
        if cx.as_not(inner) == Some(x) {
            return Some(cx.int(if node.opcode == And { 0 } else { -1 }, node.ty()));
        }
        let opcode = cx.opcode(inner);
        let (first, second) = match cx[inner].operands[..] {
            [first, second] if matches!(opcode, And | Or | Xor) => (first, second),
            _ => return None,
        };
        let complement = |value| cx.as_not(value) == Some(x);
        if (node.opcode, opcode) == (Or, And) && (complement(first) || complement(second)) {
            let rest = if complement(first) { second } else { first };
            return Some(cx.binary(Or, rest, x));
        }
        let other = if first == x { second } else { (second == x).then_some(first)? };
        match (node.opcode, opcode) {
            (And, And) | (Or, Or) => Some(inner),
            (And, Or) | (Or, And) => Some(x),
            (Xor, Xor) => Some(other),
            (Or, Xor) => Some(cx.binary(Or, other, x)),
            (Xor, And) if cx.has_one_use(inner) && !cx.is_constant(x) => {
                let cleared = cx.not(other);
                Some(cx.binary(And, cleared, x))
            }
            _ => None,
        }
    })
}

fn merge_compares(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::{Eq, Gt, Lt, Ne};
    let ((x, a, first), (y, b, second)) = (cx.as_setcc(node[0])?, cx.as_setcc(node[1])?);
    let is_and = node.opcode == And;
    let second = if (y, b) == (a, x) { second.swapped() } else { second };
    if (y, b) == (x, a) || (y, b) == (a, x) {
        let code = first.join(second, is_and, x.ty.is_integer())?;
        return Some(cx.setcc(x, a, code));
    }
    if first != second || a != b || x.ty.is_float() {
        return None;
    }
    // Whether any or all bits, or the sign bits, are set can be asked of the two values at once.
    let join = match (first, cx.as_int(a)?, is_and) {
        (Eq, 0, true) | (Ne, 0, false) | (Gt, -1, true) | (Lt, 0, false) => Or,
        (Eq, -1, true) | (Ne, -1, false) | (Lt, 0, true) | (Gt, -1, false) => And,
        _ => return None,
    };
    let both = cx.binary(join, x, y);
    Some(cx.setcc(both, a, first))
}

fn logic_first(cx: &mut Context, node: &Node) -> Option<Value> {
    let (left, right) = (cx[node[0]].clone(), cx[node[1]].clone());
    let sole_uses = node.operands.iter().filter(|&&operand| cx.has_one_use(operand)).count();
    if left.opcode != right.opcode || left.operands.is_empty() || left[0].ty != right[0].ty {
        return None;
    }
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
    let inner = gains.then(|| cx.binary(node.opcode, left[0], right[0]))?;
    let operands: Vec<Value> =
        std::iter::once(inner).chain(left.operands[1..].iter().copied()).collect();
    Some(cx.node(left.opcode, node.ty(), &operands))
}

fn rotate(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, bits) = (node.ty(), u128::from(node.ty().element_bits()));
    let ([high, left], [low, right]) = both_orders(node)
        .into_iter()
        .find_map(|(x, y)| Some((cx.as_op(x, Shl)?, cx.as_op(y, Srl)?)))?;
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
        is_rest_of(left, right).then(|| ways.reverse())?;
    }
    let rotates = ways.iter().filter(|_| high == low).map(|&(rotate, _, amount)| (rotate, amount));
    let funnels = ways.iter().map(|&(_, funnel, amount)| (funnel, amount));
    let (opcode, amount) =
        rotates.chain(funnels).find(|&(opcode, _)| cx.env.is_legal_or_custom(opcode, ty))?;
    if matches!(opcode, Rotl | Rotr) {
        return Some(cx.binary(opcode, high, amount));
    }
    let amount = cx.zext_or_trunc(amount, ty);
    Some(cx.node(opcode, ty, &[high, low, amount]))
}
