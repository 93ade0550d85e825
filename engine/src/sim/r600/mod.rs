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
use super::atomic::Atomic;
use super::bits::{extract, number};
use super::fill::Fill;
use super::float::Format;
use super::gcn::arguments_after_sizes;
use super::launch::{Job, Kind, Outcome, Signature, Simulator};
use super::memory::{Address, Location, Memory, Space, ThreadId};
use super::stop::{Step, Stop};

const WAVE_SIZE: u32 = 64;
const PRIVATE: u32 = 5;
const JUNK: u32 = u32::from_le_bytes([Fill::JUNK; 4]);

pub(super) struct R600 {
    functions: FxHashMap<String, Function>,
}

impl R600 {
    pub fn parse(text: &str, machine: &Machine) -> Self {
        Self { functions: parser::parse(text, machine.cpu != "cayman") }
    }
}

impl Simulator for R600 {
    fn defines(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    fn wave_size(&self, _: &Signature) -> u32 {
        WAVE_SIZE
    }

    fn run(&self, job: Job<'_>) -> Step<Outcome> {
        let Job { signature, launch, step_limit, log } = job;
        let function = self.functions.get(&signature.name).filter(|_| signature.is_kernel());
        let function =
            function.ok_or_else(|| Stop::not_modelled("an R600 function that is not a kernel"))?;
        // Private memory is the registers, which no caller can fill.
        let mut kinds = signature.parameters.iter().flat_map(|it| &it.shape.parts);
        if kinds.any(|part| matches!(part.kind, Kind::Pointer { address_space: PRIVATE, .. })) {
            return Err(Stop::not_modelled("an R600 argument that points to private memory"));
        }
        let (memory, constants) =
            (Memory::new(launch.regions.clone()), arguments_after_sizes(signature, launch));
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
        Ok(Outcome { memory: device.memory, returned: Vec::new() })
    }
}

struct Device<'a> {
    job: Job<'a>,
    function: &'a Function,
    memory: Memory,
    constants: Vec<u8>,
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

struct Thread {
    id: ThreadId,
    registers: Vec<u32>,
    previous: [u32; 5],
    windows: [usize; 2],
    address: u32,
    predicate: bool,
    queue: VecDeque<u32>,
    is_active: bool,
    leaving: Option<Leaving>,
    stack: Vec<Saved>,
    next: usize,
    line: u32,
    steps: u64,
    is_at_barrier: bool,
    has_ended: bool,
}

impl Thread {
    fn new(device: &Device, id: ThreadId) -> Self {
        let mut registers = vec![JUNK; 4 * REGISTER_COUNT];
        registers[..3].copy_from_slice(&device.job.launch.thread_coordinates(id));
        registers[4..7].copy_from_slice(&device.job.launch.block_coordinates(id));
        Self {
            id,
            registers,
            previous: [JUNK; 5],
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

    fn run_to_barrier(&mut self, device: &mut Device) -> Step {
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

    fn jump(&mut self, device: &Device, target: usize) -> Step {
        self.next =
            *device.function.starts.get(target).ok_or_else(|| Stop::fault("jumps past its end"))?;
        Ok(())
    }

    fn control(&mut self, device: &mut Device, action: &Action) -> Step {
        match *action {
            Action::OpenConstants(windows) => (self.windows, self.previous) = (windows, [JUNK; 5]),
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
                let start = self.registers[address].wrapping_add(offset);
                for (index, &register) in to.iter().enumerate() {
                    let at = start.wrapping_add(4 * index as u32);
                    let value = match is_argument {
                        true => extract(&device.constants, 8 * at as usize, 8 * size as u32),
                        false => device.memory.read(self.locate(device, Space::Global, at)?, size),
                    };
                    self.write(device, register, value as u32);
                }
            }
            Action::Store { ref from, address } => {
                for (index, &register) in from.iter().enumerate() {
                    let location = self.locate(
                        device,
                        Space::Global,
                        self.registers[address].wrapping_add(index as u32) << 2,
                    )?;
                    device.memory.write(location, 4, self.registers[register].into());
                }
            }
            Action::StoreMasked { from, address } => {
                let location = self.locate(device, Space::Global, self.registers[address] << 2)?;
                let kept = device.memory.read(location, 4) as u32 & !self.registers[from + 3];
                device.memory.write(location, 4, (kept | self.registers[from]).into());
            }
        }
        Ok(())
    }

    fn locate(&self, device: &Device, space: Space, offset: u32) -> Step<Location> {
        device.memory.locate(Address::new(space, offset.into()), 4, self.id)
    }

    fn index(&self, register: Register) -> usize {
        (register.index + if register.is_relative { 4 * self.address as usize } else { 0 })
            % self.registers.len()
    }

    fn write(&mut self, device: &mut Device, index: usize, value: u32) {
        self.registers[index] = value;
        if let Some(log) = &mut device.job.log
            && self.id.block == 0
        {
            log.record(
                self.line,
                &format!("T{}.{}", index / 4, CHANNELS[index % 4]),
                self.id.index.into(),
                value.into(),
            );
        }
    }

    fn read(&mut self, device: &Device, group: &Group, operand: &Operand) -> u32 {
        let value = match operand.value {
            Value::Register(register) => self.registers[self.index(register)],
            Value::Previous(slot) => self.previous[slot],
            Value::Constant { bank, word } => {
                extract(&device.constants, 32 * (self.windows[bank] + word), 32) as u32
            }
            Value::Literal(index) => group.literals.get(index).copied().unwrap_or(JUNK),
            Value::Bits(bits) => bits,
            Value::Queue => self.queue.pop_front().unwrap_or(JUNK),
        };
        value & !(u32::from(operand.is_absolute) << 31) ^ u32::from(operand.negates) << 31
    }

    fn group(&mut self, device: &mut Device, group: &Group) -> Step {
        let mut ready = Vec::new();
        for operation in &group.operations {
            if operation.condition.is_none_or(|wanted| wanted == self.predicate) {
                let mut sources = [0; 3];
                for (source, operand) in sources.iter_mut().zip(&operation.sources) {
                    *source = self.read(device, group, operand);
                }
                ready.push((operation, sources));
            }
        }
        self.previous = [JUNK; 5];
        for (operation, sources) in ready {
            self.line = operation.line;
            match operation.effect {
                Effect::Compute { ref compute, destination, saturates } => {
                    let value = compute(sources);
                    let value =
                        if saturates { Format::F32.saturate(value.into()) as u32 } else { value };
                    self.previous[operation.slot] = value;
                    if let Some(register) = destination {
                        self.write(device, self.index(register), value);
                    }
                }
                Effect::SetAddress => self.address = sources[0] % REGISTER_COUNT as u32,
                Effect::SetPredicate { ref compute, updates_mask } => {
                    self.predicate = compute(sources) != 0;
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
        device: &mut Device,
        access: LocalAccess,
        [address, first, second]: [u32; 3],
    ) -> Step {
        let (location, bits) =
            (self.locate(device, Space::Shared, address)?, 8 * access.size as u32);
        let old = device.memory.read(location, access.size);
        if let Some(operation) = access.operation {
            let operand = if operation == Atomic::CompareExchange { second } else { first };
            device.memory.write(
                location,
                access.size,
                operation.apply(bits, old, operand.into(), first.into()),
            );
        }
        self.queue
            .extend(access.returns.then(|| number(old as u64, bits, access.is_signed) as u32));
        Ok(())
    }
}
