//! `coverage`: lists the patterns that a corpus never selects.

use std::path::PathBuf;

use isel_engine::review;
use isel_engine::source::Cancel;

use super::outcome::to_stderr;
use super::{Failure, Outcome, Output, Status, corpus, load_set, spinner};

#[derive(clap::Args)]
pub struct Args {
    /// A bundled set or a .ron manifest; FILE@REV reads git
    set: String,
    /// IR files, or folders to search for .ll files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Compile for these CPUs, not for all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cpus: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let (set, documents) = (load_set(&args.set)?, corpus::read(&args.paths)?);
    let progress = spinner("compiling");
    let coverage = review::coverage(&set, &documents, &args.cpus, &Cancel::default())?;
    drop(progress);
    for (path, why) in &coverage.skipped {
        to_stderr(&format!("note: {path} is skipped: {why}"));
    }
    if coverage.files == 0 {
        return Err(Failure::new(format!("none of the files compiles for {}", set.family())));
    }
    args.output.stream(|out| {
        for unused in &coverage.unused {
            writeln!(out, "{}: {}", unused.location, unused.text)?;
        }
        let (all, never) = (coverage.patterns, coverage.unused.len());
        writeln!(out, "{never} of {all} patterns are never selected.")
    })?;
    Ok(Status::Yes)
}
