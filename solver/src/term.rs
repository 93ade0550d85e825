//! Words that are formulas over unknowns.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::paths::with_session;
use crate::word::{Binary, Function, Word, mask, operators};

/// A formula. It has a meaning only on the path of [`crate::explore`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(i128),
    Variable { name: Rc<str>, bits: u32, is_pointer: bool },
    Binary(Binary, Term, Term),
    Select(Term, Term, Term),
    Apply { function: usize, operands: Rc<[Term]>, definition: Option<Term> },
}

pub(crate) type Compute = Rc<dyn Fn(&[i128]) -> i128>;

#[derive(Clone, Copy)]
pub(crate) struct Facts {
    /// No bit from here on is set. A term that may be negative has 128.
    pub width: u32,
    /// The same for the same formula, in whatever order its parts were made.
    pub fingerprint: u64,
}

/// All terms, each once. A term comes after its operands.
#[derive(Default)]
pub(crate) struct Graph {
    nodes: IndexMap<Node, Facts, FxBuildHasher>,
    pub functions: IndexMap<String, (Function, Option<Compute>), FxBuildHasher>,
}

impl Term {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// An unknown of `bits` bits. The same name and width give the same one.
    pub fn variable(name: &str, bits: u32) -> Self {
        let node = Node::Variable { name: name.into(), bits, is_pointer: false };
        with_session(|session| session.graph.add(node))
    }

    /// An unknown for which [`example`](Self::example) takes an aligned address.
    pub fn pointer(name: &str, bits: u32) -> Self {
        let node = Node::Variable { name: name.into(), bits, is_pointer: true };
        with_session(|session| session.graph.add(node))
    }

    /// The entry at `key` of a table about which nothing is known.
    pub fn entry(table: &str, key: Term, bits: u32) -> Self {
        let function = Function::new(table.to_owned(), bits);
        with_session(|session| session.graph.apply(function, || None, &[key], None))
    }

    /// The value for small numbers and ordinary pointers.
    pub fn example(self) -> i128 {
        with_session(|session| session.sample(0, self))
    }

    /// The pointers that this is computed from, other than through a function or a table.
    pub fn pointers(self) -> Vec<Term> {
        with_session(|session| {
            let graph = &session.graph;
            let mut cone = graph.cone(&[self], |node| !matches!(node, Node::Apply { .. }));
            cone.retain(|&term| {
                matches!(graph.node(term), Node::Variable { is_pointer: true, .. })
            });
            cone
        })
    }
}

impl Node {
    fn children(&self) -> Vec<Term> {
        match *self {
            Self::Constant(_) | Self::Variable { .. } => Vec::new(),
            Self::Binary(_, a, b) => vec![a, b],
            Self::Select(condition, a, b) => vec![condition, a, b],
            Self::Apply { ref operands, definition, .. } => {
                operands.iter().copied().chain(definition).collect()
            }
        }
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: Term) -> &Node {
        self.nodes.get_index(term.index()).expect("the term is of this session").0
    }

    pub fn facts(&self, term: Term) -> Facts {
        self.nodes[term.index()]
    }

    pub fn constant(&self, term: Term) -> Option<i128> {
        if let Node::Constant(value) = self.node(term) { Some(*value) } else { None }
    }

