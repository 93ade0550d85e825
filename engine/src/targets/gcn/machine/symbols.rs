//! Addresses relative to the program counter. The distances count from `s_getpc`, so nothing may
//! come between these instructions, and this pass runs last.

use std::sync::Arc;

use super::editor::{Editor, rewrite};
use super::hazards::{AluCounters, wait_for};
use super::isa::{Isa, slice};
use crate::codegen::FunctionContext;
use crate::codegen::machine::Operand;
use crate::dag::Symbol;
use crate::patterns::contract::gcn::{Query, Reg, Role};
use crate::source::Diagnostic;

/// The bytes of an instruction without its literal, and of a literal.
const WORD: i64 = 4;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let isa = Isa::new(fx.env);
    rewrite(fx, |editor, inst| {
        let (Some(Role::SI_PC_ADD_REL_OFFSET), [pair, Operand::Symbol(symbol)]) =
            (isa.role(&inst), &inst.operands[..])
        else {
            return editor.push(inst);
        };
        let relocations = match symbol.relocation {
            "gotpcrel32" => ["gotpcrel32@lo", "gotpcrel32@hi", "gotpcrel"],
            _ => ["rel32@lo", "rel32@hi", "rel64"],
        };
        editor.emit_to(Role::S_GETPC_B64, inst.defs(), &[]).id = inst.id;
        let start = editor.out.len();
        // The linker counts from the literal itself, which follows the first word of its instruction.
        let literal = |editor: &Editor, part: usize, earlier_literals: i64| {
            let words = (editor.out.len() - start) as i64 + earlier_literals + 1;
            let (name, offset) = (symbol.name.clone(), symbol.offset + WORD * words);
            Operand::Symbol(Arc::new(Symbol { name, offset, relocation: relocations[part] }))
        };
        if isa.env.has(Query::hasGFX1250Insts) {
            let distance = literal(editor, 2, 0);
            editor.emit_to(Role::S_ADD_U64, inst.defs(), &[pair.clone(), distance]);
            return;
        }
        // The passes for hazards have seen one write of the pair, and not these in between.
        let is_gfx12 = isa.generation >= 12;
        if is_gfx12 || (isa.generation == 11 && isa.lanes == 64) {
            wait_for(editor, AluCounters::SCALAR_WRITES);
        }
        let ([low, high], scc) = ([0, 1].map(|half| slice(pair, half, 1)), isa.named(Reg::SCC));
        // gfx12 reads only 48 bits of the counter.
        if is_gfx12 {
            let high = std::slice::from_ref(&high);
            editor.emit_to(Role::S_SEXT_I32_I16, high, high);
        }
        let distance = literal(editor, 0, 0);
        editor.emit_to(Role::S_ADD_U32, &[low.clone(), scc.clone()], &[low, distance]);
        if is_gfx12 {
            wait_for(editor, AluCounters::SCALAR_WRITES);
        }
        let distance = literal(editor, 1, 1);
        editor.emit_to(Role::S_ADDC_U32, &[high.clone(), scc.clone()], &[high, distance, scc]);
    });
    Ok(())
}
