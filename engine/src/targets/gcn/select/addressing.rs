//! Addresses, split into the parts that a memory instruction adds up by itself.

use std::ops::Range;

use smallvec::smallvec;

use super::vector_constant;
use crate::codegen::select::{Selected, Site};
use crate::codegen::{Context, require};
use crate::dag::{Flags, Opcode::*, Value};
use crate::patterns::contract::gcn::{Query, Reg};
use crate::targets::gcn::values::{I32, generation, immediate, known_halves};

const BUFFER_OFFSETS: Range<i64> = 0..1 << 12;
const LDS_OFFSETS: Range<i64> = 0..1 << 16;
const SCALAR_OFFSETS: Range<i64> = 0..1 << 20;

/// The offsets of global and scratch instructions.
fn signed_offsets(cx: &Context) -> Range<i64> {
    let bits = match generation(cx) {
        10 => 11,
        12.. => 23,
        _ => 12,
    };
    -1 << bits..1 << bits
}

fn base_and_offset(cx: &Context, address: Value) -> (Value, i64) {
    cx.as_base_offset(address).map_or((address, 0), |(base, offset)| (base, offset as i64))
}

/// A base and an offset within `range`, or the whole address and 0.
fn fold_if_within(cx: &Context, address: Value, range: Range<i64>) -> (Value, i64) {
    Some(base_and_offset(cx, address))
        .filter(|(_, offset)| range.contains(offset))
        .unwrap_or((address, 0))
}

/// What does not fit is added first. It is a round number, so neighbouring accesses share the sum.
fn fold_what_fits(cx: &mut Context, address: Value, range: Range<i64>) -> Option<Selected> {
    let (mut base, mut offset) = base_and_offset(cx, address);
    if !range.contains(&offset) {
        let folded = Some(offset % range.end).filter(|folded| range.contains(folded)).unwrap_or(0);
        base =
            if folded == 0 { address } else { cx.binary_imm(Add, base, (offset - folded).into()) };
        offset = folded;
    }
    Some(smallvec![base, immediate(cx, offset)])
}

pub fn flat(cx: &mut Context, site: Site) -> Option<Selected> {
    // The hardware picks the kind of memory by the base alone, so that must be in the same object.
    let flags = cx[site.value].flags;
    let stays_in_object = flags.contains(Flags::INBOUNDS) || cx.opcode(site.value) == Or;
    let range = match generation(cx) {
        _ if !stays_in_object => 0..1,
        8 => 0..1,
        // gfx1010 forgets the offset if the address turns out to be global.
        _ if cx.env.has(Query::hasFlatSegmentOffsetBug) => 0..1,
        12.. => signed_offsets(cx),
        _ => 0..signed_offsets(cx).end,
    };
    fold_what_fits(cx, site.value, range)
}

pub fn global(cx: &mut Context, site: Site) -> Option<Selected> {
    let range = signed_offsets(cx);
    fold_what_fits(cx, site.value, range)
}

pub fn global_with_scalar_base(cx: &mut Context, site: Site) -> Option<Selected> {
    let range = signed_offsets(cx);
    let (base, offset) = base_and_offset(cx, site.value);
    if !cx[base].divergent && (range.end..1 << 31).contains(&offset) {
        let folded = offset % range.end;
        return Some(smallvec![base, vector_constant(cx, offset - folded), immediate(cx, folded)]);
    }
    let (base, offset) = fold_if_within(cx, site.value, range);
    if let Some([x, y]) = cx.as_op(base, Add) {
        for (scalar, other) in [(x, y), (y, x)] {
            // gfx1250 reads the lanes' offset as signed.
            let is_signed = cx.env.has(Query::hasGFX1250Insts);
            if let Some([low, high]) = known_halves(cx, other)
                && !cx[scalar].divergent
                && cx.is_zero(high)
                && (!is_signed || cx.known_bits(low).is_non_negative())
            {
                return Some(smallvec![scalar, low, immediate(cx, offset)]);
            }
        }
    }
    require!(
        !cx[base].divergent,
        "{} [is uniform|is neither uniform nor a uniform base plus 32 bits]",
        base
    )?;
    require!(!cx.is_constant(base) && !cx.is_undef(base), "the base [is not|is] a constant")?;
    Some(smallvec![base, vector_constant(cx, 0), immediate(cx, offset)])
}

