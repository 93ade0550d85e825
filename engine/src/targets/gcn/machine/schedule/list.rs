//! List scheduling, from the last instruction up.
//!
//! An instruction is *ready* once all that need it are placed. While registers are plenty, the next
//! one is the ready one that would stall least, so a load rises far above its first use. Near the
//! limit it is the one that frees the most registers, which finishes one expression before it starts
//! on another.

use std::cmp::Reverse;

use super::pressure::Pressure;
use super::region::{Region, Step};

/// What is alive at a place, while the places are gone through from the last.
struct Alive<'r> {
    region: &'r Region,
    values: Vec<bool>,
    now: Pressure,
    peak: Pressure,
}

impl<'r> Alive<'r> {
    fn at_end(region: &'r Region) -> Self {
        let values = region.is_needed_later.clone();
        Self { region, values, now: region.at_end, peak: region.at_end }
    }

    /// How many more registers are in use before `step` than after it.
    fn growth(&self, step: &Step) -> Pressure {
        let mut growth = Pressure::default();
        step.reads
            .iter()
            .filter(|&&it| !self.values[it])
            .for_each(|&it| growth += self.region.sizes[it]);
        step.writes
            .iter()
            .filter(|&&it| self.values[it])
            .for_each(|&it| growth -= self.region.sizes[it]);
        growth
    }

    fn pass(&mut self, step: &Step) {
        self.now += self.growth(step);
        self.peak = self.peak.max(self.now);
        step.reads.iter().for_each(|&value| self.values[value] = true);
    }
}

pub struct Schedule {
    /// The steps, the last one first.
    pub backwards: Vec<usize>,
    pub peak: Pressure,
}

impl Schedule {
    pub fn unchanged(region: &Region) -> Self {
        let mut alive = Alive::at_end(region);
        region.steps.iter().rev().for_each(|step| alive.pass(step));
        Self { backwards: (0..region.steps.len()).rev().collect(), peak: alive.peak }
    }

    pub fn within(region: &Region, limit: Pressure) -> Self {
        let (steps, mut alive) = (&region.steps, Alive::at_end(region));
        let mut users: Vec<usize> = steps.iter().map(|step| step.users).collect();
        // Counted back from the end, the time by which each step should have started.
        let mut due: Vec<u32> =
            steps.iter().map(|it| if it.is_load { it.latency } else { 0 }).collect();
        let mut ready: Vec<usize> = (0..steps.len()).filter(|&index| users[index] == 0).collect();
        let (mut backwards, mut time) = (Vec::with_capacity(steps.len()), 0);
        while !ready.is_empty() {
            let stall = |index: usize| due[index].saturating_sub(time);
            let mut pick = best(&ready, |index| (stall(index), Reverse(index)));
            let mut after = alive.now;
            after += alive.growth(&steps[ready[pick]]);
            if !after.fits(limit) {
                let is_scalar = after.sgprs > limit.sgprs && after.vgprs <= limit.vgprs;
                pick = best(&ready, |index| {
                    let growth = alive.growth(&steps[index]);
                    if is_scalar { growth.sgprs } else { growth.vgprs }
                });
            }
            let index = ready.remove(pick);
            let step = &steps[index];
            time = time.max(due[index]) + u32::from(step.latency > 0);
            alive.pass(step);
            backwards.push(index);
            for &(earlier, latency) in &step.needs {
                due[earlier] = due[earlier].max((time + latency).saturating_sub(1));
                users[earlier] -= 1;
                ready.extend((users[earlier] == 0).then_some(earlier));
            }
        }
        Self { backwards, peak: alive.peak }
    }
}

/// Only so many of the ready steps are compared, which keeps the time linear.
const WINDOW: usize = 64;

/// The position of the step with the least `cost`. Of equals, it is the last to have become ready.
fn best<C: Ord>(ready: &[usize], cost: impl Fn(usize) -> C) -> usize {
    let positions = (0..ready.len()).rev().take(WINDOW);
    positions.min_by_key(|&position| cost(ready[position])).expect("some step is ready")
}
