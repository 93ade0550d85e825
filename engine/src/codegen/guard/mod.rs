//! Guards: the conditions of rules, passes and analyses, each with the words for its failure.
//!
//! A guard is a test and a sentence, on a line of its own before the work:
//!
//! ```text
//! let [x, y] = cx.require_sole(node[0], FMul)?;
//! require!(x != y, "the factors of {} [differ|are the same]", node[0])?;
//! ```
//!
//! In the sentence, `[held|failed]` chooses words by the outcome, and each `{}` takes a [`Mention`].
//! The common guards are in `nodes.rs`.
//!
//! While compiling, a guard is its test and a look at one flag. To explain, [`listen`] runs the same
//! code again, and each try of a rule becomes a [`Hearing`]: the guards that held and, if it
//! declined, the one that failed. The listener belongs to the thread, as a logger might, so that
//! the smallest helper can give a reason without being handed anything.

mod nodes;
mod words;

use std::cell::{Cell, RefCell};
use std::panic::Location;

pub use words::{Mention, Term};

use super::Context;
use crate::dag::{MachineBlockId, Node, NodeId, Rule};
use crate::ir;
use crate::source::{SourceFile, Span};
use words::{Names, Speaker};

/// Turns a `bool` or an `Option` into an `Option`, and tells the listener, if there is one.
macro_rules! require {
    ($outcome:expr, $sentence:literal $(, $mention:expr)* $(,)?) => {{
        let outcome = $crate::codegen::guard::Outcome::into_option($outcome);
        if $crate::codegen::guard::is_listening() {
            let terms = vec![$($crate::codegen::guard::Mention::term(&$mention)),*];
            $crate::codegen::guard::note(outcome.is_some(), $sentence, terms);
        }
        outcome
    }};
}

/// A guard that has failed: `_ => return refuse!("{} is {}", …)`.
macro_rules! refuse {
    ($($words:tt)*) => { $crate::codegen::require!(None, $($words)*) };
}

/// Not a condition, but something that the reader of the guards should know.
macro_rules! fact {
($($words:tt)*) => { $crate::codegen::require!(true, $($words)*) };
}

/// A part of a sentence with `{}` of its own, as a [`Term`].
macro_rules! clause {
    ($words:literal $(, $mention:expr)* $(,)?) => {
        $crate::codegen::Term::Clause($words, vec![$($crate::codegen::guard::Mention::term(&$mention)),*])
    };
}

pub(crate) use {clause, fact, refuse, require};

pub trait Outcome {
    type Found;

    fn into_option(self) -> Option<Self::Found>;
}

impl Outcome for bool {
    type Found = ();

