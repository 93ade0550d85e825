//! Checks that no access has moved or merged across an acquire or a release.
//!
//! Threads take turns in the simulators, so a result alone would not show it. Instead both sides
//! list what each thread does to memory. An atomic access or a barrier that can be found in both
//! lists splits them in two, and what the IR does on one side the assembly must not do on the other.

use std::collections::{BTreeMap, BTreeSet};

use super::memory::{Location, ThreadId};
use crate::ir::Ordering;

const MOST_THREADS: usize = 6;
const MOST_POINTS: usize = 8;

/// What an atomic access or a fence promises.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Order {
    acquires: bool,
    releases: bool,
    /// Whether threads outside the launch may take part.
    is_wide: bool,
}

impl Order {
    pub const OF_BARRIER: Self = Self { acquires: true, releases: true, is_wide: false };

    pub fn new(ordering: Ordering, scope: Option<&str>) -> Self {
        let scope = scope.unwrap_or_default();
        let has = |own| {
            !scope.starts_with("singlethread") && (ordering == own || ordering >= Ordering::AcqRel)
        };
        let is_wide =
            matches!(scope.trim_end_matches("one-as"), "" | "agent" | "agent-" | "device");
        Self { acquires: has(Ordering::Acquire), releases: has(Ordering::Release), is_wide }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub location: Location,
    pub size: usize,
    pub writes: bool,
    /// Whether it is half of a read-modify-write operation.
    pub is_update: bool,
}

impl Touch {
    pub fn new(location: Location, size: u64, writes: bool) -> Self {
        Self { location, size: size as usize, writes, is_update: false }
    }

    fn bytes(self) -> impl Iterator<Item = Location> {
        (0..self.size).map(move |offset| self.location.plus(offset))
    }

    fn overlaps(self, other: Self) -> bool {
        self.location < other.location.plus(other.size)
            && other.location < self.location.plus(self.size)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Act {
    Access(Touch),
    Barrier,
    Fence,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub thread: ThreadId,
    pub act: Act,
    /// Only the IR has any.
    pub order: Option<Order>,
}

impl Event {
    pub fn access(thread: ThreadId, touch: Touch) -> Self {
        Self { thread, act: Act::Access(touch), order: None }
    }

    pub fn barrier(thread: ThreadId) -> Self {
        Self { thread, act: Act::Barrier, order: None }
    }

    pub fn fence(thread: ThreadId, order: Order) -> Self {
        Self { thread, act: Act::Fence, order: Some(order) }
    }

    fn touch(&self) -> Option<Touch> {
        if let Act::Access(touch) = self.act { Some(touch) } else { None }
    }

    /// Whether other threads can tell when it happens, by a write of theirs or a read.
    fn is_signal(&self, writes: bool) -> bool {
        match self.act {
            Act::Access(touch) => self.order.is_some() && touch.writes == writes,
            Act::Barrier => true,
            Act::Fence => false,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self.act, other.act) {
            (Act::Access(a), Act::Access(b)) => a.writes == b.writes && a.overlaps(b),
            (Act::Barrier, Act::Barrier) => true,
            _ => false,
        }
    }
}

/// What the two sides have in common of a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spot {
    /// It has the same address on both.
    At(Location),
    /// It is in some shared variable, which the compiler places.
    SharedVariable,
}

pub(crate) enum Finding {
    /// The clause says what the assembly does with the byte.
    Moved(Spot, &'static str),
    /// The load with this place in the IR's trace has no counterpart after its acquire. That is
    /// wrong unless its value does not matter.
    NotRead(Location, usize),
    /// The load at this place in the IR's trace seems to have sunk below a release. If its value goes
    /// unused, that is only the padding of a wider load.
    ReadLate(Location, usize),
}

pub(crate) struct Traces<'a> {
    pub ir: &'a [Event],
    pub assembly: &'a [Event],
    /// `None` for a byte that no other thread may change.
    pub spot: &'a dyn Fn(Location) -> Option<Spot>,
}

impl Traces<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let orders =
            |event: &&Event| event.order.is_some_and(|order| order.acquires || order.releases);
        let threads = BTreeSet::from_iter(self.ir.iter().filter(orders).map(|event| event.thread));
        let mut findings = Vec::new();
        for &thread in threads.iter().step_by(threads.len().div_ceil(MOST_THREADS).max(1)) {
            let (places, ir): (Vec<_>, Vec<Event>) =
                self.ir.iter().enumerate().filter(|(_, event)| event.thread == thread).unzip();
            let assembly: Vec<_> =
                self.assembly.iter().filter(|event| event.thread == thread).copied().collect();
            for (at, event) in
                ir.iter().enumerate().filter(|(_, event)| orders(event)).take(MOST_POINTS)
            {
                let Some(order) = event.order else { continue };
                let is_fence = matches!(event.act, Act::Fence);
                let reach = if is_fence { ir.len() } else { 1 };
                let release = (at..ir.len())
                    .take(reach)
                    .find(|&index| order.releases && ir[index].is_signal(true));
                if let Some(split) = release.and_then(|signal| counterpart(&ir, signal, &assembly))
                {
                    findings.extend(self.moved(
                        [ir.split_at(at), assembly.split_at(split)],
                        &places,
                        true,
                    ));
                }
                let acquire = (0..=at)
                    .rev()
                    .take(reach)
                    .find(|&index| order.acquires && ir[index].is_signal(false));
                if let Some(split) = acquire.and_then(|signal| counterpart(&ir, signal, &assembly))
                {
                    findings.extend(self.moved(
                        [ir.split_at(at), assembly.split_at(split)],
                        &places,
                        false,
                    ));
                    let unread = self.unread(&ir[at..], &assembly[split..], order.is_wide);
                    findings.extend(
                        unread.map(|(location, index)| {
                            Finding::NotRead(location, places[at + index])
                        }),
                    );
                }
            }
        }
        findings
    }

