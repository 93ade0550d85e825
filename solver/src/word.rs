//! Integers of 128 bits that may be unknown.

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use crate::Term;
use crate::float::Format;

/// The operations that all others are made of. They wrap at 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Unsigned. Dividing by zero gives all ones.
    Quotient,
    /// Unsigned. Dividing by zero leaves the dividend.
    Remainder,
    And,
    Or,
    Xor,
    /// The amount is unsigned, and may be of any size.
    ShiftLeft,
    /// Fills with the sign.
    ShiftRight,
    Equal,
    /// Signed.
    Less,
}

impl Binary {
    #[inline(always)]
    pub const fn evaluate(self, a: i128, b: i128) -> i128 {
        let is_long_shift = b as u128 > 127;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Quotient if b == 0 => -1,
            Self::Quotient => (a as u128 / b as u128) as i128,
            Self::Remainder if b == 0 => a,
            Self::Remainder => (a as u128 % b as u128) as i128,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft if is_long_shift => 0,
            Self::ShiftLeft => a << b,
            Self::ShiftRight if is_long_shift => a >> 127,
            Self::ShiftRight => a >> b,
            Self::Equal => (a == b) as i128,
            Self::Less => (a < b) as i128,
        }
    }
}

#[inline(always)]
pub(crate) const fn mask(bits: u32) -> i128 {
    if bits >= 128 { -1 } else { !(-1 << bits) }
}

/// A function that the solver takes as a whole: equal operands give equal results.
#[derive(Clone, Debug)]
pub struct Function {
    /// Two functions are the same if their names are.
    pub name: String,
    /// The result is unsigned, and has so many bits.
    pub bits: u32,
    /// Whether the first two operands may change places.
    pub commutes: bool,
    /// The same operation in SMT-LIB, such as `fp.add RNE`, on floats of this format.
    pub smt: Option<(String, Format)>,
}

impl Function {
    pub fn new(name: String, bits: u32) -> Self {
        Self { name, bits, commutes: false, smt: None }
    }
}

