//! One job across a family's CPUs: equal outputs are merged, and each change is traced to its cause.

use std::collections::BTreeSet;
use std::fmt;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Compilation, Job, PatternSummary};
use crate::dag::{Cause as StepCause, Journal, Node, PatternId, Phase, Rule};
use crate::patterns::LoadError;
use crate::patterns::legality::Question;
use crate::source::{Cancel, Location, Span};

const MAX_CAUSES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sweep {
    /// In the order of the CPUs.
    pub bands: Vec<Band>,
}

/// Neighbouring CPUs with the same output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Band {
    pub cpus: Vec<String>,
    /// The listings of the functions, and `error:` lines for those that failed.
    pub output: String,
    pub instruction_count: usize,
    pub has_errors: bool,
    /// An earlier band with the same output.
    pub same_as: Option<usize>,
    /// Why it differs from the band before it.
    pub causes: Vec<Boundary>,
}

/// One reason why two CPUs get different code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Boundary {
    pub text: String,
    /// The predicate's pattern or the legality rule, in the set's files.
    pub place: Option<(Span, Location)>,
}

impl Job {
    /// Compiles for `cpus`, or for every CPU of the family if there are none.
    pub fn sweep(&self, cpus: &[String], cancel: &Cancel) -> Result<Sweep, LoadError> {
        let names: Vec<&str> = if cpus.is_empty() {
            self.set.cpu_names().collect()
        } else {
            cpus.iter().map(String::as_str).collect()
        };
        let subtargets: Result<Vec<_>, _> =
            names.iter().map(|cpu| self.subtarget_for(cpu)).collect();
        let levels: Vec<Level> = subtargets
            .map_err(LoadError::new)?
            .into_par_iter()
            .map(|subtarget| Level::new(&self.on(subtarget).compile(cancel)))
            .collect();
        let mut bands: Vec<Band> = Vec::new();
        let mut previous: Option<&Level> = None;
        for run in levels.chunk_by(|a, b| a.output == b.output) {
            let first = &run[0];
            bands.push(Band {
                cpus: run.iter().map(|level| level.job.cpu().to_owned()).collect(),
                output: first.output.clone(),
                instruction_count: first.instruction_count,
                has_errors: first.has_errors,
                same_as: bands.iter().position(|band| band.output == first.output),
                causes: previous.map(|previous| causes(previous, first)).unwrap_or_default(),
            });
            previous = run.last();
        }
        Ok(Sweep { bands })
    }
}

/// What a sweep keeps of one compilation.
struct Level {
    job: Job,
    output: String,
    instruction_count: usize,
    has_errors: bool,
    patterns: BTreeSet<PatternId>,
    /// DAG rules and machine passes that did something, in order.
    rules: Vec<Rule>,
    /// What legalization was asked about this code.
    questions: FxHashSet<Question>,
}

impl Level {
    fn new(compilation: &Compilation) -> Level {
        let mut level = Level {
            job: compilation.job.clone(),
            output: String::new(),
            instruction_count: 0,
            has_errors: false,
            patterns: BTreeSet::new(),
            rules: Vec::new(),
            questions: FxHashSet::default(),
        };
        for trace in &compilation.traces {
            match &trace.outcome {
                Ok(compiled) => {
                    level.output += &compiled.listing.to_string();
                    let mut shown: Vec<_> =
                        compiled.listing.lines.iter().filter_map(|line| line.inst).collect();
                    shown.dedup();
                    level.instruction_count += shown.len();
                }
                Err(failure) => {
                    level.output += &format!(
                        "error: @{}: {}\n",
                        trace.function.name, failure.diagnostic.message
                    );
                    level.has_errors = true;
                }
            }
            trace.blocks.iter().for_each(|block| level.add_journal(&block.journal));
            trace
                .passes_by_instruction()
                .into_iter()
                .flatten()
                .for_each(|pass| level.add_rule(pass));
        }
        level
    }

    fn add_rule(&mut self, rule: Rule) {
        if !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
    }

    fn add_journal(&mut self, journal: &Journal) {
        for (index, step) in journal.steps().iter().enumerate() {
            match step.cause {
                StepCause::Pattern(pattern) => _ = self.patterns.insert(pattern),
                StepCause::Rule(rule) => self.add_rule(*rule),
            }
            if step.phase < Phase::Select {
                journal
                    .created_by(index)
                    .for_each(|id| self.add_questions(journal, journal.node(id)));
            }
        }
    }

