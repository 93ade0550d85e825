//! Instructions that pick single bytes out of a word.

use crate::codegen::combine::simplify_demanded;
use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Value};
use crate::targets::gcn::nodes::{CVT_F32_UBYTE, CVT_F32_UBYTE0};
use crate::targets::gcn::values::{F32, I32};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "convert-byte",
        &[UIntToFp, SIntToFp],
        "The integer is a single byte, and the conversion of a byte can take it from any place \
         in a word.",
        |cx, node| {
            let is_byte =
                node[0].ty == I32 && node.ty() == F32 && cx.known_bits(node[0]).active_bits() <= 8;
            (is_byte && cx.operations_are_legal()).then(|| cx.node(CVT_F32_UBYTE0, F32, &[node[0]]))
        },
    ),
    Rewrite::new(
        "convert-byte-in-place",
        &CVT_F32_UBYTE,
        "The conversion reads one byte, so that byte need not be shifted or masked first.",
        convert_byte_in_place,
    ),
    Rewrite::new(
        "field-of-whole-word",
        &[ZeroExtend, AnyExtend, SignExtend],
        "Taken from the whole word, the field is one bit-field extract, or a byte that its user \
         picks for free.",
        |cx, node| {
            let shift = if node.opcode == SignExtend { Sra } else { Srl };
            let (half, amount) = cx.as_shift(node[0], shift).filter(|_| node.ty() == I32)?;
            let [word] = cx.as_op(half, Truncate).filter(|[word]| word.ty == I32)?;
            let (lowered, width) = (cx.srl(word, amount), half.ty.bits() - amount);
            Some(if shift == Sra {
                cx.sext_in_reg(lowered, width)
            } else {
                cx.zext_in_reg(lowered, width)
            })
        },
    ),
];

fn convert_byte_in_place(cx: &mut Context, node: &Node) -> Option<Value> {
    let position = 8 * CVT_F32_UBYTE.iter().position(|&opcode| opcode == node.opcode)? as u32;
    let shifted = cx
        .as_op(node[0], ZeroExtend)
        .or(cx.as_op(node[0], AnyExtend))
        .map_or(node[0], |[narrow]| narrow);
    let source = match cx.as_shift(shifted, Srl) {
        Some((source, amount)) => Some((source, position + amount)),
        None => cx
            .as_shift(shifted, Shl)
            .and_then(|(source, amount)| Some((source, position.checked_sub(amount)?))),
    };
    let is_inside = |&(source, from): &(Value, u32)| {
        from.is_multiple_of(8) && from.max(position) < source.ty.bits()
    };
    if let Some((source, from)) = source.filter(is_inside) {
        let word = cx.node(AnyExtend, I32, &[source]);
        return Some(cx.node(CVT_F32_UBYTE[from as usize / 8], F32, &[word]));
    }
    let simpler = simplify_demanded(cx, node[0], 0xff << position)?;
    Some(cx.with_operand(node, 0, simpler))
}
