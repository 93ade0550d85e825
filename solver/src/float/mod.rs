//! Exact IEEE 754 arithmetic on bit patterns.
//!
//! Every format widens to `f64` exactly. A narrower result is computed in `f64` and rounded again,
//! which is harmless when the first step rounds to odd, and also for a single sum, product,
//! quotient or root rounded to nearest, because `f64` has more than twice the digits.

mod real;
mod rounding;

pub use real::{Approximation, Real};
pub use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Status, StatusAnd};

pub const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F16,
    BF16,
    F32,
    F64,
}

bitflags::bitflags! {
    /// How two numbers relate. A comparison is the set of relations for which it holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Relation: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

impl Relation {
    pub fn of<T: PartialOrd>(a: T, b: T) -> Self {
        match a.partial_cmp(&b) {
            Some(std::cmp::Ordering::Less) => Self::LESS,
            Some(std::cmp::Ordering::Equal) => Self::EQUAL,
            Some(std::cmp::Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        }
    }

    /// The ordered comparison that assembly languages call `name`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "lt" => Self::LESS,
            "le" => Self::LESS | Self::EQUAL,
            "eq" => Self::EQUAL,
            "ne" | "lg" => Self::LESS | Self::GREATER,
            "ge" => Self::GREATER | Self::EQUAL,
            "gt" => Self::GREATER,
            _ => return None,
        })
    }
}

impl Format {
    pub const fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub const fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    pub const fn infinity(self) -> u64 {
        self.sign() - self.smallest_normal()
    }

    pub const fn quiet_bit(self) -> u64 {
        self.smallest_normal() >> 1
    }

    pub const fn nan(self) -> u64 {
        self.infinity() | self.quiet_bit()
    }

    pub const fn one(self) -> u64 {
        (self.infinity() >> 1) & self.infinity()
    }

    pub const fn abs(self, a: u64) -> u64 {
        a & (self.sign() - 1)
    }

    pub const fn neg(self, a: u64) -> u64 {
        a ^ self.sign()
    }

    pub const fn copy_sign(self, magnitude: u64, sign: u64) -> u64 {
        self.abs(magnitude) | sign & self.sign()
    }

    pub const fn is_negative(self, a: u64) -> bool {
        a & self.sign() != 0
    }

    pub const fn is_nan(self, a: u64) -> bool {
        self.abs(a) > self.infinity()
    }

    pub const fn is_signaling(self, a: u64) -> bool {
        self.is_nan(a) && a & self.quiet_bit() == 0
    }

    pub const fn is_infinite(self, a: u64) -> bool {
        self.abs(a) == self.infinity()
    }

    pub const fn is_finite(self, a: u64) -> bool {
        self.abs(a) < self.infinity()
    }

    pub const fn is_zero(self, a: u64) -> bool {
        self.abs(a) == 0
    }

    pub const fn is_denormal(self, a: u64) -> bool {
        a & self.infinity() == 0 && !self.is_zero(a)
    }

    pub const fn biased_exponent(self, a: u64) -> i32 {
        (self.abs(a) >> self.fraction_bits()) as i32
    }

    /// Turns a denormal into a zero of its sign.
    pub const fn flush(self, a: u64) -> u64 {
        if a & self.infinity() == 0 { a & self.sign() } else { a }
    }

    /// The bit for `a` in the mask that `llvm.is.fpclass` and `v_cmp_class` both take.
    pub fn class(self, a: u64) -> u32 {
        if self.is_nan(a) {
            return if self.is_signaling(a) { 1 } else { 2 };
        }
        let size = u32::from(!self.is_zero(a))
            + u32::from(self.abs(a) >= self.smallest_normal())
            + u32::from(self.is_infinite(a));
        if self.is_negative(a) { 1 << (5 - size) } else { 1 << (6 + size) }
    }

    /// The place of `a` among all numbers of the format, with -0 just below +0.
    pub fn rank(self, a: u64) -> i64 {
        if self.is_negative(a) { !(self.abs(a) as i64) } else { self.abs(a) as i64 }
    }

    /// The number of a given [`rank`](Self::rank), going no further than the infinities.
    pub fn at_rank(self, rank: i64) -> u64 {
        let (sign, magnitude) = if rank < 0 { (self.sign(), !rank) } else { (0, rank) };
        sign | (magnitude as u64).min(self.infinity())
    }

