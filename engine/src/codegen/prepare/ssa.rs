//! LLVM's mem2reg: from stack slots that are only loaded and stored whole to SSA values.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    BlockId, Cfg, Constant, ConstantKind, Dominators, Function, InstId, Op, Replacements, Type,
    Value,
};

enum Step {
    Enter(BlockId),
    /// Gives a slot back the value that it had outside a subtree.
    Restore(usize, Value),
}

/// Removes `slots`, each an `alloca` with the type of all its accesses. Phis go where stores meet,
/// whether or not anything reads them.
pub fn promote(function: &mut Function, slots: &[(InstId, Type)]) {
    let numbers: FxHashMap<InstId, usize> =
        slots.iter().enumerate().map(|(number, (id, _))| (*id, number)).collect();
    let slot_of =
        |function: &Function, id: InstId| numbers.get(&function[id].pointer()?.as_inst()?).copied();
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let frontiers = frontiers(function, &cfg, &dominators);

    let mut writers = vec![Vec::new(); slots.len()];
    // A slot that every block writes before reading needs no phis.
    let mut is_read_first = vec![false; slots.len()];
    for id in function.inst_ids() {
        let (Some(slot), block) = (slot_of(function, id), function[id].block) else { continue };
        match function[id].op {
            _ if writers[slot].last() == Some(&block) => {}
            Op::Store(_) => writers[slot].push(block),
            _ => is_read_first[slot] = true,
        }
    }
    let mut phis: FxHashMap<BlockId, Vec<(usize, InstId)>> = FxHashMap::default();
    for (slot, mut pending) in
        writers.into_iter().enumerate().filter(|(slot, _)| is_read_first[*slot])
    {
        let mut placed = FxHashSet::default();
        while let Some(block) = pending.pop() {
            for &join in frontiers[block.index()].iter().filter(|&&join| placed.insert(join)) {
                let (alloca, ty) = &slots[slot];
                let mut phi = function[*alloca].derive(Op::Phi(Vec::new()), ty.clone(), []);
                phi.block = join;
                phis.entry(join).or_default().push((slot, function.add_inst(phi)));
                pending.push(join);
            }
        }
    }

    let mut current: Vec<Value> = slots
        .iter()
        .map(|(_, ty)| Constant { ty: ty.clone(), kind: ConstantKind::Undef }.into())
        .collect();
    let (mut replacements, mut removed) = (Replacements::default(), FxHashSet::default());
    let mut steps = vec![Step::Enter(function.entry())];
    while let Some(step) = steps.pop() {
        let block = match step {
            Step::Enter(block) => block,
            Step::Restore(slot, value) => {
                current[slot] = value;
                continue;
            }
        };
        let own_phis = phis.get(&block).map_or(&[][..], Vec::as_slice);
        for &(slot, phi) in own_phis {
            steps
                .push(Step::Restore(slot, std::mem::replace(&mut current[slot], Value::Inst(phi))));
        }
        for &id in &function[block].insts {
            match (slot_of(function, id), &function[id].op) {
                (Some(slot), Op::Store(_)) => {
                    steps.push(Step::Restore(
                        slot,
                        std::mem::replace(&mut current[slot], function[id].operands[0].clone()),
                    ));
                    removed.insert(id);
                }
                (Some(slot), _) => replacements.insert(id, current[slot].clone()),
                (None, _) => {}
            }
        }
        function[block].insts.splice(..0, own_phis.iter().map(|&(_, phi)| phi));
        for &(slot, phi) in cfg.successors(block).iter().filter_map(|next| phis.get(next)).flatten()
        {
            function.add_incoming(phi, current[slot].clone(), block);
        }
        steps.extend(dominators.children(block).iter().rev().map(|&child| Step::Enter(child)));
    }
    function.retain_insts(|id| !removed.contains(&id) && !numbers.contains_key(&id));
    replacements.apply(function);
}

/// For each block, the blocks where its dominance ends.
fn frontiers(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Vec<Vec<BlockId>> {
    let mut frontiers = vec![Vec::new(); function.block_capacity()];
    for &join in cfg.reverse_post_order() {
        for &from in cfg.predecessors(join) {
            for block in std::iter::successors(Some(from), |&block| dominators.parent(block)) {
                if Some(block) == dominators.parent(join)
                    || frontiers[block.index()].last() == Some(&join)
                {
                    break;
                }
                frontiers[block.index()].push(join);
            }
        }
    }
    frontiers
}
