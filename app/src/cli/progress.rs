//! Signs of life for long work. They show only when standard error is a terminal.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use isel_engine::patterns::{LoadOptions, PatternSet};
use isel_engine::tablegen::Progress;

use super::Failure;
use crate::sets;

const TICK: Duration = Duration::from_millis(100);

/// It disappears when dropped.
pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(TICK);
    spinner
}

/// Runs `load` with a callback that names each file as it is read.
pub fn with_load_progress<T>(load: impl FnOnce(&(dyn Fn(Progress<'_>) + Sync)) -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    load(&|progress| {
        spinner.set_message(format!("{} records, in {}", progress.records, progress.path))
    })
}

/// Loads a SET argument.
pub fn load_set(name: &str) -> Result<Arc<PatternSet>, Failure> {
    with_load_progress(|progress| {
        let mut options = LoadOptions::default();
        options.progress = Some(progress);
        Ok(sets::load_with(name, &options)?)
    })
}
