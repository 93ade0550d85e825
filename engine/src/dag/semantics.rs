use super::{Constant, Dag, KnownBits, Node, Opcode, ValueType};

/// What the DAG needs to know about one target and its own nodes and intrinsics.
pub trait NodeSemantics: Sync {
    /// The type of the amount by which a scalar of type `shifted` is shifted or rotated.
    fn shift_amount_type(&self, _shifted: ValueType) -> ValueType {
        ValueType::I32
    }

    /// Whether the target has a scalar unit, so that divergence matters to selection.
    fn tracks_divergence(&self) -> bool {
        false
    }

    /// `Some` where a node's divergence does not follow from its operands or its flags, as for a
    /// load from private memory.
    fn divergence(&self, _node: &Node) -> Option<bool> {
        None
    }

    /// What a target node or intrinsic computes from constant operands.
    fn evaluate(&self, _opcode: Opcode, _ty: ValueType, _operands: &[Constant]) -> Option<u128> {
        None
    }

    /// Of a target node's first result. Ask about operands with [`Dag::known_bits_at`] and `depth`.
    fn known_bits(&self, _dag: &Dag, _node: &Node, _depth: u32) -> Option<KnownBits> {
        None
    }

    /// Of a target node's first result. Ask about operands with [`Dag::sign_bits_at`] and `depth`.
    fn sign_bits(&self, _dag: &Dag, _node: &Node, _depth: u32) -> Option<u32> {
        None
    }
}
