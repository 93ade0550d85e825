//! Values for the unknowns, and what terms come to with them.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::float::Format;
use crate::paths::{Session, with_session};
use crate::term::{Graph, Node, Term};
use crate::word::mask;

/// How many made-up models a session keeps, to guess which terms are equal.
pub(crate) const SAMPLES: usize = 16;
/// The first few have small numbers and aligned pointers, on which little is undefined.
pub(crate) const TAME_SAMPLES: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The variables that are given, and every term that has been evaluated.
    pub(crate) values: FxHashMap<Term, i128>,
    /// Entries of the tables about which nothing is known, by function and key.
    pub(crate) entries: FxHashMap<(usize, i128), i128>,
    /// Makes up whatever is not given. Without it that is zero.
    pub(crate) seed: Option<u64>,
}

impl Model {
    pub(crate) fn made_up(seed: u64) -> Self {
        Self { seed: Some(seed), ..Self::default() }
    }

    pub fn value(&mut self, term: Term) -> i128 {
        with_session(|session| self.evaluate(&session.graph, term))
    }

    /// The variables that the answer depended on, and the choices of the path, by name.
    pub fn by_name(&self) -> BTreeMap<String, i128> {
        with_session(|session| {
            let variables =
                self.values.iter().filter_map(|(&term, &value)| match session.graph.node(term) {
                    Node::Variable { name, .. } => Some((name.to_string(), value)),
                    _ => None,
                });
            let choices =
                session.path.choices.iter().map(|(name, &choice)| (name.clone(), choice.into()));
            variables.chain(choices).collect()
        })
    }

    pub(crate) fn satisfies(&mut self, graph: &Graph, conditions: &[Term]) -> bool {
        conditions.iter().all(|&condition| self.evaluate(graph, condition) != 0)
    }

    pub(crate) fn evaluate(&mut self, graph: &Graph, term: Term) -> i128 {
        if let Some(value) = graph.constant(term).or_else(|| self.values.get(&term).copied()) {
            return value;
        }
        let value = match *graph.node(term) {
            Node::Constant(value) => value,
            Node::Variable { bits, is_pointer, .. } => {
                self.make_up(graph.facts(term).fingerprint, bits, is_pointer)
            }
            Node::Binary(operation, a, b) => {
                operation.evaluate(self.evaluate(graph, a), self.evaluate(graph, b))
            }
            Node::Select(condition, then, otherwise) => {
                let holds = self.evaluate(graph, condition) != 0;
                self.evaluate(graph, if holds { then } else { otherwise })
            }
            Node::Apply { definition: Some(definition), .. } => self.evaluate(graph, definition),
            Node::Apply { function, ref operands, .. } => {
                let operands: Vec<_> =
                    operands.iter().map(|&operand| self.evaluate(graph, operand)).collect();
                match &graph.functions[function] {
                    (_, Some(compute)) => compute(&operands),
                    (table, None) => {
                        self.entries.get(&(function, operands[0])).copied().unwrap_or_else(|| {
                            self.make_up(
                                FxBuildHasher.hash_one((&table.name, operands[0])),
                                table.bits,
                                false,
                            )
                        })
                    }
                }
            }
        };
        self.values.insert(term, value);
        value
    }

    fn make_up(&self, identity: u64, bits: u32, is_pointer: bool) -> i128 {
        let Some(seed) = self.seed else { return 0 };
        let mut random = Rng::with_seed(FxBuildHasher.hash_one((seed, identity)));
        let value = match random.u8(..8) {
            _ if is_pointer && bits > 32 => random.i128(1 << 28..1 << 32) << 8,
            _ if is_pointer => random.i128(1..64) << 8,
            _ if seed < TAME_SAMPLES as u64 => random.i128(1..8),
            // Unknowns that are equal to each other matter to comparisons.
            0 => interesting(&mut Rng::with_seed(seed), bits),
            _ => interesting(&mut random, bits),
        };
        value & mask(bits)
    }
}

/// A value of the kinds that tell operations apart, on integers or on floats.
fn interesting(random: &mut Rng, bits: u32) -> i128 {
    let format = match bits {
        16 if random.bool() => Format::BF16,
        16 => Format::F16,
        64 => Format::F64,
        _ => Format::F32,
    };
    let magnitude = match random.u8(..16) {
        0..=2 => return random.i128(..),
        3 => return random.i128(..) & mask(random.u32(..=bits)),
        4 | 5 => return random.i128(-2..34),
        6 => return (1i128 << random.u32(..bits.max(1))).wrapping_sub(random.i128(0..2)),
        7 => [0, 1, format.smallest_normal(), format.infinity(), format.nan()][random.usize(..5)],
        8 => random.u64(..2 * format.smallest_normal()),
        9 => format.nearest(f64::from(random.u8(..8)) / 2.0),
        10..=12 => format.nearest(random.f64()),
        _ => format.nearest(random.f64() * 16.0),
    };
    (if random.u8(..3) == 0 { format.neg(magnitude) } else { magnitude }).into()
}

impl Session {
    pub(crate) fn sample(&mut self, index: usize, term: Term) -> i128 {
        self.samples[index].evaluate(&self.graph, term)
    }
}
