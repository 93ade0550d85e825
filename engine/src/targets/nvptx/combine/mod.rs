//! Combines that pay only on NVPTX, and general ones that do not.

mod memory;
mod multiply;
mod packed;
mod scalar;

use super::nodes::{V4I8, as_byte};
use crate::codegen::RuleGroups;
use crate::codegen::combine::Veto;

pub const RULES: RuleGroups = &[multiply::RULES, scalar::RULES, packed::RULES, memory::RULES];

/// Like llc, keep the bytes of a v4i8 in the one word and the compares that the IR has.
pub const VETOES: &[Veto] = &[
    Veto::new("load-one-lane", "the four bytes stay in one word", |_, node| node[0].ty == V4I8),
    Veto::new("select-is-min-max", "the bytes of a word keep their comparisons", |cx, node| {
        node.ty() == V4I8 || as_byte(cx, node[1]).is_some()
    }),
];
