//! Waiting for memory: LLVM's `SIInsertWaitcnts`.
//!
//! Each kind of access has a counter of those under way. Where accesses finish in order, a result
//! is there once the counter has fallen to the number issued after it. Scalar loads finish in any
//! order, and a flat access may go either way, so while one is under way only zero is safe.
//!
//! What is under way at a block's start is the worst of what its predecessors leave. That only
//! grows, and is bounded, so repeating until nothing changes ends.

use std::collections::BTreeMap;

use super::editor::{Editor, edit_block};
use super::isa::{Isa, units};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::AccessFlags;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Kind, Query, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::space;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

const LOAD: usize = 0;
const STORE: usize = 1;
const LDS: usize = 2;
const SCALAR: usize = 3;
/// On gfx1250, the accesses whose source registers may still be read.
const TRANSLATION: usize = 4;
const EXPORT: usize = 5;
const SAMPLE: usize = 6;
const RAY: usize = 7;
const COUNTERS: usize = 8;
/// From gfx12 each counter has an instruction of its own.
const WAIT_ROLES: [Role; COUNTERS] = [
    Role::S_WAIT_LOADCNT,
    Role::S_WAIT_STORECNT,
    Role::S_WAIT_DSCNT,
    Role::S_WAIT_KMCNT,
    Role::S_WAIT_XCNT,
    Role::S_WAIT_EXPCNT,
    Role::S_WAIT_SAMPLECNT,
    Role::S_WAIT_BVHCNT,
];
/// The field of `s_setreg` for bit 25 of MODE, with which gfx1250 lets the translations of several
/// runs of accesses overlap. The waits for [`TRANSLATION`] are what makes that safe.
const MULTI_GROUP_REPLAY: i64 = 1 | 25 << 6;
/// Every level's counters hold this much, and waiting for less than is needed is safe.
const LARGEST_COUNT: u8 = 14;

/// Stands among the registers for what a load straight into the LDS will write.
const WHOLE_LDS: (char, u16) = ('l', 0);

/// For each counter, the count to wait for.
type Wait = [Option<u8>; COUNTERS];

#[derive(Clone, Default, PartialEq, Eq)]
struct Counter {
    /// For each register that an access will write, how many accesses were issued after it.
    later: BTreeMap<(char, u16), u8>,
    is_busy: bool,
    is_unordered: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
struct UnderWay([Counter; COUNTERS]);

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    let mut at_start = vec![UnderWay::default(); fx.machine.block_limit()];
    let is_callable = fx.state.get::<FunctionState>().kind == FunctionKind::Callable;
    at_start[layout[0].index()].0[counter(&isa, STORE)].is_busy =
        is_callable && isa.generation >= 10;
    let mut is_stale = vec![true; at_start.len()];
    while layout.iter().any(|block| is_stale[block.index()]) {
        for &block in &layout {
            if !std::mem::take(&mut is_stale[block.index()]) {
                continue;
            }
            let mut state = at_start[block.index()].clone();
            for inst in &fx.machine[block].insts {
                state.pass(&isa, inst);
            }
            for successor in &fx.machine[block].successors {
                is_stale[successor.index()] |= at_start[successor.index()].include(&state);
            }
        }
    }
    // With this feature, a fault is reported at the very access that caused it.
    let is_precise = fx.env.has(Query::isPreciseMemoryEnabled)
        || fx.function.attributes.has_feature("+precise-memory");
    for &block in &layout {
        let mut state = std::mem::take(&mut at_start[block.index()]);
        edit_block(fx, block, |editor, insts| {
            match block == layout[0] {
                true if is_callable => wait_for_caller(editor),
                true => allow_overlapping_translations(editor),
                false => {}
            }
            for inst in insts {
                editor.origin = inst.origin;
                emit(editor, state.pass(&isa, &inst));
                let is_access = isa.is_vector_memory(&inst)
                    || matches!(isa.format(&inst), Some(Format::DS | Format::SMEM | Format::MIMG));
                if isa.role(&inst) != Some(Role::SI_WAIT) {
                    editor.push(inst);
                }
                if is_precise && is_access {
                    emit(editor, state.drain());
                }
            }
        });
    }
    Ok(())
}

