//! One wave: its registers, and the execution of its instructions.

use super::Generation;
use super::access::{Access, Unit};
use super::alu::Mode;
use super::instruction::{Action, Condition, CrossLane, Instruction};
use super::program::Program;
use super::scalar::ScalarOperation;
use super::syntax::*;
use super::waits::Pending;
use crate::sim::bits::{mask, ones};
use crate::sim::domain::{Bus, Domain};
use crate::sim::launch::RegisterLog;
use crate::sim::memory::ThreadId;
use crate::sim::stop::{Step, Stop};

/// Returning to this address ends a device function.
pub(super) const RETURN_ADDRESS: u64 = 0x07ff_fff0;
/// On gfx1250 a flat address of scratch memory is this, plus the lane's number at bit 52.
pub(super) const FLAT_SCRATCH_START: u64 = 1 << 58;

/// What the waves of a launch share.
pub(super) struct Device<'a, W> {
    pub program: &'a Program<W>,
    pub generation: Generation,
    pub memory: &'a mut dyn Bus<W>,
    pub relocations: Vec<Option<u64>>,
    /// The upper word of the addresses that 32-bit pointers stand for.
    pub high_bits: u32,
    pub step_limit: u64,
    pub log: Option<&'a mut RegisterLog>,
}

impl<W: Domain> Device<'_, W> {
    /// The buffers of 32-bit pointers are kept where the upper word is zero, so the two swap.
    pub fn global_address(&self, pointer: W) -> W {
        if self.high_bits == 0 {
            return pointer;
        }
        let is_short = (pointer >> 32).equals(W::of(self.high_bits)) | (pointer >> 28).equals(1);
        is_short.select(pointer ^ W::of(self.high_bits) << 32, pointer)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    AtBarrier,
    Ended,
    Returned,
}

pub(super) struct Wave<W> {
    pub first_thread: ThreadId,
    pub size: usize,
    pub state: State,
    pub mode: Mode,
    pub pending: Pending,
    pub line: u32,
    pub scc: W,
    /// A register that nothing has written is `None`, or has no lanes.
    scalars: [Option<W>; SCALAR_COUNT],
    vectors: Vec<Vec<W>>,
    next: usize,
    steps: u64,
    /// Which operands `s_set_gpr_idx_on` offsets.
    indexing: u32,
    /// The registers that the current instruction wrote, when they are logged.
    written: Option<Vec<(Source, u64)>>,
}

/// What a register holds before anything writes it. No two are alike, so that a mix-up shows.
pub(super) fn junk<W: Domain>(register: usize) -> W {
    W::given(0xa5a5_0000 ^ (register as u128 * 0x0101 + 0x8081), 32, || format!("junk {register}"))
}

impl<W: Domain> Wave<W> {
    pub fn new(first_thread: ThreadId, size: usize, entry: usize, mode: Mode) -> Self {
        Self {
            first_thread,
            size,
            state: State::Running,
            mode,
            pending: Pending::default(),
            line: 0,
            scc: W::given(0, 1, || "junk scc".to_owned()),
            scalars: [None; SCALAR_COUNT],
            vectors: Vec::new(),
            next: entry,
            steps: 0,
            indexing: 0,
            written: None,
        }
    }

    pub fn thread(&self, lane: usize) -> ThreadId {
        ThreadId { index: self.first_thread.index + lane as u16, ..self.first_thread }
    }

    /// Indices wrap, since `m0` can push them anywhere.
    pub fn scalar(&self, index: usize) -> W {
        self.scalars[index % SCALAR_COUNT].unwrap_or_else(|| junk(index % SCALAR_COUNT))
    }

    pub fn vector(&self, index: usize, lane: usize) -> W {
        match self.vectors.get(index % VECTOR_COUNT) {
            Some(lanes) if !lanes.is_empty() => lanes[lane],
            _ => junk(SCALAR_COUNT + index % VECTOR_COUNT),
        }
    }

    pub fn set_scalar(&mut self, index: usize, value: W) {
        self.scalars[index % SCALAR_COUNT] = Some(value.low(32));
    }

    pub fn set_vector(&mut self, index: usize, lane: usize, value: W) {
        let index = index % VECTOR_COUNT;
        if self.vectors.len() <= index {
            self.vectors.resize(index + 1, Vec::new());
        }
        if self.vectors[index].is_empty() {
            self.vectors[index] = vec![junk(SCALAR_COUNT + index); self.size];
        }
        self.vectors[index][lane] = value.low(32);
    }

    /// Whether some lane of a vector register is not as the wave found it.
    pub fn has_changed_vector(&self, index: usize) -> bool {
        let lanes = self.vectors.get(index).filter(|lanes| !lanes.is_empty());
        lanes.is_some_and(|lanes| {
            W::any(lanes.iter().map(|lane| lane.differs(junk::<W>(SCALAR_COUNT + index)))).decide()
        })
    }

    pub fn set_pair(&mut self, first: usize, value: u64) {
        self.write(Source::scalar(first, 2), 0, W::of(value));
    }

    /// The lane mask that starts at a scalar register.
    pub fn mask_at(&self, first: usize) -> W {
        if self.size == 64 {
            self.scalar(first + 1) << 32 | self.scalar(first)
        } else {
            self.scalar(first)
        }
    }

    /// The lanes that run.
    pub fn active(&self) -> u64 {
        self.mask_at(EXEC).settle(self.size as u32) as u64
    }

