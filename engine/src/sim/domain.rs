//! What lets one simulator run on numbers, to test, and on unknowns, to prove.

use isel_solver::{Known, Term, Word};

use super::memory::{Memory, Space, ThreadId};
use super::stop::{Step, Stop};

/// The words of one kind of run.
pub(crate) trait Domain: Word {
    /// An input, or a register that nothing has written. A test takes `value` for it, and a proof
    /// an unknown of that name.
    fn given(value: u128, bits: u32, name: impl FnOnce() -> String) -> Self;

    fn given_pointer(value: u128, bits: u32, name: impl FnOnce() -> String) -> Self;

    /// An unknown that was computed from this run's own words.
    fn of_term(term: Term) -> Self;

    /// The number, for an operation that is modelled only on numbers.
    fn fixed(self, operation: &str) -> Step<u64> {
        let value = self.known().map(|value| value as u64);
        value.ok_or_else(|| Stop::not_modelled(format_args!("{operation} on unknown values")))
    }
}

impl Domain for Known {
    fn of_term(_: Term) -> Self {
        unreachable!("a run on numbers makes no unknowns")
    }

    #[inline(always)]
    fn given(value: u128, _: u32, _: impl FnOnce() -> String) -> Self {
        Self::of_bits(value)
    }

    fn given_pointer(value: u128, _: u32, _: impl FnOnce() -> String) -> Self {
        Self::of_bits(value)
    }
}

impl Domain for Term {
    fn of_term(term: Term) -> Self {
        term
    }

    fn given(_: u128, bits: u32, name: impl FnOnce() -> String) -> Self {
        Self::variable(&name(), bits)
    }

    fn given_pointer(_: u128, bits: u32, name: impl FnOnce() -> String) -> Self {
        Self::pointer(&name(), bits)
    }
}

/// How an access reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Plain,
    /// One half of a read-modify-write operation.
    Atomic,
    /// Through GCN's scalar cache, which no acquire refreshes.
    ScalarCache,
}

/// Where a thread accesses memory.
#[derive(Clone, Copy)]
pub(crate) struct Target<W> {
    pub space: Space,
    pub offset: W,
    pub thread: ThreadId,
    pub route: Route,
}

impl<W: Word> Target<W> {
    pub fn new(space: Space, offset: W, thread: ThreadId) -> Self {
        Self { space, offset, thread, route: Route::Plain }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i128, ..self }
    }

    pub fn by(self, route: Route) -> Self {
        Self { route, ..self }
    }
}

/// Memory, as the assembly sees it. Values are little-endian, and have at most 16 bytes.
pub(crate) trait Bus<W: Word> {
    /// The regions, for a loader to add the assembly's variables to.
    fn layout(&mut self) -> &mut Memory;

    /// Puts a table in global memory that nothing writes, and gives its address.
    fn place(&mut self, bytes: &[W]) -> u64;

    /// The space and the offset that a generic pointer of `bits` bits stands for.
    fn resolve(&mut self, pointer: W, bits: u32) -> (Space, W);

    fn load(&mut self, target: Target<W>, size: usize) -> Step<W>;

    fn store(&mut self, target: Target<W>, size: usize, value: W) -> Step;

    fn meet_barrier(&mut self, _thread: ThreadId) {}

    fn load_bytes(&mut self, target: Target<W>, count: usize) -> Step<Vec<W>> {
        let mut bytes = Vec::with_capacity(count);
        for start in (0..count).step_by(8) {
            let size = (count - start).min(8);
            bytes.extend(super::bits::bytes_of(self.load(target.plus(start), size)?, size));
        }
        Ok(bytes)
    }

    fn store_bytes(&mut self, target: Target<W>, bytes: &[W]) -> Step {
        let mut chunks = bytes.chunks(8).enumerate();
        chunks.try_for_each(|(index, chunk)| {
            self.store(target.plus(8 * index), chunk.len(), W::join(chunk.iter().copied(), 8))
        })
    }

    /// Replaces a value by `update` of it, and gives the old one.
    fn modify(&mut self, target: Target<W>, size: usize, update: &dyn Fn(W) -> W) -> Step<W> {
        let old = self.load(target.by(Route::Atomic), size)?;
        self.store(target.by(Route::Atomic), size, update(old))?;
        Ok(old)
    }
}
