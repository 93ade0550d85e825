//! Atomic orderings and `volatile`, as cache policies, waits and cache operations.
//!
//! An access at some scope bypasses the caches that are private to less than that scope. A release
//! first waits for earlier accesses and writes such caches back; an acquire waits for the access
//! and then invalidates them.

use super::editor::{Editor, rewrite};
use super::isa::Isa;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand};
use crate::dag::AccessFlags;
use crate::ir::Ordering;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{OpName, Query, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::space;

// The bits of `cpol` before gfx12. gfx942 calls GLC `sc0`, SLC `nt` and SCC `sc1`.
const GLC: i64 = 1;
const SLC: i64 = 2;
const DLC: i64 = 4;
const SCC: i64 = 16;
// From gfx12 it holds a temporal hint, and above that a scope.
const NON_TEMPORAL_HINT: i64 = 1;
const SCOPE_SHIFT: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Wave,
    Workgroup,
    Agent,
    System,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    rewrite(fx, |editor, mut inst| {
        let Some((ordering, scope)) = ordering_of(&isa, &inst) else {
            return order_plain(editor, inst);
        };
        let (is_fence, loads, stores) = (
            isa.role(&inst) == Some(Role::ATOMIC_FENCE),
            isa.has(&inst, InstructionFlags::MAY_LOAD),
            isa.has(&inst, InstructionFlags::MAY_STORE),
        );
        let releases = matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst);
        let acquires = matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
            && (loads || is_fence);
        if scope > Scope::Wave && (releases || is_fence) {
            if releases && (stores || is_fence) {
                write_back(editor, scope);
            }
            wait_for_all(editor);
        }
        if !is_fence {
            let policy = scope_policy(&isa, scope, loads, stores)
                .filter(|_| ordering != Ordering::Unordered);
            add_policy(&isa, &mut inst, policy.unwrap_or(0));
            editor.push(inst);
        }
        if scope > Scope::Wave && acquires {
            wait_for_all(editor);
            invalidate(editor, scope);
        }
    });
    Ok(())
}

fn ordering_of(isa: &Isa, inst: &MachineInst) -> Option<(Ordering, Scope)> {
    use Ordering::*;
    if isa.role(inst) == Some(Role::ATOMIC_FENCE) {
        let immediate = |index: usize| inst.inputs()[index].int().unwrap_or(-1);
        let ordering = [(4, Acquire), (5, Release), (6, AcqRel)]
            .into_iter()
            .find(|&(number, _)| number == immediate(0));
        let scopes = [Scope::Wave, Scope::System, Scope::Agent, Scope::Workgroup, Scope::Wave];
        let scope = scopes.get(immediate(1) as usize).copied().unwrap_or(Scope::System);
        return Some((ordering.map_or(SeqCst, |(_, ordering)| ordering), scope));
    }
    let access = inst.memory.as_ref()?;
    let atomic = access.atomic.as_ref()?;
    let scope = match atomic.scope.trim_end_matches("one-as").trim_end_matches('-') {
        "singlethread" | "wavefront" => Scope::Wave,
        "workgroup" => Scope::Workgroup,
        "agent" | "cluster" => Scope::Agent,
        _ => Scope::System,
    };
    let widest = match access.address_space {
        space::PRIVATE => Scope::Wave,
        space::LOCAL => Scope::Workgroup,
        _ => Scope::System,
    };
    Some((atomic.ordering, scope.min(widest)))
}

fn order_plain(editor: &mut Editor, mut inst: MachineInst) {
    let isa = editor.isa;
    let flags = inst
        .memory
        .as_ref()
        .filter(|_| isa.is_vector_memory(&inst))
        .map_or(AccessFlags::empty(), |access| access.flags);
    let (is_volatile, loads) =
        (flags.contains(AccessFlags::VOLATILE), isa.has(&inst, InstructionFlags::MAY_LOAD));
    if is_volatile {
        let bypass = scope_policy(&isa, Scope::System, loads, !loads).unwrap_or(0);
        add_policy(&isa, &mut inst, bypass | if isa.generation == 11 { DLC } else { 0 });
    } else if flags.contains(AccessFlags::NON_TEMPORAL) {
        let streaming = match isa.generation {
            12.. => NON_TEMPORAL_HINT,
            _ if isa.env.has(Query::hasGFX940Insts) || (isa.generation >= 10 && loads) => SLC,
            _ => GLC | SLC,
        };
        add_policy(&isa, &mut inst, streaming);
    }
    editor.push(inst);
    if is_volatile {
        editor.emit(Role::SI_WAIT, &[0, 0, -1, -1].map(Operand::Int));
    }
}

