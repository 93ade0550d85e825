//! Combines that pay off on this target, and the target-independent ones that do not.

mod bytes;
mod clamp;
mod float;
mod integer;
mod memory;
mod multiply;
mod uniform;
mod wide;

pub use float::{fused_multiply_add, is_canonical, sign_of_lane};

use crate::codegen::{Context, RuleGroups};
use crate::dag::Node;

pub const RULES: RuleGroups = &[
    memory::RULES,
    multiply::RULES,
    wide::RULES,
    uniform::RULES,
    integer::RULES,
    bytes::RULES,
    clamp::RULES,
    float::RULES,
];

pub fn declines(cx: &Context, rule: &str, node: &Node) -> bool {
    match rule {
        "narrow-load" | "load-one-lane" => memory::would_load_less_than_a_word(cx, node),
        "narrow-operation" | "logic-first" | "compare-unextended" => {
            uniform::would_narrow(cx, node)
        }
        "constant-outermost" => uniform::would_mix_units(cx, node),
        // A packed instruction has no use for a negated constant.
        "subtract-constant" => node.ty().is_vector(),
        _ => false,
    }
}
