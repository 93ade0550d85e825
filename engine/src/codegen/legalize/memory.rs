//! Loads and stores cut into pieces: by lanes, by size or by alignment.

use crate::codegen::Context;
use crate::dag::{Extension, MemoryAccess, Node, Opcode::*, Value, ValueType};

/// Loads neighbouring pieces of what `node` loads; each is given as its type in a register and in
/// memory. The last piece is extended by `extension`, the others with zeros. Also gives the chain.
pub(super) fn load_parts(
    cx: &mut Context,
    node: &Node,
    pieces: &[(ValueType, ValueType)],
    extension: Extension,
) -> Option<(Vec<Value>, Value)> {
    let access = node.memory()?;
    let (mut values, mut chains, mut offset) = (Vec::new(), Vec::new(), 0);
    for (index, &(ty, in_memory)) in pieces.iter().enumerate() {
        let is_inner = index + 1 < pieces.len() && !access.ty.is_vector();
        let extension = if is_inner { Extension::Zero } else { extension };
        let address = cx.offset(node[1], offset);
        let value =
            cx.load(ty, node[0], address, access.part(offset, in_memory).extending(extension));
        chains.push(cx.chain_of(value));
        values.push(value);
        offset += in_memory.bytes();
    }
    Some((values, cx.token_factor(&chains)))
}

/// Stores neighbouring pieces where `node` stores; each is a value and its type in memory.
pub(super) fn store_parts(
    cx: &mut Context,
    node: &Node,
    pieces: &[(Value, ValueType)],
) -> Option<Value> {
    let access = node.memory()?;
    let (mut chains, mut offset) = (Vec::new(), 0);
    for &(value, in_memory) in pieces {
        let address = cx.offset(node[2], offset);
        chains.push(cx.store(node[0], value, address, access.part(offset, in_memory)));
        offset += in_memory.bytes();
    }
    Some(cx.token_factor(&chains))
}

/// A load or store of a vector, as accesses of at most `lanes` lanes each.
pub fn split_access(cx: &mut Context, node: &Node, lanes: u32) -> Option<Value> {
    let access = node.memory()?;
    if !access.ty.element_bits().is_multiple_of(8) {
        return as_integer(cx, node);
    }
    let total = access.ty.lanes();
    let shaped =
        |ty: ValueType, count: u32| if count == 1 { ty.element() } else { ty.vector(count) };
    let runs = (0..total).step_by(lanes as usize).map(|first| (first, lanes.min(total - first)));
    if node.opcode == Store {
        let piece = |(first, count)| {
            let value = if count == 1 {
                cx.lane(node[1], first)
            } else {
                cx.subvector(node[1], first, count)
            };
            (value, shaped(access.ty, count))
        };
        let pieces: Vec<_> = runs.map(piece).collect();
        return store_parts(cx, node, &pieces);
    }
    let ty = node.ty();
    let pieces: Vec<_> =
        runs.map(|(_, count)| (shaped(ty, count), shaped(access.ty, count))).collect();
    let (parts, chain) = load_parts(cx, node, &pieces, access.extension)?;
    let value = if lanes > 1 && total.is_multiple_of(lanes) {
        cx.concat(&parts)
    } else {
        let lanes = |part: Value| if part.ty.is_vector() { cx.lanes(part) } else { vec![part] };
        let lanes: Vec<Value> = parts.into_iter().flat_map(lanes).collect();
        cx.build_vector(ty, &lanes)
    };
    Some(cx.merge(&[value, chain]))
}

/// A load or store as smaller ones, if the target cannot do it at its alignment.
pub fn expand_misaligned(cx: &mut Context, node: &Node) -> Option<Value> {
    let access = node.memory().filter(|access| is_misaligned(cx, access))?;
    let is_one_word =
        access.ty.bits() == 32 && access.ty == moved_type(node) && cx.env.is_type_legal(access.ty);
    if access.ty.is_vector() && access.align >= access.ty.element().bytes() && !is_one_word {
        let lanes = access.align / access.ty.element().bytes();
        return split_access(cx, node, lanes.min(access.ty.lanes().next_power_of_two() / 2).max(1));
    }
    if access.ty.is_vector() && (access.ty.bits() > 32 || access.ty != moved_type(node)) {
        return split_access(cx, node, 1);
    }
    if !access.ty.is_scalar_integer() {
        return as_integer(cx, node);
    }
    split_integer(cx, node, access.ty.bits() / 2)
}

pub(super) fn is_misaligned(cx: &Context, access: &MemoryAccess) -> bool {
    access.align < access.ty.bytes() && !cx.env.target.allows_misaligned(&cx.env, access)
}

/// The type of the value loaded or stored.
pub(super) fn moved_type(node: &Node) -> ValueType {
    if matches!(node.opcode, Store | AtomicStore) { node[1].ty } else { node.ty() }
}

