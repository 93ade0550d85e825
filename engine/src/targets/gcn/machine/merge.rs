//! Merging memory instructions that share a base register: LLVM's `SILoadStoreOptimizer`.

use super::definitions::forward_copies;
use super::editor::{Editor, edit_block};
use super::isa::{Bank, Isa, slice};
use crate::codegen::machine::{MachineInst, Operand};
use crate::codegen::{FunctionContext, fact, guard, refuse, require};
use crate::dag::InstructionId;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, OpName, Query, Role};
use crate::source::Diagnostic;

/// How many instructions ahead a partner is looked for.
const WINDOW: usize = 64;
/// Scalar loads grow by doubling, from one register to at most eight.
const ROUNDS: usize = 3;

/// Of the two offsets of a pair of LDS accesses.
const LARGEST_OFFSET: i64 = 255;

/// One instruction that does the work of two.
struct Merger {
    instruction: InstructionId,
    offsets: Vec<Operand>,
    /// What must be added to the base first, so that the offsets fit.
    rebase: i64,
    /// Whether the later of the two has the lower address.
    is_reversed: bool,
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    for _ in 0..ROUNDS {
        let mut has_merged = false;
        for block in fx.machine.layout.clone() {
            has_merged |= edit_block(fx, block, merge_block);
        }
        if !has_merged {
            break;
        }
        forward_copies(fx);
    }
    Ok(())
}

fn merge_block(editor: &mut Editor, insts: Vec<MachineInst>) -> bool {
    let mut insts: Vec<Option<MachineInst>> = insts.into_iter().map(Some).collect();
    let mut has_merged = false;
    for index in 0..insts.len() {
        let Some(first) = insts[index].take() else { continue };
        let partner =
            guard::consider_machine(first.origin, || find_partner(editor, &first, &insts[index..]));
        let Some((distance, merger)) = partner else {
            editor.push(first);
            continue;
        };
        has_merged = true;
        editor.origin = first.origin;
        let Some(second) = insts[index + distance].take() else { continue };
        let pair = if merger.is_reversed { [&second, &first] } else { [&first, &second] };
        let mut sources = vec![first.inputs()[0].clone()];
        if merger.rebase != 0 {
            let has_plain_add = editor.isa.env.has(Query::hasAddNoCarry);
            let add = if has_plain_add { Role::V_ADD_U32 } else { Role::V_ADD_CO_U32 };
            sources[0] = editor.emit(add, &[Operand::Int(merger.rebase), sources[0].clone()]);
        }
        if first.def_count == 0 {
            sources.extend(pair.map(|store| store.inputs()[1].clone()));
        }
        sources.extend(merger.offsets);
        let merged = editor.emit_instruction(merger.instruction, &[], &sources);
        (merged.id, merged.memory) = (first.id, first.memory.clone());
        match merged.defs().first().cloned() {
            // The second store's data may not exist until its own place.
            None => insts[index + distance] = editor.out.pop(),
            Some(tuple) => {
                let mut position = 0;
                for load in pair {
                    let dwords = editor.dwords(&load.defs()[0]);
                    editor.copy(&load.defs()[0], &slice(&tuple, position, dwords));
                    position += dwords;
                }
            }
        }
    }
    has_merged
}

