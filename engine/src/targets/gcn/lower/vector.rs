//! Vectors. Those of 32-bit lanes are tuples of registers; those of 16-bit lanes are handled a
//! register, so a pair of lanes, at a time.

use crate::codegen::legalize::{expand, unroll};
use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Node, Opcode, Opcode::*, Value};
use crate::targets::gcn::combine::sign_of_lane;
use crate::targets::gcn::values::{I16, I32, from_words, words};

const LANEWISE: &[Opcode] = &[
    Add,
    Sub,
    Mul,
    Shl,
    Srl,
    Sra,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    Bswap,
    FAdd,
    FSub,
    FMul,
    Fma,
    FNeg,
    FAbs,
    FCopySign,
    FCanonicalize,
    FMinNum,
    FMaxNum,
    FMinNumIeee,
    FMaxNumIeee,
    FMinimum,
    FMaximum,
    FMinimumNum,
    FMaximumNum,
];

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "split-into-pairs",
        LANEWISE,
        "A packed instruction works on two lanes, so a longer vector is cut into pairs.",
        split_into_pairs,
    ),
    Rewrite::new(
        "build-from-pairs",
        &[BuildVector],
        "Each register of the tuple holds two of the lanes.",
        |cx, node| {
            let pair = (node.ty().lanes() > 2).then(|| node.ty().vector(2))?;
            let pack = |lanes: &[Value]| {
                let packed = cx.build_vector(pair, lanes);
                cx.bitcast(packed, I32)
            };
            let words: Vec<Value> = node.operands.chunks(2).map(pack).collect();
            Some(from_words(cx, &words, node.ty()))
        },
    ),
    Rewrite::new(
        "pack-by-shift",
        &[BuildVector],
        "gfx8 has no instruction that packs two halves, so one is shifted above the other.",
        |cx, node| {
            if cx.is_constant(node.value()) {
                return None;
            }
            let [low, high] = [node[0], node[1]].map(|lane| cx.as_bits(lane));
            let extension = if cx.is_undef(high) { AnyExtend } else { ZeroExtend };
            let (low, high) = (cx.node(extension, I32, &[low]), cx.node(AnyExtend, I32, &[high]));
            let raised = cx.shl(high, 16);
            let packed = cx.binary(Or, low, raised);
            Some(cx.bitcast(packed, node.ty()))
        },
    ),
    Rewrite::new(
        "move-whole-registers",
        &[ConcatVectors, ExtractSubvector],
        "The lanes keep their places within registers, so whole registers are moved.",
        move_whole_registers,
    ),
    Rewrite::new(
        "extract-half",
        &[ExtractVectorElt],
        "A 16-bit lane is the low or the high half of one of the vector's registers.",
        extract_half,
    ),
    Rewrite::new(
        "extract-at-variable-index",
        &[ExtractVectorElt],
        "Registers cannot be indexed, so each lane is chosen if the index names it.",
        |cx, node| {
            let lanes = (!cx.is_constant(node[1])).then(|| cx.lanes(node[0]))?;
            let choose = |chosen: Value, (index, &lane): (i128, &Value)| {
                let is_named = cx.setcc_imm(node[1], index, CondCode::Eq);
                cx.select(is_named, lane, chosen)
            };
            Some((1..).zip(&lanes[1..]).fold(lanes[0], choose))
        },
    ),
    Rewrite::new(
        "insert-by-mask",
        &[InsertVectorElt],
        "A mask, shifted to the lane, chooses between the old vector and the new value.",
        insert_by_mask,
    ),
    Rewrite::new(
        "extract-register-pair",
        &[ExtractVectorElt],
        "A 64-bit lane is two neighbouring registers of the tuple.",
        |cx, node| {
            let (vector, index) = cx.as_lane(node.value()).filter(|_| node.ty().bits() == 64)?;
            let words = words(cx, vector);
            Some(from_words(cx, &words[2 * index as usize..][..2], node.ty()))
        },
    ),
];

fn split_into_pairs(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = Some(node.ty()).filter(|ty| ty.lanes() > 2)?;
    if !ty.lanes().is_multiple_of(2) {
        return unroll(cx, node);
    }
    let on_pair = |first: u32| {
        let operands: Vec<Value> =
            node.operands.iter().map(|&operand| cx.subvector(operand, first, 2)).collect();
        cx.rebuild(node, &[ty.vector(2)], &operands)
    };
    let pairs: Vec<Value> = (0..ty.lanes()).step_by(2).map(on_pair).collect();
    Some(cx.concat(&pairs))
}

fn move_whole_registers(cx: &mut Context, node: &Node) -> Option<Value> {
    let first = if node.opcode == ExtractSubvector { cx.as_uint(node[1])? as usize } else { 0 };
    if !first.is_multiple_of(2) {
        return expand(cx, node);
    }
    let sources = node.operands.iter().filter(|operand| operand.ty.is_vector());
    let all: Vec<Value> = sources.flat_map(|&source| words(cx, source)).collect();
    Some(from_words(cx, &all[first / 2..][..node.ty().lanes() as usize / 2], node.ty()))
}

fn extract_half(cx: &mut Context, node: &Node) -> Option<Value> {
    let vector = Some(node[0]).filter(|vector| vector.ty.element_bits() == 16)?;
    if let Some(lane) = sign_of_lane(cx, node) {
        return Some(lane);
    }
    let Some((_, index)) = cx.as_lane(node.value()) else {
        return (vector.ty.bits() <= 64).then(|| expand(cx, node))?;
    };
    let holder = words(cx, vector)[index as usize / 2];
    let lowered = cx.srl(holder, 16 * (index % 2));
    let bits = cx.anyext_or_trunc(lowered, node.ty().as_integer());
    Some(cx.bitcast(bits, node.ty()))
}

fn insert_by_mask(cx: &mut Context, node: &Node) -> Option<Value> {
    if cx.is_constant(node[2]) {
        return expand(cx, node);
    }
    let (old, lane) = (cx.as_bits(node[0]), cx.as_bits(node[1]));
    let lane = cx.anyext_or_trunc(lane, I16);
    let everywhere = cx.splat(lane, node.ty().as_integer());
    let (new, ones, position) =
        (cx.as_bits(everywhere), cx.constant(0xffff, old.ty), cx.shl(node[2], 4));
    let mask = cx.binary(Shl, ones, position);
    let others = cx.not(mask);
    let (new, old) = (cx.binary(And, mask, new), cx.binary(And, others, old));
    let merged = cx.binary(Or, new, old);
    Some(cx.bitcast(merged, node.ty()))
}
