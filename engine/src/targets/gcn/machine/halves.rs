//! gfx11 can name the high half of a VGPR as a source, as `v0.h`.

use super::definitions::{Definitions, forward_copies, remove_dead_code};
use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa};
use crate::codegen::machine::{MachineInst, MachinePass, Operand};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::patterns::contract::gcn::{ConstantType, Modifiers, Query, Role};

/// The bit of a source's modifiers that reads the high half.
const HIGH_HALF: i64 = 4;

pub const NAME_HIGH_HALVES: MachinePass = MachinePass {
    rule: Rule::new(
        "name-high-half",
        "An instruction on 16-bit floats can read the high half of a register where it is.",
    )
    .formula("a move or shift that brings a high half down -> v0.h in its user")
    .llvm("SIFoldOperandsImpl::foldOperand")
    .optional(),
    run: |fx| {
        if !fx.env.has(Query::useRealTrue16Insts) {
            return Ok(());
        }
        forward_copies(fx);
        let definitions = Definitions::new(fx);
        rewrite(fx, |editor, mut inst| {
            for (source, modifiers) in half_sources(&editor.isa, &inst) {
                let holder = || holder(editor, &definitions, &inst.operands[source]);
                if let Some(word) = guard::consider_machine(inst.origin, holder) {
                    let bits = inst.operands[modifiers].int().unwrap_or(0);
                    (inst.operands[source], inst.operands[modifiers]) =
                        (word, Operand::Int(bits | HIGH_HALF));
                }
            }
            editor.push(inst);
        });
        remove_dead_code(fx);
        Ok(())
    },
};

/// If all sources have 16 bits, where those with modifiers are, and where their modifiers.
fn half_sources(isa: &Isa, inst: &MachineInst) -> Vec<(usize, usize)> {
    let facts = isa.facts(inst);
    let mut sources = facts.operands.iter().filter_map(|operand| operand.source);
    let has_halves = sources.all(|it| matches!(it.constant, ConstantType::f16 | ConstantType::b16));
    let plain = |index| facts.modifiers_of(index).filter(|&(_, layout)| layout == Modifiers::Plain);
    let indices = (0..facts.operands.len()).filter(|_| has_halves && isa.is_valu(inst));
    indices.filter_map(|index| Some((index, plain(index)?.0))).collect()
}

/// Whether the instruction must be spelled with `.l` and `.h`.
pub fn names_halves(isa: &Isa, inst: &MachineInst) -> bool {
    let is_high = |&(_, at): &(usize, usize)| {
        inst.operands[at].int().is_some_and(|bits| bits & HIGH_HALF != 0)
    };
    isa.env.has(Query::useRealTrue16Insts) && half_sources(isa, inst).iter().any(is_high)
}

/// The VGPR whose high half `value` is.
fn holder(editor: &Editor, definitions: &Definitions, value: &Operand) -> Option<Operand> {
    let lowering = definitions.within(value, editor.block)?;
    let sources = editor.isa.sources(lowering);
    let word = match (editor.isa.role(lowering)?, &sources[..]) {
        (Role::V_MOV_B16_FROM_HIGH, [word]) => word,
        (Role::V_LSHRREV_B32, [amount, word])
            if definitions.constant(editor.code, amount) == Some(16) =>
        {
            word
        }
        _ => return None,
    };
    let is_in_vgpr = editor.bank(word) == Some(Bank::Vector)
        && definitions.constant(editor.code, word).is_none();
    require!(is_in_vgpr, "the word that {} reads [is|is not] in a VGPR", *lowering)?;
    Some(word.clone())
}
