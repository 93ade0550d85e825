use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Rule, Value, ValueType};
use crate::patterns::contract::nvptx::Query;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "clamp-is-min-max",
            "The select gives the constant for a NaN, which is just what PTX's min and max do.",
        )
        .formula(
            "(select (setogt x, c), x, c) -> (fmaximumnum x, c); (select (setolt x, c), x, c) \
             -> (fminimumnum x, c)",
        )
        .llvm("DAGCombiner::combineMinNumMaxNum"),
        on: &[Select, VSelect],
        apply: clamp_is_min_max,
    },
    Rewrite {
        rule: Rule::new(
            "merge-by-xor",
            "There is no and-not, so (x & m) | (y & ~m) is shorter as ((x ^ y) & m) ^ y.",
        )
        .formula("(or (and x, m), (and y, (not m))) -> (xor (and (xor x, y), m), y)")
        .llvm("foldMaskedMerge"),
        on: &[Or],
        apply: merge_by_xor,
    },
    Rewrite {
        rule: Rule::new(
            "shift-back-one-side",
            "One side of the logic was only just shifted up this far, so only the other needs \
             shifting.",
        )
        .formula("(srl (or x, (shl y, n)), n) -> (or (srl x, n), y)")
        .llvm("DAGCombiner::visitSRL"),
        on: &[Srl],
        apply: shift_back_one_side,
    },
    Rewrite {
        rule: Rule::new(
            "bfloat-to-integer",
            "This level converts only floats to integers, and a float holds any bfloat exactly.",
        )
        .formula("(fp_to_sint bf16 x) -> (fp_to_sint (fp_extend x))")
        .llvm("NVPTXTargetLowering::LowerFP_TO_INT"),
        on: &[FpToSInt, FpToUInt],
        apply: |cx, node| {
            cx.require_type(node[0], ValueType::BF16)?;
            require!(!cx.env.has(Query::hasFullBF16Math), "this level [lacks|has] a cvt for it")?;
            let single = cx.node(FpExtend, ValueType::F32, &[node[0]]);
            Some(cx.node(node.opcode, node.ty(), &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "distance-while-narrow",
            "The distance between two narrow integers is the larger less the smaller, which \
             cannot overflow.",
        )
        .formula(
            "(abs (sub (zero_extend x), (zero_extend y))) -> (zero_extend (sub (umax x, y), \
             (umin x, y)))",
        )
        .llvm("DAGCombiner::foldABSToABD"),
        on: &[Abs],
        apply: distance_while_narrow,
    },
];

fn clamp_is_min_max(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, bound, code) = cx.require_setcc(node[0])?;
    cx.require_one_use(node[0])?;
    let limit = cx.require_float(bound)?;
    require!(!limit.is_nan(), "the bound is [a number|NaN]")?;
    let code = match (node[1], node[2]) {
        arms if arms == (x, bound) => code,
        arms if arms == (bound, x) => code.inverse(false),
        _ => return refuse!("the arms are not {} and {}", x, bound),
    };
    // The comparison finds the two zeros equal, while min and max put -0 first.
    let opcode = match code {
        CondCode::Ogt | CondCode::Gt if limit != 0.0 || limit.is_sign_positive() => FMaximumNum,
        CondCode::Olt | CondCode::Lt if limit != 0.0 || limit.is_sign_negative() => FMinimumNum,
        CondCode::Oge | CondCode::Ge if limit != 0.0 => FMaximumNum,
        CondCode::Ole | CondCode::Le if limit != 0.0 => FMinimumNum,
        _ => return refuse!("with {}, min or max would differ for a NaN or a zero", code),
    };
    cx.require_legal(opcode, x.ty)?;
    Some(cx.binary(opcode, x, bound))
}

fn shift_back_one_side(cx: &mut Context, node: &Node) -> Option<Value> {
    let (logic, amount) = cx.require_shift(node.value(), Srl)?;
    cx.require_one_of(logic, &[And, Or, Xor])?;
    cx.require_one_use(logic)?;
    let logic = cx[logic].clone();
    let (other, low) = first_of(both_orders(&logic), |(other, raised)| {
        let (low, up) = cx.require_shift(raised, Shl)?;
        cx.require_one_use(raised)?;
        require!(up == amount, "the shifts are by {} and {}", up, amount)?;
        require!(cx.known_bits(low).leading_zeros() >= up, "{} [loses no|may lose] bits", raised)?;
        Some((other, low))
    })?;
    let lowered = cx.srl(other, amount);
    Some(cx.binary(logic.opcode, lowered, low))
}

fn merge_by_xor(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, mask) = first_of(both_orders(node), |(kept, others)| {
        let ([a, b], [c, d]) = (cx.require_sole(kept, And)?, cx.require_sole(others, And)?);
        let (mask, y) =
            first_of([(c, d), (d, c)], |(inverse, y)| Some((cx.require_not(inverse)?, y)))?;
        require!(a == mask || b == mask, "{} [is|is not] masked by {}", kept, mask)?;
        cx.require_scalar(node.value())?;
        require!(node.ty().bits() > 1, "{} [is wider than|is] a flag", node)?;
        Some((if a == mask { b } else { a }, y, mask))
    })?;
    let differing = cx.binary(Xor, x, y);
    let taken = cx.binary(And, differing, mask);
    Some(cx.binary(Xor, taken, y))
}

fn distance_while_narrow(cx: &mut Context, node: &Node) -> Option<Value> {
    let [left, right] = cx.require_op(node[0], Sub)?;
    let extension = cx.require_one_of(left, &[ZeroExtend, SignExtend])?;
    let ([x], [y]) = (cx.require_op(left, extension)?, cx.require_op(right, extension)?);
    cx.require_width(x, 8..=32)?;
    cx.require_type(y, x.ty)?;
    let ty = ValueType::int(x.ty.bits().next_power_of_two().max(16));
    require!(ty.bits() < node.ty().bits(), "{} [is|is not] narrower than {}", ty, node.ty())?;
    let [x, y] = [x, y].map(|side| cx.resize(extension, side, ty));
    let bounds = if extension == SignExtend { [SMax, SMin] } else { [UMax, UMin] };
    let [larger, smaller] = bounds.map(|bound| cx.binary(bound, x, y));
    let distance = cx.binary(Sub, larger, smaller);
    Some(cx.node(ZeroExtend, node.ty(), &[distance]))
}
