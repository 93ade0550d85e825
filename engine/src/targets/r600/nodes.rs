//! The nodes of nodes.td, and what the DAG may assume about their values.

use isel_solver::Word;

use crate::dag::{Constant, Dag, KnownBits, Node, NodeSemantics, Opcode, Typed, ValueType};

pub const CONST_ADDRESS: Opcode = Opcode::Target("AMDGPUISD::CONST_ADDRESS");
pub const CARRY: Opcode = Opcode::Target("AMDGPUISD::CARRY");
pub const BORROW: Opcode = Opcode::Target("AMDGPUISD::BORROW");
pub const URECIP: Opcode = Opcode::Target("AMDGPUISD::URECIP");
pub const FFBL: Opcode = Opcode::Target("AMDGPUISD::FFBL_B32");
pub const MULHI_U24: Opcode = Opcode::Target("AMDGPUISD::MULHI_U24");
pub const MULHI_I24: Opcode = Opcode::Target("AMDGPUISD::MULHI_I24");

pub const EXP: Opcode = Opcode::Target("AMDGPUISD::EXP");
pub const LOG: Opcode = Opcode::Target("AMDGPUISD::LOG");
pub const FRACT: Opcode = Opcode::Target("AMDGPUISD::FRACT");
pub const SIN: Opcode = Opcode::Target("AMDGPUISD::SIN_HW");
pub const COS: Opcode = Opcode::Target("AMDGPUISD::COS_HW");

pub const STORE_DWORDS: Opcode = Opcode::Target("AMDGPUISD::STORE_DWORDS");
pub const STORE_MSKOR: Opcode = Opcode::Target("AMDGPUISD::STORE_MSKOR");
pub const REGISTER_LOAD: Opcode = Opcode::Target("AMDGPUISD::REGISTER_LOAD");
pub const REGISTER_STORE: Opcode = Opcode::Target("AMDGPUISD::REGISTER_STORE");
pub const REGISTER_INSERT: Opcode = Opcode::Target("AMDGPUISD::REGISTER_INSERT");
pub const END_PROGRAM: Opcode = Opcode::Target("AMDGPUISD::ENDPGM");

/// What the nodes on integers give, with any bits above the result's.
pub fn compute<W: Word>(opcode: Opcode, operands: &[Typed<W>]) -> Option<W> {
    match (opcode, operands) {
        (CARRY, [x, y]) => Some((x.bits + y.bits) >> 32),
        (BORROW, [x, y]) => Some(x.bits.less(y.bits)),
        // The two families share their other nodes.
        _ => crate::targets::gcn::compute(opcode, operands),
    }
}

pub struct Semantics;

impl NodeSemantics for Semantics {
    fn evaluate(&self, opcode: Opcode, _ty: ValueType, operands: &[Constant]) -> Option<u128> {
        Some(compute(opcode, &Typed::all(operands))?.low(32).bits())
    }

    fn known_bits(&self, _dag: &Dag, node: &Node, _depth: u32) -> Option<KnownBits> {
        match node.opcode {
            CARRY | BORROW => Some(KnownBits::fitting(1, 32)),
            MULHI_U24 => Some(KnownBits::fitting(16, 32)),
            _ => None,
        }
    }
}
