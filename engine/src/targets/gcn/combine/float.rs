//! Moving negations to where they are free, and dropping work that the hardware has done.

use crate::codegen::legalize::unroll;
use crate::codegen::{Context, Rewrite, Term, fact, first_of, refuse, require};
use crate::dag::{Flags, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::*;
use crate::targets::gcn::values::{BF16, F16, F32, F64, denormals, generation, halves, join, mode};

const MAX_DEPTH: u32 = 5;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "already-canonical",
            "Arithmetic has already quieted any NaN, and flushed a denormal if the mode says so.",
        )
        .formula("(fcanonicalize (fadd x, y)) -> the sum itself")
        .llvm("SITargetLowering::performFCanonicalizeCombine"),
        on: &[FCanonicalize],
        apply: |cx, node| {
            require!(
                is_canonical(cx, node[0]),
                "{} [is|is not known to be] canonical already",
                node[0]
            )?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "negate-sources",
            "A user here has no source modifiers, so the negation moves to the sources of what it \
             negates, where it is free.",
        )
        .formula("(fneg (fmul x, y)) -> (fmul x, (fneg y))")
        .llvm("AMDGPUTargetLowering::performFNegCombine"),
        on: &[FNeg],
        apply: negate_sources,
    },
    Rewrite {
        rule: Rule::new(
            "sign-of-lane",
            "On one lane, fneg and fabs are modifiers of the instruction that uses it.",
        )
        .formula("(extract_vector_elt (fneg v), i) -> (fneg (extract_vector_elt v, i))")
        .llvm("SITargetLowering::performExtractVectorEltCombine"),
        on: &[ExtractVectorElt],
        apply: sign_of_lane,
    },
    Rewrite {
        rule: Rule::new(
            "sign-outside-select",
            "Both arms have the same modifier, which the select's user can apply for free.",
        )
        .formula("(select c, (fneg x), (fneg y)) -> (fneg (select c, x, y))")
        .llvm("AMDGPUTargetLowering::foldFreeOpFromSelect"),
        on: &[Select],
        apply: |cx, node| {
            let opcode = cx.require_one_of(node[1], &[FNeg, FAbs])?;
            let ([x], [y]) = (cx.as_op(node[1], opcode)?, cx.require_op(node[2], opcode)?);
            require_modifiers(cx, node.value())?;
            let chosen = cx.select(node[0], x, y);
            Some(cx.unary(opcode, chosen))
        },
    },
    Rewrite {
        rule: Rule::new(
            "reciprocal-square-root",
            "One instruction gives the reciprocal of a square root, closely enough where \
             `contract` allows.",
        )
        .formula("(fdiv 1.0, (fsqrt x)) -> (RSQ x)")
        .llvm("AMDGPUCodeGenPrepareImpl::optimizeWithRsq"),
        on: &[FDiv],
        apply: |cx, node| {
            let [x] = cx.require_sole(node[1], FSqrt)?;
            let sign = cx.require_float(node[0])?;
            require!(sign.abs() == 1.0, "the dividend [is|is not] 1 or -1")?;
            require!(
                [F16, F32].contains(&node.ty()),
                "the instruction [is|is not] close enough for {}",
                node.ty()
            )?;
            let needed =
                if node.ty() == F16 { Flags::CONTRACT } else { Flags::CONTRACT | Flags::AFN };
            cx.require_flags(&[node[1], node.value()], needed)?;
            let inverse = cx.unary(RSQ, x);
            Some(if sign < 0.0 { cx.unary(FNeg, inverse) } else { inverse })
        },
    },
    Rewrite {
        rule: Rule::new(
            "sign-onto-constant",
            "The magnitude's bits are known, so the sign bit is just put beside them.",
        )
        .formula("(fcopysign c, y) -> (or (and y, sign bit), bits of c)")
        .llvm("the fcopysign patterns of SIInstructions.td"),
        on: &[FCopySign],
        apply: sign_onto_constant,
    },
    Rewrite {
        rule: Rule::new(
            "round-trip-is-truncation",
            "A float that fits an integer comes back from it without its fraction, and one that \
             does not fit gives poison.",
        )
        .formula("(uint_to_fp (fp_to_uint x)) -> (ftrunc (fabs x))")
        .llvm("foldFPToIntToFP"),
        on: &[UIntToFp, SIntToFp],
        apply: |cx, node| {
            let is_signed = node.opcode == SIntToFp;
            let [x] = cx.require_op(node[0], if is_signed { FpToSInt } else { FpToUInt })?;
            cx.require_type(x, node.ty())?;
            cx.require_legal(FTrunc, x.ty)?;
            // Between -1 and 0 the round trip gives +0, and truncation gives -0.
            if is_signed {
                node.require_flags(Flags::NSZ)?;
            }
            let x = if is_signed { x } else { cx.unary(FAbs, x) };
            Some(cx.unary(FTrunc, x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "flag-to-half-through-f32",
            "LLVM converts a condition to an f16 as it does any other integer, by way \
             of an f32.",
        )
        .formula("(uint_to_fp f16 of i1 c) -> (fp_round (uint_to_fp f32 c))")
        .llvm("AMDGPUTargetLowering::LowerUINT_TO_FP"),
        on: &[UIntToFp, SIntToFp],
        apply: |cx, node| {
            cx.require_type(node[0], ValueType::I1)?;
            cx.require_type(node.value(), F16)?;
            cx.require_operations_not_legalized()?;
            let single = cx.node(node.opcode, F32, &[node[0]]);
            Some(cx.node(FpRound, node.ty(), &[single]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "undefined-argument",
            "Any result would do for an argument that is undefined.",
        )
        .formula("(llvm.amdgcn.fract undef) -> undef")
        .llvm("SITargetLowering::PerformDAGCombine"),
        on: &[
            amdgcn!("fract"),
            amdgcn!("rsq"),
            amdgcn!("rcp"),
            amdgcn!("tanh"),
            amdgcn!("cvt.pkrtz"),
        ],
        apply: |cx, node| {
            let is_undefined = node.operands.iter().all(|&operand| cx.is_undef(operand));
            require!(is_undefined, "[each|not each] argument is undefined")?;
            Some(cx.undef(node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "doubling-is-product",
            "A number added to itself is a product by 2, which a multiply-add can take.",
        )
        .formula(
            "(fadd (fadd x, x), y) -> (fma x, 2.0, y); (fsub y, (fadd x, x)) -> (fma x, -2.0, \
             y)",
        )
        .llvm("SITargetLowering::performFAddCombine"),
        on: &[FAdd, FSub],
        apply: |cx, node| {
            cx.require_operations_legalized()?;
            cx.require_scalar(node.value())?;
            let fused = fused_multiply_add(cx, node.ty())?;
            first_of([0, 1], |side| {
                let [x, y] = cx.require_op(node[side], FAdd)?;
                cx.require_same(x, y)?;
                if fused == Fma {
                    cx.require_flags(&[node[side], node.value()], Flags::CONTRACT)?;
                }
                let subtracts = |operand| node.opcode == FSub && side == operand;
                let factor = cx.float(if subtracts(1) { -2.0 } else { 2.0 }, x.ty);
                let addend = if subtracts(0) { cx.unary(FNeg, node[1]) } else { node[1 - side] };
                Some(cx.node(fused, x.ty, &[x, factor, addend]))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "min-max-by-lanes",
            "No packed instruction does this. Lane by lane, a chain of two can become one \
             instruction with three operands.",
        )
        .formula("(fminnum v2f32 x, y) -> an fminnum for each lane")
        .llvm("SelectionDAG::UnrollVectorOp"),
        on: &[FMinNum, FMaxNum],
        apply: |cx, node| {
            cx.require_vector(node.value())?;
            require!(node.ty().element() == F32, "the lanes [are|are not] f32")?;
            unroll(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "min-max-of-bfloats",
            "minnum may give a NaN for a signalling one, so the widened operands need not be \
             quieted.",
        )
        .formula("(fminnum bf16 x, y) -> (fp_round (fminnum_ieee f32 x, y))")
        .llvm("SITargetLowering::isCanonicalized"),
        on: &[FMinNum, FMaxNum],
        apply: |cx, node| {
            cx.require_type(node.value(), BF16)?;
            require!(mode(cx).ieee, "the function [is|is not] in IEEE mode")?;
            let [x, y] = [node[0], node[1]].map(|operand| cx.node(FpExtend, F32, &[operand]));
            let result =
                cx.binary(if node.opcode == FMinNum { FMinNumIeee } else { FMaxNumIeee }, x, y);
            Some(cx.node(FpRound, BF16, &[result]))
        },
    },
];

/// `v_mad` is as fast as an addition, but flushes denormals. `v_fma` is that fast only on some chips.
pub fn fused_multiply_add(cx: &Context, ty: ValueType) -> Option<Opcode> {
    let (flushes, has) = (denormals(cx, ty).flushes_all(), |query| cx.env.has(query));
    let has_mad = flushes && cx.env.is_legal(FMad, ty);
    let is_fma_fast = match ty.element() {
        F32 if flushes && has(Query::hasMadMacF32Insts) => has(Query::hasDLInsts),
        F32 => has(Query::hasFastFMAF32),
        F16 | BF16 => !flushes,
        element => element == F64,
    };
    if has_mad && cx.operations_are_legal() {
        fact!("fma is not used where denormals are flushed, as fmad then rounds like the pair");
        return Some(FMad);
    }
    if !flushes && cx.env.is_legal(FMad, ty) {
        fact!("fmad flushes denormals, and this function keeps them");
    }
    require!(is_fma_fast, "this CPU [has a|has no] fast fma on {} in this denormal mode", ty)?;
    Some(Fma)
}

fn takes_modifiers(user: &Node) -> bool {
    match user.opcode {
        Select => user.ty() == F32,
        CopyToReg | FDiv | FRem | InlineAsm | Bitcast | BuildVector | InsertVectorElt
        | DIV_SCALE => false,
        _ => user.memory().is_none(),
    }
}

fn all_users_take_modifiers(cx: &Context, value: Value) -> bool {
    cx.users(value).all(takes_modifiers)
}

fn require_modifiers(cx: &Context, value: Value) -> Option<()> {
    require!(
        all_users_take_modifiers(cx, value),
        "[each|not each] user of {} takes modifiers",
        value
    )
}

/// Whether the value is as `fcanonicalize` would leave it.
pub fn is_canonical(cx: &Context, value: Value) -> bool {
    is_canonical_at(cx, value, 0)
}

fn is_canonical_at(cx: &Context, value: Value, depth: u32) -> bool {
    let node = &cx[value];
    let all = |operands: &[Value]| {
        depth < MAX_DEPTH && operands.iter().all(|&x| is_canonical_at(cx, x, depth + 1))
    };
    let keeps_denormals = denormals(cx, value.ty).keeps_all();
    match node.opcode {
        _ if cx.may_fold_to_operand(node) => all(&node.operands),
        FAdd | FSub | FMul | Fma | FMad | FDiv | FRem | FSqrt | FCeil | FFloor | FTrunc | FRint
        | FRoundEven => true,
        FCanonicalize | FpRound | FLdexp | SIntToFp | UIntToFp => true,
        FpExtend => node[0].ty != BF16,
        FMAD_FTZ | RCP | RSQ | SQRT | RCP_IFLAG | EXP | LOG | FRACT | SIN_HW | COS_HW
        | DIV_FMAS | DIV_FIXUP => true,
        CVT_F32_UBYTE0 | CVT_F32_UBYTE1 | CVT_F32_UBYTE2 | CVT_F32_UBYTE3 => true,
        opcode
            if [amdgcn!("fmul.legacy"), amdgcn!("cvt.pkrtz"), amdgcn!("frexp.mant")]
                .contains(&opcode) =>
        {
            true
        }
        // gfx8's minimum and maximum let a denormal through.
        FMinNum | FMaxNum | FMinNumIeee | FMaxNumIeee | FMinimumNum | FMaximumNum | CLAMP
        | FMED3 => keeps_denormals || generation(cx) >= 9 || all(&node.operands),
        ConstantFp => cx
            .as_float(value)
            .is_some_and(|x| !x.is_nan() && (keeps_denormals || x == 0.0 || x.abs() > 1e-4)),
        FNeg | FAbs | FCopySign | ExtractVectorElt | ExtractSubvector => all(&node.operands[..1]),
        Select => all(&node.operands[1..]),
        BuildVector => all(&node.operands),
        _ => keeps_denormals && cx.is_never_signalling_nan(value),
    }
}

fn negate_sources(cx: &mut Context, node: &Node) -> Option<Value> {
    let inner = cx[node[0]].clone();
    let is_shared = !cx.has_one_use(node[0]);
    if is_shared {
        require_modifiers(cx, node[0])?;
    }
    let is_free = all_users_take_modifiers(cx, node.value());
    require!(!is_free, "the users of {} [cannot all|can all] negate it for free", node)?;
    require!(node.ty().element() != BF16, "the type [is not|is] bf16")?;
    let ignores_zero_sign = inner.flags.contains(Flags::NSZ);
    let (opcode, negated): (Opcode, &[usize]) = match inner.opcode {
        // The negation of 0 is no inline constant.
        opcode if opcode.is_float_min_max() && cx[inner[1]].bits() == Some(0) => {
            return refuse!("{} would need a literal", node[0]);
        }
        FMul => (FMul, &[1]),
        opcode if opcode == amdgcn!("fmul.legacy") && ignores_zero_sign => (opcode, &[1]),
        FAdd if ignores_zero_sign => (FAdd, &[0, 1]),
        Fma | FMad if ignores_zero_sign => (inner.opcode, &[1, 2]),
        FMinNum => (FMaxNum, &[0, 1]),
        FMaxNum => (FMinNum, &[0, 1]),
        FMinNumIeee => (FMaxNumIeee, &[0, 1]),
        FMaxNumIeee => (FMinNumIeee, &[0, 1]),
        FMinimum => (FMaximum, &[0, 1]),
        FMaximum => (FMinimum, &[0, 1]),
        // With a NaN among the three, the result is the minimum of the others.
        FMED3
            if inner.flags.contains(Flags::NNAN)
                || inner.operands.iter().all(|&x| cx.is_never_nan(x)) =>
        {
            (FMED3, &[0, 1, 2])
        }
        FpExtend | FpRound | FTrunc | FRint | FRoundEven | FCanonicalize | RCP | SIN_HW => {
            (inner.opcode, &[0])
        }
        _ => {
            return refuse!(
                "{} is {}, which cannot pass a negation on here",
                node[0],
                Term::Kind(node[0])
            );
        }
    };
    let mut operands = inner.operands.clone();
    for &index in negated {
        operands[index] = cx.unary(FNeg, operands[index]);
    }
    let negative = cx.node_with(opcode, node.ty(), &operands, inner.flags);
    if is_shared {
        let positive = cx.unary(FNeg, negative);
        require!(positive.node != node[0].node, "that [changes|does not change] {}", node[0])?;
        cx.also_replace(node[0], positive);
    }
    Some(negative)
}

fn sign_onto_constant(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, magnitude) =
        (node.ty(), require!(cx[node[0]].bits(), "{} [is|is not] a scalar constant", node[0])?);
    let is_read_as_bits = |user: &Node| matches!(user.opcode, Bitcast | Store);
    let is_bits_work = ty == F32 && cx.users(node.value()).all(is_read_as_bits);
    let is_cheaper = is_bits_work || ty == F64 || magnitude == 0 || (ty != F32 && !node.divergent);
    require!(is_cheaper, "one v_bfi would be [no cheaper|cheaper]")?;
    let width = ty.bits().min(32);
    let mut sign = if node[1].ty == F64 { halves(cx, node[1])[1] } else { cx.as_bits(node[1]) };
    if sign.ty.bits() > width {
        sign = cx.srl(sign, 16);
    }
    let is_narrow = sign.ty.bits() < width;
    let sign = cx.anyext_or_trunc(sign, ValueType::int(width));
    let sign = if is_narrow { cx.shl(sign, 16) } else { sign };
    let (bit, top) = (1 << (width - 1), magnitude >> (ty.bits() - width));
    let sign = cx.mask(sign, bit);
    let mut bits = cx.binary_imm(Or, sign, (top & !bit) as i128);
    if ty == F64 {
        let low = cx.constant(magnitude, bits.ty);
        bits = join(cx, low, bits);
    }
    Some(cx.bitcast(bits, ty))
}

pub fn sign_of_lane(cx: &mut Context, node: &Node) -> Option<Value> {
    let opcode = cx.require_one_of(node[0], &[FNeg, FAbs])?;
    require_modifiers(cx, node.value())?;
    let operands = [cx[node[0]][0], node[1]];
    let lane = cx.node(ExtractVectorElt, node.ty(), &operands);
    Some(cx.unary(opcode, lane))
}
