//! Turns terms into circuits, as far as their bits are asked for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Wire};
use crate::model::SAMPLES;
use crate::paths::Session;
use crate::sums::{Polynomial, Sums};
use crate::term::{Node, Term};
use crate::word::{Binary, mask};

/// With how many look-alikes an operand is compared.
const MOST_LOOK_ALIKES: usize = 3;

/// The low bits of a word, lowest first.
pub(crate) type Bits = Rc<[Wire]>;

/// A function on particular operands. Its result is an input of the circuit.
#[derive(Clone)]
pub(crate) struct Application {
    pub function: usize,
    pub operands: Vec<Bits>,
    pub result: Bits,
    pub definition: Option<Term>,
}

#[derive(Default)]
pub(crate) struct Blaster {
    pub circuit: Circuit,
    pub variables: FxHashMap<Term, Bits>,
    pub applications: Vec<Application>,
    results: FxHashMap<(usize, Vec<Bits>), Bits>,
    sums: Sums,
    done: FxHashMap<(Term, u32), Bits>,
    /// The operands of products and functions, by their values on the samples.
    look_alikes: FxHashMap<(u32, [i128; SAMPLES]), Vec<Bits>>,
    representatives: FxHashMap<Bits, Bits>,
}

fn resized(wires: &[Wire], count: u32) -> Vec<Wire> {
    wires.iter().copied().chain(std::iter::repeat(Wire::FALSE)).take(count as usize).collect()
}

impl Session {
    /// Whether the term is other than zero.
    pub(crate) fn truth(&mut self, term: Term) -> Wire {
        let bits = self.bits(term, self.graph.facts(term).width);
        self.blaster.circuit.any(&bits)
    }

    /// The low `count` bits of the term.
    pub(crate) fn bits(&mut self, term: Term, count: u32) -> Bits {
        let needed = count.min(self.graph.facts(term).width);
        let bits = match self.blaster.done.get(&(term, needed)) {
            Some(bits) => bits.clone(),
            None if needed == 0 => Bits::default(),
            None => {
                let bits = Bits::from(self.build(term, needed));
                self.blaster.done.insert((term, needed), bits.clone());
                bits
            }
        };
        if needed == count { bits } else { resized(&bits, count).into() }
    }

