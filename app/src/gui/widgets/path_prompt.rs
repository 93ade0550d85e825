//! Asks for a path. The system's dialog may be missing, so it is offered beside a typed path and a
//! list of the folder.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Context, Id, Key, Modal, TextEdit, Ui, vec2};

use super::{Rows, code_job, field, right_aligned};
use crate::gui::session::Emphasis;
use crate::gui::theme;

pub enum Answer {
    Pending,
    Cancelled,
    Chosen(PathBuf),
}

pub struct PathPrompt {
    title: String,
    /// Of the files to list.
    extensions: Vec<&'static str>,
    is_saving: bool,
    wants_folder: bool,
    text: String,
    /// Set it to say why the chosen path will not do, and go on showing the prompt.
    pub error: Option<String>,
    /// The existing file that the user has been warned of.
    to_replace: Option<PathBuf>,
    /// The folder as typed, and its entries; folders end in a separator.
    listing: Option<(String, Vec<String>)>,
    wants_focus: bool,
}

impl PathPrompt {
    /// Starts in the folder of `near`, or else in the working directory.
    pub fn open(title: &str, extensions: &[&'static str], near: Option<&Path>) -> Self {
        let near = near.and_then(|path| std::path::absolute(path).ok());
        let folder =
            near.and_then(|path| Some(path.parent()?.to_owned())).or(std::env::current_dir().ok());
        Self {
            title: title.to_owned(),
            extensions: extensions.to_vec(),
            is_saving: false,
            wants_folder: false,
            text: folder.map(|folder| folder.join("").display().to_string()).unwrap_or_default(),
            error: None,
            to_replace: None,
            listing: None,
            wants_focus: true,
        }
    }

    pub fn folder(title: &str, near: Option<&Path>) -> Self {
        Self { wants_folder: true, ..Self::open(title, &[], near) }
    }

    /// Suggests `stem.extension`, and asks before it replaces a file.
    pub fn save(title: &str, stem: &str, extension: &'static str, near: Option<&Path>) -> Self {
        let prompt = Self::open(title, &[extension], near);
        Self { is_saving: true, text: format!("{}{stem}.{extension}", prompt.text), ..prompt }
    }

    pub fn show(&mut self, ctx: &Context) -> Answer {
        let modal = Modal::new(Id::unique("path prompt")).show(ctx, |ui| {
            ui.set_width(560.0);
            ui.heading(&self.title);
            ui.add_space(4.0);
            let is_entered = self.path_field(ui);
            let is_picked = ui.allocate_ui(vec2(560.0, 260.0), |ui| self.folder_list(ui)).inner;
            if let Some(error) = &self.error {
                ui.colored_label(theme::of(ui).error, error);
            }
            ui.separator();
            ui.horizontal(|ui| self.buttons(ui, is_entered || is_picked)).inner
        });
        if modal.should_close() { Answer::Cancelled } else { modal.inner }
    }

    fn path_field(&mut self, ui: &mut Ui) -> bool {
        let response = field(ui, &mut self.text, "Path", f32::INFINITY);
        if response.changed() {
            (self.error, self.to_replace) = (None, None);
        }
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
            let mut state = TextEdit::load_state(ui.ctx(), response.id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::end_of_str(&self.text))));
            state.store(ui.ctx(), response.id);
        }
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Returns whether a file was double-clicked.
    fn folder_list(&mut self, ui: &mut Ui) -> bool {
        let text = self.text.clone();
        let (folder, name) = text.split_at(text.rfind(is_separator).map_or(0, |at| at + 1));
        self.listing.take_if(|(listed, _)| listed != folder);
        let (_, entries) = self
            .listing
            .get_or_insert_with(|| (folder.to_owned(), list(&expand(folder), &self.extensions)));
        let shows_all = self.is_saving || entries.iter().any(|entry| entry == name);
        let shown: Vec<_> =
            entries.iter().filter(|entry| shows_all || entry.starts_with(name)).collect();
        let mut is_picked = false;
        Rows { count: shown.len(), ..Rows::default() }.show(ui, |row| {
            let (entry, theme) = (shown[row.index], theme::of(row.ui));
            let is_folder = entry.ends_with(MAIN_SEPARATOR);
            let response = row.interact(
                entry,
                if entry == name { Emphasis::Selected } else { Emphasis::None },
                None,
            );
            row.line(code_job(entry, if is_folder { theme.accent } else { theme.text }), None);
            if response.clicked() {
                let parent = Path::new(folder).parent().filter(|_| entry.starts_with(".."));
                let path = parent.map_or_else(
                    || format!("{folder}{entry}"),
                    |parent| parent.join("").display().to_string(),
                );
                self.text = if is_folder && self.is_saving { path + name } else { path };
                (self.wants_focus, self.error, self.to_replace) = (true, None, None);
            }
            is_picked |= response.double_clicked() && !is_folder;
        });
        is_picked
    }

    fn buttons(&mut self, ui: &mut Ui, is_confirmed: bool) -> Answer {
        let mut answer = Answer::Pending;
        if ui.button("System dialog…").clicked() {
            match self.ask_system() {
                Some(path) => answer = Answer::Chosen(path),
                None => {
                    self.error = Some(
                        "The system's dialog gave no file. Type a path or pick one here.".into(),
                    )
                }
            }
        }
        right_aligned(ui, |ui| {
            let verb = match (self.is_saving, &self.to_replace) {
                (false, _) => "Open",
                (true, None) => "Save",
                (true, Some(_)) => "Replace",
            };
            if ui.add(Button::new(verb).selected(true)).clicked() || is_confirmed {
                answer = self.confirm();
            }
            if ui.button("Cancel").clicked() {
                answer = Answer::Cancelled;
            }
        });
        answer
    }

    fn confirm(&mut self) -> Answer {
        let path = expand(self.text.trim());
        self.wants_focus = true;
        if path.is_dir() && !self.wants_folder {
            self.text = path.join("").display().to_string();
        } else if self.is_saving && path.exists() && self.to_replace.as_ref() != Some(&path) {
            (self.error, self.to_replace) =
                (Some(format!("{} exists already.", path.display())), Some(path));
        } else {
            return Answer::Chosen(path);
        }
        Answer::Pending
    }

    fn ask_system(&self) -> Option<PathBuf> {
        let (folder, name) = self.text.rsplit_once(is_separator).unwrap_or((".", &self.text));
        let dialog = rfd::FileDialog::new().set_title(&self.title).set_directory(expand(folder));
        if self.wants_folder {
            return dialog.pick_folder();
        }
        let dialog = dialog.add_filter(self.extensions.join(", "), &self.extensions);
        if self.is_saving { dialog.set_file_name(name).save_file() } else { dialog.pick_file() }
    }
}

/// No shell stands between the user and this field, so `~` is expanded here.
fn expand(typed: &str) -> PathBuf {
    let in_home =
        Path::new(typed).strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| if typed.is_empty() { ".".into() } else { typed.into() })
}

/// The parent, the folders, then the files with one of `extensions`.
fn list(folder: &Path, extensions: &[&str]) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        let (path, name) = (
            entry.path(),
            entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?,
        );
        let is_wanted = path
            .extension()
            .is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)));
        if path.is_dir() {
            Some(format!("{name}{MAIN_SEPARATOR}"))
        } else {
            is_wanted.then_some(name)
        }
    });
    let mut names: Vec<String> = entries.collect();
    names.sort_by_cached_key(|name| (!name.ends_with(MAIN_SEPARATOR), name.to_lowercase()));
    names.insert(0, format!("..{MAIN_SEPARATOR}"));
    names
}
