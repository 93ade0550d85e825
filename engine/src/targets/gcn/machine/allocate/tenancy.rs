//! Who has one physical register, and when.

use std::collections::BTreeMap;

use super::liveness::Stretches;

pub struct Tenancy<'s> {
    /// When the code itself names the register.
    pub named: &'s Stretches,
    /// When it is named or given out. Groups that hold the same value may share a stretch.
    pub taken: Stretches,
    /// By its start and its group, the end and the value of each stretch that was given out.
    stays: BTreeMap<(u32, usize), (u32, u32)>,
}

impl<'s> Tenancy<'s> {
    pub fn new(named: &'s Stretches) -> Self {
        Self { named, taken: named.clone(), stays: BTreeMap::new() }
    }

    pub fn admit(&mut self, group: usize, unit: &Stretches) {
        for (start, end, value) in unit.iter() {
            self.taken.add(start, end, value);
            self.stays.insert((start, group), (end, value));
        }
    }

    pub fn release(&mut self, group: usize, unit: &Stretches) {
        for (start, end, _) in unit.iter() {
            self.stays.remove(&(start, group));
            // The stretch that it was joined into is made anew from its other parts.
            let Some((from, to, _)) = self.taken.overlapping(start, end).next() else { continue };
            self.taken.remove(from);
            let stays = self.stays.range((from, 0)..(to, 0));
            let stays = stays.map(|(&(start, _), &(end, value))| (start, end, value));
            for (start, end, value) in stays.chain(self.named.overlapping(from, to)) {
                self.taken.add(start, end, value);
            }
        }
    }

    /// The groups that are in the way of `unit`, some of them several times.
    pub fn rivals(&self, unit: &Stretches) -> impl Iterator<Item = usize> {
        unit.iter().flat_map(move |(start, end, value)| {
            let others = self.taken.overlapping(start, end).filter(move |it| it.2 != value);
            let stays =
                others.flat_map(move |(from, to, _)| self.stays.range((from, 0)..(to.min(end), 0)));
            stays.filter(move |(_, stay)| stay.0 > start).map(|(&(_, group), _)| group)
        })
    }
}
