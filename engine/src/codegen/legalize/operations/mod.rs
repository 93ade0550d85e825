use super::Legalizer;
use crate::codegen::Context;
use crate::dag::{Dag, Node, Opcode, Value, ValueType};
use crate::source::Diagnostic;

impl Legalizer {
    pub fn legalize_operations(&self, _cx: &mut Context) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// The type under which the legality tables list a node: that of its first result, except as here.
pub fn action_type(dag: &Dag, node: &Node) -> ValueType {
    use Opcode::*;
    match node.opcode {
        SetCc | SIntToFp | UIntToFp | ExtractVectorElt | IsFpClass => node[0].ty,
        Store | AtomicStore => node[1].ty,
        SignExtendInReg => dag.as_type(node[1]).unwrap_or(node.ty()),
        _ => node.ty(),
    }
}

/// What the action `Expand` would put in the place of `node`.
pub fn expand(_cx: &mut Context, _node: &Node) -> Option<Value> {
    None
}

/// A lanewise vector operation, done one lane at a time.
pub fn unroll(_cx: &mut Context, _node: &Node) -> Option<Value> {
    None
}

/// A load or store of a vector, as accesses of at most `lanes` lanes each.
pub fn split_access(_cx: &mut Context, _node: &Node, _lanes: u32) -> Option<Value> {
    None
}

/// A load or store as smaller ones, if the target cannot do it at its alignment.
pub fn expand_misaligned(_cx: &mut Context, _node: &Node) -> Option<Value> {
    None
}
