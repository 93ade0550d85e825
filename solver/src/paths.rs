//! Runs code on unknowns once for each way through it.
//!
//! The code is ordinary Rust. When it branches on an unknown, one way is taken and the other
//! noted; the next run repeats the decisions up to the last open one and takes the other way.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::blast::Blaster;
use crate::model::{Model, SAMPLES};
use crate::search::{GaveUp, QUICK_CONFLICTS};
use crate::term::{Graph, Node, Term};
use crate::word::Binary;

const MOST_TESTS: u32 = 6;
const MOST_DECISIONS: usize = 4000;
/// Between two paths, terms and gates are forgotten once there are more of them than this.
const MOST_KEPT: usize = 200_000;
/// All the queries of one exploration get the budget of so many.
const FULL_QUERIES: u64 = 4;

/// Takes a script in SMT-LIB and gives what a solver printed, or a clause that says why not.
pub type Outside = Arc<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

#[derive(Clone)]
pub struct Limits {
    /// For each search of the SAT solver. Unlike time, they are the same on every machine.
    pub conflicts: u64,
    pub paths: usize,
    pub is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Gets what the built-in solver leaves open.
    pub outside: Option<Outside>,
    /// Leaves every question to the outside solver, to compare the two.
    pub skips_own_search: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            conflicts: 20_000,
            paths: 256,
            is_cancelled: Arc::new(|| false),
            outside: None,
            skips_own_search: false,
        }
    }
}

struct Decision {
    /// Identifies the question, which a later run must ask at the same point.
    question: u64,
    taken: u32,
    last: u32,
}

#[derive(Default)]
pub(crate) struct Path {
    pub assumptions: Vec<Term>,
    pub choices: FxHashMap<String, u32>,
    decided: FxHashMap<Term, bool>,
    position: usize,
    /// Whether it has gone on too long, or strayed from the run before.
    is_lost: bool,
}

pub(crate) struct Session {
    pub graph: Graph,
    pub blaster: Blaster,
    pub samples: [Model; SAMPLES],
    pub path: Path,
    pub limits: Limits,
    pub conflicts_left: u64,
    /// How many more open questions get a round of testing.
    pub tests_left: u32,
    decisions: Vec<Decision>,
}

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

pub(crate) fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> T {
    SESSION.with_borrow_mut(|session| {
        work(session.as_mut().expect("terms exist only within `explore`"))
    })
}

/// Runs `path` for each way through it, until it returns something. `Ok(None)` means that every
/// way has been run.
pub fn explore<T>(
    limits: &Limits,
    mut path: impl FnMut() -> Option<T>,
) -> Result<Option<T>, GaveUp> {
    let conflicts = limits.conflicts.saturating_mul(FULL_QUERIES);
    let outer = SESSION.replace(Some(Session::new(limits.clone(), conflicts, Vec::new())));
    let mut outcome = Err(GaveUp::Paths);
    for _ in 0..limits.paths {
        if (limits.is_cancelled)() {
            outcome = Err(GaveUp::Cancelled);
            break;
        }
        let found = path();
        if with_session(|session| {
            session.path.is_lost || session.path.position < session.decisions.len()
        }) {
            break;
        }
        if found.is_some() || !with_session(Session::turn_back) {
            outcome = Ok(found);
            break;
        }
    }
    SESSION.set(outer);
    outcome
}

/// Leaves only a short search for the rest of the exploration.
pub fn cut_budget() {
    with_session(|session| session.conflicts_left = session.conflicts_left.min(QUICK_CONFLICTS));
}

/// Keeps the rest of the path to the inputs for which `condition` is other than zero.
pub fn assume(condition: Term) {
    with_session(|session| {
        if matches!(session.graph.constant(condition), None | Some(0))
            && !session.path.assumptions.contains(&condition)
        {
            session.path.assumptions.push(condition);
        }
    });
}

/// Each number below `count` on a path of its own. On one path a name keeps its number.
pub fn choose(name: &str, count: u32) -> u32 {
    with_session(|session| {
        if let Some(&choice) = session.path.choices.get(name) {
            return choice;
        }
        let choice = session.branch(FxBuildHasher.hash_one(name), |_| (0, count - 1));
        session.path.choices.insert(name.to_owned(), choice);
        choice
    })
}

impl Session {
    fn new(limits: Limits, conflicts_left: u64, decisions: Vec<Decision>) -> Self {
        Self {
            graph: Graph::default(),
            blaster: Blaster::default(),
            samples: std::array::from_fn(|seed| Model::made_up(seed as u64)),
            path: Path::default(),
            limits,
            conflicts_left,
            tests_left: MOST_TESTS,
            decisions,
        }
    }

    /// Prepares the next path. Returns whether there is one.
    fn turn_back(&mut self) -> bool {
        while self.decisions.pop_if(|decision| decision.taken == decision.last).is_some() {}
        let Some(open) = self.decisions.last_mut() else { return false };
        open.taken += 1;
        self.path = Path::default();
        if self.graph.len() + self.blaster.circuit.len() > MOST_KEPT {
            let decisions = std::mem::take(&mut self.decisions);
            *self = Self {
                tests_left: self.tests_left,
                ..Self::new(self.limits.clone(), self.conflicts_left, decisions)
            };
        }
        true
    }

    /// The way to go. `ways` gives the first and the last, if this point is new.
    fn branch(&mut self, question: u64, ways: impl FnOnce(&mut Self) -> (u32, u32)) -> u32 {
        self.path.is_lost |= self.path.position >= MOST_DECISIONS || (self.limits.is_cancelled)();
        if self.path.is_lost {
            return 0;
        }
        if self.path.position == self.decisions.len() {
            let (taken, last) = ways(self);
            self.decisions.push(Decision { question, taken, last });
        }
        let decision = &self.decisions[self.path.position];
        self.path.position += 1;
        self.path.is_lost = decision.question != question;
        if self.path.is_lost { 0 } else { decision.taken }
    }

    pub(crate) fn decide(&mut self, condition: Term) -> bool {
        if let Some(value) = self.graph.constant(condition) {
            return value != 0;
        }
        if let Some(&holds) = self.path.decided.get(&condition) {
            return holds;
        }
        let zero = self.graph.add(Node::Constant(0));
        let fails = self.graph.binary(Binary::Equal, condition, zero);
        let ways = |session: &mut Self| match session.may_hold(condition) {
            true => (u32::from(!session.may_hold(fails)), 1),
            false => (0, 0),
        };
        let holds = self.branch(self.graph.facts(condition).fingerprint, ways) != 0;
        self.path.assumptions.push(if holds { condition } else { fails });
        self.path.decided.insert(condition, holds);
        holds
    }
}
