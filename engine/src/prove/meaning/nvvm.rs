//! NVVM's intrinsics, as LLVM's guide to NVPTX and its constant folder define them.

use isel_solver::Word;
use isel_solver::float::{Approximation, Format, NEAREST, Real, Round};

use super::{Site, dot};
use crate::dag::{Opcode, Typed, ValueType};
use crate::prove::value::Lane;
use crate::targets;

/// The parts of a name after its first.
struct Words<'a>(Vec<&'a str>);

impl Words<'_> {
    fn has(&self, word: &str) -> bool {
        self.0.contains(&word)
    }

    fn round(&self) -> Round {
        let modes = [
            ("rz", Round::TowardZero),
            ("rm", Round::TowardNegative),
            ("rp", Round::TowardPositive),
        ];
        modes.into_iter().find(|(word, _)| self.has(word)).map_or(NEAREST, |(_, round)| round)
    }

    fn finish<W: Word>(&self, mut real: Real<W>) -> Lane<W> {
        if self.has("sat") {
            real = real.saturate();
        }
        if self.has("relu") {
            real = real.extreme_or_nan(real.with(0), true);
        }
        if self.has("satfinite") {
            real = real.unless(real.is_infinite(), Real::new(real.format, real.bits - 1));
        }
        Lane::computed(real)
    }
}

/// The selectors that the modes of `prmt` stand for.
fn selectors(mode: &str) -> Option<[i128; 4]> {
    Some(match mode {
        "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
        "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
        "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
        "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
        "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
        "rc16" => [0x1010, 0x3232, 0x1010, 0x3232],
        _ => return None,
    })
}

