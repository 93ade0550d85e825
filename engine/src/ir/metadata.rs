use std::sync::Arc;

use super::{Constant, Name};

/// Metadata with its references resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    String(Name),
    Constant(Arc<Constant>),
    Node(Arc<MetadataNode>),
    /// What is not kept: `null`, debug information, local values, and the edge that closes a cycle.
    Omitted,
}

#[derive(Debug, Eq)]
pub struct MetadataNode {
    pub identity: Identity,
    pub operands: Vec<Metadata>,
}

/// What tells a node from every other of its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// The `!7` under which it is defined.
    Numbered(Name),
    /// The byte at which it stands inside something else.
    Inline(u32),
}

impl PartialEq for MetadataNode {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl std::hash::Hash for MetadataNode {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

impl Metadata {
    /// Empty unless this is a node.
    pub fn operands(&self) -> &[Metadata] {
        match self {
            Metadata::Node(node) => &node.operands,
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Metadata::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Metadata::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.as_constant()?.as_u64()
    }
}

/// The `!name !0` pairs on an instruction, function or variable, without `!dbg`: that is in
/// [`super::DebugInfo`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments(pub Vec<(Name, Metadata)>);

impl Attachments {
    /// `name` is without the `!`.
    pub fn get(&self, name: &str) -> Option<&Metadata> {
        self.0.iter().find(|(key, _)| &**key == name).map(|(_, metadata)| metadata)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}