    /// Takes the events before and after the point, of the IR and of the assembly.
    fn moved(
        &self,
        [ir, assembly]: [(&[Event], &[Event]); 2],
        places: &[usize],
        is_release: bool,
    ) -> Vec<Finding> {
        let mut counts = BTreeMap::<_, [usize; 4]>::new();
        let mut atomic = BTreeSet::new();
        for (part, events) in [ir.0, ir.1, assembly.0, assembly.1].into_iter().enumerate() {
            for (event, touch) in events.iter().filter_map(|event| Some((event, event.touch()?))) {
                for spot in touch.bytes().filter_map(self.spot) {
                    if event.order.is_some() || touch.is_update {
                        atomic.insert(spot);
                    } else {
                        counts.entry((spot, touch.writes)).or_default()[part] += 1;
                    }
                }
            }
        }
        counts
            .into_iter()
            .filter_map(|((spot, writes), [ir_before, ir_after, before, after])| {
                let has_left =
                    ir_before > 0 && before == 0 && after > 0 && spot != Spot::SharedVariable;
                let clause = match (is_release, writes) {
                    _ if atomic.contains(&spot) => return None,
                    (true, true) if has_left || before < ir_before && after > ir_after => {
                        "writes after a release what the IR writes before it"
                    }
                    (true, false) if has_left && ir_after == 0 => {
                        let Spot::At(location) = spot else { return None };
                        let is_load =
                            |touch: Touch| !touch.writes && touch.bytes().any(|it| it == location);
                        let load =
                            ir.0.iter().rposition(|event| event.touch().is_some_and(is_load))?;
                        return Some(Finding::ReadLate(location, places[load]));
                    }
                    (false, true) if before > ir_before && after < ir_after => {
                        "writes before an acquire what the IR writes after it"
                    }
                    _ => return None,
                };
                Some(Finding::Moved(spot, clause))
            })
            .collect()
    }

    /// The first load of `ir` that `assembly` lacks, and its index.
    fn unread(&self, ir: &[Event], assembly: &[Event], is_wide: bool) -> Option<(Location, usize)> {
        let bytes = |events: &[Event], writes: bool| -> BTreeSet<_> {
            events
                .iter()
                .filter_map(Event::touch)
                .filter(|touch| touch.writes == writes)
                .flat_map(Touch::bytes)
                .collect()
        };
        let (mut accounted, mut written) = (bytes(assembly, false), None);
        ir.iter().enumerate().find_map(|(index, event)| {
            let touch = event.touch()?;
            if touch.writes {
                // A load may take its value from the thread's own store.
                accounted.extend(touch.bytes());
            }
            let is_missing = touch.bytes().all(|byte| !accounted.contains(&byte))
                && matches!((self.spot)(touch.location)?, Spot::At(_));
            let may_change = is_missing
                && (is_wide
                    || written
                        .get_or_insert_with(|| bytes(self.ir, true))
                        .contains(&touch.location));
            may_change.then_some((touch.location, index))
        })
    }
}

/// The assembly's event for the IR's at `signal`, if both sides have equally many like it.
fn counterpart(ir: &[Event], signal: usize, assembly: &[Event]) -> Option<usize> {
    let alike = |events: &[Event]| {
        (0..events.len()).filter(|&index| events[index].is_like(&ir[signal])).collect::<Vec<_>>()
    };
    let (own, other) = (alike(ir), alike(assembly));
    own.iter()
        .zip(&other)
        .find(|&(&index, _)| index == signal && own.len() == other.len())
        .map(|(_, &index)| index)
}
