//! Compiles a job's functions in parallel, and gives the results as text.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::Job;
use crate::codegen::guard::Heard;
use crate::codegen::machine::print_machine_ir;
use crate::codegen::unless_lacking;
use crate::codegen::{BlockTrace, Compiler, FunctionTrace, Recording, describe_node};
use crate::dag::{Phase, Snapshot};
use crate::ir;
use crate::source::{Cancel, Diagnostic};

const INTERNAL_ERROR: &str = "internal error";

pub struct Compilation {
    pub(crate) job: Job,
    /// One for each of the job's functions, in the order of the file.
    pub(crate) traces: Vec<Arc<FunctionTrace>>,
    /// For each function, what its guards say, once someone has asked.
    pub(super) heard: Vec<OnceLock<Heard>>,
    assembly: String,
    /// Of globals and the like.
    module_errors: Vec<Diagnostic>,
}

impl Job {
    /// Keeps every step, for the views.
    pub fn compile(&self, cancel: &Cancel) -> Compilation {
        self.compile_with(Recording::Everything, &[], cancel)
    }

    /// Keeps only the assembly and the errors, in less time and memory.
    pub fn compile_output(&self, cancel: &Cancel) -> Compilation {
        self.compile_with(Recording::OutputOnly, &[], cancel)
    }

    /// Gives what [`Job::compile_output`] does. If `earlier` is of the same job before an edit within
    /// one function, only what the edit reaches is compiled again.
    pub fn compile_output_after(&self, earlier: &Compilation, cancel: &Cancel) -> Compilation {
        let kept = super::reuse::unreached(self, earlier).unwrap_or_default();
        self.compile_with(Recording::OutputOnly, &kept, cancel)
    }

    /// `kept` has the traces that need not be made again, by position.
    fn compile_with(
        &self,
        recording: Recording,
        kept: &[Option<Arc<FunctionTrace>>],
        cancel: &Cancel,
    ) -> Compilation {
        let compiler = self.compiler(cancel);
        let functions: Vec<_> = self.functions().collect();
        let traces: Vec<_> = functions
            .par_iter()
            .enumerate()
            .map(|(index, function)| {
                let kept = kept.get(index).cloned().flatten();
                kept.unwrap_or_else(|| compile_guarded(&compiler, function, recording).into())
            })
            .collect();
        let compiled: Vec<_> =
            traces.iter().filter_map(|trace| trace.outcome.as_ref().ok()).collect();
        let mut module_errors = Vec::new();
        let env = &compiler.env;
        let assembly = match env.set.can_compile() {
            true => unless_lacking(|| env.target.print_module(env, &compiled, &mut module_errors)),
            false => {
                Ok(compiled.iter().map(|function| format!("{}\n", function.listing)).collect())
            }
        };
        let assembly = assembly.unwrap_or_else(|lack| {
            module_errors.push(Diagnostic::error(None, lack.message()));
            String::new()
        });
        let heard = traces.iter().map(|_| OnceLock::new()).collect();
        Compilation { job: self.clone(), traces, heard, assembly, module_errors }
    }
}

/// A bug met in one function must not cost the user the others.
pub(super) fn compile_guarded(
    compiler: &Compiler,
    function: &ir::Function,
    recording: Recording,
) -> FunctionTrace {
    catch_unwind(AssertUnwindSafe(|| compiler.compile(function, recording))).unwrap_or_else(
        |panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
            let error = Diagnostic::error(function.name_span, format!("{INTERNAL_ERROR}: {text}"));
            FunctionTrace {
                function: function.clone(),
                preparations: Vec::new(),
                uniformity: None,
                blocks: Vec::new(),
                stages: Vec::new(),
                outcome: Err(error.into()),
            }
        },
    )
}

