//! AMD's intrinsics, as LLVM's documents and constant folder define them.

use isel_solver::Word;
use isel_solver::float::{Format, NEAREST, Round};

use super::{Site, dot};
use crate::dag::Opcode;
use crate::prove::value::Lane;

/// The node that LLVM makes of an intrinsic.
fn node(name: &str) -> Option<Opcode> {
    Some(Opcode::Target(match name {
        "class" => return Some(Opcode::IsFpClass),
        "ldexp" => return Some(Opcode::FLdexp),
        "rcp" => "AMDGPUISD::RCP",
        "rsq" | "recipsqrt.ieee" => "AMDGPUISD::RSQ",
        "sqrt" => "AMDGPUISD::SQRT",
        "exp2" => "AMDGPUISD::EXP",
        "log" => "AMDGPUISD::LOG",
        "sin" => "AMDGPUISD::SIN_HW",
        "cos" => "AMDGPUISD::COS_HW",
        "fract" => "AMDGPUISD::FRACT",
        "fmed3" => "AMDGPUISD::FMED3",
        "fmad.ftz" => "AMDGPUISD::FMAD_FTZ",
        "fmul.legacy" => "AMDGPUISD::FMUL_LEGACY",
        "mul.u24" => "AMDGPUISD::MUL_U24",
        "mul.i24" => "AMDGPUISD::MUL_I24",
        "mulhi.u24" => "AMDGPUISD::MULHI_U24",
        "mulhi.i24" => "AMDGPUISD::MULHI_I24",
        "perm" => "AMDGPUISD::PERM",
        "sffbh" => "AMDGPUISD::FFBH_I32",
        _ => return None,
    }))
}

impl<W: Word> Site<'_, W> {
    /// `name` is without `llvm.amdgcn.`.
    pub(super) fn amdgcn(&self, name: &str, at: u32) -> Option<Lane<W>> {
        if let Some(opcode) = node(name) {
            return self.lane(opcode, at);
        }
        let (x, real) =
            (|index| self.bits(index), |index| self.real(index, 0).map(|real| self.flushed(real)));
        let distances = |size: u32, skips_zeros: bool| {
            let (a, b) = (x(0)?, x(1)?);
            Some(W::sum((0..32 / size).map(|index| {
                let [a, b] = [a, b].map(|word| word.field(index * size, size));
                (W::of(skips_zeros) & b.is_zero()).select(W::of(0), (a - b).abs())
            })))
        };
        let accumulated = |sum: W, addend: W, is_signed: bool, clamps: W| {
            let total = sum + addend.number(32, is_signed);
            clamps.select(total.saturate(32, is_signed), total)
        };
        let size = || name.chars().last()?.to_digit(10).map(|count| 32 / count);
        Some(Lane::exact(match name {
            "alignbyte" => (x(0)? << 32 | x(1)?) >> (x(2)?.low(2) * 8),
            "lerp" => {
                let [a, b, c] = [x(0)?, x(1)?, x(2)?];
                W::join(
                    (0..4).map(|index| {
                        (a.field(8 * index, 8) + b.field(8 * index, 8) + c.bit(8 * index)) >> 1
                    }),
                    8,
                )
            }
            "sad.u8" => distances(8, false)? + x(2)?,
            "sad.u16" => distances(16, false)? + x(2)?,
            "sad.hi.u8" => (distances(8, false)? << 16) + x(2)?,
            "msad.u8" => distances(8, true)? + x(2)?,
            "sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8" => {
                let is_signed = name.starts_with('s');
                accumulated(
                    dot([x(0)?, x(1)?], [size()?; 2], [is_signed; 2]),
                    x(2)?,
                    is_signed,
                    x(3)?,
                )
            }
            "sudot4" | "sudot8" => accumulated(
                dot([x(1)?, x(3)?], [size()?; 2], [x(0)?.decide(), x(2)?.decide()]),
                x(4)?,
                true,
                x(5)?,
            ),
            "bitop3" => {
                let (inputs, table) = ([x(2)?, x(1)?, x(0)?], x(3)?.settle(8));
                let row = |row: u32| {
                    (0..3).fold(W::of(-1), |all, input| {
                        all & if row >> input & 1 != 0 { inputs[input] } else { !inputs[input] }
                    })
                };
                W::any((0..8).filter(|index| table >> index & 1 != 0).map(row))
            }
            "cvt.pk.i16" => x(at as usize)?.signed(32).saturate(16, true),
            "cvt.pk.u16" => x(at as usize)?.saturate(16, false),
            "cvt.pkrtz" => {
                return Some(Lane::computed(
                    self.flushed(real(at as usize)?.convert(Format::F16, Round::TowardZero)),
                ));
            }
            "frexp.exp" => real(0)?.frexp().1,
            "frexp.mant" => return Some(Lane::computed(real(0)?.frexp().0)),
            "fma.legacy" => {
                let (a, b) = (real(0)?, real(1)?);
                let [a, b] =
                    [a, b].map(|factor| factor.unless(a.is_zero() | b.is_zero(), a.with(0)));
                return Some(Lane::computed(self.flushed(a.fma(b, real(2)?, NEAREST))));
            }
            _ => return None,
        }))
    }
}
