//! CSE: a DAG holds one node for each content.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;

use rustc_hash::{FxHashMap, FxHasher};

use super::{Journal, Node, NodeId, Opcode, Payload, Value, ValueType};

/// What two nodes must have in common to be one.
#[derive(Clone, Copy, PartialEq)]
pub struct Content<'a> {
    pub opcode: Opcode,
    pub types: &'a [ValueType],
    pub operands: &'a [Value],
    pub payload: &'a Payload,
}

impl Content<'_> {
    pub fn of(node: &Node) -> Content<'_> {
        let Node { opcode, types, operands, payload, .. } = node;
        Content { opcode: *opcode, types, operands, payload }
    }

    fn key(self) -> NonZeroU64 {
        let mut hasher = FxHasher::default();
        (self.opcode, self.payload).hash(&mut hasher);
        self.types.iter().for_each(|ty| ty.hash(&mut hasher));
        // An operand's type follows from these two.
        self.operands.iter().for_each(|operand| (operand.node, operand.result).hash(&mut hasher));
        NonZeroU64::new(hasher.finish()).unwrap_or(NonZeroU64::MIN)
    }
}

pub enum Registration {
    /// The node can now be found under this key.
    Done(NonZeroU64),
    /// This node has the same content.
    Twin(NodeId),
    Unshared,
}

pub fn register(
    by_content: &mut FxHashMap<NonZeroU64, NodeId>,
    journal: &Journal,
    id: NodeId,
    content: Content,
) -> Registration {
    // Glue has one user, so a node that produces it is never shared.
    if content.types.last() == Some(&ValueType::GLUE) {
        return Registration::Unshared;
    }
    match by_content.entry(content.key()) {
        Entry::Vacant(free) => Registration::Done(*free.insert_entry(id).key()),
        Entry::Occupied(held) if Content::of(journal.node(*held.get())) == content => {
            Registration::Twin(*held.get())
        }
        Entry::Occupied(_) => Registration::Unshared,
    }
}
