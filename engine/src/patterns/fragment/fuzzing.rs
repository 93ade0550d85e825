//! Runs a fragment with no pattern set around it, which is what makes fuzzing it fast.

use super::{Constant, Fragment, Handle, Host, NodeQuery, Subject, Value};
use crate::dag::{NodeId, Opcode, ValueType};

/// Answers every question, so that a run goes as far as it can.
struct Obliging;

fn handle(index: usize) -> Handle {
    Handle { node: NodeId::new(index % 4), result: 0 }
}

impl Host for Obliging {
    fn query(&self, name: &str) -> Option<i64> {
        Some(name.len() as i64 - 5)
    }

    fn node(&self, node: Handle, _: NodeQuery) -> Option<u128> {
        Some([0, 1, 1 << 31, u128::MAX][node.node.index()])
    }

    fn opcode(&self, _: Handle) -> Option<Opcode> {
        Some(Opcode::Add)
    }

    fn operand(&self, _: Handle, index: usize) -> Option<Handle> {
        Some(handle(index))
    }

    fn value_type(&self, node: Handle) -> Option<ValueType> {
        Some(
            [ValueType::I32, ValueType::F16.vector(2), ValueType::I64, ValueType::CHAIN]
                [node.node.index()],
        )
    }

    fn carried_type(&self, node: Handle) -> Option<ValueType> {
        self.value_type(node)
    }
}

/// As a predicate and a transform, on a node and on constants.
pub fn run_fragment(code: &str) {
    let fragment = Fragment::parse(code, None);
    let constants =
        [(12, ValueType::I32), (1 << 63, ValueType::I64), (0x7fc0_0000, ValueType::F32)];
    let constants = constants.map(|(bits, ty)| Value::from(Constant::new(bits, ty, false)));
    let operands = [0, 1].map(|index| Value::Node(handle(index)));
    for (node, imm_is_ap_int) in
        constants.into_iter().chain(operands).flat_map(|it| [(it, false), (it, true)])
    {
        _ = fragment
            .test(&Obliging, &Subject { node: Some(node), operands: &operands, imm_is_ap_int });
    }
}
