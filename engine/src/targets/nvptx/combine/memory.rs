use crate::codegen::{Context, Rewrite};
use crate::dag::Opcode::*;
use crate::dag::{
    AccessFlags, Atomicity, Extension, MemoryAccess, Node, Payload, Value, ValueType, low_mask,
};
use crate::ir::Ordering;
use crate::targets::nvptx::lower::{checked_scope, vector_load, vector_store};
use crate::targets::nvptx::nodes::{LOAD_V2, LOAD_V4, LOADS, STORE_V2, STORE_V4, registers_moved};
use crate::targets::nvptx::spaces;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "load-lanes-apart",
        &[Load, LOAD_V2, LOAD_V4],
        "Only single lanes are used, and the load can put each in a register of its own.",
        load_lanes_apart,
    ),
    Rewrite::new(
        "store-lanes-apart",
        &[Store, STORE_V2, STORE_V4],
        "The store can take each lane from its own register, so they need not be packed first.",
        store_lanes_apart,
    ),
    Rewrite::new(
        "load-fills-with-zeros",
        &[And],
        "ld fills the rest of its register with zeros anyway, so the mask changes nothing.",
        load_fills_with_zeros,
    ),
    Rewrite::new(
        "cancel-address-casts",
        &[AddrSpaceCast],
        "The address goes back to the memory that it came from.",
        |cx, node| {
            let Payload::AddressSpaces { from, to } = node.payload else { return None };
            let inner = &cx[node[0]];
            let is_inverse = inner.payload == Payload::AddressSpaces { from: to, to: from };
            is_inverse.then(|| inner[0])
        },
    ),
    Rewrite::new(
        "fence-for-seq-cst",
        &[
            AtomicLoad,
            AtomicStore,
            AtomicCmpSwap,
            AtomicSwap,
            AtomicLoadAdd,
            AtomicLoadAnd,
            AtomicLoadOr,
            AtomicLoadXor,
            AtomicLoadMin,
            AtomicLoadMax,
            AtomicLoadUMin,
            AtomicLoadUMax,
            AtomicLoadFAdd,
            AtomicLoadUIncWrap,
            AtomicLoadUDecWrap,
        ],
        "No access is sequentially consistent by itself; a fence.sc before it makes it so.",
        fence_for_seq_cst,
    ),
];

/// How many registers an access to packed pairs takes with a register for each lane, if it can.
fn registers_when_apart(cx: &Context, node: &Node, packed: ValueType) -> Option<u32> {
    let access = node.memory()?;
    let count = 2 * registers_moved(node.opcode);
    let is_whole =
        access.ty.bits() == packed.bits() * count / 2 && access.ty.bytes() <= access.align;
    let exists = count <= 4 || packed.element_bits() == 32;
    (cx.operations_are_legal() && packed.lanes() == 2 && is_whole && exists).then_some(count)
}

fn load_lanes_apart(cx: &mut Context, node: &Node) -> Option<Value> {
    let count = registers_when_apart(cx, node, node.ty())?;
    let values = || node.results().filter(|result| result.ty.is_data());
    if !values().all(|value| cx.users(value).all(|user| cx.as_lane(user.value()).is_some())) {
        return None;
    }
    let mut lanes = vector_load(cx, node, node.ty().element(), count)?;
    let chain = lanes.pop()?;
    let pairs = lanes.chunks(2).map(|pair| cx.build_vector(node.ty(), pair));
    let results: Vec<Value> = pairs.chain([chain]).collect();
    Some(cx.merge(&results))
}

fn store_lanes_apart(cx: &mut Context, node: &Node) -> Option<Value> {
    registers_when_apart(cx, node, node[1].ty)?;
    // Packing is free where a prmt or a cvt does it on the way.
    let packs_itself = |&lane: &Value| {
        let source = &cx[cx.through_bitcasts(lane)];
        source.opcode == FpRound || (source.opcode == Truncate && source[0].ty == ValueType::I32)
    };
    let mut lanes = Vec::new();
    for &vector in &node.operands[1..node.operands.len() - 1] {
        let pair: [Value; 2] = cx.as_op(vector, BuildVector).filter(|_| !cx.is_constant(vector))?;
        if pair.iter().any(|lane| packs_itself(lane) || lane.ty != vector.ty.element()) {
            return None;
        }
        lanes.extend(pair);
    }
    vector_store(cx, node, &lanes)
}

fn load_fills_with_zeros(cx: &mut Context, node: &Node) -> Option<Value> {
    let mask =
        cx.as_uint(node[1]).filter(|_| cx.operations_are_legal() && !node.ty().is_vector())?;
    let value = cx.as_op(node[0], AnyExtend).map_or(node[0], |[narrow]| narrow);
    let load = Some(cx[value].clone()).filter(|load| LOADS.contains(&load.opcode))?;
    let access = load.memory().filter(|access| access.extension != Extension::Sign)?;
    let bits = access.ty.bits() / registers_moved(load.opcode);
    if bits >= value.ty.bits() || mask != low_mask(bits) {
        return None;
    }
    let filled =
        cx.memory_node(load.opcode, &load.types, &load.operands, access.extending(Extension::Zero));
    if filled.node != load.id {
        load.results().for_each(|old| cx.also_replace(old, cx.result(filled, old.result.into())));
    }
    let filled = cx.result(filled, value.result.into());
    Some(cx.zext_or_trunc(filled, node.ty()))
}

fn fence_for_seq_cst(cx: &mut Context, node: &Node) -> Option<Value> {
    /// LLVM's number for the ordering.
    const SEQ_CST: u8 = 7;
    let access =
        node.memory().filter(|access| spaces::is_visible_to_others(access.address_space))?;
    let Atomicity { scope, .. } =
        access.atomic.clone().filter(|it| it.ordering == Ordering::SeqCst)?;
    let is_plain = matches!(node.opcode, AtomicLoad | AtomicStore);
    if !cx.env.has("hasMemoryOrdering") && !is_plain && node.opcode != AtomicCmpSwap {
        return None;
    }
    let mut operands = node.operands.clone();
    let is_volatile = access.flags.contains(AccessFlags::VOLATILE);
    let reach = checked_scope(cx, if is_volatile && is_plain { "" } else { &scope })?;
    let [strength, reach] =
        [SEQ_CST, reach.id()].map(|n| cx.target_constant(n.into(), ValueType::I32));
    operands[0] = cx.multi(AtomicFence, &[ValueType::CHAIN], &[node[0], strength, reach]);
    let ordering = if node.opcode == AtomicStore { Ordering::Release } else { Ordering::Acquire };
    let weaker = MemoryAccess { atomic: Some(Atomicity { ordering, scope }), ..access.clone() };
    Some(cx.memory_node(node.opcode, &node.types, &operands, weaker))
}
