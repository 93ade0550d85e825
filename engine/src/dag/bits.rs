//! Integers of up to 128 bits, held zero-extended in a `u128`.

pub const fn low_mask(width: u32) -> u128 {
    if width >= 128 { u128::MAX } else { (1 << width) - 1 }
}

pub const fn sign_bit(width: u32) -> u128 {
    low_mask(width) ^ low_mask(width) >> 1
}

/// The signed value of the low `width` bits.
pub const fn sign_extend(bits: u128, width: u32) -> i128 {
    if width == 0 || width >= 128 {
        return bits as i128;
    }
    (bits << (128 - width)) as i128 >> (128 - width)
}
