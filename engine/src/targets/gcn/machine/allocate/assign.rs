//! Finding each group its registers.
//!
//! Arguments and results go first, then the longest tuples, and the others in the order in which
//! they start, which packs the file from the bottom. A group that finds no place takes that of
//! cheaper ones.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Assignment;
use super::groups::{Group, start_of};
use super::liveness::{Liveness, PHYSICAL_UNITS, Stretches, physical_unit};
use super::pool::Pool;
use super::tenancy::Tenancy;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Flow, MachineOp, Operand};
use crate::patterns::contract::gcn::OpName;
use crate::targets::gcn::machine::isa::{Bank, Isa, VCC, span};

/// How often a loop is taken to run.
const LOOP_WEIGHT: f32 = 8.0;
/// Deeper loops count as this deep, which keeps the costs finite.
const DEEPEST_LOOP: usize = 10;

/// A register would like to start `own` registers before where `partner` is.
struct Wish {
    own: u16,
    partner: Operand,
}

/// What is known of a group before any is placed.
struct Candidate<'s> {
    group: &'s Group,
    wishes: Vec<Wish>,
    crosses_call: bool,
    /// The accesses that spilling it would add, for each moment of room that this would make.
    spill_cost: f32,
}

pub struct Assigner<'s, 'a> {
    fx: &'s FunctionContext<'a>,
    isa: Isa<'a>,
    candidates: Vec<Candidate<'s>>,
    /// By physical unit.
    tenancies: Vec<Tenancy<'s>>,
    pub assignment: Assignment,
}

impl<'s, 'a> Assigner<'s, 'a> {
    pub fn new(
        fx: &'s FunctionContext<'a>,
        liveness: &'s Liveness,
        groups: &'s [Group],
        first_temporary: usize,
    ) -> Self {
        let (mut wishes, accesses) = (wishes(fx), accesses(fx));
        let candidate = |group: &'s Group| {
            let mut own_wishes = Vec::new();
            for &(vreg, start) in &group.members {
                let moved = |wish: Wish| Wish { own: start + wish.own, ..wish };
                own_wishes.extend(wishes[vreg.index()].drain(..).map(moved));
            }
            let accesses: f32 = group.members.iter().map(|(vreg, _)| accesses[vreg.index()]).sum();
            let duration: u32 = group.units.iter().map(Stretches::duration).sum();
            let is_temporary = group.members[0].0.index() >= first_temporary;
            Candidate {
                group,
                wishes: own_wishes,
                crosses_call: group.units.iter().any(|unit| unit.spans_any(&liveness.calls)),
                spill_cost: if is_temporary { f32::INFINITY } else { accesses / duration as f32 },
            }
        };
        Self {
            fx,
            isa: Isa::new(fx.env),
            candidates: groups.iter().map(candidate).collect(),
            tenancies: liveness.stretches[..PHYSICAL_UNITS].iter().map(Tenancy::new).collect(),
            assignment: vec![None; fx.machine.register_limit()],
        }
    }

    pub fn is_taken(&self, file: char, number: u16) -> bool {
        self.tenancies[physical_unit(file, number)].taken.count() > 0
    }

    /// Places the `chosen` groups, and returns the positions of those that found no room.
    pub fn place(&mut self, pool: &Pool, chosen: impl Fn(&Group) -> bool) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.candidates.len()).collect();
        order.retain(|&index| chosen(self.candidates[index].group));
        order.sort_by_cached_key(|&index| {
            let Candidate { group, wishes, spill_cost, .. } = &self.candidates[index];
            let is_temporary = spill_cost.is_infinite();
            let is_bound = !is_temporary && wishes.iter().any(|wish| span(&wish.partner).is_some());
            let extents = group.units.iter().filter_map(Stretches::extent);
            let start = extents.map(|extent| extent.start).min();
            (!is_temporary, (!is_bound).then_some(Reverse(group.units.len())), start)
        });
        let mut homeless = Vec::new();
        for index in order {
            if let Some(first) = self.free_place(pool, index) {
                self.give(index, first);
            } else if let Some((first, evicted)) = self.cheapest_eviction(pool, index) {
                self.evict(&evicted);
                self.give(index, first);
                homeless.extend(evicted);
            } else {
                homeless.push(index);
            }
        }
        homeless.retain(|&index| {
            self.free_place(pool, index).map(|first| self.give(index, first)).is_none()
        });
        homeless
    }

    /// Whether the group may start at `first`, if the registers are only as busy as `busy` says.
    fn fits(
        &self,
        pool: &Pool,
        index: usize,
        first: u16,
        busy: impl for<'t> Fn(&'t Tenancy) -> &'t Stretches,
    ) -> bool {
        let Candidate { group, crosses_call, .. } = self.candidates[index];
        let file = group.bank.file();
        first.is_multiple_of(group.alignment)
            && (first..).zip(&group.units).all(|(number, unit)| {
                (!crosses_call || pool.survives_calls(file, number))
                    && !busy(&self.tenancies[physical_unit(file, number)]).conflicts(unit)
            })
    }

    fn free_place(&self, pool: &Pool, index: usize) -> Option<u16> {
        let Candidate { group, wishes, .. } = &self.candidates[index];
        let file = group.bank.file();
        let wished = wishes.iter().filter_map(|Wish { own, partner }| {
            let is_placed = partner.vreg().is_none_or(|it| self.assignment[it.index()].is_some());
            let (other_file, numbers) =
                span(&super::allocated(&self.isa, &self.fx.machine, &self.assignment, partner))?;
            numbers.start.checked_sub(*own).filter(|_| is_placed && other_file == file)
        });
        // In VCC a mask makes short encodings possible, so it goes to those that are soon used up.
        let is_brief = group.members.len() == 1 && group.units[0].count() == 1;
        let wants_vcc = is_brief || wishes.iter().any(|wish| self.isa.is_vcc(&wish.partner));
        let vcc = (group.bank == Bank::Mask && wants_vcc).then_some(VCC);
        let others = wished.chain(pool.order(file).iter().copied());
        let others = others.filter(|&first| pool.holds(file, first, group.units.len()));
        vcc.into_iter().chain(others).find(|&first| self.fits(pool, index, first, |it| &it.taken))
    }

    /// The place whose tenants together cost least to spill, and less than the group itself.
    fn cheapest_eviction(&self, pool: &Pool, index: usize) -> Option<(u16, BTreeSet<usize>)> {
        let Candidate { group, spill_cost, .. } = self.candidates[index];
        let file = group.bank.file();
        let (mut best, mut least) = (None, spill_cost * group.units.len() as f32);
        'places: for &first in pool.order(file) {
            if !pool.holds(file, first, group.units.len())
                || !self.fits(pool, index, first, |it| it.named)
            {
                continue;
            }
            let (mut evicted, mut cost) = (BTreeSet::new(), 0.0);
            for (number, unit) in (first..).zip(&group.units) {
                for tenant in self.tenancies[physical_unit(file, number)].rivals(unit) {
                    let other = &self.candidates[tenant];
                    if evicted.insert(tenant) {
                        cost += other.spill_cost * other.group.units.len() as f32;
                    }
                    if cost >= least {
                        continue 'places;
                    }
                }
            }
            (best, least) = (Some((first, evicted)), cost);
        }
        best
    }

    fn give(&mut self, index: usize, first: u16) {
        let group = self.candidates[index].group;
        for (number, unit) in (first..).zip(&group.units) {
            self.tenancies[physical_unit(group.bank.file(), number)].admit(index, unit);
        }
        for &(vreg, start) in &group.members {
            self.assignment[vreg.index()] = Some(first + start);
        }
    }

    fn evict(&mut self, evicted: &BTreeSet<usize>) {
        for &index in evicted {
            let group = self.candidates[index].group;
            let (member, start) = group.members[0];
            let first = self.assignment[member.index()].expect("a tenant has a place") - start;
            group.members.iter().for_each(|(vreg, _)| self.assignment[vreg.index()] = None);
            for (number, unit) in (first..).zip(&group.units) {
                self.tenancies[physical_unit(group.bank.file(), number)].release(index, unit);
            }
        }
    }
}

