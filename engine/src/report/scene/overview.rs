//! A DAG from too far to read its nodes: the tiles alone, with one colour for each instruction.

use rustc_hash::FxHashMap;

use super::{CORNER, Emphasis, Ink, Part, Rect, Scene, Shape, Text, tile};

/// There are no more colours than this, so rarer instructions stay grey.
const COLOURS: usize = 6;
/// In pixels.
const LABEL_SIZE: f32 = 9.0;
const LEAST_SIDE: f32 = 3.0;

/// One kind of tile or node in an overview.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LegendEntry<'a> {
    pub name: &'a str,
    pub count: usize,
    pub ink: Ink,
}

impl<'a> Scene<'a> {
    /// What the colours stand for, the most frequent first. Empty from near enough to read.
    pub fn legend(&self) -> Vec<LegendEntry<'a>> {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for (_, _, name) in self.patches().into_iter().filter(|_| !self.shows_text()) {
            *counts.entry(name).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
        let entry =
            |(rank, (name, count))| LegendEntry { name, count, ink: Ink::of_line(Some(rank)) };
        counts.into_iter().take(COLOURS).enumerate().map(entry).collect()
    }

    /// Only the selection's edges are drawn in full, as hundreds of them would hide all else.
    pub(super) fn overview(&self) -> Vec<(Part, Vec<Shape>)> {
        let edges = self.graph.edges.iter().enumerate();
        let edges = edges.filter_map(|(index, edge)| Some((Part::Edge(index), self.edge(edge)?)));
        let mut parts: Vec<_> = edges.map(|(part, shape)| (part, vec![shape])).collect();
        let legend = self.legend();
        for (part, node, name) in self.patches() {
            let mut rect = self.node_rect(node).grown(tile::RIM);
            rect.bottom += tile::FOOT;
            if !self.sees(rect) {
                continue;
            }
            let rect = rect.grown((self.pixels(LEAST_SIDE) - rect.height()).max(0.0) / 2.0);
            let ink = legend.iter().find(|it| it.name == name).map_or(Ink::NodeBorder, |it| it.ink);
            let look = &self.looks[node];
            let is_lit = look.emphasis == Emphasis::Selected || look.mark.is_some();
            let mut shapes = Vec::new();
            if is_lit {
                shapes.push(Shape::filled(rect.grown(self.pixels(2.0)), CORNER, Ink::StrongText));
            }
            match self.patch_label(name, rect) {
                Some(label) => shapes.extend([Shape::filled(rect, CORNER, ink.thinned(45)), label]),
                None => shapes.push(Shape::filled(rect, CORNER, ink)),
            }
            parts.push((part, shapes));
        }
        parts
    }

    /// Each tile, or before there are tiles each node, with the node that places it and its name.
    fn patches(&self) -> Vec<(Part, usize, &'a str)> {
        let (tiles, nodes) = (self.graph.tiles.iter(), self.graph.nodes.iter());
        if self.graph.tiles.is_empty() {
            nodes
                .enumerate()
                .map(|(index, node)| (Part::Node(index), index, &*node.title))
                .collect()
        } else {
            let patches = tiles.enumerate();
            patches.map(|(index, tile)| (Part::Tile(index), tile.nodes[0], &*tile.label)).collect()
        }
    }

    /// As much of the name as fits, if that is enough to tell anything.
    fn patch_label(&self, name: &str, rect: Rect) -> Option<Shape> {
        let mut text = Text::centred(rect.centre(), self.pixels(LABEL_SIZE), Vec::new());
        let room = (rect.width() / text.advance()) as usize;
        if text.size > rect.height() || room < name.chars().count().min(5) {
            return None;
        }
        text.runs.push((name.chars().take(room).collect(), Ink::StrongText));
        Some(Shape::Text(text))
    }
}
