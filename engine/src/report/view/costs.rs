//! What each block of the finished code holds.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{FunctionView, MachineBlockId, Mix, Unit};
use crate::codegen::machine::{Flow, Stage};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BlockCost {
    #[serde(skip)]
    pub id: MachineBlockId,
    /// Its label in the IR, with `%`; `bb.7` for a block that a machine pass has added.
    pub name: String,
    pub instructions: usize,
    /// How many loops are around it.
    pub loop_depth: usize,
    pub mix: Mix,
    /// From its first to its last line of [`FunctionView::output`].
    #[serde(skip)]
    pub lines: Range<usize>,
}

impl BlockCost {
    /// `412 instructions, loop depth 1`
    pub fn size(&self) -> String {
        let plural = if self.instructions == 1 { "" } else { "s" };
        let depth = (self.loop_depth > 0).then(|| format!(", loop depth {}", self.loop_depth));
        format!("{} instruction{plural}{}", self.instructions, depth.unwrap_or_default())
    }
}

impl FunctionView {
    /// The block that probably takes the most time: the largest of the most deeply nested.
    pub fn hottest_block(&self) -> Option<&BlockCost> {
        let in_loops = self.costs.iter().filter(|cost| cost.loop_depth > 0);
        in_loops.max_by_key(|cost| (cost.loop_depth, cost.instructions))
    }

    pub fn cost_of(&self, block: MachineBlockId) -> Option<&BlockCost> {
        self.costs.iter().find(|cost| cost.id == block)
    }

    pub fn instruction_count(&self) -> usize {
        self.costs.iter().map(|cost| cost.instructions).sum()
    }

    pub(super) fn count_costs(&self) -> Vec<BlockCost> {
        let (trace, family) = (self.trace(), self.compilation.job.family());
        // R600 ends as one list of clauses, so the last code that still has blocks is asked.
        let mut stages = trace.stages.iter().rev();
        let with_blocks = stages.clone().find(|stage| stage.outline.layout.len() > 1);
        let Some(code) = with_blocks.or(stages.next()).map(Stage::code) else { return Vec::new() };
        let flow = Flow::new(code);
        let mut block_of = FxHashMap::default();
        let mut costs: Vec<BlockCost> = Vec::new();
        for (index, &id) in code.layout.iter().enumerate() {
            block_of.extend(code[id].insts.iter().filter_map(|inst| Some((inst.id?, index))));
            let name = code[id].ir_block.map(|block| format!("%{}", trace.function[block].name));
            costs.push(BlockCost {
                id,
                name: name.unwrap_or_else(|| format!("bb.{}", id.index())),
                instructions: 0,
                loop_depth: flow.loop_depth(id),
                mix: Mix::new(),
                lines: 0..0,
            });
        }
        let (mut block, mut counted) = (0, None);
        for (number, line) in self.output.iter().enumerate() {
            let Some((id, mnemonic)) = line.instruction.zip(line.mnemonic()) else { continue };
            block = block_of.get(&id).copied().unwrap_or(block);
            let cost = &mut costs[block];
            cost.lines = if cost.lines.is_empty() { number } else { cost.lines.start }..number + 1;
            if counted.replace(id) != Some(id) {
                cost.instructions += 1;
                *cost.mix.entry(Unit::of(family, mnemonic)).or_default() += 1;
            }
        }
        costs.retain(|cost| cost.instructions > 0);
        costs
    }
}
