//! The whole pipeline: IR passes, then the DAG phases block by block, then machine passes.

use super::combine::Combiner;
use super::legalize::Legalizer;
use super::machine::{MachineFunction, Stage, print_machine_ir};
use super::prepare::{Uniformity, check_supported};
use super::select::{Attempt, InstructionSelector, Matcher};
use super::verify::{self, MachineVerifier, verify_dag};
use super::{
    BlockTrace, Compiled, Context, Environment, Failure, FunctionContext, FunctionTrace, Listing,
    advice, build, emit, guard, unless_lacking,
};
use crate::dag::{Cause, MachineBlockId, NodeId, Phase, Rule};
use crate::ir;
use crate::source::Diagnostic;

const BUILD: Rule = Rule::new(
    "build",
    "Each IR instruction becomes a node or a few; chains keep side effects in order.",
)
.formula("IR instructions -> nodes")
.llvm("SelectionDAGBuilder");
const SCHEDULE: Rule = Rule::new(
    "schedule",
    "The selected nodes are put in the order of their IR, and their results in virtual \
     registers.",
)
.formula("selected nodes -> machine instructions")
.llvm("ScheduleDAGSDNodes::EmitSchedule");

/// About how many nodes an IR instruction gives in all phases together.
const NODES_PER_INSTRUCTION: usize = 6;

/// How much of the way to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recording {
    OutputOnly,
    Everything,
}

/// Compiles functions of one module for one subtarget. Threads may share it.
pub struct Compiler<'a> {
    pub env: Environment<'a>,
    combiner: Combiner,
    legalizer: Legalizer,
    selector: InstructionSelector,
}

/// What one run collects, also if it fails.
struct Run {
    recording: Recording,
    blocks: Vec<BlockTrace>,
    stages: Vec<Stage>,
    verifier: MachineVerifier,
}

impl<'a> Compiler<'a> {
    /// Fails if the set names a selector that the target does not have. The diagnostic's span is in
    /// the set's sources.
    pub fn new(env: Environment<'a>) -> Result<Self, Diagnostic> {
        Ok(Self {
            env,
            combiner: Combiner::new(&env),
            legalizer: Legalizer::new(env.target),
            selector: InstructionSelector::new(&env)?,
        })
    }

    pub fn compile(&self, function: &ir::Function, recording: Recording) -> FunctionTrace {
        let mut function = function.clone();
        let mut preparations = Vec::new();
        let mut uniformity = None;
        let mut run = Run {
            recording,
            blocks: Vec::new(),
            stages: Vec::new(),
            verifier: MachineVerifier::default(),
        };
        let note_change =
            |pass, changed, _: &_| preparations.extend(Some(pass).filter(|_| changed));
        let outcome =
            self.prepare(&mut function, note_change).map_err(Failure::from).and_then(|()| {
                let generated = unless_lacking(|| {
                    let uniformity = uniformity.insert(Uniformity::new(&function, &self.env));
                    self.generate(&function, uniformity, &mut run)
                });
                generated.unwrap_or_else(|lack| Err(lack.error(&function, None).into()))
            });
        let outcome = outcome.map_err(|failure| advice::advise(&self.env, &function, failure));
        let Run { mut blocks, stages, .. } = run;
        blocks.sort_by_key(|trace| trace.block);
        FunctionTrace { function, preparations, uniformity, blocks, stages, outcome }
    }

    /// Runs `inspect` on the DAG of `block` as it stood when selection came to `node`.
    ///
    /// Compiling is deterministic, so doing it again up to that moment gives the very state in
    /// which the choice was made.
    pub fn replay<T>(
        &self,
        trace: &FunctionTrace,
        block: MachineBlockId,
        node: NodeId,
        inspect: impl FnOnce(&mut Context) -> T,
    ) -> Option<T> {
        unless_lacking(|| self.run_up_to(trace, block, node, inspect)).ok()?
    }

