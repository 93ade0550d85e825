//! A block of its own for the work that only one way out of a uniform branch needs.

use super::control_flow::ends_in_uniform_branch;
use super::definitions::{Definitions, forward_copies};
use super::editor::{edit_block, phi_count};
use super::isa::Isa;
use super::placement::likelihood;
use crate::codegen::machine::{MachineOp, MachinePass, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::contract::gcn::Role;

pub const SPLIT: MachinePass = MachinePass {
    rule: Rule::new(
        "split-edges",
        "The values that a branch hands to a join are made in a block on that edge, so that the \
         other way does not pay for them.",
    )
    .formula("x = 0, then branch to the join or on -> branch to (x = 0, jump to the join) or on")
    .llvm("MachineSinking::PostponeSplitCriticalEdge")
    .optional(),
    run: |fx| {
        if fx.machine.layout.len() > 2 {
            split_edges(fx);
        }
        Ok(())
    },
};

/// One move pays for a block only on an edge that is taken this rarely.
const RARELY: f32 = 0.4;

/// A join with more ways in would get as many blocks, for a move or two each.
const MOST_WAYS_IN: usize = 8;

fn split_edges(fx: &mut FunctionContext) {
    forward_copies(fx);
    let (definitions, predecessors) = (Definitions::new(fx), fx.machine.predecessors());
    let (positions, mut layout) = (fx.machine.positions(), Vec::new());
    for join in fx.machine.layout.clone() {
        let sources = &predecessors[join.index()];
        for &from in sources.iter().filter(|_| (2..=MOST_WAYS_IN).contains(&sources.len())) {
            if positions[from.index()] >= positions[join.index()]
                || !ends_in_uniform_branch(fx, from)
            {
                continue;
            }
            let origin = fx.machine[from].insts.last().map(|jump| jump.origin).unwrap_or_default();
            let pays = guard::consider_machine(origin, || {
                let moves = work_on_edge(fx, &definitions, from, join);
                require!(moves > 0, "[some|no] value is made just for the join")?;
                require!(
                    moves > 1 || likelihood(fx, from, join) <= RARELY,
                    "that is [worth a block|only one move, on an edge that is often taken]"
                )
            });
            if pays.is_some() {
                layout.push(split(fx, from, join));
            }
        }
        layout.push(join);
    }
    fx.machine.layout = layout;
}

/// In moves. Anything but a constant counts as two.
fn work_on_edge(
    fx: &FunctionContext,
    definitions: &Definitions,
    from: MachineBlockId,
    join: MachineBlockId,
) -> usize {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let cost = |result: &Operand, value: &Operand| {
        let is_own = definitions.uses(value) == 1
            && definitions.within(value, from).is_some_and(|it| it.is_movable(fx.env.set));
        if definitions.constant(code, value).is_some() || definitions.is_undefined(value) {
            return 1;
        }
        2 * usize::from(is_own || isa.bank(code, value) != isa.bank(code, result))
    };
    let phis = code[join].insts[..phi_count(code, join)].iter();
    let costs = phis.filter_map(|phi| {
        let pair = phi.inputs().chunks_exact(2).find(|pair| pair[1].block() == Some(from))?;
        Some(cost(&phi.defs()[0], &pair[0]))
    });
    costs.sum()
}

fn split(fx: &mut FunctionContext, from: MachineBlockId, join: MachineBlockId) -> MachineBlockId {
    let code = &mut fx.machine;
    let origin = code[from].insts.last().map(|jump| jump.origin).unwrap_or_default();
    let block = code.new_block(None);
    code[block].successors.push(join);
    code.redirect(from, join, block);
    let phis = code[join].insts.iter_mut().take_while(|inst| inst.op == MachineOp::Phi);
    let sources = phis.flat_map(|phi| &mut phi.operands).filter(|it| it.block() == Some(from));
    sources.for_each(|source| *source = Operand::Block(block));
    edit_block(fx, block, |editor, _| {
        editor.origin = origin;
        editor.emit(Role::S_BRANCH, &[Operand::Block(join)]);
    });
    block
}
