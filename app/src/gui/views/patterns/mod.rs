//! The pattern set's files: browse, search, edit, and see what follows from the edits.

mod checkout;
mod effect;
mod inspector;
mod proof;
mod revision;
mod trial;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use egui::{Frame, Panel, RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::view::Catalog;
use isel_engine::source::{Cancel, Diagnostic, FileId, Location, SourceFile};

use super::View;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Answer, Editor, LineStyle, PathPrompt, Rows, SetLoader};
use crate::sets;

#[derive(Default)]
pub struct PatternsView {
    /// The set without the edits.
    original: SetLoader,
    upstream: SetLoader,
    /// Whether the files of the exploration's `upstream` are shown, which cannot be edited.
    shows_upstream: bool,
    cataloguing: Task<Arc<Catalog>>,
    query: String,
    /// The file shown, and the line that the inspector is about.
    place: Option<(String, usize)>,
    /// A line to scroll to once its file is shown.
    reveal: Option<usize>,
    /// By path, so that each file has its own undo history.
    editors: HashMap<String, Editor>,
    effect: effect::Effect,
    trial: trial::Trial,
    saving: Option<PathPrompt>,
    checkout: checkout::Saver,
}

impl View for PatternsView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(name) = session.set_name() else {
            return widgets::placeholder(ui, "Choose a target to see its patterns.");
        };
        widgets::toolbar(ui, |ui| self.toolbar(ui, session, &name));
        session.prepare_for_edits(ui.ctx(), &name);
        let (original, current) =
            match session.exploration.upstream.as_deref().filter(|_| self.shows_upstream) {
                Some(upstream) => {
                    self.upstream.show(ui, upstream, 0).map(|set| (set.clone(), set)).unzip()
                }

                None => {
                    let current = session.job.as_ref().map(|job| job.pattern_set().clone());
                    (self.original.show(ui, &name, session.reloads), current)
                }
            };
        let Some(original) = original else { return };
        let current = current.unwrap_or_else(|| original.clone());
        let outcome = self.cataloguing.get(ui.ctx(), Arc::as_ptr(&current), || {
            move |_: &Cancel| Arc::new(Catalog::new(current))
        });
        let Some(catalog) = widgets::arrived(ui, outcome).cloned() else { return };
        self.settle_place(session, &original);

        let (frame, width) = (Frame::new().fill(theme::of(ui).pane), ui.available_width());
        Panel::left("browser")
            .frame(frame)
            .default_size((width * 0.22).min(290.0))
            .show(ui, |ui| self.browser(ui, session, &catalog));
        Panel::right("inspector").frame(frame).default_size((width * 0.33).min(400.0)).show(
            ui,
            |ui| {
                // A panel shrinks to its content, and LLVM's files start with nothing to inspect.
                ui.take_available_space();
                if !self.shows_upstream {
                    let height = ui.available_height() * 0.5;
                    Panel::bottom("effect")
                        .frame(frame)
                        .resizable(true)
                        .default_size(height)
                        .show(ui, |ui| self.effect.show(ui, session, &original));
                }
                if let Some((path, line)) = &self.place {
                    inspector::show(
                        ui,
                        session,
                        &catalog,
                        &original,
                        (path, *line),
                        &mut self.trial,
                    );
                }
            },
        );
        self.editor(ui, session, &original);
        self.save(ui, session, &original);
        self.checkout.show(ui, session, &original);
    }

    fn receive(&mut self, command: &Command, session: &mut Session) {
        if let Command::ShowDefinition(Location { path, line, .. }) = command {
            let is_own =
                session.job.as_ref().is_some_and(|job| file_at(job.pattern_set(), path).is_some());
            self.shows_upstream = !is_own && session.exploration.upstream.is_some();
            (self.place, self.reveal) = (Some((path.clone(), *line)), Some(*line));
        }
        if let Some(editor) = self.place.as_ref().and_then(|(path, _)| self.editors.get_mut(path)) {
            editor.receive(command);
        }
    }
}

fn file_at<'a>(set: &'a PatternSet, path: &str) -> Option<(FileId, &'a SourceFile)> {
    set.source_map().files().find(|(_, file)| file.path() == path)
}

/// Of LLVM's patterns, those of the set in use are; the stand-ins beside them are not.
fn is_editable(session: &Session, set: &PatternSet, path: &str) -> bool {
    !set.is_upstream()
        || (!sets::is_bundled_file(path)
            && session.job.as_ref().is_some_and(|job| file_at(job.pattern_set(), path).is_some()))
}

