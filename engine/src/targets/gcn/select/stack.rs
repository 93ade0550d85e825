//! Stack objects whose size is known only at run time. The wave has one stack pointer.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Flags, Node, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::inputs::sgprs;
use crate::targets::gcn::machine::{STACK_ALIGNMENT, STACK_POINTER};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::state::FunctionState;
use crate::targets::gcn::values::I32;

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "move-stack-pointer",
        "The stack grows upward from s32, which counts the bytes of all lanes where the \
         stack is a buffer.",
    )
    .formula("(dynamic_stackalloc n) -> (add (CopyFromReg s32), n)")
    .llvm("SITargetLowering::LowerDYNAMIC_STACKALLOC"),
    on: &[DynamicStackAlloc, StackSave, StackRestore],
    apply: move_stack_pointer,
}];

fn move_stack_pointer(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.state.get_mut::<FunctionState>().has_dynamic_objects = true;
    let scale = match cx.env.has(Query::enableFlatScratch) {
        true => 0,
        false => cx.env.query(Query::getWavefrontSize).ilog2(),
    };
    let set_to = |cx: &mut Context, chain: Value, mut address: Value| {
        if cx[address].divergent {
            address = cx.node_with(amdgcn!("readfirstlane"), I32, &[address], Flags::UNIFORM);
        }
        let pointer = cx.shl(address, scale);
        cx.copy_to(chain, sgprs(STACK_POINTER, 1), pointer)
    };
    if node.opcode == StackRestore {
        return Some(set_to(cx, node[0], node[1]));
    }
    let pointer = cx.copy_from(node[0], sgprs(STACK_POINTER, 1), I32, false);
    let (mut top, mut chain) = (cx.srl(pointer, scale), cx.chain_of(pointer));
    if node.opcode == DynamicStackAlloc {
        let align = cx.require_int(node[2])?;
        if align > STACK_ALIGNMENT.into() {
            let beyond = cx.binary_imm(Add, top, align - 1);
            top = cx.binary_imm(And, beyond, -align);
        }
        // An IR pass has made the size that of the lane which needs most.
        let padded = cx.binary_imm(Add, node[1], (STACK_ALIGNMENT - 1).into());
        let size = cx.binary_imm(And, padded, -i128::from(STACK_ALIGNMENT));
        let end = cx.binary(Add, top, size);
        chain = set_to(cx, chain, end);
    }
    Some(cx.merge(&[top, chain]))
}
