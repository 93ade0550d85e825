//! The multipliers that replace division by a constant (Granlund and Montgomery, 1994).
//!
//! For a divisor d, take m = ceil(2^p / d), which is too large by e / d with e = m * d - 2^p. Then
//! floor(x * m / 2^p) is floor(x / d) as long as x * e < 2^p for the largest x that leaves the
//! remainder d - 1. The smallest such p gives the smallest multiplier.

use num_bigint::BigUint;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Magic {
    /// The low `bits` of the multiplier.
    pub multiplier: u128,
    /// Whether the multiplier has one more bit, which is set.
    pub overflows: bool,
    /// What is shifted off the high half of the product.
    pub shift: u32,
}

/// For dividing numbers up to `largest` by `divisor`, with products of twice `bits`.
pub(super) fn magic(divisor: u128, largest: u128, bits: u32) -> Magic {
    let worst = BigUint::from(largest - (largest % divisor + 1) % divisor);
    let divisor = BigUint::from(divisor);
    let candidates = (0..).map(|shift| (shift, BigUint::from(1u8) << (bits + shift)));
    let mut found = candidates.filter_map(|(shift, scale)| {
        let multiplier = (&scale + &divisor - 1u8) / &divisor;
        (&worst * (&multiplier * &divisor - &scale) < scale).then_some((shift, multiplier))
    });
    let (shift, mut multiplier) = found.next().expect("a shift of log2(divisor) always suffices");
    let overflows = multiplier.bit(bits.into());
    multiplier.set_bit(bits.into(), false);
    Magic { multiplier: multiplier.try_into().unwrap_or_default(), overflows, shift }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_divides_correctly() {
        for divisor in 2..=255 {
            let Magic { multiplier, overflows, shift } = magic(divisor, 255, 8);
            let multiplier = multiplier + (u128::from(overflows) << 8);
            assert!((0..=255).all(|x| (x * multiplier) >> (8 + shift) == x / divisor), "{divisor}");
        }
    }

    #[test]
    fn seven_needs_a_33_bit_multiplier() {
        let expected = Magic { multiplier: 0x2492_4925, overflows: true, shift: 3 };
        assert_eq!(magic(7, u32::MAX.into(), 32), expected);
    }
}
