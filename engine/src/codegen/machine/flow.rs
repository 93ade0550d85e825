//! Dominators and loops of machine blocks, and what may move between them.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::{AccessFlags, MachineBlockId, Register, VReg};
use crate::ir::{BlockId, Cfg, Dominators, LoopId, Loops};
use crate::patterns::{InstructionFlags, PatternSet};

/// The IR's analyses need only numbered blocks, so they are run on the machine blocks' numbers.
pub struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    frequencies: OnceCell<FxHashMap<BlockId, f64>>,
}

fn numbered(block: MachineBlockId) -> BlockId {
    BlockId::new(block.index())
}

fn machine(block: BlockId) -> MachineBlockId {
    MachineBlockId::new(block.index())
}

impl Flow {
    pub fn new(code: &MachineFunction) -> Self {
        let edges = code.layout.iter().flat_map(|&from| {
            code[from].successors.iter().map(move |&to| (numbered(from), numbered(to)))
        });
        let cfg = Cfg::from_edges(numbered(code.layout[0]), code.block_limit(), edges);
        let dominators = cfg.dominators();
        let loops = Loops::new(&cfg, &dominators);
        Self { cfg, dominators, loops, frequencies: OnceCell::new() }
    }

    /// The reachable blocks, each directly followed by all those that it dominates.
    pub fn dominance_order(&self) -> Vec<MachineBlockId> {
        let mut pending = vec![self.cfg.reverse_post_order()[0]];
        let mut order = Vec::new();
        while let Some(block) = pending.pop() {
            order.push(machine(block));
            pending.extend(self.dominators.children(block).iter().rev());
        }
        order
    }

    pub fn reverse_post_order(&self) -> impl Iterator<Item = MachineBlockId> {
        self.cfg.reverse_post_order().iter().copied().map(machine)
    }

    pub fn dominates(&self, above: MachineBlockId, below: MachineBlockId) -> bool {
        self.dominators.dominates(numbered(above), numbered(below))
    }

    /// The block from which each of two others is only one `if` away, if neither leads to the other
    /// for sure and no loop lies between.
    pub fn branch_to_both(
        &self,
        one: MachineBlockId,
        other: MachineBlockId,
    ) -> Option<MachineBlockId> {
        /// Past this many blocks, a value would be kept alive for too long.
        const FARTHEST: usize = 8;
        let above =
            |block| std::iter::successors(Some(numbered(block)), |&it| self.dominators.parent(it));
        let common = above(other).take(FARTHEST).find(|&it| self.dominates(machine(it), one))?;
        let is_guarded = |&block: &BlockId| {
            let is_arm = |from| {
                self.cfg.successors(from).len() > 1
                    && self.loop_of(machine(from)) == self.loop_of(machine(block))
            };
            matches!(self.cfg.predecessors(block), &[from] if is_arm(from))
        };
        let is_near = |block| {
            let way: Vec<BlockId> =
                above(block).take_while(|&it| it != common).take(FARTHEST).collect();
            (1..FARTHEST).contains(&way.len())
                && way.iter().copied().filter(is_guarded).count() <= 1
                && self.loop_of(block) == self.loop_of(machine(common))
        };
        (is_near(one) && is_near(other)).then(|| machine(common))
    }

    /// The last block before both, if a path leads from one to the other, neither is sure to come
    /// first, and it runs no more often than they do together.
    pub fn before_both(
        &self,
        one: MachineBlockId,
        other: MachineBlockId,
    ) -> Option<MachineBlockId> {
        let above = std::iter::successors(Some(numbered(other)), |&it| self.dominators.parent(it));
        let common = above.map(machine).find(|&it| self.dominates(it, one))?;
        let runs = |block: MachineBlockId| {
            self.frequencies.get_or_init(|| self.estimate_frequencies())[&numbered(block)]
        };
        let is_between =
            common != one && common != other && runs(common) <= (runs(one) + runs(other)) * 1.001;
        (is_between && (self.may_reach(one, other) || self.may_reach(other, one))).then_some(common)
    }

