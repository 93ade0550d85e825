//! Machine IR after a pass.

use super::order::AccessOrder;
use super::{Checked, require};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{Flow, Form, MachineFunction, MachineInst, MachineOp, Operand};
use crate::dag::{MachineBlockId, VReg};
use crate::patterns::{InstructionFlags, PatternSet};
use crate::source::Diagnostic;

/// Follows one function through its passes.
#[derive(Default)]
pub struct MachineVerifier {
    order: AccessOrder,
}

/// A block, and a position in it.
type Place = (MachineBlockId, usize);

impl MachineVerifier {
    pub fn after(&mut self, pass: &str, fx: &FunctionContext) -> Result<(), Diagnostic> {
        self.check(&fx.machine, fx.env.set).map_err(|problem| {
            let message =
                format!("internal error: machine IR is broken after the pass `{pass}`: {problem}");
            fx.error(None, message)
        })
    }

    pub(super) fn check(&mut self, code: &MachineFunction, set: &PatternSet) -> Checked {
        let mut is_laid_out = vec![false; code.block_limit()];
        for block in &code.layout {
            let was = std::mem::replace(&mut is_laid_out[block.index()], true);
            require!(!was, "bb.{} is in the layout twice", block.index());
        }
        each_instruction(code, set, |_, inst| {
            check_operands(inst, set)?;
            let mut targets = inst.operands.iter().filter_map(Operand::block);
            require!(targets.all(|to| is_laid_out[to.index()]), "it names a block that is gone");
            Ok(())
        })?;
        match code.form {
            Form::Ssa => check_branches(code, set).and_then(|()| check_ssa(code, set)),
            Form::Virtual => check_virtual(code, set),
            Form::Allocated => each_instruction(code, set, |_, inst| {
                let mut registers = inst.virtual_defs().chain(inst.virtual_inputs());
                require!(registers.next().is_none(), "a virtual register is left");
                Ok(())
            }),
        }?;
        std::mem::replace(&mut self.order, AccessOrder::of(code, set)).check(code)
    }
}

/// Adds to a problem where it is.
fn each_instruction(
    code: &MachineFunction,
    set: &PatternSet,
    mut check: impl FnMut(Place, &MachineInst) -> Checked,
) -> Checked {
    for &block in &code.layout {
        for (position, inst) in code[block].insts.iter().enumerate() {
            check((block, position), inst).map_err(|problem| {
                let name = match &inst.op {
                    MachineOp::Instruction(id) => set[*id].name.to_string(),
                    MachineOp::InlineAsm(_) => "inline assembly".to_owned(),
                    op => format!("{op:?}"),
                };
                format!("{name}, number {position} in bb.{}: {problem}", block.index())
            })?;
        }
    }
    Ok(())
}

fn check_operands(inst: &MachineInst, set: &PatternSet) -> Checked {
    let is_spill = inst.op == MachineOp::Copy && matches!(inst.defs(), [Operand::Frame(_)]);
    let writes_registers = inst.defs().iter().all(|def| def.register().is_some());
    require!(writes_registers || is_spill, "it writes no register");
    let (defs, inputs) = (inst.def_count, inst.inputs().len());
    let fits = match &inst.op {
        // A target may keep further operands behind those of the record.
        MachineOp::Instruction(id) => {
            defs == set[*id].outs().len() && inputs >= set[*id].ins().len()
        }
        MachineOp::Copy => (defs, inputs) == (1, 1),
        MachineOp::ImplicitDef => (defs, inputs) == (1, 0),
        MachineOp::InsertSubreg => (defs, inputs) == (1, 3),
        MachineOp::Phi | MachineOp::RegSequence => defs == 1 && inputs.is_multiple_of(2),
        MachineOp::InlineAsm(asm) => defs >= asm.output_classes.len(),
    };
    require!(fits, "it cannot have {defs} outputs and {inputs} inputs");
    Ok(())
}

/// While the code is in SSA form, every edge has its branch and no other branch exists.
fn check_branches(code: &MachineFunction, set: &PatternSet) -> Checked {
    each_instruction(code, set, |(block, _), inst| {
        let mut targets = inst.operands.iter().filter_map(Operand::block);
        let is_listed = targets.all(|to| code[block].successors.contains(&to));
        require!(
            is_listed || !inst.has(set, InstructionFlags::BRANCH),
            "its target is no successor"
        );
        Ok(())
    })
}

fn check_ssa(code: &MachineFunction, set: &PatternSet) -> Checked {
    let mut definitions: Vec<Option<Place>> = vec![None; code.register_limit()];
    each_instruction(code, set, |place, inst| {
        for vreg in inst.virtual_defs() {
            let earlier = definitions[vreg.index()].replace(place);
            require!(earlier.is_none(), "%{} is written twice", vreg.index());
        }
        Ok(())
    })?;
    let (flow, predecessors) = (Flow::new(code), code.predecessors());
    let check_read = |vreg: VReg, (block, position): Place| {
        let reaches = definitions[vreg.index()].is_some_and(|(home, defined)| {
            if home == block { defined < position } else { flow.dominates(home, block) }
        });
        require!(reaches, "%{} is not written on every path to here", vreg.index());
        Ok(())
    };
    each_instruction(code, set, |(block, position), inst| {
        if inst.op != MachineOp::Phi {
            return inst.virtual_inputs().try_for_each(|vreg| check_read(vreg, (block, position)));
        }
        let follows_phi = position == 0 || code[block].insts[position - 1].op == MachineOp::Phi;
        require!(follows_phi, "phis must come first in their block");
        let mut sources: Vec<_> = inst.inputs().iter().filter_map(Operand::block).collect();
        let mut expected = predecessors[block.index()].clone();
        sources.sort_unstable();
        expected.sort_unstable();
        require!(sources == expected, "it needs one value for each predecessor");
        // A phi reads each value at the end of the block that it comes from.
        let pairs = inst.inputs().chunks_exact(2);
        let mut reads = pairs.filter_map(|pair| pair[0].vreg().zip(pair[1].block()));
        reads.try_for_each(|(vreg, from)| check_read(vreg, (from, usize::MAX)))
    })
}

fn check_virtual(code: &MachineFunction, set: &PatternSet) -> Checked {
    let mut is_written = vec![false; code.register_limit()];
    let written = code.instructions().flat_map(MachineInst::virtual_defs);
    written.for_each(|vreg| is_written[vreg.index()] = true);
    each_instruction(code, set, |_, inst| {
        require!(inst.op != MachineOp::Phi, "the code has left SSA form");
        let unwritten = inst.virtual_inputs().find(|vreg| !is_written[vreg.index()]);
        unwritten.map_or(Ok(()), |vreg| Err(format!("nothing writes %{}", vreg.index())))
    })
}