/// An integer access whose size is not a power of two bytes, as ones that are nearer to it.
pub(super) fn expand_odd_size(cx: &mut Context, node: &Node) -> Option<Value> {
    let access = node.memory()?;
    let (bits, bytes) = (access.ty.bits(), ValueType::int(8 * access.ty.bytes()));
    if bits == bytes.bits() {
        return split_integer(cx, node, 1 << bits.ilog2());
    }
    // The spare bits of the last byte are stored as zeros.
    let ty = if moved_type(node).bits() < bytes.bits() { bytes } else { moved_type(node) };
    if node.opcode == Store {
        let value = cx.anyext_or_trunc(node[1], ty);
        let value = cx.zext_in_reg(value, bits);
        return Some(cx.store(node[0], value, node[2], access.part(0, bytes)));
    }
    let loaded = cx.load(ty, node[0], node[1], access.part(0, bytes));
    let value = match access.extension {
        Extension::Sign => cx.sext_in_reg(loaded, bits),
        Extension::Zero => cx.zext_in_reg(loaded, bits),
        _ => loaded,
    };
    let (value, chain) = (cx.anyext_or_trunc(value, node.ty()), cx.chain_of(loaded));
    Some(cx.merge(&[value, chain]))
}

/// An extending load or truncating store as a plain one and a conversion.
pub(super) fn separate_conversion(cx: &mut Context, node: &Node) -> Option<Value> {
    let (access, ty) = (node.memory()?, moved_type(node));
    if ty.is_vector() && !cx.env.is_type_legal(access.ty) {
        return split_access(cx, node, 1);
    }
    // With no register for the type in memory, go through the narrowest that there is.
    let through =
        cx.env.register_parts(access.ty).map(|(part, _)| part).filter(|_| ty.is_integer());
    let through = through.filter(|part| part.bits() >= access.ty.bits()).unwrap_or(access.ty);
    if node.opcode == Store {
        let value = cx.node(if ty.is_float() { FpRound } else { Truncate }, through, &[node[1]]);
        return Some(cx.store(node[0], value, node[2], access.clone()));
    }
    let (loaded, value);
    if through == ty {
        let extension =
            if access.extension == Extension::Any { Extension::Zero } else { Extension::Any };
        loaded = cx.load(ty, node[0], node[1], access.extending(extension));
        value = match access.extension {
            Extension::Sign => cx.sext_in_reg(loaded, access.ty.bits()),
            Extension::Zero => cx.zext_in_reg(loaded, access.ty.bits()),
            _ => loaded,
        };
    } else {
        loaded = cx.load(through, node[0], node[1], access.clone());
        let conversion = match access.extension {
            _ if ty.is_float() => FpExtend,
            Extension::Sign => SignExtend,
            Extension::Zero => ZeroExtend,
            _ => AnyExtend,
        };
        value = cx.node(conversion, ty, &[loaded]);
    }
    let chain = cx.chain_of(loaded);
    Some(cx.merge(&[value, chain]))
}

/// The same access on another type of the same size.
pub(super) fn as_type(cx: &mut Context, node: &Node, ty: ValueType) -> Option<Value> {
    let access = node.memory().filter(|access| access.ty == moved_type(node))?.part(0, ty);
    if matches!(node.opcode, Store | AtomicStore) {
        let operands = [node[0], cx.bitcast(node[1], ty), node[2]];
        return Some(cx.memory_node(node.opcode, &node.types, &operands, access));
    }
    let mut operands = node.operands.clone();
    for operand in &mut operands[2..] {
        *operand = cx.bitcast(*operand, ty);
    }
    let loaded = cx.memory_node(node.opcode, &[ty, ValueType::CHAIN], &operands, access);
    let (value, chain) = (cx.bitcast(loaded, node.ty()), cx.chain_of(loaded));
    Some(cx.merge(&[value, chain]))
}

fn as_integer(cx: &mut Context, node: &Node) -> Option<Value> {
    let access = node.memory()?;
    if access.ty == moved_type(node) {
        return as_type(cx, node, ValueType::int(access.ty.bits()));
    }
    separate_conversion(cx, node)
}

/// An integer access as one of its low `low_bits` and one of the rest.
fn split_integer(cx: &mut Context, node: &Node, low_bits: u32) -> Option<Value> {
    let (access, ty) = (node.memory()?, moved_type(node));
    let (low, high) = (ValueType::int(low_bits), ValueType::int(access.ty.bits() - low_bits));
    if node.opcode == Store {
        let rest = cx.srl(node[1], low_bits);
        return store_parts(cx, node, &[(node[1], low), (rest, high)]);
    }
    let (parts, chain) = load_parts(cx, node, &[(ty, low), (ty, high)], access.extension)?;
    let raised = cx.shl(parts[1], low_bits);
    let value = cx.binary(Or, raised, parts[0]);
    Some(cx.merge(&[value, chain]))
}