    fn into_option(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Outcome for Option<T> {
    type Found = T;

    fn into_option(self) -> Self {
        self
    }
}

/// One guard, as it came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub holds: bool,
    pub text: String,
    pub guard: &'static Location<'static>,
}

/// One try of a rule on a node, or of a pass on an instruction.
#[derive(Clone, Debug)]
pub struct Hearing {
    pub rule: Rule,
    pub node: Option<HeardNode>,
    /// The IR that the subject comes from.
    pub span: Option<Span>,
    /// Those that held, then the one that failed, if one did.
    pub checks: Vec<Check>,
    pub acted: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HeardNode {
    pub block: MachineBlockId,
    pub id: NodeId,
    /// The index that the step has in the journal, if the rule acted.
    pub step: usize,
}

impl Hearing {
    pub fn refusal(&self) -> Option<&Check> {
        self.checks.last().filter(|check| !check.holds)
    }
}

/// A check that is not yet put into words.
struct Note {
    holds: bool,
    sentence: &'static str,
    terms: Vec<Term>,
    guard: &'static Location<'static>,
}

struct Listener {
    source: SourceFile,
    names: Names,
    pass: Option<Rule>,
    hearings: Vec<Hearing>,
}

thread_local! {
    static IS_LISTENING: Cell<bool> = const { Cell::new(false) };
    /// The guards since [`begin`].
static NOTES: RefCell<Vec<Note>> = const { RefCell::new(Vec::new()) };
static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

/// Runs `work`, which compiles one function of `source` on this thread, and gives what was heard.
pub fn listen<T>(source: &SourceFile, work: impl FnOnce() -> T) -> (T, Vec<Hearing>) {
    /// Also after a panic.
    struct StopListening;
    impl Drop for StopListening {
        fn drop(&mut self) {
            IS_LISTENING.set(false);
        }
    }

    let (source, names) = (source.clone(), Names::default());
    LISTENER.set(Some(Listener { source, names, pass: None, hearings: vec![] }));
    IS_LISTENING.set(true);
    let _stop = StopListening;
    (work(), LISTENER.take().map_or_else(Vec::new, |listener| listener.hearings))
}

#[inline]
pub fn is_listening() -> bool {
    IS_LISTENING.get()
}

/// The words of the guard at which `ask` fails. It leaves the guards so far as they are.
fn refusal_of(ask: impl FnOnce() -> Option<()>) -> Option<(&'static str, Vec<Term>)> {
    let (before, answer) = (NOTES.take(), ask());
    let last = NOTES.replace(before).pop().filter(|_| answer.is_none())?;
    Some((last.sentence, last.terms))
}

fn with_listener<T: Default>(act: impl FnOnce(&mut Listener) -> T) -> T {
    match is_listening() {
        true => LISTENER.with_borrow_mut(|listener| listener.as_mut().map(act)).unwrap_or_default(),
        false => T::default(),
    }
}

#[cold]
#[track_caller]
pub fn note(holds: bool, sentence: &'static str, terms: Vec<Term>) {
    let guard = Location::caller();
    NOTES.with_borrow_mut(|notes| {
        // The code went on after that failure, so it was not the reason.
        notes.pop_if(|last| !last.holds);
        notes.push(Note { holds, sentence, terms, guard });
    });
}

/// `find_map` for guarded alternatives. If all fail, the reason is that of the one that came furthest.
pub fn first_of<I, T>(
    alternatives: impl IntoIterator<Item = I>,
    mut attempt: impl FnMut(I) -> Option<T>,
) -> Option<T> {
    if !is_listening() {
        return alternatives.into_iter().find_map(attempt);
    }
    let (mut notes, mut best) = (NOTES.take(), Vec::new());
    let found = alternatives.into_iter().find_map(|alternative| {
        let (found, own) = (attempt(alternative), NOTES.take());
        if found.is_some() || own.len() > best.len() {
            best = own;
        }
        found
    });
    notes.pop_if(|last| !last.holds && !best.is_empty());
    notes.append(&mut best);
    NOTES.set(notes);
    found
}

/// For a guarded helper that is only being asked: its guards are not those of the caller.
pub fn quietly<T>(ask: impl FnOnce() -> T) -> T {
    let was_listening = IS_LISTENING.replace(false);
    let answer = ask();
    IS_LISTENING.set(was_listening);
    answer
}

/// Forgets the guards since the last hearing.
#[inline]
pub fn begin() {
    if is_listening() {
        NOTES.take();
    }
}

/// Names the pass that the hearings from here on belong to.
pub(super) fn enter_pass(pass: Rule) {
    with_listener(|listener| listener.pass = Some(pass));
}

/// How a pass decides on one instruction. A decision that runs no guard is not recorded.
pub fn consider<T>(
    function: &ir::Function,
    subject: impl Into<Option<ir::InstId>>,
    decide: impl FnOnce() -> Option<T>,
) -> Option<T> {
    begin();
    let decision = decide();
    conclude(function, subject, decision.is_some());
    decision
}

/// [`consider`] for a step of [`ir::Function::rewrite`].
pub fn considering(
    mut decide: impl FnMut(&mut ir::Builder, ir::InstId) -> Option<ir::Value>,
) -> impl FnMut(&mut ir::Builder, ir::InstId) -> Option<ir::Value> {
    move |builder, id| {
        begin();
        let decision = decide(builder, id);
        conclude(builder.function, id, decision.is_some());
        decision
    }
}

/// Ends what [`begin`] began, where [`consider`] cannot wrap the decision.
#[inline]
pub fn conclude(function: &ir::Function, subject: impl Into<Option<ir::InstId>>, acted: bool) {
    if is_listening() {
        hear_pass(function, subject.into(), acted);
    }
}

#[cold]
fn hear_pass(function: &ir::Function, subject: Option<ir::InstId>, acted: bool) {
    with_listener(|listener| {
        let Some(rule) = listener.pass.filter(|_| !NOTES.with_borrow(Vec::is_empty)) else {
            return;
        };
        let checks = listener.checks(function, None, acted);
        let span = subject.map(|id| function[id].span);
        listener.hearings.push(Hearing { rule, node: None, span, checks, acted });
    });
}

/// Records a rule's try. The nodes that it made must still be there.
#[cold]
pub(super) fn hear_rewrite(cx: &Context, rule: &Rule, node: &Node, acted: bool) {
    with_listener(|listener| {
        let checks = listener.checks(cx.function, Some(cx), acted);
        let span = cx.journal().origins(node.id).first().map(|&id| cx.function[id].span);
        let node = HeardNode { block: cx.block, id: node.id, step: cx.journal().steps().len() };
        listener.hearings.push(Hearing { rule: *rule, node: Some(node), span, checks, acted });
    });
}

/// The guards since [`begin`], for a caller that keeps them itself.
pub(super) fn checks_so_far(cx: &Context, succeeded: bool) -> Vec<Check> {
    with_listener(|listener| listener.checks(cx.function, Some(cx), succeeded))
}

impl Listener {
    fn checks(&mut self, function: &ir::Function, cx: Option<&Context>, acted: bool) -> Vec<Check> {
        let mut notes = NOTES.take();
        notes.pop_if(|last| acted && !last.holds);
        cx.inspect(|cx| self.names.catch_up(cx));
        let speaker = Speaker { source: &self.source, function, cx, names: &self.names };
        let check = |note: Note| Check {
            holds: note.holds,
            text: speaker.sentence(note.sentence, note.holds, &note.terms),
            guard: note.guard,
        };
        notes.into_iter().map(check).collect()
    }
}
