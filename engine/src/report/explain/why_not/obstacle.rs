//! One thing that kept an instruction away, in words.

use std::fmt;

use super::leads::{Evidence, Lead, Preemption, word};
use super::wanted::{Sighting, Wanted, printed};
use crate::codegen::guard::{Hearing, Trial};
use crate::codegen::node_title;
use crate::codegen::select::Rejection;
use crate::dag::{Cause, MachineBlockId, NodeId};
use crate::report::IrLine;
use crate::report::explain::guards::Replay;
use crate::report::explain::reason::{Alternatives, Narrator};
use crate::report::explain::why::rewrite;
use crate::report::explain::{Candidate, PatternSummary, Rewrite, Ruling, Verdict, node_line};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The end of a sentence that starts with "No such instruction:".
    pub cause: String,
    pub ir: Vec<IrLine>,
    /// The node that it is about, with its line in a DAG dump.
    pub node: Option<(MachineBlockId, NodeId, String)>,
    /// The rule or pass whose guard it is.
    pub ruling: Option<Ruling>,
    /// The pattern that failed, or that won and gave something else in the end.
    pub pattern: Option<Candidate>,
    /// What was chosen in its place.
    pub winner: Option<String>,
    /// The step that took the pattern's shape away before selection.
    pub preempted_by: Option<Rewrite>,
    /// With `preempted_by`: what this CPU lacks, if no pattern of that shape could be used on it.
    pub unavailable: Option<String>,
}

impl Replay {
    pub(super) fn obstacle(&self, lead: &Lead, wanted: &Wanted) -> Option<Obstacle> {
        let mut places = lead.places.clone();
        places.sort();
        places.dedup();
        let ir = places.into_iter().map(|span| self.job.ir_line(span)).collect();
        let obstacle = match &lead.evidence {
            Evidence::Hearing(hearing) => self.of_hearing(hearing, wanted)?,
            Evidence::Trial(trial) => self.of_trial(trial, wanted)?,
            Evidence::Preemption(preemption) => self.of_preemption(preemption)?,
        };
        Some(Obstacle { ir, ..obstacle })
    }

    fn node_at(
        &self,
        block: MachineBlockId,
        node: NodeId,
        position: usize,
    ) -> Option<(MachineBlockId, NodeId, String)> {
        let dag = self.trace.block(block)?.journal.snapshot(position);
        Some((block, node, node_line(&self.job.set, &dag, node)))
    }

    fn of_hearing(&self, hearing: &Hearing, wanted: &Wanted) -> Option<Obstacle> {
        // A rule with several cases says early on which of them it rules out.
        let set = &*self.job.set;
        let roots = || wanted.patterns.iter().flat_map(|&id| set.root_opcodes(&set[id]));
        let ruled_out = hearing.checks.iter().find(|check| {
            let subject = check.text.split(' ').next().unwrap_or_default();
            hearing.rule.makes(subject) && roots().any(|&root| word(root) == subject)
        });
        let cause = match (ruled_out.or(hearing.obstacle()), hearing.node) {
            (Some(check), _) => check.text.clone(),
            (None, node) => {
                let journal = &self.trace.block(node?.block)?.journal;
                let (_, made) = journal.steps()[node?.step].replaced.first()?;
                let made = node_title(&self.job.set, journal.node(made.node));
                format!("`{}` made {made} instead", hearing.rule.name)
            }
        };
        Some(Obstacle {
            cause,
            node: hearing.node.and_then(|node| self.node_at(node.block, node.id, node.step)),
            ruling: Some(Ruling::new(&self.job, hearing)),
            ..Obstacle::default()
        })
    }

