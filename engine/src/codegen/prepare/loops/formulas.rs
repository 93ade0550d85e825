//! Chooses the counters of a loop.
//!
//! Each value that the loop wants can be had from several counters, by adding something that does not
//! change. A choice is judged as in LLVM: first by the registers that it keeps through the loop, then
//! by its counters, then by its additions, its immediates, and the work before the loop.

use std::collections::BTreeSet;

use super::super::evolution::{Evolution, Sum};

/// How many formulas the search may try. It starts with the best guess, so it can stop at any time.
const MAX_TRIES: usize = 20_000;
/// A start with more terms than this is tried only as a whole.
const MAX_SPLIT_TERMS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An access adds a constant for free.
    Address,
    Plain,
    /// Only whether it is zero matters. `may_scale` if no multiple of it is zero sooner.
    Zero {
        may_scale: bool,
    },
}

/// Values that differ only by constants, and so share a formula.
pub struct Need {
    pub kind: Kind,
    /// Without a constant term.
    pub sum: Sum,
    pub offsets: Vec<i64>,
}

/// `scale * value = counter + rest`, where the counter is truncated if it is wider.
#[derive(Clone)]
pub struct Formula {
    pub counter: Sum,
    pub scale: i64,
    /// For a value whose offset is zero.
    pub rest: Sum,
    registers: Vec<usize>,
    additions: usize,
    immediate_bits: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    registers: usize,
    counters: usize,
    additions: usize,
    immediate_bits: u32,
    setup: usize,
    new_phis: usize,
}

struct Search<'a> {
    registers: Vec<Sum>,
    phis: &'a [Sum],
    /// By register.
    users: Vec<usize>,
    best: Option<(Cost, Vec<usize>)>,
    tries: usize,
}

/// One formula for each need. `phis` are the counters that the loop has already.
pub fn choose(
    evolution: &mut Evolution,
    needs: &[Need],
    phis: &[Sum],
    is_truncate_free: impl Fn(u32, u32) -> bool,
) -> Option<Vec<Formula>> {
    let counters: BTreeSet<Sum> =
        needs.iter().flat_map(counters_for).chain(phis.iter().cloned()).collect();
    let mut search =
        Search { registers: Vec::new(), phis, users: Vec::new(), best: None, tries: 0 };
    let mut choices: Vec<Vec<Formula>> = Vec::new();
    for need in needs {
        let bits = need.sum.bits;
        let fits = |it: &&Sum| it.bits == bits || it.bits > bits && is_truncate_free(it.bits, bits);
        let formulas = counters.iter().filter(fits).filter_map(|counter| {
            search.formula(need, counter, &evolution.truncated(counter, bits))
        });
        choices.push(formulas.collect());
    }
    search.users = vec![0; search.registers.len()];
    search.extend(&choices, &mut Vec::new(), Cost::default());
    let picks = search.best?.1;
    Some(choices.iter().zip(picks).map(|(formulas, pick)| formulas[pick].clone()).collect())
}

/// Counters with the step of the need, that start at all or at a part of its start.
fn counters_for(need: &Need) -> Vec<Sum> {
    let (start, step) = (need.sum.start(0), need.sum.step(0));
    let mut starts = vec![start.clone(), start.filter(|_| false)];
    for term in start.terms.keys().filter(|_| start.terms.len() <= MAX_SPLIT_TERMS) {
        starts.extend([start.filter(|it| it == term), start.filter(|it| it != term)]);
    }
    let offsets = [need.offsets.iter().min(), need.offsets.iter().max(), Some(&0)];
    let with_offsets =
        |start: &Sum| offsets.map(|offset| start.plus_constant(offset.map_or(0, |it| *it)));
    starts.iter().flat_map(with_offsets).map(|start| Sum::recurrence(&start, &step, 0)).collect()
}

