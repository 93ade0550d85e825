//! Tests whether a pattern's result computes what its source does.
//!
//! Instructions have no meaning apart from their assembly text. So the source is written as IR,
//! compiled, and, if that selects the pattern, run on both sides.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ir_text::Form;
use super::preemption::{Fate, fate};
use super::{Hints, Probe, Side, as_file, constant_for, ir_text};
use crate::dag::{PatternId, Rule};
use crate::patterns::PatternSet;
use crate::patterns::subtarget::Subtarget;
use crate::report::{Document, Job};
use crate::review::coverage::selected_by;
use crate::review::pairing::title;
use crate::review::shape::Shape;
use crate::sim::{Checker, Machine, Verdict, VerifyOptions};
use crate::source::{Cancel, Diagnostic, SourceMap, Span};

/// A launch of a function has an input in every lane, and a launch of a kernel has only one.
const FUNCTION_LAUNCHES: usize = 6;
const KERNEL_LAUNCHES: usize = 16;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PatternTest {
    #[non_exhaustive]
    Agrees { inputs: usize },
    #[non_exhaustive]
    Differs {
        /// The two results, then the input on one line for each argument.
        values: Vec<String>,
        /// A whole file that selects the pattern, with a `RUN` line.
        ir: String,
    },
    /// Why not.
    NotTested(String),
}

impl fmt::Display for PatternTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agrees { inputs: 1 } => write!(f, "tested on 1 input"),
            Self::Agrees { inputs } => write!(f, "tested on {inputs} inputs"),
            Self::Differs { values, .. } => write!(f, "wrong: {}", values.join("; ")),
            Self::NotTested(reason) => write!(f, "not tested: {reason}"),
        }
    }
}

/// What testing every pattern of a set found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatternTests {
    /// One for each pattern that is wrong, or that a rule pre-empts. Their spans are in the set's files.
    pub findings: Vec<Diagnostic>,
    /// How many more pre-empted patterns a `LintWaiver` accepts. None accepts a wrong one.
    pub waived: usize,
    /// A pattern counts once with all its commuted variants.
    pub patterns: usize,
    pub tested: usize,
    pub inputs: usize,
    /// For each pattern that some IR selects, that file: a `RUN` line and a function `@witness`.
    pub witnesses: Vec<String>,
}

/// The outcome for one pattern.
struct Trial {
    test: PatternTest,
    witness: Option<String>,
    /// All the patterns that took part.
    used: FxHashSet<PatternId>,
    /// A rule that took the source and the file in which it did, if no file got as far as selection.
    preempted: Option<(Rule, String)>,
}

pub fn test_pattern(set: &Arc<PatternSet>, id: PatternId, cancel: &Cancel) -> PatternTest {
    trial(set, id, cancel).test
}

