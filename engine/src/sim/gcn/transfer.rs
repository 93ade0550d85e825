//! Executes the instructions that touch memory.

use super::access::{Access, Buffer, Term, Transfer, Unit};
use super::buffer::{Descriptor, Reach};
use super::syntax::{M0, Registers, Source};
use super::waits::units;
use super::wave::{Device, FLAT_SCRATCH_START, Wave};
use crate::sim::bits::ones;
use crate::sim::domain::{Domain, Route, Target};
use crate::sim::memory::Space;
use crate::sim::stop::{Step, Stop};

impl<W: Domain> Wave<W> {
    fn term(&self, device: &Device<W>, term: &Term, lane: usize) -> W {
        let value = self.read(device, term.source, lane);
        let is_narrow = matches!(term.source, Source::Vector(Registers { count: 1, .. }));
        let value = if term.is_signed && is_narrow { value.signed(32) } else { value };
        if term.is_per_wave { value >> self.size.ilog2() } else { value * i128::from(term.scale) }
    }

    /// `None` if the access is outside its buffer.
    fn locate_in_buffer(
        &self,
        device: &Device<W>,
        buffer: Buffer,
        offset: u64,
        size: usize,
        lane: usize,
    ) -> Step<Option<W>> {
        if device.generation.is_gfx1250 {
            return Err(Stop::not_modelled("a buffer descriptor of gfx1250"));
        }
        let word = |source| self.read(device, source, lane).fixed("a buffer access");
        let [low, high] = [0, 2].map(|at| word(Source::scalar(buffer.descriptor.first + at, 2)));
        let descriptor = Descriptor(u128::from(high?) << 64 | u128::from(low?));
        let index = buffer.index.map(word).transpose()?.map(|index| index as u32);
        let offset = word(buffer.offset)?.wrapping_add(offset) as u32;
        Ok(match descriptor.reach(index, offset, word(buffer.shared)? as u32, size as u64) {
            Reach::Inside(address) | Reach::Unclear(address) => Some(W::of(address)),
            Reach::Outside => None,
        })
    }

    fn locate(
        &self,
        device: &mut Device<W>,
        access: &Access,
        offset: u64,
        lane: usize,
    ) -> Step<Option<Target<W>>> {
        let is_scratch = |buffer: &Buffer| {
            access.unit == Unit::Vector && self.scalar(buffer.descriptor.first + 1).bit(31).decide()
        };
        let (space, pointer) = match access.buffer.filter(|buffer| !is_scratch(buffer)) {
            Some(buffer) => {
                match self.locate_in_buffer(device, buffer, offset, access.size, lane)? {
                    Some(address) => (Some(Space::Global), address),
                    None => return Ok(None),
                }
            }
            None => {
                let base = W::sum(access.terms.iter().map(|term| self.term(device, term, lane)));
                (access.space, (base + W::of(offset)).low(64))
            }
        };
        let (space, offset) = match space {
            Some(Space::Global) => {
                let is_aligned = access.unit == Unit::Scalar && access.size >= 4;
                (
                    Space::Global,
                    device.global_address(if is_aligned { pointer & !3 } else { pointer }),
                )
            }
            Some(space) => (space, pointer.low(32)),
            None if device.generation.is_gfx1250
                && (pointer >> 58).equals(W::of(FLAT_SCRATCH_START >> 58)).decide() =>
            {
                (Space::Private, pointer.low(32))
            }
            None => {
                let (space, offset) = device.memory.resolve(pointer, 64);
                (space, device.global_address(offset))
            }
        };
        if device.generation.major == 8
            && access.unit == Unit::Lds
            && offset.at_least(self.scalar(M0)).decide()
        {
            return Err(Stop::fault("accesses LDS beyond the limit in m0"));
        }
        let route = if access.unit == Unit::Scalar { Route::ScalarCache } else { Route::Plain };
        Ok(Some(Target::new(space, offset, self.thread(lane)).by(route)))
    }

