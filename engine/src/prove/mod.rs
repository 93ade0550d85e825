//! Proves that a pattern's instructions compute its source, or finds inputs on which they do not.

mod case;
mod graph;
mod machine;
mod meaning;
mod scope;
mod selectors;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use isel_solver::{Answer, GaveUp, Known, Term, Word, cut_budget, explore, find};
use rayon::prelude::*;

use crate::dag::{Opcode, PatternId};
use crate::patterns::fragment::{Host, Subject};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{Family, Pattern, PatternSet};
use crate::sim::ProveOptions;
use crate::sim::domain::Domain;
use case::{Attempt, Case};
use graph::{Graph, Use, Values};
use machine::Runner;
pub use scope::Scope;
use source::Source;
pub use steps::StepProof;
use value::Datum;

const MOST_CASES: usize = 2000;
/// The conflicts for a query on a variant, once another has used up its budget.
const BUDGET_AFTER_FAILURE: u64 = 200;

/// What every proof of a pattern takes for granted, as clauses.
pub const ASSUMPTIONS: [&str; 5] = [
    "the simulators are right about the instructions",
    "an immediate is encoded as the value that a register would hold",
    "each selector keeps its promise, and source modifiers act on one operand at a time",
    "floats round to nearest, all formats or none flush denormals, and GCN is in IEEE mode",
    "a sum, product, quotient or approximation of the same floats is the same on both sides",
];

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PatternProof {
    /// The source and the result, on one line.
    pub pattern: String,
    /// `path:line`
    pub location: String,
    pub scope: Scope,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Proved,
    Refuted(Box<Counterexample>),
    /// With the reason, as a clause.
    Undecided(String),
}

/// Inputs on which the two sides were run as numbers, and differed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    pub cpu: String,
    pub flushes_denormals: bool,
    /// The source's nodes, parents first.
    pub nodes: Vec<ValuedNode>,
    pub assembly: Vec<String>,
    pub expected: String,
    pub actual: String,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValuedNode {
    /// How many nodes lie above it.
    pub depth: usize,
    /// An operator, or `$name` for an input.
    pub label: String,
    /// Empty for a type or a condition code.
    pub value: String,
}

impl std::fmt::Display for Counterexample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut inputs: Vec<String> = Vec::new();
        for node in self.nodes.iter().filter(|node| node.label.starts_with('$')) {
            let input = format!("{} = {}", node.label, node.value);
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        write!(
            f,
            "on {}{}",
            self.cpu,
            if self.flushes_denormals { " with denormals flushed" } else { "" }
        )?;
        if !inputs.is_empty() {
            write!(f, ", for {}", inputs.join(", "))?;
        }
        write!(f, " the source gives {} but the result gives {}", self.expected, self.actual)
    }
}

/// Both sides of a claim, on the inputs of one case.
struct Trial<W> {
    graph: Graph<W>,
    readings: Vec<Values<W>>,
    /// Each value of the source, with what stands for it.
    results: Vec<(Use, Datum<W>)>,
    required: W,
    /// Why a difference need not be a fault.
    doubt: Option<String>,
    assembly: Vec<String>,
}

impl<W: Word> Trial<W> {
    fn differs_in(&self, (value, actual): &(Use, Datum<W>)) -> W {
        graph::allows(&self.readings, *value, actual) ^ 1
    }

    fn differs(&self) -> W {
        self.required & W::any(self.results.iter().map(|result| self.differs_in(result)))
    }

    /// Whether the difference is one that no approximation excuses.
    fn is_wrong(&self) -> W {
        let is_far = |(value, actual): &(Use, Datum<W>)| {
            self.graph.is_far(&self.readings[0][*value], actual)
        };
        self.differs()
            & if self.graph.is_approximate() {
                W::any(self.results.iter().map(is_far))
            } else {
                W::of(1)
            }
    }

    fn nodes(&self, value: Use, depth: usize, nodes: &mut Vec<ValuedNode>) {
        let node = &self.graph.nodes[value.0];
        let is_note = matches!(node.opcode, Opcode::CondCode | Opcode::TypeOperand);
        let value = if is_note { String::new() } else { self.readings[0][value].show() };
        nodes.push(ValuedNode { depth, label: node.label.clone(), value });
        node.operands
            .iter()
            .filter(|_| depth < 6)
            .for_each(|&operand| self.nodes(operand, depth + 1, nodes));
    }
}

