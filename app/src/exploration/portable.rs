//! How a saved file names pattern sets, so that it still opens when it is moved or handed on.
//!
//! In memory a set is named by its whole path. A file names it from the file's own folder, and
//! encloses the text of a revision for a reader who has no copy of it.

use std::collections::BTreeMap;
use std::path::Path;

use isel_engine::patterns::join_path;

use super::Exploration;
use crate::files;
use crate::sets::{self, SetName, enclosed};

/// The text of each file, by its path.
pub type Enclosed = BTreeMap<String, String>;

/// Something that is saved with the names of sets in it.
pub trait Portable {
    /// `rename` takes the names of sets on the disk, and the paths of their edited files.
    fn rename_files(&mut self, rename: &mut dyn FnMut(&str) -> String);

    fn enclosed(&mut self) -> &mut Enclosed;

    /// Makes it ready to be written to `file`.
    fn pack(&mut self, file: &Path) {
        let (folder, mut texts) = (folder_of(file), Enclosed::new());
        self.rename_files(&mut |name| {
            let own = enclosed::files_of(name).into_iter();
            texts.extend(own.map(|(path, text)| (relative(&path, &folder), text)));
            relative(name, &folder)
        });
        *self.enclosed() = texts;
    }

    /// Makes it ready for use after it was read from `file`.
    fn unpack(&mut self, file: &Path) {
        let folder = folder_of(file);
        for (path, text) in std::mem::take(self.enclosed()) {
            enclosed::offer(join_path(&folder, &path), text);
        }
        self.rename_files(&mut |name| keeping_revision(name, |path| join_path(&folder, path)));
    }
}

impl Portable for Exploration {
    fn rename_files(&mut self, rename: &mut dyn FnMut(&str) -> String) {
        let sets = self.patterns.iter_mut().chain(&mut self.upstream);
        sets.chain(self.compare.iter_mut().flatten()).for_each(|set| rename_set(set, rename));
        // A bundled file has a path like that of a file beside this one, so the set decides.
        let is_on_disk = self.patterns.as_deref().is_some_and(is_file);
        for (path, text) in std::mem::take(&mut self.edits) {
            let is_own = is_on_disk && !path.starts_with(sets::BUNDLED_PREFIX);
            self.edits.insert(if is_own { rename(&path) } else { path }, text);
        }
        self.recording.iter_mut().for_each(|lesson| lesson.rename_files(rename));
    }

    fn enclosed(&mut self) -> &mut Enclosed {
        &mut self.enclosed
    }
}

pub fn rename_set(name: &mut String, rename: &mut dyn FnMut(&str) -> String) {
    if is_file(name) {
        *name = rename(name);
    }
}

pub fn is_file(set: &str) -> bool {
    matches!(SetName::parse(set), SetName::File { .. })
}

fn keeping_revision(name: &str, change: impl Fn(&str) -> String) -> String {
    match SetName::parse(name) {
        SetName::File { path, revision: Some(revision) } => format!("{}@{revision}", change(path)),
        _ => change(name),
    }
}

fn absolute(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    join_path("", &files::display_path(&whole))
}

fn folder_of(file: &Path) -> String {
    join_path(&absolute(file), "..")
}

/// A path on another drive stays whole.
fn relative(name: &str, folder: &str) -> String {
    keeping_revision(name, |path| {
        let path = absolute(Path::new(path));
        let [parts, from] =
            [&*path, folder].map(|path| path.split_terminator('/').collect::<Vec<_>>());
        match parts.iter().zip(&from).take_while(|(part, from)| part == from).count() {
            0 => path.clone(),
            shared => "../".repeat(from.len() - shared) + &parts[shared..].join("/"),
        }
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_start_from_the_folder_and_revisions_stay_as_they_are() {
        assert_eq!(relative("/a/b/r.ron", "/a/b"), "r.ron");
        assert_eq!(relative("/a/c/NVPTX.td@origin/../x", "/a/b"), "../c/NVPTX.td@origin/../x");
        assert_eq!(relative("/a/r.ron", "/"), "a/r.ron");
    }
}
