//! The blocks with a weight on each edge, and the changes that placement makes to them.

use smallvec::SmallVec;

use super::likelihood::{ROUNDS, likelihood};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Flow, MachineFunction, MachineInst};
use crate::dag::MachineBlockId as Block;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::Role;
use crate::targets::gcn::machine::isa::Isa;

/// A block of up to this many instructions may be repeated in those that jump to it.
const SHORT_TAIL: usize = 2;

/// Each block ends in a jump, a conditional branch and a jump, or something that goes nowhere.
pub struct Graph<'g> {
    pub isa: Isa<'g>,
    pub code: &'g mut MachineFunction,
    /// By block, where it goes and with what share of its runs.
    edges: Vec<SmallVec<[(Block, f32); 2]>>,
    predecessors: Vec<Vec<Block>>,
    /// By block, how often it runs for each run of the function.
    runs: Vec<f32>,
}

impl<'g> Graph<'g> {
    pub fn new<'a: 'g>(fx: &'g mut FunctionContext<'a>) -> Self {
        let (code, flow) = (&fx.machine, Flow::new(&fx.machine));
        let (positions, predecessors) = (code.positions(), code.predecessors());
        let mut edges = vec![SmallVec::new(); code.block_limit()];
        let mut runs = vec![0.0; code.block_limit()];
        runs[code.layout[0].index()] = 1.0;
        for &from in &code.layout {
            let stays = |to: Block| flow.loop_of(from).is_none_or(|id| flow.is_in(id, to));
            let share = |to: Block| match code[from].successors[..] {
                [_] => 1.0,
                [x, y] if stays(x) == stays(y) => likelihood(fx, from, to),
                [_, _] if stays(to) => 1.0 - 1.0 / ROUNDS,
                [_, _] => 1.0 / ROUNDS,
                ref many => 1.0 / many.len() as f32,
            };
            let own = &mut edges[from.index()];
            own.extend(code[from].successors.iter().map(|&to| (to, share(to))));
            // Of two equally likely ways, the one that comes first now is to stay first.
            own.sort_by_key(|(to, _): &(Block, f32)| positions[to.index()]);
        }
        for block in flow.reverse_post_order() {
            if flow.loop_of(block).is_some_and(|id| flow.header(id) == block) {
                runs[block.index()] *= ROUNDS;
            }
            for &(to, share) in
                edges[block.index()].iter().filter(|it| !flow.dominates(it.0, block))
            {
                runs[to.index()] += runs[block.index()] * share;
            }
        }
        Self { isa: Isa::new(fx.env), code: &mut fx.machine, edges, predecessors, runs }
    }

    pub fn edges(&self, block: Block) -> &[(Block, f32)] {
        &self.edges[block.index()]
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    pub fn runs(&self, block: Block) -> f32 {
        self.runs[block.index()]
    }

    pub fn share(&self, from: Block, to: Block) -> f32 {
        self.edges(from).iter().filter(|edge| edge.0 == to).map(|edge| edge.1).sum()
    }

    /// How often the edge is taken.
    pub fn traffic(&self, from: Block, to: Block) -> f32 {
        self.runs(from) * self.share(from, to)
    }

    /// Where a block goes, if it ends in a jump and has no other branch.
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        let &[(only, _)] = self.edges(block) else { return None };
        self.is_jump(self.code[block].insts.last()?).then_some(only)
    }

    fn is_jump(&self, inst: &MachineInst) -> bool {
        self.isa.role(inst) == Some(Role::S_BRANCH)
    }

    /// Whether the block is a short one that returns or decides something.
    pub fn is_short_tail(&self, block: Block) -> bool {
        let insts = &self.code[block].insts;
        let is_unique = |inst: &MachineInst| self.isa.has(inst, InstructionFlags::CONVERGENT);
        (1..=SHORT_TAIL).contains(&insts.iter().filter(|inst| !self.is_jump(inst)).count())
            && self.edges(block).len() != 1
            && !insts.iter().any(is_unique)
    }

    /// Puts a copy of the block that `from` jumps to in the place of that jump.
    pub fn append_tail(&mut self, from: Block, tail: Block) {
        let is_last = self.predecessors(tail).len() == 1;
        let insts = &mut self.code[tail].insts;
        let insts = if is_last { std::mem::take(insts) } else { insts.clone() };
        self.code[from].insts.pop();
        self.code[from].insts.extend(insts);
        self.runs[tail.index()] -= self.runs(from);
        self.predecessors[tail.index()].retain(|&it| it != from);
        self.edges[from.index()] = self.edges[tail.index()].clone();
        self.code[from].successors = self.code[tail].successors.clone();
        for (to, _) in self.edges[from.index()].clone() {
            self.predecessors[to.index()].push(from);
        }
        if is_last {
            self.remove(tail);
        }
    }

    /// Sends all that goes to a block which only jumps straight to where it jumps.
    pub fn bypass(&mut self, block: Block, target: Block) {
        for from in std::mem::take(&mut self.predecessors[block.index()]) {
            let meets_other = self.share(from, target) > 0.0;
            self.code.redirect(from, block, target);
            let edges = &mut self.edges[from.index()];
            edges.iter_mut().filter(|edge| edge.0 == block).for_each(|edge| edge.0 = target);
            if !meets_other {
                self.predecessors[target.index()].push(from);
            }
        }
        self.remove(block);
    }

    fn remove(&mut self, block: Block) {
        self.code[block].insts.clear();
        self.code[block].successors.clear();
        for (to, _) in std::mem::take(&mut self.edges[block.index()]) {
            let sources = &mut self.predecessors[to.index()];
            if let Some(position) = sources.iter().rposition(|&it| it == block) {
                sources.swap_remove(position);
            }
        }
    }

    /// Drops the blocks that nothing leads to any more.
    pub fn prune_layout(&mut self) {
        let entry = self.code.layout[0];
        let predecessors = &self.predecessors;
        self.code.layout.retain(|block| *block == entry || !predecessors[block.index()].is_empty());
    }
}
