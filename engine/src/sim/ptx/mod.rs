//! The PTX simulator.
//!
//! Blocks run one after another, and within a block each thread runs until it has to meet others.
//! That is one of the orders the hardware allows; inputs on which the order matters have been
//! discarded by then.

mod alu;
mod convert;
mod lexer;
mod opcode;
mod parser;
mod program;
mod thread;
mod warp;

pub(super) use alu::Computation;
pub(super) use lexer::literal;
pub(super) use opcode::{Flag, Opcode};
pub(super) use parser::parse;
use program::{Action, Function, MIN_SLOT_SIZE, Operand, Program, Symbol};
use thread::{CODE_START, Device, JUNK, State, Thread};
pub(super) use warp::{Collective, Sources, SpecialRegister, WARP_SIZE};

use super::alone::{CARRY, Snippet};
use super::bits::{bytes_of, extract, ones};
use super::domain::{Bus, Domain};
use super::launch::{Job, Kind, Parameter, Part, Signature, Simulator};
use super::memory::{Memory, Space, ThreadId};
use super::stop::{Step, Stop};

impl<W: Domain> Simulator<W> for Program<W> {
    fn defines(&self, function: &str) -> bool {
        self.function(function).is_some()
    }

    fn wave_size(&self, _: &Signature) -> u32 {
        WARP_SIZE
    }

    fn run(&self, job: Job<'_>, memory: &mut dyn Bus<W>) -> Step<Vec<Vec<W>>> {
        let Job { signature, launch, step_limit, log } = job;
        let function =
            self.function(&signature.name).ok_or_else(|| Stop::fault("is not defined"))?;
        let addresses = self.place_symbols(memory.layout());
        let job = Job { signature, launch, step_limit, log };
        let mut device = Device { program: self, job, memory, addresses };
        let mut returned = Vec::new();
        for block in 0..launch.block_count() {
            let mut threads: Vec<_> =
                launch.threads(block).map(|id| Thread::new(id, function)).collect();
            for thread in &threads {
                pass_arguments(&mut device, thread, function)?;
            }
            run_block(&mut device, &mut threads)?;
            if !signature.is_kernel() {
                for thread in &threads {
                    returned.push(take_result(&mut device, thread, function)?);
                }
            }
        }
        Ok(returned)
    }
}

impl<W> Program<W> {
    fn function(&self, name: &str) -> Option<&Function<W>> {
        // PTX has no spelling for these characters, so LLVM replaces them.
        let symbol =
            self.symbols.get(name).or_else(|| self.symbols.get(&name.replace(['.', '@'], "_$_")));
        match symbol? {
            Symbol::Function(function) => Some(function),
            _ => None,
        }
    }

    fn undefined(&self, symbol: usize) -> Stop {
        let name = self.symbols.get_index(symbol).map_or("", |(name, _)| name);
        Stop::not_modelled(format_args!("the external symbol `{name}`"))
    }

    fn place_symbols(&self, memory: &mut Memory) -> Vec<Option<u64>> {
        let mut addresses = vec![None; self.symbols.len()];
        let mut shared_end = 0u64;
        for (index, (name, symbol)) in self.symbols.iter().enumerate() {
            addresses[index] = match symbol {
                Symbol::Function(_) => Some(CODE_START + index as u64),
                Symbol::Alias(target) => Some(CODE_START + *target as u64),
                Symbol::Variable(variable) if variable.space == Space::Global => {
                    Some(memory.bind(name, variable.size))
                }
                Symbol::Variable(variable) if variable.size > 0 => {
                    shared_end = shared_end.next_multiple_of(variable.align) + variable.size;
                    Some(shared_end - variable.size)
                }
                _ => None,
            };
        }
        for (index, symbol) in self.symbols.values().enumerate() {
            let Symbol::Variable(variable) = symbol else { continue };
            // Arrays without a size all start where the static shared memory ends.
            let address = *addresses[index].get_or_insert(shared_end.next_multiple_of(1024));
            if variable.space == Space::Global {
                let bytes = variable.initializer.iter().flat_map(|datum| {
                    let base = datum.symbol.and_then(|symbol| addresses[symbol]).unwrap_or(0);
                    let value = u128::from(base.wrapping_add(datum.addend) >> datum.shift);
                    value.to_le_bytes().into_iter().take(variable.element_size)
                });
                memory.initialize(address, bytes.collect());
            }
        }
        addresses
    }
}

