//! Dependences that the hardware does not check, from the "required software-inserted wait states"
//! of each ISA manual. Where a table has several cases, the longest is taken.

use rustc_hash::FxHashSet;

use super::editor::{Editor, edit_block};
use super::isa::{Isa, overlap, span, units};
use super::sdwa::Selections;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand};
use crate::dag::MachineBlockId;
use crate::patterns::contract::gcn::{Format, Kind, OpName, Query, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// No hazard lasts more instructions than this.
const HORIZON: usize = 20;

// Operands of `s_waitcnt_depctr`, which waits for each kind of write or read whose field is zero.
pub const SCALAR_WRITES_DONE: i64 = 0xff9e;
const VECTOR_WRITES_DONE: i64 = 0x0fff;
const SGPR_WRITES_DONE: i64 = 0xf19c;
const MEMORY_SOURCES_READ: i64 = 0xffe3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// This many instructions must lie between.
    Idle(usize),
    /// This many vector instructions must lie between.
    VectorIdle(usize),
    /// An `s_waitcnt_depctr` with this operand must lie between.
    Wait(i64),
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, predecessors) = (Isa::new(fx.env), fx.machine.predecessors());
    let read = fx
        .machine
        .instructions()
        .filter(|inst| isa.is_valu(inst))
        .flat_map(|inst| units(inst.inputs()));
    let read: FxHashSet<u16> =
        read.filter(|&(file, _)| file == 's').map(|(_, number)| number / 2).collect();
    // The vector unit caches each pair of SGPRs that it reads, and a caller's may have read any.
    let is_callable = fx.state.get::<FunctionState>().kind == FunctionKind::Callable;
    let is_cached = |number: u16| is_callable || read.contains(&(number / 2));
    for block in fx.machine.layout.clone() {
        let tails = tails(fx, &predecessors, block);
        edit_block(fx, block, |editor, insts| {
            for inst in insts {
                editor.origin = inst.origin;
                for tail in &tails {
                    while let Some(remedy) =
                        unmet(&editor.isa, editor.out.iter().rev().chain(tail), &inst, &is_cached)
                    {
                        apply(editor, remedy);
                    }
                    if editor.out.len() >= HORIZON {
                        break;
                    }
                }
                editor.push(inst);
            }
        });
    }
    Ok(())
}

/// For each way into `block`, the instructions that run last before it, the latest first.
fn tails(
    fx: &FunctionContext,
    predecessors: &[Vec<MachineBlockId>],
    block: MachineBlockId,
) -> Vec<Vec<MachineInst>> {
    const MOST_WAYS: usize = 32;
    let (mut done, mut open) = (Vec::new(), vec![(block, Vec::new(), 0)]);
    while let Some((block, tail, depth)) = open.pop() {
        let earlier = &predecessors[block.index()];
        if earlier.is_empty()
            || tail.len() >= HORIZON
            || depth > HORIZON
            || done.len() + open.len() > MOST_WAYS
        {
            done.push(tail);
            continue;
        }
        for &before in earlier {
            let more = fx.machine[before].insts.iter().rev().take(HORIZON).cloned();
            open.push((before, tail.iter().cloned().chain(more).collect(), depth + 1));
        }
    }
    done
}

/// What is still needed before `inst`, after the `earlier` instructions, the latest first.
fn unmet<'i>(
    isa: &Isa,
    earlier: impl Iterator<Item = &'i MachineInst>,
    inst: &MachineInst,
    is_cached: &dyn Fn(u16) -> bool,
) -> Option<Remedy> {
    let (mut idle, mut vector_idle, mut waited) = (0, 0, i64::from(u16::MAX));
    for before in earlier.take(HORIZON) {
        let is_related = overlap(before.defs(), &inst.operands)
            || overlap(before.inputs(), inst.defs())
            || isa.kind(before) == Some(Kind::SetReg);
        match is_related.then(|| hazard(isa, before, inst)).flatten() {
            Some(Remedy::Idle(needed)) if idle < needed => {
                return Some(Remedy::Idle(needed - idle));
            }
            Some(Remedy::VectorIdle(needed)) if vector_idle < needed => {
                return Some(Remedy::VectorIdle(needed - vector_idle));
            }
            Some(Remedy::Wait(SCALAR_WRITES_DONE | SGPR_WRITES_DONE))
                if !units(before.defs()).any(|(file, number)| file == 's' && is_cached(number)) => {
            }
            Some(Remedy::Wait(operand)) if waited & !operand != 0 => {
                return Some(Remedy::Wait(operand));
            }
            _ => {}
        }
        idle += 1;
        let count = || before.inputs()[0].int().unwrap_or(0);
        match isa.role(before) {
            Some(Role::S_NOP) => idle += count() as usize,
            Some(Role::S_WAITCNT_DEPCTR) => waited &= count(),
            role => vector_idle += usize::from(role == Some(Role::V_NOP) || isa.is_valu(before)),
        }
    }
    None
}

fn apply(editor: &mut Editor, remedy: Remedy) {
    match remedy {
        Remedy::Idle(count) => editor.emit(Role::S_NOP, &[Operand::Int(count.min(8) as i64 - 1)]),
        Remedy::VectorIdle(_) => editor.emit(Role::V_NOP, &[]),
        Remedy::Wait(operand) => editor.emit(Role::S_WAITCNT_DEPCTR, &[Operand::Int(operand)]),
    };
}

fn in_file(operands: &[Operand], wanted: char) -> Vec<Operand> {
    operands
        .iter()
        .filter(|operand| span(operand).is_some_and(|(file, _)| file == wanted))
        .cloned()
        .collect()
}

