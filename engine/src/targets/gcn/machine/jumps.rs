//! The last work on jumps, once the blocks have their order.

use super::editor::edit_block;
use super::isa::{Isa, overlap, span, units};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, MachinePass, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::Role::{self, *};

pub const FOLD_KNOWN: MachinePass = MachinePass {
    rule: Rule::new(
        "fold-known-masks",
        "A branch on a mask that its own block has just set to a constant needs no test.",
    )
    .formula("s_mov m, 0; s_andn2 vcc, exec, m; s_cbranch_vccnz -> s_cbranch_execnz")
    .llvm("SIPreEmitPeephole::optimizeVccBranch")
    .optional(),
    run: |fx| {
        fold_known_masks(fx);
        Ok(())
    },
};

pub const FALL_THROUGH: MachinePass = MachinePass {
    rule: Rule::new(
        "fall-through",
        "The next block needs no jump, and a branch to it tests for the opposite instead.",
    )
    .formula("s_cbranch_scc1 next; s_branch far -> s_cbranch_scc0 far")
    .llvm("MachineBasicBlock::updateTerminator"),
    run: |fx| {
        end_shader_last(fx);
        let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
        for pair in layout.windows(2) {
            fall_through(&isa, &mut fx.machine[pair[0]].insts, pair[1]);
        }
        Ok(())
    },
};

const OPPOSITES: [[Role; 2]; 3] = [
    [S_CBRANCH_SCC0, S_CBRANCH_SCC1],
    [S_CBRANCH_VCCZ, S_CBRANCH_VCCNZ],
    [S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ],
];

fn target(inst: &MachineInst) -> Option<MachineBlockId> {
    inst.inputs().last()?.block()
}

fn opposite(isa: &Isa, branch: &MachineInst) -> Option<Role> {
    let role = isa.role(branch)?;
    let [first, second] = OPPOSITES.into_iter().find(|pair| pair.contains(&role))?;
    Some(if role == first { second } else { first })
}

/// Exchanges the targets of the conditional branch and the jump that end a block.
pub fn invert(isa: &Isa, insts: &mut [MachineInst]) {
    if let [.., test, jump] = insts
        && isa.role(jump) == Some(S_BRANCH)
        && let Some(opposite) = opposite(isa, test)
    {
        test.op = MachineOp::Instruction(isa.env.role(opposite));
        std::mem::swap(&mut test.operands[1], &mut jump.operands[0]);
    }
}

fn fall_through(isa: &Isa, insts: &mut Vec<MachineInst>, next: MachineBlockId) {
    if matches!(&insts[..], [.., test, _] if target(test) == Some(next)) {
        invert(isa, insts);
    }
    let goes_on = |inst: &mut MachineInst| {
        (isa.role(inst) == Some(S_BRANCH) || opposite(isa, inst).is_some())
            && target(inst) == Some(next)
    };
    while insts.pop_if(goes_on).is_some() {}
}

/// A shader that returns values runs on into code that the driver puts after it.
fn end_shader_last(fx: &mut FunctionContext) {
    let (isa, code) = (Isa::new(fx.env), &mut fx.machine);
    let falls_off = |block: &MachineBlockId| {
        code[*block].insts.last().is_some_and(|last| isa.role(last) == Some(SI_RETURN_TO_EPILOG))
    };
    let early: Vec<MachineBlockId> =
        code.layout.iter().rev().skip(1).copied().filter(falls_off).collect();
    if early.is_empty() {
        return;
    }
    let end = code.new_block(None);
    code.layout.push(end);
    for block in early {
        fx.machine[block].successors.push(end);
        edit_block(fx, block, |editor, insts| {
            editor.out = insts;
            editor.emit(S_BRANCH, &[Operand::Block(end)]);
        });
    }
}

