//! Vectors in one register.

use crate::codegen::combine::simplify_demanded;
use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::Opcode::*;
use crate::dag::{Node, Rule, Value, ValueType};
use crate::targets::nvptx::nodes::{self, PRMT, SIGN_OF_BYTE, V4I8, as_byte, permute};

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "compare-both-halves",
            "No register holds two predicates, but one setp can write two registers.",
        )
        .formula("(setcc v2f16 x, y) -> (BUILD_VECTOR (SETP_F16X2 x, y))")
        .llvm("PerformSETCCCombine"),
        on: &[SetCc],
        apply: |cx, node| {
            let ty = node[0].ty;
            require!(ty.is_vector() && ty.is_float(), "{} [is|is not] a vector of floats", ty)?;
            cx.require_legal(SetCc, ty)?;
            let first = cx.multi(nodes::SETP_PACKED, &[ValueType::I1; 2], &node.operands);
            let lanes = [first, cx.result(first, 1)];
            Some(cx.build_vector(node.ty(), &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "compare-bytes-as-words",
            "prmt hands out each byte as a word, so the words are compared and nothing is \
             narrowed.",
        )
        .formula("(setcc v4i8 x, y) -> (BUILD_VECTOR (setcc (PRMT x), (PRMT y)), ...)")
        .llvm("PerformSETCCCombine"),
        on: &[SetCc],
        apply: |cx, node| {
            cx.require_type(node[0], V4I8)?;
            let code = cx.as_cond_code(node[2])?;
            let [left, right] =
                [node[0], node[1]].map(|vector| bytes_of(cx, vector, code.is_signed()));
            let lanes = [0, 1, 2, 3].map(|lane| cx.setcc(left[lane], right[lane], code));
            Some(cx.build_vector(node.ty(), &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-bytes-as-words",
            "prmt hands out and takes in bytes as words, so the words are chosen and nothing is \
             narrowed.",
        )
        .formula("(vselect v4i8 f, x, y) -> (BUILD_VECTOR (select f0, (PRMT x), (PRMT y)), ...)")
        .llvm("PerformVSELECTCombine"),
        on: &[VSelect],
        apply: |cx, node| {
            cx.require_type(node.value(), V4I8)?;
            let [yes, no] = [1, 2].map(|arm| bytes_of(cx, node[arm], false));
            let (conditions, lane_type) = (cx.lanes(node[0]), cx.lane_type(V4I8));
            let lanes = [0, 1, 2, 3].map(|lane| {
                let word = cx.select(conditions[lane], yes[lane], no[lane]);
                cx.anyext_or_trunc(word, lane_type)
            });
            Some(cx.build_vector(V4I8, &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "sign-extend-in-prmt",
            "The prmt that takes the byte out can fill the rest with its sign just as well.",
        )
        .formula("(sign_extend_inreg (PRMT x, 0, 0x7771)) -> (PRMT x, 0, 0x9991)")
        .llvm("none"),
        on: &[SignExtendInReg],
        apply: |cx, node| {
            let source = cx.as_op(node[0], Truncate).map_or(node[0], |[source]| source);
            let byte = as_byte(cx, source).filter(|_| cx.as_type(node[1]) == Some(ValueType::I8));
            let (word, index) = require!(byte, "the field [is|is not] a byte that prmt took out")?;
            let byte = if index == 0 {
                cx.anyext_or_trunc(word, node.ty())
            } else {
                byte_of(cx, word, index, true)
            };
            Some(if index == 0 {
                cx.sext_in_reg(byte, 8)
            } else {
                cx.anyext_or_trunc(byte, node.ty())
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "pack-halves-of-words",
            "Both lanes are halves of words, which one prmt can pick and join.",
        )
        .formula("(BUILD_VECTOR (truncate x), (truncate y)) -> (PRMT x, y, 0x5410)")
        .llvm("PerformBUILD_VECTORCombine"),
        on: &[BuildVector],
        apply: pack_halves_of_words,
    },
    Rewrite {
        rule: Rule::new(
            "prmt-reads-few-bytes",
            "The selector names only some bytes, so work on the others is wasted.",
        )
        .formula(
            "(PRMT (and x, 255), y, 0x5410) -> (PRMT x, y, ...) where the cleared bytes are unread",
        )
        .llvm("simplifyDemandedBitsForPRMT"),
        on: &[PRMT],
        apply: prmt_reads_few_bytes,
    },
    Rewrite {
        rule: Rule::new(
            "lowest-byte-by-mask",
            "The lowest byte of a word is in its place already.",
        )
        .formula("(zero_extend (extract_vector_elt v4i8 v, 0)) -> (and (bitcast v), 255)")
        .llvm("simplifyDemandedBitsForPRMT"),
        on: &[ZeroExtend],
        apply: |cx, node| {
            cx.require_width(node.value(), 32..=64)?;
            let (vector, index) = cx.require_lane(node[0])?;
            cx.require_types_not_legalized()?;
            let is_in_words =
                vector.ty.element_bits() == 8 && matches!(vector.ty.lanes(), 4 | 8 | 16);
            require!(
                is_in_words && index % 4 == 0,
                "{} [is|is not] the lowest byte of a word",
                node[0]
            )?;
            let bytes = cx.subvector(vector, index, 4);
            let word = cx.as_bits(bytes);
            let wide = cx.anyext_or_trunc(word, node.ty());
            Some(cx.mask(wide, 0xff))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-lowest-byte",
            "A store of one byte takes the lowest of its register.",
        )
        .formula("(truncstore i8 (PRMT x, 0, 0x7770), p) -> (truncstore i8 x, p)")
        .llvm("simplifyDemandedBitsForPRMT"),
        on: &[Store],
        apply: |cx, node| {
            let access = node.require_memory()?;
            let lowest =
                as_byte(cx, node[1]).filter(|byte| byte.1 == 0 && access.ty == ValueType::I8);
            let (word, _) =
                require!(lowest, "it [stores|does not store] the lowest byte of a word")?;
            Some(cx.store(node[0], word, node[2], access.clone()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "use-byte-as-word",
            "A byte that prmt took out is the same number in 32 bits, which saves the cvt.",
        )
        .formula(
            "(uint_to_fp (truncate (PRMT x, 0, 0x7771))) -> (uint_to_fp (PRMT x, 0, 0x7771)), \
             likewise setcc",
        )
        .llvm("DAGCombiner::visitUINT_TO_FP, TargetLowering::SimplifySetCC"),
        on: &[UIntToFp, SetCc],
        apply: |cx, node| {
            let count = if node.opcode == SetCc { 2 } else { 1 };
            let mut operands = node.operands.clone();
            for operand in &mut operands[..count] {
                let [word] = cx.require_op(*operand, Truncate)?;
                cx.require_type(*operand, ValueType::I16)?;
                require!(as_byte(cx, word), "{} [is|is not] a byte that prmt took out", word)?;
                *operand = word;
            }
            let is_direct = node.opcode == SetCc || node.ty() != ValueType::BF16;
            require!(is_direct, "[a|no] cvt gives {} from a word in one step", node.ty())?;
            Some(cx.rebuild(node, &node.types, &operands))
        },
    },
];

fn byte_of(cx: &mut Context, word: Value, index: u128, is_signed: bool) -> Value {
    let selector = if is_signed {
        ((index | SIGN_OF_BYTE) * 0x1110) | index
    } else {
        nodes::zero_extending(index)
    };
    let zero = cx.constant(0, I32);
    permute(cx, word, zero, selector)
}

/// Each lane of a v4i8, extended to a word.
fn bytes_of(cx: &mut Context, vector: Value, is_signed: bool) -> [Value; 4] {
    if cx.opcode(vector) != BuildVector {
        let word = cx.as_bits(vector);
        return [0, 1, 2, 3].map(|index| byte_of(cx, word, index, is_signed));
    }
    [0, 1, 2, 3].map(|index| {
        let lane = cx.lane(vector, index);
        let word = cx.anyext_or_trunc(lane, I32);
        if is_signed { cx.sext_in_reg(word, 8) } else { cx.zext_in_reg(word, 8) }
    })
}

fn pack_halves_of_words(cx: &mut Context, node: &Node) -> Option<Value> {
    let is_pair = node.ty().lanes() == 2 && node.ty().bits() == 32;
    require!(is_pair, "{} [is|is not] two halves of a word", node.ty())?;
    cx.require_operations_legalized()?;
    // The word, and the digits that name its half if it is the first operand.
    let half = |lane: Value| {
        let bits = cx.as_sole(lane, Bitcast).map_or(lane, |[bits]| bits);
        let [word] = cx.require_sole(bits, Truncate)?;
        cx.require_type(word, I32)?;
        Some(match cx.as_shift(word, Srl) {
            Some((whole, 16)) => (whole, 0x32),
            _ => (word, 0x10),
        })
    };
    let ((low, first), (high, second)) = (half(node[0])?, half(node[1])?);
    let word = permute(cx, low, high, (second + 0x44) << 8 | first);
    Some(cx.bitcast(word, node.ty()))
}

fn prmt_reads_few_bytes(cx: &mut Context, node: &Node) -> Option<Value> {
    let selector = cx.require_uint(node[2])?;
    let digits = [0, 4, 8, 12].map(|shift| selector >> shift & 0xf);
    let bits =
        |digit: u128| if digit & SIGN_OF_BYTE == 0 { 0xff } else { 0x80 } << (8 * (digit & 7));
    let demanded: u128 = digits.into_iter().fold(0, |all, digit| all | bits(digit));
    first_of(0..2, |index| {
        let simpler = simplify_demanded(cx, node[index], demanded >> (32 * index) & 0xffff_ffff)?;
        let is_new = simpler != node[index] && !cx.is_undef(simpler);
        require!(is_new, "{} [has a|has no] simpler form", node[index])?;
        Some(cx.with_operand(node, index, simpler))
    })
}
