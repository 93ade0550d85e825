//! One PTX thread, which runs until it has to meet others.

use super::alu::{Computation, Sources};
use super::opcode::{Flag, Type};
use super::program::*;
use super::warp::WARP_SIZE;
use crate::sim::atomic::Atomic;
use crate::sim::bits::{mask, signed};
use crate::sim::fill::Fill;
use crate::sim::launch::Job;
use crate::sim::memory::{Address, Location, Memory, Space, ThreadId};
use crate::sim::stop::{Cause, Step, Stop};

const MAX_CALL_DEPTH: usize = 1024;
/// The stack starts above the buffers that private pointer arguments point to.
const STACK_START: u64 = 1 << 16;
/// The address of a function is this plus its place among the symbols.
pub(super) const CODE_START: u64 = 0x0800_0000;
pub(super) const JUNK: u128 = u128::from_le_bytes([Fill::JUNK; 16]);

/// What the threads of a launch share.
pub(super) struct Device<'a> {
    pub program: &'a Program,
    pub job: Job<'a>,
    pub memory: Memory,
    /// By symbol, in its own state space.
    pub addresses: Vec<Option<u64>>,
}

struct Frame<'a> {
    function: &'a Function,
    next: usize,
    registers: Vec<u128>,
    base: u64,
    /// The caller's variables that receive the results.
    results: &'a [Operand],
}

#[derive(Clone, Copy)]
pub(super) enum State<'a> {
    Running,
    /// At a barrier or a warp-wide instruction.
    Waiting(&'a Instruction),
    Finished,
}

pub(super) struct Thread<'a> {
    pub id: ThreadId,
    pub state: State<'a>,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    stack_top: u64,
    carry: bool,
    steps: u64,
    line: u32,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, stack_top: u64, results: &'a [Operand]) -> Self {
        let registers = function.registers.iter().map(|r| JUNK & mask(r.bits)).collect();
        Self { function, next: 0, registers, base: stack_top.next_multiple_of(256), results }
    }
}

impl<'a> Thread<'a> {
    pub fn new(id: ThreadId, function: &'a Function) -> Self {
        let frame = Frame::new(function, STACK_START, &[]);
        let stack_top = frame.base + function.frame_size;
        let (state, callers) = (State::Running, Vec::new());
        Self { id, state, frame, callers, stack_top, carry: false, steps: 0, line: 0 }
    }

    /// Where a variable of the current frame is.
    pub fn locate(&self, device: &Device, slot: Slot) -> Step<Location> {
        let address = Address::new(Space::Private, self.frame.base + slot.offset);
        device.memory.locate(address.plus(slot.size), 0, self.id)?;
        Ok(Location::new(address, self.id))
    }

    pub fn run(&mut self, device: &mut Device<'a>) -> Step {
        while let State::Running = self.state {
            let Some(instruction) = self.frame.function.code.get(self.frame.next) else {
                self.leave(device)?;
                continue;
            };
            self.frame.next += 1;
            self.steps += 1;
            self.line = instruction.line;
            if self.steps > device.job.step_limit {
                return Err(Stop::unfinished(device.job.step_limit).on_line(self.line));
            }
            self.execute(device, instruction).map_err(|stop| stop.on_line(instruction.line))?;
        }
        Ok(())
    }

    pub fn read(&self, device: &Device, operand: &Operand) -> Step<u128> {
        Ok(match *operand {
            Operand::Register(register) => self.frame.registers[register],
            Operand::Negated(register) => (self.frame.registers[register] == 0).into(),
            Operand::Immediate(value) => value.into(),
            Operand::Special(special) => special.read(device.job.launch, self.id).into(),
            Operand::Slot(slot) => (self.frame.base + slot.offset).into(),
            Operand::Symbol(symbol) => match device.addresses[symbol] {
                Some(address) => address.into(),
                None => return Err(device.program.undefined(symbol)),
            },
            Operand::Sum(ref base, offset) => {
                (self.read(device, base)? as u64).wrapping_add(offset).into()
            }
            Operand::List(ref members) if members.len() == 1 => self.read(device, &members[0])?,
            Operand::Label(_) | Operand::Sink | Operand::List(_) => {
                return Err(Stop::fault("an operand is not a value"));
            }
        })
    }

    pub fn sources(&self, device: &Device, operands: &[Operand]) -> Step<Sources> {
        let mut sources = [0; 4];
        for (source, operand) in sources.iter_mut().zip(operands) {
            *source = self.read(device, operand)? as u64;
        }
        Ok(sources)
    }

    pub fn write(&mut self, device: &mut Device, operand: &Operand, value: u128) -> Step {
        let index = match operand {
            Operand::Register(index) => *index,
            Operand::Sink => return Ok(()),
            _ => return Err(Stop::fault("the destination is not a register")),
        };
        let register = &self.frame.function.registers[index];
        let value = value & mask(register.bits);
        self.frame.registers[index] = value;
        if let Some(log) = &mut device.job.log
            && self.id.block == 0
            && u32::from(self.id.index) < WARP_SIZE
        {
            log.record(self.line, &register.name, self.id.index.into(), value);
        }
        Ok(())
    }

