//! A solver for type constraints.
//!
//! Each result of each node is a variable that holds the types it may still have. Constraints only
//! ever remove types, or turn a choice of integers into `iPTR` and that into one integer, so
//! applying them until nothing changes terminates.

use super::TYPE_CONTRADICTION;
use super::tree::Head;
use super::types::{Relation, TypeSet, Universe};
use crate::patterns::PatternType;
use crate::tablegen::Record;

pub type Variable = usize;

/// The record or `$name` that asks for something, for messages.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Head(Head<'a>),
    Name(&'a str),
    Operand { instruction: Record<'a>, name: &'a str },
    Replacement,
}

impl<'a> Cause<'a> {
    fn record(self) -> Option<Record<'a>> {
        match self {
            Cause::Head(Head::Leaf(record) | Head::Operator(record)) => Some(record),
            Cause::Operand { instruction, .. } => Some(instruction),
            _ => None,
        }
    }
}

impl std::fmt::Display for Cause<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Cause::Head(Head::Unset) => f.write_str("`?`"),
            Cause::Head(Head::Int(int)) => write!(f, "`{int}`"),
            Cause::Head(Head::Leaf(it) | Head::Operator(it)) => write!(f, "`{}`", it.name()),
            Cause::Name(name) => write!(f, "`${name}`"),
            Cause::Operand { instruction, name } => write!(f, "`${name}` of `{instruction:?}`"),
            Cause::Replacement => f.write_str("the other side of the pattern"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Link {
    Same,
    /// The left variable narrows the right one, but not the reverse.
    Flows,
    Related(Relation),
}

struct State<'a> {
    types: TypeSet,
    subject: Cause<'a>,
    /// What last narrowed it.
    cause: Cause<'a>,
}

pub struct Solver<'u, 'a> {
    universe: &'u Universe,
    variables: Vec<State<'a>>,
    links: Vec<(Link, Variable, Variable, Cause<'a>)>,
    /// After a contradiction, the records that disagree.
    pub culprits: Vec<Record<'a>>,
}

impl<'u, 'a> Solver<'u, 'a> {
    pub fn new(universe: &'u Universe) -> Self {
        Self {
            universe,
            variables: Vec::with_capacity(32),
            links: Vec::with_capacity(16),
            culprits: Vec::new(),
        }
    }

    pub fn variables(&mut self, count: usize, subject: Cause<'a>) -> std::ops::Range<Variable> {
        let first = self.variables.len();
        let state = || State { types: self.universe.all, subject, cause: subject };
        self.variables.extend(std::iter::repeat_with(state).take(count));
        first..first + count
    }

    pub fn count(&self) -> usize {
        self.variables.len()
    }

    pub fn types(&self, variable: Variable) -> TypeSet {
        self.variables[variable].types
    }

    pub fn is_open(&self, variable: Variable) -> bool {
        self.types(variable).len() > 1
    }

    pub fn link(&mut self, link: Link, left: Variable, right: Variable, cause: Cause<'a>) {
        self.links.push((link, left, right, cause));
    }

    /// Returns whether the variable changed, or describes the contradiction.
    pub fn narrow(&mut self, at: Variable, to: TypeSet, cause: Cause<'a>) -> Result<bool, String> {
        let state = &mut self.variables[at];
        let types = self.universe.meet(state.types, to);
        if types.is_empty() {
            let [have, want] = [state.types, to].map(|set| self.universe.describe(set));
            let (subject, earlier) = (state.subject, state.cause);
            self.culprits.extend([earlier, cause].into_iter().filter_map(Cause::record));
            return Err(format!(
                "{TYPE_CONTRADICTION}: {earlier} makes {subject} {have}, but {cause} needs {want}"
            ));
        }
        let changed = types != state.types;
        if changed {
            (state.types, state.cause) = (types, cause);
        }
        Ok(changed)
    }

    /// Narrows an open variable to `types` if that leaves it any, and follows the consequences.
    pub fn prefer(&mut self, at: Variable, types: TypeSet) -> Result<(), String> {
        if self.is_open(at) && !self.universe.meet(self.types(at), types).is_empty() {
            let cause = self.variables[at].cause;
            if self.narrow(at, types, cause)? {
                self.propagate()?;
            }
        }
        Ok(())
    }

    pub fn propagate(&mut self) -> Result<(), String> {
        loop {
            let mut changed = false;
            for index in 0..self.links.len() {
                changed |= self.apply(index)?;
            }
            if !changed {
                return Ok(());
            }
        }
    }

    fn apply(&mut self, index: usize) -> Result<bool, String> {
        let (link, left, right, cause) = self.links[index];
        let (a, b) = (self.types(left), self.types(right));
        match link {
            Link::Same | Link::Flows if a == b => Ok(false),
            Link::Same => {
                // A shared name explains nothing, so pass on what fixed the other side.
                let because = |of: Variable| match cause {
                    Cause::Name(_) => self.variables[of].cause,
                    _ => cause,
                };
                let (from_left, from_right) = (because(left), because(right));
                Ok(self.narrow(right, a, from_left)? | self.narrow(left, b, from_right)?)
            }
            Link::Flows => self.narrow(right, a, cause),
            Link::Related(relation) => {
                let [new_a, new_b] = self.universe.relate(relation, a, b);
                if new_a.is_empty() {
                    let [a, b] = [a, b].map(|set| self.universe.describe(set));
                    let wanted = match relation {
                        Relation::Smaller => "narrower than",
                        Relation::ElementOf => "an element of",
                        Relation::SubVectorOf => "a part of",
                        Relation::SameLanes => "as many lanes as",
                        Relation::SameSize => "as wide as",
                    };
                    return Err(format!(
                        "{TYPE_CONTRADICTION}: {cause} needs {a} to be {wanted} {b}"
                    ));
                }
                Ok(self.narrow(left, new_a, cause)? | self.narrow(right, new_b, cause)?)
            }
        }
    }

    pub fn resolve(&self, variable: Variable) -> Result<PatternType, String> {
        let State { types, subject, .. } = self.variables[variable];
        self.universe.resolve(types).ok_or_else(|| {
            let types = self.universe.describe(types);
            format!(
                "cannot infer the type of {subject}, which may be {types}; state it, as in \
                 `i32:$x` or `(i32 ...)`"
            )
        })
    }
}
