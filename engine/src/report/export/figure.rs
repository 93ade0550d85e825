//! A picture to hand out: DAGs with a title, a key to their colours and a legend.

use std::collections::{BTreeMap, BTreeSet};

use super::picture::{Subject, maker_title};
use super::{Export, ExportOptions, visible, without_metadata};
use crate::report::layout::Point;
use crate::report::scene::node::diamond;
use crate::report::scene::{Ink, Part, Pen, Rect, Scene, Shape, Text, edge_pen};
use crate::report::view::{EdgeKind, FunctionView, Graph, Milestone, NodeRef};

const MARGIN: f32 = 18.0;
const TEXT_SIZE: f32 = 12.0;
const TITLE_SIZE: f32 = 15.0;
const ROW_HEIGHT: f32 = 17.0;
/// Text beside a DAG wraps after so many characters.
const KEY_COLUMNS: usize = 64;
/// A key that is longer than this and than its DAG goes on in another column.
const KEY_HEIGHT: f32 = 640.0;
/// Several DAGs are set side by side to make about this shape, that of a slide.
const ASPECT: f32 = 16.0 / 9.0;

/// Shapes that belong together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// From the figure's top left corner to the shapes' origin.
    pub offset: Point,
    pub shapes: Vec<Shape>,
    pub(super) tooltip: Option<String>,
}

/// It stands on [`Ink::Pane`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Figure {
    pub width: f32,
    pub height: f32,
    /// From back to front.
    pub layers: Vec<Layer>,
    pub title: String,
    /// The command that makes it again.
    pub command: String,
}

impl Figure {
    fn of(shapes: Vec<Shape>, width: f32, height: f32) -> Figure {
        let layers = vec![Layer { offset: Point::default(), shapes, tooltip: None }];
        Figure { width, height, layers, ..Figure::default() }
    }

    fn line(size: f32, runs: Vec<(String, Ink)>) -> Figure {
        let height = ROW_HEIGHT * size / TEXT_SIZE;
        let text = Text { at: Point::new(0.0, height / 2.0), is_centred: false, size, runs };
        let width = text.width();
        Figure::of(vec![Shape::Text(text)], width, height)
    }

    fn paragraph(text: &str, columns: usize, ink: Ink) -> Figure {
        let lines = text.lines().flat_map(|line| wrap(&visible(line), columns));
        Figure::column(lines.map(|line| Figure::line(TEXT_SIZE, vec![(line, ink)])), 0.0)
    }

    fn place(&mut self, part: Figure, x: f32, y: f32) {
        self.width = self.width.max(x + part.width);
        self.height = self.height.max(y + part.height);
        for layer in part.layers {
            let offset = Point::new(layer.offset.x + x, layer.offset.y + y);
            self.layers.push(Layer { offset, ..layer });
        }
    }

    fn column(parts: impl IntoIterator<Item = Figure>, gap: f32) -> Figure {
        let mut whole = Figure::default();
        for part in parts.into_iter().filter(|part| !part.layers.is_empty()) {
            let top = if whole.layers.is_empty() { 0.0 } else { whole.height + gap };
            whole.place(part, 0.0, top);
        }
        whole
    }

    fn row(parts: impl IntoIterator<Item = Figure>, gap: f32) -> Figure {
        let mut whole = Figure::default();
        for part in parts.into_iter().filter(|part| !part.layers.is_empty()) {
            let left = if whole.layers.is_empty() { 0.0 } else { whole.width + gap };
            whole.place(part, left, 0.0);
        }
        whole
    }
}

/// Cuts `parts` into runs whose sizes add up to no more than `most`, as far as that can be.
fn runs(parts: Vec<Figure>, most: f32, size: impl Fn(&Figure) -> f32) -> Vec<Vec<Figure>> {
    let (mut runs, mut used) = (Vec::<Vec<Figure>>::new(), 0.0);
    for part in parts {
        used += size(&part);
        match runs.last_mut() {
            Some(run) if used <= most => run.push(part),
            _ => {
                used = size(&part);
                runs.push(vec![part]);
            }
        }
    }
    runs
}

/// Between words, and within a word that is longer than a line.
fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        for piece in word.chars().collect::<Vec<_>>().chunks(columns) {
            match lines.last_mut() {
                Some(line) if line.is_empty() => line.extend(piece),
                Some(line) if line.chars().count() + piece.len() < columns => {
                    line.extend([' '].iter().chain(piece));
                }
                _ => lines.push(piece.iter().collect()),
            }
        }
    }
    lines
}

