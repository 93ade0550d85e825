//! The hazards of the matrix and dot-product units of gfx908 to gfx950. Most last as long as the
//! passes that the matrix instruction takes, and a little more.

use super::Length::*;
use super::step::{AGPRS, Step, VGPRS};
use super::{Hazard, READ_TOO_SOON};
use crate::patterns::contract::gcn::{ConstantType, Format, Kind, Query};
use crate::targets::gcn::machine::isa::Isa;

const GFX908: Hazard = Hazard {
    chips: |isa| isa.env.has(Query::hasMAIInsts) && !isa.env.has(Query::hasGFX90AInsts),
    first: is_mfma,
    ..READ_TOO_SOON
};
const GFX90A: Hazard =
    Hazard { chips: |isa| isa.env.has(Query::hasGFX90AInsts), first: is_mfma, ..READ_TOO_SOON };

pub const HAZARDS: &[Hazard] = &[
    Hazard {
        what: "a result is moved out of the AGPRs while the product runs",
        source: "checkMAIHazards908",
        second: |it| it.is(Format::Move),
        lasts: Computed(|_, mfma, _| passes(mfma) + 2),
        ..GFX908
    },
    Hazard {
        what: "an AGPR is overwritten while the product runs",
        source: "checkMAIHazards908",
        second: |it| it.is(Format::Move),
        link: |mfma, second| mfma.writes.meets(&second.writes) || mfma.addend.meets(&second.writes),
        lasts: Computed(|_, mfma, _| passes(mfma) - 1),
        ..GFX908
    },
    Hazard {
        what: "a product adds to a part of an earlier one",
        source: "checkMAIHazards908",
        second: is_mfma,
        link: |first, second| first.writes.meets(&second.reads) && first.writes != second.addend,
        lasts: WaitStates(4),
        ..GFX908
    },
    Hazard {
        what: "an AGPR is used after it was moved into",
        source: "checkMAIHazards908",
        first: |it| it.is(Format::Move) && it.writes.has_any_of(AGPRS),
        second: |it| is_mfma(it) || it.is(Format::Move),
        link: |first, second| first.is_touched_by(second),
        lasts: Computed(|_, first, second| if first.writes.meets(&second.addend) { 1 } else { 3 }),
        ..GFX908
    },
    Hazard {
        what: "the matrix unit reads a VGPR that was just written",
        source: "checkMAIHazards908",
        first: |it| it.is_valu(),
        second: |it| is_mfma(it) || it.is(Format::Move),
        link: |first, second| first.feeds(second, VGPRS),
        lasts: WaitStates(2),
        ..GFX908
    },
    Hazard {
        what: "a memory access reads what was moved out of an AGPR",
        source: "checkMAILdStHazards",
        first: |it| it.is(Format::Move),
        second: |it| it.is_access(),
        lasts: WaitStates(2),
        ..GFX908
    },
    Hazard {
        what: "a move of an AGPR hides a result from a memory access",
        source: "checkMAILdStHazards",
        first: |it| it.is_valu(),
        via: &[|it, _| it.is(Format::Move)],
        second: |it| it.is_access(),
        lasts: WaitStates(2),
        ..GFX908
    },
    Hazard {
        what: "a product is used before it is finished",
        source: "checkMAIVALUHazards",
        second: |it| (it.is_valu() && !is_mfma(it)) || it.is_access(),
        link: |mfma, second| mfma.is_touched_by(second),
        lasts: Computed(until_finished),
        ..GFX90A
    },
    Hazard {
        what: "a product is a factor of the next before it is finished",
        source: "checkMAIHazards90A",
        second: is_mfma,
        link: |first, second| first.writes.meets(&second.factors),
        lasts: Computed(until_finished),
        ..GFX90A
    },
    Hazard {
        what: "a product is the addend of the next before it is forwarded",
        source: "checkMAIHazards90A",
        second: is_mfma,
        link: |first, second| first.writes.meets(&second.addend),
        lasts: Computed(until_forwarded),
        ..GFX90A
    },
    Hazard {
        what: "an addend is overwritten while the product runs",
        source: "checkMAIVALUHazards",
        first: |it| is_mfma(it) && !it.is_kind(Kind::DGEMM),
        second: |it| (it.is_valu() && !is_mfma(it)) || it.is_access(),
        link: |mfma, second| mfma.addend.meets(&second.writes),
        lasts: Computed(|_, mfma, _| passes(mfma) - 1),
        ..GFX90A
    },
    Hazard {
        what: "a product reads a register that was just written",
        source: "checkMAIHazards90A",
        first: |it| it.is_valu() && !is_mfma(it),
        second: is_mfma,
        lasts: WaitStates(2),
        ..GFX90A
    },
    Hazard {
        what: "arithmetic on doubles follows a product of doubles",
        source: "checkMAIVALUHazards",
        first: |it| it.is_kind(Kind::DGEMM),
        second: |it| !is_mfma(it) && reads_doubles(it),
        link: |_, _| true,
        lasts: WaitStates(2),
        ..GFX90A
    },
    Hazard {
        what: "a product of doubles hides a result from a memory access",
        source: "checkMAIVALUHazards",
        chips: |isa| isa.env.has(Query::hasGFX90AInsts) && !isa.env.has(Query::hasGFX940Insts),
        via: &[|it, _| it.is_kind(Kind::DGEMM)],
        second: |it| it.is_access(),
        lasts: WaitStates(2),
        ..READ_TOO_SOON
    },
    Hazard {
        what: "a dot product is forwarded only to the addend of the same instruction",
        source: "checkMAIVALUHazards",
        first: |it| it.is_kind(Kind::Dot),
        second: |it| it.is_valu() || it.is_access(),
        link: |dot, second| match dot.inst.op == second.inst.op {
            true => dot.writes.meets(&second.factors),
            false => dot.is_touched_by(second),
        },
        lasts: WaitStates(3),
        ..GFX90A
    },
];

