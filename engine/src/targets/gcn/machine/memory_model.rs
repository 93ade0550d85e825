//! Atomic orderings and `volatile`, as cache policies, waits and cache operations: LLVM's
//! `SIMemoryLegalizer`, which follows the memory model of AMDGPUUsage.
//!
//! An access at some scope bypasses the caches that are private to less than that scope. A release
//! first writes such caches back and waits for earlier accesses; an acquire waits for the access and
//! then invalidates them. The waits are only asked for here, and `waits` drops the needless ones.

use super::caches::{Caches, Scope};
use super::editor::{Editor, rewrite};
use super::isa::Isa;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand};
use crate::dag::AccessFlags;
use crate::ir::{self, Metadata, Ordering};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{OpName, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::space;

bitflags::bitflags! {
    /// The kinds of access to wait for, in the order of the operands of `SI_WAIT`.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Accesses: u8 {
        const LOADS = 1;
        const STORES = 1 << 1;
        const LDS = 1 << 2;
        const SCALAR = 1 << 3;
    }
}

const MEMORY: Accesses = Accesses::LOADS.union(Accesses::STORES);

/// What an atomic access or a fence asks for.
struct Order {
    releases: bool,
    acquires: bool,
    scope: Scope,
    /// The other accesses that it orders.
    ordered: Accesses,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, function) = (Isa::new(fx.env), fx.function);
    let caches = Caches::of(&isa);
    rewrite(fx, |editor, inst| {
        let source = inst.origin.ir.map(|id| &function[id]);
        match order_of(&isa, &inst, source) {
            Some(order) => order_atomic(editor, &caches, inst, &order),
            None if isa.is_vector_memory(&inst) => order_plain(editor, &caches, inst, source),
            None => editor.push(inst),
        }
    });
    Ok(())
}

fn order_of(isa: &Isa, inst: &MachineInst, source: Option<&ir::Inst>) -> Option<Order> {
    use Ordering::*;
    let access = inst.memory.as_ref()?;
    let atomic = access.atomic.as_ref().filter(|atomic| atomic.ordering != Unordered)?;
    let scope = match atomic.scope.trim_end_matches("one-as").trim_end_matches('-') {
        "singlethread" | "wavefront" => Scope::Wave,
        "workgroup" => Scope::Workgroup,
        "cluster" => Scope::Cluster,
        "agent" => Scope::Agent,
        _ => Scope::System,
    };
    let widest = match access.address_space {
        space::PRIVATE => Scope::Wave,
        space::LOCAL => Scope::Workgroup,
        _ => Scope::System,
    };
    // All waves see the accesses of the LDS in one order, so it takes a wait only to order them
    // against those of memory.
    let ordered = match atomic.scope.ends_with("one-as") {
        true if access.address_space == space::LOCAL => Accesses::empty(),
        true => MEMORY,
        false => MEMORY | Accesses::LDS,
    };
    let is_fence = isa.role(inst) == Some(Role::ATOMIC_FENCE);
    let chosen = source.filter(|_| is_fence).and_then(fenced_accesses);
    Some(Order {
        releases: matches!(atomic.ordering, Release | AcqRel | SeqCst),
        acquires: matches!(atomic.ordering, Acquire | AcqRel | SeqCst),
        scope: scope.min(widest),
        ordered: chosen.map_or(ordered, |chosen| ordered & chosen),
    })
}

/// The address spaces that `!mmra` limits a fence to. It holds one tag or a list of them.
fn fenced_accesses(fence: &ir::Inst) -> Option<Accesses> {
    let annotation = fence.metadata.get("mmra")?;
    let named = |tag: &Metadata| match tag.operands() {
        [prefix, space] if prefix.as_str() == Some("amdgpu-synchronize-as") => {
            match space.as_str()? {
                "local" => Some(Accesses::LDS),
                "global" => Some(MEMORY),
                _ => None,
            }
        }
        _ => None,
    };
    let tags = std::iter::once(annotation).chain(annotation.operands());
    tags.filter_map(named).reduce(Accesses::union)
}

fn order_atomic(editor: &mut Editor, caches: &Caches, mut inst: MachineInst, order: &Order) {
    let Order { releases, acquires, scope, ordered } = *order;
    let isa = editor.isa;
    let is_fence = isa.role(&inst) == Some(Role::ATOMIC_FENCE);
    let loads = is_fence || isa.has(&inst, InstructionFlags::MAY_LOAD);
    let stores = is_fence || isa.has(&inst, InstructionFlags::MAY_STORE);
    let awaited = match scope {
        Scope::Wave => Accesses::empty(),
        _ if caches.keeps_order_within(scope) => ordered - MEMORY,
        _ => ordered,
    };
    let orders_memory = ordered.contains(MEMORY);

    if releases && stores && orders_memory {
        operate(editor, caches, caches.write_backs(scope), scope);
    }
    // A fence cannot tell which earlier access it acquires by, so it waits for all.
    if releases || is_fence {
        wait(editor, awaited);
    }
    if !is_fence {
        let own = own_accesses(&inst);
        add_policy(&isa, &mut inst, caches.atomic_policy(scope, loads, stores));
        editor.push(inst);
        if acquires && loads {
            wait(editor, awaited & own);
        }
    }
    if acquires && loads && orders_memory {
        operate(editor, caches, caches.invalidations(scope), scope);
    }
}

fn order_plain(
    editor: &mut Editor,
    caches: &Caches,
    mut inst: MachineInst,
    source: Option<&ir::Inst>,
) {
    let isa = editor.isa;
    let flags = inst.memory.as_ref().map_or(AccessFlags::empty(), |access| access.flags);
    let loads = isa.has(&inst, InstructionFlags::MAY_LOAD);
    let stores = isa.has(&inst, InstructionFlags::MAY_STORE);
    // The bits mean other things on the atomics of buffers.
    if loads == stores {
        return editor.push(inst);
    }
    let is_last_use = loads && source.is_some_and(|load| load.metadata.has("amdgpu.last.use"));
    add_policy(&isa, &mut inst, caches.plain_policy(flags, loads, is_last_use));
    if stores && caches.lets_overtake(isa.int(&inst, OpName::cpol)) {
        wait(editor, MEMORY | Accesses::SCALAR);
    }
    let own = own_accesses(&inst);
    editor.push(inst);
    if flags.contains(AccessFlags::VOLATILE) {
        wait(editor, own & MEMORY);
    }
}

/// What to wait for until this access is done.
fn own_accesses(inst: &MachineInst) -> Accesses {
    let in_memory = if inst.def_count > 0 { Accesses::LOADS } else { Accesses::STORES };
    match inst.memory.as_ref().map(|access| access.address_space) {
        Some(space::LOCAL) => Accesses::LDS,
        Some(space::FLAT) => in_memory | Accesses::LDS,
        _ => in_memory,
    }
}

fn wait(editor: &mut Editor, accesses: Accesses) {
    if !accesses.is_empty() {
        let count = |kind| Operand::Int(if accesses.contains(kind) { 0 } else { -1 });
        editor.emit(Role::SI_WAIT, &Accesses::all().iter().map(count).collect::<Vec<_>>());
    }
}

fn add_policy(isa: &Isa, inst: &mut MachineInst, bits: i64) {
    let policy = isa.int(inst, OpName::cpol) | bits;
    isa.set(inst, OpName::cpol, Operand::Int(policy));
}

fn operate(editor: &mut Editor, caches: &Caches, roles: &[Role], scope: Scope) {
    let isa = editor.isa;
    for &role in roles {
        add_policy(&isa, editor.emit_to(role, &[], &[]), caches.scope_policy(scope));
    }
}
