//! `memcpy`, `memmove` and `memset` of a small fixed size, as plain loads and stores.

use super::Result;
use super::block::BlockBuilder;
use super::memory::dag_align;
use crate::codegen::prepare::underlying_object;
use crate::dag::{AccessFlags, MemoryAccess, Opcode, Value, ValueType, low_mask};
use crate::ir;

/// The most bytes that a copy without a loop may move.
pub const MAX_INLINE_COPY: u64 = 4096;

impl BlockBuilder<'_, '_> {
    pub fn memory_intrinsic(&mut self, transfer: &ir::Transfer) -> Result<()> {
        let Some(size) = transfer.length.as_u64().filter(|&size| size <= MAX_INLINE_COPY) else {
            return Err(self.cx.error("this target supports only small copies of a constant size"));
        };
        let (function, size) = (self.cx.function, size as u32);
        let describe = |pointer: &ir::Value, align: u64| MemoryAccess {
            flags: if transfer.volatile { AccessFlags::VOLATILE } else { AccessFlags::empty() },
            ..MemoryAccess::new(
                ValueType::I8,
                function.type_of(pointer).address_space().unwrap_or(0),
                dag_align(align),
            )
        };
        let writing = describe(&transfer.destination, transfer.destination_align);
        let mut reading = describe(&transfer.source, transfer.source_align);
        let is_fixed =
            match underlying_object(function, &transfer.source).as_constant().map(|it| &it.kind) {
                Some(ir::ConstantKind::Global(name)) => {
                    self.cx.env.module.global(name).is_some_and(|global| global.is_constant)
                }
                _ => false,
            };
        reading.flags.set(AccessFlags::INVARIANT, is_fixed && !transfer.volatile);
        let (destination, source) =
            (self.value(&transfer.destination)?, self.value(&transfer.source)?);
        let align = if transfer.fills { writing.align } else { writing.align.min(reading.align) };

        let env = self.cx.env;
        let is_lenient = |access: &MemoryAccess, offset: u32, ty: ValueType| {
            let piece = access.part(offset, ty);
            piece.align >= ty.bytes() || env.target.allows_misaligned(&env, &piece)
        };
        let allows = |offset, ty| {
            is_lenient(&writing, offset, ty) && (transfer.fills || is_lenient(&reading, offset, ty))
        };
        let piece_align = if allows(0, ValueType::I32) { align.max(4) } else { align };
        let before = self.flush();
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < size {
            let left = size - offset;
            let mut ty = env.target.copy_type(left, piece_align);
            // One access that overlaps the one before it saves several small ones.
            let rounded = env.target.copy_type(left.next_power_of_two(), piece_align);
            let is_tail = rounded.bytes() > left && rounded.bytes() <= size.min(8 * align.min(2));
            if is_tail && !transfer.volatile && allows(size - rounded.bytes(), rounded) {
                (ty, offset) = (rounded, size - rounded.bytes());
            }
            let value = if transfer.fills {
                self.repeat_byte(source, ty)
            } else {
                let address = self.cx.offset(source, offset);
                let value = self.cx.load(ty, before, address, reading.part(offset, ty));
                self.pending_loads.push(self.cx.chain_of(value));
                value
            };
            pieces.push((offset, value));
            offset += ty.bytes();
        }
        // All is read before anything is written, so the two ranges may overlap.
        let chain = self.flush();
        let store = |(offset, value): (u32, Value)| {
            let address = self.cx.offset(destination, offset);
            self.cx.store(chain, value, address, writing.part(offset, value.ty))
        };
        let stores: Vec<Value> = pieces.into_iter().map(store).collect();
        if !stores.is_empty() {
            self.root = self.cx.token_factor(&stores);
        }
        Ok(())
    }

    fn repeat_byte(&mut self, byte: Value, ty: ValueType) -> Value {
        let wide = self.cx.zext_or_trunc(byte, ty.element());
        let ones = self.cx.constant(low_mask(ty.element_bits()) / 0xff, ty.element());
        let lane = self.cx.binary(Opcode::Mul, wide, ones);
        if ty.is_vector() { self.cx.splat(lane, ty) } else { lane }
    }
}
