//! Turns any control flow into nested `if`s and `do … while` loops.
//!
//! The blocks are laid in one line: each after its dominator, with all that it dominates right
//! behind it, and a loop's blocks before the loop's exits. A thread then passes *every* block, but
//! runs only those that it is waiting for. So a branch merely records where the thread wants to go
//! and what it brings for the phis there, and a block that not all threads wait for is put under
//! an `if`. Where the `if` ends, phis merge those records. A loop repeats while a thread waits for
//! its header.
//!
//! A divergent branch is then either an `if` without `else`, whose false edge goes to the end of
//! the guarded code, or the only latch of a loop. An `else` is a second `if`. Every value that leaves a loop goes through a phi.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::irreducible::give_cycles_one_entry;
use super::{Pass, Uniformity};
use crate::dag::Rule;
use crate::ir::{
    Attachments, BinaryOp, BlockId, Cfg, Constant, Flags, Function, Inst, InstId, LoopId, Loops,
    Metadata, Op, Replacements, Type, Value,
};
use crate::source::{Diagnostic, Span};

const RULE: Rule = Rule::new(
    "structurize",
    "Lanes that part ways must meet again, so branches are rewritten as nested ifs and loops.",
)
.formula("any branches -> nested ifs and loops")
.llvm("StructurizeCFG");

/// Each level keeps a mask alive through all those inside it.
const MAX_NESTING: usize = 2000;

/// Marks a uniform branch whose condition the DAG builder must not invert. LLVM inverts the
/// condition of an edge to the next block *of the source*, and here the blocks have moved by then.
pub const SETTLED_SENSE: &str = "settled.sense";

/// Like llc, it also rewrites uniform branches, unless the function returns in several places. No
/// pass that simplifies phis may follow it.
pub const STRUCTURIZE: Pass = Pass {
    rule: RULE,
    run: |function, env| {
        if function.layout.len() == 1 {
            return Ok(false);
        }
        let blocks = || function.layout.iter().copied();
        let ends = blocks().filter(|&block| function.successors(block).is_empty());
        let diverges = || {
            let uniformity = Uniformity::new(function, env);
            blocks().any(|block| uniformity.is_divergent_branch(block))
        };
        if ends.count() == 1 || diverges() {
            structurize(function, Arms::Paired)
        } else {
            Ok(false)
        }
    },
};

/// For a target that has no other kind of branch.
pub const STRUCTURIZE_ALL: Pass = Pass {
    rule: RULE,
    run: |function, _| {
        if function.layout.len() > 1 { structurize(function, Arms::Separate) } else { Ok(false) }
    },
};

/// How the second arm of an `if` with an `else` learns which threads to run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arms {
    /// From a phi that is true for those that skipped the first, which a target can recognize.
    Paired,
    /// From the opposite of the condition.
    Separate,
}

/// What a thread carries along the line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Record {
    WaitsFor(BlockId),
    /// What a phi is to become when its block runs.
    Incoming(InstId),
    /// A value that is used outside its loop.
    Escaping(InstId),
}

/// The records made since the innermost `if` or loop began.
type Records = IndexMap<Record, Value, rustc_hash::FxBuildHasher>;

/// A block, or a loop as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Block(BlockId),
    Loop(LoopId),
}

/// What ends the block that is being written, and so where LLVM would have it in the function.
#[derive(Clone, Copy)]
enum Tail {
    Source(BlockId),
    /// A block of this pass. LLVM puts that right before the next one to be laid.
    Flow,
    /// The join of guarded code in several parts, which LLVM puts before the second part.
    EarlyFlow,
}

struct Structurizer<'f> {
    function: &'f mut Function,
    arms: Arms,
    loops: Loops,
    /// The blocks that follow each place directly, in order.
    followers: FxHashMap<Place, Vec<BlockId>>,
    /// The latest form of each value that is used outside its loop.
    escaping: FxHashMap<InstId, Value>,
    replacements: Replacements,
    layout: Vec<BlockId>,
    /// The block that followed each one in the source.
    next_in_source: FxHashMap<BlockId, BlockId>,
    tail: Tail,
    span: Span,
}