fn hazard(isa: &Isa, first: &MachineInst, second: &MachineInst) -> Option<Remedy> {
    if isa.kind(first) == Some(Kind::SetReg) {
        return matches!(isa.kind(second), Some(Kind::GetReg | Kind::SetReg))
            .then_some(Remedy::Idle(2));
    }
    if isa.generation < 10 {
        gcn_hazard(isa, first, second).map(Remedy::Idle)
    } else {
        rdna_hazard(isa, first, second)
    }
}

fn gcn_hazard(isa: &Isa, first: &MachineInst, second: &MachineInst) -> Option<usize> {
    let (is_gfx940, kind) = (isa.env.has(Query::hasGFX940Insts), isa.kind(second));
    let info = isa.info(first)?;
    if isa.is_vector_memory(first) || isa.format(first) == Some(Format::SMEM) {
        let data = isa
            .operand(first, OpName::vdata)
            .filter(|data| span(data).is_some_and(|(_, numbers)| numbers.len() > 2));
        if isa.is_valu(second) {
            return data
                .filter(|&data| overlap(std::slice::from_ref(data), second.defs()))
                .map(|_| 1 + usize::from(is_gfx940));
        }
        // After a page fault a run of accesses is replayed, so none may overwrite another's address.
        return (isa.format(first) == isa.format(second) && overlap(first.inputs(), second.defs()))
            .then_some(1);
    }
    if isa.format(first) == Some(Format::MAI) {
        let accumulates = second.op == first.op
            && isa.operand(second, OpName::src2) == first.defs().first()
            && isa.env.has(Query::hasGFX90AInsts);
        return (!accumulates).then_some(isa.facts(first).passes.max(8) as usize + 4);
    }
    if !isa.is_valu(first) || !overlap(first.defs(), second.inputs()) {
        return None;
    }
    if overlap(&in_file(first.defs(), 's'), second.inputs()) {
        return match kind {
            _ if isa.is_vector_memory(second) => Some(5),
            Some(Kind::ReadLane | Kind::WriteLane | Kind::DivFmas) => Some(4),
            _ => (is_gfx940 && isa.is_valu(second)).then_some(2),
        };
    }
    let writes_part = Selections::of(isa, first)
        .is_some_and(|selections| selections.name(0) != "DWORD")
        || info.operands.iter().zip(&isa.facts(first).operands).skip(1).any(|(it, known)| {
            it.tied_to.is_some()
                && known.name.is_none()
                && isa.format(first) != Some(Format::VOPLanes)
        });
    match kind {
        _ if isa.format(second) == Some(Format::MAI)
            || isa.format(second) == Some(Format::Move) && !isa.env.has(Query::hasGFX90AInsts) =>
        {
            Some(3)
        }
        _ if isa.kind(first) == Some(Kind::Dot)
            && second.op != first.op
            && isa.env.has(Query::hasGFX90AInsts) =>
        {
            Some(3)
        }
        _ if isa.format(second) == Some(Format::VOPLanes) => Some(2),
        _ if !is_gfx940 || !isa.is_valu(second) => None,
        Some(Kind::ReadLane | Kind::ReadFirstLane) => Some(1),
        _ => (isa.facts(first).is_transcendental || writes_part).then_some(1),
    }
}

fn rdna_hazard(isa: &Isa, first: &MachineInst, second: &MachineInst) -> Option<Remedy> {
    let (is_gfx1250, feeds) =
        (isa.env.has(Query::hasGFX1250Insts), overlap(first.defs(), second.inputs()));
    let overwrites_sgpr_source = overlap(&in_file(first.inputs(), 's'), second.defs());
    let is_transcendental = isa.facts(first).is_transcendental;
    match isa.generation {
        _ if isa.format(first) == Some(Format::WMMA) && isa.is_valu(second) => {
            let factors: Vec<Operand> = isa.sources(second).into_iter().take(2).collect();
            match isa.format(second) {
                Some(Format::WMMA) if !overlap(first.defs(), &factors) => None,
                _ if is_gfx1250 => Some(Remedy::VectorIdle(9)),
                Some(Format::WMMA) => Some(Remedy::VectorIdle(1)),
                _ => None,
            }
        }
        _ if is_gfx1250 => {
            (is_transcendental && isa.is_valu(second)).then_some(Remedy::VectorIdle(1))
        }
        10 if !isa.env.has(Query::hasGFX10_3Insts)
            && overwrites_sgpr_source
            && !isa.is_valu(second) =>
        {
            (isa.is_vector_memory(first) || isa.format(first) == Some(Format::DS))
                .then_some(Remedy::Wait(MEMORY_SOURCES_READ))
        }
        11 if is_transcendental && feeds && isa.is_valu(second) => {
            Some(Remedy::Wait(VECTOR_WRITES_DONE))
        }
        // An SGPR that the vector unit has read is cached there, and a later write is not forwarded.
        11 | 12
            if (isa.generation == 12 || isa.lanes == 64)
                && overlap(&in_file(first.defs(), 's'), second.inputs()) =>
        {
            let is_affected = isa.is_salu(first) && (isa.is_valu(second) || isa.is_salu(second))
                || isa.is_valu(first) && isa.is_valu(second);
            is_affected.then_some(Remedy::Wait(if isa.is_valu(first) {
                SGPR_WRITES_DONE
            } else {
                SCALAR_WRITES_DONE
            }))
        }
        _ => None,
    }
}
