//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

use isel_engine::patterns::LoadError;
use isel_engine::source::{Diagnostic, SourceMap};

pub type Outcome = Result<Status, Failure>;

/// The answer of a command that could do its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Yes = 0,
    /// Cannot select, revisions differ, results mismatch.
    No = 1,
    Undecided = 3,
    /// The engine panicked on some function. Rust gives an uncaught panic the same status.
    Bug = 101,
}

/// Bad usage or unreadable input: exit status 2. It holds the text for standard error.
#[derive(Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    pub fn diagnostics(diagnostics: &[Diagnostic], sources: &SourceMap) -> Self {
        Self(render(diagnostics, sources))
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::diagnostics(&error.diagnostics, &error.sources)
    }
}

/// Past this many, further messages are mostly echoes of the first.
const MAX_SHOWN: usize = 50;

fn render(diagnostics: &[Diagnostic], sources: &SourceMap) -> String {
    let shown = diagnostics.iter().take(MAX_SHOWN).map(|diagnostic| diagnostic.render(sources));
    let hidden = diagnostics.len().saturating_sub(MAX_SHOWN);
    let rest = (hidden > 0).then(|| format!("note: {hidden} more messages are not shown"));
    shown.chain(rest).collect::<Vec<_>>().join("\n\n")
}

/// Prints diagnostics that do not end the command.
pub fn report(diagnostics: &[Diagnostic], sources: &SourceMap) {
    if !diagnostics.is_empty() {
        to_stderr(&render(diagnostics, sources));
    }
}

/// Unlike `eprintln!`, this does not panic on a closed pipe.
pub fn to_stderr(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

pub fn finish(outcome: Outcome) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(status) => status as u8,
        Err(Failure(text)) => {
            to_stderr(&text);
            2
        }
    })
}
