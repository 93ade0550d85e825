//! Keeps compiled sets in the user's cache folder, so that a command starts in milliseconds.
//!
//! An entry is one line of JSON, then the set. The line lists each file that loading asked for, with
//! a hash of what it got, and the entry is used only if the same build of the program gets the same
//! again. The cache is an optimization: when anything about it fails, the set is built from source.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use isel_engine::patterns::{LoadError, PatternSet};
use isel_engine::source::SourceProvider;
use serde::{Deserialize, Serialize};

const MAX_ENTRIES: usize = 64;
const EXTENSION: &str = "isel-set";

#[derive(Serialize, Deserialize)]
struct Header {
    build: u64,
    /// `None` for a file that was looked for in vain.
    files: BTreeMap<String, Option<u64>>,
}

pub fn get_or_build(
    key: &str,
    provider: &dyn SourceProvider,
    from_source: impl FnOnce(&dyn SourceProvider) -> Result<PatternSet, LoadError>,
) -> Result<PatternSet, LoadError> {
    let Some((path, build)) = locate(key) else { return from_source(provider) };
    if let Some(set) = read_entry(&path, build, provider) {
        return Ok(set);
    }
    let files = Mutex::new(BTreeMap::new());
    let set = from_source(&|path: &str| {
        let text = provider.read(path);
        let mut files = files.lock().unwrap_or_else(PoisonError::into_inner);
        files.insert(path.to_owned(), text.as_ref().ok().map(hash));
        text
    })?;
    let files = files.into_inner().unwrap_or_else(PoisonError::into_inner);
    _ = write_entry(&path, &Header { build, files }, &set);
    Ok(set)
}

/// The entry's path, and the identity of this build.
fn locate(key: &str) -> Option<(PathBuf, u64)> {
    let folder = match env::var_os("ISEL_EXPLORER_CACHE") {
        Some(folder) if folder.is_empty() => return None,
        Some(folder) => PathBuf::from(folder),
        None => dirs::cache_dir()?.join("isel-explorer"),
    };
    let program = env::current_exe().ok()?;
    let metadata = fs::metadata(&program).ok()?;
    let name = format!("{:016x}.{EXTENSION}", hash(&(key, program)));
    Some((folder.join(name), hash(&(metadata.len(), metadata.modified().ok()?))))
}

fn read_entry(path: &Path, build: u64, provider: &dyn SourceProvider) -> Option<PatternSet> {
    let (mut file, mut line) = (BufReader::new(fs::File::open(path).ok()?), Vec::new());
    file.read_until(b'\n', &mut line).ok()?;
    let header: Header = serde_json::from_slice(&line).ok()?;
    let is_unchanged =
        |(path, old): (&String, &Option<u64>)| provider.read(path).ok().as_ref().map(hash) == *old;
    if header.build != build || !header.files.iter().all(is_unchanged) {
        return None;
    }
    // The set goes on reading from the open file. An entry is replaced whole and never rewritten.
    let mut file = file.into_inner();
    file.seek(SeekFrom::Start(line.len() as u64)).ok()?;
    PatternSet::from_reader(file)
}

fn write_entry(path: &Path, header: &Header, set: &PatternSet) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[serde_json::to_vec(header)?, set.to_bytes()].join(&b'\n'))?;
    file.persist(path)?;
    drop_oldest(folder)
}

fn drop_oldest(folder: &Path) -> io::Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            entries.push((fs::metadata(&path)?.modified()?, path));
        }
    }
    entries.sort();
    entries.iter().rev().skip(MAX_ENTRIES).try_for_each(|(_, path)| fs::remove_file(path))
}

fn hash(value: &impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}
