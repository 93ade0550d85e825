//! The sample IR files built into Isel Explorer.

use include_dir::{Dir, include_dir};

static FAMILIES: [(&str, Dir); 3] = [
    ("nvptx", include_dir!("$CARGO_MANIFEST_DIR/nvptx")),
    ("gcn", include_dir!("$CARGO_MANIFEST_DIR/gcn")),
    ("r600", include_dir!("$CARGO_MANIFEST_DIR/r600")),
];

/// One `.ll` file. Its `; RUN: llc` lines name the CPUs it is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The folder: `nvptx`, `gcn` or `r600`.
    pub family: &'static str,
    /// The file name without `.ll`.
    pub name: &'static str,
    pub text: &'static str,
}

/// Every sample, by family and then by name.
pub fn all() -> impl Iterator<Item = Sample> {
    FAMILIES.iter().flat_map(|(family, folder)| {
        folder.files().filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".ll")?;
            Some(Sample { family, name, text: file.contents_utf8()? })
        })
    })
}
