//! Gives a loop with many exits a single one.
//!
//! The structurizer carries, for each exit, a mask and the values that leave by it through all the
//! code after that exit, which grows with the square of their number. Here the exits meet in one
//! block instead. A phi says which was taken, and values that leave by different exits share a phi.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Pass, Uniformity};
use crate::codegen::guard::consider;
use crate::codegen::require;
use crate::dag::Rule;
use crate::ir::{BlockId, Cfg, Constant, Function, InstId, IntPredicate, Loops, Op, Type, Value};

/// Up to this many blocks to leave for, a mask for each is cheaper than a number and its tests.
const FEW_DESTINATIONS: usize = 6;

pub const MERGE_LOOP_EXITS: Pass = Pass {
    rule: Rule::new(
        "merge-loop-exits",
        "Lanes that leave a loop wait for the rest, and one number says where each is going \
         with less work than a mask for every exit.",
    )
    .formula("(br c, exit7) -> (br c, exits), then (br (icmp ult (phi 7), …))")
    .llvm("UnifyLoopExits")
    .optional(),
    run: |function, env| {
        let mut has_changed = false;
        while let Some((inside, exits)) = loop_with_many_exits(function) {
            let uniformity = Uniformity::new(function, env);
            let diverges =
                function.layout.iter().any(|&block| uniformity.is_divergent_branch(block));
            let branch = function.terminator(exits[0].0);
            let guard = || require!(diverges, "the function [has a|has no] divergent branch");
            if consider(function, branch, guard).is_none() {
                break;
            }
            merge(function, &inside, &exits);
            has_changed = true;
        }
        Ok(has_changed)
    },
};

/// From a block in the loop to one outside. After switches are lowered, a block has one at most.
type Exit = (BlockId, BlockId);

/// The blocks and the exits of such a loop, an inner one before those around it.
fn loop_with_many_exits(function: &Function) -> Option<(FxHashSet<BlockId>, Vec<Exit>)> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &cfg.dominators());
    let mut exits: IndexMap<_, Vec<Exit>> = IndexMap::new();
    for &from in &function.layout {
        for &to in cfg.successors(from) {
            for left in loops.around(from).take_while(|&around| !loops.contains(around, to)) {
                exits.entry(left).or_default().push((from, to));
            }
        }
    }
    let destinations =
        |exits: &[Exit]| exits.iter().map(|&(_, to)| to).collect::<FxHashSet<_>>().len();
    let crowded = exits.into_iter().filter(|(_, exits)| destinations(exits) > FEW_DESTINATIONS);
    let (id, exits) = crowded.max_by_key(|&(id, _)| loops.around(loops[id].header).count())?;
    let inside = function.layout.iter().copied().filter(|&block| loops.contains(id, block));
    Some((inside.collect(), exits))
}

fn merge(function: &mut Function, inside: &FxHashSet<BlockId>, exits: &[Exit]) {
    let span = function[function.terminator(exits[0].0)].span;
    // A block on each exit gives what the destination's phis take from there a place outside the loop.
    let mut landings = Vec::new();
    for &(from, to) in exits {
        let landing = new_block(function, "exit", from);
        function.append(landing, Op::Br(to), Type::Void, Vec::new(), span);
        function.rename_predecessor(to, from, landing);
        redirect(function, from, to, landing);
        landings.push(landing);
    }
    let leaving = leaving_values(function, inside, &landings);

    let hub = new_block(function, "exits", exits[0].0);
    let sources = || exits.iter().map(|&(from, _)| from);
    let taken = function.append(hub, Op::Phi(Vec::new()), Type::I32, Vec::new(), span);
    function.set_incoming(taken, (0..).map(|number| Value::int(Type::I32, number)).zip(sources()));
    let mut phis: Vec<InstId> = Vec::new();
    for (value, Leaving { exits, uses }) in leaving {
        let ty = function[value].ty.clone();
        let is_vacant = |phi: &InstId| {
            let incoming = &function[*phi].operands;
            function[*phi].ty == ty && exits.iter().all(|&exit| incoming[exit].as_inst().is_none())
        };
        let phi = phis.iter().copied().find(is_vacant).unwrap_or_else(|| {
            let phi = function.append(hub, Op::Phi(Vec::new()), ty.clone(), Vec::new(), span);
            function.set_incoming(
                phi,
                sources().map(|from| (Constant::poison(ty.clone()).into(), from)),
            );
            phis.push(phi);
            phi
        });
        exits.iter().for_each(|&exit| function[phi].operands[exit] = Value::Inst(value));
        uses.iter().for_each(|&(user, index)| function[user].operands[index] = Value::Inst(phi));
    }
    for (from, &landing) in sources().zip(&landings) {
        redirect(function, from, landing, hub);
    }
    dispatch(function, hub, taken, 0, &landings);
}

/// A value of the loop that is used after it.
#[derive(Default)]
struct Leaving {
    /// Those after which it is needed, by their position.
    exits: Vec<usize>,
    /// Each user, with the position of its operand.
    uses: Vec<(InstId, usize)>,
}

fn leaving_values(
    function: &Function,
    inside: &FxHashSet<BlockId>,
    landings: &[BlockId],
) -> IndexMap<InstId, Leaving> {
    let mut leaving: IndexMap<InstId, Leaving> = IndexMap::new();
    for user in function.inst_ids().filter(|&id| !inside.contains(&function[id].block)) {
        for (index, operand) in function[user].operands.iter().enumerate() {
            if let Some(value) =
                operand.as_inst().filter(|&id| inside.contains(&function[id].block))
            {
                leaving.entry(value).or_default().uses.push((user, index));
            }
        }
    }
    let cfg = Cfg::new(function);
    for Leaving { exits, uses } in leaving.values_mut() {
        let place = |&(user, index): &(InstId, usize)| match &function[user].op {
            Op::Phi(sources) => sources[index],
            _ => function[user].block,
        };
        let (mut waiting, mut needing) =
            (uses.iter().map(place).collect::<Vec<_>>(), FxHashSet::default());
        while let Some(block) = waiting.pop() {
            if !inside.contains(&block) && needing.insert(block) {
                waiting.extend(cfg.predecessors(block));
            }
        }
        exits.extend((0..landings.len()).filter(|&exit| needing.contains(&landings[exit])));
    }
    leaving
}

/// Ends `block` with a binary search for the landing that `taken` numbers, counting from `first`.
fn dispatch(
    function: &mut Function,
    block: BlockId,
    taken: InstId,
    first: usize,
    landings: &[BlockId],
) {
    let (span, half) = (function[taken].span, landings.len() / 2);
    let sides =
        [(first, &landings[..half]), (first + half, &landings[half..])].map(|(first, landings)| {
            if let &[only] = landings {
                return only;
            }
            let side = new_block(function, "exits", block);
            dispatch(function, side, taken, first, landings);
            side
        });
    let operands = vec![Value::Inst(taken), Value::int(Type::I32, (first + half) as i64)];
    let is_low = function.append(block, Op::ICmp(IntPredicate::Ult), Type::I1, operands, span);
    function.append(block, Op::CondBr(sides), Type::Void, vec![Value::Inst(is_low)], span);
}

/// A block at the end of the function, with the place in the source of the block `like`.
fn new_block(function: &mut Function, name: &str, like: BlockId) -> BlockId {
    let name = format!("{name}.{}", function.block_capacity());
    let block = function.add_block(name.into(), function[like].span);
    function.layout.push(block);
    block
}

fn redirect(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    let branch = function.terminator(block);
    function[branch].op.blocks_mut().iter_mut().filter(|to| **to == old).for_each(|to| *to = new);
}
