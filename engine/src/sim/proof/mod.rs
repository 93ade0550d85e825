//! Proves that the assembly for a function without loops does what its IR does.
//!
//! Both sides run on unknown arguments, coordinates and memory, once for each way through their
//! branches. On each way the solver looks for an output on which they differ. What it finds is run
//! again on numbers, as `verify` would, and only that makes it a refutation.

pub(super) mod memory;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use isel_solver::{Answer, Limits, Model, Term, Word, assume, explore, find};

use super::fill::Fill;
use super::inputs::Inputs;
use super::interpreter::symbolic::Evaluator;
use super::launch::{Job, Kind, Launch, Measure, Signature, Simulator};
use super::memory::{Address, Space, ThreadId};
use super::stop::{Cause, Step, Stop};
use super::{Checker, Verdict, VerifyOptions};
use crate::ir::Function;
use crate::source::{Cancel, Diagnostic, Severity};
use memory::{Places, Unknown};

const MACHINE_STEPS: u64 = 20_000;
/// The launches of the test that comes first. It has whole waves, which the proof has not.
const TEST_LAUNCHES: usize = 4;

#[derive(Clone)]
#[non_exhaustive]
pub struct ProveOptions {
    /// How many conflicts the built-in solver may spend on one query.
    pub budget: u64,
    /// Takes what the built-in solver leaves open, as a script in SMT-LIB, and gives the output of
    /// a solver. The error is a clause such as "cannot be started".
    pub solver: Option<isel_solver::Outside>,
    /// Leaves every query to `solver`, to compare the two.
    pub only_outside: bool,
    pub cancel: Cancel,
}

impl Default for ProveOptions {
    fn default() -> Self {
        Self {
            budget: Limits::default().conflicts,
            solver: None,
            only_outside: false,
            cancel: Cancel::default(),
        }
    }
}