impl Search<'_> {
    fn formula(&mut self, need: &Need, counter: &Sum, narrowed: &Sum) -> Option<Formula> {
        let (wanted, given) = (need.sum.step(0), narrowed.step(0));
        let scale = match need.kind {
            _ if given == wanted => 1,
            Kind::Zero { .. } if given == wanted.scaled(-1) => -1,
            Kind::Zero { may_scale: true } => {
                let ratio = given.as_constant()?.checked_div(wanted.as_constant()?)?;
                Some(ratio).filter(|&it| {
                    it != 0 && it.unsigned_abs() <= 1 << 12 && wanted.scaled(it) == given
                })?
            }
            _ => return None,
        };
        let value = need.sum.scaled(scale);
        // What the counter starts with must be a part of the value, not something to take off again.
        let is_part = narrowed
            .without_offset()
            .terms
            .iter()
            .all(|(term, times)| value.terms.get(term) == Some(times));
        if !is_part {
            return None;
        }
        let rest = value.plus(narrowed, -1);
        let offsets = need
            .offsets
            .iter()
            .map(|offset| offset.wrapping_mul(scale).wrapping_add(rest.offset()));
        let offsets: Vec<i64> = offsets.filter(|&offset| offset != 0).collect();
        let mut base = rest.without_offset();
        let has_base = !base.is_zero();
        if has_base && need.kind != Kind::Address {
            base = base.plus_constant(offsets.first().copied().unwrap_or(0));
        }
        let width = |offset: &i64| 65 - (offset ^ (offset >> 63)).leading_zeros();
        let (additions, immediate_bits) = match need.kind {
            Kind::Address => (has_base.into(), offsets.iter().map(width).sum()),
            Kind::Plain => ((has_base || !offsets.is_empty()).into(), 0),
            Kind::Zero { .. } => (0, offsets.iter().filter(|_| !has_base).map(width).sum()),
        };
        let held = [counter.clone(), counter.step(0), base]
            .into_iter()
            .filter(|it| it.as_constant().is_none());
        let registers = held.map(|sum| self.register(sum)).collect();
        Some(Formula {
            counter: counter.clone(),
            scale,
            rest,
            registers,
            additions,
            immediate_bits,
        })
    }

    fn register(&mut self, sum: Sum) -> usize {
        self.registers.iter().position(|known| *known == sum).unwrap_or_else(|| {
            self.registers.push(sum);
            self.registers.len() - 1
        })
    }

    fn cost_with(&self, mut cost: Cost, formula: &Formula) -> Cost {
        for &register in formula.registers.iter().filter(|&&register| self.users[register] == 0) {
            let sum = &self.registers[register];
            cost.registers += 1;
            cost.counters += usize::from(sum.counts(0));
            cost.setup += sum.start(0).terms.len().max(1);
            cost.new_phis += usize::from(sum.counts(0) && !self.phis.contains(sum));
        }
        cost.additions += formula.additions;
        cost.immediate_bits += formula.immediate_bits;
        cost
    }

    /// No part of a cost ever falls, so a choice that is already no better than the best is dropped.
    fn extend(&mut self, choices: &[Vec<Formula>], picks: &mut Vec<usize>, cost: Cost) {
        let Some(formulas) = choices.get(picks.len()) else {
            self.best = Some((cost, picks.clone()));
            return;
        };
        let mut ranked: Vec<(Cost, usize)> =
            formulas.iter().map(|it| self.cost_with(cost, it)).zip(0..).collect();
        ranked.sort_unstable();
        for (cost, pick) in ranked {
            self.tries += 1;
            if self.best.as_ref().is_some_and(|(best, _)| *best <= cost || self.tries > MAX_TRIES) {
                return;
            }
            formulas[pick].registers.iter().for_each(|&register| self.users[register] += 1);
            picks.push(pick);
            self.extend(choices, picks, cost);
            picks.pop();
            formulas[pick].registers.iter().for_each(|&register| self.users[register] -= 1);
        }
    }
}
