//! What a fragment may ask of the world around it.

use isel_solver::Term;

use super::Value;
use crate::dag::{CondCode, Flags, NodeId, Opcode, ValueType};

/// One result of a DAG node: an `SDValue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle {
    pub node: NodeId,
    pub result: u8,
}

/// What the names `N`, `Op`, `Imm` and `Operands` stand for in one run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject<'a> {
    /// `N`: a [`Value::Node`], or a [`Value::Constant`] that no DAG holds.
    pub node: Option<Value>,
    /// The bindings of a `PatFrag` that sets `PredicateCodeUsesOperands`.
    pub operands: &'a [Value],
    /// Whether `Imm` is an `APInt`, as in an `IntImmLeaf`, and not an `int64_t`.
    pub imm_is_ap_int: bool,
}

impl Subject<'_> {
    pub fn of(node: impl Into<Value>) -> Self {
        Subject { node: Some(node.into()), ..Subject::default() }
    }
}

/// The members of `SDNodeFlags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeFlag {
    NoUnsignedWrap,
    NoSignedWrap,
    Exact,
    Disjoint,
    NonNeg,
    NoNaNs,
    NoInfs,
    NoSignedZeros,
    AllowReciprocal,
    AllowContract,
    ApproximateFuncs,
    AllowReassociation,
}

impl NodeFlag {
    pub fn in_dag(self) -> Flags {
        match self {
            NodeFlag::NoUnsignedWrap => Flags::NUW,
            NodeFlag::NoSignedWrap => Flags::NSW,
            NodeFlag::Exact => Flags::EXACT,
            NodeFlag::Disjoint => Flags::DISJOINT,
            NodeFlag::NonNeg => Flags::NNEG,
            NodeFlag::NoNaNs => Flags::NNAN,
            NodeFlag::NoInfs => Flags::NINF,
            NodeFlag::NoSignedZeros => Flags::NSZ,
            NodeFlag::AllowReciprocal => Flags::ARCP,
            NodeFlag::AllowContract => Flags::CONTRACT,
            NodeFlag::ApproximateFuncs => Flags::AFN,
            NodeFlag::AllowReassociation => Flags::REASSOC,
        }
    }
}

/// A question about a node whose answer is a number; true is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeQuery {
    /// The bits of an integer or floating-point constant, target constants included.
    ConstantBits,
    /// The uses of the handle's result.
    ValueUses,
    /// The uses of all the node's results, chains included.
    NodeUses,
    OperandCount,
    Divergent,
    Flag(NodeFlag),
    /// The mask of bits known to be zero in every lane.
    KnownZero,
    KnownOne,
    SignBits,
    NeverNan,
    NeverSignallingNan,
    /// Of a memory access; for an `addrspacecast`, the space that it casts to.
    AddressSpace,
    /// The space that an `addrspacecast` casts from.
    SourceAddressSpace,
    /// In bytes.
    Alignment,
    Volatile,
    Invariant,
    NonTemporal,
    /// LLVM's `AtomicOrdering`: not atomic 0, unordered 1, monotonic 2, acquire 4, release 5,
    /// acq_rel 6, seq_cst 7.
    Ordering,
    /// Single thread 0, system 1; other scopes as the target numbers them.
    SyncScope,
    /// LLVM's `LoadExtType`: none 0, any 1, sign 2, zero 3.
    Extension,
}

/// Every method answers `None` where the question does not apply, which makes the fragment opaque.
pub(crate) trait Host {
    /// A query of the subtarget or function, `Subtarget->name()` or `name()`, or a constant such
    /// as `SISrcMods::NEG`.
    fn query(&self, name: &str) -> Option<i64>;

    /// A part of a linked condition that cannot be run: a query by its name, or else by its text.
    fn truth(&self, name: &str) -> Option<bool> {
        self.query(name).map(|answer| answer != 0)
    }

    /// A call that the target defines. A method's receiver is the first argument.
    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Value> {
        None
    }

    fn node(&self, _node: Handle, _query: NodeQuery) -> Option<u128> {
        None
    }

    /// In a proof, the bits of a scalar. An analysis then knows all of them.
    fn unknown(&self, _node: Handle) -> Option<Term> {
        None
    }

    fn opcode(&self, _node: Handle) -> Option<Opcode> {
        None
    }

    /// Numbered as in the DAG, so a chain counts.
    fn operand(&self, _node: Handle, _index: usize) -> Option<Handle> {
        None
    }

    fn value_type(&self, _node: Handle) -> Option<ValueType> {
        None
    }

    /// The type in memory of an access, or the type that a type operand names.
    fn carried_type(&self, _node: Handle) -> Option<ValueType> {
        None
    }

    /// The code that a condition code leaf holds.
    fn cond_code(&self, _node: Handle) -> Option<CondCode> {
        None
    }
}
