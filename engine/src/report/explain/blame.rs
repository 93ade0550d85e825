//! Finds the first step that changes a function's result, once `verify` has found a mismatch.
//!
//! Three experiments narrow it down, each judged by the simulators alone. The IR after each pass is
//! held against the assembly. Optional rules are switched on one by one. And the function is cut
//! short after each instruction in turn, to find the first whose value is wrong.

use std::fmt;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::PatternSummary;
use crate::dag::Cause;
use crate::ir::{self, Access, Constant, InstId, Op, Type, Value};
use crate::report::{Compilation, IrLine, Job, rules};
use crate::sim::{Checker, Verdict, VerifyOptions};
use crate::source::SourceMap;

/// Each cut is compiled and simulated.
const MAX_CUTS: usize = 200;
const MAX_SUSPECTS: usize = 6;
const PROBE: &str = "the.value";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blame {
    /// The IR pass after which the IR computes what the assembly does.
    pub pass: Option<&'static str>,
    /// The first optional rule or pass that brings the mismatch when it is switched on.
    pub rule: Option<&'static str>,
    /// The first instruction whose value or effect is wrong.
    pub first_wrong: Option<IrLine>,
    /// The rules and patterns that compile it and were not seen to work on an earlier instruction.
    pub suspects: Vec<String>,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(pass) = self.pass {
            return writeln!(f, "the first step that changes the result is the IR pass `{pass}`");
        }
        match (&self.suspects[..], self.rule) {
            ([only], _) => writeln!(f, "the first step that changes the result is {only}")?,
            ([], None) => writeln!(
                f,
                "no single step was found to change the result; suspect the passing of arguments \
                 and results, branches, or a required machine pass"
            )?,
            ([], Some(_)) => {}
            (several, _) => {
                writeln!(f, "the first step that changes the result is one of these:")?;
                several.iter().try_for_each(|suspect| writeln!(f, "  {suspect}"))?;
            }
        }
        self.first_wrong
            .iter()
            .try_for_each(|line| writeln!(f, "the first wrong value: {line}"))?;
        self.rule.iter().try_for_each(|rule| {
            writeln!(f, "of the optional steps, `{rule}` is the first that brings the mismatch")
        })
    }
}

struct Bench<'a> {
    job: &'a Job,
    function: &'a ir::Function,
    options: &'a VerifyOptions,
}

impl Job {
    /// For a function that mismatches under `options`. It compiles and simulates it many times.
    pub fn blame(&self, function: &str, options: &VerifyOptions) -> Option<Blame> {
        let only = self.only(function).ok()?;
        let job = &only.with_callees().unwrap_or(only);
        let bench = Bench { job, function: job.document.module().function(function)?, options };
        let compilation = job.compile(&options.cancel);
        if let Some(pass) = bench.guilty_pass(compilation.assembly()) {
            return Some(Blame { pass: Some(pass), ..Blame::default() });
        }
        let (first_wrong, suspects) = bench.first_wrong_value().unzip();
        let (rule, suspects) = (bench.guilty_rule(&compilation), suspects.unwrap_or_default());
        Some(Blame { pass: None, rule, first_wrong, suspects })
    }
}

