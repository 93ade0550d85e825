//! One thread of the IR, which runs until it has to meet others.

use isel_solver::{Known, Word};

use super::code::*;
use super::scalar::{Scalar, Slack, regroup};
use super::tracked::{Stamp, Tracked};
use super::{Interpreter, ValueLog};
use crate::sim::atomic::Atomic;
use crate::sim::bits::mask;
use crate::sim::launch::{Kind, Launch, Shape, Signature};
use crate::sim::memory::{Address, Location, Space, ThreadId};
use crate::sim::ordering::{Event, Order, Touch};
use crate::sim::stop::{Cause, Place, Step, Stop};

const MAX_CALL_DEPTH: usize = 256;
/// Stack objects start here, and lie this far apart so that a stray index hits none.
const STACK_START: u64 = 1 << 20;
const STACK_GAP: u64 = 1 << 16;
const STACK_END: u64 = 1 << 30;

/// What the threads of a launch share.
pub(super) struct World<'a> {
    pub interpreter: &'a Interpreter,
    pub launch: &'a Launch,
    pub memory: Tracked,
    /// How many barriers have been passed.
    pub epoch: u32,
    pub step_limit: u64,
    pub log: Option<&'a mut ValueLog>,
    /// The accesses, fences and barriers so far, if their order is to be checked.
    pub trace: Option<Vec<Event>>,
    /// The place in the trace of a load that is to give other bits than memory holds.
    pub falsified: Option<usize>,
}

struct Frame<'a> {
    code: &'a Code,
    next: usize,
    values: Vec<Scalar>,
    /// How many stack objects the thread had on entry.
    object_count: usize,
}

pub(super) enum State<'a> {
    Running,
    Waiting(&'a Operation),
    Returned(Vec<Scalar>),
    Stopped(Stop),
}

pub(super) struct Thread<'a> {
    pub id: ThreadId,
    pub state: State<'a>,
    pub steps: u64,
    /// The back edges taken since the lanes last met.
    pub back_edges: u32,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    /// The start and size of each live stack object.
    objects: Vec<(u64, u64)>,
    stack_top: u64,
    is_ordered: bool,
}

impl<'a> Thread<'a> {
    pub fn start(
        world: &mut World<'a>,
        id: ThreadId,
        code: &'a Code,
        signature: &Signature,
    ) -> Step<Self> {
        let mut thread = Self {
            id,
            state: State::Running,
            steps: 0,
            back_edges: 0,
            frame: Frame { code, next: 0, values: code.frame.clone(), object_count: 0 },
            callers: Vec::new(),
            objects: Vec::new(),
            stack_top: STACK_START,
            is_ordered: false,
        };
        for (index, values) in world.launch.arguments_of(id).iter().enumerate() {
            let mut scalars: Vec<_> = values.iter().map(|&bits| Scalar::exact(bits)).collect();
            if let Some((size, address_space)) = code.copied[index] {
                let copy = thread.allocate(size)?;
                thread.store(
                    world,
                    Location::new(copy, id),
                    &signature.parameters[index].shape,
                    &scalars,
                )?;
                scalars = vec![world.interpreter.stack_pointer(copy, address_space)];
            }
            thread.put(world, code.parameters[index], &scalars);
        }
        Ok(thread)
    }

    pub fn run(&mut self, world: &mut World<'a>) {
        while let State::Running = self.state {
            let operation = &self.frame.code.operations[self.frame.next];
            self.frame.next += 1;
            self.steps += 1 + operation.output.count as u64 / 4;
            let outcome = match self.steps > world.step_limit {
                true => Err(Stop::unfinished(world.step_limit)),
                false => self.execute(world, operation),
            };
            if let Err(stop) = outcome {
                self.state = State::Stopped(stop.at(Place::Ir(operation.span)));
            }
        }
    }

    /// The calls in progress and the next operation. Threads further on compare as greater.
    pub fn position(&self) -> Vec<usize> {
        self.callers.iter().chain([&self.frame]).map(|frame| frame.next).collect()
    }

