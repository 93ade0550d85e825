//! R600's own combines, and the target-independent ones that it turns down.

use super::nodes::{BORROW, CARRY, MULHI_I24, MULHI_U24};
use crate::codegen::combine::Veto;
use crate::codegen::combine::simplify_demanded;
use crate::codegen::{Context, Rewrite, legalize};
use crate::dag::Opcode::*;
use crate::dag::{CondCode, MemoryAccess, Node, Value, ValueType};

const I32: ValueType = ValueType::I32;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "move-as-words",
        &[Load, Store],
        "Memory has no types, and words are what a fetch or a store moves best.",
        move_as_words,
    ),
    Rewrite::new(
        "store-words-first",
        &[Store],
        "A store of less than a word is dear, so as many lanes as fill a word are stored together.",
        |cx, node| {
            let access = node.memory().filter(|access| access.ty == node[1].ty)?;
            let (lane_bytes, piece_bytes) = (access.ty.element().bytes(), access.align.min(4));
            let is_worth = lane_bytes < piece_bytes && piece_bytes < access.ty.bytes();
            let is_packed = access.ty.is_vector() && matches!(access.ty.element_bits(), 8 | 16);
            (is_packed && is_worth && !cx.types_are_legal())
                .then(|| legalize::split_access(cx, node, piece_bytes / lane_bytes))?
        },
    ),
    Rewrite::new(
        "carry-is-a-number",
        &[ZeroExtend],
        "The value is 0 or 1 already, so it need not become a flag and then a number again.",
        |cx, node| {
            let (x, zero, code) = cx.as_setcc(node[0])?;
            let is_same = code == CondCode::Ne && cx.is_zero(zero) && x.ty == node.ty();
            (is_same && cx.known_bits(x).active_bits() <= 1).then_some(x)
        },
    ),
    Rewrite::new(
        "no-carry-from-zero",
        &[CARRY, BORROW],
        "Adding or subtracting zero carries nothing.",
        |cx, node| {
            let is_idle = cx.is_zero(node[1]) || (node.opcode == CARRY && cx.is_zero(node[0]));
            is_idle.then(|| cx.constant(0, I32))
        },
    ),
    Rewrite::new(
        "multiply-24-bits",
        &[MulHu, MulHs],
        "The factors fit in 24 bits, which every slot can multiply.",
        multiply_24_bits,
    ),
    Rewrite::new(
        "ignore-top-byte",
        &[MULHI_U24, MULHI_I24],
        "The multiplier reads only 24 bits, so whatever clears or fills the others can go.",
        |cx, node| {
            (0..2).find_map(|index| {
                let simpler = simplify_demanded(cx, node[index], 0xff_ffff)?;
                Some(cx.with_operand(node, index, simpler))
            })
        },
    ),
];

pub const VETOES: &[Veto] = &[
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
    let words = as_words(cx, ty).filter(|_| !cx.types_are_legal())?;
    let is_plain = |access: &&MemoryAccess| access.ty == ty && access.align >= ty.bytes().min(4);
    let access = node.memory().filter(is_plain)?.part(0, words);
    if node.opcode == Store {
        let value = cx.bitcast(node[1], words);
        return Some(cx.store(node[0], value, node[2], access));
    }
    let loaded = cx.load(words, node[0], node[1], access);
    let results = [cx.bitcast(loaded, ty), cx.chain_of(loaded)];
    Some(cx.merge(&results))
}

fn multiply_24_bits(cx: &mut Context, node: &Node) -> Option<Value> {
    let fits = |&x: &Value| match node.opcode {
        MulHu => cx.known_bits(x).active_bits() <= 24,
        _ => cx.env.has("hasCaymanISA") && cx.significant_bits(x) <= 24,
    };
    let opcode = if node.opcode == MulHu { MULHI_U24 } else { MULHI_I24 };
    (node.ty() == I32 && node.operands.iter().all(fits))
        .then(|| cx.binary(opcode, node[0], node[1]))
}
