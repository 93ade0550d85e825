//! The R600 simulator, for kernels on Evergreen and Cayman.
//!
//! No instruction here looks at another lane, so each thread runs as a wave of its own, with one
//! bit for the execute mask and for each entry of the control-flow stack.

mod alu;
mod parser;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use alu::LocalAccess;
use parser::{Action, CHANNELS, Effect, Function, Group, Operand, REGISTER_COUNT, Register, Value};

use super::Machine;
use super::alone::Snippet;
use super::atomic::Atomic;
use super::bits::extract;
use super::domain::{Bus, Domain, Target};
use super::fill::Fill;
use super::gcn::arguments_after_sizes;
use super::launch::{Job, Kind, Measure, Signature, Simulator};
use super::memory::{Space, ThreadId};
use super::stop::{Step, Stop};
use isel_solver::float::{Format, Real};

const WAVE_SIZE: u32 = 64;
const PRIVATE: u32 = 5;
const JUNK: u32 = u32::from_le_bytes([Fill::JUNK; 4]);

pub(super) struct R600<W> {
    functions: FxHashMap<String, Function<W>>,
}

impl<W: Domain> R600<W> {
    pub fn parse(text: &str, machine: &Machine) -> Self {
        Self { functions: parser::parse(text, machine.cpu != "cayman") }
    }
}

impl<W: Domain> Simulator<W> for R600<W> {
    fn defines(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    fn wave_size(&self, _: &Signature) -> u32 {
        WAVE_SIZE
    }

    fn run(&self, job: Job<'_>, memory: &mut dyn Bus<W>) -> Step<Vec<Vec<W>>> {
        let Job { signature, launch, step_limit, log } = job;
        let function = self.functions.get(&signature.name).filter(|_| signature.is_kernel());
        let function =
            function.ok_or_else(|| Stop::not_modelled("an R600 function that is not a kernel"))?;
        // Private memory is the registers, which no caller can fill.
        let mut kinds = signature.parameters.iter().flat_map(|it| &it.shape.parts);
        if kinds.any(|part| matches!(part.kind, Kind::Pointer { address_space: PRIVATE, .. })) {
            return Err(Stop::not_modelled("an R600 argument that points to private memory"));
        }
        let constants = arguments_after_sizes(signature, launch);
        let mut device =
            Device { job: Job { signature, launch, step_limit, log }, function, memory, constants };
        for block in 0..launch.block_count() {
            let mut threads: Vec<_> =
                launch.threads(block).map(|id| Thread::new(&device, id)).collect();
            while threads.iter().any(|thread| !thread.has_ended) {
                for thread in threads.iter_mut().filter(|thread| !thread.has_ended) {
                    thread.run_to_barrier(&mut device).map_err(|stop| stop.on_line(thread.line))?;
                }
            }
        }
        Ok(Vec::new())
    }
}

pub(super) fn run_alone<W: Domain>(
    snippet: &Snippet<W>,
    job: Job<'_>,
    memory: &mut dyn Bus<W>,
) -> Step<Vec<W>> {
    let functions = parser::parse::<W>(
        &format!("alone:\nALU 1, @2\nCF_END\nALU clause starting at 2:\n{}", snippet.text),
        true,
    );
    let job =
        Job { signature: job.signature, launch: job.launch, step_limit: job.step_limit, log: None };
    let function = functions.get("alone").ok_or_else(|| Stop::not_modelled("this text"))?;
    let mut device = Device { job, function, memory, constants: Vec::new() };
    let mut thread = Thread::new(&device, ThreadId::default());
    let place = |name: &str| {
        parser::channels(name).map(|channels| channels[0]).ok_or_else(|| Stop::not_modelled(name))
    };
    for (name, value) in
        snippet.registers.iter().filter_map(|(name, _, value)| Some((name, (*value)?)))
    {
        thread.registers[place(name)?] = value.low(32);
    }
    thread.run_to_barrier(&mut device)?;
    snippet.registers.iter().map(|(name, ..)| Ok(thread.registers[place(name)?])).collect()
}

struct Device<'a, W> {
    job: Job<'a>,
    function: &'a Function<W>,
    memory: &'a mut dyn Bus<W>,
    constants: Vec<W>,
}

fn junk<W: Domain>(place: usize) -> W {
    W::given(JUNK.into(), 32, || format!("junk {place}"))
}