    fn run_up_to<T>(
        &self,
        trace: &FunctionTrace,
        block: MachineBlockId,
        node: NodeId,
        inspect: impl FnOnce(&mut Context) -> T,
    ) -> Option<T> {
        let mut fx = self.begin(&trace.function, trace.uniformity.as_ref()?).ok()?;
        let mut plan = build::Plan::new(&mut fx).ok()?;
        let mut matcher = self.selector.matcher(self.env.set);
        for (id, ir_block) in plan.blocks() {
            if id != block {
                // A failure elsewhere did not keep the first run from this block either.
                self.compile_block(&mut fx, &mut plan, &mut matcher, id, ir_block).1.ok();
                continue;
            }
            let mut cx = Context::new(&mut fx, id);
            for &phase in Phase::ALL.iter().filter(|&&phase| phase < Phase::Select) {
                self.run_phase(&mut cx, phase, &mut plan, &mut matcher, ir_block).ok()?;
            }
            cx.enter(Phase::Select);
            self.selector.run(&mut cx, &mut matcher, Some(node)).ok()?;
            let exists = node.index() < cx.node_limit() && cx.is_alive(node);
            return exists.then(|| inspect(&mut cx));
        }
        None
    }

    /// Every candidate for `node` in the order tried, with why it lost if it did.
    pub fn explain(
        &self,
        trace: &FunctionTrace,
        block: MachineBlockId,
        node: NodeId,
        source: guard::Text,
    ) -> Vec<Attempt> {
        let try_all = |cx: &mut Context| {
            guard::listen(source, Default::default(), || self.selector.attempts(cx, node)).0
        };
        self.replay(trace, block, node, try_all).unwrap_or_default()
    }

    /// Runs the IR passes. After each, `watch` is told whether it changed or refused the function.
    pub fn prepare(
        &self,
        function: &mut ir::Function,
        mut watch: impl FnMut(Rule, bool, &ir::Function),
    ) -> Result<(), Diagnostic> {
        if let Some(error) = &function.error {
            return Err(error.clone());
        }
        check_supported(function, self.env.module)?;
        // Clean-ups are listed many times. These have found nothing to do in the function as it is.
        let mut idle = Vec::new();
        for pass in self.env.target.preparations() {
            guard::enter_pass(pass.rule);
            let is_idle = idle.contains(&pass.rule.name);
            // The checks run it all the same, to see that no pass keeps quiet about a change.
            let runs = self.runs(&pass.rule, function) && (!is_idle || verify::IS_ON);
            let outcome = unless_lacking(|| Ok(runs && (pass.run)(function, &self.env)?));
            let outcome = outcome.unwrap_or_else(|lack| Err(lack.error(function, None)));
            watch(pass.rule, outcome != Ok(false), function);
            if outcome? {
                debug_assert!(
                    !is_idle,
                    "{} found work, though nothing had changed",
                    pass.rule.name
                );
                debug_assert_eq!(ir::verify(function), Ok(()), "after {}", pass.rule.name);
                idle.clear();
            } else {
                idle.push(pass.rule.name);
            }
        }
        Ok(())
    }

    /// Like llc, leave out in an `optnone` function what only makes the code better.
    fn runs(&self, pass: &Rule, function: &ir::Function) -> bool {
        !pass.is_optional || !(self.env.is_disabled(pass) || function.attributes.has("optnone"))
    }

