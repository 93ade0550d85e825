//! Notices when another program changes a file that a session has read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use egui::Context;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

#[derive(Default)]
pub struct Watch {
    files: BTreeSet<PathBuf>,
    active: Option<(RecommendedWatcher, Receiver<()>)>,
}

impl Watch {
    /// Watches these files from now on. Those that are not on the disk are passed over.
    pub fn follow(&mut self, ctx: &Context, files: impl IntoIterator<Item = PathBuf>) {
        let files: BTreeSet<_> =
            files.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        if files == self.files {
            return;
        }
        let (sender, changes) = mpsc::channel();
        let (ctx, watched) = (ctx.clone(), files.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path))
            }) {
                _ = sender.send(());
                ctx.request_repaint();
            }
        });
        // Where the system refuses a watch, the session works on without reloading.
        self.active = watcher.ok().map(|mut watcher| {
            // Editors save by renaming a new file over the old, which only the folder sees.
            for folder in files.iter().filter_map(|file| file.parent()).collect::<BTreeSet<_>>() {
                _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
            (watcher, changes)
        });
        self.files = files;
    }

    /// Since the last call.
    pub fn has_changed(&self) -> bool {
        self.active.as_ref().is_some_and(|(_, changes)| changes.try_iter().count() > 0)
    }
}
