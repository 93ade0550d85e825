//! `tablegen`: evaluates a TableGen file and prints its records.

use std::path::PathBuf;

use isel_engine::source::SourceMap;
use isel_engine::tablegen::{self, Options};

use super::outcome::report;
use super::progress::with_load_progress;
use super::{Failure, Outcome, Output, Status};
use crate::files::{disk, display_path, read_text};

#[derive(clap::Args)]
pub struct Args {
    /// A .td file, or - for standard input
    file: PathBuf,
    /// Look for included files in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a name for #ifdef
    #[arg(short = 'D', value_name = "NAME")]
    defines: Vec<String>,
    /// Print JSON, as llvm-tblgen --dump-json does
    #[arg(long)]
    dump_json: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let root = display_path(&args.file);
    let provider = |path: &str| if path == root { read_text(&args.file) } else { disk(path) };
    let mut sources = SourceMap::default();
    let records = with_load_progress(|progress| {
        let mut options = Options::default();
        options.include_dirs = args.include_dirs.iter().map(|dir| display_path(dir)).collect();
        options.defines = args.defines;
        options.progress = Some(progress);
        tablegen::load(&provider, &[&root], &options, &mut sources)
    });
    let records = records.map_err(|error| Failure::diagnostics(&[error], &sources))?;
    report(records.notes(), &sources);
    args.output.stream(|out| match args.dump_json {
        true => records.write_json(&sources, out),
        false => records.write_text(out),
    })?;
    Ok(Status::Yes)
}
