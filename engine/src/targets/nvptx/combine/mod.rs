//! Combines that pay only on NVPTX, and general ones that do not.

mod memory;
mod multiply;
mod packed;
mod scalar;

use super::nodes::{V4I8, as_byte};
use crate::codegen::{Context, RuleGroups};
use crate::dag::Node;

pub const RULES: RuleGroups = &[multiply::RULES, scalar::RULES, packed::RULES, memory::RULES];

/// Like llc, keep the bytes of a v4i8 in the one word and the compares that the IR has.
pub fn declines(cx: &Context, rule: &str, node: &Node) -> bool {
    match rule {
        "load-one-lane" => node[0].ty == V4I8,
        "select-is-min-max" => node.ty() == V4I8 || as_byte(cx, node[1]).is_some(),
        _ => false,
    }
}
