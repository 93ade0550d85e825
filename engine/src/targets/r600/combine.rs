//! R600's own combines, and the target-independent ones that it turns down.

use super::nodes::{BORROW, CARRY, FFBL, MULHI_I24, MULHI_U24};
use crate::codegen::combine::Veto;
use crate::codegen::combine::simplify_demanded;
use crate::codegen::{Context, Rewrite, first_of, legalize, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, Node, Rule, Value, ValueType};
use crate::patterns::contract::r600::Query;

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "move-as-words",
            "Memory has no types, and words are what a fetch or a store moves best.",
        )
        .formula("(load v4i8 p) -> (bitcast (load i32 p))")
        .llvm("AMDGPUTargetLowering::performLoadCombine"),
        on: &[Load, Store],
        apply: move_as_words,
    },
    Rewrite {
        rule: Rule::new(
            "store-words-first",
            "A store of less than a word is dear, so as many lanes as fill a word are stored \
             together.",
        )
        .formula("(store v8i8 x, p) -> (store v4i8 x0, p), (store v4i8 x1, p + 4)")
        .llvm("AMDGPUTargetLowering::SplitVectorStore"),
        on: &[Store],
        apply: |cx, node| {
            let access = node.require_whole(node[1].ty)?;
            let (lane_bytes, piece_bytes) = (access.ty.element().bytes(), access.align.min(4));
            let is_packed = access.ty.is_vector() && matches!(access.ty.element_bits(), 8 | 16);
            require!(is_packed, "{} [is|is not] a vector of bytes or halves", access.ty)?;
            let is_worth = lane_bytes < piece_bytes && piece_bytes < access.ty.bytes();
            require!(
                is_worth,
                "pieces of {} bytes [lie|do not lie] between a lane and the whole",
                piece_bytes
            )?;
            cx.require_types_not_legalized()?;
            legalize::split_access(cx, node, piece_bytes / lane_bytes)
        },
    },
    Rewrite {
        rule: Rule::new(
            "carry-is-a-number",
            "The value is 0 or 1 already, so it need not become a flag and then a number again.",
        )
        .formula("(zero_extend (setne x, 0)) -> x")
        .llvm("TargetLowering::SimplifySetCC"),
        on: &[ZeroExtend],
        apply: |cx, node| {
            let (x, zero, code) = cx.require_setcc(node[0])?;
            require!(
                code == CondCode::Ne && cx.is_zero(zero),
                "{} [is|is not] a test for not zero",
                node[0]
            )?;
            cx.require_type(x, node.ty())?;
            cx.require_fits(x, 1)?;
            Some(x)
        },
    },
    Rewrite {
        rule: Rule::new("no-carry-from-zero", "Adding or subtracting zero carries nothing.")
            .formula("(CARRY x, 0) -> 0")
            .llvm("DAGCombiner::visitADDO"),
        on: &[CARRY, BORROW],
        apply: |cx, node| {
            let is_idle = cx.is_zero(node[1]) || (node.opcode == CARRY && cx.is_zero(node[0]));
            require!(is_idle, "what is added or subtracted [is|is not] zero")?;
            Some(cx.constant(0, I32))
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-24-bits",
            "The factors fit in 24 bits, which every slot can multiply.",
        )
        .formula("(mulhu x, y) -> (MULHI_U24 x, y); (mulhs x, y) -> (MULHI_I24 x, y)")
        .llvm("AMDGPUTargetLowering::performMulhuCombine"),
        on: &[MulHu, MulHs],
        apply: multiply_24_bits,
    },
    Rewrite {
        rule: Rule::new(
            "ignore-top-byte",
            "The multiplier reads only 24 bits, so whatever clears or fills the others can go.",
        )
        .formula("(MULHI_U24 (and x, 0xffffff), y) -> (MULHI_U24 x, y)")
        .llvm("simplifyMul24"),
        on: &[MULHI_U24, MULHI_I24],
        apply: |cx, node| {
            first_of(0..2, |index| {
                let simpler = simplify_demanded(cx, node[index], 0xff_ffff)?;
                Some(cx.with_operand(node, index, simpler))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "wide-extreme",
            "Where the two are equal either will do, so a wide minimum or maximum always \
             compares strictly.",
        )
        .formula("(select (setge i64 x, y), x, y) -> (smax x, y), likewise smin, umin, umax")
        .llvm("SelectionDAGBuilder::visitSelect"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_type(node.value(), ValueType::I64)?;
            let (x, y, code) = cx.require_setcc(node[0])?;
            require!([node[1], node[2]] == [x, y], "the arms [are|are not] {} and {}", x, y)?;
            let extreme = match code {
                CondCode::Ge => SMax,
                CondCode::Le => SMin,
                CondCode::Uge => UMax,
                CondCode::Ule => UMin,
                _ => return refuse!("{} is strict already, or no ordering", code),
            };
            Some(cx.binary(extreme, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "spread-carry",
            "A carry is 0 or 1, so negating it is spreading its one bit.",
        )
        .formula("(sub 0, (CARRY x, y)) -> (sign_extend_inreg i1 (CARRY x, y))")
        .llvm("DAGCombiner::visitSUB"),
        on: &[Sub],
        apply: |cx, node| {
            let carry = cx.require_negation(node.value())?;
            cx.require_op::<2>(carry, CARRY)?;
            Some(cx.sext_in_reg(carry, 1))
        },
    },
    Rewrite {
        rule: Rule::new("half-is-clean", "FLT32_TO_FLT16 leaves zeros above the half.")
            .formula("(and (fp_to_fp16 x), 0xffff) -> (fp_to_fp16 x)")
            .llvm("AMDGPUTargetLowering::computeKnownBitsForTargetNode"),
        on: &[And],
        apply: |cx, node| {
            cx.require_op::<1>(node[0], FpToFp16)?;
            require!(cx.require_uint(node[1])? == 0xffff, "the mask [is|is not] that of a half")?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "count-gives-minus-one",
            "FFBL_INT gives -1 for zero by itself, and zeros above a narrow integer do not \
             change its count.",
        )
        .formula("(select (seteq x, 0), -1, (cttz i8 x)) -> (truncate (FFBL_B32 (zero_extend x)))")
        .llvm("AMDGPUTargetLowering::performCtlz_CttzCombine"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_width(node.value(), 2..=31)?;
            let (x, zero, code) = cx.require_setcc(node[0])?;
            require!(
                code == CondCode::Eq && cx.is_zero(zero),
                "{} [is|is not] a test for 0",
                node[0]
            )?;
            require!(cx.is_all_ones(node[1]), "zero [gives|does not give] -1")?;
            cx.require_one_of(node[2], &[Cttz, CttzZeroUndef])?;
            cx.require_same(cx[node[2]][0], x)?;
            let word = cx.node(ZeroExtend, I32, &[x]);
            let count = cx.unary(FFBL, word);
            Some(cx.node(Truncate, node.ty(), &[count]))
        },
    },
];

pub const VETOES: &[Veto] = &[
    Veto::new("sign-extend-field", "each lane of a vector gets a BFE_INT", |cx, node| {
        cx.types_are_legal()
            && cx.opcode(node[0]) == Srl
            && cx.users(node.value()).all(|user| user.opcode == BuildVector)
    }),
    Veto::new("solve-equality", "a CNDE tests the xor, which is needed anyway", |cx, node| {
        cx.opcode(node[0]) == Xor && !cx.has_one_use(node[0])
    }),
    Veto::new("select-twice", "each select has taken in its comparison", |cx, _| {
        cx.operations_are_legal()
    }),
    Veto::new(
        "narrow-load",
        "a fetch of a byte costs as much as one of a word",
        narrows_below_a_word,
    ),
    Veto::new("load-as-wanted-type", "it would undo `move-as-words`", |cx, node| {
        as_words(cx, node.ty()).is_some()
    }),
    Veto::new("store-before-bitcast", "it would undo `move-as-words`", |cx, node| {
        cx.as_op(node[1], Bitcast).is_some_and(|[source]| as_words(cx, source.ty).is_some())
    }),
];

fn narrows_below_a_word(cx: &Context, node: &Node) -> bool {
    let source = cx.as_shift(node[0], Srl).map_or(node[0], |(source, _)| source);
    let keeps_a_word = node.opcode == Truncate && node.ty().bits() >= 32;
    !keeps_a_word && cx[source].memory().is_some_and(|access| access.ty.bits() >= 32)
}

/// The type in which an illegal one is better moved.
fn as_words(cx: &Context, ty: ValueType) -> Option<ValueType> {
    let has_odd_lanes = ty.element_bits() != 32 && ty.element_bits().is_multiple_of(8);
    match ty.bits() {
        _ if cx.env.is_type_legal(ty) || !has_odd_lanes => None,
        16 if ty.is_vector() => Some(ValueType::I16),
        32 => Some(I32),
        bits if bits.is_multiple_of(32) => Some(I32.vector(bits / 32)),
        _ => None,
    }
}

fn move_as_words(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = if node.opcode == Load { node.ty() } else { node[1].ty };
    cx.require_types_not_legalized()?;
    let words = require!(as_words(cx, ty), "{} [is|is not] an illegal type that fills words", ty)?;
    node.require_simple()?;
    let access = node.require_whole(ty)?.part(0, words);
    node.require_align(ty.bytes().min(4))?;
    if node.opcode == Store {
        let value = cx.bitcast(node[1], words);
        return Some(cx.store(node[0], value, node[2], access));
    }
    let loaded = cx.load(words, node[0], node[1], access);
    let results = [cx.bitcast(loaded, ty), cx.chain_of(loaded)];
    Some(cx.merge(&results))
}

fn multiply_24_bits(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I32)?;
    if node.opcode == MulHu {
        cx.require_fits(node[0], 24)?;
        cx.require_fits(node[1], 24)?;
        return Some(cx.binary(MULHI_U24, node[0], node[1]));
    }
    require!(cx.env.has(Query::hasCaymanISA), "[this is|the signed form needs] Cayman")?;
    cx.require_fits_signed(node[0], 24)?;
    cx.require_fits_signed(node[1], 24)?;
    Some(cx.binary(MULHI_I24, node[0], node[1]))
}