pub(super) fn run_alone<W: Domain>(
    snippet: &Snippet<W>,
    job: Job<'_>,
    memory: &mut dyn Bus<W>,
) -> Step<Vec<W>> {
    let declarations = snippet.registers.iter().map(|(name, bits, _)| match bits {
        1 => format!(".reg .pred {name};"),
        _ => format!(".reg .b{bits} {name};"),
    });
    let program = parse::<W>(&format!(
        ".func alone() {{ {} {} }}",
        declarations.collect::<String>(),
        snippet.text
    ))?;
    let function = program.function("alone").ok_or_else(|| Stop::fault("this is not PTX"))?;
    let job =
        Job { signature: job.signature, launch: job.launch, step_limit: job.step_limit, log: None };
    let mut device =
        Device { program: &program, job, memory, addresses: vec![None; program.symbols.len()] };
    let mut thread = Thread::new(ThreadId::default(), function);
    let register = |name: &str| {
        function.registers.iter().position(|own| own.name == name).map(Operand::Register)
    };
    for (name, value) in
        snippet.registers.iter().filter_map(|(name, _, value)| Some((name, (*value)?)))
    {
        match register(name) {
            Some(register) => thread.write(&mut device, &register, value)?,
            None if name == CARRY => thread.carry = value,
            None => {}
        }
    }
    thread.run(&mut device)?;
    if !matches!(thread.state, State::Finished) {
        return Err(Stop::not_modelled("an instruction that involves other threads"));
    }
    let after =
        snippet.registers.iter().map(|(name, bits, before)| match register(name) {
            Some(register) => thread.read(&device, &register),
            None if name == CARRY => Ok(thread.carry),
            None => Ok(before
                .unwrap_or_else(|| W::given(JUNK, *bits, || format!("junk {name}")).low(*bits))),
        });
    after.collect()
}

/// LLVM passes a vector of `i1` with a byte for each element, whatever size it declares.
fn flags_as_bytes(parameter: &Parameter) -> Option<u64> {
    match *parameter.shape.parts {
        [Part { kind: Kind::Int(1), is_vector: true, count, .. }]
            if u64::from(count) <= MIN_SLOT_SIZE =>
        {
            Some(count.into())
        }
        _ => None,
    }
}

/// The width of a lone integer that travels in a 32-bit parameter.
fn promoted_bits(parameter: &Parameter) -> Step<Option<u32>> {
    let parts = parameter.shape.parts.as_slice();
    if parts
        .iter()
        .any(|part| part.is_vector && !matches!(part.kind.bits(), 8 | 16 | 32 | 64 | 128))
        && flags_as_bytes(parameter).is_none()
    {
        return Err(Stop::not_modelled("passing a vector of odd-sized integers"));
    }
    Ok(match *parts {
        [Part { kind: Kind::Int(bits @ ..32), is_vector: false, .. }] => Some(bits),
        _ => None,
    })
}

fn pass_arguments<'a, W: Domain>(
    device: &mut Device<'a, W>,
    thread: &Thread<'a, W>,
    function: &Function<W>,
) -> Step {
    let Job { signature, launch, .. } = device.job;
    if function.parameters.len() < signature.parameters.len() {
        return Err(Stop::fault("declares fewer parameters than the IR"));
    }
    for (index, (parameter, &slot)) in
        signature.parameters.iter().zip(&function.parameters).enumerate()
    {
        let values: Vec<W> = launch.argument(signature, thread.id, index);
        let bytes = match promoted_bits(parameter)? {
            Some(bits) => bytes_of(parameter.widen(values[0], bits, W::of(0)), 4),
            None if flags_as_bytes(parameter).is_some() => values,
            None => parameter.shape.to_bytes(&values),
        };
        thread.fill(device, slot, &bytes)?;
    }
    Ok(())
}

fn take_result<'a, W: Domain>(
    device: &mut Device<'a, W>,
    thread: &Thread<'a, W>,
    function: &Function<W>,
) -> Step<Vec<W>> {
    let result = &device.job.signature.result;
    let bytes = match function.results.first() {
        Some(&slot) => thread.bytes_of(device, &Operand::Slot(slot))?,
        None => Vec::new(),
    };
    match promoted_bits(result)? {
        Some(bits) => Ok(vec![result.narrow(extract(&bytes, 0, 32), bits)?]),
        None if let Some(count) = flags_as_bytes(result) => {
            Ok((0..count as usize).map(|index| extract(&bytes, 8 * index, 1)).collect())
        }
        None => Ok(result.shape.read(&bytes)),
    }
}

