//! The files that differ. Choosing one narrows the view to it.

use egui::{Frame, Panel, Ui};
use isel_engine::review::{Impact, Review};

use super::meaning::look;
use crate::gui::session::Emphasis;
use crate::gui::theme;
use crate::gui::widgets::{self, Rows};

#[derive(Default)]
pub struct FileList {
    chosen: Option<String>,
}

impl FileList {
    /// Returns the position in [`Review::files`] of the chosen file.
    pub fn show(&mut self, ui: &mut Ui, review: &Review) -> Option<usize> {
        let theme = theme::of(ui);
        let is_listed = |path: &&String| review.files.iter().any(|it| it.path.ends_with(*path));
        let unjudged: Vec<_> = review.changed_code.iter().filter(|it| !is_listed(it)).collect();
        let position = |path: &String| review.files.iter().position(|file| file.path == *path);
        let chosen = self.chosen.as_ref().and_then(position);
        let name_of = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let panel = Panel::left("files").frame(Frame::new().fill(theme.pane)).default_size(230.0);
        panel.show(ui, |ui| {
            let count = 1 + review.files.len() + unjudged.len();
            Rows { count, columns: &[("", 0.13), ("File", 1.0)], ..Rows::default() }.show(
                ui,
                |row| {
                    let index = row.index.checked_sub(1);
                    if let Some(at) = index.and_then(|index| index.checked_sub(review.files.len()))
                    {
                        let label = format!("{}: C++ that was not judged", unjudged[at]);
                        row.interact(&label, Emphasis::None, None).on_hover_text_at_pointer(label);
                        row.cell(
                            1,
                            widgets::prose_job(&name_of(unjudged[at]), 12.5, theme.weak_text),
                        );
                        return;
                    }
                    let path = index.map(|index| &review.files[index].path);
                    let label = path.map_or("All files".to_owned(), |path| format!("File {path}"));
                    let emphasis =
                        if index == chosen { Emphasis::Selected } else { Emphasis::None };
                    if row
                        .interact(&label, emphasis, None)
                        .on_hover_text_at_pointer(&label)
                        .clicked()
                    {
                        self.chosen = path.cloned();
                    }
                    let own = review.groups.iter().filter(|group| {
                        index.is_none() || group.edit.map(|(file, _)| file) == index
                    });
                    // Nothing is known of an edit that no group is about.
                    let gravest: Option<Impact> = own.map(|group| group.impact).max();
                    if let Some((sign, colour)) = gravest.map(|impact| look(theme, impact)) {
                        row.cell(0, widgets::code_job(sign, colour));
                    }
                    let name = path.map_or(label.clone(), |path| name_of(path));
                    row.cell(1, widgets::prose_job(&name, 12.5, theme.text));
                },
            );
        });
        chosen
    }
}
