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

mod listener;
mod nodes;
mod words;

use std::cell::{Cell, RefCell};
use std::panic::Location;

pub use listener::{Check, Heard, Hearing, Trial, listen};
pub(super) use listener::{
    checks_so_far, enter_machine_code, enter_pass, hear_rewrite, hear_trials, watched,
};
pub use words::{Mention, Term, Text};

use super::machine::Origin;
use crate::ir;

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

/// A guard that is not yet put into words.
struct Note {
    /// How the test came out, which chooses the words.
    is_true: bool,
    role: Role,
    sentence: &'static str,
    terms: Vec<Term>,
    guard: &'static Location<'static>,
    /// What follows from it. See [`so`].
    consequence: Option<&'static str>,
    /// The failure of another alternative that came just as far.
    rival: Option<Box<Note>>,
}

/// What a guard meant for its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Held,
    Refused,
    /// It ruled out something better, so the rule had to act. See [`unless`].
    Forced,
}

impl Note {
    fn has_failed(&mut self) -> bool {
        self.role == Role::Refused
    }
}

thread_local! {
    static IS_LISTENING: Cell<bool> = const { Cell::new(false) };
    /// The guards since [`begin`].
    static NOTES: RefCell<Vec<Note>> = const { RefCell::new(Vec::new()) };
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

#[cold]
#[track_caller]
pub fn note(is_true: bool, sentence: &'static str, terms: Vec<Term>) {
    let (guard, role) = (Location::caller(), if is_true { Role::Held } else { Role::Refused });
    NOTES.with_borrow_mut(|notes| {
        // The code went on after that failure, so it was not the reason.
        notes.pop_if(Note::has_failed);
        notes.push(Note { is_true, role, sentence, terms, guard, consequence: None, rival: None });
    });
}

/// For a rule that is a last resort, such as a loop for an atomic. It goes on if the guards of the
/// `better` way fail, and that failure is then the reason why it acted.
pub fn unless<T>(better: impl FnOnce() -> Option<T>) -> Option<()> {
    let is_needed = better().is_none();
    if is_listening() {
        let role = if is_needed { Role::Forced } else { Role::Refused };
        NOTES.with_borrow_mut(|notes| notes.last_mut().map(|last| last.role = role));
    }
    is_needed.then_some(())
}

/// Adds to the last guard what follows from it.
pub fn so(consequence: &'static str) {
    if is_listening() {
        NOTES
            .with_borrow_mut(|notes| notes.last_mut().map(|it| it.consequence = Some(consequence)));
    }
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
        let (found, mut own) = (attempt(alternative), NOTES.take());
        if found.is_some() || own.len() > best.len() {
            best = own;
        } else if own.len() == best.len()
            && let Some(last) = best.last_mut()
        {
            last.rival = own.pop().map(Box::new);
        }
        found
    });
    notes.pop_if(|last| last.has_failed() && !best.is_empty());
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
pub(super) fn begin() {
    if is_listening() {
        NOTES.take();
    }
}

/// How a pass decides on one instruction. A decision that runs no guard is not recorded.
pub fn consider<T>(
    function: &ir::Function,
    subject: impl Into<Option<ir::InstId>>,
    decide: impl FnOnce() -> Option<T>,
) -> Option<T> {
    begin();
    let decision = decide();
    if is_listening() {
        listener::hear_pass(function, subject.into(), decision.is_some(), false);
    }
    decision
}

/// [`consider`] for a test that comes before the real decision, so that passing it changes nothing.
pub fn screen<T>(
    function: &ir::Function,
    subject: ir::InstId,
    test: impl FnOnce() -> Option<T>,
) -> Option<T> {
    begin();
    let outcome = test();
    if is_listening() {
        listener::hear_pass(function, Some(subject), outcome.is_some(), true);
    }
    outcome
}

/// [`consider`] for a machine pass, and an instruction that comes from `origin`.
pub fn consider_machine<T>(origin: Origin, decide: impl FnOnce() -> Option<T>) -> Option<T> {
    begin();
    let decision = decide();
    if is_listening() {
        listener::hear_machine_pass(origin.ir, decision.is_some());
    }
    decision
}

/// [`consider`] for a step of [`ir::Function::rewrite`].
pub fn considering(
    mut decide: impl FnMut(&mut ir::Builder, ir::InstId) -> Option<ir::Value>,
) -> impl FnMut(&mut ir::Builder, ir::InstId) -> Option<ir::Value> {
    move |builder, id| {
        begin();
        let decision = decide(builder, id);
        if is_listening() {
            listener::hear_pass(builder.function, Some(id), decision.is_some(), false);
        }
        decision
    }
}
