//! Answers questions about terms, by the cheapest means that will do.

use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashSet;

use crate::circuit::Wire;
use crate::model::{Model, SAMPLES, TAME_SAMPLES};
use crate::paths::{Session, with_session};
use crate::sat::{Depth, Search};
use crate::term::{Node, Term};
use crate::word::Word;

/// The conflicts for a question whose answer only saves work.
pub(crate) const QUICK_CONFLICTS: u64 = 3000;
/// How many evaluations of single terms a round of testing may take, and how many inputs at most.
const TESTING: (usize, usize) = (400_000, 1500);

thread_local! {
/// The digests of what a search has ruled out. A pattern's commuted forms, and the same pattern on
/// another generation, mostly ask the very same.
static IMPOSSIBLE: RefCell<FxHashSet<u64>> = RefCell::default();
}

#[derive(Clone, Debug)]
pub enum Answer {
    Never,
    /// Evaluating the term on this model has confirmed it.
    Found(Model),
    Unknown(GaveUp),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GaveUp {
    Budget,
    Paths,
    Cancelled,
    /// The answer depends on what a function computes that the solver does not look into.
    Opaque,
    /// What went wrong with the outside solver.
    Outside(String),
}

impl fmt::Display for GaveUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget => write!(f, "the solver's budget ran out"),
            Self::Paths => write!(f, "there are too many cases"),
            Self::Cancelled => write!(f, "it was cancelled"),
            Self::Opaque => write!(f, "it depends on how an operation rounds"),
            Self::Outside(problem) => write!(f, "the outside solver {problem}"),
        }
    }
}

/// Looks for inputs on the current path for which `goal` is other than zero.
pub fn find(goal: Term) -> Answer {
    with_session(|session| {
        let conditions = [&[goal], &session.path.assumptions[..]].concat();
        let own = match session.limits.skips_own_search {
            true => Answer::Unknown(GaveUp::Budget),
            false => session.find(&conditions),
        };
        match (own, session.limits.outside.clone()) {
            (Answer::Unknown(_), _) if (session.limits.is_cancelled)() => {
                Answer::Unknown(GaveUp::Cancelled)
            }
            (Answer::Unknown(_), Some(outside)) => {
                crate::smtlib::ask(&session.graph, &conditions, &outside)
            }
            (answer, _) => answer,
        }
    })
}

/// The value that `term` has for all inputs on the current path, if a short search shows one.
pub fn constant_value(term: Term) -> Option<i128> {
    let guess = term.example();
    let differs = term.differs(guess);
    with_session(|session| {
        let is_steady = (0..TAME_SAMPLES).all(|index| session.sample(index, differs) == 0);
        (is_steady && !session.may_hold(differs)).then_some(guess)
    })
}

impl Session {
    /// False only if no input on the current path makes the condition true.
    pub(crate) fn may_hold(&mut self, condition: Term) -> bool {
        let conditions = [&[condition], &self.path.assumptions[..]].concat();
        if self.truth(condition) == Wire::FALSE {
            return false;
        }
        if self.samples.iter_mut().any(|sample| sample.satisfies(&self.graph, &conditions)) {
            return true;
        }
        let goals: Vec<_> = conditions.iter().map(|&term| self.truth(term)).collect();
        !self.is_plainly_impossible(&goals)
    }

    pub(crate) fn is_plainly_impossible(&mut self, goals: &[Wire]) -> bool {
        matches!(self.search(goals, Depth::Outline, QUICK_CONFLICTS), Search::Impossible)
    }

    /// The first condition is the goal.
    fn find(&mut self, conditions: &[Term]) -> Answer {
        if self.truth(conditions[0]) == Wire::FALSE {
            return Answer::Never;
        }
        if let Some(index) =
            (0..SAMPLES).find(|&index| self.samples[index].satisfies(&self.graph, conditions))
        {
            return Answer::Found(self.samples[index].clone());
        }
        let digest = self.graph.digest(conditions);
        if IMPOSSIBLE.with_borrow(|known| known.contains(&digest)) {
            return Answer::Never;
        }
        let goals: Vec<_> = conditions.iter().map(|&term| self.truth(term)).collect();
        let mut nearest = Model::default();
        for depth in [Depth::Outline, Depth::Functions, Depth::Whole] {
            let gave_up = match self.search(&goals, depth, self.limits.conflicts) {
                Search::Impossible => {
                    IMPOSSIBLE.with_borrow_mut(|known| known.insert(digest));
                    return Answer::Never;
                }
                Search::OutOfBudget => Some(GaveUp::Budget),
                Search::Found { mut model, can_deepen } => {
                    if model.satisfies(&self.graph, conditions) {
                        return Answer::Found(model);
                    }
                    nearest = model;
                    (!can_deepen).then_some(GaveUp::Opaque)
                }
            };
            // Testing is cheaper than multiplying out, and is all that is left after that.
            if (gave_up.is_some() || depth == Depth::Functions)
                && self.tests_left > 0
                && let Some(model) = self.test(conditions, &nearest)
            {
                return Answer::Found(model);
            }
            if let Some(reason) = gave_up {
                self.tests_left = self.tests_left.saturating_sub(1);
                return Answer::Unknown(reason);
            }
        }
        Answer::Unknown(GaveUp::Opaque)
    }

    /// Tries made-up inputs. Most keep some values of `near`, which may meet narrow conditions.
    fn test(&self, conditions: &[Term], near: &Model) -> Option<Model> {
        let mut cone = self.graph.cone(conditions, |_| true);
        let count = (TESTING.0 / cone.len()).clamp(8, TESTING.1);
        cone.retain(|&term| matches!(self.graph.node(term), Node::Variable { .. }));
        let mut random = fastrand::Rng::with_seed(1);
        (SAMPLES..SAMPLES + count).find_map(|seed| {
            let (mut model, share) = (Model::made_up(seed as u64), random.u8(..3));
            let kept = cone.iter().filter(|_| random.u8(..3) < share);
            model.values.extend(kept.filter_map(|term| Some((*term, *near.values.get(term)?))));
            model.satisfies(&self.graph, conditions).then_some(model)
        })
    }
}
