//! Pointers and accesses on unknowns.

use isel_solver::{Term, Word, assume};

use super::{Evaluator, certain, derived, lanewise, regroup};
use crate::ir::{AtomicOp, Constant, Function, Inst, Op, Type};
use crate::sim::Family;
use crate::sim::atomic::Atomic;
use crate::sim::domain::{Bus, Target};
use crate::sim::interpreter::decode::atomic_operation;
use crate::sim::interpreter::thread::extent;
use crate::sim::launch::{Kind, Shape};
use crate::sim::memory::{Address, Space, ThreadId};
use crate::sim::proof::memory::Lane;
use crate::sim::stop::{Step, Stop};

/// Stack objects lie so far apart, from here on, that no index of one reaches another.
const OBJECT_SPACING: u64 = 1 << 20;
/// How many bits an address has in global memory, and in the others.
const ADDRESS_BITS: (u32, u32) = (46, 28);

impl Evaluator<'_> {
    /// Whether an address that the compiler chooses is that of something that never changes.
    pub(super) fn is_constant_variable(&self, address: u64, constant: &Constant) -> bool {
        let address = Address::new(Space::Global, address);
        let mut variables = self.interpreter.variables.iter();
        constant.ty.address_space() != Some(3)
            && variables.any(|region| region.is_constant && region.holds(address, 0))
    }

    fn allocate(&mut self, size: u64, address_space: u32) -> (Target<Term>, Lane) {
        let start = self
            .objects
            .last()
            .map_or(0, |(start, size)| start + size)
            .next_multiple_of(OBJECT_SPACING)
            + OBJECT_SPACING;
        self.objects.push((start, size));
        self.has_local_generic |= address_space == 0;
        let pointer =
            self.interpreter.pointer_to(Address::new(Space::Private, start), address_space);
        (
            Target::new(Space::Private, Term::of(start), ThreadId::default()),
            Lane::exact(Term::of(pointer)),
        )
    }

    /// Gives a pointer to a copy of an argument that is passed in memory.
    pub(super) fn copy_in(&mut self, bytes: Vec<Lane>, address_space: u32) -> Lane {
        if address_space == 4 {
            return Lane::exact(Term::of(
                self.memory.place(&bytes.iter().map(|byte| byte.bits).collect::<Vec<_>>()),
            ));
        }
        let (target, pointer) = self.allocate(bytes.len() as u64, address_space);
        self.memory.write_lanes(target, bytes);
        pointer
    }

    /// Where an access goes. The path is narrowed to the inputs on which it is defined.
    pub(super) fn locate(
        &mut self,
        pointer: Lane,
        ty: &Type,
        size: u64,
        align: u64,
    ) -> Step<Target<Term>> {
        let (pointer, generic_bits) = (certain(pointer)?, self.interpreter.generic_bits);
        let address_space = ty.address_space().unwrap_or(0);
        let (space, address) = match self.interpreter.space(address_space)? {
            _ if address_space == 6 => return Err(Stop::not_modelled("a 32-bit constant pointer")),
            Some(space) => (space, pointer),
            None if pointer.known().is_none()
                && (!self.has_local_generic || self.outside_pointers.contains(&pointer)) =>
            {
                assume((pointer >> (generic_bits - 3)).is_zero());
                (Space::Global, pointer)
            }
            None => self.memory.resolve(pointer, generic_bits),
        };
        assume((address & Term::of(align - 1)).is_zero());
        assume(
            (address >> if space == Space::Global { ADDRESS_BITS.0 } else { ADDRESS_BITS.1 })
                .is_zero(),
        );
        if space == Space::Private && address.pointers().is_empty() {
            if !self
                .objects
                .iter()
                .any(|&(start, _)| (address.example() as u64).abs_diff(start) < OBJECT_SPACING / 2)
            {
                return Err(Stop::not_modelled(
                    "a private pointer that is neither an argument nor to the stack",
                ));
            }
            let within = |&(start, length): &(u64, u64)| {
                address.at_least(Term::of(start))
                    & (address + Term::of(size)).less(Term::of(start + length + 1))
            };
            assume(Term::any(self.objects.iter().map(within)));
        }
        if address.known() == Some(0) && space == Space::Global {
            return Err(Stop::undefined("accesses memory through a null pointer"));
        }
        self.accesses.push((space, address, size));
        Ok(Target::new(space, address, ThreadId::default()))
    }

    pub(super) fn load(&mut self, target: Target<Term>, shape: &Shape) -> Vec<Lane> {
        let (bytes, mut lanes) =
            (self.memory.read_lanes(target, extent(shape) as usize), Vec::new());
        for part in &shape.parts {
            let (bits, count) = (part.kind.bits(), part.count as usize);
            let own = &bytes[part.offset as usize..][..(count * bits as usize).div_ceil(8)];
            // Only a store of the same type, which pads with zeros, leaves a defined value.
            let used = (count as u32 * bits - 1) % 8 + 1;
            let is_unpadded = (own[own.len() - 1].bits >> used).differs(0);
            lanes.extend(regroup(own, 8, bits).into_iter().take(count).map(|lane| Lane {
                is_poison: lane.is_poison | is_unpadded,
                is_open: lane.is_open | is_unpadded,
                ..lane
            }));
        }
        lanes
    }

    fn store(&mut self, target: Target<Term>, shape: &Shape, mut lanes: &[Lane]) {
        for part in &shape.parts {
            let (own, rest) = lanes.split_at(part.count as usize);
            self.memory
                .write_lanes(target.plus(part.offset as usize), regroup(own, part.kind.bits(), 8));
            lanes = rest;
        }
    }

    pub(super) fn cast_space(&mut self, from: &Type, to: &Type, lanes: &[Lane]) -> Step<Vec<Lane>> {
        let [source, target] =
            [from, to].map(|ty| self.interpreter.space(ty.address_space().unwrap_or(0)));
        let (source, target, bits, generic_bits) =
            (source?, target?, self.bits(to)?, self.interpreter.generic_bits);
        let is_local = |space| space > Some(Space::Global);
        self.has_local_generic |= is_local(source);
        let window =
            |space: Option<Space>| Term::of(space.map_or(0, |space| space.window(generic_bits)));
        let cast = |lane: &Lane| {
            let mut moved = (lane.bits + window(source) - window(target)).low(bits);
            // In AMD's shared and private memory zero is a good address, and null is all ones.
            if self.interpreter.family == Family::Gcn {
                let null = |space| Term::of(if is_local(space) { u32::MAX } else { 0 });
                moved = if is_local(source) == is_local(target) {
                    moved
                } else {
                    lane.bits.equals(null(source)).select(null(target), moved)
                };
            }
            if !is_local(source) && (source.is_some() || self.outside_pointers.contains(&lane.bits))
            {
                self.outside_pointers.push(moved);
            }
            derived((moved, Term::of(0)), &[*lane])
        };
        Ok(lanes.iter().map(cast).collect())
    }

    fn element_pointer(
        &mut self,
        function: &Function,
        inst: &Inst,
        source: &Type,
        operands: &[Vec<Lane>],
    ) -> Step<Vec<Lane>> {
        let (layout, bits) = (&self.interpreter.module.layout, self.bits(&inst.ty)?);
        let steps = layout.gep_steps(
            source,
            operands[1..].iter().map(|index| index[0].bits.known().map(|value| value as u64)),
        );
        let widths = inst.operands[1..]
            .iter()
            .map(|index| self.bits(function.type_of(index)))
            .collect::<Step<Vec<_>>>()?;
        Ok(lanewise(operands, |x| {
            let offsets = steps.iter().zip(&widths).zip(&x[1..]).map(
                |((&(constant, stride), &width), index)| {
                    index.bits.signed(width.min(bits)) * Term::of(stride) + Term::of(constant)
                },
            );
            let address = (x[0].bits + Term::sum(offsets)).low(bits);
            if self.outside_pointers.contains(&x[0].bits) {
                self.outside_pointers.push(address);
            }
            derived((address, Term::of(0)), x)
        }))
    }

    pub(super) fn on_memory(
        &mut self,
        function: &Function,
        inst: &Inst,
        operands: &[Vec<Lane>],
    ) -> Step<Vec<Lane>> {
        let (interpreter, not_modelled) =
            (self.interpreter, || Stop::not_modelled(format_args!("`{}`", inst.op.keyword())));
        match &inst.op {
            Op::GetElementPtr(source) => {
                return self.element_pointer(function, inst, source, operands);
            }
            Op::Alloca { allocated, .. } => {
                let count = operands[0][0]
                    .bits
                    .known()
                    .ok_or_else(|| Stop::not_modelled("an `alloca` of unknown size"))?;
                let size = interpreter
                    .module
                    .layout
                    .alloc_size(allocated)
                    .checked_mul(count as u64)
                    .filter(|&size| size < OBJECT_SPACING);
                return Ok(vec![
                    self.allocate(
                        size.ok_or_else(not_modelled)?,
                        inst.ty.address_space().unwrap_or(0),
                    )
                    .1,
                ]);
            }
            _ => {}
        }
        let position = inst.pointer_index().ok_or_else(not_modelled)?;
        let (shape, align) = (
            interpreter.shape(function.access_type(inst))?,
            function.access_align(inst, &interpreter.module.layout),
        );
        let target = self.locate(
            operands[position][0],
            function.type_of(&inst.operands[position]),
            extent(&shape),
            align,
        )?;
        let (operation, operand, expected) = match inst.op {
            Op::Load(_) => return Ok(self.load(target, &shape)),
            Op::Store(_) => {
                self.store(target, &shape, &operands[0]);
                return Ok(Vec::new());
            }
            Op::AtomicRmw(op, _)
                if op == AtomicOp::Xchg || !matches!(shape.parts[0].kind, Kind::Float(_)) =>
            {
                (
                    atomic_operation(op, None).ok_or_else(not_modelled)?,
                    operands[1][0],
                    operands[1][0],
                )
            }
            Op::CmpXchg { .. } => (Atomic::CompareExchange, operands[2][0], operands[1][0]),
            _ => return Err(not_modelled()),
        };
        let [old] = self.load(target, &shape)[..] else { return Err(not_modelled()) };
        let new =
            operation.apply(shape.parts[0].kind.bits(), old.bits, operand.bits, expected.bits);
        self.store(target, &shape, &[derived((new, Term::of(0)), &[old, operand, expected])]);
        let succeeded = derived((old.bits.equals(expected.bits), Term::of(0)), &[old, expected]);
        Ok(if operation == Atomic::CompareExchange { vec![old, succeeded] } else { vec![old] })
    }
}
