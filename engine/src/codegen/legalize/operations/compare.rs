//! Expansions of comparisons and selects.

use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Node, Opcode::*, Value, ValueType};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "separate-compare",
        &[SelectCc],
        "The target compares in one instruction and selects in another.",
        |cx, node| {
            let code = cx.as_cond_code(node[4])?;
            let condition = cx.setcc(node[0], node[1], code);
            Some(cx.select(condition, node[2], node[3]))
        },
    ),
    Rewrite::new(
        "select-flags-by-logic",
        &[Select],
        "A select between flags is (c & x) | (!c & y).",
        |cx, node| {
            let otherwise = (node.ty() == ValueType::I1).then(|| cx.not(node[0]))?;
            let (x, y) = (cx.binary(And, node[0], node[1]), cx.binary(And, otherwise, node[2]));
            Some(cx.binary(Or, x, y))
        },
    ),
    Rewrite::new(
        "select-with-compare",
        &[Select],
        "The target's select does its own comparison.",
        |cx, node| {
            if !cx.env.is_legal_or_custom(SelectCc, node.ty()) {
                return None;
            }
            let no = cx.boolean(false, ValueType::I1);
            let (x, y, code) = cx.as_setcc(node[0]).unwrap_or((node[0], no, CondCode::Ne));
            let code = cx.cond_code_leaf(code);
            Some(cx.node(SelectCc, node.ty(), &[x, y, node[1], node[2], code]))
        },
    ),
    Rewrite::new(
        "select-by-halves",
        &[Select],
        "No select is this wide, so each half is selected.",
        |cx, node| {
            if node.ty().is_vector() || node.ty().bits() < 64 {
                return None;
            }
            let [x, y] = [node[1], node[2]].map(|arm| {
                let bits = cx.as_bits(arm);
                cx.halves(bits)
            });
            let [low, high] = [0, 1].map(|side| cx.select(node[0], x[side], y[side]));
            let whole = cx.pair(low, high);
            Some(cx.bitcast(whole, node.ty()))
        },
    ),
    Rewrite::new(
        "compare-flags-by-logic",
        &[SetCc],
        "Comparing two flags is logic on them.",
        compare_flags,
    ),
];

/// As a signed number, a set flag is -1 and so the smaller.
fn compare_flags(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, code) =
        cx.as_setcc(node.value()).filter(|(x, ..)| x.ty.element() == ValueType::I1)?;
    let (opcode, inverted, other) = match code {
        Ne => return Some(cx.binary(Xor, x, y)),
        Eq => (Xor, x, y),
        Ult | Gt => (And, x, y),
        Ugt | Lt => (And, y, x),
        Ule | Ge => (Or, x, y),
        _ => (Or, y, x),
    };
    let inverted = cx.not(inverted);
    Some(cx.binary(opcode, inverted, other))
}

/// A `setcc` whose code the target lacks, by exchanging its operands, by negating another, or by
/// testing for NaN apart.
pub(super) fn expand_cond_code(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, code) = cx.as_setcc(node.value())?;
    let is_offered = |cx: &Context, code| {
        matches!(cx.env.legality.cond_code_action(code, x.ty), Action::Legal | Action::Custom)
    };
    let mut equals = vec![code];
    if x.ty.is_float() && code == code.without_nans() {
        equals.extend([code.on_nan(false), code.on_nan(true)]);
    }
    for negates in [false, true] {
        for code in
            equals.iter().map(|&code| if negates { code.inverse(x.ty.is_integer()) } else { code })
        {
            // Made directly, as folding would put a constant back on the right.
            let (left, right, code) = match code {
                _ if is_offered(cx, code) => (x, y, code),
                _ if is_offered(cx, code.swapped()) => (y, x, code.swapped()),
                _ => continue,
            };
            let operands = [left, right, cx.cond_code_leaf(code)];
            let test = cx.multi(SetCc, &node.types, &operands);
            return Some(if negates { cx.not(test) } else { test });
        }
    }
    let (join, first, second) = match code {
        _ if x.ty.is_integer() => return None,
        CondCode::O => (And, (x, x, CondCode::Oeq), (y, y, CondCode::Oeq)),
        CondCode::Uo => (Or, (x, x, CondCode::Une), (y, y, CondCode::Une)),
        CondCode::One => (Or, (x, y, CondCode::Ogt), (x, y, CondCode::Olt)),
        _ if code == code.without_nans() => return None,
        _ if code.holds(None) => (Or, (x, y, code.without_nans()), (x, y, CondCode::Uo)),
        _ => (And, (x, y, code.without_nans()), (x, y, CondCode::O)),
    };
    let [first, second] = [first, second].map(|(x, y, code)| cx.setcc(x, y, code));
    Some(cx.binary(join, first, second))
}
