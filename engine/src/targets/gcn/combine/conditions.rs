//! Joining conditions. Logic on lane masks is scalar work, and so nearly free.

use crate::codegen::combine::shared_comparison;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{BF16, I1, mode, word};

// Sets of the classes that `v_cmp_class` tells apart.
pub const ALL_CLASSES: i64 = 0x3ff;
const NANS: i64 = 0x3;
pub const INFINITE: i64 = 0x204;
pub const FINITE: i64 = 0x1f8;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "join-select-conditions",
            "Two selects with an arm in common become one, on a condition that the scalar unit \
             joins.",
        )
        .formula(
            "(select c, (select d, x, y), y) -> (select (and c, d), x, y); (select c, x, \
             (select d, x, y)) -> (select (or c, d), x, y)",
        )
        .llvm("DAGCombiner::visitSELECT"),
        on: &[Select],
        apply: |cx, node| {
            first_of([(1, And), (2, Or)], |(arm, join)| {
                let inner = cx.require_sole::<3>(node[arm], Select)?;
                cx.require_same(inner[3 - arm], node[3 - arm])?;
                let condition = cx.binary(join, node[0], inner[0]);
                Some(cx.node_with(Select, node.ty(), &[condition, inner[1], inner[2]], node.flags))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "join-class-tests",
            "Two tests of what kind of number a float is are one test with another set of \
             classes.",
        )
        .formula("(and (seto x, x), (v_cmp_class x, m)) -> (v_cmp_class x, m without NaNs)")
        .llvm("SITargetLowering::performAndCombine"),
        on: &[And, Or],
        apply: join_class_tests,
    },
    Rewrite {
        rule: Rule::new(
            "class-test-decided",
            "Every number is in one of the ten classes, and none is in an empty set of them.",
        )
        .formula("(v_cmp_class x, 0) -> false; (v_cmp_class x, all) -> true")
        .llvm("SITargetLowering::performClassCombine"),
        on: &[amdgcn!("class"), IsFpClass],
        apply: |cx, node| {
            let classes = cx.require_uint(node[1])? as i64 & ALL_CLASSES;
            require!(matches!(classes, 0 | ALL_CLASSES), "it asks for [all or no|some] classes")?;
            Some(cx.boolean(classes != 0, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "compare-float-extreme",
            "One of two numbers is below a bound if the smaller one is, and a minimum passes \
             over a NaN as the comparisons do.",
        )
        .formula(
            "(or (setolt x, z), (setolt y, z)) -> (setolt (fminnum x, y), z), likewise fmaxnum",
        )
        .llvm("foldAndOrOfSETCC"),
        on: &[And, Or],
        apply: compare_float_extreme,
    },
    Rewrite {
        rule: Rule::new(
            "low-bit-is-condition",
            "Asking whether the lowest bit is set is the same as keeping only that bit.",
        )
        .formula("(setne (and x, 1), 0) -> (truncate i1 x)")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[SetCc],
        apply: |cx, node| {
            let (bit, zero, code) = cx.require_setcc(node.value())?;
            require!(
                code == CondCode::Ne && cx.is_zero(zero),
                "{} [is|is not] a test against 0",
                node
            )?;
            cx.require_scalar(bit)?;
            let (x, mask) = cx.require_op_imm(bit, And)?;
            require!(mask == 1, "the mask [is|is not] 1")?;
            Some(cx.node(Truncate, I1, &[x]))
        },
    },
];

fn join_class_tests(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I1)?;
    let ((x, first), (y, second)) = (class_test(cx, node[0])?, class_test(cx, node[1])?);
    cx.require_same(x, y)?;
    require!(
        cx.env.is_type_legal(x.ty) && x.ty != BF16,
        "v_cmp_class [takes|does not take] {}",
        x.ty
    )?;
    let classes = word(cx, if node.opcode == And { first & second } else { first | second });
    Some(cx.node(amdgcn!("class"), I1, &[x, classes]))
}

fn compare_float_extreme(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let (x, y, bound, code) = shared_comparison(cx, node)?;
    require!(x.ty.is_float(), "{} [is|is not] a float", x)?;
    cx.require_operations_not_legalized()?;
    cx.require_legal_or_custom(FMinNum, x.ty)?;
    let is_less = match code {
        Olt | Ole | Ult | Ule | Lt | Le => true,
        Ogt | Oge | Ugt | Uge | Gt | Ge => false,
        _ => return refuse!("{} does not order its operands", code),
    };
    let is_and = node.opcode == And;
    let ignores_nan = code != code.without_nans() && code.holds(None) == is_and;
    let has_no_nan = cx.is_never_nan(x) && cx.is_never_nan(y);
    require!(
        ignores_nan || has_no_nan,
        "a NaN [leaves the answer to the other test|would decide the answer]"
    )?;
    let [plain, quiet] =
        if is_less != is_and { [FMinNum, FMinNumIeee] } else { [FMaxNum, FMaxNumIeee] };
    let extreme = if mode(cx).ieee {
        // In this mode a signalling NaN would win.
        let [x, y] = [x, y]
            .map(|x| if cx.is_never_signalling_nan(x) { x } else { cx.unary(FCanonicalize, x) });
        cx.binary(quiet, x, y)
    } else {
        cx.binary(plain, x, y)
    };
    Some(cx.setcc(extreme, bound, code))
}

/// The float that a condition tests, and the classes for which it holds.
fn class_test(cx: &Context, test: Value) -> Option<(Value, i64)> {
    if let Some((x, classes)) = cx.as_op_imm(test, amdgcn!("class")) {
        return Some((x, classes as i64));
    }
    let (x, y, code) = cx.require_setcc(test)?;
    let magnitude_of = cx.as_op(x, FAbs).filter(|_| cx.as_float(y) == Some(f64::INFINITY));
    match (code, magnitude_of) {
        (CondCode::O, _) if x == y => Some((x, ALL_CLASSES & !NANS)),
        (CondCode::Uo, _) if x == y => Some((x, NANS)),
        (CondCode::Une, Some([x])) => Some((x, FINITE | NANS)),
        _ => refuse!("{} does not test for a class of floats", test),
    }
}
