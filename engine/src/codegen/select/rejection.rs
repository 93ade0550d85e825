use crate::dag::{CondCode, NodeId, Opcode, Value, ValueType};
use crate::patterns::{
    BindingId, ComplexPatternId, NodePredicateId, PatternSet, PatternType, PredicateId,
};

/// The first check that a pattern failed. Shape comes first, then the subtarget, then selectors,
/// so a pattern rejected for its subtarget predicate is one that another CPU could use.
#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    WrongOpcode {
        node: NodeId,
        wanted: Opcode,
    },
    WrongType {
        value: Value,
        wanted: PatternType,
    },
    /// The pattern wants the node's first result, and the operand is another.
    WrongResult {
        value: Value,
    },
    TooFewOperands {
        node: NodeId,
    },
    WrongConstant {
        node: NodeId,
        wanted: i64,
    },
    WrongCondCode {
        node: NodeId,
        wanted: CondCode,
    },
    WrongTypeOperand {
        node: NodeId,
        wanted: ValueType,
    },
    /// A name that the pattern repeats stands for two different values.
    NotTheSameValue {
        binding: BindingId,
        first: Value,
        second: Value,
    },
    /// A built-in check of a fragment, by its index in `checks`.
    FailedCheck {
        node: NodeId,
        predicate: NodePredicateId,
        check: usize,
    },
    /// A fragment's code gave false.
    FailedCode {
        node: NodeId,
        predicate: NodePredicateId,
    },
    OpaqueCode {
        node: NodeId,
        predicate: NodePredicateId,
        reason: String,
    },
    /// A node with a chain can only be folded into its one user.
    UsedElsewhere {
        node: NodeId,
    },
    /// Something outside the match must happen between this node and the root.
    OrderedBetween {
        node: NodeId,
    },
    Subtarget {
        predicate: PredicateId,
    },
    OpaqueSubtarget {
        predicate: PredicateId,
        reason: String,
    },
    SelectorDeclined {
        value: Value,
        selector: ComplexPatternId,
    },
    UnknownSelector {
        value: Value,
        selector: ComplexPatternId,
    },
}

impl Rejection {
    /// What kept the pattern from being decided, if it was not refused.
    pub(super) fn unbound(&self, set: &PatternSet) -> Option<String> {
        let (name, span, reason) = match self {
            Self::OpaqueCode { predicate, reason, .. } => {
                (set[*predicate].name, set[*predicate].span, reason.clone())
            }
            Self::OpaqueSubtarget { predicate, reason } => {
                (set[*predicate].name, set[*predicate].span, reason.clone())
            }
            Self::UnknownSelector { selector, .. } => {
                let complex = &set[*selector];
                (
                    complex.name,
                    complex.span,
                    format!("no selector is bound to `{}`", complex.selector),
                )
            }
            _ => return None,
        };
        let place = set.sources.location(span);
        let (path, line) = (set.relative_path(&place.path), place.line);
        Some(format!(
            "selection depends on `{name}` at {path}:{line}, which cannot be run: {reason}"
        ))
    }
}
