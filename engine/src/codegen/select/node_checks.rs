//! The tests that a fragment declares through fields such as `MemoryVT`.

use crate::dag::{Dag, Extension, MemoryAccess, Node, Opcode};
use crate::patterns::NodeCheck;

pub(super) fn passes(dag: &Dag, check: &NodeCheck, node: &Node) -> bool {
    let access = |test: &dyn Fn(&MemoryAccess) -> bool| node.memory().is_some_and(test);
    let extends = |extension| access(&|access| access.extension == extension);
    match check {
        NodeCheck::NonExtending => extends(Extension::None),
        NodeCheck::AnyExtending => extends(Extension::Any),
        NodeCheck::SignExtending => extends(Extension::Sign),
        NodeCheck::ZeroExtending => extends(Extension::Zero),
        NodeCheck::Truncating(wanted) => access(&|access| {
            let is_store = matches!(node.opcode, Opcode::Store | Opcode::AtomicStore);
            (is_store && access.ty.bits() < node[1].ty.bits()) == *wanted
        }),
        NodeCheck::MemoryType(ty) => access(&|access| access.ty == *ty),
        NodeCheck::MemoryElementType(ty) => access(&|access| access.ty.element() == *ty),
        NodeCheck::AddressSpace(spaces) => access(&|access| spaces.contains(&access.address_space)),
        NodeCheck::MinAlignment(bytes) => access(&|access| access.align >= *bytes),
        NodeCheck::Ordering(orderings) => access(&|access| {
            access.atomic.as_ref().is_some_and(|atomic| orderings.contains(&atomic.ordering))
        }),
        NodeCheck::HasOneUse => dag.has_one_use(node.value()),
        NodeCheck::HasNoUse => !dag.is_used(node.value()),
    }
}
