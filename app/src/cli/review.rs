//! `review`: one report on a change to a checkout of LLVM.

use std::path::Path;

use isel_engine::patterns::LoadOptions;
use isel_engine::source::Cancel;

use super::diff::{Report, status};
use super::progress::with_load_progress;
use super::{Failure, Outcome};
use crate::sets::{self, Checkout};

#[derive(clap::Args)]
pub struct Args {
    /// Without HEAD, the work tree. Without BASE, where the history parts from the main branch
    #[arg(value_name = "BASE[...HEAD]")]
    range: Option<String>,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Outcome {
    let checkout = Checkout::find(Path::new(".")).map_err(Failure::new)?;
    let range = checkout.range(args.range.as_deref()).map_err(Failure::new)?;
    let review = with_load_progress(|progress| {
        let mut options = LoadOptions::default();
        options.progress = Some(progress);
        checkout.review(&range, &|name| sets::load_with(name, &options), &Cancel::default())
    })?;
    let [old, new] = &range.labels;
    args.report.write(|format, in_full| review.render(format, old, new, in_full))?;
    Ok(status(review.verdict()))
}
