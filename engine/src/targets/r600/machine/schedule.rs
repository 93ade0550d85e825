//! Orders each block for few clauses and full groups.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Clause, clause_of};
use crate::codegen::machine::{MachineInst, MachineOp, MachinePass};
use crate::dag::{AccessFlags, Rule};
use crate::patterns::{InstructionFlags as Is, PatternSet};

pub const GATHER_CLAUSES: MachinePass = MachinePass {
    rule: Rule::new(
        "machine-scheduler",
        "Changing clauses is slow, so fetches are put with fetches, and ALU instructions \
         with others that can run at the same time.",
    )
    .formula("instructions in the order of the IR -> fetches together, and ALU work together")
    .llvm("R600SchedStrategy"),
    run: |fx| {
        for block in fx.machine.layout.clone() {
            let block = &mut fx.machine[block];
            let phis = block.insts.iter().take_while(|inst| inst.op == MachineOp::Phi).count();
            let body = phis..block.first_terminator(fx.env.set);
            let insts = &block.insts[body.clone()];
            let ordered: Vec<_> =
                order(fx.env.set, insts).into_iter().map(|at| insts[at].clone()).collect();
            block.insts.splice(body, ordered);
        }
        Ok(())
    },
};

/// How far ahead of the first that is still waiting an instruction may be taken. It bounds the
/// registers that running early costs.
const WINDOW: usize = 48;

/// So many instructions are taken before any that waits for them, to fill the slots of a group.
const WAVE: usize = 4;

fn order(set: &PatternSet, insts: &[MachineInst]) -> Vec<usize> {
    let followers = followers(set, insts);
    let mut awaited = vec![0; insts.len()];
    followers.iter().flatten().for_each(|&follower| awaited[follower] += 1);
    let mut ready: [BTreeSet<usize>; 3] = Default::default();
    let queue = |at: usize| clause_of(set, &insts[at]) as usize;
    for at in (0..insts.len()).filter(|&at| awaited[at] == 0) {
        ready[queue(at)].insert(at);
    }

    let (mut order, mut current) = (Vec::new(), Clause::Alu);
    // The first instruction that is still waiting is always ready.
    while let Some(&first) = ready.iter().filter_map(BTreeSet::first).min() {
        let within = |clause: Clause| ready[clause as usize].range(..first + WINDOW);
        let choices = [current, Clause::Fetch, Clause::Alu, Clause::None];
        current =
            choices.into_iter().find(|&kind| within(kind).next().is_some()).unwrap_or(current);
        for at in within(current).take(WAVE).copied().collect::<Vec<_>>() {
            ready[current as usize].remove(&at);
            order.push(at);
            for &follower in &followers[at] {
                awaited[follower] -= 1;
                if awaited[follower] == 0 {
                    ready[queue(follower)].insert(follower);
                }
            }
        }
    }
    order
}

/// For each instruction, those that read its result or must keep behind it in memory.
fn followers(set: &PatternSet, insts: &[MachineInst]) -> Vec<Vec<usize>> {
    let mut followers = vec![Vec::new(); insts.len()];
    let (mut writers, mut last_effect, mut loads) = (FxHashMap::default(), None, Vec::new());
    for (at, inst) in insts.iter().enumerate() {
        let mut earlier: Vec<usize> =
            inst.virtual_inputs().filter_map(|vreg| writers.get(&vreg).copied()).collect();
        writers.extend(inst.virtual_defs().map(|vreg| (vreg, at)));
        let access = inst.memory.as_deref();
        if inst.has(set, Is::MAY_STORE | Is::SIDE_EFFECTS) || access.is_some_and(|a| !a.is_simple())
        {
            earlier.extend(last_effect.replace(at));
            earlier.append(&mut loads);
        } else if inst.has(set, Is::MAY_LOAD)
            && !access.is_some_and(|access| access.flags.contains(AccessFlags::INVARIANT))
        {
            earlier.extend(last_effect);
            loads.push(at);
        }
        earlier.into_iter().for_each(|before| followers[before].push(at));
    }
    followers
}
