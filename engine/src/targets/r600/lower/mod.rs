//! The nodes that legality.ron marks `Custom`, and the intrinsics that read a register.

mod division;
mod floats;
mod integers;
mod memory;

pub use memory::{atomic_lowering, fetch_address};

use super::arguments::read_input;
use super::registers::Place;
use crate::codegen::{Context, Rewrite, RuleGroups, legalize, require};
use crate::dag::Opcode::{self, ExtractVectorElt, Intrinsic};
use crate::dag::{Node, Rule, Value};

pub const RULES: RuleGroups =
    &[division::RULES, floats::RULES, integers::RULES, memory::RULES, OTHERS];

/// In the order of T0.X to T0.Z and T1.X to T1.Z, under each of their names.
const INDICES: &[Opcode] = &[
    Intrinsic("llvm.r600.read.tidig.x"),
    Intrinsic("llvm.r600.read.tidig.y"),
    Intrinsic("llvm.r600.read.tidig.z"),
    Intrinsic("llvm.r600.read.tgid.x"),
    Intrinsic("llvm.r600.read.tgid.y"),
    Intrinsic("llvm.r600.read.tgid.z"),
    Intrinsic("llvm.amdgcn.workitem.id.x"),
    Intrinsic("llvm.amdgcn.workitem.id.y"),
    Intrinsic("llvm.amdgcn.workitem.id.z"),
    Intrinsic("llvm.amdgcn.workgroup.id.x"),
    Intrinsic("llvm.amdgcn.workgroup.id.y"),
    Intrinsic("llvm.amdgcn.workgroup.id.z"),
];

const OTHERS: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "read-index-register",
            "A kernel starts with its thread's indices in T0, and its work-group's in T1.",
        )
        .formula("llvm.r600.read.tidig.x -> T0.X")
        .llvm("R600TargetLowering::LowerOperation"),
        on: INDICES,
        apply: read_index,
    },
    Rewrite {
        rule: Rule::new(
            "choose-lane-by-selects",
            "An instruction names its channels, so a variable index has to choose among them all.",
        )
        .formula("(extract_vector_elt v, i) -> (select i == 0, v0, (select i == 1, v1, …))")
        .llvm("R600TargetLowering::LowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require!(cx.as_lane(node.value()).is_none(), "the index [is not|is] a constant")?;
            legalize::expand(cx, node)
        },
    },
];

fn read_index(cx: &mut Context, node: &Node) -> Option<Value> {
    if cx.function.calling_conv.is_shader() {
        return cx.fail("a shader has no work-group");
    }
    let position = INDICES.iter().position(|&opcode| opcode == node.opcode)?;
    read_input(cx, Place { number: position / 3 % 2, channel: position % 3 })
}
