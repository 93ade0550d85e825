//! The combiner: rewrites that make the DAG smaller or more regular, run until none applies.
//!
//! A target-independent rule need not ask whether what it builds is legal. Once types or
//! operations have been legalized, the driver throws away a rewrite that would bring an illegal one
//! back. That also keeps the combiner and the legalizer from undoing each other for ever.

use super::legalize::Legalizer;
use super::rewrite::{RuleTable, step_limit};
use super::{Context, Target};
use crate::source::Diagnostic;

pub(super) struct Combiner {
    target_rules: RuleTable,
}

impl Combiner {
    pub fn new(target: &dyn Target) -> Self {
        Self { target_rules: RuleTable::new(target.combines()) }
    }

    pub fn run(&self, _cx: &mut Context, _legalizer: &Legalizer) -> Result<(), Diagnostic> {
        Ok(())
    }
}
