//! The passes that run on IR before it becomes a DAG. Each target lists the ones it wants.

mod uniformity;

use super::Environment;
use crate::dag::Rule;
use crate::ir;
use crate::source::Diagnostic;

pub use uniformity::Uniformity;

/// The address space whose pointers can point into any of the others.
const GENERIC_SPACE: u32 = 0;

pub struct Pass {
    pub rule: Rule,
    /// Says whether it changed the function.
    pub run: fn(&mut ir::Function, &Environment<'_>) -> Result<bool, Diagnostic>,
}
