//! Puts a selected DAG in a line.
//!
//! Like llc for these targets' first schedule, it keeps the order of the IR: nodes are taken by
//! the place of their IR instruction, each after the operands that it needs. Constants therefore
//! land just before their first use. Glued nodes form one unit and stay together.

use crate::dag::{Dag, NodeId, Opcode, ValueType};
use crate::patterns::{InstructionFlags, PatternSet};
use crate::source::graph::post_order;

pub fn schedule(dag: &Dag, set: &PatternSet) -> Vec<NodeId> {
    let is_terminator = |id: NodeId| match dag[id].opcode {
        Opcode::Machine(instruction) => set[instruction].has(InstructionFlags::TERMINATOR),
        _ => false,
    };
    let mut starts = dag.topological_order();
    // Nodes that only join chains would drag later operands forward.
    starts.retain(|&id| dag[id].opcode != Opcode::TokenFactor || id == dag.root().node);
    starts.retain(|&id| !dag.journal().origins(id).is_empty() || dag[id].chain_out().is_some());
    starts.sort_by_cached_key(|&id| (id == dag.root().node, dag.order(id)));

    // A unit goes by its first node.
    let unit_of = |id: NodeId| first_glued(dag, id).index();
    let needs = |unit: usize| {
        let operands = glued_unit(dag, unit).flat_map(|member| &dag[member].operands);
        operands.map(move |operand| unit_of(operand.node))
    };
    let units = post_order(dag.node_limit(), starts.into_iter().map(unit_of), needs);
    let sequence = units.into_iter().flat_map(|unit| glued_unit(dag, unit));
    // A branch's own inputs, such as a copy into a flag register, come before all the branches.
    let (mut body, terminators): (Vec<_>, Vec<_>) = sequence.partition(|&id| {
        !is_terminator(id)
            || dag[id].results().any(|result| result.ty.is_data() && dag.is_used(result))
    });
    body.extend(terminators);
    body
}

fn first_glued(dag: &Dag, mut id: NodeId) -> NodeId {
    while let Some(glue) = dag[id].operands.last().filter(|last| last.ty == ValueType::GLUE) {
        id = glue.node;
    }
    id
}

/// The node with the index `first` and those that glue ties behind it.
fn glued_unit(dag: &Dag, first: usize) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(NodeId::new(first)), |&id| {
        let glue = dag[id].results().last().filter(|last| last.ty == ValueType::GLUE)?;
        dag.users(glue).next().map(|user| user.id)
    })
}
