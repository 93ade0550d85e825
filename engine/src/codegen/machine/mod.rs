//! Machine IR: instructions on registers, in blocks, and the passes over it that targets share.

mod branches;
mod flow;
mod function;
mod instruction;
mod liveness;
mod motion;
mod phis;
mod print;
mod redundancy;
mod stage;

pub use branches::FALL_THROUGH;
pub use flow::Flow;
pub use function::{Form, MachineBlock, MachineFunction, VRegInfo};
pub use instruction::{MachineInst, MachineInstId, MachineOp, Operand, Origin};
pub use liveness::{LiveRange, live_ranges};
pub use motion::{HOIST_FROM_LOOPS, SINK_TO_USES, hoist, sink};
pub use phis::{COALESCE_COPIES, ELIMINATE_PHIS};
pub use print::{expand_inline_asm, expand_syntax, print_machine_ir, register_name};
pub(super) use print::{part_name, symbol_name};
pub use redundancy::{REMOVE_DEAD_CODE, REUSE_VALUES, Reach, reuse_values};
pub use stage::Stage;

use super::FunctionContext;
use crate::dag::Rule;
use crate::source::Diagnostic;

/// A named step after selection. The code after each one can be inspected.
pub struct MachinePass {
    pub rule: Rule,
    pub run: fn(&mut FunctionContext<'_>) -> Result<(), Diagnostic>,
}
