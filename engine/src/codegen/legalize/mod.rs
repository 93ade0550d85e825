//! Legalization: first of types, so that every value fits a register class, then of operations, so
//! that a pattern exists for every node. What is legal is data in the pattern set.

mod operations;
mod type_action;
mod types;

pub use operations::{action_type, expand, expand_misaligned, split_access, unroll};
pub use type_action::TypeAction;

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
