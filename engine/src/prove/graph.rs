//! An expression of DAG nodes, and all the results that it allows.

use isel_solver::Word;
use isel_solver::float::Real;

use super::case::Attempt;
use super::meaning::{Flush, Reading, Site};
use super::value::Datum;
use crate::dag::{Flags, Opcode, ValueType};
use crate::patterns::Family;

/// A node, and one of its results.
pub(super) type Use = (usize, usize);

pub(super) struct Node<W> {
    pub opcode: Opcode,
    pub label: String,
    pub types: Vec<ValueType>,
    pub operands: Vec<Use>,
    pub flags: Flags,
    /// The value of a leaf. A condition code is its number, and a type a zero of that type.
    pub leaf: Option<Datum<W>>,
    /// For each lane, what stands for the bits that the node leaves undefined, if they are not to stay open.
    pub filling: Vec<W>,
}

/// Each node follows its operands.
pub(super) struct Graph<W> {
    pub family: Family,
    /// Whether the function's mode flushes denormals.
    pub flushes: bool,
    pub nodes: Vec<Node<W>>,
}

/// The results of every node, under one reading.
pub(super) struct Values<W> {
    results: Vec<Vec<Datum<W>>>,
    /// Whether some open bits were taken for zeros, so that too little may be allowed.
    pub is_strict: bool,
}

impl<W> std::ops::Index<Use> for Values<W> {
    type Output = Datum<W>;

    fn index(&self, (node, result): Use) -> &Datum<W> {
        &self.results[node][result]
    }
}

impl<W: Word> Graph<W> {
    pub fn add(&mut self, opcode: Opcode, types: &[ValueType], operands: &[Use]) -> Use {
        let (label, types, operands) =
            (opcode.name().to_owned(), types.to_vec(), operands.to_vec());
        self.nodes.push(Node {
            opcode,
            label,
            types,
            operands,
            flags: Flags::empty(),
            leaf: None,
            filling: Vec::new(),
        });
        (self.nodes.len() - 1, 0)
    }

    pub fn leaf(&mut self, opcode: Opcode, label: String, value: Datum<W>) -> Use {
        let added = self.add(opcode, &[value.ty], &[]);
        (self.nodes[added.0].label, self.nodes[added.0].leaf) = (label, Some(value));
        added
    }

    pub fn constant(&mut self, ty: ValueType, bits: W) -> Use {
        self.leaf(Opcode::Constant, "constant".to_owned(), Datum::splat(ty, bits))
    }

    pub fn ty(&self, (node, result): Use) -> ValueType {
        self.nodes[node].types[result]
    }

    pub fn evaluate(&self, reading: Reading) -> Attempt<Values<W>> {
        let mut values = Values::<W> { results: Vec::new(), is_strict: false };
        for node in &self.nodes {
            let Some(leaf) = node.leaf.clone() else {
                let operands: Vec<_> =
                    node.operands.iter().map(|&operand| &values[operand]).collect();
                let reading = Reading {
                    approximates: reading.approximates && self.may_approximate(node),
                    ..reading
                };
                let site = Site {
                    family: self.family,
                    opcode: node.opcode,
                    types: &node.types,
                    flags: node.flags,
                    operands: &operands,
                    reading,
                };
                let (mut results, is_strict) = site
                    .results()
                    .ok_or_else(|| format!("`{}` has no meaning here", node.label))?;
                for (lane, &filling) in results[0].lanes.iter_mut().zip(&node.filling) {
                    // A NaN keeps the bits that it has here, since junk would be no NaN.
                    let filling = if node.opcode == Opcode::Bitcast { lane.bits } else { filling };
                    (lane.bits, lane.open) =
                        (lane.bits & !lane.open | filling & lane.open, W::of(0));
                }
                values.is_strict |= is_strict;
                values.results.push(results);
                continue;
            };
            values.results.push(vec![leaf]);
        }
        Ok(values)
    }

    fn may_approximate(&self, node: &Node<W>) -> bool {
        use Opcode::*;
        match node.opcode {
            FDiv | FSqrt if self.family == Family::R600 => true,
            FDiv => {
                let is_rough =
                    |operand: &Use| self.nodes[operand.0].opcode.name().contains(".sqrt.approx");
                node.flags.intersects(Flags::AFN | Flags::ARCP)
                    || node.operands.iter().any(is_rough)
            }
            FSqrt => node.flags.contains(Flags::AFN),
            opcode => matches!(opcode, FSin | FCos | FTanh | FExp2 | FLog2),
        }
    }

    /// Whether a result that is only near one of the readings may be right.
    pub fn is_approximate(&self) -> bool {
        self.nodes.iter().any(|node| self.may_approximate(node))
    }

    /// Whether flags let several operations be rearranged, which no reading covers.
    pub fn may_be_rearranged(&self) -> bool {
        self.nodes.iter().any(|node| {
            let is_free = |node: &Node<W>| {
                node.leaf.is_none() && node.flags.intersects(Flags::CONTRACT | Flags::REASSOC)
            };
            node.opcode == Opcode::FRem && node.flags.contains(Flags::AFN)
                || is_free(node)
                    && node.operands.iter().any(|operand| is_free(&self.nodes[operand.0]))
        })
    }

    pub fn has_floats(&self) -> bool {
        self.nodes.iter().flat_map(|node| &node.types).any(|ty| ty.is_float())
    }

    /// The values under each reading that the mode and the flags allow, the plainest first.
    pub fn readings(&self) -> Attempt<Vec<Values<W>>> {
        let is_approximate = self.is_approximate();
        let flushes =
            if self.flushes && self.has_floats() { &Flush::ALL[..] } else { &[Flush::Nothing] };
        let exact = flushes.iter().map(|&flush| Reading { flush, approximates: false });
        let rough = Flush::ALL
            .into_iter()
            .filter(|_| is_approximate)
            .map(|flush| Reading { flush, approximates: true });
        exact.chain(rough).map(|reading| self.evaluate(reading)).collect()
    }

    /// Whether all float inputs are of ordinary size, and `actual` is still far from `expected`.
    pub fn is_far(&self, expected: &Datum<W>, actual: &Datum<W>) -> W {
        let reals = |datum: &Datum<W>| -> Vec<Real<W>> {
            datum
                .lanes
                .iter()
                .filter_map(|lane| Some(Real::new(datum.ty.format()?, lane.bits)))
                .collect()
        };
        let is_ordinary =
            |x: Real<W>| (x.biased_exponent() - x.one().biased_exponent()).abs().less(4);
        let inputs = self.nodes.iter().filter_map(|node| node.leaf.as_ref()).flat_map(reals);
        let differences = reals(expected).into_iter().zip(reals(actual)).map(|(wanted, given)| {
            is_ordinary(wanted)
                & (wanted.rank() - given.rank())
                    .abs()
                    .at_least(16i128 << (wanted.format.fraction_bits() / 4))
        });
        inputs.fold(W::any(differences), |all, input| all & is_ordinary(input))
    }
}

/// Whether some reading of `value` allows each lane of `actual`.
pub(super) fn allows<W: Word>(readings: &[Values<W>], value: Use, actual: &Datum<W>) -> W {
    (0..actual.ty.lanes()).fold(W::of(1), |all, index| {
        let lane = actual.lane(index);
        let allowed = |values: &Values<W>| {
            let wanted = &values[value];
            wanted.lane(index).poison | (lane.poison ^ 1) & wanted.allows(index, lane.bits)
        };
        all & W::any(readings.iter().map(allowed))
    })
}
