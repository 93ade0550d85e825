//! The passes, rules and patterns that acted in a compilation.

use std::fmt;

use super::Compilation;
use crate::codegen::machine::Stage;
use crate::codegen::{FunctionTrace, RuleKind, node_title};
use crate::dag::{Cause, Phase};

/// One change to a function. It prints as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Action {
    pub function: String,
    /// The kind of pass, or the phase of the DAG.
    pub stage: &'static str,
    /// Of the rule, the pass or the pattern. An anonymous pattern goes by its result.
    pub name: String,
    pub is_pattern: bool,
    /// The node that it was applied to, as in `bb.0 t7 add`; empty for a pass.
    pub subject: String,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Action { function, stage, name, is_pattern, subject } = self;
        let pattern = if *is_pattern { "pattern " } else { "" };
        let on = if subject.is_empty() { "" } else { " on " };
        write!(f, "@{}: {stage}: {pattern}{name}{on}{subject}", function.escape_debug())
    }
}

impl Compilation {
    /// In the order of the pipeline, as far as each function came. What changed nothing is left out.
    pub fn trace(&self) -> Vec<Action> {
        self.traces.iter().flat_map(|trace| self.actions(trace)).collect()
    }

    pub(super) fn actions(&self, trace: &FunctionTrace) -> Vec<Action> {
        let set = &self.job.set;
        let action = |stage, name: &str| Action {
            function: trace.function.name.to_string(),
            stage,
            name: name.to_owned(),
            is_pattern: false,
            subject: String::new(),
        };
        let passes = trace.preparations.iter();
        let mut actions: Vec<_> =
            passes.map(|pass| action(RuleKind::IrPass.name(), pass.name)).collect();
        for block in &trace.blocks {
            for step in block.journal.steps() {
                // Only building has no subject.
                let Some(id) = step.subject else { continue };
                let title = node_title(set, block.journal.node(id));
                let subject = format!("bb.{} t{} {title}", block.block.index(), id.index());
                let (name, is_pattern) = match step.cause {
                    Cause::Rule(rule) => (rule.name, false),
                    Cause::Pattern(id) => {
                        (set[id].name.as_deref().unwrap_or(&set[id].result_text), true)
                    }
                };
                let is_stand_in = matches!(step.cause, Cause::Pattern(id) if set.is_stand_in(id));
                let subject = if is_stand_in { subject + ", standing in for C++" } else { subject };
                actions.push(Action { is_pattern, subject, ..action(stage(step.phase), name) });
            }
        }
        for pair in trace.stages.windows(2) {
            if !is_same_code(&pair[0], &pair[1]) {
                actions.push(action(RuleKind::MachinePass.name(), pair[1].pass.name));
            }
        }
        actions
    }
}

fn stage(phase: Phase) -> &'static str {
    match phase {
        Phase::Build => "build",
        Phase::Combine | Phase::CombineTypes | Phase::CombineLegal => "combine",
        Phase::LegalizeTypes => "legalize types",
        Phase::LegalizeOperations => "legalize operations",
        Phase::Select => "select",
    }
}

fn is_same_code(before: &Stage, after: &Stage) -> bool {
    before.outline.layout == after.outline.layout
        && before.sizes == after.sizes
        && before.does_the_same(after)
}
