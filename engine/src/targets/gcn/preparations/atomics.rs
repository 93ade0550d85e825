//! Which atomics the hardware can do, by the memory that they may reach.
//!
//! AMDGPUUsage names three dangers. *Remote* memory lies behind PCIe, which carries only add, swap
//! and compare-and-swap. *Fine-grained* memory is kept coherent with the host, and on most chips the
//! other operations do not reach it. In *private* memory a 64-bit flat atomic does nothing at all.
//! Metadata on the instruction can rule out each of them.

use crate::codegen::guard::quietly;
use crate::codegen::prepare::{AtomicLowering, Pass};
use crate::codegen::{Environment, fact, require};
use crate::dag::Rule;
use crate::ir::{
    AtomicOp, Builder, CastOp, FloatKind, Function, Inst, InstId, Metadata, Op, Type, Uses, Value,
};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::space;
use crate::targets::gcn::state::FloatMode;

/// The metadata that [`SPLIT_ATOMICS`] leaves on an update whose old value nothing reads.
const RESULT_IS_UNUSED: &str = "amdgpu.unused.result";

pub const SPLIT_ATOMICS: Pass = Pass {
    rule: Rule::new(
        "split-atomics-by-memory",
        "Some atomics do not work on all the memory that a flat pointer may lead to, so the \
         pointer is tested and each kind of memory gets an access that does.",
    )
    .formula("(atomicrmw flat p) -> (br (is.private p), load and store, atomicrmw)")
    .llvm("SITargetLowering::emitExpandAtomicAddrSpacePredicate"),
    run: |function, env| {
        let atomics: Vec<InstId> =
            function.inst_ids().filter(|&id| is_atomic(&function[id])).collect();
        if atomics.is_empty() {
            return Ok(false);
        }
        let uses = Uses::new(function);
        let mut has_changed = false;
        for id in atomics {
            if uses.of(&Value::Inst(id)).is_empty() {
                function[id].metadata.0.push((RESULT_IS_UNUSED.into(), Metadata::Omitted));
            }
            has_changed |= add_zero_instead(env, function, id);
        }
        Ok(function.rewrite(|builder, id| split(builder, env, id)) || has_changed)
    },
};

pub fn atomic_lowering(env: &Environment, function: &Function, atomic: &Inst) -> AtomicLowering {
    match space_of(function, atomic) {
        space::PRIVATE => {
            fact!("no other lane can see this lane's stack");
            AtomicLowering::NotAtomic
        }
        space if require_native(env, function, atomic, space).is_some() => AtomicLowering::Native,
        _ => AtomicLowering::CompareExchangeLoop,
    }
}

fn is_atomic(inst: &Inst) -> bool {
    inst.op.access().is_some_and(|access| access.ordering.is_some())
}

fn space_of(function: &Function, atomic: &Inst) -> u32 {
    let pointer = atomic.pointer().expect("an access has an address");
    function.type_of(pointer).address_space().expect("an address is a pointer")
}

/// That one instruction would do `atomic` if its address were in `space`.
fn require_native(env: &Environment, function: &Function, atomic: &Inst, space: u32) -> Option<()> {
    use AtomicOp::*;
    let bits = env.module.layout.bits(function.access_type(atomic));
    require!(bits >= 32, "the value [fills|is less than] a word")?;
    let Op::AtomicRmw(operation, _) = atomic.op else { return Some(()) };
    let exists = match operation {
        _ if operation.is_float() => has_float_instruction(env, atomic, operation, space),
        Nand | USubCond | USubSat => false,
        _ => !atomic.ty.is_vector(),
    };
    let (cpu, name) = (&env.subtarget.cpu, operation.keyword());
    require!(
        exists,
        "{} [has an|has no] atomic `{}` of {} in address space {}",
        cpu,
        name,
        atomic.ty,
        space
    )?;
    match operation {
        _ if space == space::LOCAL => Some(()),
        Xchg | Add => Some(()),
        _ if operation.is_float() => require_float_update_works(env, function, atomic),
        _ => require!(
            integer_update_reaches(env, atomic),
            "the memory [is known to take this update|may lie behind PCIe, which carries \
             only add, swap and compare-and-swap; `!amdgpu.no.remote.memory` or \
             `!amdgpu.no.fine.grained.memory` rules that out]"
        ),
    }
}