pub fn test_patterns(set: &Arc<PatternSet>, cancel: &Cancel) -> PatternTests {
    // LLVM's patterns are written for its own combines, so ours pre-empt some and spoil others.
    let is_tested = |&id: &PatternId| !set.is_upstream() && set[id].variant_of.is_none();
    let ids: Vec<_> = set.pattern_ids().filter(is_tested).collect();
    let trials: Vec<_> = ids.par_iter().map(|&id| (id, trial(set, id, cancel))).collect();
    let wrong = || trials.iter().filter(|(_, it)| matches!(it.test, PatternTest::Differs { .. }));
    let ever_used: FxHashSet<_> = trials.iter().flat_map(|(_, trial)| &trial.used).collect();
    // A record or a multiclass is of use if any pattern of it is.
    let is_of_use =
        |(id, trial): &&(PatternId, Trial)| trial.preempted.is_none() || ever_used.contains(id);
    let useful: FxHashSet<_> =
        trials.iter().filter(is_of_use).map(|(id, _)| place(set, *id)).collect();
    let mut tests = PatternTests { patterns: ids.len(), ..PatternTests::default() };
    let mut reported = FxHashSet::default();
    for &(id, ref trial) in &trials {
        let (span, name) = (set[id].origin.span, title(set, id));
        let with_notes = |finding: Diagnostic, notes: &[String]| {
            let finding = finding.with_note(None, format!("it is {}", set.show(&set[id])));
            notes.iter().fold(finding, |all, note| all.with_note(None, note))
        };
        tests.witnesses.extend(trial.witness.clone());
        tests.tested += usize::from(!matches!(trial.test, PatternTest::NotTested(_)));
        match (&trial.test, &trial.preempted) {
            (PatternTest::Agrees { inputs }, _) => tests.inputs += inputs,
            (PatternTest::Differs { values, ir }, _) => {
                // The IR needs other patterns too, and one that fails without this one is to blame.
                let is_excused =
                    wrong().any(|(other, it)| trial.used.contains(other) && !it.used.contains(&id));
                if !is_excused && reported.insert(span) {
                    let message = format!("`{name}` does not compute what it matches");
                    let notes = [values.join("\n"), format!("found with\n{}", ir.trim_end())];
                    tests.findings.push(with_notes(Diagnostic::error(span, message), &notes));
                }
            }
            (_, Some(_)) if useful.contains(&place(set, id)) => {}
            (_, Some(_)) if set[id].waiver.is_some() => tests.waived += 1,
            (_, Some((rule, ir))) if reported.insert(span) => {
                let message = format!(
                    "`{name}` is pre-empted: the rule `{}` rewrites what it matches first",
                    rule.name
                );
                let notes = [
                    rule.why.to_owned(),
                    format!(
                        "no IR that was tried keeps its source; this is one\n{}",
                        ir.trim_end()
                    ),
                ];
                tests.findings.push(with_notes(Diagnostic::warning(span, message), &notes));
            }
            _ => {}
        }
    }
    tests
}

/// The line that a person wrote to get this pattern.
fn place(set: &PatternSet, id: PatternId) -> Span {
    let origin = &set[id].origin;
    origin.instantiations.last().map_or(origin.span, |step| step.span)
}

fn trial(set: &Arc<PatternSet>, id: PatternId, cancel: &Cancel) -> Trial {
    let not_tested = |reason: &str| Trial {
        test: PatternTest::NotTested(reason.to_owned()),
        witness: None,
        used: FxHashSet::default(),
        preempted: None,
    };
    if !set.can_compile() || cancel.is_cancelled() {
        return not_tested("nothing can be compiled with this set");
    }
    let id = set[id].variant_of.unwrap_or(id);
    let (source, ends) = Probe::pattern(Side::New, id, Hints::default()).sources(set).remove(0);
    let constants = |node: &Shape| constant_for(node, &Hints::default());
    let in_form = |form| {
        ir_text::functions(set, &source, form, &constants).into_iter().map(move |it| (form, it))
    };
    let functions: Vec<_> = in_form(Form::Bare).chain(in_form(Form::Isolated)).collect();
    if functions.is_empty() {
        return not_tested("no IR is known that gives its source");
    }
    // The oldest and the newest CPU settle most patterns. A finding must hold on all of them.
    let has_pattern = |subtarget: &Subtarget| set.unmet_predicate(id, subtarget).is_none();
    let others = Subtarget::levels(&set.platform).filter(has_pattern);
    let others = others.filter(|other| ends.iter().all(|end| end.cpu != other.cpu));
    let mut preempted = None;
    let mut has_reached_patterns = false;
    for (index, subtarget) in ends.iter().cloned().chain(others).enumerate() {
        if index >= ends.len() && (has_reached_patterns || preempted.is_none()) {
            break;
        }
        for (form, function) in &functions {
            let (ir, flags) = as_file(function, &subtarget);
            let Ok(job) = Job::with_set(Document::parse("witness.ll", &ir), &flags, set.clone())
            else {
                continue;
            };
            let compilation = job.compile(cancel);
            let used = selected_by(&compilation);
            if used.contains(&id) && compilation.diagnostics().is_empty() {
                let test = run(&job, ir.clone(), compilation.assembly(), cancel);
                return Trial { test, witness: Some(ir), used, preempted: None };
            }
            match fate(&compilation, &source) {
                Fate::ReachedPatterns => has_reached_patterns = true,
                Fate::TakenBy(rule) if *form == Form::Isolated => {
                    preempted.get_or_insert((rule, ir));
                }
                _ => {}
            }
        }
    }
    match preempted.filter(|_| !has_reached_patterns && !cancel.is_cancelled()) {
        Some((rule, ir)) => {
            let reason = format!("the rule `{}` rewrites its source first", rule.name);
            Trial { preempted: Some((rule, ir)), ..not_tested(&reason) }
        }
        None => not_tested("the IR made from its source selects other patterns"),
    }
}

