//! Runs a few instructions on given registers, which is how a pattern's result gets its meaning.

use isel_solver::Word;

use super::domain::{Bus, Domain, Target};
use super::launch::{Convention, Job, Launch, Parameter, Signature};
use super::memory::{Memory, Space};
use super::stop::{Step, Stop};
use super::{Family, Machine, gcn, ptx, r600};

/// What PTX's carry flag is called among the registers.
pub(crate) const CARRY: &str = "carry";
const STEP_LIMIT: u64 = 64;

/// Registers are named as the assembly names them. On GCN lane 0 of a wave of 64 runs.
pub(crate) struct Snippet<W> {
    pub text: String,
    /// Each with its width, and its value if it has one before.
    pub registers: Vec<(String, u32, Option<W>)>,
    /// Whether GCN's mode flushes denormals.
    pub flushes: bool,
}

struct NoMemory(Memory);

impl<W: Word> Bus<W> for NoMemory {
    fn layout(&mut self) -> &mut Memory {
        &mut self.0
    }

    fn place(&mut self, _: &[W]) -> u64 {
        0
    }

    fn resolve(&mut self, pointer: W, _: u32) -> (Space, W) {
        (Space::Global, pointer)
    }

    fn load(&mut self, _: Target<W>, _: usize) -> Step<W> {
        Err(Stop::not_modelled("memory"))
    }

    fn store(&mut self, _: Target<W>, _: usize, _: W) -> Step {
        Err(Stop::not_modelled("memory"))
    }
}

impl<W: Domain> Snippet<W> {
    /// The value of each register afterwards, or why there is none.
    pub fn run(&self, machine: &Machine) -> Result<Vec<W>, String> {
        let signature = &Signature {
            name: String::new(),
            convention: Convention::Function,
            parameters: Vec::new(),
            result: Parameter::default(),
            attributes: Default::default(),
        };
        let launch = &Launch {
            grid: [1; 3],
            block: [1; 3],
            wave_size: 64,
            active: 1,
            arguments: vec![Vec::new()],
            regions: Vec::new(),
        };
        let (job, memory) = (
            Job { signature, launch, step_limit: STEP_LIMIT, log: None },
            &mut NoMemory(Memory::new(Vec::new())),
        );
        let values = match Family::of(&machine.triple) {
            Family::Ptx => ptx::run_alone(self, job, memory),
            Family::Gcn => gcn::run_alone(self, machine, job, memory),
            Family::R600 => r600::run_alone(self, job, memory),
        };
        values.map_err(|stop| stop.message)
    }
}
