//! Passes over loops.

mod counters;
mod formulas;

use super::Pass;
use super::effects::is_speculatable;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{BlockId, Cfg, Function, LoopId, Loops, Op, Type};

pub use counters::REDUCE_LOOP_STRENGTH;

pub const ADD_PREHEADERS: Pass = Pass {
    rule: Rule::new(
        "loop-simplify",
        "A loop gets a block of its own before it, for work that is needed only if it runs.",
    )
    .formula("br c, loop, other -> br c, preheader, other")
    .llvm("LoopSimplify")
    .optional(),
    run: |function, _| Ok(function.layout.len() > 1 && add_preheaders(function)),
};

pub const HOIST_INVARIANTS: Pass = Pass {
    rule: Rule::new(
        "licm",
        "Its operands do not change in the loop, so it is computed once, before it.",
    )
    .formula("loop { x = op a, b } -> x = op a, b, then the loop")
    .llvm("LICM")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 1 && hoist_invariants(function, env)),
};

/// The only block outside a loop that leads into it.
fn way_in(cfg: &Cfg, loops: &Loops, id: LoopId) -> Option<BlockId> {
    let sources = cfg.predecessors(loops[id].header).iter();
    let mut outside = sources.copied().filter(|&from| !loops.contains(id, from));
    let only = outside.next().filter(|_| outside.next().is_none());
    require!(only, "the loop at {} has [one way|several ways] in", loops[id].header)
}

fn add_preheaders(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &cfg.dominators());
    let mut added = vec![Vec::new(); function.block_capacity()];
    for id in loops.ids() {
        let header = loops[id].header;
        let from = guard::screen(function, function.terminator(header), || {
            let from = way_in(&cfg, &loops, id)?;
            let branch = &function[function.terminator(from)];
            require!(
                matches!(branch.op, Op::CondBr([yes, no]) if yes != no),
                "block {}, before the loop, [ends|does not end] in a two-way branch",
                from
            )?;
            Some(from)
        });
        let Some(from) = from else { continue };
        let branch = function.terminator(from);
        let name = format!("preheader.{}", function.block_capacity());
        let preheader = function.add_block(name.into(), function[header].span);
        function.insert_inst(preheader, 0, function[branch].derive(Op::Br(header), Type::Void, []));
        let edges = function[branch].op.blocks_mut().iter_mut();
        edges.filter(|to| **to == header).for_each(|to| *to = preheader);
        function.rename_predecessor(header, from, preheader);
        added[from.index()].push(preheader);
    }
    let with_added = |&block: &BlockId| [block].into_iter().chain(added[block.index()].clone());
    function.layout = function.layout.iter().flat_map(with_added).collect();
    added.iter().any(|blocks| !blocks.is_empty())
}

fn hoist_invariants(function: &mut Function, env: &Environment) -> bool {
    let cfg = Cfg::new(function);
    let (loops, mut changed) = (Loops::new(&cfg, &cfg.dominators()), false);
    for id in loops.ids() {
        let branch = function.terminator(loops[id].header);
        let before = guard::screen(function, branch, || way_in(&cfg, &loops, id));
        let Some(before) = before else { continue };
        for &block in
            loops[id].blocks.iter().filter(|&&block| loops.around(block).next() == Some(id))
        {
            let mut insts = std::mem::take(&mut function[block].insts);
            insts.retain(|&inst| {
                let moves = !function[inst].is_phi() && !function[inst].op.is_terminator()
                    && guard::consider(function, inst, || {
                        let mut sources =
                            function[inst].operands.iter().filter_map(|it| function.definition(it));
                        let is_fixed = sources.all(|source| !loops.contains(id, source.block));
                        require!(is_fixed, "[no|an] operand of {} is computed in the loop", inst)?;
                        let is_safe = is_speculatable(&function[inst], env);
                        require!(is_safe, "{} [is safe to run early|uses memory, may trap, or depends on where it stands]", inst)
                    })
                    .is_some();
                if moves {
                    function.append_before_terminator(before, inst);
                }
                changed |= moves;
                !moves
            });
            function[block].insts = insts;
        }
    }
    changed
}
