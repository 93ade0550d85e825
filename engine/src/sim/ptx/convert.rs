//! The `cvt` instruction.

use isel_solver::float::{Float8, Format, NEAREST, Real, Round};
use isel_solver::{Function, Word};

use super::alu::finish;
use super::opcode::{Element, Flag, Opcode};

pub(super) fn convert<W: Word>(opcode: &Opcode, [a, b, ..]: [W; 4]) -> W {
    let (to, from) = (opcode.types[0], opcode.types[1]);
    let one = |value: W| element(opcode, to.element, from.element, value.low(from.element_bits()));
    if to.count == 1 {
        return one(a);
    }
    // Two scalar sources are packed with the first in the upper half.
    let (high, low) = if from.count == 2 { (a >> from.element_bits(), a) } else { (a, b) };
    W::join([one(low), one(high)], to.element_bits())
}

fn element<W: Word>(opcode: &Opcode, to: Element, from: Element, value: W) -> W {
    let flush = |real: Real<W>| real.flush_if(real.format == Format::F32 && opcode.has(Flag::FTZ));
    let real = match (from, to) {
        (Element::Int { bits, signed }, Element::Int { bits: to_bits, signed: to_signed }) => {
            let number = value.number(bits, signed);
            return if opcode.has(Flag::SAT) {
                number.saturate(to_bits, to_signed)
            } else {
                number.number(to_bits, to_signed)
            };
        }
        (Element::Int { bits, signed }, _) => {
            let format = if let Element::Float(format) = to { format } else { Format::F32 };
            Real::of_integer(format, value, bits, signed, opcode.round)
        }
        (Element::Float(format), _) => flush(Real::new(format, value)),
        (Element::Float8(format), _) => widen(format, value),
        (Element::Tf32, _) => Real::new(Format::F32, value),
    };
    match to {
        Element::Int { bits, signed } => {
            let round = if opcode.rounds_to_integer { opcode.round } else { Round::TowardZero };
            let whole = real.whole(round).saturate(bits, signed);
            let nan_is_zero = bits < 64 && real.format != Format::F64;
            if nan_is_zero { whole } else { real.is_nan().select(W::of(1) << (bits - 1), whole) }
        }
        Element::Float(format) => {
            let real = if opcode.rounds_to_integer { real.integral(opcode.round) } else { real };
            finish(opcode, flush(real.convert(format, opcode.round))).bits
        }
        Element::Float8(format) => narrow(format, finish(opcode, real)),
        Element::Tf32 => {
            let single = real.convert(Format::F32, NEAREST);
            let increment = match opcode.round {
                Round::NearestTiesToAway => W::of(0x1000),
                Round::NearestTiesToEven => single.bits.bit(13) + 0xfff,
                _ => W::of(0),
            };
            let rounded = Real::new(Format::F32, (single.bits + increment) & !0x1fff);
            finish(opcode, rounded.unless(single.is_nan(), single.nan())).bits & !0x1fff
        }
    }
}

fn widen<W: Word>(format: Float8, value: W) -> Real<W> {
    let function = || Function::new(format!("widen {format:?}"), 16);
    Real::new(
        Format::F16,
        W::opaque(function, [value], move |[x]| Format::F16.nearest(format.value(x as u8)).into()),
    )
}

fn narrow<W: Word>(format: Float8, Real { format: from, bits }: Real<W>) -> W {
    let function = || Function::new(format!("narrow {from:?} to {format:?}"), 8);
    W::opaque(function, [bits], move |[x]| format.nearest_finite(from.value(x as u64)).into())
}