impl Compilation {
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// The functions of this compilation. Other methods take a position in this list.
    pub fn function_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.traces.iter().map(|trace| &*trace.function.name)
    }

    /// The function as the user wrote it.
    pub(super) fn input(&self, function: usize) -> &ir::Function {
        let name = &self.traces[function].function.name;
        self.job.document.module().function(name).expect("each trace is of a function of the job")
    }

    /// A valid module of the functions that compiled, or their machine IR if the set goes no further.
    pub fn assembly(&self) -> &str {
        &self.assembly
    }

    /// Why a function with sound IR did not compile.
    pub fn failure(&self, function: usize) -> Option<&Diagnostic> {
        let trace = self.traces.get(function).filter(|trace| trace.function.error.is_none())?;
        trace.outcome.as_ref().err().map(|failure| &failure.diagnostic)
    }

    /// What could not be printed outside functions, such as a global's initializer.
    pub fn module_errors(&self) -> &[Diagnostic] {
        &self.module_errors
    }

    /// The job's input diagnostics and both kinds above. Their spans are in the document.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let failures = (0..self.traces.len()).filter_map(|function| self.failure(function));
        self.job.input_diagnostics().chain(failures).chain(&self.module_errors).cloned().collect()
    }

    /// Whether a function failed for a bug in the engine.
    pub fn has_internal_error(&self) -> bool {
        let mut failures = self.traces.iter().filter_map(|trace| trace.outcome.as_ref().err());
        failures.any(|failure| failure.diagnostic.message.starts_with(INTERNAL_ERROR))
    }

    /// `schedule` and the target's machine passes, in order.
    pub fn pass_names(&self) -> Vec<&'static str> {
        let longest =
            self.traces.iter().map(|trace| &trace.stages).max_by_key(|stages| stages.len());
        longest.into_iter().flatten().map(|stage| stage.pass.name).collect()
    }

    /// The machine code as scheduled, or as it stands after the pass with this name.
    pub fn machine_ir(&self, after: Option<&str>) -> String {
        let cancel = Cancel::default();
        let env = self.job.environment(&cancel);
        let listings = self.traces.iter().filter_map(|trace| {
            let stage = trace
                .stages
                .iter()
                .find(|stage| after.is_none_or(|name| name == stage.pass.name))?;
            Some(print_machine_ir(&env, &trace.function, &stage.to_code()).to_string())
        });
        listings.collect::<Vec<_>>().join("\n")
    }

    /// Each block's DAG after each phase that changed it, in the manner of `-debug-only=isel`.
    pub fn dag_text(&self) -> String {
        let mut text = String::new();
        for (trace, block) in self
            .traces
            .iter()
            .flat_map(|trace| trace.blocks.iter().map(move |block| (trace, block)))
        {
            for (phase, position) in changed_phases(block) {
                let unfinished = if Some(phase) > block.completed { " (unfinished)" } else { "" };
                _ = writeln!(text, "{}: {}{unfinished}", block_title(trace, block), phase.name());
                let snapshot = block.journal.snapshot(position);
                for line in self.dag_lines(&snapshot) {
                    _ = writeln!(text, "  {line}");
                }
                text.push('\n');
            }
        }
        text
    }

    /// Operands before their users; leaves that are spelled in place get no line.
    pub(super) fn dag_lines(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut lines = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut path = vec![(snapshot.root.node, 0)];
        while let Some((id, done)) = path.pop() {
            let Some(node) = snapshot.node(id) else { continue };
            if let Some(operand) = node.operands.get(done) {
                path.push((id, done + 1));
                path.extend(seen.insert(operand.node).then_some((operand.node, 0)));
            } else if !node.opcode.is_operand_leaf() && node.bits().is_none() {
                let line =
                    describe_node(&self.job.set, node, |operand| snapshot.node(operand.node));
                lines.push(if node.divergent { line + "  ; divergent" } else { line });
            }
        }
        lines
    }
}

/// The phases that took a step, each with the position at its end.
pub(super) fn changed_phases(block: &BlockTrace) -> Vec<(Phase, usize)> {
    let mut ends: Vec<_> =
        Phase::ALL.into_iter().map(|phase| (phase, block.journal.end_of(phase))).collect();
    ends.dedup_by_key(|&mut (_, position)| position);
    ends.retain(|&(_, position)| position > 0);
    ends
}

/// `@kernel, bb.0 (%entry)`
pub(super) fn block_title(trace: &FunctionTrace, block: &BlockTrace) -> String {
    let (function, label) = (&trace.function.name, &trace.function[block.ir_block].name);
    format!("@{}, bb.{} (%{})", function.escape_debug(), block.block.index(), label.escape_debug())
}
