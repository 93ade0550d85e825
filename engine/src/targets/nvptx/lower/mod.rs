//! What becomes of the operations that legality.ron calls `Custom`.

mod floats;
mod integers;
mod library;
mod memory;
mod vectors;

pub use memory::{checked_scope, registers_for, vector_load, vector_store};

use crate::codegen::RuleGroups;

pub const RULES: RuleGroups =
    &[memory::RULES, vectors::RULES, integers::RULES, floats::RULES, library::RULES];
