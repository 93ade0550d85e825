//! Which patterns a proof can be about.

use crate::dag::Opcode::{self, *};
use crate::patterns::{
    InstructionFlags, IntrinsicType, NodeProperties, Pattern, PatternSet, PatternType, ResultKind,
    SourceKind, SourceNode,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// A function of its operands, which like its result are all integers.
    Integer,
    /// Any other function of its operands.
    Float,
    /// It accesses memory, makes an address, or has another effect, such as a branch.
    Effect,
    /// It involves other lanes, or asks where in the launch it runs.
    Lanes,
}

/// The intrinsics that take a handle to something in memory as an integer.
const ON_HANDLES: [&str; 5] = ["txq.", "suq.", "istypep.", "mbarrier.", "clusterlaunchcontrol."];

impl Scope {
    pub(super) fn of(set: &PatternSet, pattern: &Pattern) -> Self {
        let flags = pattern.result.walk().filter_map(|node| match node.kind {
            ResultKind::Instruction(id) => Some(set[id].flags),
            _ => None,
        });
        let flags = flags.fold(InstructionFlags::empty(), |all, own| all | own);
        let is_float = |ty: &PatternType| matches!(ty, PatternType::Value(ty) if ty.is_float());
        match pattern.source.walk().find_map(|node| Self::beyond(set, node)) {
            Some(scope) => scope,
            None if flags.intersects(InstructionFlags::MAY_LOAD | InstructionFlags::MAY_STORE) => {
                Self::Effect
            }
            None if pattern.source.walk().flat_map(|node| &node.types).any(is_float) => Self::Float,
            None => Self::Integer,
        }
    }

    fn beyond(set: &PatternSet, node: &SourceNode) -> Option<Self> {
        let is_address = |opcode: &Opcode| {
            matches!(
                opcode,
                GlobalAddress
                    | TargetGlobalAddress
                    | ExternalSymbol
                    | TargetExternalSymbol
                    | FrameIndex
                    | TargetFrameIndex
                    | BasicBlock
                    | AddrSpaceCast
            ) || opcode.name().ends_with("_ADDRESS")
        };
        match &node.kind {
            SourceKind::Complex { pattern, .. } => {
                set[*pattern].roots.iter().any(is_address).then_some(Self::Effect)
            }
            SourceKind::Node { opcode, properties, .. }
                if properties.contains(NodeProperties::HAS_CHAIN)
                    || is_address(opcode)
                    || node.types.is_empty() =>
            {
                Some(Self::Effect)
            }
            SourceKind::Node {
                opcode: Target("AMDGPUISD::BALLOT" | "AMDGPUISD::SETCC"), ..
            } => Some(Self::Lanes),
            SourceKind::Node { opcode: Intrinsic(name), .. } => {
                let intrinsic = set.intrinsic(name)?;
                let is_pointer = |ty: &IntrinsicType| {
                    matches!(ty, IntrinsicType::Pointer(_) | IntrinsicType::AnyPointer)
                };
                if intrinsic.has_chain()
                    || intrinsic.parameters.iter().any(is_pointer)
                    || ON_HANDLES.iter().any(|word| name.contains(word))
                {
                    return Some(Self::Effect);
                }
                (intrinsic.convergent || node.children.is_empty() || name.contains(".mbcnt."))
                    .then_some(Self::Lanes)
            }
            _ => None,
        }
    }

    /// What keeps a pattern from being proved.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Integer | Self::Float => None,
            Self::Effect => Some("memory, an address or control flow"),
            Self::Lanes => Some("other lanes or the launch"),
        }
    }
}
