//! Checks an assignment without the allocator's liveness.
//!
//! It runs the code on names: each physical register holds the set of virtual ones whose current
//! value is in it. A definition takes its name out of all other sets, a copy adds its name wherever
//! its source's is, and where paths join only what holds on all of them is kept. The assignment is
//! right if every input's name is in the register that the input was given.

use std::collections::{BTreeMap, BTreeSet};

use super::groups::start_of;
use super::{Assignment, allocated};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::VReg;
use crate::patterns::InstructionFlags;
use crate::targets::gcn::machine::isa::{Isa, units};
use crate::targets::gcn::state::FunctionState;

type Place = (char, u16);
type Name = (VReg, u16);
type Contents = BTreeMap<Place, BTreeSet<Name>>;

pub fn check(
    isa: &Isa,
    state: &FunctionState,
    code: &MachineFunction,
    assignment: &Assignment,
) -> Result<(), String> {
    let checker = Checker { isa, state, code, assignment };
    let mut at_start: Vec<Option<Contents>> = vec![None; code.block_limit()];
    at_start[code.layout[0].index()] = Some(Contents::new());
    let mut waiting = BTreeSet::from([code.layout[0]]);
    while let Some(block) = waiting.pop_first() {
        let mut contents = at_start[block.index()].clone().unwrap_or_default();
        // Sets only shrink from one visit to the next, so a fault found early is a real one.
        code[block].insts.iter().try_for_each(|inst| checker.run(&mut contents, inst))?;
        for &successor in &code[block].successors {
            let mut joined = contents.clone();
            if let Some(old) = &at_start[successor.index()] {
                joined.iter_mut().for_each(|(place, names)| {
                    names.retain(|name| old.get(place).is_some_and(|old| old.contains(name)))
                });
            }
            joined.retain(|_, names| !names.is_empty());
            if at_start[successor.index()].as_ref() != Some(&joined) {
                at_start[successor.index()] = Some(joined);
                waiting.insert(successor);
            }
        }
    }
    Ok(())
}

struct Checker<'c> {
    isa: &'c Isa<'c>,
    state: &'c FunctionState,
    code: &'c MachineFunction,
    assignment: &'c Assignment,
}

impl Checker<'_> {
    /// Each register of an operand, with its name if it is virtual.
    fn registers(&self, operand: &Operand) -> Vec<(Place, Option<Name>)> {
        let placed = [allocated(self.isa, self.code, self.assignment, operand)];
        let name = |index: u16| start_of(operand).map(|(vreg, first)| (vreg, first + index));
        units(&placed).zip((0..).map(name)).collect()
    }

    fn run(&self, contents: &mut Contents, inst: &MachineInst) -> Result<(), String> {
        for (place, name) in inst.inputs().iter().flat_map(|input| self.registers(input)) {
            if let Some((vreg, _)) =
                name.filter(|name| !contents.get(&place).is_some_and(|names| names.contains(name)))
            {
                return Err(format!(
                    "register allocation went wrong: %{} is not in {}{}",
                    vreg.index(),
                    place.0,
                    place.1
                ));
            }
        }
        if self.isa.has(inst, InstructionFlags::CALL) {
            contents.retain(|&(file, number), _| {
                self.state.survives_calls(&self.isa.env, file, number)
            });
        }
        let sources =
            if inst.op == MachineOp::Copy { self.registers(&inst.operands[1]) } else { Vec::new() };
        let copied: Vec<_> = sources
            .iter()
            .map(|(place, name)| (contents.get(place).cloned().unwrap_or_default(), *name))
            .collect();
        for (index, (place, name)) in
            inst.defs().iter().flat_map(|def| self.registers(def)).enumerate()
        {
            let (mut names, source) = copied.get(index).cloned().unwrap_or_default();
            if let Some(name) = name {
                for held in contents.values_mut() {
                    let is_equal = source.is_some_and(|source| held.contains(&source));
                    if is_equal {
                        held.insert(name)
                    } else {
                        held.remove(&name)
                    };
                }
                names.insert(name);
            }
            contents.insert(place, names);
        }
        Ok(())
    }
}
