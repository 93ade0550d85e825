//! Shifts and rotates.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{Flags, Node, Opcode::*, Rule, Value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("merge-shifts", "Two shifts the same way are one.")
            .formula("(shl (shl x, m), n) -> (shl x, m + n)")
            .llvm("DAGCombiner::visitSHL"),
        on: &[Shl, Srl, Sra],
        apply: |cx, node| {
            let (inner, second) = cx.require_shift(node.value(), node.opcode)?;
            let (x, first) = cx.require_shift(inner, node.opcode)?;
            let bits = node.ty().element_bits();
            if first + second >= bits && node.opcode != Sra {
                return Some(cx.constant(0, node.ty()));
            }
            Some(cx.binary_imm(node.opcode, x, (first + second).min(bits - 1).into()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shifts-to-mask",
            "Shifting one way and back only clears bits, and moves by the difference.",
        )
        .formula("(srl (shl x, n), n) -> (and x, mask)")
        .llvm("DAGCombiner::visitSRL"),
        on: &[Shl, Srl],
        apply: |cx, node| {
            let (inner, second) = cx.require_shift(node.value(), node.opcode)?;
            let opposite =
                cx.require_one_of(inner, if node.opcode == Shl { &[Srl, Sra] } else { &[Shl] })?;
            let (x, first) = cx.require_shift(inner, opposite)?;
            let is_exact = cx[inner].flags.contains(Flags::EXACT);
            if !is_exact && first != second {
                cx.require_one_use(inner)?;
                require!(opposite != Sra, "{} shifts in [zeros|copies of the sign]", inner)?;
            }
            let moved = cx.binary_imm(
                if first > second { opposite } else { node.opcode },
                x,
                first.abs_diff(second).into(),
            );
            let ones = cx.int(-1, node.ty());
            let mask = cx.binary_imm(opposite, ones, first.into());
            let mask = cx.binary_imm(node.opcode, mask, second.into());
            Some(if is_exact { moved } else { cx.binary(And, moved, mask) })
        },
    },
    Rewrite {
        rule: Rule::new(
            "shifts-to-sign-extension",
            "Shifting left and arithmetically back sign-extends the low bits.",
        )
        .formula("(sra (shl x, n), n) -> (sign_extend_inreg x)")
        .llvm("DAGCombiner::visitSRA"),
        on: &[Sra],
        apply: |cx, node| {
            let (inner, amount) = cx.require_shift(node.value(), Sra)?;
            let (x, first) = cx.require_shift(inner, Shl)?;
            require!(first == amount, "the shifts are by {} and {}", first, amount)?;
            Some(if cx.sign_bits(x) > amount {
                x
            } else {
                cx.sext_in_reg(x, node.ty().element_bits() - amount)
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-in-zeros",
            "The sign bit is known to be zero, so zeros are shifted in.",
        )
        .formula("(sra x, n) -> (srl x, n)")
        .llvm("DAGCombiner::visitSRA"),
        on: &[Sra],
        apply: |cx, node| {
            cx.require_non_negative(node[0])?;
            Some(cx.binary(Srl, node[0], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new("shift-of-sign-copies", "Every bit is a copy of the sign already.")
            .formula("(sra x, n) -> x")
            .llvm("DAGCombiner::visitSRA"),
        on: &[Sra],
        apply: |cx, node| {
            require!(cx.significant_bits(node[0]) == 1, "{} [is|may not be] 0 or -1", node[0])?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new("sign-bit-of-shift", "An arithmetic shift leaves the sign bit as it was.")
            .formula("(srl (sra x, n), bits - 1) -> (srl x, bits - 1)")
            .llvm("DAGCombiner::visitSRL"),
        on: &[Srl],
        apply: |cx, node| {
            let (inner, amount) = cx.require_shift(node.value(), Srl)?;
            let is_sign = amount + 1 == node.ty().element_bits();
            require!(is_sign, "{} keeps [only|more than] the sign bit", node)?;
            let [x, _] = cx.require_op(inner, Sra)?;
            Some(cx.binary(Srl, x, node[1]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "distribute-shift",
            "(x + c) << n is (x << n) + (c << n), whose constant can become an address offset.",
        )
        .formula("(shl (add x, c), n) -> (add (shl x, n), c << n)")
        .llvm("DAGCombiner::visitSHL"),
        on: &[Shl],
        apply: |cx, node| {
            let opcode = cx.require_one_of(node[0], &[Add, Or])?;
            let [x, constant] = cx.require_sole(node[0], opcode)?;
            cx.require_constant(constant)?;
            cx.require_constant(node[1])?;
            let flags = cx[node[0]].flags & (Flags::DISJOINT | node.flags & Flags::NUW);
            let shifted = [x, constant]
                .map(|term| cx.node_with(Shl, node.ty(), &[term, node[1]], flags & Flags::NUW));
            Some(cx.node_with(opcode, node.ty(), &shifted, flags))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-into-factor",
            "A shift of a product with a constant changes only the constant.",
        )
        .formula("(shl (mul x, c), n) -> (mul x, c << n)")
        .llvm("DAGCombiner::visitSHL"),
        on: &[Shl],
        apply: |cx, node| {
            let [x, factor] = cx.require_sole(node[0], Mul)?;
            cx.require_constant(factor)?;
            cx.require_constant(node[1])?;
            let factor = cx.binary(Shl, factor, node[1]);
            Some(cx.binary(Mul, x, factor))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-through-mask",
            "Moving the shift inside the logic lets it meet the shift that is there.",
        )
        .formula("(shl (and (srl x, m), c), n) -> (and (shl (srl x, m), n), c << n)")
        .llvm("DAGCombiner::visitShiftByConstant"),
        on: &[Shl, Srl, Sra],
        apply: |cx, node| {
            let logic = cx.require_one_of(node[0], &[And, Or, Xor])?;
            let [inner, mask] = cx.require_sole(node[0], logic)?;
            cx.require_one_of(inner, &[Shl, Srl, Sra])?;
            [cx[inner][1], mask, node[1]].into_iter().try_for_each(|it| cx.require_constant(it))?;
            let [x, mask] = [inner, mask].map(|operand| cx.binary(node.opcode, operand, node[1]));
            Some(cx.binary(logic, x, mask))
        },
    },
    Rewrite {
        rule: Rule::new(
            "merge-shifts-across-truncate",
            "The truncation drops no bits that the first shift kept, so the shifts merge.",
        )
        .formula("(srl (truncate (srl x, m)), n) -> (truncate (srl x, m + n))")
        .llvm("DAGCombiner::visitSRL"),
        on: &[Srl, Sra],
        apply: |cx, node| {
            let (narrow, second) = cx.require_shift(node.value(), node.opcode)?;
            let [shifted] = cx.require_op(narrow, Truncate)?;
            let (x, first) = cx.require_shift(shifted, cx.require_one_of(shifted, &[Srl, Sra])?)?;
            let (bits, wide_bits) = (narrow.ty.element_bits(), x.ty.element_bits());
            require!(first + bits == wide_bits, "{} [is|is not] the top of {}", narrow, x)?;
            let merged = cx.binary_imm(node.opcode, x, (first + second).into());
            Some(cx.node(Truncate, node.ty(), &[merged]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "high-half-of-wide-product",
            "The top half of a product of extended values is what mulh gives.",
        )
        .formula(
            "(srl (mul (zero_extend x), (zero_extend y)), bits) -> (mulhu x, y), or mulhs if \
             signed",
        )
        .llvm("combineShiftToMULH"),
        on: &[Srl, Sra],
        apply: high_half,
    },
    Rewrite {
        rule: Rule::new("reduce-rotation", "Only the amount modulo the width counts.")
            .formula("(rotl x, bits + n) -> (rotl x, n)")
            .llvm("DAGCombiner::visitRotate"),
        on: &[Rotl, Rotr, Fshl, Fshr],
        apply: |cx, node| {
            let (last, bits) = (node.operands.len() - 1, u128::from(node.ty().element_bits()));
            let amount = cx.require_uint(node[last])?;
            match amount % bits {
                0 => Some(node[usize::from(node.opcode == Fshr)]),
                reduced if reduced == amount => refuse!("{} is below the width already", amount),
                reduced => {
                    let reduced = cx.constant(reduced, node[last].ty);
                    Some(cx.with_operand(node, last, reduced))
                }
            }
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-of-one-value",
            "A funnel shift of a value with itself is a rotate.",
        )
        .formula("(fshl x, x, n) -> (rotl x, n); (fshr x, x, n) -> (rotr x, n)")
        .llvm("DAGCombiner::visitFunnelShift"),
        on: &[Fshl, Fshr],
        apply: |cx, node| {
            let rotate = if node.opcode == Fshl { Rotl } else { Rotr };
            cx.require_same(node[0], node[1])?;
            cx.require_legal_or_custom(rotate, node.ty())?;
            Some(cx.binary(rotate, node[0], node[2]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-with-zero",
            "With zeros on one side, a funnel shift is a plain one.",
        )
        .formula("(fshl x, 0, n) -> (shl x, n); (fshr 0, y, n) -> (srl y, n)")
        .llvm("DAGCombiner::visitFunnelShift"),
        on: &[Fshl, Fshr],
        apply: |cx, node| {
            let bits = node.ty().element_bits();
            let amount = cx.require_uint(node[2])?;
            require!(
                (1..bits.into()).contains(&amount),
                "{} [is|is not] within the width",
                amount
            )?;
            let amount = amount as u32;
            let left = if node.opcode == Fshl { amount } else { bits - amount };
            let is_blank = |x| cx.is_zero(x) || cx.is_undef(x);
            match (is_blank(node[0]), is_blank(node[1])) {
                (_, true) => Some(cx.shl(node[0], left)),
                (true, _) => Some(cx.srl(node[1], bits - left)),
                _ => refuse!("neither {} nor {} is zero", node[0], node[1]),
            }
        },
    },
];

fn high_half(cx: &mut Context, node: &Node) -> Option<Value> {
    let (product, amount) = cx.require_shift(node.value(), node.opcode)?;
    let [x, y] = cx.require_sole(product, Mul)?;
    let extension = cx.require_one_of(x, &[SignExtend, ZeroExtend])?;
    let narrow = cx[x][0];
    let high = if extension == SignExtend { MulHs } else { MulHu };
    let is_half = narrow.ty.element_bits() == amount && 2 * amount == node.ty().element_bits();
    require!(is_half, "{} [is|is not] the top half of a product of {}", node, narrow.ty)?;
    if !cx.is_constant(y) {
        cx.require_op::<1>(y, extension)?;
    }
    match extension {
        SignExtend => cx.require_fits_signed(y, amount)?,
        _ => cx.require_fits(y, amount)?,
    }
    cx.require_legal(high, narrow.ty)?;
    let other = cx.node(Truncate, narrow.ty, &[y]);
    let half = cx.binary(high, narrow, other);
    Some(cx.node(if node.opcode == Sra { SignExtend } else { ZeroExtend }, node.ty(), &[half]))
}
