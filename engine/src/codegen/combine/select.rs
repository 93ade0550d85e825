//! Selects.

use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Flags, Node, Opcode, Opcode::*, Value, ValueType};

const SELECTS: &[Opcode] = &[Select, VSelect];

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "select-on-inverse",
        SELECTS,
        "Exchanging the arms saves inverting the condition.",
        |cx, node| {
            let condition = cx.as_not(node[0])?;
            Some(cx.select(condition, node[2], node[1]))
        },
    ),
    Rewrite::new(
        "select-flags",
        SELECTS,
        "A select between flags with a constant arm is an and or an or.",
        |cx, node| {
            let (condition, x, y) = (node[0], node[1], node[2]);
            if node.ty() != condition.ty {
                return None;
            }
            let (opcode, inverts, other) = match (cx.as_uint(x), cx.as_uint(y)) {
                (Some(1), _) => (Or, false, y),
                (_, Some(0)) => (And, false, x),
                (Some(_), _) => (And, true, y),
                (_, Some(_)) => (Or, true, x),
                _ if x == condition => (Or, false, y),
                _ => (y == condition).then_some((And, false, x))?,
            };
            let condition = if inverts { cx.not(condition) } else { condition };
            Some(cx.binary(opcode, condition, other))
        },
    ),
    Rewrite::new(
        "select-is-extension",
        &[Select],
        "Selecting 1 or -1 against 0 is extending the condition.",
        |cx, node| {
            if cx.operations_are_legal() || node.ty().is_vector() || node.ty() == ValueType::I1 {
                return None;
            }
            let (condition, value) = match (cx.as_int(node[1])?, cx.as_int(node[2])?) {
                (value @ (1 | -1), 0) => (node[0], value),
                (0, value @ (1 | -1)) => (cx.not(node[0]), value),
                _ => return None,
            };
            Some(cx.node(if value == 1 { ZeroExtend } else { SignExtend }, node.ty(), &[condition]))
        },
    ),
    Rewrite::new(
        "select-twice",
        SELECTS,
        "The inner select tests what the outer one has already decided.",
        |cx, node| {
            [1, 2].into_iter().find_map(|arm| {
                let inner =
                    cx.as_op::<3>(node[arm], node.opcode).filter(|inner| inner[0] == node[0])?;
                Some(cx.with_operand(node, arm, inner[arm]))
            })
        },
    ),
    Rewrite::new(
        "select-is-min-max",
        SELECTS,
        "Selecting the smaller or larger of the compared values is a minimum or a maximum.",
        min_max,
    ),
    Rewrite::new(
        "select-is-magnitude",
        SELECTS,
        "Selecting -x where x is negative gives its magnitude.",
        |cx, node| {
            let (x, bound, code) = cx.as_setcc(node[0])?;
            let (kept, negated) = match (code, cx.as_int(bound)?) {
                (CondCode::Gt, -1 | 0) => (node[1], node[2]),
                (CondCode::Lt, 0 | 1) => (node[2], node[1]),
                _ => return None,
            };
            (kept == x && cx.as_negation(negated) == Some(x)).then(|| cx.unary(Abs, x))
        },
    ),
    Rewrite::new(
        "select-among-equals",
        SELECTS,
        "Where the two values are equal it does not matter which is taken.",
        |cx, node| {
            let (x, y, code) = cx
                .as_setcc(node[0])
                .filter(|&(x, _, code)| x.ty.is_integer() && code.is_equality())?;
            let is_between = [node[1], node[2]] == [x, y] || [node[1], node[2]] == [y, x];
            is_between.then(|| if code == CondCode::Eq { node[2] } else { node[1] })
        },
    ),
    Rewrite::new(
        "select-guards-count",
        &[Select],
        "The select supplies for zero what the full count gives anyway.",
        |cx, node| {
            let (x, zero, code) = cx
                .as_setcc(node[0])
                .filter(|&(_, zero, code)| cx.is_zero(zero) && code.is_equality())?;
            let (width, count) =
                if code == CondCode::Eq { (node[1], node[2]) } else { (node[2], node[1]) };
            let full = match cx.opcode(count) {
                Ctlz | CtlzZeroUndef => Ctlz,
                Cttz | CttzZeroUndef => Cttz,
                _ => return None,
            };
            (cx[count][0] == x && cx.as_uint(width)? == zero.ty.element_bits().into())
                .then(|| cx.unary(full, x))
        },
    ),
    Rewrite::new(
        "compute-in-arms",
        &[
            Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, Srl, Sra, FAdd, FSub, FMul,
            FDiv,
        ],
        "With constants in both arms of the select, the operation folds into them.",
        |cx, node| {
            [0, 1].into_iter().find_map(|side| {
                let [condition, x, y] = cx.as_sole(node[side], Select)?;
                if ![x, y, node[1 - side]].into_iter().all(|operand| cx.is_constant(operand)) {
                    return None;
                }
                let [x, y] = [x, y].map(|arm| cx.with_operand(node, side, arm));
                (cx.is_constant(x) && cx.is_constant(y)).then(|| cx.select(condition, x, y))
            })
        },
    ),
];

fn min_max(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, code) = cx.as_setcc(node[0]).filter(|(x, ..)| x.ty == node.ty())?;
    let (code, other) = match (node[1], node[2]) {
        (first, other) if first == x => (code, other),
        (other, second) if second == x => (code.inverse(x.ty.is_integer()), other),
        _ => return None,
    };
    // Now x is taken where `x code y` holds. Against a constant, the bound may be one off.
    let is_less = code.holds(Some(std::cmp::Ordering::Less));
    let is_strict = !code.holds(Some(std::cmp::Ordering::Equal));
    let neighbour = |bound: i128| {
        if is_less == is_strict { bound.checked_sub(1) } else { bound.checked_add(1) }
    };
    let read = |value| {
        if code.is_signed() { cx.as_int(value) } else { cx.as_uint(value).map(|bits| bits as i128) }
    };
    if other != y && read(y).and_then(neighbour).is_none_or(|bound| Some(bound) != read(other)) {
        return None;
    }
    let choices: &[Opcode] = match code {
        _ if x.ty.is_float() => {
            let is_ordering = is_less != code.holds(Some(std::cmp::Ordering::Greater));
            let has_no_nans =
                node.flags.contains(Flags::NNAN) || (cx.is_never_nan(x) && cx.is_never_nan(y));
            if !is_ordering || !has_no_nans || !node.flags.contains(Flags::NSZ) {
                return None;
            }
            if is_less { &[FMinNumIeee, FMinNum] } else { &[FMaxNumIeee, FMaxNum] }
        }
        Lt | Le => &[SMin],
        Gt | Ge => &[SMax],
        Ult | Ule => &[UMin],
        Ugt | Uge => &[UMax],
        _ => return None,
    };
    let (part, _) = cx.env.register_parts(x.ty)?;
    let is_offered = |&opcode: &Opcode| {
        cx.env.is_legal_or_custom(opcode, part) || cx.env.is_legal_or_custom(opcode, part.element())
    };
    let is_only_for_selects = cx.users(node[0]).all(|user| SELECTS.contains(&user.opcode));
    let opcode = choices
        .iter()
        .copied()
        .find(is_offered)
        .filter(|_| is_only_for_selects && part.element_bits() >= x.ty.element_bits())?;
    Some(cx.binary(opcode, x, other))
}
