//! One function.

use super::header;
use super::operands::Printer;
use crate::codegen::machine::{MachineBlock, MachineOp, Operand, expand_inline_asm};
use crate::codegen::{FunctionContext, Listing};
use crate::ir;
use crate::source::Diagnostic;
use crate::targets::nvptx::state::State;

pub fn function(fx: &FunctionContext) -> Result<Listing, Diagnostic> {
    let (code, state) = (&fx.machine, fx.state.get::<State>());
    let printer = Printer::new(fx);
    let mut listing = Listing::default();
    listing.text(header::definition(&fx.env, fx.function));
    listing.text("{");
    if let Some((size, align)) = state.frame {
        let bits = fx.env.pointer_type(0).bits();
        listing.text(format!("\t.local .align {align} .b8 \t{}[{size}];", state.depot_name()));
        listing.text(format!("\t.reg .b{bits} \t%SP;\n\t.reg .b{bits} \t%SPL;"));
    }
    printer.register_declarations().for_each(|line| listing.text(line));
    listing.text("");

    let mut is_target = vec![false; code.block_limit()];
    let targets = code.instructions().flat_map(|inst| inst.inputs()).filter_map(Operand::block);
    targets.for_each(|block| is_target[block.index()] = true);
    let stays_rolled = rolled_loop_headers(fx.function);
    for &id in &code.layout {
        let MachineBlock { ir_block, insts, .. } = &code[id];
        if is_target[id.index()] {
            listing.text(format!("{}:", printer.label(id)));
        } else {
            listing.text(format!("// %bb.{}:", id.index()));
        }
        if ir_block.is_some_and(|block| stays_rolled[block.index()]) {
            listing.text("\t.pragma \"nounroll\";");
        }
        for inst in insts {
            let fail = |problem: String| fx.error(inst.origin.ir, problem);
            let text = match &inst.op {
                MachineOp::Instruction(id) => {
                    printer.instruction(&fx.env.set[*id], inst).map_err(fail)?
                }
                MachineOp::ImplicitDef => {
                    format!("// implicit-def: {}", printer.operand(&inst.operands[0]))
                }
                MachineOp::InlineAsm(asm) => {
                    let text = expand_inline_asm(asm, inst, |operand| printer.operand(operand))
                        .map_err(fail)?;
                    format!("// begin inline asm\n\t{text}\n\t// end inline asm")
                }
                _ => return Err(fail("PTX has no tuples of registers".to_owned())),
            };
            listing.instruction(inst, format!("\t{text}"));
        }
    }
    listing.text("}");
    Ok(listing)
}

/// By block: whether it starts a loop that the source asked not to unroll. ptxas unrolls too.
fn rolled_loop_headers(function: &ir::Function) -> Vec<bool> {
    let forbids = |hint: &ir::Metadata| match hint.operands() {
        [name] => name.as_str() == Some("llvm.loop.unroll.disable"),
        [name, count] => {
            name.as_str() == Some("llvm.loop.unroll.count") && count.as_u64() == Some(1)
        }
        _ => false,
    };
    let mut headers = vec![false; function.block_capacity()];
    let mut dominators = None;
    for &latch in &function.layout {
        let hints = function[function.terminator(latch)].metadata.get("llvm.loop");
        if hints.is_some_and(|hints| hints.operands().iter().any(forbids)) {
            let dominators = dominators.get_or_insert_with(|| ir::Cfg::new(function).dominators());
            for &block in function.successors(latch) {
                headers[block.index()] |= dominators.dominates(block, latch);
            }
        }
    }
    headers
}
