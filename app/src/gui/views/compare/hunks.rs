//! Differences side by side, with what changed within a line marked.

use egui::text::LayoutJob;
use egui::{Align2, Color32, TextFormat, Ui};
use isel_engine::review::{DiffLine, DiffRow, Hunk};

use crate::gui::highlight::{self, Language};
use crate::gui::session::Emphasis;
use crate::gui::theme::{self, Theme};
use crate::gui::widgets::{self, Rows};

enum Line<'a> {
    Title(String),
    /// Between two hunks.
    Gap,
    Row(&'a DiffRow),
}

/// Each section has a title and its hunks.
pub fn show<'a>(
    ui: &mut Ui,
    language: Language,
    sections: impl Iterator<Item = (String, &'a [Hunk])>,
) {
    let mut lines = Vec::new();
    for (title, hunks) in sections {
        lines.push(Line::Title(title));
        lines.extend(
            hunks.iter().flat_map(|hunk| hunk.rows.iter().map(Line::Row).chain([Line::Gap])),
        );
    }
    let theme = theme::of(ui);
    Rows { count: lines.len(), ..Rows::default() }.show(ui, |row| match &lines[row.index] {
        Line::Gap => {}
        Line::Title(title) => {
            row.fill(theme.control);
            row.interact(title, Emphasis::None, None);
            row.line(
                LayoutJob::simple_singleline(title.clone(), theme::bold_font(12.0), theme.text),
                None,
            );
        }
        Line::Row(DiffRow { old, new, changed, .. }) => {
            let sides = [(old, '-', theme.error), (new, '+', theme.success)];
            let signed = sides.iter().filter_map(|(line, sign, _)| {
                Some(format!(
                    "{} {}",
                    if *changed { *sign } else { ' ' },
                    line.as_ref()?.text.trim()
                ))
            });
            let label = signed.collect::<Vec<_>>().join("\n");
            let response = row.interact(&format!("Lines:\n{label}"), Emphasis::None, None);
            if *changed {
                response.on_hover_text_at_pointer(egui::RichText::new(label).monospace());
            }
            let halves: [_; 2] = row.rect.split_left_right_at_fraction(0.5).into();
            for ((line, sign, colour), half) in sides.into_iter().zip(halves) {
                let Some(line) = line else { continue };
                if *changed {
                    row.ui.painter().rect_filled(half, 0.0, theme.tint(colour));
                }
                let margin = format!("{:>5} {}", line.number, if *changed { sign } else { ' ' });
                let end = row.paint(
                    half,
                    Align2::LEFT_CENTER,
                    widgets::code_job(&margin, if *changed { colour } else { theme.comment }),
                );
                row.paint(
                    half.with_min_x(end + 6.0),
                    Align2::LEFT_CENTER,
                    marked(theme, language, line, theme.pane.lerp_to_gamma(colour, 0.34)),
                );
            }
        }
    });
}

fn marked(theme: &Theme, language: Language, line: &DiffLine, mark: Color32) -> LayoutJob {
    let (mut job, mut start) = (LayoutJob::default(), 0);
    for (piece, colour) in highlight::pieces(theme, language, &line.text) {
        for (offset, character) in piece.char_indices() {
            let is_marked = line.marks.iter().any(|range| range.contains(&(start + offset)));
            let format = TextFormat {
                background: if is_marked { mark } else { Color32::TRANSPARENT },
                ..TextFormat::simple(theme::code_font(), colour)
            };
            job.append(
                if character == '\t' { " " } else { &piece[offset..offset + character.len_utf8()] },
                0.0,
                format,
            );
        }
        start += piece.len();
    }
    job
}
