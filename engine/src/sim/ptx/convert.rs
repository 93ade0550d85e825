//! The `cvt` instruction.

use super::alu::{Sources, finish};
use super::opcode::{Element, Flag, Opcode};
use crate::sim::bits::{mask, number, saturate};
use crate::sim::float::{Format, Round};

pub(super) fn convert(opcode: &Opcode, [a, b, ..]: Sources) -> u64 {
    let (to, from) = (opcode.types[0], opcode.types[1]);
    let one =
        |value| element(opcode, to.element, from.element, value & mask(from.element_bits()) as u64);
    if to.count == 1 {
        return one(a);
    }
    // Two scalar sources are packed with the first in the upper half.
    let (high, low) = if from.count == 2 { (a >> from.element_bits(), a) } else { (a, b) };
    one(high) << to.element_bits() | one(low)
}

fn element(opcode: &Opcode, to: Element, from: Element, value: u64) -> u64 {
    let flush = |format: Format, value| match format {
        Format::F32 if opcode.has(Flag::FTZ) => format.flush(value),
        _ => value,
    };
    let real = match from {
        Element::Int { bits, signed } => {
            return of_integer(opcode, to, number(value, bits, signed));
        }
        Element::Float(format) if opcode.rounds_to_integer => {
            format.value(format.round_to_integral(flush(format, value), opcode.round))
        }
        Element::Float(format) => format.value(flush(format, value)),
        Element::Float8(format) => format.value(value as u8),
        Element::Tf32 => Format::F32.value(value),
    };
    match to {
        Element::Int { bits, .. }
            if real.is_nan() && (bits == 64 || from == Element::Float(Format::F64)) =>
        {
            1 << (bits - 1)
        }
        Element::Int { bits, signed } => saturate(real as i128, bits, signed) as u64,
        Element::Float(format) => {
            finish(opcode, format, flush(format, format.round(real, opcode.round)))
        }
        Element::Float8(format) => {
            format.nearest_finite(if opcode.has(Flag::RELU) && real <= 0.0 { 0.0 } else { real })
        }
        Element::Tf32 => {
            let single = Format::F32.nearest(real);
            let increment = match opcode.round {
                Round::NearestTiesToAway => 0x1000,
                Round::NearestTiesToEven => 0xfff + (single >> 13 & 1),
                _ => 0,
            };
            finish(opcode, Format::F32, (single + increment) & !0x1fff) & !0x1fff
        }
    }
}

fn of_integer(opcode: &Opcode, to: Element, value: i128) -> u64 {
    match to {
        Element::Int { bits, signed } if opcode.has(Flag::SAT) => {
            saturate(value, bits, signed) as u64
        }
        Element::Int { bits, signed } => number(value as u64, bits, signed) as u64,
        Element::Float(format) => finish(opcode, format, format.of_signed(value, opcode.round)),
        Element::Float8(format) => format.nearest_finite(value as f64),
        Element::Tf32 => Format::F32.of_signed(value, opcode.round),
    }
}
