//! Vectors. Those of 32-bit lanes are tuples of registers; those of 16-bit lanes are handled a
//! register, so a pair of lanes, at a time.

use crate::codegen::legalize::{expand, unroll};
use crate::codegen::{Context, Rewrite, guard, require};
use crate::dag::{CondCode, Node, Opcode, Opcode::*, Rule, Value};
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
    Rewrite {
        rule: Rule::new(
            "split-into-pairs",
            "A packed instruction works on two lanes, so a longer vector is cut into pairs.",
        )
        .formula("(op v4i16 x, y) -> (concat_vectors (op v2i16 x0, y0), (op v2i16 x1, y1))")
        .llvm("SITargetLowering::splitBinaryVectorOp"),
        on: LANEWISE,
        apply: split_into_pairs,
    },
    Rewrite {
        rule: Rule::new("build-from-pairs", "Each register of the tuple holds two of the lanes.")
            .formula(
                "(BUILD_VECTOR a, b, c, d) -> (BUILD_VECTOR (BUILD_VECTOR a, b), (BUILD_VECTOR \
             c, d))",
            )
            .llvm("SITargetLowering::lowerBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            require!(node.ty().lanes() > 2, "{} has [more than|only] two lanes", node)?;
            let pair = node.ty().vector(2);
            let pack = |lanes: &[Value]| {
                let packed = cx.build_vector(pair, lanes);
                cx.bitcast(packed, I32)
            };
            let words: Vec<Value> = node.operands.chunks(2).map(pack).collect();
            Some(from_words(cx, &words, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "pack-by-shift",
            "gfx8 has no instruction that packs two halves, so one is shifted above the other.",
        )
        .formula("(BUILD_VECTOR a, b) -> (or a, (shl b, 16))")
        .llvm("SITargetLowering::lowerBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            require!(!cx.is_constant(node.value()), "the lanes [are not both|are both] constants")?;
            let [low, high] = [node[0], node[1]].map(|lane| cx.as_bits(lane));
            let extension = if cx.is_undef(high) { AnyExtend } else { ZeroExtend };
            let (low, high) = (cx.node(extension, I32, &[low]), cx.node(AnyExtend, I32, &[high]));
            let raised = cx.shl(high, 16);
            let packed = cx.binary(Or, low, raised);
            Some(cx.bitcast(packed, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "move-whole-registers",
            "The lanes keep their places within registers, so whole registers are moved.",
        )
        .formula("(concat_vectors v, w) -> (BUILD_VECTOR the words of v and w)")
        .llvm("AMDGPUTargetLowering::LowerCONCAT_VECTORS"),
        on: &[ConcatVectors, ExtractSubvector],
        apply: move_whole_registers,
    },
    Rewrite {
        rule: Rule::new(
            "extract-half",
            "A 16-bit lane is the low or the high half of one of the vector's registers.",
        )
        .formula("(extract_vector_elt v, 3) -> (truncate (srl word 1 of v, 16))")
        .llvm("SITargetLowering::lowerEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: extract_half,
    },
    Rewrite {
        rule: Rule::new(
            "extract-at-variable-index",
            "Registers cannot be indexed, so each lane is chosen if the index names it.",
        )
        .formula("(extract_vector_elt v, i) -> (select i == 1, v1, v0), and so on")
        .llvm("SITargetLowering::performExtractVectorEltCombine"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require!(!cx.is_constant(node[1]), "the index [is not|is] a constant")?;
            let lanes = cx.lanes(node[0]);
            let choose = |chosen: Value, (index, &lane): (i128, &Value)| {
                let is_named = cx.setcc_imm(node[1], index, CondCode::Eq);
                cx.select(is_named, lane, chosen)
            };
            Some((1..).zip(&lanes[1..]).fold(lanes[0], choose))
        },
    },
    Rewrite {
        rule: Rule::new(
            "insert-by-mask",
            "A mask, shifted to the lane, chooses between the old vector and the new value.",
        )
        .formula("(insert_vector_elt v, x, i) -> (or (and mask, splat x), (and (not mask), v))")
        .llvm("SITargetLowering::lowerINSERT_VECTOR_ELT"),
        on: &[InsertVectorElt],
        apply: insert_by_mask,
    },
    Rewrite {
        rule: Rule::new(
            "extract-register-pair",
            "A 64-bit lane is two neighbouring registers of the tuple.",
        )
        .formula("(extract_vector_elt v2i64 v, 1) -> words 2 and 3 of v")
        .llvm("SelectionDAGLegalize::PromoteNode"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require!(node.ty().bits() == 64, "the lane [has|does not have] 64 bits")?;
            let (vector, index) = cx.require_lane(node.value())?;
            let words = words(cx, vector);
            Some(from_words(cx, &words[2 * index as usize..][..2], node.ty()))
        },
    },
];

fn split_into_pairs(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    require!(ty.lanes() > 2, "{} has [more than|at most] two lanes", node)?;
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
    let vector = node[0];
    require!(vector.ty.element_bits() == 16, "the lanes [have|do not have] 16 bits")?;
    if let Some(lane) = guard::quietly(|| sign_of_lane(cx, node)) {
        return Some(lane);
    }
    let Some((_, index)) = cx.as_lane(node.value()) else {
        require!(
            vector.ty.bits() <= 64,
            "the vector [is|is too long to be] shifted as one integer"
        )?;
        return expand(cx, node);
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
