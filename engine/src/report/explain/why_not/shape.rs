//! Whether a DAG of an earlier phase had a pattern's shape.
//!
//! The matcher proper needs a live DAG with legal types. This looks only at opcodes, types, literals
//! and repeated names, which is enough to say that a rewrite took a chance away.

use rustc_hash::FxHashMap;

use crate::dag::{NodeId, Snapshot, Value, sign_extend};
use crate::patterns::{BindingId, SourceKind, SourceNode};

/// The nodes that the tree's operators would cover.
pub(super) fn covered_by(tree: &SourceNode, dag: &Snapshot, root: Value) -> Option<Vec<NodeId>> {
    let mut bound: FxHashMap<BindingId, Value> = FxHashMap::default();
    let mut covered = Vec::new();
    let mut pending = vec![(tree, root)];
    while let Some((tree, value)) = pending.pop() {
        let node = dag.node(value.node)?;
        let has_kind = match tree.kind {
            SourceKind::Node { opcode, .. } => {
                covered.push(node.id);
                node.opcode == opcode && node.data_operands().len() >= tree.children.len()
            }
            SourceKind::Int(wanted) => {
                node.bits().is_some_and(|bits| sign_extend(bits, value.ty.bits()) == wanted.into())
            }
            _ => true,
        };
        let has_type = tree.types.first().is_none_or(|wanted| wanted.accepts(value.ty));
        let is_consistent =
            tree.binding.is_none_or(|name| *bound.entry(name).or_insert(value) == value);
        if !(has_kind && has_type && is_consistent) {
            return None;
        }
        pending.extend(tree.children.iter().zip(node.data_operands().iter().copied()));
    }
    Some(covered)
}
