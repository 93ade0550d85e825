//! What a finished function takes of the hardware.

use serde::Serialize;

/// A figure is `None` where the target has no such thing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Resources {
    /// As the kernel's metadata counts them, so with the AGPRs where those share the file.
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    /// With those that the hardware reserves, such as VCC.
    pub sgprs: Option<u32>,
    /// R600's registers, of four channels each.
    pub gprs: Option<u32>,
    /// Bytes that a workgroup shares, without those that a launch adds.
    pub lds: Option<u64>,
    /// Bytes of stack for each lane.
    pub scratch: Option<u64>,
    /// Whether recursion or an unknown callee may take more stack than `scratch`.
    pub dynamic_stack: bool,
    /// The most waves that one SIMD can hold at once.
    pub occupancy: Option<u32>,
    /// The occupancy is the least of these. The hardware's own limit comes first.
    pub limits: Vec<Limit>,
}

/// How many waves one resource leaves room for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Limit {
    pub resource: &'static str,
    pub waves: u32,
    /// Whole sentences, with what would make room for more.
    pub reason: String,
}
