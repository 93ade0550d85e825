//! `patterns`: lists what a set's records expand to.

use serde_json::json;

use super::outcome::report;
use super::{Format, Outcome, Output, Status, load_set};

#[derive(clap::Args)]
pub struct Args {
    /// A bundled set, a .ron manifest or the root .td file of an LLVM target; FILE@REV reads git
    set: String,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let set = load_set(&args.set)?;
    report(set.unread_patterns(), set.source_map());
    let patterns = set.listing();
    args.output.stream(|out| match args.format {
        Format::Json => writeln!(out, "{:#}", json!({ "patterns": patterns })),
        Format::Text => patterns.iter().try_for_each(|pattern| {
            write!(out, "{}: complexity {}", pattern.location, pattern.complexity)?;
            if !pattern.predicates.is_empty() {
                write!(out, ", requires {}", pattern.predicates.join(", "))?;
            }
            writeln!(out, "\n    {}", pattern.readable)
        }),
    })?;
    // The process is about to end, and freeing a large set takes a while.
    std::mem::forget((set, patterns));
    Ok(Status::Yes)
}
