//! Saves edits of LLVM's own files: into the checkout, or as a patch for `git apply`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use egui::Ui;
use isel_engine::patterns::PatternSet;
use isel_engine::source::normalize;
use similar::TextDiff;

use super::file_at;
use crate::files;
use crate::gui::command::Command;
use crate::gui::session::{Session, line_ends};
use crate::gui::widgets::{Answer, PathPrompt};
use crate::sets::{Checkout, SetName};

#[derive(Default)]
pub struct Saver {
    /// By path, each edited file's text when its edit began.
    bases: BTreeMap<String, Arc<str>>,
    patch_prompt: Option<PathPrompt>,
    wants_to_write: bool,
}

impl Saver {
    pub fn buttons(&mut self, ui: &mut Ui, session: &Session) {
        if ui.button("Save as a patch…").clicked() {
            let near = session.path.as_deref();
            self.patch_prompt =
                Some(PathPrompt::save("Save the edits as a patch", "edits", "patch", near));
        }
        let name = session.set_name().unwrap_or_default();
        let is_on_disk = matches!(SetName::parse(&name), SetName::File { revision: None, .. });
        let button = ui.add_enabled(is_on_disk, egui::Button::new("Save to the checkout"));
        self.wants_to_write |= button.on_hover_text("Write the edited files in place").clicked();
    }

    pub fn show(&mut self, ui: &Ui, session: &mut Session, original: &PatternSet) {
        if !original.is_upstream() {
            return;
        }
        let edits = &session.exploration.edits;
        self.bases.retain(|path, _| edits.contains_key(path) && file_at(original, path).is_some());
        for (_, file) in edits.keys().filter_map(|path| file_at(original, path)) {
            self.bases.entry(file.path().to_owned()).or_insert_with(|| file.text().clone());
        }

        if std::mem::take(&mut self.wants_to_write) {
            let outcome = self.write_in_place(session);
            session.send(Command::Tell(outcome));
        }
        match self.patch_prompt.as_mut().map(|prompt| prompt.show(ui.ctx())) {
            None | Some(Answer::Pending) => {}
            Some(Answer::Cancelled) => self.patch_prompt = None,
            Some(Answer::Chosen(path)) => {
                let outcome = files::save(&path, &self.patch(session, original));
                session.send(Command::Tell(outcome.map(|()| format!("Saved {}.", path.display()))));
                self.patch_prompt = None;
            }
        }
    }

    /// Nothing is written if another program has changed one of the files meanwhile.
    fn write_in_place(&self, session: &mut Session) -> Result<String, String> {
        let mut texts = Vec::new();
        for (path, base) in &self.bases {
            let on_disk =
                files::disk(path).map_err(|error| format!("Cannot read {path}: {error}"))?;
            if normalize(&on_disk) != **base {
                return Err(format!(
                    "{path} has changed on the disk since you began to edit it. Save your edits as a patch instead."
                ));
            }
            texts.push((path, line_ends::restore(&session.exploration.edits[path], &on_disk)));
        }
        for (path, text) in texts {
            files::save(Path::new(path), &text)?;
            session.exploration.edits.remove(path);
            session.reloads += 1;
        }
        Ok("Saved the edits to the checkout.".to_owned())
    }

    /// Its paths start at the top of the repository, or else at LLVM's folder.
    fn patch(&self, session: &Session, original: &PatternSet) -> String {
        let mut patch = String::new();
        for (path, base) in &self.bases {
            let on_disk = files::disk(path).unwrap_or_default();
            let [old, new] = [&**base, &session.exploration.edits[path]]
                .map(|text| line_ends::restore(text, &on_disk));
            let checkout = Path::new(path).parent().and_then(|folder| Checkout::find(folder).ok());
            let name = format!(
                "{}{}",
                checkout.map_or("", |it| it.llvm_folder()),
                original.relative_path(path)
            );
            let diff = TextDiff::from_lines(&old, &new);
            patch +=
                &diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
        }
        patch
    }
}
