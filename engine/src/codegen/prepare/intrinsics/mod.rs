//! Target-independent intrinsics that no GPU has an instruction for, as plain IR.
//!
//! Nothing has checked a call's types against its name, so each case states what it takes. A call
//! that fits none stays, and the builder reports it.

mod floats;
mod integers;
mod masked;
mod vectors;

use super::Pass;
use crate::codegen::Environment;
use crate::dag::Rule;
use crate::ir::{Builder, Inst, InstId, Type, Value};

pub const EXPAND_INTRINSICS: Pass = Pass {
    rule: Rule::new(
        "expand-intrinsics",
        "The target has no instruction for this intrinsic and no library to call, so it is \
         spelled out in plain IR.",
    )
    .formula("llvm.masked.load -> a branch and a load for each lane; llvm.ldexp -> two fmul")
    .llvm("ScalarizeMaskedMemIntrin, PreISelIntrinsicLowering, SelectionDAGLegalize::ExpandNode"),
    run: |function, env| Ok(function.rewrite(|builder, id| expand(builder, env, id))),
};

struct Call<'a> {
    /// Without `llvm.`, `experimental.` and type suffixes.
    name: &'a str,
    inst: &'a Inst,
    args: &'a [Value],
    /// Of the arguments.
    types: &'a [Type],
    ty: &'a Type,
}

fn expand(builder: &mut Builder, env: &Environment, id: InstId) -> Option<Value> {
    let inst = &builder.function[id];
    inst.intrinsic().filter(|name| !name.starts_with("nvvm.") && !name.starts_with("amdgcn."))?;
    let inst = &inst.clone();
    let name = inst.intrinsic()?.trim_start_matches("experimental.");
    let types = &inst.call()?.signature.params;
    let call = Call { name, inst, args: inst.args(), types, ty: &inst.ty };
    masked::expand(builder, env, &call)
        .or_else(|| vectors::expand(builder, &call))
        .or_else(|| integers::expand(builder, &call))
        .or_else(|| floats::expand(builder, env, &call))
}
