//! The effect level of a review: real IR, compiled under both revisions.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::edits::hunks;
use super::{Both, Hunk, Review};
use crate::patterns::{LoadError, PatternSet};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::source::Cancel;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Effects {
    pub files: usize,
    pub functions: usize,
    pub cpus: usize,
    /// The files that could not be used, each with the reason.
    pub skipped: Vec<(String, String)>,
    pub differences: Vec<Effect>,
    /// Of lit tests: the changed patterns and instructions that none of them selects.
    pub unselected: Vec<String>,
}

/// A function whose output differs in more than the numbers of its registers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Effect {
    pub path: String,
    pub function: String,
    /// The CPUs on which it differs in this same way.
    pub cpus: Vec<String>,
    pub hunks: Vec<Hunk>,
}

impl Review {
    /// Compiles `documents` under both revisions on `cpus`, or on every CPU if there are none.
    /// A review of sets that cannot be compiled with gets no effects.
    pub fn measure_effects(
        &mut self,
        documents: &[Document],
        cpus: &[String],
        cancel: &Cancel,
    ) -> Result<(), LoadError> {
        if !self.sets.new.can_select() {
            return Ok(());
        }
        let cpus = chosen_cpus(&self.sets.new, cpus)?;
        let mut effects = Effects { cpus: cpus.len(), ..Effects::default() };
        let measure = |document: &Document| {
            let job = |set: &std::sync::Arc<_>| job_for(document, set);
            Ok(differences(
                &Both { old: job(&self.sets.old)?, new: job(&self.sets.new)? },
                &cpus,
                cancel,
            ))
        };
        let measured: Vec<Result<_, String>> = documents.par_iter().map(measure).collect();
        for (document, outcome) in documents.iter().zip(measured) {
            match outcome {
                Ok(differences) => {
                    effects.files += 1;
                    effects.functions += document.function_names().count();
                    effects.differences.extend(differences);
                }
                Err(why) => effects.skipped.push((document.path().to_owned(), why)),
            }
        }
        if cancel.is_cancelled() {
            return Err(LoadError::new("the comparison was cancelled"));
        }
        self.effects = Some(effects);
        self.conclude();
        Ok(())
    }
}

pub fn chosen_cpus(set: &PatternSet, cpus: &[String]) -> Result<Vec<String>, LoadError> {
    if cpus.is_empty() {
        return Ok(set.cpu_names().map(str::to_owned).collect());
    }
    let name = |cpu: &String| set.platform.cpus.cpu(cpu).map(|cpu| cpu.name.clone());
    cpus.iter().map(name).collect::<Result<_, _>>().map_err(LoadError::new)
}

/// The error is the reason to skip the file.
pub fn job_for(document: &Document, set: &std::sync::Arc<PatternSet>) -> Result<Job, String> {
    let first_message = |errors: &[crate::source::Diagnostic]| {
        errors.first().map_or("it has no functions".to_owned(), |error| error.message.clone())
    };
    if document.function_names().next().is_none() {
        return Err(first_message(document.diagnostics()));
    }
    Job::with_set(document.clone(), &TargetFlags::default(), set.clone())
        .map_err(|error| first_message(&error.diagnostics))
}

/// Each function's listing, or the error in its place.
pub fn outputs(job: &Job, cancel: &Cancel) -> Vec<String> {
    listings(&job.compile_output(cancel))
}

pub fn listings(compilation: &Compilation) -> Vec<String> {
    let text = |trace: &std::sync::Arc<crate::codegen::FunctionTrace>| match &trace.outcome {
        Ok(compiled) => compiled.listing.to_string(),
        Err(failure) => format!("error: {}", failure.diagnostic.message),
    };
    compilation.traces.iter().map(text).collect()
}

