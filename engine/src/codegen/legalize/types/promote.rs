//! Narrow integers in the low bits of wider ones. The upper bits of a promoted value mean nothing,
//! so an operation that reads them first extends its operands.

use super::{vector, wrap};
use crate::codegen::Context;
use crate::dag::{
    CondCode, Extension, Node, Opcode, Opcode::*, Value, ValueType, low_mask, sign_bit,
};

pub(super) fn result(cx: &mut Context, node: &Node, wide: ValueType) -> Option<Value> {
    let narrow = node.ty();
    let value = match node.opcode {
        Load if narrow.is_vector() && !narrow.element_bits().is_multiple_of(8) => {
            return vector::by_lanes(cx, node);
        }
        Load => cx.load(wide, node[0], node[1], node.memory()?.clone()),
        _ if node.memory().is_some() && !matches!(node.opcode, Intrinsic(_) | Target(_)) => {
            atomic(cx, node, wide)?
        }
        UAddO | USubO | SAddO | SSubO | UMulO | SMulO => return with_overflow(cx, node, wide),
        BuildVector | InsertVectorElt | ConcatVectors | ExtractSubvector | VectorShuffle => {
            let lanes = vector::lanes_of(cx, node)?;
            cx.build_vector(wide, &lanes)
        }
        _ => compute_in(cx, node, wide)?,
    };
    let wrapper = wrap(cx, Truncate, narrow, &[value]);
    Some(match node.chain_out() {
        Some(_) => {
            let chain = cx.chain_of(value);
            cx.merge(&[wrapper, chain])
        }
        None => wrapper,
    })
}

/// A `wide` integer whose low bits are the result of `node`.
pub(in crate::codegen::legalize) fn compute_in(
    cx: &mut Context,
    node: &Node,
    wide: ValueType,
) -> Option<Value> {
    let bits = node.ty().element_bits();
    let spare = wide.element_bits() - bits;
    let first = *node.operands.first()?;
    let on = |cx: &mut Context, extension: Opcode| {
        let extend = |(index, &operand): (usize, &Value)| match node.opcode {
            Shl | Srl | Sra if index == 1 && !wide.is_vector() => operand,
            Shl | Srl | Sra if index == 1 => cx.node(ZeroExtend, wide, &[operand]),
            _ => cx.node(extension, wide, &[operand]),
        };
        let operands: Vec<Value> = node.operands.iter().enumerate().map(extend).collect();
        cx.node(node.opcode, wide, &operands)
    };
    Some(match node.opcode {
        Add | Sub | Mul | And | Or | Xor | Shl | CttzZeroUndef | Freeze => on(cx, AnyExtend),
        SDiv | SRem | SMin | SMax | Sra | Abs => on(cx, SignExtend),
        UDiv | URem | UMin | UMax | Srl | Ctpop | USubSat => on(cx, ZeroExtend),
        Ctlz => {
            let count = on(cx, ZeroExtend);
            cx.binary_imm(Sub, count, spare.into())
        }
        CtlzZeroUndef => {
            let raised = raise(cx, first, wide);
            cx.unary(CtlzZeroUndef, raised)
        }
        Cttz => {
            let (x, one) = (cx.node(AnyExtend, wide, &[first]), cx.constant(1, wide));
            let stop = cx.shl(one, bits);
            let stopped = cx.binary(Or, x, stop);
            cx.unary(CttzZeroUndef, stopped)
        }
        Bswap | BitReverse => {
            let reversed = on(cx, AnyExtend);
            cx.srl(reversed, spare)
        }
        UAddSat | SAddSat | SSubSat if bits < 128 => saturating(cx, node, wide),
        Fshl | Fshr if spare >= bits => funnel_shift(cx, node, wide),
        MulHs | MulHu if spare >= bits => {
            let extension = if node.opcode == MulHs { SignExtend } else { ZeroExtend };
            let [x, y] = [node[0], node[1]].map(|operand| cx.node(extension, wide, &[operand]));
            let product = cx.binary(Mul, x, y);
            cx.srl(product, bits)
        }
        Select | VSelect => {
            let [x, y] = [node[1], node[2]].map(|arm| promoted(cx, arm, wide));
            cx.select(first, x, y)
        }
        SelectCc => {
            let [x, y] = [node[2], node[3]].map(|arm| promoted(cx, arm, wide));
            cx.node(SelectCc, wide, &[node[0], node[1], x, y, node[4]])
        }
        SignExtend | ZeroExtend | AnyExtend => cx.node(node.opcode, wide, &[first]),
        Truncate => cx.anyext_or_trunc(first, wide),
        SignExtendInReg => {
            let (x, from) = (cx.node(AnyExtend, wide, &[first]), cx.as_type(node[1])?);
            cx.sext_in_reg(x, from.element_bits())
        }
        AssertSext | AssertZext => {
            let x = cx.node(
                if node.opcode == AssertSext { SignExtend } else { ZeroExtend },
                wide,
                &[first],
            );
            cx.binary(node.opcode, x, node[1])
        }
        // A number that does not fit the narrow type gives poison, so it may be taken to fit. But
        // not if it may be packed with others: its stray bits would spoil their lanes too.
        FpToSInt | FpToUInt => {
            let prefers_signed =
                !cx.env.is_legal(FpToUInt, wide) && cx.env.is_legal_or_custom(FpToSInt, wide);
            let value =
                cx.node(if prefers_signed { FpToSInt } else { node.opcode }, wide, &[first]);
            let fills_word = |user: &Node| {
                matches!(user.opcode, SignExtend | ZeroExtend | SIntToFp | UIntToFp)
                    && user.ty().bits() >= 32
            };
            if wide.is_vector() || !cx.users(node.value()).all(fills_word) {
                return Some(value);
            }
            let narrow = cx.type_leaf(node.ty());
            cx.binary(if node.opcode == FpToSInt { AssertSext } else { AssertZext }, value, narrow)
        }
        ExtractVectorElt => cx.node(ExtractVectorElt, wide, &node.operands),
        BuildPair => join_halves(cx, node, wide),
        _ => return None,
    })
}