impl Trial<Known> {
    fn refutation(self, cpu: &str) -> Outcome {
        let wrong = self.results.iter().find(|result| self.differs_in(result).decide());
        let Some((value, actual)) = wrong.filter(|_| self.is_wrong().decide()) else {
            return Outcome::Undecided(
                "the solver's counterexample does not fail when it is run".to_owned(),
            );
        };
        let mut nodes = Vec::new();
        self.nodes(*value, 0, &mut nodes);
        let (expected, actual) = (self.readings[0][*value].show(), actual.show());
        let doubt = self.doubt.or(match () {
            _ if self.readings[0].is_strict => Some("an operation reads undefined bits".to_owned()),
            _ if self.graph.may_be_rearranged() => Some("flags allow other roundings".to_owned()),
            _ => None,
        });
        let found = Counterexample {
            cpu: cpu.to_owned(),
            flushes_denormals: self.graph.flushes && self.graph.has_floats(),
            nodes,
            assembly: self.assembly,
            expected,
            actual,
        };
        match doubt {
            Some(doubt) => Outcome::Undecided(format!("{doubt}; {found}")),
            None => Outcome::Refuted(Box::new(found)),
        }
    }
}

/// Something to prove, which can be set up on unknowns and on numbers alike.
trait Claim {
    /// `None` if the claim says nothing about this case.
    fn trial<W: Domain>(&self, case: &Case<W>) -> Attempt<Option<Trial<W>>>;

    /// `None` if it says nothing about any case.
    fn decide(&self, cpu: &str, options: &ProveOptions) -> Option<Outcome> {
        let mut so_far = None;
        let refuted = explore(&options.limits(MOST_CASES), || {
            let outcome = match self.trial::<Term>(&Case::new(None)) {
                Ok(trial) => self.decide_case(&trial?, cpu),
                Err(why) => return Some(Outcome::Undecided(why)),
            };
            match outcome {
                Outcome::Refuted(_) => return Some(outcome),
                _ if matches!(so_far, Some(Outcome::Undecided(_))) => {}
                _ => so_far = Some(outcome),
            }
            // No proof can come of it now, and a counterexample is mostly found by testing.
            if matches!(so_far, Some(Outcome::Undecided(_))) {
                cut_budget();
            }
            None
        });
        refuted.unwrap_or_else(|why| Some(Outcome::Undecided(why.to_string()))).or(so_far)
    }

    fn decide_case(&self, trial: &Trial<Term>, cpu: &str) -> Outcome {
        // One reading mostly has the very form of the instructions, and then needs no search.
        if let Some(flushed) = trial.readings.get(2..3).filter(|_| trial.graph.flushes) {
            let differs = trial
                .results
                .iter()
                .map(|(value, actual)| graph::allows(flushed, *value, actual) ^ 1);
            if matches!(find(trial.required & Term::any(differs)), Answer::Never) {
                return Outcome::Proved;
            }
        }
        let answer = match find(trial.differs()) {
            Answer::Never => return Outcome::Proved,
            _ if trial.graph.is_approximate() => match find(trial.is_wrong()) {
                found @ Answer::Found(_) => found,
                _ => {
                    return Outcome::Undecided(
                        "it approximates in a way that has no exact meaning".to_owned(),
                    );
                }
            },
            answer => answer,
        };
        match answer {
            Answer::Found(model) => self.replay(&model.by_name(), cpu),
            Answer::Unknown(why) => Outcome::Undecided(why.to_string()),
            Answer::Never => Outcome::Proved,
        }
    }

    fn replay(&self, given: &BTreeMap<String, i128>, cpu: &str) -> Outcome {
        match self.trial::<Known>(&Case::new(Some(&|name| given.get(name).copied().unwrap_or(0)))) {
            Ok(Some(trial)) => trial.refutation(cpu),
            Ok(None) => Outcome::Undecided(
                "the solver's counterexample is not accepted when it is run".to_owned(),
            ),
            Err(why) => Outcome::Undecided(why),
        }
    }
}

/// That a pattern is right on one subtarget.
struct PatternClaim<'a> {
    set: &'a PatternSet,
    pattern: &'a Pattern,
    subtarget: &'a Subtarget,
    tries_modifiers: bool,
}

