//! The IR-level passes, in llc's order. Most of NVPTX's own say which memory a pointer points into,
//! by casting it there and back; address-space inference then carries that to the accesses.

mod arguments;
mod atomics;
mod counts;
mod lanes;
mod pointers;
mod products;
mod upgrade;

pub use atomics::atomic_lowering;

use crate::codegen::prepare::{self as shared, Pass};
use crate::dag::Rule;
use crate::ir;
use crate::patterns::contract::nvptx::Query;

pub const PASSES: &[Pass] = &[
    shared::REMOVE_UNREACHABLE,
    upgrade::UPGRADE_INTRINSICS,
    upgrade::ANSWER_REFLECTION,
    shared::EXPAND_VARIADICS,
    shared::EXPAND_INTRINSICS,
    pointers::GLOBALS_TO_GLOBAL_MEMORY,
    arguments::LOWER_ARGUMENTS,
    shared::REMOVE_DEAD_CODE,
    shared::PROMOTE_ALLOCAS,
    shared::SIMPLIFY,
    shared::REMOVE_UNREACHABLE,
    shared::EXPAND_WIDE_ARITHMETIC,
    pointers::ALLOCAS_TO_LOCAL_MEMORY,
    shared::INFER_ADDRESS_SPACES,
    atomics::FENCE_NARROW_EXCHANGES,
    shared::EXPAND_ATOMICS,
    shared::EXPAND_MEMORY_INTRINSICS,
    shared::EXPAND_WIDE_DIVISION,
    shared::EXPAND_FLOAT_REMAINDER,
    shared::SPLIT_OFFSETS,
    shared::REMOVE_DEAD_CODE,
    shared::SPECULATE,
    shared::REDUCE_STRAIGHT_LINE,
    shared::SIMPLIFY,
    shared::REMOVE_DEAD_CODE,
    shared::REASSOCIATE,
    shared::SIMPLIFY,
    shared::REMOVE_DEAD_CODE,
    shared::MARK_UNCHANGED_MEMORY,
    shared::ADD_PREHEADERS,
    shared::REDUCE_LOOP_STRENGTH,
    shared::SIMPLIFY,
    shared::REMOVE_DEAD_CODE,
    shared::VECTORIZE_MEMORY_OVER_GAPS,
    shared::REMOVE_DEAD_CODE,
    products::SINK_PRODUCTS,
    EXIT_AT_UNREACHABLE,
    shared::MERGE_BLOCKS,
    counts::BRANCH_AROUND_COUNTS,
    shared::BYPASS_SLOW_DIVISION,
    shared::LOWER_SWITCHES,
    shared::REMOVE_UNREACHABLE,
    shared::ORDER_COMPARES,
    shared::SINK_COMPARES,
    shared::PLACE_EXTENSIONS,
    shared::SINK_ADDRESSES,
    lanes::INDEX_THROUGH_STACK,
    shared::REMOVE_DEAD_CODE,
];

const EXIT_AT_UNREACHABLE: Pass = Pass {
    rule: Rule::new(
        "nvptx-lower-unreachable",
        "Before PTX 8.3, ptxas thinks that control runs on into the next block, so the thread \
         exits here.",
    )
    .formula("unreachable -> exit")
    .llvm("NVPTXLowerUnreachable"),
    run: |function, env| {
        if env.query(Query::getPTXVersion) >= 83 {
            return Ok(false);
        }
        let mut changed = false;
        let mut has_exited = false;
        function.rewrite(|builder, id| {
            let inst = &builder.function[id];
            let exits = inst.calls("llvm.nvvm.exit") || inst.calls("llvm.trap");
            if !std::mem::replace(&mut has_exited, exits) && inst.op == ir::Op::Unreachable {
                builder.intrinsic("llvm.nvvm.exit", ir::Type::Void, &[]);
                changed = true;
            }
            None
        });
        Ok(changed)
    },
};