impl Bench<'_> {
    /// `None` if the simulators cannot tell.
    fn agree(&self, ir: &str, assembly: &str) -> Option<bool> {
        let (job, mut sources) = (self.job, SourceMap::default());
        let (ir, assembly) = (sources.add("ir", ir), sources.add("assembly", assembly));
        let machine = job.machine();
        let checker = Checker::new(&sources, ir, assembly, &machine).ok()?;
        match checker.verify(&self.function.name, self.options) {
            Verdict::Passed { .. } => Some(true),
            Verdict::Mismatch(_) => Some(false),
            Verdict::Undecided(_) => None,
        }
    }

    fn module_with(&self, function: &ir::Function) -> String {
        ir::print_module(self.job.document.text(), self.job.document.module(), [function])
    }

    fn guilty_pass(&self, assembly: &str) -> Option<&'static str> {
        let mut last = self.module_with(self.function);
        // The printed IR must still show the mismatch, or the printing would be blamed.
        self.agree(&last, assembly).filter(|agrees| !agrees)?;
        let mut stages = self.job.ir_stages(self.function).into_iter();
        let guilty = stages.find(|(_, function)| {
            let text = self.module_with(function);
            std::mem::replace(&mut last, text) != last && self.agree(&last, assembly) == Some(true)
        });
        guilty.map(|(pass, _)| pass.name)
    }

    fn guilty_rule(&self, compilation: &Compilation) -> Option<&'static str> {
        let all = rules(self.job.family());
        let actions = compilation.trace().into_iter().filter(|action| !action.is_pattern);
        let acted: IndexSet<&str> = actions
            .filter_map(|action| all.iter().find(|it| it.is_optional && it.name == action.name))
            .map(|rule| rule.name)
            .collect();
        let acted: Vec<&str> = acted.into_iter().collect();
        let works_with = |count: usize| {
            let job = self.job.without(&[self.job.disabled(), &acted[count..]].concat()).ok()?;
            self.agree(job.document.text(), job.compile_output(&self.options.cancel).assembly())
        };
        let counts: Vec<usize> = (0..acted.len()).collect();
        let working = counts.partition_point(|&count| works_with(count) == Some(true));
        Some(acted[working.checked_sub(1)?])
    }

    /// With the steps to suspect.
    fn first_wrong_value(&self) -> Option<(IrLine, Vec<String>)> {
        let function = self.function;
        let cfg = ir::Cfg::new(function);
        let insts = cfg.reverse_post_order().iter().flat_map(|&block| &function[block].insts);
        let is_cut = |id: &InstId| !function[*id].op.is_terminator() && !function[*id].is_phi();
        let cuts: Vec<InstId> = insts.copied().filter(is_cut).take(MAX_CUTS).collect();
        let mut cleared: FxHashSet<Cause> = FxHashSet::default();
        for batch in cuts.chunks(rayon::current_num_threads()) {
            for (id, agrees, steps) in
                batch.par_iter().map(|&id| self.try_cut(id)).collect::<Vec<_>>()
            {
                match agrees {
                    Some(true) => cleared.extend(steps.iter().map(|&(cause, _)| cause)),
                    Some(false) => {
                        return Some((
                            self.job.ir_line(function[id].span),
                            self.suspects(&steps, &cleared),
                        ));
                    }
                    None => {}
                }
            }
        }
        None
    }

    /// Each step comes with whether it worked on the last instruction.
    fn try_cut(&self, id: InstId) -> (InstId, Option<bool>, Vec<(Cause, bool)>) {
        let (cut, last) = cut_after(self.function, id);
        let job = self.job.with_text(&self.module_with(&cut));
        let compilation = job.compile(&self.options.cancel);
        let agrees = self.agree(job.document.text(), compilation.assembly());
        let trace = compilation.traces.iter().find(|it| it.function.name == cut.name);
        // Printing and parsing keep the order of the instructions.
        let input = job.document.module().function(&cut.name);
        let place = input.and_then(|input| Some(input[input.inst_ids().nth(last?)?].span));
        let steps = trace.into_iter().flat_map(|trace| {
            let journals = trace.blocks.iter().map(|block| &block.journal);
            journals.flat_map(move |journal| {
                journal.steps().iter().filter_map(move |step| {
                    let mut origins = journal.origins(step.subject?).iter();
                    Some((step.cause, origins.any(|&it| Some(trace.function[it].span) == place)))
                })
            })
        });
        (id, agrees, steps.collect())
    }

    fn suspects(&self, steps: &[(Cause, bool)], cleared: &FxHashSet<Cause>) -> Vec<String> {
        // New steps on the instruction itself; else any on it; else any new ones.
        type Test<'a> = &'a dyn Fn(&Cause, bool) -> bool;
        let tests: [Test; 3] = [
            &|cause, is_own| is_own && !cleared.contains(cause),
            &|_, is_own| is_own,
            &|cause, _| !cleared.contains(cause),
        ];
        let mut groups = tests.into_iter().map(|test| {
            let passing = steps.iter().filter(|(cause, is_own)| test(cause, *is_own));
            passing.map(|&(cause, _)| cause).collect::<IndexSet<_>>()
        });
        let name = |cause| match cause {
            Cause::Rule(rule) => format!("the rule `{}`", rule.name),
            Cause::Pattern(id) => format!("the pattern {}", PatternSummary::new(&self.job.set, id)),
        };
        let found = groups.find(|group| !group.is_empty()).unwrap_or_default();
        found.into_iter().take(MAX_SUSPECTS).map(name).collect()
    }
}

/// The function that stores the value of `id` through a new parameter and returns. With the place
/// of `id` among the instructions as they are printed.
fn cut_after(function: &ir::Function, id: InstId) -> (ir::Function, Option<usize>) {
    let (mut cut, inst) = (function.clone(), &function[id]);
    let position = cut[inst.block].insts.iter().position(|&it| it == id).unwrap_or_default();
    // The rest of the block stays, unreachable, so that the phis after it keep their edges.
    let rest = cut.add_block("cut".into(), inst.span);
    cut[rest].insts = cut[inst.block].insts.split_off(position + 1);
    cut.layout.push(rest);
    for &successor in function.successors(inst.block) {
        cut.rename_predecessor(successor, inst.block, rest);
    }
    let mut ending = Vec::new();
    if inst.ty.is_sized() && !inst.ty.is_pointer() {
        let noalias = ir::Attribute { name: "noalias".into(), value: ir::AttributeValue::None };
        let (attributes, span) = ([noalias].into_iter().collect(), inst.span);
        cut.params.push(ir::Param { ty: Type::Ptr(1), name: PROBE.into(), attributes, span });
        let operands = [Value::Inst(id), Value::Param(cut.params.len() - 1)];
        ending.push(inst.derive(Op::Store(Access::default()), Type::Void, operands));
    }
    let result = (!cut.result.is_void()).then(|| Value::from(Constant::zero(cut.result.clone())));
    ending.push(inst.derive(Op::Ret, Type::Void, result));
    for (index, new) in ending.into_iter().enumerate() {
        cut.insert_inst(inst.block, position + 1 + index, new);
    }
    let is_debug = |it: InstId| cut[it].intrinsic().is_some_and(|name| name.starts_with("dbg."));
    let place = cut.inst_ids().filter(|&it| !is_debug(it)).position(|it| it == id);
    (cut, place)
}
