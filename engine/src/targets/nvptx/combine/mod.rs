//! Combines that pay only on NVPTX, and general ones that do not.

mod flags;
mod memory;
mod multiply;
mod packed;
mod scalar;
mod signs;

use super::nodes::{V4I8, as_byte};
use crate::codegen::RuleGroups;
use crate::codegen::combine::Veto;
use crate::dag::Opcode;

pub const RULES: RuleGroups =
    &[multiply::RULES, scalar::RULES, flags::RULES, signs::RULES, packed::RULES, memory::RULES];

/// Like llc, keep the bytes of a v4i8 in the one word and the compares that the IR has.
pub const VETOES: &[Veto] = &[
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
