//! Expansions of floating-point operations.

use super::convert::fraction_bits;
use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::{
    CondCode, Flags, Node, Opcode, Opcode::*, Rule, Value, ValueType, low_mask, sign_bit,
};
use crate::ir::Denormals;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "sign-by-bits",
            "The sign is one bit, which integer logic can flip or clear.",
        )
        .formula("(fneg x) -> (xor x, sign bit); (fabs x) -> (and x, ~sign bit)")
        .llvm("SelectionDAGLegalize::ExpandFNEG"),
        on: &[FNeg, FAbs],
        apply: |cx, node| {
            let ty = node.ty();
            let packed = ValueType::int(ty.bits());
            let integer =
                if ty.is_vector() && !cx.env.is_legal(Xor, ty.as_integer()) && ty.bits() <= 64 {
                    packed
                } else {
                    ty.as_integer()
                };
            let lanes = integer.element_bits() / ty.element_bits();
            let signs = (0..lanes).fold(0, |signs, lane| {
                signs | sign_bit(ty.element_bits()) << (lane * ty.element_bits())
            });
            let (opcode, mask) = if node.opcode == FNeg { (Xor, signs) } else { (And, !signs) };
            let (bits, mask) = (cx.bitcast(node[0], integer), cx.constant(mask, integer));
            let changed = cx.binary(opcode, bits, mask);
            Some(cx.bitcast(changed, ty))
        },
    },
    Rewrite {
        rule: Rule::new(
            "copysign-by-select",
            "The sign of y chooses between the magnitude of x and its negation.",
        )
        .formula("(fcopysign x, y) -> (select sign bit of y, (fneg (fabs x)), (fabs x))")
        .llvm("SelectionDAGLegalize::ExpandFCOPYSIGN"),
        on: &[FCopySign],
        apply: |cx, node| {
            cx.require_scalar(node.value())?;
            cx.require_legal(FAbs, node.ty())?;
            cx.require_legal(FNeg, node.ty())?;
            let (magnitude, bits) = (cx.unary(FAbs, node[0]), cx.as_bits(node[1]));
            let (negated, sign) =
                (cx.unary(FNeg, magnitude), cx.mask(bits, sign_bit(bits.ty.bits())));
            let is_negative = cx.setcc_imm(sign, 0, CondCode::Ne);
            Some(cx.select(is_negative, negated, magnitude))
        },
    },
    Rewrite {
        rule: Rule::new(
            "copysign-by-bits",
            "The sign bit of one operand is joined with the other bits of the other.",
        )
        .formula("(fcopysign x, y) -> (or (and x, ~sign bit), (and y, sign bit))")
        .llvm("SelectionDAGLegalize::ExpandFCOPYSIGN"),
        on: &[FCopySign],
        apply: |cx, node| {
            let (integer, from) = (node.ty().as_integer(), node[1].ty.as_integer());
            let (bits, from_bits) = (integer.element_bits(), from.element_bits());
            let (magnitude, sign) = (cx.bitcast(node[0], integer), cx.bitcast(node[1], from));
            let (magnitude, sign) =
                (cx.mask(magnitude, !sign_bit(bits)), cx.mask(sign, sign_bit(from_bits)));
            let sign = cx.srl(sign, from_bits.saturating_sub(bits));
            let sign = cx.zext_or_trunc(sign, integer);
            let sign = cx.shl(sign, bits.saturating_sub(from_bits));
            let joined = cx.node_with(Or, integer, &[magnitude, sign], Flags::DISJOINT);
            Some(cx.bitcast(joined, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new("subtract-by-negation", "x - y is x + -y.")
            .formula("(fsub x, y) -> (fadd x, (fneg y))")
            .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[FSub],
        apply: |cx, node| {
            let negated = cx.unary(FNeg, node[1]);
            Some(cx.binary(FAdd, node[0], negated))
        },
    },
    Rewrite {
        rule: Rule::new(
            "separate-multiply-add",
            "The target has no instruction that rounds twice.",
        )
        .formula("(fmad x, y, z) -> (fadd (fmul x, y), z)")
        .llvm("none"),
        on: &[FMad],
        apply: |cx, node| {
            let product = cx.node_with(FMul, node.ty(), &[node[0], node[1]], Flags::empty());
            Some(cx.node_with(FAdd, node.ty(), &[product, node[2]], Flags::empty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "canonicalize-by-multiply",
            "Multiplying by one quiets a NaN and flushes what the mode flushes.",
        )
        .formula("(fcanonicalize x) -> (fmul x, 1.0)")
        .llvm("none"),
        on: &[FCanonicalize],
        apply: |cx, node| {
            let one = cx.float(1.0, node.ty());
            Some(cx.node_with(FMul, node.ty(), &[node[0], one], Flags::empty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "min-max-with-quiet-inputs",
            "The target's instruction returns NaN for a signalling one, so the inputs are quieted \
             first.",
        )
        .formula(
            "(fminnum x, y) -> (fminnum_ieee (fcanonicalize x), (fcanonicalize y)), likewise \
             fmaxnum_ieee",
        )
        .llvm("TargetLowering::expandFMINNUM_FMAXNUM"),
        on: &[FMinNum, FMaxNum, FMinimumNum, FMaximumNum],
        apply: |cx, node| {
            let ieee = if is_minimum(node.opcode) { FMinNumIeee } else { FMaxNumIeee };
            cx.require_legal_or_custom(ieee, node.ty())?;
            let is_quiet =
                |cx: &Context, x| node.flags.contains(Flags::NNAN) || cx.is_never_signalling_nan(x);
            let [x, y] = [node[0], node[1]]
                .map(|x| if is_quiet(cx, x) { x } else { cx.unary(FCanonicalize, x) });
            Some(cx.binary(ieee, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "min-max-with-fixups",
            "A plain minimum or maximum is taken, and selects put right what it does with NaN and \
             with signed zeros.",
        )
        .formula("(fminimum x, y) -> (select (setcc uo x, y), NaN, (fminnum x, y))")
        .llvm("TargetLowering::expandFMINIMUM_FMAXIMUM"),
        on: &[FMinNum, FMaxNum, FMinimum, FMaximum, FMinimumNum, FMaximumNum],
        apply: min_max,
    },
    Rewrite {
        rule: Rule::new(
            "round-half-away",
            "After truncating, one is added away from zero if at least a half was cut off.",
        )
        .formula("(fround x) -> (fadd (ftrunc x), (fcopysign 1.0 or 0.0, x))")
        .llvm("AMDGPUTargetLowering::LowerFROUND"),
        on: &[FRound],
        apply: |cx, node| {
            let (x, ty) = (node[0], node.ty());
            let whole = cx.unary(FTrunc, x);
            let cut = cx.binary(FSub, x, whole);
            let [half, one, zero] = [0.5, 1.0, 0.0].map(|value| cx.float(value, ty));
            let cut = cx.unary(FAbs, cut);
            let rounds_up = cx.setcc(cut, half, CondCode::Oge);
            let step = cx.select(rounds_up, one, zero);
            let step = cx.binary(FCopySign, step, x);
            Some(cx.binary(FAdd, whole, step))
        },
    },
    Rewrite {
        rule: Rule::new("round-to-even", "In the default rounding mode these three are the same.")
            .formula("(frint x) -> (froundeven x)")
            .llvm("AMDGPUTargetLowering::LowerFRINT"),
        on: &[FRint, FNearbyInt, FRoundEven],
        apply: |cx, node| {
            let twin = first_of([FRoundEven, FRint, FNearbyInt], |twin| {
                cx.require_legal_or_custom(twin, node.ty()).map(|()| twin)
            })?;
            Some(cx.unary(twin, node[0]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "remainder-by-truncation",
            "With `afn` the remainder may be taken as x - trunc(x / y) * y, which is inexact \
             for large quotients.",
        )
        .formula("(frem x, y) -> (fma (fneg (ftrunc (fdiv x, y))), y, x)")
        .llvm("AMDGPUTargetLowering::LowerFREM"),
        on: &[FRem],
        apply: |cx, node| {
            let quotient = cx.binary(FDiv, node[0], node[1]);
            let whole = cx.unary(FTrunc, quotient);
            let negated = cx.unary(FNeg, whole);
            Some(cx.node(Fma, node.ty(), &[negated, node[1], node[0]]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "class-by-magnitude",
            "Whether a number is infinite or finite is one comparison of its magnitude.",
        )
        .formula(
            "(is_fpclass x, inf) -> (setoeq (fabs x), inf); (is_fpclass x, finite) -> (setone \
             (fabs x), inf)",
        )
        .llvm("TargetLowering::expandIS_FPCLASS"),
        on: &[IsFpClass],
        apply: |cx, node| {
            const INFINITE: u128 = 0x204;
            const FINITE: u128 = 0x1f8;
            let mask = cx.require_uint(node[1])?;
            require!(
                matches!(mask, INFINITE | FINITE),
                "the class [is|is not] the infinite or the finite numbers"
            )?;
            cx.require_legal(FAbs, node[0].ty)?;
            let (magnitude, infinity) =
                (cx.unary(FAbs, node[0]), cx.float(f64::INFINITY, node[0].ty));
            Some(cx.setcc(
                magnitude,
                infinity,
                if mask == FINITE { CondCode::One } else { CondCode::Oeq },
            ))
        },
    },
    Rewrite {
        rule: Rule::new("class-by-bits", "Each class of float is a range of bit patterns.")
            .formula("(is_fpclass x, mask) -> (or (setcc ult bits of x - first, count), ...)")
            .llvm("TargetLowering::expandIS_FPCLASS"),
        on: &[IsFpClass],
        apply: classify,
    },
];

fn is_minimum(opcode: Opcode) -> bool {
    matches!(opcode, FMinNum | FMinimum | FMinimumNum)
}

fn min_max(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, ty, is_min) = (node[0], node[1], node.ty(), is_minimum(node.opcode));
    let [ieee, plain] = if is_min { [FMinNumIeee, FMinNum] } else { [FMaxNumIeee, FMaxNum] };
    let nan_wins = matches!(node.opcode, FMinimum | FMaximum);
    let may_be_nan =
        !node.flags.contains(Flags::NNAN) && [x, y].iter().any(|&side| !cx.is_never_nan(side));
    let offered = [ieee, plain]
        .into_iter()
        .find(|&opcode| opcode != node.opcode && cx.env.is_legal_or_custom(opcode, ty));
    let mut value = match offered {
        Some(opcode) => cx.binary(opcode, x, y),
        None => {
            let takes_first = cx.setcc(x, y, if is_min { CondCode::Olt } else { CondCode::Ogt });
            let (chosen, second_is_nan) =
                (cx.select(takes_first, x, y), cx.setcc(y, y, CondCode::Uo));
            if may_be_nan && !nan_wins { cx.select(second_is_nan, x, chosen) } else { chosen }
        }
    };
    if may_be_nan && nan_wins {
        let (is_nan, nan) = (cx.setcc(x, y, CondCode::Uo), cx.float(f64::NAN, ty));
        value = cx.select(is_nan, nan, value);
    }
    let is_nonzero = |x| cx.as_float(x).is_some_and(|number| number != 0.0);
    if node.opcode == plain
        || offered == Some(ieee)
        || node.flags.contains(Flags::NSZ)
        || is_nonzero(x)
        || is_nonzero(y)
    {
        return Some(value);
    }
    let (zero, preferred) =
        (cx.float(0.0, ty), if is_min { sign_bit(ty.element_bits()) } else { 0 });
    let is_zero = cx.setcc(value, zero, CondCode::Oeq);
    // Where a denormal counts as a zero, it has its say on the sign too.
    let flushes = [true, false]
        .iter()
        .any(|&is_f32| cx.function.denormal_mode(is_f32).input != Denormals::Ieee);
    let ignored = ty.format().filter(|_| flushes).map_or(0, |format| format.fraction_bits());
    let right_zero = [x, y].into_iter().fold(value, |otherwise, operand| {
        let bits = cx.bitcast(operand, ty.as_integer());
        let bits = cx.binary_imm(And, bits, -1 << ignored);
        let is_preferred = cx.setcc_imm(bits, preferred as i128, CondCode::Eq);
        cx.select(is_preferred, operand, otherwise)
    });
    Some(cx.select(is_zero, right_zero, value))
}

/// The mask's bits are, from the lowest: signalling and quiet NaN, then -inf, negative normal,
/// negative subnormal and -0, then the positive classes in the opposite order.
fn classify(cx: &mut Context, node: &Node) -> Option<Value> {
    let (float, mask) = (node[0].ty, cx.require_uint(node[1])?);
    let (sign, normal) = (sign_bit(float.element_bits()), 1 << fraction_bits(float));
    let infinity = (sign - 1) & !low_mask(fraction_bits(float));
    let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
    let wanted = |bits: [u32; 6]| bits.map(|bit| mask >> bit & 1 != 0);
    let (positive, negative) = (wanted([6, 7, 8, 9, 0, 1]), wanted([5, 4, 3, 2, 0, 1]));

    let bits = cx.bitcast(node[0], float.as_integer());
    let sides = if positive == negative {
        vec![(cx.mask(bits, sign - 1), 0, positive)]
    } else {
        vec![(bits, 0, positive), (bits, sign, negative)]
    };
    let mut answer = cx.boolean(false, node.ty().with_element(ValueType::I1));
    for (x, base, classes) in sides {
        let numbered: Vec<(usize, bool)> = classes.into_iter().enumerate().collect();
        for run in numbered.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
            let (first, end) = (starts[run[0].0], starts[run[0].0 + run.len()]);
            let test = if end == first + 1 {
                cx.setcc_imm(x, (base + first) as i128, CondCode::Eq)
            } else if end == sign && x != bits {
                cx.setcc_imm(x, first as i128 - 1, CondCode::Gt)
            } else {
                let distance = cx.binary_imm(Sub, x, (base + first) as i128);
                cx.setcc_imm(distance, (end - first) as i128, CondCode::Ult)
            };
            answer = cx.binary(Or, answer, test);
        }
    }
    Some(answer)
}
