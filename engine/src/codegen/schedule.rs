//! Puts a selected DAG in a line.
//!
//! Like llc for these targets' first schedule, it keeps the order of the IR: nodes are taken by
//! the place of their IR instruction, each after the operands that it needs. Constants therefore
//! land just before their first use. Glued nodes form one unit and stay together.

use smallvec::SmallVec;

use crate::dag::{Dag, NodeId, Opcode, ValueType};
use crate::patterns::{InstructionFlags, PatternSet};

pub fn schedule(dag: &Dag, set: &PatternSet) -> Vec<NodeId> {
    let is_terminator = |id: NodeId| match dag[id].opcode {
        Opcode::Machine(instruction) => set[instruction].has(InstructionFlags::TERMINATOR),
        _ => false,
    };
    let mut starts = dag.topological_order();
    // Nodes that only join chains would drag later operands forward.
    starts.retain(|&id| dag[id].opcode != Opcode::TokenFactor || id == dag.root().node);
    starts.retain(|&id| !dag.journal().origins(id).is_empty() || dag[id].chain_out().is_some());
    starts.sort_by_key(|&id| (id == dag.root().node, dag.order(id)));

    let mut sequence = Vec::new();
    let mut seen = vec![false; dag.node_limit()];
    let mut stack: Vec<(NodeId, bool)> = starts.iter().rev().map(|&id| (id, false)).collect();
    while let Some((id, is_ready)) = stack.pop() {
        if is_ready {
            sequence.push(id);
        } else if !seen[id.index()] {
            let unit = glued_unit(dag, id);
            unit.iter().for_each(|member| seen[member.index()] = true);
            stack.extend(unit.iter().rev().map(|&member| (member, true)));
            let operands = unit.iter().flat_map(|&member| &dag[member].operands);
            stack.extend(operands.rev().map(|operand| (operand.node, false)));
        }
    }
    // A branch's own inputs, such as a copy into a flag register, come before all the branches.
    let (mut body, terminators): (Vec<_>, Vec<_>) = sequence.iter().partition(|&&id| {
        !is_terminator(id)
            || dag[id].results().any(|result| result.ty.is_data() && dag.is_used(result))
    });
    body.extend(terminators);
    body
}

/// The nodes that glue ties to `id`, first to last.
fn glued_unit(dag: &Dag, mut id: NodeId) -> SmallVec<[NodeId; 2]> {
    while let Some(glue) = dag[id].operands.last().filter(|last| last.ty == ValueType::GLUE) {
        id = glue.node;
    }
    let next = |&id: &NodeId| {
        let glue = dag[id].results().last().filter(|last| last.ty == ValueType::GLUE)?;
        dag.users(glue).next().map(|user| user.id)
    };
    std::iter::successors(Some(id), next).collect()
}