/// A node whose result is legal and that has an operand to be promoted to `wide`.
pub(super) fn operand(cx: &mut Context, node: &Node, wide: ValueType) -> Option<Value> {
    let (ty, first) = (node.ty(), node[0]);
    Some(match node.opcode {
        SignExtend | ZeroExtend | AnyExtend | Truncate => {
            let x = cx.node(AnyExtend, wide, &[first]);
            let x = cx.anyext_or_trunc(x, ty);
            match node.opcode {
                SignExtend => cx.sext_in_reg(x, first.ty.element_bits()),
                ZeroExtend => cx.zext_in_reg(x, first.ty.element_bits()),
                _ => x,
            }
        }
        SetCc | SelectCc => {
            let code = cx.as_cond_code(*node.operands.last()?)?;
            let is_sign_extended = |cx: &mut Context, x: Value| {
                let x = promoted(cx, x, wide);
                cx.significant_bits(x) <= first.ty.element_bits()
            };
            // Extending both sides alike keeps equality and unsigned order, so take what is free.
            let is_signed =
                code.is_signed() || (is_sign_extended(cx, first) && is_sign_extended(cx, node[1]));
            let mut operands = node.operands.clone();
            for side in &mut operands[..2] {
                *side = cx.node(if is_signed { SignExtend } else { ZeroExtend }, wide, &[*side]);
            }
            cx.rebuild(node, &node.types, &operands)
        }
        SIntToFp | UIntToFp => {
            let x = cx.node(
                if node.opcode == SIntToFp { SignExtend } else { ZeroExtend },
                wide,
                &[first],
            );
            cx.with_operand(node, 0, x)
        }
        FLdexp | FPowI => {
            let exponent = cx.node(SignExtend, wide, &[node[1]]);
            cx.with_operand(node, 1, exponent)
        }
        Store if wide.is_vector() && !node[1].ty.element_bits().is_multiple_of(8) => {
            vector::by_lanes(cx, node)?
        }
        Store | AtomicStore => {
            let value = promoted(cx, node[1], wide);
            cx.with_operand(node, 1, value)
        }
        BuildVector => {
            let lanes: Vec<Value> =
                node.operands.iter().map(|&lane| promoted(cx, lane, wide)).collect();
            cx.node(BuildVector, ty, &lanes)
        }
        InsertVectorElt => {
            let lane = promoted(cx, node[1], wide);
            cx.with_operand(node, 1, lane)
        }
        ExtractVectorElt => {
            let vector = cx.node(AnyExtend, wide, &[first]);
            let lane = cx.node(ExtractVectorElt, wide.element(), &[vector, node[1]]);
            cx.anyext_or_trunc(lane, ty)
        }
        BuildPair => join_halves(cx, node, ty),
        Fp16ToFp => {
            let bits = cx.node(AnyExtend, wide, &[first]);
            cx.with_operand(node, 0, bits)
        }
        _ if wide.is_vector() => vector::by_lanes(cx, node)?,
        _ => return None,
    })
}