fn structurize(function: &mut Function, arms: Arms) -> Result<bool, Diagnostic> {
    give_cycles_one_entry(function);
    let exit = unify_exits(function);
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let loops = Loops::new(&cfg, &dominators);
    let order = cfg.reverse_post_order();
    let mut followers: FxHashMap<Place, Vec<BlockId>> = FxHashMap::default();
    let mut escaping = FxHashMap::default();
    let mut depths = vec![0; function.block_capacity()];
    for &block in order {
        if let Some(parent) = dominators.parent(block) {
            let is_guarded = cfg.successors(parent).len() > 1 && cfg.predecessors(block).len() == 1;
            depths[block.index()] = depths[parent.index()] + usize::from(is_guarded);
        }
        if depths[block.index()] > MAX_NESTING {
            let message = format!("branches nest deeper than the limit of {MAX_NESTING}");
            return Err(Diagnostic::error(function[block].span, message).past_limit());
        }

        if let Some(parent) = dominators.parent(block).filter(|_| block != exit) {
            let left =
                loops.around(parent).take_while(|&around| !loops.contains(around, block)).last();
            followers
                .entry(left.map_or(Place::Block(parent), Place::Loop))
                .or_default()
                .push(block);
        }
        for inst in function[block].insts.iter().map(|&id| &function[id]) {
            let is_outside = |id: &InstId| {
                loops
                    .around(function[*id].block)
                    .next()
                    .is_some_and(|home| !loops.contains(home, block))
            };
            let used = inst.operands.iter().filter_map(Value::as_inst).filter(is_outside);
            escaping.extend(used.map(|id| (id, Value::Inst(id))));
        }
    }
    let (entry, span) = (function.entry(), function.name_span);
    let next_in_source = function.layout.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let replacements = Replacements::default();
    let mut pass = Structurizer {
        function,
        arms,
        loops,
        followers,
        escaping,
        replacements,
        layout: Vec::new(),
        next_in_source,
        tail: Tail::Flow,
        span,
    };
    pass.begin("entry");
    let mut records = Records::default();
    pass.lay_block(entry, &mut records);
    pass.take_phis(exit, &mut records);
    pass.move_instructions(exit, &mut records);
    let last = pass.function.terminator(exit);
    pass.place(last);

    let Structurizer { function, replacements, layout, .. } = pass;
    function.layout = layout;
    replacements.apply(function);
    keep_skipped_values(function);
    remove_unused_records(function);
    Ok(true)
}

/// Where the guarded code of an `if` leaves a phi undefined, the phi takes the value of the threads
/// that skipped it. Such a phi counts as uniform, so all threads share its register, and a wave runs
/// the guarded code *and* keeps the skipped value: that has to stay alive through it.
fn keep_skipped_values(function: &mut Function) {
    let mut replacements = Replacements::default();
    let mut is_passed = vec![false; function.block_capacity()];
    for &block in &function.layout {
        for phi in function.phis(block) {
            let [(skipped, _), (guarded, end)] = function[phi].incoming().collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let is_join = is_passed[end.index()];
            let guarded = replacements.resolve(guarded).as_constant();
            if is_join && guarded.is_some_and(Constant::is_undef_or_poison) {
                replacements.insert(phi, skipped.clone());
            }
        }
        is_passed[block.index()] = true;
    }
    replacements.apply(function);
}

/// Makes one block that all ways out of the function lead to.
fn unify_exits(function: &mut Function) -> BlockId {
    let (span, result) = (function.name_span, function.result.clone());
    let exit = function.add_block("exit".into(), span);
    let mut incoming = Vec::new();
    let mut last_span = span;
    for block in function.layout.clone() {
        let last = function.terminator(block);
        if matches!(function[last].op, Op::Ret | Op::Unreachable) {
            let value = function[last].operands.pop();
            incoming
                .push((value.unwrap_or_else(|| Constant::poison(result.clone()).into()), block));
            (function[last].op, last_span) = (Op::Br(exit), function[last].span);
        }
    }
    let mut returned = Vec::new();
    if !result.is_void() {
        let phi = append(function, exit, Op::Phi(Vec::new()), result, Vec::new(), last_span);
        function.set_incoming(phi, incoming);
        returned.push(Value::Inst(phi));
    }
    append(function, exit, Op::Ret, Type::Void, returned, last_span);
    function.layout.push(exit);
    exit
}

