use std::path::PathBuf;

use isel_engine::prove::Outcome as StepOutcome;
use isel_engine::report::Job;
use isel_engine::sim::{Checker, Proof, Verdict, VerifyOptions};
use isel_engine::source::{Cancel, Diagnostic, SourceMap};
use rayon::prelude::*;

use super::input::{IrArgs, conclude};
use super::progress::spinner;
use super::{Failure, Outcome, Output, Status};
use crate::files;
use crate::solver::SolverArgs;

/// Finding the step to blame compiles and simulates a function many times.
const MAX_TRACED: usize = 3;

const INCOMPLETE: &str =
    "undecided: the results differ, but the assembly lacks what was refused in the module";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    /// Chooses the random inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many launches to try for each function
    #[arg(long, value_name = "N", default_value_t = VerifyOptions::default().launches as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    launches: u32,
    /// Prove each function without loops for all inputs, or find one that breaks it
    #[arg(long)]
    prove: bool,
    /// Prove each rewrite of the DAG instead of the output
    #[arg(long, conflicts_with_all = ["asm", "prove"])]
    prove_steps: bool,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    output: Output,
}

/// The IR and the assembly that `run` and `verify` compare.
#[derive(clap::Args)]
pub struct SubjectArgs {
    #[command(flatten)]
    pub input: IrArgs,
    /// Check this assembly, from any compiler, instead of our own
    #[arg(long, value_name = "FILE")]
    asm: Option<PathBuf>,
}

pub struct Subject {
    pub job: Job,
    pub checker: Checker,
    pub sources: SourceMap,
    /// How compiling went. Its errors have been reported.
    pub compiled: Status,
    /// Whether our assembly lacks something outside its functions, such as a refused variable.
    is_incomplete: bool,
}

impl SubjectArgs {
    pub fn load(&self) -> Result<Subject, Failure> {
        let job = self.input.job_to_assembly()?;
        let (document, mut compiled) = (job.document(), Status::Yes);
        let mut is_incomplete = false;
        let errors: Vec<_> = job.input_diagnostics().cloned().collect();
        if errors.iter().any(Diagnostic::is_error) {
            return Err(Failure::diagnostics(&errors, document.source_map()));
        }
        let (checker, sources) = match &self.asm {
            Some(path) => {
                let name = files::display_path(path);
                let text = files::read_text(path)
                    .map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
                read_both(&job, &name, &text)?
            }
            None => {
                let compilation = job.compile_output(&Cancel::default());
                compiled = conclude(&compilation)?;
                is_incomplete = compilation.module_errors().iter().any(Diagnostic::is_error);
                let whole = job.with_callees().map(|job| job.compile_output(&Cancel::default()));
                read_both(&job, "<output>", whole.as_ref().unwrap_or(&compilation).assembly())?
            }
        };
        Ok(Subject { job, checker, sources, compiled, is_incomplete })
    }
}

/// A checker for the job's IR and `assembly`, with the files that its results refer to.
pub fn read_both(job: &Job, name: &str, assembly: &str) -> Result<(Checker, SourceMap), Failure> {
    let mut sources = SourceMap::default();
    let ir = sources.add(job.document().path(), job.document().text());
    let assembly = sources.add(name, assembly);
    let machine = job.machine();
    match Checker::new(&sources, ir, assembly, &machine) {
        Ok(checker) => Ok((checker, sources)),
        Err(errors) => Err(Failure::diagnostics(&errors, &sources)),
    }
}

fn prove_steps(args: &Args) -> Outcome {
    let job = args.subject.input.job()?;
    let options = args.solver.options().map_err(Failure::new)?;
    let progress = spinner("proving");
    let compilation = job.compile(&options.cancel);
    let steps = compilation.prove_steps(usize::MAX, &options);
    drop(progress);
    let (mut text, mut refuted, mut undecided) = (String::new(), 0, 0);
    for step in &steps {
        let (count, answer) = match &step.outcome {
            StepOutcome::Proved => continue,
            StepOutcome::Refuted(found) => (&mut refuted, format!("refuted: {found}")),
            StepOutcome::Undecided(why) => (&mut undecided, format!("undecided: {why}")),
        };
        *count += 1;
        text += &format!("@{}: {}: {answer}\n", step.function, step.rule);
    }
    args.output.write(format!(
        "{text}{} proved, {refuted} refuted, {undecided} undecided\n",
        steps.len() - refuted - undecided
    ))?;
    Ok(match conclude(&compilation)? {
        Status::Yes if refuted > 0 => Status::No,
        Status::Yes if undecided > 0 => Status::Undecided,
        status => status,
    })
}