    /// How often each block runs, if branches go either way alike and loops go round 32 times.
    fn estimate_frequencies(&self) -> FxHashMap<BlockId, f64> {
        const ROUNDS: f64 = 32.0;
        let order = self.cfg.reverse_post_order();
        let mut frequencies: FxHashMap<BlockId, f64> = order.iter().map(|&it| (it, 0.0)).collect();
        frequencies.insert(order[0], 1.0);
        for &block in order {
            let own = self.loops.around(block).next();
            let is_header = own.is_some_and(|id| self.loops[id].header == block);
            let runs = frequencies[&block] * if is_header { ROUNDS } else { 1.0 };
            frequencies.insert(block, runs);
            let weight = |to: BlockId| {
                if own.is_none_or(|id| self.loops.contains(id, to)) { ROUNDS - 1.0 } else { 1.0 }
            };
            let successors = self.cfg.successors(block);
            let total: f64 = successors.iter().map(|&to| weight(to)).sum();
            for &to in successors.iter().filter(|&&to| !self.dominators.dominates(to, block)) {
                *frequencies.entry(to).or_default() += runs * (weight(to) / total);
            }
        }
        frequencies
    }

    /// It gives up, and says yes, after a few blocks.
    fn may_reach(&self, from: MachineBlockId, to: MachineBlockId) -> bool {
        const MAX_VISITED: usize = 32;
        let (mut seen, mut next) = (vec![numbered(from)], 0);
        while let Some(&block) = seen.get(next) {
            if block == numbered(to) || next == MAX_VISITED {
                return true;
            }
            for successor in self.cfg.successors(block) {
                if !seen.contains(successor) {
                    seen.push(*successor);
                }
            }
            next += 1;
        }
        false
    }

    /// The innermost loop around `block`.
    pub fn loop_of(&self, block: MachineBlockId) -> Option<LoopId> {
        self.loops.around(numbered(block)).next()
    }

    /// The loops around `block`, the innermost first.
    pub fn around(&self, block: MachineBlockId) -> impl Iterator<Item = LoopId> {
        self.loops.around(numbered(block))
    }

    pub fn loop_depth(&self, block: MachineBlockId) -> usize {
        self.loops.around(numbered(block)).count()
    }

    pub fn is_in(&self, id: LoopId, block: MachineBlockId) -> bool {
        self.loops.contains(id, numbered(block))
    }

    pub fn header(&self, id: LoopId) -> MachineBlockId {
        machine(self.loops[id].header)
    }

    /// The last block that every path into the loop passes.
    pub fn before_loop(&self, id: LoopId) -> Option<MachineBlockId> {
        self.dominators.parent(self.loops[id].header).map(machine)
    }
}

impl MachineInst {
    pub fn virtual_defs(&self) -> impl Iterator<Item = VReg> {
        self.defs().iter().filter_map(Operand::vreg)
    }

    pub fn virtual_inputs(&self) -> impl Iterator<Item = VReg> {
        self.inputs().iter().filter_map(Operand::vreg)
    }

    /// Whether all that it does is to write virtual registers.
    pub fn only_defines(&self, set: &PatternSet) -> bool {
        use InstructionFlags as Is;
        let effects = Is::MAY_STORE | Is::SIDE_EFFECTS | Is::TERMINATOR | Is::CALL;
        !self.has(set, effects)
            && self.def_count > 0
            && self.virtual_defs().count() == self.def_count
            && self.memory.as_ref().is_none_or(|access| access.is_simple())
    }

    /// Whether it gives the same results wherever its inputs are available.
    pub fn is_movable(&self, set: &PatternSet) -> bool {
        let MachineOp::Instruction(id) = self.op else { return false };
        let is_physical = |operand: &Operand| {
            operand.register().is_some_and(|register| !matches!(register, Register::Virtual(_)))
        };
        let reads_constant_memory = self
            .memory
            .as_ref()
            .is_some_and(|access| access.flags.contains(AccessFlags::INVARIANT));
        self.only_defines(set)
            && !self.has(set, InstructionFlags::CONVERGENT)
            && (reads_constant_memory || !self.has(set, InstructionFlags::MAY_LOAD))
            && set[id].implicit_defs.is_empty()
            && set[id].implicit_uses.is_empty()
            && !self.inputs().iter().any(is_physical)
    }

    /// Puts `new(register)` in the place of each virtual register.
    pub fn rename(&mut self, mut new: impl FnMut(VReg) -> VReg) {
        for operand in &mut self.operands {
            if let Operand::Register(Register::Virtual(vreg), _) = operand {
                *vreg = new(*vreg);
            }
        }
    }
}
