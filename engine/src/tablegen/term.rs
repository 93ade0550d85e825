//! Values and expressions. Each is stored once, so equal terms have equal indices, and a record
//! that inherits a field copies four bytes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::limits::{MAX_ELEMENTS, MAX_NESTING};
use super::operator::Operator;
use super::store::{ClassId, RecordId};
use super::types::{Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

impl Term {
    pub const UNSET: Self = Self(0);

    pub const fn bit(bit: bool) -> Self {
        Self(1 + bit as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name, or the text of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol(u32);

/// A sequence of terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Seq(u32);

impl Seq {
    const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Unset,
    Bit(bool),
    Int(i64),
    /// `code` tells that it was written in `[{ }]`, which only printing cares about.
    Str {
        text: Symbol,
        code: bool,
    },
    /// Least significant first.
    Bits(Seq),
    /// With the type of the elements.
    List(Type, Seq),
    /// The operator and then the arguments, each with a name or `?`.
    Dag {
        values: Seq,
        names: Seq,
    },
    Def(RecordId),
    /// The name of an anonymous record. It stays open until the record is finished, because each
    /// copy that a loop or a multiclass makes needs a name of its own.
    Anonymous(Symbol),
    /// A template argument, a field or an iteration variable.
    Var(Symbol, Type),
    BitOf(Term, u32),
    Field(Term, Symbol, Type),
    Apply(Operator, Type, Seq),
    /// `Class<...>`. A key is a parameter's position, or its variable if it was passed by name.
    Instance {
        class: ClassId,
        keys: Seq,
        values: Seq,
    },
}

/// A superset of the variables that a term mentions, hashed to bits. Substitution skips every term
/// whose set misses the variables being replaced, which is what makes it cheap.
pub(super) type Mentions = u64;

/// In the [`Mentions`] of everything that is not yet a plain value.
pub(super) const OPEN: Mentions = 1 << 63;

impl Symbol {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn mention(self) -> Mentions {
        1 << (self.0 % 63)
    }
}

/// Where a node is looked for first. The first node that asks for a home gets it, and only the others
/// go to the hash index. That index is too large for the processor's cache, and a home has mostly just
/// been read.
#[derive(Clone, Copy)]
enum Home {
    Number(usize),
    Record(RecordId),
    Text(Symbol),
    Sequence(Seq),
}

impl Node {
    #[inline(always)]
    fn home(self) -> Option<Home> {
        match self {
            Node::Int(int @ 0..1024) => Some(Home::Number(int as usize)),
            Node::Def(id) => Some(Home::Record(id)),
            Node::Str { text, .. } | Node::Anonymous(text) | Node::Var(text, _) => {
                Some(Home::Text(text))
            }
            Node::Bits(items)
            | Node::List(_, items)
            | Node::Apply(_, _, items)
            | Node::Dag { values: items, .. }
            | Node::Instance { values: items, .. } => Some(Home::Sequence(items)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    mentions: Mentions,
    ty: Type,
    /// For a plain value, its elements and levels as a tree; sharing hides both.
    elements: u32,
    depth: u16,
    /// The first sequence whose newest item this is. It is a home in the sense of [`Home`].
    sequence: Seq,
}

#[derive(Clone)]
pub(super) struct Terms {
    pub types: Types,
    entries: Vec<Entry>,
    entry_index: Index,
    /// The terms that have a [`Home`] there. `?` marks a free one.
    by_number: Vec<Term>,
    by_record: Vec<Term>,
    by_text: Vec<Term>,
    /// Each sequence is its length, the term whose home it is, and then its items.
    sequences: Vec<Term>,
    sequence_index: Index,
    text: String,
    text_ends: Vec<u32>,
    text_index: Index,
    /// Whether some value has passed [`MAX_ELEMENTS`] or [`MAX_NESTING`].
    pub oversized: bool,
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            types: Types::new(),
            entries: Vec::new(),
            entry_index: Index::new(),
            by_number: Vec::new(),
            by_record: Vec::new(),
            by_text: Vec::new(),
            sequences: Vec::new(),
            sequence_index: Index::new(),
            text: String::new(),
            text_ends: vec![0],
            text_index: Index::new(),
            oversized: false,
        };
        terms.add_sequence(&[]);
        terms.add(Node::Unset, Type::UNSET);
        terms.add(Node::Bit(false), Type::BIT);
        terms.add(Node::Bit(true), Type::BIT);
        terms
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Roughly the memory in use, with that of the indices.
    pub fn bytes(&self) -> usize {
        self.entries.len() * (size_of::<Entry>() + 32)
            + self.sequences.len() * 8
            + self.text_ends.len() * 24
            + self.text.len()
    }

    #[inline(always)]
    pub fn node(&self, term: Term) -> Node {
        self.entries.as_slice()[term.index()].node
    }

    #[inline(always)]
    pub fn ty(&self, term: Term) -> Type {
        self.entries.as_slice()[term.index()].ty
    }

    #[inline(always)]
    pub fn mentions(&self, term: Term) -> Mentions {
        self.entries.as_slice()[term.index()].mentions
    }

    /// Whether nothing in `term` waits to be evaluated. `?` is such a value.
    #[inline(always)]
    pub fn is_value(&self, term: Term) -> bool {
        self.mentions(term) == 0
    }

    #[inline]
    pub fn items(&self, seq: Seq) -> &[Term] {
        let start = seq.0 as usize + 2;
        &self.sequences[start..start + self.sequences[start - 2].index()]
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.text_range(symbol)]
    }

    #[inline(always)]
    fn text_range(&self, Symbol(index): Symbol) -> std::ops::Range<usize> {
        self.text_ends[index as usize] as usize..self.text_ends[index as usize + 1] as usize
    }

    pub fn as_str(&self, term: Term) -> Option<&str> {
        match self.node(term) {
            Node::Str { text, .. } => Some(self.text(text)),
            _ => None,
        }
    }

    pub fn as_list(&self, term: Term) -> Option<&[Term]> {
        match self.node(term) {
            Node::List(_, items) => Some(self.items(items)),
            _ => None,
        }
    }

    /// The number that an `int`, a `bit` or fully known `bits` stand for.
    pub fn as_int(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Int(int) => Some(int),
            Node::Bit(bit) => Some(bit.into()),
            Node::Bits(bits) => self.items(bits).iter().rev().try_fold(0, |int, &bit| {
                let Node::Bit(bit) = self.node(bit) else { return None };
                Some(int << 1 | i64::from(bit))
            }),
            _ => None,
        }
    }

    #[inline]
    pub fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.symbol_with(FxBuildHasher.hash_one(text), text)
    }

    fn symbol_with(&self, hash: u64, text: &str) -> Option<Symbol> {
        self.text_index
            .find(hash, |id| self.text.as_bytes()[self.text_range(Symbol(id))] == *text.as_bytes())
            .map(Symbol)
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(text);
        self.symbol_with(hash, text).unwrap_or_else(|| {
            let id = self.text_ends.len() as u32 - 1;
            self.text.push_str(text);
            self.text_ends.push(self.text.len() as u32);
            self.text_index.insert(hash, id);
            Symbol(id)
        })
    }

    pub fn seq(&mut self, items: &[Term]) -> Seq {
        let Some(newest) = items.iter().map(|item| item.index()).max() else { return Seq::EMPTY };
        match self.entries[newest].sequence {
            Seq::EMPTY => {
                self.entries[newest].sequence = self.add_sequence(items);
                self.entries[newest].sequence
            }
            first if self.items(first) == items => first,
            _ => {
                let hash = FxBuildHasher.hash_one(items);
                let known = self.sequence_index.find(hash, |id| self.items(Seq(id)) == items);
                known.map(Seq).unwrap_or_else(|| {
                    let seq = self.add_sequence(items);
                    self.sequence_index.insert(hash, seq.0);
                    seq
                })
            }
        }
    }

    fn add_sequence(&mut self, items: &[Term]) -> Seq {
        let seq = Seq(self.sequences.len() as u32);
        self.sequences.extend([Term(items.len() as u32), Term::UNSET]);
        self.sequences.extend_from_slice(items);
        seq
    }

    /// Room for a large target, so that the tables are not copied as they grow. What stays unused
    /// takes no memory.
    pub fn reserve(&mut self) {
        self.entries.reserve(1 << 18);
        self.sequences.reserve(1 << 20);
        self.text.reserve(1 << 22);
    }

    /// The term for `node`, if anything has needed one.
    #[inline(always)]
    pub fn find(&self, node: Node) -> Option<Term> {
        match node.home().map(|home| self.resident(home)) {
            Some(Term::UNSET) => None,
            Some(term) if self.node(term) == node => Some(term),
            _ => self.find_in_index(node),
        }
    }

    fn find_in_index(&self, node: Node) -> Option<Term> {
        let hash = FxBuildHasher.hash_one(node);
        self.entry_index.find(hash, |id| self.node(Term(id)) == node).map(Term)
    }

    #[inline(always)]
    fn resident(&self, home: Home) -> Term {
        let (table, at) = match home {
            Home::Number(number) => (&self.by_number, number),
            Home::Record(id) => (&self.by_record, id.index()),
            Home::Text(text) => (&self.by_text, text.index()),
            Home::Sequence(seq) => (&self.sequences, seq.0 as usize + 1),
        };
        if at < table.len() { table.as_slice()[at] } else { Term::UNSET }
    }

    fn move_in(&mut self, home: Home, term: Term) {
        let (table, at) = match home {
            Home::Number(number) => (&mut self.by_number, number),
            Home::Record(id) => (&mut self.by_record, id.index()),
            Home::Text(text) => (&mut self.by_text, text.index()),
            Home::Sequence(seq) => (&mut self.sequences, seq.0 as usize + 1),
        };
        if at >= table.len() {
            table.resize(at + 1024, Term::UNSET);
        }
        table[at] = term;
    }

    /// The term for `node`, whose type is `ty`. Nothing is evaluated.
    #[inline(always)]
    pub fn add(&mut self, node: Node, ty: Type) -> Term {
        self.find(node).unwrap_or_else(|| self.add_new(node, ty))
    }

    fn add_new(&mut self, node: Node, ty: Type) -> Term {
        let (term, entry) = (Term(self.entries.len() as u32), self.measure(node, ty));
        self.oversized |=
            entry.elements as usize > MAX_ELEMENTS || usize::from(entry.depth) > MAX_NESTING;
        self.entries.push(entry);
        match node.home().filter(|&home| self.resident(home) == Term::UNSET) {
            Some(home) => self.move_in(home, term),
            None => self.entry_index.insert(FxBuildHasher.hash_one(node), term.0),
        }
        term
    }

    fn measure(&self, node: Node, ty: Type) -> Entry {
        let mentions = match node {
            Node::Anonymous(name) | Node::Var(name, _) => OPEN | name.mention(),
            Node::BitOf(..) | Node::Field(..) | Node::Apply(..) | Node::Instance { .. } => OPEN,
            _ => 0,
        };
        let mut entry = Entry { node, mentions, ty, elements: 0, depth: 0, sequence: Seq::EMPTY };
        for child in self.children(&node).into_iter().flatten() {
            let child = &self.entries[child.index()];
            entry.mentions |= child.mentions;
            entry.elements = entry.elements.saturating_add(child.elements).saturating_add(1);
            entry.depth = entry.depth.max(child.depth.saturating_add(1));
        }
        if entry.mentions == 0 { entry } else { Entry { elements: 0, depth: 0, ..entry } }
    }

    pub fn children<'a>(&'a self, node: &'a Node) -> [&'a [Term]; 2] {
        match *node {
            Node::BitOf(ref base, _) | Node::Field(ref base, ..) => {
                [std::slice::from_ref(base), &[]]
            }
            Node::Bits(items)
            | Node::List(_, items)
            | Node::Apply(_, _, items)
            | Node::Instance { values: items, .. } => [self.items(items), &[]],
            Node::Dag { values, names } => [self.items(values), self.items(names)],
            _ => [&[], &[]],
        }
    }

    /// The first part of `term` that is not yet a value.
    pub fn open_part(&self, term: Term) -> Option<Term> {
        let node = self.node(term);
        self.children(&node).into_iter().flatten().copied().find(|&part| !self.is_value(part))
    }

    /// Whether the variable `name` really occurs in `term`.
    pub fn contains(&self, term: Term, name: Symbol) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            if self.mentions(term) & name.mention() != 0 && seen.insert(term) {
                match self.node(term) {
                    Node::Var(found, _) if found == name => return true,
                    node => pending.extend(self.children(&node).into_iter().flatten()),
                }
            }
        }
        false
    }

    pub fn int(&mut self, int: i64) -> Term {
        self.add(Node::Int(int), Type::INT)
    }

    pub fn string(&mut self, text: &str, code: bool) -> Term {
        let text = self.symbol(text);
        self.add(Node::Str { text, code }, Type::STRING)
    }

    pub fn name(&mut self, text: Symbol) -> Term {
        self.add(Node::Str { text, code: false }, Type::STRING)
    }

    pub fn var(&mut self, name: Symbol, ty: Type) -> Term {
        self.add(Node::Var(name, ty), ty)
    }

    pub fn bits(&mut self, bits: &[Term]) -> Term {
        let (ty, bits) = (self.types.bits(bits.len()), self.seq(bits));
        self.add(Node::Bits(bits), ty)
    }

    pub fn list(&mut self, element: Type, items: &[Term]) -> Term {
        let (ty, items) = (self.types.list(element), self.seq(items));
        self.add(Node::List(element, items), ty)
    }

    pub fn dag(&mut self, values: &[Term], names: &[Term]) -> Term {
        let (values, names) = (self.seq(values), self.seq(names));
        self.add(Node::Dag { values, names }, Type::DAG)
    }

    pub fn unevaluated(&mut self, operator: Operator, ty: Type, operands: &[Term]) -> Term {
        let operands = self.seq(operands);
        self.add(Node::Apply(operator, ty, operands), ty)
    }
}

