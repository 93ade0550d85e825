//! The one dialog that may be open.

use std::path::{Path, PathBuf};

use egui::{Button, Context, Id, Modal, Ui};

use super::palette::Palette;
use super::{App, help};
use crate::export::Kind;
use crate::gui::command::Command;
use crate::gui::session::{Session, is_ron};
use crate::gui::widgets::{self, Answer, PathPrompt};

const OPENED: [&str; 5] = ["ll", "cu", "hip", "cl", "ron"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    Tab,
    Window,
}

/// What a path is asked for. A save may be the last thing before leaving.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Open,
    Compare,
    SaveIr(Option<Leaving>),
    SaveSource(Option<Leaving>),
    SaveExploration(Option<Leaving>),
    Export(Kind),
    SaveLesson,
    ExportLesson,
    Patterns,
    Upstream,
}

impl Purpose {
    /// The plainest kind of file that holds all of the session's work.
    pub fn to_save(session: &Session, then: Option<Leaving>) -> Purpose {
        let is_only_ir = session.exploration.notes.is_empty()
            && session.exploration.edits.is_empty()
            && session.exploration.recording.is_none();
        match (is_only_ir && session.unedited_ir().is_none(), &session.exploration.source) {
            (true, None) => Purpose::SaveIr(then),
            (true, Some(_)) => Purpose::SaveSource(then),
            (false, _) => Purpose::SaveExploration(then),
        }
    }
}

pub enum Dialog {
    Path(Purpose, PathPrompt),
    /// About the current tab.
    Unsaved(Leaving),
    /// Whether to save over what another program has written to the current tab's file.
    ChangedOnDisk(Option<Leaving>),
    Palette(Palette),
    Help,
}

#[derive(Clone, Copy)]
pub enum Reply {
    Yes,
    No,
    Cancel,
}

/// `None` until the user has replied.
pub fn question(
    ctx: &Context,
    title: &str,
    [yes, no]: [&str; 2],
    explain: impl FnOnce(&mut Ui),
) -> Option<Reply> {
    let modal = Modal::new(Id::unique(("question", yes))).show(ctx, |ui| {
        ui.set_width(420.0);
        ui.heading(title);
        explain(ui);
        ui.add_space(8.0);
        let mut reply = None;
        ui.horizontal(|ui| {
            if ui.button(no).clicked() {
                reply = Some(Reply::No);
            }
            widgets::right_aligned(ui, |ui| {
                if ui.add(Button::new(yes).selected(true)).clicked() {
                    reply = Some(Reply::Yes);
                }
                if ui.button("Cancel").clicked() {
                    reply = Some(Reply::Cancel);
                }
            });
        });
        reply
    });
    modal.inner.or(modal.should_close().then_some(Reply::Cancel))
}

impl App {
    pub(super) fn ask_for_path(&mut self, purpose: Purpose) {
        let title = self.session().title();
        let stem = Path::new(&title).file_stem().unwrap_or_default().to_string_lossy();
        let near = self.session().path.clone().or(self.settings.recent.first().cloned());
        let near = near.as_deref();
        let prompt = match purpose {
            Purpose::Open => {
                PathPrompt::open("Open source, IR, an exploration or a lesson", &OPENED, near)
            }
            Purpose::Compare => PathPrompt::open("Compare with source or IR", &OPENED[..4], near),
            Purpose::SaveSource(_) => {
                let name = self.session().exploration.name.to_lowercase();
                let extension = OPENED.into_iter().find(|it| name.ends_with(&format!(".{it}")));
                PathPrompt::save("Save the source", &stem, extension.unwrap_or("cu"), near)
            }
            Purpose::Patterns => {
                PathPrompt::open("Use a pattern set: choose its manifest", &["ron"], near)
            }
            Purpose::Upstream => PathPrompt::open(
                "Choose the root .td file of an LLVM target; add @REV for a git revision",
                &["td"],
                near,
            ),
            Purpose::SaveIr(_) => PathPrompt::save("Save the IR", &stem, "ll", near),
            Purpose::SaveExploration(_) => {
                PathPrompt::save("Save the IR, target, pattern edits and notes", &stem, "ron", near)
            }
            Purpose::SaveLesson => PathPrompt::save("Save the lesson", "lesson", "ron", near),
            Purpose::ExportLesson => {
                PathPrompt::save("Export the lesson as a web page", "lesson", "html", near)
            }
            Purpose::Export(format) => PathPrompt::save(
                Command::Export(format).title().trim_end_matches('…'),
                &stem,
                format.extension(),
                near,
            ),
        };
        self.dialog = Some(Dialog::Path(purpose, prompt));
    }

