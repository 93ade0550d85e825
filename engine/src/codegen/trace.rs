//! What compiling one function leaves behind for the views.

use super::machine::{MachineFunction, MachineInst, MachineInstId, Stage};
use super::prepare::Uniformity;
use super::{Listing, TargetState};
use crate::dag::{Journal, MachineBlockId, NodeId, Phase, Rule};
use crate::ir;
use crate::source::Diagnostic;

/// Holds as much as was reached, also after a failure.
pub struct FunctionTrace {
    /// After the IR-level passes. Origins in the journals refer to its instructions.
    pub function: ir::Function,
    /// The IR-level passes that changed something.
    pub preparations: Vec<Rule>,
    pub uniformity: Option<Uniformity>,
    /// In the order of the function. Empty unless recorded.
    pub blocks: Vec<BlockTrace>,
    /// The machine code as scheduled, then after each pass. Empty unless recorded.
    pub stages: Vec<Stage>,
    pub outcome: Result<Compiled, Failure>,
}

pub struct BlockTrace {
    pub block: MachineBlockId,
    pub ir_block: ir::BlockId,
    pub journal: Journal,
    /// The last phase that ran to its end.
    pub completed: Option<Phase>,
    /// The built nodes that fetch a parameter, each with its index.
    pub parameters: Vec<(NodeId, usize)>,
}

pub struct Compiled {
    pub name: ir::Name,
    pub machine: MachineFunction,
    pub state: TargetState,
    pub listing: Listing,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    /// The node that nothing could select, if that is what went wrong.
    pub unselected: Option<(MachineBlockId, NodeId)>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, unselected: None }
    }
}

impl FunctionTrace {
    pub fn block(&self, id: MachineBlockId) -> Option<&BlockTrace> {
        Some(&self.blocks[self.blocks.binary_search_by_key(&id, |block| block.block).ok()?])
    }

    /// For each instruction, by [`MachineInstId`], the passes that added or changed it after
    /// scheduling.
    pub fn passes_by_instruction(&self) -> Vec<Vec<Rule>> {
        let count = self.stages.last().map_or(0, |stage| stage.outline.instruction_limit());
        let mut passes = vec![Vec::new(); count];
        let mut before: Vec<Option<&MachineInst>> = vec![None; count];
        for (number, stage) in self.stages.iter().enumerate() {
            for inst in stage.instructions() {
                let Some(index) = inst.id.map(MachineInstId::index) else { continue };
                let is_same = before[index].replace(inst).is_some_and(|old| {
                    std::ptr::eq(old, inst) || (old.op == inst.op && old.operands == inst.operands)
                });
                if number > 0 && !is_same {
                    passes[index].push(stage.pass);
                }
            }
        }
        passes
    }
}
