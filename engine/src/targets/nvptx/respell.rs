//! Our target nodes as LLVM's own patterns know them.
//!
//! What a lowering leaves in the DAG is a private matter between it and its patterns, and LLVM has
//! changed its mind between releases. These rules run only before an upstream set selects.

use super::nodes::{PRMT, SIGN_OF_BYTE, as_byte, zero_extending};
use crate::codegen::{Context, Rewrite, RuleGroups, refuse, require};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Payload, Rule, Value, ValueType};
use crate::patterns::PatternSet;

const I32: ValueType = ValueType::I32;
const BFE: Opcode = Opcode::Target("NVPTXISD::BFE");

pub fn rules_for(upstream: &PatternSet) -> RuleGroups {
    if upstream.candidates(BFE).is_empty() { &[ALWAYS] } else { &[WITH_BFE, ALWAYS] }
}

const WITH_BFE: &[Rewrite] = &[Rewrite {
    rule: Rule::new("byte-as-field", "Up to release 20, LLVM takes a byte out of a word with bfe.")
        .formula("(PRMT x, 0, 0x7771) -> (BFE x, 8, 8)")
        .llvm("NVPTXTargetLowering::LowerEXTRACT_VECTOR_ELT"),
    on: &[PRMT],
    apply: byte_as_field,
}];

const ALWAYS: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("prmt-with-mode", "LLVM's prmt has a fourth operand, its mode.")
            .formula("(PRMT x, y, s) -> (PRMT x, y, s, 0)")
            .llvm("getPRMT"),
        on: &[PRMT],
        apply: |cx, node| {
            let [low, high, selector] = node.operands[..] else { return refuse!("it has a mode") };
            let operands = [low, high, selector, cx.constant(0, I32)];
            Some(cx.create(PRMT, &[I32], &operands, Payload::None, Flags::empty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "packed-constant",
            "LLVM holds a constant vector as the integer with the same bits.",
        )
        .formula("(BUILD_VECTOR c, d) -> (bitcast bits)")
        .llvm("NVPTXTargetLowering::LowerBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            let is_packed = node.ty().bits() == 32 && cx.is_constant(node.value());
            require!(is_packed, "{} [is|is not] a constant of 32 bits", node)?;
            let word = cx.as_bits(node.value());
            Some(cx.create(Bitcast, &[node.ty()], &[word], Payload::None, Flags::empty()))
        },
    },
];

fn byte_as_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let field = |cx: &mut Context, start: Value| {
        let width = cx.constant(8, I32);
        cx.node(BFE, I32, &[node[0], start, width])
    };
    if let Some((_, index)) = as_byte(cx, node.value()) {
        let start = cx.constant(8 * index, I32);
        return Some(field(cx, start));
    }
    if let Some((index, _)) = cx.as_op_imm(node[2], Or).filter(|it| it.1 == zero_extending(0)) {
        let start = cx.shl(index, 3);
        return Some(field(cx, start));
    }
    let selector = cx.require_uint(node[2])?;
    let index = selector & 3;
    let start = cx.constant(8 * index, I32);
    let is_signed_byte = selector == ((index | SIGN_OF_BYTE) * 0x1110) | index;
    require!(is_signed_byte, "the selector [takes|does not take] out one byte")?;
    let byte = field(cx, start);
    Some(cx.sext_in_reg(byte, 8))
}
