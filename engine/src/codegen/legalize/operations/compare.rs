//! Expansions of comparisons and selects.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value, ValueType};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("select-flags-by-logic", "A select between flags is (c & x) | (!c & y).")
            .formula("(select f, g, h) -> (or (and f, g), (and (not f), h))")
            .llvm("NVPTXTargetLowering::LowerOperation"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_type(node.value(), ValueType::I1)?;
            let otherwise = cx.not(node[0]);
            let (x, y) = (cx.binary(And, node[0], node[1]), cx.binary(And, otherwise, node[2]));
            Some(cx.binary(Or, x, y))
        },
    },
    Rewrite {
        rule: Rule::new("select-with-compare", "The target's select does its own comparison.")
            .formula("(select (setcc a, b), x, y) -> (select_cc a, b, x, y)")
            .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_legal_or_custom(SelectCc, node.ty())?;
            let no = cx.boolean(false, ValueType::I1);
            let (x, y, code) = cx.as_setcc(node[0]).unwrap_or((node[0], no, CondCode::Ne));
            let code = cx.cond_code_leaf(code);
            Some(cx.node(SelectCc, node.ty(), &[x, y, node[1], node[2], code]))
        },
    },
    Rewrite {
        rule: Rule::new("select-by-halves", "No select is this wide, so each half is selected.")
            .formula(
                "(select f, x, y) -> (build_pair (select f, x.lo, y.lo), (select f, x.hi, y.hi))",
            )
            .llvm("SITargetLowering::LowerSELECT"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_scalar(node.value())?;
            require!(node.ty().bits() >= 64, "{} has [at least|under] 64 bits", node.ty())?;
            let [x, y] = [node[1], node[2]].map(|arm| {
                let bits = cx.as_bits(arm);
                cx.halves(bits)
            });
            let [low, high] = [0, 1].map(|side| cx.select(node[0], x[side], y[side]));
            let whole = cx.pair(low, high);
            Some(cx.bitcast(whole, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new("compare-flags-by-logic", "Comparing two flags is logic on them.")
            .formula("(setne f, g) -> (xor f, g)")
            .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: compare_flags,
    },
];

/// As a signed number, a set flag is -1 and so the smaller.
fn compare_flags(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, code) = cx.require_setcc(node.value())?;
    require!(x.ty.element() == ValueType::I1, "{} [is|is not] a flag", x)?;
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
    let (x, y, code) = cx.require_setcc(node.value())?;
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
        _ if x.ty.is_integer() => return refuse!("the target tests no form of {}", code),
        CondCode::O => (And, (x, x, CondCode::Oeq), (y, y, CondCode::Oeq)),
        CondCode::Uo => (Or, (x, x, CondCode::Une), (y, y, CondCode::Une)),
        CondCode::One => (Or, (x, y, CondCode::Ogt), (x, y, CondCode::Olt)),
        _ if code == code.without_nans() => return refuse!("the target tests no form of {}", code),
        _ if code.holds(None) => (Or, (x, y, code.without_nans()), (x, y, CondCode::Uo)),
        _ => (And, (x, y, code.without_nans()), (x, y, CondCode::O)),
    };
    let [first, second] = [first, second].map(|(x, y, code)| cx.setcc(x, y, code));
    Some(cx.binary(join, first, second))
}
