//! Lines the blocks up, greedily.
//!
//! A *run* is a row of blocks that stays together. At first each block is one. The runs of a loop
//! are joined before those around it, so an inner loop moves as a whole. Each step appends the run
//! that the last block most often goes to, unless a block that is still to come goes there nearly
//! as often. Every step places a run, so this ends.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::codegen::machine::Flow;
use crate::codegen::{guard, require};
use crate::dag::MachineBlockId as Block;
use crate::ir::LoopId;

/// An edge gets the fall-through only if it is taken this many times as often as any rival.
const CLEARLY: f32 = 4.0;

/// A block with more ways in is not asked about each; it simply waits for them all.
const MOST_RIVALS: usize = 64;

pub fn order(graph: &mut Graph) -> Vec<Block> {
    let (flow, limit) = (Flow::new(graph.code), graph.code.block_limit());
    let mut members: FxHashMap<Option<LoopId>, Vec<Block>> = FxHashMap::default();
    for &block in &graph.code.layout {
        members.entry(flow.loop_of(block)).or_default().push(block);
        // Its header stands for a loop in the loop around it.
        if let Some(id) = flow.loop_of(block).filter(|&id| flow.header(id) == block) {
            members.entry(flow.around(block).find(|&it| it != id)).or_default().push(block);
        }
    }
    let mut loops: Vec<LoopId> = members.keys().flatten().copied().collect();
    loops.sort_by_key(|&id| (std::cmp::Reverse(flow.loop_depth(flow.header(id))), flow.header(id)));
    let mut placer = Placer {
        planned: triangles_in_a_row(graph, &flow),
        runs: (0..limit).map(|index| vec![Block::new(index)]).collect(),
        run_of: (0..limit).map(Block::new).collect(),
        has_copy: vec![false; limit],
        waiting: FxHashMap::default(),
        ready: BinaryHeap::new(),
        line: Vec::new(),
        flow: &flow,
        graph,
    };
    for id in loops {
        placer.join(flow.header(id), &members[&Some(id)], Some(id));
    }
    let entry = placer.graph.code.layout[0];
    placer.join(entry, &members[&None], None);
    std::mem::take(&mut placer.runs[entry.index()])
}

/// Where short `if`s follow each other, the way past all of them is kept straight, and each body
/// gets its own copy of what follows it.
fn triangles_in_a_row(graph: &Graph, flow: &Flow) -> FxHashMap<Block, Block> {
    let join_of = |block: Block| {
        let &[_, (join, share)] = graph.edges(block) else { return None };
        let sources = graph.predecessors(join);
        let is_triangle = (2..=MOST_RIVALS).contains(&sources.len())
            && flow.dominates(block, join)
            && sources.iter().all(|&from| from == block || graph.jump_target(from).is_some());
        (is_triangle && share >= 0.5 && may_repeat(graph, flow, join)).then_some(join)
    };
    let mut planned = FxHashMap::default();
    for &first in &graph.code.layout {
        if let Some(second) = join_of(first)
            && let Some(third) = join_of(second)
        {
            planned.extend([(first, second), (second, third)]);
        }
    }
    planned
}

/// A second copy of a header would give its loop two ways in.
fn may_repeat(graph: &Graph, flow: &Flow, block: Block) -> bool {
    graph.is_short_tail(block)
        && graph.predecessors(block).len() <= MOST_RIVALS
        && flow.loop_of(block).is_none_or(|id| flow.header(id) != block)
}

struct Placer<'p, 'g> {
    graph: &'p mut Graph<'g>,
    flow: &'p Flow,
    planned: FxHashMap<Block, Block>,
    /// Each run, under the block that stands for it.
    runs: Vec<Vec<Block>>,
    run_of: Vec<Block>,
    /// Whether a block has taken a copy of the one that it jumped to.
    has_copy: Vec<bool>,
    /// The runs that are still to be placed in this loop, with how many edges lead there from others.
    waiting: FxHashMap<Block, usize>,
    /// Those that wait for none, the busiest and then the earliest first.
    ready: BinaryHeap<(u32, std::cmp::Reverse<usize>, Block)>,
    line: Vec<Block>,
}

impl Placer<'_, '_> {
    /// Makes one run of `members`, under `first`.
    fn join(&mut self, first: Block, members: &[Block], around: Option<LoopId>) {
        self.waiting = members.iter().map(|&run| (run, 0)).collect();
        for block in
            members.iter().flat_map(|run| self.runs[run.index()].clone()).collect::<Vec<_>>()
        {
            self.count_edges(block);
        }
        let lifted = around.map(|_| self.blocks_before_header(first)).unwrap_or_default();
        lifted.into_iter().rev().chain([first]).for_each(|run| self.append(run));
        let mut rest = members.iter().copied();
        while let Some(next) = self
            .successor(self.line[self.line.len() - 1])
            .or_else(|| self.busiest_ready())
            .or_else(|| rest.find(|run| self.waiting.contains_key(run)))
        {
            self.append(next);
        }
        self.line.iter().for_each(|block| self.run_of[block.index()] = first);
        self.runs[first.index()] = std::mem::take(&mut self.line);
    }

    /// The runs of this loop that `block` leads to, other than its own.
    fn targets(&self, block: Block) -> Vec<Block> {
        let runs = self.graph.edges(block).iter().map(|edge| self.run_of[edge.0.index()]);
        runs.filter(|run| *run != self.run_of[block.index()] && self.waiting.contains_key(run))
            .collect()
    }

    fn count_edges(&mut self, block: Block) {
        for run in self.targets(block) {
            self.waiting.entry(run).and_modify(|count| *count += 1);
        }
    }

