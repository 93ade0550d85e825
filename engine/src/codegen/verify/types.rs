//! The operands and results that each target-independent node must have.

use super::{Checked, require};
use crate::codegen::Context;
use crate::dag::{Extension, Node, Opcode::*, ValueType};

const CHAIN: ValueType = ValueType::CHAIN;

pub fn check_types(cx: &Context, node: &Node) -> Checked {
    let operands: smallvec::SmallVec<[ValueType; 4]> =
        node.operands.iter().map(|operand| operand.ty).collect();
    let ty = node.ty();
    let all_are = |count: usize| operands.len() == count && operands.iter().all(|&it| it == ty);
    let same_lanes = |other: ValueType| other.with_element(ty.element()) == ty;
    // An integer lane may travel in a wider integer, once its own type is not legal.
    let holds_lane = |lane: ValueType, vector: ValueType| {
        lane == vector.element()
            || vector.is_integer()
                && lane.is_scalar_integer()
                && lane.bits() > vector.element_bits()
    };
    let fits = match (node.opcode, &operands[..]) {
        (Add | Sub | Mul | MulHs | MulHu | SDiv | UDiv | SRem | URem | And | Or | Xor, _)
        | (SMin | SMax | UMin | UMax | SAddSat | UAddSat | SSubSat | USubSat, _)
        | (SAddO | UAddO | SSubO | USubO | SMulO | UMulO, _)
        | (SMulLoHi | UMulLoHi | SDivRem | UDivRem, _) => ty.is_integer() && all_are(2),
        (Abs | Ctpop | Ctlz | Cttz | CtlzZeroUndef | CttzZeroUndef | Bswap | BitReverse, _) => {
            ty.is_integer() && all_are(1)
        }
        (Fshl | Fshr, _) => ty.is_integer() && all_are(3),
        (Shl | Srl | Sra, _) => operands[..] == [ty, cx.shift_amount_type(ty)],
        // The amount is cut to its own type, which keeps its remainder only for these widths.
        (Rotl | Rotr, _) => {
            operands[..] == [ty, cx.shift_amount_type(ty)] && ty.element_bits().is_power_of_two()
        }
        (FAdd | FSub | FMul | FDiv | FRem | FPow, _) => ty.is_float() && all_are(2),
        (opcode, _) if opcode.is_float_min_max() => ty.is_float() && all_are(2),
        (Fma | FMad, _) => ty.is_float() && all_are(3),
        (FNeg | FAbs | FCanonicalize | FSqrt | FCeil | FFloor | FTrunc | FRint | FRound, _) => {
            ty.is_float() && all_are(1)
        }
        (SetCc, &[x, y, _]) => x == y && same_lanes(x) && cx.opcode(node[2]) == CondCode,
        (Select, &[condition, x, y]) => condition == ValueType::I1 && x == ty && y == ty,
        (VSelect, &[condition, x, y]) => same_lanes(condition) && x == ty && y == ty,
        (SignExtend | ZeroExtend | AnyExtend | FpExtend, &[x]) => {
            same_lanes(x) && x.is_float() == ty.is_float() && x.bits() < ty.bits()
        }
        (Truncate | FpRound, &[x]) => {
            same_lanes(x) && x.is_float() == ty.is_float() && x.bits() > ty.bits()
        }
        (SIntToFp | UIntToFp, &[x]) => same_lanes(x) && x.is_integer() && ty.is_float(),
        (FpToSInt | FpToUInt, &[x]) => same_lanes(x) && x.is_float() && ty.is_integer(),
        (Bitcast, &[x]) => x.bits() == ty.bits(),
        (BuildPair, &[low, high]) => low == high && 2 * low.bits() == ty.bits(),
        (BuildVector, lanes) => {
            lanes.len() == ty.lanes() as usize && lanes.iter().all(|&lane| holds_lane(lane, ty))
        }
        (ExtractVectorElt, &[vector, index]) => holds_lane(ty, vector) && index.is_scalar_integer(),
        (InsertVectorElt, &[vector, lane, _]) => vector == ty && holds_lane(lane, ty),
        (ConcatVectors, parts) => {
            parts.iter().all(|part| part.vector(part.lanes() * parts.len() as u32) == ty)
        }
        (ExtractSubvector, &[vector, _]) => cx.as_uint(node[1]).is_some_and(|first| {
            vector.element() == ty.element() && first as u32 + ty.lanes() <= vector.lanes()
        }),
        (TokenFactor, chains) => chains.iter().all(|&chain| chain == CHAIN),
        (Load, &[CHAIN, _]) => node.memory().is_some_and(|access| match access.extension {
            Extension::None => access.ty == ty,
            _ => access.ty.bits() < ty.bits(),
        }),
        (Store, &[CHAIN, value, _]) => node.memory().is_some_and(|it| it.ty.bits() <= value.bits()),
        (SetCc | Select | VSelect | SignExtend | ZeroExtend | AnyExtend | FpExtend, _)
        | (Truncate | FpRound | SIntToFp | UIntToFp | FpToSInt | FpToUInt | Bitcast, _)
        | (BuildPair | ExtractVectorElt | InsertVectorElt | ExtractSubvector | Load | Store, _) => {
            false
        }
        _ => true,
    };
    require!(fits, "the operands do not fit the operation");
    Ok(())
}
