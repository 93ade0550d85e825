//! Memory whose addresses and contents are unknown.
//!
//! Each address is a base plus a constant, and both sides of a proof share the bases. Accesses
//! with one base are told apart at once. Between two bases, a load asks whether the addresses are
//! equal, unless the IR promises that they are not.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use isel_solver::{Term, Word, constant_value};
use rustc_hash::FxHashMap;

use crate::sim::domain::{Bus, Target};
use crate::sim::fill::Fill;
use crate::sim::memory::{Address, Location, Memory, Region, Space, ThreadId};
use crate::sim::stop::Step;

/// The largest table that is followed through an unknown index.
const MOST_TABLE_BYTES: u64 = 2048;

/// A value of the IR: a scalar, or a byte of memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lane {
    pub bits: Term,
    pub is_poison: Term,
    /// Whether any bits will do, as for poison and for `undef`.
    pub is_open: Term,
}

impl Lane {
    pub fn exact(bits: Term) -> Self {
        Self { bits, is_poison: Term::of(0), is_open: Term::of(0) }
    }

    /// This, or `other` where the condition holds.
    pub fn unless(self, condition: Term, other: Self) -> Self {
        Self {
            bits: condition.select(other.bits, self.bits),
            is_poison: condition.select(other.is_poison, self.is_poison),
            is_open: condition.select(other.is_open, self.is_open),
        }
    }

    /// Whether `bits` are wrong for it.
    pub fn rejects(self, bits: Term) -> Term {
        self.bits.differs(bits) & (self.is_open ^ 1)
    }
}

struct Base {
    space: Space,
    address: Term,
    /// The pointer arguments that it is computed from.
    pointers: Vec<Term>,
}

/// A base by its index, and an offset from it.
pub(crate) type Place = (usize, i128);

/// What both sides of a proof share.
pub(crate) struct Places {
    bases: Vec<Base>,
    found: FxHashMap<(Space, Term), Place>,
    /// The pointer arguments whose memory no other pointer changes.
    unshared: Vec<Term>,
    global_bits: u32,
    /// Each byte that was read as the launch found it, with its address.
    pub initial: Vec<(Space, Term, Term)>,
}

impl Places {
    pub fn new(unshared: Vec<Term>, global_bits: u32) -> Rc<RefCell<Self>> {
        // Known addresses have zero for their base.
        let bases = [Space::Global, Space::Shared, Space::Private].map(|space| Base {
            space,
            address: Term::of(0),
            pointers: Vec::new(),
        });
        Rc::new(RefCell::new(Self {
            bases: bases.into(),
            found: FxHashMap::default(),
            unshared,
            global_bits,
            initial: Vec::new(),
        }))
    }

    fn bits(&self, space: Space) -> u32 {
        if space == Space::Global { self.global_bits } else { 32 }
    }

    fn find(&mut self, space: Space, address: Term) -> Place {
        let bits = self.bits(space);
        if let Some(known) = address.low(bits).known() {
            return (space as usize, known);
        }
        if let Some(&place) = self.found.get(&(space, address)) {
            return place;
        }
        let mut bases = self.bases.iter().enumerate().filter(|(_, base)| base.space == space);
        let near = bases.find_map(|(index, base)| {
            let distance = (address - base.address).number(bits, base.address.known().is_none());
            Some((index, constant_value(distance)?))
        });
        let place = near.unwrap_or_else(|| {
            self.bases.push(Base {
                space,
                address: address.low(bits),
                pointers: address.pointers(),
            });
            (self.bases.len() - 1, 0)
        });
        self.found.insert((space, address), place);
        place
    }

    fn address(&self, (base, offset): Place) -> Term {
        (self.bases[base].address + offset).low(self.bits(self.bases[base].space))
    }

    fn may_overlap(&self, first: usize, second: usize) -> bool {
        let (a, b) = (&self.bases[first], &self.bases[second]);
        let is_apart = |own: &Base, other: &Base| match (&own.pointers[..], &other.pointers[..]) {
            // A function's own stack is new.
            ([_, ..], []) if own.space == Space::Private => true,
            ([pointer], []) => self.unshared.contains(pointer) && other.address.known().is_some(),
            ([pointer], [another]) => self.unshared.contains(pointer) && pointer != another,
            _ => false,
        };
        a.space == b.space && !is_apart(a, b) && !is_apart(b, a)
    }
}

/// Stores in a row with one base. Their order no longer matters.
struct Run {
    base: usize,
    /// Whose private memory it is.
    thread: ThreadId,
    bytes: BTreeMap<i128, Lane>,
}

/// The memory of one side.
pub(crate) struct Unknown {
    pub places: Rc<RefCell<Places>>,
    /// Tells this side's stack from the other's.
    side: &'static str,
    layout: Memory,
    tables: Vec<(u64, Vec<Term>)>,
    runs: Vec<Run>,
}

impl Unknown {
    pub fn new(side: &'static str, places: Rc<RefCell<Places>>, variables: Vec<Region>) -> Self {
        Self { places, side, layout: Memory::new(variables), tables: Vec::new(), runs: Vec::new() }
    }

    pub fn read_lanes(&mut self, target: Target<Term>, count: usize) -> Vec<Lane> {
        let (base, offset) = self.places.borrow_mut().find(target.space, target.offset);
        (0..count as i128).map(|index| self.read((base, offset + index), target.thread)).collect()
    }

