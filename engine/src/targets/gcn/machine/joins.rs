//! Lets nested `if`s that end together share one join.
//!
//! Each `if` saves EXEC until its join. A row of early exits nests them, and would keep one mask alive
//! for each. If nothing happens between two joins, the outer mask alone brings all the lanes back.

use super::control_flow::SOME_LANES;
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

/// llc keeps each join that merges values. So does this pass, in a row of up to this many.
const FEW_JOINS: usize = 8;

fn share(fx: &mut FunctionContext) {
    let mut predecessors = fx.machine.predecessors();

    let layout = fx.machine.layout.clone();
    // From the outside in, so that each edge is moved only once.
    let (mut kept, mut outer) = (Vec::new(), None);
    let rows = lengths_of_rows(fx);
    for &block in layout.iter().rev() {
        let needless =
            outer.filter(|&outer| is_needless(fx, block, outer, rows[block.index()]).is_some());
        match needless {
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

/// By block, the length of the row of joins that it is in, with no work between them.
fn lengths_of_rows(fx: &FunctionContext) -> Vec<usize> {
    let code = &fx.machine;
    let only_joins = |block: MachineBlockId| code[block].insts.len() == phi_count(code, block) + 2;
    let mut lengths = vec![0; code.block_limit()];
    for row in code.layout.chunk_by(|&inner, _| only_joins(inner)) {
        row.iter().for_each(|block| lengths[block.index()] = row.len());
    }
    lengths
}

/// The `SI_END_CF` of a block that starts with one.
fn resumption<'f>(fx: &'f FunctionContext, block: MachineBlockId) -> Option<&'f MachineInst> {
    let first = fx.machine[block].insts.get(phi_count(&fx.machine, block))?;
    (Isa::new(fx.env).role(first) == Some(Role::SI_END_CF)).then_some(first)
}

fn is_needless(
    fx: &FunctionContext,
    inner: MachineBlockId,
    outer: MachineBlockId,
    row: usize,
) -> Option<()> {
    let (isa, code) = (Isa::new(fx.env), &fx.machine);
    let (end, outer_end) = (resumption(fx, inner)?, resumption(fx, outer)?);
    let phis = |block: MachineBlockId| &code[block].insts[..phi_count(code, block)];
    guard::consider_machine(end.origin, || {
        require!(
            code[inner].successors == [outer] && code[inner].insts.len() == phis(inner).len() + 2,
            "the next join follows [at once|only after other work]"
        )?;
        let is_whole = !outer_end.inputs().contains(&SOME_LANES);
        require!(is_whole, "its mask [has|lacks] every lane that goes on")?;
        let merges_values = !phis(inner).is_empty() || !phis(outer).is_empty();
        require!(
            !merges_values || row > FEW_JOINS,
            "the joins [merge no values, or are many|merge values, and are few enough to keep a mask each]"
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
    predecessors.iter().for_each(|&from| code.redirect(from, inner, outer));
}
