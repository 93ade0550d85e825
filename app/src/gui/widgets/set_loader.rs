//! Loads a pattern set in the background, and says how far it has come.

use std::sync::{Arc, Mutex, PoisonError};

use egui::Ui;
use isel_engine::patterns::{LoadError, LoadOptions, PatternSet};
use isel_engine::source::Cancel;
use isel_engine::tablegen::Progress;

use super::{arrived, error_card};
use crate::gui::task::Task;
use crate::sets;

/// Dropping it cancels the loading.
#[derive(Default)]
pub struct SetLoader {
    loading: Task<Result<Arc<PatternSet>, LoadError>>,
    progress: Arc<Mutex<String>>,
}

impl SetLoader {
    /// Until there is a set, it shows the progress or the error. A new `version` loads it again.
    pub fn show(&mut self, ui: &mut Ui, name: &str, version: u64) -> Option<Arc<PatternSet>> {
        let outcome = self.loading.get(ui.ctx(), (name, version), || {
            let (name, progress, ctx) = (name.to_owned(), self.progress.clone(), ui.ctx().clone());
            move |cancel: &Cancel| {
                let report = |Progress { records, path, .. }: Progress<'_>| {
                    let file = path.rsplit('/').next().unwrap_or_default();
                    *progress.lock().unwrap_or_else(PoisonError::into_inner) =
                        format!("{records} records, at {file}");
                    ctx.request_repaint_after_secs(0.1);
                };
                let mut options = LoadOptions::default();
                options.cancel = cancel.clone();
                options.progress = Some(&report);
                sets::load_with(&name, &options)
            }
        });
        let outcome = outcome.cloned();
        if self.is_busy() {
            let progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 2));
            frame.show(ui, |ui| ui.weak(format!("Loading… {progress}")));
            return None;
        }
        arrived(ui, outcome.as_ref())?
            .as_ref()
            .inspect_err(|error| error_card(ui, &error.to_string()))
            .ok()
            .cloned()
    }

    pub fn is_busy(&self) -> bool {
        self.loading.is_busy()
    }
}
