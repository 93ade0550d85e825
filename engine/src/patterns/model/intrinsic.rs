use serde::{Deserialize, Serialize};

use super::{Name, Origin};
use crate::dag::ValueType;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intrinsic {
    /// Without type suffixes: `llvm.nvvm.ex2.approx`.
    pub name: Name,
    /// Several results are the fields of a returned struct.
    pub results: Vec<IntrinsicType>,
    pub parameters: Vec<IntrinsicType>,
    /// The parameters, from 0, that take only constants. They become `TargetConstant`s.
    pub immediate_arguments: Vec<usize>,
    pub reads_memory: bool,
    pub writes_memory: bool,
    pub side_effects: bool,
    pub convergent: bool,
    pub no_return: bool,
    /// Whether the first two arguments may change places.
    pub commutative: bool,
    pub divergence: Divergence,
    /// The result is at least the first number and below the second.
    pub range: Option<(i64, i64)>,
    pub summary: Option<String>,
    pub origin: Origin,
}

impl Intrinsic {
    /// Whether its node takes a chain as operand 0 and gives one as its last result.
    pub fn has_chain(&self) -> bool {
        self.reads_memory || self.writes_memory || self.side_effects
    }

    pub fn is_overloaded(&self) -> bool {
        self.results.iter().chain(&self.parameters).any(|ty| ty.is_overload())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IntrinsicType {
    Value(ValueType),
    /// A pointer into the given address space.
    Pointer(u32),
    AnyInteger,
    AnyFloat,
    AnyVector,
    AnyPointer,
    Any,
    /// `LLVMMatchType<n>`: the type of the n-th overload, counted through results, then parameters.
    Match(usize),
    /// Metadata, a token, or a type derived from an overload.
    Other,
}

impl IntrinsicType {
    /// Whether a call's name has a suffix for this type.
    pub fn is_overload(self) -> bool {
        use IntrinsicType::*;
        matches!(self, AnyInteger | AnyFloat | AnyVector | AnyPointer | Any)
    }
}

/// Whether a result may differ between the threads of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Divergence {
    /// If an argument does.
    FromArguments,
    Source,
    AlwaysUniform,
}
