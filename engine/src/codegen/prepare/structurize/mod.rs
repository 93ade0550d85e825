//! Turns any control flow into nested `if`s and `do … while` loops.
//!
//! The blocks are laid in one line, in the order of [`Nesting`].
//! A thread then passes *every* block, but
//! runs only those that it is waiting for. So a branch merely records where the thread wants to go
//! and what it brings for the phis there, and a block that not all threads wait for is put under
//! an `if`. Where the `if` ends, phis merge those records. A loop repeats while a thread waits for
//! its header.
//!
//! A divergent branch is then either an `if` without `else`, whose false edge goes to the end of
//! the guarded code, or the only latch of a loop. An `else` is a second `if`. Every value that leaves
//! a loop goes through a phi.

mod tidy;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::irreducible::give_cycles_one_entry;
use super::nesting::{Nesting, Place};
use super::{Pass, Uniformity};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, BlockId, Constant, Function, Inst, InstId, Metadata, Op, Replacements, Type, Value,
};
use crate::source::{Diagnostic, Span};

const RULE: Rule = Rule::new(
    "structurize",
    "Lanes that part ways must meet again, so branches are rewritten as nested ifs and loops.",
)
.formula("any branches -> nested ifs and loops")
.llvm("StructurizeCFG");

/// Marks a uniform branch whose condition the DAG builder must not invert. LLVM inverts the
/// condition of an edge to the next block *of the source*, and here the blocks have moved by then.
pub const SETTLED_SENSE: &str = "settled.sense";

/// Marks an `if` whose join stands before it in the source. LLVM lowers that join first, then no
/// longer knows it for one, and so saves only the lanes that skip, as it does for an `else`.
pub const JOINS_EARLIER: &str = "joins.earlier";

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
    /// A value that is used outside the nest of its block, as after its loop.
    Escaping(InstId),
}

/// The records made since the innermost `if` or loop began.
type Records = IndexMap<Record, Value, rustc_hash::FxBuildHasher>;

/// Where LLVM, which leaves the blocks in the order of the source, has the one being written.
#[derive(Clone, Copy)]
enum Tail {
    Source(BlockId),
    /// It is one of this pass's own, which LLVM puts before the next one that it will come to.
    Before(BlockId),
}

struct Structurizer<'f> {
    function: &'f mut Function,
    arms: Arms,
    nesting: Nesting,
    /// How many blocks of its order have been laid.
    laid: usize,
    /// The latest form of each value that is used outside the nest of its block.
    escaping: FxHashMap<InstId, Value>,
    /// What each phi gets from each predecessor.
    brought: FxHashMap<(InstId, BlockId), Value>,
    /// The blocks whose threads stop waiting for another, as they only seemed to. See `lay_block`.
    cancels: FxHashMap<BlockId, Vec<BlockId>>,
    /// What the code around the current `if` has recorded of where threads want to go.
    around: FxHashMap<Record, Value>,
    replacements: Replacements,
    layout: Vec<BlockId>,
    /// By block, its position in the source.
    ranks: Vec<usize>,
    tail: Tail,
    span: Span,
}

