//! Looks for the smallest change that reaches a goal. Every answer is confirmed by compiling.
//!
//! More promises do not always help: `readonly` turns a wanted `ld.global.v4` into
//! `ld.global.nc.v4`. So kinds of promise are tried alone, in pairs, in threes and only then all
//! together, each at all its places. What works is then cut down to the places that matter.

use rayon::prelude::*;

use super::Fix;
use super::changes::{Change, Hope, groups};
use crate::codegen::{FunctionTrace, Recording};
use crate::ir::amend;
use crate::patterns::subtarget::Subtarget;
use crate::report::Job;
use crate::report::compilation::compile_guarded;
use crate::source::Cancel;

/// The tries on one CPU, times the size of the function in instructions.
const BUDGET: usize = 40_000;
const TRIES: std::ops::RangeInclusive<usize> = 24..=500;
/// Reading this many bytes of IR takes about as long as compiling one instruction.
const BYTES_PER_INSTRUCTION: usize = 400;
/// So many other CPUs are tried with changes to the IR as well.
const MAX_CPUS_WITH_CHANGES: usize = 2;

pub struct Search<'a> {
    pub job: &'a Job,
    pub function: &'a str,
    pub hope: Hope,
    /// What the goal needs of a trace.
    pub recording: Recording,
    pub goal: &'a (dyn Fn(&Job, &FunctionTrace) -> bool + Sync),
    /// False where the goal is known to be out of reach.
    pub is_able: &'a (dyn Fn(&Subtarget) -> bool + Sync),
    pub cancel: &'a Cancel,
}

impl Search<'_> {
    /// A change to the IR if one will do, else another feature or CPU, else both. With the job
    /// that it gives.
    pub fn run(&self) -> Option<(Fix, Job)> {
        let job = self.job;
        let function = job.document.module().function(self.function)?;
        let groups = groups(job, function, self.hope);
        let size = function.inst_capacity() + job.document.text().len() / BYTES_PER_INSTRUCTION;
        let tries = (BUDGET / size.max(1)).clamp(*TRIES.start(), *TRIES.end());
        let on_own_cpu = (self.is_able)(&job.subtarget).then(|| self.changes(job, &groups, tries));
        let (on, changes) = on_own_cpu.flatten().map(|it| (job.clone(), it)).or_else(|| {
            // A failure has a search of its own for another CPU.
            (!matches!(self.hope, Hope::Compiles(_))).then_some(())?;
            let others: Vec<Job> = self.subtargets().take(tries).map(|it| job.on(it)).collect();
            let alone = others.par_iter().find_first(|other| self.reaches(other, &[]));
            alone.map(|other| (other.clone(), Vec::new())).or_else(|| {
                let mut nearest = others
                    .iter()
                    .filter(|other| other.cpu() != job.cpu() || !(self.is_able)(&job.subtarget));
                let cure =
                    |other: &Job| Some((other.clone(), self.changes(other, &groups, tries / 4)?));
                nearest.by_ref().take(MAX_CPUS_WITH_CHANGES).find_map(cure)
            })
        })?;
        let cured = amended(&on, &changes);
        Some((Fix::new(job, &cured, &changes), cured))
    }

    /// Other features, then newer CPUs and older ones, the nearest first.
    fn subtargets(&self) -> impl Iterator<Item = Subtarget> {
        let (job, platform) = (self.job, &self.job.set.platform);
        let levels = job.other_cpus().into_iter().filter_map(move |level| {
            let varied = level.variations(platform);
            std::iter::once(level.clone()).chain(varied).find(self.is_able)
        });
        job.subtarget.variations(platform).filter(self.is_able).chain(levels)
    }

    fn reaches(&self, on: &Job, changes: &[&Change]) -> bool {
        if self.cancel.is_cancelled() {
            return false;
        }
        let job = amended(on, changes);
        job.document.module().function(self.function).is_some_and(|function| {
            let trace = compile_guarded(&job.compiler(self.cancel), function, self.recording);
            (self.goal)(&job, &trace)
        })
    }

    fn changes<'c>(
        &self,
        on: &Job,
        groups: &'c [Vec<Change>],
        tries: usize,
    ) -> Option<Vec<&'c Change>> {
        let chosen =
            |kinds: &Vec<usize>| kinds.iter().flat_map(|&it| &groups[it]).collect::<Vec<_>>();
        let choices = choices(groups, tries);
        let mut kept = choices.par_iter().map(chosen).find_first(|it| self.reaches(on, it))?;
        // Later places and stronger promises go first, in ever smaller runs.
        let mut run = kept.len().div_ceil(2);
        while run > 0 {
            let mut end = kept.len();
            while end > 0 {
                let start = end.saturating_sub(run);
                let fewer = [&kept[..start], &kept[end..]].concat();
                if !fewer.is_empty() && self.reaches(on, &fewer) {
                    kept = fewer;
                }
                end = start;
            }
            run = if run == 1 { 0 } else { run.div_ceil(2) };
        }
        Some(kept)
    }
}

fn amended(job: &Job, changes: &[&Change]) -> Job {
    if changes.is_empty() {
        return job.clone();
    }
    job.with_text(&amend::apply(job.document.text(), changes.iter().flat_map(|it| &it.edits)))
}

/// The sets of groups to try, in order. None has two groups of one promise.
fn choices(groups: &[Vec<Change>], tries: usize) -> Vec<Vec<usize>> {
    let name = |index: usize| groups[index][0].promise.name;
    let mut choices: Vec<Vec<usize>> = (0..groups.len()).map(|index| vec![index]).collect();
    let mut next = 0;
    while let Some(smaller) = choices.get(next).filter(|it| it.len() < 3 && choices.len() < tries) {
        let is_new = |&index: &usize| smaller.iter().all(|&known| name(known) != name(index));
        let later = (smaller[smaller.len() - 1]..groups.len()).filter(is_new);
        let larger: Vec<_> = later.map(|index| [&smaller[..], &[index]].concat()).collect();
        choices.extend(larger);
        next += 1;
    }
    // All together: once for each alternative of a promise that has several.
    let rivals = |index: usize| (0..groups.len()).filter(move |&other| name(other) == name(index));
    let most = (0..groups.len()).map(|index| rivals(index).count()).max().unwrap_or(0);
    choices.extend((0..most).map(|round| {
        let is_its_turn = |&index: &usize| rivals(index).take(round + 1).last() == Some(index);
        (0..groups.len()).filter(is_its_turn).collect()
    }));
    choices
}
