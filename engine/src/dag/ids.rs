//! Indices that DAG nodes carry. Most point into tables that later layers own.

use crate::source::index_type;

index_type! {
    /// A node of one block's DAG. Never reused, so it names the same node in every phase.
    pub struct NodeId;
}

index_type! {
    /// An instruction of the loaded pattern set.
    pub struct InstructionId;
}

index_type! {
    /// A pattern of the loaded set, after expansion into variants.
    pub struct PatternId;
}

index_type! {
    /// A register class of the loaded set.
    pub struct RegClassId;
}

index_type! {
    /// A register that the loaded set names, such as `VCC`.
    pub struct RegisterId;
}

index_type! {
    /// A virtual register of one function.
    pub struct VReg;
}

index_type! {
    /// A block of one machine function.
    pub struct MachineBlockId;
}

index_type! {
    /// A stack object of one function.
    pub struct FrameId;
}
