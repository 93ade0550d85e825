//! The data files built into Isel Explorer.

pub use include_dir::Dir;
use include_dir::include_dir;

/// The bundled pattern sets: manifests and TableGen files.
pub static PATTERNS: Dir = include_dir!("$CARGO_MANIFEST_DIR/patterns");
/// [`PATTERNS`] as each earlier release had it, by format version. Saved edits apply to these, so
/// they never change.
pub static RELEASED: Dir = include_dir!("$CARGO_MANIFEST_DIR/released");
/// Grammars for highlighting.
pub static SYNTAXES: Dir = include_dir!("$CARGO_MANIFEST_DIR/syntaxes");
/// The light and dark colours, by purpose.
pub static THEMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");
/// The window's fonts, with their licence.
pub static FONTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/fonts");
/// The guided lessons.
pub static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");
/// What clang is given in place of the CUDA, HIP and OpenCL toolkits.
pub static HEADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/headers");
/// What a new tab of source starts with, one for each language.
pub static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters");
