use rustc_hash::FxHashSet;

use crate::codegen::{Context, Rewrite, require};
use crate::dag::Opcode::*;
use crate::dag::{
    AccessFlags, Atomicity, Extension, MemoryAccess, Node, Payload, Rule, Value, ValueType,
    low_mask,
};
use crate::ir::Ordering;
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::lower::{checked_scope, vector_load, vector_store};
use crate::targets::nvptx::nodes::{LOAD_V2, LOAD_V4, LOADS, STORE_V2, STORE_V4, registers_moved};
use crate::targets::nvptx::spaces;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "load-lanes-apart",
            "Only single lanes are used, and the load can put each in a register of its own.",
        )
        .formula(
            "(extract_vector_elt (load v2f16 p), i) -> (LoadV2 f16 p), likewise LoadV4, LoadV8",
        )
        .llvm("combineUnpackingMovIntoLoad"),
        on: &[Load, LOAD_V2, LOAD_V4],
        apply: load_lanes_apart,
    },
    Rewrite {
        rule: Rule::new(
            "store-lanes-apart",
            "The store can take each lane from its own register, so they need not be packed first.",
        )
        .formula("(store (BUILD_VECTOR x, y), p) -> (StoreV2 x, y, p), likewise StoreV4, StoreV8")
        .llvm("combinePackingMovIntoStore"),
        on: &[Store, STORE_V2, STORE_V4],
        apply: store_lanes_apart,
    },
    Rewrite {
        rule: Rule::new(
            "load-fills-with-zeros",
            "ld fills the rest of its register with zeros anyway, so the mask changes nothing.",
        )
        .formula("(and (extload i8 p), 255) -> (zextload i8 p)")
        .llvm("PerformANDCombine"),
        on: &[And],
        apply: load_fills_with_zeros,
    },
    Rewrite {
        rule: Rule::new(
            "cancel-address-casts",
            "The address goes back to the memory that it came from.",
        )
        .formula("(addrspacecast (addrspacecast p)) -> p")
        .llvm("combineADDRSPACECAST"),
        on: &[AddrSpaceCast],
        apply: |cx, node| {
            let Payload::AddressSpaces { from, to } = node.payload else { return None };
            let inner = &cx[node[0]];
            let is_inverse = inner.payload == Payload::AddressSpaces { from: to, to: from };
            require!(is_inverse, "{} [is|is not] a cast from address space {}", node[0], to)?;
            Some(inner[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "fence-for-seq-cst",
            "No access is sequentially consistent by itself; a fence.sc before it makes it so.",
        )
        .formula(
            "(AtomicLoad seq_cst p) -> (AtomicFence seq_cst), then the same access with acquire",
        )
        .llvm("NVPTXDAGToDAGISel::insertMemoryInstructionFence"),
        on: &[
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
        apply: fence_for_seq_cst,
    },
    Rewrite {
        rule: Rule::new(
            "select-the-address",
            "Only one of the two loaded values is wanted, so its address is chosen and one load \
             does.",
        )
        .formula("(select f, (load p), (load q)) -> (load (select f, p, q))")
        .llvm("DAGCombiner::SimplifySelectOps"),
        on: &[Select],
        apply: select_the_address,
    },
];

/// How many registers an access to packed pairs takes with a register for each lane, if it can.
fn registers_when_apart(cx: &Context, node: &Node, packed: ValueType) -> Option<u32> {
    let access = node.require_memory()?;
    require!(packed.lanes() == 2, "{} [is|is not] a pair of lanes", packed)?;
    cx.require_operations_legalized()?;
    let count = 2 * registers_moved(node.opcode);
    let is_whole = access.ty.bits() == packed.bits() * count / 2;
    require!(is_whole, "{} [moves|does not move] its registers whole", node)?;
    node.require_align(access.ty.bytes())?;
    let exists = count <= 4 || packed.element_bits() == 32;
    require!(exists, "[an|no] instruction moves {} of {}", count, packed.element())?;
    Some(count)
}

fn load_lanes_apart(cx: &mut Context, node: &Node) -> Option<Value> {
    let count = registers_when_apart(cx, node, node.ty())?;
    let values = || node.results().filter(|result| result.ty.is_data());
    let is_taken_apart =
        values().all(|value| cx.users(value).all(|user| cx.as_lane(user.value()).is_some()));
    require!(is_taken_apart, "{} is used [only lane by lane|as a whole]", node)?;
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
        let pair: [Value; 2] = cx.require_op(vector, BuildVector)?;
        require!(!cx.is_constant(vector), "{} [is not|is] a constant", vector)?;
        cx.require_one_use(vector)?;
        let is_free = pair.iter().any(|lane| packs_itself(lane) || lane.ty != vector.ty.element());
        require!(!is_free, "packing {} takes [an|no] instruction of its own", vector)?;
        lanes.extend(pair);
    }
    vector_store(cx, node, &lanes)
}

fn load_fills_with_zeros(cx: &mut Context, node: &Node) -> Option<Value> {
    let mask = cx.require_uint(node[1])?;
    cx.require_scalar(node.value())?;
    cx.require_operations_legalized()?;
    let value = cx.as_op(node[0], AnyExtend).map_or(node[0], |[narrow]| narrow);
    let load = cx[value].clone();
    require!(LOADS.contains(&load.opcode), "{} [is|is not] loaded", value)?;
    let access = load.require_memory()?;
    require!(access.extension != Extension::Sign, "{} [does not extend|extends] its sign", load)?;
    let bits = access.ty.bits() / registers_moved(load.opcode);
    let is_moot = bits < value.ty.bits() && mask == low_mask(bits);
    require!(is_moot, "the mask [clears|does not clear] just the bits above what is loaded")?;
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
    let access = node.require_memory()?;
    let is_shared = spaces::is_visible_to_others(access.address_space);
    require!(is_shared, "other threads [can|cannot] see the memory of {}", node)?;
    let atomic = access.atomic.clone().filter(|it| it.ordering == Ordering::SeqCst);
    let Atomicity { scope, .. } = require!(atomic, "{} [is|is not] `seq_cst`", node)?;
    let is_plain = matches!(node.opcode, AtomicLoad | AtomicStore);
    if !is_plain && node.opcode != AtomicCmpSwap {
        require!(
            cx.env.has(Query::hasMemoryOrdering),
            "this level [has|has no] orderings on atom"
        )?;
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

fn select_the_address(cx: &mut Context, node: &Node) -> Option<Value> {
    let ([chain, p], [other_chain, q]) =
        (cx.require_sole(node[1], Load)?, cx.require_sole(node[2], Load)?);
    let loads = [node[1], node[2]].map(|arm| cx[arm].clone());
    let (first, second) = (loads[0].require_simple()?, loads[1].require_simple()?);
    let access = MemoryAccess {
        align: first.align.min(second.align),
        flags: first.flags & second.flags,
        ..first.clone()
    };
    let is_alike = (first.ty, first.address_space, first.extension)
        == (second.ty, second.address_space, second.extension);
    require!(
        is_alike && chain == other_chain,
        "{} and {} [read|do not read] alike and at one time",
        node[1],
        node[2]
    )?;
    // In a function that is no kernel, PTX makes the address of a parameter a local one.
    let is_own = access.address_space != spaces::PARAMETER
        || cx.function.calling_conv.is_kernel() && chain == cx.entry();
    require!(is_own, "the addresses [can|cannot] be held in a register")?;
    let is_free = comes_before(cx, &[node[0], p, q], &loads);
    require!(is_free, "the choice [does not|may] wait for one of the loads")?;
    let address = cx.select(node[0], p, q);
    let value = cx.load(node.ty(), chain, address, access);
    let after = cx.chain_of(value);
    loads.iter().for_each(|load| cx.also_replace(load.result(1), after));
    Some(value)
}

/// Whether none of `values` needs any of `nodes`. It gives up on a large graph.
fn comes_before(cx: &Context, values: &[Value], nodes: &[Node]) -> bool {
    const MAX_VISITED: usize = 512;
    let (mut pending, mut seen) = (values.to_vec(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if seen.len() == MAX_VISITED || nodes.iter().any(|node| node.id == value.node) {
            return false;
        }
        if seen.insert(value.node) {
            pending.extend(&cx[value].operands);
        }
    }
    true
}