    pub fn value(self, a: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(a),
            Self::F32 => f32::from_bits(a as u32).into(),
            Self::BF16 => f32::from_bits((a as u32) << 16).into(),
            Self::F16 => widen(Half::from_bits((a & 0xffff).into())),
        }
    }

    pub fn nearest(self, value: f64) -> u64 {
        self.round(value, NEAREST)
    }

    pub fn round(self, value: f64, round: Round) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Self::F64 => value.to_bits(),
            Self::F32 if round == NEAREST => (value as f32).to_bits().into(),
            Self::F32 => narrow::<Single>(value, round),
            Self::F16 => narrow::<Half>(value, round),
            Self::BF16 => narrow::<BFloat>(value, round),
        }
    }

    /// Reads a decimal number, `inf` or `nan`.
    pub fn parse(self, text: &str) -> Option<u64> {
        match self {
            Self::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            _ => text.parse().ok().map(|value| self.nearest(value)),
        }
    }

    pub fn convert(self, a: u64, to: Format, round: Round) -> u64 {
        to.round(self.value(a), round)
    }

    pub fn relation(self, a: u64, b: u64) -> Relation {
        Relation::of(self.value(a), self.value(b))
    }

    pub fn add(self, a: u64, b: u64, round: Round) -> u64 {
        if round == NEAREST {
            return self.nearest(self.value(a) + self.value(b));
        }
        self.round_once(round, &|round| self.soft(a).add_r(self.soft(b), round))
    }

    pub fn sub(self, a: u64, b: u64, round: Round) -> u64 {
        self.add(a, self.neg(b), round)
    }

    pub fn mul(self, a: u64, b: u64, round: Round) -> u64 {
        if round == NEAREST {
            return self.nearest(self.value(a) * self.value(b));
        }
        self.round_once(round, &|round| self.soft(a).mul_r(self.soft(b), round))
    }

    pub fn div(self, a: u64, b: u64, round: Round) -> u64 {
        if round == NEAREST {
            return self.nearest(self.value(a) / self.value(b));
        }
        self.round_once(round, &|round| self.soft(a).div_r(self.soft(b), round))
    }

    pub fn fma(self, a: u64, b: u64, c: u64, round: Round) -> u64 {
        self.fuse([self.value(a), self.value(b), self.value(c)], round)
    }

    /// `a * b + c` with one rounding, for operands of any format.
    pub fn fuse(self, [a, b, c]: [f64; 3], round: Round) -> u64 {
        if self == Self::F64 && round == NEAREST {
            return self.nearest(libm::fma(a, b, c));
        }
        self.round_once(round, &|round| soft(a).mul_add_r(soft(b), soft(c), round))
    }

    /// `(a * b + c) * 2^exponent` with one rounding, to nearest.
    pub fn fma_scaled(self, operands: [u64; 3], exponent: i32) -> u64 {
        let [a, b, c]: [Quad; 3] = operands.map(|x| self.soft(x).convert(&mut false).value);
        let truncated = a.mul_add_r(b, c, Round::TowardZero);
        let sticky = u128::from(truncated.status.contains(Status::INEXACT));
        let odd = Quad::from_bits(truncated.value.to_bits() | sticky).scalbn(exponent);
        self.round_once(NEAREST, &|round| odd.convert_r(round, &mut false))
    }

    pub fn sqrt(self, a: u64, round: Round) -> u64 {
        let value = self.value(a);
        let root = self.nearest(value.sqrt());
        if round == NEAREST || !self.is_finite(root) || self.is_zero(root) {
            return root;
        }
        // Scaling keeps the residual of a tiny `f64` from underflowing.
        let scale = if value < 1e-200 { libm::ldexp(1.0, 200) } else { 1.0 };
        let scaled = self.value(root) * scale;
        let excess = libm::fma(scaled, scaled, -(value * scale * scale));
        match round {
            Round::TowardPositive => root + u64::from(excess < 0.0),
            _ => root - u64::from(excess > 0.0),
        }
    }

    /// Applies a function of the reals, as an approximating instruction at its best would.
    pub fn apply(self, a: u64, function: fn(f64) -> f64) -> u64 {
        self.nearest(function(self.value(a)))
    }

    pub fn round_to_integral(self, a: u64, round: Round) -> u64 {
        let value = self.value(a);
        self.nearest(match round {
            Round::NearestTiesToEven => value.round_ties_even(),
            Round::NearestTiesToAway => value.round(),
            Round::TowardPositive => value.ceil(),
            Round::TowardNegative => value.floor(),
            Round::TowardZero => value.trunc(),
        })
    }

    pub fn of_unsigned(self, value: u128, round: Round) -> u64 {
        self.round_once(round, &|round| Double::from_u128_r(value, round))
    }

    pub fn of_signed(self, value: i128, round: Round) -> u64 {
        self.round_once(round, &|round| Double::from_i128_r(value, round))
    }

    /// Truncates to an integer of `bits` bits, saturating. A NaN gives zero.
    pub fn to_integer(self, a: u64, bits: u32, signed: bool) -> u128 {
        let largest = u128::MAX >> (128 - bits);
        if signed {
            let high = (largest >> 1) as i128;
            (self.value(a) as i128).clamp(-high - 1, high) as u128 & largest
        } else {
            (self.value(a) as u128).min(largest)
        }
    }

    pub fn ldexp(self, a: u64, exponent: i32) -> u64 {
        let limit = if self == Self::F64 { 4096 } else { 512 };
        self.nearest(native(self.soft(a).scalbn(exponent.clamp(-limit, limit))))
    }

    /// The fraction in [0.5, 1) and its exponent, which is zero for zeros, infinities and NaNs.
    pub fn frexp(self, a: u64) -> (u64, i32) {
        if !self.is_finite(a) || self.is_zero(a) {
            return (a, 0);
        }
        let exponent = self.soft(a).ilogb() + 1;
        (self.ldexp(a, -exponent), exponent)
    }

    /// The smaller or larger operand, with -0 below +0. A NaN loses to a number.
    pub fn extreme(self, a: u64, b: u64, larger: bool) -> u64 {
        match (self.is_nan(a), self.is_nan(b)) {
            (true, true) => self.nan(),
            (true, false) => b,
            (false, false) if (self.rank(b) > self.rank(a)) == larger => b,
            _ => a,
        }
    }

    /// As [`extreme`](Self::extreme), but a NaN wins.
    pub fn extreme_or_nan(self, a: u64, b: u64, larger: bool) -> u64 {
        if self.is_nan(a) || self.is_nan(b) { self.nan() } else { self.extreme(a, b, larger) }
    }

    /// Clamps to [+0, 1]. A NaN gives +0.
    pub fn saturate(self, a: u64) -> u64 {
        if self.is_nan(a) || self.is_negative(a) { 0 } else { a.min(self.one()) }
    }

    fn soft(self, a: u64) -> Double {
        soft(self.value(a))
    }

    fn round_once(self, round: Round, compute: &dyn Fn(Round) -> StatusAnd<Double>) -> u64 {
        let direct = compute(round);
        if self == Self::F64 || !direct.status.contains(Status::INEXACT) {
            return self.round(native(direct.value), round);
        }
        let odd = compute(Round::TowardZero).value.to_bits() as u64 | 1;
        self.round(f64::from_bits(odd), round)
    }
}

