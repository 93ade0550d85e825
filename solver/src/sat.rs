//! One search of the SAT solver through a circuit.

use std::sync::Arc;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Gate, Wire};
use crate::model::Model;
use crate::paths::Session;

/// How much a search knows. What is impossible at one depth is impossible at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Products and functions may give anything.
    Outline,
    /// Functions give equal results for equal operands.
    Functions,
    /// Products are multiplied out, and functions follow their definitions.
    Whole,
}

pub(crate) enum Search {
    Impossible,
    /// `can_deepen` tells whether a greater depth knows more.
    Found {
        model: Model,
        can_deepen: bool,
    },
    OutOfBudget,
}

struct Budget {
    conflicts: u64,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts = self.conflicts.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        self.conflicts == 0 || (self.is_cancelled)()
    }
}

struct Encoder {
    solver: Solver<Budget>,
    depth: Depth,
    variables: FxHashMap<Wire, Var>,
    /// The gates that have a variable but no clauses yet.
    pending: Vec<Wire>,
    /// The applications whose results have been met, each once.
    applications: indexmap::IndexSet<usize>,
    has_cut_product: bool,
}

impl Encoder {
    fn literal(&mut self, wire: Wire) -> Lit {
        let variable = *self.variables.entry(wire.plain()).or_insert_with(|| {
            self.pending.push(wire.plain());
            self.solver.new_var_default()
        });
        Lit::new(variable, !wire.is_inverted())
    }

    fn clause(&mut self, wires: &[Wire]) {
        let mut literals = wires.iter().map(|&wire| self.literal(wire)).collect();
        self.solver.add_clause_reuse(&mut literals);
    }

    fn encode_pending(&mut self, circuit: &Circuit) {
        while let Some(out) = self.pending.pop() {
            if self.depth < Depth::Whole && circuit.products.contains(&out) {
                self.has_cut_product = true;
                continue;
            }
            let clauses: &[&[Wire]] = match circuit.gate(out) {
                Gate::False => &[&[!out]],
                Gate::Input { application, .. } => {
                    self.applications.extend(application);
                    &[]
                }
                Gate::And(a, b) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
                Gate::Xor(a, b) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
                Gate::Choice(c, a, b) => &[
                    &[!out, !c, a],
                    &[out, !c, !a],
                    &[!out, c, b],
                    &[out, c, !b],
                    &[!out, a, b],
                    &[out, !a, !b],
                ],
            };
            clauses.iter().for_each(|clause| self.clause(clause));
        }
    }

    /// In the solver's model. A wire that it has not seen is zero.
    fn value(&self, wires: &[Wire]) -> i128 {
        let is_set = |wire: &Wire| {
            let variable = self.variables.get(&wire.plain());
            variable.is_some_and(|&variable| self.solver.value_var(variable) == lbool::TRUE)
                != wire.is_inverted()
        };
        wires.iter().rev().fold(0, |value, wire| value << 1 | i128::from(is_set(wire)))
    }
}

impl Session {
    /// Looks for inputs that make all `goals` true, within so many conflicts.
    pub(crate) fn search(&mut self, goals: &[Wire], depth: Depth, conflicts: u64) -> Search {
        let conflicts = conflicts.min(self.conflicts_left);
        let budget = Budget { conflicts, is_cancelled: self.limits.is_cancelled.clone() };
        let mut encoder = Encoder {
            solver: Solver::new(SolverOpts::default(), budget),
            depth,
            variables: FxHashMap::default(),
            pending: Vec::new(),
            applications: Default::default(),
            has_cut_product: false,
        };
        goals.iter().for_each(|&goal| encoder.clause(&[goal]));
        let (mut described, mut rounds) = (0, 0);
        let search = loop {
            encoder.encode_pending(&self.blaster.circuit);
            if depth > Depth::Outline && described < encoder.applications.len() {
                self.describe(encoder.applications[described], &mut encoder);
                described += 1;
                continue;
            }
            let answer = encoder.solver.solve_limited(&[]);
            rounds += 1;
            if answer == lbool::FALSE {
                break Search::Impossible;
            } else if answer != lbool::TRUE || rounds > conflicts / 16 {
                break Search::OutOfBudget;
            } else if depth == Depth::Outline || !self.require_consistency(&mut encoder) {
                break self.found(&encoder);
            }
        };
        self.conflicts_left = self.conflicts_left.saturating_sub(encoder.solver.num_conflicts());
        search
    }

    fn describe(&mut self, application: usize, encoder: &mut Encoder) {
        let application = self.blaster.applications[application].clone();
        for &wire in
            application.operands.iter().chain([&application.result]).flat_map(|bits| bits.iter())
        {
            encoder.literal(wire);
        }
        if let Some(definition) = application.definition.filter(|_| encoder.depth == Depth::Whole) {
            let defined = self.bits(definition, application.result.len() as u32);
            for (&own, &wanted) in application.result.iter().zip(defined.iter()) {
                encoder.clause(&[own, !wanted]);
                encoder.clause(&[!own, wanted]);
            }
        }
    }

    /// Forbids each case in the model of one function with two results. Returns whether any was.
    fn require_consistency(&mut self, encoder: &mut Encoder) -> bool {
        let (applications, circuit) = (&self.blaster.applications, &mut self.blaster.circuit);
        let (mut first_with, mut lemmas) = (FxHashMap::default(), Vec::new());
        for &index in &encoder.applications {
            let own = &applications[index];
            let mut operands: Vec<_> =
                own.operands.iter().map(|bits| (encoder.value(bits), bits)).collect();
            if self.graph.functions[own.function].0.commutes {
                operands[..2].sort();
            }
            let (values, wires): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
            let (result, others) =
                first_with.entry((own.function, values)).or_insert((&own.result, wires.clone()));
            if encoder.value(result) != encoder.value(&own.result) {
                let mut lemma: Vec<_> =
                    wires.iter().zip(others).map(|(a, b)| circuit.differ(a, b)).collect();
                lemma.push(!circuit.differ(result, &own.result));
                lemmas.push(lemma);
            }
        }
        lemmas.iter().for_each(|lemma| encoder.clause(lemma));
        !lemmas.is_empty()
    }

    fn found(&self, encoder: &Encoder) -> Search {
        let applications =
            || encoder.applications.iter().map(|&index| &self.blaster.applications[index]);
        let entries = applications().map(|own| {
            ((own.function, encoder.value(&own.operands[0])), encoder.value(&own.result))
        });
        let values = self.blaster.variables.iter().map(|(&term, bits)| (term, encoder.value(bits)));
        let can_deepen = match encoder.depth {
            Depth::Outline => encoder.has_cut_product || applications().next().is_some(),
            Depth::Functions => {
                encoder.has_cut_product || applications().any(|own| own.definition.is_some())
            }
            Depth::Whole => false,
        };
        Search::Found {
            model: Model { values: values.collect(), entries: entries.collect(), seed: None },
            can_deepen,
        }
    }
}
