//! One compiled function as plain data for panes: its blocks, steps, graphs, matches, registers and
//! listings, and the links between them.

mod blocks;
mod catalog;
mod flow;
mod graph;
mod links;
mod matches;
mod node;
mod output;
mod ranges;
mod registers;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use blocks::{BlockView, Milestone, StepView};
pub use catalog::{Catalog, Definition};
pub use flow::{FlowBlock, FlowEdge, FlowGraph};
pub use graph::{Change, Graph, GraphEdge, Tile};
pub use links::{Item, Links, NodeRef};
pub use matches::{Maker, Match};
pub use node::{EdgeKind, GraphNode, NodeKind, OperandPort, ResultPort};
pub use output::{OutputLine, PassView};
pub use ranges::{LiveRanges, Pressure};
pub use registers::RegisterView;

pub use crate::codegen::machine::MachineInstId;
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
    /// The node that nothing could select.
    pub stuck: Option<NodeRef>,
    instructions: Vec<output::InstructionFacts>,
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
            instructions: Vec::new(),
        };
        view.matches = view.find_matches();
        view.instructions = view.gather_instructions();
        view.output = view.assembly();
        view.registers = view.list_registers();
        Some(view)
    }

    pub fn block(&self, id: MachineBlockId) -> Option<&BlockView> {
        Some(&self.blocks[self.blocks.binary_search_by_key(&id, |block| block.id).ok()?])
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