/// Whether the chip itself sees to it that an update of this scope works on all memory.
fn works_everywhere(env: &Environment, atomic: &Inst) -> bool {
    let scope = atomic.op.access().and_then(|access| access.scope.as_deref());
    let is_system_wide = matches!(scope, None | Some("" | "one-as"));
    if is_system_wide {
        env.has(Query::hasEmulatedSystemScopeAtomics)
    } else {
        env.has(Query::hasAgentScopeFineGrainedRemoteMemoryAtomics)
    }
}

fn integer_update_reaches(env: &Environment, atomic: &Inst) -> bool {
    works_everywhere(env, atomic)
        || atomic.metadata.has("amdgpu.no.remote.memory")
        || atomic.metadata.has("amdgpu.no.fine.grained.memory")
}

fn require_float_update_works(env: &Environment, function: &Function, atomic: &Inst) -> Option<()> {
    let is_on_this_device = atomic.metadata.has("amdgpu.no.remote.memory")
        && env.has(Query::hasAgentScopeFineGrainedRemoteMemoryAtomics);
    let reaches = works_everywhere(env, atomic)
        || is_on_this_device
        || atomic.metadata.has("amdgpu.no.fine.grained.memory");
    require!(
        reaches,
        "[the memory is known to take this update|the atomic lacks \
         `!amdgpu.no.fine.grained.memory`, and a float update does not work on \
         fine-grained or remote memory]"
    )?;

    // The first adders in memory flush denormals whatever the mode.
    let flushes = matches!(atomic.op, Op::AtomicRmw(AtomicOp::FAdd, _))
        && atomic.ty == Type::F32
        && !env.has(Query::hasMemoryAtomicFaddF32DenormalSupport);
    let may_flush = FloatMode::new(function).f32.flushes_all()
        || atomic.metadata.has("amdgpu.ignore.denormal.mode")
        || function.attributes.is_true("amdgpu-unsafe-fp-atomics");
    require!(
        may_flush || !flushes,
        "the instruction [treats denormals as the function allows|flushes denormals, \
         which needs `!amdgpu.ignore.denormal.mode` or a function that flushes them]"
    )
}

fn has_float_instruction(
    env: &Environment,
    atomic: &Inst,
    operation: AtomicOp,
    space: u32,
) -> bool {
    use AtomicOp::{FAdd, FMax, FMin};
    use FloatKind::{BFloat, Double, Float, Half};
    use space::{FLAT, GLOBAL, LOCAL};
    let Type::Float(kind) = *atomic.ty.scalar() else { return false };
    // A buffer has the instructions of global memory, but for one.
    let is_like_global =
        kind != BFloat || env.has(Query::hasGFX950Insts) || env.query(Query::getGeneration) >= 12;
    let space = if space == space::BUFFER_FAT_POINTER && is_like_global { GLOBAL } else { space };
    match (operation, kind, atomic.ty.lanes(), space) {
        (FAdd, Float, None, LOCAL) => true,
        (FMin | FMax, Float | Double, None, LOCAL) => env.has(Query::hasLDSFPAtomicMinMax),
        (FAdd, Double, None, LOCAL) => env.has(Query::hasLDSFPAtomicAddF64),
        (FAdd, Half | BFloat, Some(2), LOCAL) => env.has(Query::hasAtomicDsPkAdd16Insts),
        (FAdd, Float, None, GLOBAL) => {
            env.has(Query::hasAtomicFaddRtnInsts)
                || (atomic.metadata.has(RESULT_IS_UNUSED)
                    && env.has(Query::hasAtomicFaddNoRtnInsts))
        }
        (FAdd, Float, None, FLAT) => env.has(Query::hasFlatAtomicFaddF32Inst),
        (FAdd, Double, None, FLAT | GLOBAL) => env.has(Query::hasFlatBufferGlobalAtomicFaddF64Inst),
        (FAdd, Half, Some(2), GLOBAL) => env.has(Query::hasAtomicBufferGlobalPkAddF16Insts),
        (FAdd, BFloat, Some(2), GLOBAL) => env.has(Query::hasAtomicGlobalPkAddBF16Inst),
        (FAdd, Half | BFloat, Some(2), FLAT) => env.has(Query::hasAtomicFlatPkAdd16Insts),
        (FMin | FMax, Float, None, FLAT | GLOBAL) => {
            env.has(Query::hasAtomicFMinFMaxF32GlobalInsts)
        }
        (FMin | FMax, Double, None, FLAT | GLOBAL) => {
            env.has(Query::hasAtomicFMinFMaxF64GlobalInsts)
        }
        _ => false,
    }
}

