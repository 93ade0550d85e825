//! Limiting a float to a range.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::{CLAMP, FMED3};
use crate::targets::gcn::values::{F16, F32, F64, generation, is_inline, mode};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "clamp-or-median",
            "Limiting a number to [0, 1] is the clamp modifier; limiting it to another range is a \
             median of three.",
        )
        .formula(
            "(fminnum (fmaxnum x, 0.0), 1.0) -> (CLAMP x); (fminnum (fmaxnum x, a), b) -> \
             (FMED3 x, a, b)",
        )
        .llvm("SITargetLowering::performFPMed3ImmCombine"),
        on: &[FMinNum, FMinNumIeee, FMinimumNum],
        apply: clamp_or_median,
    },
    Rewrite {
        rule: Rule::new(
            "median-is-clamp",
            "The median of 0, 1 and a number is that number clamped.",
        )
        .formula("(FMED3 x, 0.0, 1.0) -> (CLAMP x)")
        .llvm("SITargetLowering::performFMed3Combine"),
        on: &[FMED3],
        apply: |cx, node| {
            let position = |end: f64| {
                let found = node.operands.iter().position(|&operand| is_exactly(cx, operand, end));
                require!(found, "[an|no] operand is {}", end)
            };
            let other = 3 - position(0.0)? - position(1.0)?;
            require!(
                other == 2 || clamps_nan_to_zero(cx),
                "a NaN gives [the same|another] result either way"
            )?;
            Some(cx.unary(CLAMP, node[other]))
        },
    },
];

fn is_exactly(cx: &Context, value: Value, number: f64) -> bool {
    cx.as_float(value).is_some_and(|found| found.to_bits() == number.to_bits())
}

/// As max(NaN, 0) does. gfx12 has no mode in which it does not.
fn clamps_nan_to_zero(cx: &Context) -> bool {
    mode(cx).dx10_clamp || generation(cx) >= 12
}

fn clamp_or_median(cx: &mut Context, node: &Node) -> Option<Value> {
    let maximum = match node.opcode {
        FMinNum => FMaxNum,
        FMinNumIeee => FMaxNumIeee,
        _ => FMaximumNum,
    };
    let ([x, low], high, ty) = (cx.require_sole(node[0], maximum)?, node[1], node.ty());
    let is_ordered = cx.require_float(low)? <= cx.require_float(high)?;
    require!(is_ordered, "{} [is|is not] at most {}", low, high)?;
    let can_clamp = [F16, F32, F64].contains(&ty) || (ty == F16.vector(2) && generation(cx) >= 9);
    if can_clamp && clamps_nan_to_zero(cx) && is_exactly(cx, low, 0.0) && is_exactly(cx, high, 1.0)
    {
        // The clamp quiets its input by itself.
        let x = cx.as_op(x, FCanonicalize).map_or(x, |[raw]| raw);
        return Some(cx.unary(CLAMP, x));
    }
    // The short encodings of minimum and maximum take a literal for free; the median has none.
    let is_free = |end: Value| is_inline(cx, end) || !cx.has_one_use(end);
    let has_median = ty == F32 || (ty == F16 && generation(cx) >= 9);
    let is_quiet = cx.is_never_signalling_nan(x) || super::is_canonical(cx, x);
    require!(has_median, "this CPU [has|has no] median of {}", ty)?;
    require!(is_quiet, "{} [is never|may be] a signalling NaN", x)?;
    require!(is_free(low) && is_free(high), "[no|a] bound would need a register of its own")?;
    Some(cx.node(FMED3, ty, &[x, low, high]))
}