/// The caller may have left anything under way. Its stores write no register, so they may go on.
fn wait_for_caller(editor: &mut Editor) {
    let isa = editor.isa;
    let mut kinds = vec![LOAD, LDS, SCALAR];
    if !isa.env.has(Query::hasGFX1250Insts) {
        // A set that has no waits for these has nothing that starts them either.
        let is_known = |&kind: &usize| {
            isa.generation < 12 || isa.env.set.contract.role(WAIT_ROLES[kind]).is_some()
        };
        kinds.extend([EXPORT, SAMPLE, RAY].into_iter().filter(is_known));
    }
    let mut wait: Wait = [None; COUNTERS];
    kinds.into_iter().for_each(|kind| wait[counter(&isa, kind)] = Some(0));
    emit(editor, wait);
}

/// The code is right without it, so a set may lack the instruction.
fn allow_overlapping_translations(editor: &mut Editor) {
    let env = editor.isa.env;
    let set_mode = env.set.contract.role(Role::S_SETREG_IMM32_B32);
    if let Some(set_mode) = set_mode.filter(|_| env.has(Query::hasGFX1250Insts)) {
        editor.emit_instruction(set_mode, &[], &[1, MULTI_GROUP_REPLAY].map(Operand::Int));
    }
}

/// Older levels count two kinds of access together.
fn counter(isa: &Isa, kind: usize) -> usize {
    match kind {
        STORE if isa.generation < 10 => LOAD,
        SAMPLE | RAY if isa.generation < 12 => LOAD,
        SCALAR if isa.generation < 12 => LDS,
        _ => kind,
    }
}

impl UnderWay {
    /// Says whether that added anything.
    fn include(&mut self, other: &UnderWay) -> bool {
        let before = self.clone();
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            own.is_busy |= other.is_busy;
            own.is_unordered |= other.is_unordered;
            for (&unit, &later) in &other.later {
                own.later.entry(unit).and_modify(|own| *own = later.min(*own)).or_insert(later);
            }
        }
        *self != before
    }

    /// The wait after which nothing is under way.
    fn drain(&mut self) -> Wait {
        std::mem::take(self).0.map(|counter| counter.is_busy.then_some(0))
    }

    /// Moves past `inst`, and returns the wait that must come before it.
    fn pass(&mut self, isa: &Isa, inst: &MachineInst) -> Wait {
        let wait = self.needed(isa, inst);
        for (counter, count) in self.0.iter_mut().zip(wait) {
            match count {
                Some(0) => *counter = Counter::default(),
                Some(count) => counter.later.retain(|_, later| *later < count),
                None => {}
            }
        }
        self.issue(isa, inst);
        wait
    }

    fn needed(&self, isa: &Isa, inst: &MachineInst) -> Wait {
        let mut wait: Wait = [None; COUNTERS];
        for (index, counter) in
            self.0.iter().enumerate().filter(|(_, counter)| !counter.later.is_empty())
        {
            let holds_only_sources =
                index == TRANSLATION || (index == EXPORT && isa.generation < 11);
            let touched = if holds_only_sources { inst.defs() } else { &inst.operands };
            let needs_lds = matches!(isa.format(inst), Some(Format::DS | Format::FLAT))
                || isa.kind(inst) == Some(Kind::Barrier);
            let later = units(touched)
                .chain(needs_lds.then_some(WHOLE_LDS))
                .filter_map(|unit| counter.later.get(&unit).copied())
                .min();
            wait[index] = later.map(|later| if counter.is_unordered { 0 } else { later });
        }
        let leaves = isa.has(inst, InstructionFlags::CALL | InstructionFlags::RETURN)
            && isa.role(inst) != Some(Role::S_ENDPGM);
        let mut drained: Vec<usize> = match isa.role(inst) {
            Some(Role::SI_WAIT) => {
                (0..4).filter(|&kind| inst.operands[kind] == Operand::Int(0)).collect()
            }
            _ if isa.kind(inst) == Some(Kind::Barrier) && !backs_off_at_barrier(isa) => {
                vec![LOAD, STORE, LDS]
            }
            _ if must_run_once(isa, inst) => vec![TRANSLATION],
            _ if leaves || matches!(inst.op, MachineOp::InlineAsm(_)) => {
                vec![LOAD, LDS, SCALAR, TRANSLATION, EXPORT]
            }
            role if matches!(
                role,
                Some(Role::S_AND_SAVEEXEC | Role::S_OR_SAVEEXEC | Role::S_ANDN2_SAVEEXEC)
            ) || inst.defs().contains(&isa.exec()) =>
            {
                vec![TRANSLATION, EXPORT]
            }
            _ => Vec::new(),
        };
        if drained.contains(&LOAD) {
            drained.push(SAMPLE);
        }
        for index in drained
            .into_iter()
            .map(|kind| counter(isa, kind))
            .filter(|&index| self.0[index].is_busy)
        {
            wait[index] = Some(0);
        }
        wait
    }

    fn issue(&mut self, isa: &Isa, inst: &MachineInst) {
        let vector = if inst.def_count > 0 { LOAD } else { STORE };
        let may_be_lds =
            inst.memory.as_ref().is_none_or(|access| access.address_space == space::FLAT);
        let (kinds, is_unordered): (&[usize], bool) = match isa.format(inst) {
            _ if isa.kind(inst) == Some(Kind::LoadToLds) => {
                self.0[LOAD].add(&[], false);
                self.0[LOAD].later.insert(WHOLE_LDS, 0);
                return;
            }
            Some(Format::EXP) => return self.0[EXPORT].add(inst.inputs(), true),
            Some(Format::LDSDIR) => (&[EXPORT], false),
            Some(Format::MIMG) if uses_sampler(isa, inst) => (&[SAMPLE], false),
            Some(Format::FLAT) if may_be_lds => (&[vector, LDS], true),
            _ if isa.is_vector_memory(inst) => (&[vector], false),
            Some(Format::DS) => (&[LDS], false),
            Some(Format::SMEM) => (&[SCALAR], true),
            _ if matches!(
                isa.role(inst),
                Some(
                    Role::BUFFER_WBINVL1
                        | Role::BUFFER_WBINVL1_VOL
                        | Role::BUFFER_WBL2
                        | Role::GLOBAL_WB
                )
            ) =>
            {
                (&[STORE], true)
            }
            Some(Format::Cache) if isa.generation >= 12 => (&[LOAD], true),
            _ if isa.has(inst, InstructionFlags::CALL) && isa.generation >= 10 => (&[STORE], true),
            _ => return,
        };
        for &kind in kinds {
            self.0[counter(isa, kind)].add(inst.defs(), is_unordered);
        }
        if isa.generation >= 12
            && isa.format(inst) != Some(Format::DS)
            && isa.env.has(Query::hasGFX1250Insts)
        {
            self.0[TRANSLATION].add(inst.inputs(), true);
        }
    }
}