/// The optimizer writes an update that changes nothing as `or 0`. As `add 0` it needs no loop.
fn add_zero_instead(env: &Environment, function: &mut Function, id: InstId) -> bool {
    let atomic = &function[id];
    let Op::AtomicRmw(AtomicOp::Or | AtomicOp::Xor | AtomicOp::Sub, access) = &atomic.op else {
        return false;
    };
    let is_in_memory = matches!(space_of(function, atomic), space::FLAT | space::GLOBAL);
    if !is_in_memory || atomic.operands[1].as_u64() != Some(0) {
        return false;
    }
    if integer_update_reaches(env, atomic) || env.module.layout.bits(&atomic.ty) < 32 {
        return false;
    }
    function[id].op = Op::AtomicRmw(AtomicOp::Add, access.clone());
    true
}

fn split(builder: &mut Builder, env: &Environment, id: InstId) -> Option<Value> {
    if !is_atomic(&builder.function[id]) {
        return None;
    }
    let (function, atomic) = (&*builder.function, builder.function[id].clone());
    match space_of(function, &atomic) {
        // Here a flat pointer lets other lanes see the stack, and only flat accesses are atomic.
        space::PRIVATE if env.has(Query::hasGloballyAddressableScratch) => {
            Some(access_in(builder, &atomic, space::FLAT))
        }
        space::FLAT if !matches!(atomic.op, Op::Load(_) | Op::Store(_)) => {
            let is_native_in =
                |space| quietly(|| require_native(env, function, &atomic, space)).is_some();
            let lacks_flat_form = !is_native_in(space::FLAT)
                && is_native_in(space::GLOBAL)
                && is_native_in(space::LOCAL);
            let is_wide = env.module.layout.bits(function.access_type(&atomic)) == 64;
            if lacks_flat_form {
                Some(by_window(builder, &atomic, &[space::LOCAL, space::PRIVATE], space::GLOBAL))
            } else if is_wide && may_be_on_stack(&atomic) {
                Some(by_window(builder, &atomic, &[space::PRIVATE], space::FLAT))
            } else {
                None
            }
        }
        _ => None,
    }
}

/// `!noalias.addrspace` lists ranges of address spaces that the pointer does not lead to.
fn may_be_on_stack(atomic: &Inst) -> bool {
    let bounds = atomic.metadata.get("noalias.addrspace").map_or(&[][..], Metadata::operands);
    let holds_stack = |range: &[Metadata]| match (range[0].as_u64(), range[1].as_u64()) {
        (Some(low), Some(high)) => (low..high).contains(&space::PRIVATE.into()),
        _ => false,
    };
    !bounds.chunks_exact(2).any(holds_stack)
}

/// A branch for each of `windows` in the flat address space, and one for all else.
fn by_window(builder: &mut Builder, atomic: &Inst, windows: &[u32], otherwise: u32) -> Value {
    let end = builder.new_block("atomicrmw.phi");
    let mut results = Vec::new();
    for &window in windows {
        let name = if window == space::LOCAL { "shared" } else { "private" };
        let inside = builder.new_block(&format!("atomicrmw.{name}"));
        let outside = builder.new_block(&format!("atomicrmw.not.{name}"));
        let test = format!("llvm.amdgcn.is.{name}");
        let is_inside = builder.intrinsic(&test, Type::I1, &atomic.operands[..1]);
        builder.branch(&is_inside, inside, outside);
        builder.continue_in(inside);
        results.push((access_in(builder, atomic, window), inside));
        builder.jump(end);
        builder.continue_in(outside);
    }
    results.push((access_in(builder, atomic, otherwise), builder.block()));
    builder.jump(end);
    builder.continue_in(end);
    let phi = builder.phi(atomic.ty.clone());
    builder.function.set_incoming(phi, results);
    Value::Inst(phi)
}

/// A copy of `atomic` whose address is cast to `space`.
fn access_in(builder: &mut Builder, atomic: &Inst, space: u32) -> Value {
    let index = atomic.pointer_index().expect("an access has an address");
    let mut operands = atomic.operands.clone();
    operands[index] = builder.cast(CastOp::AddrSpaceCast, &operands[index], Type::Ptr(space));
    let copy = builder.emit_id(atomic.op.clone(), atomic.ty.clone(), operands);
    builder.function[copy].metadata = atomic.metadata.clone();
    Value::Inst(copy)
}
