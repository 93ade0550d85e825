//! The interpreter's memory, which knows the slack of each byte and who touched it last.

use rustc_hash::FxHashMap;

use super::scalar::{Scalar, Slack};
use crate::sim::atomic::Atomic;
use crate::sim::fill::Fill;
use crate::sim::memory::{Address, Location, Memory, PAGE_SIZE, Region, ThreadId};
use crate::sim::stop::{Cause, Step, Stop};

/// A thread between two barriers.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub thread: ThreadId,
    pub epoch: u32,
    /// Whether the access is atomic or follows an acquire. Both sides run the blocks in turn, so it
    /// then sees the same of the earlier ones.
    pub is_ordered: bool,
}

impl Stamp {
    const SEVERAL_THREADS: u16 = u16::MAX;

    fn is_concurrent(self, other: Stamp) -> bool {
        self.thread.block != other.thread.block
            || self.epoch == other.epoch && self.thread.index != other.thread.index
    }

    /// One stamp that is concurrent with every later access with which either of two is.
    fn after(self, earlier: Option<Stamp>) -> Option<Stamp> {
        Some(match earlier {
            Some(earlier) if earlier.thread.block != self.thread.block && !self.is_ordered => {
                earlier
            }
            Some(earlier) if earlier.thread.block != self.thread.block => self,
            Some(earlier) if earlier.is_concurrent(self) => {
                Stamp { thread: ThreadId { index: Self::SEVERAL_THREADS, ..self.thread }, ..self }
            }
            _ => self,
        })
    }

    fn races(self, earlier: Option<Stamp>) -> bool {
        earlier.is_some_and(|earlier| {
            earlier.is_concurrent(self)
                && (!self.is_ordered || earlier.thread.block == self.thread.block)
        })
    }
}

#[derive(Clone, Copy)]
struct Cell {
    /// Indexes `Tracked::inexact`.
    note: u32,
    writer: Option<Stamp>,
    reader: Option<Stamp>,
    /// The last write, if it was atomic, and whether its result is used.
    atomic: Option<(Atomic, bool)>,
}

/// A stored value that has slack.
#[derive(Clone, Copy)]
struct Note {
    start: Location,
    size: usize,
    slack: Slack,
}

const EXACT: u32 = u32::MAX;
const UNINITIALIZED: u32 = u32::MAX - 1;

pub(crate) struct Tracked {
    pub memory: Memory,
    cells: FxHashMap<Location, Vec<Cell>>,
    inexact: Vec<Note>,
    /// How many values were stored that a comparison could find wrong, and how many it could not.
    pub stored_specified: usize,
    pub stored_unspecified: usize,
}

fn race() -> Stop {
    Stop::new(Cause::Race, "races with another thread")
}

impl Tracked {
    pub(super) fn new(regions: Vec<Region>) -> Self {
        let (memory, cells, inexact) = (Memory::new(regions), FxHashMap::default(), Vec::new());
        Self { memory, cells, inexact, stored_specified: 0, stored_unspecified: 0 }
    }

    /// Calls `visit` on the cell of each byte.
    fn each_cell(&mut self, location: Location, size: usize, mut visit: impl FnMut(&mut Cell)) {
        let mut done = 0;
        while done < size {
            let (start, within) = location.plus(done).split();
            let count = (size - done).min(PAGE_SIZE - within);
            let page = self.cells.entry(start).or_insert_with(|| {
                let is_filled = self.memory.region_before(start.address()).is_some_and(|region| {
                    region.holds(start.address(), 1) && !matches!(region.fill, Fill::Uninitialized)
                });
                let note = if is_filled { EXACT } else { UNINITIALIZED };
                vec![Cell { note, writer: None, reader: None, atomic: None }; PAGE_SIZE]
            });
            page[within..within + count].iter_mut().for_each(&mut visit);
            done += count;
        }
    }

