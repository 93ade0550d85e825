//! The C++ beside an LLVM target's patterns, which a review cannot judge but should point out.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use isel_engine::source::{SourceProvider, normalize};

use super::{SetName, git};
use crate::files;

/// The names of the C++ files in the target's folder that differ between two SET arguments.
pub fn changed_code(old: &str, new: &str) -> io::Result<Vec<String>> {
    let (old, new) = (code_files(old)?, code_files(new)?);
    let differs = |name: &&String| old.get(*name) != new.get(*name);
    let mut names: Vec<String> = old.keys().chain(new.keys()).filter(differs).cloned().collect();
    names.sort();
    names.dedup();
    Ok(names)
}

/// The text of each by its name. There are none unless `set` is the root of an LLVM target.
fn code_files(set: &str) -> io::Result<BTreeMap<String, String>> {
    let (root, revision) = match SetName::parse(set) {
        SetName::File { path, revision } if path.ends_with(".td") => (path, revision),
        _ => return Ok(BTreeMap::new()),
    };
    let folder = Path::new(root).parent().filter(|it| !it.as_os_str().is_empty());
    let folder = files::display_path(folder.unwrap_or(Path::new(".")));
    let revision = revision.map(|revision| git::Revision::open(root, revision));
    let revision = revision.transpose().map_err(io::Error::other)?;
    let names = match &revision {
        Some(revision) => revision.list(&folder)?,
        None => {
            let name = |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
            std::fs::read_dir(&folder)?.map(|entry| entry.map(name)).collect::<io::Result<_>>()?
        }
    };
    let read = |name: String| {
        let path = format!("{folder}/{name}");
        let text = revision.as_ref().map_or_else(|| files::disk(&path), |it| it.read(&path))?;
        Ok((name, normalize(&text)))
    };
    names
        .into_iter()
        .filter(|name| name.ends_with(".cpp") || name.ends_with(".h"))
        .map(read)
        .collect()
}
