//! Tests whether a pattern's result computes what its source does.
//!
//! Instructions have no meaning apart from their assembly text. So the source is written as IR,
//! compiled, and, if that selects the pattern, run on both sides.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Hints, Probe, Side, constant_for, ir_text};
use crate::dag::PatternId;
use crate::patterns::PatternSet;
use crate::report::{Document, Job, TargetFlags};
use crate::review::coverage::selected_by;
use crate::review::pairing::title;
use crate::sim::{Checker, Machine, Verdict, VerifyOptions};
use crate::source::{Cancel, Diagnostic, SourceMap};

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
    /// One for each wrong pattern. Their spans are in the set's files.
    pub findings: Vec<Diagnostic>,
    /// A pattern counts once with all its commuted variants.
    pub patterns: usize,
    pub tested: usize,
    pub inputs: usize,
}

pub fn test_pattern(set: &Arc<PatternSet>, id: PatternId, cancel: &Cancel) -> PatternTest {
    test(set, id, cancel).0
}

pub fn test_patterns(set: &Arc<PatternSet>, cancel: &Cancel) -> PatternTests {
    let ids: Vec<_> = set.pattern_ids().filter(|&id| set[id].variant_of.is_none()).collect();
    let results: Vec<_> = ids.par_iter().map(|&id| (id, test(set, id, cancel))).collect();
    let wrong =
        || results.iter().filter(|(_, (test, _))| matches!(test, PatternTest::Differs { .. }));
    let mut tests = PatternTests { patterns: ids.len(), ..PatternTests::default() };
    let mut reported = FxHashSet::default();
    for (id, (test, used)) in &results {
        tests.tested += usize::from(!matches!(test, PatternTest::NotTested(_)));
        match test {
            PatternTest::Agrees { inputs } => tests.inputs += inputs,
            PatternTest::Differs { values, ir } => {
                // The IR needs other patterns too, and one that fails without this one is to blame.
                let is_excused =
                    wrong().any(|(other, (_, own))| used.contains(other) && !own.contains(id));
                let span = set[*id].origin.span;
                if !is_excused && set[*id].waiver.is_none() && reported.insert(span) {
                    let message = format!("`{}` does not compute what it matches", title(set, *id));
                    let notes = [
                        format!("it is {}", set.show(&set[*id])),
                        values.join("\n"),
                        format!("found with\n{}", ir.trim_end()),
                    ];
                    let finding = Diagnostic::error(span, message);
                    tests.findings.push(
                        notes.into_iter().fold(finding, |all, note| all.with_note(None, note)),
                    );
                }
            }
            PatternTest::NotTested(_) => {}
        }
    }
    tests
}

/// The outcome, and all the patterns that took part.
fn test(
    set: &Arc<PatternSet>,
    id: PatternId,
    cancel: &Cancel,
) -> (PatternTest, FxHashSet<PatternId>) {
    let not_tested =
        |reason: &str| (PatternTest::NotTested(reason.to_owned()), FxHashSet::default());
    if set.is_upstream() || cancel.is_cancelled() {
        return not_tested("nothing can be compiled with this set");
    }
    let (id, hints) = (set[id].variant_of.unwrap_or(id), Hints::default());
    let mut reason = "no IR is known that gives its source";
    for (source, subtargets) in Probe::pattern(Side::New, id, Hints::default()).sources(set) {
        for function in ir_text::functions(set, &source, &|node| constant_for(node, &hints)) {
            reason = "the IR made from its source selects other patterns";
            for subtarget in &subtargets {
                let (triple, features) = (Some(subtarget.triple.clone()), subtarget.flags.clone());
                let flags =
                    TargetFlags { triple, features, ..TargetFlags::for_cpu(&subtarget.cpu) };
                let ir = format!("; RUN: llc {flags} < %s\n{function}");
                let Ok(job) =
                    Job::with_set(Document::parse("witness.ll", &ir), &flags, set.clone())
                else {
                    continue;
                };
                let compilation = job.compile(cancel);
                let used = selected_by(&compilation);
                if used.contains(&id) && compilation.diagnostics().is_empty() {
                    return (run(&job, ir, compilation.assembly(), cancel), used);
                }
            }
        }
    }
    not_tested(reason)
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
}
