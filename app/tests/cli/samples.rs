use isel_engine::report::Document;
use rayon::prelude::*;

use crate::support::{assembler_error, run};

/// Calls `check` with the text and flags of each `RUN` line of each sample, and collects complaints.
fn check_samples(check: impl Fn(&str, &[String]) -> Option<String> + Sync) {
    let mut cases = Vec::new();
    for sample in isel_samples::all() {
        let lines = Document::parse(sample.name, sample.text).run_lines();
        assert!(!lines.is_empty(), "{}/{} has no RUN line", sample.family, sample.name);
        cases.extend(lines.into_iter().map(|flags| (sample, flags)));
    }
    assert!(!cases.is_empty());
    let complaints = cases.par_iter().filter_map(|(sample, flags)| {
        let complaint = check(sample.text, &flags.arguments())?;
        Some(format!("{}/{} {flags}:\n{complaint}", sample.family, sample.name))
    });
    let complaints: Vec<String> = complaints.collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn run_on(command: &[&str], flags: &[String], text: &str) -> crate::support::Run {
    run(&[command, &flags.iter().map(String::as_str).collect::<Vec<_>>()].concat(), text)
}

#[test]
fn every_sample_compiles_for_each_run_line() {
    check_samples(|text, flags| {
        let run = run_on(&["compile", "-"], flags, text);
        (run.status != 0).then_some(run.stderr)
    });
}

/// The annotated listing is the assembly with comments, so this covers both.
#[test]
#[ignore = "needs llvm-22 and ptxas"]
fn every_sample_assembles_with_its_annotations() {
    check_samples(|text, flags| {
        let listing = run_on(&["export", "-", "--note=1:é */ \\"], flags, text).output();
        let command = listing.lines().next().unwrap_or_default();
        let chosen = command.split(' ').filter(|word| word.starts_with("-m")).map(str::to_owned);
        assembler_error(&listing, &chosen.collect::<Vec<_>>())
    });
}

#[test]
fn no_sample_has_a_mismatch() {
    check_samples(|text, flags| {
        let run = run_on(&["verify", "-", "--launches=2"], flags, text);
        // Samples of matrix instructions are undecided.
        (!matches!(run.status, 0 | 3)).then(|| run.stdout + &run.stderr)
    });
}