fn differences(jobs: &Both<Job>, cpus: &[String], cancel: &Cancel) -> Vec<Effect> {
    let on_cpu = |cpu: &String| {
        let subtargets = jobs.as_ref().map(|job| job.subtarget_for(cpu).ok());
        let jobs = jobs.as_ref().zip(Both { old: subtargets.old?, new: subtargets.new? });
        let outputs = jobs.map(|(job, subtarget)| outputs(&job.on(subtarget), cancel));
        let pairs = outputs.old.iter().zip(&outputs.new);
        Some(pairs.map(|(old, new)| output_diff(Both { old, new })).collect::<Vec<_>>())
    };
    let by_cpu: Vec<_> = cpus.par_iter().map(on_cpu).collect();
    let names: Vec<&str> = jobs.new.document().function_names().collect();
    let mut merged: BTreeMap<usize, IndexMap<Vec<String>, Effect>> = BTreeMap::new();
    for (cpu, functions) in cpus.iter().zip(by_cpu) {
        for (function, hunks) in functions.into_iter().flatten().enumerate() {
            let changed = hunks.iter().flat_map(|hunk| &hunk.rows).filter(|row| row.changed);
            let lines = changed.flat_map(|row| [&row.old, &row.new]);
            let key = lines
                .map(|line| line.as_ref().map_or(String::new(), |it| without_numbers(&it.text)));
            let key: Vec<String> = key.collect();
            if !key.is_empty() {
                let (path, name) =
                    (jobs.new.document().path().to_owned(), names[function].to_owned());
                let effect = Effect { path, function: name, cpus: Vec::new(), hunks };
                merged
                    .entry(function)
                    .or_default()
                    .entry(key)
                    .or_insert(effect)
                    .cpus
                    .push(cpu.clone());
            }
        }
    }
    merged.into_values().flat_map(IndexMap::into_values).collect()
}

/// Empty if the outputs differ only in how registers are numbered.
pub fn output_diff(outputs: Both<&str>) -> Vec<Hunk> {
    let both_fail = outputs.old.starts_with("error:") && outputs.new.starts_with("error:");
    if !outputs.differ() || both_fail {
        return Vec::new();
    }
    let lines = outputs.map(|text| text.lines().collect::<Vec<_>>());
    let lines = lines.as_ref().map(Vec::as_slice);
    // Without any numbers the diff stays small. Only if that hides all is the data flow compared.
    let mut keys =
        lines.map(|lines| lines.iter().map(|line| without_numbers(line)).collect::<Vec<_>>());
    if !keys.differ() {
        keys = lines.map(renumbered);
    }
    hunks(lines, keys.as_ref().map(Vec::as_slice))
}

/// Rewrites each register of `line`, given its text and its prefix: `%rd7`, `v3`, `s[4:5]`, `T0`,
/// and the count in `%r<9>`.
fn map_registers(line: &str, mut rewrite: impl FnMut(&str, &str) -> String) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_%$".contains(c);
    let mut mapped = String::new();
    let mut rest = line;
    while let Some(start) = rest.find(is_word) {
        mapped += &rest[..start];
        rest = &rest[start..];
        let mut end = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
        let prefix = rest[..end].trim_end_matches(|c: char| c.is_ascii_digit());
        if prefix.len() == end && rest[end..].starts_with(['[', '<']) {
            end = rest.find([']', '>']).map_or(end, |close| close + 1);
        }
        let is_register = prefix.len() < end
            && (prefix.starts_with('%') || ["v", "s", "a", "T"].contains(&prefix));
        mapped += &if is_register { rewrite(&rest[..end], prefix) } else { rest[..end].to_owned() };
        rest = &rest[end..];
    }
    mapped + rest
}

fn without_numbers(line: &str) -> String {
    map_registers(line, |_, prefix| format!("{prefix}#"))
}

/// Names each register after the line that last wrote it, taking the first one of a line as written.
/// One that nothing wrote is an input, and keeps its name.
fn renumbered(lines: &[&str]) -> Vec<String> {
    let mut written: FxHashMap<String, usize> = FxHashMap::default();
    let renumber = |(number, line): (usize, &&str)| {
        let is_store =
            ["st.", "red.", "@", "_store", "_write", "_cmp"].iter().any(|it| line.contains(it));
        let mut target = None;
        let mapped = map_registers(line, |register, prefix| match written.get(register) {
            _ if target.is_none() && !is_store => {
                target = Some(register.to_owned());
                prefix.to_owned()
            }
            Some(line) => format!("{prefix}@{line}"),
            None => register.to_owned(),
        });
        written.extend(target.map(|register| (register, number)));
        mapped
    };
    lines.iter().enumerate().map(renumber).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(old: &str, new: &str) -> bool {
        !output_diff(Both { old, new }).is_empty()
    }

    #[test]
    fn renumbering_is_no_difference_but_data_flow_is() {
        let old = ".reg .b32 %r<4>;\nld %r1, [a];\nld %r2, [b];\nsub %r3, %r1, %r2;";
        assert!(!differ(old, ".reg .b32 %r<9>;\nld %r7, [a];\nld %r5, [b];\nsub %r8, %r7, %r5;"));
        assert!(differ(old, ".reg .b32 %r<4>;\nld %r1, [a];\nld %r2, [b];\nsub %r3, %r2, %r1;"));
        assert!(differ("v_sub_u32 v2, v0, v1", "v_sub_u32 v2, v1, v0"));
        assert!(differ("mov %f1, 0;", "mov %r1, 0;"));
    }
}
