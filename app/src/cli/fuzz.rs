use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use isel_engine::patterns::PatternSet;
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::sim::{RandomProgram, Verdict, VerifyOptions};
use isel_engine::source::Cancel;
use rayon::prelude::*;

use super::input::TargetArgs;
use super::progress::spinner;
use super::verify::{describe, read_both};
use super::{Failure, Outcome, Output, Status, load_set};
use crate::sets;

/// One program in so many is launched as whole waves, three times. The others get one launch of a
/// few threads, which costs a thirtieth.
const THOROUGH_SHARE: u64 = 17;
const FEW_THREADS: u32 = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// A bundled set or revision, or a .ron manifest
    #[arg(long, value_name = "SET")]
    patterns: Option<String>,
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 100)]
    programs: u32,
    /// The seed of the first program; the others count on from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// How many of the failing programs to reduce and print
    #[arg(long, value_name = "N", default_value_t = 1)]
    reduce: usize,
    /// Generate C and have clang make the IR, at -O0 to -O3 in turn
    #[arg(long)]
    clang: bool,
    /// Print the programs' IR instead of testing them
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    output: Output,
}

enum Finding {
    Undecided(String),
    NotCompiled(String),
    Mismatch(String),
}

impl Finding {
    fn is_like(&self, other: &Finding) -> bool {
        match (self, other) {
            (Self::NotCompiled(own), Self::NotCompiled(other)) => own == other,
            (Self::Mismatch(_), Self::Mismatch(_)) => true,
            _ => false,
        }
    }
}

struct Tester {
    flags: TargetFlags,
    set: Arc<PatternSet>,
    triple: String,
    uses_clang: bool,
}

impl Tester {
    fn program(&self, seed: u64) -> RandomProgram {
        if self.uses_clang {
            RandomProgram::in_c(seed)
        } else {
            RandomProgram::new(&self.triple, seed)
        }
    }

    /// The IR for the text of a program. That of a program in C starts with the C, as comments.
    fn ir(&self, text: &str, seed: u64) -> Result<String, Failure> {
        if !self.uses_clang {
            return Ok(text.to_owned());
        }
        let level = format!("-O{}", seed % 4);
        let ir = clang(text, &[&format!("--target={}", self.triple), &level])
            .map_err(|error| Failure::new(format!("cannot run clang: {error}")))?;
        let source: String = text.lines().map(|line| format!("; {line}\n")).collect();
        Ok(format!("; clang {level}\n{source}{ir}"))
    }

    fn test(&self, text: &str, seed: u64) -> Result<Option<Finding>, Failure> {
        let document = Document::parse("random.ll", &self.ir(text, seed)?);
        let job = Job::with_set(document, &self.flags, self.set.clone())?;
        let compilation = job.compile_output(&Cancel::default());
        if let Some(error) = compilation.diagnostics().into_iter().find(|found| found.is_error()) {
            // The programs are the same for every CPU, and PTX before sm_70 lacks some orderings.
            let is_too_new = error.message.ends_with("ordering needs sm_70");
            return Ok(Some(if is_too_new {
                Finding::Undecided(error.message)
            } else {
                Finding::NotCompiled(error.message)
            }));
        }
        let (checker, sources) = read_both(&job, "<output>", compilation.assembly())?;
        let (mut options, mut finding) = (VerifyOptions::default(), None);
        let is_thorough = seed.is_multiple_of(THOROUGH_SHARE);
        options.threads = (!is_thorough).then_some(FEW_THREADS);
        for function in checker.functions() {
            let is_kernel = function == RandomProgram::KERNEL;
            options.launches = if is_kernel && is_thorough { 3 } else { 1 };
            match checker.verify(function, &options) {
                verdict @ Verdict::Mismatch(_) => {
                    return Ok(Some(Finding::Mismatch(describe(&verdict, &sources))));
                }
                Verdict::Undecided(why) if is_kernel => {
                    finding = Some(Finding::Undecided(why.message))
                }
                _ => {}
            }
        }
        Ok(finding)
    }

    fn reduced(&self, seed: u64, finding: &Finding) -> Result<String, Failure> {
        let mut program = self.program(seed);
        program.reduce(
            &|text| matches!(self.test(text, seed), Ok(Some(found)) if found.is_like(finding)),
        );
        self.ir(&program.text(), seed)
    }
}

fn clang(source: &str, flags: &[&str]) -> std::io::Result<String> {
    let start = |program: &str| {
        Command::new(program)
            .args(["-xc", "-S", "-emit-llvm", "-nogpulib", "-w", "-", "-o", "-"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
    };
    let mut child = start("clang-22").or_else(|_| start("clang"))?;
    child.stdin.take().expect("it is piped").write_all(source.as_bytes())?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn run(args: Args) -> Outcome {
    let (empty, flags) = (Document::parse("random.ll", ""), args.target.flags());
    let job = match args.patterns.as_deref().map(load_set).transpose()? {
        Some(set) => Job::with_set(empty, &flags, set)?,
        None => Job::new(empty, &flags, &|family| sets::load(family.name()))?,
    };
    if args.clang && job.triple().starts_with("r600") {
        return Err(Failure::new("--clang needs NVPTX or GCN: R600 has no generic pointers for C"));
    }
    let tester = Tester {
        flags: job.flags(),
        set: job.pattern_set().clone(),
        triple: job.triple().to_owned(),
        uses_clang: args.clang,
    };
    let seeds = (0..args.programs).into_par_iter().map(|n| u64::from(args.seed) + u64::from(n));
    if args.print {
        let programs = seeds.map(|seed| tester.ir(&tester.program(seed).text(), seed));
        args.output.write(programs.collect::<Result<String, _>>()?)?;
        return Ok(Status::Yes);
    }
    let progress = spinner("testing random programs");
    let tested = seeds.map(|seed| {
        Ok(tester.test(&tester.program(seed).text(), seed)?.map(|finding| (seed, finding)))
    });
    let findings: Vec<_> = tested.filter_map(Result::transpose).collect::<Result<_, Failure>>()?;

    let (mut text, mut failed) = (String::new(), 0);
    for (seed, finding) in &findings {
        let message = match finding {
            Finding::NotCompiled(message) | Finding::Mismatch(message) => message,
            Finding::Undecided(why) => {
                text += &format!("; seed {seed} is undecided: {why}\n");
                continue;
            }
        };
        text += &format!("; seed {seed}: {}\n", message.lines().next().unwrap_or_default());
        failed += 1;
        if failed <= args.reduce {
            text += &tester.reduced(*seed, finding)?;
        }
    }
    drop(progress);
    let (passed, undecided) = (args.programs as usize - findings.len(), findings.len() - failed);
    args.output
        .write(format!("{text}; {passed} passed, {failed} failed, {undecided} undecided\n"))?;
    Ok(match (failed, passed) {
        (1.., _) => Status::No,
        (0, 0) => Status::Undecided,
        _ => Status::Yes,
    })
}
