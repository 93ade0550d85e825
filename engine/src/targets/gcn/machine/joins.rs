//! Lets nested `if`s that end together share one join.
//!
//! Each `if` saves EXEC until its join. A row of early exits nests them, and would keep one mask alive
//! for each. If nothing happens between two joins, the outer mask alone brings all the lanes back.

use super::definitions::remove_dead_code;
use super::editor::phi_count;
use super::isa::{Bank, Isa};
use crate::codegen::machine::{MachineInst, MachinePass, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::contract::gcn::Role;

pub const SHARE: MachinePass = MachinePass {
rule: Rule::new("share-joins", "Where one `if` ends just before another, only the outer one has to switch its lanes on again.")
.formula("join of the inner if, join of the outer if -> join of the outer if")
.llvm("SILowerControlFlow::optimizeEndCf")
.optional(),
run: |fx| { share(fx); Ok(()) },
};

fn share(fx: &mut FunctionContext) {
    let mut predecessors = fx.machine.predecessors();

    let layout = fx.machine.layout.clone();
    // From the outside in, so that each edge is moved only once.
    let (mut kept, mut outer) = (Vec::new(), None);
    for &block in layout.iter().rev() {
        let ends_an_if = predecessors[block.index()].len() == 2;
        match outer.filter(|&outer| ends_an_if && is_needless(fx, block, outer).is_some()) {
            Some(outer) => {
                fold(fx, block, outer, &std::mem::take(&mut predecessors[block.index()]))
            }
            None => {
                kept.push(block);
                outer = Some(block);
            }
        }
    }
    if kept.len() < layout.len() {
        kept.reverse();
        fx.machine.layout = kept;
        remove_dead_code(fx);
    }
}

/// The `SI_END_CF` of a block that starts with one, if its mask has every lane that goes on.
fn whole_join<'f>(fx: &'f FunctionContext, block: MachineBlockId) -> Option<&'f MachineInst> {
    let first = fx.machine[block].insts.get(phi_count(&fx.machine, block))?;
    let is_end = Isa::new(fx.env).role(first) == Some(Role::SI_END_CF);
    (is_end && first.inputs().len() == 1).then_some(first)
}

fn is_needless(fx: &FunctionContext, inner: MachineBlockId, outer: MachineBlockId) -> Option<()> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let (end, _) = (whole_join(fx, inner)?, whole_join(fx, outer)?);
    let phis = |block: MachineBlockId| &code[block].insts[..phi_count(code, block)];
    guard::consider_machine(end.origin, || {
        require!(
            code[inner].successors == [outer] && code[inner].insts.len() == phis(inner).len() + 2,
            "the next join follows [at once|only after other work]"
        )?;
        // Only a VGPR keeps what the lanes that left earlier have written.
        let is_vector = |phi: &MachineInst| isa.bank(code, &phi.defs()[0]) == Some(Bank::Vector);
        require!(
            phis(inner).iter().chain(phis(outer)).all(is_vector),
            "the joins merge [only|more than] VGPRs"
        )
    })
}

/// Where among a phi's inputs the value from `block` stands. The latest edges come last.
fn incoming(phi: &MachineInst, block: MachineBlockId) -> Option<usize> {
    phi.inputs().iter().rposition(|input| input.block() == Some(block)).map(|at| at - 1)
}

fn fold(
    fx: &mut FunctionContext,
    inner: MachineBlockId,
    outer: MachineBlockId,
    predecessors: &[MachineBlockId],
) {
    let code = &mut fx.machine;
    let count = phi_count(code, inner);
    let gone = std::mem::take(&mut code[inner]);

    for index in 0..phi_count(code, outer) {
        let phi = &mut code[outer].insts[index];
        let Some(at) = incoming(phi, inner).map(|at| at + phi.defs().len()) else { continue };
        let value = phi.operands.drain(at..at + 2).next().expect("a value and its block");
        match gone.insts[..count].iter().find(|own| own.defs()[0] == value) {
            Some(own) => phi.operands.extend(own.inputs().iter().cloned()),
            None => phi.operands.extend(
                predecessors.iter().flat_map(|&from| [value.clone(), Operand::Block(from)]),
            ),
        }
    }
    for &from in predecessors {
        let block = &mut code[from];
        block.successors.iter_mut().filter(|it| **it == inner).for_each(|it| *it = outer);
        let operands = block.insts.iter_mut().rev().take(2).flat_map(|inst| &mut inst.operands);
        operands.filter(|it| it.block() == Some(inner)).for_each(|it| *it = Operand::Block(outer));
    }
}
