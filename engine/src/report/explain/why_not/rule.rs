//! Why a rule or pass, asked about by its name, did not act.

use std::cmp::Reverse;

use super::{Answer, Obstacle, Question};
use crate::codegen::guard::Hearing;
use crate::codegen::rewrites_of;
use crate::report::{Compilation, RuleSummary, Ruling};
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
        Answer {
            instruction: rule.name.to_owned(),
            is_rule: true,
            is_present: !present.is_empty()
                && (obstacles.is_empty() || acted.contains(&question.line)),
            present,
            present_because: Vec::new(),
            obstacles,
            fix: None,
            weight,
        }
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
