//! Executes the instructions that touch memory.

use super::access::{Access, Term, Transfer, Unit};
use super::syntax::{EXEC, M0, Registers, Source};
use super::waits::units;
use super::wave::{Device, FLAT_SCRATCH_START, Wave};
use crate::sim::bits::{number, ones};
use crate::sim::memory::{Address, Location, Space};
use crate::sim::stop::{Step, Stop};

impl Wave {
    fn term(&self, device: &Device, term: &Term, lane: usize) -> u64 {
        let value = self.read(device, term.source, lane);
        let is_narrow = matches!(term.source, Source::Vector(Registers { count: 1, .. }));
        let value = if term.is_signed && is_narrow { value as i32 as u64 } else { value };
        if term.is_per_wave { value / self.size as u64 } else { value.wrapping_mul(term.scale) }
    }

    fn locate(
        &self,
        device: &Device,
        access: &Access,
        pointer: u64,
        lane: usize,
    ) -> Step<Location> {
        let address = match access.space {
            Some(Space::Global) if access.unit == Unit::Scalar && access.size >= 4 => {
                Address::new(Space::Global, pointer & !3)
            }
            Some(Space::Global) => Address::new(Space::Global, pointer),
            Some(space) => Address::new(space, pointer & 0xffff_ffff),
            None if pointer >> 58 == FLAT_SCRATCH_START >> 58 => {
                Address::new(Space::Private, pointer & 0xffff_ffff)
            }
            None => Address::of_generic(pointer, 64),
        };
        if device.generation.major == 8
            && access.unit == Unit::Lds
            && address.offset >= self.scalars[M0].into()
        {
            return Err(Stop::fault("accesses LDS beyond the limit in m0"));
        }
        device.memory.locate(address, access.size as u64, self.thread(lane))
    }

    pub fn access(&mut self, device: &mut Device, access: &Access) -> Step {
        let is_scalar = access.unit == Unit::Scalar;
        let lanes = if is_scalar { 1 } else { self.mask_at(EXEC) };
        let (mut reaches_lds, mut reaches_rest) = (false, lanes == 0);
        for lane in ones(lanes) {
            let base = access
                .terms
                .iter()
                .fold(0u64, |sum, term| sum.wrapping_add(self.term(device, term, lane)));
            for &(transfer, offset) in &access.transfers {
                let location = self.locate(device, access, base.wrapping_add(offset), lane)?;
                let is_lds = location.address().space == Space::Shared;
                (reaches_lds, reaches_rest) = (reaches_lds || is_lds, reaches_rest || !is_lds);
                self.transfer(device, access, transfer, location, lane);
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

    fn transfer(
        &mut self,
        device: &mut Device,
        access: &Access,
        transfer: Transfer,
        location: Location,
        lane: usize,
    ) {
        let word = |registers: Registers, index: usize| {
            let one = Registers { first: registers.first + index, count: 1 };
            if access.unit == Unit::Scalar { Source::Scalar(one) } else { Source::Vector(one) }
        };
        let (piece, shift) = (access.size.min(4), 16 * access.half.unwrap_or(0));
        match transfer {
            Transfer::Load { to } => {
                for index in 0..access.size.div_ceil(4) {
                    let loaded = device.memory.read(location.plus(4 * index), piece) as u64;
                    let mut value = number(loaded, 8 * piece as u32, access.is_signed) as u64;
                    if access.half.is_some() {
                        value = self.read(device, word(to, 0), lane) & !(0xffff << shift)
                            | (value & 0xffff) << shift;
                    }
                    self.write(word(to, index), lane, value);
                }
            }
            Transfer::Store { from } => {
                for index in 0..access.size.div_ceil(4) {
                    let value = self.read(device, word(from, index), lane) >> shift;
                    device.memory.write(location.plus(4 * index), piece, value.into());
                }
            }
            Transfer::Atomic { operation, operand, expected, to } => {
                let size = access.size.min(8);
                let [operand, expected] =
                    [operand, expected].map(|source| self.read(device, source, lane).into());
                let old = device.memory.read(location, size);
                device.memory.write(
                    location,
                    size,
                    operation.apply(8 * size as u32, old, operand, expected),
                );
                self.write(to, lane, old as u64);
            }
        }
    }
}
