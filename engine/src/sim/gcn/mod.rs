//! The GCN simulator, from gfx8 to gfx1250.
//!
//! Work-groups run one after another, and within one each wave runs until its next barrier.

mod access;
mod alu;
mod calls;
mod dispatch;
mod division;
mod instruction;
mod program;
mod scalar;
mod syntax;
mod transfer;
mod vector;
mod waits;
mod wave;

pub(super) use alu::lane_function;
pub(super) use calls::is_returned_in_scalars;
use dispatch::Dispatch;
pub(super) use dispatch::{arguments_after_sizes, dispatch_packet, implicit_arguments};
pub(super) use instruction::{permuted_lane, swizzled_lane};
use program::Program;
pub(super) use vector::half_dot_product;
use wave::{Device, State, Wave};

use super::Machine;
use super::launch::{Job, Outcome, Signature, Simulator};
use super::memory::{Memory, ThreadId};
use super::stop::{Step, Stop};

/// What tells the CPUs apart, as far as results go.
#[derive(Clone, Copy)]
struct Generation {
    major: u32,
    is_gfx1250: bool,
    packs_thread_ids: bool,
    has_flat_scratch: bool,
}

impl Generation {
    fn of(cpu: &str) -> Option<Self> {
        let number = cpu.strip_prefix("gfx")?;
        let major = number
            .get(..number.len().checked_sub(2)?)?
            .parse()
            .ok()
            .filter(|major| (8..=12).contains(major))?;
        let has_flat_scratch = major >= 11 || number.starts_with("94") || number.starts_with("95");
        let packs_thread_ids = has_flat_scratch || number == "90a";
        Some(Self {
            major,
            is_gfx1250: number.starts_with("125"),
            packs_thread_ids,
            has_flat_scratch,
        })
    }
}

pub(super) struct Gcn {
    program: Program,
    generation: Generation,
    is_hsa: bool,
    features: String,
}

impl Gcn {
    pub fn parse(text: &str, machine: &Machine) -> Step<Self> {
        let generation = Generation::of(&machine.cpu)
            .ok_or_else(|| Stop::not_modelled(format_args!("`{}`", machine.cpu)))?;
        let (is_hsa, features) = (machine.triple.contains("amdhsa"), machine.features.clone());
        Ok(Self { program: Program::parse(text, generation), generation, is_hsa, features })
    }

    fn has_feature(&self, signature: &Signature, feature: &str) -> bool {
        let lists = [&self.features, signature.attribute("target-features").unwrap_or_default()];
        lists
            .iter()
            .flat_map(|list| list.split(','))
            .any(|own| own.trim_start_matches('+') == feature)
    }

    fn has_flat_scratch(&self, signature: &Signature) -> bool {
        self.generation.has_flat_scratch
            || self.generation.major >= 9 && self.has_feature(signature, "enable-flat-scratch")
    }
}

impl Simulator for Gcn {
    fn defines(&self, function: &str) -> bool {
        self.program.entry(function).is_some()
    }

    fn wave_size(&self, signature: &Signature) -> u32 {
        let descriptor = self.program.descriptors.get(&signature.name);
        let declared =
            descriptor.and_then(|fields| fields.get("wavefront_size32")).map(|&flag| flag != 0);
        let by_default =
            self.generation.major >= 10 && !self.has_feature(signature, "wavefrontsize64");
        if declared.unwrap_or(by_default) { 32 } else { 64 }
    }

    fn run(&self, job: Job<'_>) -> Step<Outcome> {
        let Job { signature, launch, step_limit, log } = job;
        let entry =
            self.program.entry(&signature.name).ok_or_else(|| Stop::fault("is not defined"))?;
        let mut memory = Memory::new(launch.regions.clone());
        let relocations = self.program.link(&mut memory);
        let dispatch = Dispatch::new(self, signature, launch, &mut memory);
        let mut device = Device {
            program: &self.program,
            generation: self.generation,
            memory,
            relocations,
            step_limit,
            log,
        };
        let (size, mut returned) = (launch.wave_size as usize, Vec::new());
        for block in 0..launch.block_count() {
            let mut waves = Vec::new();
            for index in (0..launch.block_size()).step_by(size) {
                let mut wave = Wave::new(
                    ThreadId { block: block as u16, index: index as u16 },
                    size,
                    entry,
                    dispatch.mode(),
                );
                dispatch.start(&mut wave);
                match signature.is_kernel() {
                    true => dispatch.start_kernel(&mut wave),
                    false => dispatch.start_call(&mut wave, &mut device.memory)?,
                }
                waves.push(wave);
            }
            while waves.iter().any(|wave| matches!(wave.state, State::Running | State::AtBarrier)) {
                for wave in waves
                    .iter_mut()
                    .filter(|wave| matches!(wave.state, State::Running | State::AtBarrier))
                {
                    wave.state = State::Running;
                    wave.run(&mut device)?;
                }
            }
            if !signature.is_kernel() {
                returned =
                    dispatch.finish_call(&waves[0]).map_err(|stop| stop.on_line(waves[0].line))?;
            }
        }
        Ok(Outcome { memory: device.memory, returned })
    }
}
