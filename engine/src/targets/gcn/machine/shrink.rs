//! The 32-bit encodings, which have no modifiers, a VGPR as second source, and VCC as their mask.

use super::constants::{inline, is_literal};
use super::editor::rewrite;
use super::isa::{Isa, span};
use super::sdwa::Selections;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::patterns::contract::gcn::{ConstantType, OpName, Role};
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    rewrite(fx, |editor, mut inst| {
        if let Some((role, sources)) =
            guard::consider_machine(inst.origin, || shorter_scalar(&isa, &inst))
                .or_else(|| guard::consider_machine(inst.origin, || reversed_constant(&isa, &inst)))
        {
            editor.emit_to(role, inst.defs(), &sources).id = inst.id;
            return;
        }
        accumulate(&isa, &mut inst);
        if guard::consider_machine(inst.origin, || gains_by_commuting(&isa, &inst)).is_some() {
            commute(&isa, &mut inst);
        }
        editor.push(inst);
    });
    Ok(())
}

fn gains_by_commuting(isa: &Isa, inst: &MachineInst) -> Option<()> {
    let [first, second] = [isa.operand(inst, OpName::src0)?, isa.operand(inst, OpName::src1)?];
    require!(isa.has_short_encoding(inst), "{} [has a|has no] 32-bit encoding", inst)?;
    require!(may_be_short(isa, inst), "{} [has no|has a] modifier, such as a negation", inst)?;
    require!(!is_vgpr(second), "its second source [is not yet|is already] a VGPR")?;
    require!(is_vgpr(first), "[a|neither] source is a VGPR")
}

/// Whether the instruction has a short encoding that its modifiers do not rule out.
pub fn may_be_short(isa: &Isa, inst: &MachineInst) -> bool {
    isa.has_short_encoding(inst)
        && !isa.has_modifiers(inst)
        && Selections::of(isa, inst).is_none()
        && super::dpp::control(isa, inst).is_none()
}

/// Whether an allocated instruction is printed in its short encoding.
pub fn is_short(isa: &Isa, inst: &MachineInst) -> bool {
    let Some(info) = isa.info(inst) else { return false };
    let facts = isa.facts(inst);
    // From gfx11 the top bit of a 16-bit operand's number picks a half.
    let has_short_numbers = isa.generation >= 11 && facts.has_16_bit_operand;
    let fits = |(index, operand): (usize, &Operand)| match info.operands[index].class() {
        Some(class) if isa.class_bank(class).is_condition() => {
            isa.is_vcc(operand) || index == 0 && *operand == isa.exec()
        }
        _ if has_short_numbers
            && span(operand).is_some_and(|(file, numbers)| file == 'v' && numbers.end > 128) =>
        {
            false
        }
        _ => facts.operands[index].name != Some(OpName::src1) || is_vgpr(operand),
    };
    may_be_short(isa, inst) && inst.operands.iter().take(info.operands.len()).enumerate().all(fits)
}

/// Exchanges the first two sources, if some instruction gives the same result that way.
pub fn commute(isa: &Isa, inst: &mut MachineInst) {
    let facts = isa.facts(inst);
    let is_usable = |&twin: &_| inst.instruction() == Some(twin) || isa.offers(twin);
    let Some(twin) = facts.commuted.filter(is_usable) else { return };
    let [Some(first), Some(second)] = [OpName::src0, OpName::src1].map(|name| facts.position(name))
    else {
        return;
    };
    inst.operands.swap(first, second);
    if let [Some((first, _)), Some((second, _))] =
        [first, second].map(|source| facts.modifiers_of(source))
    {
        inst.operands.swap(first, second);
    }
    inst.op = MachineOp::Instruction(twin);
}

fn is_vgpr(operand: &Operand) -> bool {
    span(operand).is_some_and(|(file, _)| file == 'v')
}

/// A multiply-add whose result replaces its addend has a short form.
fn accumulate(isa: &Isa, inst: &mut MachineInst) {
    let Some(twin) = isa.facts(inst).accumulating.filter(|&twin| isa.offers(twin)) else {
        return;
    };
    if isa.env.set[twin].operands.len() != inst.operands.len() {
        return;
    }
    let fits = guard::consider_machine(inst.origin, || {
        let mut factors = [OpName::src0, OpName::src1].into_iter();
        let has_vgpr_factor = factors.any(|name| isa.operand(inst, name).is_some_and(is_vgpr));
        require!(has_vgpr_factor, "[a|neither] factor of {} is in a VGPR", *inst)?;
        require!(
            !isa.has_modifiers(inst),
            "{} [has no|has a] modifier, such as a negation",
            *inst
        )?;
        require!(
            isa.operand(inst, OpName::src2) == inst.defs().first(),
            "the result of {} [goes|does not go] to the register of its addend",
            *inst
        )
    });
    if fits.is_some() {
        inst.op = MachineOp::Instruction(twin);
    }
}

/// A scalar instruction that does without the literal.
fn shorter_scalar(isa: &Isa, inst: &MachineInst) -> Option<(Role, Vec<Operand>)> {
    let position = inst.inputs().iter().position(is_literal)?;
    let word = inst.inputs()[position].int()? as u32;
    let in_place = || {
        let other = inst.inputs().get(1 - position.min(1))?;
        require!(
            Some(other) == inst.defs().first(),
            "the result of {} [goes|does not go] to the register of its source",
            inst
        )?;
        Some(other.clone())
    };
    let bit = |mask: u32| {
        require!(mask.is_power_of_two(), "{} changes [one bit|several bits]", inst)?;
        Some(Operand::Int(mask.ilog2().into()))
    };
    match isa.role(inst)? {
        Role::S_MOV_B32 => {
            require!(
                i16::try_from(word as i32).is_ok(),
                "the constant of {} [fits|does not fit] in 16 bits",
                inst
            )?;
            Some((Role::S_MOVK_I32, vec![Operand::Int((word & 0xffff).into())]))
        }
        Role::S_AND_B32 => Some((Role::S_BITSET0_B32, vec![bit(!word)?, in_place()?])),
        Role::S_OR_B32 => Some((Role::S_BITSET1_B32, vec![bit(word)?, in_place()?])),
        _ => None,
    }
}

/// A literal such as the sign bit is an inline constant with its bits reversed or inverted.
fn reversed_constant(isa: &Isa, inst: &MachineInst) -> Option<(Role, Vec<Operand>)> {
    let word = inst.inputs().first().filter(|source| is_literal(source))?.int()? as u32;
    let (role, source) = match isa.role(inst)? {
        Role::S_MOV_B32 => (Role::S_BREV_B32, word.reverse_bits()),
        Role::V_MOV_B32 if inline((!word).into(), ConstantType::b32).is_some() => {
            (Role::V_NOT_B32, !word)
        }
        Role::V_MOV_B32 => (Role::V_BFREV_B32, word.reverse_bits()),
        _ => return None,
    };
    let constant = require!(
        inline(source.into(), ConstantType::b32),
        "with its bits reversed or inverted, the constant of {} [is|is not] an inline one",
        inst
    )?;
    Some((role, vec![constant]))
}
