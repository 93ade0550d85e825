//! The list of what is wrong, below an editor.

use egui::{CursorIcon, Frame, Label, Margin, Panel, ScrollArea, Sense, Ui};
use isel_engine::source::{Diagnostic, SourceMap};

use super::{append_prose, error_card, prose_job};
use crate::gui::theme::{self, SMALL_SIZE};

const MAX_LISTED: usize = 50;

/// `failures` have no place in the text. Returns the line of a problem that was clicked.
pub fn problems(
    ui: &mut Ui,
    failures: &[String],
    diagnostics: &[Diagnostic],
    sources: Option<&SourceMap>,
) -> Option<usize> {
    if failures.is_empty() && diagnostics.is_empty() {
        return None;
    }
    let (height, mut clicked) = (ui.available_height() * 0.35, None);
    let frame = Frame::new().fill(theme::of(ui).raised).inner_margin(Margin::symmetric(8, 5));
    Panel::bottom("problems").frame(frame).show(ui, |ui| {
        let list = ScrollArea::vertical().auto_shrink([false, true]);
        list.min_scrolled_height(height).max_height(height).show(ui, |ui| {
            failures.iter().for_each(|message| error_card(ui, message));
            for diagnostic in diagnostics.iter().take(MAX_LISTED) {
                let line = diagnostic.span.zip(sources).map(|(span, it)| it.location(span).line);
                if entry(ui, diagnostic, line) {
                    clicked = line;
                }
            }
        });
    });
    clicked
}

fn entry(ui: &mut Ui, diagnostic: &Diagnostic, line: Option<usize>) -> bool {
    let theme = theme::of(ui);
    let (sign, colour) =
        if diagnostic.is_error() { ("✗", theme.error) } else { ("⚠", theme.warning) };
    let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
    let mut job =
        prose_job(&format!("{sign} {place}{}", diagnostic.message), SMALL_SIZE + 0.5, colour);
    for note in &diagnostic.notes {
        append_prose(&mut job, &format!("\n{}", note.message), SMALL_SIZE, theme.weak_text);
    }
    let response = ui.add(Label::new(job).wrap().selectable(false).sense(Sense::click()));
    line.is_some() && response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}
