//! Boolean circuits in which no gate exists twice.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// The output of a gate, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(value: bool) -> Self {
        Self(value.into())
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 != 0
    }

    /// The gate's own output.
    pub fn plain(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    pub fn constant(self) -> Option<bool> {
        (self.0 < 2).then_some(self.is_inverted())
    }
}

impl std::ops::Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    False,
    /// A bit of a variable, or of the result of the application with this index.
    Input {
        number: usize,
        application: Option<usize>,
    },
    And(Wire, Wire),
    Xor(Wire, Wire),
    /// The second if the first is true, else the third.
    Choice(Wire, Wire, Wire),
}

pub(crate) struct Circuit {
    gates: IndexSet<Gate, FxBuildHasher>,
    /// The outputs of multipliers, which a first search takes as inputs.
    pub products: FxHashSet<Wire>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self { gates: IndexSet::from_iter([Gate::False]), products: FxHashSet::default() }
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    pub fn gate(&self, wire: Wire) -> Gate {
        self.gates[wire.0 as usize / 2]
    }

    fn add(&mut self, gate: Gate) -> Wire {
        Wire(2 * self.gates.insert_full(gate).0 as u32)
    }

    pub fn inputs(&mut self, count: u32, application: Option<usize>) -> Vec<Wire> {
        (0..count).map(|_| self.add(Gate::Input { number: self.len(), application })).collect()
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == Wire::FALSE || a == !b => Wire::FALSE,
            (a, b) if a == Wire::TRUE || a == b => b,
            (a, b) => self.add(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let plain = match (a.min(b).plain(), a.max(b).plain()) {
            (Wire::FALSE, b) => b,
            (a, b) if a == b => Wire::FALSE,
            (a, b) => self.add(Gate::Xor(a, b)),
        };
        plain.inverted_if(a.is_inverted() != b.is_inverted())
    }

    pub fn choice(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        if condition.is_inverted() {
            return self.choice(!condition, otherwise, then);
        }
        // Within an arm the condition is known.
        let given = |arm: Wire, value: bool| match arm.plain() == condition {
            true => Wire::of(value != arm.is_inverted()),
            false => arm,
        };
        if condition == Wire::FALSE {
            return otherwise;
        }
        match (given(then, true), given(otherwise, false)) {
            (a, b) if a == b => a,
            (a, b) if a == !b => self.xor(condition, b),
            (Wire::TRUE, b) => self.or(condition, b),
            (Wire::FALSE, b) => self.and(!condition, b),
            (a, Wire::TRUE) => self.or(!condition, a),
            (a, Wire::FALSE) => self.and(condition, a),
            (a, b) => {
                let gate = Gate::Choice(condition, a.plain(), b.inverted_if(a.is_inverted()));
                self.add(gate).inverted_if(a.is_inverted())
            }
        }
    }

    pub fn choose(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Vec<Wire> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.choice(condition, a, b)).collect()
    }

    pub fn any(&mut self, wires: &[Wire]) -> Wire {
        let mut distinct = wires.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        distinct.into_iter().fold(Wire::FALSE, |any, wire| self.or(any, wire))
    }

    pub fn differ(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences: Vec<_> = a.iter().zip(b).map(|(&a, &b)| self.xor(a, b)).collect();
        self.any(&differences)
    }

    /// The sum and the carry of three bits.
    pub fn full_adder(&mut self, [a, b, c]: [Wire; 3]) -> (Wire, Wire) {
        let differ = self.xor(a, b);
        let carry = match c {
            Wire::FALSE => self.and(a, b),
            Wire::TRUE => self.or(a, b),
            _ => self.choice(differ, c, a),
        };
        (self.xor(differ, c), carry)
    }

    /// Compares signed numbers of one width.
    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let mut pairs: Vec<_> = a.iter().copied().zip(b.iter().copied()).collect();
        // A pair of bits that is the same as the one below it decides nothing new.
        pairs.dedup();
        let mut less = Wire::FALSE;
        for (position, &(a, b)) in pairs.iter().enumerate() {
            let differ = self.xor(a, b);
            less = self.choice(differ, if position + 1 == pairs.len() { a } else { b }, less);
        }
        less
    }

    /// Shifts by an unsigned amount, left with zeros or right with copies of the last bit.
    pub fn shift(&mut self, value: &[Wire], amount: &[Wire], goes_left: bool) -> Vec<Wire> {
        let filler = if goes_left { Wire::FALSE } else { value[value.len() - 1] };
        let is_long = self.any(&amount[7..]);
        let mut value = value.to_vec();
        for (stage, &is_taken) in amount[..7].iter().chain([&is_long]).enumerate() {
            let distance = if goes_left { -1 << stage } else { 1 << stage };
            let source = |at: usize| value.get(at.checked_add_signed(distance)?).copied();
            let moved: Vec<_> = (0..value.len()).map(|at| source(at).unwrap_or(filler)).collect();
            value = self.choose(is_taken, &moved, &value);
        }
        value
    }

    /// The quotient and the remainder of unsigned numbers of one width, by long division.
    pub fn divide(&mut self, dividend: &[Wire], divisor: &[Wire]) -> [Vec<Wire>; 2] {
        let length = |wires: &[Wire]| {
            wires.iter().rposition(|&wire| wire != Wire::FALSE).map_or(0, |at| at + 1)
        };
        let (width, short) = (dividend.len(), &divisor[..length(divisor)]);
        let (mut quotient, mut rest) = (vec![Wire::FALSE; width], vec![Wire::FALSE; short.len()]);
        for position in (0..length(dividend)).rev() {
            rest.insert(0, dividend[position]);
            let (mut difference, mut fits) = (Vec::new(), Wire::TRUE);
            for (&own, &other) in rest.iter().zip(short.iter().chain([&Wire::FALSE])) {
                let (sum, carry) = self.full_adder([own, !other, fits]);
                difference.push(sum);
                fits = carry;
            }
            quotient[position] = fits;
            rest = self.choose(fits, &difference[..short.len()], &rest);
        }
        rest.resize(width, Wire::FALSE);
        let is_usable = self.any(divisor);
        [
            self.choose(is_usable, &quotient, &vec![Wire::TRUE; width]),
            self.choose(is_usable, &rest, dividend),
        ]
    }
}