impl<W: Word> Site<'_, W> {
    /// `name` is without `llvm.nvvm.`.
    pub(super) fn nvvm(&self, name: &str, at: u32) -> Option<Lane<W>> {
        let mut words = name.split('.');
        let (head, words) = (words.next()?, Words(words.collect()));
        let on_integers = || self.nvvm_integer(head, &words).map(Lane::exact);
        on_integers()
            .or_else(|| self.nvvm_float(head, &words, at))
            .or_else(|| self.nvvm_conversion(head, &words, at))
    }

    fn nvvm_integer(&self, head: &str, words: &Words) -> Option<W> {
        let bits = self.operands.first()?.ty.bits();
        let is_signed = !words.0.first().is_some_and(|word| word.starts_with('u'));
        let (x, number) =
            (|index| self.bits(index), |index| Some(self.bits(index)?.number(bits, is_signed)));
        let amount =
            |index| x(index).map(|x| if words.has("clamp") { x.min(32) } else { x.low(5) });
        Some(match (head, &words.0[..]) {
            ("mulhi", _) => (number(0)? * number(1)?) >> bits,
            ("mul24", _) => x(0)?.number(24, is_signed) * x(1)?.number(24, is_signed),
            ("sad", _) => (number(0)? - number(1)?).abs() + x(2)?,
            ("bmsk", _) => W::ones(amount(1)?) << amount(0)?,
            ("sext" | "zext", _) => x(0)?.number_of_width(amount(1)?, head == "sext"),
            ("fshl", _) => (x(0)? << 32 | x(1)?) << amount(2)? >> 32,
            ("fshr", _) => (x(0)? << 32 | x(1)?) >> amount(2)?,
            ("flo", _) => {
                let unlike_sign = number(0)? ^ number(0)? >> 127;
                let length = unlike_sign.length(bits);
                unlike_sign.select(x(1)?.select(W::of(bits) - length, length - 1), W::of(-1))
            }
            ("idp4a", &[a, b]) => dot([x(0)?, x(1)?], [8, 8], [a == "s", b == "s"]) + x(2)?,
            ("idp2a", &[a, b]) => {
                dot(
                    [x(0)?, x(1)? >> (16 * u32::from(x(2)?.decide()))],
                    [16, 8],
                    [a == "s", b == "s"],
                ) + x(3)?
            }
            ("prmt", mode) => {
                let mut selector = x(self.operands.len() - 1)?;
                if let [mode] = mode {
                    selector = W::join(selectors(mode)?.map(W::from), 16) >> (selector.low(2) * 16);
                }
                let high = if self.operands.len() == 3 { x(1)? } else { W::of(0) };
                let operands =
                    [x(0)?, high, selector].map(|bits| Typed { bits, ty: ValueType::I32 });
                targets::compute(self.family, Opcode::Target("NVPTXISD::PRMT"), &operands)?
            }
            ("lohi", ["i2d"]) => x(0)? | x(1)? << 32,
            ("d2i", ["lo"]) => x(0)?,
            ("d2i", ["hi"]) => x(0)? >> 32,
            _ => return None,
        })
    }

    fn nvvm_float(&self, head: &str, words: &Words, at: u32) -> Option<Lane<W>> {
        use Approximation::*;
        let x = |index| self.real(index, at).map(|real| real.flush_if(words.has("ftz")));
        let (a, round, is_rough) = (x(0)?, words.round(), words.has("approx") || words.has("full"));
        let real = match head {
            "add" => a.add(x(1)?, round),
            "mul" => a.mul(x(1)?, round),
            "fma" => a.fma(x(1)?, x(2)?, round),
            "div" if is_rough => a.approximate_quotient(x(1)?),
            "div" => a.div(x(1)?, round),
            "rcp" if is_rough => a.approximate(Reciprocal),
            "rcp" => a.one().div(a, round),
            "sqrt" if is_rough => a.approximate(Root),
            // With no rounding in its name it is the IR's own root, in the function's mode.
            "sqrt" if words.0.len() == 1 => return self.on_floats(Opcode::FSqrt, at),
            "sqrt" => a.sqrt(round),
            "rsqrt" => a.approximate(ReciprocalRoot),
            "ex2" => a.approximate(Exp2),
            "lg2" => a.approximate(Log2),
            "sin" => a.approximate(Sin),
            "cos" => a.approximate(Cos),
            "fabs" => a.abs(),
            "neg" => a.negated(),
            "floor" => a.integral(Round::TowardNegative),
            "ceil" => a.integral(Round::TowardPositive),
            "trunc" => a.integral(Round::TowardZero),
            "round" => a.integral(NEAREST),
            "saturate" => a.saturate(),
            "fmin" | "fmax" => {
                let (b, takes_magnitudes) = (x(1)?, words.has("xorsign"));
                let [x, y] = [a, b].map(|side| if takes_magnitudes { side.abs() } else { side });
                let extreme = if words.has("nan") {
                    x.extreme_or_nan(y, head == "fmax")
                } else {
                    x.extreme(y, head == "fmax")
                };
                if takes_magnitudes { extreme.with_sign(a.sign() ^ b.sign()) } else { extreme }
            }
            _ => return None,
        };
        Some(words.finish(real.flush_if(words.has("ftz"))))
    }

    /// Such as `f2ui.rz.ftz`. Of two sources the first goes to the upper lane.
    fn nvvm_conversion(&self, head: &str, words: &Words, at: u32) -> Option<Lane<W>> {
        let ((from, to), ty, round) = (head.split_once('2')?, self.types[0], words.round());
        let flush = |real: Real<W>| real.flush_if(words.has("ftz") && real.format == Format::F32);
        let is_integer = |word| ["i", "ui", "ll", "ull"].contains(&word);
        if is_integer(from) {
            let bits = self.operands.first()?.ty.bits();
            return Some(Lane::exact(
                Real::of_integer(ty.format()?, self.bits(0)?, bits, !from.starts_with('u'), round)
                    .bits,
            ));
        }
        let x = flush(self.real(self.operands.len().checked_sub(1 + at as usize)?, 0)?);
        match to {
            _ if !["f", "ff", "d"].contains(&from) => None,
            _ if is_integer(to) => Some(
                Lane::exact(x.whole(round).saturate(ty.bits(), !to.starts_with('u')))
                    .open_if(x.is_nan()),
            ),
            "h" => {
                Some(Lane::computed(x.convert(Format::F16, round)).as_integer(Some(Format::F16)))
            }
            _ => Some(words.finish(flush(x.convert(ty.format()?, round)))),
        }
    }
}
