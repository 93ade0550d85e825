//! The nodes that take or give floats.

use isel_solver::Word;
use isel_solver::float::{Approximation, Format, NEAREST, Real, Round};

use super::{Flush, Site};
use crate::dag::Opcode::{self, *};
use crate::patterns::Family;
use crate::prove::value::Lane;

impl<W: Word> Site<'_, W> {
    pub(super) fn on_floats(&self, opcode: Opcode, at: u32) -> Option<Lane<W>> {
        let ty = self.types[0];
        let (first, raw) = (self.operands.first()?.lane(at), |index| self.real(index, at));
        let x = |index| raw(index).map(|real| self.flushed(real));
        let signed = |real: Real<W>| Lane {
            bits: real.flush_if(self.reading.flush == Flush::Everything).bits,
            ..first
        };
        let integral = |round| x(0).map(|x| x.integral(round));
        let approximately = |function| x(0).map(|x| x.approximate(function));
        let real = match opcode {
            FNeg => return Some(signed(raw(0)?.negated())),
            FAbs => return Some(Lane { any_zero: W::of(0), ..signed(raw(0)?.abs()) }),
            FCopySign => {
                let (x, sign) = (raw(0)?, raw(1)?);
                let sign_is_open = self.operands[1]
                    .lane(at)
                    .as_integer(Some(sign.format))
                    .open
                    .bit(sign.format.bits() - 1);
                let open = first.open | sign_is_open << (x.format.bits() - 1);
                return Some(Lane {
                    bits: x.with_sign(sign.sign()).bits,
                    open,
                    any_zero: W::of(0),
                    ..first
                });
            }
            IsFpClass => return Some(Lane::exact((raw(0)?.class() & self.bits(1)?).differs(0))),
            FpToSInt | FpToUInt if ty.element_bits() <= 64 => {
                let whole = x(0)?.whole(Round::TowardZero);
                let limited = whole.saturate(ty.element_bits(), opcode == FpToSInt);
                return Some(
                    Lane::exact(limited).poison_if(limited.differs(whole) | x(0)?.is_nan()),
                );
            }
            FpToSIntSat | FpToUIntSat if ty.element_bits() <= 64 => {
                let bits = self.operands.get(1)?.ty.element_bits();
                return Some(Lane::exact(
                    x(0)?.whole(Round::TowardZero).saturate(bits, opcode == FpToSIntSat),
                ));
            }
            FpToFp16 | Target("AMDGPUISD::FP_TO_FP16") => {
                let half = Lane::computed(self.flushed(x(0)?.convert(Format::F16, NEAREST)));
                return Some(half.as_integer(Some(Format::F16)));
            }
            FMinNum | FMaxNum | FMinNumIeee | FMaxNumIeee | FMinimumNum | FMaximumNum => {
                let (a, b) = (x(0)?, x(1)?);
                let extreme = a.extreme(b, matches!(opcode, FMaxNum | FMaxNumIeee | FMaximumNum));
                let is_lax = W::of(!matches!(opcode, FMinimumNum | FMaximumNum));
                let signals = is_lax & (a.is_signaling() | b.is_signaling());
                let any_zero = is_lax & a.is_zero() & b.is_zero()
                    | W::any(self.operands.iter().map(|x| x.lane(at).any_zero));
                // What a signalling NaN does to these differs between GCN's generations, so the
                // lowering quiets it first where that matters.
                return Some(Lane { any_zero, ..Lane::computed(extreme) }.poison_if(signals));
            }
            FMinimum | FMaximum => x(0)?.extreme_or_nan(x(1)?, opcode == FMaximum),
            FAdd => x(0)?.add(x(1)?, NEAREST),
            FSub => x(0)?.sub(x(1)?, NEAREST),
            FMul => x(0)?.mul(x(1)?, NEAREST),
            FDiv if self.reading.approximates => x(0)?.approximate_quotient(x(1)?),
            FDiv => x(0)?.div(x(1)?, NEAREST),
            FRem => x(0)?.remainder(x(1)?),
            Fma => x(0)?.fma(x(1)?, x(2)?, NEAREST),
            FMad => self.flushed(x(0)?.mul(x(1)?, NEAREST)).add(x(2)?, NEAREST),
            FSqrt if self.reading.approximates => approximately(Approximation::Root)?,
            FSqrt => x(0)?.sqrt(NEAREST),
            FSin => approximately(Approximation::Sin)?,
            FCos => approximately(Approximation::Cos)?,
            FTanh => approximately(Approximation::Tanh)?,
            FExp2 => approximately(Approximation::Exp2)?,
            FLog2 => approximately(Approximation::Log2)?,
            FCanonicalize => x(0)?.unless(x(0)?.is_nan(), x(0)?.nan()),
            FLdexp => x(0)?.ldexp(self.operands.get(1)?.typed(at).signed()),
            FCeil => integral(Round::TowardPositive)?,
            FFloor => integral(Round::TowardNegative)?,
            FTrunc => integral(Round::TowardZero)?,
            FRound => integral(Round::NearestTiesToAway)?,
            FRint | FNearbyInt | FRoundEven => integral(NEAREST)?,
            FpExtend | FpRound => x(0)?.convert(ty.format()?, NEAREST),
            Fp16ToFp => {
                self.flushed(Real::new(Format::F16, first.bits)).convert(ty.format()?, NEAREST)
            }
            SIntToFp | UIntToFp => Real::of_integer(
                ty.format()?,
                first.bits,
                self.operands[0].ty.element_bits(),
                opcode == SIntToFp,
                NEAREST,
            ),
            Target("NVPTXISD::TESTP_INFINITE") => return Some(Lane::exact(raw(0)?.is_infinite())),
            Target(name) => return self.amd_node(name.strip_prefix("AMDGPUISD::")?, at),
            _ => return None,
        };
        Some(Lane::computed(self.flushed(real)))
    }

    fn amd_node(&self, name: &str, at: u32) -> Option<Lane<W>> {
        use Approximation::*;
        let x = |index| self.real(index, at).map(|real| self.flushed(real));
        let a = x(0)?;
        // On singles the hardware's approximations know no denormals.
        let approximately = |function| {
            a.flush_if(a.format == Format::F32)
                .approximate(function)
                .flush_if(a.format == Format::F32)
        };
        let real = match name {
            "RCP" | "RCP_IFLAG" => approximately(Reciprocal),
            "RSQ" => approximately(ReciprocalRoot),
            "SQRT" => approximately(Root),
            "EXP" => approximately(Exp2),
            "LOG" => approximately(Log2),
            "SIN_HW" => approximately(SinOfTurns),
            "COS_HW" => approximately(CosOfTurns),
            "CLAMP" => a.saturate(),
            "FRACT" => {
                let fraction = a.sub(a.integral(Round::TowardNegative), NEAREST);
                let rounds_up =
                    W::of(self.family == Family::Gcn) & fraction.bits.equals(a.one().bits);
                fraction.unless(rounds_up, a.with(a.format.one() - 1))
            }
            "FMAD_FTZ" => {
                a.flush().mul(x(1)?.flush(), NEAREST).flush().add(x(2)?.flush(), NEAREST).flush()
            }
            "FMUL_LEGACY" => a.mul(x(1)?, NEAREST).unless(a.is_zero() | x(1)?.is_zero(), a.with(0)),
            "FP_CLASS" => return self.on_floats(IsFpClass, at),
            "FMED3" => {
                let (b, c) = (x(1)?, x(2)?);
                let [least, most] = [false, true].map(|larger| a.extreme(b, larger));
                let median = c.extreme(least, true).extreme(most, false);
                let lane = Lane::computed(
                    median.unless(a.is_nan() | b.is_nan() | c.is_nan(), least.extreme(c, false)),
                );
                return Some(
                    lane.poison_if(a.is_signaling() | b.is_signaling() | c.is_signaling()),
                );
            }
            _ => return None,
        };
        Some(Lane::computed(self.flushed(real)))
    }
}
