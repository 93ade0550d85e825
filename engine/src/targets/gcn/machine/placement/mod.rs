//! The final order of the blocks. Until here they stand as the structurizer nested them, which is
//! what the passes on EXEC need. From here on only jumps matter, and a taken one costs time.

mod graph;
mod likelihood;
mod order;

pub use likelihood::likelihood;

use super::jumps::invert;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::dag::{MachineBlockId, Rule};
use crate::patterns::InstructionFlags;
use graph::Graph;

pub const PLACE: MachinePass = MachinePass {
    rule: Rule::new(
        "place-blocks",
        "Each block is followed by the one that it most often goes to, and a short block is \
         repeated where that saves a jump.",
    )
    .formula("a block, a rare successor, a likely one -> the block, the likely one, the rare one")
    .llvm("MachineBlockPlacement")
    .optional(),
    run: |fx| {
        if fx.machine.layout.len() > 1 {
            place(&mut Graph::new(fx));
        }
        Ok(())
    },
};

/// With more, a block that is moved to the end is out of a branch's reach, and costs many relays.
const MOST_BLOCKS: usize = 2_000;

fn place(graph: &mut Graph) {
    bypass_empty_blocks(graph);
    join_straight_lines(graph);
    if graph.code.layout.len() <= MOST_BLOCKS {
        graph.code.layout = order::order(graph);
    }
    join_straight_lines(graph);
    test_for_likelier_way(graph);
}

fn bypass_empty_blocks(graph: &mut Graph) {
    for block in graph.code.layout.clone().into_iter().skip(1) {
        let is_empty = graph.code[block].insts.len() == 1;
        if let Some(target) = graph.jump_target(block).filter(|&it| is_empty && it != block) {
            graph.bypass(block, target);
        }
    }
    graph.prune_layout();
}

fn join_straight_lines(graph: &mut Graph) {
    let entry = graph.code.layout[0];
    for block in graph.code.layout.clone() {
        while let Some(next) = graph.jump_target(block)
            && ![block, entry].contains(&next)
            && graph.predecessors(next) == [block]
        {
            graph.append_tail(block, next);
        }
    }
    graph.prune_layout();
}

/// If neither way is the next block, the less likely one takes both instructions.
fn test_for_likelier_way(graph: &mut Graph) {
    let layout = graph.code.layout.clone();
    for (position, &block) in layout.iter().enumerate() {
        let [.., test, jump] = &graph.code[block].insts[..] else { continue };
        let target = |inst: &MachineInst| -> Option<MachineBlockId> {
            inst.inputs().last()?.block().filter(|_| graph.isa.has(inst, InstructionFlags::BRANCH))
        };
        let (Some(taken), Some(other)) = (target(test), target(jump)) else { continue };
        let is_next = layout.get(position + 1).is_some_and(|next| [taken, other].contains(next));
        if !is_next && graph.share(block, taken) < graph.share(block, other) {
            invert(&graph.isa, &mut graph.code[block].insts);
        }
    }
}
