//! Which values and branches may differ between the lanes of a wave.
//!
//! Everything starts uniform, and divergence spreads from its sources in three ways: to the users
//! of a value; from a branch to the phis where its lanes meet again; and, when lanes leave a loop
//! after different numbers of rounds, to whatever reads the loop's values afterwards. Each value
//! turns divergent at most once, so the analysis ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space;
use crate::codegen::Environment;
use crate::ir::{self, BlockId, InstId, LoopId, Op, Value};
use crate::patterns::Divergence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Parameter,
    Intrinsic,
    Call,
    Atomic,
    PrivateMemory,
    StackAddress,
    Operand,
    Join,
    LoopExit,
    Irreducible,
}

/// Why a value is divergent.
struct Cause {
    reason: Reason,
    /// The operand or branch condition that made it so.
    from: Option<Value>,
    /// What [`Uniformity::source`] gives. Kept, as the way back may be as long as the function.
    source: Value,
}

/// On a target without a scalar unit, nothing counts as divergent.
#[derive(Default)]
pub struct Uniformity {
    /// Of each divergent value.
    causes: FxHashMap<Value, Cause>,
    branches: FxHashSet<BlockId>,
    /// Uniform values, each with a block outside their loop where they are not.
    escaped: FxHashSet<(InstId, BlockId)>,
}

impl Uniformity {
    pub fn new(function: &ir::Function, env: &Environment) -> Uniformity {
        if env.target.semantics().tracks_divergence() {
            Analysis::new(function, env).run()
        } else {
            Uniformity::default()
        }
    }

    pub fn is_divergent(&self, value: &Value) -> bool {
        value.as_constant().is_none() && self.causes.contains_key(value)
    }

    /// As the instructions of `block` see it, which may lie after the loop that computes it.
    pub fn is_divergent_in(&self, value: &Value, block: BlockId) -> bool {
        self.is_divergent(value)
            || value.as_inst().is_some_and(|id| self.escaped.contains(&(id, block)))
    }

    /// Whether lanes may take different ways out of `block`.
    pub fn is_divergent_branch(&self, block: BlockId) -> bool {
        self.branches.contains(&block)
    }

    /// From a divergent value back to where its divergence starts, each with why it is divergent.
    pub fn path(&self, value: &Value) -> impl Iterator<Item = (&Value, &'static str)> {
        let steps = std::iter::successors(self.causes.get_key_value(value), |(_, cause)| {
            self.causes.get_key_value(cause.from.as_ref()?)
        });
        steps.map(|(value, cause)| (value, cause.reason.words()))
    }

    /// The nearest value on that path that has more reason than a divergent operand.
    pub fn source(&self, value: &Value) -> Option<(&Value, &'static str)> {
        let source = &self.causes.get(value)?.source;
        Some((source, self.causes[source].reason.words()))
    }
}

impl Reason {
    /// The end of a sentence that starts with "as".
    fn words(self) -> &'static str {
        match self {
            Reason::Parameter => "each lane passes its own argument",
            Reason::Intrinsic => "the intrinsic gives each lane its own result",
            Reason::Call => "a call may give each lane its own result",
            Reason::Atomic => "lanes take turns at an atomic, and each sees what the last one left",
            Reason::PrivateMemory => "it may be read from a lane's private memory",
            Reason::StackAddress => "each lane's stack has flat addresses of its own",
            Reason::Operand => "it is computed from a divergent value",
            Reason::Join => "lanes reach this phi from different sides of a divergent branch",
            Reason::LoopExit => "it uses a value from a loop that lanes leave at different times",
            Reason::Irreducible => "lanes may enter a cycle of blocks at different places",
        }
    }
}

struct Analysis<'a> {
    function: &'a ir::Function,
    env: &'a Environment<'a>,
    uses: ir::Uses,
    cfg: ir::Cfg,
    post_dominators: ir::Dominators,
    loops: ir::Loops,
    /// Of each block in reverse post-order.
    positions: Vec<usize>,
    is_irreducible: bool,
    divergent_loops: FxHashSet<LoopId>,
    pending: Vec<(InstId, Reason, Option<Value>)>,
    found: Uniformity,
}

