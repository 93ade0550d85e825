//! Integers of any width up to 128 bits, kept in the low bits of a wider one.

use isel_solver::Word;

pub(crate) const fn mask(bits: u32) -> u128 {
    if bits >= 128 { u128::MAX } else { (1 << bits) - 1 }
}

pub(crate) const fn signed(value: u128, bits: u32) -> i128 {
    ((value << (128 - bits)) as i128) >> (128 - bits)
}

/// The sum of products of the `bits`-wide fields in two 32-bit words.
pub(crate) fn dot_product<W: Word>(words: [W; 2], bits: u32, is_signed: [bool; 2]) -> W {
    let field =
        |side: usize, index: u32| (words[side] >> (index * bits)).number(bits, is_signed[side]);
    W::sum((0..32 / bits).map(|index| field(0, index) * field(1, index)))
}

/// The three-input boolean function with truth table `table`, where `a` is the highest index bit.
pub(crate) fn truth_table<W: Word>(table: W, a: W, b: W, c: W) -> W {
    let literal = |value: W, wanted: u32| if wanted != 0 { value } else { !value };
    let row = |row: u32| literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1);
    W::any((0..8).map(|index| table.bit(index).select(row(index), W::of(0))))
}

/// The positions of the set bits, lowest first.
pub(crate) fn ones(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        position
    })
}

/// The part of `value` that falls `distance` bits higher, or lower if that is negative.
fn moved<W: Word>(value: W, distance: isize) -> W {
    if distance >= 0 { value << distance as u32 } else { value >> distance.unsigned_abs() as u32 }
}

/// Reads `bits` bits that start at bit `offset` of little-endian `bytes`. Missing bytes are zero.
pub(crate) fn extract<W: Word>(bytes: &[W], offset: usize, bits: u32) -> W {
    let touched = offset / 8..(offset + bits as usize).div_ceil(8).min(bytes.len());
    W::any(touched.map(|index| moved(bytes[index], 8 * index as isize - offset as isize))).low(bits)
}

/// The inverse of [`extract`], into bytes that are still zero there.
pub(crate) fn deposit<W: Word>(bytes: &mut [W], offset: usize, bits: u32, value: W) {
    let end = (offset + bits as usize).div_ceil(8);
    for (index, byte) in bytes.iter_mut().enumerate().take(end).skip(offset / 8) {
        *byte = *byte | moved(value.low(bits), offset as isize - 8 * index as isize).low(8);
    }
}

/// The low `count` bytes of a value, lowest first.
pub(crate) fn bytes_of<W: Word>(value: W, count: usize) -> Vec<W> {
    (0..count as u32).map(|index| value.field(8 * index, 8)).collect()
}
