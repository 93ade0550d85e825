//! Memory as both sides of a comparison see it.
//!
//! A page gets its contents when it is first touched, from its region's [`Fill`]. So a large
//! buffer costs nothing until it is used, and two memories with the same regions start out equal.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::domain::{Bus, Route, Target};
use super::fill::Fill;
use super::ordering::{Event, Touch};
use super::stop::{Step, Stop};
use isel_solver::{Known, Word};

pub(crate) const PAGE_SIZE: usize = 256;

/// The most shared memory that any modelled GPU gives a block.
pub(crate) const SHARED_SIZE: u64 = 320 << 10;
const PRIVATE_SIZE: u64 = 16 << 20;
/// Wide scalar loads may read this far past the end of an object.
const OVERREAD: u64 = 64;
/// How much of the generic address space each of the shared and private windows takes.
pub(crate) const WINDOW_SIZE: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    Global,
    /// One copy for each block.
    Shared,
    /// One copy for each thread.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    pub space: Space,
    pub offset: u64,
}

impl Address {
    pub fn new(space: Space, offset: u64) -> Self {
        Self { space, offset }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// What a generic pointer of `pointer_bits` bits points to.
    pub fn of_generic(pointer: u64, pointer_bits: u32) -> Self {
        for space in [Space::Shared, Space::Private] {
            let offset = pointer.wrapping_sub(space.window(pointer_bits));
            if offset < WINDOW_SIZE {
                return Self { space, offset };
            }
        }
        Self::new(Space::Global, pointer)
    }
}

impl Space {
    /// Where the space appears among generic addresses.
    pub fn window(self, pointer_bits: u32) -> u64 {
        (self as u64) << if pointer_bits == 64 { 48 } else { 30 }
    }

    /// Whether a generic pointer points into the space.
    pub fn contains<W: Word>(self, pointer: W, pointer_bits: u32) -> W {
        match self {
            Self::Global => {
                (Self::Shared.contains(pointer, pointer_bits)
                    | Self::Private.contains(pointer, pointer_bits))
                    ^ 1
            }
            _ => (pointer & !i128::from(WINDOW_SIZE - 1)).equals(W::of(self.window(pointer_bits))),
        }
    }
}

/// A thread within a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ThreadId {
    pub block: u16,
    pub index: u16,
}

/// An address together with the block or thread whose copy it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Location(u64);

impl Location {
    pub fn new(address: Address, thread: ThreadId) -> Self {
        let block = u64::from(thread.block) << 46;
        Self(match address.space {
            Space::Global => address.offset,
            Space::Shared => 1 << 62 | block | address.offset,
            Space::Private => 2 << 62 | block | u64::from(thread.index) << 32 | address.offset,
        })
    }

    pub fn address(self) -> Address {
        match self.0 >> 62 {
            0 => Address::new(Space::Global, self.0),
            1 => Address::new(Space::Shared, self.0 & 0xffff_ffff),
            _ => Address::new(Space::Private, self.0 & 0xffff_ffff),
        }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }

    /// The start of the page, and the offset into it.
    pub fn split(self) -> (Self, usize) {
        let within = self.0 % PAGE_SIZE as u64;
        (Self(self.0 - within), within as usize)
    }
}

/// A buffer or a variable. Regions start on page boundaries and share no page.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// `%name` for the buffer behind an argument, `@name` for a variable.
    pub name: Arc<str>,
    pub start: Address,
    pub size: u64,
    pub fill: Fill,
    /// Whether its final contents are part of the outcome.
    pub is_observed: bool,
    pub is_constant: bool,
}

impl Region {
    /// Memory that only one side has.
    pub fn unobserved(name: &str, start: Address, size: u64, fill: Fill) -> Self {
        Self { name: name.into(), start, size, fill, is_observed: false, is_constant: false }
    }

    pub fn holds(&self, address: Address, size: u64) -> bool {
        let offset = address.offset.wrapping_sub(self.start.offset);
        address.space == self.start.space && offset <= self.size && size <= self.size - offset
    }
}

struct Page {
    start: Location,
    bytes: [u8; PAGE_SIZE],
    is_written: bool,
}

pub(crate) struct Memory {
    /// Sorted by address.
    regions: Vec<Region>,
    pages: Vec<Page>,
    page_numbers: FxHashMap<Location, usize>,
    last_page: usize,
    /// Where the next object goes that only the assembly has.
    next_free: u64,
    /// What the assembly has done, if someone wants to check its order.
    pub trace: Option<Vec<Event>>,
}

impl Memory {
    pub fn new(mut regions: Vec<Region>) -> Self {
        regions.sort_by_key(|region| region.start);
        let page_numbers = FxHashMap::default();
        Self {
            regions,
            pages: Vec::new(),
            page_numbers,
            last_page: 0,
            next_free: 0xc000_0000,
            trace: None,
        }
    }

    /// The last region that starts at or before `address`, which need not reach it.
    pub fn region_before(&self, address: Address) -> Option<&Region> {
        let after = self.regions.partition_point(|region| region.start <= address);
        self.regions[..after].last().filter(|region| region.start.space == address.space)
    }

    /// Makes room in global memory for something that only the assembly has.
    pub fn allocate(&mut self, name: &str, size: u64, fill: Fill) -> u64 {
        let start = Address::new(Space::Global, self.next_free);
        self.next_free += (size.min(1 << 32) + OVERREAD).next_multiple_of(4096);
        let at = self.regions.partition_point(|region| region.start <= start);
        self.regions.insert(at, Region::unobserved(name, start, size, fill));
        start.offset
    }

