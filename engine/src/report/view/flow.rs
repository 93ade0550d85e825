//! The function's blocks and branches, laid out.

use super::node::{shorten, text_width};
use super::{FunctionView, GraphNode, MachineBlockId, describe_mix};
use crate::ir::Cfg;
use crate::report::layout::{self, Edge, Layout, Point, Port};

const MAX_NAME: usize = 24;
const MAX_UNITS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlowBlock {
    pub id: MachineBlockId,
    /// Its width fits this in a monospaced font of [`GraphNode::TITLE_SIZE`].
    pub title: String,
    /// Its size and loop depth, and its mix. The width fits them in [`GraphNode::PORT_SIZE`].
    pub details: [String; 2],
    pub corner: Point,
    pub width: f32,
    pub loops_to_itself: bool,
}

impl FlowBlock {
    pub const HEIGHT: f32 = 52.0;
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlowEdge {
    /// From top to bottom.
    pub points: Vec<Point>,
    /// Whether control goes up it, as at the end of a loop.
    pub is_backward: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FlowGraph {
    pub blocks: Vec<FlowBlock>,
    pub edges: Vec<FlowEdge>,
}

impl FunctionView {
    pub fn control_flow(&self) -> FlowGraph {
        let trace = self.trace();
        if trace.blocks.is_empty() {
            return FlowGraph::default();
        }
        let cfg = Cfg::new(&trace.function);
        let mut traced = vec![None; trace.function.block_capacity()];
        for (block, view) in trace.blocks.iter().zip(&self.blocks) {
            traced[block.ir_block.index()] = Some(view);
        }
        // Numbered in reverse post-order, only the edges that close a cycle go to a lower number.
        let order: Vec<_> = cfg
            .reverse_post_order()
            .iter()
            .filter_map(|&ir| Some((ir, traced[ir.index()]?)))
            .collect();
        let mut number = vec![None; traced.len()];
        let mut blocks = Vec::new();
        for &(ir, view) in &order {
            number[ir.index()] = Some(blocks.len());
            let title = shorten(&view.name, MAX_NAME);
            let details = self.cost_of(view.id).map_or_else(Default::default, |cost| {
                let mix = describe_mix(&cost.mix, self.compilation.job.family());
                [cost.size(), mix.split(", ").take(MAX_UNITS).collect::<Vec<_>>().join(", ")]
            });
            let widths = details.iter().map(|line| text_width(line, GraphNode::PORT_SIZE));
            let width = widths.fold(text_width(&title, GraphNode::TITLE_SIZE), f32::max);
            let width = (width + 20.0).max(64.0).ceil();
            let loops_to_itself = cfg.successors(ir).contains(&ir);
            blocks.push(FlowBlock {
                id: view.id,
                title,
                details,
                corner: Point::default(),
                width,
                loops_to_itself,
            });
        }
        let (mut edges, mut backward) = (Vec::new(), Vec::new());
        for (from, &(ir, _)) in order.iter().enumerate() {
            for to in cfg
                .successors(ir)
                .iter()
                .filter_map(|to| number[to.index()])
                .filter(|&to| to != from)
            {
                let share = if to < from { 0.85 } else { 0.5 };
                let port = |node: usize| Port { node, x: (blocks[node].width * share).round() };
                edges.push(Edge { from: port(from.min(to)), to: port(from.max(to)) });
                backward.push(to < from);
            }
        }
        let widths = blocks.iter().map(|block| block.width).collect();
        let layout = Layout::new(&layout::Graph { node_height: FlowBlock::HEIGHT, widths, edges });
        for (block, corner) in blocks.iter_mut().zip(layout.corners) {
            block.corner = corner;
        }
        let edges = layout.routes.into_iter().zip(backward);
        FlowGraph {
            blocks,
            edges: edges.map(|(points, is_backward)| FlowEdge { points, is_backward }).collect(),
        }
    }
}
