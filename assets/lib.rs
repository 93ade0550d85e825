//! The data files built into Isel Explorer.

pub use include_dir::Dir;
use include_dir::include_dir;

/// The bundled pattern sets: manifests and TableGen files.
pub static PATTERNS: Dir = include_dir!("$CARGO_MANIFEST_DIR/patterns");
/// Grammars for highlighting.
pub static SYNTAXES: Dir = include_dir!("$CARGO_MANIFEST_DIR/syntaxes");
/// The light and dark colours, by purpose.
pub static THEMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");
/// The window's fonts, with their licence.
pub static FONTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/fonts");
/// The guided lessons.
pub static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");