/// A copy wants its two sides together, and less keenly a multiply-add its result on its addend.
fn wishes(fx: &FunctionContext) -> Vec<Vec<Wish>> {
    let isa = Isa::new(fx.env);
    let mut wishes: Vec<Vec<Wish>> = (0..fx.machine.register_limit()).map(|_| Vec::new()).collect();
    let (copies, others): (Vec<_>, Vec<_>) =
        fx.machine.instructions().partition(|inst| inst.op == MachineOp::Copy);
    for inst in copies.into_iter().chain(others) {
        let partner = match inst.op {
            MachineOp::Copy => inst.inputs().first(),
            _ => isa.facts(inst).accumulating.and_then(|_| isa.operand(inst, OpName::src2)),
        };
        let Some(partner) = partner else { continue };
        for (side, other) in [(&inst.operands[0], partner), (partner, &inst.operands[0])] {
            if let Some((vreg, own)) = start_of(side) {
                wishes[vreg.index()].push(Wish { own, partner: other.clone() });
            }
        }
    }
    wishes
}

/// By virtual register, about how many of its single registers are read or written in one run.
fn accesses(fx: &FunctionContext) -> Vec<f32> {
    let (isa, code, flow) = (Isa::new(fx.env), &fx.machine, Flow::new(&fx.machine));
    let mut accesses = vec![0.0; code.register_limit()];
    for &block in &code.layout {
        let runs = LOOP_WEIGHT.powi(flow.loop_depth(block).min(DEEPEST_LOOP) as i32);
        for operand in code[block].insts.iter().flat_map(|inst| &inst.operands) {
            if let Some(vreg) = operand.vreg() {
                accesses[vreg.index()] += runs * f32::from(isa.dwords(code, operand));
            }
        }
    }
    accesses
}
