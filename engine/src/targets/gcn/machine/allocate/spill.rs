//! Keeps values in the frame, and in registers only around each instruction that touches them.
//!
//! A spill is written as a copy to or from a stack object of one register; the prologue pass
//! decides where that lives.

use rustc_hash::FxHashMap;

use super::groups::start_of;
use crate::codegen::FunctionContext;
use crate::codegen::machine::Operand;
use crate::dag::VReg;
use crate::targets::gcn::machine::editor::rewrite;
use crate::targets::gcn::machine::isa::{Bank, Isa, slice};

pub fn spill(fx: &mut FunctionContext, vregs: &[VReg]) {
    let isa = Isa::new(fx.env);
    let mut slots: FxHashMap<VReg, Vec<Operand>> = FxHashMap::default();
    for &vreg in vregs {
        let dwords = isa.class_dwords(fx.machine[vreg].class);
        slots.insert(
            vreg,
            (0..dwords).map(|_| Operand::Frame(fx.machine.new_frame_object(4, 4))).collect(),
        );
    }
    rewrite(fx, |editor, mut inst| {
        // A tied input and its result are the same operand, and must stay so.
        let mut temporaries: Vec<(Operand, Operand)> = Vec::new();
        let mut stores = Vec::new();
        for index in (0..inst.operands.len()).rev() {
            let operand = inst.operands[index].clone();
            let Some((slots, first)) =
                start_of(&operand).and_then(|(vreg, first)| Some((slots.get(&vreg)?, first)))
            else {
                continue;
            };
            let (bank, dwords) =
                (editor.bank(&operand).unwrap_or(Bank::Vector), editor.dwords(&operand));
            let known = temporaries
                .iter()
                .find(|(spilled, _)| *spilled == operand)
                .map(|(_, temporary)| temporary.clone());
            let temporary = known.clone().unwrap_or_else(|| editor.fresh(bank, dwords));
            for (position, slot) in (0..dwords).zip(&slots[first.into()..]) {
                let register = slice(&temporary, position, 1);
                if index < inst.def_count {
                    stores.push((slot.clone(), register, bank));
                } else if known.is_none() && bank == Bank::Accumulator {
                    let carried = editor.copied(Bank::Vector, 1, slot);
                    editor.copy(&register, &carried);
                } else if known.is_none() {
                    editor.copy(&register, slot);
                }
            }
            temporaries.push((operand, temporary.clone()));
            inst.operands[index] = temporary;
        }
        editor.push(inst);
        for (slot, register, bank) in stores {
            let register = if bank == Bank::Accumulator {
                editor.copied(Bank::Vector, 1, &register)
            } else {
                register
            };
            editor.copy(&slot, &register);
        }
    });
}
