//! The living DAG: uses, CSE and replacement.
//!
//! Changes come in *steps*. A rule creates nodes freely; then its driver either calls
//! [`Dag::replace`] and [`Dag::commit`], which journals the step and removes what it left unused,
//! or [`Dag::discard`], after which nothing shows that the rule was tried.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::journal::{Edit, History};
use super::known_bits::Remembered;
use super::sharing::{Content, Registration, register};
use super::{
    Cause, Flags, Journal, Node, NodeId, NodeSemantics, Opcode, Payload, Phase, Step, Value,
    ValueType,
};
use crate::ir::InstId;
use crate::source::graph::post_order;

/// A long chain of folds would otherwise copy an ever longer list from node to node.
const MAX_ORIGINS: usize = 32;

/// A step seldom reaches more nodes than fit here without an allocation.
type NodeList = SmallVec<[NodeId; 16]>;

/// The operand of `user` with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: NodeId,
    pub index: u32,
}

#[derive(Default)]
struct Links {
    uses: SmallVec<[Use; 2]>,
    /// For each operand, where this use stands in the operand's list, so that removal is O(1).
    slots: SmallVec<[u32; 4]>,
    /// The key under which CSE finds the node, if it does.
    hash: Option<NonZeroU64>,
}

/// What new nodes take over from the IR instruction or the node being worked on.
#[derive(Default)]
struct Ambient {
    /// With a subject, the origins are its own.
    subject: Option<NodeId>,
    origin: Option<InstId>,
    order: u32,
    fast_math: Flags,
}

pub struct Dag {
    journal: Journal,
    links: Vec<Links>,
    /// By hash alone. On a collision the newer node simply takes no part in CSE.
    by_content: FxHashMap<NonZeroU64, NodeId>,
    pub(super) semantics: &'static dyn NodeSemantics,
    /// Narrower lanes travel in integers of this width; 1 until types are legal.
    pub(super) narrowest_lane: u32,
    phase: Phase,
    ambient: Ambient,
    first_pending: usize,
    replaced: SmallVec<[(Value, Value); 1]>,
    /// Old nodes that CSE handed to the open step, with the flags that it asked for.
    reused: Vec<(NodeId, Flags)>,
    touched: Vec<NodeId>,
    pub(super) known: RefCell<Remembered>,
}

impl Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        self.journal.node(id)
    }
}

impl Index<Value> for Dag {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        self.journal.node(value.node)
    }
}

impl Dag {
    pub fn new(semantics: &'static dyn NodeSemantics) -> Dag {
        let root = Value { node: NodeId::new(0), result: 0, ty: ValueType::CHAIN };
        let mut dag = Dag {
            journal: Journal { nodes: vec![], history: vec![], steps: vec![], edits: vec![], root },
            links: Vec::new(),
            by_content: FxHashMap::default(),
            semantics,
            narrowest_lane: 1,
            phase: Phase::Build,
            ambient: Ambient::default(),
            first_pending: 0,
            replaced: SmallVec::new(),
            reused: Vec::new(),
            touched: Vec::new(),
            known: RefCell::default(),
        };
        dag.create(Opcode::EntryToken, &[ValueType::CHAIN], &[], Payload::None, Flags::empty());
        dag
    }

    /// Makes room for `count` more nodes, as moving a large DAG costs more than building it.
    pub fn reserve(&mut self, count: usize) {
        self.journal.nodes.reserve(count);
        self.journal.history.reserve(count);
        self.links.reserve(count);
        // Few nodes are alive at one time, and most steps make one or two.
        self.by_content.reserve(count / 4);
        self.journal.steps.reserve(count / 2);
        self.journal.edits.reserve(count / 2);
    }

    pub fn entry(&self) -> Value {
        self[NodeId::new(0)].value()
    }

    /// The chain that everything the block must do leads to.
    pub fn root(&self) -> Value {
        self.journal.root
    }

