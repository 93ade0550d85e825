//! The source of a tab: its own, which clang turns into the IR, or a file that the IR names.

use std::path::{Path, PathBuf};

use egui::Context;
use isel_engine::report::view::{Item, SourcePlace};
use isel_engine::source::{Cancel, Diagnostic, normalize};

use super::Session;
use crate::files;
use crate::gui::task::Task;

/// The file that the debug information of the function shown names.
pub struct NamedSource {
    pub path: PathBuf,
    /// `None` until the user allows reading it. The error is a cause.
    pub text: Option<Result<String, String>>,
}

impl Session {
    pub fn source_text(&self) -> Option<&str> {
        let named = || self.named_source.as_ref()?.text.as_ref()?.as_deref().ok();
        self.exploration.source.as_ref().map(|source| &*source.text).or_else(named)
    }

    pub fn has_source_errors(&self) -> bool {
        self.translation.iter().flat_map(|it| &it.diagnostics).any(Diagnostic::is_error)
    }

    /// What clang gave, if the IR has been changed since.
    pub fn unedited_ir(&self) -> Option<&str> {
        let own = self.translation.as_ref()?.ir.as_deref();
        own.filter(|&ir| ir != self.exploration.ir)
    }

    /// Runs clang when the source, its flags or the target have changed.
    pub(super) fn translate(&mut self, ctx: &Context) {
        let Some(source) = &self.exploration.source else { return };
        let stamp = source.stamp(&self.exploration.target);
        if stamp == source.translated {
            // An error may have been undone, and may be made again.
            self.translating = Task::default();
            if self.has_source_errors() {
                self.translation.iter_mut().for_each(|it| it.diagnostics.clear());
            }
            return;
        }
        let outcome = self.translating.poll(ctx, stamp, || {
            let (source, name) = (source.clone(), self.exploration.name.clone());
            let (folder, target) = (self.folder.clone(), self.exploration.target.clone());
            move |cancel: &Cancel| source.translate(&name, folder.as_deref(), &target, cancel)
        });
        match outcome {
            Some(Ok(mut translation)) => {
                match &translation.ir {
                    Some(ir) => {
                        self.set_ir(ir);
                        // What clang wrote is no work of the user's.
                        self.saved.ir = self.exploration.ir.clone();
                        self.exploration.source.iter_mut().for_each(|it| it.translated = stamp);
                    }
                    None => translation.ir = self.translation.take().and_then(|it| it.ir),
                }
                self.translation = Some(translation);
            }
            Some(Err(crash)) => self.crash = Some(crash),
            None => {}
        }
    }

    pub fn find_named_source(&mut self) {
        let view = self.view.as_ref().filter(|_| self.exploration.source.is_none());
        let origin = view.and_then(|view| view.debug_info().origin(&view.name));
        self.named_source = origin.map(|origin| {
            let stated = Path::new(&origin.directory).join(&origin.file);
            if !self.may_read_named_source {
                return NamedSource { path: stated, text: None };
            }
            match files::find_source(origin, self.folder.as_deref()) {
                Some(path) => {
                    let text = files::disk(&path.to_string_lossy());
                    let text = text.map(|text| normalize(&text)).map_err(|it| it.to_string());
                    NamedSource { path, text: Some(text) }
                }
                None => {
                    let cause = "there is no such file, and none of that name beside the IR";
                    NamedSource { path: stated, text: Some(Err(cause.into())) }
                }
            }
        });
    }

    /// Selects a place in the source, and turns to its function if the one shown has nothing of it.
    pub fn select_source(&mut self, place: SourcePlace) {
        self.focus.select(Item::Source(place));
        let (Some(view), Some(document)) = (&self.view, &self.document) else { return };
        let info = view.debug_info();
        if view.lines.clone().any(|line| info.places(line).iter().any(|it| it.line == place.line)) {
            return;
        }
        let file = info.origin(&view.name).map(|origin| &origin.file);
        let starts = document.function_names().filter_map(|name| Some((name, info.origin(name)?)));
        let above = starts.filter(|(_, it)| Some(&it.file) == file && it.line <= place.line);
        // Instances of a template start on one line, and the one shown is to stay.
        if let Some((name, _)) = above.max_by_key(|&(name, it)| (it.line, name == view.name)) {
            self.exploration.function = Some(name.to_owned());
        }
    }
}
