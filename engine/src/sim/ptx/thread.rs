//! One PTX thread, which runs until it has to meet others.

use super::alu::Computation;
use super::opcode::{Flag, Type};
use super::program::*;
use super::warp::WARP_SIZE;
use crate::sim::atomic::Atomic;
use crate::sim::bits::{bytes_of, mask};
use crate::sim::domain::{Bus, Domain, Target};
use crate::sim::fill::Fill;
use crate::sim::launch::Job;
use crate::sim::memory::{Space, ThreadId};
use crate::sim::stop::{Cause, Step, Stop};

const MAX_CALL_DEPTH: usize = 1024;
const MAX_PASSED_SIZE: u64 = 1 << 20;
/// The stack starts above the buffers that private pointer arguments point to.
const STACK_START: u64 = 1 << 16;
/// The address of a function is this plus its place among the symbols.
pub(super) const CODE_START: u64 = 0x0800_0000;
pub(super) const JUNK: u128 = u128::from_le_bytes([Fill::JUNK; 16]);

/// What the threads of a launch share.
pub(super) struct Device<'a, W> {
    pub program: &'a Program<W>,
    pub job: Job<'a>,
    pub memory: &'a mut dyn Bus<W>,
    /// By symbol, in its own state space.
    pub addresses: Vec<Option<u64>>,
}

struct Frame<'a, W> {
    function: &'a Function<W>,
    next: usize,
    registers: Vec<W>,
    base: u64,
    /// The caller's variables that receive the results.
    results: &'a [Operand],
}

#[derive(Clone, Copy)]
pub(super) enum State<'a, W> {
    Running,
    /// At a barrier or a warp-wide instruction.
    Waiting(&'a Instruction<W>),
    Finished,
}

pub(super) struct Thread<'a, W> {
    pub id: ThreadId,
    pub state: State<'a, W>,
    pub carry: W,
    frame: Frame<'a, W>,
    callers: Vec<Frame<'a, W>>,
    stack_top: u64,
    steps: u64,
    line: u32,
}

impl<'a, W: Domain> Frame<'a, W> {
    fn new(function: &'a Function<W>, stack_top: u64, results: &'a [Operand]) -> Self {
        let junk = |register: &Register| {
            W::given(JUNK & mask(register.bits), register.bits, || {
                format!("junk {}", register.name)
            })
        };
        let registers = function.registers.iter().map(junk).collect();
        Self { function, next: 0, registers, base: stack_top.next_multiple_of(256), results }
    }
}

impl<'a, W: Domain> Thread<'a, W> {
    pub fn new(id: ThreadId, function: &'a Function<W>) -> Self {
        let frame = Frame::new(function, STACK_START, &[]);
        let stack_top = frame.base + function.frame_size;
        let carry = W::given(0, 1, || "junk carry".to_owned());
        Self {
            id,
            state: State::Running,
            frame,
            callers: Vec::new(),
            stack_top,
            carry,
            steps: 0,
            line: 0,
        }
    }

    /// Where a variable of the current frame is.
    fn locate(&self, slot: Slot) -> Target<W> {
        Target::new(Space::Private, W::of(self.frame.base + slot.offset), self.id)
    }

    /// Writes as much of `bytes` as the variable holds.
    pub fn fill(&self, device: &mut Device<'a, W>, slot: Slot, bytes: &[W]) -> Step {
        device.memory.store_bytes(self.locate(slot), &bytes[..bytes.len().min(slot.size as usize)])
    }

