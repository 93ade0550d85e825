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

/// Loads a SET argument, naming each file as it is read.
pub fn load_set(name: &str) -> Result<Arc<PatternSet>, Failure> {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let show = |progress: Progress<'_>| {
        spinner.set_message(format!("{} records, in {}", progress.records, progress.path))
    };
    let mut options = LoadOptions::default();
    options.progress = Some(&show);
    Ok(sets::load_with(name, &options)?)
}