    /// The terms that `roots` are made of, operands first. `opens` says which to look into.
    pub fn cone(&self, roots: &[Term], opens: impl Fn(&Node) -> bool) -> Vec<Term> {
        let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
        while let Some(term) = pending.pop() {
            if seen.insert(term) && opens(self.node(term)) {
                pending.extend(self.node(term).children());
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    /// Like a fingerprint, but with a hash that is strong enough to rest an answer on.
    pub fn digest(&self, roots: &[Term]) -> u64 {
        let (hasher, mut digests) =
            (BuildHasherDefault::<DefaultHasher>::new(), FxHashMap::default());
        for term in self.cone(roots, |_| true) {
            let of = |term: &Term| -> u64 { digests[term] };
            let digest = match self.node(term) {
                leaf @ (Node::Constant(_) | Node::Variable { .. }) => hasher.hash_one(leaf),
                Node::Binary(operation, a, b) => {
                    hasher.hash_one(("binary", operation, of(a), of(b)))
                }
                Node::Select(condition, a, b) => {
                    hasher.hash_one(("select", [condition, a, b].map(of)))
                }
                Node::Apply { function, operands, definition } => {
                    let parts: Vec<_> = operands.iter().chain(definition).map(of).collect();
                    hasher.hash_one(("apply", &self.functions[*function].0.name, parts))
                }
            };
            digests.insert(term, digest);
        }
        hasher.hash_one(roots.iter().map(|root| digests[root]).collect::<Vec<_>>())
    }

    pub fn add(&mut self, node: Node) -> Term {
        if let Some(index) = self.nodes.get_index_of(&node) {
            return Term(index as u32);
        }
        let facts =
            Facts { width: self.width(&node).min(128), fingerprint: self.fingerprint(&node) };
        Term(self.nodes.insert_full(node, facts).0 as u32)
    }

    fn fingerprint(&self, node: &Node) -> u64 {
        let of = |term| self.facts(term).fingerprint;
        match *node {
            Node::Constant(_) | Node::Variable { .. } => FxBuildHasher.hash_one(node),
            Node::Binary(operation, a, b) => FxBuildHasher.hash_one((operation, of(a), of(b))),
            Node::Select(condition, a, b) => FxBuildHasher.hash_one([condition, a, b].map(of)),
            Node::Apply { function, ref operands, .. } => {
                let name = FxBuildHasher.hash_one(&self.functions[function].0.name);
                operands.iter().fold(name, |all, &term| FxBuildHasher.hash_one((all, of(term))))
            }
        }
    }

    fn width(&self, node: &Node) -> u32 {
        let (operation, a, b) = match *node {
            Node::Constant(value) => return 128 - value.leading_zeros(),
            Node::Variable { bits, .. } => return bits,
            Node::Select(_, a, b) => return self.facts(a).width.max(self.facts(b).width),
            Node::Apply { function, .. } => return self.functions[function].0.bits,
            Node::Binary(operation, a, b) => (operation, a, b),
        };
        let (first, second) = (self.facts(a).width, self.facts(b).width);
        let amount = self.constant(b).map(|amount| (amount as u128).min(128) as u32);
        match operation {
            Binary::Equal | Binary::Less => 1,
            Binary::And => first.min(second),
            Binary::Or | Binary::Xor => first.max(second),
            Binary::Add => first.max(second) + 1,
            Binary::Mul => first + second,
            Binary::Remainder => first,
            Binary::ShiftLeft => first + amount.unwrap_or((1 << second.min(8)) - 1),
            Binary::ShiftRight if first < 128 => first.saturating_sub(amount.unwrap_or(0)),
            Binary::Sub | Binary::Quotient | Binary::ShiftRight => 128,
        }
    }

    pub fn binary(&mut self, operation: Binary, mut a: Term, mut b: Term) -> Term {
        use Binary::*;
        let order = |term| (self.constant(term).is_some(), self.facts(term).fingerprint);
        if matches!(operation, Add | Mul | And | Or | Xor | Equal) && order(b) < order(a) {
            (a, b) = (b, a);
        }
        let (left, right, width) = (self.constant(a), self.constant(b), self.facts(a).width);
        let value = match (operation, left, right) {
            (_, Some(a), Some(b)) => operation.evaluate(a, b),
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight, _, Some(0)) | (Mul, _, Some(1)) => {
                return a;
            }
            (Mul, _, Some(0)) | (ShiftLeft | ShiftRight, Some(0), _) => 0,
            (And, _, Some(kept)) if kept & mask(width) == mask(width) => return a,
            (And, _, Some(kept)) if kept & mask(width) == 0 => 0,
            (Or, _, Some(set)) if set & mask(width) == mask(width) => set,
            (And | Or, ..) if a == b => return a,
            (Sub | Xor | Less, ..) if a == b => 0,
            (Equal, ..) if a == b => 1,
            (ShiftRight, _, Some(amount)) if width < 128 && amount >= width.into() => 0,
            (Quotient, _, Some(divisor @ 1..)) if width < 128 && divisor.count_ones() == 1 => {
                let amount = self.add(Node::Constant(divisor.trailing_zeros().into()));
                return self.binary(ShiftRight, a, amount);
            }
            (Remainder, _, Some(divisor @ 1..)) if divisor.count_ones() == 1 => {
                let kept = self.add(Node::Constant(divisor - 1));
                return self.binary(And, a, kept);
            }
            _ => return self.add(Node::Binary(operation, a, b)),
        };
        self.add(Node::Constant(value))
    }

    fn apply(
        &mut self,
        function: Function,
        compute: impl FnOnce() -> Option<Compute>,
        operands: &[Term],
        definition: Option<Term>,
    ) -> Term {
        let function = match self.functions.get_index_of(&function.name) {
            Some(index) => index,
            None => self.functions.insert_full(function.name.clone(), (function, compute())).0,
        };
        self.add(Node::Apply { function, operands: operands.into(), definition })
    }
}

operators!(Term);

impl From<i128> for Term {
    fn from(value: i128) -> Self {
        with_session(|session| session.graph.add(Node::Constant(value)))
    }
}

impl Word for Term {
    fn binary(operation: Binary, a: Self, b: Self) -> Self {
        with_session(|session| session.graph.binary(operation, a, b))
    }

    fn goes_before(self, other: Self) -> bool {
        with_session(|session| {
            session.graph.facts(self).fingerprint < session.graph.facts(other).fingerprint
        })
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        match self.known() {
            Some(0) => otherwise,
            None if then != otherwise => {
                with_session(|session| session.graph.add(Node::Select(self, then, otherwise)))
            }
            _ => then,
        }
    }

    fn known(self) -> Option<i128> {
        with_session(|session| session.graph.constant(self))
    }

    fn unknown(self) -> Option<Term> {
        self.known().is_none().then_some(self)
    }

    fn decide(self) -> bool {
        with_session(|session| session.decide(self))
    }

    fn settle(self, bits: u32) -> u128 {
        let low = self.low(bits);
        if let Some(value) = low.known() {
            return value as u128;
        }
        let wires = with_session(|session| session.bits(low, bits));
        let is_set = |position: &u32| {
            wires[*position as usize].constant().unwrap_or_else(|| low.bit(*position).decide())
        };
        (0..bits).filter(is_set).map(|position| 1 << position).sum()
    }

    fn opaque<const N: usize>(
        function: impl FnOnce() -> Function,
        operands: [Self; N],
        compute: impl Fn([i128; N]) -> i128 + 'static,
    ) -> Self {
        let values = operands.map(Self::known);
        if values.iter().all(Option::is_some) {
            return Self::from(compute(values.map(Option::unwrap_or_default)));
        }
        let on_slice = move |values: &[i128]| compute(std::array::from_fn(|index| values[index]));
        let (function, compute) = (function(), || Some(Rc::new(on_slice) as Compute));
        with_session(|session| session.graph.apply(function, compute, &operands, None))
    }

    fn named<const N: usize>(
        function: impl FnOnce() -> Function,
        operands: [Self; N],
        definition: Self,
    ) -> Self {
        if definition.known().is_some() {
            return definition;
        }
        let function = function();
        let definition = Some(definition.low(function.bits));
        with_session(|session| session.graph.apply(function, || None, &operands, definition))
    }
}
