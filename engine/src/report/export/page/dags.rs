//! Each block's DAG in each phase, and large ones cut into sheets for paper.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{Page, numbers};
use crate::report::export::picture::{block_key, node_key};
use crate::report::export::visible;
use crate::report::scene::{Mark, Part, Rect, Scene};
use crate::report::view::{BlockView, Graph, Milestone, NodeRef};

/// How much of a DAG fits on a sheet of A4 while its text can still be read.
const SHEET_WIDTH: f32 = 1140.0;
const SHEET_HEIGHT: f32 = 1540.0;
/// Nobody glues more together, and each sheet costs the browser the whole DAG. A larger one is
/// scaled down to one sheet.
const MAX_SHEETS: usize = 6;
const PADDING: f32 = 8.0;

impl Page<'_> {
    pub(super) fn dags(&mut self) -> Markup {
        let shown = self.export.options.shown_phase();
        let views: Vec<_> = self.subjects.iter().map(|subject| subject.view).collect();
        html! {
            section #dags data-phase=(shown.name()) {
                h2 { "DAG" }
                div.tools {
                    select aria-label="Block" {}
                    span.phases {
                        @for phase in Milestone::ALL {
                            button type="button" value=(phase.name()) title=(phase.meaning()) { (phase.name()) }
                        }
                    }
                    span.zoom {
                        button type="button" value="out" aria-label="Zoom out" { "−" }
                        button type="button" value="in" aria-label="Zoom in" { "+" }
                        button type="button" value="fit" { "Fit" }
                    }
                }
                div.scroll tabindex="0" role="group" aria-label="DAG" {
                    @for view in views { @for block in &view.blocks { (self.block(view.index, block)) "\n" } }
                }
                p.legend {
                    span.meaning { (shown.meaning()) } " Values flow down. Dashed edges are chains, and "
                    span.divergent { "◆" } " marks a divergent node."
                }
            }
        }
    }

    /// Only the export's own phase is in the document at first. The others wait in templates.
    fn block(&mut self, function: usize, block: &BlockView) -> Markup {
        let (shown, subject) = (self.export.options.shown_phase(), &self.subjects[function]);
        let (view, key) = (subject.view, block_key(function, block.id));
        let title = visible(&subject.block_title(block.id));
        // Tiles appear in the legal phase, even if its DAG is the same as before.
        let picture = |phase: Milestone| (block.position_of(phase), phase >= Milestone::Legal);
        let mut drawings = Vec::new();
        for phases in Milestone::ALL.chunk_by(|a, b| picture(*a) == picture(*b)) {
            let (position, has_tiles) = picture(phases[0]);
            let Some(mut graph) = view.graph(block.id, position, None, None) else { continue };
            graph.tiles.retain(|_| has_tiles);
            let names: Vec<_> = phases.iter().map(|phase| phase.name()).collect();
            let id = format!("{key}-{}", names[0]);
            let (bounds, shapes) =
                (Scene::new(&graph).bounds().grown(PADDING), self.shapes(function, &graph));
            let drawing = html! {
                svg.dag data-phases=(names.join(" ")) viewBox=(view_box(bounds))
                    style={ "--width:" (bounds.width()) "px" } { g id=(id) { (shapes) } }
            };
            drawings.push(match phases.contains(&shown) {
                true => html!((drawing)(sheets(&id, &title, &graph))),
                false => html!(template data-phases=(names.join(" ")) { (drawing) }),
            });
        }
        html! {
            figure id=(key) data-title=(title) {
                figcaption { (title) " · " (shown.name()) }
                @for drawing in drawings { (drawing) }
            }
        }
    }

    fn shapes(&mut self, function: usize, graph: &Graph) -> Markup {
        let subject = &self.subjects[function];
        let mut scene = Scene::new(graph);
        let stuck = subject.view.stuck.filter(|node| node.block == graph.block);
        if let Some(index) = stuck.and_then(|node| graph.index_of(node.node)) {
            scene.looks[index].mark = Some(Mark::Stuck);
        }
        let match_key = |index: usize| format!("f{function}m{index}");
        html! {
            @for (part, shapes) in scene.draw() {
                @let shapes = self.writer.shapes(&shapes);
                @match part {
                    Part::Edge(_) => (shapes),
                    Part::Tile(tile) => g.tile data-tile=(match_key(graph.tiles[tile].matched)) { (shapes) },
                    Part::Node(index) => {
                        @let node = &graph.nodes[index];
                        @let own = NodeRef::new(graph.block, node.id);
                        @let lines = node.ir_line.into_iter().chain(subject.ir(own).into_iter().map(|ir| ir.line));
                        g.node data-node=(node_key(function, own)) data-lines=(numbers(lines).unwrap_or_default())
                            data-match=[subject.match_index(own).map(match_key)]
                            data-why=[numbers(self.cards.of_node(subject, own))] {
                            title { (visible(&node.description)) }
                            (shapes)
                        }
                    }
                }
            }
        }
    }
}

fn view_box(rect: Rect) -> String {
    format!("{} {} {} {}", rect.left, rect.top, rect.width(), rect.height())
}

/// Nothing for a DAG that fits on one sheet. Sheets without a node are left out.
fn sheets(drawing: &str, title: &str, graph: &Graph) -> Markup {
    let scene = Scene::new(graph);
    let bounds = scene.bounds().grown(PADDING);
    let (columns, rows) =
        ((bounds.width() / SHEET_WIDTH).ceil(), (bounds.height() / SHEET_HEIGHT).ceil());
    if columns * rows <= 1.0 {
        return Markup::default();
    }
    let (width, height) = (bounds.width() / columns, bounds.height() / rows);
    let mut used = BTreeSet::new();
    for rect in (0..graph.nodes.len()).map(|node| scene.node_rect(node)) {
        let row = |y: f32| ((y - bounds.top) / height) as usize;
        let column = |x: f32| ((x - bounds.left) / width) as usize;
        for row in row(rect.top)..=row(rect.bottom) {
            used.extend((column(rect.left)..=column(rect.right)).map(|column| (row, column)));
        }
    }
    if used.len() > MAX_SHEETS {
        return html!(p.scaled { "This DAG is scaled down to fit. " code { "export --focus" } " draws a part of it." });
    }
    // Neighbours overlap, so that a node on the border can mostly be read on one of them.
    let overlap = 40.0;
    html! {
        @for (row, column) in used {
            @let (left, top) = (bounds.left + column as f32 * width, bounds.top + row as f32 * height);
            @let part = Rect::new(left, top, width, height).grown(overlap);
            div.sheet {
                p { (title) ": row " (row + 1) " of " (rows) ", column " (column + 1) " of " (columns) }
                svg viewBox=(view_box(part)) style={ "--width:" (part.width()) "px" } { use href={ "#" (drawing) } {} }
            }
        }
    }
}
