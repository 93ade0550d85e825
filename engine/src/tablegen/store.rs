//! Records and classes as they are kept: a shared layout, and eight bytes for each field.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::names::Names;
use super::term::{Symbol, Term, Terms};
use super::types::Type;
use crate::source::{Span, Splice, index_type};

index_type! {
    /// A record. Records are numbered in the order in which the source makes them.
    pub struct RecordId;
}

index_type! {
    /// A class.
    pub struct ClassId;
}

/// One link in the chain of statements that made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub kind: StepKind,
    /// The whole statement; for `foreach`, its head.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum StepKind {
    Def,
    /// A class used as a value, as in `Operand<i32>`.
    Instance,
    Defm,
    Foreach,
}

/// The span of an expression or statement, by its place in [`Store::spans`].
#[derive(Clone, Copy)]
pub(super) struct Origin(u32);

/// A [`Step`] as it is kept.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub kind: StepKind,
    pub statement: Origin,
    /// The byte of that file which llvm-tblgen lists as a location, if it lists this site.
    pub anchor: Option<u32>,
}

/// A list of sites, by its outermost link in [`Store::links`]. Copies share the inner links.
#[derive(Clone, Copy)]
pub(super) struct Chain(u32);

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub ty: Type,
    /// Declared with `field`, and so allowed to stay unresolved.
    pub may_stay_open: bool,
}

/// What records with the same superclasses and declarations have in common.
#[derive(Clone)]
pub(super) struct Layout {
    pub fields: IndexMap<Symbol, Field, FxBuildHasher>,
    /// Every superclass, each after its own. One that is reached twice is listed twice.
    pub classes: Vec<ClassId>,
    pub direct: Vec<ClassId>,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub value: Term,
    pub origin: Origin,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub condition: Option<Term>,
    pub message: Term,
    pub origin: Origin,
}

/// The part of a class or an unfinished record that inheritance copies.
#[derive(Clone)]
pub(super) struct Body {
    pub layout: Arc<Layout>,
    /// One for each field of the layout.
    pub slots: Vec<Slot>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    /// As written.
    pub name: Symbol,
    /// Qualified by the class or multiclass, so that substitution cannot capture it.
    pub variable: Symbol,
    pub ty: Type,
    pub default: Slot,
}

/// The head of a class or multiclass.
#[derive(Clone)]
pub(super) struct Template {
    pub name: Symbol,
    /// The variable behind `NAME`.
    pub name_variable: Symbol,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub(super) struct ClassDef {
    pub template: Arc<Template>,
    pub span: Span,
    /// The type of its instances.
    pub ty: Type,
    /// Grows while the definition is read, so that the class can refer to itself.
    pub layout: Arc<Layout>,
    /// Absent while the definition is read.
    pub body: Option<Arc<Body>>,
}

#[derive(Clone)]
pub(super) struct Def {
    pub name: Symbol,
    pub anonymous: bool,
    pub layout: Arc<Layout>,
    /// Empty until the record is finished.
    pub slots: Arc<[Slot]>,
    pub chain: Chain,
}

#[derive(Clone)]
pub(super) struct Store {
    pub terms: Terms,
    pub defs: Vec<Def>,
    pub classes: Vec<ClassDef>,
    pub def_names: Names<Symbol, RecordId>,
    pub class_names: Names<Symbol, ClassId>,
    /// The record that each `Class<...>` has made. The same arguments give the same record.
    pub instances: Names<Term, Term>,
    /// Where each `Class<...>` that still waits for an argument was written.
    pub waiting: IndexMap<Term, (Site, Vec<Origin>), FxBuildHasher>,
    /// Whether `!instances` has looked at the classes of all records.
    pub has_been_searched: bool,
    pub empty_layout: Arc<Layout>,
    spans: Vec<Span>,
    links: Vec<(Site, Option<Chain>)>,
}

impl Store {
    pub fn new() -> Self {
        let fields = IndexMap::default();
        let empty = Layout { fields, classes: Vec::new(), direct: Vec::new(), ty: Type::RECORD };
        Self {
            terms: Terms::new(),
            defs: Vec::new(),
            classes: Vec::new(),
            def_names: Names::default(),
            class_names: Names::default(),
            instances: Names::default(),
            waiting: IndexMap::default(),
            has_been_searched: false,
            empty_layout: Arc::new(empty),
            spans: Vec::new(),
            links: Vec::new(),
        }
    }

    pub fn empty_body(&self) -> Body {
        Body { layout: self.empty_layout.clone(), slots: Vec::new(), checks: Vec::new() }
    }

    pub fn class_name(&self, class: ClassId) -> &str {
        self.terms.text(self.classes[class.index()].template.name)
    }

    pub fn def_name(&self, id: RecordId) -> &str {
        self.terms.text(self.defs[id.index()].name)
    }

    pub fn add_origin(&mut self, span: Span) -> Origin {
        self.spans.push(span);
        Origin(self.spans.len() as u32 - 1)
    }

    pub fn span(&self, origin: Origin) -> Span {
        self.spans[origin.0 as usize]
    }

    /// Corrects the span of a statement once its end is known.
    pub fn set_span(&mut self, origin: Origin, span: Span) {
        self.spans[origin.0 as usize] = span;
    }

    pub fn span_count(&self) -> usize {
        self.spans.len()
    }

    /// Carries the first `count` spans over an edit.
    pub fn move_spans(&mut self, count: usize, splice: Splice) {
        self.spans[..count].iter_mut().for_each(|span| splice.apply(span));
    }

    /// `inner`, enclosed by `site`.
    pub fn link(&mut self, inner: Option<Chain>, site: Site) -> Chain {
        self.links.push((site, inner));
        Chain(self.links.len() as u32 - 1)
    }

    /// Innermost first; never empty.
    pub fn sites(&self, chain: Chain) -> SmallVec<[Site; 8]> {
        let link = |chain: Chain| self.links[chain.0 as usize];
        let outward = std::iter::successors(Some(link(chain)), |(_, inner)| inner.map(link));
        let mut sites: SmallVec<[Site; 8]> = outward.map(|(site, _)| site).collect();
        sites.reverse();
        sites
    }

    pub fn steps(&self, chain: Chain) -> Vec<Step> {
        let step = |site: Site| Step { kind: site.kind, span: self.span(site.statement) };
        self.sites(chain).into_iter().map(step).collect()
    }
}
