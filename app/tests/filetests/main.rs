//! The safety net under the compiler: the `.ll` files in `../files`. `docs/testing.md` has their form.

mod agreement;
#[path = "../common/assembler.rs"]
mod assembler;
mod case;
mod directives;
mod lint;
mod listing;
mod questions;
mod ratchet;

use std::collections::BTreeSet;
use std::fs;

use isel_engine::patterns::Family;
use isel_engine::prove::Outcome;
use isel_engine::report;
use isel_engine::sim::{ProveOptions, Verdict};
use rayon::prelude::*;

use assembler::assembler_error;
use case::{FILES, SAMPLES, TestFile};

#[track_caller]
fn assert_none(complaints: Vec<String>) {
    assert!(complaints.is_empty(), "\n{}\n", complaints.join("\n"));
}

/// The same switch regenerates insta's snapshots, so one command does all.
fn is_updating() -> bool {
    std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always")
}

#[test]
fn output_is_as_recorded() {
    let compare = |file: &TestFile| {
        let path = case::folder().join(&file.name).with_extension("out");
        let (old, new) = (fs::read_to_string(&path).unwrap_or_default(), listing::record(file));
        if old.replace("\r\n", "\n") == new {
            return None;
        }
        if is_updating() {
            fs::write(&path, new).unwrap();
            return None;
        }
        let diff = similar::TextDiff::from_lines(&old, &new);
        let diff = diff.unified_diff().header(&file.name, "now").to_string();
        Some(diff.lines().take(60).collect::<Vec<_>>().join("\n"))
    };
    assert_none(FILES.iter().filter_map(compare).collect());
}

#[test]
fn directives_hold() {
    assert_none(FILES.iter().flat_map(directives::check).collect());
}

#[test]
fn every_rule_and_pass_fires() {
    if case::filter().is_some() {
        return;
    }
    let mut fired = BTreeSet::new();
    for run in FILES.iter().flat_map(|file| &file.runs) {
        let rules = report::rules(run.job().family());
        for action in run.compilation.trace().iter().filter(|action| !action.is_pattern) {
            let is_pass = action.subject.is_empty();
            let mut named = rules.iter().filter(|rule| rule.name == action.name);
            let rule = named.find(|rule| !is_pass || rule.kind == action.stage);
            // A rule that targets share has one name and one reason, and needs only one test.
            fired.extend(rule.map(|rule| (rule.name, rule.why)));
        }
    }
    let mut idle = Vec::new();
    for family in Family::ALL {
        for rule in report::rules(family) {
            if fired.insert((rule.name, rule.why)) {
                idle.push(format!(
                    "{} {} `{}` fires in no file test",
                    family.name(),
                    rule.kind,
                    rule.name
                ));
            }
        }
    }
    assert_none(idle);
}

#[test]
fn output_computes_what_the_ir_says() {
    let runs: Vec<_> = FILES.iter().chain(&*SAMPLES).flat_map(|file| &file.runs).collect();
    let verdicts: Vec<_> = runs.par_iter().flat_map(|run| run.verify()).collect();
    let mismatches = verdicts.iter().filter_map(|(place, verdict)| match verdict {
        Verdict::Mismatch(error) => {
            let notes: Vec<_> = error.notes.iter().map(|note| &*note.message).collect();
            Some(format!("{place}: {}\n    {}", error.message, notes.join("\n    ")))
        }
        _ => None,
    });
    assert_none(mismatches.collect());
    let mut passed = 0;
    for (place, verdict) in &verdicts {
        match verdict {
            Verdict::Undecided(why) => println!("{place}: undecided: {}", why.message),
            _ => passed += 1,
        }
    }
    ratchet::hold("verified-functions", passed);
}

#[test]
fn rewrites_keep_the_values_that_they_replace() {
    let mut options = ProveOptions::default();
    options.budget = 300;
    let runs: Vec<_> = FILES.iter().flat_map(|file| &file.runs).collect();
    let steps = runs.par_iter().flat_map_iter(|run| {
        run.compilation.prove_steps(2, &options).into_iter().map(|step| (&run.place, step))
    });
    let (mut proved, mut complaints) = (BTreeSet::new(), Vec::new());
    for (place, step) in steps.collect::<Vec<_>>() {
        match step.outcome {
            Outcome::Proved => _ = proved.insert(step.rule),
            Outcome::Refuted(found) => complaints
                .push(format!("{place} @{}: `{}` is wrong: {found}", step.function, step.rule)),
            Outcome::Undecided(why) => {
                println!("{place} @{}: `{}` is undecided: {why}", step.function, step.rule)
            }
        }
    }
    assert_none(complaints);
    ratchet::hold("rules-with-a-proved-step", proved.len());
}

#[test]
#[ignore = "needs llvm-22 and ptxas"]
fn output_assembles() {
    let runs: Vec<_> = FILES.iter().flat_map(|file| &file.runs).collect();
    let complaints = runs.par_iter().filter_map(|run| {
        let flags = run.job().flags().arguments();
        let complaint = assembler_error(run.compilation.assembly(), &flags)?;
        Some(format!("{}: {complaint}", run.place))
    });
    assert_none(complaints.collect());
}

#[test]
#[ignore = "needs llvm-22"]
fn agreement_with_llc_does_not_fall() {
    for family in Family::ALL {
        let runs = FILES.iter().chain(&*SAMPLES).flat_map(|file| &file.runs);
        let runs: Vec<_> = runs.filter(|run| run.job().family() == family).collect();
        let same = runs.par_iter().map(|run| agreement::count_same(run)).sum();
        ratchet::hold(&format!("{}-functions-as-llc", family.name()), same);
    }
}
