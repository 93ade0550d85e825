//! One wave: its registers, and the execution of its instructions.

use super::Generation;
use super::access::{Access, Transfer, Unit};
use super::alu::Mode;
use super::instruction::{Action, Condition, CrossLane, Instruction, permuted_lane, swizzled_lane};
use super::program::Program;
use super::scalar::ScalarOperation;
use super::syntax::*;
use super::vector::{MAX_INPUTS, VectorOperation};
use super::waits::{Pending, units};
use crate::sim::bits::{mask, ones};
use crate::sim::launch::RegisterLog;
use crate::sim::memory::{Memory, ThreadId};
use crate::sim::stop::{Step, Stop};

const MAX_LANES: usize = 64;
/// Returning to this address ends a device function.
pub(super) const RETURN_ADDRESS: u64 = 0x07ff_fff0;
/// On gfx1250 a flat address of scratch memory is this, plus the lane's number at bit 52.
pub(super) const FLAT_SCRATCH_START: u64 = 1 << 58;

/// What the waves of a launch share.
pub(super) struct Device<'a> {
    pub program: &'a Program,
    pub generation: Generation,
    pub memory: Memory,
    pub relocations: Vec<Option<u64>>,
    pub step_limit: u64,
    pub log: Option<&'a mut RegisterLog>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    AtBarrier,
    Ended,
    Returned,
}

pub(super) struct Wave {
    pub first_thread: ThreadId,
    pub size: usize,
    pub state: State,
    pub mode: Mode,
    pub scalars: [u32; SCALAR_COUNT],
    pub vectors: Vec<[u32; MAX_LANES]>,
    pub pending: Pending,
    pub line: u32,
    scc: bool,
    next: usize,
    steps: u64,
    /// Which operands `s_set_gpr_idx_on` offsets.
    indexing: u32,
    /// The registers that the current instruction wrote, when they are logged.
    written: Option<Vec<(Source, u64)>>,
}

/// What a register holds before anything writes it. No two are alike, so that a mix-up shows.
pub(super) fn junk(register: usize) -> u32 {
    0xa5a5_0000 ^ (register as u32 * 0x0101 + 0x8081)
}

impl Wave {
    pub fn new(first_thread: ThreadId, size: usize, entry: usize, mode: Mode) -> Self {
        Self {
            first_thread,
            size,
            state: State::Running,
            mode,
            scalars: std::array::from_fn(junk),
            vectors: (0..VECTOR_COUNT)
                .map(|index| [junk(SCALAR_COUNT + index); MAX_LANES])
                .collect(),
            pending: Pending::default(),
            line: 0,
            scc: false,
            next: entry,
            steps: 0,
            indexing: 0,
            written: None,
        }
    }

    pub fn thread(&self, lane: usize) -> ThreadId {
        ThreadId { index: self.first_thread.index + lane as u16, ..self.first_thread }
    }

    pub fn set_pair(&mut self, first: usize, value: u64) {
        self.scalars[first..first + 2].copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }

    /// The lane mask that starts at a scalar register.
    pub fn mask_at(&self, first: usize) -> u64 {
        let high = if self.size == 64 { self.scalars[(first + 1) % SCALAR_COUNT] } else { 0 };
        u64::from(high) << 32 | u64::from(self.scalars[first])
    }

    pub fn run(&mut self, device: &mut Device) -> Step {
        let is_logged = device.log.is_some() && self.first_thread == ThreadId::default();
        self.written = is_logged.then(Vec::new);
        while self.state == State::Running {
            let instruction = &device.program.code[self.next];
            (self.next, self.steps, self.line) = (self.next + 1, self.steps + 1, instruction.line);
            if self.steps > device.step_limit {
                return Err(Stop::unfinished(device.step_limit).on_line(self.line));
            }
            self.execute(device, instruction).map_err(|stop| stop.on_line(instruction.line))?;
            if let (true, Some(log)) = (is_logged, &mut device.log) {
                self.record(log);
            }
        }
        Ok(())
    }

