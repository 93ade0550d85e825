//! Why a rule or pass, asked about by its name, did not act.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Answer, Obstacle, Question};
use crate::codegen::guard::Hearing;
use crate::codegen::{FunctionTrace, Recording, rewrites_of};
use crate::report::explain::cure::{Fix, Hope, Search};
use crate::report::explain::guards::Replay;
use crate::report::{Compilation, Job, RuleSummary, Ruling};
use crate::source::Cancel;
use crate::targets;

impl Compilation {
    /// Each try that the rule declined, the one that came furthest first.
    pub fn refusals(&self, function: usize, rule: &str) -> Vec<Ruling> {
        let refusals = self.declined(function, rule);
        refusals.into_iter().map(|hearing| Ruling::new(&self.job, hearing)).collect()
    }

    fn declined(&self, function: usize, rule: &str) -> Vec<&Hearing> {
        let hearings = self.heard(function).hearings.iter();
        let mut declined: Vec<_> =
            hearings.filter(|it| !it.acted && it.rule.name == rule).collect();
        declined.sort_by_key(|hearing| Reverse(hearing.checks.len()));
        declined
    }

    pub(super) fn why_not_rule(
        &self,
        function: usize,
        rule: &RuleSummary,
        question: &Question,
        cancel: &Cancel,
    ) -> Answer {
        let line = |hearing: &Hearing| hearing.span.map(|span| self.job.document.line_of(span));
        let own = self.heard(function).hearings.iter().filter(|it| it.rule.name == rule.name);
        let acted: Vec<_> = own.filter(|it| it.acted && it.node.is_some()).map(line).collect();
        let mut declined = self.declined(function, rule.name);
        declined.sort_by_key(|hearing| line(hearing) != question.line);
        let mut seen: Vec<_> = acted.clone();
        declined.retain(|hearing| {
            !seen.contains(&line(hearing)) && {
                seen.push(line(hearing));
                true
            }
        });
        let obstacle = |hearing: &&Hearing| Obstacle {
            cause: hearing.obstacle().map(|check| check.text.clone()).unwrap_or_default(),
            ir: hearing.span.iter().map(|&span| self.job.ir_line(span)).collect(),
            ruling: Some(Ruling::new(&self.job, hearing)),
            ..Obstacle::default()
        };
        let mut obstacles: Vec<_> =
            declined.iter().take(super::MAX_OBSTACLES).map(obstacle).collect();
        let actions = self.actions(&self.traces[function]);
        let actions =
            actions.iter().filter(|action| !action.is_pattern && action.name == rule.name);
        let present: Vec<_> = actions.map(|action| (action.to_string(), None)).collect();
        let weight = obstacles.len() as u32;
        if obstacles.is_empty() && present.is_empty() {
            obstacles.push(Obstacle { cause: self.why_untried(rule), ..Obstacle::default() });
        }
        let is_present =
            !present.is_empty() && (obstacles.is_empty() || acted.contains(&question.line));
        let first = declined.first().filter(|_| !is_present);
        Answer {
            instruction: rule.name.to_owned(),
            is_rule: true,
            is_present,
            present,
            present_because: Vec::new(),
            obstacles,
            fix: first.and_then(|hearing| self.overcome(function, hearing, cancel)),
            weight,
        }
    }

    /// The smallest change with which the rule acts where it declined.
    fn overcome(&self, function: usize, refusal: &Hearing, cancel: &Cancel) -> Option<Fix> {
        let (input, place) = (self.input(function), refusal.span?);
        let line = self.job.document.line_of(place);
        let acts = |job: &Job, _: &FunctionTrace| {
            let Some(input) = job.document.module().function(&input.name) else { return false };
            let Replay { trace, heard, .. } = job.replay(input, BTreeSet::new(), cancel);
            let is_there = |it: &&Hearing| it.span.map(|at| job.document.line_of(at)) == Some(line);
            let own = heard.hearings.iter().filter(|it| it.rule == refusal.rule).filter(is_there);
            let outcomes: Vec<bool> = own.map(|hearing| hearing.acted).collect();
            // A rewrite may be tried until it acts. A pass decides in steps, and needs them all.
            let never_balks = refusal.node.is_some() || !outcomes.contains(&false);
            trace.outcome.is_ok() && outcomes.contains(&true) && never_balks
        };
        let is_access =
            input.inst_ids().any(|id| input[id].span == place && input[id].pointer().is_some());
        let search = Search {
            job: &self.job,
            function: &input.name,
            hope: if is_access { Hope::Access } else { Hope::Arithmetic },
            recording: Recording::OutputOnly,
            goal: &acts,
            is_able: &|subtarget| *subtarget == *self.job.subtarget,
            cancel,
        };
        search.run().map(|(fix, _)| fix)
    }

    fn why_untried(&self, rule: &RuleSummary) -> String {
        let mut rewrites = rewrites_of(targets::for_family(self.job.family()));
        match rewrites.find(|rewrite| rewrite.rule.name == rule.name) {
            _ if self.job.disabled().contains(&rule.name) => "it is switched off".to_owned(),
            None => format!("it found nothing of the form `{}`", rule.formula),
            Some(rewrite) => {
                let kinds: Vec<_> = rewrite.on.iter().map(|opcode| opcode.name()).collect();
                format!(
                    "it is tried on {}, and no such node came to it: there is none, it is legal as \
                     it is, or an earlier rule took it",
                    kinds.join(", ")
                )
            }
        }
    }
}
