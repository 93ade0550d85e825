//! Settles which values are in SGPRs and which in VGPRs: LLVM's `SIFixSGPRCopies`.
//!
//! Selection chose scalar instructions for uniform nodes, but a uniform value can still be in a VGPR,
//! as when only the vector unit computes it. Being in a VGPR spreads from there to users: through
//! copies, phis and tuples, and through each scalar instruction that has a vector twin. Where there
//! is no twin it stops, and operand folding reads the first lane instead.

use super::definitions::Definitions;
use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa};
use super::{first_lane, to_vector};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::codegen::{FunctionContext, guard, refuse};
use crate::dag::VReg;
use crate::patterns::contract::gcn::OpName;
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    first_lane::read_where_worthwhile(fx);
    let isa = Isa::new(fx.env);
    let definitions = Definitions::new(fx);
    let mut moved = spread(fx, &isa);
    build_in_vgprs(fx, &isa, &mut moved);
    for (index, &(bank, dwords)) in
        moved.iter().enumerate().filter_map(|(index, to)| Some((index, to.as_ref()?)))
    {
        let Some(class) = isa.class(bank, dwords) else {
            return Err(
                fx.error(None, format!("the set has no class of {dwords} vector registers"))
            );
        };
        fx.machine[VReg::new(index)].class = class;
    }
    rewrite(fx, |editor, inst| {
        let first = inst.defs().first().and_then(Operand::vreg);
        if to_vector::is_possible(&isa, &inst)
            && first.is_some_and(|def| moved[def.index()].is_some())
        {
            guard::consider_machine(inst.origin, || {
                guard::unless(|| require_scalar_inputs(editor, &definitions, &inst))
            });
            let start = editor.out.len();
            to_vector::convert(editor, &definitions, &inst);
            editor.out[start].id = inst.id;
        } else {
            editor.push(inst);
        }
    });
    Ok(())
}

fn require_scalar_inputs(
    editor: &Editor,
    definitions: &Definitions,
    inst: &MachineInst,
) -> Option<()> {
    let is_vector = |input: &&Operand| {
        editor.bank(input).is_some_and(|bank| bank.has_lanes() || bank == Bank::Mask)
    };
    let Some(input) = inst.inputs().iter().find(is_vector) else { return Some(()) };
    match definitions.of(input) {
        Some(source) => refuse!(
            "{} is the same in all lanes, but comes from the vector unit, whose registers the scalar unit cannot read",
            *source
        ),
        None => refuse!("an input of {} is in a VGPR, which the scalar unit cannot read", inst),
    }
}

/// For each register that must leave its bank, the new bank and its size.
fn spread(fx: &FunctionContext, isa: &Isa) -> Vec<Option<(Bank, u16)>> {
    let code = &fx.machine;
    let users = users(code);
    let mut moved = vec![None; code.register_limit()];
    let mut waiting: Vec<&MachineInst> = code.instructions().collect();
    while let Some(inst) = waiting.pop() {
        let is_generic = !matches!(inst.op, MachineOp::Instruction(_) | MachineOp::InlineAsm(_));
        let forces = |input: &Operand| {
            let has_moved = input.vreg().is_some_and(|vreg| moved[vreg.index()].is_some());
            let bank = isa.bank(code, input);
            bank.is_some_and(Bank::has_lanes)
                || (has_moved && !(is_generic && bank.is_some_and(Bank::is_condition)))
        };
        let is_forced =
            inst.inputs().iter().any(forces) && (is_generic || to_vector::is_possible(isa, inst));
        for def in inst.defs().iter().filter_map(Operand::vreg) {
            let to = match isa.class_bank(code[def].class) {
                Bank::Scalar if is_forced => Bank::Vector,
                // SCC cannot be copied, so whatever holds a copy of a condition is a mask.
                Bank::Scc if is_forced || is_generic => Bank::Mask,
                _ => continue,
            };
            if moved[def.index()].replace((to, isa.class_dwords(code[def].class))).is_none() {
                waiting.extend(&users[def.index()]);
            }
        }
    }
    moved
}

/// A tuple that is only ever copied to VGPRs is put together there.
fn build_in_vgprs(fx: &FunctionContext, isa: &Isa, moved: &mut [Option<(Bank, u16)>]) {
    let (code, users) = (&fx.machine, users(&fx.machine));
    for inst in code.instructions().filter(|inst| inst.op == MachineOp::RegSequence) {
        let Some(tuple) = inst.defs()[0].vreg() else { continue };
        let wants_vgprs = |user: &&MachineInst| match user.op {
            MachineOp::Phi => user.virtual_defs().all(|it| {
                moved[it.index()].is_some() || isa.class_bank(code[it].class).has_lanes()
            }),
            _ => isa.operand(user, OpName::vdata).and_then(Operand::vreg) == Some(tuple),
        };
        if isa.class_bank(code[tuple].class) == Bank::Scalar
            && users[tuple.index()].iter().all(wants_vgprs)
        {
            moved[tuple.index()] = Some((Bank::Vector, isa.class_dwords(code[tuple].class)));
        }
    }
}

/// By virtual register, the instructions that read it.
fn users(code: &MachineFunction) -> Vec<Vec<&MachineInst>> {
    let mut users: Vec<Vec<&MachineInst>> = vec![Vec::new(); code.register_limit()];
    for inst in code.instructions() {
        inst.inputs()
            .iter()
            .filter_map(Operand::vreg)
            .for_each(|input| users[input.index()].push(inst));
    }
    users
}
