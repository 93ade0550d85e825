//! Intrinsics that LLVM has replaced by `atomicrmw`.

use std::sync::Arc;

use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{
    Access, AtomicOp, Builder, Constant, Identity, InstId, Metadata, MetadataNode, Op, Ordering,
    Type, Value,
};
use crate::targets::gcn::space;

pub const UPGRADE_ATOMICS: Pass = Pass {
    rule: Rule::new(
        "upgrade-atomics",
        "This intrinsic is an older spelling of an atomicrmw, on memory where the instruction works.",
    )
    .formula("call @llvm.amdgcn.atomic.inc(p, x) -> atomicrmw uinc_wrap p, x")
    .llvm("upgradeAMDGCNIntrinsicCall"),
    run: |function, _| Ok(function.rewrite(upgrade)),
};

fn upgrade(builder: &mut Builder, id: InstId) -> Option<Value> {
    let name = builder.function[id].callee()?.strip_prefix("llvm.amdgcn.")?;
    let operation = match name.split('.').collect::<Vec<_>>()[..] {
        [_, "atomic", _, "num", ..] => return None,
        ["atomic", "inc", ..] => AtomicOp::UIncWrap,
        ["atomic", "dec", ..] => AtomicOp::UDecWrap,
        ["atomic", "cond", "sub", ..] => AtomicOp::USubCond,
        ["global", "atomic", "csub", ..] => AtomicOp::USubSat,
        ["ds", "fadd", ..] | ["global" | "flat", "atomic", "fadd", ..] => AtomicOp::FAdd,
        ["ds", "fmin", ..] | ["global" | "flat", "atomic", "fmin", ..] => AtomicOp::FMin,
        ["ds", "fmax", ..] | ["global" | "flat", "atomic", "fmax", ..] => AtomicOp::FMax,
        _ => return None,
    };
    let call = builder.function[id].clone();
    let [pointer, value, rest @ ..] = call.args() else { return None };
    let Type::Ptr(memory) = builder.type_of(pointer) else { return None };
    let fits = if operation.is_float() {
        call.ty.is_float()
    } else {
        matches!(call.ty, Type::Int(32 | 64))
    };
    if !fits || builder.type_of(value) != call.ty {
        return None;
    }
    // The other arguments are the ordering, a scope that never worked, and whether it is volatile.
    let ordering = match rest.first().and_then(Value::as_u64) {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let access = Access {
        align: None,
        volatile: rest.get(2).is_some_and(|volatile| volatile.as_u64() != Some(0)),
        ordering: Some(ordering),
        scope: Some("agent".into()),
    };
    let update = builder.emit(
        Op::AtomicRmw(operation, access),
        call.ty.clone(),
        [pointer.clone(), value.clone()],
    );
    let promises = &mut builder.function[update.as_inst()?].metadata.0;
    for promise in ["amdgpu.no.fine.grained.memory", "amdgpu.ignore.denormal.mode"] {
        promises.push((promise.into(), Metadata::Omitted));
    }
    if memory == space::FLAT {
        let bound = |space: u32| Metadata::Constant(Arc::new(Constant::int(Type::I32, space)));
        let operands = vec![bound(space::PRIVATE), bound(space::PRIVATE + 1)];
        let range = MetadataNode { identity: Identity::Inline(call.span.start), operands };
        promises.push(("noalias.addrspace".into(), Metadata::Node(Arc::new(range))));
    }
    Some(update)
}
