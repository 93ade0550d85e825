//! Which atomics have an instruction in atomics.td.

use crate::codegen::Environment;
use crate::codegen::prepare::{AtomicLowering, Pass};
use crate::dag::Rule;
use crate::ir::{self, Access, AtomicOp::*, Builder, InstId, Op, Ordering, Type, Value};
use crate::targets::nvptx::spaces;

pub const FENCE_NARROW_EXCHANGES: Pass = Pass {
    rule: Rule::new(
        "fence-around-loop",
        "This exchange will be a loop, so its ordering is paid for once, by fences around it.",
    ),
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
        return AtomicLowering::NotAtomic;
    }
    let ty = function.access_type(atomic);
    let bits = env.module.layout.bits(ty);
    let is_native = match atomic.op {
        Op::AtomicRmw(FAdd, _) => match *ty {
            Type::F16 => env.has("hasAtomAddF16"),
            Type::BF16 => env.has("hasFullBF16Math"),
            Type::F64 => env.has("hasAtomAddF64"),
            _ => *ty == Type::F32,
        },
        Op::AtomicRmw(Add | Sub | Xchg, _) => bits >= 32,
        Op::AtomicRmw(And | Or | Xor | Min | Max | UMin | UMax, _) => {
            bits == 32 || (bits == 64 && env.has("hasAtomBitwise64"))
        }
        Op::AtomicRmw(UIncWrap | UDecWrap, _) => bits == 32,
        _ => false,
    };
    if is_native { AtomicLowering::Native } else { AtomicLowering::CompareExchangeLoop }
}
