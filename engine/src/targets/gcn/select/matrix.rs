//! The operands of matrix instructions. Legalization has cut a matrix into registers, so a modifier
//! applies only if every one of those has it.

use smallvec::smallvec;

use super::modifiers::{ABS, NEG, NEG_HI, OP_SEL_1};
use crate::codegen::Context;
use crate::codegen::select::{Selected, Site};
use crate::dag::{Opcode, Opcode::*, Value, low_mask};
use crate::targets::gcn::values::{I32, from_words, immediate, is_inline_constant};

fn registers(cx: &Context, matrix: Value) -> Option<Vec<Value>> {
    let tuple = &cx[cx.through_bitcasts(matrix)];
    let is_tuple = tuple.opcode == BuildVector && tuple.ty().element_bits() == 32;
    is_tuple.then(|| tuple.operands.iter().map(|&register| cx.through_bitcasts(register)).collect())
}

/// The matrix before `opcode` was applied to all its elements.
fn without(cx: &mut Context, matrix: Value, opcode: Opcode) -> Option<Value> {
    let element = matrix.ty.element();
    let strip = |cx: &mut Context, register: Value| {
        let under = |cx: &Context, value: Value| {
            let [inner] = cx.as_op(cx.through_bitcasts(value), opcode)?;
            (inner.ty.element() == element).then_some(inner)
        };
        // With packed f32 instructions, a register may be half of a negated pair.
        if let Some((pair, index)) = cx.as_lane(register) {
            let pair = under(cx, pair).filter(|inner| inner.ty == pair.ty)?;
            return Some(cx.lane(pair, index));
        }
        under(cx, register).or_else(|| {
            let [low, high] = cx.as_op(register, BuildVector)?;
            let lanes = [under(cx, low)?, under(cx, high)?];
            Some(cx.build_vector(element.vector(2), &lanes))
        })
    };
    let words = registers(cx, matrix)?.into_iter().map(|register| {
        let bare = strip(cx, register)?;
        Some(cx.bitcast(bare, I32))
    });
    let words: Vec<Value> = words.collect::<Option<_>>()?;
    Some(from_words(cx, &words, matrix.ty))
}

pub fn negated(cx: &mut Context, site: Site) -> Option<Selected> {
    let (matrix, modifiers) =
        without(cx, site.value, FNeg).map_or((site.value, 0), |bare| (bare, NEG | NEG_HI));
    Some(smallvec![matrix, immediate(cx, OP_SEL_1 | modifiers)])
}

pub fn negated_magnitude(cx: &mut Context, site: Site) -> Option<Selected> {
    let (mut matrix, mut modifiers) = (site.value, OP_SEL_1);
    for (opcode, bit) in [(FNeg, NEG), (FAbs, ABS)] {
        if let Some(bare) = without(cx, matrix, opcode) {
            (matrix, modifiers) = (bare, modifiers | bit);
        }
    }
    Some(smallvec![matrix, immediate(cx, modifiers)])
}

pub fn splat_constant(cx: &mut Context, site: Site) -> Option<Selected> {
    let (registers, element) = (registers(cx, site.value)?, site.value.ty.element());
    let first =
        Some(registers[0]).filter(|first| registers.iter().all(|register| register == first))?;
    let mut bits = cx.as_bits_constant(first)?;
    if element.bits() < first.ty.element_bits() {
        bits = (bits >> 16 == bits & 0xffff).then_some(bits & 0xffff)?;
    }
    is_inline_constant(bits, element).then(|| smallvec![cx.target_constant(bits as i128, element)])
}

/// An index of `BITS` bits that is one of the parts of a register, with the number of that part.
pub fn index<const BITS: u32>(cx: &mut Context, site: Site) -> Option<Selected> {
    let mut value = site.value;
    // None of these changes the bits that the instruction reads.
    let keeps_index = |value: Value| match cx.opcode(value) {
        AnyExtend | Truncate => cx[value][0].ty.bits() <= 32,
        opcode => opcode == And && cx.as_uint(cx[value][1]) == Some(low_mask(BITS)),
    };
    while keeps_index(value) {
        value = cx[value][0];
    }
    let part = cx
        .as_shift(value, Srl)
        .filter(|(_, amount)| value.ty == I32 && amount.is_multiple_of(BITS));
    let (register, position) = part.unwrap_or((value, 0));
    Some(smallvec![register, immediate(cx, (position / BITS).into())])
}
