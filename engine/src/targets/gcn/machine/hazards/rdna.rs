//! The hazards of gfx10 and later. These chips check ordinary dependences, so most rows are errata.

use super::Length::*;
use super::gcn::hardware_register;
use super::step::{EXEC, SCRATCH_BASE, SGPRS, Step, VGPRS};
use super::{AluCounters, Cure, Hazard, READ_TOO_SOON};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Kind, Query, Role};
use crate::targets::gcn::machine::isa::Isa;

/// `STATUS`, `STATE_PRIV`, `EXCP_FLAG_PRIV` and `EXCP_FLAG_USER`.
const STATUS_REGISTERS: [i64; 4] = [2, 4, 17, 18];
/// The field of `s_setreg` for the lowest bit of `MODE`.
const MODE_BIT_0: i64 = 1;
/// On gfx1250 the forwarding network takes these SGPRs for the base of the stack.
const SCRATCH_BASE_TWINS: std::ops::Range<u16> = 102..104;
const ALL_SGPR_WRITES: AluCounters = AluCounters::SCALAR_WRITES.union(AluCounters::SGPR_WRITES);

const GFX1250: Hazard = Hazard { chips: is_gfx1250, cure: Cure::VectorNop, ..READ_TOO_SOON };

pub const HAZARDS: &[Hazard] = &[
    Hazard {
        what: "the scalar unit overwrites an SGPR or EXEC that an access has yet to read",
        source: "fixVMEMtoScalarWriteHazards",
        chips: |isa| isa.env.has(Query::hasVMEMtoScalarWriteHazard),
        first: |it| it.is_access(),
        second: |it| it.is_salu() || it.is(Format::SMEM),
        link: |access, second| second.writes.meets(&access.reads) || second.writes.has_any_of(EXEC),
        ended_by: |it, _| it.is_vector_instruction() || it.waits_for(AluCounters::MEMORY_SOURCES),
        cure: Cure::Wait(AluCounters::MEMORY_SOURCES),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "the vector unit overwrites the address of a scalar load",
        source: "fixSMEMtoVectorWriteHazards",
        chips: |isa| isa.env.has(Query::hasSMEMtoVectorWriteHazard),
        first: |it| it.is(Format::SMEM),
        second: |it| it.is_valu() && it.writes.has_any_of(SGPRS),
        link: |load, second| second.writes.meets(&load.reads),
        ended_by: |it, _| it.is_salu() || waits_for_scalar_loads(it),
        cure: Cure::IdleScalarMove,
        ..READ_TOO_SOON
    },
    Hazard {
        what: "accesses of the LDS and of memory can swap across a branch",
        source: "fixLdsBranchVmemWARHazard",
        chips: |isa| isa.env.has(Query::hasLdsBranchVmemWARHazard),
        first: has_known_segment,
        via: &[|it, _| it.has(InstructionFlags::BRANCH)],
        second: has_known_segment,
        link: |first, second| first.is(Format::DS) != second.is(Format::DS),
        ended_by: |it, _| {
            has_known_segment(it)
                || (it.has_role(Role::S_WAITCNT_VSCNT) && it.immediate() == Some(0))
        },
        cure: Cure::WaitForStores,
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a parameter is loaded over a VGPR that an access has yet to read",
        source: "fixLdsDirectVMEMHazard",
        chips: |isa| isa.generation == 11,
        first: |it| it.is_access(),
        second: |it| it.is(Format::LDSDIR),
        link: |access, load| load.writes.meets(&access.reads) || load.writes.meets(&access.writes),
        ended_by: |it, _| it.is_vector_instruction() || it.waits_for(AluCounters::MEMORY_SOURCES),
        cure: Cure::Wait(AluCounters::MEMORY_SOURCES),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "the denormal mode changes under an atomic",
        source: "checkFPAtomicToDenormModeHazard",
        chips: |isa| isa.generation == 10,
        first: |it| {
            it.is_vmem()
                && it.has(InstructionFlags::MAY_LOAD)
                && it.has(InstructionFlags::MAY_STORE)
        },
        second: |it| it.has_role(Role::S_DENORM_MODE),
        link: |_, _| true,
        lasts: WaitStates(3),
        ended_by: |it, _| it.is_vector_instruction(),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "v_permlane follows a comparison that writes EXEC",
        source: "fixVcmpxPermlaneHazards",
        chips: |isa| isa.env.has(Query::hasVcmpxPermlaneHazard),
        first: |it| it.is_valu() && it.writes.has_any_of(EXEC),
        second: |it| it.is_kind(Kind::Permlane),
        link: |_, _| true,
        ended_by: |it, _| it.is_vector_instruction() && !it.has_role(Role::V_NOP),
        cure: Cure::IdleVectorMove,
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a transcendental result is read before it is written",
        source: "fixVALUTransUseHazard",
        chips: |isa| isa.env.has(Query::hasVALUTransUseHazard),
        first: |it| it.facts.is_transcendental,
        lasts: VectorInstructions(6),
        ended_by: drains_vector_results,
        cure: Cure::Wait(AluCounters::VGPR_WRITES),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "of two sources, one was written before a change of EXEC and one after",
        source: "fixVALUPartialForwardingHazard",
        chips: is_gfx11_in_wave64,
        via: &[
            |it, second| it.is_valu() && it.feeds(second, VGPRS),
            |it, _| it.is_salu() && it.writes.has_any_of(EXEC),
        ],
        second: |it| it.is_valu() && it.reads.within(VGPRS).ranges().len() > 1,
        link: |first, second| first.feeds(second, VGPRS),
        lasts: VectorInstructions(9),
        ended_by: drains_vector_results,
        cure: Cure::Wait(AluCounters::VGPR_WRITES),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "an SGPR is overwritten that the vector unit has read as a mask",
        source: "fixVALUMaskWriteHazard",
        chips: is_gfx11_in_wave64,
        second: |it| (it.is_salu() || it.is_valu()) && it.writes.has_any_of(SGPRS),
        link: |first, second| first.masks.meets(&second.writes.within(SGPRS)),
        // That write has had its wait.
        ended_by: |it, second| it.writes.covers(&second.writes.within(SGPRS)),
        cure: Cure::WaitAfter,
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a product is a factor of the next",
        source: "fixWMMAHazards",
        chips: |isa| isa.generation >= 11,
        first: |it| it.is(Format::WMMA),
        second: |it| it.is(Format::WMMA),
        link: feeds_factor,
        lasts: VectorInstructions(1),
        cure: Cure::VectorNop,
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a status register is read while instructions that change it still run",
        source: "fixGetRegWaitIdle",
        chips: |isa| isa.generation >= 12,
        first: |_| true,
        second: |it| {
            it.is_kind(Kind::GetReg)
                && hardware_register(it).is_some_and(|number| STATUS_REGISTERS.contains(&number))
        },
        lasts: Always(1),
        cure: Cure::Wait(AluCounters::all()),
        ..READ_TOO_SOON
    },
    // The next two have the lengths of the slowest products.
    Hazard {
        what: "a product is a factor of the next while it still runs",
        source: "checkWMMACoexecutionHazards",
        first: |it| it.is(Format::WMMA),
        second: |it| it.is(Format::WMMA),
        link: feeds_factor,
        lasts: VectorInstructions(9),
        ..GFX1250
    },
    Hazard {
        what: "the vector unit touches the registers of a product that runs beside it",
        source: "checkWMMACoexecutionHazards",
        first: |it| it.is(Format::WMMA),
        second: |it| it.is_valu() && !it.is(Format::WMMA),
        link: |wmma, second| wmma.is_touched_by(second) || wmma.reads.meets(&second.writes),
        lasts: VectorInstructions(8),
        ..GFX1250
    },
    Hazard {
        what: "the vector unit touches the registers of a transcendental that runs beside it",
        source: "fixVALUTransCoexecutionHazards",
        first: |it| it.facts.is_transcendental,
        second: |it| it.is_valu() && !it.facts.is_transcendental,
        link: |first, second| {
            first.writes.meets(&second.reads) || first.reads.meets(&second.writes)
        },
        lasts: VectorInstructions(1),
        ..GFX1250
    },
    Hazard {
        what: "MODE is set under earlier vector instructions",
        source: "fixSetRegMode",
        first: |_| true,
        second: |it| it.is_kind(Kind::SetReg) && it.immediate() == Some(MODE_BIT_0),
        lasts: Always(2),
        ..GFX1250
    },
    Hazard {
        what: "a write of s102 or s103 is forwarded as the base of the stack",
        source: "fixScratchBaseForwardingHazard",
        first: |it| it.writes.has_any_of(SCRATCH_BASE_TWINS),
        second: |it| it.reads.has_any_of(SCRATCH_BASE) || it.is_kind(Kind::GetReg),
        link: |_, _| true,
        ended_by: |it, _| it.waits_for(ALL_SGPR_WRITES),
        cure: Cure::Wait(ALL_SGPR_WRITES),
        ..GFX1250
    },
];

fn is_gfx11_in_wave64(isa: &Isa) -> bool {
    isa.generation == 11 && isa.lanes == 64
}

fn is_gfx1250(isa: &Isa) -> bool {
    isa.env.has(Query::hasGFX1250Insts)
}

/// Whether it is an access that is known to go to the LDS, or known not to.
fn has_known_segment(step: &Step) -> bool {
    step.is_access() && !step.is(Format::FLAT)
}

fn waits_for_scalar_loads(step: &Step) -> bool {
    step.has_role(Role::S_WAITCNT) && step.immediate().is_some_and(|counts| counts >> 8 & 0xff == 0)
}

/// An access waits for all earlier vector results before it reads its own sources.
fn drains_vector_results(step: &Step, _second: &Step) -> bool {
    step.is_access() || step.waits_for(AluCounters::VGPR_WRITES)
}

/// The hardware does stall for the addend, which is the input that the result replaces.
fn feeds_factor(first: &Step, second: &Step) -> bool {
    let mut factors =
        second.reads.ranges().iter().filter(|it| !second.writes.ranges().contains(it));
    factors.any(|factor| first.writes.has_any_of(factor.clone()))
}
