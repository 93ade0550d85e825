//! Shifts and masks that amount to one `bfe`. Each gives the value, the first bit and the length.

use smallvec::smallvec;

use crate::codegen::select::{Selected, Site};
use crate::codegen::{Context, first_of, require};
use crate::dag::Opcode::{And, Shl, Sra, Srl};
use crate::dag::{Opcode, Value, ValueType, low_mask};

pub fn unsigned_field(cx: &mut Context, site: Site) -> Option<Selected> {
    let value = site.value;
    let shapes = [mask_of_shift, shift_of_mask, |cx: &Context, value| two_shifts(cx, value, Srl)];
    let found = first_of(shapes, |shape| shape(cx, value))?;
    Some(operands(cx, found))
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
    let length = mask.count_ones();
    require!(length > 0 && mask == low_mask(length), "the mask [is|is not] one run of low bits")?;
    Some(length)
}

/// `(x >> start) & 0b111`
fn mask_of_shift(cx: &Context, value: Value) -> Option<Field> {
    let (shifted, mask) = cx.require_op_imm(value, And)?;
    let (source, start) = cx.require_shift(shifted, cx.require_one_of(shifted, &[Srl, Sra])?)?;
    let length = mask_length(mask)?;
    require!(start + length <= 32, "the field [lies|does not lie] in the low word of {}", source)?;
    Some((source, start, length))
}

/// `(x & 0b11100) >> start`
fn shift_of_mask(cx: &Context, value: Value) -> Option<Field> {
    let (masked, start) = cx.require_shift(value, Srl)?;
    let (source, mask) = cx.require_op_imm(masked, And)?;
    Some((source, start, mask_length(mask >> start)?))
}

/// `(x << up) >> down`
fn two_shifts(cx: &Context, value: Value, shift: Opcode) -> Option<Field> {
    let (raised, down) = cx.require_shift(value, shift)?;
    let (source, up) = cx.require_shift(raised, Shl)?;
    require!(up <= down, "{} shifts up by {} and down by {}", value, up, down)?;
    Some((source, down - up, value.ty.bits() - down))
}
