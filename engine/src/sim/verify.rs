//! Tries many inputs on one function, and shrinks the first that tells the two sides apart.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::Checker;
use super::bits::ones;
use super::compare::{Difference, count_outputs, first_difference, is_conclusive};
use super::inputs::Inputs;
use super::interpreter::{Execution, Extras, ValueLog};
use super::launch::{Job, Kind, Launch, Outcome, RegisterLog, Signature};
use super::memory::{Location, Memory, Space};
use super::ordering::{Finding, Spot, Traces};
use super::stop::{Cause, Step, Stop};
use crate::ir::Function;
use crate::source::{Cancel, Diagnostic, Severity};

/// The most IR instructions that one thread executes on a made-up input.
const THREAD_STEPS: u64 = 20_000;
/// A function gets this many IR instructions for each launch asked for. Slow ones get fewer launches.
const STEPS_PER_LAUNCH: u64 = 20_000;
/// A thread or wave of the assembly may take this many steps, plus so many for each of the IR's.
const MACHINE_STEPS: (u64, u64) = (300_000, 20);
/// For how many loads that the assembly lacks the IR is run again, to see whether they matter.
const MAX_FALSIFIED_LOADS: usize = 3;
const MAX_SHRINK_ATTEMPTS: usize = 64;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    pub seed: u64,
    /// How many launches to try. Each launch of a device function has an input in every lane.
    pub launches: usize,
    /// Launches only so many threads, where the function allows it, and not whole waves.
    pub threads: Option<u32>,
    pub cancel: Cancel,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self { seed: 0, launches: 32, threads: None, cancel: Cancel::default() }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Both sides agreed on `tested` inputs. On `discarded` others the IR fixes no outcome.
    #[non_exhaustive]
    Passed {
        tested: usize,
        discarded: usize,
        /// How many results and stored values were compared, and how many the IR leaves open.
        compared: usize,
        uncompared: usize,
        /// Whether a matrix product stood as an opaque function of its operands.
        has_opaque_product: bool,
    },
    /// The message says what differs, and the notes give the input.
    Mismatch(Diagnostic),
    Undecided(Diagnostic),
}

pub(super) enum Trial {
    /// With how many outputs were compared, and how many not.
    Agreed(usize, usize),
    Discarded(Stop),
    NotModelled(Stop),
    Faulted(Stop),
    Differed(Difference),
}

impl Trial {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Faulted(_) | Self::Differed(_))
    }
}

impl Checker {
    /// Tests the assembly for `function` against its IR.
    pub fn verify(&self, function: &str, options: &VerifyOptions) -> Verdict {
        let outcome = self.function(function).and_then(|function| {
            self.try_inputs(function, options)
                .map_err(|stop| self.diagnostic(&stop, function.name_span))
        });
        outcome.unwrap_or_else(|reason| {
            Verdict::Undecided(Diagnostic { severity: Severity::Warning, ..reason })
        })
    }

    fn try_inputs(&self, function: &Function, options: &VerifyOptions) -> Step<Verdict> {
        let signature = self.interpreter.signature(function)?;
        let inputs = Inputs { few_threads: options.threads, ..self.inputs(function, &signature) };
        let mut random =
            Rng::with_seed(FxBuildHasher.hash_one((options.seed, signature.name.as_bytes())));
        let (mut tested, mut discarded, mut steps, mut races) = (0, 0, 0, 0);
        let (mut compared, mut uncompared) = (0, 0);
        let mut last_reason = Stop::indeterminate("none was tried");
        let budget = STEPS_PER_LAUNCH.saturating_mul(options.launches as u64);
        for number in 0..options.launches.saturating_mul(4) {
            // Past the launches asked for, the search goes on only until one is usable.
            let is_spent = number >= options.launches || number >= 6 && steps > budget;
            if tested > 0 && is_spent
                || steps > budget.saturating_mul(4)
                || options.cancel.is_cancelled()
            {
                break;
            }
            let is_alone = 2 * races > number && number % 3 != 0;
            let mut launch = inputs.launch(number, is_alone, &mut random)?;
            let count = |launch: &Launch| {
                if signature.is_kernel() { 1 } else { launch.active.count_ones() as usize }
            };
            let offered = count(&launch);
            match self.trial(&signature, &mut launch, &mut steps) {
                Trial::Agreed(specified, open) => {
                    (compared, uncompared) = (compared + specified, uncompared + open);
                    tested += count(&launch);
                    discarded += offered - count(&launch);
                    races += usize::from(is_alone);
                }
                Trial::Discarded(stop) => {
                    discarded += offered;
                    races += usize::from(stop.cause == Cause::Race);
                    last_reason = stop;
                }
                Trial::NotModelled(stop) => return Err(stop),
                failure => {
                    return Ok(Verdict::Mismatch(
                        self.counterexample(function, &inputs, launch, failure),
                    ));
                }
            }
        }
        if tested == 0 {
            let message =
                format!("no input was usable; on the last, the IR {}", last_reason.message);
            return Err(Stop { message, ..last_reason });
        }
        Ok(Verdict::Passed {
            tested,
            discarded,
            compared,
            uncompared,
            has_opaque_product: inputs.hints.has_matrix_product,
        })
    }

