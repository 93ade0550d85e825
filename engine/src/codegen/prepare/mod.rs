//! The passes that run on IR before it becomes a DAG.

use super::Environment;
use crate::dag::Rule;
use crate::ir;
use crate::source::Diagnostic;

pub struct Pass {
    pub rule: Rule,
    /// Says whether it changed the function.
    pub run: fn(&mut ir::Function, &Environment<'_>) -> Result<bool, Diagnostic>,
}

/// Which values and branches may differ between the lanes of a wave.
pub struct Uniformity {}

impl Uniformity {
    pub fn new(_function: &ir::Function, _env: &Environment) -> Uniformity {
        Uniformity {}
    }
}