    fn begin<'f>(
        &'f self,
        function: &'f ir::Function,
        uniformity: &'f Uniformity,
    ) -> Result<FunctionContext<'f>, Diagnostic> {
        let state = self.env.target.begin_function(&self.env, function)?;
        Ok(FunctionContext {
            env: self.env,
            function,
            uniformity,
            machine: MachineFunction::default(),
            state,
        })
    }

    fn generate(
        &self,
        function: &ir::Function,
        uniformity: &Uniformity,
        run: &mut Run,
    ) -> Result<Compiled, Failure> {
        let mut fx = self.begin(function, uniformity)?;
        let mut plan = build::Plan::new(&mut fx)?;
        let mut matcher = self.selector.matcher(self.env.set);
        let mut selected = Ok(());
        for (block, ir_block) in plan.blocks() {
            let (mut trace, outcome) =
                self.compile_block(&mut fx, &mut plan, &mut matcher, block, ir_block);
            // Later blocks are still worth seeing, unless this one left their inputs unbuilt.
            let goes_on = outcome.is_ok() || (run.records() && trace.completed.is_some());
            selected = selected.and(outcome);
            if run.records() {
                trace.journal.shrink_to_fit();
                run.blocks.push(trace);
            }
            if !goes_on {
                break;
            }
        }
        selected?;
        emit::copy_live_ins(&mut fx.machine);
        run.finish_stage(SCHEDULE, &mut fx)?;
        let listing = match self.env.set.can_compile() {
            true => self.finish(&mut fx, run)?,
            false => print_machine_ir(&self.env, function, &fx.machine),
        };
        Ok(Compiled { name: function.name.clone(), machine: fx.machine, state: fx.state, listing })
    }

    /// From scheduled machine code to assembly.
    fn finish(&self, fx: &mut FunctionContext, run: &mut Run) -> Result<Listing, Diagnostic> {
        let function = fx.function;
        guard::enter_machine_code(function);
        for pass in self.env.target.machine_passes() {
            guard::enter_pass(pass.rule);
            if self.runs(&pass.rule, function) {
                (pass.run)(fx)?;
            }
            run.finish_stage(pass.rule, fx)?;
        }
        self.env.target.print_function(fx)
    }

    fn compile_block(
        &self,
        fx: &mut FunctionContext,
        plan: &mut build::Plan,
        matcher: &mut Matcher,
        block: MachineBlockId,
        ir_block: ir::BlockId,
    ) -> (BlockTrace, Result<(), Failure>) {
        let mut cx = Context::new(fx, block);
        let mut completed = None;
        let outcome = Phase::ALL.into_iter().try_for_each(|phase| {
            let ran = unless_lacking(|| self.run_phase(&mut cx, phase, plan, matcher, ir_block));
            ran.unwrap_or_else(|lack| Err(lack.error(cx.function, cx.current_origin()).into()))?;
            completed = Some(phase);
            Ok(())
        });
        let outcome = outcome.and_then(|()| Ok(emit::emit_block(&mut cx)?));
        let (journal, parameters) = (cx.dag.into_journal(), std::mem::take(&mut plan.parameters));
        (BlockTrace { block, ir_block, journal, completed, parameters }, outcome)
    }

    fn run_phase(
        &self,
        cx: &mut Context,
        phase: Phase,
        plan: &mut build::Plan,
        matcher: &mut Matcher,
        ir_block: ir::BlockId,
    ) -> Result<(), Failure> {
        if self.env.cancel.is_cancelled() {
            return Err(cx.error("compiling was cancelled").into());
        }
        let types_changed =
            cx.journal().steps().last().is_some_and(|step| step.phase == Phase::LegalizeTypes);
        cx.enter(phase);
        match phase {
            Phase::Build => {
                cx.dag.reserve(NODES_PER_INSTRUCTION * (cx.function[ir_block].insts.len() + 2));
                plan.build_block(cx, ir_block)?;
                cx.commit(Cause::Rule(&BUILD));
            }
            Phase::CombineTypes if !types_changed => {}
            Phase::Combine | Phase::CombineTypes | Phase::CombineLegal => {
                self.combiner.run(cx, &self.legalizer)?;
            }
            Phase::LegalizeTypes => self.legalizer.legalize_types(cx)?,
            Phase::LegalizeOperations => self.legalizer.legalize_operations(cx)?,
            Phase::Select => self.selector.run(cx, matcher, None)?,
        }
        if verify::IS_ON {
            verify_dag(cx)?;
        }
        Ok(())
    }
}

impl Run {
    fn records(&self) -> bool {
        self.recording == Recording::Everything
    }

    fn finish_stage(&mut self, pass: Rule, fx: &mut FunctionContext) -> Result<(), Diagnostic> {
        fx.machine.number_instructions();
        if self.records() {
            self.stages.push(Stage::record(pass, &mut fx.machine, self.stages.last()));
        }
        if verify::IS_ON {
            self.verifier.after(pass.name, fx)?;
        }
        Ok(())
    }
}
