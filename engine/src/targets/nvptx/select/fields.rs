//! Shifts and masks that amount to one `bfe`. Each gives the value, the first bit and the length.

use smallvec::smallvec;

use crate::codegen::Context;
use crate::codegen::select::{Selected, Site};
use crate::dag::Opcode::{And, Shl, Sra, Srl};
use crate::dag::{Opcode, Value, ValueType, low_mask};

pub fn unsigned_field(cx: &mut Context, site: Site) -> Option<Selected> {
    let value = site.value;
    let found =
        mask_of_shift(cx, value).or(shift_of_mask(cx, value)).or(two_shifts(cx, value, Srl));
    Some(operands(cx, found?))
}

pub fn signed_field(cx: &mut Context, site: Site) -> Option<Selected> {
    let found = two_shifts(cx, site.value, Sra)?;
    Some(operands(cx, found))
}

type Field = (Value, u32, u32);

fn operands(cx: &mut Context, (source, start, length): Field) -> Selected {
    let [start, length] =
        [start, length].map(|number| cx.target_constant(number.into(), ValueType::I32));
    smallvec![source, start, length]
}

/// The length of a mask that starts at bit 0.
fn mask_length(mask: u128) -> Option<u32> {
    Some(mask.count_ones()).filter(|&length| length > 0 && mask == low_mask(length))
}

/// `(x >> start) & 0b111`
fn mask_of_shift(cx: &Context, value: Value) -> Option<Field> {
    let (shifted, mask) = cx.as_op_imm(value, And)?;
    let (source, start) = cx.as_shift(shifted, Srl).or(cx.as_shift(shifted, Sra))?;
    let length = mask_length(mask).filter(|length| start + length <= value.ty.bits())?;
    Some((source, start, length))
}

/// `(x & 0b11100) >> start`
fn shift_of_mask(cx: &Context, value: Value) -> Option<Field> {
    let (masked, start) = cx.as_shift(value, Srl)?;
    let (source, mask) = cx.as_op_imm(masked, And)?;
    Some((source, start, mask_length(mask >> start)?))
}

/// `(x << up) >> down`
fn two_shifts(cx: &Context, value: Value, shift: Opcode) -> Option<Field> {
    let (raised, down) = cx.as_shift(value, shift)?;
    let (source, up) = cx.as_shift(raised, Shl)?;
    Some((source, down.checked_sub(up)?, value.ty.bits() - down))
}
