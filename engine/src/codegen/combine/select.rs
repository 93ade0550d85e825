//! Selects.

use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{CondCode, Flags, Node, Opcode, Opcode::*, Rule, Value, ValueType};

const SELECTS: &[Opcode] = &[Select, VSelect];

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("select-on-inverse", "Exchanging the arms saves inverting the condition.")
            .formula("(select (not f), x, y) -> (select f, y, x)")
            .llvm("DAGCombiner::visitSELECT"),
        on: SELECTS,
        apply: |cx, node| {
            let condition = cx.require_not(node[0])?;
            Some(cx.select(condition, node[2], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-flags",
            "A select between flags with a constant arm is an and or an or.",
        )
        .formula("(select f, g, 0) -> (and f, g); (select f, 1, g) -> (or f, g)")
        .llvm("foldBoolSelectToLogic"),
        on: SELECTS,
        apply: |cx, node| {
            let (condition, x, y) = (node[0], node[1], node[2]);
            cx.require_type(node.value(), condition.ty)?;
            let (opcode, inverts, other) = match (cx.as_uint(x), cx.as_uint(y)) {
                (Some(1), _) => (Or, false, y),
                (_, Some(0)) => (And, false, x),
                (Some(_), _) => (And, true, y),
                (_, Some(_)) => (Or, true, x),
                _ if x == condition => (Or, false, y),
                _ if y == condition => (And, false, x),
                _ => return refuse!("neither {} nor {} is a constant", x, y),
            };
            let condition = if inverts { cx.not(condition) } else { condition };
            Some(cx.binary(opcode, condition, other))
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-is-extension",
            "Selecting 1 or -1 against 0 is extending the condition.",
        )
        .formula("(select f, 1, 0) -> (zero_extend f); (select f, -1, 0) -> (sign_extend f)")
        .llvm("DAGCombiner::foldSelectOfConstants"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_operations_not_legalized()?;
            cx.require_scalar(node.value())?;
            require!(node.ty() != ValueType::I1, "{} [is wider than|is] a flag", node)?;
            let (condition, value) = match (cx.require_int(node[1])?, cx.require_int(node[2])?) {
                (value @ (1 | -1), 0) => (node[0], value),
                (0, value @ (1 | -1)) => (cx.not(node[0]), value),
                (x, y) => return refuse!("the arms are {} and {}, not 0 and 1 or -1", x, y),
            };
            Some(cx.node(if value == 1 { ZeroExtend } else { SignExtend }, node.ty(), &[condition]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-twice",
            "The inner select tests what the outer one has already decided.",
        )
        .formula("(select f, (select f, x, y), z) -> (select f, x, z)")
        .llvm("DAGCombiner::visitSELECT"),
        on: SELECTS,
        apply: |cx, node| {
            first_of([1, 2], |arm| {
                let inner = cx.require_op::<3>(node[arm], node.opcode)?;
                cx.require_same(inner[0], node[0])?;
                Some(cx.with_operand(node, arm, inner[arm]))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-is-min-max",
            "Selecting the smaller or larger of the compared values is a minimum or a maximum.",
        )
        .formula(
            "(select (setlt x, y), x, y) -> (smin x, y), likewise smax, umin, umax; (select \
             (setolt x, y), x, y) -> (fminnum x, y), likewise fmaxnum, fminnum_ieee, \
             fmaxnum_ieee",
        )
        .llvm("SelectionDAGBuilder::visitSelect"),
        on: SELECTS,
        apply: min_max,
    },
    Rewrite {
        rule: Rule::new(
            "select-is-magnitude",
            "Selecting -x where x is negative gives its magnitude.",
        )
        .formula("(select (setlt x, 0), (sub 0, x), x) -> (abs x)")
        .llvm("SelectionDAGBuilder::visitSelect"),
        on: SELECTS,
        apply: |cx, node| {
            let (x, bound, code) = cx.require_setcc(node[0])?;
            let (kept, negated) = match (code, cx.require_int(bound)?) {
                (CondCode::Gt, -1 | 0) => (node[1], node[2]),
                (CondCode::Lt, 0 | 1) => (node[2], node[1]),
                _ => return refuse!("{} does not test the sign of {}", node[0], x),
            };
            cx.require_same(kept, x)?;
            cx.require_same(cx.require_negation(negated)?, x)?;
            Some(cx.unary(Abs, x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-among-equals",
            "Where the two values are equal it does not matter which is taken.",
        )
        .formula("(select (seteq x, y), x, y) -> y")
        .llvm("DAGCombiner::SimplifySelectCC"),
        on: SELECTS,
        apply: |cx, node| {
            let (x, y, code) = cx.require_setcc(node[0])?;
            let is_equality = x.ty.is_integer() && code.is_equality();
            require!(is_equality, "{} [is|is not] an equality of integers", node[0])?;
            let is_between = [node[1], node[2]] == [x, y] || [node[1], node[2]] == [y, x];
            require!(is_between, "the arms [are|are not] {} and {}", x, y)?;
            Some(if code == CondCode::Eq { node[2] } else { node[1] })
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-guards-count",
            "The select supplies for zero what the full count gives anyway.",
        )
        .formula("(select (seteq x, 0), bits, (ctlz_zero_undef x)) -> (ctlz x), likewise cttz")
        .llvm("DAGCombiner::SimplifySelectCC"),
        on: &[Select],
        apply: |cx, node| {
            let (x, zero, code) = cx.require_setcc(node[0])?;
            require!(
                cx.is_zero(zero) && code.is_equality(),
                "{} [is|is not] a test for 0",
                node[0]
            )?;
            let (width, count) =
                if code == CondCode::Eq { (node[1], node[2]) } else { (node[2], node[1]) };
            let counts = [Ctlz, CtlzZeroUndef, Cttz, CttzZeroUndef];
            let full = match cx.require_one_of(count, &counts)? {
                Ctlz | CtlzZeroUndef => Ctlz,
                _ => Cttz,
            };
            cx.require_same(cx[count][0], x)?;
            let is_width = cx.require_uint(width)? == zero.ty.element_bits().into();
            require!(is_width, "the result for zero, {}, [is|is not] the width", width)?;
            Some(cx.unary(full, x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "compute-in-arms",
            "With constants in both arms of the select, the operation folds into them.",
        )
        .formula("(op (select f, c, d), e) -> (select f, (op c, e), (op d, e))")
        .llvm("DAGCombiner::foldBinOpIntoSelect"),
        on: &[
            Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, Srl, Sra, FAdd, FSub, FMul,
            FDiv,
        ],
        apply: |cx, node| {
            first_of([0, 1], |side| {
                let [condition, x, y] = cx.require_sole(node[side], Select)?;
                [x, y, node[1 - side]].into_iter().try_for_each(|it| cx.require_constant(it))?;
                let [x, y] = [x, y].map(|arm| cx.with_operand(node, side, arm));
                require!(cx.is_constant(x) && cx.is_constant(y), "the arms [fold|do not fold]")?;
                Some(cx.select(condition, x, y))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-by-one-bit",
            "Copying the tested bit into all places gives a mask, which selects without a \
             comparison.",
        )
        .formula("(select (seteq (and x, 2^n), 0), 0, y) -> (and (sra (shl x, top - n), top), y)")
        .llvm("DAGCombiner::SimplifySelectCC"),
        on: &[Select],
        apply: by_one_bit,
    },
    Rewrite {
        rule: Rule::new(
            "select-is-distance",
            "Subtracting the smaller value from the larger needs no comparison.",
        )
        .formula("(select (setgt x, y), (sub x, y), (sub y, x)) -> (sub (smax x, y), (smin x, y))")
        .llvm("DAGCombiner::foldSelectToABD"),
        on: &[Select],
        apply: distance,
    },
];

fn min_max(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, code) = cx.require_setcc(node[0])?;
    cx.require_type(x, node.ty())?;
    let (code, other) = match (node[1], node[2]) {
        (first, other) if first == x => (code, other),
        (other, second) if second == x => (code.inverse(x.ty.is_integer()), other),
        _ => return refuse!("neither arm of {} is {}, which is compared", node, x),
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
    let is_bound =
        other == y || read(y).and_then(neighbour).is_some_and(|bound| Some(bound) == read(other));
    require!(is_bound, "the other arm [is|is not] {}, which it is compared with", y)?;
    let choices: &[Opcode] = match code {
        _ if x.ty.is_float() => {
            let is_ordering = is_less != code.holds(Some(std::cmp::Ordering::Greater));
            require!(is_ordering, "{} [orders|does not order] its operands", code)?;
            let may_be_nan = !(cx.is_never_nan(x) && cx.is_never_nan(y));
            node.require_flags(if may_be_nan { Flags::NNAN | Flags::NSZ } else { Flags::NSZ })?;
            if is_less { &[FMinNumIeee, FMinNum] } else { &[FMaxNumIeee, FMaxNum] }
        }
        Lt | Le => &[SMin],
        Gt | Ge => &[SMax],
        Ult | Ule => &[UMin],
        Ugt | Uge => &[UMax],
        _ => return refuse!("{} does not order its operands", code),
    };
    let (part, _) = require!(cx.env.register_parts(x.ty), "[a|no] register holds {}", x.ty)?;
    let is_offered = |&opcode: &Opcode| {
        cx.env.is_legal_or_custom(opcode, part) || cx.env.is_legal_or_custom(opcode, part.element())
    };
    let is_only_for_selects = cx.users(node[0]).all(|user| SELECTS.contains(&user.opcode));
    require!(is_only_for_selects, "[only selects use|more than selects use] {}", node[0])?;
    let opcode = choices
        .iter()
        .copied()
        .find(is_offered)
        .filter(|_| part.element_bits() >= x.ty.element_bits());
    let opcode = require!(opcode, "the target [has|has no] {} on {}", choices[0], x.ty)?;
    Some(cx.binary(opcode, x, other))
}

fn by_one_bit(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_operations_not_legalized()?;
    let (tested, zero, code) = cx.require_setcc(node[0])?;
    require!(
        cx.is_zero(zero) && tested.ty.is_scalar_integer(),
        "{} [is|is not] a test against 0",
        node[0]
    )?;
    cx.require_type(tested, node.ty())?;
    let top = tested.ty.bits() - 1;
    let (x, bit, [kept, dropped]) = match code {
        CondCode::Lt => (tested, top, [node[1], node[2]]),
        CondCode::Eq => {
            let (x, mask) = cx.require_op_imm(tested, And)?;
            require!(mask.is_power_of_two(), "the mask has [one bit|several bits]")?;
            (x, mask.ilog2(), [node[2], node[1]])
        }
        _ => return refuse!("{} does not test one bit", node[0]),
    };
    require!(cx.is_zero(dropped), "the result for a clear bit, {}, [is|is not] 0", dropped)?;
    let mask = match cx.as_uint(kept).filter(|it| it.is_power_of_two() && code == CondCode::Lt) {
        Some(single) => cx.srl(x, top - single.ilog2()),
        None => {
            let raised = cx.shl(x, top - bit);
            cx.sra(raised, top)
        }
    };
    Some(cx.binary(And, mask, kept))
}

fn distance(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, code) = cx.require_setcc(node[0])?;
    let (larger, smaller) = match code {
        Gt | Ge | Ugt | Uge => (x, y),
        Lt | Le | Ult | Ule => (y, x),
        _ => return refuse!("{} does not order its operands", code),
    };
    let arms = (cx.require_op(node[1], Sub)?, cx.require_op(node[2], Sub)?);
    let fits = arms == ([larger, smaller], [smaller, larger]);
    require!(fits, "the arms [are|are not] the two differences of {} and {}", x, y)?;
    cx.require_scalar(x)?;
    let (wide, count) = require!(cx.env.register_parts(x.ty), "[a|no] register holds {}", x.ty)?;
    require!(count == 1, "{} takes [one register|several registers]", x.ty)?;
    let (extension, [max, min]) =
        if code.is_signed() { (SignExtend, [SMax, SMin]) } else { (ZeroExtend, [UMax, UMin]) };
    cx.require_legal(max, wide)?;
    let [x, y] = [x, y].map(|side| cx.resize(extension, side, wide));
    let (larger, smaller) = (cx.binary(max, x, y), cx.binary(min, x, y));
    let difference = cx.binary(Sub, larger, smaller);
    if wide == node.ty() {
        return Some(difference);
    }
    let narrow = cx.type_leaf(node.ty());
    let difference = cx.binary(AssertZext, difference, narrow);
    Some(cx.node(Truncate, node.ty(), &[difference]))
}
