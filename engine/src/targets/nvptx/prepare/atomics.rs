//! Which atomics have an instruction in atomics.td.

use crate::codegen::prepare::{AtomicLowering, Pass};
use crate::codegen::{Environment, fact, refuse, require};
use crate::dag::Rule;
use crate::ir::{self, Access, AtomicOp::*, Builder, InstId, Op, Ordering, Type, Value};
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::spaces;

pub const FENCE_NARROW_EXCHANGES: Pass = Pass {
    rule: Rule::new(
        "fence-around-loop",
        "This exchange will be a loop, so its ordering is paid for once, by fences around it.",
    )
    .formula("cmpxchg i8 acq_rel -> fence, cmpxchg i8 monotonic, fence")
    .llvm("NVPTXTargetLowering::emitLeadingFence"),
    run: |function, env| Ok(function.rewrite(|builder, id| fence_around(builder, id, env))),
};

fn fence_around(builder: &mut Builder, id: InstId, env: &Environment) -> Option<Value> {
    use Ordering::*;
    let inst = &builder.function[id];
    let Op::CmpXchg { access, failure, weak } = inst.op.clone() else { return None };
    let orderings = [access.ordering?, failure];
    let has = |wanted: [Ordering; 3]| orderings.iter().any(|it| wanted.contains(it));
    let (releases, acquires) = (has([Release, AcqRel, SeqCst]), has([Acquire, AcqRel, SeqCst]));
    if env.module.layout.bits(builder.function.access_type(inst)) >= 32 || !(releases || acquires) {
        return None;
    }
    let (ty, operands, scope) = (inst.ty.clone(), inst.operands.clone(), access.scope.clone());
    let fence = |builder: &mut Builder, ordering| {
        builder.emit(Op::Fence { ordering, scope: scope.clone() }, Type::Void, []);
    };
    if releases {
        fence(builder, if orderings.contains(&SeqCst) { SeqCst } else { Release });
    }
    let access = Access { ordering: Some(Monotonic), ..access };
    let outcome = builder.emit(Op::CmpXchg { access, failure: Monotonic, weak }, ty, operands);
    if acquires {
        fence(builder, Acquire);
    }
    Some(outcome)
}

pub fn atomic_lowering(
    env: &Environment,
    function: &ir::Function,
    atomic: &ir::Inst,
) -> AtomicLowering {
    let space = atomic.pointer().and_then(|pointer| function.type_of(pointer).address_space());
    if space == Some(spaces::LOCAL) {
        fact!("no other thread can see local memory");
        return AtomicLowering::NotAtomic;
    }
    match require_instruction(env, function.access_type(atomic), &atomic.op) {
        Some(()) => AtomicLowering::Native,
        None => AtomicLowering::CompareExchangeLoop,
    }
}

fn require_instruction(env: &Environment, ty: &Type, op: &Op) -> Option<()> {
    let (name, bits) = match op {
        Op::AtomicRmw(operation, _) => (operation.keyword(), env.module.layout.bits(ty)),
        _ => return refuse!("`atom.cas` works on 32 bits or more, and this is {}", ty),
    };
    let since = |query, level: &str| {
        require!(env.has(query), "an atomic `{}` of {} [has its|needs] {}", name, ty, level)
    };
    match (op, ty) {
        (Op::AtomicRmw(FAdd, _), &Type::F16) => since(Query::hasAtomAddF16, "sm_70 and PTX 6.3"),
        (Op::AtomicRmw(FAdd, _), &Type::BF16) => since(Query::hasFullBF16Math, "sm_90"),
        (Op::AtomicRmw(FAdd, _), &Type::F64) => since(Query::hasAtomAddF64, "sm_60"),
        (Op::AtomicRmw(FAdd, _), &Type::F32) => Some(()),
        (Op::AtomicRmw(Xchg, _), _) if bits >= 32 => Some(()),
        (Op::AtomicRmw(Add | Sub, _), _) if matches!(bits, 32 | 64) => Some(()),
        (Op::AtomicRmw(And | Or | Xor | Min | Max | UMin | UMax, _), _) if bits == 64 => {
            since(Query::hasAtomBitwise64, "sm_32")
        }
        (Op::AtomicRmw(And | Or | Xor | Min | Max | UMin | UMax | UIncWrap | UDecWrap, _), _)
            if bits == 32 =>
        {
            Some(())
        }
        _ => refuse!("PTX has no atomic `{}` of {}", name, ty),
    }
}