/// Constants are sign-extended, as small negative numbers make the best immediates.
fn promoted(cx: &mut Context, x: Value, wide: ValueType) -> Value {
    let extension = if cx.is_constant(x) { SignExtend } else { AnyExtend };
    cx.node(extension, wide, &[x])
}

/// `x` in the top bits of a `wide` integer.
fn raise(cx: &mut Context, x: Value, wide: ValueType) -> Value {
    let extended = cx.node(AnyExtend, wide, &[x]);
    cx.shl(extended, wide.element_bits() - x.ty.element_bits())
}

fn join_halves(cx: &mut Context, node: &Node, wide: ValueType) -> Value {
    let (low, high) = (cx.node(ZeroExtend, wide, &[node[0]]), cx.node(AnyExtend, wide, &[node[1]]));
    let high = cx.shl(high, node[0].ty.bits());
    cx.binary(Or, low, high)
}

/// The type in memory stays narrow.
fn atomic(cx: &mut Context, node: &Node, wide: ValueType) -> Option<Value> {
    let extension =
        if matches!(node.opcode, AtomicLoadMin | AtomicLoadMax) { SignExtend } else { ZeroExtend };
    let mut operands = node.operands.clone();
    for operand in &mut operands[2..] {
        *operand = cx.node(extension, wide, &[*operand]);
    }
    let access = node.memory()?.extending(Extension::Any);
    Some(cx.memory_node(node.opcode, &[wide, ValueType::CHAIN], &operands, access))
}

/// The wide operation is exact, and overflowed if its result does not fit the narrow type.
fn with_overflow(cx: &mut Context, node: &Node, wide: ValueType) -> Option<Value> {
    let bits = node.ty().element_bits();
    let is_signed = matches!(node.opcode, SAddO | SSubO | SMulO);
    let [x, y] = [node[0], node[1]]
        .map(|x| cx.node(if is_signed { SignExtend } else { ZeroExtend }, wide, &[x]));
    let (exact, lost) = match node.opcode {
        UAddO | SAddO => (cx.binary(Add, x, y), None),
        USubO | SSubO => (cx.binary(Sub, x, y), None),
        _ if 2 * bits <= wide.element_bits() => (cx.binary(Mul, x, y), None),
        _ => {
            let product = cx.multi(node.opcode, &[wide, node.types[1]], &[x, y]);
            (product, Some(cx.result(product, 1)))
        }
    };
    let fitted = if is_signed { cx.sext_in_reg(exact, bits) } else { cx.zext_in_reg(exact, bits) };
    let differs = cx.setcc(fitted, exact, CondCode::Ne);
    let overflow = lost.map_or(differs, |lost| cx.binary(Or, differs, lost));
    let value = wrap(cx, Truncate, node.ty(), &[exact]);
    Some(cx.merge(&[value, overflow]))
}

fn saturating(cx: &mut Context, node: &Node, wide: ValueType) -> Value {
    let bits = node.ty().element_bits();
    if node.opcode == UAddSat {
        let [x, y] = [node[0], node[1]].map(|x| cx.node(ZeroExtend, wide, &[x]));
        let sum = cx.binary(Add, x, y);
        return cx.binary_imm(UMin, sum, low_mask(bits) as i128);
    }
    if cx.env.is_legal(node.opcode, wide) {
        let [x, y] = [node[0], node[1]].map(|x| raise(cx, x, wide));
        let raised = cx.binary(node.opcode, x, y);
        return cx.sra(raised, wide.element_bits() - bits);
    }
    let [x, y] = [node[0], node[1]].map(|x| cx.node(SignExtend, wide, &[x]));
    let exact = cx.binary(if node.opcode == SAddSat { Add } else { Sub }, x, y);
    let largest = sign_bit(bits) as i128 - 1;
    let capped = cx.binary_imm(SMin, exact, largest);
    cx.binary_imm(SMax, capped, !largest)
}

/// Both operands fit side by side in the wide type.
fn funnel_shift(cx: &mut Context, node: &Node, wide: ValueType) -> Value {
    let bits = node.ty().element_bits();
    let amount = cx.node(ZeroExtend, wide, &[node[2]]);
    let amount = cx.binary_imm(URem, amount, bits.into());
    let (high, low) = (cx.node(AnyExtend, wide, &[node[0]]), cx.node(ZeroExtend, wide, &[node[1]]));
    let high = cx.shl(high, bits);
    let joined = cx.binary(Or, high, low);
    if node.opcode == Fshr {
        return cx.binary(Srl, joined, amount);
    }
    let shifted = cx.binary(Shl, joined, amount);
    cx.srl(shifted, bits)
}
