//! Keeps unsaved work on the disk, so that it survives a crash.
//!
//! Each running window holds a lock on a file of its own, which the system releases however the
//! process ends. Work beside a lock that can be taken is thus left from a crash.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use egui::Context;
use serde::{Deserialize, Serialize};

use super::App;
use crate::files;
use crate::gui::session::{Exploration, Session};

/// The most typing that a crash can cost.
const DELAY_SECONDS: f64 = 1.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Unsaved {
    path: Option<PathBuf>,
    saved: Exploration,
    #[serde(default)]
    file_text: String,
    exploration: Exploration,
}

pub struct Recovery {
    lock: File,
    lock_path: PathBuf,
    written: Vec<Unsaved>,
    /// When the work first differed from what is written.
    behind_since: Option<f64>,
}

fn work_path(lock_path: &Path) -> PathBuf {
    lock_path.with_extension("ron")
}

fn read_work(path: &Path) -> Result<Vec<Unsaved>, String> {
    match fs::read_to_string(path) {
        Ok(text) => ron::from_str(&text).map_err(|error| error.to_string()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error.to_string()),
    }
}

impl Recovery {
    /// Takes over the work of the windows that have crashed, and says what it could not read.
    fn start(folder: &Path, complaints: &mut Vec<String>) -> io::Result<Recovery> {
        fs::create_dir_all(folder)?;
        let (lock, lock_path) = tempfile::Builder::new()
            .prefix("window-")
            .suffix(".lock")
            .tempfile_in(folder)?
            .keep()?;
        lock.lock()?;
        let mut recovery = Recovery { lock, lock_path, written: Vec::new(), behind_since: None };
        let paths = folder.read_dir()?.flatten().map(|entry| entry.path());
        let own =
            paths.filter(|path| path.extension().is_some_and(|it| it == "lock" || it == "ron"));
        for lock_path in own.map(|path| path.with_extension("lock")).collect::<BTreeSet<_>>() {
            let lock = File::options().append(true).create(true).open(&lock_path);
            let Some(lock) = lock.ok().filter(|lock| lock.try_lock().is_ok()) else { continue };
            let work = match read_work(&work_path(&lock_path)) {
                Ok(work) => work,
                Err(cause) => {
                    let kept = lock_path.with_extension("damaged");
                    fs::rename(work_path(&lock_path), &kept)?;
                    complaints.push(format!("{} ({cause})", kept.display()));
                    Vec::new()
                }
            };
            recovery.write([recovery.written.clone(), work].concat())?;
            Recovery { lock, lock_path, written: Vec::new(), behind_since: None }.discard();
        }
        Ok(recovery)
    }

    fn write(&mut self, work: Vec<Unsaved>) -> io::Result<()> {
        (self.written, self.behind_since) = (work, None);
        let text = ron::to_string(&self.written).map_err(io::Error::other)?;
        files::write_atomically(&work_path(&self.lock_path), text.as_bytes())
    }

    /// At worst a file stays behind, and the next start offers its work again.
    pub fn discard(self) {
        _ = fs::remove_file(work_path(&self.lock_path));
        drop(self.lock);
        _ = fs::remove_file(self.lock_path);
    }
}

impl App {
    pub(super) fn recover(&mut self, data_folder: &Path) {
        let mut complaints = Vec::new();
        match Recovery::start(&data_folder.join("unsaved"), &mut complaints) {
            Ok(recovery) => {
                for Unsaved { path, saved, file_text, exploration } in recovery.written.clone() {
                    self.add_tab(Session::new(exploration, path));
                    self.session().saved = saved;
                    self.session().file_text = file_text;
                    self.tell(Ok(
                        "Recovered the unsaved work of a window that did not close.".into()
                    ));
                }
                self.recovery = Some(recovery);
            }
            Err(error) => self.tell(Err(format!(
                "Unsaved work will not survive a crash: {}: {error}",
                data_folder.display()
            ))),
        }
        if !complaints.is_empty() {
            self.tell(Err(format!(
                "Unsaved work from an earlier run is damaged and could not be recovered. \
                 What is left of it is in {}.",
                complaints.join(" and ")
            )));
        }
    }

    pub(super) fn keep_unsaved_work(&mut self, ctx: &Context) {
        let Some(recovery) = &mut self.recovery else { return };
        let sessions = || {
            self.tabs.iter().map(|tab| &tab.session).filter(|session| session.has_unsaved_work())
        };
        if sessions()
            .map(|session| &session.exploration)
            .eq(recovery.written.iter().map(|work| &work.exploration))
        {
            return recovery.behind_since = None;
        }
        let left = *recovery.behind_since.get_or_insert(ctx.time()) + DELAY_SECONDS - ctx.time();
        if left > 0.0 {
            return ctx.request_repaint_after_secs(left as f32);
        }
        let unsaved = |session: &Session| Unsaved {
            path: session.path.clone(),
            saved: session.saved.clone(),
            file_text: session.file_text.clone(),
            exploration: session.exploration.clone(),
        };
        if let Err(error) = recovery.write(sessions().map(unsaved).collect()) {
            self.tell(Err(format!("Unsaved work will not survive a crash: {error}")));
        }
    }
}
