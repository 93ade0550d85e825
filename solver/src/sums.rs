//! Sums and products, in a normal form.
//!
//! A SAT solver is poor at showing that two adders or multipliers agree. So arithmetic is kept as
//! a polynomial over single bits, and equal polynomials get the very same gates. When the bits of
//! an earlier sum turn up in a later one, they are replaced by that sum's polynomial. That sees
//! through reassociation, and through the splitting of wide arithmetic into halves and carries.
//!
//! Every replacement adds a multiple of an identity, so it can miss a chance but cannot be wrong.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Wire};
use crate::word::mask;

const MOST_REPLACEMENTS: usize = 256;

/// The coefficients of plain wires and of products of two. They wrap at 128 bits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polynomial {
    constant: i128,
    linear: BTreeMap<Wire, i128>,
    products: BTreeMap<(Wire, Wire), i128>,
}

fn accumulate(total: &mut i128, a: i128, b: i128) {
    *total = total.wrapping_add(a.wrapping_mul(b));
}

/// The number nearest to zero that has the same low bits.
fn reduced(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

impl Polynomial {
    pub fn of_word(wires: &[Wire]) -> Self {
        let mut word = Self::default();
        (0..).zip(wires).for_each(|(position, &wire)| word.add_wire(wire, 1 << position));
        word
    }

    fn add_wire(&mut self, wire: Wire, weight: i128) {
        if wire.is_inverted() {
            accumulate(&mut self.constant, weight, 1);
        }
        if wire.constant().is_none() {
            let sign = if wire.is_inverted() { -1 } else { 1 };
            accumulate(self.linear.entry(wire.plain()).or_default(), weight, sign);
        }
    }

    pub fn add(&mut self, other: &Self, factor: i128) {
        accumulate(&mut self.constant, other.constant, factor);
        for (&wire, &weight) in &other.linear {
            accumulate(self.linear.entry(wire).or_default(), weight, factor);
        }
        for (&pair, &weight) in &other.products {
            accumulate(self.products.entry(pair).or_default(), weight, factor);
        }
    }

    /// The product of two words, as far as the low `bits` bits go.
    pub fn product(a: &[Wire], b: &[Wire], bits: u32) -> Self {
        let (a, b, mut product) = (Self::of_word(a), Self::of_word(b), Self::default());
        product.add(&a, b.constant);
        for (&second, &weight) in &b.linear {
            product.add_wire(second, weight.wrapping_mul(a.constant));
            for (&first, &other) in &a.linear {
                let (both, pair) =
                    (weight.wrapping_mul(other), (first.min(second), first.max(second)));
                if first == second {
                    product.add_wire(first, both);
                } else if both & mask(bits) != 0 {
                    accumulate(product.products.entry(pair).or_default(), both, 1);
                }
            }
        }
        product
    }

    fn reduce(&mut self, bits: u32) {
        let stays = |weight: &mut i128| {
            *weight = reduced(*weight, bits);
            *weight != 0
        };
        self.constant = reduced(self.constant, bits);
        self.linear.retain(|_, weight| stays(weight));
        self.products.retain(|_, weight| stays(weight));
    }
}

/// Wires, lowest first, that add up to something.
#[derive(Clone)]
struct Total {
    wires: Vec<Wire>,
    /// Whether the last wire weighs negatively.
    is_signed: bool,
    /// Otherwise they are only its low bits.
    is_exact: bool,
}

impl Total {
    fn weighted(&self) -> impl Iterator<Item = (Wire, i128)> {
        self.wires.iter().enumerate().map(|(position, &wire)| {
            let is_sign = self.is_signed && position + 1 == self.wires.len();
            (wire, if is_sign { -1 << position } else { 1 << position })
        })
    }
}

/// An adder that has been built.
struct Sum {
    polynomial: Polynomial,
    total: Total,
}

impl Sum {
    /// Whether the wire is the adder's work, and not one of its inputs passed through.
    fn makes(&self, wire: Wire) -> bool {
        wire.constant().is_none() && !self.polynomial.linear.contains_key(&wire.plain())
    }

    /// The position of the lowest output that `user` has, and what it multiplies that by, times
    /// two to the position.
    fn lowest_in(&self, user: &Polynomial) -> Option<(u32, i128)> {
        (0..).zip(self.total.weighted()).find_map(|(position, (wire, own))| {
            let weight = *user.linear.get(&wire.plain()).filter(|_| self.makes(wire))?;
            Some((
                position,
                if wire.is_inverted() != (own < 0) { weight.wrapping_neg() } else { weight },
            ))
        })
    }

    /// Puts the polynomial in place of the outputs, if `user` has a multiple of all of them.
    fn replace_in(&self, user: &mut Polynomial, bits: u32) -> bool {
        let Some((position, weight)) = self.lowest_in(user) else { return false };
        let (factor, width) = (weight >> position, self.total.wires.len() as u32);
        if weight.trailing_zeros() < position
            || !self.total.is_exact && factor.trailing_zeros() + width < bits
        {
            return false;
        }
        let mut outputs = Polynomial::default();
        self.total.weighted().for_each(|(wire, weight)| outputs.add_wire(wire, weight));
        let cancels = |(&wire, &own): (&Wire, &i128)| {
            let left = user.linear.get(&wire).unwrap_or(&0).wrapping_sub(own.wrapping_mul(factor));
            !self.makes(wire) || left & mask(bits) == 0
        };
        if !outputs.linear.iter().all(cancels) {
            return false;
        }
        user.add(&outputs, factor.wrapping_neg());
        user.add(&self.polynomial, factor);
        user.reduce(bits);
        true
    }
}

#[derive(Default)]
pub(crate) struct Sums {
    built: Vec<Sum>,
    /// The first sum that had each plain wire among its outputs.
    makers: FxHashMap<Wire, usize>,
}

impl Sums {
    /// The low `bits` bits of the polynomial.
    pub fn build(
        &mut self,
        circuit: &mut Circuit,
        mut polynomial: Polynomial,
        bits: u32,
    ) -> Vec<Wire> {
        self.expand(&mut polynomial, bits);
        let mut dropped = 0;
        while let Some((wider, extra)) = self.widen(&polynomial, dropped + bits) {
            (polynomial, dropped) = (wider, dropped + extra);
        }
        let total = add_up(circuit, &polynomial, dropped + bits);
        let mut wires = total.wires.clone();
        let filler = wires.last().copied().filter(|_| total.is_signed).unwrap_or(Wire::FALSE);
        wires.resize((dropped + bits) as usize, filler);

        let sum = Sum { polynomial, total };
        let known = self.makers.len();
        for &wire in sum.total.wires.iter().filter(|&&wire| sum.makes(wire)) {
            self.makers.entry(wire.plain()).or_insert(self.built.len());
        }
        if self.makers.len() > known {
            self.built.push(sum);
        }
        wires.split_off(dropped as usize)
    }

    fn makers_of(&self, polynomial: &Polynomial) -> BTreeSet<usize> {
        polynomial.linear.keys().filter_map(|wire| self.makers.get(wire).copied()).collect()
    }

    fn expand(&self, polynomial: &mut Polynomial, bits: u32) {
        polynomial.reduce(bits);
        for _ in 0..MOST_REPLACEMENTS {
            let mut newest_first = self.makers_of(polynomial).into_iter().rev();
            if !newest_first.any(|maker| self.built[maker].replace_in(polynomial, bits)) {
                break;
            }
        }
    }

    /// A sum that has the high part of another, such as its carry, is itself the high part of a
    /// wider one. Gives that, and how many bits it has below.
    fn widen(&self, polynomial: &Polynomial, bits: u32) -> Option<(Polynomial, u32)> {
        let made = |polynomial: &Polynomial| {
            polynomial.linear.keys().filter(|wire| self.makers.contains_key(wire)).count()
        };
        let candidates = self.makers_of(polynomial).into_iter().filter_map(|maker| {
            let sum = &self.built[maker];
            let (position, weight) = sum.lowest_in(polynomial)?;
            let extra = position.checked_sub(weight.trailing_zeros())?;
            if extra == 0 || extra + bits > 128 || !weight.unsigned_abs().is_power_of_two() {
                return None;
            }
            // Whatever is added below `extra` bits leaves the high part as it is.
            let mut wider = Polynomial::default();
            for (position, &wire) in (0..).zip(&sum.total.wires[..extra as usize]) {
                wider.add_wire(wire.inverted_if(weight < 0), 1 << position);
            }
            wider.add(polynomial, 1 << extra);
            wider.reduce(extra + bits);
            sum.replace_in(&mut wider, extra + bits).then(|| {
                self.expand(&mut wider, extra + bits);
                (wider, extra)
            })
        });
        candidates.min_by_key(|(wider, _)| made(wider))
    }
}

/// The products are added first, so that sums with the same products share a multiplier.
fn add_up(circuit: &mut Circuit, polynomial: &Polynomial, bits: u32) -> Total {
    let pairs = polynomial.products.iter().map(|(&(a, b), &weight)| (circuit.and(a, b), weight));
    let pairs: Vec<_> = pairs.collect();
    let product = add_columns(circuit, &pairs, 0, bits);
    circuit.products.extend(
        product.wires.iter().filter(|wire| wire.constant().is_none()).map(|wire| wire.plain()),
    );
    let rest = polynomial.linear.iter().map(|(&wire, &weight)| (wire, weight));
    let addends: Vec<_> = product.weighted().chain(rest).collect();
    let total = add_columns(circuit, &addends, polynomial.constant, bits);
    Total { is_exact: total.is_exact && product.is_exact, ..total }
}

/// The width and signedness that hold every value of the sum.
fn natural_width(addends: &[(Wire, i128)], constant: i128) -> Option<(u32, bool)> {
    let (mut lowest, mut highest) = (constant, constant);
    for &(_, weight) in addends {
        lowest = lowest.checked_add(weight.min(0))?;
        highest = highest.checked_add(weight.max(0))?;
    }
    let is_signed = lowest < 0;
    Some((128 - highest.max(!lowest).leading_zeros() + u32::from(is_signed), is_signed))
}

/// Adds column by column. A column does not depend on how many follow it, so a sum shares its
/// low gates with every wider form of itself.
fn add_columns(
    circuit: &mut Circuit,
    addends: &[(Wire, i128)],
    mut constant: i128,
    bits: u32,
) -> Total {
    let natural = natural_width(addends, constant).filter(|&(width, _)| width <= bits);
    let (width, is_signed) = natural.unwrap_or((bits, false));
    let mut columns = vec![VecDeque::new(); width as usize + 1];
    for &(wire, mut weight) in addends.iter().filter(|(wire, _)| *wire != Wire::FALSE) {
        // Digits of 1 and -1 spell a run of ones as two addends. Subtracting x is adding !x - 1.
        while weight.trailing_zeros() < width {
            let position = weight.trailing_zeros();
            let subtracts = weight >> position & 2 != 0;
            columns[position as usize].push_back(wire.inverted_if(subtracts));
            accumulate(&mut weight, 1 << position, if subtracts { 1 } else { -1 });
            accumulate(&mut constant, 1 << position, -i128::from(subtracts));
        }
    }
    let mut wires = Vec::new();
    for position in 0..width as usize {
        let mut column = std::mem::take(&mut columns[position]);
        loop {
            let is_last = column.len() < 3;
            let mut next = || column.pop_front().unwrap_or(Wire::FALSE);
            let inputs = [
                next(),
                next(),
                if is_last { Wire::of(constant >> position & 1 != 0) } else { next() },
            ];
            let (sum, carry) = circuit.full_adder(inputs);
            columns[position + 1].extend(Some(carry).filter(|&carry| carry != Wire::FALSE));
            if is_last {
                wires.push(sum);
                break;
            }
            column.push_back(sum);
        }
    }
    Total { wires, is_signed, is_exact: natural.is_some() }
}
