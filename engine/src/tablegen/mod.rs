//! The TableGen language: text to records.

mod eval;
mod json;
mod limits;
mod operator;
mod parse;
mod print;
mod records;
mod store;
mod term;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub use records::Records;
pub(crate) use records::{Class, Record};
pub(crate) use store::{RecordId, Step, StepKind};
pub(crate) use value::{Bits, Dag, Value};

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
    /// Where an `include` is looked for first, in order. Next come the folder of the file that has
    /// it, and the path as written.
    pub include_dirs: Vec<String>,
    /// Names that `#ifdef` finds defined.
    pub defines: Vec<String>,
    pub cancel: Cancel,
    /// Called for each file, and now and then within a file.
    pub progress: Option<&'a (dyn Fn(Progress<'_>) + Sync)>,
}

/// Reads `roots` in order, as if one file included each. Every file read is added to `sources`.
pub fn load(
    provider: &dyn SourceProvider,
    roots: &[impl AsRef<str>],
    options: &Options<'_>,
    sources: &mut SourceMap,
) -> Result<Records, Diagnostic> {
    let roots: Vec<&str> = roots.iter().map(AsRef::as_ref).collect();
    // Evaluation recurses, so it gets a stack that is known to hold what the limits allow.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn_scoped(scope, || parse::parse(provider, &roots, options, sources))
            .map_err(|why| Diagnostic::error(None, format!("cannot start a thread: {why}")))?;
        let result = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        result.map_err(|error| *error)
    })
}
