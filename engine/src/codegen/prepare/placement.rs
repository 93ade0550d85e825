//! The order of the blocks, and which way each uniform branch tests its condition.
//!
//! LLVM states a condition for the edge into a guarded block or out of a loop. Its DAG builder then
//! inverts it if that edge leads to the next block *of the source*, and only much later are the blocks
//! put in their final order, with a jump on false where one is needed. Here the order is final from
//! the start, so this pass tells the builder which branches to leave alone.

use super::structurize::append;
use super::{Pass, Uniformity};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp, BlockId, Cfg, Function, Inst, Loops, Metadata, Op, Type, Value};
use crate::source::Span;

/// Marks a branch whose condition the DAG builder must not invert.
pub const SETTLED_SENSE: &str = "settled.sense";

pub const PLACE_BLOCKS: Pass = Pass {
    rule: Rule::new(
        "place-blocks",
        "Each block follows one that leads to it and a loop's exits follow the loop, so \
         that most edges need no jump.",
    )
    .formula("exit; loop; br exit -> loop; exit")
    .llvm("MachineBlockPlacement")
    .optional(),
    run: |function, env| {
        if function.layout.len() <= 2 {
            return Ok(false);
        }
        let uniformity = Uniformity::new(function, env);
        let (jumps, divergent): (Vec<BlockId>, Vec<BlockId>) =
            function.layout.iter().partition(|&&block| !uniformity.is_divergent_branch(block));
        let branch = divergent.first().map(|&block| function.terminator(block));
        let is_free = guard::consider(function, branch, || {
            require!(
                divergent.is_empty(),
                "[no|a] branch differs between lanes[|, so the structurizer has fixed the order]"
            )
        });
        let has_moved = is_free.is_some() && order_blocks(function);
        Ok(settle_senses(function, &jumps) || has_moved)
    },
};

/// A reverse post-order in which the edges that leave a loop come last.
fn order_blocks(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &cfg.dominators());
    let edges = function.layout.iter().flat_map(|&from| {
        let mut targets = cfg.successors(from).to_vec();
        targets.sort_by_key(|&to| loops.around(from).filter(|&id| loops.contains(id, to)).count());
        targets.into_iter().map(move |to| (from, to))
    });
    let exits_last = Cfg::from_edges(function.entry(), function.block_capacity(), edges);
    let order = exits_last.reverse_post_order();
    let has_moved = order.len() == function.layout.len() && order != function.layout;
    if has_moved {
        function.layout = order.to_vec();
    }
    has_moved
}

fn settle_senses(function: &mut Function, jumps: &[BlockId]) -> bool {
    let mut labels: Vec<_> = function.layout.iter().map(|&it| function[it].span.start).collect();
    labels.sort_unstable();
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &cfg.dominators());
    let mut following = vec![None; function.block_capacity()];
    function.layout.windows(2).for_each(|pair| following[pair[0].index()] = Some(pair[1]));
    let mut has_changed = false;
    for &block in jumps {
        let id = function.terminator(block);
        let (Op::CondBr([yes, no]), span) = (function[id].op.clone(), function[id].span) else {
            continue;
        };
        let Some(next) = following[block.index()].filter(|&it| (it == yes) != (it == no)) else {
            continue;
        };
        let next_in_source = labels.get(labels.partition_point(|&label| label <= span.start));
        let Some(labelled) = labelled_block(function, next, span) else { continue };
        // LLVM adds a block right behind the branch that enters a loop, and its flow blocks, which
        // branch on a phi, right before the block that they guard.
        let enters_loop = loops.around(labelled).any(|it| !loops.contains(it, block));
        let is_flow = function.definition(&function[id].operands[0]).is_some_and(Inst::is_phi);
        let has_moved = Some(&function[labelled].span.start) != next_in_source;
        let settles = guard::consider(function, id, || {
            require!(!enters_loop, "{} [does not enter|enters] a loop", id)?;
            require!(!is_flow, "its condition [is no|is a] phi")?;
            require!(has_moved, "[another|the same] block follows it [than|as] in the source")
        });
        if settles.is_none() {
            continue;
        }
        if next == no {
            let operands = vec![function[id].operands[0].clone(), Value::int(Type::Int(1), 1)];
            function[block].insts.pop();
            let opposite =
                append(function, block, Op::Binary(BinaryOp::Xor), Type::Int(1), operands, span);
            function[block].insts.push(id);
            (function[id].op, function[id].operands[0]) =
                (Op::CondBr([no, yes]), Value::Inst(opposite));
        }
        function[id].metadata.0.push((SETTLED_SENSE.into(), Metadata::Omitted));
        has_changed = true;
    }
    has_changed
}

/// The block of the source that `block` leads to, past those that a pass has added for `branch`.
fn labelled_block(function: &Function, block: BlockId, branch: Span) -> Option<BlockId> {
    const MOST_ADDED: usize = 4;
    let onwards = |&block: &BlockId| match function.successors(block) {
        &[only] => Some(only),
        _ => None,
    };
    let mut chain = std::iter::successors(Some(block), onwards).take(MOST_ADDED);
    chain.find(|&block| function[block].span != branch)
}