    fn execute(&mut self, device: &mut Device<'a>, instruction: &'a Instruction) -> Step {
        if let Some(guard) = &instruction.guard
            && self.read(device, guard)? == 0
        {
            return Ok(());
        }
        let operands = instruction.operands.as_slice();
        let pointer_bits = device.program.pointer_bits;
        let result =
            match &instruction.action {
                Action::Compute(computation) => {
                    computation.evaluate(self.sources(device, &operands[1..])?)
                }
                Action::Carry(computation) => {
                    self.with_carry(computation, self.sources(device, &operands[1..])?)
                }
                Action::ToGeneric(space) => (self.read(device, &operands[1])? as u64)
                    .wrapping_add(space.window(pointer_bits)),
                Action::FromGeneric(space) => (self.read(device, &operands[1])? as u64)
                    .wrapping_sub(space.window(pointer_bits)),
                Action::IsInSpace(space) => {
                    let pointer = self.read(device, &operands[1])? as u64;
                    (Address::of_generic(pointer, pointer_bits).space == *space).into()
                }
                Action::SaveStack => self.stack_top,
                Action::Allocate => {
                    let [size, align, ..] = self.sources(device, &operands[1..])?;
                    let start = self.stack_top.next_multiple_of(align.clamp(16, 1 << 16));
                    self.stack_top = start + (size & 0xffff_ffff);
                    start
                }
                _ => return self.perform(device, instruction),
            };
        self.write(device, &operands[0], result.into())
    }

    /// The instructions that do more than write one register.
    fn perform(&mut self, device: &mut Device<'a>, instruction: &'a Instruction) -> Step {
        let operands = instruction.operands.as_slice();
        match instruction.action {
            Action::Compare(ref computation) => {
                let outcome = computation.evaluate(self.sources(device, &operands[1..])?);
                self.scatter(device, &operands[0], outcome.into(), 1)?;
            }
            Action::Move(ty) => {
                let width = |operand: &Operand| ty.bits() / operand.members().len().max(1) as u32;
                let (mut value, bits) = (0, width(&operands[1]));
                for (index, member) in (0..).zip(operands[1].members()) {
                    value |= (self.read(device, member)? & mask(bits)) << (index * bits);
                }
                self.scatter(device, &operands[0], value, width(&operands[0]))?;
            }
            Action::Load(ty, space) => {
                let (members, size) = (operands[0].members(), ty.bits() as usize / 8);
                let location = self.access(device, &operands[1], space, size * members.len())?;
                for (index, member) in members.iter().enumerate() {
                    let value = device.memory.read(location.plus(index * size), size);
                    let value =
                        if ty.is_signed() { signed(value, ty.bits()) as u128 } else { value };
                    self.write(device, member, value)?;
                }
            }
            Action::Store(ty, space) => {
                let (members, size) = (operands[1].members(), ty.bits() as usize / 8);
                let location = self.access(device, &operands[0], space, size * members.len())?;
                for (index, member) in members.iter().enumerate() {
                    if !matches!(member, Operand::Sink) {
                        let value = self.read(device, member)?;
                        device.memory.write(location.plus(index * size), size, value);
                    }
                }
            }
            Action::Atomic { operation, ty, space, returns } => {
                let old = self.atomic(device, operation, ty, space, &operands[returns.into()..])?;
                if returns {
                    self.write(device, &operands[0], old)?;
                }
            }
            Action::Branch => self.jump(operands.first())?,
            Action::BranchIndexed => {
                self.jump(operands[1].members().get(self.read(device, &operands[0])? as usize))?;
            }
            Action::Call => self.call(device, operands)?,
            Action::Return => self.leave(device)?,
            Action::Exit => self.state = State::Finished,
            Action::Trap => return Err(Stop::fault("traps")),
            Action::RestoreStack => self.stack_top = self.read(device, &operands[0])? as u32 as u64,
            Action::Barrier(_) | Action::Collective(_) => self.state = State::Waiting(instruction),
            Action::NotModelled(ref message) => return Err(Stop::new(Cause::NotModelled, message)),
            _ => {}
        }
        Ok(())
    }

    fn scatter(&mut self, device: &mut Device, to: &Operand, value: u128, bits: u32) -> Step {
        for (index, member) in (0..).zip(to.members()) {
            self.write(device, member, value.checked_shr(index * bits).unwrap_or(0) & mask(bits))?;
        }
        Ok(())
    }

    fn with_carry(&mut self, computation: &Computation, [a, b, c, _]: Sources) -> u64 {
        let opcode = &computation.opcode;
        let bits = opcode.types[0].bits();
        let unsigned = |value: u64| (u128::from(value) & mask(bits)) as i128;
        let carry = i128::from(self.carry && opcode.name.ends_with('c'));
        let total = match opcode.name.as_str() {
            "add" | "addc" => unsigned(a) + unsigned(b) + carry,
            "sub" | "subc" => unsigned(a) - unsigned(b) - carry,
            _ => unsigned(computation.evaluate([a, b, 0, 0])) + unsigned(c) + carry,
        };
        if opcode.has(Flag::CC) {
            self.carry = total >> bits != 0;
        }
        total as u64
    }

