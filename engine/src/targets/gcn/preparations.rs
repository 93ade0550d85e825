//! The passes that run on IR, and this target's answers to their questions.

mod accuracy;
mod atomics;
mod checks;
mod fat_pointers;
mod images;
mod reductions;
mod upgrade;
mod vector_allocas;
mod wave_atomics;

pub use atomics::atomic_lowering;
pub use checks::unsupported_convention;
pub use images::IMAGE_FLAGS;

use super::lower::allows_misaligned;
use super::promote_alloca::PROMOTE_TO_LDS;
use super::space;
use super::waterfall::WATERFALL;
use crate::codegen::Environment;
use crate::codegen::prepare::*;
use crate::dag::MemoryAccess;
use crate::patterns::contract::gcn::Query;
use accuracy::APPROXIMATE;
use atomics::SPLIT_ATOMICS;
use checks::{CHECK_ALLOCAS, CHECK_DESTINATIONS, CHECK_INTERFACE};
use fat_pointers::SPLIT_FAT_POINTERS;
use images::PACK_IMAGE_CALLS;
use reductions::{REDUCE_WAVES, SHARE_ALLOCA_SIZES};
use upgrade::UPGRADE_ATOMICS;
use vector_allocas::INDEX_ALLOCAS_AS_VECTORS;
use wave_atomics::COMBINE_ATOMICS;

pub const PASSES: &[Pass] = &[
    REMOVE_UNREACHABLE,
    CHECK_INTERFACE,
    CHECK_ALLOCAS,
    CHECK_DESTINATIONS,
    INLINE_ALWAYS,
    UPGRADE_ATOMICS,
    EXPAND_VARIADICS,
    EXPAND_INTRINSICS,
    REMOVE_DEAD_CODE,
    PROMOTE_TO_LDS,
    INDEX_ALLOCAS_AS_VECTORS,
    REMOVE_DEAD_CODE,
    PROMOTE_ALLOCAS,
    SIMPLIFY,
    REMOVE_UNREACHABLE,
    INFER_ADDRESS_SPACES,
    COMBINE_ATOMICS,
    SPLIT_ATOMICS,
    EXPAND_ATOMICS,
    EXPAND_MEMORY_INTRINSICS,
    APPROXIMATE,
    SPLIT_VECTOR_PHIS,
    SPLIT_FAT_POINTERS,
    PACK_IMAGE_CALLS,
    EXPAND_WIDE_ARITHMETIC,
    EXPAND_WIDE_DIVISION,
    EXPAND_FLOAT_REMAINDER,
    SPLIT_OFFSETS,
    REDUCE_STRAIGHT_LINE,
    SIMPLIFY,
    REMOVE_DEAD_CODE,
    REASSOCIATE,
    ADD_PREHEADERS,
    HOIST_INVARIANTS,
    REMOVE_DEAD_CODE,
    MARK_UNCHANGED_MEMORY,
    VECTORIZE_MEMORY,
    REMOVE_DEAD_CODE,
    REDUCE_LOOP_STRENGTH,
    SIMPLIFY,
    REMOVE_DEAD_CODE,
    MERGE_BLOCKS,
    BYPASS_SLOW_DIVISION,
    LOWER_SWITCHES_TO_TREES,
    REMOVE_UNREACHABLE,
    PLACE_EXTENSIONS,
    SINK_SIGNS,
    SINK_ADDRESSES,
    REMOVE_DEAD_CODE,
    FLATTEN_CONDITIONS,
    SINK,
    SHARE_ALLOCA_SIZES,
    REDUCE_WAVES,
    WATERFALL,
    MERGE_LOOP_EXITS,
    STRUCTURIZE,
];

pub fn merges_into(env: &Environment, access: &MemoryAccess) -> bool {
    let bytes = access.ty.bytes();
    let most = match access.address_space {
        space::PRIVATE if !env.has(Query::enableFlatScratch) => 4,
        // Legalization cuts these up again unless the scalar unit takes them.
        space::GLOBAL | space::CONSTANT if access.ty.element_bits() >= 32 => 64,
        _ => 16,
    };
    let is_aligned = access.align >= bytes || allows_misaligned(env, access);
    bytes <= most && (bytes.is_power_of_two() || bytes.is_multiple_of(4)) && is_aligned
}
