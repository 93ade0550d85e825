//! Changes that are confirmed by compiling. This file has those for a function that fails.

mod changes;
mod fix;
mod promises;
mod search;

use std::cmp::Reverse;

pub(super) use changes::Hope;
pub use fix::Fix;
pub use promises::Promise;
pub(super) use search::Search;

use super::{Candidate, Why};
use crate::codegen::Recording;
use crate::patterns::subtarget::Subtarget;
use crate::report::compilation::compile_guarded;
use crate::report::{Compilation, Job, TargetFlags};
use crate::source::{Cancel, Diagnostic};

const NEAREST_PATTERNS: usize = 3;
/// Each try compiles the function.
const MAX_TRIES: usize = 48;
/// Counted from the end of the list, where the highest versions and the switches are.
const PROBED_FEATURES: usize = 4;

/// A change of target under which the function compiles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// The flags to give: `--cpu sm_80` or `--features=+ptx60`.
    pub change: String,
    /// The whole new target.
    pub flags: TargetFlags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cure {
    /// The node that nothing selects, if that is the failure.
    pub stuck: Option<Why>,
    /// The patterns that came nearest to it.
    pub nearest: Vec<Candidate>,
    /// The smallest change that works: a feature, else the nearest CPU, else both.
    pub remedy: Option<Remedy>,
    /// A flag on the failing instruction that makes it compile, such as `afn`.
    pub fix: Option<Fix>,
}

impl Compilation {
    /// `None` if the function compiled, or if its IR is at fault or past a limit.
    pub fn cure(&self, function: usize, cancel: &Cancel) -> Option<Cure> {
        self.failure(function).filter(|failure| !failure.exceeds_limit)?;
        let job = self.job.only(&self.traces[function].function.name).ok()?;
        let recorded = job.compile(cancel);
        let failure = recorded.traces.first()?.outcome.as_ref().err()?;
        let stuck = failure.unselected.and_then(|(block, node)| recorded.why(0, block, node));
        let mut nearest: Vec<Candidate> =
            stuck.iter().flat_map(|why| why.candidates.clone()).collect();
        nearest.sort_by_key(|candidate| Reverse(candidate.nearness));
        let remedy = (!recorded.has_internal_error())
            .then(|| recorded.find_remedy(&nearest, cancel))
            .flatten();
        nearest.dedup_by_key(|candidate| (candidate.pattern.span, candidate.verdict.clone()));
        nearest.truncate(NEAREST_PATTERNS);
        let fix = failure.diagnostic.span.filter(|_| stuck.is_some()).and_then(|place| {
            let gets_past = |job: &Job, trace: &crate::codegen::FunctionTrace| {
                let stop = trace.outcome.as_ref().err().map(|failure| failure.diagnostic.span);
                let line = self.job.document.line_of(place);
                stop.is_none_or(|stop| stop.is_some_and(|at| job.document.line_of(at) != line))
            };
            let search = Search {
                job: &job,
                function: job.function()?,
                hope: Hope::Compiles(place),
                recording: Recording::OutputOnly,
                goal: &gets_past,
                is_able: &|subtarget| *subtarget == *job.subtarget,
                cancel,
            };
            search.run()
        });
        Some(Cure { stuck, nearest, remedy, fix: fix.map(|(fix, _)| fix) })
    }

    /// For a compilation of one function. Every answer is confirmed by compiling.
    fn find_remedy(&self, candidates: &[Candidate], cancel: &Cancel) -> Option<Remedy> {
        let (job, set) = (&self.job, &*self.job.set);
        let works = |subtarget: &&Subtarget| {
            let job = job.on((*subtarget).clone());
            let compiler = job.compiler(cancel);
            job.functions().all(|function| {
                compile_guarded(&compiler, function, Recording::OutputOnly).outcome.is_ok()
            })
        };
        let variations: Vec<_> = job.subtarget.variations(&set.platform).collect();
        let cpus: Vec<_> = set.cpu_names().collect();
        let own = cpus.iter().position(|&cpu| cpu == job.cpu())?;
        let levels = job.other_cpus();

        // A pattern that only its subtarget predicate rejected shows which changes can help.
        let hopeful: Vec<_> =
            candidates.iter().filter(|candidate| candidate.blamed.is_none()).collect();
        let enables = |subtarget: &&Subtarget| {
            hopeful
                .iter()
                .any(|candidate| set.unmet_predicate(candidate.pattern.id, subtarget).is_none())
        };
        let found = if hopeful.is_empty() {
            // Without that hint, a search is worth its time only if an extreme works.
            let newest = levels.get((cpus.len() - own).saturating_sub(2));
            let mut extremes = variations.iter().rev().take(PROBED_FEATURES).chain(newest);
            extremes.find(works)?;
            variations.iter().chain(&levels).find(works).cloned()
        } else {
            // A nearer CPU with a feature is a smaller step than a farther one without.
            let per_level = levels.iter().filter_map(|level| {
                let mut choices =
                    std::iter::once(level.clone()).chain(level.variations(&set.platform));
                choices.find(|choice| enables(&choice))
            });
            let tries = variations.iter().filter(enables).cloned().chain(per_level);
            tries.take(MAX_TRIES).find(|subtarget| works(&subtarget))
        };
        found.map(|subtarget| job.remedy(subtarget))
    }
}

impl Job {
    /// The newer ones and then the older, the nearest first.
    fn other_cpus(&self) -> Vec<Subtarget> {
        let cpus: Vec<_> = self.set.cpu_names().collect();
        let own = cpus.iter().position(|&cpu| cpu == self.cpu()).unwrap_or(0);
        let by_distance = cpus[own + 1..].iter().chain(cpus[..own].iter().rev());
        by_distance.filter_map(|cpu| self.subtarget_for(cpu).ok()).collect()
    }

    fn remedy(&self, subtarget: Subtarget) -> Remedy {
        let mut change = Vec::new();
        // Naming a CPU sets the RUN line aside, so what that line gave has to be named too.
        let names_cpu = subtarget.cpu != self.cpu();
        let in_file = self.document.module().triple.as_ref().map(|(triple, _)| &**triple);
        if names_cpu && subtarget.triple != in_file.unwrap_or(subtarget.family.default_triple()) {
            change.push(format!("--triple {}", subtarget.triple));
        }
        if names_cpu {
            change.push(format!("--cpu {}", subtarget.cpu));
        }
        if !subtarget.flags.is_empty() {
            change.push(format!("--features={}", subtarget.flags.join(",")));
        }
        Remedy { change: change.join(" "), flags: self.on(subtarget).flags() }
    }
}

impl Cure {
    /// The failure with the nearest patterns and the remedy as notes.
    pub fn annotate(&self, failure: &Diagnostic) -> Diagnostic {
        let nearest = self
            .nearest
            .iter()
            .map(|near| format!("nearest pattern {}: {}", near.pattern, near.verdict.text()));
        let lacks_patterns = self.stuck.is_some() && self.nearest.is_empty();
        let none =
            lacks_patterns.then(|| "the set has no pattern for this kind of node".to_owned());
        let remedy = self.remedy.iter().map(|remedy| format!("it compiles with {}", remedy.change));
        nearest
            .chain(none)
            .chain(remedy)
            .chain(self.fix.iter().map(|fix| format!("it is selected if you {}", fix.summary)))
            .fold(failure.clone(), |failure, note| failure.with_note(None, note))
    }
}
