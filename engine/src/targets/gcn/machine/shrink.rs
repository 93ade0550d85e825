//! The 32-bit encodings, which have no modifiers, a VGPR as second source, and VCC as their mask.

use super::constants::{inline, is_literal};
use super::editor::rewrite;
use super::isa::{Isa, span};
use super::sdwa::Selections;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::patterns::InstructionFlags;
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    rewrite(fx, |editor, mut inst| {
        if let Some((role, sources)) =
            shorter_scalar(&isa, &inst).or_else(|| reversed_constant(&isa, &inst))
        {
            editor.emit_to(role, inst.defs(), &sources).id = inst.id;
            return;
        }
        accumulate(&isa, &mut inst);
        let is_vgpr = |inst: &MachineInst, name| isa.operand(inst, name).is_some_and(is_vgpr);
        if may_be_short(&isa, &inst) && is_vgpr(&inst, "src0") && !is_vgpr(&inst, "src1") {
            commute(&isa, &mut inst);
        }
        editor.push(inst);
    });
    Ok(())
}

/// Whether the instruction has a short encoding that its modifiers do not rule out.
pub fn may_be_short(isa: &Isa, inst: &MachineInst) -> bool {
    matches!(isa.format(inst), "VOP1" | "VOP2" | "VOPC")
        && isa
            .info(inst)
            .is_some_and(|info| !(1..=isa.generation).contains(&info.fields.int("LongOnlySince")))
        && !isa.has_modifiers(inst)
        && Selections::of(isa, inst).is_none()
}

/// Whether an allocated instruction is printed in its short encoding.
pub fn is_short(isa: &Isa, inst: &MachineInst) -> bool {
    let mut operands =
        isa.info(inst).into_iter().flat_map(|info| info.operands.iter().zip(&inst.operands));
    may_be_short(isa, inst)
        && operands.all(|(described, operand)| match described.class() {
            Some(class) if isa.class_bank(class).is_condition() => {
                isa.is_vcc(operand) || *operand == isa.exec() && described.name == "vdst"
            }
            // From gfx11 the top bit of a 16-bit operand's number picks a half.
            Some(_)
                if isa.generation >= 11
                    && isa.role(inst).contains("16")
                    && span(operand)
                        .is_some_and(|(file, numbers)| file == 'v' && numbers.end > 128) =>
            {
                false
            }
            _ => described.name != "src1" || is_vgpr(operand),
        })
}

/// Exchanges the first two sources, if some instruction gives the same result that way.
pub fn commute(isa: &Isa, inst: &mut MachineInst) {
    let twin = match isa.field(inst, "Commuted") {
        Some(role) => isa.offered(role),
        None => inst.instruction().filter(|_| isa.has(inst, InstructionFlags::COMMUTABLE)),
    };
    let Some(twin) = twin.filter(|_| isa.index(inst, "src1").is_some()) else { return };
    for [first, second] in [["src0", "src1"], ["src0_modifiers", "src1_modifiers"]] {
        if let (Some(first), Some(second)) = (isa.index(inst, first), isa.index(inst, second)) {
            inst.operands.swap(first, second);
        }
    }
    inst.op = MachineOp::Instruction(twin);
}

fn is_vgpr(operand: &Operand) -> bool {
    span(operand).is_some_and(|(file, _)| file == 'v')
}

/// A multiply-add whose result replaces its addend has a short form.
fn accumulate(isa: &Isa, inst: &mut MachineInst) {
    let Some(twin) = isa.field(inst, "Accumulating").and_then(|role| isa.offered(role)) else {
        return;
    };
    let has_vgpr_factor =
        ["src0", "src1"].iter().any(|name| isa.operand(inst, name).is_some_and(is_vgpr));
    let is_same_shape = isa.env.set[twin].operands.len() == inst.operands.len();
    if is_same_shape
        && has_vgpr_factor
        && !isa.has_modifiers(inst)
        && isa.operand(inst, "src2") == inst.defs().first()
    {
        inst.op = MachineOp::Instruction(twin);
    }
}

/// A scalar instruction that does without the literal.
fn shorter_scalar(isa: &Isa, inst: &MachineInst) -> Option<(&'static str, Vec<Operand>)> {
    let position = inst.inputs().iter().position(is_literal)?;
    let word = inst.inputs()[position].int()? as u32;
    let in_place = || {
        inst.inputs()
            .get(1 - position.min(1))
            .filter(|&other| Some(other) == inst.defs().first())
            .cloned()
    };
    let bit = |mask: u32| mask.is_power_of_two().then(|| Operand::Int(mask.ilog2().into()));
    match isa.role(inst) {
        "S_MOV_B32" if i16::try_from(word as i32).is_ok() => {
            Some(("S_MOVK_I32", vec![Operand::Int((word & 0xffff).into())]))
        }
        "S_AND_B32" => Some(("S_BITSET0_B32", vec![bit(!word)?, in_place()?])),
        "S_OR_B32" => Some(("S_BITSET1_B32", vec![bit(word)?, in_place()?])),
        _ => None,
    }
}

/// A literal such as the sign bit is an inline constant with its bits reversed or inverted.
fn reversed_constant(isa: &Isa, inst: &MachineInst) -> Option<(&'static str, Vec<Operand>)> {
    let word = inst.inputs().first().filter(|source| is_literal(source))?.int()? as u32;
    let (role, source) = match isa.role(inst) {
        "S_MOV_B32" => ("S_BREV_B32", word.reverse_bits()),
        "V_MOV_B32" if inline((!word).into(), "b32").is_some() => ("V_NOT_B32", !word),
        "V_MOV_B32" => ("V_BFREV_B32", word.reverse_bits()),
        _ => return None,
    };
    Some((role, vec![inline(source.into(), "b32")?]))
}