fn structurize(function: &mut Function, arms: Arms) -> Result<bool, Diagnostic> {
    give_cycles_one_entry(function);
    let exit = tidy::unify_exits(function);
    let nesting = Nesting::new(function, exit)?;
    let mut escaping = FxHashMap::default();
    for inst in function.inst_ids().map(|id| &function[id]) {
        for (index, used) in inst.operands.iter().enumerate() {
            let reader = if let Op::Phi(sources) = &inst.op { sources[index] } else { inst.block };
            let escapes = |id: &InstId| !nesting.encloses(function[*id].block, reader);
            escaping.extend(used.as_inst().filter(escapes).map(|id| (id, Value::Inst(id))));
        }
    }
    let mut brought = FxHashMap::default();
    for phi in function.layout.iter().flat_map(|&block| function.phis(block)) {
        brought.extend(function[phi].incoming().map(|(value, from)| ((phi, from), value.clone())));
    }
    let mut ranks = vec![0; function.block_capacity()];
    function.layout.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    let (entry, span) = (function.entry(), function.name_span);
    let replacements = Replacements::default();
    let mut pass = Structurizer {
        function,
        arms,
        nesting,
        laid: 0,
        escaping,
        brought,
        cancels: FxHashMap::default(),
        around: FxHashMap::default(),
        replacements,
        layout: Vec::new(),
        ranks,
        tail: Tail::Source(entry),
        span,
    };
    pass.begin("entry");
    let mut records = Records::default();
    let laid = pass.lay_block(entry, &mut records);
    pass.lay_followers(laid, &mut records);
    pass.take_phis(exit, &mut records);
    pass.move_instructions(exit, &mut records);
    let last = pass.function.terminator(exit);
    pass.place(last);

    let Structurizer { function, replacements, layout, .. } = pass;
    function.layout = layout;
    replacements.apply(function);
    tidy::keep_skipped_values(function);
    tidy::remove_unused_records(function);
    Ok(true)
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
        self.tail = Tail::Before(self.nesting.order[self.laid]);
        block
    }

    /// The first block of the source that LLVM has after the one being written.
    fn rank_of_next(&self) -> usize {
        match self.tail {
            Tail::Source(block) => self.ranks[block.index()] + 1,
            Tail::Before(block) => self.ranks[block.index()],
        }
    }

    fn runs_into(&self, block: BlockId) -> bool {
        self.rank_of_next() == self.ranks[block.index()]
    }

    /// Of `marks`, those that hold are attached, for a target that follows LLVM in such things.
    fn branch(
        &mut self,
        from: BlockId,
        condition: Value,
        targets: [BlockId; 2],
        marks: &[(&str, bool)],
    ) {
        let operands = vec![condition];
        let id = self.function.append(from, Op::CondBr(targets), Type::Void, operands, self.span);
        let marks = marks.iter().filter(|(_, holds)| *holds && self.arms == Arms::Paired);
        self.function[id]
            .metadata
            .0
            .extend(marks.map(|&(name, _)| (name.into(), Metadata::Omitted)));
    }

    fn emit(&mut self, block: BlockId, op: Op, ty: Type, operands: Vec<Value>) -> Value {
        Value::Inst(self.function.append(block, op, ty, operands, self.span))
    }

    fn place(&mut self, id: InstId) {
        let block = self.current();
        self.function[id].block = block;
        self.function[block].insts.push(id);
    }

    fn latest(&self, value: &Value) -> Value {
        value.as_inst().and_then(|id| self.escaping.get(&id)).unwrap_or(value).clone()
    }

    /// Lays out `block`, which all threads here are waiting for, or the loop that it heads.
    fn lay(&mut self, block: BlockId, records: &mut Records) -> Place {
        records.shift_remove(&Record::WaitsFor(block));
        let innermost = self.nesting.loops.around(block).next();
        match innermost.filter(|&id| self.nesting.loops[id].header == block) {
            Some(id) => {
                self.lay_loop(block, records);
                Place::Loop(id)
            }
            None => {
                self.take_phis(block, records);
                self.lay_block(block, records)
            }
        }
    }

    fn lay_block(&mut self, block: BlockId, records: &mut Records) -> Place {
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
                let mut wishes = vec![(yes, condition), (no, opposite)];
                wishes.sort_by_key(|&(to, _)| self.nesting.position(to));
                let [first, second] = [wishes[0].0, wishes[1].0];
                // All threads wait for the later block, until they turn out to run the earlier one.
                if self.arms == Arms::Paired && self.is_either_or(block, first, second) {
                    wishes[1].1 = flag(true);
                    self.cancels.entry(first).or_default().push(second);
                }
                wishes
            }
            _ => branch.op.successors().iter().map(|&to| (to, flag(true))).collect(),
        };
        for (to, wish) in wishes {
            records.insert(Record::WaitsFor(to), wish);
            for phi in self.function.phis(to) {
                let brought = self.brought.get(&(phi, block));
                records.extend(brought.map(|value| (Record::Incoming(phi), self.latest(value))));
            }
        }
        Place::Block(block)
    }

    /// Whether `first` and `second` are arms of `block` within one round of its loop, and the one
    /// does not lead straight to the other.
    fn is_either_or(&self, block: BlockId, first: BlockId, second: BlockId) -> bool {
        let loop_of = |it: BlockId| self.nesting.loops.around(it).next();
        let is_beside = |&arm: &BlockId| {
            loop_of(arm) == loop_of(block)
                && self.nesting.position(arm) > self.nesting.position(block)
        };
        [first, second].iter().all(is_beside) && !self.function.successors(first).contains(&second)
    }

    fn take_phis(&mut self, block: BlockId, records: &mut Records) {
        let brought = self.take_incoming(block, records);
        for phi in self.function.phis(block).collect::<Vec<_>>() {
            let record = Record::Incoming(phi);
            let value = brought.get(&record).cloned().unwrap_or_else(|| self.blank(record));
            self.define(phi, value, records);
        }
    }

    /// Takes out what threads bring for the phis of `block`.
    fn take_incoming(&self, block: BlockId, records: &mut Records) -> Records {
        let phis: Vec<InstId> = self.function.phis(block).collect();
        // Removing a record moves all later ones, so the last goes first.
        let take = |&phi| records.shift_remove_entry(&Record::Incoming(phi));
        let mut taken: Records = phis.iter().rev().filter_map(take).collect();
        taken.reverse();
        taken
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
        (self.tail, self.laid) = (Tail::Source(block), self.laid + 1);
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

    /// Lays out the rest of a nest. Gives the first block there in which all threads meet again.
    fn lay_followers(&mut self, place: Place, records: &mut Records) -> Option<BlockId> {
        let mut meeting = None;
        // Only branches within branches recurse. There is no limit to how many stand in a row.
        let mut waiting = self.take_followers(place);
        while let Some(block) = waiting.pop() {
            if destinations(records).count() == 1 {
                let laid = self.lay(block, records);
                waiting.extend(self.take_followers(laid));
                meeting = meeting.or(Some(block));
            } else {
                self.lay_guarded(block, records);
            }
        }
        meeting
    }

    /// The last comes first.
    fn take_followers(&mut self, place: Place) -> Vec<BlockId> {
        self.nesting.followers.remove(&place).into_iter().flatten().rev().collect()
    }

    fn lay_guarded(&mut self, block: BlockId, outer: &mut Records) {
        let (guard, span, may_invert) = (self.current(), self.span, self.runs_into(block));
        let condition = outer.shift_remove(&Record::WaitsFor(block)).unwrap_or(flag(false));
        let mut inner = self.take_incoming(block, outer);
        let after_guard = self.rank_of_next();
        let body = self.begin("then");
        let first_follower = self.nesting.followers.get(&Place::Block(block)).map(|it| it[0]);
        let cancelled = self.cancels.remove(&block).unwrap_or_default();
        let hidden = self.enter(outer, &cancelled);
        let laid = self.lay(block, &mut inner);
        let meeting = self.lay_followers(laid, &mut inner);
        hidden.into_iter().for_each(|(record, old)| match old {
            Some(old) => _ = self.around.insert(record, old),
            None => _ = self.around.remove(&record),
        });
        // LLVM takes code with one way in and one way out as a whole, and any other block by itself.
        let second_part = meeting.or(first_follower.filter(|_| destinations(&inner).count() > 1));
        settle(&mut inner);
        let anchor = self.only_destination(outer.keys().chain(inner.keys()));
        for to in cancelled {
            inner.entry(Record::WaitsFor(to)).or_insert(flag(false));
        }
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
        self.tail = second_part.or(anchor).map_or(self.tail, Tail::Before);
        let marks =
            [(SETTLED_SENSE, !may_invert), (JOINS_EARLIER, self.rank_of_next() < after_guard)];
        self.span = span;
        self.branch(guard, condition, [body, join], &marks);
        let mut phis: FxHashMap<[Value; 2], Value> = FxHashMap::default();
        for (record, value) in inner {
            let skipped = outer
                .get(&record)
                .or(self.around.get(&record))
                .cloned()
                .unwrap_or_else(|| self.blank(record));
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

    /// Lets guarded code see the wishes of `outer`, which hold for none of its threads. LLVM hands
    /// them through like this, where false would do. Gives the entries of `around` that they hide.
    fn enter(&mut self, outer: &Records, cancelled: &[BlockId]) -> Vec<(Record, Option<Value>)> {
        let mut hidden = Vec::new();
        for (&record, wish) in outer {
            let Record::WaitsFor(to) = record else { continue };
            let is_phi = self.function.definition(wish).is_some_and(Inst::is_phi);
            let old = match is_phi && !cancelled.contains(&to) && self.arms == Arms::Paired {
                true => self.around.insert(record, wish.clone()),
                false => self.around.remove(&record),
            };
            hidden.push((record, old));
        }
        hidden
    }

    /// The block that all these records lead to, if that is one further on.
    fn only_destination<'r>(&self, records: impl Iterator<Item = &'r Record>) -> Option<BlockId> {
        let mut blocks = records.filter_map(|record| match *record {
            Record::WaitsFor(to) => Some(to),
            _ => None,
        });
        let first = blocks.next().filter(|&it| self.nesting.position(it) >= self.laid)?;
        blocks.all(|other| other == first).then_some(first)
    }

    fn lay_loop(&mut self, header: BlockId, outer: &mut Records) {
        let (before, top) = (self.current(), self.begin("loop"));
        self.emit(before, Op::Br(top), Type::Void, Vec::new());
        let mut inner = Records::default();
        let (brought, mut carried) = (self.take_incoming(header, outer), Vec::new());
        for phi in self.function.phis(header).collect::<Vec<_>>() {
            let record = Record::Incoming(phi);
            let first = brought.get(&record).cloned().unwrap_or_else(|| self.blank(record));
            let value = self.phi(top, record, Vec::new());
            carried.extend(value.as_inst().map(|new| (record, new, first)));
            self.define(phi, value, &mut inner);
        }
        let around = std::mem::take(&mut self.around);
        let laid = self.lay_block(header, &mut inner);
        self.lay_followers(laid, &mut inner);
        self.around = around;

        let leaves_for_next = inner
            .keys()
            .any(|it| matches!(*it, Record::WaitsFor(to) if to != header && self.runs_into(to)));
        let (latch, after) = (self.current(), self.begin("flow"));
        let repeats = inner.shift_remove(&Record::WaitsFor(header)).unwrap_or(flag(false));
        let brought_back = self.take_incoming(header, &mut inner);
        for (record, phi, first) in carried {
            let next = brought_back.get(&record).cloned().unwrap_or_else(|| self.blank(record));
            self.function.set_incoming(phi, [(first, before), (next, latch)]);
        }
        // Masks are built from the threads that leave, so that is the better condition to have.
        self.tail =
            self.only_destination(outer.keys().chain(inner.keys())).map_or(self.tail, Tail::Before);
        let exits: Vec<Value> = destinations(&inner).cloned().collect();
        match &exits[..] {
            [leaves] => self.branch(
                latch,
                leaves.clone(),
                [after, top],
                &[(SETTLED_SENSE, !leaves_for_next)],
            ),
            _ => self.branch(latch, repeats, [top, after], &[]),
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
