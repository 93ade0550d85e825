//! Accesses to vectors whose length is no power of two.

use crate::codegen::{Context, Rewrite, legalize, require};
use crate::dag::Opcode::*;
use crate::dag::{MemoryAccess, Node, Rule, Value, ValueType};

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "odd-vector-in-integers",
        "No instruction moves three lanes, or five, so the widest integers that fit move them.",
    )
    .formula("(load v3f32 p) -> (load i64 p), (load f32 p + 8), likewise a store")
    .llvm("DAGTypeLegalizer::GenWidenVectorLoads, GenWidenVectorStores"),
    on: &[Load, Store],
    apply: odd_vector_in_integers,
}];

fn odd_vector_in_integers(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = if node.opcode == Load { node.ty() } else { node[1].ty };
    let is_odd = !ty.lanes().is_power_of_two() && matches!(ty.element_bits(), 8 | 16 | 32 | 64);
    require!(is_odd, "{} [is|is not] a vector of an odd length", ty)?;
    cx.require_types_not_legalized()?;
    let (access, lane) = (node.require_whole(ty)?, ty.element());
    node.require_align(2 * lane.bytes())?;
    if node.opcode == Store {
        let lanes = cx.lanes(node[1]);
        let store = |(offset, piece): (u32, ValueType)| {
            let first = (offset / lane.bytes()) as usize;
            let value = join(cx, &lanes[first..][..(piece.bits() / lane.bits()) as usize]);
            let address = cx.offset(node[2], offset);
            cx.store(node[0], value, address, access.part(offset, piece))
        };
        let stores: Vec<Value> = pieces(access).into_iter().map(store).collect();
        return Some(cx.token_factor(&stores));
    }
    let widened = ty.bytes().next_power_of_two();
    let is_one_load = access.is_simple() && widened <= access.align.min(8);
    require!(!is_one_load, "{} [does not fit|fits] one aligned register", ty)?;
    let (mut lanes, mut chains) = (Vec::new(), Vec::new());
    for (offset, piece) in pieces(access) {
        let address = cx.offset(node[1], offset);
        let value = cx.load(piece, node[0], address, access.part(offset, piece));
        chains.push(cx.chain_of(value));
        lanes.extend(take_apart(cx, value, lane));
    }
    let results = [cx.build_vector(ty, &lanes), cx.token_factor(&chains)];
    Some(cx.merge(&results))
}

/// The offset and type of each piece, from the widest down.
fn pieces(access: &MemoryAccess) -> Vec<(u32, ValueType)> {
    let (lane, mut offset, mut pieces) = (access.ty.element(), 0, Vec::new());
    while offset < access.ty.bytes() {
        let bytes = 1 << (access.ty.bytes() - offset).min(access.align).min(8).ilog2();
        pieces.push((offset, if bytes == lane.bytes() { lane } else { ValueType::int(8 * bytes) }));
        offset += bytes;
    }
    pieces
}

fn take_apart(cx: &mut Context, value: Value, lane: ValueType) -> Vec<Value> {
    let count = value.ty.bits() / lane.bits();
    if count == 1 {
        return vec![cx.bitcast(value, lane)];
    }
    if value.ty.bits() == 64 {
        let halves = cx.halves(value);
        return halves.into_iter().flat_map(|half| take_apart(cx, half, lane)).collect();
    }
    let word = cx.anyext_or_trunc(value, ValueType::I32);
    let packed = cx.bitcast(word, lane.vector(32 / lane.bits()));
    (0..count).map(|index| cx.lane(packed, index)).collect()
}

fn join(cx: &mut Context, lanes: &[Value]) -> Value {
    let (lane, count) = (lanes[0].ty, lanes.len() as u32);
    if count == 1 {
        return lanes[0];
    }
    if count * lane.bits() == 64 {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let [low, high] = [low, high].map(|half| {
            let word = join(cx, half);
            cx.as_bits(word)
        });
        return legalize::join_integers(cx, low, high);
    }
    let mut lanes = lanes.to_vec();
    lanes.resize((32 / lane.bits()) as usize, cx.undef(lane));
    let packed = cx.build_vector(lane.vector(32 / lane.bits()), &lanes);
    let word = cx.as_bits(packed);
    cx.anyext_or_trunc(word, ValueType::int(count * lane.bits()))
}
