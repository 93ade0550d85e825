//! Legalization: first of types, so that every value fits a register class, then of operations, so
//! that a pattern exists for every node. What is legal is data in the pattern set.

mod memory;
mod operations;
mod type_action;
mod types;

pub use memory::{expand_misaligned, split_access};
pub use operations::{action_type, expand, is_legal_node, unroll};
pub use type_action::TypeAction;
pub(super) use types::needs_work as has_illegal_types;

use super::Target;
use super::rewrite::RuleTable;

pub(super) struct Legalizer {
    lowerings: RuleTable,
}

impl Legalizer {
    pub fn new(target: &dyn Target) -> Self {
        Self { lowerings: RuleTable::new(target.lowerings()) }
    }
}