    pub fn is_in_loop(&self) -> bool {
        let in_loop =
            |frame: &Frame| frame.code.loops.iter().any(|body| body.contains(&(frame.next - 1)));
        self.callers.iter().chain([&self.frame]).any(in_loop)
    }

    pub fn first(&self, slots: Slots) -> Scalar {
        self.frame.values.get(slots.start).copied().unwrap_or(Scalar::POISON)
    }

    pub fn values(&self, slots: Slots) -> &[Scalar] {
        &self.frame.values[slots.range()]
    }

    pub fn put(&mut self, world: &mut World, slots: Slots, scalars: &[Scalar]) {
        let count = slots.count.min(scalars.len());
        self.frame.values[slots.start..slots.start + count].copy_from_slice(&scalars[..count]);
        self.record(world, slots);
    }

    fn record(&self, world: &mut World, slots: Slots) {
        if let Some(log) = &mut world.log
            && self.callers.is_empty()
            && self.id.block == 0
            && u32::from(self.id.index) < world.launch.wave_size
        {
            for slot in slots.range() {
                log.insert((slot, self.id.index.into()), self.frame.values[slot]);
            }
        }
    }

    fn gather(&self, inputs: &[Slots]) -> Vec<Scalar> {
        let mut scalars = Vec::new();
        for input in inputs {
            scalars.extend_from_slice(&self.frame.values[input.range()]);
        }
        scalars
    }

    fn execute(&mut self, world: &mut World<'a>, operation: &'a Operation) -> Step {
        let Operation { action, inputs, output, .. } = operation;
        match action {
            Action::Lanewise(compute) => {
                let mut operands = [Scalar::POISON; MAX_OPERANDS];
                let count = inputs.len().min(MAX_OPERANDS);
                for lane in 0..output.count {
                    for index in 0..count {
                        // A scalar operand serves every lane.
                        let input = inputs[index];
                        let offset = if lane < input.count { lane } else { 0 };
                        operands[index] = self.first(input.part(offset, 1));
                    }
                    self.frame.values[output.start + lane] = compute(&operands[..count])?;
                }
                self.record(world, *output);
            }
            Action::Whole(compute) => self.put(world, *output, &compute(&self.gather(inputs))),
            Action::Query(read) => self.put(world, *output, &[read(world.launch, self.id)]),
            Action::Branch { cases, edges } => self.branch(world, inputs.first(), cases, edges)?,
            Action::Skip { count, when } => {
                self.frame.next +=
                    count * usize::from((certain(self.first(inputs[0]))? != 0) == *when);
            }
            Action::Call => self.call(world, inputs)?,
            Action::Return => self.leave(world, self.gather(inputs)),
            Action::Exchange { .. } | Action::Permute { .. } => {
                self.state = State::Waiting(operation)
            }
            Action::Barrier(_) => {
                // PTX's barrier orders memory too. AMD's leaves that to fences.
                let order = (world.interpreter.family == crate::sim::Family::Ptx)
                    .then_some(Order::OF_BARRIER);
                world
                    .trace
                    .iter_mut()
                    .for_each(|trace| trace.push(Event { order, ..Event::barrier(self.id) }));
                self.state = State::Waiting(operation);
            }
            Action::Fence(order) => {
                world.trace.iter_mut().for_each(|trace| trace.push(Event::fence(self.id, *order)))
            }
            Action::Stop(stop) => return Err(stop.clone()),
            _ => self.access_memory(world, operation)?,
        }
        Ok(())
    }

