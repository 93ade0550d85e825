//! Sets of IR files named on the command line.

use std::path::{Path, PathBuf};
use std::{fs, io};

use isel_engine::report::Document;

use super::Failure;
use super::input::read_document;

/// Each path is a file, or a folder that is searched for `.ll` files.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let (before, name) = (files.len(), path.display());
        search(path, &mut files)
            .map_err(|why| Failure::new(format!("cannot read {name}: {why}")))?;
        if files.len() == before {
            return Err(Failure::new(format!("there is no .ll file in {name}")));
        }
    }
    files.sort();
    files.dedup();
    files.iter().map(|file| read_document(file)).collect()
}

/// Links to folders are not followed, so the search ends.
fn search(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            search(&entry.path(), files)?;
        } else if entry.path().extension().is_some_and(|extension| extension == "ll") {
            files.push(entry.path());
        }
    }
    Ok(())
}