fn run(job: &Job, ir: String, assembly: &str, cancel: &Cancel) -> PatternTest {
    let mut sources = SourceMap::default();
    let files = (sources.add("witness.ll", &ir), sources.add("witness.s", assembly));
    let machine = Machine::new(job.triple(), job.cpu(), &job.features().join(","));
    let launches = if ir.contains("amdgpu_kernel") { KERNEL_LAUNCHES } else { FUNCTION_LAUNCHES };
    let options = VerifyOptions { launches, cancel: cancel.clone(), ..VerifyOptions::default() };
    match Checker::new(&sources, files.0, files.1, &machine)
        .map(|checker| checker.verify("witness", &options))
    {
        Ok(Verdict::Passed { tested, .. }) => PatternTest::Agrees { inputs: tested },
        Ok(Verdict::Mismatch(found)) => {
            let notes = found.notes.into_iter().map(|note| note.message);
            PatternTest::Differs { values: [found.message].into_iter().chain(notes).collect(), ir }
        }
        Ok(Verdict::Undecided(reason)) => PatternTest::NotTested(reason.message),
        Err(errors) => {
            PatternTest::NotTested(errors.into_iter().map(|error| error.message).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patterns::testing::bundled_file;
    use crate::patterns::{self, LoadOptions};

    #[test]
    fn a_multiplication_that_adds_is_caught() {
        let outcomes = ["\"mul.lo.s\", mul", "\"add.s\", mul"].map(|definition| {
            let files =
                |path: &str| Ok(bundled_file(path)?.replace("\"mul.lo.s\", mul", definition));
            let set =
                Arc::new(patterns::load(&files, "nvptx.ron", &LoadOptions::default()).unwrap());
            let is_it = |&id: &PatternId| title(&set, id) == "MUL32rr";
            test_pattern(&set, set.pattern_ids().find(is_it).unwrap(), &Cancel::default())
                .to_string()
        });
        assert!(outcomes[0].starts_with("tested on "), "{}", outcomes[0]);
        assert!(outcomes[1].starts_with("wrong: for the result"), "{}", outcomes[1]);
    }

    /// The findings on R600's set with these records added.
    fn findings_with(records: &str) -> Vec<String> {
        let files = |path: &str| match path {
            "r600/compare.td" => Ok(bundled_file(path)? + records),
            _ => bundled_file(path),
        };
        let set = Arc::new(patterns::load(&files, "r600.ron", &LoadOptions::default()).unwrap());
        test_patterns(&set, &Cancel::default()).findings.into_iter().map(|it| it.message).collect()
    }

    #[test]
    fn a_waiver_accepts_a_preempted_pattern_but_not_a_wrong_one() {
        let findings = findings_with(
            r#"
            def Double : Pat<(i32 (mul i32:$x, 2)), (ADD_INT $x, $x)>;
            let LintWaiver = "It is meant." in {
              def Quadruple : Pat<(i32 (mul i32:$x, 4)), (LSHL $x, (Imm (i32 2)))>;
              def Wrong : Pat<(i32 (xor (add i32:$x, i32:$y), i32:$x)), (ADD_INT $x, $y)>;
            }"#,
        );
        let preempted =
            "`Double` is pre-empted: the rule `multiply-by-shift` rewrites what it matches first";
        assert_eq!(findings, [preempted, "`Wrong` does not compute what it matches"]);
    }
}
