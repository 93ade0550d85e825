//! A pattern while it is being compiled: still made of records, with its fragments inlined.

use std::fmt::Write;

use smallvec::SmallVec;

use super::catalog::{Catalog, Kind};
use crate::patterns::{NodeProperties, PatternSet, PatternTypes};
use crate::tablegen::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head<'a> {
    /// A bare `$name`.
    Unset,
    Int(i64),
    Leaf(Record<'a>),
    /// The head of a list, which may have no children, as `(imm)`.
    Operator(Record<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call<'a> {
    pub fragment: Record<'a>,
    /// Tells apart the uses of fragments whose code reads their operands. Zero for the others.
    pub scope: u32,
}

/// Marks the tree that was passed as an operand to the fragment of a [`Call`].
#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    pub scope: u32,
    pub index: usize,
    pub name: &'a str,
}

#[derive(Clone, Debug)]
pub struct Tree<'a> {
    pub head: Head<'a>,
    pub name: Option<&'a str>,
    pub children: Vec<Tree<'a>>,
    /// The result that each cast applies to, and a record that gives its types.
    pub casts: SmallVec<[(usize, Record<'a>); 1]>,
    pub calls: Vec<Call<'a>>,
    pub captures: Vec<Capture<'a>>,
    pub transform: Option<Record<'a>>,
    /// An operand that the instruction's defaults supplied.
    pub is_default: bool,
    /// During inference, the variables of its results.
    pub variables: std::ops::Range<usize>,
    /// After inference.
    pub types: PatternTypes,
}

impl<'a> Tree<'a> {
    pub fn new(head: Head<'a>, children: Vec<Tree<'a>>) -> Self {
        Tree {
            head,
            name: None,
            children,
            casts: SmallVec::new(),
            calls: Vec::new(),
            captures: Vec::new(),
            transform: None,
            is_default: false,
            variables: 0..0,
            types: PatternTypes::new(),
        }
    }

    /// The same node over other children.
    pub fn with_children(&self, children: Vec<Tree<'a>>) -> Self {
        Tree {
            name: self.name,
            casts: self.casts.clone(),
            calls: self.calls.clone(),
            captures: self.captures.clone(),
            transform: self.transform,
            types: self.types.clone(),
            ..Tree::new(self.head, children)
        }
    }

    pub fn record(&self) -> Option<Record<'a>> {
        match self.head {
            Head::Leaf(record) | Head::Operator(record) => Some(record),
            _ => None,
        }
    }

    pub fn kind(&self, catalog: &Catalog<'_>) -> Kind {
        self.record().map_or(Kind::Other, |record| catalog.kind(record))
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.head, Head::Operator(_))
    }

    pub fn is(&self, name: &str) -> bool {
        self.record().is_some_and(|record| record.name() == name)
    }

    pub fn is_splat(&self) -> bool {
        self.is("immAllOnesV") || self.is("immAllZerosV")
    }

    /// This node and all below it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Tree<'a>> {
        crate::patterns::preorder(self, |tree| &tree.children)
    }

    pub fn find(&self, name: &str) -> Option<&Tree<'a>> {
        self.walk().find(|tree| tree.name == Some(name))
    }

    /// Those of an `SDNode` or an intrinsic.
    pub fn properties(&self, catalog: &Catalog<'_>, set: &PatternSet) -> NodeProperties {
        match self.kind(catalog) {
            Kind::Node(index) => set.nodes[index].properties,
            Kind::Intrinsic(index) => {
                let intrinsic = &set.intrinsics[index];
                let (reads, writes) = (intrinsic.reads_memory, intrinsic.writes_memory);
                let properties = [
                    (intrinsic.has_chain(), NodeProperties::HAS_CHAIN),
                    (intrinsic.commutative, NodeProperties::COMMUTATIVE),
                    (reads, NodeProperties::MAY_LOAD),
                    (writes, NodeProperties::MAY_STORE),
                    (intrinsic.side_effects || reads && writes, NodeProperties::SIDE_EFFECT),
                ];
                properties.into_iter().filter(|&(has, _)| has).map(|(_, it)| it).collect()
            }
            _ => NodeProperties::empty(),
        }
    }

    /// As llvm-tblgen prints a tree, without its type sets.
    pub fn spell(&self, catalog: &Catalog<'_>, set: &PatternSet) -> String {
        let mut text = String::new();
        self.write(catalog, set, &mut text).expect("a string takes any text");
        text
    }

    fn write(&self, catalog: &Catalog<'_>, set: &PatternSet, out: &mut String) -> std::fmt::Result {
        match self.head {
            Head::Unset => out.push('?'),
            Head::Int(int) => write!(out, "{int}")?,
            Head::Leaf(record) => out.push_str(record.name()),
            Head::Operator(record) => {
                let mut separator = " ";
                if let Kind::Intrinsic(index) = catalog.kind(record) {
                    let intrinsic = &set.intrinsics[index];
                    let node = match (intrinsic.results.is_empty(), intrinsic.has_chain()) {
                        (true, _) => "void",
                        (false, true) => "w_chain",
                        (false, false) => "wo_chain",
                    };
                    write!(out, "(intrinsic_{node} {}", catalog.intrinsic_numbers[index])?;
                    separator = ", ";
                } else {
                    write!(out, "({}", record.name())?;
                }
                for child in self.children.iter().filter(|child| !child.is_default) {
                    out.push_str(std::mem::replace(&mut separator, ", "));
                    child.write(catalog, set, out)?;
                }
                out.push(')');
            }
        }
        for Call { fragment, scope } in &self.calls {
            match scope {
                0 => write!(out, "<<P:Predicate_{fragment:?}>>")?,
                _ => write!(out, "<<P:{scope}:Predicate_{fragment:?}>>")?,
            }
        }
        if let Some(transform) = self.transform {
            write!(out, "<<X:{transform:?}>>")?;
        }
        if let Some(name) = self.name {
            write!(out, ":${name}")?;
        }
        self.captures.iter().try_for_each(|it| write!(out, ":$pred:{}:{}", it.scope, it.name))
    }
}

/// Calls `visit` with every way to take one item from each list, the last list changing fastest.
pub fn each_combination<T: Clone, E>(
    lists: &[&[T]],
    mut visit: impl FnMut(Vec<T>) -> Result<(), E>,
) -> Result<(), E> {
    if lists.iter().any(|list| list.is_empty()) {
        return Ok(());
    }
    let mut choice = vec![0; lists.len()];
    loop {
        visit(lists.iter().zip(&choice).map(|(list, &at)| list[at].clone()).collect())?;
        let Some(at) = (0..lists.len()).rfind(|&at| choice[at] + 1 < lists[at].len()) else {
            return Ok(());
        };
        choice[at] += 1;
        choice[at + 1..].fill(0);
    }
}
