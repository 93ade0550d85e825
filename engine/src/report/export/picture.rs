//! Each block's DAG as the window shows it, for the formats that draw.

use rustc_hash::FxHashMap;

use super::{Export, visible};
use crate::dag::{MachineBlockId, NodeId};
use crate::report::compilation::block_title;
use crate::report::view::{FunctionView, Graph, Milestone};

pub(super) struct Picture {
    pub title: String,
    pub graph: Graph,
    /// One for each of the graph's nodes.
    pub legends: Vec<Legend>,
}

/// What an export says of a node, beyond its box.
pub(super) struct Legend {
    /// The same for the node in every part of an export.
    pub key: String,
    pub ir_lines: Vec<usize>,
    /// The pattern or rule that selects it or made it.
    pub maker: Option<String>,
    pub notes: Vec<String>,
    pub tooltip: String,
}

pub(super) fn node_key(function: usize, block: MachineBlockId, node: NodeId) -> String {
    format!("f{function}b{}t{}", block.index(), node.index())
}

impl Export<'_> {
    pub(super) fn pictures(&self) -> Vec<Picture> {
        let compilation = self.compilation;
        let views = (0..compilation.traces.len())
            .filter_map(|function| FunctionView::new(compilation.clone(), function));
        views.flat_map(|view| self.pictures_of(&view)).collect()
    }

    fn pictures_of(&self, view: &FunctionView) -> Vec<Picture> {
        let trace = &self.compilation.traces[view.index];
        let milestone = self.options.phase.unwrap_or(Milestone::Selected);
        let mut makers = FxHashMap::default();
        for matched in &view.matches {
            let nodes = matched.covered.iter().chain(&matched.made);
            makers.extend(nodes.map(|&node| ((matched.root.block, node), &matched.maker)));
        }
        let pictures = trace.blocks.iter().zip(&view.blocks).filter_map(|(block, block_view)| {
            let graph = view.graph(block.block, block_view.position_of(milestone), None, None)?;
            let legends = graph.nodes.iter().map(|node| {
                let ir = self.compilation.ir_lines(trace, block.journal.origins(node.id));
                let ir_lines: Vec<usize> = ir.iter().map(|ir| ir.line).collect();
                let maker =
                    makers.get(&(block.block, node.id)).map(|maker| match maker.pattern() {
                        Some(pattern) => visible(&pattern.to_string()),
                        None => format!("rule {}", maker.name()),
                    });
                let notes = self.options.notes.iter().filter(|note| ir_lines.contains(&note.line));
                let notes: Vec<String> =
                    notes.map(|note| visible(&format!("note: {}", note.text))).collect();
                let facts = [node.description.clone()]
                    .into_iter()
                    .chain(maker.clone())
                    .chain(ir.iter().map(ToString::to_string));
                let tooltip: Vec<String> =
                    facts.map(|fact| visible(&fact)).chain(notes.clone()).collect();
                Legend {
                    key: node_key(view.index, block.block, node.id),
                    ir_lines,
                    maker,
                    notes,
                    tooltip: tooltip.join("\n"),
                }
            });
            let title = format!("{}: {}", block_title(trace, block), milestone.name());
            Some(Picture { title, legends: legends.collect(), graph })
        });
        pictures.collect()
    }

    /// For the formats without a listing, where a note may find no node: each note, and failures.
    pub(super) fn all_remarks(&self) -> Vec<String> {
        self.remarks_with(&self.options.notes)
    }
}
