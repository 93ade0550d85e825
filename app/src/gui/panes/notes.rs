//! The user's own remarks on lines of the IR. They go into exports and saved explorations.

use egui::{TextEdit, Ui};
use isel_engine::report::view::Item;

use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar, Rows};

#[derive(Default)]
pub struct NotesPane {
    wants_focus: bool,
    find: FindBar,
}

impl View for NotesPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let wants_focus = std::mem::take(&mut self.wants_focus);
        widgets::toolbar(ui, |ui| {
            let Some(line) = session.focus.line() else {
                ui.weak("Select a line, node or instruction to write on it.");
                return;
            };
            ui.weak(format!("Line {line}"));
            let mut text = session.exploration.note(line).unwrap_or_default().to_owned();
            let edit = TextEdit::multiline(&mut text).id_salt(line).hint_text("Your note");
            let edit = edit.desired_rows(2).desired_width(f32::INFINITY);
            let response = ui.add(edit).accessible_name("Your note");
            if wants_focus {
                response.request_focus();
            }
            if response.changed() {
                session.exploration.set_note(line, &text);
            }
        });
        let notes = session.exploration.notes.clone();
        if notes.is_empty() {
            return widgets::placeholder(
                ui,
                "Notes go into exported listings and saved explorations.",
            );
        }
        let theme = theme::of(ui);
        let columns = &[("Line", 40.0), ("Note", ui.available_width() - 50.0)];
        Rows { count: notes.len(), columns, ..Rows::default() }
            .searched(ui, &mut self.find, |index| notes[index].text.clone())
            .show(ui, |row| {
                let note = &notes[row.index];
                let emphasis = session.focus.emphasis(|links| links.lines.contains(&note.line));
                let response = row.interact(
                    &format!("Note on line {}: {}", note.line, note.text),
                    emphasis,
                    None,
                );
                session.focus.attach(&response, Item::Line(note.line));
                if response.on_hover_text(&note.text).clicked() {
                    session.select_line(note.line);
                }
                row.cell(0, widgets::code_job(&note.line.to_string(), theme.weak_text));
                row.cell(
                    1,
                    widgets::prose_job(&note.text.replace('\n', " "), theme::BODY_SIZE, theme.text),
                );
            });
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
        self.wants_focus |= *command == Command::AddNote;
    }
}
