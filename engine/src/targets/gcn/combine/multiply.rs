//! Cheaper multiplications: 24-bit ones, and the 64-bit multiply-add.

use crate::codegen::combine::{both_orders, simplify_demanded};
use crate::codegen::{Context, Rewrite, first_of, guard, require};
use crate::dag::{Node, Opcode::*, Rule, Value, low_mask};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::lower::{fits_24_bits, multiply_add};
use crate::targets::gcn::nodes::{MAD_U64_U32, MUL_I24, MUL_U24, MULHI_I24, MULHI_U24};
use crate::targets::gcn::values::{I32, I64, generation, halves, join};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "fold-high-half-back",
            "The high word of this factor is -1, so its part of the product cancels the high \
             word of the addend.",
        )
        .formula(
            "(add (mul (srl x, 32), c), x) -> (MAD_U64_U32 high x, low c, (zero_extend low x))",
        )
        .llvm("tryFoldMADwithSRL"),
        on: &[Add],
        apply: |cx, node| {
            cx.require_type(node.value(), I64)?;
            cx.require_divergent(node.value())?;
            let (x, factor) = first_of(both_orders(node), |(product, x)| {
                let (high, factor) = cx.require_op_imm(product, Mul)?;
                require!(
                    cx.as_shift(high, Srl) == Some((x, 32)),
                    "{} [is|is not] the high word of {}",
                    high,
                    x
                )?;
                require!(factor >> 32 == low_mask(32), "the factor's high word [is|is not] -1")?;
                Some((x, factor))
            })?;
            let ([low, high], factor) = (halves(cx, x), cx.constant(factor, I32));
            let addend = cx.node(ZeroExtend, I64, &[low]);
            Some(cx.node(MAD_U64_U32, I64, &[high, factor, addend]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-out-increment",
            "Multiplied out, the increment becomes the addend of a multiply-add.",
        )
        .formula("(mul (add x, 1), y) -> (add (mul x, y), y)")
        .llvm("AMDGPUTargetLowering::performMulCombine"),
        on: &[Mul],
        apply: |cx, node| {
            cx.require_width(node.value(), 16..=64)?;
            cx.require_divergent(node.value())?;
            first_of(both_orders(node), |(sum, y)| {
                let (x, term) = cx.require_op_imm(sum, Add)?;
                require!(term == 1, "{} [adds|does not add] 1", sum)?;
                let is_only_multiplied = cx.users(sum).take(8).all(|user| user.opcode == Mul);
                require!(is_only_multiplied, "[only products|more than products] use {}", sum)?;
                let product = cx.binary(Mul, x, y);
                Some(cx.binary(Add, product, y))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-24-bits",
            "Both factors fit in 24 bits, which the vector unit multiplies four times as fast.",
        )
        .formula(
            "(mul x, y) -> (MUL_U24 x, y), and (MULHI_U24 x, y) above it; (mul x, y) -> \
             (MUL_I24 x, y), (MULHI_I24 x, y)",
        )
        .llvm("AMDGPUTargetLowering::performMulCombine"),
        on: &[Mul],
        apply: |cx, node| {
            let ty = cx.require_width(node.value(), 17..=64)?;
            cx.require_divergent(node.value())?;
            let is_signed = fits_24_bits(cx, [node[0], node[1]])?;
            let (extension, opcodes) = if is_signed {
                (SignExtend, [MUL_I24, MULHI_I24])
            } else {
                (ZeroExtend, [MUL_U24, MULHI_U24])
            };
            let factors = [node[0], node[1]].map(|factor| cx.resize(extension, factor, I32));
            let [low, high] = opcodes.map(|opcode| cx.node(opcode, I32, &factors));
            let product = if ty.bits() > 32 { join(cx, low, high) } else { low };
            Some(cx.node(Truncate, ty, &[product]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "high-product-24-bits",
            "Both factors fit in 24 bits, which the vector unit multiplies four times as fast.",
        )
        .formula("(mulhu x, y) -> (MULHI_U24 x, y); (mulhs x, y) -> (MULHI_I24 x, y)")
        .llvm("AMDGPUTargetLowering::performMulhuCombine"),
        on: &[MulHu, MulHs],
        apply: |cx, node| {
            cx.require_type(node.value(), I32)?;
            if generation(cx) > 8 {
                cx.require_divergent(node.value())?;
            }
            let is_signed = fits_24_bits(cx, [node[0], node[1]])?;
            require!(
                !is_signed || node.opcode == MulHs,
                "the factors [are read as they fit|fit only as signed numbers]"
            )?;
            Some(cx.binary(if is_signed { MULHI_I24 } else { MULHI_U24 }, node[0], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "ignore-top-byte",
            "A 24-bit multiplication does not read the top byte of its factors, so nothing need \
             prepare it.",
        )
        .formula("(MUL_U24 (and x, 0xffffff), y) -> (MUL_U24 x, y)")
        .llvm("simplifyMul24"),
        on: &[MUL_U24, MUL_I24, MULHI_U24, MULHI_I24],
        apply: |cx, node| {
            first_of(0..2, |index| {
                let simpler = simplify_demanded(cx, node[index], low_mask(24))?;
                Some(cx.with_operand(node, index, simpler))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-add-64",
            "One instruction multiplies two words and adds 64 bits to the full product.",
        )
        .formula("(add i64 (mul x, y), z) -> (MAD_U64_U32 x, y, z) or (MAD_I64_I32 x, y, z)")
        .llvm("SITargetLowering::tryFoldToMad64_32"),
        on: &[Add],
        apply: multiply_add_64,
    },
];

fn multiply_add_64(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = cx.require_width(node.value(), 33..=64)?;
    // From gfx9 the scalar unit has both halves of a product.
    if generation(cx) >= 9 {
        cx.require_divergent(node.value())?;
    }
    let (product, factors, addend) = first_of(both_orders(node), |(product, addend)| {
        Some((product, cx.require_op::<2>(product, Mul)?, addend))
    })?;
    let is_shift = cx.as_uint(factors[1]).is_some_and(u128::is_power_of_two);
    require!(!is_shift, "{} [is not|is] a shift in disguise", product)?;
    let is_only_added =
        cx.uses(product.node).len() <= 2 && cx.users(product).all(|user| user.opcode == Add);
    let is_full_rate = cx.env.has(Query::hasGFX90AInsts);
    require!(
        is_only_added || is_full_rate,
        "{} [is|is not] cheap to repeat, or used by at most two sums and nothing else",
        product
    )?;
    let is_short = cx[product].divergent && guard::quietly(|| fits_24_bits(cx, factors)).is_some();
    require!(!is_short, "24-bit multiplications [cannot|can, and faster,] compute {}", product)?;
    let is_signed = factors.iter().all(|&factor| cx.significant_bits(factor) <= 32);
    let [x, y] = factors.map(|factor| {
        let unsigned =
            if cx.known_bits(factor).active_bits() <= 32 { ZeroExtend } else { AnyExtend };
        cx.node(if is_signed { SignExtend } else { unsigned }, I64, &[factor])
    });
    let addend = cx.node(AnyExtend, I64, &[addend]);
    let sum = multiply_add(cx, x, y, Some(addend));
    Some(cx.node(Truncate, ty, &[sum]))
}
