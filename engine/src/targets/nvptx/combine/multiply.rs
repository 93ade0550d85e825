//! Integer arithmetic put in the shapes that mul.wide and mad.lo match.

use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{Extension, Flags, Node, Rule, Value, ValueType, low_mask, sign_extend};
use crate::targets::nvptx::nodes::{MUL_WIDE_SIGNED, MUL_WIDE_UNSIGNED};
use crate::targets::nvptx::state::State;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "widening-multiply",
            "Both factors fit in half the width, so mul.wide does it without extending them.",
        )
        .formula(
            "(mul (sign_extend x), (sign_extend y)) -> (MUL_WIDE_SIGNED x, y); (mul \
             (zero_extend x), (zero_extend y)) -> (MUL_WIDE_UNSIGNED x, y)",
        )
        .llvm("TryMULWIDECombine"),
        on: &[Mul, Shl],
        apply: widening_multiply,
    },
    Rewrite {
        rule: Rule::new(
            "extend-product",
            "The narrow product does not wrap, so extending it gives the whole product: mul.wide.",
        )
        .formula(
            "(sign_extend (mul nsw x, y)) -> (MUL_WIDE_SIGNED x, y); (zero_extend (mul nuw x, \
             y)) -> (MUL_WIDE_UNSIGNED x, y)",
        )
        .llvm("combineMulWide"),
        on: &[SignExtend, ZeroExtend],
        apply: extend_product,
    },
    Rewrite {
        rule: Rule::new("multiply-by-successor", "x * (y + 1) is x * y + x, which is one mad.")
            .formula("(mul x, (add y, 1)) -> (add (mul x, y), x)")
            .llvm("combineMADConstOne"),
        on: &[Mul],
        apply: |cx, node| {
            require_mad(node.ty())?;
            first_of(both_orders(node), |(x, factor)| times_successor(cx, x, factor))
        },
    },
    Rewrite {
        rule: Rule::new(
            "add-chosen-product",
            "Adding either a product or 0 is choosing between a mad and the plain addend.",
        )
        .formula("(add (select f, 0, (mul x, y)), z) -> (select f, z, (add (mul x, y), z))")
        .llvm("PerformADDCombineWithOperands"),
        on: &[Add],
        apply: add_chosen_product,
    },
    Rewrite {
        rule: Rule::new(
            "remainder-from-quotient",
            "The quotient is computed anyway, and a multiplication is far cheaper than a second \
             division.",
        )
        .formula("(urem x, y) -> (sub x, (mul (udiv x, y), y))")
        .llvm("PerformREMCombine"),
        on: &[SRem, URem],
        apply: |cx, node| {
            let divide = if node.opcode == SRem { SDiv } else { UDiv };
            let is_quotient =
                |user: &&Node| user.opcode == divide && user.operands == node.operands;
            let quotient = cx.users(node[1]).find(is_quotient).map(Node::value);
            let quotient =
                require!(quotient, "the block [also|never] divides {} by {}", node[0], node[1])?;
            let product = cx.binary(Mul, quotient, node[1]);
            Some(cx.binary(Sub, node[0], product))
        },
    },
];

fn require_mad(ty: ValueType) -> Option<()> {
    let has_mad = matches!(ty, ValueType::I16 | ValueType::I32 | ValueType::I64);
    require!(has_mad, "there [is a|is no] mad on {}", ty)
}

fn require_optimized(cx: &Context) -> Option<()> {
    require!(cx.state.get::<State>().is_optimized, "the function [lacks|has] `optnone`")
}

/// Whether `value` is extended as a signed number, if it is extended from at most `bits`.
fn extension_within(cx: &Context, value: Value, bits: u32) -> Option<bool> {
    let extension = cx.require_one_of(value, &[SignExtend, ZeroExtend])?;
    let from = cx[value][0].ty;
    require!(
        from.bits() <= bits,
        "{} is extended from {}[|, which exceeds {} bits]",
        value,
        from,
        bits
    )?;
    Some(extension == SignExtend && !cx.known_bits(cx[value][0]).is_non_negative())
}

/// `None` unless `value` is an extension, perhaps one that a load has taken in.
fn is_sign_extended(cx: &Context, value: Value) -> Option<bool> {
    match (cx.opcode(value), cx[value].memory().map(|load| load.extension)) {
        (SignExtend, _) | (_, Some(Extension::Sign)) => Some(true),
        (ZeroExtend, _) | (_, Some(Extension::Zero)) => Some(false),
        _ => None,
    }
}

