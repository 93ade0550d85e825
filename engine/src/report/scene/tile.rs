//! A tile: one outline around the nodes that a match covers, with its instructions at the foot.

use super::{CORNER, Emphasis, Ink, Paint, Pen, Rect, Scene, Shape, Text};
use crate::report::view::GraphNode;

/// How far a tile reaches beyond its nodes, and how much further at the foot of its root.
pub(super) const RIM: f32 = 5.0;
pub(super) const FOOT: f32 = 12.0;
/// Of the band along an edge within a tile.
const BAND_WIDTH: f32 = 16.0;

impl Scene<'_> {
    pub(super) fn tiles_in_sight(&self) -> Vec<usize> {
        let is_seen = |&tile: &usize| {
            let nodes = self.graph.tiles[tile].nodes.iter().map(|&node| self.node_rect(node));
            nodes.reduce(Rect::union).is_some_and(|extent| self.sees(extent))
        };
        (0..self.graph.tiles.len()).filter(is_seen).collect()
    }

    /// The union of rounded boxes around the nodes and of bands along the edges between them.
    /// Painting all of it slightly larger in the outline's colour first gives the union one outline.
    pub(super) fn tile_body(&self, index: usize) -> Vec<Shape> {
        let tile = &self.graph.tiles[index];
        let (outline, percent) = if self.is_tile_lit(index) { (1.8, 100) } else { (1.0, 75) };
        let layers = [
            (self.tile_ink(index).thinned(percent), self.pixels(outline)),
            (self.tile_fill(index), 0.0),
        ];
        let mut shapes = Vec::new();
        for (paint, grow) in layers {
            for &node in &tile.nodes {
                let mut rect = self.node_rect(node).grown(RIM + grow);
                rect.bottom += if node == tile.nodes[0] { FOOT } else { 0.0 };
                shapes.push(Shape::filled(rect, CORNER + RIM + grow, paint));
            }
            for &edge in &tile.edges {
                let pen = Pen::new(paint, BAND_WIDTH + 2.0 * grow);
                shapes.push(Shape::Route(self.route(&self.graph.edges[edge]), pen));
            }
        }
        shapes
    }

    /// It hides the edges that leave the root, which so seem to leave the tile.
    pub(super) fn tile_label(&self, index: usize) -> Vec<Shape> {
        let tile = &self.graph.tiles[index];
        let root = self.node_rect(tile.nodes[0]);
        let foot = Rect::new(root.left + 3.0, root.bottom, root.width() - 6.0, RIM + FOOT);
        let label = vec![(tile.label.clone(), Ink::StrongText)];
        vec![
            Shape::filled(foot.grown(-0.5), 0.0, self.tile_fill(index)),
            Shape::Text(Text::centred(foot.centre(), GraphNode::PORT_SIZE, label)),
        ]
    }

    fn tile_ink(&self, tile: usize) -> Ink {
        Ink::of_line(self.graph.nodes[self.graph.tiles[tile].nodes[0]].colour_line)
    }

    fn tile_fill(&self, tile: usize) -> Paint {
        self.tile_ink(tile).thinned(if self.is_tile_lit(tile) { 34 } else { 18 })
    }

    fn is_tile_lit(&self, tile: usize) -> bool {
        let mut nodes = self.graph.tiles[tile].nodes.iter();
        nodes.any(|&node| self.looks[node].emphasis != Emphasis::None)
    }
}
