//! A change that is known to work, and how it is told.

use std::fmt;

use super::changes::{Action, Change};
use super::{Promise, Remedy};
use crate::report::Job;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// As in "add `contract` to %product and %sum".
    pub summary: String,
    /// The whole IR with the change. No line moves.
    pub ir: String,
    /// The lines that differ, by their number.
    pub lines: Vec<(usize, String)>,
    pub promises: Vec<Promise>,
    /// The other CPU or feature, if it takes one.
    pub target: Option<Remedy>,
    /// The line of output that it gains.
    pub gives: Option<String>,
    /// The CPU that it leaves, which the IR's attributes may name.
    old_cpu: String,
}

impl Fix {
    pub(super) fn new(job: &Job, cured: &Job, changes: &[&Change]) -> Fix {
        let target =
            (cured.subtarget != job.subtarget).then(|| job.remedy((*cured.subtarget).clone()));
        let kinds: Vec<(&Action, String)> = (changes.chunk_by(|a, b| a.action == b.action))
            .map(|same| (&same[0].action, joined(same.iter().map(|change| &*change.subject))))
            .collect();
        let mut steps: Vec<String> = (kinds.chunk_by(|a, b| a.0.verb == b.0.verb && a.1 == b.1))
            .map(|same| {
                let ((verb, preposition), subjects) = (same[0].0.verb, &same[0].1);
                let words: Vec<_> = same.iter().map(|(it, _)| format!("`{}`", it.words)).collect();
                format!(
                    "{verb} {} {preposition} {subjects}",
                    joined(words.iter().map(String::as_str))
                )
            })
            .collect();
        steps.extend(target.iter().map(|remedy| format!("compile with `{}`", remedy.change)));
        let mut promises: Vec<Promise> = changes.iter().map(|change| *change.promise).collect();
        promises.dedup();
        let (old, new) = (job.document.text(), cured.document.text());
        let lines = (1..).zip(old.lines().zip(new.lines())).filter(|(_, (old, new))| old != new);
        Fix {
            summary: steps.join(", and "),
            ir: new.to_owned(),
            lines: lines.map(|(number, (_, new))| (number, new.trim().to_owned())).collect(),
            promises,
            target,
            gives: None,
            old_cpu: job.cpu().to_owned(),
        }
    }

    /// The IR as a file that needs no flags: a change of target is in its first `RUN` line.
    pub fn file(&self) -> String {
        let Some(Remedy { flags, .. }) = &self.target else { return self.ir.clone() };
        let attribute = |cpu: &str| format!("\"target-cpu\"=\"{cpu}\"");
        let cpu = flags.cpu.as_deref().unwrap_or(&self.old_cpu);
        let ir = self.ir.replace(&attribute(&self.old_cpu), &attribute(cpu));
        let is_replaced =
            |line: &&str| line.starts_with("; RUN: llc") && !line.trim_end().ends_with('\\');
        let rest = ir.split_inclusive('\n').next().filter(is_replaced).map_or(0, str::len);
        format!("; RUN: llc {flags}\n{}", &ir[rest..])
    }
}

fn joined<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.collect();
    match &names[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Cure: {}.", self.summary)?;
        self.lines.iter().try_for_each(|(number, text)| writeln!(f, "  line {number}: {text}"))?;
        self.gives.iter().try_for_each(|line| writeln!(f, "  Compiled, that gives: {line}"))?;
        for promise in &self.promises {
            writeln!(f, "  You promise that {}.", promise.meaning)?;
            for (languages, spelling) in promise.spellings() {
                writeln!(f, "    In {languages}: {spelling}")?;
            }
        }
        Ok(())
    }
}
