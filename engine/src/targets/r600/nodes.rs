//! The nodes of nodes.td, and what the DAG may assume about their values.

use crate::dag::{Constant, Dag, KnownBits, Node, NodeSemantics, Opcode, ValueType, sign_extend};

pub const CONST_ADDRESS: Opcode = Opcode::Target("AMDGPUISD::CONST_ADDRESS");
pub const CARRY: Opcode = Opcode::Target("AMDGPUISD::CARRY");
pub const BORROW: Opcode = Opcode::Target("AMDGPUISD::BORROW");
pub const URECIP: Opcode = Opcode::Target("AMDGPUISD::URECIP");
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

pub struct Semantics;

impl NodeSemantics for Semantics {
    fn evaluate(&self, opcode: Opcode, _ty: ValueType, operands: &[Constant]) -> Option<u128> {
        let &[Constant { bits: x, .. }, Constant { bits: y, .. }] = operands else { return None };
        Some(match opcode {
            CARRY => (x + y) >> 32,
            BORROW => (x < y).into(),
            MULHI_U24 => ((x & 0xff_ffff) * (y & 0xff_ffff)) >> 32,
            MULHI_I24 => (((sign_extend(x, 24) * sign_extend(y, 24)) >> 32) as u32).into(),
            _ => return None,
        })
    }

    fn known_bits(&self, _dag: &Dag, node: &Node, _depth: u32) -> Option<KnownBits> {
        match node.opcode {
            CARRY | BORROW => Some(KnownBits::fitting(1, 32)),
            MULHI_U24 => Some(KnownBits::fitting(16, 32)),
            _ => None,
        }
    }
}
