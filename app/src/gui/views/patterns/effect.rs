//! The chosen function's output with the edits, against what the original set gives.

use std::sync::Arc;

use egui::{RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::Job;
use isel_engine::report::view::FunctionView;
use isel_engine::report::view::short_name;
use isel_engine::source::Cancel;

use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Rows};
use crate::llc::align;

/// Each line with `-`, `+` or a space.
type Difference = Vec<(char, String)>;

#[derive(Default)]
pub struct Effect {
    comparing: Task<Difference>,
}

/// The instructions, or the reason why there are none.
fn lines(view: &FunctionView) -> Vec<String> {
    let instructions = view.output.iter().filter(|line| line.instruction.is_some());
    let failure =
        view.compilation.failure(view.index).map(|failure| format!("error: {}", failure.message));
    instructions.map(|line| widgets::without_tabs(line.text.trim())).chain(failure).collect()
}

fn difference(edited: &FunctionView, original: Arc<PatternSet>, cancel: &Cancel) -> Difference {
    let job = edited.compilation.job();
    let before = Job::with_set(job.document().clone(), &job.flags(), original)
        .and_then(|job| job.only(&edited.name));
    let before = before.ok().and_then(|job| FunctionView::new(job.compile(cancel).into(), 0));
    let mut rows = align(&before.as_ref().map(lines).unwrap_or_default(), &lines(edited));
    // With the same instructions, other registers are no mere renumbering: operands have moved.
    if rows.iter().all(|row| row.is_same) {
        rows.iter_mut().for_each(|row| row.is_same = row.ours == row.theirs);
    }
    let mut difference = Vec::new();
    for run in rows.chunk_by(|a, b| a.is_same == b.is_same) {
        let is_same = run[0].is_same;
        difference.extend(
            run.iter().filter(|_| !is_same).filter_map(|row| Some(('-', row.ours.clone()?))),
        );
        difference.extend(
            run.iter()
                .filter_map(|row| Some((if is_same { ' ' } else { '+' }, row.theirs.clone()?))),
        );
    }
    difference
}

impl Effect {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, original: &Arc<PatternSet>) {
        ui.take_available_space();
        let Some(view) = &session.view else { return };
        let outcome =
            self.comparing.get(ui.ctx(), (session.generation, Arc::as_ptr(original)), || {
                let (view, original) = (view.clone(), original.clone());
                move |cancel: &Cancel| difference(&view, original, cancel)
            });
        let Some(lines) = widgets::arrived(ui, outcome) else { return };
        let theme = theme::of(ui);
        widgets::toolbar(ui, |ui| {
            let verdict = if lines.iter().all(|(sign, _)| *sign == ' ') {
                "as with the original set"
            } else {
                "against the original set"
            };
            ui.label(widgets::bold("Output"));
            ui.add(
                egui::Label::new(
                    RichText::new(format!("of @{}, {verdict}", short_name(&view.name)))
                        .small()
                        .weak(),
                )
                .truncate(),
            );
        });
        if session.is_stale {
            ui.multiply_opacity(0.45);
        }
        let least_width =
            widgets::listing_width(lines.iter().map(|(_, line)| line.as_str())) + 16.0;
        Rows { count: lines.len(), least_width, ..Rows::default() }.show(ui, |row| {
            let (sign, line) = &lines[row.index];
            let colour = match sign {
                '+' => Some(theme.success),
                '-' => Some(theme.error),
                _ => None,
            };
            colour.into_iter().for_each(|colour| row.fill(theme.tint(colour)));
            row.interact(&format!("{sign} {line}"), Emphasis::None, colour);
            let sign_cell = row.rect.with_min_x(row.rect.left() + 8.0);
            row.paint(
                sign_cell,
                egui::Align2::LEFT_CENTER,
                widgets::code_job(&sign.to_string(), colour.unwrap_or(theme.text)),
            );
            row.paint(
                sign_cell.with_min_x(sign_cell.left() + 14.0),
                egui::Align2::LEFT_CENTER,
                highlight::job(theme, Language::Assembly, line),
            );
        });
    }
}