/// A signed integer of 128 bits. A narrower value is a word without its high bits, and a
/// condition is a word that is 0 or 1.
///
/// `==` tells whether two words are written alike. [`equals`](Word::equals) compares their values.
pub trait Word:
    Copy
    + Debug
    + PartialEq
    + Send
    + Sync
    + 'static
    + From<i128>
    + Not<Output = Self>
    + Neg<Output = Self>
    + Add<Self, Output = Self>
    + Sub<Self, Output = Self>
    + Mul<Self, Output = Self>
    + BitAnd<Self, Output = Self>
    + BitOr<Self, Output = Self>
    + BitXor<Self, Output = Self>
    + Shl<Self, Output = Self>
    + Shr<Self, Output = Self>
    + Add<i128, Output = Self>
    + Sub<i128, Output = Self>
    + Mul<i128, Output = Self>
    + BitAnd<i128, Output = Self>
    + BitOr<i128, Output = Self>
    + BitXor<i128, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn binary(operation: Binary, a: Self, b: Self) -> Self;

    /// An order of formulas, not of values. If a symmetric operation takes its operands in this order,
    /// it gives one formula for both.
    fn goes_before(self, _other: Self) -> bool {
        false
    }

    /// `then` unless this is zero.
    fn select(self, then: Self, otherwise: Self) -> Self;

    /// The value, if it is plain to see.
    fn known(self) -> Option<i128>;

    /// The term, if the value is not plain to see.
    fn unknown(self) -> Option<Term>;

    /// Whether this is other than zero. If it may be either, [`crate::explore`] tries both.
    fn decide(self) -> bool;

    /// The low `bits` bits. If they are unknown, [`crate::explore`] tries each value.
    fn settle(self, bits: u32) -> u128;

    /// A function that can be computed, but that the solver does not look into.
    fn opaque<const N: usize>(
        function: impl FnOnce() -> Function,
        operands: [Self; N],
        compute: impl Fn([i128; N]) -> i128 + 'static,
    ) -> Self;

    /// `definition`, which depends only on `operands`. The solver looks into it only if it must.
    fn named<const N: usize>(
        function: impl FnOnce() -> Function,
        operands: [Self; N],
        definition: Self,
    ) -> Self;

    #[inline(always)]
    fn of(value: impl Into<i128>) -> Self {
        Self::from(value.into())
    }

    #[inline(always)]
    fn of_bits(bits: u128) -> Self {
        Self::from(bits as i128)
    }

    /// So many ones.
    #[inline(always)]
    fn ones(count: Self) -> Self {
        !(Self::from(-1) << count)
    }

    /// The low `bits` bits as an unsigned number.
    #[inline(always)]
    fn low(self, bits: u32) -> Self {
        self & mask(bits)
    }

    /// The low `bits` bits as a signed number.
    #[inline(always)]
    fn signed(self, bits: u32) -> Self {
        self << (128 - bits) >> (128 - bits)
    }

    #[inline(always)]
    fn number(self, bits: u32, is_signed: bool) -> Self {
        if is_signed { self.signed(bits) } else { self.low(bits) }
    }

    /// As [`number`](Word::number), where the width too is a word. No bits give zero.
    fn number_of_width(self, width: Self, is_signed: bool) -> Self {
        let field = Self::ones(width);
        if !is_signed {
            return self & field;
        }
        let sign = self & field & !(field >> 1);
        sign.select(self | !field, self & field)
    }

    #[inline(always)]
    fn field(self, start: u32, bits: u32) -> Self {
        (self >> start).low(bits)
    }

    #[inline(always)]
    fn bit(self, position: u32) -> Self {
        self.field(position, 1)
    }

    /// Joins fields of `bits` bits each, the lowest first.
    fn join(fields: impl IntoIterator<Item = Self>, bits: u32) -> Self {
        let placed = (0u32..).zip(fields).map(|(index, field)| field.low(bits) << (index * bits));
        placed.fold(Self::from(0), |whole, field| whole | field)
    }

    fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::from(0), |sum, term| sum + term)
    }

    fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::from(0), |any, condition| any | condition)
    }

    #[inline(always)]
    fn equals(self, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Equal, self, other.into())
    }

    #[inline(always)]
    fn differs(self, other: impl Into<Self>) -> Self {
        self.equals(other) ^ 1
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        self.equals(Self::from(0))
    }

    #[inline(always)]
    fn less(self, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Less, self, other.into())
    }

    #[inline(always)]
    fn at_least(self, other: impl Into<Self>) -> Self {
        self.less(other) ^ 1
    }

    /// A word that [`less`](Word::less) orders as numbers of this width and signedness are.
    #[inline(always)]
    fn rank(self, bits: u32, is_signed: bool) -> Self {
        if bits == 128 && !is_signed { self ^ i128::MIN } else { self.number(bits, is_signed) }
    }

    #[inline(always)]
    fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.less(self).select(other, self)
    }

    #[inline(always)]
    fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.less(other).select(other, self)
    }

    fn abs(self) -> Self {
        self.bit(127).select(-self, self)
    }

    /// The nearest number that fits in `bits` bits, which are fewer than 128.
    fn saturate(self, bits: u32, is_signed: bool) -> Self {
        let highest = mask(bits - u32::from(is_signed));
        self.min(highest).max(if is_signed { !highest } else { 0 })
    }

    /// Shifts the low `bits` bits right, filling with zeros.
    fn shift_in_zeros(self, amount: Self, bits: u32) -> Self {
        match bits {
            128 => self >> amount & Self::ones(Self::from(128) - amount),
            _ => self.low(bits) >> amount,
        }
    }

    /// The quotient, rounded toward zero, and the remainder of two numbers of `bits` bits.
    fn divide(self, divisor: Self, bits: u32, is_signed: bool) -> (Self, Self) {
        let operands = [self, divisor];
        let signs = operands.map(|x| if is_signed { x.bit(bits - 1) } else { Self::from(0) });
        let [a, b] =
            [0, 1].map(|side| signs[side].select(-operands[side], operands[side]).low(bits));
        let [quotient, remainder] = [Binary::Quotient, Binary::Remainder].map(|operation| {
            let result = Self::binary(operation, a, b).low(bits);
            match b.known() {
                Some(divisor) if divisor.count_ones() == 1 => result,
                _ => Self::named(
                    || Function::new(format!("{operation:?}{bits}"), bits),
                    [a, b],
                    result,
                ),
            }
        });
        ((signs[0] ^ signs[1]).select(-quotient, quotient), signs[0].select(-remainder, remainder))
    }

    /// Whether the sum, difference or product of two numbers of `bits` bits needs more.
    fn overflows(self, operation: Binary, other: Self, bits: u32, is_signed: bool) -> Self {
        let [a, b] = [self, other].map(|x| x.number(bits, is_signed));
        let exact = Self::binary(operation, a, b);
        let result = exact.number(bits, is_signed);
        match (operation, is_signed) {
            (Binary::Mul, _) if bits > 64 => {
                let wraps_back = Self::of(is_signed) & a.equals(-1) & b.equals(!mask(bits - 1));
                a.differs(0)
                    & (result.divide(a, bits, is_signed).0.low(bits).differs(b.low(bits))
                        | wraps_back)
            }
            _ if bits < 128 => exact.differs(result),
            (Binary::Add, true) => ((a ^ exact) & (b ^ exact)).bit(127),
            (_, true) => ((a ^ b) & (a ^ exact)).bit(127),
            (Binary::Add, false) => exact.rank(128, false).less(a.rank(128, false)),
            (_, false) => a.rank(128, false).less(b.rank(128, false)),
        }
    }

    /// The sum or difference of two numbers of `bits` bits, stopping at their limits.
    fn saturating(self, operation: Binary, other: Self, bits: u32, is_signed: bool) -> Self {
        let limit = match is_signed {
            true => self.bit(bits - 1).signed(1) ^ mask(bits - 1),
            false => -Self::of(operation == Binary::Add),
        };
        self.overflows(operation, other, bits, is_signed)
            .select(limit, Self::binary(operation, self, other))
    }

    /// Shifts two joined words of `bits` bits, and keeps the half that is shifted toward.
    fn funnel(self, low: Self, amount: Self, bits: u32, goes_left: bool) -> Self {
        let amount = Self::binary(Binary::Remainder, amount, Self::of(bits));
        let up = if goes_left { amount } else { Self::of(bits) - amount };
        let down = if goes_left { Self::of(bits) - amount } else { amount };
        self << up | low.shift_in_zeros(down, bits)
    }

    fn count_ones(self, bits: u32) -> Self {
        Self::sum((0..bits).map(|position| self.bit(position)))
    }

    /// How many of the low `bits` bits are left without the zeros that lead them.
    fn length(self, bits: u32) -> Self {
        (0..bits).fold(Self::from(0), |length, at| self.bit(at).select(Self::of(at + 1), length))
    }

    fn leading_zeros(self, bits: u32) -> Self {
        Self::of(bits) - self.length(bits)
    }

    fn trailing_zeros(self, bits: u32) -> Self {
        (0..bits).rev().fold(Self::of(bits), |count, at| self.bit(at).select(Self::of(at), count))
    }

    /// Reverses the order of the fields of `size` bits within the low `bits` bits.
    fn reverse(self, size: u32, bits: u32) -> Self {
        Self::join((0..bits / size).rev().map(|index| self >> (index * size)), size)
    }
}

