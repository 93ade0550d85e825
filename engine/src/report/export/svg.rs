//! The DAGs as SVG, in the layout that the window uses.

use maud::{Markup, PreEscaped, html};

use super::Export;
use super::picture::{NodeBox, Picture};
use crate::report::layout::{Edge, Graph, Layout, Point, Port};

pub(super) const STYLE: &str = include_str!("picture.css");
const NODE_HEIGHT: f32 = 40.0;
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
        let notes =
            self.options.notes.iter().filter(|note| !self.listing.loose_notes.contains(note));
        let notes =
            notes.map(|note| super::visible(&format!("Note on line {}: {}", note.line, note.text)));
        let mut parts: Vec<Drawing> = [self.title()]
            .into_iter()
            .chain(self.remarks())
            .chain(notes)
            .map(|text| caption(&text))
            .collect();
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

fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHAR_WIDTH + 2.0 * MARGIN
}

fn caption(text: &str) -> Drawing {
    let shapes = html!(text x=(MARGIN) y=(LINE_HEIGHT) { (text) });
    Drawing { width: text_width(text), height: LINE_HEIGHT, shapes }
}

pub(super) fn draw(picture: &Picture) -> Drawing {
    let width_of = |node: &NodeBox| {
        text_width(&node.title)
            .max(text_width(&node.subtitle))
            .max(node.operand_count as f32 * MARGIN)
            .round()
    };
    let widths: Vec<f32> = picture.boxes.iter().map(width_of).collect();
    let port = |(node, index): (usize, usize), count: usize| Port {
        node,
        x: widths[node] * (index as f32 + 0.5) / count as f32,
    };
    let edges = picture.arrows.iter().map(|arrow| Edge {
        from: port(arrow.from, picture.boxes[arrow.from.0].result_count),
        to: port(arrow.to, picture.boxes[arrow.to.0].operand_count),
    });
    let graph = Graph { node_height: NODE_HEIGHT, edges: edges.collect(), widths };
    let layout = Layout::new(&graph);
    let spans = layout
        .corners
        .iter()
        .zip(&graph.widths)
        .flat_map(|(corner, width)| [corner.x, corner.x + width]);
    let xs = spans.chain(layout.routes.iter().flatten().map(|point| point.x));
    let (left, right) =
        xs.fold((f32::MAX, f32::MIN), |(left, right), x| (left.min(x), right.max(x)));
    let bottom = layout.corners.iter().map(|corner| corner.y + NODE_HEIGHT).fold(0.0, f32::max);
    let shapes = html! {
        g transform=(format!("translate({:.0} {MARGIN})", MARGIN - left.min(right.max(0.0)))) {
            @for (arrow, route) in picture.arrows.iter().zip(&layout.routes) {
                path.order[arrow.is_order] d=(curve(route)) {}
            }
            @for ((node, corner), &width) in picture.boxes.iter().zip(&layout.corners).zip(&graph.widths) {
                (node_shape(node, *corner, width))
            }
        }
    };
    Drawing {
        width: (right - left).max(0.0).ceil() + 2.0 * MARGIN,
        height: bottom + 2.0 * MARGIN,
        shapes,
    }
}

fn node_shape(node: &NodeBox, corner: Point, width: f32) -> Markup {
    let lines: Vec<String> = node.ir.iter().map(|ir| ir.line.to_string()).collect();
    html! {
        g.node.instruction[node.is_instruction].divergent[node.is_divergent]
            data-node=(node.key) data-lines=(lines.join(" "))
            transform=(format!("translate({:.0} {:.0})", corner.x, corner.y)) {
            title { (node.tooltip()) }
            rect width=(width) height=(NODE_HEIGHT) rx="5" {}
            text x=(width / 2.0) y="17" { (node.title) }
            text.types x=(width / 2.0) y="32" { (node.subtitle) }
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