impl Export<'_> {
    pub(super) fn figure(&self) -> Figure {
        let mut legend = Legend::default();
        let (mut panels, mut shown_lines) = (Vec::new(), BTreeSet::new());
        for view in self.views() {
            let subject = Subject::new(&view);
            for graph in self.graphs(&view) {
                let phase = self.options.shown_phase();
                panels.push(self.panel(&subject, &Scene::new(&graph), phase, &mut shown_lines));
                legend.add(&graph);
            }
        }
        let gap = 3.0 * MARGIN;
        let area: f32 = panels.iter().map(|it| (it.width + gap) * (it.height + gap)).sum();
        let shelves = runs(panels, (area * ASPECT).sqrt() * 1.15, |panel| panel.width);
        let body = Figure::column(shelves.into_iter().map(|shelf| Figure::row(shelf, gap)), gap);
        let notes = self.options.notes.iter().filter(|note| !shown_lines.contains(&note.line));
        self.framed(body, &legend, &self.remarks_with(notes))
    }

    fn framed(&self, body: Figure, legend: &Legend, remarks: &[String]) -> Figure {
        let title = Figure::line(TITLE_SIZE, vec![(self.title(), Ink::StrongText)]);
        let remarks = remarks.iter().map(|it| Figure::paragraph(it, 2 * KEY_COLUMNS, Ink::Text));
        let head = Figure::column(std::iter::once(title).chain(remarks), 2.0);
        let legend = legend.figure(body.width);
        let mut figure = Figure::default();
        figure.place(Figure::column([head, body, legend], MARGIN), MARGIN, MARGIN);
        Figure {
            width: (figure.width + MARGIN).ceil(),
            height: (figure.height + MARGIN).ceil(),
            title: self.title(),
            command: self.command.clone(),
            layers: figure.layers,
        }
    }

    /// One DAG under its caption, with its key to the right.
    fn panel(
        &self,
        subject: &Subject,
        scene: &Scene,
        phase: Milestone,
        shown_lines: &mut BTreeSet<usize>,
    ) -> Figure {
        let (graph, bounds) = (scene.graph, scene.bounds());
        let layer = |(part, shapes)| Layer {
            offset: Point::new(-bounds.left, -bounds.top),
            shapes,
            tooltip: match part {
                Part::Node(node) => Some(subject.tooltip(graph, &graph.nodes[node])),
                Part::Tile(_) | Part::Edge(_) => None,
            },
        };
        let layers = scene.draw().into_iter().map(layer).collect();
        let dag =
            Figure { width: bounds.width(), height: bounds.height(), layers, ..Figure::default() };

        let has_matches = phase >= Milestone::Legal;
        let mut previous_source = None;
        let entries = key_entries(subject, graph, has_matches).into_iter().map(|(line, entry)| {
            let stripe =
                (!graph.tiles.is_empty()).then(|| Ink::of_line(subject.view.colour_line(line)));
            let source = line.and_then(|line| self.source_quote(&subject.view.name, line));
            let is_new = std::mem::replace(&mut previous_source, source.clone()) != source;
            let heading = source
                .filter(|_| is_new)
                .map(|it| Figure::paragraph(&it, KEY_COLUMNS, Ink::Keyword));
            Figure::column(
                heading.into_iter().chain([self.key_entry(&entry, stripe, shown_lines)]),
                2.0,
            )
        });
        let gap = 7.0;
        let columns =
            runs(entries.collect(), dag.height.max(KEY_HEIGHT), |entry| entry.height + gap);
        let key =
            Figure::row(columns.into_iter().map(|column| Figure::column(column, gap)), MARGIN);
        let caption = vec![
            (visible(&subject.block_title(graph.block)), Ink::StrongText),
            (format!(" · {}", phase.name()), Ink::WeakText),
        ];
        Figure::column(
            [Figure::line(TEXT_SIZE, caption), Figure::row([dag, key], 1.5 * MARGIN)],
            6.0,
        )
    }

    /// A note stands at the first mention of its line.
    fn key_entry(
        &self,
        entry: &KeyEntry,
        stripe: Option<Ink>,
        shown_lines: &mut BTreeSet<usize>,
    ) -> Figure {
        let mut rows = Vec::new();
        for (&line, text) in &entry.ir {
            let number = Figure::line(TEXT_SIZE, vec![(line.to_string(), Ink::WeakText)]);
            rows.push(Figure::row(
                [number, Figure::paragraph(without_metadata(text), KEY_COLUMNS, Ink::Text)],
                8.0,
            ));
            let is_first = shown_lines.insert(line);
            for note in self.notes_on(line).filter(|_| is_first) {
                rows.push(Figure::paragraph(&format!("Note: {note}"), KEY_COLUMNS, Ink::Warning));
            }
        }
        for maker in &entry.makers {
            rows.push(Figure::paragraph(&format!("→ {maker}"), KEY_COLUMNS, Ink::Accent));
        }
        let text = Figure::column(rows, 0.0);
        let Some(stripe) = stripe.filter(|_| !text.layers.is_empty()) else { return text };
        let bar = Shape::filled(Rect::new(0.0, 0.0, 4.0, text.height), 2.0, stripe);
        Figure::row([Figure::of(vec![bar], 4.0, text.height), text], 8.0)
    }
}

