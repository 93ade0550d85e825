//! The GCN simulator, from gfx8 to gfx1250.
//!
//! Work-groups run one after another, and within one each wave runs until its next barrier.

mod access;
mod alu;
mod buffer;
mod calls;
mod dispatch;
mod division;
mod instruction;
mod lanes;
mod lockstep;
mod matrix;
mod program;
mod scalar;
mod syntax;
mod transfer;
mod vector;
mod waits;
mod wave;

use alu::Mode;
pub(super) use alu::lane_function;
pub(super) use buffer::{Descriptor, Reach};
pub(super) use calls::is_returned_in_scalars;
use dispatch::Dispatch;
pub(super) use dispatch::{arguments_after_sizes, dispatch_packet, implicit_arguments};
pub(super) use lanes::{Bounds, Dpp, DppPattern, Pick, permuted_lane, swizzled_lane};
pub(super) use matrix::Product;
use program::Program;
pub(super) use vector::half_dot_product;
use wave::{Device, State, Wave};

use super::Machine;
use super::alone::Snippet;
use super::domain::{Bus, Domain};
use super::launch::{Job, Signature, Simulator};
use super::memory::ThreadId;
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
        // A generic CPU runs as the first of its family: gfx10-3-generic as gfx1030.
        let number = match cpu.strip_suffix("-generic").map(|family| family.split_once('-')) {
            Some(Some((major, minor))) => format!("{major}{minor}0"),
            Some(None) => cpu.replace("-generic", "00"),
            None => cpu.to_owned(),
        };
        let number = number.strip_prefix("gfx")?;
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

/// Who starts the waves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum System {
    None,
    Hsa,
    Mesa,
    Pal,
}

pub(super) struct Gcn<W> {
    program: Program<W>,
    generation: Generation,
    system: System,
    features: String,
}

impl<W: Domain> Gcn<W> {
    pub fn parse(text: &str, machine: &Machine) -> Step<Self> {
        let generation = Generation::of(&machine.cpu)
            .ok_or_else(|| Stop::not_modelled(format_args!("`{}`", machine.cpu)))?;
        let systems = [("amdhsa", System::Hsa), ("mesa3d", System::Mesa), ("amdpal", System::Pal)];
        let system = systems.into_iter().find(|(name, _)| machine.triple.contains(name));
        let (system, features) =
            (system.map_or(System::None, |(_, system)| system), machine.features.clone());
        Ok(Self { program: Program::parse(text, generation), generation, system, features })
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

impl<W: Domain> Simulator<W> for Gcn<W> {
    fn defines(&self, function: &str) -> bool {
        self.program.entry(function).is_some()
    }

    fn wave_size(&self, signature: &Signature) -> u32 {
        let descriptor = self.program.descriptor(&signature.name);
        let declared =
            descriptor.and_then(|fields| fields.get("wavefront_size32")).map(|&flag| flag != 0);
        let by_default =
            self.generation.major >= 10 && !self.has_feature(signature, "wavefrontsize64");
        if declared.unwrap_or(by_default) { 32 } else { 64 }
    }

    fn run(&self, job: Job<'_>, memory: &mut dyn Bus<W>) -> Step<Vec<Vec<W>>> {
        let Job { signature, launch, step_limit, log } = job;
        let entry =
            self.program.entry(&signature.name).ok_or_else(|| Stop::fault("is not defined"))?;
        let relocations = self.program.link(memory.layout());
        let dispatch = Dispatch::new(self, signature, launch, memory);
        let high_bits =
            signature.attribute("amdgpu-32bit-address-high-bits").and_then(syntax::integer);
        let mut device = Device {
            program: &self.program,
            generation: self.generation,
            memory,
            relocations,
            high_bits: high_bits.unwrap_or(0) as u32,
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
                    false => dispatch.start_call(&mut wave, device.memory)?,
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
                returned = dispatch
                    .finish_call(&waves[0], device.memory)
                    .map_err(|stop| stop.on_line(waves[0].line))?;
            }
        }
        Ok(returned)
    }
}

pub(super) fn run_alone<W: Domain>(
    snippet: &Snippet<W>,
    machine: &Machine,
    job: Job<'_>,
    memory: &mut dyn Bus<W>,
) -> Step<Vec<W>> {
    let Gcn { program, generation, .. } = Gcn::<W>::parse(&snippet.text, machine)?;
    if program.code.iter().any(|instruction| instruction.action.involves_other_lanes()) {
        return Err(Stop::not_modelled("an instruction that involves other lanes"));
    }
    let relocations = vec![None; program.relocations.len()];
    let mut device = Device {
        program: &program,
        generation,
        memory,
        relocations,
        high_bits: 0,
        step_limit: job.step_limit,
        log: None,
    };
    let mode = Mode(Mode::IEEE | Mode::DX10_CLAMP | if snippet.flushes { 0 } else { 0xf0 });
    let mut wave = Wave::new(ThreadId::default(), 64, 0, mode);
    wave.set_pair(syntax::EXEC, 1);
    let place = |name: &str| syntax::register(name).ok_or_else(|| Stop::not_modelled(name));
    for (name, value) in
        snippet.registers.iter().filter_map(|(name, _, value)| Some((name, (*value)?)))
    {
        match place(name)? {
            syntax::Source::Scc => wave.scc = value.bit(0),
            register => wave.write(register, 0, value),
        }
    }
    wave.run(&mut device)?;
    snippet.registers.iter().map(|(name, ..)| Ok(wave.read(&device, place(name)?, 0))).collect()
}
