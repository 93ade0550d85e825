//! Combines that pay only on NVPTX.

mod memory;
mod multiply;
mod packed;

use crate::codegen::RuleGroups;

pub const RULES: RuleGroups = &[multiply::RULES, packed::RULES, memory::RULES];
