//! Expansions of rotates, counts and reversals.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value, ValueType, low_mask};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "rotate-the-other-way",
            "Rotating left by n is rotating right by -n, and the target has that direction.",
        )
        .formula("(rotl x, n) -> (rotr x, -n); (rotr x, n) -> (rotl x, -n)")
        .llvm("TargetLowering::expandROT"),
        on: &[Rotl, Rotr],
        apply: |cx, node| {
            let opposite = if node.opcode == Rotl { Rotr } else { Rotl };
            cx.require_legal(opposite, node.ty())?;
            let negated = cx.negate(node[1]);
            let amount =
                if cx.is_constant(negated) { modulo_width(cx, negated, node) } else { negated };
            Some(cx.binary(opposite, node[0], amount))
        },
    },
    Rewrite {
        rule: Rule::new(
            "rotate-by-funnel-shift",
            "A rotate is a funnel shift of a value with itself.",
        )
        .formula("(rotl x, n) -> (fshl x, x, n); (rotr x, n) -> (fshr x, x, n)")
        .llvm("TargetLowering::expandROT"),
        on: &[Rotl, Rotr],
        apply: |cx, node| {
            let (funnel, ty) = (if node.opcode == Rotl { Fshl } else { Fshr }, node.ty());
            cx.require_legal(funnel, ty)?;
            let amount = cx.zext_or_trunc(node[1], ty);
            Some(cx.node(funnel, ty, &[node[0], node[0], amount]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "rotate-by-shifts",
            "The bits that one shift pushes out come back through a shift the other way.",
        )
        .formula("(rotl x, n) -> (or (shl x, n), (srl x, -n))")
        .llvm("TargetLowering::expandROT"),
        on: &[Rotl, Rotr],
        apply: |cx, node| {
            let (forward, back) = if node.opcode == Rotl { (Shl, Srl) } else { (Srl, Shl) };
            let negated = cx.negate(node[1]);
            let [kept, wrapped] = [(forward, node[1]), (back, negated)].map(|(shift, amount)| {
                let amount = modulo_width(cx, amount, node);
                cx.binary(shift, node[0], amount)
            });
            Some(cx.binary(Or, kept, wrapped))
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-shift-the-other-way",
            "Shifting the pair right by the rest of the width keeps the same bits.",
        )
        .formula("(fshl x, y, n) -> (fshr x, y, bits - n)")
        .llvm("TargetLowering::expandFunnelShift"),
        on: &[Fshl],
        apply: |cx, node| {
            let (ty, bits) = (node.ty(), node.ty().element_bits());
            require_width_of_two_to_the_n(node)?;
            cx.require_legal_or_custom(Fshr, ty)?;
            if ty.is_vector() {
                cx.require_legal(Fshr, ty)?;
            }
            if let Some(amount) = cx.as_uint(node[2]).map(|amount| amount % u128::from(bits)) {
                let rest = cx.constant(u128::from(bits) - amount, ty);
                return Some(if amount == 0 {
                    node[0]
                } else {
                    cx.node(Fshr, ty, &[node[0], node[1], rest])
                });
            }
            // One bit is shifted beforehand, as the rest of the width could be all of it.
            let (one, rest) = (cx.constant(1, ty), cx.not(node[2]));
            let (high, low) = (cx.srl(node[0], 1), cx.node(Fshr, ty, &[node[0], node[1], one]));
            Some(cx.node(Fshr, ty, &[high, low, rest]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-shift-by-shifts",
            "Each operand is shifted on its own, and the two parts are joined.",
        )
        .formula("(fshl x, y, n) -> (or (shl x, n), (srl y, bits - n))")
        .llvm("TargetLowering::expandFunnelShift"),
        on: &[Fshl, Fshr],
        apply: |cx, node| {
            let bits = node.ty().element_bits();
            let is_left = node.opcode == Fshl;
            let ((near, forward), (far, back)) = if is_left {
                ((node[0], Shl), (node[1], Srl))
            } else {
                ((node[1], Srl), (node[0], Shl))
            };
            let amount = modulo_width(cx, node[2], node);
            let kept = cx.binary(forward, near, amount);
            let crossing = match cx.as_uint(amount) {
                Some(0) => return Some(near),
                Some(amount) => cx.binary_imm(back, far, i128::from(bits) - amount as i128),
                // In two shifts, so that an amount of zero does not become one of the whole width.
                None => {
                    let (once, last) =
                        (cx.binary_imm(back, far, 1), cx.constant((bits - 1).into(), amount.ty));
                    let inverted = cx.not(node[2]);
                    let rest = if bits.is_power_of_two() {
                        cx.binary(And, inverted, last)
                    } else {
                        cx.binary(Sub, last, amount)
                    };
                    cx.binary(back, once, rest)
                }
            };
            Some(cx.binary(Or, kept, crossing))
        },
    },
    Rewrite {
        rule: Rule::new(
            "count-zeros-by-twin",
            "The target has this count in its other form, which differs only for zero.",
        )
        .formula("(ctlz x) -> (select (setcc eq x, 0), bits, (ctlz_zero_undef x))")
        .llvm("TargetLowering::expandCTLZ"),
        on: &[Ctlz, Cttz, CtlzZeroUndef, CttzZeroUndef],
        apply: |cx, node| {
            let twin = match node.opcode {
                Ctlz => CtlzZeroUndef,
                Cttz => CttzZeroUndef,
                CtlzZeroUndef => Ctlz,
                _ => Cttz,
            };
            cx.require_legal_or_custom(twin, node.ty())?;
            let count = cx.unary(twin, node[0]);
            if matches!(twin, Ctlz | Cttz) {
                return Some(count);
            }
            let (is_zero, width) = (
                cx.setcc_imm(node[0], 0, CondCode::Eq),
                cx.constant(node.ty().element_bits().into(), node.ty()),
            );
            Some(cx.select(is_zero, width, count))
        },
    },
    Rewrite {
        rule: Rule::new(
            "trailing-zeros-by-population",
            "~x & (x - 1) has a one for each trailing zero of x.",
        )
        .formula("(cttz x) -> (ctpop (and (not x), (add x, -1)))")
        .llvm("TargetLowering::expandCTTZ"),
        on: &[Cttz, CttzZeroUndef],
        apply: |cx, node| {
            let (inverted, less) = (cx.not(node[0]), cx.binary_imm(Add, node[0], -1));
            let below = cx.binary(And, inverted, less);
            Some(cx.unary(Ctpop, below))
        },
    },
    Rewrite {
        rule: Rule::new(
            "leading-zeros-by-population",
            "Once the highest one is smeared downward, the zeros that are left are the leading \
             ones.",
        )
        .formula("(ctlz x) -> (ctpop (not (or x, (srl x, 1), (srl x, 2), ...)))")
        .llvm("TargetLowering::expandCTLZ"),
        on: &[Ctlz, CtlzZeroUndef],
        apply: |cx, node| {
            let smeared = doublings(1, node).fold(node[0], |x, distance| {
                let lower = cx.srl(x, distance);
                cx.binary(Or, x, lower)
            });
            let above = cx.not(smeared);
            // Where zero needs no care, each lane alone is the shorter way.
            let is_spelled_out = node.opcode == Ctlz
                && above.ty.is_vector()
                && !cx.env.is_legal_or_custom(Ctpop, above.ty);
            Some(if is_spelled_out { population(cx, above) } else { cx.unary(Ctpop, above) })
        },
    },
    Rewrite {
        rule: Rule::new(
            "population-by-halving",
            "Neighbouring fields are added until each byte holds its count, and a product sums \
             the bytes.",
        )
        .formula("(ctpop x) -> (sub x, (and (srl x, 1), 0x55...)), and so on")
        .llvm("TargetLowering::expandCTPOP"),
        on: &[Ctpop],
        apply: |cx, node| Some(population(cx, node[0])),
    },
    Rewrite {
        rule: Rule::new(
            "reverse-by-swapping",
            "Neighbouring fields change places, at each size of field in turn.",
        )
        .formula("(bswap x) -> (or (and (srl x, 8), mask), (shl (and x, mask), 8)), and so on")
        .llvm("TargetLowering::expandBSWAP"),
        on: &[Bswap, BitReverse],
        apply: |cx, node| {
            let bits = node.ty().element_bits();
            let swaps_bytes = node.opcode == BitReverse && bits > 8;
            let start = if swaps_bytes { cx.unary(Bswap, node[0]) } else { node[0] };
            let fields = doublings(if node.opcode == Bswap { 8 } else { 1 }, node);
            Some(fields.filter(|&field| !swaps_bytes || field < 8).fold(start, |x, field| {
                let (mask, upper) = (alternate_fields(field, bits), cx.srl(x, field));
                let [down, up] = [upper, x].map(|fields| cx.mask(fields, mask));
                let up = cx.shl(up, field);
                cx.binary(Or, down, up)
            }))
        },
    },
];

fn population(cx: &mut Context, x: Value) -> Value {
    let bits = x.ty.element_bits();
    if bits == 1 {
        return x;
    }
    // Two bits that stand for 2a + b have a + b ones.
    let upper = cx.srl(x, 1);
    let upper = cx.mask(upper, alternate_fields(1, bits));
    let pairs = cx.binary(Sub, x, upper);

    let upper = cx.srl(pairs, 2);
    let [even, odd] = [pairs, upper].map(|it| cx.mask(it, alternate_fields(2, bits)));
    let nibbles = cx.binary(Add, even, odd);

    // A count of at most 8 cannot carry into the next nibble, so one mask is enough.
    let upper = cx.srl(nibbles, 4);
    let sums = cx.binary(Add, nibbles, upper);
    let bytes = cx.mask(sums, alternate_fields(4, bits));

    let ones = low_mask(bits) / 0xff;
    let total = cx.binary_imm(Mul, bytes, ones as i128);
    cx.srl(total, bits - 8)
}

fn require_width_of_two_to_the_n(node: &Node) -> Option<()> {
    let bits = node.ty().element_bits();
    require!(bits.is_power_of_two(), "the width, {}, [is|is not] a power of two", bits)
}

fn modulo_width(cx: &mut Context, amount: Value, node: &Node) -> Value {
    match node.ty().element_bits() {
        bits if bits.is_power_of_two() => cx.mask(amount, (bits - 1).into()),
        bits if bits > 64 => wide_remainder(cx, amount, bits),
        bits => cx.binary_imm(URem, amount, bits.into()),
    }
}

/// Long division by a width, 16 bits at a time, since no target divides more than 64.
fn wide_remainder(cx: &mut Context, dividend: Value, width: u32) -> Value {
    let word = dividend.ty.with_element(ValueType::I32);
    let mut rest = cx.constant(0, word);
    for position in (0..dividend.ty.element_bits()).step_by(16).rev() {
        let upper = cx.srl(dividend, position);
        let upper = cx.zext_or_trunc(upper, word);
        let (digit, carried) = (cx.mask(upper, 0xffff), cx.shl(rest, 16));
        let partial = cx.binary(Or, carried, digit);
        rest = cx.binary_imm(URem, partial, width.into());
    }
    cx.zext_or_trunc(rest, dividend.ty)
}

/// `first`, twice that, and so on while below the node's width.
fn doublings(first: u32, node: &Node) -> impl Iterator<Item = u32> + use<> {
    let bits = node.ty().element_bits();
    std::iter::successors(Some(first), |field| Some(2 * field))
        .take_while(move |&field| field < bits)
}

/// Every other field of `field` bits, from the lowest: 0x55…, 0x33…, 0x0f0f….
fn alternate_fields(field: u32, bits: u32) -> u128 {
    (0..bits)
        .step_by(2 * field as usize)
        .fold(0, |mask, position| mask | low_mask(field) << position)
}
