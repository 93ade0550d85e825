//! Which registers still wait for a load.
//!
//! The simulator completes a load at once, but the hardware does not stall for one: a register is
//! safe only after a wait that the load's counter cannot pass without it. Vector and LDS accesses
//! each finish in order, and scalar loads in any order.

use std::collections::VecDeque;
use std::ops::Range;

use super::access::Unit;
use super::syntax::{SCALAR_COUNT, Source, Statement, scalar_name, vector_name};
use crate::sim::stop::{Step, Stop};

/// Numbers the scalar registers, then the halves of the vector registers.
pub(super) fn units(source: Source, half: Option<u32>) -> Range<usize> {
    match (source, half) {
        (Source::Scalar(registers), _) => registers.first..registers.first + registers.count,
        (Source::Vector(registers), _) => {
            let start = SCALAR_COUNT + 2 * registers.first + half.unwrap_or(0) as usize;
            start..start + if half.is_some() { 1 } else { 2 * registers.count }
        }
        _ => 0..0,
    }
}

/// How many accesses of each [`Unit`] may still be under way.
#[derive(Clone, Copy)]
pub(super) struct Wait([Option<i64>; 3]);

impl Wait {
    pub fn decode(statement: &Statement) -> Option<Self> {
        let count = match statement.operands.last().map(|operand| operand.source) {
            Some(Source::Integer(count)) => Some(count),
            _ => None,
        };
        let shared = |count: Option<i64>, vector| [count, vector, count];
        Some(Self(match statement.mnemonic {
            "s_waitcnt" if count == Some(0) => [count; 3],
            "s_waitcnt" if count.is_none() => {
                shared(statement.number("lgkmcnt"), statement.number("vmcnt"))
            }
            "s_waitcnt_lgkmcnt" => shared(count, None),
            "s_wait_idle" => [Some(0); 3],
            "s_wait_kmcnt" => [count, None, None],
            "s_wait_loadcnt" | "s_waitcnt_vmcnt" => [None, count, None],
            "s_wait_dscnt" => [None, None, count],
            "s_wait_loadcnt_dscnt" => [None, Some(count? >> 8 & 63), Some(count? & 63)],
            "s_wait_storecnt_dscnt" => [None, None, Some(count? & 63)],
            _ => return None,
        }))
    }
}

/// More than any counter can hold, so that the hardware has waited for what is older.
const MAX_UNDER_WAY: usize = 256;

/// For each [`Unit`], oldest first: the register units that each access fills, and its line.
#[derive(Default)]
pub(super) struct Pending([VecDeque<(Range<usize>, u32)>; 3]);

impl Pending {
    pub fn issue(&mut self, unit: Unit, fills: Range<usize>, line: u32) {
        let queue = &mut self.0[unit as usize];
        queue.push_back((fills, line));
        if queue.len() > MAX_UNDER_WAY {
            queue.pop_front();
        }
    }

    pub fn wait(&mut self, Wait(counts): Wait) {
        for (index, (queue, count)) in self.0.iter_mut().zip(counts).enumerate() {
            if let Some(count) = count.filter(|&count| count == 0 || index != Unit::Scalar as usize)
            {
                queue.drain(..queue.len().saturating_sub(count as usize));
            }
        }
    }

    /// Fails if a load may still write to `used`. Those of `in_order_with` do not count.
    pub fn check(&self, used: &Range<usize>, in_order_with: Option<Unit>) -> Step {
        for (index, queue) in self.0.iter().enumerate() {
            if queue.is_empty() || in_order_with.is_some_and(|unit| unit as usize == index) {
                continue;
            }
            if let Some((filled, line)) =
                queue.iter().find(|(filled, _)| filled.start < used.end && used.start < filled.end)
            {
                let unit = filled.start.max(used.start);
                let name = unit
                    .checked_sub(SCALAR_COUNT)
                    .map_or_else(|| scalar_name(unit), |half| vector_name(half / 2));
                return Err(Stop::fault(format!(
                    "uses {name} without waiting for the load on line {line}"
                )));
            }
        }
        Ok(())
    }
}