    fn record(&mut self, log: &mut RegisterLog) {
        for (source, lanes) in self.written.replace(Vec::new()).into_iter().flatten() {
            let (Source::Scalar(registers) | Source::Vector(registers)) = source else { continue };
            for index in registers.first..registers.first + registers.count {
                for lane in ones(lanes & mask(self.size as u32) as u64) {
                    let (name, value) = match source {
                        Source::Scalar(_) => {
                            (scalar_name(index), self.scalars[index % SCALAR_COUNT])
                        }
                        _ => (vector_name(index), self.vectors[index % VECTOR_COUNT][lane]),
                    };
                    log.record(self.line, &name, lane, value.into());
                }
            }
        }
    }

    /// The first 64 bits of an operand. Indices wrap, since `m0` can push them anywhere.
    pub fn read(&self, device: &Device, source: Source, lane: usize) -> u64 {
        match source {
            Source::Vector(Registers { first, count }) => {
                let high =
                    if count > 1 { self.vectors[(first + 1) % VECTOR_COUNT][lane] } else { 0 };
                (high as u64) << 32 | self.vectors[first % VECTOR_COUNT][lane] as u64
            }
            Source::Scalar(Registers { first, count }) => {
                let high = if count > 1 { self.scalars[(first + 1) % SCALAR_COUNT] } else { 0 };
                (high as u64) << 32 | self.scalars[first % SCALAR_COUNT] as u64
            }
            Source::Integer(value) => value as u64,
            Source::Real(_) => self.read(device, source.typed(32, None), lane),
            Source::Relocation(index) => device.relocations[index].unwrap_or(0),
            Source::Scc => self.scc.into(),
            Source::Nothing => 0,
        }
    }

    pub fn write(&mut self, destination: Source, lane: usize, value: u64) {
        let mut lanes = 1 << lane;
        match destination {
            Source::Vector(Registers { first, count }) => {
                self.vectors[first % VECTOR_COUNT][lane] = value as u32;
                if count > 1 {
                    self.vectors[(first + 1) % VECTOR_COUNT][lane] = (value >> 32) as u32;
                }
            }
            Source::Scalar(Registers { first, count }) => {
                lanes = u64::MAX;
                self.scalars[first % SCALAR_COUNT] = value as u32;
                if count > 1 {
                    self.scalars[(first + 1) % SCALAR_COUNT] = (value >> 32) as u32;
                }
            }
            _ => return,
        }
        if let Some(written) = &mut self.written {
            written.push((destination, lanes));
        }
    }

    fn check_operands(&self, device: &Device, instruction: &Instruction) -> Step {
        // A load may overtake no earlier load of its own kind, so they may share a destination.
        let ordered = match &instruction.action {
            Action::Access(Access {
                unit: unit @ (Unit::Vector | Unit::Lds), transfers, ..
            }) if matches!(transfers.first(), Some((Transfer::Load { .. }, _))) => Some(*unit),
            Action::CrossLane(CrossLane::Permute { .. } | CrossLane::Swizzle { .. }) => {
                Some(Unit::Lds)
            }
            _ => None,
        };
        for (index, used) in instruction.units.iter().enumerate() {
            self.pending.check(used, if index == 0 { ordered } else { None })?;
            if let Source::Relocation(relocation) = instruction.operands[index]
                && device.relocations[relocation].is_none()
            {
                let name = &device.program.symbols[device.program.relocations[relocation].symbol];
                return Err(Stop::not_modelled(format_args!("the external symbol `{name}`")));
            }
        }
        Ok(())
    }