/// The eight-bit formats, which only conversions use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float8 {
    E4M3,
    E5M2,
}

impl Float8 {
    pub fn value(self, bits: u8) -> f64 {
        match self {
            Self::E4M3 => widen(Float8E4M3FN::from_bits(bits.into())),
            Self::E5M2 => widen(Float8E5M2::from_bits(bits.into())),
        }
    }

    /// Rounds to nearest, going no further than the largest finite number.
    pub fn nearest_finite(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => 0x7f,
            Self::E4M3 => narrow::<Float8E4M3FN>(value.clamp(-448.0, 448.0), NEAREST),
            Self::E5M2 => narrow::<Float8E5M2>(value.clamp(-57344.0, 57344.0), NEAREST),
        }
    }
}

fn soft(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

fn native(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}

fn widen(value: impl FloatConvert<Double>) -> f64 {
    native(value.convert(&mut false).value)
}

fn narrow<T: Float>(value: f64, round: Round) -> u64
where
    Double: FloatConvert<T>,
{
    FloatConvert::<T>::convert_r(soft(value), round, &mut false).value.to_bits() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_fma_rounds_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b, c] = [(); 3].map(|()| u64::from(random.u16(..)));
            let [x, y, z] = [a, b, c].map(|bits| Half::from_bits(bits.into()));
            for round in [NEAREST, Round::TowardNegative, Round::TowardZero] {
                let expected = x.mul_add_r(y, z, round).value;
                let expected = if expected.is_nan() { 0x7e00 } else { expected.to_bits() as u64 };
                assert_eq!(Format::F16.fma(a, b, c, round), expected, "{a:#x} {b:#x} {c:#x}");
            }
        }
    }

    #[test]
    fn an_integer_just_above_a_tie_rounds_up() {
        assert_eq!(Format::BF16.of_unsigned((257 << 55) + 1, NEAREST), 0x5f01);
        assert_eq!(Format::BF16.of_unsigned(257 << 55, NEAREST), 0x5f00);
    }

    #[test]
    fn directed_roots_bracket_the_true_root() {
        let two = Format::F32.nearest(2.0);
        assert_eq!(Format::F32.sqrt(two, Round::TowardZero), 0x3fb5_04f3);
        assert_eq!(Format::F32.sqrt(two, Round::TowardPositive), 0x3fb5_04f4);
    }
}
