//! Which patterns a corpus never selects.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::effect::{chosen_cpus, job_for};
use super::pairing::place;
use crate::dag::{Cause, PatternId};
use crate::patterns::{LoadError, PatternSet};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::source::{Cancel, Location};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// A pattern counts once with all its commuted variants.
    pub patterns: usize,
    pub files: usize,
    /// The files that could not be used, each with the reason.
    pub skipped: Vec<(String, String)>,
    /// In the order of the set's files.
    pub unused: Vec<UnusedPattern>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnusedPattern {
    pub location: Location,
    pub text: String,
}

/// Compiles `documents` on `cpus`, or on every CPU if there are none.
pub fn coverage(
    set: &Arc<PatternSet>,
    documents: &[Document],
    cpus: &[String],
    cancel: &Cancel,
) -> Result<Coverage, LoadError> {
    // This refuses a set that nothing can be compiled with.
    Job::with_set(Document::parse("", ""), &TargetFlags::default(), set.clone())?;
    let cpus = chosen_cpus(set, cpus)?;
    let (mut jobs, mut skipped) = (Vec::new(), Vec::new());
    for document in documents {
        match job_for(document, set) {
            Ok(job) => jobs.push(job),
            Err(why) => skipped.push((document.path().to_owned(), why)),
        }
    }
    let levels = jobs.par_iter().flat_map(|job| {
        cpus.par_iter().filter_map(move |cpu| Some(job.on(job.subtarget_for(cpu).ok()?)))
    });
    let used: FxHashSet<PatternId> = levels.flat_map_iter(|job| selected(&job, cancel)).collect();
    let originals: Vec<PatternId> =
        set.pattern_ids().filter(|&id| set[id].variant_of.is_none()).collect();
    let mut unused: Vec<_> =
        originals.iter().filter(|id| !used.contains(id)).map(|&id| place(set, id)).collect();
    unused.sort_by_key(|place| place.span);
    let unused = unused
        .into_iter()
        .map(|place| UnusedPattern { location: place.location, text: place.text });
    Ok(Coverage { patterns: originals.len(), files: jobs.len(), skipped, unused: unused.collect() })
}

fn selected(job: &Job, cancel: &Cancel) -> FxHashSet<PatternId> {
    selected_by(&job.compile(cancel))
}

pub(super) fn selected_by(compilation: &Compilation) -> FxHashSet<PatternId> {
    let job = compilation.job();
    let blocks = compilation.traces.iter().flat_map(|trace| &trace.blocks);
    let patterns =
        blocks.flat_map(|block| block.journal.steps()).filter_map(|step| match step.cause {
            Cause::Pattern(id) => Some(job.set[id].variant_of.unwrap_or(id)),
            Cause::Rule(_) => None,
        });
    patterns.collect()
}
