mod own;

use std::fmt::Write;
use std::path::PathBuf;

use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::{Failure, Outcome, Output, Status};
use crate::llc;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    /// Compare with this file, not with llc
    other: Option<PathBuf>,
    /// Compare the output for these two CPUs, not with llc
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "cpu")]
    cpus: Vec<String>,
    /// The llc to run, if not the one on PATH
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["other", "cpus"])]
    llc: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

/// A longer line pushes its neighbour to the right.
const MAX_COLUMN: usize = 60;

pub fn run(args: Args) -> Outcome {
    if args.other.is_some() || !args.cpus.is_empty() {
        let (text, status) = own::compare(&args.input, args.other.as_deref(), &args.cpus)?;
        args.output.write(text)?;
        return Ok(status);
    }
    let llc = args.llc.or_else(llc::find);
    let llc = llc.ok_or_else(|| Failure::new("there is no llc on PATH; name one with --llc"))?;
    let compilation = args.input.job_to_assembly()?.compile_output(&Cancel::default());
    let status = conclude(&compilation)?;
    let rows = llc::compare(&llc, &compilation).map_err(Failure::new)?;
    let lengths = rows.iter().filter_map(|row| Some(row.ours.as_ref()?.len()));
    let width = lengths.fold("isel-explorer".len(), usize::max).min(MAX_COLUMN);
    let mut text = format!("{:width$}   {}\n", "isel-explorer", llc.display());
    for row in &rows {
        let mark = match (&row.ours, &row.theirs) {
            _ if row.is_same => ' ',
            (_, None) => '<',
            (None, _) => '>',
            _ => '|',
        };
        let [ours, theirs] =
            [&row.ours, &row.theirs].map(|side| side.as_deref().unwrap_or_default());
        _ = writeln!(text, "{}", format!("{ours:width$} {mark} {theirs}").trim_end());
    }
    args.output.write(text)?;
    Ok(if status == Status::Yes && rows.iter().any(|row| !row.is_same) {
        Status::No
    } else {
        status
    })
}