/// An entry of the control-flow stack.
#[derive(Clone, Copy)]
struct Saved {
    was_active: bool,
    is_loop: bool,
}

/// Why a thread sits out the rest of a loop's body.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaving {
    Break,
    Continue,
}

struct Thread<W> {
    id: ThreadId,
    registers: Vec<W>,
    previous: [Option<W>; 5],
    windows: [usize; 2],
    address: u32,
    predicate: bool,
    queue: VecDeque<W>,
    is_active: bool,
    leaving: Option<Leaving>,
    stack: Vec<Saved>,
    next: usize,
    line: u32,
    steps: u64,
    is_at_barrier: bool,
    has_ended: bool,
}

impl<W: Domain> Thread<W> {
    fn new(device: &Device<W>, id: ThreadId) -> Self {
        let mut registers: Vec<W> = (0..4 * REGISTER_COUNT).map(junk).collect();
        registers[..3].copy_from_slice(&device.job.launch.measures(Measure::ThreadId, id));
        registers[4..7].copy_from_slice(&device.job.launch.measures(Measure::BlockId, id));
        Self {
            id,
            registers,
            previous: [None; 5],
            windows: [0; 2],
            address: 0,
            predicate: false,
            queue: VecDeque::new(),
            is_active: true,
            leaving: None,
            stack: Vec::new(),
            next: 0,
            line: 1,
            steps: 0,
            is_at_barrier: false,
            has_ended: false,
        }
    }

    fn run_to_barrier(&mut self, device: &mut Device<W>) -> Step {
        self.is_at_barrier = false;
        while !self.has_ended && !self.is_at_barrier {
            let (action, line) = device
                .function
                .actions
                .get(self.next)
                .ok_or_else(|| Stop::fault("runs past its end"))?;
            (self.next, self.line, self.steps) = (self.next + 1, *line, self.steps + 1);
            if self.steps > device.job.step_limit {
                return Err(Stop::unfinished(device.job.step_limit));
            }
            self.control(device, action)?;
        }
        Ok(())
    }

    fn pop(&mut self, count: usize) -> Step {
        for _ in 0..count {
            let saved = self.stack.pop().filter(|saved| !saved.is_loop);
            let saved = saved.ok_or_else(|| Stop::fault("pops what it has not pushed"))?;
            self.is_active = saved.was_active && self.leaving.is_none();
        }
        Ok(())
    }

    fn jump(&mut self, device: &Device<W>, target: usize) -> Step {
        self.next =
            *device.function.starts.get(target).ok_or_else(|| Stop::fault("jumps past its end"))?;
        Ok(())
    }

    fn control(&mut self, device: &mut Device<W>, action: &Action<W>) -> Step {
        match *action {
            Action::OpenConstants(windows) => (self.windows, self.previous) = (windows, [None; 5]),
            Action::Push => self.stack.push(Saved { was_active: self.is_active, is_loop: false }),
            Action::Pop(count) => self.pop(count)?,
            Action::Jump { target, pops } | Action::Else { target, pops } => {
                if let Action::Else { .. } = action {
                    let was_active = self.stack.last().is_some_and(|saved| saved.was_active);
                    self.is_active = was_active && !self.is_active && self.leaving.is_none();
                }
                if !self.is_active {
                    self.pop(pops)?;
                    self.jump(device, target)?;
                }
            }
            Action::LoopStart { .. } if self.is_active => {
                self.stack.push(Saved { was_active: true, is_loop: true })
            }
            Action::LoopStart { exit } => self.jump(device, exit)?,
            Action::LoopEnd { start } => {
                if self.leaving.take() == Some(Leaving::Continue) || self.is_active {
                    self.jump(device, start)?;
                } else if !self.stack.pop().is_some_and(|saved| saved.is_loop) {
                    return Err(Stop::fault("ends a loop with an unbalanced stack"));
                }
                self.is_active = true;
            }
            Action::End => self.has_ended = true,
            Action::NotModelled(ref name) => {
                return Err(Stop::not_modelled(format_args!("`{name}`")));
            }
            _ if !self.is_active => {}
            Action::Break => (self.is_active, self.leaving) = (false, Some(Leaving::Break)),
            Action::Continue => (self.is_active, self.leaving) = (false, Some(Leaving::Continue)),
            Action::Group(ref group) => self.group(device, group)?,
            Action::Fetch { ref to, address, offset, size, is_argument } => {
                let start = self.registers[address] + W::of(offset);
                for (index, &register) in (0u32..).zip(to) {
                    let at = (start + W::of(4 * index)).low(32);
                    let value = match is_argument {
                        true => {
                            extract(&device.constants, 8 * at.settle(32) as usize, 8 * size as u32)
                        }
                        false => device.memory.load(self.locate(Space::Global, at), size)?,
                    };
                    self.write(device, register, value);
                }
            }
            Action::Store { ref from, address } => {
                for (index, &register) in (0u32..).zip(from) {
                    let target =
                        self.locate(Space::Global, (self.registers[address] + W::of(index)) << 2);
                    device.memory.store(target, 4, self.registers[register])?;
                }
            }
            Action::StoreMasked { from, address } => {
                let (set, cleared) = (self.registers[from], self.registers[from + 3]);
                let target = self.locate(Space::Global, self.registers[address] << 2);
                device.memory.modify(target, 4, &|old| old & !cleared | set)?;
            }
        }
        Ok(())
    }