    fn access_memory(&mut self, world: &mut World<'a>, operation: &Operation) -> Step {
        let Operation { action, inputs, output, .. } = operation;
        let first = self.first(inputs[0]);
        match *action {
            Action::KeepInBounds { address_space } => {
                let result = self.first(*output);
                let resolve =
                    |pointer: Scalar| world.interpreter.resolve(pointer.bits as u64, address_space);
                let object = self.object_at(world, resolve(first)?, 0);
                if result.bits != first.bits
                    && (object.is_none() || object != self.object_at(world, resolve(result)?, 0))
                {
                    self.put(world, *output, &[Scalar::POISON]);
                }
            }
            Action::Allocate { element_size, address_space } => {
                let object = self.allocate(element_size.saturating_mul(certain(first)? as u64))?;
                self.put(world, *output, &[world.interpreter.stack_pointer(object, address_space)]);
            }
            Action::Load(ref shape, pointer) => {
                let location = self.locate(world, first, pointer, extent(shape), false)?;
                let place = |world: &World| world.trace.as_ref().map(Vec::len);
                let before = place(world);
                self.note(world, pointer, Touch::new(location, extent(shape), false));
                // A load that is not traced has the same place as the next one that is.
                let is_falsified = world.falsified == before && place(world) != before;
                let mut scalars = self.load(world, location, shape)?;
                for (scalar, (kind, _)) in
                    scalars.iter_mut().zip(shape.scalars()).filter(|_| is_falsified)
                {
                    scalar.bits ^= mask(kind.bits());
                }
                self.put(world, *output, &scalars);
            }
            Action::Store(ref shape, pointer) => {
                let location = self.locate(world, first, pointer, extent(shape), true)?;
                if self.frame.values[inputs[1].range()]
                    .iter()
                    .all(|scalar| !matches!(scalar.slack, Slack::Any | Slack::Poison))
                {
                    self.note(world, pointer, Touch::new(location, extent(shape), true));
                }
                self.store(world, location, shape, &self.frame.values[inputs[1].range()])?;
            }
            Action::Atomic { operation, ref shape, pointer, is_used } => {
                let location = self.locate(world, first, pointer, extent(shape), true)?;
                for writes in [false, true] {
                    self.note(
                        world,
                        pointer,
                        Touch { is_update: true, ..Touch::new(location, extent(shape), writes) },
                    );
                }
                let (kind, now) = (shape.parts[0].kind, self.stamp(world));
                let size = kind.bits().div_ceil(8) as usize;
                let expected = inputs.get(2).map_or(Scalar::exact(0), |&slots| self.first(slots));
                let mut results = Vec::new();
                for (lane, &operand) in self.frame.values[inputs[1].range()].iter().enumerate() {
                    let update = |old| updated(operation, kind, [old, operand, expected]);
                    let target = (location.plus(lane * size), size);
                    results.push(world.memory.modify(target, (operation, is_used), now, update)?);
                }
                let succeeded = Some((results[0].bits == expected.bits).into());
                results.push(Scalar::derived(succeeded, &[results[0], expected]));
                self.put(world, *output, &results);
            }
            Action::Copy([to, _]) | Action::Set(to) => {
                let (second, length) =
                    (self.first(inputs[1]), certain(self.first(inputs[2]))? as u64);
                if length == 0 {
                    return Ok(());
                }
                let (target, now) =
                    (self.locate(world, first, to, length, true)?, self.stamp(world));
                self.steps += length;
                if self.steps > world.step_limit {
                    return Err(Stop::unfinished(world.step_limit));
                }
                let mut bytes = vec![second; length as usize];
                if let Action::Copy([_, from]) = *action {
                    let source = self.locate(world, second, from, length, false)?;
                    self.note(world, from, Touch::new(source, length, false));
                    for (offset, byte) in bytes.iter_mut().enumerate() {
                        *byte = world.memory.load(source.plus(offset), 1, now)?;
                    }
                }
                self.note(world, to, Touch::new(target, length, true));
                for (offset, byte) in bytes.into_iter().enumerate() {
                    world.memory.store(target.plus(offset), 1, byte, now)?;
                }
            }
            _ => unreachable!("`execute` handles the other actions"),
        }
        Ok(())
    }

    fn note(&mut self, world: &mut World, pointer: Pointer, touch: Touch) {
        self.is_ordered |= pointer.order.is_some();
        if let Some(trace) = &mut world.trace
            && touch.location.address().space != Space::Private
            && !pointer.is_invariant
        {
            trace.push(Event { order: pointer.order, ..Event::access(self.id, touch) });
        }
    }