    fn build(&mut self, term: Term, count: u32) -> Vec<Wire> {
        match self.graph.node(term).clone() {
            Node::Constant(value) => (0..count).map(|at| Wire::of(value >> at & 1 != 0)).collect(),
            Node::Variable { bits, .. } => {
                let Blaster { variables, circuit, .. } = &mut self.blaster;
                resized(
                    variables.entry(term).or_insert_with(|| circuit.inputs(bits, None).into()),
                    count,
                )
            }
            Node::Select(condition, then, otherwise) => {
                let condition = self.truth(condition);
                if let Some(holds) = condition.constant() {
                    return self.bits(if holds { then } else { otherwise }, count).to_vec();
                }
                let (then, otherwise) = (self.bits(then, count), self.bits(otherwise, count));
                self.blaster.circuit.choose(condition, &then, &otherwise)
            }
            Node::Apply { function, operands, definition } => {
                resized(&self.apply(function, &operands, definition), count)
            }
            Node::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) => {
                let polynomial = self.polynomial(term, count);
                self.blaster.sums.build(&mut self.blaster.circuit, polynomial, count)
            }
            Node::Binary(operation, a, b) => self.binary(operation, a, b, count),
        }
    }

    fn binary(&mut self, operation: Binary, a: Term, b: Term, count: u32) -> Vec<Wire> {
        // So many bits of an operand end with its sign.
        let whole = |term| (self.graph.facts(term).width + 1).min(128);
        let amount = self.graph.constant(b).map(|amount| (amount as u128).min(128) as u32);
        let widest = whole(a).max(whole(b));
        let (first, second) = match (operation, amount) {
            (Binary::ShiftLeft, Some(amount)) => {
                let kept = self.bits(a, count.saturating_sub(amount));
                return [&vec![Wire::FALSE; amount.min(count) as usize], &kept[..]].concat();
            }
            (Binary::ShiftRight, Some(amount)) => {
                let source = self.bits(a, (count + amount).min(128));
                return (amount..amount + count).map(|at| source[at.min(127) as usize]).collect();
            }
            (Binary::ShiftLeft, None) => (count, 128),
            (Binary::ShiftRight, None) => (whole(a), 128),
            (Binary::Equal | Binary::Less, _) => (widest, widest),
            (Binary::Quotient | Binary::Remainder, _) => (128, 128),
            _ => (count, count),
        };
        let (a, b) = (self.bits(a, first), self.bits(b, second));
        let circuit = &mut self.blaster.circuit;
        let pairs = a.iter().copied().zip(b.iter().copied());
        let wires = match operation {
            Binary::And => pairs.map(|(a, b)| circuit.and(a, b)).collect(),
            Binary::Or => pairs.map(|(a, b)| circuit.or(a, b)).collect(),
            Binary::Xor => pairs.map(|(a, b)| circuit.xor(a, b)).collect(),
            Binary::Equal => vec![!circuit.differ(&a, &b)],
            Binary::Less => vec![circuit.less(&a, &b)],
            Binary::ShiftLeft | Binary::ShiftRight => {
                circuit.shift(&a, &b, operation == Binary::ShiftLeft)
            }
            _ => {
                let [quotient, remainder] = circuit.divide(&a, &b);
                if operation == Binary::Quotient { quotient } else { remainder }
            }
        };
        resized(&wires, count)
    }

    fn polynomial(&mut self, term: Term, count: u32) -> Polynomial {
        let parts = match *self.graph.node(term) {
            Node::Binary(Binary::Add, a, b) => vec![(a, 1), (b, 1)],
            Node::Binary(Binary::Sub, a, b) => vec![(a, 1), (b, -1)],
            Node::Binary(Binary::Mul, a, b) => match self.graph.constant(b) {
                Some(factor) => vec![(a, factor)],
                None => {
                    return Polynomial::product(
                        &self.operand(a, count),
                        &self.operand(b, count),
                        count,
                    );
                }
            },
            _ => return Polynomial::of_word(&self.bits(term, count)),
        };
        let mut sum = Polynomial::default();
        for (part, factor) in parts {
            sum.add(&self.polynomial(part, count), factor);
        }
        sum
    }

    fn apply(&mut self, function: usize, operands: &[Term], definition: Option<Term>) -> Bits {
        let mut operands: Vec<_> = operands.iter().map(|&term| self.operand(term, 128)).collect();
        let described = &self.graph.functions[function].0;
        if described.commutes {
            operands[..2].sort();
        }
        let Blaster { results, applications, circuit, .. } = &mut self.blaster;
        let result = results.entry((function, operands)).or_insert_with_key(|(_, operands)| {
            let result = Bits::from(circuit.inputs(described.bits, Some(applications.len())));
            applications.push(Application {
                function,
                operands: operands.clone(),
                result: result.clone(),
                definition,
            });
            result
        });
        result.clone()
    }

    /// The bits of an operand of a product or a function. If an earlier operand is provably
    /// equal, they are that one's, so that the two results are the same wires.
    fn operand(&mut self, term: Term, count: u32) -> Bits {
        let own = self.bits(term, count);
        if let Some(representative) = self.blaster.representatives.get(&own) {
            return representative.clone();
        }
        let looks = (count, std::array::from_fn(|index| self.sample(index, term) & mask(count)));
        let others = self.blaster.look_alikes.get(&looks).cloned().unwrap_or_default();
        let equal = others.into_iter().take(MOST_LOOK_ALIKES).find(|other| {
            let differ = self.blaster.circuit.differ(&own, other);
            self.is_plainly_impossible(&[differ])
        });
        if equal.is_none() {
            self.blaster.look_alikes.entry(looks).or_default().push(own.clone());
        }
        self.blaster.representatives.entry(own.clone()).or_insert(equal.unwrap_or(own)).clone()
    }
}
