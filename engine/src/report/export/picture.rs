//! What the formats that draw know of a node, beyond its box.

use rustc_hash::FxHashMap;

use super::{Export, short_path, visible};
use crate::codegen::FunctionTrace;
use crate::dag::{Journal, MachineBlockId};
use crate::report::compilation::block_title;
use crate::report::view::{BlockView, FunctionView, Graph, GraphNode, Maker, Match, NodeRef};
use crate::report::{IrLine, PatternSummary};

/// One function, with its matches found by node.
pub(super) struct Subject<'a> {
    pub view: &'a FunctionView,
    matches: FxHashMap<NodeRef, usize>,
}

/// The same for a block in every part of an export.
pub(super) fn block_key(function: usize, block: MachineBlockId) -> String {
    format!("f{function}b{}", block.index())
}

pub(super) fn node_key(function: usize, node: NodeRef) -> String {
    format!("{}t{}", block_key(function, node.block), node.node.index())
}

pub(super) fn maker_title(maker: &Maker) -> String {
    maker.pattern().map_or_else(|| format!("rule {}", maker.name()), pattern_title)
}

/// `MAD32rri (nvptx/formats.td:59)`
pub(super) fn pattern_title(PatternSummary { name, location, .. }: &PatternSummary) -> String {
    visible(&format!("{name} ({}:{})", short_path(&location.path), location.line))
}

impl<'a> Subject<'a> {
    pub fn new(view: &'a FunctionView) -> Self {
        let mut matches = FxHashMap::default();
        for (index, matched) in view.matches.iter().enumerate() {
            for &node in matched.covered.iter().chain(&matched.made) {
                matches.entry(NodeRef::new(matched.root.block, node)).or_insert(index);
            }
            // A node with several users may be folded into some and have a match of its own too.
            matches.insert(matched.root, index);
        }
        Self { view, matches }
    }

    pub fn trace(&self) -> &'a FunctionTrace {
        &self.view.compilation.traces[self.view.index]
    }

    pub fn journal(&self, block: MachineBlockId) -> Option<&'a Journal> {
        Some(&self.trace().block(block)?.journal)
    }

    /// The index of the match that covers the node or made it.
    pub fn match_index(&self, node: NodeRef) -> Option<usize> {
        self.matches.get(&node).copied()
    }

    pub fn match_of(&self, node: NodeRef) -> Option<&'a Match> {
        Some(&self.view.matches[self.match_index(node)?])
    }

    pub fn ir(&self, node: NodeRef) -> Vec<IrLine> {
        let origins = self.journal(node.block).map(|journal| journal.origins(node.node));
        self.view.compilation.ir_lines(self.trace(), origins.unwrap_or_default())
    }

    /// `@kernel, bb.0 (%entry)`
    pub fn block_title(&self, block: MachineBlockId) -> String {
        self.trace().block(block).map(|it| block_title(self.trace(), it)).unwrap_or_default()
    }

    pub fn tooltip(&self, graph: &Graph, node: &GraphNode) -> String {
        let own = NodeRef::new(graph.block, node.id);
        let mut facts = vec![node.description.clone()];
        facts.extend(self.match_of(own).map(|matched| maker_title(&matched.maker)));
        facts.extend(self.ir(own).iter().map(ToString::to_string));
        facts.iter().map(|fact| visible(fact)).collect::<Vec<_>>().join("\n")
    }
}

impl Export<'_> {
    pub(super) fn views(&self) -> Vec<FunctionView> {
        let view = |function| FunctionView::new(self.compilation.clone(), function);
        (0..self.compilation.traces.len()).filter_map(view).collect()
    }

    /// The DAGs that the options ask for.
    pub(super) fn graphs(&self, view: &FunctionView) -> Vec<Graph> {
        let (options, phase) = (self.options, self.options.shown_phase());
        let focus =
            options.focus.as_ref().map(|name| self.compilation.nodes_of_value(view.index, name));
        let graph = |block: &BlockView| {
            let around = match &focus {
                Some(nodes) => Some(nodes.iter().rfind(|(own, _)| *own == block.id)?.1),
                None => None,
            };
            view.graph(block.id, block.position_of(phase), around, None)
        };
        view.blocks
            .iter()
            .filter(|block| options.shows_block(&block.name))
            .filter_map(graph)
            .collect()
    }
}
