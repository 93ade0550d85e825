//! Extensions, truncations and bitcasts of integers.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{Flags, Node, Opcode::*, Rule, Value, low_mask};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "extend-truncated",
            "Truncating and extending again only sets the upper bits, if it changes anything at \
             all.",
        )
        .formula(
            "(zero_extend (truncate x)) -> (and x, mask); (sign_extend (truncate x)) -> \
             (sign_extend_inreg x)",
        )
        .llvm("DAGCombiner::visitZERO_EXTEND"),
        on: &[ZeroExtend, SignExtend, AnyExtend],
        apply: |cx, node| {
            let ([x], bits) = (cx.require_op(node[0], Truncate)?, node[0].ty.element_bits());
            let is_lossless = match node.opcode {
                ZeroExtend => cx.known_bits(x).active_bits() <= bits,
                SignExtend => cx.significant_bits(x) <= bits,
                _ => true,
            };
            if is_lossless {
                return Some(cx.resize(node.opcode, x, node.ty()));
            }
            let resized = cx.anyext_or_trunc(x, node.ty());
            Some(if node.opcode == ZeroExtend {
                cx.zext_in_reg(resized, bits)
            } else {
                cx.sext_in_reg(resized, bits)
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-masked",
            "The mask clears the upper bits anyway, so the casts around it can go.",
        )
        .formula("(zero_extend (and (truncate x), c)) -> (and x, c)")
        .llvm("DAGCombiner::visitZERO_EXTEND"),
        on: &[ZeroExtend, AnyExtend],
        apply: |cx, node| {
            let (narrow, mask) = cx.require_op_imm(node[0], And)?;
            let [x] = cx.require_op(narrow, Truncate)?;
            let target = cx.env.target;
            let is_free = target.is_truncate_free(x.ty, narrow.ty)
                && (node.opcode == AnyExtend || target.is_zero_extend_free(narrow.ty, node.ty()));
            require!(!is_free, "the casts [take an|take no] instruction")?;
            let resized = cx.anyext_or_trunc(x, node.ty());
            Some(cx.mask(resized, mask))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-non-negative",
            "The sign bit is known to be zero, so zeros are filled in.",
        )
        .formula("(sign_extend x) -> (zero_extend nneg x)")
        .llvm("DAGCombiner::visitSIGN_EXTEND"),
        on: &[SignExtend],
        apply: |cx, node| {
            cx.require_non_negative(node[0])?;
            Some(cx.node_with(ZeroExtend, node.ty(), &[node[0]], Flags::NNEG))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-select-of-constants",
            "Selecting between wide constants needs no extension.",
        )
        .formula("(zero_extend (select f, c, d)) -> (select f, c, d)")
        .llvm("tryToFoldExtendOfConstant"),
        on: &[ZeroExtend, SignExtend, AnyExtend],
        apply: |cx, node| {
            let [condition, x, y] = cx.require_sole(node[0], Select)?;
            cx.require_constant(x)?;
            cx.require_constant(y)?;
            let is_free =
                node.opcode == ZeroExtend && cx.env.target.is_zero_extend_free(x.ty, node.ty());
            require!(!is_free, "the extension [takes an|takes no] instruction")?;
            let extension = if node.opcode == AnyExtend { SignExtend } else { node.opcode };
            let [x, y] = [x, y].map(|arm| cx.node(extension, node.ty(), &[arm]));
            Some(cx.select(condition, x, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "narrow-operation",
            "Only the low bits are wanted, and they depend only on the operands' low bits.",
        )
        .formula("(truncate (op x, c)) -> (op (truncate x), c)")
        .llvm("DAGCombiner::visitTRUNCATE"),
        on: &[Truncate],
        apply: narrow_operation,
    },
    Rewrite {
        rule: Rule::new("truncate-pair", "Only bits of the low half are wanted.")
            .formula("(truncate (build_pair low, high)) -> (truncate low)")
            .llvm("DAGCombiner::visitTRUNCATE"),
        on: &[Truncate],
        apply: |cx, node| {
            let [low, _] = cx.require_op(node[0], BuildPair)?;
            require!(node.ty().bits() <= low.ty.bits(), "{} [fits|exceeds] the low half", node)?;
            Some(cx.node(Truncate, node.ty(), &[low]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "truncate-extended-field",
            "The truncation drops all that the sign extension changed.",
        )
        .formula("(truncate (sign_extend_inreg x)) -> (sign_extend_inreg (truncate x))")
        .llvm("DAGCombiner::visitTRUNCATE"),
        on: &[Truncate],
        apply: |cx, node| {
            let [x, from] = cx.require_op(node[0], SignExtendInReg)?;
            let from = cx.as_type(from)?.element_bits();
            if from < node.ty().element_bits() {
                cx.require_one_use(node[0])?;
            }
            let narrow = cx.node(Truncate, node.ty(), &[x]);
            Some(cx.sext_in_reg(narrow, from))
        },
    },
    Rewrite {
        rule: Rule::new(
            "sign-extend-field",
            "What is known of the operand makes this sign extension simpler, or needless.",
        )
        .formula(
            "(sign_extend_inreg (any_extend x)) -> (sign_extend x); (sign_extend_inreg (srl x, \
             n)) -> (sra x, n)",
        )
        .llvm("DAGCombiner::visitSIGN_EXTEND_INREG"),
        on: &[SignExtendInReg],
        apply: sign_extend_field,
    },
    Rewrite {
        rule: Rule::new("pair-of-halves", "The two halves are those of one value.")
            .formula("(build_pair (extract_element x, 0), (extract_element x, 1)) -> x, likewise by shl and or")
.llvm("DAGCombiner::visitBUILD_PAIR, visitOR"), on: &[BuildPair, Or], apply: |cx, node| {
let (mut low, mut high) = (node[0], node[1]);
if node.opcode == Or {
    let (raised, amount) = cx.require_shift(high, Shl)?;
    ([low], [high]) = (cx.require_op(low, ZeroExtend)?, cx.require_op(raised, AnyExtend)?);
    let is_pair = amount == low.ty.bits() && 2 * amount == node.ty().bits();
    require!(is_pair, "each operand [fills|does not fill] a half")?;
}
let (whole, half) = cx.require_op_imm(low, ExtractElement)?;
let are_halves = half == 0 && cx.as_op_imm(high, ExtractElement) == Some((whole, 1));
            require!(are_halves, "the operands [are|are not] the halves of {} in order", whole)?;
            Some(whole)
        },
    },
    Rewrite {
        rule: Rule::new(
            "count-of-nonzero",
            "The operand is never zero, so that case needs no care.",
        )
        .formula("(ctlz x) -> (ctlz_zero_undef x); (cttz x) -> (cttz_zero_undef x)")
        .llvm("DAGCombiner::visitCTLZ"),
        on: &[Ctlz, Cttz],
        apply: |cx, node| {
            require!(cx.known_bits(node[0]).one != 0, "{} [is never|may be] zero", node[0])?;
            let plain = if node.opcode == Ctlz { CtlzZeroUndef } else { CttzZeroUndef };
            Some(cx.unary(plain, node[0]))
        },
    },
    Rewrite {
        rule: Rule::new("merge-assertions", "The narrower of two assertions says it all.")
            .formula("(AssertZext (AssertZext x, i16), i8) -> (AssertZext x, i8)")
            .llvm("DAGCombiner::visitAssertExt"),
        on: &[AssertZext, AssertSext],
        apply: |cx, node| {
            let [x, inner] = cx.require_op(node[0], node.opcode)?;
            let is_known = cx.as_type(inner)?.bits() <= cx.as_type(node[1])?.bits();
            Some(if is_known { node[0] } else { cx.binary(node.opcode, x, node[1]) })
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-field-once",
            "One sign extension of the field does what two in a row do.",
        )
        .formula("(sign_extend (sign_extend_inreg x)) -> (sign_extend_inreg (any_extend x))")
        .llvm("DAGCombiner::visitSIGN_EXTEND"),
        on: &[SignExtend],
        apply: |cx, node| {
            let [x, from] = cx.require_op(node[0], SignExtendInReg)?;
            let ([wide], from) = (cx.require_op(x, Truncate)?, cx.as_type(from)?.element_bits());
            cx.require_type(wide, node.ty())?;
            Some(cx.sext_in_reg(wide, from))
        },
    },
];

fn narrow_operation(cx: &mut Context, node: &Node) -> Option<Value> {
    let (wide, ty) = (cx[node[0]].clone(), node.ty());
    cx.require_one_of(node[0], &[Add, Sub, Mul, And, Or, Xor, Shl, Select])?;
    cx.require_one_use(node[0])?;
    let is_free = cx.env.target.is_truncate_free(node[0].ty, ty);
    let has_constant = wide.operands.iter().any(|&operand| cx.is_constant(operand));
    let narrowed = match wide.opcode {
        Add | Sub | Mul | And | Or | Xor if has_constant && !cx.operations_are_legal() => 0..2,
        Shl if cx.known_bits(wide[1]).max() < ty.element_bits().into()
            && cx.env.is_type_legal(ty) =>
        {
            0..if ty.is_vector() { 2 } else { 1 }
        }
        Select if is_free && cx.env.is_legal(Select, ty) => 1..3,
        _ => return refuse!("{} would be no cheaper on {}", wide.opcode, ty),
    };
    // A target that does this width in a wider type would only widen it again.
    if ty.is_vector() || cx.types_are_legal() {
        cx.require_legal(wide.opcode, ty)?;
    }
    let mut operands = wide.operands.clone();
    for operand in &mut operands[narrowed] {
        *operand = cx.node(Truncate, ty, &[*operand]);
    }
    Some(cx.node(wide.opcode, ty, &operands))
}

fn sign_extend_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, from, bits) = (node[0], cx.as_type(node[1])?.element_bits(), node.ty().element_bits());
    if cx.significant_bits(x) <= from {
        return Some(x);
    }
    if from <= 128 && cx.known_bits(x).zero >> (from - 1) & 1 != 0 {
        return Some(cx.mask(x, low_mask(from)));
    }
    if let Some([narrow]) = cx.as_op(x, AnyExtend).or(cx.as_op(x, ZeroExtend)) {
        let fills = narrow.ty.element_bits() == from;
        let is_extended = cx.opcode(x) == AnyExtend && cx.significant_bits(narrow) <= from;
        require!(fills || is_extended, "the sign of {} [is|is not] that of the field", narrow)?;
        return Some(cx.node(SignExtend, node.ty(), &[narrow]));
    }
    let (inner, amount) = cx.require_shift(x, Srl)?;
    require!(amount + from <= bits, "the field [lies|does not lie] within {}", inner)?;
    cx.require_fits_signed(inner, amount + from)?;
    Some(cx.sra(inner, amount))
}
