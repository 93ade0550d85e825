//! The hazards of gfx8 and gfx9, which leave many dependences to the program.

use super::Length::*;
use super::step::{EXEC, M0, SGPRS, Step, VGPRS};
use super::{Hazard, READ_TOO_SOON};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Kind, OpName, Query};
use crate::targets::gcn::machine::isa::{Isa, overlap, span};

const GCN: Hazard = Hazard { chips: |isa| isa.generation < 10, ..READ_TOO_SOON };
const GFX942: Hazard = Hazard { chips: is_gfx942, ..READ_TOO_SOON };

pub const HAZARDS: &[Hazard] = &[
    Hazard {
        what: "a memory access reads an SGPR that the vector unit wrote",
        source: "checkVMEMHazards",
        second: |it| it.is_vmem(),
        link: |first, second| first.feeds(second, SGPRS) || first.writes.has_any_of(EXEC),
        lasts: WaitStates(5),
        ..GCN
    },
    Hazard {
        what: "a lane is chosen by an SGPR that the vector unit wrote",
        source: "checkRWLaneHazards",
        second: |it| it.is_kind(Kind::ReadLane) || it.is_kind(Kind::WriteLane),
        link: |first, second| {
            overlap(first.inst.defs(), second.operand(OpName::src1).cloned().as_slice())
        },
        lasts: WaitStates(4),
        ..GCN
    },
    Hazard {
        what: "v_div_fmas reads the VCC that the vector unit wrote",
        source: "checkDivFMasHazards",
        second: |it| it.is_kind(Kind::DivFmas),
        link: |first, second| first.writes.meets(&second.masks),
        lasts: WaitStates(4),
        ..GCN
    },
    Hazard {
        what: "another lane reads a VGPR that was just written",
        source: "checkDPPHazards",
        first: |_| true,
        second: |it| it.is(Format::VOPLanes) || it.has_dpp,
        link: |first, second| first.feeds(second, VGPRS),
        lasts: WaitStates(2),
        ..GCN
    },
    Hazard {
        what: "a hardware register is accessed after it was set",
        source: "checkGetRegHazards",
        first: |it| it.is_kind(Kind::SetReg),
        second: |it| it.is_kind(Kind::GetReg) || it.is_kind(Kind::SetReg),
        link: |first, second| hardware_register(first) == hardware_register(second),
        lasts: WaitStates(2),
        ..GCN
    },
    Hazard {
        what: "a message or an access reads the M0 that the scalar unit wrote",
        source: "checkReadM0Hazards",
        first: |it| it.is_salu() && it.writes.has_any_of(M0),
        second: |it| (!it.is_valu() && !it.is_salu()) || it.is(Format::VINTRP),
        lasts: WaitStates(1),
        ..GCN
    },
    Hazard {
        what: "the data of a store of more than 64 bits is overwritten",
        source: "checkVALUHazardsHelper",
        first: |it| it.is_vmem() && has_wide_data(it),
        link: |store, second| {
            overlap(store.operand(OpName::vdata).cloned().as_slice(), second.inst.defs())
        },
        lasts: Computed(|isa, _, _| if is_gfx942(isa) { 2 } else { 1 }),
        ..GCN
    },
    Hazard {
        what: "a run of accesses could not be replayed after a page fault",
        source: "checkSoftClauseHazards",
        chips: |isa| isa.env.has(Query::supportsXNACK) && isa.generation < 10,
        first: |it| it.is_vmem(),
        second: |it| it.is_vmem(),
        link: spoils_replay,
        ended_by: |it, _| !it.is_vmem(),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a run of scalar loads could not be replayed after a page fault",
        source: "checkSoftClauseHazards",
        chips: |isa| isa.env.has(Query::supportsXNACK),
        first: |it| it.is(Format::SMEM),
        second: |it| it.is(Format::SMEM),
        link: spoils_replay,
        ended_by: |it, _| !it.is(Format::SMEM),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "the vector unit reads an SGPR that it wrote",
        source: "checkVALUHazards",
        link: |first, second| first.feeds(second, SGPRS),
        lasts: WaitStates(2),
        ..GFX942
    },
    Hazard {
        what: "one lane is read of a VGPR that was just written",
        source: "checkVALUHazards",
        second: |it| it.is_kind(Kind::ReadLane) || it.is_kind(Kind::ReadFirstLane),
        lasts: WaitStates(1),
        ..GFX942
    },
    Hazard {
        what: "a transcendental result is not forwarded to the other pipeline",
        source: "checkVALUHazards",
        first: |it| it.facts.is_transcendental,
        second: |it| it.is_valu() && !it.facts.is_transcendental,
        lasts: WaitStates(1),
        ..GFX942
    },
    Hazard {
        what: "a result in part of a register is not forwarded",
        source: "getDstSelForwardingOperand",
        first: |it| it.is_valu() && it.writes_part,
        link: |first, second| first.is_touched_by(second),
        lasts: WaitStates(1),
        ..GFX942
    },
];

fn is_gfx942(isa: &Isa) -> bool {
    isa.env.has(Query::hasGFX940Insts)
}

/// The number of the register that `s_getreg` or `s_setreg` names.
pub fn hardware_register(step: &Step) -> Option<i64> {
    step.immediate().map(|field| field & 63)
}

fn has_wide_data(access: &Step) -> bool {
    let data = access.operand(OpName::vdata).and_then(span);
    access.has(InstructionFlags::MAY_STORE) && data.is_some_and(|(_, numbers)| numbers.len() > 2)
}

/// A replay repeats the whole run, so it must find every address as it was, and the memory too.
fn spoils_replay(first: &Step, second: &Step) -> bool {
    let loses_own_address = |it: &Step| it.writes.meets(&it.reads);
    let follows_load = first.inst.def_count > 0;
    second.writes.meets(&first.reads)
        || loses_own_address(first)
        || (follows_load && loses_own_address(second))
        || (follows_load && second.has(InstructionFlags::MAY_STORE))
}