    fn execute(&mut self, device: &mut Device, instruction: &Instruction) -> Step {
        if let Action::NotModelled(mnemonic) = &instruction.action {
            return Err(Stop::not_modelled(format_args!("`{mnemonic}`")));
        }
        self.check_operands(device, instruction)?;
        let operands = instruction.operands.as_slice();
        match instruction.action {
            Action::Scalar(ref operation) => self.scalar(device, operation),
            Action::Vector(ref operations) => self.vector(device, operations),
            Action::Access(ref access) => self.access(device, access)?,
            Action::CrossLane(operation) => self.cross_lane(device, operation, operands)?,
            Action::MoveRelative { indexes_source } => {
                let offset = self.scalars[M0] as usize;
                let moved = |source: Source, by: usize| match source {
                    Source::Scalar(registers) => {
                        Source::scalar(registers.first + by, registers.count)
                    }
                    other => other.indexed(by),
                };
                let (to, from) = if indexes_source { (0, offset) } else { (offset, 0) };
                let is_vector = matches!(operands[0], Source::Vector(_));
                for lane in ones(if is_vector { self.mask_at(EXEC) } else { 1 }) {
                    self.write(
                        moved(operands[0], to),
                        lane,
                        self.read(device, moved(operands[1], from), lane),
                    );
                }
            }
            Action::SetIndexing(modes) => {
                self.indexing = modes;
                if let Some(&index) = operands.first() {
                    self.scalars[M0] = self.read(device, index, 0) as u32 & 0xff | modes << 12;
                }
            }
            Action::Branch(condition, target) => {
                let is_taken = match condition {
                    Condition::Always => true,
                    Condition::Scc(wanted) => self.scc == wanted,
                    Condition::MaskIsZero(register, wanted) => {
                        (self.mask_at(register) == 0) == wanted
                    }
                };
                if is_taken {
                    self.jump(device, self.read(device, Source::Relocation(target), 0))?;
                }
            }
            Action::GetPc => self.write(operands[0], 0, instruction.address + 4),
            Action::SetPc => self.jump(device, self.read(device, operands[0], 0))?,
            Action::SwapPc => {
                self.jump(device, self.read(device, operands[1], 0))?;
                self.write(operands[0], 0, instruction.address + 4);
            }
            Action::GetMode { offset, width } => {
                self.write(operands[0], 0, u64::from(self.mode.0 >> offset & mask(width) as u32))
            }
            Action::SetMode { offset, width } => {
                let (field, value) =
                    ((mask(width) << offset) as u32, self.read(device, operands[0], 0) as u32);
                self.mode = Mode(self.mode.0 & !field | value << offset & field);
            }
            Action::Wait(wait) => self.pending.wait(wait),
            Action::Barrier => self.state = State::AtBarrier,
            Action::End => self.state = State::Ended,
            Action::Trap => return Err(Stop::fault("traps")),
            Action::Nothing | Action::NotModelled(_) => {}
        }
        Ok(())
    }

    fn jump(&mut self, device: &Device, address: u64) -> Step {
        match device.program.code.binary_search_by_key(&address, |instruction| instruction.address)
        {
            Ok(next) => self.next = next,
            Err(_) if address == RETURN_ADDRESS => self.state = State::Returned,
            Err(_) => {
                return Err(Stop::fault(format!("jumps to {address:#x}, where there is no code")));
            }
        }
        Ok(())
    }

    fn scalar(&mut self, device: &Device, operation: &ScalarOperation) {
        let mut sources = [0; 3];
        for (value, &input) in sources.iter_mut().zip(&operation.inputs) {
            *value = self.read(device, input, 0);
        }
        let (value, scc) = (operation.compute)(self.mode, sources);
        if let Some(saved) = operation.saved_exec {
            self.write(saved, 0, sources[1]);
        }
        self.write(operation.output, 0, value);
        self.scc = scc.unwrap_or(self.scc);
    }

    /// The operand at `position`, where 3 is the destination, under `s_set_gpr_idx_on`.
    fn indexed(&self, source: Source, position: usize) -> Source {
        if self.indexing >> position & 1 == 0 {
            source
        } else {
            source.indexed(self.scalars[M0] as usize & 0xff)
        }
    }

