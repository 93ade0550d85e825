//! Proves that the rewrites of one compilation keep each value that they replace.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Attempt, Case};
use super::graph::{Graph, Use};
use super::meaning::{self, Flush, Reading};
use super::value::{Datum, Lane};
use super::{Claim, Outcome, Trial};
use crate::dag::{
    Extension, Journal, Node, NodeId, Opcode, Payload, Phase, Snapshot, Value, ValueType,
};
use crate::ir::Denormals;
use crate::patterns::Family;
use crate::report::Compilation;
use crate::sim::ProveOptions;
use crate::sim::domain::Domain;

/// How far below a rewritten node to look: first as far as rules match, then as far as analyses go.
const DEPTHS: [u32; 3] = [1, 3, 8];

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepProof {
    pub function: String,
    pub rule: &'static str,
    pub outcome: Outcome,
}

impl Compilation {
    /// Proves up to `most` steps of each rule in each function, of those that replace a value with
    /// another of its type before selection. The compilation must have kept its steps.
    pub fn prove_steps(&self, most: usize, options: &ProveOptions) -> Vec<StepProof> {
        let (mut proofs, family) = (Vec::new(), self.job.family());
        for trace in &self.traces {
            let flushes = [true, false].map(|is_single| {
                family == Family::R600
                    || trace.function.denormal_mode(is_single).output != Denormals::Ieee
            });
            let mut counts = BTreeMap::new();
            for journal in trace.blocks.iter().map(|block| &block.journal) {
                for (index, step) in journal.steps().iter().enumerate() {
                    let is_kept = |(old, new): &(Value, Value)| {
                        Some(old.node) == step.subject
                            && old.ty == new.ty
                            && old.ty.is_data()
                            && step.phase != Phase::Select
                    };
                    let pairs: Vec<_> = step.replaced.iter().copied().filter(is_kept).collect();
                    let Some(rule) = step.cause.rule().filter(|_| !pairs.is_empty()) else {
                        continue;
                    };
                    let count = counts.entry(rule.name).or_insert(0);
                    if *count < most {
                        *count += 1;
                        let snapshots =
                            &[index, index + 1].map(|position| journal.snapshot(position));
                        let claim = StepClaim {
                            family,
                            flushes,
                            journal,
                            index,
                            snapshots,
                            pairs: &pairs,
                            depth: 0,
                        };
                        let outcome = claim.prove(self.job.cpu(), options);
                        proofs.push(StepProof {
                            function: trace.function.name.to_string(),
                            rule: rule.name,
                            outcome,
                        });
                    }
                }
            }
        }
        proofs
    }
}

#[derive(Clone, Copy)]
struct StepClaim<'a> {
    family: Family,
    /// For singles, and for the other formats.
    flushes: [bool; 2],
    journal: &'a Journal,
    index: usize,
    /// Before and after.
    snapshots: &'a [Snapshot; 2],
    pairs: &'a [(Value, Value)],
    depth: u32,
}

impl StepClaim<'_> {
    fn prove(self, cpu: &str, options: &ProveOptions) -> Outcome {
        let mut outcome = Outcome::Proved;
        for depth in DEPTHS {
            outcome = Self { depth, ..self }.decide(cpu, options).unwrap_or(Outcome::Proved);
            if !matches!(&outcome, Outcome::Undecided(why) if why.starts_with(CUT)) {
                break;
            }
        }
        outcome
    }

    /// The old nodes to look into.
    fn opened(&self) -> FxHashSet<NodeId> {
        let (mut opened, mut level): (FxHashSet<_>, Vec<_>) =
            (FxHashSet::default(), self.pairs.iter().map(|(old, _)| old.node).collect());
        for _ in 0..=self.depth {
            let nodes = level.into_iter().filter_map(|id| self.snapshots[0].node(id));
            let nodes = nodes.filter(|node| {
                has_meaning(self.family, node, &self.snapshots[0]) && opened.insert(node.id)
            });
            level = nodes.flat_map(|node| &node.operands).map(|operand| operand.node).collect();
        }
        opened
    }
}

const CUT: &str = "the rule may know more about";

fn has_meaning(family: Family, node: &Node, snapshot: &Snapshot) -> bool {
    let operands = node.operands.iter().map(|&operand| {
        snapshot
            .node(operand.node)
            .map(|own| note(own).unwrap_or(Datum::splat(operand.ty, 0.into())))
    });
    let is_data = |operand: &Value| {
        operand.ty.is_data()
            || snapshot.node(operand.node).and_then(note::<isel_solver::Known>).is_some()
    };
    node.types.iter().all(|ty| ty.is_data())
        && node.operands.iter().all(is_data)
        && operands
            .collect::<Option<Vec<_>>>()
            .is_some_and(|operands| meaning::is_known(family, node.opcode, &node.types, &operands))
}

