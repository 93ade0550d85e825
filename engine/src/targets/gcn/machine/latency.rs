//! How long a result takes, in the units of LLVM's scheduling models.

use super::isa::Isa;
use crate::codegen::machine::MachineInst;
use crate::patterns::contract::gcn::{ConstantType, Format};

pub struct Latencies {
    pub branch: u32,
    pub scalar: u32,
    vector: u32,
    transcendental: u32,
    double: u32,
    /// Of the LDS, and of scalar loads.
    near_memory: u32,
    far_memory: u32,
}

const GCN: Latencies = Latencies {
    branch: 8,
    scalar: 1,
    vector: 1,
    transcendental: 4,
    double: 2,
    near_memory: 5,
    far_memory: 80,
};
const RDNA: Latencies = Latencies {
    branch: 32,
    scalar: 2,
    vector: 5,
    transcendental: 10,
    double: 22,
    near_memory: 20,
    far_memory: 320,
};

impl Latencies {
    pub fn of(isa: &Isa) -> Self {
        if isa.generation < 10 { GCN } else { RDNA }
    }

    /// A copy or a tuple takes no time, as allocation will most likely remove it.
    pub fn of_instruction(&self, isa: &Isa, inst: &MachineInst) -> u32 {
        let facts = isa.facts(inst);
        let mut sources = facts.operands.iter().filter_map(|operand| operand.source);
        match facts.format {
            None => 0,
            Some(Format::DS | Format::SMEM) => self.near_memory,
            Some(format) if format.is_vector_memory() => self.far_memory,
            Some(format) if !format.is_valu() => self.scalar,
            _ if facts.is_transcendental => self.transcendental,
            _ if sources.any(|source| source.constant == ConstantType::f64) => self.double,
            _ => self.vector,
        }
    }
}
