//! A checkout's own tests, compiled under both revisions for the targets of their `RUN` lines.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::selected_by;
use super::effect::{Effect, Effects, listings, output_diff, outputs};
use super::{Both, Change, Impact, Review};
use crate::dag::PatternId;
use crate::report::{Document, Job, TargetFlags};
use crate::source::Cancel;

/// One test on one of its targets.
struct Run {
    cpu: String,
    used: FxHashSet<PatternId>,
    /// The functions that compile under neither revision, and so show nothing.
    failed: usize,
    differences: Vec<Effect>,
}

impl Review {
    /// Lists the tests whose output changes, and the changes that no test reaches.
    pub fn run_lit_tests(&mut self, tests: &[Document], cancel: &Cancel) {
        if !self.sets.new.can_select() || tests.is_empty() {
            return;
        }
        let on_each_target = |test: &Document| {
            let lines = test.run_lines();
            lines.par_iter().map(|flags| self.run(test, flags, cancel)).collect::<Vec<_>>()
        };
        let outcomes: Vec<_> = tests.par_iter().map(on_each_target).collect();
        let (mut effects, mut cpus, mut used) =
            (Effects::default(), BTreeSet::new(), FxHashSet::default());
        for (test, outcomes) in tests.iter().zip(outcomes) {
            let refusal = outcomes.iter().find_map(|outcome| outcome.as_ref().err().cloned());
            let runs: Vec<Run> = outcomes.into_iter().flatten().collect();
            let Some(failed) = runs.iter().map(|run| run.failed).min() else {
                let reason = refusal.unwrap_or_else(|| "no RUN line calls llc".to_owned());
                effects.skipped.push((test.path().to_owned(), reason));
                continue;
            };
            if failed > 0 {
                let reason = format!("{failed} of its functions compile under neither revision");
                effects.skipped.push((test.path().to_owned(), reason));
            }
            effects.files += 1;
            effects.functions += test.function_names().count() - failed;
            let first = effects.differences.len();
            for run in runs {
                cpus.insert(run.cpu);
                used.extend(run.used);
                run.differences
                    .into_iter()
                    .for_each(|it| merge(&mut effects.differences, first, it));
            }
        }
        effects.cpus = cpus.len();
        let unselected = self.changes().filter(|change| self.is_unselected(change, &used));
        let describe = |change: &Change| match &change.new {
            Some(place) => format!("`{}` at `{}`", change.name, place.location),
            None => format!("`{}`", change.name),
        };
        effects.unselected = unselected.map(describe).collect();
        if !cancel.is_cancelled() {
            self.effects = Some(effects);
            self.conclude();
        }
    }

    fn run(&self, test: &Document, flags: &TargetFlags, cancel: &Cancel) -> Result<Run, String> {
        let job = |set: &std::sync::Arc<_>| {
            let job = Job::with_set(test.clone(), flags, std::sync::Arc::clone(set));
            job.map_err(|error| {
                error.diagnostics.into_iter().map(|it| it.message).collect::<String>()
            })
        };
        let (old, new) = (job(&self.sets.old)?, job(&self.sets.new)?);
        let compilation = new.compile(cancel);
        let cpu = new.cpu().to_owned();
        let mut run =
            Run { cpu, used: selected_by(&compilation), failed: 0, differences: Vec::new() };
        let pairs = outputs(&old, cancel).into_iter().zip(listings(&compilation));
        for (function, (old, new)) in compilation.function_names().zip(pairs) {
            run.failed += usize::from([&old, &new].iter().all(|it| it.starts_with("error:")));
            let hunks = output_diff(Both { old: &old, new: &new });
            if !hunks.is_empty() {
                let (path, function) = (test.path().to_owned(), function.to_owned());
                run.differences.push(Effect { path, function, cpus: vec![run.cpu.clone()], hunks });
            }
        }
        Ok(run)
    }

    fn is_unselected(&self, change: &Change, used: &FxHashSet<PatternId>) -> bool {
        let set = &*self.sets.new;
        let patterns = change.probes.iter().flat_map(|probe| probe.new_patterns(set));
        let originals: Vec<_> = patterns.map(|id| set[id].variant_of.unwrap_or(id)).collect();
        change.impact != Impact::Harmless
            && !originals.is_empty()
            && !originals.iter().any(|id| used.contains(id))
    }
}

/// A function of the test whose effects start at `first` is shown once, with all its CPUs.
fn merge(all: &mut Vec<Effect>, first: usize, effect: Effect) {
    match all[first..].iter_mut().find(|known| known.function == effect.function) {
        Some(known) if known.cpus.ends_with(&effect.cpus) => {}
        Some(known) => known.cpus.extend(effect.cpus),
        None => all.push(effect),
    }
}
