//! The DAGs as SVG, in the layout that the window uses.

use maud::{Markup, PreEscaped, html};

use super::picture::{Legend, Picture};
use super::{Export, visible};
use crate::report::layout::Point;
use crate::report::view::{EdgeKind, GraphNode, NodeKind};

pub(super) const STYLE: &str = include_str!("picture.css");
/// Of the style's monospace font.
const CHAR_WIDTH: f32 = 7.3;
const LINE_HEIGHT: f32 = 20.0;
const MARGIN: f32 = 12.0;

pub(super) struct Drawing {
    pub width: f32,
    pub height: f32,
    pub shapes: Markup,
}

impl Export<'_> {
    pub(super) fn svg(&self) -> String {
        let captions = std::iter::once(self.title()).chain(self.all_remarks());
        let mut parts: Vec<Drawing> = captions.map(|text| caption(&text)).collect();
        parts.extend(
            self.pictures().iter().flat_map(|picture| [caption(&picture.title), draw(picture)]),
        );
        let width = parts.iter().map(|part| part.width).fold(0.0, f32::max).ceil();
        let height = parts.iter().map(|part| part.height).sum::<f32>().ceil() + MARGIN;
        let tops =
            parts.iter().scan(0.0, |top, part| Some(std::mem::replace(top, *top + part.height)));
        let document = html! {
            svg.dag xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) {
                desc { (self.command) }
                style { (PreEscaped(STYLE)) }
                rect.paper width="100%" height="100%" {}
                @for (part, top) in parts.iter().zip(tops) {
                    g transform={ "translate(0 " (top) ")" } { (part.shapes) }
                }
            }
        };
        document.0 + "\n"
    }
}

fn caption(text: &str) -> Drawing {
    let shapes = html!(text x=(MARGIN) y=(LINE_HEIGHT) { (text) });
    let width = text.chars().count() as f32 * CHAR_WIDTH + 2.0 * MARGIN;
    Drawing { width, height: LINE_HEIGHT, shapes }
}

pub(super) fn draw(picture: &Picture) -> Drawing {
    let graph = &picture.graph;
    let sides = graph.nodes.iter().flat_map(|node| [node.corner.x, node.corner.x + node.width]);
    let xs = sides.chain(graph.edges.iter().flat_map(|edge| &edge.points).map(|point| point.x));
    let (left, right) =
        (xs.clone().reduce(f32::min).unwrap_or(0.0), xs.reduce(f32::max).unwrap_or(0.0));
    let bottom =
        graph.nodes.iter().map(|node| node.corner.y + GraphNode::HEIGHT).fold(0.0, f32::max);
    let shapes = html! {
        g transform=(format!("translate({:.0} {MARGIN})", MARGIN - left)) {
            @for edge in &graph.edges {
                path.order[edge.kind != EdgeKind::Data] d=(curve(&edge.points)) {}
            }
            @for (node, legend) in graph.nodes.iter().zip(&picture.legends) { (node_shape(node, legend)) }
        }
    };
    Drawing { width: (right - left).ceil() + 2.0 * MARGIN, height: bottom + 2.0 * MARGIN, shapes }
}

fn node_shape(node: &GraphNode, legend: &Legend) -> Markup {
    let lines: Vec<String> = legend.ir_lines.iter().map(usize::to_string).collect();
    let ports_height = if node.operands.is_empty() { 0.0 } else { GraphNode::PORT_HEIGHT };
    let baseline = (ports_height + GraphNode::HEIGHT) / 2.0 + 4.0;
    html! {
        g.node.instruction[node.kind == NodeKind::Instruction].divergent[node.divergent]
            data-node=(legend.key) data-lines=(lines.join(" "))
            transform=(format!("translate({:.0} {:.0})", node.corner.x, node.corner.y)) {
            title { (legend.tooltip) }
            rect width=(node.width) height=(GraphNode::HEIGHT) rx="4" {}
            @for port in &node.operands {
                path d=(format!("M{:.0} 0v{ports_height}h{:.0}", port.left, port.width)) {}
                text.port.faint[port.kind.is_some()] x=((port.left + port.width / 2.0).round()) y="11" { (visible(&port.text)) }
            }
            text x=(node.width / 2.0) y=(baseline) {
                tspan.faint { (node.label) } " " (node.title) " "
                tspan.faint { (visible(&node.detail)) " " (node.types) }
            }
        }
    }
}

/// Curves that are vertical at each point.
fn curve(route: &[Point]) -> String {
    let start = route.iter().take(1).map(|point| format!("M{:.0} {:.0}", point.x, point.y));
    let bends = route.windows(2).map(|pair| {
        let (from, to, middle) = (pair[0], pair[1], (pair[0].y + pair[1].y) / 2.0);
        format!("C{:.0} {middle:.0} {1:.0} {middle:.0} {1:.0} {2:.0}", from.x, to.x, to.y)
    });
    start.chain(bends).collect()
}