    fn of_trial(&self, Trial { node, attempt }: &Trial, wanted: &Wanted) -> Option<Obstacle> {
        let (set, journal) = (&*self.job.set, &self.trace.block(node.block)?.journal);
        let dag = journal.snapshot(node.step);
        let name = |id: NodeId| self.heard.names.get(&(node.block, id)).cloned();
        let alternatives = Alternatives::default();
        let narrator =
            Narrator { name: &name, ..Narrator::new(&self.job, set, &dag, &alternatives) };
        let chosen = journal.steps().get(node.step).map(|step| step.cause);
        let wins = chosen == Some(Cause::Pattern(attempt.pattern));
        let candidate = narrator.candidate(node.id, attempt, wins);
        let winner = chosen.filter(|_| !wins).map(|cause| match cause {
            Cause::Pattern(id) => PatternSummary::new(set, id).to_string(),
            Cause::Rule(rule) => format!("the built-in rule `{}`", rule.name),
        });
        let subject = name(node.id).unwrap_or_default();
        let cause = match (&candidate.verdict, &attempt.outcome, attempt.checks.last()) {
            (Verdict::Won, ..) => {
                let is_own = |at: (MachineBlockId, NodeId)| {
                    at.0 == node.block && journal.born(at.1) == node.step
                };
                let mut lines = printed(&self.trace).into_iter();
                match lines.rfind(|(inst, _)| inst.origin.node.is_some_and(is_own)) {
                    Some((inst, text)) => {
                        let text = Sighting::new(&self.trace, inst, text).text;
                        let span = inst.origin.ir.map(|id| self.trace.function[id].span);
                        let mut later = self
                            .heard
                            .hearings
                            .iter()
                            .filter(|it| span.is_some() && it.span == span);
                        let why = later
                            .rfind(|it| it.is_last_resort_of_a_pass())
                            .and_then(Hearing::obstacle);
                        let why = why.map_or(String::new(), |check| format!(", as {}", check.text));
                        format!("its pattern takes {subject}, which comes out as `{text}`{why}")
                    }
                    None => format!("its pattern takes {subject}, and a later pass replaces that"),
                }
            }
            (Verdict::Outranked, ..) => format!(
                "a pattern for `{}` matches {subject}, but {} is tried first",
                wanted.name,
                winner.as_deref().unwrap_or("another")
            ),
            (verdict, Err(Rejection::Subtarget { .. }), _) => format!("it {}", verdict.text()),
            (_, _, Some(check)) => check.text.clone(),
            (verdict, ..) => verdict.text().to_owned(),
        };
        Some(Obstacle {
            cause,
            node: Some((node.block, node.id, node_line(set, &dag, node.id))),
            pattern: Some(candidate),
            winner,
            ..Obstacle::default()
        })
    }

    fn of_preemption(&self, found: &Preemption) -> Option<Obstacle> {
        let (set, journal) = (&*self.job.set, &self.trace.block(found.block)?.journal);
        let (dag, alternatives) = (journal.snapshot(found.position), Alternatives::default());
        let narrator = Narrator::new(&self.job, set, &dag, &alternatives);
        let needs: Option<Vec<_>> =
            found.patterns.iter().map(|&id| narrator.unmet_need(id)).collect();
        let need = needs.and_then(|needs| needs.into_iter().next());
        let hearing = self.heard.of_step(found.block, found.step);
        let step = rewrite(set, journal, found.step)?;
        let cause = match (&need, hearing.and_then(Hearing::obstacle)) {
            (Some(need), _) => format!("it {need}"),
            (None, Some(check)) => check.text.clone(),
            (None, None) => {
                format!("`{}` came first. {}", step.rule, step.why.trim_end_matches('.'))
            }
        };
        Some(Obstacle {
            cause,
            node: Some((found.block, found.node, node_line(set, &dag, found.node))),
            ruling: hearing.map(|hearing| Ruling::new(&self.job, hearing)),
            preempted_by: Some(step),
            unavailable: need.map(|need| format!("Its pattern {need}.")),
            ..Obstacle::default()
        })
    }
}

/// All but the cause itself.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ir.iter().try_for_each(|line| writeln!(f, "  at    {line}"))?;
        match (&self.preempted_by, &self.ruling) {
            (Some(step), _) => writeln!(f, "  It had the shape, but before selection {step}")?,
            (None, Some(Ruling { rule, acted, .. })) => {
                let outcome = if *acted { "acted" } else { "declined" };
                writeln!(f, "  rule  `{}` {outcome}", rule.name)?;
            }
            (None, None) => {}
        }
        self.ruling.iter().try_for_each(|ruling| ruling.write_details(f))?;
        self.unavailable.iter().try_for_each(|need| writeln!(f, "  {need}"))?;
        self.pattern.iter().try_for_each(|pattern| write!(f, "{pattern}"))?;
        self.winner.iter().try_for_each(|winner| writeln!(f, "  won   {winner}"))
    }
}
