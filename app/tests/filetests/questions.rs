//! The answers to "why not?", and the views of the pipeline that must hold for every file test.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use isel_engine::patterns::Family;
use isel_engine::report::{self, Answer, Document, Job, Question, TargetFlags};
use isel_engine::source::Cancel;
use rayon::prelude::*;

use crate::assert_none;
use crate::case::{self, FILES, Run, bundled_set};

const QUESTIONS: [&str; 2] =
    [include_str!("../questions/nvptx.ll"), include_str!("../questions/amd.ll")];

/// A paragraph of one of those files.
struct Case {
    text: &'static str,
    job: Job,
    instruction: &'static str,
    answer: Answer,
}

fn stated(text: &'static str, key: &str) -> Option<&'static str> {
    text.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(key)?.strip_prefix(": "))
}

fn job_for(text: &str, flags: &TargetFlags) -> Job {
    Job::new(Document::parse("case.ll", text), flags, &|family| Ok(bundled_set(family))).unwrap()
}

fn cases() -> Vec<Case> {
    // Loading uses the thread pool too, so it must not start inside one of the pool's tasks.
    bundled_set(Family::Nvptx);
    let paragraphs = QUESTIONS.iter().flat_map(|file| file.split("\n\n"));
    let asked: Vec<_> = paragraphs.filter_map(|text| Some((text, stated(text, "ASK")?))).collect();
    let answer = |(text, ask): (&'static str, &'static str)| {
        let words: Vec<_> = ask.split(' ').collect();
        let mut flags = TargetFlags::for_cpu(words[0]);
        flags.triple = words[0].starts_with("gfx").then(|| "amdgcn-amd-amdhsa".to_owned());
        let (job, cancel) = (job_for(text, &flags), Cancel::default());
        let compilation = job.compile(&cancel);
        let line = words.get(2).map(|value| compilation.line_of_value(0, value).unwrap());
        let answer = compilation.ask_why_not(0, &Question::new(words[1], line), &cancel);
        Case {
            text,
            job,
            instruction: words[1],
            answer: answer.unwrap_or_else(|it| panic!("{it}")),
        }
    };
    asked.into_par_iter().map(answer).collect()
}

#[test]
fn each_question_gets_its_cause_and_its_cure() {
    if case::filter().is_some_and(|part| part != "combine") {
        return;
    }
    let wrong = cases().into_iter().filter_map(|Case { text, answer, .. }| {
        let cure = answer.fix.as_ref().map_or("none", |fix| &fix.summary);
        let is_right = answer.headline().contains(stated(text, "CAUSE").unwrap())
            && Some(cure) == stated(text, "CURE");
        (!is_right).then(|| format!("{text}\n{}\ncure: {cure}\n", answer.headline()))
    });
    assert_none(wrong.collect());
}

/// Standard output, or else the error.
fn pipe(command: &mut Command, input: &str) -> Result<String, String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    let output = command.stdin(Stdio::from(file)).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

#[test]
#[ignore = "needs llvm-22"]
fn llc_gives_the_instruction_too_once_cured() {
    let wrong = cases().into_par_iter().filter_map(|Case { job, instruction, answer, .. }| {
        let fix = answer.fix?;
        let flags = fix.target.as_ref().map_or(job.flags(), |remedy| remedy.flags.clone());
        let output = pipe(Command::new("llc-22").args(flags.arguments()), &fix.file());
        let has_it = output.as_ref().is_ok_and(|assembly| assembly.contains(instruction));
        (!has_it).then(|| format!("llc gives no {instruction} for\n{}\n{:?}", fix.ir, output.err()))
    });
    assert_none(wrong.collect());
}

fn runs() -> Vec<&'static Run> {
    FILES.iter().flat_map(|file| &file.runs).collect()
}

#[test]
fn no_rule_declines_without_a_reason() {
    let rules = Family::ALL.map(|family| (family, report::rules(family)));
    let mute_rules = |run: &Run| {
        let (compilation, mut mute) = (&run.compilation, BTreeSet::new());
        let (_, rules) = rules.iter().find(|(family, _)| *family == run.job().family()).unwrap();
        for function in 0..compilation.function_names().len() {
            for rule in rules {
                let reason = |it: &report::Ruling| it.obstacle().map(|guard| guard.text.len());
                if compilation.refusals(function, rule.name).iter().any(|it| reason(it) < Some(1)) {
                    mute.insert(format!("`{}` ({}) gives no reason", rule.name, rule.source));
                }
            }
        }
        mute
    };
    let mute: BTreeSet<String> = runs().into_par_iter().flat_map_iter(mute_rules).collect();
    assert_none(mute.into_iter().collect());
}

#[test]
fn every_rule_can_be_asked_why_it_did_not_act() {
    // A cancelled search finds no cure, which this has no need of.
    let cancel = Cancel::default();
    cancel.cancel();
    for family in Family::ALL {
        let Some(run) = runs().into_iter().find(|run| run.job().family() == family) else {
            continue;
        };
        for rule in report::rules(family).iter().filter(|rule| rule.name.contains('-')) {
            let answer = run.compilation.ask_why_not(0, &Question::new(rule.name, None), &cancel);
            let answer = answer.unwrap();
            let has_reason = answer.obstacles.first().is_some_and(|it| !it.cause.is_empty());
            assert!(answer.is_present || has_reason, "{}: {answer}", run.place);
        }
    }
}

#[test]
fn every_rule_has_a_formula_a_counterpart_and_a_source() {
    let rules = Family::ALL.into_iter().flat_map(report::rules);
    let lacking = rules.filter(|rule| {
        let source = rule.source.text().unwrap_or_default();
        let is_there =
            source.lines().skip(rule.source.line() - 1).take(2).any(|it| it.contains(rule.name));
        !rule.formula.contains("->") || rule.llvm.is_empty() || !is_there
    });
    assert_none(lacking.map(|rule| format!("`{}` at {}", rule.name, rule.source)).collect());
}

/// What `--emit ir` prints for the first RUN line of each file that compiles.
fn printed_ir() -> Vec<(&'static Run, String)> {
    let sound =
        FILES.iter().map(|file| &file.runs[0]).filter(|it| it.compilation.diagnostics().is_empty());
    sound.par_bridge().map(|run| (run, run.job().ir_text(None).unwrap())).collect()
}

#[test]
fn the_ir_after_the_passes_can_be_read_again() {
    let errors = printed_ir().into_iter().filter_map(|(run, text)| {
        let document = Document::parse("printed.ll", &text);
        let error = document.diagnostics().iter().find(|it| it.is_error())?;
        Some(format!("{}: {}", run.place, error.render(document.source_map())))
    });
    assert_none(errors.collect());
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_reads_the_ir_after_the_passes() {
    let read = |run: &Run, text: &str| {
        let triple = format!("-mtriple={}", run.job().triple());
        pipe(Command::new("opt-22").args([&triple, "-passes=verify", "-disable-output"]), text)
    };
    let errors = printed_ir().into_par_iter().filter_map(|(run, text)| {
        let error = read(run, &text).err()?;
        read(run, run.job().document().text()).ok().map(|_| format!("{}: {error}", run.place))
    });
    assert_none(errors.collect());
}
