//! `diff`: is this change to a pattern set really no functional change?

use std::path::PathBuf;

use isel_engine::report::Document;
use isel_engine::review::{self, Verdict};
use isel_engine::source::Cancel;

use super::{Failure, Outcome, Output, Status, corpus, load_set, spinner};
use crate::sets;

#[derive(clap::Args)]
pub struct Args {
    /// A bundled set, a .ron manifest or the root .td file of an LLVM target; FILE@REV reads git
    old: String,
    /// The revision to compare it with, in any of the same forms
    new: String,
    /// Also compile this file, or the .ll files in this folder, under both revisions
    #[arg(long, value_name = "PATH", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// Compile the samples and the corpus only for these CPUs; the verdict still covers all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cpus: Vec<String>,
    #[command(flatten)]
    report: Report,
}

/// How a review is written.
#[derive(clap::Args)]
pub struct Report {
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// List every change, not just the first few of each edit
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Html,
    Json,
}

pub fn run(mut args: Args) -> Outcome {
    (args.old, args.new) =
        (sets::as_known_to(&args.old, &args.new), sets::as_known_to(&args.new, &args.old));
    let mut documents = corpus::read(&args.corpus)?;
    let (old, new) = (load_set(&args.old)?, load_set(&args.new)?);
    let (cancel, progress) = (Cancel::default(), spinner("comparing patterns"));
    let mut review = sets::compare([&args.old, &args.new], &[old, new.clone()], &cancel)?;

    progress.set_message("looking for witnesses");
    review.find_witnesses(&cancel);
    progress.set_message("compiling under both revisions");
    // A checkout has tests of its own, which `review` runs.
    if !new.is_upstream() {
        let samples = isel_samples::all().filter(|sample| sample.family == new.family().name());
        let path = |it: &isel_samples::Sample| format!("samples/{}/{}.ll", it.family, it.name);
        documents.extend(samples.map(|it| Document::parse(&path(&it), it.text)));
    }
    if !documents.is_empty() {
        review.measure_effects(&documents, &args.cpus, &cancel)?;
    }
    drop(progress);

    args.report.write(|format, in_full| review.render(format, &args.old, &args.new, in_full))?;
    Ok(status(review.verdict))
}

impl Report {
    /// `render` is given the format, and whether to list everything.
    pub fn write(&self, render: impl Fn(review::Format, bool) -> String) -> Result<(), Failure> {
        let format = match self.format {
            Format::Text => review::Format::Text,
            Format::Markdown => review::Format::Markdown,
            Format::Html => review::Format::Html,
            Format::Json => review::Format::Json,
        };
        self.output.write(render(format, self.all))
    }
}

pub fn status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::NoFunctionalChange => Status::Yes,
        Verdict::Differs => Status::No,
        _ => Status::Undecided,
    }
}
