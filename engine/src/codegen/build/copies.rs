//! `memcpy`, `memmove` and `memset` of a small fixed size, as plain loads and stores.

use super::Result;
use super::block::BlockBuilder;
use super::memory::dag_align;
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
        let reading = describe(&transfer.source, transfer.source_align);
        let (destination, source) =
            (self.value(&transfer.destination)?, self.value(&transfer.source)?);
        let align = if transfer.fills { writing.align } else { writing.align.min(reading.align) };

        let before = self.flush();
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < size {
            let ty = self.cx.env.target.copy_type(size - offset, align);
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
