//! From a block of IR to its DAG.

use super::{Context, FunctionContext};
use crate::dag::MachineBlockId;
use crate::ir;
use crate::source::Diagnostic;

/// What the blocks of one function must agree on: the registers of values that cross blocks, and
/// the stack objects.
pub struct Plan {}

impl Plan {
    /// Makes one machine block for each IR block, with its place in the layout and its successors.
    pub fn new(fx: &mut FunctionContext) -> Result<Plan, Diagnostic> {
        Err(fx.error(None, "the DAG builder is not written yet"))
    }

    /// In the order to build them: a block after those that dominate it.
    pub fn blocks(&self) -> Vec<(MachineBlockId, ir::BlockId)> {
        Vec::new()
    }

    /// Fills the empty DAG and sets its root. Also adds this block's phis to its machine block,
    /// and this block's operands to the phis of its successors.
    pub fn build_block(&mut self, cx: &mut Context, _block: ir::BlockId) -> Result<(), Diagnostic> {
        Err(cx.error("the DAG builder is not written yet"))
    }
}