/// The passes of the smallest product, and of the smaller of those on doubles.
const FEWEST_PASSES: u8 = 2;
const FEWEST_DOUBLE_PASSES: u8 = 4;

fn is_mfma(step: &Step) -> bool {
    step.is(Format::MAI)
}

fn passes(mfma: &Step) -> u8 {
    mfma.facts.passes.clamp(FEWEST_PASSES.into(), 16) as u8
}

fn reads_doubles(step: &Step) -> bool {
    let mut sources = step.facts.operands.iter().filter_map(|operand| operand.source);
    sources.any(|source| source.constant == ConstantType::f64)
}

/// gfx942 needs one less after a product of `f32`s, which this does not tell from the others.
fn until_finished(isa: &Isa, mfma: &Step, second: &Step) -> u8 {
    let is_gfx950 = isa.env.has(Query::hasGFX950Insts);
    match (mfma.is_kind(Kind::DGEMM), passes(mfma)) {
        (false, FEWEST_PASSES) => FEWEST_PASSES + 3,
        (false, passes) => passes + 3 + u8::from(is_gfx950),
        (true, FEWEST_DOUBLE_PASSES) if second.is_access() => 9,
        (true, FEWEST_DOUBLE_PASSES) => 6,
        (true, _) if second.is_access() => 18,
        (true, _) if is_gfx950 => 19,
        (true, _) => 11,
    }
}

/// A whole result goes straight into the next product, unless the first is too short for that.
fn until_forwarded(isa: &Isa, first: &Step, second: &Step) -> u8 {
    let is_whole = first.writes == second.addend;
    let is_gfx950 = isa.env.has(Query::hasGFX950Insts);
    match (first.is_kind(Kind::DGEMM), passes(first)) {
        (true, FEWEST_DOUBLE_PASSES) => FEWEST_DOUBLE_PASSES,
        (false, FEWEST_PASSES) if is_whole && isa.env.has(Query::hasGFX940Insts) => FEWEST_PASSES,
        _ if is_whole => 0,
        (true, _) if is_gfx950 => 17,
        (true, _) => 9,
        (false, passes) => passes + 1 + u8::from(is_gfx950),
    }
}