    pub fn run(&mut self, device: &mut Device<W>) -> Step {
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
                        Source::Scalar(_) => (scalar_name(index), self.scalar(index)),
                        _ => (vector_name(index), self.vector(index, lane)),
                    };
                    log.record(self.line, &name, lane, value.settle(32));
                }
            }
        }
    }

    /// The first 64 bits of an operand.
    pub fn read(&self, device: &Device<W>, source: Source, lane: usize) -> W {
        match source {
            Source::Vector(Registers { first, count: 1 }) => self.vector(first, lane),
            Source::Vector(Registers { first, .. }) => {
                self.vector(first + 1, lane) << 32 | self.vector(first, lane)
            }
            Source::Scalar(Registers { first, count: 1 }) => self.scalar(first),
            Source::Scalar(Registers { first, .. }) => {
                self.scalar(first + 1) << 32 | self.scalar(first)
            }
            Source::Integer(value) => W::of(value as u64),
            Source::Real(_) => self.read(device, source.typed(32, None), lane),
            Source::Relocation(index) => W::of(device.relocations[index].unwrap_or(0)),
            Source::Scc => self.scc,
            Source::Nothing => W::of(0),
        }
    }

    pub fn write(&mut self, destination: Source, lane: usize, value: W) {
        let mut lanes = 1 << lane;
        match destination {
            Source::Vector(Registers { first, count }) => {
                self.set_vector(first, lane, value);
                if count > 1 {
                    self.set_vector(first + 1, lane, value >> 32);
                }
            }
            Source::Scalar(Registers { first, count }) => {
                lanes = u64::MAX;
                self.set_scalar(first, value);
                if count > 1 {
                    self.set_scalar(first + 1, value >> 32);
                }
            }
            _ => return,
        }
        if let Some(written) = &mut self.written {
            written.push((destination, lanes));
        }
    }

    fn check_operands(&self, device: &Device<W>, instruction: &Instruction<W>) -> Step {
        // A load may overtake no earlier load of its own kind, so they may share a destination.
        let ordered = match &instruction.action {
            Action::Access(Access {
                unit: unit @ (Unit::Vector | Unit::Lds), transfers, ..
            }) if transfers
                .first()
                .is_some_and(|(transfer, _)| transfer.only_fills_first_operand()) =>
            {
                Some(*unit)
            }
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

    fn execute(&mut self, device: &mut Device<W>, instruction: &Instruction<W>) -> Step {
        if let Action::NotModelled(mnemonic) = &instruction.action {
            return Err(Stop::not_modelled(format_args!("`{mnemonic}`")));
        }
        self.check_operands(device, instruction)?;
        let operands = instruction.operands.as_slice();
        match instruction.action {
            Action::Scalar(ref operation) => self.on_scalars(device, operation),
            Action::Vector(ref operations) => self.on_vectors(device, operations),
            Action::Matrix(ref operation) => self.on_matrices(device, operation, operands)?,
            Action::Access(ref access) => self.access(device, access)?,
            Action::CrossLane(operation) => self.cross_lane(device, operation, operands)?,
            Action::MoveRelative { indexes_source } => {
                let offset = self.scalar(M0).settle(10) as usize;
                let moved = |source: Source, by: usize| match source {
                    Source::Scalar(registers) => {
                        Source::scalar(registers.first + by, registers.count)
                    }
                    other => other.indexed(by),
                };
                let (to, from) = if indexes_source { (0, offset) } else { (offset, 0) };
                let is_vector = matches!(operands[0], Source::Vector(_));
                for lane in ones(if is_vector { self.active() } else { 1 }) {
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
                    self.set_scalar(M0, self.read(device, index, 0).low(8) | W::of(modes << 12));
                }
            }
            Action::Branch(condition, target) => {
                let is_taken = match condition {
                    Condition::Always => true,
                    Condition::Scc(wanted) => self.scc.decide() == wanted,
                    Condition::MaskIsZero(register, wanted) => {
                        self.mask_at(register).decide() != wanted
                    }
                };
                if is_taken {
                    self.jump(device, self.read(device, Source::Relocation(target), 0))?;
                }
            }
            Action::GetPc => self.write(operands[0], 0, W::of(instruction.address + 4)),
            Action::SetPc => self.jump(device, self.read(device, operands[0], 0))?,
            Action::SwapPc => {
                self.jump(device, self.read(device, operands[1], 0))?;
                self.write(operands[0], 0, W::of(instruction.address + 4));
            }
            Action::GetMode { offset, width } => {
                self.write(operands[0], 0, W::of(self.mode.0 >> offset & mask(width) as u32))
            }
            Action::SetMode { offset, width } => {
                let (field, value) = (
                    (mask(width) << offset) as u32,
                    self.read(device, operands[0], 0).settle(width) as u32,
                );
                self.mode = Mode(self.mode.0 & !field | value << offset & field);
            }
            Action::Wait(wait) => self.pending.wait(wait),
            Action::Barrier => {
                ones(self.active()).for_each(|lane| device.memory.meet_barrier(self.thread(lane)));
                self.state = State::AtBarrier;
            }
            Action::End => self.state = State::Ended,
            Action::Trap => return Err(Stop::fault("traps")),
            Action::Nothing | Action::NotModelled(_) => {}
        }
        Ok(())
    }

    fn jump(&mut self, device: &Device<W>, address: W) -> Step {
        let address = address.fixed("a jump")?;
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

    fn on_scalars(&mut self, device: &Device<W>, operation: &ScalarOperation<W>) {
        let mut sources = [W::of(0); 3];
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
    pub fn indexed(&self, source: Source, position: usize) -> Source {
        if self.indexing >> position & 1 == 0 {
            source
        } else {
            source.indexed(self.scalar(M0).settle(8) as usize)
        }
    }
}