/// The value of a constant, a condition code or a type.
fn note<W: isel_solver::Word>(node: &Node) -> Option<Datum<W>> {
    match node.payload {
        Payload::Bits(bits) if node.ty().bits() <= 128 => {
            Some(Datum::splat(node.ty(), W::of_bits(bits)))
        }
        Payload::CondCode(code) => Some(Datum::splat(ValueType::I32, W::of(code as u8))),
        Payload::Type(ty) if node.operands.is_empty() => Some(Datum::splat(ty, W::of(0))),
        _ => None,
    }
}

/// One side of a step as a graph.
struct Side<'a, W> {
    claim: &'a StepClaim<'a>,
    case: &'a Case<'a, W>,
    opened: &'a FxHashSet<NodeId>,
    snapshot: &'a Snapshot,
    graph: Graph<W>,
    places: FxHashMap<NodeId, usize>,
    doubt: Option<String>,
}

impl<W: Domain> Side<'_, W> {
    fn add(&mut self, value: Value) -> Attempt<Use> {
        if let Some(&place) = self.places.get(&value.node) {
            return Ok((place, value.result.into()));
        }
        let node = self.snapshot.node(value.node).ok_or("the step removes a node that it uses")?;
        let is_new = self.claim.journal.born(node.id) == self.claim.index;
        if let Some(note) = note(node) {
            return Ok(self.graph.leaf(
                node.opcode,
                if let Payload::CondCode(code) = node.payload {
                    code.name()
                } else {
                    node.opcode.name().to_owned()
                },
                note,
            ));
        }
        if !self.opened.contains(&node.id)
            && node.opcode != Opcode::Undef
            && !(is_new && has_meaning(self.claim.family, node, self.snapshot))
        {
            if is_new
                || self.claim.pairs.iter().any(|(old, _)| old.node == node.id)
                || value.ty.element_bits() > 128
            {
                return Err(format!("`{}` has no meaning here", node.opcode.name()));
            }
            return Ok(self.input(node, value));
        }
        let operands =
            node.operands.iter().map(|&operand| self.add(operand)).collect::<Attempt<Vec<_>>>()?;
        let (place, _) = self.graph.add(node.opcode, &node.types, &operands);
        self.graph.nodes[place].flags = node.flags;
        self.places.insert(node.id, place);
        Ok((place, value.result.into()))
    }

    fn input(&mut self, node: &Node, value: Value) -> Use {
        let name = format!(
            "$t{}{}",
            node.id.index(),
            if value.result == 0 { String::new() } else { format!(":{}", value.result) }
        );
        let (bits, is_signed) = match &node.payload {
            Payload::Memory(access)
                if matches!(access.extension, Extension::Zero | Extension::Sign) =>
            {
                (access.ty.element_bits(), access.extension == Extension::Sign)
            }
            _ => (value.ty.element_bits(), false),
        };
        if !matches!(node.opcode, Opcode::CopyFromReg | Opcode::Load) {
            self.doubt = Some(format!("{CUT} the `{}` that {name} stands for", node.opcode.name()));
        }
        let input = Datum::of(value.ty, |at| {
            Lane::exact(self.case.input(&format!("{name} {at}"), bits).number(bits, is_signed))
        });
        self.graph.leaf(Opcode::CopyFromReg, name, input)
    }

    /// Fixes what these nodes leave undefined, the same way on both sides.
    fn fill(&mut self, is_filled: impl Fn(NodeId, Opcode) -> bool) {
        for (&id, &place) in &self.places {
            let node = &mut self.graph.nodes[place];
            if is_filled(id, node.opcode) {
                let ty = node.types[0];
                node.filling = (0..ty.lanes())
                    .map(|at| {
                        self.case.input(&format!("junk t{} {at}", id.index()), ty.element_bits())
                    })
                    .collect();
            }
        }
    }
}

impl Claim for StepClaim<'_> {
    fn trial<W: Domain>(&self, case: &Case<W>) -> Attempt<Option<Trial<W>>> {
        let opened = &self.opened();
        let [mut before, mut after] = self.snapshots.each_ref().map(|snapshot| {
            let graph = Graph {
                family: self.family,
                flushes: self.flushes.contains(&true),
                nodes: Vec::new(),
            };
            Side {
                claim: self,
                case,
                opened,
                snapshot,
                graph,
                places: FxHashMap::default(),
                doubt: None,
            }
        });
        let pairs = self
            .pairs
            .iter()
            .map(|&(old, new)| Ok((before.add(old)?, after.add(new)?)))
            .collect::<Attempt<Vec<_>>>()?;
        after.fill(|_, _| true);
        before.fill(|id, opcode| opcode != Opcode::Undef && after.places.contains_key(&id));
        let flush = match self.flushes {
            [_, true] => Flush::Arithmetic,
            [true, _] => Flush::Singles,
            _ => Flush::Nothing,
        };
        let values = after.graph.evaluate(Reading { flush, approximates: false })?;
        let results = pairs.into_iter().map(|(old, new)| (old, values[new].clone())).collect();
        let (readings, doubt) = (before.graph.readings()?, before.doubt.or(after.doubt));
        Ok(Some(Trial {
            graph: before.graph,
            readings,
            results,
            required: W::of(1),
            doubt,
            assembly: Vec::new(),
        }))
    }
}