    pub fn set_root(&mut self, root: Value) {
        self.journal.edits.push(Edit::Root(self.journal.root));
        self.journal.root = root;
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn enter(&mut self, phase: Phase) {
        self.phase = phase;
    }

    /// From now on, lanes narrower than `bits` are built from and extracted to integers of `bits`.
    pub fn set_narrowest_lane(&mut self, bits: u32) {
        self.narrowest_lane = bits;
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn into_journal(self) -> Journal {
        self.journal
    }

    /// One more than the highest node index so far.
    pub fn node_limit(&self) -> usize {
        self.journal.nodes.len()
    }

    pub fn is_alive(&self, id: NodeId) -> bool {
        self.journal.died(id).is_none()
    }

    /// The place in the block of the earliest IR instruction that needs the node.
    pub fn order(&self, id: NodeId) -> u32 {
        self.journal.history[id.index()].order
    }

    /// The uses of all of a node's results.
    pub fn uses(&self, id: NodeId) -> &[Use] {
        &self.links[id.index()].uses
    }

    /// The nodes that use `value`, once for each use.
    pub fn users(&self, value: Value) -> impl Iterator<Item = &Node> {
        let uses = self.uses(value.node).iter();
        uses.filter_map(move |&Use { user, index }| {
            (self[user][index as usize] == value).then_some(&self[user])
        })
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.users(value).take(2).count() == 1
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.users(value).next().is_some() || value == self.root()
    }

    /// The living nodes, operands before their users.
    pub fn topological_order(&self) -> Vec<NodeId> {
        let alive = self.journal.nodes.iter().filter(|node| self.is_alive(node.id));
        let operands = |node| self[NodeId::new(node)].operands.iter().map(|it| it.node.index());
        let order = post_order(self.node_limit(), alive.map(|node| node.id.index()), operands);
        order.into_iter().map(NodeId::new).collect()
    }

    /// New nodes now come from this IR instruction, the `order`th of its block, and new
    /// floating-point nodes get its `fast_math` flags.
    pub fn work_on_instruction(&mut self, origin: Option<InstId>, order: u32, fast_math: Flags) {
        self.ambient = Ambient { subject: None, origin, order, fast_math };
    }

    /// New nodes now take their origins, place and fast-math flags from `subject`.
    pub fn work_on(&mut self, subject: NodeId) {
        let (order, fast_math) = (self.order(subject), self[subject].flags & Flags::FAST_MATH);
        self.ambient = Ambient { subject: Some(subject), origin: None, order, fast_math };
    }

    fn ambient_origins(&self) -> &[InstId] {
        match self.ambient.subject {
            Some(subject) => self.journal.origins(subject),
            None => self.ambient.origin.as_slice(),
        }
    }

    /// The IR instruction being worked on.
    pub fn current_origin(&self) -> Option<InstId> {
        self.ambient_origins().first().copied()
    }

    /// The flags that a new floating-point node gets unless it is given others.
    pub fn fast_math(&self) -> Flags {
        self.ambient.fast_math
    }

    /// The first result of the node with exactly these contents: an existing one, or else a new
    /// one. Unlike [`Dag::node`], it folds nothing.
    pub fn create(
        &mut self,
        opcode: Opcode,
        types: &[ValueType],
        operands: &[Value],
        payload: Payload,
        flags: Flags,
    ) -> Value {
        let id = NodeId::new(self.node_limit());
        let wanted = Content { opcode, types, operands, payload: &payload };
        let hash = match register(&mut self.by_content, &self.journal, id, wanted) {
            Registration::Done(hash) => Some(hash),
            Registration::Unshared => None,
            Registration::Twin(twin) => {
                self.reused.push((twin, flags));
                // A whole block is built in one step, during which the origin keeps changing.
                if self.phase == Phase::Build {
                    self.settle_reuse();
                }
                return self[twin].value();
            }
        };
        let (types, operands) = (SmallVec::from_slice(types), SmallVec::from_slice(operands));
        let mut node = Node { id, opcode, types, operands, payload, flags, divergent: false };
        node.divergent = self.derive_divergence(&node);
        let mut links = Links { hash, ..Links::default() };
        for (index, operand) in (0..).zip(&node.operands) {
            let uses = &mut self.links[operand.node.index()].uses;
            links.slots.push(uses.len() as u32);
            uses.push(Use { user: id, index });
        }
        self.links.push(links);
        let origins = if is_shared_leaf(&node) {
            smallvec![]
        } else {
            SmallVec::from_slice(self.ambient_origins())
        };
        let (born, order) = (self.journal.steps.len() as u32, self.ambient.order);
        self.journal.history.push(History { born, died: u32::MAX, origins, order });
        self.journal.nodes.push(node);
        self[id].value()
    }

    /// Whether the open step created the node.
    pub fn is_pending(&self, id: NodeId) -> bool {
        id.index() >= self.first_pending
    }

    /// Makes the users of `old` use `new`. Nodes of the open step keep `old`, so that a
    /// replacement may be built on what it replaces.
    pub fn replace(&mut self, old: Value, new: Value) {
        // Selection drops bitcasts within a register class, so there the types may differ.
        let fits = old.ty == new.ty || self.phase == Phase::Select;
        debug_assert!(fits, "replacing {:?} by {:?}", self[old], self[new]);
        let mut merges: SmallVec<[_; 4]> = smallvec![(old, new, false)];
        while let Some((old, new, is_merge)) = merges.pop() {
            if old == new {
                continue;
            }
            self.replaced.push((old, new));
            if self.root() == old {
                self.set_root(new);
            }
            let keeps_old = |user| user == new.node || (!is_merge && self.is_pending(user));
            let mut users = NodeList::new();
            for user in self.users(old).filter(|user| !keeps_old(user.id)) {
                users.push(user.id);
            }
            users.sort_unstable();
            users.dedup();
            for user in users {
                if let Some(twin) = self.swap_operand(user, old, new) {
                    self.absorb(twin, user);
                    let pairs = self[user].results().zip(self[twin].results());
                    merges.extend(pairs.map(|(old, new)| (old, new, true)));
                }
            }
            self.touched.push(new.node);
        }
    }

    /// Closes the open step: removes what is now unused and journals the step under `cause`.
    pub fn commit(&mut self, cause: Cause) {
        self.settle_reuse();
        let mut doomed = NodeList::new();
        self.pending().for_each(|id| doomed.push(id));
        self.replaced.iter().for_each(|(old, _)| doomed.push(old.node));
        let absorbed = self.remove_unused(&mut doomed);
        // A chain takes over nobody's work, unless it is that of a new access, such as a wide store.
        let inherits = |heir: Value| {
            heir.ty.is_data() || (self.is_pending(heir.node) && self[heir].memory().is_some())
        };
        if let Some(&(_, heir)) = self.replaced.first().filter(|&&(_, heir)| inherits(heir)) {
            self.add_origins(heir.node, &absorbed);
        }
        self.touched.extend(self.pending());
        self.journal.steps.push(Step {
            phase: self.phase,
            cause,
            subject: self.ambient.subject,
            replaced: std::mem::take(&mut self.replaced),
            nodes: self.first_pending as u32..self.journal.nodes.len() as u32,
            edits_end: self.journal.edits.len() as u32,
        });
        self.first_pending = self.node_limit();
        self.ambient = Ambient::default();
    }

    /// Forgets the nodes that a rule created before it gave up.
    pub fn discard(&mut self) {
        debug_assert!(self.replaced.is_empty(), "a replacement cannot be taken back");
        self.reused.clear();
        while self.node_limit() > self.first_pending {
            self.unlink(NodeId::new(self.node_limit() - 1));
            self.journal.nodes.pop();
            self.journal.history.pop();
            self.links.pop();
        }
    }

    /// The nodes that were created, or that gained or lost an operand or a use, since
    /// [`Dag::forget_touched`]. Some may be dead.
    pub fn touched(&self) -> &[NodeId] {
        &self.touched
    }

    pub fn forget_touched(&mut self) {
        self.touched.clear();
    }

    fn settle_reuse(&mut self) {
        while let Some((id, flags)) = self.reused.pop() {
            self.weaken_flags(id, flags);
            if !is_shared_leaf(&self[id]) {
                self.add_origins(id, &SmallVec::<[_; 4]>::from_slice(self.ambient_origins()));
            }
            let order = &mut self.journal.history[id.index()].order;
            *order = self.ambient.order.min(*order);
        }
    }

    fn pending(&self) -> impl Iterator<Item = NodeId> + use<> {
        (self.first_pending..self.node_limit()).map(NodeId::new)
    }

    /// Returns the origins of the nodes removed.
    fn remove_unused(&mut self, doomed: &mut NodeList) -> SmallVec<[InstId; 4]> {
        let mut origins = SmallVec::new();
        while let Some(id) = doomed.pop() {
            let is_anchor = id == self.root().node || id == self.entry().node;
            if is_anchor || !self.is_alive(id) || !self.uses(id).is_empty() {
                continue;
            }
            self.unlink(id);
            self.journal.history[id.index()].died = self.journal.steps.len() as u32;
            self.journal.origins(id).iter().for_each(|&origin| origins.push(origin));
            for operand in &self.journal.nodes[id.index()].operands {
                doomed.push(operand.node);
                self.touched.push(operand.node);
            }
        }
        origins
    }

    fn unlink(&mut self, id: NodeId) {
        self.known.get_mut().forget();
        self.forget_content(id);
        for index in 0..self[id].operands.len() {
            self.remove_use(id, index);
        }
    }

    fn remove_use(&mut self, user: NodeId, index: usize) {
        let slot = self.links[user.index()].slots[index];
        let used = self[user][index].node;
        let uses = &mut self.links[used.index()].uses;
        uses.swap_remove(slot as usize);
        if let Some(&moved) = uses.get(slot as usize) {
            self.links[moved.user.index()].slots[moved.index as usize] = slot;
        }
    }

    /// Returns the node that `user` has become a duplicate of, if any.
    fn swap_operand(&mut self, user: NodeId, old: Value, new: Value) -> Option<NodeId> {
        self.known.get_mut().forget();
        self.forget_content(user);
        for index in 0..self[user].operands.len() {
            if self[user][index] == old {
                self.remove_use(user, index);
                let uses = &mut self.links[new.node.index()].uses;
                uses.push(Use { user, index: index as u32 });
                self.links[user.index()].slots[index] = uses.len() as u32 - 1;
                self.journal.nodes[user.index()].operands[index] = new;
                self.journal.edits.push(Edit::Operand { user, index: index as u32, old });
            }
        }
        self.touched.push(user);
        self.update_divergence(user);
        let content = Content::of(self.journal.node(user));
        match register(&mut self.by_content, &self.journal, user, content) {
            Registration::Done(hash) => self.links[user.index()].hash = Some(hash),
            Registration::Unshared => {}
            Registration::Twin(twin) => return Some(twin),
        }
        None
    }

    fn forget_content(&mut self, id: NodeId) {
        if let Some(hash) = self.links[id.index()].hash.take() {
            self.by_content.remove(&hash);
        }
    }

    fn absorb(&mut self, twin: NodeId, duplicate: NodeId) {
        self.weaken_flags(twin, self[duplicate].flags);
        let History { origins, order, .. } = self.journal.history[duplicate.index()].clone();
        self.add_origins(twin, &origins);
        let kept = &mut self.journal.history[twin.index()].order;
        *kept = order.min(*kept);
    }

    fn weaken_flags(&mut self, node: NodeId, allowed: Flags) {
        let old = self[node].flags;
        let new = old & (allowed | Flags::DIVERGENCE);
        if new != old {
            self.known.get_mut().forget();
            self.journal.nodes[node.index()].flags = new;
            self.journal.edits.push(Edit::Flags { node, old });
        }
    }

    fn add_origins(&mut self, id: NodeId, more: &[InstId]) {
        if is_shared_leaf(&self[id]) {
            return;
        }
        let origins = &mut self.journal.history[id.index()].origins;
        for origin in more {
            if origins.len() < MAX_ORIGINS && !origins.contains(origin) {
                origins.push(*origin);
            }
        }
    }

    fn derive_divergence(&self, node: &Node) -> bool {
        if !self.semantics.tracks_divergence() || node.flags.contains(Flags::UNIFORM) {
            return false;
        }
        let inherited = || {
            let mut data = node.operands.iter().filter(|operand| operand.ty != ValueType::CHAIN);
            data.any(|&operand| self[operand].divergent)
        };
        node.flags.contains(Flags::DIVERGENT)
            || self.semantics.divergence(node).unwrap_or_else(inherited)
    }

    fn update_divergence(&mut self, changed: NodeId) {
        // Selection must not change what the users already selected were chosen for.
        if !self.semantics.tracks_divergence() || self.phase == Phase::Select {
            return;
        }
        let mut stale: NodeList = smallvec![changed];
        while let Some(id) = stale.pop() {
            if self.derive_divergence(&self[id]) != self[id].divergent {
                self.journal.nodes[id.index()].divergent ^= true;
                self.journal.edits.push(Edit::Divergence(id));
                stale.extend(self.uses(id).iter().map(|used| used.user));
            }
        }
    }
}

/// A constant or the like serves many instructions and stands for none of them.
fn is_shared_leaf(node: &Node) -> bool {
    node.operands.is_empty() && !matches!(node.opcode, Opcode::Intrinsic(_) | Opcode::Machine(_))
}