/// The sampler also fetches the fragments of a multisampled image.
fn uses_sampler(isa: &Isa, inst: &MachineInst) -> bool {
    let operation = isa.facts(inst).image_operation.map_or("", |name| name.as_str());
    ["sample", "gather", "getlod", "msaa"].iter().any(|start| operation.starts_with(start))
}

/// Whether a wave that faults while it waits at a barrier can leave it again.
fn backs_off_at_barrier(isa: &Isa) -> bool {
    isa.generation >= 10 || isa.env.has(Query::hasGFX90AInsts)
}

/// After a page fault gfx1250 replays all accesses that are not yet translated.
fn must_run_once(isa: &Isa, inst: &MachineInst) -> bool {
    let Some(access) = inst.memory.as_ref().filter(|_| isa.is_vector_memory(inst)) else {
        return false;
    };
    let stores = isa.has(inst, InstructionFlags::MAY_STORE);
    access.flags.contains(AccessFlags::VOLATILE)
        || (stores && (access.atomic.is_some() || isa.has(inst, InstructionFlags::MAY_LOAD)))
}

impl Counter {
    fn add(&mut self, registers: &[Operand], is_unordered: bool) {
        self.later.values_mut().for_each(|later| *later = LARGEST_COUNT.min(*later + 1));
        self.later.extend(units(registers).map(|unit| (unit, 0)));
        self.is_busy = true;
        self.is_unordered |= is_unordered;
    }
}

fn emit(editor: &mut Editor, wait: Wait) {
    let count = |count: u8| [Operand::Int(count.into())];
    if editor.isa.generation >= 12 {
        for (role, wanted) in
            WAIT_ROLES.into_iter().zip(wait).filter_map(|(role, wanted)| Some((role, wanted?)))
        {
            editor.emit(role, &count(wanted));
        }
        return;
    }
    let fields = [LOAD, LDS, EXPORT].map(|index| wait[index]);
    if fields.iter().any(Option::is_some) {
        // One byte for each counter; the printer leaves out one that is 255.
        let [load, lds, export] = fields.map(|count| i64::from(count.unwrap_or(u8::MAX)));
        editor.emit(Role::S_WAITCNT, &[Operand::Int(load | lds << 8 | export << 16)]);
    }
    if let Some(wanted) = wait[STORE] {
        editor.emit(Role::S_WAITCNT_VSCNT, &count(wanted));
    }
}
