//! Values and expressions, each stored once, so that equal terms have equal indices.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::store::RecordId;
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symbol(u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Seq(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Unset,
    Bit(bool),
    Int(i64),
    Str { text: Symbol, code: bool },
    Bits(Seq),
    List(Type, Seq),
    Dag { values: Seq, names: Seq },
    Def(RecordId),
    Var(Symbol, Type),
}

#[derive(Default)]
pub(super) struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    seqs: IndexSet<Arc<[Term]>, FxBuildHasher>,
    texts: IndexSet<Box<str>, FxBuildHasher>,
}

impl Terms {
    pub fn node(&self, term: Term) -> Node {
        self.nodes[term.0 as usize]
    }
    pub fn items(&self, seq: Seq) -> &[Term] {
        &self.seqs[seq.0 as usize]
    }
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
    pub fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.texts.get_index_of(text).map(|index| Symbol(index as u32))
    }
    pub fn as_str(&self, term: Term) -> Option<&str> {
        match self.node(term) {
            Node::Str { text, .. } => Some(self.text(text)),
            _ => None,
        }
    }
}
