//! Every pass and phase of one function, each with the text that it leaves.

use std::fmt;
use std::sync::Arc;

use similar::TextDiff;

use super::compilation::{block_title, compile_guarded};
use super::{Compilation, Job, RuleSummary};
use crate::codegen::machine::print_machine_ir;
use crate::codegen::{FunctionTrace, Recording, RuleKind};
use crate::dag::{Phase, Rule};
use crate::ir;
use crate::patterns::LoadError;
use crate::source::Cancel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    Ir,
    Dag,
    Machine,
    Assembly,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PipelineStep {
    pub name: &'static str,
    /// That of `after`.
    pub form: Form,
    /// The pass. `None` for a phase of the DAG and for printing.
    pub pass: Option<RuleSummary>,
    /// For a phase of the DAG: the rules that acted in it, each with how often.
    pub rules: Vec<(RuleSummary, usize)>,
    pub before: Arc<str>,
    pub after: Arc<str>,
    /// Whether `before` is in another form, so that comparing lines would show nothing.
    pub translates: bool,
}

impl PipelineStep {
    pub fn has_changed(&self) -> bool {
        self.before != self.after
    }
}

/// A heading, then the changes as a unified diff.
impl fmt::Display for PipelineStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.pass.map_or("phase", |pass| pass.kind);
        if !self.has_changed() {
            return writeln!(f, "== {} ({kind}): no change", self.name);
        }
        writeln!(f, "== {} ({kind})", self.name)?;
        match self.translates {
            true => f.write_str(&self.after),
            false => {
                write!(f, "{}", TextDiff::from_lines(&*self.before, &*self.after).unified_diff())
            }
        }
    }
}

impl Job {
    /// The function as it comes in, then after each IR pass that it gets through.
    pub(super) fn ir_stages(&self, function: &ir::Function) -> Vec<(Rule, ir::Function)> {
        let mut stages = Vec::new();
        let keep = |pass, _, function: &ir::Function| stages.push((pass, function.clone()));
        // A pass that refuses the function may have left it half done.
        if self.compiler(&Cancel::default()).prepare(&mut function.clone(), keep).is_err() {
            stages.pop();
        }
        stages
    }

    /// The module as the IR passes leave it, or as it stands after the pass `after`. For a pass
    /// that runs several times, `simplify,2` names the second.
    pub fn ir_text(&self, after: Option<&str>) -> Result<String, LoadError> {
        let cancel = Cancel::default();
        let passes = self.environment(&cancel).target.preparations();
        let count = match after {
            None => passes.len(),
            Some(after) => {
                let names = pass_labels(passes.iter().map(|pass| pass.rule.name));
                let bare = after.strip_suffix(",1").unwrap_or(after);
                1 + names.iter().position(|name| name == bare).ok_or_else(|| {
                    let names = names.join(" ");
                    LoadError::new(format!("there is no IR pass `{after}`; there are: {names}"))
                })?
            }
        };
        let last = |function| self.ir_stages(function).into_iter().take(count).next_back();
        let functions: Vec<_> = self.functions().filter_map(last).map(|(_, it)| it).collect();
        Ok(ir::print_module(self.document.text(), self.document.module(), &functions))
    }
}

fn pass_labels(names: impl Iterator<Item = &'static str>) -> Vec<String> {
    let names: Vec<_> = names.collect();
    let label = |(index, name): (usize, &&str)| match names[..index]
        .iter()
        .filter(|earlier| *earlier == name)
        .count()
    {
        0 => (*name).to_owned(),
        earlier => format!("{name},{}", earlier + 1),
    };
    names.iter().enumerate().map(label).collect()
}

