//! How a target turns down a target-independent combine that would do it more harm than good.

use super::GROUPS;
use crate::codegen::Context;
use crate::dag::Node;

pub struct Veto {
    pub(super) rule: &'static str,
    /// A clause for "why not", such as "a packed instruction has no use for a negated constant".
    pub why: &'static str,
    pub(super) applies: fn(&Context<'_>, &Node) -> bool,
}

impl Veto {
    /// In a `const`, the program does not build unless there is a combine of this name.
    pub const fn new(
        rule: &'static str,
        why: &'static str,
        applies: fn(&Context<'_>, &Node) -> bool,
    ) -> Self {
        assert!(is_combine(rule), "no target-independent combine has this name");
        Self { rule, why, applies }
    }
}

// Iterators cannot run while the program is built, so this walks the slices by hand.
const fn is_combine(name: &str) -> bool {
    let mut groups = GROUPS;
    while let [group, later_groups @ ..] = groups {
        let mut rewrites = *group;
        while let [rewrite, later @ ..] = rewrites {
            if rewrite.rule.name.eq_ignore_ascii_case(name) {
                return true;
            }
            rewrites = later;
        }
        groups = later_groups;
    }
    false
}
