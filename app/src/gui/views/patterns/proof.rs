//! Proves the patterns of one line whenever the set changes, and draws what breaks one.

use std::sync::Arc;

use egui::{
    Align2, FontId, Frame, Margin, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, pos2, vec2,
};
use isel_engine::prove::{Counterexample, Outcome, Prover, ValuedNode};
use isel_engine::report::view::{Catalog, Definition};
use isel_engine::sim::ProveOptions;
use isel_engine::source::Cancel;

use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets;

const ROW: f32 = 52.0;
const NODE_HEIGHT: f32 = 34.0;
const GAP: f32 = 10.0;

#[derive(Default)]
pub struct Proofs(Task<Vec<(String, Outcome)>>);

impl Proofs {
    pub fn show(&mut self, ui: &mut Ui, catalog: &Catalog, made: &[&Definition]) {
        let patterns: Vec<_> =
            made.iter().filter_map(|it| Some((it.name.clone(), it.pattern?))).collect();
        if patterns.is_empty() {
            return;
        }
        let outcome = self
            .0
            .get(ui.ctx(), (Arc::as_ptr(catalog.set()), &patterns), || {
                let (set, patterns) = (catalog.set().clone(), patterns.clone());
                move |cancel: &Cancel| {
                    let (prover, mut options) = (Prover::new(&set), ProveOptions::default());
                    options.cancel = cancel.clone();
                    patterns
                        .into_iter()
                        .map(|(name, id)| (name, prover.prove(id, &options)))
                        .collect()
                }
            })
            .cloned();
        Frame::new().inner_margin(Margin::symmetric(10, 2)).show(ui, |ui| {
            // The answer for the text as it was would mislead.
            if self.0.is_busy() {
                ui.weak("Proving…");
            } else if let Some(outcomes) = widgets::arrived(ui, outcome.as_ref()) {
                report(ui, outcomes);
            }
        });
    }
}

fn report(ui: &mut Ui, outcomes: &[(String, Outcome)]) {
    let theme = theme::of(ui);
    for (name, outcome) in outcomes {
        if let Outcome::Refuted(found) = outcome {
            return widgets::card(ui, theme.error, |ui| refutation(ui, name, found));
        }
    }
    let proved = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Proved)).count();
    if proved > 0 {
        ui.colored_label(
            theme.success,
            format!("✓ {} proved for all inputs.", widgets::counted(proved, "pattern")),
        )
        .on_hover_text(format!("Assuming that {}.", isel_engine::prove::ASSUMPTIONS.join("; ")));
    }
    let open = outcomes.iter().find_map(|(name, outcome)| match outcome {
        Outcome::Undecided(why) => Some((name, why)),
        _ => None,
    });
    if let Some((name, why)) = open {
        widgets::prose(
            ui,
            &format!(
                "{} neither proved nor refuted. For `{name}`, {why}.",
                outcomes.len() - proved
            ),
        );
    }
}

fn refutation(ui: &mut Ui, name: &str, found: &Counterexample) {
    widgets::prose(ui, &format!("`{name}` is wrong: {found}."));
    ScrollArea::horizontal().show(ui, |ui| draw(ui, &found.nodes));
    for line in &found.assembly {
        ui.monospace(line);
    }
}

/// The source as a DAG, with its inputs at the top and each node's value under its name.
fn draw(ui: &mut Ui, nodes: &[ValuedNode]) {
    let (theme, font) = (theme::of(ui), FontId::monospace(11.0));
    let letter = ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
    let own = |node: &ValuedNode| {
        letter * node.label.chars().count().max(node.value.chars().count()) as f32 + GAP
    };
    let children = |parent: usize| {
        let below = (parent + 1..nodes.len())
            .take_while(move |&index| nodes[index].depth > nodes[parent].depth);
        below.filter(move |&index| nodes[index].depth == nodes[parent].depth + 1)
    };
    let mut spans = vec![0.0; nodes.len()];
    for index in (0..nodes.len()).rev() {
        spans[index] =
            children(index).map(|child| spans[child]).sum::<f32>().max(own(&nodes[index]) + GAP);
    }
    let deepest = nodes.iter().map(|node| node.depth).max().unwrap_or(0);
    let size =
        vec2(spans.first().copied().unwrap_or(0.0), ROW * deepest as f32 + NODE_HEIGHT + 2.0);
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    let mut lefts = vec![response.rect.left(); nodes.len()];
    let place = |index: usize, left: f32| {
        let top = response.rect.top() + 1.0 + ROW * (deepest - nodes[index].depth) as f32;
        Rect::from_center_size(
            pos2(left + spans[index] / 2.0, top + NODE_HEIGHT / 2.0),
            vec2(own(&nodes[index]), NODE_HEIGHT),
        )
    };
    let stroke = Stroke::new(1.0, theme.weak_text);
    for (index, node) in nodes.iter().enumerate() {
        let rect = place(index, lefts[index]);
        let mut left = lefts[index]
            + (spans[index] - children(index).map(|child| spans[child]).sum::<f32>()) / 2.0;
        for child in children(index) {
            painter.line_segment([place(child, left).center_bottom(), rect.center_top()], stroke);
            (lefts[child], left) = (left, left + spans[child]);
        }
        painter.rect(rect, 4.0, theme.pane, stroke, StrokeKind::Inside);
        painter.text(
            rect.center(),
            Align2::CENTER_BOTTOM,
            &node.label,
            font.clone(),
            ui.visuals().text_color(),
        );
        painter.text(rect.center(), Align2::CENTER_TOP, &node.value, font.clone(), theme.error);
    }
}