    fn vector(&mut self, device: &Device, operations: &[VectorOperation]) {
        let exec = self.mask_at(EXEC);
        // Both halves of a dual instruction read before either writes.
        let mut results = Vec::with_capacity(operations.len());
        for operation in operations {
            let (mut values, mut bits, mut sources) = ([0; MAX_LANES], 0, [0; MAX_INPUTS]);
            // Neighbouring lanes often have the same inputs, and float arithmetic is slow.
            let mut last = None;
            for lane in ones(exec) {
                let mut position = 0;
                while position < operation.inputs.len() {
                    let input = &operation.inputs[position];
                    let raw = self.read(device, self.indexed(input.source, position), lane);
                    let value =
                        if input.is_lane_bit { raw >> lane & 1 } else { input.extract(raw) };
                    if sources[position] != value {
                        (sources[position], last) = (value, None);
                    }
                    position += 1;
                }
                let (value, bit) = last.unwrap_or_else(|| (operation.compute)(self.mode, sources));
                (values[lane], last) = (value, Some((value, bit)));
                bits |= u64::from(bit) << lane;
            }
            results.push((values, bits));
        }
        for (operation, (values, bits)) in operations.iter().zip(&results) {
            if let Some(output) = operation.output {
                let destination = self.indexed(output.destination, 3);
                for lane in ones(exec) {
                    self.write(
                        destination,
                        lane,
                        output.merge(self.read(device, destination, lane), values[lane]),
                    );
                }
            }
            for &destination in &operation.masks {
                if let Source::Scalar(registers) = destination {
                    self.write(Source::scalar(registers.first, self.size / 32), 0, *bits);
                }
            }
        }
    }

    fn cross_lane(&mut self, device: &Device, operation: CrossLane, operands: &[Source]) -> Step {
        let exec = self.mask_at(EXEC);
        let read = |wave: &Self, index: usize, lane: usize| {
            wave.read(device, operands[index], lane % wave.size) & 0xffff_ffff
        };
        let of_active = |wave: &Self, index, lane: usize| {
            if exec >> lane & 1 != 0 { read(wave, index, lane) } else { 0 }
        };
        let mut writes = Vec::new();
        match operation {
            CrossLane::ReadFirst => {
                writes.push((0, 0, read(self, 1, exec.trailing_zeros() as usize)))
            }
            CrossLane::Read => writes.push((0, 0, read(self, 1, read(self, 2, 0) as usize))),
            CrossLane::Write => {
                writes.push((0, read(self, 2, 0) as usize % self.size, read(self, 1, 0)))
            }
            CrossLane::Swap => {
                writes.extend(ones(exec).flat_map(|lane| {
                    [(0, lane, read(self, 1, lane)), (1, lane, read(self, 0, lane))]
                }))
            }
            CrossLane::CountBelow { shift } => writes.extend(ones(exec).map(|lane| {
                let below = read(self, 1, lane) << shift & mask(lane as u32) as u64;
                (0, lane, u64::from(below.count_ones()) + read(self, 2, lane))
            })),
            CrossLane::Permute { offset } => writes.extend(ones(exec).map(|lane| {
                (
                    0,
                    lane,
                    of_active(
                        self,
                        2,
                        permuted_lane(read(self, 1, lane).wrapping_add(offset), self.size),
                    ),
                )
            })),
            CrossLane::Swizzle { pattern } => {
                for lane in ones(exec) {
                    let source = swizzled_lane(lane, pattern)
                        .ok_or_else(|| Stop::not_modelled("a rotating swizzle"))?;
                    writes.push((0, lane, of_active(self, 1, source)));
                }
            }
        }
        for (index, lane, value) in writes {
            self.write(operands[index], lane, value);
        }
        if let CrossLane::Permute { .. } | CrossLane::Swizzle { .. } = operation {
            self.pending.issue(Unit::Lds, units(operands[0], None), self.line);
        }
        Ok(())
    }
}