fn add_policy(isa: &Isa, inst: &mut MachineInst, bits: i64) {
    let policy = isa.int(inst, OpName::cpol) | bits;
    isa.set(inst, OpName::cpol, Operand::Int(policy));
}

/// The bits that take an access out to `scope`.
fn scope_policy(isa: &Isa, scope: Scope, loads: bool, stores: bool) -> Option<i64> {
    if isa.generation >= 12 {
        let is_one_unit = scope == Scope::Workgroup && isa.env.has(Query::hasGFX1250Insts);
        return (!is_one_unit).then_some((scope as i64) << SCOPE_SHIFT);
    }
    if isa.env.has(Query::hasGFX940Insts) {
        // On a read-modify-write, `sc0` asks for the old value instead.
        let bits = [0, GLC, SCC, GLC | SCC][scope as usize];
        return if loads && stores { (scope == Scope::System).then_some(SCC) } else { Some(bits) };
    }
    match (isa.generation, scope) {
        _ if stores => None,
        (10, Scope::Agent | Scope::System) => Some(GLC | DLC),
        (_, Scope::Agent | Scope::System) | (10.., Scope::Workgroup) => Some(GLC),
        _ => None,
    }
}

fn wait_for_all(editor: &mut Editor) {
    editor.emit(Role::SI_WAIT, &[0, 0, 0, -1].map(Operand::Int));
}

fn cache_operation(editor: &mut Editor, role: Role, scope: Scope) {
    let isa = editor.isa;
    let has_scope = isa.generation >= 12 || isa.env.has(Query::hasGFX940Insts);
    let policy = scope_policy(&isa, scope, true, false).filter(|_| has_scope).unwrap_or(0);
    add_policy(&isa, editor.emit_to(role, &[], &[]), policy);
}

fn write_back(editor: &mut Editor, scope: Scope) {
    let env = editor.isa.env;
    let narrowest = if env.has(Query::hasGFX940Insts) || env.has(Query::hasGFX1250Insts) {
        Scope::Agent
    } else {
        Scope::System
    };
    match editor.isa.generation {
        _ if scope < narrowest => {}
        12.. => cache_operation(editor, Role::GLOBAL_WB, scope),
        _ if env.has(Query::hasGFX90AInsts) => cache_operation(editor, Role::BUFFER_WBL2, scope),
        _ => {}
    }
}

fn invalidate(editor: &mut Editor, scope: Scope) {
    let env = editor.isa.env;
    let roles: &[Role] = match (editor.isa.generation, scope) {
        // The waves of a workgroup share their first cache, except on gfx10 to gfx1200.
        (..=9, Scope::Workgroup) => &[],
        (_, Scope::Workgroup) if env.has(Query::hasGFX1250Insts) => &[],
        (12.., _) => &[Role::GLOBAL_INV],
        (10.., Scope::Workgroup) => &[Role::BUFFER_GL0_INV],
        (10.., _) => &[Role::BUFFER_GL1_INV, Role::BUFFER_GL0_INV],
        _ if env.has(Query::hasGFX940Insts) => &[Role::BUFFER_INV],
        (_, Scope::System) if env.has(Query::hasGFX90AInsts) => {
            &[Role::BUFFER_INVL2, Role::BUFFER_WBINVL1_VOL]
        }
        _ => &[Role::BUFFER_WBINVL1_VOL],
    };
    roles.iter().for_each(|&role| cache_operation(editor, role, scope));
}
