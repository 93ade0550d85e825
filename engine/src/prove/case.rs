//! The inputs and choices of one run through a pattern: unknowns in a proof, numbers in a replay.

use std::cell::Cell;

use crate::sim::domain::Domain;

/// Why there is no answer, as a clause.
pub(super) type Attempt<T> = Result<T, String>;

/// The number for each name of an input or a choice.
pub(super) type Given<'a> = &'a dyn Fn(&str) -> i128;

pub(super) struct Case<'a, W> {
    /// The counterexample that is being replayed.
    given: Option<Given<'a>>,
    required: Cell<W>,
    junk_count: Cell<u32>,
}

impl<'a, W: Domain> Case<'a, W> {
    pub fn new(given: Option<Given<'a>>) -> Self {
        Self { given, required: Cell::new(W::of(1)), junk_count: Cell::new(0) }
    }

    fn given(&self, name: &str) -> Option<i128> {
        self.given.map(|given| given(name))
    }

    pub fn input(&self, name: &str, bits: u32) -> W {
        W::given(self.given(name).unwrap_or(0) as u128, bits, || name.to_owned()).low(bits)
    }

    /// Bits that nothing has defined.
    pub fn junk(&self, bits: u32) -> W {
        self.input(&format!("junk {}", self.junk_count.replace(self.junk_count.get() + 1)), bits)
    }

    /// A proof tries each number below `count`.
    pub fn choose(&self, name: &str, count: u32) -> u32 {
        self.given(name)
            .map_or_else(|| isel_solver::choose(name, count), |choice| choice as u32 % count)
    }

    /// Leaves out the inputs for which a condition, 0 or 1, does not hold.
    pub fn require(&self, condition: W) {
        self.required.set(self.required.get() & condition);
    }

    pub fn required(&self) -> W {
        self.required.get()
    }
}