    pub fn write_lanes(&mut self, target: Target<Term>, bytes: impl IntoIterator<Item = Lane>) {
        let (base, offset) = self.places.borrow_mut().find(target.space, target.offset);
        let thread =
            if target.space == Space::Private { target.thread } else { ThreadId::default() };
        let places = self.places.borrow();
        // Stores that cannot overlap this one do not part it from earlier ones.
        let last = self.runs.iter().rposition(|run| {
            run.thread == thread && (run.base == base || places.may_overlap(run.base, base))
        });
        let index = last.filter(|&index| self.runs[index].base == base).unwrap_or_else(|| {
            self.runs.push(Run { base, thread, bytes: BTreeMap::new() });
            self.runs.len() - 1
        });
        self.runs[index].bytes.extend((offset..).zip(bytes));
    }

    pub fn read(&mut self, place: Place, thread: ThreadId) -> Lane {
        if let Some(byte) = self.read_only(place) {
            return Lane::exact(byte);
        }
        let (base, offset) = place;
        let space = self.places.borrow().bases[base].space;
        let thread = if space == Space::Private { thread } else { ThreadId::default() };
        let last = self.runs.iter().rposition(|run| {
            run.base == base && run.thread == thread && run.bytes.contains_key(&offset)
        });
        let mut byte = last.map_or_else(
            || Lane::exact(self.initial(place)),
            |index| self.runs[index].bytes[&offset],
        );
        let places = self.places.borrow();
        let later = self.runs[last.map_or(0, |index| index + 1)..].iter();
        for run in later.filter(|run| {
            run.thread == thread && run.base != base && places.may_overlap(run.base, base)
        }) {
            let bits = places.bits(space);
            let distance = (places.bases[base].address - places.bases[run.base].address).low(bits);
            for (&written, &value) in &run.bytes {
                byte = byte.unless(distance.equals(Term::of(written - offset).low(bits)), value);
            }
        }
        byte
    }

    /// A byte of a table or of a constant variable.
    fn read_only(&mut self, place: Place) -> Option<Term> {
        let address = {
            let places = self.places.borrow();
            let base = &places.bases[place.0];
            (base.space == Space::Global && base.pointers.is_empty())
                .then(|| places.address(place))?
        };
        let example = Address::new(Space::Global, address.example() as u64);
        let region = self
            .layout
            .region_before(example)
            .filter(|region| !region.is_observed && matches!(region.fill, Fill::Bytes(_)))?;
        let (start, size) = (region.start, region.size);
        let table =
            self.tables.iter().find(|(own, _)| *own == start.offset).map(|(_, bytes)| bytes);
        let mut byte = |at: u64| match table {
            Some(bytes) => bytes[at as usize],
            None => Term::of_bits(
                self.layout.read(Location::new(start.plus(at), ThreadId::default()), 1),
            ),
        };
        let within = example.offset - start.offset;
        if address.known().is_some() {
            return (within < size).then(|| byte(within));
        }
        let outside = (size <= MOST_TABLE_BYTES && within < MOST_TABLE_BYTES)
            .then(|| Term::entry(self.side, address, 8))?;
        Some((0..size).fold(outside, |rest, at| {
            address.equals(Term::of(start.offset + at)).select(byte(at), rest)
        }))
    }

    fn initial(&self, place: Place) -> Term {
        let mut places = self.places.borrow_mut();
        let (address, base) = (places.address(place), &places.bases[place.0]);
        let space = base.space;
        if space == Space::Private && base.pointers.is_empty() {
            return Term::entry(self.side, address, 8);
        }
        let byte = Term::entry(&format!("{space:?}"), address, 8);
        places.initial.push((space, address, byte));
        byte
    }

    /// The bytes written that outlive the function.
    pub fn written(&self) -> Vec<Place> {
        let places = self.places.borrow();
        let lasts = |run: &&Run| {
            places.bases[run.base].space != Space::Private
                || !places.bases[run.base].pointers.is_empty()
        };
        self.runs
            .iter()
            .filter(lasts)
            .flat_map(|run| run.bytes.keys().map(|&offset| (run.base, offset)))
            .collect()
    }
}

impl Bus<Term> for Unknown {
    fn layout(&mut self) -> &mut Memory {
        &mut self.layout
    }

    fn place(&mut self, bytes: &[Term]) -> u64 {
        let start = self.layout.allocate("", bytes.len() as u64, Fill::zeros());
        self.tables.push((start, bytes.to_vec()));
        start
    }

    fn resolve(&mut self, pointer: Term, bits: u32) -> (Space, Term) {
        let local = [Space::Shared, Space::Private]
            .into_iter()
            .find(|space| space.contains(pointer, bits).decide());
        local.map_or((Space::Global, pointer), |space| (space, pointer.low(30)))
    }

    fn load(&mut self, target: Target<Term>, size: usize) -> Step<Term> {
        Ok(Term::join(self.read_lanes(target, size).into_iter().map(|byte| byte.bits), 8))
    }

    fn store(&mut self, target: Target<Term>, size: usize, value: Term) -> Step {
        self.write_lanes(
            target,
            (0..size as u32).map(|index| Lane::exact(value.field(8 * index, 8))),
        );
        Ok(())
    }
}