pub(super) fn append(
    function: &mut Function,
    block: BlockId,
    op: Op,
    ty: Type,
    operands: Vec<Value>,
    span: Span,
) -> InstId {
    let (flags, metadata) = (Flags::default(), Attachments::default());
    let id = function.add_inst(Inst {
        op,
        ty,
        operands: operands.into(),
        flags,
        name: None,
        span,
        block,
        metadata,
    });
    function[block].insts.push(id);
    id
}

fn flag(value: bool) -> Value {
    Value::int(Type::Int(1), value.into())
}

impl Structurizer<'_> {
    fn current(&self) -> BlockId {
        self.layout[self.layout.len() - 1]
    }

    fn begin(&mut self, name: &str) -> BlockId {
        let block = self.function.add_block(name.into(), self.span);
        self.layout.push(block);
        self.tail = Tail::Flow;
        block
    }

    /// Whether LLVM has the current block right before `block`.
    fn runs_into(&self, block: BlockId) -> bool {
        match self.tail {
            Tail::Source(tail) => self.next_in_source.get(&tail) == Some(&block),
            Tail::Flow => true,
            Tail::EarlyFlow => false,
        }
    }

    fn branch(&mut self, from: BlockId, condition: Value, targets: [BlockId; 2], may_invert: bool) {
        let operands = vec![condition];
        let id = append(self.function, from, Op::CondBr(targets), Type::Void, operands, self.span);
        if !may_invert && self.arms == Arms::Paired {
            self.function[id].metadata.0.push((SETTLED_SENSE.into(), Metadata::Omitted));
        }
    }

    fn emit(&mut self, block: BlockId, op: Op, ty: Type, operands: Vec<Value>) -> Value {
        Value::Inst(append(self.function, block, op, ty, operands, self.span))
    }

    fn place(&mut self, id: InstId) {
        let block = self.current();
        self.function[id].block = block;
        self.function[block].insts.push(id);
    }

    fn latest(&self, value: &Value) -> Value {
        value.as_inst().and_then(|id| self.escaping.get(&id)).unwrap_or(value).clone()
    }

    /// Lays out `block`, which all threads here are waiting for, and all that it dominates. Says
    /// whether they all meet again in a later one of those.
    fn lay(&mut self, block: BlockId, records: &mut Records) -> bool {
        records.shift_remove(&Record::WaitsFor(block));
        let innermost = self.loops.around(block).next();
        match innermost.filter(|&id| self.loops[id].header == block) {
            Some(id) => {
                self.lay_loop(block, records);
                self.lay_followers(Place::Loop(id), records)
            }
            None => {
                self.take_phis(block, records);
                self.lay_block(block, records)
            }
        }
    }

    fn lay_block(&mut self, block: BlockId, records: &mut Records) -> bool {
        self.move_instructions(block, records);
        let branch = self.function[self.function.terminator(block)].clone();
        self.span = branch.span;
        let wishes = match branch.op {
            Op::CondBr([yes, no]) if yes != no => {
                let condition = self.latest(&branch.operands[0]);
                let opposite = self.emit(
                    self.current(),
                    Op::Binary(BinaryOp::Xor),
                    Type::Int(1),
                    vec![condition.clone(), flag(true)],
                );
                vec![(yes, condition), (no, opposite)]
            }
            _ => branch.op.successors().iter().map(|&to| (to, flag(true))).collect(),
        };
        for (to, wish) in wishes {
            records.insert(Record::WaitsFor(to), wish);
            for phi in self.function.phis(to) {
                let brought = self.function[phi].incoming().find(|&(_, from)| from == block);
                records
                    .extend(brought.map(|(value, _)| (Record::Incoming(phi), self.latest(value))));
            }
        }
        self.lay_followers(Place::Block(block), records)
    }

    fn take_phis(&mut self, block: BlockId, records: &mut Records) {
        for phi in self.function.phis(block).collect::<Vec<_>>() {
            let value = records
                .shift_remove(&Record::Incoming(phi))
                .unwrap_or_else(|| self.blank(Record::Incoming(phi)));
            self.define(phi, value, records);
        }
    }

    /// Lets `value` stand for a phi of the old function.
    fn define(&mut self, phi: InstId, value: Value, records: &mut Records) {
        if let Some(latest) = self.escaping.get_mut(&phi) {
            *latest = value.clone();
            records.insert(Record::Escaping(phi), value.clone());
        }
        if let Some(new) = value
            .as_inst()
            .filter(|&new| self.function[new].is_phi() && self.function[new].name.is_none())
        {
            (self.function[new].name, self.function[new].span) =
                (self.function[phi].name.clone(), self.function[phi].span);
        }
        self.replacements.insert(phi, value);
    }

    fn move_instructions(&mut self, block: BlockId, records: &mut Records) {
        let (current, old) = (self.current(), self.function[block].clone());
        self.tail = Tail::Source(block);
        if self.function[current].insts.iter().all(|&id| self.function[id].is_phi()) {
            (self.function[current].name, self.function[current].span) = (old.name, old.span);
        }
        for (index, &id) in old.insts.iter().enumerate() {
            if self.function[id].is_phi() {
                continue;
            }
            self.function[id].operands =
                self.function[id].operands.iter().map(|value| self.latest(value)).collect();
            if index + 1 < old.insts.len() {
                self.place(id);
            }
            records.extend(
                self.escaping.contains_key(&id).then_some((Record::Escaping(id), Value::Inst(id))),
            );
        }
    }

    fn lay_followers(&mut self, place: Place, records: &mut Records) -> bool {
        let mut have_met = false;
        for block in self.followers.remove(&place).unwrap_or_default() {
            if destinations(records).count() == 1 {
                self.lay(block, records);
                have_met = true;
            } else {
                self.lay_guarded(block, records);
            }
        }
        have_met
    }

    fn lay_guarded(&mut self, block: BlockId, outer: &mut Records) {
        let (guard, span, may_invert) = (self.current(), self.span, self.runs_into(block));
        let condition = outer.shift_remove(&Record::WaitsFor(block)).unwrap_or(flag(false));
        let incoming = self.function.phis(block).map(Record::Incoming);
        let mut inner: Records =
            incoming.filter_map(|record| outer.shift_remove_entry(&record)).collect();
        let body = self.begin("then");
        let has_followers = self.followers.contains_key(&Place::Block(block));
        let have_met = self.lay(block, &mut inner);
        let has_parts = have_met || (has_followers && destinations(&inner).count() > 1);
        settle(&mut inner);
        if self.arms == Arms::Paired && destinations(outer).count() == 1 {
            // As in llc, the condition itself stays if `block` may go straight on to that place too.
            let is_shared = |&to: &BlockId| outer.contains_key(&Record::WaitsFor(to));
            if !self.function.successors(block).iter().any(is_shared) {
                settle(outer);
            }
            for &wish in outer.keys().filter(|record| matches!(record, Record::WaitsFor(_))) {
                inner.entry(wish).or_insert(flag(false));
            }
        }
        let (body_end, join) = (self.current(), self.begin("flow"));
        self.emit(body_end, Op::Br(join), Type::Void, Vec::new());
        if has_parts {
            self.tail = Tail::EarlyFlow;
        }
        self.span = span;
        self.branch(guard, condition, [body, join], may_invert);
        let mut phis: FxHashMap<[Value; 2], Value> = FxHashMap::default();
        for (record, value) in inner {
            let skipped = outer.get(&record).cloned().unwrap_or_else(|| self.blank(record));
            let is_same = value == skipped
                || (value.as_inst().is_none()
                    && skipped.as_constant().is_some_and(Constant::is_undef_or_poison));
            let merged = if is_same {
                value
            } else {
                let incoming = vec![(skipped.clone(), guard), (value.clone(), body_end)];
                phis.entry([skipped, value])
                    .or_insert_with(|| self.phi(join, record, incoming))
                    .clone()
            };
            self.update(outer, record, merged);
        }
    }

    fn lay_loop(&mut self, header: BlockId, outer: &mut Records) {
        let (before, top) = (self.current(), self.begin("loop"));
        self.emit(before, Op::Br(top), Type::Void, Vec::new());
        let mut inner = Records::default();
        let mut carried = Vec::new();
        for phi in self.function.phis(header).collect::<Vec<_>>() {
            let record = Record::Incoming(phi);
            let first = outer.shift_remove(&record).unwrap_or_else(|| self.blank(record));
            let value = self.phi(top, record, Vec::new());
            carried.extend(value.as_inst().map(|new| (record, new, first)));
            self.define(phi, value, &mut inner);
        }
        self.lay_block(header, &mut inner);

        let leaves_for_next = inner
            .keys()
            .any(|it| matches!(*it, Record::WaitsFor(to) if to != header && self.runs_into(to)));
        let (latch, after) = (self.current(), self.begin("flow"));
        let repeats = inner.shift_remove(&Record::WaitsFor(header)).unwrap_or(flag(false));
        for (record, phi, first) in carried {
            let next = inner.shift_remove(&record).unwrap_or_else(|| self.blank(record));
            self.function.set_incoming(phi, [(first, before), (next, latch)]);
        }
        // Masks are built from the threads that leave, so that is the better condition to have.
        let exits: Vec<Value> = destinations(&inner).cloned().collect();
        match &exits[..] {
            [leaves] => self.branch(latch, leaves.clone(), [after, top], leaves_for_next),
            _ => self.branch(latch, repeats, [top, after], false),
        }
        settle(&mut inner);
        for (record, value) in inner {
            let value = if value.as_inst().is_some() {
                self.phi(after, record, vec![(value, latch)])
            } else {
                value
            };
            self.update(outer, record, value);
        }
    }

    fn update(&mut self, records: &mut Records, record: Record, value: Value) {
        if let Record::Escaping(id) = record {
            self.escaping.insert(id, value.clone());
        }
        records.insert(record, value);
    }

    /// A record for a thread that never made it.
    fn blank(&self, record: Record) -> Value {
        match record {
            Record::WaitsFor(_) => flag(false),
            Record::Incoming(id) | Record::Escaping(id) => {
                Constant::poison(self.function[id].ty.clone()).into()
            }
        }
    }

    fn phi(&mut self, block: BlockId, record: Record, incoming: Vec<(Value, BlockId)>) -> Value {
        let ty = self.function.type_of(&self.blank(record)).clone();
        let (values, blocks) = incoming.into_iter().unzip();
        self.emit(block, Op::Phi(blocks), ty, values)
    }
}

/// For each block that some thread may be waiting for, whether it is.
fn destinations(records: &Records) -> impl Iterator<Item = &Value> {
    records
        .iter()
        .filter(|(record, _)| matches!(record, Record::WaitsFor(_)))
        .map(|(_, value)| value)
}

/// With only one place to go, every thread is going there.
fn settle(records: &mut Records) {
    if destinations(records).count() == 1 {
        let wishes = records.iter_mut().filter(|(record, _)| matches!(record, Record::WaitsFor(_)));
        wishes.for_each(|(_, value)| *value = flag(true));
    }
}

/// Most records are never read.
fn remove_unused_records(function: &mut Function) {
    let is_record = |inst: &Inst| inst.is_phi() || inst.op == Op::Binary(BinaryOp::Xor);
    let mut waiting: Vec<InstId> =
        function.inst_ids().filter(|&id| !is_record(&function[id])).collect();
    let mut is_used = vec![false; function.inst_capacity()];
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut is_used[id.index()], true) {
            waiting.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.retain_insts(|id| is_used[id.index()]);
}