impl<'a> Analysis<'a> {
    fn new(function: &'a ir::Function, env: &'a Environment<'a>) -> Self {
        let cfg = ir::Cfg::new(function);
        let (dominators, order) = (cfg.dominators(), cfg.reverse_post_order());
        let mut positions = vec![0; function.block_capacity()];
        order.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
        let is_irreducible = order.iter().any(|&from| {
            let mut retreating = cfg
                .successors(from)
                .iter()
                .filter(|to| positions[to.index()] <= positions[from.index()]);
            retreating.any(|&to| !dominators.dominates(to, from))
        });
        Analysis {
            function,
            env,
            uses: ir::Uses::new(function),
            post_dominators: cfg.post_dominators(),
            loops: ir::Loops::new(&cfg, &dominators),
            cfg,
            positions,
            is_irreducible,
            divergent_loops: FxHashSet::default(),
            pending: Vec::new(),
            found: Uniformity::default(),
        }
    }

    fn run(mut self) -> Uniformity {
        let function = self.function;
        for (index, param) in function.params.iter().enumerate() {
            if !function.calling_conv.is_kernel() && !param.attributes.has("inreg") {
                self.mark(Value::Param(index), Reason::Parameter, None);
            }
        }
        for id in function.inst_ids() {
            if let Some(reason) = self.source(&function[id]) {
                self.mark(Value::Inst(id), reason, None);
            }
        }
        while let Some((id, reason, from)) = self.pending.pop() {
            let inst = &function[id];
            if inst.op.is_terminator() {
                if self.cfg.successors(inst.block).len() > 1
                    && self.found.branches.insert(inst.block)
                {
                    self.split_at(inst.block, from);
                }
            } else if !self.is_always_uniform(inst) {
                self.mark(Value::Inst(id), reason, from);
            }
        }
        self.found
    }

    fn mark(&mut self, value: Value, reason: Reason, from: Option<Value>) {
        if !self.found.causes.contains_key(&value) {
            let users = self.uses.of(&value).iter();
            self.pending.extend(users.map(|&user| (user, Reason::Operand, Some(value.clone()))));
            let inherited = from.as_ref().filter(|_| reason == Reason::Operand);
            let source = inherited.map_or(&value, |from| &self.found.causes[from].source).clone();
            self.found.causes.insert(value, Cause { reason, from, source });
        }
    }

    fn listed(&self, inst: &ir::Inst) -> Option<Divergence> {
        Some(self.env.set.intrinsic(inst.callee()?)?.divergence)
    }

    fn source(&self, inst: &ir::Inst) -> Option<Reason> {
        let private = self.env.module.layout.alloca_address_space;
        match &inst.op {
            Op::Load(_) => {
                let from = self.function.type_of(&inst.operands[0]).address_space()?;
                (from == private || from == space::GENERIC).then_some(Reason::PrivateMemory)
            }
            Op::Cast(ir::CastOp::AddrSpaceCast) => {
                let from = self.function.type_of(&inst.operands[0]).address_space()?;
                let differs =
                    from == private && self.env.target.has_stack_address_for_each_lane(self.env);
                differs.then_some(Reason::StackAddress)
            }
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => Some(Reason::Atomic),
            Op::Call(_) if inst.intrinsic().is_some() => {
                (self.listed(inst)? == Divergence::Source).then_some(Reason::Intrinsic)
            }
            Op::Call(_) => (!self.is_always_uniform(inst)).then_some(Reason::Call),
            _ => None,
        }
    }

    fn is_always_uniform(&self, inst: &ir::Inst) -> bool {
        match inst.call().map(|call| &call.callee) {
            // All outputs are in scalar registers.
            Some(ir::Callee::Asm(asm)) => {
                let mut outputs =
                    asm.constraints.split(',').filter_map(|code| code.strip_prefix('='));
                outputs.all(|code| code.trim_start_matches(['&', '{']).starts_with('s'))
            }
            Some(_) => self.listed(inst) == Some(Divergence::AlwaysUniform),
            None => false,
        }
    }

