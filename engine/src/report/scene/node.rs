//! A node: a row of operand ports over its name, and the marks that it may carry.

use super::{CORNER, Ink, Pen, Rect, Scene, Shape, Text, edge_ink};
use crate::report::layout::Point;
use crate::report::view::{EdgeKind, GraphNode, NodeKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emphasis {
    #[default]
    None,
    Hovered,
    Selected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    Added,
    Rewired,
    /// Nothing can select it.
    Stuck,
    /// By a search.
    Found,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NodeLook {
    pub emphasis: Emphasis,
    pub mark: Option<Mark>,
    /// A short text on the node's top edge, such as its value in a run.
    pub badge: Option<String>,
}

impl NodeLook {
    pub fn new(emphasis: Emphasis, mark: Option<Mark>, badge: Option<String>) -> Self {
        Self { emphasis, mark, badge }
    }

    fn fill(&self, kind: NodeKind) -> Ink {
        match (self.mark, self.emphasis, kind) {
            (Some(Mark::Found), _, _) => Ink::Found,
            (_, Emphasis::Selected, _) => Ink::Selected,
            (_, Emphasis::Hovered, _) => Ink::Hovered,
            (_, _, NodeKind::Instruction) => Ink::InstructionNode,
            (_, _, NodeKind::Plumbing) => Ink::PlumbingNode,
            _ => Ink::Node,
        }
    }

    /// Its width is in pixels.
    fn border(&self, kind: NodeKind) -> Pen {
        match (self.mark, self.emphasis) {
            (Some(Mark::Stuck), _) => Pen::new(Ink::Error, 2.0),
            (_, Emphasis::Selected) => Pen::new(Ink::Accent, 1.8),
            (Some(Mark::Added), _) => Pen::new(Ink::Success, 1.8),
            (Some(Mark::Rewired), _) => Pen::new(Ink::Warning, 1.4),
            (_, Emphasis::Hovered) => Pen::new(Ink::Accent, 1.2),
            _ if kind == NodeKind::Plumbing => Pen::new(Ink::NodeBorder.thinned(60), 1.0),
            _ => Pen::new(Ink::NodeBorder, 1.0),
        }
    }

    fn word(&self) -> Option<(&str, Ink)> {
        match (&self.badge, self.mark) {
            (Some(badge), _) => Some((badge, Ink::Accent)),
            (None, Some(Mark::Added)) => Some(("new", Ink::Success)),
            (None, Some(Mark::Rewired)) => Some(("rewired", Ink::Warning)),
            (None, Some(Mark::Stuck)) => Some(("cannot select", Ink::Error)),
            (None, Some(Mark::Found) | None) => None,
        }
    }
}

impl Scene<'_> {
    /// The node's own box comes first.
    pub(super) fn node(&self, index: usize) -> Vec<Shape> {
        let (node, look) = (&self.graph.nodes[index], &self.looks[index]);
        let (rect, border) = (self.node_rect(index), look.border(node.kind));
        let mut shapes = vec![Shape::Box {
            rect,
            radius: CORNER,
            fill: Some(look.fill(node.kind).into()),
            outline: Some(Pen { width: self.pixels(border.width), ..border }),
        }];
        self.add_ports(node, rect, &mut shapes);
        shapes.push(Shape::Text(title(node, rect)));
        if node.divergent {
            shapes.push(diamond(Point::new(rect.left, rect.centre().y)));
        }
        if let Some((word, ink)) = look.word() {
            shapes.extend(badge(word, ink, rect));
        }
        shapes
    }

    fn add_ports(&self, node: &GraphNode, rect: Rect, shapes: &mut Vec<Shape>) {
        if node.operands.is_empty() {
            return;
        }
        let (top, bottom) = (rect.top + 1.0, rect.top + GraphNode::PORT_HEIGHT);
        let mut dividers =
            vec![[Point::new(rect.left + 1.0, bottom), Point::new(rect.right - 1.0, bottom)]];
        for port in &node.operands {
            let cell = Rect::new(rect.left + port.left, top, port.width, bottom - top);
            if !self.sees(cell) {
                continue;
            }
            if port.left > 0.0 {
                dividers.push([Point::new(cell.left, top), Point::new(cell.left, bottom)]);
            }
            let ink = match port.kind {
                None => Ink::Number,
                Some(EdgeKind::Data) => Ink::WeakText,
                Some(kind) => edge_ink(kind),
            };
            let runs = vec![(port.text.clone(), ink)];
            shapes.push(Shape::Text(Text::centred(cell.centre(), GraphNode::PORT_SIZE, runs)));
        }
        let pen = Pen::new(Ink::NodeBorder.thinned(50), self.pixels(1.0));
        shapes.push(Shape::Lines(dividers, pen));
    }
}

fn title(node: &GraphNode, rect: Rect) -> Text {
    let name = match node.kind {
        NodeKind::Plumbing => Ink::WeakText,
        NodeKind::TargetOperation => Ink::Keyword,
        _ => Ink::StrongText,
    };
    let words = [
        (&node.label, Ink::WeakText),
        (&node.title, name),
        (&node.detail, Ink::Symbol),
        (&node.types, Ink::TypeName),
    ];
    let mut runs = Vec::new();
    for (word, ink) in words.into_iter().filter(|(word, _)| !word.is_empty()) {
        let space = if runs.is_empty() { "" } else { " " };
        runs.push((format!("{space}{word}"), ink));
    }
    let ports_height = if node.operands.is_empty() { 0.0 } else { GraphNode::PORT_HEIGHT };
    let below_ports = Rect { top: rect.top + ports_height, ..rect };
    Text::centred(below_ports.centre(), GraphNode::TITLE_SIZE, runs)
}

/// The sign of a divergent value.
pub(crate) fn diamond(centre: Point) -> Shape {
    let corners = [(0.0, -5.5), (4.5, 0.0), (0.0, 5.5), (-4.5, 0.0)];
    let corners = corners.map(|(x, y)| Point::new(centre.x + x, centre.y + y));
    Shape::Polygon(corners.into(), Ink::Divergent.into())
}

/// On the right end of the node's top edge.
fn badge(word: &str, ink: Ink, node: Rect) -> [Shape; 2] {
    let runs = vec![(word.to_owned(), Ink::Pane)];
    let mut text = Text::centred(Point::default(), GraphNode::PORT_SIZE, runs);
    let (width, height) = (text.width() + 8.0, 13.0);
    let pill = Rect::new(node.right - width, node.top + 1.0 - height, width, height);
    text.at = pill.centre();
    [Shape::filled(pill, 3.0, ink), Shape::Text(text)]
}
