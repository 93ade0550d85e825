//! The find bar of an editor.

use std::ops::Range;

use egui::{Key, Ui};

use super::{field, toolbar};

#[derive(Default)]
pub struct FindBar {
    is_open: bool,
    wants_focus: bool,
    query: String,
    current: usize,
}

#[derive(Default)]
pub struct Found {
    /// In bytes, in order.
    pub all: Vec<Range<usize>>,
    /// The one that the user has just moved to.
    pub go_to: Option<Range<usize>>,
}

impl FindBar {
    pub fn open(&mut self) {
        (self.is_open, self.wants_focus) = (true, true);
    }

    pub fn show(&mut self, ui: &mut Ui, text: &str) -> Found {
        let mut found = Found::default();
        if !self.is_open {
            return found;
        }
        toolbar(ui, |ui| {
            let response = field(
                ui,
                &mut self.query,
                "Find",
                (ui.available_width() - 160.0).clamp(60.0, 240.0),
            );
            let pressed = |key| response.lost_focus() && ui.input(|input| input.key_pressed(key));
            let (entered, escaped, shifted) = (
                pressed(Key::Enter),
                pressed(Key::Escape),
                ui.input(|input| input.modifiers.shift),
            );
            if std::mem::take(&mut self.wants_focus) || entered {
                response.request_focus();
            }
            if !self.query.is_empty() {
                let (text, query) = (text.to_ascii_lowercase(), self.query.to_ascii_lowercase());
                found.all = text
                    .match_indices(&query)
                    .map(|(start, _)| start..start + query.len())
                    .collect();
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
