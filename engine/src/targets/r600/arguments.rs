//! What a program finds when it starts: a kernel's arguments in a constant buffer, a shader's in
//! registers, and room for its stack objects.

use super::nodes::CONST_ADDRESS;
use super::registers::{CACHED_WORDS, Place, REGISTER_COUNT};
use super::space;
use super::state::State;
use crate::codegen::{Arguments, Context, build};
use crate::dag::{AccessFlags, MemoryAccess, Value, ValueType};
use crate::ir;
use crate::source::Diagnostic;

const I32: ValueType = ValueType::I32;

/// The sizes of the grid and of its work-groups come first in the buffer.
const FIRST_ARGUMENT: u64 = 36;

/// T0 and T1 hold the indices of a thread and of its work-group.
const INDEX_REGISTERS: usize = 2;

pub fn lower(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let (function, layout) = (cx.function, &cx.env.module.layout);
    let is_shader = function.calling_conv.is_shader();
    let (mut values, mut end) = (Vec::new(), 0u64);
    for (number, param) in function.params.iter().enumerate() {
        let unsupported = |why: &str| Diagnostic::error(param.span, why.to_owned());
        if param.attributes.has("byref") || param.attributes.has("byval") {
            return Err(unsupported("R600 cannot pass an argument by reference"));
        }
        let types = build::leaf_types(&cx.env, &param.ty)
            .ok_or_else(|| unsupported("R600 cannot pass an argument of this type"))?;
        if is_shader {
            let value = in_register(cx, number, &types);
            let why = "a shader's inputs are up to four 32-bit lanes each, one to a register";
            values.push(vec![value.ok_or_else(|| unsupported(why))?]);
            continue;
        }
        let start = end.next_multiple_of(layout.align(&param.ty));
        end = start + layout.alloc_size(&param.ty);
        if end > u16::MAX.into() {
            return Err(unsupported("the arguments do not fit in a constant buffer of 64 KiB"));
        }
        let leaves = layout.leaves(&param.ty).into_iter().zip(types);
        let read = |((_, offset), ty): ((ir::Type, u64), _)| {
            in_buffer(cx, (FIRST_ARGUMENT + start + offset) as u32, ty)
        };
        values.push(leaves.map(read).collect());
    }
    place_stack_objects(cx, if is_shader { function.params.len() } else { INDEX_REGISTERS })?;
    Ok(Arguments { chain: cx.entry(), values })
}

/// What a channel of a register holds at the start.
pub fn read_input(cx: &mut Context, place: Place) -> Option<Value> {
    let physical = cx.state.get::<State>().registers.at(place, 1);
    let known = cx.machine.live_ins.iter().find(|(register, _)| *register == physical);
    let vreg = match known {
        Some(&(_, vreg)) => vreg,
        None => {
            let vreg = cx.new_register(I32, false).ok()?;
            cx.machine.live_ins.push((physical, vreg));
            vreg
        }
    };
    Some(cx.read_register(vreg))
}

fn in_register(cx: &mut Context, number: usize, types: &[ValueType]) -> Option<Value> {
    let &[ty] = types else { return None };
    if ty.element_bits() != 32 || ty.lanes() > 4 || number >= REGISTER_COUNT {
        return None;
    }
    let words = (0..ty.lanes() as usize).map(|channel| read_input(cx, Place { number, channel }));
    let words = words.collect::<Option<Vec<_>>>()?;
    Some(from_words(cx, &words, ty))
}

/// The constant cache gives whole words from the start of the buffer. The rest takes a fetch.
fn in_buffer(cx: &mut Context, offset: u32, ty: ValueType) -> Value {
    let words = offset / 4..(offset + ty.bytes()).div_ceil(4);
    // An integer of an odd width is padded to a power of two.
    let bytes = if ty.is_vector() { ty.bytes() } else { ty.bytes().next_power_of_two() };
    let is_whole_words = offset.is_multiple_of(4) && bytes.is_multiple_of(4);
    let is_splittable = ty.bits().is_multiple_of(32) || ty.is_scalar_integer();
    if is_whole_words && is_splittable && words.end <= CACHED_WORDS {
        let read = |word: u32| {
            let word = cx.target_constant(word.into(), I32);
            cx.node(CONST_ADDRESS, I32, &[word])
        };
        let words: Vec<Value> = words.map(read).collect();
        return from_words(cx, &words, ty);
    }
    let access = MemoryAccess::new(ty, space::ARGUMENTS, 16).part(offset, ty);
    let (entry, address) = (cx.entry(), cx.constant(offset.into(), I32));
    cx.load(ty, entry, address, MemoryAccess { flags: AccessFlags::INVARIANT, ..access })
}

fn from_words(cx: &mut Context, words: &[Value], ty: ValueType) -> Value {
    let whole = match *words {
        [word] => word,
        [low, high] if !ty.is_vector() => cx.pair(low, high),
        _ => cx.build_vector(I32.vector(words.len() as u32), words),
    };
    if whole.ty.bits() == ty.bits() {
        return cx.bitcast(whole, ty);
    }
    let bits = cx.as_bits(whole);
    cx.anyext_or_trunc(bits, ty)
}

/// Private memory is channel X of the registers from `first` on, so word n is register n.
fn place_stack_objects(cx: &mut Context, first: usize) -> Result<(), Diagnostic> {
    let mut end = 4 * first.max(1) as u64;
    let mut addresses = Vec::new();
    for object in &cx.machine.frame {
        let start = end.next_multiple_of(object.align.max(4));
        end = start.saturating_add(object.size);
        if end > 4 * REGISTER_COUNT as u64 {
            return Err(cx.error(format!(
                "private memory is kept in registers, and {REGISTER_COUNT} words are too few for \
                 this function's allocas"
            )));
        }
        addresses.push(start);
    }
    let state = cx.state.get_mut::<State>();
    if let Some(&start) = addresses.first() {
        state.private_registers = start as usize / 4..end.div_ceil(4) as usize;
    }
    state.private_addresses = addresses;
    Ok(())
}
