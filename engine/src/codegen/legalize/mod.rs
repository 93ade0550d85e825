//! Legalization: first of types, so that every value fits a register class, then of operations, so
//! that a pattern exists for every node. What is legal is data in the pattern set.

mod memory;
mod operations;
mod type_action;
mod types;

pub use memory::split_access;
pub use operations::{action_type, expand, is_legal_node, unroll};
pub use type_action::TypeAction;
pub use types::join_integers;

use super::rewrite::RuleTable;
use super::{Context, Target};
use crate::dag::{Node, Rule};

pub(super) struct Legalizer {
    lowerings: RuleTable,
}

impl Legalizer {
    pub fn new(target: &dyn Target) -> Self {
        Self { lowerings: RuleTable::new(target.lowerings()) }
    }
}

pub(super) const EXPANSIONS: super::RuleGroups = operations::GROUPS;

/// The target-independent rules.
pub(super) fn rules() -> impl Iterator<Item = Rule> {
    let expansions = operations::GROUPS.iter().copied().flatten().map(|rewrite| rewrite.rule);
    types::steps().into_iter().copied().chain(operations::STEPS).chain(expansions)
}

/// Whether all of a node's results fit registers. Immediates need none.
pub fn has_legal_types(cx: &Context, node: &Node) -> bool {
    node.opcode.is_operand_leaf() || node.types.iter().all(|&ty| cx.env.is_type_legal(ty))
}