/// An open-addressing index into keys that are stored elsewhere, flat and only once.
#[derive(Clone)]
struct Index {
    /// A hash and an id, or [`Index::FREE`]. The length is a power of two, at most half in use.
    buckets: Vec<(u32, u32)>,
    used: usize,
}

impl Index {
    const FREE: u32 = u32::MAX;

    fn new() -> Self {
        Self { buckets: vec![(0, Self::FREE); 1024], used: 0 }
    }

    fn find(&self, hash: u64, is_key: impl Fn(u32) -> bool) -> Option<u32> {
        let (buckets, mut at) = (self.buckets.as_slice(), hash as u32 as usize);
        loop {
            at &= buckets.len() - 1;
            match buckets[at] {
                (_, Self::FREE) => return None,
                (found, id) if found == hash as u32 && is_key(id) => return Some(id),
                _ => at += 1,
            }
        }
    }

    fn insert(&mut self, hash: u64, id: u32) {
        self.used += 1;
        if self.used * 2 > self.buckets.len() {
            let larger = vec![(0, Self::FREE); self.buckets.len() * 2];
            for bucket in std::mem::replace(&mut self.buckets, larger) {
                if bucket.1 != Self::FREE {
                    self.place(bucket);
                }
            }
        }
        self.place((hash as u32, id));
    }

    fn place(&mut self, bucket: (u32, u32)) {
        let buckets = self.buckets.as_mut_slice();
        let mut at = bucket.0 as usize & (buckets.len() - 1);
        while buckets[at].1 != Self::FREE {
            at = (at + 1) & (buckets.len() - 1);
        }
        buckets[at] = bucket;
    }
}
