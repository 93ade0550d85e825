//! The find bar of an editor or a list.

use std::ops::Range;

use egui::{Key, Ui};

use super::{field, toolbar};
use crate::gui::command::Command;

#[derive(Default)]
pub struct FindBar {
    is_open: bool,
    wants_focus: bool,
    query: String,
    current: usize,
}

#[derive(Default)]
pub struct Found<T> {
    /// In order.
    pub all: Vec<T>,
    /// The one that the user has just moved to.
    pub go_to: Option<T>,
}

impl FindBar {
    pub fn receive(&mut self, command: &Command) {
        if *command == Command::Find {
            (self.is_open, self.wants_focus) = (true, true);
        }
    }

    /// Finds ranges of bytes.
    pub fn in_text(&mut self, ui: &mut Ui, text: &str) -> Found<Range<usize>> {
        self.show(ui, |query| {
            let text = text.to_ascii_lowercase();
            text.match_indices(query).map(|(start, _)| start..start + query.len()).collect()
        })
    }

    /// Finds the numbers of rows. A tab or several spaces count as one space.
    pub fn in_rows(
        &mut self,
        ui: &mut Ui,
        count: usize,
        text: impl Fn(usize) -> String,
    ) -> Found<usize> {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.show(ui, |query| {
            let query = squeezed(query);
            (0..count)
                .filter(|&row| squeezed(&text(row)).to_ascii_lowercase().contains(&query))
                .collect()
        })
    }

    /// `search` gets the query in lower case.
    fn show<T: Clone + Default>(
        &mut self,
        ui: &mut Ui,
        search: impl FnOnce(&str) -> Vec<T>,
    ) -> Found<T> {
        let mut found = Found::default();
        if !self.is_open {
            return found;
        }
        toolbar(ui, |ui| {
            let width = (ui.available_width() - 160.0).clamp(60.0, 240.0);
            let response = field(ui, &mut self.query, "Find", width);
            let pressed = |key| response.lost_focus() && ui.input(|input| input.key_pressed(key));
            let (entered, escaped) = (pressed(Key::Enter), pressed(Key::Escape));
            let shifted = ui.input(|input| input.modifiers.shift);
            if std::mem::take(&mut self.wants_focus) || entered {
                response.request_focus();
            }
            if !self.query.is_empty() {
                found.all = search(&self.query.to_ascii_lowercase());
            }
            let count = found.all.len().max(1);
            let back =
                ui.button("↑").accessible_name("Previous match").clicked() || (entered && shifted);
            let on =
                ui.button("↓").accessible_name("Next match").clicked() || (entered && !shifted);
            self.is_open = !ui.button("×").accessible_name("Close find").clicked() && !escaped;
            self.current = if response.changed() {
                0
            } else {
                (self.current + usize::from(on) + usize::from(back) * (count - 1)) % count
            };
            found.go_to =
                found.all.get(self.current).filter(|_| back || on || response.changed()).cloned();
            if !self.query.is_empty() {
                ui.weak(if found.all.is_empty() {
                    "None".into()
                } else {
                    format!("{} of {count}", self.current + 1)
                });
            }
        });
        found
    }
}
