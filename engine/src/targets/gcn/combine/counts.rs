//! Counting the zeros of bytes and halves, for which only words have instructions.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::{FFBH_U32, FFBL_B32};
use crate::targets::gcn::values::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "find-first-bit-of-part",
            "The instructions that find a one give -1 for zero, also if the value is only a \
             part of their word.",
        )
        .formula("(select x == 0, -1, (cttz i8 x)) -> (truncate (FFBL_B32 (zero_extend x)))")
        .llvm("AMDGPUTargetLowering::performCtlz_CttzCombine"),
        on: &[Select],
        apply: find_first_bit_of_part,
    },
    Rewrite {
        rule: Rule::new(
            "count-leading-zeros-in-word",
            "Going straight to a word saves the step through 16 bits that type legalization \
             would take.",
        )
        .formula("(ctlz i8 x) -> (truncate (sub (ctlz (zero_extend i32 x)), 24))")
        .llvm("AMDGPUTargetLowering::lowerCTLZResults"),
        on: &[Ctlz, CtlzZeroUndef],
        apply: |cx, node| {
            let ty = cx.require_width(node.value(), 2..=15)?;
            let (spare, may_be_zero) = (32 - ty.bits(), node.opcode == Ctlz);
            let word = cx.node(if may_be_zero { ZeroExtend } else { AnyExtend }, I32, &[node[0]]);
            let word = if may_be_zero { word } else { cx.shl(word, spare) };
            let count = cx.unary(node.opcode, word);
            let count = if may_be_zero { cx.binary_imm(Sub, count, spare.into()) } else { count };
            // The count fits the narrow type, and saying so keeps the subtraction on the word.
            let from = cx.type_leaf(ty);
            let count = cx.binary(AssertZext, count, from);
            Some(cx.node(Truncate, ty, &[count]))
        },
    },
];

fn find_first_bit_of_part(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = cx.require_width(node.value(), 2..=31)?;
    let (x, zero, code) = cx.require_setcc(node[0])?;
    require!(code.is_equality(), "{} [is|is not] a test for equality", node[0])?;
    let (if_zero, count) =
        if code == CondCode::Eq { (node[1], node[2]) } else { (node[2], node[1]) };
    let (find, raise) = match cx.opcode(count) {
        Ctlz | CtlzZeroUndef => (FFBH_U32, 32 - ty.bits()),
        Cttz | CttzZeroUndef => (FFBL_B32, 0),
        _ => return refuse!("{} is no count of zeros", count),
    };
    cx.require_zero(zero)?;
    require!(cx.is_all_ones(if_zero), "the result for zero [is|is not] -1")?;
    cx.require_same(cx[count][0], x)?;
    let word = cx.node(ZeroExtend, I32, &[x]);
    let word = cx.shl(word, raise);
    let found = cx.unary(find, word);
    Some(cx.node(Truncate, ty, &[found]))
}
