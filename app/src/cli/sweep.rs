use isel_engine::source::{Cancel, Diagnostic};

use super::input::IrArgs;
use super::{Failure, Outcome, Output, Status, spinner};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: IrArgs,
    /// Only these CPUs, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cpus: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let cpus: Vec<String> =
        args.cpus.iter().map(|cpu| cpu.trim().to_owned()).filter(|cpu| !cpu.is_empty()).collect();
    let job = args.input.job_across(cpus.first())?;
    let errors: Vec<_> = job.input_diagnostics().cloned().collect();
    if errors.iter().any(Diagnostic::is_error) {
        return Err(Failure::diagnostics(&errors, job.document().source_map()));
    }
    let progress = spinner("compiling for each CPU");
    let sweep = job.sweep(&cpus, &Cancel::default())?;
    drop(progress);
    args.output.write(sweep.to_string())?;
    // That old CPUs cannot do everything is what a sweep is there to show.
    Ok(if sweep.bands.iter().all(|band| band.has_errors) { Status::No } else { Status::Yes })
}