    pub fn access(&mut self, device: &mut Device<W>, access: &Access) -> Step {
        let is_scalar = access.unit == Unit::Scalar;
        let lanes = if is_scalar { 1 } else { self.active() };
        let (mut reaches_lds, mut reaches_rest) = (false, lanes == 0);
        for lane in ones(lanes) {
            // A load may overwrite its own address, which its second half still needs.
            let mut targets = [None; 2];
            for (target, &(_, offset)) in targets.iter_mut().zip(&access.transfers) {
                *target = self.locate(device, access, offset, lane)?;
            }
            for (target, &(transfer, _)) in targets.into_iter().zip(&access.transfers) {
                let is_lds = target.is_some_and(|target| target.space == Space::Shared);
                (reaches_lds, reaches_rest) = (reaches_lds || is_lds, reaches_rest || !is_lds);
                self.transfer(device, access, transfer, target, lane)?;
            }
        }
        let filled = |&(transfer, _): &(Transfer, u64)| match transfer {
            Transfer::Load { to } if is_scalar => units(Source::Scalar(to), None),
            Transfer::Load { to } => units(Source::Vector(to), access.half),
            Transfer::Atomic { to, .. } => units(to, None),
            Transfer::Store { .. } => 0..0,
        };
        let fills = access
            .transfers
            .iter()
            .map(filled)
            .reduce(|first, last| first.start..last.end)
            .unwrap_or(0..0);
        // From gfx10 on, stores have a counter of their own.
        let is_counted =
            access.unit != Unit::Vector || device.generation.major < 10 || !fills.is_empty();
        let is_flat = access.space.is_none();
        if is_counted {
            let is_from_lds = is_flat && !reaches_rest;
            self.pending.issue(
                access.unit,
                if is_from_lds { 0..0 } else { fills.clone() },
                self.line,
            );
        }
        if is_flat && reaches_lds {
            self.pending.issue(Unit::Lds, fills, self.line);
        }
        Ok(())
    }

    /// Without a `target`, nothing is written and zeros are read.
    fn transfer(
        &mut self,
        device: &mut Device<W>,
        access: &Access,
        transfer: Transfer,
        target: Option<Target<W>>,
        lane: usize,
    ) -> Step {
        let word = |registers: Registers, index: usize| {
            let one = Registers { first: registers.first + index, count: 1 };
            if access.unit == Unit::Scalar { Source::Scalar(one) } else { Source::Vector(one) }
        };
        let (piece, shift) = (access.size.min(4), 16 * access.half.unwrap_or(0));
        match (transfer, target) {
            (Transfer::Load { to }, _) => {
                for index in 0..access.size.div_ceil(4) {
                    let loaded = target.map_or(Ok(W::of(0)), |target| {
                        device.memory.load(target.plus(4 * index), piece)
                    })?;
                    let mut value = loaded.number(8 * piece as u32, access.is_signed);
                    if access.half.is_some() {
                        value = self.read(device, word(to, 0), lane) & !(0xffff_i128 << shift)
                            | value.low(16) << shift;
                    }
                    self.write(word(to, index), lane, value);
                }
            }
            (Transfer::Store { from }, Some(target)) => {
                for index in 0..access.size.div_ceil(4) {
                    let value = self.read(device, word(from, index), lane) >> shift;
                    device.memory.store(target.plus(4 * index), piece, value)?;
                }
            }
            (Transfer::Atomic { operation, operand, expected, to }, Some(target)) => {
                let size = access.size.min(8);
                let [operand, expected] =
                    [operand, expected].map(|source| self.read(device, source, lane));
                let old = device.memory.modify(target, size, &|old| {
                    operation.apply(8 * size as u32, old, operand, expected)
                })?;
                self.write(to, lane, old);
            }
            (Transfer::Atomic { to, .. }, None) => self.write(to, lane, W::of(0)),
            (Transfer::Store { .. }, None) => {}
        }
        Ok(())
    }
}
