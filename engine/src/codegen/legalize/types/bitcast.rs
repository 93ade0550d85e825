//! Bitcasts to or from an illegal type. All three targets are little-endian: lane 0 is the low end.

use super::wrap;
use crate::codegen::Context;
use crate::codegen::legalize::TypeAction::{Expand, Legal, Promote, Scalarize, Soften, Split};
use crate::dag::{Node, Opcode::*, Value, ValueType};

pub(super) fn rewrite(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, to) = (node[0], node.ty());
    Some(match (cx.env.type_action(x.ty)?, cx.env.type_action(to)?) {
        (_, Scalarize) => {
            let lane = cx.bitcast(x, to.element());
            wrap(cx, BuildVector, to, &[lane])
        }
        (Scalarize, _) => {
            let lane = cx.element(x, 0);
            cx.bitcast(lane, to)
        }
        (_, Soften(integer)) => {
            let bits = cx.bitcast(x, integer);
            wrap(cx, Bitcast, to, &[bits])
        }
        (Legal, Expand(half)) if x.ty.is_vector() && cx.env.is_type_legal(half.vector(2)) => {
            let vector = cx.bitcast(x, half.vector(2));
            let halves = cx.lanes(vector);
            wrap(cx, BuildPair, to, &halves)
        }
        (Expand(half), Legal) if cx.env.is_type_legal(half.vector(2)) => {
            let halves = cx.halves(x);
            let vector = cx.build_vector(half.vector(2), &halves);
            cx.bitcast(vector, to)
        }
        (from, into @ (Split(half) | Expand(half)))
            if is_halvable(x.ty) && !matches!(from, Promote(_)) =>
        {
            let halves = bit_halves(cx, x).map(|part| cx.bitcast(part, half));
            wrap(cx, if matches!(into, Split(_)) { ConcatVectors } else { BuildPair }, to, &halves)
        }
        (Split(_) | Expand(_), Legal) if !to.is_vector() && x.ty.element_bits() >= 16 => {
            let [low, high] = bit_halves(cx, x).map(|part| cx.as_bits(part));
            let is_paired = cx.env.is_type_legal(low.ty.vector(2));
            let whole = if is_paired { cx.pair(low, high) } else { join_integers(cx, low, high) };
            cx.bitcast(whole, to)
        }
        _ => by_pieces(cx, x, to),
    })
}

/// `low` and `high` side by side, by a shift and an or.
pub fn join_integers(cx: &mut Context, low: Value, high: Value) -> Value {
    let ty = ValueType::int(2 * low.ty.bits());
    let (wide_low, wide_high) = (cx.node(ZeroExtend, ty, &[low]), cx.node(AnyExtend, ty, &[high]));
    let raised = cx.shl(wide_high, low.ty.bits());
    cx.binary(Or, wide_low, raised)
}

fn is_halvable(ty: ValueType) -> bool {
    (if ty.is_vector() { ty.lanes() } else { ty.bits() }).is_multiple_of(2)
}

fn bit_halves(cx: &mut Context, x: Value) -> [Value; 2] {
    if x.ty.is_vector() {
        let lanes = x.ty.lanes() / 2;
        return [0, lanes].map(|first| cx.subvector(x, first, lanes));
    }
    let whole = cx.as_bits(x);
    cx.halves(whole)
}

/// Assembles each lane of the result from the source lanes that overlap it.
pub(in crate::codegen::legalize) fn by_pieces(cx: &mut Context, x: Value, to: ValueType) -> Value {
    let (from_bits, to_bits) = (x.ty.element_bits(), to.element_bits());
    let source =
        |cx: &mut Context, index: u32| if x.ty.is_vector() { cx.element(x, index) } else { x };
    let packed = x.ty.vector(to_bits / from_bits);
    let unpacked = to.vector(from_bits / to_bits);
    let lane = |index: u32| {
        let start = index * to_bits;
        // A legal short vector moves its lanes better than shifts do.
        if packed.bits() == to_bits
            && packed.lanes() > 1
            && packed != x.ty
            && cx.env.is_type_legal(packed)
        {
            let lanes: Vec<Value> =
                (0..packed.lanes()).map(|lane| cx.lane(x, start / from_bits + lane)).collect();
            let vector = cx.build_vector(packed, &lanes);
            return cx.bitcast(vector, to.element());
        }
        if unpacked.bits() == from_bits
            && unpacked.lanes() > 1
            && unpacked != to
            && cx.env.is_type_legal(unpacked)
        {
            let whole = source(cx, start / from_bits);
            let vector = cx.bitcast(whole, unpacked);
            return cx.element(vector, index % unpacked.lanes());
        }
        let mut bits = cx.constant(0, ValueType::int(to_bits));
        for part in start / from_bits..=(start + to_bits - 1) / from_bits {
            let (piece, position) = (source(cx, part), part * from_bits);
            let piece = cx.as_bits(piece);
            let piece = cx.srl(piece, start.saturating_sub(position));
            let piece = cx.zext_or_trunc(piece, bits.ty);
            let piece = cx.shl(piece, position.saturating_sub(start));
            bits = cx.binary(Or, bits, piece);
        }
        cx.bitcast(bits, to.element())
    };
    let lanes: Vec<Value> = (0..to.lanes()).map(lane).collect();
    if to.is_vector() { cx.build_vector(to, &lanes) } else { lanes[0] }
}
