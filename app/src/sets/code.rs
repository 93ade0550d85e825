//! The C++ in an LLVM target's folder, which a review mostly cannot judge but has to point out.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use isel_engine::patterns::{LoadError, PatternSet};
use isel_engine::review::{self, CodeFiles, Review};
use isel_engine::source::{Cancel, normalize};

use super::{SetName, git};
use crate::files;

/// Compares the sets that two SET arguments stand for, with the C++ beside them.
pub fn compare(
    names: [&str; 2],
    [old, new]: &[Arc<PatternSet>; 2],
    cancel: &Cancel,
) -> Result<Review, LoadError> {
    if !old.is_upstream() || !new.is_upstream() {
        return review::compare(old, new, cancel);
    }
    let read = |name| {
        code_files(name)
            .map_err(|why| LoadError::new(format!("cannot read the C++ of {name}: {why}")))
    };
    review::compare_with_code(old, new, Some([&read(names[0])?, &read(names[1])?]), cancel)
}

pub fn is_code(path: &str) -> bool {
    [".cpp", ".h", ".def", ".inc"].iter().any(|extension| path.ends_with(extension))
}

fn code_files(set: &str) -> io::Result<CodeFiles> {
    let SetName::File { path: root, revision } = SetName::parse(set) else {
        return Ok(CodeFiles::new());
    };
    let folder = Path::new(root).parent().filter(|it| !it.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    read_files(folder, revision, is_code)
}

/// The wanted files under `folder`, by their paths from there. Without `revision`, the work tree's.
pub(super) fn read_files(
    folder: &Path,
    revision: Option<&str>,
    is_wanted: fn(&str) -> bool,
) -> io::Result<CodeFiles> {
    let mut found = Vec::new();
    match revision {
        Some(revision) => {
            let within = files::display_path(&folder.join("any"));
            let revision = git::Revision::open(&within, revision).map_err(io::Error::other)?;
            found = revision.read_folder(&files::display_path(folder), is_wanted)?;
        }
        None => read_folder(folder, "", is_wanted, &mut found)?,
    }
    let text =
        |(path, bytes): (String, Vec<u8>)| (path, normalize(&String::from_utf8_lossy(&bytes)));
    Ok(found.into_iter().map(text).collect())
}

fn read_folder(
    folder: &Path,
    prefix: &str,
    is_wanted: fn(&str) -> bool,
    found: &mut Vec<(String, Vec<u8>)>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            read_folder(&entry.path(), &format!("{path}/"), is_wanted, found)?;
        } else if is_wanted(&path) && entry.path().is_file() {
            found.push((path, fs::read(entry.path())?));
        }
    }
    Ok(())
}
