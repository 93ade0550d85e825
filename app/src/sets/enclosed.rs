//! The files of a pattern set that travel inside an exploration or a lesson.
//!
//! They are kept in memory, and stand in only for files that the disk lacks.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use isel_engine::patterns::{self, LoadOptions};

use super::{Release, SetName, bundle};
use crate::files;

static OFFERED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

pub fn offer(path: String, text: String) {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).insert(path, text);
}

pub(super) fn read(path: &str) -> io::Result<String> {
    files::disk(path).or_else(|error| {
        let offered = OFFERED.lock().unwrap_or_else(PoisonError::into_inner);
        offered.get(path).cloned().ok_or(error)
    })
}

/// What loading a manifest reads from the disk. LLVM's trees and git revisions give nothing.
pub fn files_of(name: &str) -> BTreeMap<String, String> {
    let SetName::File { path, revision: None } = SetName::parse(name) else {
        return BTreeMap::new();
    };
    let Some(release) = Release::under(&read, path) else { return BTreeMap::new() };
    let texts = Mutex::new(BTreeMap::new());
    let provider = |path: &str| match path.strip_prefix(bundle::PREFIX) {
        Some(path) => bundle::read(&release.qualify(path)),
        None => read(path).inspect(|text| {
            let mut texts = texts.lock().unwrap_or_else(PoisonError::into_inner);
            texts.insert(path.to_owned(), text.clone());
        }),
    };
    // A broken set travels as far as it can be read.
    _ = patterns::load(&provider, path, &LoadOptions::default());
    texts.into_inner().unwrap_or_else(PoisonError::into_inner)
}