/// Implements Rust's operators by [`Word::binary`].
macro_rules! operators {
    ($word:ty) => {
        operators!($word, i128: Add add Add, Sub sub Sub, Mul mul Mul);
        operators!($word, i128: BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
        operators!($word, u32: Shl shl ShiftLeft, Shr shr ShiftRight);

        impl std::ops::Not for $word {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self::binary(Binary::Xor, self, Self::from(-1))
            }
        }

        impl std::ops::Neg for $word {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::binary(Binary::Sub, Self::from(0), self)
            }
        }
    };
    ($word:ty, $plain:ty: $($operator:ident $method:ident $operation:ident),*) => {$(
        impl std::ops::$operator for $word {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::binary(Binary::$operation, self, other)
            }
        }

        impl std::ops::$operator<$plain> for $word {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $plain) -> Self {
                Self::binary(Binary::$operation, self, Self::of(other))
            }
        }
    )*};
}
pub(crate) use operators;

/// A word that is a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Known(pub i128);

operators!(Known);

impl Known {
    #[inline(always)]
    pub fn bits(self) -> u128 {
        self.0 as u128
    }
}

impl From<i128> for Known {
    #[inline(always)]
    fn from(value: i128) -> Self {
        Self(value)
    }
}

impl Word for Known {
    #[inline(always)]
    fn binary(operation: Binary, a: Self, b: Self) -> Self {
        Self(operation.evaluate(a.0, b.0))
    }

    #[inline(always)]
    fn select(self, then: Self, otherwise: Self) -> Self {
        if self.0 != 0 { then } else { otherwise }
    }

    #[inline(always)]
    fn known(self) -> Option<i128> {
        Some(self.0)
    }

    #[inline(always)]
    fn unknown(self) -> Option<Term> {
        None
    }

    #[inline(always)]
    fn decide(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    fn settle(self, bits: u32) -> u128 {
        self.low(bits).bits()
    }

    #[inline(always)]
    fn opaque<const N: usize>(
        _: impl FnOnce() -> Function,
        operands: [Self; N],
        compute: impl Fn([i128; N]) -> i128 + 'static,
    ) -> Self {
        Self(compute(operands.map(|operand| operand.0)))
    }

    #[inline(always)]
    fn named<const N: usize>(_: impl FnOnce() -> Function, _: [Self; N], definition: Self) -> Self {
        definition
    }

    fn length(self, bits: u32) -> Self {
        Self::of(128 - self.low(bits).0.leading_zeros())
    }
}
