//! Polynomials that wrap as integers do.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::dag::sign_extend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Factor {
    /// By its number in the [`super::Evolution`].
    Leaf(usize),
    /// How often a loop has gone round. 0 is the innermost loop, 1 the one around it.
    Round(usize),
}

/// In order. Without factors it is the number one.
pub type Product = SmallVec<[Factor; 2]>;

/// Products, each with a coefficient that is not zero, modulo `2^bits`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum {
    pub bits: u32,
    pub terms: Terms,
}

/// The coefficient of each product, in order. A sum has few, so a list is cheaper than a tree.
/// Sums are copied far more often than they are made, so copies share the list.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Terms(Rc<Vec<(Product, i64)>>);

impl Terms {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Product, &i64)> + Clone {
        self.0.iter().map(|(product, coefficient)| (product, coefficient))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Product> + Clone {
        self.iter().map(|(product, _)| product)
    }

    pub fn values(&self) -> impl Iterator<Item = &i64> {
        self.iter().map(|(_, coefficient)| coefficient)
    }

    pub fn get(&self, product: &Product) -> Option<&i64> {
        self.find(product).ok().map(|at| &self.0[at].1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Product, &mut i64) -> bool) {
        Rc::make_mut(&mut self.0).retain_mut(|(product, coefficient)| keep(product, coefficient));
    }

    fn find(&self, product: &Product) -> Result<usize, usize> {
        self.0.binary_search_by(|(own, _)| own.cmp(product))
    }
}

impl Sum {
    pub fn term(product: Product, coefficient: i64, bits: u32) -> Sum {
        let mut sum = Sum { bits, terms: Terms::default() };
        sum.add_term(product, coefficient);
        sum
    }

    pub fn constant(value: i64, bits: u32) -> Sum {
        Sum::term(Product::new(), value, bits)
    }

    pub fn of(factor: Factor, bits: u32) -> Sum {
        Sum::term(smallvec![factor], 1, bits)
    }

    fn add_term(&mut self, product: Product, coefficient: i64) {
        let (place, terms) = (self.terms.find(&product), Rc::make_mut(&mut self.terms.0));
        let before = place.map_or(0, |at| terms[at].1);
        let total = sign_extend(before.wrapping_add(coefficient) as u128, self.bits) as i64;
        match place {
            Ok(at) if total == 0 => _ = terms.remove(at),
            Ok(at) => terms[at].1 = total,
            Err(_) if total == 0 => {}
            Err(at) => terms.insert(at, (product, total)),
        }
    }

    /// `self + times * other`.
    pub fn plus(&self, other: &Sum, times: i64) -> Sum {
        if other.is_zero() {
            return self.clone();
        }
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        terms.extend(self.terms.iter().map(|(it, &factor)| (Product::from_slice(it), factor)));
        let mut sum = Sum { bits: self.bits, terms: Terms(terms.into()) };
        for (product, coefficient) in other.terms.iter() {
            sum.add_term(Product::from_slice(product), coefficient.wrapping_mul(times));
        }
        sum
    }

    pub fn plus_constant(&self, value: i64) -> Sum {
        if value == 0 {
            return self.clone();
        }
        self.plus(&Sum::constant(value, self.bits), 1)
    }

    pub fn scaled(&self, times: i64) -> Sum {
        Sum::constant(0, self.bits).plus(self, times)
    }

    /// Multiplied out.
    pub fn product(&self, other: &Sum) -> Sum {
        let mut sum = Sum::constant(0, self.bits);
        for (left, x) in self.terms.iter() {
            for (right, y) in other.terms.iter() {
                let mut product: Product = left.iter().chain(right).copied().collect();
                product.sort_unstable();
                sum.add_term(product, x.wrapping_mul(*y));
            }
        }
        sum
    }

    pub fn filter(&self, keep: impl Fn(&Product) -> bool) -> Sum {
        let mut sum = self.clone();
        sum.terms.retain(|product, _| keep(product));
        sum
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    /// The constant term.
    pub fn offset(&self) -> i64 {
        self.terms.get(&Product::new()).copied().unwrap_or(0)
    }

    pub fn without_offset(&self) -> Sum {
        self.filter(|product| !product.is_empty())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.keys().all(|product| product.is_empty()).then(|| self.offset())
    }

    pub fn factors(&self) -> impl Iterator<Item = Factor> {
        self.terms.keys().flatten().copied()
    }

    pub fn counts(&self, level: usize) -> bool {
        self.factors().any(|factor| factor == Factor::Round(level))
    }

    /// Its value in the first round of a loop.
    pub fn start(&self, level: usize) -> Sum {
        self.filter(|product| !product.contains(&Factor::Round(level)))
    }

    /// What it gains in each round of a loop.
    pub fn step(&self, level: usize) -> Sum {
        let (round, mut step) = (Factor::Round(level), Sum::constant(0, self.bits));
        for (product, &coefficient) in self.terms.iter().filter(|(it, _)| it.contains(&round)) {
            step.add_term(product.iter().copied().filter(|&it| it != round).collect(), coefficient);
        }
        step
    }

    /// `start + step * round`.
    pub fn recurrence(start: &Sum, step: &Sum, level: usize) -> Sum {
        start.plus(&step.product(&Sum::of(Factor::Round(level), start.bits)), 1)
    }
}
