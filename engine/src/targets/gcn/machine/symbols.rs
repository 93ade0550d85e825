//! Addresses relative to the program counter. The distances count from `s_getpc`, so nothing may
//! come between these instructions, and this pass runs last.

use std::sync::Arc;

use super::editor::rewrite;
use super::hazards::SCALAR_WRITES_DONE;
use super::isa::{Isa, slice};
use crate::codegen::FunctionContext;
use crate::codegen::machine::Operand;
use crate::dag::Symbol;
use crate::patterns::contract::gcn::{Query, Reg, Role};
use crate::source::Diagnostic;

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
        // `distance` is from the end of `s_getpc` to the literal.
        let literal = |part: usize, distance: i64| {
            let offset = symbol.offset + distance;
            Operand::Symbol(Arc::new(Symbol {
                name: symbol.name.clone(),
                offset,
                relocation: relocations[part],
            }))
        };
        let (low, high, scc) = (slice(pair, 0, 1), slice(pair, 1, 1), isa.named(Reg::SCC));
        editor.emit_to(Role::S_GETPC_B64, inst.defs(), &[]).id = inst.id;
        if isa.env.has(Query::hasGFX1250Insts) {
            editor.emit_to(Role::S_ADD_U64, inst.defs(), &[pair.clone(), literal(2, 4)]);
            return;
        }
        // gfx12 reads only 48 bits of the counter, and wants a wait between these writes.
        let is_gfx12 = isa.generation >= 12;
        if is_gfx12 {
            editor.emit(Role::S_WAITCNT_DEPCTR, &[Operand::Int(SCALAR_WRITES_DONE)]);
            editor.emit_to(
                Role::S_SEXT_I32_I16,
                std::slice::from_ref(&high),
                std::slice::from_ref(&high),
            );
        }
        editor.emit_to(
            Role::S_ADD_U32,
            &[low.clone(), scc.clone()],
            &[low, literal(0, if is_gfx12 { 12 } else { 4 })],
        );
        if is_gfx12 {
            editor.emit(Role::S_WAITCNT_DEPCTR, &[Operand::Int(SCALAR_WRITES_DONE)]);
        }
        editor.emit_to(
            Role::S_ADDC_U32,
            &[high.clone(), scc.clone()],
            &[high, literal(1, if is_gfx12 { 24 } else { 12 }), scc],
        );
    });
    Ok(())
}