    pub fn run(&mut self, device: &mut Device<'a, W>) -> Step {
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

    pub fn read(&self, device: &Device<'a, W>, operand: &Operand) -> Step<W> {
        Ok(match *operand {
            Operand::Register(register) => self.frame.registers[register],
            Operand::Negated(register) => self.frame.registers[register].is_zero(),
            Operand::Immediate(value) => W::of(value),
            Operand::Special(special) => special.read(device.job.launch, self.id),
            Operand::Slot(slot) => self.locate(slot).offset,
            Operand::Symbol(symbol) => match device.addresses[symbol] {
                Some(address) => W::of(address),
                None => return Err(device.program.undefined(symbol)),
            },
            Operand::Sum(ref base, offset) => (self.read(device, base)? + W::of(offset)).low(64),
            Operand::List(ref members) if members.len() == 1 => self.read(device, &members[0])?,
            Operand::Label(_) | Operand::Sink | Operand::List(_) => {
                return Err(Stop::fault("an operand is not a value"));
            }
        })
    }

    pub fn sources(&self, device: &Device<'a, W>, operands: &[Operand]) -> Step<[W; 4]> {
        let mut sources = [W::of(0); 4];
        for (source, operand) in sources.iter_mut().zip(operands) {
            *source = self.read(device, operand)?;
        }
        Ok(sources)
    }

    pub fn write(&mut self, device: &mut Device<'a, W>, operand: &Operand, value: W) -> Step {
        let index = match operand {
            Operand::Register(index) => *index,
            Operand::Sink => return Ok(()),
            _ => return Err(Stop::fault("the destination is not a register")),
        };
        let register = &self.frame.function.registers[index];
        let value = value.low(register.bits);
        self.frame.registers[index] = value;
        if let Some(log) = &mut device.job.log
            && self.id.block == 0
            && u32::from(self.id.index) < WARP_SIZE
        {
            log.record(self.line, &register.name, self.id.index.into(), value.settle(128));
        }
        Ok(())
    }

    fn execute(&mut self, device: &mut Device<'a, W>, instruction: &'a Instruction<W>) -> Step {
        if let Some(guard) = &instruction.guard
            && !self.read(device, guard)?.decide()
        {
            return Ok(());
        }
        let operands = instruction.operands.as_slice();
        let pointer_bits = device.program.pointer_bits;
        let result = match &instruction.action {
            Action::Compute(computation) => {
                computation.evaluate(self.sources(device, &operands[1..])?)
            }
            Action::Carry(computation) => {
                self.with_carry(computation, self.sources(device, &operands[1..])?)
            }
            Action::ToGeneric(space) => {
                self.read(device, &operands[1])? + W::of(space.window(pointer_bits))
            }
            Action::FromGeneric(space) => {
                self.read(device, &operands[1])? - W::of(space.window(pointer_bits))
            }
            Action::IsInSpace(space) => {
                space.contains(self.read(device, &operands[1])?, pointer_bits)
            }
            Action::SaveStack => W::of(self.stack_top),
            Action::Allocate => {
                let [size, align, ..] = self.sources(device, &operands[1..])?;
                let start =
                    self.stack_top.next_multiple_of(align.fixed("`alloca`")?.clamp(16, 1 << 16));
                self.stack_top = start + size.low(32).fixed("`alloca`")?;
                W::of(start)
            }
            _ => return self.perform(device, instruction),
        };
        self.write(device, &operands[0], result)
    }

    /// The instructions that do more than write one register.
    fn perform(&mut self, device: &mut Device<'a, W>, instruction: &'a Instruction<W>) -> Step {
        let operands = instruction.operands.as_slice();
        match instruction.action {
            Action::Compare(ref computation) => {
                let outcome = computation.evaluate(self.sources(device, &operands[1..])?);
                self.scatter(device, &operands[0], outcome, 1)?;
            }
            Action::Move(ty) => {
                let width = |operand: &Operand| ty.bits() / operand.members().len().max(1) as u32;
                let (mut value, bits) = (W::of(0), width(&operands[1]));
                for (index, member) in (0u32..).zip(operands[1].members()) {
                    value = value | self.read(device, member)?.low(bits) << (index * bits);
                }
                self.scatter(device, &operands[0], value, width(&operands[0]))?;
            }
            Action::Load(ty, space) => {
                let (members, size) = (operands[0].members(), ty.bits() as usize / 8);
                let target = self.access(device, &operands[1], space, size * members.len())?;
                for (index, member) in members.iter().enumerate() {
                    let value = device.memory.load(target.plus(index * size), size)?;
                    self.write(device, member, value.number(ty.bits(), ty.is_signed()))?;
                }
            }
            Action::Store(ty, space) => {
                let (members, size) = (operands[1].members(), ty.bits() as usize / 8);
                let target = self.access(device, &operands[0], space, size * members.len())?;
                for (index, member) in members.iter().enumerate() {
                    if !matches!(member, Operand::Sink) {
                        let value = self.read(device, member)?;
                        device.memory.store(target.plus(index * size), size, value)?;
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
                self.jump(
                    operands[1].members().get(self.read(device, &operands[0])?.settle(32) as usize),
                )?;
            }
            Action::Call => self.call(device, operands)?,
            Action::Return => self.leave(device)?,
            Action::Exit => self.state = State::Finished,
            Action::Trap => return Err(Stop::fault("traps")),
            Action::RestoreStack => {
                self.stack_top = self.read(device, &operands[0])?.settle(32) as u64
            }
            Action::Barrier(_) | Action::Collective(_) => self.state = State::Waiting(instruction),
            Action::NotModelled(ref message) => return Err(Stop::new(Cause::NotModelled, message)),
            _ => {}
        }
        Ok(())
    }

    fn scatter(&mut self, device: &mut Device<'a, W>, to: &Operand, value: W, bits: u32) -> Step {
        for (index, member) in (0u32..).zip(to.members()) {
            self.write(device, member, value.field(index * bits, bits))?;
        }
        Ok(())
    }

    fn with_carry(&mut self, computation: &Computation<W>, [a, b, c, _]: [W; 4]) -> W {
        let (opcode, zero) = (&computation.opcode, W::of(0));
        let bits = opcode.types[0].bits();
        let carry = if opcode.name.ends_with('c') { self.carry } else { zero };
        let total = match opcode.name.as_str() {
            "add" | "addc" => a.low(bits) + b.low(bits) + carry,
            "sub" | "subc" => a.low(bits) - b.low(bits) - carry,
            _ => computation.evaluate([a, b, zero, zero]).low(bits) + c.low(bits) + carry,
        };
        if opcode.has(Flag::CC) {
            self.carry = total.bit(bits);
        }
        total
    }

    fn access(
        &self,
        device: &mut Device<'a, W>,
        pointer: &Operand,
        space: Option<Space>,
        size: usize,
    ) -> Step<Target<W>> {
        let pointer_bits = device.program.pointer_bits;
        let value = self.read(device, pointer)?.low(pointer_bits);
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
        let (space, offset) = match space {
            None => device.memory.resolve(value, pointer_bits),
            Some(Space::Global) => (Space::Global, value),
            Some(space) => (space, value.low(32)),
        };
        if (value & (size.next_power_of_two() as i128 - 1)).decide() {
            let shown = value.known().map_or("address".to_owned(), |value| format!("{value:#x}"));
            return Err(Stop::fault(format!("accesses {size} bytes at the misaligned {shown}")));
        }
        Ok(Target::new(space, offset, self.id))
    }

    fn atomic(
        &self,
        device: &mut Device<'a, W>,
        operation: Atomic,
        ty: Type,
        space: Option<Space>,
        operands: &[Operand],
    ) -> Step<W> {
        let size = ty.bits() as usize / 8;
        let target = self.access(device, &operands[0], space, size)?;
        let first = self.read(device, &operands[1])?;
        let operand = match operands.get(2) {
            Some(new) if operation == Atomic::CompareExchange => self.read(device, new)?,
            _ => first,
        };
        device.memory.modify(target, size, &|old| operation.apply(ty.bits(), old, operand, first))
    }

    fn jump(&mut self, target: Option<&Operand>) -> Step {
        let Some(&Operand::Label(next)) = target else {
            return Err(Stop::fault("branches to something that is not a label"));
        };
        self.frame.next = next;
        Ok(())
    }

    fn call(&mut self, device: &mut Device<'a, W>, operands: &'a [Operand]) -> Step {
        let (results, rest) = match operands {
            [Operand::List(results), rest @ ..] if !rest.is_empty() => (results.as_slice(), rest),
            _ => (&[][..], operands),
        };
        let symbol =
            self.read(device, &rest[0])?.fixed("a call")?.wrapping_sub(CODE_START) as usize;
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
            self.fill(device, slot, &bytes)?;
        }
        Ok(())
    }

    pub fn bytes_of(&self, device: &mut Device<'a, W>, operand: &Operand) -> Step<Vec<W>> {
        match *operand {
            Operand::Slot(slot) if slot.size > MAX_PASSED_SIZE => {
                Err(Stop::not_modelled("so large a parameter"))
            }
            Operand::Slot(slot) => device.memory.load_bytes(self.locate(slot), slot.size as usize),
            _ => Ok(bytes_of(self.read(device, operand)?, 16)),
        }
    }

    fn leave(&mut self, device: &mut Device<'a, W>) -> Step {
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
            self.fill(device, slot, &bytes)?;
        }
        Ok(())
    }
}