impl Compilation {
    /// As far as the function came.
    pub fn pipeline(&self, function: usize) -> Vec<PipelineStep> {
        let (job, cancel) = (&self.job, Cancel::default());
        let Some(trace) = self.traces.get(function).filter(|it| it.function.error.is_none()) else {
            return Vec::new();
        };
        let print =
            |function: &_| ir::print_function(job.document.text(), job.document.module(), function);
        let input = self.input(function);
        let mut last = (Form::Ir, Arc::<str>::from(print(input)));
        let mut steps = Vec::new();
        let mut add = |name, form, pass, rules, text: String| {
            let after = Arc::<str>::from(text);
            let (old_form, before) = std::mem::replace(&mut last, (form, after.clone()));
            let translates = old_form != form;
            steps.push(PipelineStep { name, form, pass, rules, before, after, translates });
        };
        for (pass, function) in job.ir_stages(input) {
            let (summary, text) = (RuleSummary::new(RuleKind::IrPass, &pass), print(&function));
            add(pass.name, Form::Ir, Some(summary), Vec::new(), text);
        }
        let reached = trace.blocks.iter().filter_map(|block| block.completed).max();
        for phase in Phase::ALL.into_iter().filter(|&phase| Some(phase) <= reached) {
            let (rules, text) = (self.rules_in(trace, phase), self.dags_after(trace, phase));
            add(title(phase), Form::Dag, None, rules, text);
        }
        for stage in &trace.stages {
            let code =
                print_machine_ir(&job.environment(&cancel), &trace.function, &stage.to_code());
            let summary = RuleSummary::new(RuleKind::MachinePass, &stage.pass);
            add(stage.pass.name, Form::Machine, Some(summary), Vec::new(), code.to_string());
        }
        if let Ok(compiled) = &trace.outcome {
            add("print", Form::Assembly, None, Vec::new(), compiled.listing.to_string());
        }
        steps
    }

    /// If rules are switched off: the output as it would be with them, and as it is.
    pub fn effect_of_disabling(&self, function: usize, cancel: &Cancel) -> Option<PipelineStep> {
        self.job.disabled().first()?;
        let output = |trace: &FunctionTrace| match &trace.outcome {
            Ok(compiled) => Arc::from(compiled.listing.to_string()),
            Err(failure) => Arc::from(format!("error: {}\n", failure.diagnostic.message)),
        };
        let whole = self.job.without(&[] as &[&str]).ok()?;
        let with_all =
            compile_guarded(&whole.compiler(cancel), self.input(function), Recording::OutputOnly);
        Some(PipelineStep {
            name: "effect of switching off",
            form: Form::Assembly,
            pass: None,
            rules: Vec::new(),
            before: output(&with_all),
            after: output(&self.traces[function]),
            translates: false,
        })
    }

    fn dags_after(&self, trace: &FunctionTrace, phase: Phase) -> String {
        let mut text = String::new();
        for block in trace.blocks.iter().filter(|block| block.completed.is_some()) {
            text += &format!("{}:\n", block_title(trace, block));
            let lines = self.dag_lines(&block.journal.snapshot(block.journal.end_of(phase)));
            text.extend(lines.iter().map(|line| format!("  {line}\n")));
        }
        text
    }

    fn rules_in(&self, trace: &FunctionTrace, phase: Phase) -> Vec<(RuleSummary, usize)> {
        let steps = trace.blocks.iter().flat_map(|block| block.journal.steps());
        let own = steps.filter(|step| step.phase == phase && step.subject.is_some());
        let mut counts = indexmap::IndexMap::<Rule, usize>::new();
        own.filter_map(|step| step.cause.rule()).for_each(|it| *counts.entry(it).or_default() += 1);
        let family = self.job.family();
        counts.iter().map(|(rule, &count)| (RuleSummary::of(family, rule), count)).collect()
    }
}

fn title(phase: Phase) -> &'static str {
    match phase {
        Phase::Build => "build the DAG",
        Phase::Combine => "combine",
        Phase::LegalizeTypes => "legalize types",
        Phase::CombineTypes => "combine with legal types",
        Phase::LegalizeOperations => "legalize operations",
        Phase::CombineLegal => "combine with legal operations",
        Phase::Select => "select",
    }
}
