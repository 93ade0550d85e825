use std::ops::Range;

use rustc_hash::FxHashMap;

use super::registers::RegisterFile;
use crate::codegen::Environment;
use crate::ir;
use crate::source::Diagnostic;

/// What the back end remembers about one function.
pub struct State {
    pub registers: RegisterFile,
    /// The address of each variable in local memory that the function uses.
    pub local_addresses: FxHashMap<ir::Name, u64>,
    pub local_bytes: u64,
    /// By `FrameId`, the address of each stack object.
    pub private_addresses: Vec<u64>,
    /// The registers whose channel X is private memory.
    pub private_registers: Range<usize>,
    /// The entries of the control-flow stack that the program needs.
    pub stack_entries: usize,
}

impl State {
    pub fn new(env: &Environment, function: &ir::Function) -> Result<Self, Diagnostic> {
        if function.variadic {
            let message = "R600 has no calls, and so no variable arguments";
            return Err(Diagnostic::error(function.name_span, message));
        }
        use ir::CallingConv::{AmdgpuCsChain, AmdgpuCsChainPreserve, AmdgpuGfxWholeWave, Other};
        if let AmdgpuCsChain | AmdgpuCsChainPreserve | AmdgpuGfxWholeWave | Other =
            function.calling_conv
        {
            let message = "R600 does not have this calling convention";
            return Err(Diagnostic::error(function.name_span, message));
        }
        Ok(Self {
            registers: RegisterFile::new(env),
            local_addresses: FxHashMap::default(),
            local_bytes: 0,
            private_addresses: Vec::new(),
            private_registers: 0..0,
            stack_entries: 0,
        })
    }
}
