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

const LAUNCHES: usize = 4;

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
    #[command(flatten)]
    output: Output,
}

enum Finding {
    Undecided,
    NotCompiled(String),
    Mismatch(String),
}

struct Target {
    flags: TargetFlags,
    set: Arc<PatternSet>,
}

impl Target {
    fn test(&self, text: &str) -> Result<Option<Finding>, Failure> {
        let job = Job::with_set(Document::parse("random.ll", text), &self.flags, self.set.clone())?;
        let compilation = job.compile_output(&Cancel::default());
        if let Some(error) = compilation.diagnostics().into_iter().find(|found| found.is_error()) {
            return Ok(Some(Finding::NotCompiled(error.message)));
        }
        let (checker, sources) = read_both(&job, "<output>", compilation.assembly())?;
        let mut options = VerifyOptions::default();
        options.launches = LAUNCHES;
        Ok(match checker.verify(RandomProgram::KERNEL, &options) {
            Verdict::Passed { .. } => None,
            verdict @ Verdict::Mismatch(_) => Some(Finding::Mismatch(describe(&verdict, &sources))),
            _ => Some(Finding::Undecided),
        })
    }
}

pub fn run(args: Args) -> Outcome {
    let (empty, flags) = (Document::parse("random.ll", ""), args.target.flags());
    let job = match args.patterns.as_deref().map(load_set).transpose()? {
        Some(set) => Job::with_set(empty, &flags, set)?,
        None => Job::new(empty, &flags, &|family| sets::load(family.name()))?,
    };
    let target = Target { flags: job.flags(), set: job.pattern_set().clone() };
    let program = |seed| RandomProgram::new(job.triple(), seed);
    let progress = spinner("testing random programs");
    let seeds = (0..args.programs).into_par_iter().map(|n| u64::from(args.seed) + u64::from(n));
    let tested =
        seeds.map(|seed| Ok(target.test(&program(seed).text())?.map(|finding| (seed, finding))));
    let findings: Vec<_> = tested.filter_map(Result::transpose).collect::<Result<_, Failure>>()?;

    let (mut text, mut failed) = (String::new(), 0);
    for (seed, finding) in &findings {
        let (Finding::NotCompiled(message) | Finding::Mismatch(message)) = finding else {
            continue;
        };
        text += &format!("; seed {seed}: {}\n", message.lines().next().unwrap_or_default());
        failed += 1;
        if failed <= args.reduce {
            let kind = std::mem::discriminant(finding);
            let mut reduced = program(*seed);
            reduced.reduce(&|text| matches!(target.test(text), Ok(Some(found)) if std::mem::discriminant(&found) == kind));
            text += &reduced.text();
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