    /// Follows the consequences of lanes parting at the end of `block`.
    fn split_at(&mut self, block: BlockId, condition: Option<Value>) {
        let function = self.function;
        if std::mem::take(&mut self.is_irreducible) {
            self.pending
                .extend(function.inst_ids().map(|id| (id, Reason::Irreducible, condition.clone())));
        }
        let meeting = self.post_dominators.parent(block);
        let (joins, reached) = self.joins(block, meeting);
        for phi in joins.into_iter().flat_map(|join| function.phis(join)) {
            let is_defined =
                |value: &&Value| !value.as_constant().is_some_and(ir::Constant::is_undef_or_poison);
            let mut values = function[phi]
                .operands
                .iter()
                .filter(is_defined)
                .filter(|value| **value != Value::Inst(phi));
            if values.next().is_some_and(|first| values.any(|other| other != first)) {
                self.pending.push((phi, Reason::Join, condition.clone()));
            }
        }
        for id in self.loops.around(block).collect::<Vec<_>>() {
            let stays = meeting.is_some()
                && reached.iter().chain(&meeting).all(|&block| self.loops.contains(id, block));
            if !stays && self.divergent_loops.insert(id) {
                self.leave(id, &condition);
            }
        }
    }

    /// The blocks that two disjoint paths from `branch` reach, and all blocks visited in the search.
    ///
    /// Each successor passes its own label along its edges, up to `meeting`. A block that gets two
    /// labels is a join, and passes on a label of its own.
    fn joins(&self, branch: BlockId, meeting: Option<BlockId>) -> (Vec<BlockId>, Vec<BlockId>) {
        let mut labels: FxHashMap<BlockId, BlockId> = FxHashMap::default();
        let (mut joins, mut queue) = (FxHashSet::default(), BinaryHeap::new());
        // Whether lanes wait in a block with phis, other than `meeting`, that the search may yet reach.
        let mut has_open_join = false;
        let mut current = Some((branch, None));
        while let Some((block, label)) = current {
            for &next in self.cfg.successors(block) {
                let label = label.unwrap_or(next);
                let passes_on = match labels.get(&next) {
                    None => label,
                    Some(&known) if known != label && joins.insert(next) => next,
                    Some(_) => continue,
                };
                let is_new = labels.insert(next, passes_on) != Some(passes_on);
                let is_sink = self.cfg.successors(next).is_empty();
                has_open_join |=
                    is_sink && Some(next) != meeting && self.function.phis(next).next().is_some();
                if is_new && !is_sink && Some(next) != meeting && next != branch {
                    queue.push((Reverse(self.positions[next.index()]), next));
                }
            }
            current = queue.pop().map(|(_, block)| (block, Some(labels[&block])));
            // With one group of lanes left on its way, it can meet others only at the end.
            if let Some((_, last)) = current.filter(|_| queue.is_empty() && !has_open_join) {
                joins.extend(meeting.filter(|meeting| {
                    labels.get(meeting).is_some_and(|&label| Some(label) != last)
                }));
                break;
            }
        }
        let mut joins: Vec<BlockId> = joins.into_iter().collect();
        joins.sort();
        (joins, labels.into_keys().collect())
    }

    /// Lanes leave the loop at different times, each with the values of its own last round.
    fn leave(&mut self, id: LoopId, condition: &Option<Value>) {
        let function = self.function;
        for &inside in self.loops[id].blocks.iter().flat_map(|&block| &function[block].insts) {
            for &user in self.uses.of(&Value::Inst(inside)) {
                if !self.loops.contains(id, function[user].block) {
                    self.found.escaped.insert((inside, function[user].block));
                    self.pending.push((user, Reason::LoopExit, condition.clone()));
                }
            }
        }
    }
}
