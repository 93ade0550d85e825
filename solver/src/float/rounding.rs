//! Conversions and scaling, defined on the bits so that the solver can follow them.

use super::{Format, NEAREST, Real, Round};
use crate::word::{Function, Word};

/// Drops the low `count` bits of a magnitude.
fn shift_rounding<W: Word>(magnitude: W, count: W, sign: W, round: Round) -> W {
    let dropped = W::ones(count);
    let bias = match round {
        Round::TowardZero => W::of(0),
        Round::NearestTiesToEven => (dropped + (magnitude >> count & 1)) >> 1,
        Round::NearestTiesToAway => (dropped + 1) >> 1,
        Round::TowardPositive => sign.select(W::of(0), dropped),
        Round::TowardNegative => sign.select(dropped, W::of(0)),
    };
    (magnitude + bias) >> count
}

impl Format {
    /// The power of two that the smallest denormal is.
    fn lowest_exponent(self) -> i128 {
        i128::from(1 - self.biased_exponent(self.one()) - self.fraction_bits() as i32)
    }
}

impl<W: Word> Real<W> {
    /// The magnitude of every number that [`whole`](Self::whole) gives exactly is below two to this.
    pub const WHOLE_BITS: u32 = 118;

    /// A finite magnitude as a whole number, and the power of two to multiply it by.
    fn unpack(self) -> (W, W) {
        let (fraction_bits, exponent) = (self.format.fraction_bits(), self.biased_exponent());
        let significand = self.bits.low(fraction_bits) | exponent.differs(0) << fraction_bits;
        (significand, exponent.max(1) + (self.format.lowest_exponent() - 1))
    }

    /// `magnitude`, which has at most 64 `bits`, times two to the `exponent`.
    fn pack(
        format: Format,
        sign: W,
        (magnitude, bits): (W, u32),
        exponent: W,
        round: Round,
    ) -> Self {
        let (precision, lowest) = (format.fraction_bits() + 1, format.lowest_exponent());
        let last_place = (exponent + magnitude.length(bits) - W::of(precision)).max(lowest);
        let dropped =
            (last_place - exponent + W::of(precision)).min(W::of(bits + precision + 1)).low(7);
        let kept = shift_rounding(magnitude << precision, dropped, sign, round).low(precision + 1);
        // The leading one of a normal number adds one to the exponent field.
        let encoded = ((last_place - lowest) << format.fraction_bits()) + kept;
        let stays_finite = match round {
            Round::TowardZero => W::of(1),
            Round::TowardPositive => sign,
            Round::TowardNegative => sign ^ 1,
            _ => W::of(0),
        };
        let limited = encoded.min(W::of(format.infinity()) - stays_finite);
        Self::new(format, magnitude.select(limited, W::of(0))).with_sign(sign)
    }

    /// `finite`, unless this is an infinity or a NaN.
    fn or_special(self, finite: Self) -> Self {
        let infinity = finite.with(finite.format.infinity()).with_sign(self.sign());
        finite.unless(self.is_infinite(), infinity).unless(self.is_nan(), finite.nan())
    }

    fn named<const N: usize>(self, name: impl FnOnce() -> String, operands: [W; N]) -> Self {
        let function =
            || Function::new(format!("{} to {:?}", name(), self.format), self.format.bits());
        Self { bits: W::named(function, operands, self.bits), ..self }
    }

    fn scaled(self, to: Format, power: W, round: Round) -> Self {
        let (significand, exponent) = self.unpack();
        let magnitude = (significand, self.format.fraction_bits() + 1);
        self.or_special(Self::pack(to, self.sign(), magnitude, exponent + power, round))
    }

    pub fn convert(self, to: Format, round: Round) -> Self {
        if to == self.format {
            return self;
        }
        let round = if to.bits() > self.format.bits() { NEAREST } else { round };
        self.scaled(to, W::of(0), round)
            .named(|| format!("{:?} {round:?}", self.format), [self.bits])
    }

    pub fn ldexp(self, power: W) -> Self {
        self.scaled(self.format, power.saturate(14, true), NEAREST)
            .named(|| "ldexp".to_owned(), [self.bits, power])
    }

    /// The fraction in [0.5, 1) and its exponent, which is zero for zeros, infinities and NaNs.
    pub fn frexp(self) -> (Self, W) {
        let (significand, exponent) = self.unpack();
        let power = exponent + significand.length(self.format.fraction_bits() + 1);
        let power = (self.is_finite() & (self.is_zero() ^ 1)).select(power, W::of(0));
        (self.ldexp(-power), power)
    }

    /// The float for an integer of `bits` bits.
    pub fn of_integer(format: Format, value: W, bits: u32, is_signed: bool, round: Round) -> Self {
        let sign = if is_signed { value.bit(bits - 1) } else { W::of(0) };
        let magnitude = sign.select(-value, value).low(bits);
        // Of the bits beyond 64, rounding needs to know only whether any is set.
        let excess = if bits > 64 { (magnitude.length(bits) - 64).max(0) } else { W::of(0) };
        let short =
            magnitude.shift_in_zeros(excess, bits) | (magnitude & W::ones(excess)).differs(0);
        let result = Self::pack(format, sign, (short.low(64), bits.min(64)), excess, round);
        result.named(|| format!("integer {round:?}"), [sign, magnitude])
    }

    /// The nearest integer in the direction of `round`. A NaN gives zero.
    pub fn whole(self, round: Round) -> W {
        let ((significand, exponent), precision) = (self.unpack(), self.format.fraction_bits() + 1);
        let most = W::of(Self::WHOLE_BITS + 1 - precision);
        let raised = self.is_infinite().select(most, exponent.min(most)).max(0).low(7);
        let dropped = (-exponent).min(W::of(precision + 1)).max(0).low(6);
        let magnitude = shift_rounding(significand, dropped, self.sign(), round) << raised;
        let function =
            || Function::new(format!("whole {:?} {round:?}", self.format), Self::WHOLE_BITS + 1);
        let magnitude = W::named(function, [self.bits], self.is_nan().select(W::of(0), magnitude));
        self.sign().select(-magnitude, magnitude)
    }

    /// The nearest float that is a whole number, in the direction of `round`.
    pub fn integral(self, round: Round) -> Self {
        let ((significand, exponent), precision) = (self.unpack(), self.format.fraction_bits() + 1);
        let dropped = (-exponent).min(W::of(precision + 1)).low(6);
        let magnitude = shift_rounding(significand, dropped, self.sign(), round).low(precision);
        let rounded =
            Self::pack(self.format, self.sign(), (magnitude, precision), W::of(0), NEAREST);
        let result = self.or_special(rounded.unless(exponent.at_least(0), self));
        result.named(|| format!("integral {round:?}"), [self.bits])
    }
}
