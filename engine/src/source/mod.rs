//! Files, spans and diagnostics, and the two things the engine asks of its host: a way to read
//! files and a way to be stopped.

mod diagnostic;
mod files;
pub(crate) mod graph;
mod host;
mod index;
mod names;
mod splice;

pub use diagnostic::{Diagnostic, Note, Severity};
pub use files::{FileId, Location, SourceFile, SourceMap, Span, normalize};
pub use host::{Cancel, SourceProvider};
pub(crate) use index::index_type;
pub(crate) use names::{intern, nearest_names};
pub(crate) use splice::Splice;
