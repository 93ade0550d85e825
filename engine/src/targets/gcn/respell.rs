//! Our target nodes as LLVM's own patterns know them. These rules run only before those select.

use super::nodes::{BUFFER_LOAD, BUFFER_STORE};
use super::values::{I1, word};
use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode, Rule, Value};

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "buffer-with-index-flag",
        "LLVM's buffer nodes always have an index, and a last operand that says whether it \
 counts. Bytes and shorts have nodes of their own.",
    )
    .formula(
        "(BUFFER_LOAD d, undef, x) -> (BUFFER_LOAD_WORDS d, 0, x, false); BUFFER_STORE likewise",
    )
    .llvm("SITargetLowering::LowerINTRINSIC_W_CHAIN"),
    on: &[BUFFER_LOAD, BUFFER_STORE],
    apply: with_index_flag,
}];

fn with_index_flag(cx: &mut Context, node: &Node) -> Option<Value> {
    let (access, is_load) = (node.memory()?.clone(), node.opcode == BUFFER_LOAD);
    let name = match (is_load, access.ty.bits()) {
        (true, 8) => "AMDGPUISD::BUFFER_LOAD_UBYTE",
        (true, 16) => "AMDGPUISD::BUFFER_LOAD_USHORT",
        (true, _) => "AMDGPUISD::BUFFER_LOAD_WORDS",
        (false, 8) => "AMDGPUISD::BUFFER_STORE_BYTE",
        (false, 16) => "AMDGPUISD::BUFFER_STORE_SHORT",
        (false, _) => "AMDGPUISD::BUFFER_STORE_WORDS",
    };
    let mut operands = node.operands.to_vec();
    // The chain, a store's data and the descriptor come first.
    let index = if is_load { 2 } else { 3 };
    let has_index = !cx.is_undef(operands[index]);
    if !has_index {
        operands[index] = word(cx, 0);
    }
    operands.push(cx.target_constant(has_index.into(), I1));
    Some(cx.memory_node(Opcode::Target(name), &node.types, &operands, access))
}
