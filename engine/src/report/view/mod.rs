//! One compiled function as plain data for panes: its blocks, steps, graphs, matches, registers and
//! listings, and the links between them.

mod blocks;
mod catalog;
mod comparison;
mod costs;
mod debug_info;
mod flow;
mod folding;
mod graph;
mod links;
mod lost_places;
mod matches;
mod mix;
mod node;
mod output;
mod provenance;
mod ranges;
mod registers;
mod summary;

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use blocks::{BlockView, Milestone, StepView};
pub use catalog::{Catalog, Definition};
pub use comparison::{ComparedLine, Difference};
pub use costs::BlockCost;
pub use debug_info::{DebugInfo, SourceOrigin, SourcePlace, demangle, short_name};
pub use flow::{FlowBlock, FlowEdge, FlowGraph};
pub use folding::{Folding, Side};
pub use graph::{Change, Graph, GraphEdge, Tile};
pub use links::{Item, Links, NodeRef};
pub use matches::{Maker, Match};
pub use mix::{Mix, Unit, describe_mix};
pub use node::{EdgeKind, GraphNode, NodeKind, OperandPort, ResultPort, respell_registers};
pub use output::{OutputLine, PassView};
pub use ranges::{LiveRanges, Pressure};
pub use registers::RegisterView;
pub use summary::{Figure, LiveValue, Peak, Summary};

pub use crate::codegen::machine::MachineInstId;
pub use crate::codegen::{Limit, Resources};
pub use crate::dag::{MachineBlockId, NodeId, VReg};

use super::{Compilation, Document};
use crate::codegen::FunctionTrace;
use crate::dag::Journal;
use crate::ir;
use crate::patterns::PatternSet;

/// Holds as much as was reached, also if the function failed to compile.
#[non_exhaustive]
pub struct FunctionView {
    pub compilation: Arc<Compilation>,
    /// The function's place in [`Compilation::function_names`].
    pub index: usize,
    pub name: String,
    /// Its lines of the IR, from 1.
    pub lines: RangeInclusive<usize>,
    /// The IR-level passes that changed it.
    pub preparations: Vec<PassView>,
    pub blocks: Vec<BlockView>,
    /// Block by block, operands before their users.
    pub matches: Vec<Match>,
    pub registers: Vec<RegisterView>,
    /// Scheduling, then the machine passes.
    pub passes: Vec<PassView>,
    /// The assembly; empty after a failure.
    pub output: Vec<OutputLine>,
    /// The blocks of `output` that hold an instruction, in order.
    pub costs: Vec<BlockCost>,
    /// The node that nothing could select.
    pub stuck: Option<NodeRef>,
    instructions: Vec<output::InstructionFacts>,
    merged_accesses: FxHashMap<ir::InstId, Vec<ir::InstId>>,
}

impl FunctionView {
    /// `None` if the compilation has no function at `index`.
    pub fn new(compilation: Arc<Compilation>, index: usize) -> Option<FunctionView> {
        let trace = compilation.traces.get(index)?;
        let stuck = trace.outcome.as_ref().err().and_then(|failure| failure.unselected);
        let mut view = FunctionView {
            compilation: compilation.clone(),
            index,
            name: trace.function.name.to_string(),
            lines: compilation.job.document.lines_of(&trace.function),
            preparations: trace
                .preparations
                .iter()
                .map(|&rule| PassView::new(rule, true))
                .collect(),
            blocks: trace.blocks.iter().map(|block| BlockView::new(trace, block)).collect(),
            matches: Vec::new(),
            registers: Vec::new(),
            passes: output::passes(trace),
            output: Vec::new(),
            stuck: stuck.map(|(block, node)| NodeRef { block, node }),
            costs: Vec::new(),
            instructions: Vec::new(),
            merged_accesses: provenance::merged_accesses(&trace.function),
        };
        view.matches = view.find_matches();
        view.instructions = view.gather_instructions();
        for (lines, facts) in view.trace_instructions().into_iter().zip(&mut view.instructions) {
            facts.lines = lines;
        }
        view.output = view.assembly();
        view.costs = view.count_costs();
        view.registers = view.list_registers();
        Some(view)
    }

    pub fn block(&self, id: MachineBlockId) -> Option<&BlockView> {
        Some(&self.blocks[self.blocks.binary_search_by_key(&id, |block| block.id).ok()?])
    }

    pub fn debug_info(&self) -> &DebugInfo {
        self.compilation.job.document.debug_info()
    }

    /// The line whose colour an IR line takes: that of the source if there is one, else its own.
    pub fn colour_line(&self, ir_line: Option<usize>) -> Option<usize> {
        match self.debug_info().origin(&self.name) {
            Some(_) => self.debug_info().source_line(ir_line?),
            None => ir_line,
        }
    }

    fn trace(&self) -> &FunctionTrace {
        &self.compilation.traces[self.index]
    }

    fn set(&self) -> &PatternSet {
        &self.compilation.job.set
    }

    fn journal(&self, id: MachineBlockId) -> Option<&Journal> {
        let blocks = &self.trace().blocks;
        Some(&blocks[blocks.binary_search_by_key(&id, |block| block.block).ok()?].journal)
    }

    fn line_of(&self, inst: ir::InstId) -> usize {
        self.compilation.job.document.line_of(self.trace().function[inst].span)
    }

    /// The line of the IR instruction that the node was first made for.
    fn first_line(&self, journal: &Journal, node: NodeId) -> Option<usize> {
        journal.origins(node).first().map(|&inst| self.line_of(inst))
    }
}

impl Document {
    /// The name of the function whose text takes up this line, from 1.
    pub fn function_at(&self, line: usize) -> Option<&str> {
        let mut functions = self.module().definitions();
        functions.find(|function| self.lines_of(function).contains(&line)).map(|found| &*found.name)
    }

    fn lines_of(&self, function: &ir::Function) -> RangeInclusive<usize> {
        let (span, file) = (function.span, self.source_map().file(function.span.file));
        file.line_of(span.start as usize)..=file.line_of(span.end.saturating_sub(1) as usize)
    }
}
