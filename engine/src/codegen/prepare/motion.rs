//! Moving instructions across a branch: up, where others can share them, or down, where fewer threads
//! need them.

use rustc_hash::FxHashSet;

use super::Pass;
use super::effects::{Effect, effect, is_speculatable};
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp::*, BlockId, CastOp, Cfg, Function, Inst, InstId, Loops, Op, Type, Uses, Value,
};

pub const SPECULATE: Pass = Pass {
    rule: Rule::new(
        "speculative-execution",
        "The few cheap instructions of an `if` run before it, where later code can reuse them.",
    )
    .formula("if c { x = op a, b } -> x = op a, b, then if c {}")
    .llvm("SpeculativeExecution")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 1 && speculate(function, env)),
};

pub const SINK: Pass = Pass {
    rule: Rule::new(
        "sink",
        "Only one side of a branch needs this value, so only that side computes it.",
    )
    .formula("x = op a, b, then if c { use x } -> if c { x = op a, b, use x }")
    .llvm("SinkingPass")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 1 && sink(function, env)),
};

/// These two limits are llc's.
const MAX_SPECULATED_COST: u32 = 7;
const MAX_LEFT_BEHIND: usize = 5;

fn speculate(function: &mut Function, env: &Environment) -> bool {
    let (cfg, mut changed) = (Cfg::new(function), false);
    for block in function.layout.clone() {
        let Some(body) = guarded_block(function, &cfg, block) else { continue };
        let (mut moved, mut left, mut total) = (Vec::new(), FxHashSet::default(), 0);
        for &id in &function[body].insts {
            let inst = &function[id];
            let is_ready =
                !inst.operands.iter().filter_map(Value::as_inst).any(|it| left.contains(&it));
            match cost(function, inst).filter(|_| is_ready && is_speculatable(inst, env)) {
                Some(cost) => {
                    moved.push(id);
                    total += cost;
                }
                None => _ = left.insert(id),
            }
        }
        let pays = guard::consider(function, moved.first().copied(), || {
            require!(!moved.is_empty(), "[something|nothing] in {} can run early", body)?;
            require!(total <= MAX_SPECULATED_COST, "that costs {}[|, which is too much]", total)?;
            require!(
                left.len() <= MAX_LEFT_BEHIND,
                "{} instructions stay[|, which is too many]",
                left.len()
            )
        });
        if pays.is_some() {
            function[body].insts.retain(|id| left.contains(id));
            moved.into_iter().for_each(|id| function.append_before_terminator(block, id));
            changed = true;
        }
    }
    changed
}

/// The body of an `if` without an `else`, or with an empty one.
fn guarded_block(function: &Function, cfg: &Cfg, block: BlockId) -> Option<BlockId> {
    let Op::CondBr([yes, no]) = function[function.terminator(block)].op else { return None };
    let join_of = |side: BlockId| match (cfg.predecessors(side), function.successors(side)) {
        (&[_], &[join]) if yes != no && side != block => Some(join),
        _ => None,
    };
    [(yes, no), (no, yes)].into_iter().find_map(|(side, other)| {
        let join = join_of(side)?;
        let has_empty_twin =
            join_of(other) == Some(join) && join != block && function[other].insts.len() == 1;
        (join == other || has_empty_twin).then_some(side)
    })
}

/// In LLVM's units. `None` for what it never runs early.
fn cost(function: &Function, inst: &Inst) -> Option<u32> {
    let registers = inst.ty.lanes().unwrap_or(1);
    Some(match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) => return None,
        Op::Binary(FDiv | FRem) => 4,
        Op::Binary(Add | Mul | And | Or | Xor) if *inst.ty.scalar() == Type::I64 => 2 * registers,
        Op::GetElementPtr(_) => {
            inst.operands[1..].iter().any(|it| it.as_constant().is_none()).into()
        }
        Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr)
        | Op::ExtractValue(_)
        | Op::Freeze => 0,
        Op::Cast(CastOp::Trunc) if matches!(inst.ty, Type::Int(16 | 32 | 64)) => 0,
        Op::Cast(CastOp::ZExt | CastOp::SExt) => {
            let source = function.definition(&inst.operands[0]);
            u32::from(!source.is_some_and(|it| matches!(it.op, Op::Load(_))))
        }
        _ => 1,
    })
}

/// Later blocks and later instructions first, so that a value's users are in their final place.
fn sink(function: &mut Function, env: &Environment) -> bool {
    let (cfg, uses, mut changed) = (Cfg::new(function), Uses::new(function), false);
    let dominators = cfg.dominators();
    let loops = Loops::new(&cfg, &dominators);
    for &block in
        cfg.reverse_post_order().iter().rev().filter(|&&block| cfg.successors(block).len() > 1)
    {
        let mut is_written_later = false;
        let mut kept = Vec::new();
        for id in std::mem::take(&mut function[block].insts).into_iter().rev() {
            let effect = effect(&function[id], env);
            is_written_later |= effect == Effect::Writes;
            let is_load = matches!(function[id].op, Op::Load(_)) && !is_written_later;
            let decide = || {
                let readers = reading_blocks(function, &uses, id);
                let above =
                    std::iter::successors(readers.first().copied(), |&it| dominators.parent(it));
                let mut below = above.take_while(|&it| it != block);
                let home = below.find(|&it| {
                    let follows_directly = cfg.predecessors(it) == [block];
                    let runs_no_more_often = loops
                        .around(it)
                        .next()
                        .is_none_or(|own| loops.around(block).next() == Some(own));
                    readers.iter().all(|&reader| dominators.dominates(it, reader))
                        && (follows_directly || !is_load && runs_no_more_often)
                });
                require!(home, "[a|no] later block comes before all users of {}", id)
            };
            match (effect == Effect::None || is_load)
                .then(|| guard::consider(function, id, decide))
                .flatten()
            {
                Some(home) => {
                    let position = function.phis(home).count();
                    function[id].block = home;
                    function[home].insts.insert(position, id);
                    changed = true;
                }
                None => kept.push(id),
            }
        }
        kept.reverse();
        function[block].insts = kept;
    }
    changed
}

/// A phi reads each value at the end of the block that it comes from.
fn reading_blocks(function: &Function, uses: &Uses, id: InstId) -> Vec<BlockId> {
    let (value, mut blocks) = (Value::Inst(id), Vec::new());
    for user in uses.of(&value).iter().map(|&user| &function[user]) {
        match user.is_phi() {
            true => blocks.extend(user.incoming().filter(|it| *it.0 == value).map(|it| it.1)),
            false => blocks.push(user.block),
        }
    }
    blocks
}
