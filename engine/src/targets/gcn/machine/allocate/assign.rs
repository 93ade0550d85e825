//! Finding each group its registers.

use std::cmp::Reverse;

use super::Assignment;
use super::groups::{Group, start_of};
use super::liveness::{Liveness, PHYSICAL_UNITS, Stretches, physical_unit};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineOp, Operand};
use crate::dag::VReg;
use crate::patterns::contract::gcn::{OpName, Query};
use crate::targets::gcn::machine::frame::{FRAME_POINTER, STACK_POINTER};
use crate::targets::gcn::machine::isa::{Bank, Isa, VCC, span};
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// Carries what cannot be written to an AGPR directly. It is kept free where AGPRs are in use.
pub const AGPR_BRIDGE: u16 = 32;
/// The VGPRs at the top are left for holding spilled SGPRs.
const SPARE_VGPRS: u16 = 8;

/// Whether a call leaves the register as it was. The convention alternates in runs of eight.
pub fn is_preserved(isa: &Isa, file: char, number: u16) -> bool {
    match file {
        's' => {
            (30..40).contains(&number)
                || (96..VCC).contains(&number)
                || ((48..96).contains(&number) && (number / 8).is_multiple_of(2))
        }
        'v' => number >= 40 && number / 8 % 2 == 1,
        _ => number >= 32 && isa.env.has(Query::hasGFX90AInsts),
    }
}

/// A register would like to start `own` registers before where `partner` is.
struct Wish {
    own: u16,
    partner: Operand,
}

struct Assigner<'s> {
    isa: Isa<'s>,
    state: &'s FunctionState,
    taken: Vec<Stretches>,
    assignment: Assignment,
    /// By file: the registers that may be handed out, the best first.
    orders: [Vec<u16>; 3],
    is_usable: Vec<bool>,
}

/// Fails with the registers that found no place.
pub fn assign(
    fx: &FunctionContext,
    liveness: &Liveness,
    groups: &[Group],
    first_temporary: usize,
) -> Result<Assignment, Vec<VReg>> {
    let wishes = wishes(fx);
    let mut assigner =
        Assigner::new(fx, liveness, groups.iter().any(|group| group.bank == Bank::Accumulator));
    let wishes_of = |group: &'_ Group| -> Vec<(u16, &Wish)> {
        group
            .members
            .iter()
            .flat_map(|&(vreg, start)| wishes[vreg.index()].iter().map(move |wish| (start, wish)))
            .collect()
    };
    let mut order: Vec<&Group> = groups.iter().collect();
    order.sort_by_cached_key(|group| {
        let is_temporary = group.members[0].0.index() >= first_temporary;
        let is_bound = wishes_of(group).iter().any(|(_, wish)| span(&wish.partner).is_some());
        let start =
            group.units.iter().filter_map(Stretches::extent).map(|extent| extent.start).min();
        (!is_temporary, !is_bound, Reverse(group.units.len().max(2)), start)
    });
    let mut unplaced = Vec::new();
    for group in order {
        let crosses_call = group.units.iter().any(|unit| unit.spans_any(&liveness.calls));
        match assigner.choose(fx, group, &wishes_of(group), crosses_call) {
            Some(first) => assigner.give(group, first),
            None => unplaced.extend(group.members.iter().map(|&(vreg, _)| vreg)),
        }
    }
    if unplaced.is_empty() { Ok(assigner.assignment) } else { Err(unplaced) }
}

