//! Combines that pay only on NVPTX, and general ones that do not.

mod flags;
mod memory;
mod multiply;
mod odd_vectors;
mod packed;
mod scalar;
mod signs;

use super::nodes::{CALL, V4I8, as_byte};
use crate::codegen::combine::Veto;
use crate::codegen::{Context, RuleGroups};
use crate::dag::{Opcode, Value};

pub const RULES: RuleGroups = &[
    multiply::RULES,
    scalar::RULES,
    flags::RULES,
    signs::RULES,
    packed::RULES,
    memory::RULES,
    odd_vectors::RULES,
];

/// Like llc, keep the bytes of a v4i8 in the one word and the compares that the IR has.
pub const VETOES: &[Veto] = &[
    Veto::new("extend-in-load", "the other users would need a cvt", |cx, node| {
        !cx.has_one_use(node[0])
    }),
    Veto::new("extend-in-load", "a call's result is read as it is declared", |cx, node| {
        is_result(cx, node[0])
    }),
    Veto::new(
        "extend-load-and-compares",
        "a call's result is read as it is declared",
        |cx, node| is_result(cx, node[0]),
    ),
    Veto::new("truncate-in-store", "a count of 64 bits comes in a word", |cx, node| {
        cx.as_op(node[1], Opcode::Truncate).is_some_and(|[count]| {
            matches!(cx.opcode(count), Opcode::Ctlz | Opcode::CtlzZeroUndef | Opcode::Ctpop)
                && count.ty.bits() == 64
        })
    }),
    Veto::new("load-one-lane", "the four bytes stay in one word", |_, node| node[0].ty == V4I8),
    Veto::new("load-one-lane", "one vector load costs no more than a scalar one", |cx, node| {
        cx.is_constant(node[1]) && !cx.operations_are_legal()
    }),
    Veto::new("shifts-to-mask", "the inner shifts are one cvt", |cx, node| {
        let inner = cx.as_shift(node[0], Opcode::Sra);
        inner.is_some_and(|(raised, amount)| {
            cx.as_shift(raised, Opcode::Shl).is_some_and(|it| it.1 == amount)
        })
    }),
    Veto::new("select-is-min-max", "the bytes of a word keep their comparisons", |cx, node| {
        node.ty() == V4I8 || as_byte(cx, node[1]).is_some()
    }),
];

/// Whether `value` is a load of what a call has returned.
fn is_result(cx: &Context, value: Value) -> bool {
    cx.as_op(value, Opcode::Load).is_some_and(|[chain]| cx.opcode(chain) == CALL)
}
