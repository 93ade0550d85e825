//! Executes the instructions that work in every lane, or between lanes.

use super::access::Unit;
use super::instruction::CrossLane;
use super::lanes::{Dpp, Pick, permuted_lane, swizzled_lane};
use super::matrix::MatrixOperation;
use super::syntax::{Registers, Source};
use super::vector::{MAX_INPUTS, VectorOperation};
use super::waits::units;
use super::wave::{Device, Wave};
use crate::sim::bits::{mask, ones};
use crate::sim::domain::Domain;
use crate::sim::stop::{Step, Stop};

impl<W: Domain> Wave<W> {
    pub fn on_vectors(
        &mut self,
        device: &Device<W>,
        operations: &[(VectorOperation<W>, Option<Dpp>)],
    ) {
        // Both halves of a dual instruction read before either writes.
        let results =
            operations.iter().map(|(operation, dpp)| self.compute(device, operation, *dpp));
        let results: smallvec::SmallVec<[_; 2]> = results.collect();
        for ((operation, _), lanes) in operations.iter().zip(results) {
            if let Some(output) = operation.output {
                let destination = self.indexed(output.destination, 3);
                for &(lane, value, _) in &lanes {
                    self.write(
                        destination,
                        lane,
                        output.merge(|| self.read(device, destination, lane), value),
                    );
                }
            }
            for &destination in &operation.masks {
                if let Source::Scalar(registers) = destination {
                    let bits = W::any(lanes.iter().map(|&(lane, _, bit)| bit << lane as u32));
                    self.write(Source::scalar(registers.first, self.size / 32), 0, bits);
                }
            }
        }
    }

    /// Each lane that writes, with its value and its bit.
    fn compute(
        &self,
        device: &Device<W>,
        operation: &VectorOperation<W>,
        dpp: Option<Dpp>,
    ) -> Vec<(usize, W, W)> {
        let (active, zero) = (self.active(), W::of(0));
        let (mut results, mut sources) =
            (Vec::with_capacity(active.count_ones() as usize), [zero; MAX_INPUTS]);
        // Neighbouring lanes often have the same inputs, and float arithmetic is slow.
        let mut last = None;
        for lane in ones(active) {
            let pick = dpp.map_or(Pick::From(lane), |dpp| dpp.pick(lane, self.size, active));
            if pick == Pick::Nothing {
                continue;
            }
            for (position, input) in operation.inputs.iter().enumerate() {
                let raw = match if position == 0 { pick } else { Pick::From(lane) } {
                    Pick::From(other) => {
                        self.read(device, self.indexed(input.source, position), other)
                    }
                    _ => zero,
                };
                let value =
                    if input.is_lane_bit { raw.bit(lane as u32) } else { input.extract(raw) };
                if sources[position] != value {
                    (sources[position], last) = (value, None);
                }
            }
            let (value, bit) = *last.get_or_insert_with(|| (operation.compute)(self.mode, sources));
            results.push((lane, value, bit));
        }
        results
    }

    pub fn cross_lane(
        &mut self,
        device: &Device<W>,
        operation: CrossLane,
        operands: &[Source],
    ) -> Step {
        let (active, size) = (self.active(), self.size);
        let read =
            |index: usize, lane: usize| self.read(device, operands[index], lane % size).low(32);
        let of_active =
            |index, lane: usize| if active >> lane & 1 != 0 { read(index, lane) } else { W::of(0) };
        let named_lane = || read(2, 0).settle(size.ilog2()) as usize;
        let mut writes = Vec::new();
        match operation {
            CrossLane::ReadFirst => writes.push((0, 0, read(1, active.trailing_zeros() as usize))),
            CrossLane::Read => writes.push((0, 0, read(1, named_lane()))),
            CrossLane::Write => writes.push((0, named_lane(), read(1, 0))),
            _ => {}
        }
        for lane in ones(active) {
            let value = match operation {
                CrossLane::ReadFirst | CrossLane::Read | CrossLane::Write => break,
                CrossLane::Swap => {
                    writes.push((1, lane, read(0, lane)));
                    read(1, lane)
                }
                CrossLane::CountBelow { shift } => {
                    (read(1, lane) & W::of_bits(mask(lane as u32) >> shift)).count_ones(32)
                        + read(2, lane)
                }
                CrossLane::Permute { offset } => of_active(
                    2,
                    permuted_lane((read(1, lane).settle(8) as u64).wrapping_add(offset), size),
                ),
                CrossLane::Swizzle { pattern } => of_active(
                    1,
                    swizzled_lane(lane, pattern)
                        .ok_or_else(|| Stop::not_modelled("a rotating swizzle"))?,
                ),
                CrossLane::SwapHalves => read(1, lane ^ 32),
                CrossLane::PermuteRow { crosses, bounds } => {
                    let selectors = (read(3, 0) << 32 | read(2, 0)).fixed("`v_permlane16`")?;
                    match bounds.permute_row(lane, selectors, crosses, active) {
                        Pick::From(other) => read(1, other),
                        Pick::Zero => W::of(0),
                        Pick::Nothing => continue,
                    }
                }
            };
            writes.push((0, lane, value));
        }
        for (index, lane, value) in writes {
            self.write(operands[index], lane, value);
        }
        if let CrossLane::Permute { .. } | CrossLane::Swizzle { .. } = operation {
            self.pending.issue(Unit::Lds, units(operands[0], None), self.line);
        }
        Ok(())
    }

    pub fn on_matrices(
        &mut self,
        device: &Device<W>,
        operation: &MatrixOperation,
        operands: &[Source],
    ) -> Step {
        let (product, Source::Vector(result)) = (&operation.product, operands[0]) else {
            return Ok(());
        };
        for lane in ones(self.active()) {
            let words = |source: Source, operand: usize, count: usize| -> Step<Vec<u32>> {
                let number = |word: W| word.fixed("a matrix product");
                if let Source::Vector(Registers { first, count }) = source {
                    return (first..first + count)
                        .map(|index| Ok(number(self.vector(index, lane))? as u32))
                        .collect();
                }
                // A constant stands for every element.
                let format = product.formats[operand];
                let bits = format.map_or(32, |format| format.bits());
                let element =
                    number(self.read(device, source.typed(bits, format), lane).low(bits))?;
                let pair = (0..64).step_by(bits as usize).fold(0, |pair, at| pair | element << at);
                Ok([pair as u32, (pair >> 32) as u32]
                    .into_iter()
                    .cycle()
                    .take(count.max(bits as usize / 32))
                    .collect())
            };
            let (first, second, old) =
                (words(operands[1], 0, 1)?, words(operands[2], 1, 1)?, words(operands[0], 2, 0)?);
            let last = words(operands[3], 2, result.count)?;
            let new = match product.is_sparse {
                true => product.apply(
                    [&first, &second, &old],
                    u64::from(last[0])
                        >> (operation.index_key * product.index_bits(first.len())).min(63),
                ),
                false => product.apply([&first, &second, &last], 0),
            };
            let written = match product.has_lone_halves(first.len()) {
                true => 0xffff << (16 * u32::from(product.takes_high_halves)),
                false => u32::MAX,
            };
            for (index, (new, old)) in new.into_iter().zip(old).enumerate() {
                let register = Source::Vector(Registers { first: result.first + index, count: 1 });
                self.write(register, lane, W::of(new & written | old & !written));
            }
        }
        Ok(())
    }
}