    fn locate(&self, space: Space, offset: W) -> Target<W> {
        Target::new(space, offset.low(32), self.id)
    }

    fn index(&self, register: Register) -> usize {
        (register.index + if register.is_relative { 4 * self.address as usize } else { 0 })
            % self.registers.len()
    }

    fn write(&mut self, device: &mut Device<W>, index: usize, value: W) {
        self.registers[index] = value;
        if let Some(log) = &mut device.job.log
            && self.id.block == 0
        {
            log.record(
                self.line,
                &format!("T{}.{}", index / 4, CHANNELS[index % 4]),
                self.id.index.into(),
                value.settle(32),
            );
        }
    }

    fn read(&mut self, device: &Device<W>, group: &Group<W>, operand: &Operand) -> W {
        let value = match operand.value {
            Value::Register(register) => Some(self.registers[self.index(register)]),
            Value::Previous(slot) => self.previous[slot],
            Value::Constant { bank, word } => {
                Some(extract(&device.constants, 32 * (self.windows[bank] + word), 32))
            }
            Value::Literal(index) => group.literals.get(index).map(|&bits| W::of(bits)),
            Value::Bits(bits) => Some(W::of(bits)),
            Value::Queue => self.queue.pop_front(),
        };
        let value = value.unwrap_or_else(|| junk(4 * REGISTER_COUNT));
        value.low(if operand.is_absolute { 31 } else { 32 }) ^ W::of(operand.negates) << 31
    }

    fn group(&mut self, device: &mut Device<W>, group: &Group<W>) -> Step {
        let mut ready = Vec::new();
        for operation in &group.operations {
            if operation.condition.is_none_or(|wanted| wanted == self.predicate) {
                let mut sources = [W::of(0); 3];
                for (source, operand) in sources.iter_mut().zip(&operation.sources) {
                    *source = self.read(device, group, operand);
                }
                ready.push((operation, sources));
            }
        }
        self.previous = [None; 5];
        for (operation, sources) in ready {
            self.line = operation.line;
            match operation.effect {
                Effect::Compute { ref compute, destination, saturates } => {
                    let value = Real::new(Format::F32, compute(sources));
                    let value = if saturates { value.saturate() } else { value }.bits;
                    self.previous[operation.slot] = Some(value);
                    if let Some(register) = destination {
                        self.write(device, self.index(register), value);
                    }
                }
                Effect::SetAddress => {
                    self.address = sources[0].settle(REGISTER_COUNT.ilog2()) as u32
                }
                Effect::SetPredicate { ref compute, updates_mask } => {
                    self.predicate = compute(sources).low(32).decide();
                    self.is_active &= self.predicate || !updates_mask;
                }
                Effect::Local(access) => self.local(device, access, sources)?,
                Effect::Barrier => self.is_at_barrier = true,
            }
        }
        Ok(())
    }

    fn local(
        &mut self,
        device: &mut Device<W>,
        access: LocalAccess,
        [address, first, second]: [W; 3],
    ) -> Step {
        let (target, bits) = (self.locate(Space::Shared, address), 8 * access.size as u32);
        let old = device.memory.load(target, access.size)?;
        if let Some(operation) = access.operation {
            let operand = if operation == Atomic::CompareExchange { second } else { first };
            device.memory.store(target, access.size, operation.apply(bits, old, operand, first))?;
        }
        self.queue.extend(access.returns.then(|| old.number(bits, access.is_signed).low(32)));
        Ok(())
    }
}
