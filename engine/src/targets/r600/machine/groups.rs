//! Packs ALU instructions into groups, in the order that the scheduler left them.
//!
//! A group reads all its sources before it writes any result. Every instruction keeps the default
//! bank swizzle, so one that would need another to get at its registers starts a new group.

use super::alu::{self, Control};
use super::facts;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::codegen::{Environment, FunctionContext};
use crate::dag::Rule;
use crate::patterns::contract::r600::{Query, Slots};
use crate::targets::r600::registers::{Place, RegisterFile};
use crate::targets::r600::state::State;

pub const FORM_GROUPS: MachinePass = MachinePass {
    rule: Rule::new(
        "packetizer",
        "Independent instructions run at once if each has a slot, and there are enough \
         ports for their sources.",
    )
    .formula("independent ALU instructions -> one group of up to five")
    .llvm("R600Packetizer"),
    run: |fx| {
        form_groups(fx);
        Ok(())
    },
};

const TRANSCENDENTAL_SLOT: usize = 4;
const MOST_LITERALS: usize = 4;

fn form_groups(fx: &mut FunctionContext) {
    let (entry, registers) = (fx.machine.layout[0], &fx.state.get::<State>().registers);
    let mut packer = Packer { env: fx.env, registers, open: Vec::new(), done: Vec::new() };
    for inst in std::mem::take(&mut fx.machine[entry].insts) {
        packer.add(inst);
    }
    fx.machine[entry].insts = packer.done;
}

/// The slot that an instruction has in a finished group, where slots come in order.
pub fn slots(env: &Environment, registers: &RegisterFile, group: &[MachineInst]) -> Vec<usize> {
    let mut lowest_free = 0;
    let slot = |inst| {
        let own = first_choice(env, registers, inst).filter(|&slot| slot >= lowest_free);
        lowest_free = own.unwrap_or(TRANSCENDENTAL_SLOT) + 1;
        lowest_free - 1
    };
    group.iter().map(slot).collect()
}

/// `None` for an instruction that writes no general register.
fn first_choice(env: &Environment, registers: &RegisterFile, inst: &MachineInst) -> Option<usize> {
    let place = registers.place(inst.defs().first()?)?;
    let is_transcendental = facts(env.set, inst)?.slots == Slots::Transcendental;
    Some(if is_transcendental && !is_cayman(env) { TRANSCENDENTAL_SLOT } else { place.channel })
}

fn is_cayman(env: &Environment) -> bool {
    env.has(Query::hasCaymanISA)
}

struct Packer<'a> {
    env: Environment<'a>,
    registers: &'a RegisterFile,
    /// The group being filled: each instruction with its slot.
    open: Vec<(usize, MachineInst)>,
    done: Vec<MachineInst>,
}

impl Packer<'_> {
    fn add(&mut self, inst: MachineInst) {
        let set = self.env.set;
        let Some(facts) = facts(set, &inst).filter(|_| alu::is_alu(set, &inst)) else {
            self.close();
            return self.done.push(inst);
        };

        let reads_special = alu::sources(&inst).iter().any(|source| {
            [self.registers.queue, self.registers.indexed].map(Some).contains(&source.register())
        });
        let shares = facts.slots != Slots::Alone && !reads_special;
        let own = first_choice(&self.env, self.registers, &inst).filter(|_| shares);
        match own {
            Some(_) if is_cayman(&self.env) && facts.fills_group_on_cayman => {
                self.fill_group(&inst);
            }
            Some(own) => {
                let slot = self.free_slot(facts.slots, own).filter(|&slot| self.fits(&inst, slot));
                if slot.is_none() {
                    self.close();
                }
                self.open.push((slot.unwrap_or(own), inst));
            }
            None => {
                self.close();
                self.open.push((0, inst));
                self.close();
            }
        }
    }

    fn fill_group(&mut self, inst: &MachineInst) {
        self.close();
        let Some(result) = self.registers.place(&inst.operands[0]) else { return };
        for channel in 0..4 {
            let mut copy = inst.clone();
            if channel != result.channel {
                copy.operands[0] = self.registers.at(Place { channel, ..result }, 1).into();
                (Control::of(inst) | Control::MASKED).store(&mut copy);
            }
            self.open.push((channel, copy));
        }
        self.close();
    }

    fn free_slot(&self, slots: Slots, own: usize) -> Option<usize> {
        let may_move = slots == Slots::Any && !is_cayman(&self.env);
        let mut choices = [own].into_iter().chain(may_move.then_some(TRANSCENDENTAL_SLOT));
        choices.find(|&slot| self.open.iter().all(|(taken, _)| *taken != slot))
    }

    fn fits(&self, inst: &MachineInst, slot: usize) -> bool {
        let depends = self.open.iter().any(|(_, other)| inst.operands.contains(&other.operands[0]));
        let reads: Vec<_> =
            self.open.iter().flat_map(|(slot, other)| self.reads(other, *slot)).collect();
        let shares_a_port = self.reads(inst, slot).any(|(cycle, place)| {
            let is_rival = |other: Place| other.channel == place.channel && other != place;
            reads.iter().any(|&(when, other)| when == cycle && is_rival(other))
        });
        let group: Vec<_> = self.open.iter().map(|(_, inst)| inst).chain([inst]).cloned().collect();
        !depends
            && !shares_a_port
            && alu::literals(&group).len() <= MOST_LITERALS
            && alu::fits_constant_ports(&group)
    }

    /// The registers that an instruction reads, each with the cycle in which it does. In each of
    /// three cycles, each channel can be read from one register.
    fn reads(&self, inst: &MachineInst, slot: usize) -> impl Iterator<Item = (usize, Place)> {
        let cycles = if slot == TRANSCENDENTAL_SLOT { [2, 1, 0] } else { [0, 1, 2] };
        let sources = cycles.into_iter().zip(alu::sources(inst));
        sources.filter_map(|(cycle, source)| Some((cycle, self.registers.place(source)?)))
    }

    fn close(&mut self) {
        self.open.sort_by_key(|(slot, _)| *slot);
        if let Some((_, last)) = self.open.last_mut() {
            (Control::of(last) | Control::LAST).store(last);
        }
        self.done.extend(self.open.drain(..).map(|(_, inst)| inst));
    }
}
