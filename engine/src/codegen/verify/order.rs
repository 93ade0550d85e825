//! Holds a machine pass to the rule in [`crate::codegen::ordering`].

use super::{Checked, require};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineInstId};
use crate::dag::{AccessFlags, MachineBlockId};
use crate::patterns::PatternSet;

/// The accesses and the ordering points of each block, as a pass found them.
#[derive(Default)]
pub struct AccessOrder(Vec<Vec<Event>>);

struct Event {
    id: MachineInstId,
    orders: bool,
}

impl AccessOrder {
    pub fn of(code: &MachineFunction, set: &PatternSet) -> Self {
        let event = |inst: &MachineInst| {
            let may_change =
                inst.memory.as_ref().is_some_and(|it| !it.flags.contains(AccessFlags::INVARIANT));
            let orders = inst.orders_memory(set);
            Some(Event { id: inst.id?, orders }).filter(|_| may_change || orders)
        };
        let events = |&block: &MachineBlockId| code[block].insts.iter().filter_map(event).collect();
        Self(code.layout.iter().map(events).collect())
    }

    /// Of those that `code` still has, none may have passed an ordering point.
    pub fn check(&self, code: &MachineFunction) -> Checked {
        let mut positions = vec![None; code.instruction_limit()];
        for (position, id) in code.instructions().filter_map(|inst| inst.id).enumerate() {
            positions[id.index()] = Some(position);
        }
        for events in &self.0 {
            let (mut last_access, mut last_point) = (None, None);
            for event in events {
                let Some(position) = positions[event.id.index()] else { continue };
                let must_follow = if event.orders { last_access } else { last_point };
                require!(
                    must_follow < Some(position),
                    "a memory access has moved across an acquire, a release or a call"
                );
                if event.orders {
                    last_point = Some(position);
                } else {
                    last_access = last_access.max(Some(position));
                }
            }
        }
        Ok(())
    }
}