fn run_block<'a, W: Domain>(device: &mut Device<'a, W>, threads: &mut [Thread<'a, W>]) -> Step {
    loop {
        for thread in threads.iter_mut() {
            thread.run(device)?;
        }
        let mut progressed = false;
        let warp_of = |thread: &Thread<W>| u32::from(thread.id.index) / WARP_SIZE;
        for warp in threads.chunk_by_mut(|a, b| warp_of(a) == warp_of(b)) {
            progressed |= exchange(device, warp)?;
        }
        if threads.iter().all(|thread| matches!(thread.state, State::Finished)) {
            return Ok(());
        }
        if !progressed {
            pass_barrier(device, threads)?;
        }
    }
}

/// Completes one warp-wide instruction at which all its members have arrived, if there is one.
fn exchange<'a, W: Domain>(device: &mut Device<'a, W>, warp: &mut [Thread<'a, W>]) -> Step<bool> {
    let lane_of = |thread: &Thread<W>| usize::from(thread.id.index) % WARP_SIZE as usize;
    let mut sources = [[0; 4]; WARP_SIZE as usize];
    let mut waiting = Vec::new();
    let mut alive = 0u64;
    for thread in warp.iter() {
        let State::Waiting(instruction) = thread.state else { continue };
        alive |= 1 << lane_of(thread);
        if let Action::Collective(collective) = &instruction.action {
            let first_source = usize::from(instruction.operands.len() > 1);
            let own = thread.sources(device, &instruction.operands[first_source..])?;
            for (source, value) in sources[lane_of(thread)].iter_mut().zip(own) {
                *source = value.fixed("an exchange between lanes")?;
            }
            waiting.push((lane_of(thread), instruction, collective));
        }
    }
    waiting.sort_by_key(|(_, instruction, _)| instruction.line);
    for &(lane, instruction, collective) in &waiting {
        let here = waiting.iter().filter(|other| std::ptr::eq(other.1, instruction));
        let present: u64 = here.map(|other| 1 << other.0).sum();
        let members = collective.members(sources[lane]).map_or(present, |named| named | 1 << lane);
        if members & alive & !present != 0 {
            continue;
        }
        let has_result =
            instruction.operands.len() > 1 || collective.members(sources[lane]).is_none();
        for lane in ones(members & present) {
            let Some(thread) = warp.iter_mut().find(|thread| lane_of(thread) == lane) else {
                continue;
            };
            let (value, predicate) =
                collective.result(lane, present, &sources).unwrap_or((JUNK as u64, false));
            let destinations = if has_result { instruction.operands[0].members() } else { &[] };
            for (destination, value) in destinations.iter().zip([value, predicate.into()]) {
                thread.write(device, destination, W::of(value))?;
            }
            thread.state = State::Running;
        }
        return Ok(true);
    }
    Ok(false)
}

fn pass_barrier<'a, W: Domain>(device: &mut Device<'a, W>, threads: &mut [Thread<'a, W>]) -> Step {
    let (mut arrived, mut votes) = (0u32, 0u32);
    for thread in threads.iter() {
        let State::Waiting(instruction) = thread.state else { continue };
        let Action::Barrier(reduction) = instruction.action else {
            return Err(Stop::fault("waits for lanes that never arrive").on_line(instruction.line));
        };
        arrived += 1;
        device.memory.meet_barrier(thread.id);
        if reduction.is_some() {
            votes += thread.read(device, &instruction.operands[2])?.settle(1) as u32;
        }
    }
    for thread in threads {
        let State::Waiting(instruction) = thread.state else { continue };
        if let Action::Barrier(Some(reduction)) = instruction.action {
            let outcome = reduce_votes(reduction, votes, arrived);
            thread.write(device, &instruction.operands[0], W::of(outcome))?;
        }
        thread.state = State::Running;
    }
    Ok(())
}

/// The result of `bar.red`, when `votes` of the `arrived` threads brought a true predicate.
pub(super) fn reduce_votes(reduction: Flag, votes: u32, arrived: u32) -> u32 {
    match () {
        () if reduction.contains(Flag::AND) => (votes == arrived).into(),
        () if reduction.contains(Flag::OR) => (votes != 0).into(),
        () => votes,
    }
}