/// What the tiles of one colour stand for.
#[derive(Default)]
struct KeyEntry {
    ir: BTreeMap<usize, String>,
    makers: Vec<String>,
}

/// By the IR line that gives the colour.
fn key_entries(
    subject: &Subject,
    graph: &Graph,
    has_matches: bool,
) -> BTreeMap<Option<usize>, KeyEntry> {
    let mut entries = BTreeMap::<_, KeyEntry>::new();
    for node in &graph.nodes {
        let own = NodeRef::new(graph.block, node.id);
        let matched = subject.match_of(own).filter(|_| has_matches);
        let entry = entries.entry(matched.map_or(node.ir_line, |it| it.ir_line)).or_default();
        let is_wanted = |line: usize| has_matches || Some(line) == node.ir_line;
        let ir = subject.ir(own).into_iter().filter(|ir| is_wanted(ir.line));
        entry.ir.extend(ir.map(|ir| (ir.line, ir.text)));
        let maker = matched.map(|matched| maker_title(&matched.maker));
        if let Some(maker) = maker.filter(|maker| !entry.makers.contains(maker)) {
            entry.makers.push(maker);
        }
    }
    entries
}

/// Which signs the DAGs use.
#[derive(Default)]
struct Legend {
    has_chains: bool,
    has_glue: bool,
    has_tiles: bool,
    has_divergence: bool,
}

impl Legend {
    fn add(&mut self, graph: &Graph) {
        self.has_chains |= graph.edges.iter().any(|edge| edge.kind == EdgeKind::Chain);
        self.has_glue |= graph.edges.iter().any(|edge| edge.kind == EdgeKind::Glue);
        self.has_tiles |= !graph.tiles.is_empty();
        self.has_divergence |= graph.nodes.iter().any(|node| node.divergent);
    }

    fn figure(&self, width: f32) -> Figure {
        let (sign_width, middle) = (24.0, ROW_HEIGHT / 2.0);
        let ends = vec![[Point::new(0.0, middle), Point::new(sign_width, middle)]];
        let edge = |kind| Shape::Lines(ends.clone(), edge_pen(kind, false, 1.0));
        let tile = Shape::Box {
            rect: Rect::new(0.0, 1.0, sign_width, ROW_HEIGHT - 2.0),
            radius: 5.0,
            fill: Some(Ink::Mark0.thinned(18)),
            outline: Some(Pen::new(Ink::Mark0.thinned(75), 1.0)),
        };
        let signs = [
            (true, edge(EdgeKind::Data), "a value, flowing down"),
            (self.has_chains, edge(EdgeKind::Chain), "a chain: the order of side effects"),
            (self.has_glue, edge(EdgeKind::Glue), "glue: these stay together"),
            (self.has_tiles, tile, "a tile: one match, with its instructions at the foot"),
            (
                self.has_divergence,
                diamond(Point::new(sign_width - 5.0, middle)),
                "divergent: differs between lanes",
            ),
        ];
        let items = signs.into_iter().filter(|(is_used, ..)| *is_used).map(|(_, sign, meaning)| {
            let meaning = Figure::line(TEXT_SIZE, vec![(meaning.to_owned(), Ink::WeakText)]);
            Figure::row([Figure::of(vec![sign], sign_width, ROW_HEIGHT), meaning], 7.0)
        });
        let rows = runs(items.collect(), width + MARGIN, |item| item.width + MARGIN);
        Figure::column(rows.into_iter().map(|row| Figure::row(row, MARGIN)), 3.0)
    }
}

impl FunctionView {
    /// A scene of one of this view's graphs, as it stands. The options give its title and notes.
    pub fn figure(&self, scene: &Scene, options: &ExportOptions) -> Figure {
        let export = Export::new(&self.compilation, options);
        let mut legend = Legend::default();
        legend.add(scene.graph);
        let phase = options.shown_phase();
        let body = export.panel(&Subject::new(self), scene, phase, &mut BTreeSet::new());
        export.framed(body, &legend, &export.remarks_with([]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_between_words_and_within_long_ones() {
        assert_eq!(wrap("ab cd ef ghijklmn é", 5), ["ab cd", "ef", "ghijk", "lmn é"]);
    }
}
