//! Removing instructions and blocks that do nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Pass;
use super::alias::forget_scopes;
use super::effects::{Effect, effect};
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{BlockId, Cfg, Function, InstId, Op, Replacements, Value};

pub const REMOVE_UNREACHABLE: Pass = Pass {
    rule: Rule::new(
        "remove-unreachable",
        "A branch on a constant becomes a jump, and blocks that nothing reaches go.",
    )
    .formula("br true, a, b -> br a")
    .llvm("UnreachableBlockElim"),
    run: |function, _| Ok(remove_unreachable(function)),
};

pub const REMOVE_DEAD_CODE: Pass = Pass {
    rule: Rule::new(
        "remove-dead-code",
        "An instruction without effects goes if nothing needs its result.",
    )
    .formula("an unused instruction -> nothing")
    .llvm("DeadCodeElimination"),
    run: |function, env| Ok(remove_dead_code(function, env)),
};

pub const MERGE_BLOCKS: Pass = Pass {
    rule: Rule::new(
        "merge-blocks",
        "Patterns match within one block, so blocks that always run together become one, \
         and those that only jump on are bypassed.",
    )
    .formula("a block that jumps to one with no other way in -> one block")
    .llvm("CodeGenPrepare::eliminateFallThrough")
    .optional(),
    run: |function, _| Ok(bypass_empty_blocks(function) | merge_straight_lines(function)),
};

pub fn remove_unreachable(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.layout.clone() {
        let id = function.terminator(block);
        let inst = &mut function[id];
        let target = match (&inst.op, inst.operands.first()) {
            (Op::CondBr([yes, no]), _) if yes == no => Some(*yes),
            (Op::CondBr([yes, no]), Some(condition)) => {
                condition.as_u64().map(|bit| if bit == 1 { *yes } else { *no })
            }
            (Op::Switch(targets), Some(condition)) if condition.as_u64().is_some() => {
                Some(targets[inst.operands.iter().rposition(|case| case == condition).unwrap_or(0)])
            }
            _ => None,
        };
        if let Some(target) = target {
            (inst.op, changed) = (Op::Br(target), true);
            inst.operands.clear();
        }
    }
    let cfg = Cfg::new(function);
    if !changed && cfg.reverse_post_order().len() == function.layout.len() {
        return false;
    }
    let reached: FxHashSet<BlockId> = cfg.reverse_post_order().iter().copied().collect();
    function.layout.retain(|block| reached.contains(block));
    for &block in cfg.reverse_post_order() {
        let sources: FxHashSet<_> =
            cfg.predecessors(block).iter().filter(|from| reached.contains(from)).collect();
        for phi in function.phis(block).collect::<Vec<_>>() {
            let mut incoming = function.incoming(phi);
            incoming.retain(|(_, from)| sources.contains(from));
            function.set_incoming(phi, incoming);
        }
    }
    true
}

pub fn remove_dead_code(function: &mut Function, env: &Environment) -> bool {
    let is_needed = |&id: &InstId| {
        function[id].op.is_terminator() || effect(&function[id], env) == Effect::Writes
    };
    let mut pending: Vec<InstId> = function.inst_ids().filter(is_needed).collect();
    let mut live = vec![false; function.inst_capacity()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id.index()], true) {
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    // Such a scope may hold for one round of a loop only, which nothing would remember.
    let opens_scope = |id: InstId| {
        function[id].calls("llvm.experimental.noalias.scope.decl")
            && function[id].block != function.entry()
    };
    if function.inst_ids().any(opens_scope) {
        function
            .inst_ids()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| forget_scopes(&mut function[id]));
    }
    let changed = function.inst_ids().any(|id| !live[id.index()]);
    function.retain_insts(|id| live[id.index()]);
    changed
}

/// Sends the only edge into a block that holds just a jump straight to that jump's target.
pub fn bypass_empty_blocks(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = crate::ir::Loops::new(&cfg, &cfg.dominators());
    let mut removed = FxHashSet::default();
    for block in function.layout.clone() {
        let (&[from], &[only]) = (cfg.predecessors(block), &function[block].insts[..]) else {
            continue;
        };
        let Op::Br(target) = function[only].op else { continue };
        // Hoisting needs the block before a loop, and phis need their edges to stay apart.
        let enters_loop = loops.around(target).next().is_some_and(|id| !loops.contains(id, block));
        let branch = function.terminator(from);
        let is_plain =
            matches!(function[branch].op, Op::CondBr(targets) if !targets.contains(&target));
        let is_idle = matches!(function[branch].op, Op::CondBr(targets) if targets.contains(&target))
            && function.phis(target).next().is_none();
        let may_go = guard::consider(function, only, || {
            require!(
                !enters_loop,
                "the empty block {} [enters no loop|enters a loop, and is kept for what is hoisted out of it]",
                block
            )?;
            require!(
                is_plain || is_idle,
                "block {} [ends|does not end] in a two-way branch whose ways the phis of {} can tell apart",
                from,
                target
            )?;
            require!(!removed.contains(&from), "block {} [stays|is bypassed itself]", from)
        });
        if may_go.is_some() {
            function[branch]
                .op
                .blocks_mut()
                .iter_mut()
                .filter(|to| **to == block)
                .for_each(|to| *to = target);
            if is_idle {
                function[branch].op = Op::Br(target);
                function[branch].operands.clear();
            }
            function.rename_predecessor(target, block, from);
            removed.insert(block);
        }
    }
    function.layout.retain(|block| !removed.contains(block));
    !removed.is_empty()
}

fn merge_straight_lines(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut replacements = Replacements::default();
    // The block that each merged one has become the end of.
    let mut hosts: FxHashMap<BlockId, BlockId> = FxHashMap::default();
    for &block in cfg.reverse_post_order() {
        let sources = cfg.predecessors(block);
        let Some(&from) = sources.first() else { continue };
        if sources.len() == 1 {
            for phi in function.phis(block) {
                replacements.insert(phi, function[phi].operands[0].clone());
            }
        }
        let host = hosts.get(&from).copied().unwrap_or(from);
        let jump = function.terminator(host);
        let runs_together = guard::consider(function, jump, || {
            require!(
                function[jump].op == Op::Br(block),
                "block {} [always leads|does not always lead] to {}",
                from,
                block
            )?;
            require!(sources.len() == 1, "block {} has [one way|{} ways] in", block, sources.len())
        });
        if runs_together.is_some() {
            let moved = std::mem::take(&mut function[block].insts);
            moved.iter().for_each(|&id| function[id].block = host);
            function[host].insts.pop();
            function[host].insts.extend(moved);
            hosts.insert(block, host);
        }
    }
    function.layout.retain(|block| !hosts.contains_key(block));
    for id in function.inst_ids().filter(|&id| function[id].is_phi()).collect::<Vec<_>>() {
        function[id]
            .op
            .blocks_mut()
            .iter_mut()
            .for_each(|from| *from = *hosts.get(from).unwrap_or(from));
    }
    replacements.apply(function) | !hosts.is_empty()
}
