//! Gives each cycle of blocks a single entry, so that it is a loop.
//!
//! All edges to the cycle's entries go to one new header instead, and bring the number of the entry
//! that they were meant for. Whatever dominates one entry dominates them all, as each reaches the
//! others, so only their phis need new values. A cycle that is left inside is smaller by the
//! header's edges, which is why repeating this ends.

use crate::ir::{BlockId, Cfg, Constant, Function, IntPredicate, Op, Type, Value};
use crate::source::graph;

pub(super) fn give_cycles_one_entry(function: &mut Function) {
    loop {
        let cycles = edges_to_entries(function);
        if cycles.is_empty() {
            return;
        }
        cycles.iter().for_each(|edges| add_header(function, edges));
    }
}

/// For each cycle with several entries, the edges to those, apart from the ones that close a loop.
/// Such cycles are the ones that are left once the edges that close loops are taken away.
fn edges_to_entries(function: &Function) -> Vec<Vec<(BlockId, BlockId)>> {
    let cfg = Cfg::new(function);
    let (dominators, order) = (cfg.dominators(), cfg.reverse_post_order());
    let edges_into = |&to: &BlockId| {
        let (sources, dominators) = (cfg.predecessors(to).iter(), &dominators);
        sources.filter(move |&&from| !dominators.dominates(to, from)).map(move |&from| (from, to))
    };
    let edges = order.iter().flat_map(edges_into);
    let cycles = graph::cycles(edges.map(|(from, to)| (from.index(), to.index())));
    let mut cycle_of = vec![None; function.block_capacity()];
    for (number, blocks) in cycles.iter().enumerate() {
        blocks.iter().for_each(|&block| cycle_of[block] = Some(number));
    }
    let mut found = vec![Vec::new(); cycles.len()];
    for block in order {
        let Some(cycle) = cycle_of[block.index()] else { continue };
        if edges_into(block).any(|(from, _)| cycle_of[from.index()] != Some(cycle)) {
            found[cycle].extend(edges_into(block));
        }
    }
    found
}

/// `edges` are grouped by the entry that they lead to.
fn add_header(function: &mut Function, edges: &[(BlockId, BlockId)]) {
    let span = function[edges[0].1].span;
    let new_block = |function: &mut Function, name: &str| {
        let block = function.add_block(name.into(), span);
        function.layout.push(block);
        block
    };
    let number = |entry: BlockId| Value::int(Type::I32, entry.index() as i64);
    let header = new_block(function, "cycle");
    let mut ways = Vec::new();
    for &(from, to) in edges {
        let (way, last) = (new_block(function, "enter"), function.terminator(from));
        function.append(way, Op::Br(header), Type::Void, Vec::new(), span);
        function[last].op.blocks_mut().iter_mut().filter(|it| **it == to).for_each(|it| *it = way);
        function.rename_predecessor(to, from, way);
        ways.push((way, to));
    }
    let wanted = function.append(header, Op::Phi(Vec::new()), Type::I32, Vec::new(), span);
    function.set_incoming(wanted, ways.iter().map(|&(way, to)| (number(to), way)));

    let mut entries: Vec<BlockId> = edges.iter().map(|&(_, to)| to).collect();
    entries.dedup();
    let tests: Vec<BlockId> =
        entries[1..].iter().map(|_| new_block(function, "dispatch")).collect();
    for (index, &entry) in entries.iter().enumerate() {
        for phi in function.phis(entry).collect::<Vec<_>>() {
            let (ty, mut incoming) = (function[phi].ty.clone(), function.incoming(phi));
            let brought = ways.iter().map(|&(way, _)| {
                let own = incoming.iter().find(|(_, from)| *from == way);
                own.cloned().unwrap_or_else(|| (Constant::poison(ty.clone()).into(), way))
            });
            let carried =
                function.append(header, Op::Phi(Vec::new()), ty.clone(), Vec::new(), span);
            function.set_incoming(carried, brought);
            incoming.retain(|&(_, from)| !ways.contains(&(from, entry)));
            incoming.push((Value::Inst(carried), tests[index.min(tests.len() - 1)]));
            function.set_incoming(phi, incoming);
        }
    }
    function.append(header, Op::Br(tests[0]), Type::Void, Vec::new(), span);
    for (index, &test) in tests.iter().enumerate() {
        let operands = vec![Value::Inst(wanted), number(entries[index])];
        let is_wanted = function.append(test, Op::ICmp(IntPredicate::Eq), Type::I1, operands, span);
        let targets = [entries[index], tests.get(index + 1).copied().unwrap_or(entries[index + 1])];
        function.append(test, Op::CondBr(targets), Type::Void, vec![Value::Inst(is_wanted)], span);
    }
}