    fn stamp(&self, world: &World) -> Stamp {
        Stamp { thread: self.id, epoch: world.epoch, is_ordered: self.is_ordered }
    }

    fn allocate(&mut self, size: u64) -> Step<Address> {
        let start = self.stack_top;
        if size >= STACK_END - start.min(STACK_END) {
            return Err(Stop::new(Cause::Unfinished, "runs out of stack"));
        }
        self.stack_top = (start + size + STACK_GAP).next_multiple_of(STACK_GAP);
        self.objects.push((start, size));
        Ok(Address::new(Space::Private, start))
    }

    /// The start of the object that holds `size` bytes at `address`, and whether it is constant.
    fn object_at(&self, world: &World, address: Address, size: u64) -> Option<(u64, bool)> {
        if address.space == Space::Private && address.offset >= STACK_START {
            let after = self.objects.partition_point(|&(start, _)| start <= address.offset);
            let &(start, length) = self.objects[..after].last()?;
            return ((address.offset - start).saturating_add(size) <= length)
                .then_some((start, false));
        }
        let region = world.memory.memory.region_before(address)?;
        region.holds(address, size).then_some((region.start.offset, region.is_constant))
    }

    fn locate(
        &self,
        world: &World,
        value: Scalar,
        pointer: Pointer,
        size: u64,
        writes: bool,
    ) -> Step<Location> {
        if !value.is_address() {
            return Err(Stop::undefined("accesses memory through a poison or unspecified pointer"));
        }
        let address = world.interpreter.resolve(value.bits as u64, pointer.address_space)?;
        match self.object_at(world, address, size) {
            None => Err(Stop::undefined("accesses memory out of bounds")),
            Some((_, true)) if writes => Err(Stop::undefined("writes to a constant")),
            _ if !address.offset.is_multiple_of(pointer.align) => {
                Err(Stop::undefined("makes a misaligned access"))
            }
            _ => Ok(Location::new(address, self.id)),
        }
    }

    fn load(&self, world: &mut World, location: Location, shape: &Shape) -> Step<Vec<Scalar>> {
        let (mut scalars, now) = (Vec::new(), self.stamp(world));
        for part in &shape.parts {
            let (start, bits, count) =
                (location.plus(part.offset as usize), part.kind.bits(), part.count as usize);
            if bits.is_multiple_of(8) {
                let size = bits as usize / 8;
                for lane in 0..count {
                    scalars.push(world.memory.load(start.plus(lane * size), size, now)?);
                }
                continue;
            }
            let bytes = (0..(count * bits as usize).div_ceil(8))
                .map(|i| world.memory.load(start.plus(i), 1, now));
            let pieces = regroup(&bytes.collect::<Step<Vec<_>>>()?, 8, bits);
            // Only a store of the same type, which pads with zeros, leaves a defined value.
            let is_padded = pieces[count..].iter().all(|padding| padding.bits == 0);
            scalars.extend(
                pieces[..count].iter().map(|&piece| if is_padded { piece } else { Scalar::UNDEF }),
            );
        }
        Ok(scalars)
    }

    fn store(
        &self,
        world: &mut World,
        location: Location,
        shape: &Shape,
        mut scalars: &[Scalar],
    ) -> Step {
        let now = self.stamp(world);
        for part in &shape.parts {
            let (start, bits) = (location.plus(part.offset as usize), part.kind.bits());
            let (own, rest) = scalars.split_at(part.count as usize);
            let size = if bits.is_multiple_of(8) { bits as usize / 8 } else { 1 };
            for (index, piece) in regroup(own, bits, size as u32 * 8).into_iter().enumerate() {
                world.memory.store(
                    start.plus(index * size),
                    size,
                    piece.with_any_nan(part.kind),
                    now,
                )?;
            }
            scalars = rest;
        }
        Ok(())
    }

