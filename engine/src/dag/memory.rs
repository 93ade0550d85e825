use std::sync::Arc;

use super::ValueType;
use crate::ir::Ordering;

/// How a load fills the bits of its result that memory did not supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    None,
    Any,
    Sign,
    Zero,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u8 {
        const VOLATILE = 1;
        /// The location never changes while the function runs.
        const INVARIANT = 1 << 1;
        const NON_TEMPORAL = 1 << 2;
        /// Nothing in this kernel can have written the location before this load.
        const NO_CLOBBER = 1 << 3;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    pub ordering: Ordering,
    /// The name in `syncscope("…")`; empty for the whole system.
    pub scope: Arc<str>,
}

/// What a node does to memory: LLVM's `MachineMemOperand`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// The type in memory. It is narrower than the value in an extending load or truncating store.
    pub ty: ValueType,
    pub address_space: u32,
    /// In bytes.
    pub align: u32,
    pub extension: Extension,
    pub flags: AccessFlags,
    pub atomic: Option<Atomicity>,
}

impl MemoryAccess {
    pub fn new(ty: ValueType, address_space: u32, align: u32) -> Self {
        let (extension, flags) = (Extension::None, AccessFlags::empty());
        Self { ty, address_space, align, extension, flags, atomic: None }
    }

    /// The access to the `ty` that lies `offset` bytes into this one, without extension.
    pub fn part(&self, offset: u32, ty: ValueType) -> Self {
        let align = 1 << (self.align | offset).trailing_zeros();
        Self { ty, align, extension: Extension::None, ..self.clone() }
    }

    pub fn extending(&self, extension: Extension) -> Self {
        Self { extension, ..self.clone() }
    }

    /// Neither volatile nor atomic, so it may be narrowed, merged or dropped.
    pub fn is_simple(&self) -> bool {
        !self.flags.contains(AccessFlags::VOLATILE) && self.atomic.is_none()
    }
}
