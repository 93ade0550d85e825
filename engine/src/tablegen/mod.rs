//! The TableGen language: text to records.

mod operator;
mod print;
mod records;
mod store;
mod term;
mod types;
mod value;

pub use records::{Class, Record, Records};
pub use store::{ClassId, RecordId, Step, StepKind};
pub use value::{Bits, Dag, DagArg, Expression, List, Value};

use crate::source::{Cancel, Diagnostic, SourceMap, SourceProvider};

/// How far a [`load`] has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The file being read.
    pub path: &'a str,
    /// The records made so far.
    pub records: usize,
}

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Where an `include` is looked for, in order.
    pub include_dirs: Vec<String>,
    /// Names that `#ifdef` finds defined.
    pub defines: Vec<String>,
    pub cancel: Cancel,
    /// Called for each file, and now and then within a file.
    pub progress: Option<&'a (dyn Fn(Progress<'_>) + Sync)>,
}

/// Reads `roots` in order, as if one file included each. Every file read is added to `sources`.
pub fn load(
    _provider: &dyn SourceProvider,
    _roots: &[impl AsRef<str>],
    _options: &Options<'_>,
    _sources: &mut SourceMap,
) -> Result<Records, Diagnostic> {
    Err(Diagnostic::error(None, "the TableGen evaluator is not built yet"))
}