    /// The address of the IR's global variable `name`.
    pub fn variable(&self, name: &str) -> Option<u64> {
        let is_it = |region: &&Region| {
            region.start.space == Space::Global && region.name.strip_prefix('@') == Some(name)
        };
        self.regions.iter().find(is_it).map(|region| region.start.offset)
    }

    /// The address of the assembly's global variable `name`: that of the IR's, if it has one.
    pub fn bind(&mut self, name: &str, size: u64) -> u64 {
        self.variable(name).unwrap_or_else(|| self.allocate(name, size, Fill::zeros()))
    }

    /// Replaces the IR's initializer by the assembly's. What the host fills in stays.
    pub fn initialize(&mut self, address: u64, bytes: Vec<u8>) {
        let start = Address::new(Space::Global, address);
        if let Ok(index) = self.regions.binary_search_by_key(&start, |region| region.start)
            && let Fill::Bytes(old) = &mut self.regions[index].fill
        {
            *old = bytes.into();
        }
    }

    /// Where an access by the assembly lands, if the hardware would allow it.
    fn locate(&self, address: Address, size: u64, thread: ThreadId) -> Step<Location> {
        let is_mapped = match address.space {
            Space::Global => self.region_before(address).is_some_and(|region| {
                (address.offset - region.start.offset).saturating_add(size)
                    <= region.size + OVERREAD
            }),
            Space::Shared => address.offset < SHARED_SIZE,
            Space::Private => address.offset < PRIVATE_SIZE,
        };
        if !is_mapped {
            let space = format!("{:?}", address.space).to_lowercase();
            let offset = address.offset;
            return Err(Stop::fault(format!("accesses the unmapped {space} address {offset:#x}")));
        }
        Ok(Location::new(address, thread))
    }

    /// Reads a little-endian value of at most 16 bytes.
    pub fn read(&mut self, location: Location, size: usize) -> u128 {
        let mut bytes = [0; 16];
        self.read_bytes(location, &mut bytes[..size]);
        u128::from_le_bytes(bytes)
    }

    pub fn write(&mut self, location: Location, size: usize, value: u128) {
        self.write_bytes(location, &value.to_le_bytes()[..size]);
    }

    pub fn read_bytes(&mut self, location: Location, bytes: &mut [u8]) {
        let mut done = 0;
        while done < bytes.len() {
            let (start, within) = location.plus(done).split();
            let count = (bytes.len() - done).min(PAGE_SIZE - within);
            let page = self.page(start);
            bytes[done..done + count].copy_from_slice(&page.bytes[within..within + count]);
            done += count;
        }
    }

    pub fn write_bytes(&mut self, location: Location, bytes: &[u8]) {
        let mut done = 0;
        while done < bytes.len() {
            let (start, within) = location.plus(done).split();
            let count = (bytes.len() - done).min(PAGE_SIZE - within);
            let page = self.page(start);
            page.bytes[within..within + count].copy_from_slice(&bytes[done..done + count]);
            page.is_written = true;
            done += count;
        }
    }

    pub fn written_pages(&self) -> impl Iterator<Item = Location> {
        self.pages.iter().filter(|page| page.is_written).map(|page| page.start)
    }

    fn page(&mut self, start: Location) -> &mut Page {
        if self.pages.get(self.last_page).is_none_or(|page| page.start.0 != start.0) {
            self.last_page = *self.page_numbers.entry(start).or_insert(self.pages.len());
        }
        if self.last_page == self.pages.len() {
            let address = start.address();
            let mut bytes = [Fill::JUNK; PAGE_SIZE];
            if let Some(region) = self.region_before(address).filter(|r| r.holds(address, 1)) {
                region.fill.generate(address.offset - region.start.offset, &mut bytes);
            }
            self.pages.push(Page { start, bytes, is_written: false });
        }
        &mut self.pages[self.last_page]
    }
}

impl Memory {
    fn reach(&mut self, target: Target<Known>, size: usize, writes: bool) -> Step<Location> {
        let Target { space, offset, thread, route } = target;
        let location = self.locate(Address::new(space, offset.0 as u64), size as u64, thread)?;
        if let Some(trace) = &mut self.trace
            && space != Space::Private
            && route != Route::ScalarCache
        {
            let touch = Touch { location, size, writes, is_update: route == Route::Atomic };
            trace.push(Event::access(thread, touch));
        }
        Ok(location)
    }
}

impl Bus<Known> for Memory {
    fn layout(&mut self) -> &mut Memory {
        self
    }

    fn place(&mut self, bytes: &[Known]) -> u64 {
        self.allocate("", bytes.len() as u64, Fill::of_words(bytes))
    }

    fn resolve(&mut self, pointer: Known, bits: u32) -> (Space, Known) {
        let address = Address::of_generic(pointer.0 as u64, bits);
        (address.space, Known::of(address.offset))
    }

    fn load(&mut self, target: Target<Known>, size: usize) -> Step<Known> {
        let location = self.reach(target, size, false)?;
        Ok(Known::of_bits(self.read(location, size)))
    }

    fn store(&mut self, target: Target<Known>, size: usize, value: Known) -> Step {
        let location = self.reach(target, size, true)?;
        self.write(location, size, value.bits());
        Ok(())
    }

    fn meet_barrier(&mut self, thread: ThreadId) {
        if let Some(trace) = &mut self.trace {
            trace.push(Event::barrier(thread));
        }
    }
}
