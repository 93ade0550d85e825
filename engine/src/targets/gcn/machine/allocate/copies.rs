//! Leaving SSA form.
//!
//! Each phi gets a register of its own that all its predecessors fill. That is right whatever the
//! phis of a block read from each other, and needs no edge to be split.

use crate::codegen::FunctionContext;
use crate::codegen::machine::{Form, MachineInst, MachineOp, Operand, Origin};
use crate::dag::{Register, SubRegister};
use crate::patterns::contract::gcn::{OpName, Role};
use crate::source::Diagnostic;
use crate::targets::gcn::machine::control_flow::resumption;
use crate::targets::gcn::machine::definitions::Definitions;
use crate::targets::gcn::machine::editor::{Editor, append, edit_block};
use crate::targets::gcn::machine::isa::{Bank, Isa, slice};

pub fn leave_ssa(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    fx.machine.form = Form::Virtual;
    let (isa, definitions) = (Isa::new(fx.env), Definitions::of_moves(fx));
    let mut on_edges: Vec<Vec<(Operand, Operand, Origin)>> =
        vec![Vec::new(); fx.machine.block_limit()];
    for block in fx.machine.layout.clone() {
        edit_block(fx, block, |editor, mut insts| {
            // The phis' copies must reach the lanes that are switched on again here.
            if let Some(position) = resumption(&isa, &insts) {
                insts[..=position].rotate_right(1);
            }
            for inst in insts {
                editor.origin = inst.origin;
                match (&inst.op, &inst.operands[..]) {
                    (MachineOp::Phi, [def, incoming @ ..]) => {
                        let info = def
                            .vreg()
                            .map(|vreg| editor.code[vreg])
                            .expect("a phi defines a virtual register");
                        let carrier = Operand::from(editor.code.new_register(
                            info.class,
                            info.ty,
                            info.divergent,
                        ));
                        for (value, from) in incoming
                            .chunks_exact(2)
                            .filter_map(|pair| Some((&pair[0], pair[1].block()?)))
                        {
                            on_edges[from.index()].push((
                                carrier.clone(),
                                value.clone(),
                                inst.origin,
                            ));
                        }
                        editor
                            .out
                            .push_mut(MachineInst::copy(def.clone(), carrier, inst.origin))
                            .id = inst.id;
                    }
                    (MachineOp::RegSequence, [tuple, pieces @ ..]) => {
                        fill_tuple(editor, &definitions, tuple, pieces)
                    }
                    (MachineOp::InsertSubreg, [tuple, old, value, Operand::Part(part)]) => {
                        copy(editor, &definitions, tuple, old);
                        copy(editor, &definitions, &part_of(tuple, *part), value);
                    }
                    (MachineOp::Copy, [to, from]) if definitions.is_undefined(from) => {
                        copy(editor, &definitions, to, from)
                    }
                    _ => untie(editor, &definitions, inst),
                }
            }
        });
    }
    share_constant_masks(fx, &mut on_edges);
    for block in fx.machine.layout.clone() {
        append(fx, block, |editor| {
            for (carrier, value, origin) in &on_edges[block.index()] {
                editor.origin = *origin;
                copy(editor, &definitions, carrier, value);
            }
        });
    }
    Ok(())
}

/// A constant mask that a block and the test before it both hand on is made once, at the test, as
/// llc's CSE has it. That keeps the start of an `else` free of moves.
fn share_constant_masks(fx: &FunctionContext, on_edges: &mut [Vec<(Operand, Operand, Origin)>]) {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let predecessors = code.predecessors();
    for &block in &code.layout {
        let starts_else = resumption(&isa, &code[block].insts)
            .is_some_and(|at| isa.role(&code[block].insts[at]) == Some(Role::S_OR_SAVEEXEC));
        let (true, &[test, _]) = (starts_else, &predecessors[block.index()][..]) else { continue };
        let Ok([own, earlier]) = on_edges.get_disjoint_mut([block.index(), test.index()]) else {
            continue;
        };
        let is_mask = |carrier: &Operand| isa.bank(code, carrier) == Some(Bank::Mask);
        let is_shared = |(carrier, value, _): &mut (Operand, Operand, Origin)| {
            is_mask(carrier)
                && value.int().is_some()
                && earlier.iter().any(|it| is_mask(&it.0) && it.1 == *value)
        };
        let shared: Vec<_> = own.extract_if(.., is_shared).collect();
        earlier.extend(shared);
    }
}

fn part_of(tuple: &Operand, part: SubRegister) -> Operand {
    slice(tuple, part.offset / 32, part.size.div_ceil(32))
}

fn copy(editor: &mut Editor, definitions: &Definitions, to: &Operand, from: &Operand) {
    if definitions.is_undefined(from) {
        editor.push(MachineInst::new(MachineOp::ImplicitDef, [to.clone()], [], editor.origin));
    } else {
        editor.copy(to, from);
    }
}

fn fill_tuple(editor: &mut Editor, definitions: &Definitions, tuple: &Operand, pieces: &[Operand]) {
    let mut is_filled = vec![false; editor.dwords(tuple).into()];
    for pair in pieces.chunks_exact(2) {
        let Operand::Part(part) = pair[1] else { continue };
        copy(editor, definitions, &part_of(tuple, part), &pair[0]);
        is_filled
            .iter_mut()
            .skip((part.offset / 32).into())
            .take(part.size.div_ceil(32).into())
            .for_each(|filled| *filled = true);
    }
    // A class may be longer than the value, and liveness needs a start for every register.
    for index in (0..).zip(is_filled).filter(|(_, filled)| !filled).map(|(index, _)| index) {
        editor.push(MachineInst::new(
            MachineOp::ImplicitDef,
            [slice(tuple, index, 1)],
            [],
            editor.origin,
        ));
    }
}

/// An instruction that overwrites an input works on a copy of it.
fn untie(editor: &mut Editor, definitions: &Definitions, mut inst: MachineInst) {
    let ties: Vec<(usize, usize)> = match &inst.op {
        MachineOp::InlineAsm(asm) => asm
            .ties
            .iter()
            .map(|&(output, input)| (output.into(), inst.def_count + usize::from(input)))
            .collect(),
        _ => {
            let outputs =
                editor.isa.info(&inst).into_iter().flat_map(|info| info.outs().iter().enumerate());
            outputs.filter_map(|(output, described)| Some((output, described.tied_to?))).collect()
        }
    };
    // A load that reports its status leaves the registers as they were if it fails.
    let isa = editor.isa;
    let has_status = [OpName::tfe, OpName::lwe].iter().any(|&flag| isa.int(&inst, flag) != 0);
    if has_status
        && ties.is_empty()
        && let Some(def) = inst.defs().first().cloned()
    {
        editor.copy(&def, &Operand::Int(0));
        inst.operands.push(def);
    }
    for (output, input) in ties {
        let def = inst.operands[output].clone();
        if matches!(def.register(), Some(Register::Virtual(_))) {
            copy(
                editor,
                definitions,
                &def,
                &std::mem::replace(&mut inst.operands[input], def.clone()),
            );
        }
    }
    editor.push(inst);
}
