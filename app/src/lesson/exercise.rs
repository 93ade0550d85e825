//! Exercises: write patterns so that some functions compile to few enough instructions.

use std::collections::BTreeMap;

use isel_engine::prove::{Outcome, Prover};
use isel_engine::report::view::FunctionView;
use isel_engine::report::{Compilation, Job};
use isel_engine::sim::{Checker, ProveOptions, Verdict, VerifyOptions};
use isel_engine::source::{Cancel, SourceMap};
use serde::{Deserialize, Serialize};

use crate::exploration::Exploration;
use crate::sets;

/// The starts of the mnemonics that only pass arguments, wait or return. They are not counted.
const OVERHEAD: [&str; 9] = [
    "ld.param",
    "st.param",
    "ret",
    "s_wait",
    "s_nop",
    "s_delay_alu",
    "s_setpc",
    "s_set_pc",
    "s_endpgm",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    /// The bundled file that the attempt is read after, such as `nvptx/NVPTX.td`.
    after: String,
    /// By function, how many instructions it may take. All functions must stay correct.
    most: BTreeMap<String, usize>,
    /// What the editor holds at first.
    #[serde(default)]
    pub start: String,
    pub hint: String,
    pub answer: String,
}

/// Each variant has a sentence for the student.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Solved(String),
    /// The output is right, but too long.
    TooLong(String),
    /// It does not compile, or computes something else.
    Wrong(String),
    /// The simulator cannot run the output.
    Undecided(String),
}

impl Judgement {
    pub fn sentence(&self) -> &str {
        let (Self::Solved(text) | Self::TooLong(text) | Self::Wrong(text) | Self::Undecided(text)) =
            self;
        text
    }
}

impl Exercise {
    /// The name under which an attempt is part of the set.
    pub const FILE: &str = "exercise.td";

    pub(super) fn fault(&self) -> Option<String> {
        if self.most.is_empty() {
            return Some("`most` names no function".into());
        }
        let is_bundled = sets::is_bundled_file(&self.after);
        (!is_bundled).then(|| format!("`{}` is not a bundled pattern file", self.after))
    }

    pub fn attempt(exploration: &Exploration) -> &str {
        exploration.edits.get(Self::FILE).map_or("", String::as_str)
    }

    /// An attempt is an edit like any other, so it can be saved and explored further.
    pub fn set_attempt(&self, exploration: &mut Exploration, attempt: &str) {
        let include = format!("\ninclude \"{}\"\n", Self::FILE);
        let original = || sets::bundled_file(&self.after).unwrap_or_default();
        let host = exploration.edits.entry(self.after.clone()).or_insert_with(original);
        if !host.contains(&include) {
            *host += &include;
        }
        exploration.edits.insert(Self::FILE.to_owned(), attempt.to_owned());
    }

    /// `job` has the exercise's own IR and target, and the set with the attempt.
    pub fn judge(&self, job: &Job, cancel: &Cancel) -> Judgement {
        let compilation = std::sync::Arc::new(job.compile(cancel));
        if let Some(error) = compilation.diagnostics().iter().find(|found| found.is_error()) {
            return Judgement::Wrong(format!("It does not compile: {}.", error.message));
        }
        let tested = match test(&compilation, cancel) {
            Ok(tested) => tested,
            Err(judgement) => return judgement,
        };
        let mut options = ProveOptions::default();
        options.cancel = cancel.clone();
        let proofs = Prover::new(job.pattern_set()).prove_all(Self::FILE, &options);
        for proof in &proofs {
            if let Outcome::Refuted(found) = &proof.outcome {
                return Judgement::Wrong(format!(
                    "It passes {tested} tests, but `{}` is wrong: {found}.",
                    proof.pattern
                ));
            }
        }
        let mut counts = Vec::new();
        for (name, &most) in &self.most {
            let index = compilation.function_names().position(|own| own == name);
            let Some(view) = index.and_then(|it| FunctionView::new(compilation.clone(), it)) else {
                return Judgement::Undecided(format!("The exercise has no function `@{name}`."));
            };
            let mnemonics = view.output.iter().filter_map(|line| line.mnemonic());
            let is_work = |it: &&str| !OVERHEAD.iter().any(|start| it.starts_with(start));
            let count = mnemonics.filter(is_work).count();
            let takes =
                format!("`@{name}` takes {count} instruction{}", if count == 1 { "" } else { "s" });
            if count > most {
                return Judgement::TooLong(format!("Not yet: {takes}, and the goal is {most}."));
            }
            counts.push(takes);
        }
        let counts = counts.join(", ");
        let is_proved = !proofs.is_empty()
            && proofs.iter().all(|proof| matches!(proof.outcome, Outcome::Proved));
        let proved = if is_proved { " Your patterns are proved for all inputs." } else { "" };
        Judgement::Solved(format!(
            "Solved: {counts}, and the output was right on {tested} inputs.{proved}"
        ))
    }
}

/// Runs each function as IR and as assembly. Returns on how many inputs they agreed.
fn test(compilation: &Compilation, cancel: &Cancel) -> Result<usize, Judgement> {
    let (job, mut sources) = (compilation.job(), SourceMap::default());
    let ir = sources.add(job.document().path(), job.document().text());
    let assembly = sources.add("<output>", compilation.assembly());
    let machine = job.machine();
    let checker = Checker::new(&sources, ir, assembly, &machine).map_err(|errors| {
        let cause = errors.first().map_or("", |error| &error.message);
        Judgement::Wrong(format!("The output is not valid assembly: {cause}."))
    })?;
    let mut options = VerifyOptions::default();
    options.cancel = cancel.clone();
    let mut inputs = 0;
    for name in compilation.function_names() {
        let undecided =
            |cause: &str| Judgement::Undecided(format!("`@{name}` cannot be tested: {cause}."));
        match checker.verify(name, &options) {
            Verdict::Passed { tested, .. } => inputs += tested,
            Verdict::Mismatch(found) => {
                let notes: String =
                    found.notes.iter().map(|it| format!("\n{}", it.message)).collect();
                let sentence = format!("Wrong result in `@{name}`: {}{notes}", found.message);
                return Err(Judgement::Wrong(sentence));
            }
            Verdict::Undecided(found) => return Err(undecided(&found.message)),
            _ => return Err(undecided("there is no verdict")),
        }
    }
    Ok(inputs)
}
