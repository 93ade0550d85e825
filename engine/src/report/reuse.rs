//! Which functions an edit leaves as they were compiled.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compilation, Job};
use crate::codegen::FunctionTrace;
use crate::ir;

/// For each function of `job`, its trace in `earlier` if that still holds. `None` if all may differ.
pub(super) fn unreached(
    job: &Job,
    earlier: &Compilation,
) -> Option<Vec<Option<Arc<FunctionTrace>>>> {
    let old_job = &earlier.job;
    let is_same_target = Arc::ptr_eq(&job.set, &old_job.set)
        && job.flags() == old_job.flags()
        && job.disabled == old_job.disabled;
    let names = job.functions().map(|function| &*function.name);
    if !is_same_target || !names.eq(earlier.function_names()) {
        return None;
    }
    let reached = match job.document.text() == old_job.document.text() {
        true => FxHashSet::default(),
        false => reached_by_edit(job, old_job)?,
    };
    // An error has a place, which may have moved.
    let holds = |trace: &&Arc<FunctionTrace>| {
        trace.outcome.is_ok() && !reached.contains(&trace.function.name)
    };
    Some(earlier.traces.iter().map(|trace| Some(trace).filter(holds).cloned()).collect())
}

/// The edited function and all that lead to it, as they may inline it or pass it what it reads.
fn reached_by_edit(job: &Job, old_job: &Job) -> Option<FxHashSet<ir::Name>> {
    let (module, old_module) = (job.document.module(), old_job.document.module());
    let splice = job.document.splice_since(&old_job.document);
    let index = old_module.function_around(splice)?;
    let (old, new) = (&old_module.functions[index], module.functions.get(index)?);
    // The layout of LDS and the convention of a callee follow from who mentions what.
    let symbols = |function: &ir::Function| {
        let mut mentions = function.mentions();
        mentions.retain(|(name, _)| !name.starts_with("llvm."));
        mentions
    };
    if new.span != splice.moved(old.span) || symbols(old) != symbols(new) {
        return None;
    }

    let mut callers: FxHashMap<&str, Vec<&ir::Name>> = FxHashMap::default();
    for function in module.definitions() {
        for callee in function.inst_ids().filter_map(|id| function[id].callee()) {
            callers.entry(callee).or_default().push(&function.name);
        }
    }
    let (mut reached, mut waiting) = (FxHashSet::default(), vec![&new.name]);
    while let Some(name) = waiting.pop() {
        if module.is_address_taken(name) {
            return None;
        }
        if reached.insert(name.clone()) {
            waiting.extend(callers.get(&**name).into_iter().flatten());
        }
    }
    Some(reached)
}