    pub(super) fn inputs<'a>(
        &'a self,
        function: &Function,
        signature: &'a Signature,
    ) -> Inputs<'a> {
        let (interpreter, wave_size) = (&self.interpreter, self.simulator.wave_size(signature));
        Inputs {
            interpreter,
            signature,
            hints: interpreter.hints(function),
            wave_size,
            few_threads: None,
        }
    }

    /// Runs the IR, taking out of `launch` the lanes whose own input is unusable.
    pub(super) fn interpret(
        &self,
        signature: &Signature,
        launch: &mut Launch,
        step_limit: u64,
        mut log: Option<&mut ValueLog>,
    ) -> Step<Execution> {
        let mut steps = 0;
        loop {
            let execution = self.interpreter.run(
                signature,
                launch,
                step_limit,
                Extras { log: log.as_deref_mut(), falsified: None },
            )?;
            steps += execution.steps;
            let lanes = ones(launch.active).zip(&execution.returned);
            let stopped: u64 =
                lanes.filter(|(_, result)| result.is_err()).map(|(lane, _)| 1 << lane).sum();
            match execution.returned.first() {
                _ if stopped == 0 => return Ok(Execution { steps, ..execution }),
                Some(Err(stop)) if stopped == launch.active => return Err(stop.clone()),
                _ => launch.active &= !stopped,
            }
        }
    }

    pub(super) fn simulate(
        &self,
        signature: &Signature,
        launch: &Launch,
        ir_steps: u64,
        log: Option<&mut RegisterLog>,
    ) -> Step<Outcome> {
        let step_limit = MACHINE_STEPS.0 + MACHINE_STEPS.1 * ir_steps;
        let mut memory = Memory::new(launch.regions.clone());
        memory.trace = self.interpreter.synchronizes.then(Vec::new);
        let returned =
            self.simulator.run(Job { signature, launch, step_limit, log }, &mut memory)?;
        let returned = returned
            .into_iter()
            .map(|scalars| scalars.into_iter().map(|word| word.bits()).collect());
        Ok(Outcome { memory, returned: returned.collect() })
    }

    pub(super) fn trial(
        &self,
        signature: &Signature,
        launch: &mut Launch,
        steps: &mut u64,
    ) -> Trial {
        let mut execution = match self.interpret(signature, launch, THREAD_STEPS, None) {
            Ok(execution) => execution,
            Err(stop) if stop.cause == Cause::NotModelled => return Trial::NotModelled(stop),
            Err(stop) => {
                *steps += if stop.cause == Cause::Unfinished { THREAD_STEPS } else { 0 };
                return Trial::Discarded(stop);
            }
        };
        *steps += execution.steps;
        if !is_conclusive(&execution) {
            return Trial::Discarded(Stop::indeterminate(
                "gives only poison or unspecified values",
            ));
        }
        match self.simulate(signature, launch, execution.steps, None) {
            Ok(mut outcome) => {
                match first_difference(signature, launch, &mut execution, &mut outcome) {
                    Some(difference) => Trial::Differed(difference),
                    None if let Some(fault) =
                        self.disorder(signature, launch, &execution, &mut outcome) =>
                    {
                        Trial::Faulted(fault)
                    }
                    None => {
                        let (specified, open) = count_outputs(&execution);
                        Trial::Agreed(specified, open)
                    }
                }
            }
            Err(stop) if stop.cause == Cause::NotModelled => Trial::NotModelled(stop),
            Err(stop) => Trial::Faulted(stop),
        }
    }

    /// An access that the assembly has moved or merged across an acquire or a release.
    fn disorder(
        &self,
        signature: &Signature,
        launch: &Launch,
        execution: &Execution,
        outcome: &mut Outcome,
    ) -> Option<Stop> {
        let region = |location: Location| execution.memory.observed_region(location.address());
        let spot = |location: Location| match region(location) {
            Some(region)
                if signature
                    .parameters
                    .iter()
                    .any(|it| it.is_unshared && it.name == *region.name) =>
            {
                None
            }
            Some(_) => Some(Spot::At(location)),
            None => (location.address().space == Space::Shared).then_some(Spot::SharedVariable),
        };
        let name = |location: Location| {
            region(location)
                .map(|it| format!("{}+{}", it.name, location.address().offset - it.start.offset))
        };
        let assembly = outcome.memory.trace.take()?;
        let mut tried = std::collections::BTreeSet::new();
        let mut matters = |load: usize| {
            tried.insert(load).then_some(())?;
            let extras = (tried.len() <= MAX_FALSIFIED_LOADS)
                .then_some(Extras { log: None, falsified: Some(load) })?;
            let mut other = self.interpreter.run(signature, launch, THREAD_STEPS, extras).ok()?;
            other
                .returned
                .iter()
                .all(Result::is_ok)
                .then(|| first_difference(signature, launch, &mut other, outcome))?
                .map(drop)
        };
        let findings = Traces { ir: &execution.trace, assembly: &assembly, spot: &spot }.findings();
        findings.into_iter().find_map(|finding| match finding {
        Finding::Moved(Spot::At(location), clause) => Some(Stop::fault(format!("{clause}, at {}", name(location)?))),
        Finding::Moved(Spot::SharedVariable, clause) => Some(Stop::fault(format!("{clause}, in a shared variable"))),
        Finding::ReadLate(location, load) => {
matters(load)?;
Some(Stop::fault(format!("reads after a release what the IR reads before it, at {}", name(location)?)))
}
Finding::NotRead(location, load) => {
matters(load)?;
let clause = "from before an acquire, or from the scalar cache, where the IR loads it after the acquire";
            Some(Stop::fault(format!("takes {} {clause}", name(location)?)))
        }
    })
    }

    /// Makes a failing launch smaller, one change at a time, for as long as it still fails.
    fn shrink(&self, inputs: &Inputs, launch: &mut Launch, failure: &mut Trial) {
        let (signature, mut attempts) = (inputs.signature, 0);
        let mut attempt =
            |launch: &mut Launch, failure: &mut Trial, change: &dyn Fn(&mut Launch)| {
                attempts += 1;
                let mut smaller = launch.clone();
                change(&mut smaller);
                let trial = (attempts <= MAX_SHRINK_ATTEMPTS)
                    .then(|| self.trial(signature, &mut smaller, &mut 0));
                trial
                    .filter(Trial::is_failure)
                    .map(|trial| (*launch, *failure) = (smaller, trial))
                    .is_some()
            };
        if signature.is_kernel() {
            for (grid, block) in [inputs.shape(0, false), inputs.shape(0, true)] {
                attempt(launch, failure, &|launch| (launch.grid, launch.block) = (grid, block));
            }
        } else {
            let suspects = match failure {
                Trial::Differed(Difference { lane: Some(lane), .. }) => 1 << *lane,
                _ => launch.active,
            };
            if !ones(suspects)
                .take(32)
                .any(|lane| attempt(launch, failure, &|launch| launch.active = 1 << lane))
            {
                return;
            }
        }
        let lane = launch.active.trailing_zeros() as usize % launch.arguments.len();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            for (position, (kind, _)) in parameter.shape.scalars().enumerate() {
                let simple = match kind {
                    Kind::Pointer { .. } => continue,
                    Kind::Float(format) => [0, format.one().into()],
                    Kind::Int(_) => [0, 1],
                };
                _ = simple.into_iter().any(|value| {
                    launch.arguments[lane][index][position] == value
                        || attempt(launch, failure, &|launch| {
                            launch
                                .arguments
                                .iter_mut()
                                .for_each(|own| own[index][position] = value);
                        })
                });
            }
        }
    }

    pub(super) fn counterexample(
        &self,
        function: &Function,
        inputs: &Inputs,
        mut launch: Launch,
        mut failure: Trial,
    ) -> Diagnostic {
        self.shrink(inputs, &mut launch, &mut failure);
        let (diagnostic, lane) = match failure {
            Trial::Differed(difference) => {
                (Diagnostic::error(function.name_span, difference.describe()), difference.lane)
            }
            Trial::Faulted(stop) => (self.fault(stop, function.name_span), None),
            _ => unreachable!("only failures are shrunk"),
        };
        let lane = lane.unwrap_or(launch.active.trailing_zeros()) as usize;
        describe(inputs.signature, &launch, lane)
            .into_iter()
            .fold(diagnostic, |all, note| all.with_note(None, note))
    }
}

impl Difference {
    pub(super) fn describe(&self) -> String {
        format!(
            "for {} the IR gives {} but the assembly gives {}",
            self.what, self.expected, self.actual
        )
    }
}

/// The input as lines of text, with the arguments of `lane`.
fn describe(signature: &Signature, launch: &Launch, lane: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (parameter, values) in
        signature.parameters.iter().zip(&launch.arguments[lane % launch.arguments.len()])
    {
        let buffer = launch.regions.iter().find(|region| *region.name == parameter.name);
        let shown =
            parameter.shape.scalars().zip(values).map(|((kind, _), &value)| match (kind, buffer) {
                (_, Some(buffer)) if value as u64 >= buffer.start.offset && kind.bits() >= 32 => {
                    format!("a buffer of {}", buffer.fill)
                }
                _ => kind.show(value),
            });
        lines.push(format!("{} = {}", parameter.name, shown.collect::<Vec<_>>().join(", ")));
    }
    if signature.is_kernel() {
        lines.push(format!("grid {:?}, block {:?}", launch.grid, launch.block));
    } else if launch.active.count_ones() > 1 {
        lines.push(format!("in lane {lane}, with the lanes {:#x} active", launch.active));
    }
    lines
}