/// A copy wants its two sides together, and a multiply-add its result on its addend.
fn wishes(fx: &FunctionContext) -> Vec<Vec<Wish>> {
    let isa = Isa::new(fx.env);
    let mut wishes: Vec<Vec<Wish>> = (0..fx.machine.register_limit()).map(|_| Vec::new()).collect();
    for inst in fx.machine.instructions() {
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

impl<'s> Assigner<'s> {
    fn new(fx: &'s FunctionContext, liveness: &Liveness, uses_agprs: bool) -> Self {
        let (isa, state) = (Isa::new(fx.env), fx.state.get::<FunctionState>());
        let mut assigner = Self {
            isa,
            state,
            taken: liveness.stretches[..PHYSICAL_UNITS].to_vec(),
            assignment: vec![None; fx.machine.register_limit()],
            orders: Default::default(),
            is_usable: vec![false; PHYSICAL_UNITS],
        };
        for (index, file) in super::liveness::FILES.into_iter().enumerate() {
            let is_bridge = |number| uses_agprs && (file, number) == ('v', AGPR_BRIDGE);
            let mut order: Vec<u16> = (0..assigner.file_size(file))
                .filter(|&number| !assigner.is_reserved(file, number) && !is_bridge(number))
                .collect();
            // A callable function pays for each preserved register that it uses.
            order.sort_by_key(|&number| {
                state.kind == FunctionKind::Callable && is_preserved(&isa, file, number)
            });
            order.iter().for_each(|&number| assigner.is_usable[physical_unit(file, number)] = true);
            assigner.orders[index] = order;
        }
        assigner
    }

    /// A workgroup's waves must all fit one compute unit at once, which limits their VGPRs.
    fn file_size(&self, file: char) -> u16 {
        match (file, self.isa.generation) {
            ('s', 8) => 88,
            ('s', 9) => 100,
            ('s', _) => VCC,
            (_, generation) => {
                let waves = self.state.max_workgroup_size.div_ceil(4 * u32::from(self.isa.lanes));
                let per_unit =
                    if generation < 10 { 256 } else { 1024 * 32 / u32::from(self.isa.lanes) };
                let limit =
                    if self.state.kind == FunctionKind::Kernel { per_unit / waves } else { 256 };
                limit.min(256) as u16 - if file == 'v' && limit > 128 { SPARE_VGPRS } else { 0 }
            }
        }
    }

    fn is_reserved(&self, file: char, number: u16) -> bool {
        let frame = &self.state.frame;
        let has_convention = frame.has_calls || self.state.kind == FunctionKind::Callable;
        let holds_descriptor = |first: u16| (first..first + 4).contains(&number);
        file == 's'
            && (frame.descriptor.is_some_and(|first| {
                holds_descriptor(first) || (frame.has_calls && holds_descriptor(0))
            }) || (has_convention && (STACK_POINTER - 2..=FRAME_POINTER).contains(&number)))
    }

    fn choose(
        &self,
        fx: &FunctionContext,
        group: &Group,
        wishes: &[(u16, &Wish)],
        crosses_call: bool,
    ) -> Option<u16> {
        let file = group.bank.file();
        let is_free = |first: u16| {
            first.is_multiple_of(group.alignment)
                && (first..).zip(&group.units).all(|(number, unit)| {
                    (!crosses_call || is_preserved(&self.isa, file, number))
                        && !self.taken[physical_unit(file, number)].conflicts(unit)
                })
        };
        let is_usable = |&first: &u16| {
            (first..first + group.units.len() as u16)
                .all(|number| number < 256 && self.is_usable[physical_unit(file, number)])
        };
        let wished = wishes.iter().filter_map(|(start, wish)| {
            let is_placed =
                wish.partner.vreg().is_none_or(|vreg| self.assignment[vreg.index()].is_some());
            let (other_file, numbers) =
                span(&super::allocated(&self.isa, &fx.machine, &self.assignment, &wish.partner))?;
            numbers.start.checked_sub(start + wish.own).filter(|_| is_placed && other_file == file)
        });
        // In VCC a mask makes short encodings possible, so it goes to those that are soon used up.
        let is_brief = group.members.len() == 1 && group.units[0].count() == 1;
        let vcc = (group.bank == Bank::Mask
            && (is_brief || wishes.iter().any(|(_, wish)| self.isa.is_vcc(&wish.partner))))
        .then_some(VCC);
        let order = &self.orders[physical_unit(file, 0) * 3 / PHYSICAL_UNITS];
        vcc.into_iter()
            .chain(wished.chain(order.iter().copied()).filter(is_usable))
            .find(|&first| is_free(first))
    }

    fn give(&mut self, group: &Group, first: u16) {
        for (number, unit) in (first..).zip(&group.units) {
            self.taken[physical_unit(group.bank.file(), number)].include(unit);
        }
        for &(vreg, start) in &group.members {
            self.assignment[vreg.index()] = Some(first + start);
        }
    }
}
