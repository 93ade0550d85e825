//! The DAG after a phase.

use super::types::check_types;
use super::{Checked, require};
use crate::codegen::{Context, describe_node};
use crate::dag::{Node, Opcode, Phase, ValueType};
use crate::source::Diagnostic;

pub fn verify_dag(cx: &Context) -> Result<(), Diagnostic> {
    let mut is_placed = vec![false; cx.node_limit()];
    for id in cx.topological_order() {
        let node = &cx[id];
        let checked = check_links(cx, node, &is_placed)
            .and_then(|()| check_glue(cx, node))
            .and_then(|()| check_progress(cx, node))
            .and_then(|()| check_types(cx, node));
        if let Err(problem) = checked {
            let text = describe_node(cx.env.set, node, |operand| Some(&cx[operand]));
            let (phase, block) = (cx.phase().name(), cx.block.index());
            let message = format!(
                "internal error: the DAG of bb.{block} is broken after the phase `{phase}`: \
                 {problem}, in {text}"
            );
            return Err(Diagnostic::error(cx.function.name_span, message));
        }
        is_placed[id.index()] = true;
    }
    Ok(())
}

/// `is_placed` marks the nodes that came earlier in a topological order.
fn check_links(cx: &Context, node: &Node, is_placed: &[bool]) -> Checked {
    require!(cx.is_alive(node.id), "a node is used after its removal");
    for operand in &node.operands {
        require!(is_placed[operand.node.index()], "a node depends on itself");
        let given = cx[*operand].types.get(usize::from(operand.result));
        require!(given == Some(&operand.ty), "an operand is no result of its node");
    }
    for listed in cx.uses(node.id) {
        let (user, index) = (listed.user, listed.index);
        let used = cx[user].operands.get(index as usize).map(|operand| operand.node);
        require!(cx.is_alive(user) && used == Some(node.id), "the list of uses is out of date");
    }
    let is_anchor = node.id == cx.root().node || node.opcode == Opcode::EntryToken;
    require!(is_anchor || !cx.uses(node.id).is_empty(), "nothing leads from a node to the root");
    Ok(())
}

/// Glue ties one node to exactly one other, and the scheduler looks for it in last place.
fn check_glue(cx: &Context, node: &Node) -> Checked {
    let operands = node.operands.iter().map(|operand| operand.ty);
    let earlier = operands.rev().skip(1).chain(node.types.iter().copied().rev().skip(1));
    require!(earlier.into_iter().all(|ty| ty != ValueType::GLUE), "glue is not in last place");
    let glue = node.results().last().filter(|last| last.ty == ValueType::GLUE);
    require!(glue.is_none_or(|glue| cx.users(glue).count() <= 1), "glue has several users");
    Ok(())
}

/// What the phases so far have promised to the later ones.
fn check_progress(cx: &Context, node: &Node) -> Checked {
    if cx.phase() == Phase::Select {
        require!(node.opcode.is_selected(), "a node is not selected");
    } else if cx.phase() >= Phase::LegalizeTypes && !node.opcode.is_operand_leaf() {
        require!(node.types.iter().all(|&ty| cx.env.is_type_legal(ty)), "a type is not legal");
    }
    Ok(())
}