fn find_partner(
    editor: &Editor,
    first: &MachineInst,
    rest: &[Option<MachineInst>],
) -> Option<(usize, Merger)> {
    let isa = editor.isa;
    let is_plain =
        |inst: &MachineInst| inst.memory.as_ref().is_some_and(|access| access.is_simple());
    let (is_scalar, is_store) = (isa.format(first) == Some(Format::SMEM), first.def_count == 0);
    isa.facts(first).merges_into?;
    require!(is_plain(first), "{} is [neither volatile nor|volatile or] atomic", first)?;
    let mut has_candidate = false;
    // A later load has to move up past these.
    let mut passed_stores: Vec<&MachineInst> = Vec::new();
    for (distance, other) in rest.iter().enumerate().take(WINDOW) {
        let Some(other) = other else { continue };
        if isa.has(other, InstructionFlags::TERMINATOR) {
            break;
        }
        let is_alike =
            other.op == first.op && is_plain(other) && other.inputs()[0] == first.inputs()[0];
        if is_alike {
            has_candidate = true;
            let merger = if is_scalar {
                scalar_merger(editor, first, other)
            } else {
                lds_merger(&isa, first, other)
            };
            let may_move_up = passed_stores.iter().all(|store| are_apart(&isa, store, other));
            if let Some(merger) = merger.filter(|_| may_move_up) {
                fact!("{} has the same base and an offset that fits", other);
                return Some((distance, merger));
            }
        }
        // Scalar loads read only what nothing writes.
        let touches_lds = matches!(isa.format(other), Some(Format::DS | Format::FLAT));
        let conflicts = touches_lds && (is_store || isa.has(other, InstructionFlags::MAY_STORE));
        let conflicts = conflicts && !is_scalar;
        if conflicts && !is_store {
            passed_stores.push(other);
        }
        if other.orders_memory(isa.env.set) || (conflicts && !are_apart(&isa, first, other)) {
            return refuse!(
                "{} comes before any partner of {}, and no access may pass it",
                other,
                first
            );
        }
    }
    match has_candidate {
        true => refuse!(
            "the offsets of {} and the others from its base do not fit one instruction",
            first
        ),
        false => refuse!("no later access like {} uses the same base register", first),
    }
}

fn scalar_merger(editor: &Editor, first: &MachineInst, second: &MachineInst) -> Option<Merger> {
    let isa = editor.isa;
    let dwords = editor.dwords(&first.defs()[0]);
    let [a, b] = [first, second].map(|load| isa.int(load, OpName::offset));
    let is_adjacent = a.abs_diff(b) == 4 * u64::from(dwords)
        && editor.bank(&first.defs()[0]) == Some(Bank::Scalar);
    let instruction =
        isa.facts(first).merges_into.filter(|&wide| is_adjacent && isa.offers(wide))?;
    Some(Merger {
        instruction,
        offsets: vec![Operand::Int(a.min(b))],
        rebase: 0,
        is_reversed: b < a,
    })
}

/// Each offset has eight bits, and counts elements or runs of 64 of them.
fn lds_merger(isa: &Isa, first: &MachineInst, second: &MachineInst) -> Option<Merger> {
    // The element is the result of a load, and follows the address of a store.
    let element = isa.info(first)?.operands.get(usize::from(first.def_count == 0))?.class()?;
    let (facts, bytes) = (isa.facts(first), 4 * i64::from(isa.class_dwords(element)));
    let [a, b] = [first, second].map(|access| isa.int(access, OpName::offset));
    let (low, high) = (a.min(b), a.max(b));
    let pairs = [(facts.merges_into_stride_64, 64 * bytes), (facts.merges_into, bytes)];
    let from_base = |(pair, unit): (Option<InstructionId>, i64), rebase: i64| {
        let offsets = [low - rebase, high - rebase];
        let fits = a != b && offsets.iter().all(|it| it % unit == 0 && it / unit <= LARGEST_OFFSET);
        let instruction = pair.filter(|&pair| fits && isa.offers(pair))?;
        let offsets = offsets.map(|offset| Operand::Int(offset / unit)).to_vec();
        Some(Merger { instruction, offsets, rebase, is_reversed: b < a })
    };
    // The roundest base that reaches both is the likeliest to serve other pairs too.
    let from_new_base = |(pair, unit): (Option<InstructionId>, i64)| {
        let mut bases =
            (0..u16::BITS).rev().map(|zeros| ((low / unit) >> zeros << zeros) * unit + low % unit);
        bases.find_map(|rebase| from_base((pair, unit), rebase))
    };
    let as_they_are = pairs.into_iter().find_map(|pair| from_base(pair, 0));
    as_they_are.or_else(|| pairs.into_iter().find_map(from_new_base))
}

/// Whether two accesses of the LDS are known to have no byte in common.
fn are_apart(isa: &Isa, one: &MachineInst, other: &MachineInst) -> bool {
    let bytes = |inst: &MachineInst| {
        let access = inst.memory.as_ref().filter(|access| access.is_simple())?;
        let start = isa.operand(inst, OpName::offset)?.int()?;
        Some((
            isa.operand(inst, OpName::addr)?.clone(),
            start..start + i64::from(access.ty.bytes()),
        ))
    };
    bytes(one).zip(bytes(other)).is_some_and(|((base, these), (other_base, those))| {
        base == other_base && (these.end <= those.start || those.end <= these.start)
    })
}
