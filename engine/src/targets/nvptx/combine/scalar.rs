use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Value, ValueType};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "clamp-is-min-max",
        &[Select, VSelect],
        "The select gives the constant for a NaN, which is just what PTX's min and max do.",
        clamp_is_min_max,
    ),
    Rewrite::new(
        "merge-by-xor",
        &[Or],
        "There is no and-not, so (x & m) | (y & ~m) is shorter as ((x ^ y) & m) ^ y.",
        merge_by_xor,
    ),
    Rewrite::new(
        "shift-back-one-side",
        &[Srl],
        "One side of the logic was only just shifted up this far, so only the other needs \
         shifting.",
        shift_back_one_side,
    ),
    Rewrite::new(
        "bfloat-to-integer",
        &[FpToSInt, FpToUInt],
        "This level converts only floats to integers, and a float holds any bfloat exactly.",
        |cx, node| {
            let lacks_cvt = node[0].ty == ValueType::BF16 && !cx.env.has("hasFullBF16Math");
            let single = lacks_cvt.then(|| cx.node(FpExtend, ValueType::F32, &[node[0]]))?;
            Some(cx.node(node.opcode, node.ty(), &[single]))
        },
    ),
];

fn clamp_is_min_max(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, bound, code) = cx.as_setcc(node[0]).filter(|_| cx.has_one_use(node[0]))?;
    let limit = cx.as_float(bound).filter(|limit| !limit.is_nan() && node.ty().is_float())?;
    let code = match (node[1], node[2]) {
        arms if arms == (x, bound) => code,
        arms if arms == (bound, x) => code.inverse(false),
        _ => return None,
    };
    // The comparison finds the two zeros equal, while min and max put -0 first.
    let opcode = match code {
        CondCode::Ogt | CondCode::Gt if limit != 0.0 || limit.is_sign_positive() => FMaximumNum,
        CondCode::Olt | CondCode::Lt if limit != 0.0 || limit.is_sign_negative() => FMinimumNum,
        CondCode::Oge | CondCode::Ge if limit != 0.0 => FMaximumNum,
        CondCode::Ole | CondCode::Le if limit != 0.0 => FMinimumNum,
        _ => return None,
    };
    cx.env.is_legal(opcode, x.ty).then(|| cx.binary(opcode, x, bound))
}

fn shift_back_one_side(cx: &mut Context, node: &Node) -> Option<Value> {
    let (logic, amount) =
        cx.as_shift(node.value(), Srl).filter(|&(logic, _)| cx.has_one_use(logic))?;
    let logic = Some(cx[logic].clone()).filter(|logic| matches!(logic.opcode, And | Or | Xor))?;
    let (other, low) = both_orders(&logic).into_iter().find_map(|(other, raised)| {
        let (low, up) = cx.as_shift(raised, Shl).filter(|_| cx.has_one_use(raised))?;
        (up == amount && cx.known_bits(low).leading_zeros() >= up).then_some((other, low))
    })?;
    let lowered = cx.srl(other, amount);
    Some(cx.binary(logic.opcode, lowered, low))
}

fn merge_by_xor(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, mask) = both_orders(node).into_iter().find_map(|(kept, others)| {
        let ([a, b], [c, d]) = (cx.as_sole(kept, And)?, cx.as_sole(others, And)?);
        let (mask, y) =
            cx.as_not(c).map(|mask| (mask, d)).or(cx.as_not(d).map(|mask| (mask, c)))?;
        let x = if a == mask { b } else { (b == mask).then_some(a)? };
        (!node.ty().is_vector() && node.ty().bits() > 1).then_some((x, y, mask))
    })?;
    let differing = cx.binary(Xor, x, y);
    let taken = cx.binary(And, differing, mask);
    Some(cx.binary(Xor, taken, y))
}
