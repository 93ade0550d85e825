//! The sets and revisions built into the program.

use std::io;

use isel_assets::{PATTERNS, RELEASED};
use isel_engine::patterns::{self, Family};

use super::Release;

/// How a manifest on the disk names a bundled file.
pub const PREFIX: &str = "bundled:/";

pub fn read(path: &str) -> io::Result<String> {
    let file = match Release::split(path) {
        (Release::CURRENT, path) => PATTERNS.get_file(path),
        (earlier, path) => RELEASED.get_file(format!("{}/{path}", earlier.version())),
    };
    let text = file.and_then(|file| file.contents_utf8());
    text.map(str::to_owned)
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file is bundled"))
}

/// Each family's set, then the revisions in order of name.
pub fn names() -> Vec<&'static str> {
    let files = PATTERNS.get_dir("revisions").into_iter().flat_map(|folder| folder.files());
    let manifests =
        files.filter_map(|file| file.path().file_name()?.to_str()?.strip_suffix(".ron"));
    let mut revisions: Vec<_> = manifests.filter(|name| name.contains('@')).collect();
    revisions.sort_unstable();
    Family::ALL.into_iter().map(Family::name).chain(revisions).collect()
}

/// The path within the bundle. The error is a message.
pub fn manifest_path(name: &str) -> Result<String, String> {
    let lowercase = name.to_ascii_lowercase();
    let (release, own) = Release::split(&lowercase);
    let folder = if own.contains('@') { "revisions/" } else { "" };
    let path = release.qualify(&format!("{folder}{own}.ron"));
    if own.contains('/') || read(&path).is_err() {
        return Err(format!(
            "`{name}` is not a bundled pattern set, a .ron manifest or the root .td file of an \
             LLVM target\nThe bundled sets are {}.",
            names().join(", ")
        ));
    }
    Ok(path)
}

/// One sentence on a bundled set; empty if its manifest has none.
pub fn description(name: &str) -> String {
    manifest_path(name).ok().and_then(|path| patterns::describe(&read, &path)).unwrap_or_default()
}
