//! Opening and saving.

use std::path::Path;

use egui::Context;

use super::dialogs::{Dialog, Leaving, Purpose};
use super::{App, consent};
use crate::clang::Dialect;
use crate::files;
use crate::gui::command::Command;
use crate::gui::session::{Exploration, Session, is_ron, line_ends};
use crate::gui::views::Counterpart;
use crate::lesson::Lesson;

const MAX_RECENT: usize = 10;

/// A `.td` file, or a `.ron` file that is neither an exploration nor a lesson.
pub fn is_pattern_set(path: &Path) -> bool {
    let is_other = |text: String| !Exploration::is_in(&text) && !Lesson::is_in(&text);
    let is_manifest = || is_ron(path) && files::read_text(path).is_ok_and(is_other);
    path.extension().is_some_and(|extension| extension == "td") || is_manifest()
}

impl App {
    pub(super) fn open_or_tell(&mut self, path: &Path) {
        if let Err(error) = self.open(path) {
            self.tell(Err(error));
        }
    }

    /// IR, explorations and lessons get a tab; a pattern set is used in the current one.
    pub(super) fn open(&mut self, path: &Path) -> Result<(), String> {
        let failed = |cause: String| format!("Cannot open {}: {cause}", path.display());
        if is_pattern_set(path) {
            return self.use_patterns(path);
        }
        let absolute = path.canonicalize().ok();
        if let Some(index) =
            self.tabs.iter().position(|tab| absolute.is_some() && tab.session.path == absolute)
        {
            self.current = index;
            return Ok(());
        }
        let text = files::read_text(path).map_err(|error| failed(error.to_string()))?;
        if Lesson::is_in(&text) {
            self.start_lesson(Lesson::read(&text, path).map_err(failed)?);
            absolute.iter().for_each(|path| self.remember(path));
            return Ok(());
        }
        let exploration = if is_ron(path) {
            Exploration::read(&text, path).map_err(failed)?
        } else {
            Exploration::of_file(&files::display_path(path), &text)
        };
        absolute.iter().for_each(|path| self.remember(path));
        let mut session = Session::new(exploration, absolute);
        session.file_text = text;
        self.admit(session);
        Ok(())
    }

    /// A manifest, or the root of one of LLVM's targets.
    pub(super) fn use_patterns(&mut self, path: &Path) -> Result<(), String> {
        let name =
            files::display_path(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        match crate::sets::SetName::parse(&name) {
            crate::sets::SetName::File { .. } => self.session().choose_patterns(Some(&name)),
            crate::sets::SetName::Bundled(_) => {
                return Err(
                    "Choose a .ron manifest, or the root .td file of an LLVM target.".into()
                );
            }
        }
        Ok(())
    }

    fn remember(&mut self, path: &Path) {
        let recent = &mut self.settings.recent;
        recent.retain(|known| known != path);
        recent.insert(0, path.to_owned());
        recent.truncate(MAX_RECENT);
    }

    pub(super) fn save_or_ask(&mut self, ctx: &Context, then: Option<Leaving>) {
        if self.session().path.is_none() {
            let purpose = Purpose::to_save(self.session(), then);
            self.ask_for_path(purpose);
        } else if self.session().has_changed_on_disk() {
            self.dialog = Some(Dialog::ChangedOnDisk(then));
        } else {
            self.save_in_place(ctx, then);
        }
    }

    pub(super) fn save_in_place(&mut self, ctx: &Context, then: Option<Leaving>) {
        let Some(path) = self.session().path.clone() else { return };
        match self.save_to(&path) {
            Ok(()) => then.into_iter().for_each(|leaving| self.leave(ctx, leaving)),
            Err(error) => self.tell(Err(error)),
        }
    }

    /// A `.ron` file takes the whole exploration, a source file the source, and any other the IR.
    pub(super) fn save_to(&mut self, path: &Path) -> Result<(), String> {
        let view = self.tabs[self.current].viewpoint(&self.settings.dock);
        let session = &mut self.tabs[self.current].session;
        let is_source = Dialect::of(path).is_some();
        let text = match is_ron(path) {
            true => session.exploration.to_file(path, Some(view)),
            false if is_source => session.exploration.own_text().to_owned(),
            false => session.exploration.ir.clone(),
        };
        let text = line_ends::restore(&text, &session.file_text);
        files::save(path, &text)?;
        let absolute = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = files::display_path(path);
        match (is_ron(path), &session.exploration.source) {
            (true, _) => session.saved = session.exploration.clone(),
            // The tab stays that of its source.
            (false, Some(_)) if !is_source => {
                self.tell(Ok(format!("Saved the IR in {}.", path.display())));
                return Ok(());
            }
            (false, _) => {
                let mut saved = Exploration::of_file(&name, &text);
                // Source may have been pasted where IR belongs.
                if session.exploration.source.is_none() {
                    session.exploration.source.clone_from(&saved.source);
                }
                if is_source {
                    saved.ir = session.unedited_ir().unwrap_or(&session.exploration.ir).to_owned();
                }
                (session.exploration.name, session.saved) = (name, saved);
                session.folder = absolute.parent().map(Path::to_owned);
            }
        }
        (session.path, session.file_text) = (Some(absolute.clone()), text);
        if is_ron(path) {
            self.settings.allowed.extend(consent::requests(session));
        }
        let rest = if self.session().has_unsaved_work() {
            " Notes and other edits are kept only by Save exploration."
        } else {
            ""
        };
        self.tell(Ok(format!("Saved {}.{rest}", path.display())));
        self.remember(&absolute);
        Ok(())
    }

    /// Opens the file in a tab of its own, and comes back to compare with that.
    pub(super) fn compare_with(&mut self, path: &Path) -> Result<(), String> {
        let own = self.current;
        self.open(path)?;
        let other = self.session().id;
        if std::mem::replace(&mut self.current, own) != own {
            self.session().send(Command::CompareWith(Counterpart::Tab(other)));
        }
        Ok(())
    }
}
