//! Sums of several words, as source code spells them, turned into chains of carries.

use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::MAD_U64_U32;
use crate::targets::gcn::values::{I1, I32, I64, halves, join};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "compare-is-carry",
            "A sum is below one of its terms exactly if it has wrapped, which the addition \
             tells for free.",
        )
        .formula("(add x, y), (setult sum, x) -> (uaddo x, y)")
        .llvm("CodeGenPrepare::combineToUAddWithOverflow"),
        on: &[SetCc],
        apply: compare_is_carry,
    },
    Rewrite {
        rule: Rule::new(
            "chain-carries",
            "Adding a carry first cannot wrap here, so one instruction adds both terms and the \
             carry.",
        )
        .formula("(uaddo x, (uaddo_carry y, 0, c)) -> (uaddo_carry x, y, c)")
        .llvm("DAGCombiner::visitUADDOLike"),
        on: &[UAddO],
        apply: |cx, node| {
            first_of(both_orders(node), |(x, raised)| {
                let [y, zero, carry] = cx.require_op(raised, UAddOCarry)?;
                cx.require_zero(zero)?;
                // The high half of a product is never all ones.
                let has_room = cx.known_bits(y).zero != 0 || cx.opcode(y) == MulHu;
                require!(has_room, "{} plus one [cannot|may] wrap", y)?;
                Some(cx.multi(UAddOCarry, &node.types, &[x, y, carry]))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "add-to-high-half",
            "A constant whose low word is zero causes no carry, so only the high word is added.",
        )
        .formula("(add i64 x, c << 32) -> (build_pair low x, (add high x, c))")
        .llvm("SITargetLowering::foldAddSub64WithZeroLowBitsTo32"),
        on: &[Add],
        apply: |cx, node| {
            cx.require_type(node.value(), I64)?;
            cx.require_types_legalized()?;
            let constant = cx.require_uint(node[1])?;
            require!(constant as u32 == 0, "the low word of {} [is|is not] zero", node[1])?;
            let [low, high] = halves(cx, node[0]);
            let high = cx.binary_imm(Add, high, (constant >> 32) as i128);
            Some(join(cx, low, high))
        },
    },
    Rewrite {
        rule: Rule::new(
            "only-high-product",
            "Only the high word of the product is used, and an instruction gives just that.",
        )
        .formula("high (MAD_U64_U32 x, y, 0) -> (mulhu x, y)")
        .llvm("DAGCombiner::SimplifyNodeWithTwoResults"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (words, index) = cx.require_lane(node.value())?;
            cx.require_type(node.value(), I32)?;
            let [product] = cx.require_sole(words, Bitcast)?;
            let [x, y, addend] = cx.require_sole(product, MAD_U64_U32)?;
            cx.require_zero(addend)?;
            Some(cx.binary(if index == 1 { MulHu } else { Mul }, x, y))
        },
    },
];

fn compare_is_carry(cx: &mut Context, node: &Node) -> Option<Value> {
    let (left, right, code) = cx.require_setcc(node.value())?;
    require!(
        matches!(code, CondCode::Ult | CondCode::Ugt),
        "{} [is|is not] a strict unsigned order",
        code
    )?;
    let (sum, term) = if code == CondCode::Ult { (left, right) } else { (right, left) };
    cx.require_type(sum, I32)?;
    cx.require_types_not_legalized()?;
    let terms = cx.require_op::<2>(sum, Add)?;
    require!(terms.contains(&term), "{} [is|is not] a term of {}", term, sum)?;
    require!(!cx.has_one_use(sum), "{} is [needed too|only compared]", sum)?;
    let checked = cx.multi(UAddO, &[I32, I1], &terms);
    cx.also_replace(sum, checked);
    Some(cx.result(checked, 1))
}
