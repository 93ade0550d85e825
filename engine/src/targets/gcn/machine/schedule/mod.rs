//! Reorders the instructions of each block, as far as the registers allow.
//!
//! Waves hide each other's waiting, and the fewer VGPRs a wave has, the more of them run. So the
//! number of waves comes first. Within the registers that cost no wave, results are started early.

mod list;
mod pressure;
mod region;

use super::isa::Isa;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::Rule;
use crate::targets::gcn::convention::{RegisterFile, share_between_files, waives_agprs};
use crate::targets::gcn::state::{FunctionKind, FunctionState};
use list::Schedule;
use pressure::{Lifetimes, Pressure};
use region::{Region, is_boundary};

pub const SCHEDULE: MachinePass = MachinePass {
    rule: Rule::new(
        "machine-scheduler",
        "Loads and other slow instructions start early, as long as the registers that this takes \
         cost no wave. Where registers are short, each value is made close to its use.",
    )
    .formula("load a, use a, load b, use b -> load a, load b, use a, use b")
    .llvm("GCNMaxOccupancySchedStrategy")
    .optional(),
    run: |fx| {
        run(fx);
        Ok(())
    },
};

/// Allocation needs a few more registers than are alive at once, as tuples must be aligned.
const MARGIN: i32 = 3;

/// What a function may use.
struct Limits {
    file: RegisterFile,
    /// With more, it would have to spill, or to save registers for its caller.
    most: Pressure,
}

impl Limits {
    fn of(fx: &FunctionContext) -> Self {
        let (env, state) = (&fx.env, fx.state.get::<FunctionState>());
        let shares_file =
            state.kind == FunctionKind::Callable && !waives_agprs(&fx.function.attributes);
        let (vgprs, _) = share_between_files(env, state.budget.vector_wish, shares_file);
        let free = |file, count: u16| {
            (0..count).filter(|&number| !state.convention.preserves(env, file, number)).count()
                as i32
        };
        let most = Pressure { vgprs: free('v', vgprs), sgprs: free('s', state.budget.sgprs) };
        Self { file: RegisterFile::of(env), most }
    }

    /// All the registers that can be had while as many waves run as with `vgprs`.
    fn around(&self, vgprs: i32) -> Pressure {
        let waves = self.file.waves(vgprs.clamp(0, u16::MAX.into()) as u16);
        let vgprs = i32::from(self.file.share(waves)).min(self.most.vgprs);
        Pressure { vgprs: vgprs - MARGIN, sgprs: self.most.sgprs - 2 * MARGIN }
    }
}

fn run(fx: &mut FunctionContext) {
    let (isa, limits) = (Isa::new(fx.env), Limits::of(fx));
    let (lifetimes, mut place) = (Lifetimes::new(&isa, &fx.machine), 0);
    for block in fx.machine.layout.clone() {
        for insts in fx.machine[block].insts.split_mut(|inst| is_boundary(&isa, inst)) {
            place += insts.len();
            if insts.len() > 2 {
                let region = Region::new(&isa, insts, &lifetimes, place);
                let schedule =
                    guard::consider_machine(insts[0].origin, || choose(&region, &limits));
                schedule.into_iter().for_each(|schedule| reorder(insts, &schedule.backwards));
            }
            // Past the boundary.
            place += 1;
        }
        place -= 1;
    }
}

fn choose(region: &Region, limits: &Limits) -> Option<Schedule> {
    let for_most_waves = limits.around(0);
    let eager = Schedule::within(region, for_most_waves);
    if eager.peak.fits(for_most_waves) {
        return Some(eager);
    }
    let (given, frugal) = (
        Schedule::unchanged(region),
        Schedule::within(region, Pressure { vgprs: 0, ..for_most_waves }),
    );
    let limit = limits.around(given.peak.vgprs.min(frugal.peak.vgprs) + MARGIN);
    let excess =
        |it: &Schedule| (it.peak.vgprs - limit.vgprs).max(0) + (it.peak.sgprs - limit.sgprs).max(0);
    let best = [Schedule::within(region, limit), frugal].into_iter().min_by_key(excess)?;
    require!(
        excess(&best) <= excess(&given),
        "another order takes [no more|more] registers than there are"
    )?;
    Some(best)
}

fn reorder(insts: &mut [MachineInst], backwards: &[usize]) {
    let mut destinations = vec![0; insts.len()];
    backwards.iter().rev().enumerate().for_each(|(to, &from)| destinations[from] = to);
    // Each exchange puts one instruction in its place.
    for position in 0..insts.len() {
        while destinations[position] != position {
            let to = destinations[position];
            insts.swap(position, to);
            destinations.swap(position, to);
        }
    }
}
