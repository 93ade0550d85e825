use isel_engine::sim::{Returned, Traced, Verdict};
use isel_engine::source::Diagnostic;

use super::outcome::to_stderr;
use super::verify::{Subject, SubjectArgs, describe};
use super::{Failure, Outcome, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    /// One for each parameter: a decimal or 0x number, `lane`, or a list with commas
    ///
    /// For a pointer, give the contents of its buffer: zeros, small, edge, ordinary or random. The
    /// arguments for all pointers may be left out.
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
    /// The lane whose values to print
    #[arg(long, value_name = "N", default_value_t = 0)]
    lane: usize,
    /// Also print the value of each IR instruction and each register
    #[arg(long)]
    trace: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Outcome {
    let Subject { job, checker, sources, compiled, .. } = args.subject.load()?;
    if compiled != Status::Yes {
        return Ok(compiled);
    }
    let functions = checker.functions();
    let function = match (job.function(), functions.as_slice()) {
        (Some(name), _) | (None, &[name]) => name,
        _ => return Err(Failure::new("name the function to run with --function")),
    };
    let arguments: Vec<_> = args.arguments.iter().map(String::as_str).collect();
    let run = checker
        .run(function, &arguments)
        .map_err(|error| Failure::diagnostics(&[error], &sources))?;
    if args.lane >= run.lane_count.max(1) {
        return Err(Failure::new(format!("there are only {} lanes", run.lane_count)));
    }
    let [ir, machine]: [Option<&Returned>; 2] =
        [&run.ir_results, &run.machine_results].map(|lanes| lanes.get(args.lane)?.as_ref());
    let status = match &run.verdict {
        Verdict::Undecided(why) if why.exceeds_limit => {
            let error = Diagnostic::error(why.span, &why.message);
            return Err(Failure::diagnostics(&[error], &sources));
        }
        Verdict::Passed { .. } => Status::Yes,
        Verdict::Mismatch(_) => Status::No,
        _ => Status::Undecided,
    };
    let verdict = if status == Status::Yes {
        "both sides agree".to_owned()
    } else {
        describe(&run.verdict, &sources)
    };
    if args.format == Format::Json {
        let bits = |result: Option<&Returned>| result.map(|result| result.bits.clone());
        args.output.write(format!(
            "{}\n",
            serde_json::json!({ "ir": bits(ir), "machine": bits(machine) })
        ))?;
        if status != Status::Yes {
            to_stderr(&verdict);
        }
        return Ok(status);
    }
    let traced = |traced: &Traced| {
        let value = traced.lanes.get(args.lane)?.as_ref()?;
        Some(format!("{}: {} = {value}", sources.location(traced.span), traced.name))
    };
    let mut lines: Vec<_> =
        run.values.iter().chain(&run.registers).filter(|_| args.trace).filter_map(traced).collect();
    lines.extend(ir.map(|result| format!("ir:      {}", result.text)));
    lines.extend(machine.map(|result| format!("machine: {}", result.text)));
    lines.push(verdict);
    args.output.write(lines.join("\n") + "\n")?;
    Ok(status)
}
