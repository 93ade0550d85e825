//! Evaluation by substitution.
//!
//! The parser builds terms and evaluates whatever is already known. A class or multiclass keeps the
//! rest as open terms; using it replaces its parameters and evaluates again. A record's fields may
//! refer to each other and may be overridden to the last, so they are replaced only when the record
//! is *finished*. That is also the last chance for `!cast` and `!exists` to find a record by name.
//!
//! Only a class that instantiates itself, or a loop over a long list, can make this run long. Both
//! are bounded by [`Evaluator::spend`] and by the depth of [`Evaluator::substitute`].

mod dags;
mod expand;
mod fold;
mod lists;
mod posix;
mod record;
mod strings;
mod substitute;

use rustc_hash::FxHashMap;

pub(super) use expand::{Entry, Loop, Sink};
pub(super) use fold::suggestion;
pub(super) use record::{Argument, Draft, End};
pub(super) use substitute::Scope;

use super::limits::{MAX_ELEMENTS, MAX_MEMORY_BYTES, MAX_NESTING, MAX_STEPS};
use super::store::{Chain, ClassId, Def, RecordId, Store};
use super::term::{Node, Symbol, Term};
use super::types::Type;
use super::{Options, Progress};
use crate::source::{Diagnostic, Span};

/// An error without a span gets one from the nearest caller that knows where it is.
pub(super) type Fallible<T> = Result<T, Box<Diagnostic>>;

pub(super) fn fail<T>(span: impl Into<Option<Span>>, message: impl Into<String>) -> Fallible<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

pub(super) fn locate(mut error: Box<Diagnostic>, span: Span) -> Box<Diagnostic> {
    error.span.get_or_insert(span);
    error
}

/// Steps between two looks at the limits and at the request to cancel.
const STEPS_PER_POLL: u64 = 1 << 16;

/// A `defset` whose body is being read.
pub(super) struct OpenSet {
    pub element: Type,
    pub members: Vec<Term>,
}

pub(super) struct Evaluator<'a> {
    pub store: Store,
    pub notes: Vec<Diagnostic>,
    pub open_sets: Vec<OpenSet>,
    /// The file being read, for progress reports.
    pub path: String,
    options: &'a Options<'a>,
    /// For each term, the scope that last evaluated it, and the result.
    memo: Vec<(u32, Term)>,
    scopes_made: u32,
    depth: usize,
    steps: u64,
    next_poll: u64,
    /// Taken by records, layouts and notes.
    bytes: usize,
    pub anonymous_names: usize,
    /// The id of the next record. Only a statement that is read again finds one there already.
    pub next_record: usize,
    /// The records that such a statement has taken the place of.
    pub replaced: Vec<(RecordId, Def)>,
    /// How many classes were first only declared, and have been defined since.
    pub reopened: usize,
    /// If they are asked for, the names that the statement in hand depends on.
    pub uses: Option<Vec<Symbol>>,
    /// Set if a record has other classes than the terms that stand for it say.
    pub has_stale_types: bool,
    /// The record being made, on whose behalf classes are instantiated.
    pub making: Option<Chain>,
    /// The records that have their names, and whose fields are being settled.
    unfinished: Vec<RecordId>,
    /// By the address of a layout and the class added to it.
    merges: FxHashMap<(usize, ClassId), std::sync::Arc<record::Merge>>,
    regexes: FxHashMap<Term, regex_lite::Regex>,
    /// Room in which strings are joined.
    joined: String,
}

impl<'a> Evaluator<'a> {
    pub fn new(options: &'a Options<'a>, store: Store) -> Self {
        Self {
            store,
            notes: Vec::new(),
            open_sets: Vec::new(),
            path: String::new(),
            options,
            memo: Vec::new(),
            scopes_made: 0,
            depth: 0,
            steps: 0,
            next_poll: 0,
            bytes: 0,
            anonymous_names: 0,
            next_record: 0,
            replaced: Vec::new(),
            reopened: 0,
            uses: None,
            has_stale_types: false,
            making: None,
            unfinished: Vec::new(),
            merges: FxHashMap::default(),
            regexes: FxHashMap::default(),
            joined: String::new(),
        }
    }

    #[inline(always)]
    fn node(&self, term: Term) -> Node {
        self.store.terms.node(term)
    }

    #[inline(always)]
    pub fn note_use(&mut self, name: Symbol) {
        if let Some(uses) = &mut self.uses {
            uses.push(name);
        }
    }

    fn note_record(&mut self, term: Term) {
        if self.uses.is_some()
            && let Node::Def(id) = self.node(term)
        {
            self.note_use(self.store.defs[id.index()].name);
        }
    }

    /// Accounts for work, and stops it at a limit or on request.
    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.steps += steps as u64;
        if self.steps >= self.next_poll || self.store.terms.oversized {
            self.poll()
        } else {
            Ok(())
        }
    }

    pub fn poll(&mut self) -> Fallible<()> {
        self.next_poll = self.steps + STEPS_PER_POLL;
        if let Some(report) = self.options.progress {
            report(Progress { path: &self.path, records: self.store.def_names.len() });
        }
        let problem = if self.options.cancel.is_cancelled() {
            "cancelled".to_owned()
        } else if self.store.terms.oversized {
            format!("a value passes the limit of {MAX_ELEMENTS} elements or {MAX_NESTING} levels")
        } else if self.steps > MAX_STEPS {
            format!("evaluation passes the limit of {MAX_STEPS} steps")
        } else if self.bytes + self.store.terms.bytes() > MAX_MEMORY_BYTES {
            format!("the records pass the limit of {} MB", MAX_MEMORY_BYTES >> 20)
        } else {
            return Ok(());
        };
        fail(None, problem)
    }

    /// Refuses a list of `length` elements before it is made.
    fn check_elements(length: u64) -> Fallible<()> {
        if length > MAX_ELEMENTS as u64 {
            return fail(None, format!("{length} elements pass the limit of {MAX_ELEMENTS}"));
        }
        Ok(())
    }

    pub fn anonymous_name(&mut self) -> Term {
        let name = self.store.terms.symbol(&format!("anonymous_{}", self.anonymous_names));
        self.anonymous_names += 1;
        self.store.terms.add(Node::Anonymous(name), Type::STRING)
    }
}
