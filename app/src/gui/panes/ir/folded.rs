//! IR without its debug records and metadata, and with the source's names beside it.

use std::collections::HashMap;

use egui::{Align2, FontId, Rect, Ui, text::LayoutJob};
use isel_engine::report::Document;
use isel_engine::report::view::{Item, demangle};

use crate::gui::highlight::{self, Language};
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::widgets::{self, FindBar, Rows};

const GUTTER: f32 = 42.0;

#[derive(Default)]
pub struct Folded {
    pub find: FindBar,
    /// The session's, when the rest was worked out.
    generation: u64,
    /// Each with its number in the whole text.
    lines: Vec<(usize, String)>,
    colours: HashMap<usize, Option<usize>>,
}

impl Folded {
    /// Returns the line that was double-clicked, to be edited.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        document: &Document,
        reveal: Option<usize>,
    ) -> Option<usize> {
        if std::mem::replace(&mut self.generation, session.generation) != session.generation {
            let lines = (1..).zip(document.text().lines());
            let folded = lines.filter_map(|(number, line)| Some((number, fold(line)?)));
            self.lines =
                folded.map(|(number, line)| (number, line + &names(document, number))).collect();
            self.colours = session.view.as_deref().map(super::colour_lines).unwrap_or_default();
        }
        let (theme, lines, mut to_edit) = (theme::of(ui), &self.lines, None);
        let rows = Rows {
            count: lines.len(),
            least_width: GUTTER + widgets::listing_width(lines.iter().map(|(_, line)| &**line)),
            reveal: reveal.map(|wanted| lines.partition_point(|&(number, _)| number < wanted)),
            ..Rows::default()
        };
        rows.searched(ui, &mut self.find, |row| lines[row].1.clone()).show(ui, |row| {
            let (number, text) = (lines[row.index].0, &lines[row.index].1);
            let emphasis = session.focus.emphasis(|links| links.lines.contains(&number));
            let stripe = self.colours.get(&number).map(|&colour| theme.mark(colour));
            let response =
                row.interact(&format!("IR line {number}: {}", text.trim()), emphasis, stripe);
            session.focus.attach(&response, Item::Line(number));
            if response.clicked() {
                session.select_line(number);
            }
            if response.double_clicked() {
                to_edit = Some(number);
            }
            let (gutter, rest): (Rect, Rect) =
                row.rect.split_left_right_at_x(row.rect.left() + GUTTER);
            let digits = LayoutJob::simple_singleline(
                number.to_string(),
                FontId::monospace(11.0),
                theme.comment,
            );
            row.paint(gutter.with_max_x(gutter.right() - 6.0), Align2::RIGHT_CENTER, digits);
            let mut job = highlight::job(theme, Language::Ir, text);
            if let Some(note) = session.exploration.note(number) {
                let note = format!("    {}", note.replace('\n', " "));
                widgets::append_prose(&mut job, &note, theme::SMALL_SIZE, theme.warning);
            }
            row.paint(rest, Align2::LEFT_CENTER, job);
        });
        to_edit
    }
}

/// A comment with the variable that the line computes, or with the function that it starts.
fn names(document: &Document, number: usize) -> String {
    let info = document.debug_info();
    let starts_here = |name: &&str| document.function_at(number - 1) != Some(name);
    let function = || document.function_at(number).filter(starts_here).and_then(demangle);
    let name = info.variable_on(number).map(str::to_owned).or_else(function);
    name.map(|name| format!("  ; {name}")).unwrap_or_default()
}

/// The line without attachments such as `!dbg !7`; `None` if it is nothing but debug information.
fn fold(line: &str) -> Option<String> {
    let content = line.trim_start();
    if content.starts_with("#dbg_")
        || content.starts_with('!')
        || content.contains("void @llvm.dbg.")
    {
        return None;
    }
    let is_after_mark = |word: &str, test: fn(char) -> bool| {
        word.strip_prefix('!').is_some_and(|rest| rest.starts_with(test))
    };
    let mut kept: Vec<&str> = Vec::new();
    for word in line.split(' ') {
        let is_node = is_after_mark(word, |c| c.is_ascii_digit());
        match kept.pop_if(|kind| is_node && is_after_mark(kind, char::is_alphabetic)) {
            Some(_) => kept.last_mut().into_iter().for_each(|it| *it = it.trim_end_matches(',')),
            None => kept.push(word),
        }
    }
    Some(kept.join(" "))
}
