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
