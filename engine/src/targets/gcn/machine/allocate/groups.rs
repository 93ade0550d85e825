//! Gathers the virtual registers that copies join, so that they get one place and the copies go.

use super::liveness::{Liveness, Stretches};
use crate::codegen::machine::{MachineFunction, MachineOp, Operand};
use crate::dag::{Register, VReg};
use crate::targets::gcn::machine::isa::{Bank, Isa};

pub struct Group {
    pub bank: Bank,
    pub alignment: u16,
    /// Each with where it starts in the group.
    pub members: Vec<(VReg, u16)>,
    /// One for each register of the group.
    pub units: Vec<Stretches>,
}

/// The register and the place in it where an operand starts.
pub fn start_of(operand: &Operand) -> Option<(VReg, u16)> {
    let Operand::Register(Register::Virtual(vreg), part) = *operand else { return None };
    Some((vreg, part.map_or(0, |part| part.offset / 32)))
}

/// A register that `stays_alone` joins no other.
pub fn gather(
    isa: &Isa,
    code: &MachineFunction,
    liveness: &Liveness,
    stays_alone: impl Fn(VReg) -> bool,
) -> Vec<Group> {
    let alone = |vreg: VReg| {
        let (bank, units) = (
            isa.class_bank(code[vreg].class),
            liveness.stretches[liveness.units(&vreg.into())].to_vec(),
        );
        Some(Group {
            bank,
            alignment: isa.alignment(bank, units.len() as u16),
            members: vec![(vreg, 0)],
            units,
        })
    };
    let mut groups: Vec<Option<Group>> =
        (0..code.register_limit()).map(VReg::new).map(alone).collect();
    let mut homes: Vec<(usize, u16)> = (0..groups.len()).map(|index| (index, 0)).collect();
    // Groups only grow, so two that did not fit never will, however many copies join them.
    let mut refused = rustc_hash::FxHashSet::default();
    // Later copies first: those are the ones on a loop's way back.
    let copies: Vec<_> = code.instructions().filter(|inst| inst.op == MachineOp::Copy).collect();
    for copy in copies.into_iter().rev() {
        let place = |operand| {
            let (vreg, offset) = start_of(operand).filter(|&(vreg, _)| !stays_alone(vreg))?;
            Some((homes[vreg.index()].0, homes[vreg.index()].1 + offset))
        };
        let (Some(mut guest), Some(mut host)) =
            (place(&copy.operands[0]), place(&copy.operands[1]))
        else {
            continue;
        };
        let weight = |index: usize| {
            groups[index].as_ref().map(|group| {
                (group.units.len(), group.units.iter().map(Stretches::count).sum::<usize>())
            })
        };
        if weight(guest.0) > weight(host.0) {
            std::mem::swap(&mut guest, &mut host);
        }
        let Ok([guest_slot, Some(host_group)]) = groups.get_disjoint_mut([guest.0, host.0]) else {
            continue;
        };
        let Some(offset) = host.1.checked_sub(guest.1) else { continue };
        if refused.contains(&(guest.0, host.0, offset)) {
            continue;
        }
        let Some(guest_group) = guest_slot.take_if(|guest| host_group.has_room_for(guest, offset))
        else {
            refused.insert((guest.0, host.0, offset));
            continue;
        };
        for &(vreg, start) in &guest_group.members {
            homes[vreg.index()] = (host.0, offset + start);
        }
        host_group.take_in(guest_group, offset);
    }
    let mut groups: Vec<Group> = groups.into_iter().flatten().collect();
    // A class may be longer than its value, and the rest needs no room.
    groups.iter_mut().for_each(|group| while group.units.pop_if(|it| it.count() == 0).is_some() {});
    groups.retain(|group| !group.units.is_empty());
    groups
}

impl Group {
    fn has_room_for(&self, guest: &Group, offset: u16) -> bool {
        let shared = self.units.get(offset.into()..usize::from(offset) + guest.units.len());
        self.bank.file() == guest.bank.file()
            && offset.is_multiple_of(guest.alignment)
            && shared.is_some_and(|shared| {
                shared.iter().zip(&guest.units).all(|(own, other)| !own.conflicts(other))
            })
    }

    fn take_in(&mut self, guest: Group, offset: u16) {
        self.units[offset.into()..]
            .iter_mut()
            .zip(&guest.units)
            .for_each(|(own, other)| own.include(other));
        self.members.extend(guest.members.into_iter().map(|(vreg, start)| (vreg, offset + start)));
        self.alignment = self.alignment.max(guest.alignment);
        if guest.bank != self.bank {
            self.bank = Bank::Scalar;
        }
    }
}
