use std::collections::HashMap;
use std::sync::Arc;

use isel_engine::report::Job;
use isel_engine::report::view::{FunctionView, Summary};
use isel_engine::source::Cancel;

use super::input::{IrArgs, conclude};
use super::{Failure, Format, Outcome, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

/// The functions of a job that compile.
pub struct Summarized {
    pub functions: Vec<(FunctionView, Summary)>,
    pub status: Status,
}

pub fn summarize(job: &Job) -> Result<Summarized, Failure> {
    let cancel = Cancel::default();
    let compilation = Arc::new(job.compile(&cancel));
    let status = conclude(&compilation)?;
    let whole = job.with_callees().map(|job| job.compile_output(&cancel));
    let mut resources: HashMap<_, _> = whole.as_ref().unwrap_or(&compilation).resources().collect();
    let views = (0..).map_while(|index| FunctionView::new(compilation.clone(), index));
    let functions = views.filter_map(|view| {
        let summary = view.summary(resources.remove(view.name.as_str())?);
        Some((view, summary))
    });
    Ok(Summarized { functions: functions.collect(), status })
}

pub fn run(args: Args) -> Outcome {
    #[derive(serde::Serialize)]
    struct Report<'a> {
        functions: Vec<&'a Summary>,
    }
    let Summarized { functions, status } = summarize(&args.input.job()?)?;
    let functions: Vec<_> = functions.iter().map(|(_, summary)| summary).collect();
    args.output.stream(|out| match args.format {
        Format::Text => {
            write!(
                out,
                "{}",
                functions.iter().map(|it| it.to_string()).collect::<Vec<_>>().join("\n")
            )
        }
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, &Report { functions })?;
            writeln!(out)
        }
    })?;
    Ok(status)
}