    fn is_unplaced(&self, block: Block) -> bool {
        self.waiting.contains_key(&self.run_of[block.index()])
    }

    fn append(&mut self, run: Block) {
        self.waiting.remove(&run);
        for block in std::mem::take(&mut self.runs[run.index()]) {
            self.line.push(block);
            for target in self.targets(block) {
                let count = self.waiting.entry(target).or_default();
                *count = count.saturating_sub(1);
                if *count == 0 {
                    // Positive floats are ordered as their bits are.
                    let runs = self.graph.runs(target).max(0.0).to_bits();
                    self.ready.push((runs, std::cmp::Reverse(self.line.len()), target));
                }
            }
        }
    }

    fn busiest_ready(&mut self) -> Option<Block> {
        let mut runs = std::iter::from_fn(|| self.ready.pop()).map(|(.., run)| run);
        runs.find(|run| self.waiting.contains_key(run))
    }

    /// The end of a loop's body goes before its header where that saves jumps, the last block first.
    fn blocks_before_header(&self, header: Block) -> Vec<Block> {
        let (graph, mut lifted) = (&*self.graph, Vec::new());
        let busiest_into = |to: Block, is_inside: bool| {
            let sources =
                graph.predecessors(to).iter().filter(|&&it| self.is_unplaced(it) == is_inside);
            sources.map(|&from| graph.traffic(from, to)).fold(0.0, f32::max)
        };
        loop {
            let top = lifted.last().copied().unwrap_or(header);
            let entering = busiest_into(top, false);
            let gain = |block: Block| {
                let onwards = graph.traffic(block, top);
                let elsewhere = graph.runs(block) - onwards;
                onwards - elsewhere - entering - busiest_into(block, true)
            };
            // The body of an `if` stays behind its test.
            let is_body = |block: Block| matches!(graph.predecessors(block), &[test] if graph.share(test, top) > 0.0);
            let is_free = |&block: &Block| {
                let is_alone =
                    self.waiting.contains_key(&block) && self.runs[block.index()] == [block];
                is_alone && block != header && !lifted.contains(&block) && !is_body(block)
            };
            let candidates = graph.predecessors(top).iter().copied().filter(is_free);
            let gains = candidates.map(|block| (gain(block), block)).filter(|it| it.0 > 0.0);
            match gains.max_by(|x, y| x.0.total_cmp(&y.0)) {
                Some((_, block)) if lifted.len() < MOST_RIVALS => lifted.push(block),
                _ => return lifted,
            }
        }
    }

    /// The run that `last` should fall into. Its other ways in may get a copy of it instead.
    fn successor(&mut self, last: Block) -> Option<Block> {
        let graph = &*self.graph;
        let starts_run =
            |to: Block| self.is_unplaced(to) && self.runs[self.run_of[to.index()].index()][0] == to;
        let mut ways: Vec<(Block, f32)> = graph.edges(last).to_vec();
        ways.retain(|way| starts_run(way.0));
        ways.sort_by(|x, y| y.1.total_cmp(&x.1));
        let free = ways.iter().find(|way| !self.has_rival(last, way.0));
        let likelier = ways.iter().filter(|way| free.is_none_or(|free| way.1 > free.1));
        let repeated = likelier.map(|way| way.0).find(|&to| self.can_repeat(last, to));
        let planned = self.planned.get(&last).copied().filter(|&to| starts_run(to));
        let next = planned.or(repeated).or(free.map(|way| way.0))?;
        let origin = graph.code[next].insts.first().map(|inst| inst.origin).unwrap_or_default();
        let repeats = guard::consider_machine(origin, || {
            require!(
                planned.is_some() || self.can_repeat(last, next),
                "the block is [short, and others jump to it|long, or no other jump to it would be saved]"
            )
        });
        if repeats.is_some() {
            self.repeat(last, next);
        }
        Some(self.run_of[next.index()])
    }

    fn has_rival(&self, last: Block, next: Block) -> bool {
        let (graph, run) = (&*self.graph, self.run_of[next.index()]);
        let is_rival = |&from: &Block| {
            let own = self.run_of[from.index()];
            self.is_unplaced(from)
                && own != run
                && self.runs[own.index()].last() == Some(&from)
                && !self.has_copy[from.index()]
                && CLEARLY * graph.traffic(from, next) >= graph.traffic(last, next)
        };
        let sources = graph.predecessors(next);
        self.waiting[&run] > 0 && (sources.len() > MOST_RIVALS || sources.iter().any(is_rival))
    }

    /// A block that returns is worth one copy. One that branches must free all its other ways in.
    fn can_repeat(&self, last: Block, next: Block) -> bool {
        let graph = &*self.graph;
        if !may_repeat(graph, self.flow, next) {
            return false;
        }
        let jumps = |from: &Block| graph.jump_target(*from).is_some();
        let mut others = graph.predecessors(next).iter().copied().filter(|&from| from != last);
        if graph.edges(next).is_empty() {
            return others.any(|from| jumps(&from));
        }
        let unplaced: Vec<Block> = others.filter(|&from| self.is_unplaced(from)).collect();
        matches!(&unplaced[..], [only] if jumps(only))
    }

    fn repeat(&mut self, last: Block, next: Block) {
        for from in self.graph.predecessors(next).to_vec() {
            let is_beside = self.flow.loop_of(from) == self.flow.loop_of(next);
            if from != last && is_beside && self.graph.jump_target(from) == Some(next) {
                self.graph.append_tail(from, next);
                self.has_copy[from.index()] = true;
                if self.is_unplaced(from) {
                    self.count_edges(from);
                }
            }
        }
    }
}