/// What a `mul` or a `shl` by a constant multiplies by.
fn factor(cx: &mut Context, product: &Node) -> Option<Value> {
    if product.opcode == Mul {
        return Some(product[1]);
    }
    let (_, amount) = cx.require_shift(product.value(), Shl)?;
    Some(cx.constant(1 << amount, product.ty()))
}

fn widening_multiply(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, half) = (node.ty(), ValueType::int(node.ty().bits().div_ceil(2)));
    require!(matches!(ty, ValueType::I32 | ValueType::I64), "[a|no] mul.wide gives {}", ty)?;
    require_optimized(cx)?;
    if let [Some(left), Some(right)] = [0, 1].map(|side| is_sign_extended(cx, node[side]))
        && node.opcode == Mul
    {
        require!(
            left == right,
            "{} and {} are extended [alike|one with its sign and one with zeros]",
            node[0],
            node[1]
        )?;
    }
    let is_signed = extension_within(cx, node[0], half.bits())?;
    let y = factor(cx, node)?;
    let fits = match cx.as_uint(y) {
        Some(bits) if is_signed => sign_extend(bits, half.bits()) == sign_extend(bits, ty.bits()),
        Some(bits) => bits <= low_mask(half.bits()),
        None => extension_within(cx, y, half.bits())? == is_signed,
    };
    require!(fits, "{} [fits|does not fit] in {} with the signedness of {}", y, half, node[0])?;
    let factors = [node[0], y].map(|factor| cx.node(Truncate, half, &[factor]));
    Some(cx.node(if is_signed { MUL_WIDE_SIGNED } else { MUL_WIDE_UNSIGNED }, ty, &factors))
}

fn extend_product(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_one_of(node[0], &[Mul, Shl])?;
    require_optimized(cx)?;
    let product = cx[node[0]].clone();
    let (promise, opcode) = match node.opcode {
        SignExtend => (Flags::NSW, MUL_WIDE_SIGNED),
        _ => (Flags::NUW, MUL_WIDE_UNSIGNED),
    };
    let doubles = matches!(
        (node[0].ty, node.ty()),
        (ValueType::I16, ValueType::I32) | (ValueType::I32, ValueType::I64)
    );
    require!(doubles, "[a|no] mul.wide goes from {} to {}", node[0].ty, node.ty())?;
    product.require_flags(promise)?;
    cx.require_one_use(node[0])?;
    let y = factor(cx, &product)?;
    // A shift into the sign bit multiplies by a number that a signed factor cannot be.
    let is_lost = product.opcode == Shl && opcode == MUL_WIDE_SIGNED && cx.require_int(y)? < 0;
    require!(!is_lost, "{} [stays below|shifts into] the sign bit", product)?;
    Some(cx.node(opcode, node.ty(), &[product[0], y]))
}

fn times_successor(cx: &mut Context, x: Value, factor: Value) -> Option<Value> {
    let mad = |cx: &mut Context, successor: Value| {
        let (y, addend) = cx.require_op_imm(successor, Add)?;
        require!(addend == 1, "{} adds {}[|, not 1]", successor, addend)?;
        require!(!cx.is_constant(x), "{} [is not|is] a constant", x)?;
        let product = cx.binary(Mul, x, y);
        Some(cx.binary(Add, product, x))
    };
    let Some([condition, yes, no]) = cx.as_op(factor, Select) else { return mad(cx, factor) };
    let (yes, no) = match (cx.as_uint(yes), cx.as_uint(no)) {
        (Some(1), _) => (x, mad(cx, no)?),
        (_, Some(1)) => (mad(cx, yes)?, x),
        _ => return refuse!("neither arm of {} is 1", factor),
    };
    Some(cx.select(condition, yes, no))
}

fn add_chosen_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let (choice, addend) = first_of(both_orders(node), |(chosen, addend)| {
        let choice @ [_, yes, no] = cx.require_sole(chosen, Select)?;
        let is_product = |value| cx.as_sole::<2>(value, Mul).is_some();
        let fits = (cx.is_zero(yes) && is_product(no)) || (cx.is_zero(no) && is_product(yes));
        require!(fits, "{} [chooses|does not choose] between 0 and a product", chosen)?;
        require_mad(node.ty())?;
        Some((choice, addend))
    })?;
    let [yes, no] = [choice[1], choice[2]].map(|arm| cx.binary(Add, arm, addend));
    Some(cx.select(choice[0], yes, no))
}