    pub(super) fn show_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let stays_open = match &mut dialog {
            Dialog::Path(purpose, prompt) => match prompt.show(ctx) {
                Answer::Pending => true,
                Answer::Cancelled => false,
                Answer::Chosen(path) => {
                    prompt.error = self.use_path(ctx, *purpose, path).err();
                    prompt.error.is_some()
                }
            },
            Dialog::Unsaved(leaving) => self.ask_about_unsaved_work(ctx, *leaving),
            Dialog::ChangedOnDisk(then) => self.ask_about_changed_file(ctx, *then),
            Dialog::Palette(palette) => palette.show(ctx, self.session()),
            Dialog::Help => help::show(ctx),
        };
        if stays_open {
            self.dialog = Some(dialog);
        } else {
            ctx.request_repaint();
        }
    }

    fn use_path(&mut self, ctx: &Context, purpose: Purpose, path: PathBuf) -> Result<(), String> {
        match purpose {
            Purpose::Open => self.open(&path),
            Purpose::Compare => self.compare_with(&path),
            Purpose::Patterns | Purpose::Upstream => self.use_patterns(&path),
            Purpose::Export(kind) => self.start_export(kind, Some(path)),
            Purpose::SaveLesson => self.save_lesson(&path),
            Purpose::ExportLesson => {
                self.lesson().map(|lesson| self.start_lesson_export(lesson, path))
            }
            Purpose::SaveExploration(_) if !is_ron(&path) => {
                Err("The name of an exploration ends in .ron.".into())
            }
            Purpose::SaveIr(then) | Purpose::SaveSource(then) | Purpose::SaveExploration(then) => {
                self.save_to(&path)?;
                then.into_iter().for_each(|leaving| self.leave(ctx, leaving));
                Ok(())
            }
        }
    }

    /// Returns whether the question is still open.
    fn ask_about_unsaved_work(&mut self, ctx: &Context, leaving: Leaving) -> bool {
        let title = format!("Save the changes to {}?", self.session().title());
        let reply = question(ctx, &title, ["Save changes", "Discard changes"], |ui| {
            ui.label("If you discard them, your edits and notes are lost.");
        });
        match reply {
            Some(Reply::No) => {
                self.remove_tab();
                if leaving == Leaving::Window {
                    self.leave(ctx, leaving);
                }
            }
            Some(Reply::Yes) => {
                let purpose = Purpose::to_save(self.session(), Some(leaving));
                let holds_all =
                    |path: &Path| is_ron(path) || !matches!(purpose, Purpose::SaveExploration(_));
                match self.session().path.as_deref().is_some_and(holds_all) {
                    true => self.save_or_ask(ctx, Some(leaving)),
                    false => self.ask_for_path(purpose),
                }
            }
            Some(Reply::Cancel) | None => {}
        }
        reply.is_none()
    }

    /// Returns whether the question is still open.
    fn ask_about_changed_file(&mut self, ctx: &Context, then: Option<Leaving>) -> bool {
        let title = format!("{} has changed on the disk", self.session().title());
        let reply = question(ctx, &title, ["Save under another name…", "Overwrite"], |ui| {
            ui.label(
                "Another program has changed it. If you overwrite it, those changes are lost.",
            );
        });
        match reply {
            Some(Reply::Yes) => {
                let purpose = Purpose::to_save(self.session(), then);
                self.ask_for_path(purpose);
            }
            Some(Reply::No) => self.save_in_place(ctx, then),
            Some(Reply::Cancel) | None => {}
        }
        reply.is_none()
    }
}
