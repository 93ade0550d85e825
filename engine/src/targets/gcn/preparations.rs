//! The passes that run on IR, and this target's answers to their questions.

use super::lower::allows_misaligned;
use super::promote_alloca::PROMOTE_TO_LDS;
use super::space;
use super::waterfall::WATERFALL;
use crate::codegen::Environment;
use crate::codegen::prepare::*;
use crate::dag::{MemoryAccess, Rule};
use crate::ir::{self, AtomicOp};
use crate::source::Diagnostic;

pub const PASSES: &[Pass] = &[
    REMOVE_UNREACHABLE,
    CHECK_ALLOCAS,
    INLINE_ALWAYS,
    EXPAND_VARIADICS,
    REMOVE_DEAD_CODE,
    PROMOTE_TO_LDS,
    PROMOTE_ALLOCAS,
    SIMPLIFY,
    REMOVE_UNREACHABLE,
    INFER_ADDRESS_SPACES,
    EXPAND_ATOMICS,
    EXPAND_MEMORY_INTRINSICS,
    EXPAND_WIDE_DIVISION,
    EXPAND_FLOAT_REMAINDER,
    SPLIT_OFFSETS,
    SIMPLIFY,
    REMOVE_DEAD_CODE,
    MARK_UNCHANGED_MEMORY,
    VECTORIZE_MEMORY,
    MERGE_BLOCKS,
    BYPASS_SLOW_DIVISION,
    LOWER_SWITCHES_TO_TREES,
    REMOVE_UNREACHABLE,
    SINK_ADDRESSES,
    REMOVE_DEAD_CODE,
    WATERFALL,
    STRUCTURIZE,
];

const CHECK_ALLOCAS: Pass = Pass {
    rule: Rule::new(
        "check-allocas",
        "The stack is address space 5, so every alloca and `byval` parameter must be there.",
    ),
    run: |function, _| {
        let is_kernel = function.calling_conv.is_kernel();
        for param in function.params.iter().filter(|param| param.attributes.has("byval")) {
            if is_kernel || param.ty.address_space() != Some(space::PRIVATE) {
                let message = if is_kernel {
                    "a kernel has no caller's stack for `byval`; use `ptr addrspace(4) byref`"
                } else {
                    "a `byval` parameter must be in address space 5, where the stack is"
                };
                return Err(Diagnostic::error(param.span, message));
            }
        }
        let is_misplaced = |inst: &&ir::Inst| {
            matches!(inst.op, ir::Op::Alloca { .. })
                && inst.ty.address_space() != Some(space::PRIVATE)
        };
        let Some(alloca) = function.inst_ids().map(|id| &function[id]).find(is_misplaced) else {
            return Ok(false);
        };
        let name = alloca.name.as_ref().map_or(String::new(), |name| format!(" %{name}"));
        let message = format!("the alloca{name} must be in address space 5, where the stack is");
        Err(Diagnostic::error(alloca.span, message))
    },
};

pub fn atomic_lowering(
    env: &Environment,
    function: &ir::Function,
    atomic: &ir::Inst,
) -> AtomicLowering {
    let address_space =
        atomic.pointer().and_then(|pointer| function.type_of(pointer).address_space());
    let ty = function.access_type(atomic);
    let is_native = match atomic.op {
        // No other lane can see this lane's stack.
        _ if address_space == Some(space::PRIVATE) => return AtomicLowering::NotAtomic,
        _ if env.module.layout.bits(ty) < 32 || ty.is_vector() => false,
        ir::Op::AtomicRmw(AtomicOp::FAdd, _) => {
            let is_single = *ty == ir::Type::F32;
            // Float atomics do not reach memory that the host shares at a fine grain.
            let reaches = atomic.metadata.has("amdgpu.no.fine.grained.memory")
                || function.attributes.is_true("amdgpu-unsafe-fp-atomics");
            match address_space {
                Some(space::LOCAL) => is_single || env.has("hasGFX90AInsts"),
                Some(space::GLOBAL) if is_single => reaches && env.has("hasAtomicFaddRtnInsts"),
                Some(space::GLOBAL) => reaches && env.has("hasGFX90AInsts"),
                _ => false,
            }
        }
        ir::Op::AtomicRmw(AtomicOp::Nand | AtomicOp::USubCond | AtomicOp::USubSat, _) => false,
        ir::Op::AtomicRmw(operation, _) => !operation.is_float(),
        _ => true,
    };
    if is_native { AtomicLowering::Native } else { AtomicLowering::CompareExchangeLoop }
}

pub fn merges_into(env: &Environment, access: &MemoryAccess) -> bool {
    let bytes = access.ty.bytes();
    let most = match access.address_space {
        space::PRIVATE if !env.has("enableFlatScratch") => 4,
        // Legalization cuts these up again unless the scalar unit takes them.
        space::GLOBAL | space::CONSTANT if access.ty.element_bits() >= 32 => 64,
        _ => 16,
    };
    let is_aligned = access.align >= bytes || allows_misaligned(env, access);
    bytes <= most && (bytes.is_power_of_two() || bytes.is_multiple_of(4)) && is_aligned
}
