//! The TableGen language: text to records.

mod eval;
mod json;
mod limits;
mod names;
mod operator;
mod parse;
mod print;
mod reach;
mod records;
mod store;
mod term;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub(crate) use parse::revise::{Changes, Outline};
pub use records::Records;
pub(crate) use records::{Class, Record};
pub(crate) use store::{RecordId, Step, StepKind};
pub(crate) use value::{Bits, Dag, Value};

use crate::source::{Cancel, Diagnostic, SourceMap, SourceProvider, Splice};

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
    load_outlined(provider, roots, options, sources, false).map(|(records, _)| records)
}

/// If `is_outlined`, the outline lets the records follow an edit.
pub(crate) fn load_outlined(
    provider: &dyn SourceProvider,
    roots: &[impl AsRef<str>],
    options: &Options<'_>,
    sources: &mut SourceMap,
    is_outlined: bool,
) -> Result<(Records, Outline), Diagnostic> {
    let roots: Vec<&str> = roots.iter().map(AsRef::as_ref).collect();
    on_deep_stack(|| parse::parse(provider, &roots, options, sources, is_outlined))?
        .map_err(|error| *error)
}

/// Makes `records` what a fresh load of `sources` would give, if that takes only a few statements.
/// Gives what has changed, and the records that this reaches through their fields.
pub(crate) fn revise(
    records: &mut Records,
    outline: &mut Outline,
    splice: Splice,
    options: &Options<'_>,
    sources: &mut SourceMap,
) -> Option<(Changes, Vec<RecordId>)> {
    let work = || {
        let changes = outline.revise(records, splice, options, sources)?;
        let reached = records.reached_by(&changes.records);
        Some((changes, reached))
    };
    on_deep_stack(work).ok()?
}

/// Evaluation recurses, so it gets a stack that is known to hold what the limits allow.
fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Diagnostic> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn_scoped(scope, work)
            .map_err(|why| Diagnostic::error(None, format!("cannot start a thread: {why}")))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
