//! The IR-level passes, in llc's order. Most of NVPTX's own say which memory a pointer points into,
//! by casting it there and back; address-space inference then carries that to the accesses.

mod arguments;
mod pointers;
mod upgrade;

use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir;

pub const PASSES: &[Pass] = &[
    upgrade::UPGRADE_INTRINSICS,
    upgrade::ANSWER_REFLECTION,
    pointers::GLOBALS_TO_GLOBAL_MEMORY,
    arguments::LOWER_ARGUMENTS,
    pointers::ALLOCAS_TO_LOCAL_MEMORY,
    EXIT_AT_UNREACHABLE,
];

const EXIT_AT_UNREACHABLE: Pass = Pass {
    rule: Rule::new(
        "nvptx-lower-unreachable",
        "ptxas would think that control runs on into the next block, so the thread exits here.",
    ),
    run: |function, _| {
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