    fn branch(
        &mut self,
        world: &mut World,
        selector: Option<&Slots>,
        cases: &[u128],
        edges: &[Edge],
    ) -> Step {
        let mut edge = &edges[0];
        if let Some(&selector) = selector {
            let value = certain(self.first(selector))?;
            edge =
                &edges[cases.iter().position(|&case| case == value).map_or(0, |index| index + 1)];
        }
        let sources: Vec<_> = edge.moves.iter().map(|&(from, _)| from).collect();
        let (values, mut taken) = (self.gather(&sources), 0);
        for &(_, to) in &edge.moves {
            self.put(world, to, &values[taken..]);
            taken += to.count;
        }
        self.back_edges += u32::from(edge.target < self.frame.next);
        self.frame.next = edge.target;
        Ok(())
    }

    fn call(&mut self, world: &mut World<'a>, inputs: &[Slots]) -> Step {
        let (arguments, callee) = inputs.split_at(inputs.len() - 1);
        let code = world.interpreter.code_at(self.first(callee[0]))?;
        let counts = |list: &[Slots]| list.iter().map(|slots| slots.count).collect::<Vec<_>>();
        if counts(arguments) != counts(&code.parameters) {
            return Err(Stop::undefined("calls a function with the wrong arguments"));
        }
        if self.callers.len() >= MAX_CALL_DEPTH {
            return Err(Stop::new(
                Cause::Unfinished,
                format!("nests calls more than {MAX_CALL_DEPTH} deep"),
            ));
        }
        let mut frame =
            Frame { code, next: 0, values: code.frame.clone(), object_count: self.objects.len() };
        self.steps += frame.values.len() as u64 / 64;
        for ((argument, parameter), copied) in
            arguments.iter().zip(&code.parameters).zip(&code.copied)
        {
            frame.values[parameter.range()].copy_from_slice(&self.frame.values[argument.range()]);
            let Some((size, address_space)) = *copied else { continue };
            let source = self.locate(
                world,
                self.first(*argument),
                Pointer::new(address_space, 1),
                size,
                false,
            )?;
            let (copy, now) = (self.allocate(size)?, self.stamp(world));
            for offset in 0..size as usize {
                let byte = world.memory.load(source.plus(offset), 1, now)?;
                world.memory.store(Location::new(copy, self.id).plus(offset), 1, byte, now)?;
            }
            frame.values[parameter.start] = world.interpreter.stack_pointer(copy, address_space);
        }
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn leave(&mut self, world: &mut World, result: Vec<Scalar>) {
        let Some(caller) = self.callers.pop() else {
            self.state = State::Returned(result);
            return;
        };
        self.objects.truncate(self.frame.object_count);
        self.frame = caller;
        self.put(world, self.frame.code.operations[self.frame.next - 1].output, &result);
    }
}

/// The bits of a value on which control depends.
fn certain(value: Scalar) -> Step<u128> {
    match value.slack {
        Slack::None => Ok(value.bits),
        Slack::Poison => Err(Stop::undefined("branches on poison")),
        _ => Err(Stop::indeterminate("branches on a value that is approximate or unspecified")),
    }
}

/// The bytes from the start of a value to the end of its last scalar.
pub(super) fn extent(shape: &Shape) -> u64 {
    shape
        .parts
        .last()
        .map_or(0, |part| part.offset + u64::from(part.count * part.kind.bits()).div_ceil(8))
}

/// What an atomic operation leaves, given the old value, the operand and the expected value.
fn updated(operation: Atomic, kind: Kind, inputs: [Scalar; 3]) -> Scalar {
    let [old, operand, expected] = inputs;
    let [a, b, c] = [old, operand, expected].map(|scalar| Known::of_bits(scalar.bits));
    let bits = operation.apply(kind.bits(), a, b, c).bits();
    match (operation, kind) {
        (Atomic::Exchange, _) => operand.with_any_nan(kind),
        // Memory units differ on zeros, denormals and NaNs.
        (_, Kind::Float(format))
            if [old.bits, operand.bits, bits]
                .iter()
                .any(|&x| format.is_nan(x as u64) || format.is_denormal(x as u64))
                || format.is_zero(bits as u64) =>
        {
            Scalar { bits, slack: Slack::Any }
        }
        _ => Scalar::derived(Some(bits), &inputs),
    }
}
