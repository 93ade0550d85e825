//! How a DAG looks, as a list of shapes.
//!
//! The window and every export draw a [`Scene`], so that they cannot drift apart.

mod ink;
pub(super) mod node;
mod overview;
mod shape;
mod tile;

pub use ink::{Ink, Paint, Scheme};
pub use node::{Emphasis, Mark, NodeLook};
pub use overview::LegendEntry;
pub use shape::{Pen, Rect, Shape, Text};

use super::layout::Point;
use super::view::{EdgeKind, Graph, GraphEdge, GraphNode};

/// Below this, nodes cannot be read, and there is an overview instead.
const TEXT_ZOOM: f32 = 0.42;
const CORNER: f32 = 5.0;
/// No badge, tile or outline reaches further beyond a node.
const REACH: f32 = 20.0;

/// What some shapes stand for, by its index in the [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    Tile(usize),
    Edge(usize),
    Node(usize),
}

/// A graph as it stands at one moment.
#[non_exhaustive]
pub struct Scene<'a> {
    pub graph: &'a Graph,
    /// One for each node.
    pub looks: Vec<NodeLook>,
    /// For each node, how far it is from its place; empty if all are at rest.
    pub offsets: Vec<Point>,
    /// What lies outside is left out.
    pub sight: Option<Rect>,
    /// Pixels to a unit. It decides how much detail there is.
    pub zoom: f32,
}

impl<'a> Scene<'a> {
    /// All of it at full size, with nothing selected.
    pub fn new(graph: &'a Graph) -> Self {
        let looks = vec![NodeLook::default(); graph.nodes.len()];
        Self { graph, looks, offsets: Vec::new(), sight: None, zoom: 1.0 }
    }

    /// Around the nodes at rest, their tiles and their edges.
    pub fn bounds(&self) -> Rect {
        let boxes = self.graph.nodes.iter().map(|node| {
            let rect = place_of(node).grown(tile::RIM);
            Rect { bottom: rect.bottom + tile::FOOT, top: rect.top - tile::FOOT, ..rect }
        });
        let bends = self.graph.edges.iter().flat_map(|edge| &edge.points).copied().map(Rect::at);
        boxes.chain(bends).reduce(Rect::union).unwrap_or_default()
    }

    pub fn node_rect(&self, node: usize) -> Rect {
        let (rect, offset) = (place_of(&self.graph.nodes[node]), self.offset(node));
        Rect::new(rect.left + offset.x, rect.top + offset.y, rect.width(), rect.height())
    }

    pub fn nodes_in_sight(&self) -> impl Iterator<Item = usize> {
        (0..self.graph.nodes.len()).filter(|&node| self.sees(self.node_rect(node)))
    }

    /// From back to front. A tile comes twice: its body, and later its label.
    pub fn draw(&self) -> Vec<(Part, Vec<Shape>)> {
        if !self.shows_text() {
            return self.overview();
        }
        let tiles = self.tiles_in_sight();
        let mut parts = Vec::new();
        parts.extend(tiles.iter().map(|&tile| (Part::Tile(tile), self.tile_body(tile))));
        for (index, edge) in self.graph.edges.iter().enumerate() {
            parts.extend(self.edge(edge).map(|shape| (Part::Edge(index), vec![shape])));
        }
        parts.extend(tiles.iter().map(|&tile| (Part::Tile(tile), self.tile_label(tile))));
        parts.extend(self.nodes_in_sight().map(|node| (Part::Node(node), self.node(node))));
        parts
    }

    fn edge(&self, edge: &GraphEdge) -> Option<Shape> {
        let points = self.route(edge);
        if !self.sees(points.iter().copied().map(Rect::at).reduce(Rect::union)?) {
            return None;
        }
        let is_selected = |node: usize| self.looks[node].emphasis == Emphasis::Selected;
        let is_lit = is_selected(edge.from) || is_selected(edge.to);
        Some(Shape::Route(points, edge_pen(edge.kind, is_lit, self.zoom)))
    }

    /// Each end follows its node.
    fn route(&self, edge: &GraphEdge) -> Vec<Point> {
        let (from, to) = (self.offset(edge.from), self.offset(edge.to));
        let last = (edge.points.len() - 1) as f32;
        let moved = |(index, point): (usize, &Point)| {
            let between = |from: f32, to: f32| from + (to - from) * index as f32 / last;
            Point::new(point.x + between(from.x, to.x), point.y + between(from.y, to.y))
        };
        edge.points.iter().enumerate().map(moved).collect()
    }

    fn offset(&self, node: usize) -> Point {
        self.offsets.get(node).copied().unwrap_or_default()
    }

    fn sees(&self, rect: Rect) -> bool {
        self.sight.is_none_or(|sight| sight.meets(rect.grown(REACH)))
    }

    fn shows_text(&self) -> bool {
        self.zoom >= TEXT_ZOOM
    }

    /// A length that stays the same on the screen at any zoom.
    fn pixels(&self, count: f32) -> f32 {
        count / self.zoom
    }
}

fn place_of(node: &GraphNode) -> Rect {
    Rect::new(node.corner.x, node.corner.y, node.width, GraphNode::HEIGHT)
}

fn edge_ink(kind: EdgeKind) -> Ink {
    match kind {
        EdgeKind::Data => Ink::DataEdge,
        EdgeKind::Chain => Ink::ChainEdge,
        EdgeKind::Glue => Ink::GlueEdge,
    }
}

/// Chains are dashed and glue is thick, so that colour is not the only sign.
pub fn edge_pen(kind: EdgeKind, is_lit: bool, zoom: f32) -> Pen {
    let width: f32 = if is_lit || kind == EdgeKind::Glue { 2.2 } else { 1.15 };
    let paint = match (is_lit, kind) {
        (true, EdgeKind::Data) => Ink::StrongText.into(),
        (true, _) => edge_ink(kind).into(),
        (false, _) if zoom < TEXT_ZOOM => edge_ink(kind).thinned(14),
        (false, _) => edge_ink(kind).thinned(80),
    };
    let is_dashed = kind == EdgeKind::Chain && zoom >= TEXT_ZOOM;
    Pen { paint, width: width.max(0.6 / zoom), is_dashed }
}
