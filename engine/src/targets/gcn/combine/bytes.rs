//! Instructions that pick single bytes out of a word.

use crate::codegen::combine::simplify_demanded;
use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode::*, Rule, Value, ValueType};
use crate::targets::gcn::nodes::{CVT_F32_UBYTE, CVT_F32_UBYTE0};
use crate::targets::gcn::values::{F32, I32, words};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "convert-byte",
            "The integer is a single byte, and the conversion of a byte can take it from any \
             place in a word.",
        )
        .formula("(uint_to_fp x) -> (CVT_F32_UBYTE0 x)")
        .llvm("SITargetLowering::performUCharToFloatCombine"),
        on: &[UIntToFp, SIntToFp],
        apply: |cx, node| {
            cx.require_type(node.value(), F32)?;
            cx.require_operations_legalized()?;
            cx.require_type(node[0], I32)?;
            cx.require_fits(node[0], 8)?;
            Some(cx.node(CVT_F32_UBYTE0, F32, &[node[0]]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "convert-byte-in-place",
            "The conversion reads one byte, so that byte need not be shifted or masked first.",
        )
        .formula(
            "(CVT_F32_UBYTE0 (srl x, 8)) -> (CVT_F32_UBYTE1 x), and so on to CVT_F32_UBYTE2 and \
             CVT_F32_UBYTE3",
        )
        .llvm("SITargetLowering::performCvtF32UByteNCombine"),
        on: &CVT_F32_UBYTE,
        apply: convert_byte_in_place,
    },
    Rewrite {
        rule: Rule::new(
            "field-of-whole-word",
            "Taken from the whole word, the field is one bit-field extract, or a byte that its \
             user picks for free.",
        )
        .formula("(zero_extend (srl (truncate x), n)) -> (and (srl x, n), mask)")
        .llvm("DAGCombiner::visitZERO_EXTEND"),
        on: &[ZeroExtend, AnyExtend, SignExtend],
        apply: |cx, node| {
            let shift = if node.opcode == SignExtend { Sra } else { Srl };
            cx.require_type(node.value(), I32)?;
            let (half, amount) = cx.require_shift(node[0], shift)?;
            let [word] = cx.require_op(half, Truncate)?;
            cx.require_type(word, I32)?;
            let (lowered, width) = (cx.srl(word, amount), half.ty.bits() - amount);
            Some(if shift == Sra {
                cx.sext_in_reg(lowered, width)
            } else {
                cx.zext_in_reg(lowered, width)
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "byte-of-word",
            "A byte is taken straight from its word, and not by way of ever shorter vectors.",
        )
        .formula("(extract_vector_elt (bitcast v4i8 x), i) -> (truncate (srl x, 8 * i))")
        .llvm("SITargetLowering::lowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            cx.require_type(node.value(), ValueType::I8)?;
            let [source] = cx.require_op(vector, Bitcast)?;
            require!(source.ty.element_bits() == 32, "{} [is|is not] made of words", source)?;
            let holder = words(cx, source)[index as usize / 4];
            let lowered = cx.srl(holder, 8 * (index % 4));
            Some(cx.node(Truncate, node.ty(), &[lowered]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "funnel-in-word",
            "With the low operand moved to the top of its word, a funnel shift of fewer bits is \
             one v_alignbit.",
        )
        .formula("(fshr i24 x, y, n) -> (fshr i32 x, (shl y, 8), (add (urem n, 24), 8))")
        .llvm("DAGTypeLegalizer::PromoteIntRes_FunnelShift"),
        on: &[Fshr],
        apply: |cx, node| {
            let ty = cx.require_width(node.value(), 17..=31)?;
            let (spare, [high, low]) =
                (32 - ty.bits(), [0, 1].map(|index| cx.node(AnyExtend, I32, &[node[index]])));
            let (low, amount) = (cx.shl(low, spare), cx.node(ZeroExtend, I32, &[node[2]]));
            let amount = cx.binary_imm(URem, amount, ty.bits().into());
            let amount = cx.binary_imm(Add, amount, spare.into());
            let word = cx.node(Fshr, I32, &[high, low, amount]);
            Some(cx.node(Truncate, ty, &[word]))
        },
    },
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
