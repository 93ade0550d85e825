//! A kernel's arguments lie in constant memory, and scalar loads fetch them.

use std::ops::Range;

use super::runs::wide_loads;
use super::{Runtime, leaves, numbers, read_input};
use crate::codegen::{Arguments, Context, Environment};
use crate::dag::{AccessFlags, MemoryAccess, Opcode, Value, ValueType};
use crate::ir;
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::{Input, needs_queue};
use crate::targets::gcn::space;
use crate::targets::gcn::values::{from_words, state, words, words_type};

const SEGMENT_ALIGNMENT: u32 = 16;

/// Where an argument lies in the kernel argument segment, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentSlot {
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct KernelArguments {
    /// One for each parameter.
    pub slots: Vec<ArgumentSlot>,
    /// Where the hidden arguments start, and how many bytes they take; maybe none.
    pub implicit_offset: u32,
    pub implicit_size: u32,
    pub segment_size: u32,
    pub segment_align: u32,
}

impl KernelArguments {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let (layout, runtime) = (&env.module.layout, Runtime::of(env));
        let start = runtime.argument_header();
        // Far beyond any real segment, and small enough that sums of offsets cannot overflow.
        let limited = |bytes: u64| bytes.min(1 << 28) as u32;
        let mut end = 0u32;
        let mut place = |parameter: &ir::Param| {
            let in_memory = parameter.attributes.ty("byref");
            let ty = in_memory.unwrap_or(&parameter.ty);
            let stated = in_memory.and(parameter.attributes.int("align"));
            let align = limited(stated.unwrap_or(layout.align(ty)).max(1));
            let (offset, size) = (end.next_multiple_of(align), limited(layout.alloc_size(ty)));
            end = limited((offset + size).into());
            ArgumentSlot { offset: start + offset, size, align }
        };
        let slots: Vec<ArgumentSlot> = function.params.iter().map(&mut place).collect();

        let (usual_size, implicit_align) = runtime.hidden_arguments();
        let implicit_size = match numbers(&function.attributes, "amdgpu-implicitarg-num-bytes")[..]
        {
            _ if runtime.hides_queue_in_arguments() && needs_queue(env, function) => usual_size,
            _ if function.attributes.has("amdgpu-no-implicitarg-ptr") => 0,
            [size] if runtime != Runtime::Mesa => limited(size.into()),
            _ => usual_size,
        };
        let implicit_offset = start + end.next_multiple_of(implicit_align);
        let (used, least_align) = match implicit_size {
            0 => (start + end, 4),
            _ => (implicit_offset + implicit_size, implicit_align),
        };
        Self {
            segment_size: used.next_multiple_of(4),
            segment_align: slots.iter().map(|slot| slot.align).fold(least_align, u32::max),
            slots,
            implicit_offset,
            implicit_size,
        }
    }
}

pub fn lower_arguments(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let (function, slots) = (cx.function, state(cx).arguments.slots.clone());
    let wide = wide_loads(&cx.env, function, &slots);
    let mut values = Vec::new();
    for (parameter, slot) in function.params.iter().zip(slots) {
        let segment =
            read_input(cx, Input::KernargPointer).expect("a kernel with arguments asks for them");
        let types = leaves(cx, &parameter.ty)?;
        values.push(if parameter.attributes.has("byref") {
            let address = cx.offset(segment, slot.offset);
            vec![cx.anyext_or_trunc(address, types[0])]
        } else {
            let offsets = cx
                .env
                .module
                .layout
                .leaves(&parameter.ty)
                .into_iter()
                .map(|(_, offset)| offset as u32);
            types
                .into_iter()
                .zip(offsets)
                .map(|(ty, offset)| load(cx, segment, &wide, slot.offset + offset, ty))
                .collect()
        });
    }
    Ok(Arguments { chain: cx.entry(), values })
}

/// A scalar load reads whole, aligned words, so a smaller argument is cut out of those around it.
fn load(
    cx: &mut Context,
    segment: Value,
    wide: &[Range<u32>],
    offset: u32,
    ty: ValueType,
) -> Value {
    let (start, skipped) = (offset & !3, 8 * (offset & 3));
    let count = (skipped + ty.bits()).div_ceil(32);
    let is_exact = skipped == 0 && ty.bits() == 32 * count && cx.env.is_type_legal(ty);
    let loaded = if is_exact { ty } else { words_type(count) };
    let words = match cut_from(cx, segment, wide, start..start + 4 * count) {
        Some(words) => from_words(cx, &words, loaded),
        None => load_at(cx, segment, start, loaded),
    };
    if ty.bits() == 32 * count {
        return cx.bitcast(words, ty);
    }
    if ty.is_vector() && skipped == 0 && matches!(ty.element_bits(), 8 | 16) {
        let padded = cx.bitcast(words, ty.vector(32 * count / ty.element_bits()));
        let lanes = cx.lanes(padded);
        return cx.build_vector(ty, &lanes[..ty.lanes() as usize]);
    }
    let bits = cx.as_bits(words);
    let lowered = cx.srl(bits, skipped);
    let bits = cx.node(Opcode::Truncate, ValueType::int(ty.bits()), &[lowered]);
    cx.bitcast(bits, ty)
}

fn load_at(cx: &mut Context, segment: Value, start: u32, ty: ValueType) -> Value {
    let whole = MemoryAccess::new(ty, space::CONSTANT, SEGMENT_ALIGNMENT);
    let access = MemoryAccess { flags: AccessFlags::INVARIANT, ..whole.part(start, ty) };
    let (entry, address) = (cx.entry(), cx.offset(segment, start));
    cx.load(ty, entry, address, access)
}

/// The words of `bytes`, if the `wide` loads have them all.
fn cut_from(
    cx: &mut Context,
    segment: Value,
    wide: &[Range<u32>],
    bytes: Range<u32>,
) -> Option<Vec<Value>> {
    let word = |at: u32| {
        let range = wide.iter().rfind(|range| range.contains(&at))?;
        let loaded = load_at(cx, segment, range.start, words_type((range.end - range.start) / 4));
        Some(words(cx, loaded)[(at - range.start) as usize / 4])
    };
    bytes.step_by(4).map(word).collect()
}