impl Claim for PatternClaim<'_> {
    fn trial<W: Domain>(&self, case: &Case<W>) -> Attempt<Option<Trial<W>>> {
        let mut source =
            Source::new(self.set, self.pattern, self.subtarget, case, self.tries_modifiers)?;
        let Some(findings) = source.admit()? else { return Ok(None) };
        let readings = source.graph.readings()?;
        let mut runner = Runner {
            source: &source,
            values: &readings[0],
            clean: &findings.clean,
            registers: Vec::new(),
            assembly: Vec::new(),
        };
        let (registers, types) =
            (runner.run(&self.pattern.result)?, &source.graph.nodes[source.root].types);
        if registers.len() < types.len() {
            return Err("the result has fewer values than the source".to_owned());
        }
        let results =
            types.iter().zip(&registers).enumerate().map(|(index, (&ty, register))| {
                Ok(((source.root, index), runner.read(register, ty)?))
            });
        let (results, assembly) = (results.collect::<Attempt<_>>()?, runner.assembly);
        Ok(Some(Trial {
            graph: source.graph,
            readings,
            results,
            required: case.required(),
            doubt: findings.skipped,
            assembly,
        }))
    }
}

pub struct Prover<'a> {
    set: &'a PatternSet,
    /// Each CPU, and then each with one feature changed.
    subtargets: Vec<Subtarget>,
}

impl<'a> Prover<'a> {
    pub fn new(set: &'a PatternSet) -> Self {
        let mut subtargets: Vec<_> = Subtarget::levels(&set.platform).collect();
        let varied: Vec<_> =
            subtargets.iter().flat_map(|level| level.variations(&set.platform)).collect();
        subtargets.extend(varied);
        Self { set, subtargets }
    }

    /// Every pattern with its variants, or those whose text or location contains `only`.
    pub fn prove_all(&self, only: &str, options: &ProveOptions) -> Vec<PatternProof> {
        let set = self.set;
        let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
        for id in set.pattern_ids() {
            let (text, span) = (set.show(&set[id]), set[id].origin.span);
            let location = set.sources.location(span).to_string();
            if text.contains(only) || location.contains(only) {
                let result = text.rsplit(" -> ").next().map(str::to_owned);
                alike.entry((span, result)).or_default().push((id, text, location));
            }
        }
        let prove = |variants: Vec<(PatternId, String, String)>| {
            let (mut options, mut proofs) = (options.clone(), Vec::new());
            for (id, pattern, location) in variants {
                let outcome = self.prove(id, &options);
                // A median has dozens of commuted forms, which are all as hard as the first.
                if matches!(&outcome, Outcome::Undecided(why) if *why == GaveUp::Budget.to_string())
                {
                    options.budget = options.budget.min(BUDGET_AFTER_FAILURE);
                }
                proofs.push((
                    id,
                    PatternProof { pattern, location, scope: Scope::of(set, &set[id]), outcome },
                ));
            }
            proofs
        };
        let groups: Vec<_> = alike.into_values().collect();
        let mut proofs: Vec<_> =
            groups.into_par_iter().with_max_len(1).flat_map_iter(prove).collect();
        proofs.sort_by_key(|&(id, _)| id);
        proofs.into_iter().map(|(_, proof)| proof).collect()
    }

    pub fn prove(&self, id: PatternId, options: &ProveOptions) -> Outcome {
        self.prove_pattern(&self.set[id], options)
    }

    fn prove_pattern(&self, pattern: &Pattern, options: &ProveOptions) -> Outcome {
        if let Some(subject) = Scope::of(self.set, pattern).obstacle() {
            return Outcome::Undecided(format!("it involves {subject}"));
        }
        let mut outcome = None;
        for subtarget in self.subtargets_for(pattern) {
            let claim = PatternClaim {
                set: self.set,
                pattern,
                subtarget,
                tries_modifiers: outcome.is_none(),
            };
            outcome = claim.decide(&subtarget.cpu, options).or(outcome);
            if !matches!(outcome, None | Some(Outcome::Proved)) {
                break;
            }
        }
        outcome.unwrap_or(Outcome::Undecided("its predicates hold on no known CPU".to_owned()))
    }

    /// The first that may have the pattern, in each group on which instructions mean the same.
    fn subtargets_for(&self, pattern: &Pattern) -> Vec<&Subtarget> {
        struct Fixed<'a>(&'a PatternSet, &'a Subtarget);
        impl Host for Fixed<'_> {
            fn query(&self, name: &str) -> Option<i64> {
                self.0.platform.answer(name, |name| self.1.query(name))
            }
        }
        let mut groups = BTreeMap::new();
        for subtarget in &self.subtargets {
            let group =
                subtarget.query("getGeneration").filter(|_| subtarget.family == Family::Gcn);
            let may_hold = |&id: &crate::patterns::PredicateId| {
                self.set[id].condition.test(&Fixed(self.set, subtarget), &Subject::default())
                    != Ok(false)
            };
            if !groups.contains_key(&group) && pattern.predicates.iter().all(may_hold) {
                groups.insert(group, subtarget);
            }
        }
        groups.into_values().collect()
    }
}
