//! Expansions of vector operations.

use crate::codegen::legalize::{memory, types};
use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode::*, Payload, Rule, Value, ValueType};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "move-lanes-singly",
            "No instruction moves lanes this way, so the vector is built anew from single lanes.",
        )
        .formula(
            "(vector_shuffle v, <1, 0>) -> (BUILD_VECTOR (extract_vector_elt v, 1), \
             (extract_vector_elt v, 0))",
        )
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[VectorShuffle, ConcatVectors, ExtractSubvector, InsertVectorElt],
        apply: types::by_lanes,
    },
    Rewrite {
        rule: Rule::new(
            "extract-by-shift",
            "The vector fits one integer register, so a lane is a shift away.",
        )
        .formula("(extract_vector_elt v, i) -> (truncate (srl (bitcast v), i * bits))")
        .llvm("SITargetLowering::lowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, lane_bits) = (node[0].ty, node[0].ty.element_bits());
            cx.require_legal_type(ValueType::int(vector.bits()))?;
            let (whole, position) =
                (cx.as_bits(node[0]), cx.binary_imm(Mul, node[1], lane_bits.into()));
            let shifted = cx.binary(Srl, whole, position);
            let bits = cx.anyext_or_trunc(shifted, node.ty().as_integer());
            Some(cx.bitcast(bits, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extract-by-selects",
            "Registers cannot be indexed, so each lane is chosen if the index names it.",
        )
        .formula("(extract_vector_elt v, i) -> (select (setcc eq i, 1), v1, v0), and so on")
        .llvm("SITargetLowering::performExtractVectorEltCombine"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require!(!cx.is_constant(node[1]), "the index {} is [variable|constant]", node[1])?;
            types::by_lanes(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "build-by-shifts",
            "The vector fits one integer register, so its lanes are shifted into place.",
        )
        .formula("(BUILD_VECTOR x, y) -> (bitcast (or x, (shl y, bits)))")
        .llvm("SITargetLowering::lowerBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            let whole = ValueType::int(node.ty().bits());
            cx.require_legal_type(whole)?;
            let bits = types::by_pieces(cx, node.value(), whole);
            Some(cx.bitcast(bits, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "access-by-halves",
            "No instruction moves this whole vector, so its halves are moved.",
        )
        .formula("(load p) -> (concat_vectors low half, high half)")
        .llvm("AMDGPUTargetLowering::SplitVectorLoad"),
        on: &[Load, Store],
        apply: |cx, node| {
            let ty = node.memory()?.ty;
            require!(ty.is_vector(), "{} moves a [vector|scalar]", node)?;
            memory::split_access(cx, node, (ty.lanes().next_power_of_two() / 2).max(1))
        },
    },
];

/// A lanewise vector operation, done one lane at a time.
pub fn unroll(cx: &mut Context, node: &Node) -> Option<Value> {
    let types: Vec<ValueType> = node.types.iter().map(|ty| ty.element()).collect();
    let scalar =
        Node { opcode: if node.opcode == VSelect { Select } else { node.opcode }, ..node.clone() };
    let on_lane = |index: u32| {
        let pick = |&operand: &Value| match cx[operand].payload {
            Payload::Type(ty) => cx.type_leaf(ty.element()),
            _ if operand.ty.is_vector() => cx.element(operand, index),
            _ => operand,
        };
        let operands: Vec<Value> = node.operands.iter().map(pick).collect();
        cx.rebuild(&scalar, &types, &operands)
    };
    let lanes: Vec<Value> = (0..node.ty().lanes()).map(on_lane).collect();
    let gather = |(index, &ty): (usize, &ValueType)| {
        let pick = |&lane: &Value| if types.len() > 1 { cx.result(lane, index) } else { lane };
        let lanes: Vec<Value> = lanes.iter().map(pick).collect();
        cx.build_vector(ty, &lanes)
    };
    let results: Vec<Value> = node.types.iter().enumerate().map(gather).collect();
    Some(cx.merge(&results))
}