    /// Some operations are judged by their result's type and some by an operand's, so both count.
    fn add_questions(&mut self, journal: &Journal, node: &Node) {
        let types =
            node.types.iter().copied().chain(node.operands.iter().map(|operand| operand.ty));
        for ty in types.filter(|ty| ty.is_data()) {
            self.questions.extend([Question::Type(ty), Question::Operation(node.opcode, ty)]);
            if let Some(access) = node.memory() {
                let (value, memory) = (ty, access.ty);
                self.questions
                    .extend([Question::Load { value, memory }, Question::Store { value, memory }]);
            }
            for operand in &node.operands {
                if let crate::dag::Payload::CondCode(code) = journal.node(operand.node).payload {
                    self.questions.insert(Question::CondCode(code, ty));
                }
            }
        }
    }
}

/// Data first; then Rust rules that ran on one side only; then the queries whose answers differ.
fn causes(old: &Level, new: &Level) -> Vec<Boundary> {
    let mut causes = legality_causes(old, new);
    causes.extend(predicate_causes(new, old).chain(predicate_causes(old, new)));
    if causes.is_empty() {
        causes.extend(rule_causes(new, old).chain(rule_causes(old, new)));
    }
    if causes.is_empty() {
        let queries = old.job.subtarget.differences(&new.job.subtarget).join(", ");
        let text = format!(
            "The same patterns and rules apply. Later passes and the printer see other answers to {queries}."
        );
        causes.push(Boundary { text, place: None });
    }
    causes.truncate(MAX_CAUSES);
    causes
}

fn legality_causes(old: &Level, new: &Level) -> Vec<Boundary> {
    let (before, after) = (&old.job.legality, &new.job.legality);
    let mut asked: Vec<Question> = old.questions.intersection(&new.questions).copied().collect();
    asked.sort();
    asked.retain(|&question| before.answer(question) != after.answer(question));
    // Of the two deciding rules, the one that does not apply on both sides made the difference.
    let applies_to_both = |rule: &&crate::patterns::legality::Rule| {
        rule.applies_to(&old.job.subtarget) && rule.applies_to(&new.job.subtarget)
    };
    let boundaries = asked.into_iter().filter_map(|question| {
        let rule = after
            .rule(question)
            .into_iter()
            .chain(before.rule(question))
            .find(|rule| !applies_to_both(rule))?;
        let why = if rule.why.is_empty() { String::new() } else { format!(": {}", rule.why) };
        let (was, is, when) = (before.answer(question), after.answer(question), rule.when.text());
        let text = format!("{question} is now {is}, not {was}, by the rule for `{when}`{why}");
        Some(Boundary { text, place: Some((rule.span, new.job.set.sources.location(rule.span))) })
    });
    boundaries.collect()
}

/// The patterns that `user` chose and that `other` may not, one for each predicate.
fn predicate_causes<'a>(user: &'a Level, other: &'a Level) -> impl Iterator<Item = Boundary> + 'a {
    let set = &*user.job.set;
    let mut named = FxHashSet::default();
    user.patterns.iter().filter_map(move |&id| {
        let predicate = set.unmet_predicate(id, &other.job.subtarget)?;
        let PatternSummary { name, span, location, .. } = PatternSummary::new(set, id);
        let (code, holder, lacker) =
            (set[predicate].condition.text(), user.job.cpu(), other.job.cpu());
        let text = format!("{name} needs `{code}`, which holds on {holder} and not on {lacker}");
        named.insert(predicate).then_some(Boundary { text, place: Some((span, location)) })
    })
}

fn rule_causes<'a>(user: &'a Level, other: &'a Level) -> impl Iterator<Item = Boundary> + 'a {
    user.rules.iter().filter(|rule| !other.rules.contains(rule)).map(|rule| {
        let (runner, skipper) = (user.job.cpu(), other.job.cpu());
        Boundary {
            text: format!("`{}` applies on {runner} and not on {skipper}. {}", rule.name, rule.why),
            place: None,
        }
    })
}

impl fmt::Display for Boundary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.place.iter().try_for_each(|(_, location)| write!(f, " ({location})"))
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for band in &self.bands {
            let plural = if band.instruction_count == 1 { "" } else { "s" };
            writeln!(
                f,
                "== {}: {} instruction{plural}",
                band.cpus.join(" "),
                band.instruction_count
            )?;
            band.causes.iter().try_for_each(|cause| writeln!(f, "   why: {cause}"))?;
            match band.same_as {
                Some(earlier) => {
                    writeln!(f, "\nThe same as on {}.\n", self.bands[earlier].cpus[0])?
                }
                None => writeln!(f, "\n{}\n", band.output.trim_matches('\n'))?,
            }
        }
        Ok(())
    }
}
