//! A kernel's arguments lie in constant memory, and scalar loads fetch them.

use super::{leaves, read_input};
use crate::codegen::{Arguments, Context};
use crate::dag::{AccessFlags, MemoryAccess, Opcode, Value, ValueType};
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::space;
use crate::targets::gcn::values::{state, words_type};

const SEGMENT_ALIGNMENT: u32 = 16;

pub fn lower_arguments(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let (function, slots) = (cx.function, state(cx).arguments.slots.clone());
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
                .map(|(ty, offset)| load(cx, segment, slot.offset + offset, ty))
                .collect()
        });
    }
    Ok(Arguments { chain: cx.entry(), values })
}

/// A scalar load reads whole, aligned words, so a smaller argument is cut out of those around it.
fn load(cx: &mut Context, segment: Value, offset: u32, ty: ValueType) -> Value {
    let (start, skipped) = (offset & !3, 8 * (offset & 3));
    let count = (skipped + ty.bits()).div_ceil(32);
    let is_exact = skipped == 0 && ty.bits() == 32 * count && cx.env.is_type_legal(ty);
    let loaded = if is_exact { ty } else { words_type(count) };
    let whole = MemoryAccess::new(loaded, space::CONSTANT, SEGMENT_ALIGNMENT);
    let access = MemoryAccess { flags: AccessFlags::INVARIANT, ..whole.part(start, loaded) };
    let (entry, address) = (cx.entry(), cx.offset(segment, start));
    let words = cx.load(loaded, entry, address, access);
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