fn fold_known_masks(fx: &mut FunctionContext) {
    let isa = Isa::new(fx.env);
    let (mut needed, predecessors) = (None, fx.machine.predecessors());
    for block in fx.machine.layout.clone() {
        let insts = &fx.machine[block].insts;
        let [.., mask, test, _] = &insts[..] else { continue };
        let Some(role @ (S_CBRANCH_VCCZ | S_CBRANCH_VCCNZ)) = isa.role(test) else { continue };
        let known = guard::consider_machine(test.origin, || {
            let (setter, is_exec) = known_mask(&isa, insts)?;
            let is_shared = matches!(predecessors[block.index()][..], [from] if compares_with(&isa, &fx.machine[from].insts, &insts[setter]));
            require!(
                !is_shared,
                "the comparison before [has another constant|has the same constant, and llc's CSE moves it out of this block]"
            )?;
            Some((setter, is_exec))
        });
        let Some((setter, is_exec)) = known else { continue };
        let needed = needed.get_or_insert_with(|| sgprs_needed(&isa, &fx.machine));
        let later = fx.machine[block].successors.iter().fold(0, |all, it| all | needed[it.index()]);
        let flag = mask.inputs()[1].clone();
        let is_read = |inst: &MachineInst| overlap(inst.inputs(), std::slice::from_ref(&flag));
        let is_spare = later & sgprs(insts[setter].defs()) == 0
            && !insts[setter + 1..insts.len() - 3].iter().any(is_read);
        if later & sgprs(mask.defs()) != 0 {
            continue;
        }
        edit_block(fx, block, |editor, mut insts| {
            let [_, test, mut jump] = insts.split_off(insts.len() - 3).try_into().expect("three");
            editor.origin = test.origin;
            if is_spare {
                insts.remove(setter);
            }
            editor.out = insts;
            let taken = test.operands[1].clone();
            if is_exec {
                let on_exec =
                    if role == S_CBRANCH_VCCZ { S_CBRANCH_EXECZ } else { S_CBRANCH_EXECNZ };
                editor.emit_to(on_exec, &[], &[isa.exec(), taken]).id = test.id;
            } else if role == S_CBRANCH_VCCZ {
                jump.operands[0] = taken;
            }
            editor.push(jump);
        });
    }
}

/// Where the mask of the branch that ends `insts` was set, and whether VCC is then EXEC or empty.
fn known_mask(isa: &Isa, insts: &[MachineInst]) -> Option<(usize, bool)> {
    let [before @ .., mask, _, jump] = insts else { return None };
    let role = isa.role(mask).filter(|role| [S_AND_MASK, S_ANDN2_MASK].contains(role))?;
    let [exec, flag] = mask.inputs() else { return None };
    let is_test =
        *exec == isa.exec() && isa.is_vcc(&mask.defs()[0]) && isa.role(jump) == Some(S_BRANCH);
    require!(is_test, "the branch [tests|does not test] a mask in the running lanes")?;
    let changes = |inst: &MachineInst| {
        overlap(inst.defs(), std::slice::from_ref(flag)) || isa.has(inst, InstructionFlags::CALL)
    };
    let setter = require!(before.iter().rposition(changes), "[this|another] block sets the mask")?;
    let inst = &before[setter];
    let is_move = isa.has(inst, InstructionFlags::MOVE_IMMEDIATE) && inst.defs() == [flag.clone()];
    let bits = inst.inputs().first().and_then(Operand::int).filter(|_| is_move);
    let bits =
        require!(bits.filter(|bits| [0, -1].contains(bits)), "it [is|is not] set to 0 or -1")?;
    Some((setter, (bits == 0) == (role == S_ANDN2_MASK)))
}

/// Whether one of `insts` compares a value as wide as a mask with the constant that `setter` moves.
fn compares_with(isa: &Isa, insts: &[MachineInst], setter: &MachineInst) -> bool {
    let is_as_wide = |input: &Operand| {
        span(input).is_some_and(|(_, it)| it.len() == usize::from(isa.lanes / 32))
    };
    insts.iter().filter(|inst| isa.has(inst, InstructionFlags::COMPARE)).any(|inst| {
        isa.sources(inst).contains(&setter.inputs()[0]) && inst.inputs().iter().any(is_as_wide)
    })
}

/// One bit for each SGPR, VCC's two included.
type Sgprs = u128;

fn sgprs(operands: &[Operand]) -> Sgprs {
    units(operands).filter(|unit| unit.0 == 's').fold(0, |all, (_, number)| all | 1 << number)
}

/// By block, the SGPRs that something may read before it writes them.
fn sgprs_needed(isa: &Isa, code: &MachineFunction) -> Vec<Sgprs> {
    let mut needed = vec![0; code.block_limit()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &block in code.layout.iter().rev() {
            let later = code[block].successors.iter().fold(0, |all, it| all | needed[it.index()]);
            let at_start = code[block].insts.iter().rev().fold(later, |live, inst| {
                // A kill branches from the middle of its block.
                let aside = target(inst).filter(|_| isa.has(inst, InstructionFlags::BRANCH));
                live & !sgprs(inst.defs())
                    | sgprs(inst.inputs())
                    | aside.map_or(0, |it| needed[it.index()])
            });
            has_grown |= std::mem::replace(&mut needed[block.index()], at_start) != at_start;
        }
    }
    needed
}