    fn peek(&mut self, location: Location, size: usize) -> Scalar {
        let (mut first, mut is_whole) = (None, true);
        self.each_cell(location, size, |cell| {
            is_whole &= *first.get_or_insert(cell.note) == cell.note
        });
        let slack = match first.map(|note| (note, self.inexact.get(note as usize))) {
            Some((EXACT, _)) if is_whole => Slack::None,
            Some((_, Some(note))) if is_whole && note.start == location && note.size == size => {
                note.slack
            }
            _ => Slack::Any,
        };
        Scalar { bits: self.memory.read(location, size), slack }
    }

    /// The stored value that the byte at `location` is part of, with its start and size.
    pub fn value_around(&mut self, location: Location) -> (Location, usize, Scalar) {
        let mut index = EXACT;
        self.each_cell(location, 1, |cell| index = cell.note);
        let note = self.inexact.get(index as usize);
        let (start, size) = note.map_or((location, 1), |note| (note.start, note.size));
        (start, size, self.peek(start, size))
    }

    pub(super) fn load(&mut self, location: Location, size: usize, now: Stamp) -> Step<Scalar> {
        let (mut races, mut is_exact) = (false, true);
        self.each_cell(location, size, |cell| {
            races |= now.races(cell.writer);
            is_exact &= cell.note == EXACT;
            cell.reader = now.after(cell.reader);
        });
        match (races, is_exact) {
            (true, _) => Err(race()),
            (_, true) => Ok(Scalar::exact(self.memory.read(location, size))),
            _ => Ok(self.peek(location, size)),
        }
    }

    pub(super) fn store(
        &mut self,
        location: Location,
        size: usize,
        value: Scalar,
        now: Stamp,
    ) -> Step {
        let mut races = false;
        self.each_cell(location, size, |cell| {
            races |= now.races(cell.writer) || now.races(cell.reader);
            (cell.writer, cell.atomic) = (now.after(cell.writer), None);
        });
        // A store that changes nothing gives the same outcome in any order.
        if races && self.peek(location, size) != value {
            return Err(race());
        }
        self.put(location, size, value);
        Ok(())
    }

    /// Replaces the value at `location` by `update` of it, and returns the old one.
    pub(super) fn modify(
        &mut self,
        (location, size): (Location, usize),
        (operation, is_used): (Atomic, bool),
        now: Stamp,
        update: impl FnOnce(Scalar) -> Scalar,
    ) -> Step<Scalar> {
        let (mut races, mut is_contended, mut order_shows) = (false, false, false);
        self.each_cell(location, size, |cell| {
            races |= now.races(cell.reader);
            if now.races(cell.writer) {
                is_contended = true;
                races |= cell.atomic.is_none();
                order_shows |= is_used || cell.atomic != Some((operation, false));
            }
            // Two different operations by one thread no longer commute with a third.
            let is_mixed = cell.atomic.is_some_and(|last| last != (operation, false));
            cell.atomic = Some((operation, is_used || is_mixed));
            cell.writer = now.after(cell.writer);
        });
        if races {
            return Err(race());
        }
        if order_shows || is_contended && !operation.commutes() {
            return Err(Stop::new(Cause::Race, "depends on the order of threads"));
        }
        let old = self.peek(location, size);
        self.put(location, size, update(old));
        Ok(old)
    }

    fn put(&mut self, location: Location, size: usize, value: Scalar) {
        let mut note = EXACT;
        if !value.is_exact() {
            note = self.inexact.len() as u32;
            self.inexact.push(Note { start: location, size, slack: value.slack });
        }
        self.each_cell(location, size, |cell| cell.note = note);
        self.memory.write(location, size, value.bits);
        if self.observed_region(location.address()).is_some() {
            self.stored_specified += usize::from(value.is_specified());
            self.stored_unspecified += usize::from(!value.is_specified());
        }
    }

    pub fn observed_region(&self, address: Address) -> Option<&Region> {
        // A page's worth past the end counts too, so that an overrun shows.
        self.memory.region_before(address).filter(|region| {
            region.is_observed
                && address.offset - region.start.offset < region.size + PAGE_SIZE as u64
        })
    }
}