    fn access(
        &self,
        device: &Device,
        pointer: &Operand,
        space: Option<Space>,
        size: usize,
    ) -> Step<Location> {
        let pointer_bits = device.program.pointer_bits;
        let value = (self.read(device, pointer)? & mask(pointer_bits)) as u64;
        let base = if let Operand::Sum(base, _) = pointer { base } else { pointer };
        // A variable's name means that variable, even where a generic address is expected.
        let space = space.or_else(|| match *base {
            Operand::Slot(_) => Some(Space::Private),
            Operand::Symbol(symbol) => match &device.program.symbols[symbol] {
                Symbol::Variable(variable) => Some(variable.space),
                _ => None,
            },
            _ => None,
        });
        let address = match space {
            None => Address::of_generic(value, pointer_bits),
            Some(Space::Global) => Address::new(Space::Global, value),
            Some(space) => Address::new(space, value & 0xffff_ffff),
        };
        if !value.is_multiple_of(size as u64) {
            return Err(Stop::fault(format!("accesses {size} bytes at the misaligned {value:#x}")));
        }
        device.memory.locate(address, size as u64, self.id)
    }

    fn atomic(
        &self,
        device: &mut Device,
        operation: Atomic,
        ty: Type,
        space: Option<Space>,
        operands: &[Operand],
    ) -> Step<u128> {
        let size = ty.bits() as usize / 8;
        let location = self.access(device, &operands[0], space, size)?;
        let first = self.read(device, &operands[1])?;
        let operand = match operands.get(2) {
            Some(new) if operation == Atomic::CompareExchange => self.read(device, new)?,
            _ => first,
        };
        let old = device.memory.read(location, size);
        device.memory.write(location, size, operation.apply(ty.bits(), old, operand, first));
        Ok(old)
    }

    fn jump(&mut self, target: Option<&Operand>) -> Step {
        let Some(&Operand::Label(next)) = target else {
            return Err(Stop::fault("branches to something that is not a label"));
        };
        self.frame.next = next;
        Ok(())
    }

    fn call(&mut self, device: &mut Device<'a>, operands: &'a [Operand]) -> Step {
        let (results, rest) = match operands {
            [Operand::List(results), rest @ ..] if !rest.is_empty() => (results.as_slice(), rest),
            _ => (&[][..], operands),
        };
        let symbol = (self.read(device, &rest[0])? as u64).wrapping_sub(CODE_START) as usize;
        let Some((_, Symbol::Function(callee))) = device.program.symbols.get_index(symbol) else {
            return Err(Stop::fault("calls something that is not a function"));
        };
        if self.callers.len() >= MAX_CALL_DEPTH {
            return Err(Stop::fault(format!("nests calls more than {MAX_CALL_DEPTH} deep")));
        }
        let arguments = rest.get(1).map_or(&[][..], Operand::members);
        let arguments: Step<Vec<_>> = arguments.iter().map(|a| self.bytes_of(device, a)).collect();
        let frame = Frame::new(callee, self.stack_top, results);
        self.stack_top = frame.base + callee.frame_size;
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        for (&slot, bytes) in callee.parameters.iter().zip(arguments?) {
            if slot.size == 0 && !bytes.is_empty() {
                return Err(Stop::not_modelled("a variadic call"));
            }
            let location = self.locate(device, slot)?;
            device.memory.write_bytes(location, &bytes[..bytes.len().min(slot.size as usize)]);
        }
        Ok(())
    }

    pub fn bytes_of(&self, device: &mut Device, operand: &Operand) -> Step<Vec<u8>> {
        let Operand::Slot(slot) = *operand else {
            return Ok(self.read(device, operand)?.to_le_bytes().to_vec());
        };
        let location = self.locate(device, slot)?;
        let mut bytes = vec![0; slot.size as usize];
        device.memory.read_bytes(location, &mut bytes);
        Ok(bytes)
    }

    fn leave(&mut self, device: &mut Device) -> Step {
        let Some(caller) = self.callers.pop() else {
            self.state = State::Finished;
            return Ok(());
        };
        let slots = self.frame.function.results.iter();
        let values: Step<Vec<_>> =
            slots.map(|&s| self.bytes_of(device, &Operand::Slot(s))).collect();
        let callee = std::mem::replace(&mut self.frame, caller);
        self.stack_top = callee.base;
        for (result, bytes) in callee.results.iter().zip(values?) {
            let Operand::Slot(slot) = *result else {
                return Err(Stop::not_modelled("a result in a register"));
            };
            let location = self.locate(device, slot)?;
            device.memory.write_bytes(location, &bytes[..bytes.len().min(slot.size as usize)]);
        }
        Ok(())
    }
}