impl ProveOptions {
    pub(crate) fn limits(&self, paths: usize) -> Limits {
        let cancel = self.cancel.clone();
        Limits {
            conflicts: self.budget,
            paths,
            is_cancelled: Arc::new(move || cancel.is_cancelled()),
            outside: self.solver.clone(),
            skips_own_search: self.only_outside,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Proof {
    /// `by_definition` lists the intrinsics that mean whatever their instruction does. Of those
    /// only the spelling is checked.
    #[non_exhaustive]
    Proved {
        by_definition: Vec<String>,
    },
    /// The message says what differs, and the notes give the input.
    Refuted(Diagnostic),
    Undecided(Diagnostic),
}

impl Proof {
    /// What every proof of a function takes for granted.
    pub const ASSUMPTIONS: &str = "one thread runs, with any coordinates, and nothing else touches its memory; \
        global addresses are below 2^46, and generic pointers from outside are global; all NaNs that arithmetic \
        makes are alike; the simulators are right";
}

/// What the ways through one function have shown so far.
#[derive(Default)]
struct Progress {
    has_usable_input: bool,
    by_definition: BTreeSet<String>,
}

struct Prover<'a> {
    checker: &'a Checker,
    function: &'a Function,
    inputs: Inputs<'a>,
    simulator: &'a dyn Simulator<Term>,
    /// A launch of one thread. It gives the shape to both sides, and its buffers to a replay.
    launch: Launch,
}

impl Checker {
    /// Proves the assembly for `function` against its IR, or finds an input that tells them apart.
    pub fn prove(&self, function: &str, options: &ProveOptions) -> Proof {
        let test = VerifyOptions {
            launches: TEST_LAUNCHES,
            cancel: options.cancel.clone(),
            ..VerifyOptions::default()
        };
        if let Verdict::Mismatch(found) = self.verify(function, &test) {
            return Proof::Refuted(found);
        }
        let proof = self.function(function).and_then(|function| {
            self.prove_all_paths(function, options)
                .map_err(|stop| self.diagnostic(&stop, function.name_span))
        });
        proof.unwrap_or_else(|reason| {
            Proof::Undecided(Diagnostic { severity: Severity::Warning, ..reason })
        })
    }

    fn prove_all_paths(&self, function: &Function, options: &ProveOptions) -> Step<Proof> {
        let signature = self.interpreter.signature(function)?;
        let simulator =
            self.prover.get_or_init(|| super::simulator(self.assembly.1.text(), &self.machine));
        let inputs = self.inputs(function, &signature);
        let launch =
            Launch { active: 1, ..inputs.launch(0, false, &mut fastrand::Rng::with_seed(0))? };
        let prover = Prover {
            checker: self,
            function,
            inputs,
            simulator: &**simulator.as_ref().map_err(Stop::clone)?,
            launch,
        };
        let mut progress = Progress::default();
        match explore(&options.limits(Limits::default().paths), || {
            prover.path(&signature, &mut progress).transpose()
        }) {
            Ok(Some(refutation)) => refutation.map(Proof::Refuted),
            Ok(None) if progress.has_usable_input => {
                Ok(Proof::Proved { by_definition: progress.by_definition.into_iter().collect() })
            }
            Ok(None) => {
                Err(Stop::indeterminate("the IR is undefined on every input, or gives only poison"))
            }
            Err(reason) => Err(Stop::indeterminate(reason.to_string())),
        }
    }
}

impl Prover<'_> {
    fn measure(&self, measure: Measure, axis: usize) -> Term {
        self.launch.measure(measure, ThreadId::default(), axis)
    }

    fn assume_valid_launch(&self) {
        let hints = &self.inputs.hints;
        for axis in 0..3 {
            let size = self.measure(Measure::BlockSize, axis);
            assume(self.measure(Measure::ThreadId, axis).less(size));
            assume(
                self.measure(Measure::BlockId, axis).less(self.measure(Measure::GridSize, axis)),
            );
            assume(match hints.required_block {
                Some(required) => size.equals(Term::of(required[axis])),
                None => size.less(Term::of(hints.block_sizes.end() + 1)),
            });
        }
    }

    /// Each pointer among the arguments, with the index of its parameter and of the scalar in that.
    fn pointers(&self, signature: &Signature) -> Vec<(Term, usize, usize)> {
        let of_parameter = |index: usize| {
            let scalars = self
                .launch
                .argument::<Term>(signature, ThreadId::default(), index)
                .into_iter()
                .enumerate();
            let kinds = signature.parameters[index].shape.scalars();
            scalars
                .zip(kinds)
                .filter(|(_, (kind, _))| matches!(kind, Kind::Pointer { .. }))
                .map(move |((position, term), _)| (term, index, position))
        };
        (0..signature.parameters.len()).flat_map(of_parameter).collect()
    }

    /// One way through both sides. Gives a refutation if it finds one.
    fn path(&self, signature: &Signature, progress: &mut Progress) -> Step<Option<Diagnostic>> {
        let interpreter = &self.checker.interpreter;
        // Only a function that asks about its launch needs to know that it is a valid one.
        if interpreter.asks_about_launch() {
            self.assume_valid_launch();
        }
        let unshared = self
            .pointers(signature)
            .into_iter()
            .filter(|&(_, index, _)| signature.parameters[index].is_unshared);
        let places = Places::new(
            unshared.map(|(pointer, ..)| pointer).collect(),
            interpreter.module.layout.pointer_bits(1),
        );
        let [source, mut target] = ["IR's stack", "assembly's stack"]
            .map(|side| Unknown::new(side, places.clone(), interpreter.variables.clone()));

        let mut evaluator = Evaluator::new(interpreter, &self.launch, source);
        let expected = match evaluator.run(self.function, signature) {
            Err(stop) if stop.cause == Cause::Undefined => return Ok(None),
            other => other?,
        };
        progress.by_definition.append(&mut evaluator.by_definition);
        let launch = Launch { block: [1; 3], ..self.launch.clone() };
        let job = Job { signature, launch: &launch, step_limit: MACHINE_STEPS, log: None };
        let returned = match self.simulator.run(job, &mut target) {
            Ok(returned) => returned.concat(),
            Err(fault) => {
                return match find(Term::of(1)) {
                    Answer::Never => Ok(None),
                    _ if fault.cause != Cause::Fault => Err(fault),
                    _ => self.refute(Term::of(1), signature, &evaluator).map(Some),
                };
            }
        };

        let mut outputs: Vec<_> =
            expected.into_iter().zip(returned).map(|pair| vec![pair]).collect();
        let written = BTreeSet::from_iter([evaluator.memory.written(), target.written()].concat());
        for word in Vec::from_iter(written).chunk_by(|a, b| (a.0, a.1 >> 2) == (b.0, b.1 >> 2)) {
            let thread = ThreadId::default();
            outputs.push(
                word.iter()
                    .map(|&place| {
                        (evaluator.memory.read(place, thread), target.read(place, thread).bits)
                    })
                    .collect(),
            );
        }
        for output in &outputs {
            let differs =
                Term::any(output.iter().map(|(expected, actual)| expected.rejects(*actual)));
            match find(differs) {
                Answer::Never => {}
                Answer::Found(_) => return self.refute(differs, signature, &evaluator).map(Some),
                Answer::Unknown(reason) => return Err(Stop::indeterminate(reason.to_string())),
            }
        }
        if !progress.has_usable_input {
            let says_something =
                Term::any(outputs.iter().flatten().map(|(expected, _)| expected.is_open ^ 1))
                    | Term::of(outputs.is_empty());
            progress.has_usable_input = !matches!(find(says_something), Answer::Never);
        }
        Ok(None)
    }

    /// Finds an input for which `differs` holds that the simulators can run, and runs it.
    fn refute(
        &self,
        differs: Term,
        signature: &Signature,
        evaluator: &Evaluator,
    ) -> Step<Diagnostic> {
        let mut wishes = vec![
            differs,
            self.measure(Measure::ThreadId, 0)
                .less(Term::of(self.launch.block[0].min(self.launch.wave_size))),
        ];
        for axis in 0..3 {
            wishes.push(
                self.measure(Measure::BlockSize, axis).equals(Term::of(self.launch.block[axis])),
            );
            wishes.push(
                self.measure(Measure::GridSize, axis).equals(1)
                    & self.measure(Measure::BlockId, axis).is_zero(),
            );
            wishes.extend((axis > 0).then(|| self.measure(Measure::ThreadId, axis).is_zero()));
        }
        for (pointer, index, position) in self.pointers(signature) {
            wishes.push(pointer.equals(Term::of_bits(self.launch.arguments[0][index][position])));
        }
        for &(space, address, size) in evaluator
            .accesses
            .iter()
            .filter(|(space, address, _)| *space != Space::Private && address.known().is_none())
        {
            let regions = self
                .launch
                .regions
                .iter()
                .filter(|region| region.start.space == space && size <= region.size);
            wishes.push(Term::any(regions.map(|region| {
                (address - Term::of(region.start.offset))
                    .low(64)
                    .less(Term::of(region.size - size + 1))
            })));
        }
        let unconfirmed =
            |why: &str| Stop::indeterminate(format!("the solver finds a difference, but {why}"));
        let Answer::Found(mut model) =
            find(Term::any(wishes.into_iter().map(Word::is_zero)).is_zero())
        else {
            return Err(unconfirmed(
                "none with separate buffers and one block, which could be replayed",
            ));
        };
        let mut launch = self.launch_of(&mut model, signature, evaluator);
        let trial = self.checker.trial(signature, &mut launch, &mut 0);
        if !trial.is_failure() {
            return Err(unconfirmed("the IR allows it"));
        }
        Ok(self.checker.counterexample(self.function, &self.inputs, launch, trial))
    }

    fn launch_of(&self, model: &mut Model, signature: &Signature, evaluator: &Evaluator) -> Launch {
        let mut launch = self.launch.clone();
        for index in 0..signature.parameters.len() {
            let scalars = self.launch.argument::<Term>(signature, ThreadId::default(), index);
            let values: Vec<_> =
                scalars.into_iter().map(|term| model.value(term) as u128).collect();
            launch.arguments.iter_mut().for_each(|own| own[index].clone_from(&values));
        }
        launch.active = 1 << model.value(self.measure(Measure::ThreadId, 0));
        let places = evaluator.memory.places.borrow();
        let initial = places.initial.iter().map(|&(space, address, byte)| {
            (Address::new(space, model.value(address) as u64), model.value(byte) as u8)
        });
        let initial: Vec<_> = initial.collect();
        for region in launch.regions.iter_mut().filter(|region| region.is_observed) {
            let own = initial.iter().filter(|(address, _)| region.holds(*address, 1));
            let bytes = BTreeMap::from_iter(
                own.map(|(address, byte)| (address.offset - region.start.offset, *byte)),
            );
            region.fill = Fill::Scattered(bytes.into());
        }
        launch
    }
}
