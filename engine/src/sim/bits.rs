//! Integers of any width up to 128 bits, kept in the low bits of a wider one.

pub(crate) const fn mask(bits: u32) -> u128 {
    if bits >= 128 { u128::MAX } else { (1 << bits) - 1 }
}

pub(crate) const fn signed(value: u128, bits: u32) -> i128 {
    ((value << (128 - bits)) as i128) >> (128 - bits)
}

/// The number that the low `bits` bits of `value` stand for.
pub(crate) const fn number(value: u64, bits: u32, is_signed: bool) -> i128 {
    if is_signed { signed(value as u128, bits) } else { (value as u128 & mask(bits)) as i128 }
}

/// The nearest number that fits in `bits` bits, which are at most 64.
pub(crate) fn saturate(value: i128, bits: u32, is_signed: bool) -> i128 {
    let high = mask(bits - u32::from(is_signed)) as i128;
    value.clamp(if is_signed { -high - 1 } else { 0 }, high)
}

/// The sum of products of the `bits`-wide fields in two 32-bit words.
pub(crate) fn dot_product(words: [u64; 2], bits: u32, is_signed: [bool; 2]) -> i128 {
    let field = |side: usize, index| number(words[side] >> (index * bits), bits, is_signed[side]);
    (0..32 / bits).map(|index| field(0, index) * field(1, index)).sum()
}

/// The three-input boolean function with truth table `table`, where `a` is the highest index bit.
pub(crate) fn truth_table(table: u64, a: u64, b: u64, c: u64) -> u64 {
    let literal = |value: u64, wanted: u64| if wanted != 0 { value } else { !value };
    (0..8)
        .filter(|row| table >> row & 1 != 0)
        .fold(0, |sum, row| sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
}

/// The positions of the set bits, lowest first.
pub(crate) fn ones(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        position
    })
}

/// Reads `bits` bits that start at bit `offset` of little-endian `bytes`. Missing bytes are zero.
pub(crate) fn extract(bytes: &[u8], offset: usize, bits: u32) -> u128 {
    let byte = |index: usize| u128::from(bytes.get(index).copied().unwrap_or(0));
    if offset.is_multiple_of(8) {
        let whole = (0..bits.div_ceil(8) as usize).map(|i| byte(offset / 8 + i) << (8 * i));
        return whole.sum::<u128>() & mask(bits);
    }
    (0..bits as usize).map(|i| (byte((offset + i) / 8) >> ((offset + i) % 8) & 1) << i).sum()
}

/// The inverse of [`extract`], into bytes that are still zero there.
pub(crate) fn deposit(bytes: &mut [u8], offset: usize, bits: u32, value: u128) {
    let value = value & mask(bits);
    if offset.is_multiple_of(8) {
        let size = bits.div_ceil(8) as usize;
        bytes[offset / 8..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        return;
    }
    for i in 0..bits as usize {
        bytes[(offset + i) / 8] |= ((value >> i & 1) as u8) << ((offset + i) % 8);
    }
}