pub fn run(args: Args) -> Outcome {
    if args.prove_steps {
        return prove_steps(&args);
    }
    let Subject { job, checker, sources, compiled, is_incomplete } = args.subject.load()?;
    let mut options = VerifyOptions::default();
    (options.seed, options.launches) = (args.seed, args.launches as usize);
    let functions = job.function().map_or_else(|| checker.functions(), |name| vec![name]);
    let proving = args.prove.then(|| args.solver.options()).transpose().map_err(Failure::new)?;
    let check = |name: &&str| match &proving {
        Some(options) => describe_proof(&checker.prove(name, options), &sources),
        None => {
            let verdict = checker.verify(name, &options);
            let status = match verdict {
                Verdict::Passed { .. } => Status::Yes,
                Verdict::Mismatch(_) => Status::No,
                _ => Status::Undecided,
            };
            (status, describe(&verdict, &sources))
        }
    };
    let progress = spinner(if args.prove { "proving" } else { "verifying" });
    let mut answers: Vec<_> = functions.par_iter().map(check).collect();
    drop(progress);
    for answer in &mut answers {
        if is_incomplete && answer.0 == Status::No {
            *answer = (Status::Undecided, INCOMPLETE.to_owned());
        }
    }

    let (mut text, mut traced) = (String::new(), 0);
    for (name, (status, answer)) in functions.iter().zip(&answers) {
        text += &format!("@{name}: {answer}\n");
        if *status == Status::No && args.subject.asm.is_none() && !args.prove && traced < MAX_TRACED
        {
            let blame = job.blame(name, &options).map(|it| it.to_string()).unwrap_or_default();
            text.extend(blame.lines().map(|line| format!("    {line}\n")));
            traced += 1;
        }
    }
    let count = |status| answers.iter().filter(|(own, _)| *own == status).count();
    let (right, wrong, undecided) =
        (count(Status::Yes), count(Status::No), count(Status::Undecided));
    if args.prove && right > 0 {
        text += &format!("The proofs assume that {}.\n", Proof::ASSUMPTIONS);
    }
    let (yes, no) = if args.prove { ("proved", "refuted") } else { ("passed", "mismatched") };
    text += &format!("{right} {yes}");
    for (count, word) in [(wrong, no), (undecided, "undecided")] {
        if count > 0 {
            text += &format!(", {count} {word}");
        }
    }
    args.output.write(text + "\n")?;
    Ok(match compiled {
        Status::Yes if wrong > 0 => Status::No,
        Status::Yes if undecided > 0 => Status::Undecided,
        status => status,
    })
}

fn describe_proof(proof: &Proof, sources: &SourceMap) -> (Status, String) {
    match proof {
        Proof::Proved { by_definition, .. } if by_definition.is_empty() => {
            (Status::Yes, "proved".to_owned())
        }
        Proof::Proved { by_definition, .. } => (
            Status::Yes,
            format!("proved, but only the spelling is checked of {}", by_definition.join(" and ")),
        ),
        Proof::Refuted(found) => (Status::No, with_details("refuted", found, sources)),
        Proof::Undecided(reason) => (Status::Undecided, with_details("undecided", reason, sources)),
        _ => (Status::Undecided, "undecided".to_owned()),
    }
}

/// The verdict on one line, followed by its place and its counterexample.
pub fn describe(verdict: &Verdict, sources: &SourceMap) -> String {
    match *verdict {
        Verdict::Mismatch(ref found) => with_details("mismatch", found, sources),
        Verdict::Undecided(ref reason) => with_details("undecided", reason, sources),
        Verdict::Passed { tested, discarded, compared, uncompared, has_opaque_product, .. } => {
            let mut text =
                format!("passed, tested on {tested} input{}", if tested == 1 { "" } else { "s" });
            if discarded > 0 {
                text += &format!(" ({discarded} discarded)");
            }
            if uncompared > 0 {
                text += &format!(
                    "; {uncompared} of {} values were not compared, as the IR leaves them open",
                    compared + uncompared
                );
            }
            if has_opaque_product {
                text += "; a matrix product stands as an opaque function of its operands";
            }
            text
        }
        _ => "undecided".to_owned(),
    }
}

fn with_details(word: &str, diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let place = diagnostic.span.map(|span| {
        let quoted = sources.text(span).lines().next().unwrap_or_default();
        format!(
            "at {}: {}",
            sources.location(span),
            quoted.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    });
    let details = place.into_iter().chain(diagnostic.notes.iter().map(|note| note.message.clone()));
    details
        .fold(format!("{word}: {}", diagnostic.message), |text, line| format!("{text}\n    {line}"))
}