/// The hardware checks the base of a stack address alone, so that must not be negative.
fn stack_address(cx: &mut Context, address: Value, offsets: Range<i64>) -> (Value, i64) {
    let (base, offset) = fold_if_within(cx, address, offsets);
    // gfx8 checks it against the size of the stack too, which LLVM leaves to no promise of the IR.
    let stays_in_range = cx[address].flags.contains(Flags::NUW) && generation(cx) > 8;
    let is_safe = stays_in_range || cx.known_bits(base).is_non_negative();
    if is_safe { (base, offset) } else { (address, 0) }
}

/// A stack object stays an operand, for the frame pass to fill in.
fn or_stack_object(cx: &mut Context, base: Value) -> Value {
    let payload = cx[base].payload.clone();
    if cx.opcode(base) == FrameIndex { cx.leaf(TargetFrameIndex, I32, payload) } else { base }
}

pub fn scratch(cx: &mut Context, site: Site) -> Option<Selected> {
    let (base, offset) = stack_address(cx, site.value, 0..signed_offsets(cx).end);
    Some(smallvec![base, immediate(cx, offset)])
}

pub fn scratch_with_scalar_base(cx: &mut Context, site: Site) -> Option<Selected> {
    cx.require_uniform(site.value)?;
    let parts = scratch(cx, site)?;
    Some(smallvec![or_stack_object(cx, parts[0]), parts[1]])
}

pub fn stack_buffer(cx: &mut Context, site: Site) -> Option<Selected> {
    let (base, offset) = stack_address(cx, site.value, BUFFER_OFFSETS);
    let descriptor = cx.env.register(Reg::PRIVATE_RSRC_REG);
    let descriptor = cx.register(descriptor, I32.vector(4));
    Some(smallvec![or_stack_object(cx, base), descriptor, immediate(cx, 0), immediate(cx, offset)])
}

pub fn wave_offset(cx: &mut Context, site: Site) -> Option<Selected> {
    if generation(cx) < 12 || !cx.is_zero(site.value) {
        return Some(smallvec![site.value]);
    }
    let null = cx.env.register(Reg::SGPR_NULL);
    Some(smallvec![cx.register(null, I32)])
}

pub fn scalar(cx: &mut Context, site: Site) -> Option<Selected> {
    let (base, offset) = fold_if_within(cx, site.value, SCALAR_OFFSETS);
    Some(smallvec![base, immediate(cx, offset)])
}

/// A constant address goes wholly in the offset, so that such accesses share one zero register.
fn lds_address(cx: &mut Context, address: Value, fits: impl Fn(i64) -> bool) -> (Value, i64) {
    match cx.as_int(address).map(|constant| constant as i64) {
        Some(constant) if fits(constant) => (vector_constant(cx, 0), constant),
        _ => Some(base_and_offset(cx, address))
            .filter(|&(_, offset)| fits(offset))
            .unwrap_or((address, 0)),
    }
}

pub fn lds(cx: &mut Context, site: Site) -> Option<Selected> {
    let (base, offset) = lds_address(cx, site.value, |offset| LDS_OFFSETS.contains(&offset));
    Some(smallvec![base, immediate(cx, offset)])
}

/// Two neighbouring elements of `SIZE` bytes, each with an offset of eight bits.
pub fn lds_pair<const SIZE: i64>(cx: &mut Context, site: Site) -> Option<Selected> {
    let fits = |offset: i64| offset % SIZE == 0 && (0..255).contains(&(offset / SIZE));
    let (base, offset) = lds_address(cx, site.value, fits);
    Some(smallvec![base, immediate(cx, offset / SIZE), immediate(cx, offset / SIZE + 1)])
}