/// Keeps `text` as the file's edit, unless it is the original again.
fn set_text(session: &mut Session, original: &SourceFile, text: String) {
    if text == **original.text() {
        session.exploration.edits.remove(original.path());
    } else {
        session.exploration.edits.insert(original.path().to_owned(), text);
    }
}

impl PatternsView {
    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session, name: &str) {
        self.shows_upstream &= session.exploration.upstream.is_some();
        if let Some(upstream) = session.exploration.upstream.clone() {
            ui.selectable_value(&mut self.shows_upstream, false, "Our set").on_hover_text(name);
            ui.selectable_value(&mut self.shows_upstream, true, "LLVM's").on_hover_text(upstream);
            if self.shows_upstream && self.upstream.is_busy() && ui.button("Cancel").clicked() {
                (self.upstream, self.shows_upstream) = Default::default();
            }
        }
        let edited = session.exploration.edits.len();
        match (self.shows_upstream, edited) {
            (true, _) => ui.weak("These files can be read and searched, but not edited."),
            (false, 0) => ui.weak("Edit a file or switch a pattern off, and the output follows."),
            (false, _) => ui.colored_label(
                theme::of(ui).warning,
                format!("{} edited", widgets::counted(edited, "file")),
            ),
        };
        widgets::right_aligned(ui, |ui| {
            ui.add_enabled_ui(edited > 0, |ui| {
                if session.job.as_ref().is_some_and(|job| job.pattern_set().is_upstream()) {
                    self.checkout.buttons(ui, session);
                } else if ui.button("Save as a revision…").clicked() {
                    self.saving = Some(PathPrompt::save(
                        "Save the edits as a revision",
                        "revision",
                        "ron",
                        session.path.as_deref(),
                    ));
                }
                if ui
                    .button("Review the edits")
                    .on_hover_text("Compare with the set as it was")
                    .clicked()
                {
                    session.send(Command::ReviewEdits);
                }
            });
        });
    }

    /// At first, and after a change of set: the selection's pattern, or else the first one used.
    fn settle_place(&mut self, session: &Session, set: &PatternSet) {
        if self.place.as_ref().is_some_and(|(path, _)| file_at(set, path).is_some()) {
            return;
        }
        let used = session.view.iter().flat_map(|view| {
            let selected = session.focus.links().into_iter().flat_map(|links| &links.matches);
            selected.filter_map(|&index| view.matches.get(index)).chain(&view.matches)
        });
        let mut places = used
            .filter_map(|matched| matched.maker.pattern())
            .map(|pattern| (pattern.location.path.clone(), pattern.location.line));
        let last_file =
            || set.source_map().files().last().map(|(_, file)| (file.path().to_owned(), 1));
        self.place = places.find(|(path, _)| file_at(set, path).is_some()).or_else(last_file);
        self.reveal = self.place.as_ref().map(|(_, line)| *line);
    }

    fn browser(&mut self, ui: &mut Ui, session: &mut Session, catalog: &Catalog) {
        widgets::toolbar(ui, |ui| {
            _ = widgets::field(
                ui,
                &mut self.query,
                "Search patterns and instructions",
                f32::INFINITY,
            )
        });
        let (theme, set) = (theme::of(ui), catalog.set());
        let emphasis = |is_shown: bool| if is_shown { Emphasis::Selected } else { Emphasis::None };
        if self.query.trim().is_empty() {
            let files = set.source_map().files().map(|(_, file)| file);
            let mut paths: Vec<_> =
                files.filter(|file| !revision::is_manifest(file)).map(SourceFile::path).collect();
            paths.sort_unstable();
            paths.dedup();
            let shown = self.place.as_ref().filter(|_| self.reveal.is_some());
            let reveal = shown.and_then(|(shown, _)| paths.iter().position(|path| path == shown));
            return Rows { count: paths.len(), reveal, ..Rows::default() }.show(ui, |row| {
                let path = paths[row.index];
                let (name, is_edited) =
                    (set.relative_path(path), session.exploration.edits.contains_key(path));
                if row
                    .interact(
                        name,
                        emphasis(self.place.as_ref().is_some_and(|(shown, _)| shown == path)),
                        None,
                    )
                    .clicked()
                {
                    self.place = Some((path.to_owned(), 1));
                }
                // LLVM's folders are long, and would leave no room for the file's own name.
                let short = name
                    .rsplit('/')
                    .next()
                    .filter(|_| set.is_upstream() && !sets::is_bundled_file(path));
                row.line(
                    widgets::code_job(short.unwrap_or(name), theme.text),
                    is_edited
                        .then(|| widgets::prose_job("edited", theme::SMALL_SIZE, theme.warning)),
                );
            });
        }
        let found = catalog.search(&self.query);
        if found.is_empty() {
            return widgets::placeholder(
                ui,
                "No pattern, instruction or register class has these words.",
            );
        }
        Rows {
            count: found.len(),
            columns: &[("Name", 1.0), ("Matches or prints", 1.2)],
            ..Rows::default()
        }
        .show(ui, |row| {
            let (definition, location) = (found[row.index], &found[row.index].location);
            let is_shown = self
                .place
                .as_ref()
                .is_some_and(|(path, line)| (path, *line) == (&location.path, location.line));
            let response = row.interact(
                &format!("{} {}", definition.kind, definition.name),
                emphasis(is_shown),
                None,
            );
            row.cell(
                0,
                widgets::code_job(
                    &definition.name,
                    if definition.pattern.is_some() { theme.operation } else { theme.symbol },
                ),
            );
            row.cell(1, highlight::job(theme, Language::TableGen, &definition.detail));
            if response
                .on_hover_ui_at_pointer(|ui| inspector::describe(ui, catalog, definition))
                .clicked()
            {
                session.send(Command::ShowDefinition(location.clone()));
            }
        });
    }

    fn editor(&mut self, ui: &mut Ui, session: &mut Session, original: &PatternSet) {
        let Some((path, line)) = &mut self.place else { return };
        let Some((_, file)) = file_at(original, path) else { return };
        let theme = theme::of(ui);
        let is_editable = is_editable(session, original, path);
        widgets::toolbar(ui, |ui| {
            ui.label(RichText::new(original.relative_path(path)).monospace());
            if !is_editable && !self.shows_upstream {
                ui.weak("These stand in for LLVM's C++, and cannot be edited here.");
            }
            widgets::right_aligned(ui, |ui| {
                if ui
                    .add_enabled(
                        session.exploration.edits.contains_key(path),
                        egui::Button::new("Revert the file"),
                    )
                    .clicked()
                {
                    session.exploration.edits.remove(path);
                }
            });
        });
        let mut text =
            session.exploration.edits.get(path).map_or(&**file.text(), String::as_str).to_owned();
        let error = session.load_error.clone().filter(|_| !self.shows_upstream);
        if let Some(error) = &error {
            let height = (ui.available_height() * 0.35).min(150.0);
            Panel::bottom("error").frame(Frame::new().inner_margin(6)).show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .min_scrolled_height(height)
                    .max_height(height)
                    .show(ui, |ui| widgets::error_card(ui, &error.to_string()));
            });
        }
        let located: Vec<&Diagnostic> = (error.iter())
            .flat_map(|error| {
                error.diagnostics.iter().filter(|it| {
                    it.span.is_some_and(|span| **error.sources.file(span.file).text() == text)
                })
            })
            .collect();
        let unchanged: HashSet<&str> = file.text().split('\n').collect();
        let is_new: Vec<bool> = text.split('\n').map(|line| !unchanged.contains(line)).collect();
        let style = |number: usize| {
            let is_new = is_new.get(number - 1) == Some(&true);
            let fill = if number == *line {
                Some(theme.hovered)
            } else {
                is_new.then(|| theme.tint(theme.warning))
            };
            LineStyle { fill, stripe: is_new.then_some(theme.warning), remark: None }
        };
        let create = || Editor::new(session.id.with(&*path), "Pattern editor", Language::TableGen);
        let editor = self.editors.entry(path.clone()).or_insert_with(create);
        self.reveal.take().into_iter().for_each(|line| editor.reveal(line));
        editor.is_read_only = !is_editable;
        let edited = editor.show(ui, &mut text, &located, &style);
        *line = edited.entered_line.unwrap_or(*line);
        if edited.changed {
            set_text(session, file, text);
        }
    }

    fn save(&mut self, ui: &Ui, session: &mut Session, original: &PatternSet) {
        let Some(prompt) = &mut self.saving else { return };
        match prompt.show(ui.ctx()) {
            Answer::Pending => {}
            Answer::Cancelled => self.saving = None,
            Answer::Chosen(path) => {
                prompt.error = revision::save(session, original, &path).err();
                self.saving.take_if(|prompt| prompt.error.is_none());
            }
        }
    }
}
