//! Loads, stores and atomics.

use crate::codegen::legalize::split_access;
use crate::codegen::{Context, Environment, Rewrite};
use crate::dag::{AccessFlags, MemoryAccess, Node, Opcode::*};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::nodes::ATOMIC_CMP_SWAP;
use crate::targets::gcn::space;
use crate::targets::gcn::state::FunctionKind;
use crate::targets::gcn::values::{I32, generation, state};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "widen-scalar-load",
        &[Load],
        "Before gfx12 no scalar load reads three words. Reading a fourth is safe where the \
         alignment keeps it on the same page.",
        |cx, node| {
            let access =
                node.memory().filter(|access| access.ty == I32.vector(3) && access.align >= 8)?;
            let wide = (is_uniform_load(node) && generation(cx) < 12).then(|| I32.vector(4))?;
            let loaded = cx.load(wide, node[0], node[1], access.part(0, wide));
            let lanes = cx.lanes(loaded);
            let results = [cx.build_vector(node.ty(), &lanes[..3]), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    ),
    Rewrite::new(
        "split-wide-access",
        &[Load, Store],
        "A vector access moves at most four words, one to the stack's buffer only one, and a \
         scalar load a power of two up to sixteen.",
        |cx, node| {
            let count = node.memory().filter(|access| access.ty.is_vector())?.ty.lanes();
            let most = most_words(cx, node, count)?;
            (count > most).then(|| split_access(cx, node, most))?
        },
    ),
    Rewrite::new(
        "atomic-access-is-plain",
        &[AtomicLoad, AtomicStore],
        "An aligned load or store is atomic already. Its ordering is seen to after selection.",
        |cx, node| {
            let opcode = if node.opcode == AtomicLoad { Load } else { Store };
            Some(cx.memory_node(opcode, &node.types, &node.operands, node.memory()?.clone()))
        },
    ),
    Rewrite::new(
        "pair-compare-and-swap",
        &[AtomicCmpSwap],
        "Outside the LDS, the instruction takes the new and the expected value in one tuple.",
        |cx, node| {
            let access = node.memory().filter(|access| access.address_space != space::LOCAL)?;
            let pair = cx.build_vector(node.ty().vector(2), &[node[3], node[2]]);
            Some(cx.memory_node(
                ATOMIC_CMP_SWAP,
                &node.types,
                &[node[0], node[1], pair],
                access.clone(),
            ))
        },
    ),
];

/// Whether the scalar unit may do this load: its cache does not see what vector stores write.
pub fn is_uniform_load(node: &Node) -> bool {
    node.memory().is_some_and(|access| {
        let is_unwritten =
            access.flags.intersects(AccessFlags::INVARIANT | AccessFlags::NO_CLOBBER);
        let is_constant = access.address_space == space::CONSTANT
            || (access.address_space == space::GLOBAL && is_unwritten && access.is_simple());
        let is_aligned = access.align >= access.ty.bytes().min(4);
        node.opcode == Load
            && !node.divergent
            && is_constant
            && is_aligned
            && access.atomic.is_none()
    })
}

fn most_words(cx: &Context, node: &Node, count: u32) -> Option<u32> {
    let access = node.memory()?;
    let may_be_stack = state(cx).kind != FunctionKind::Kernel
        || state(cx).inputs.get(Input::FlatScratchInit).is_some();
    Some(match access.address_space {
        _ if is_uniform_load(node) && count == 3 && generation(cx) >= 12 => 3,
        _ if is_uniform_load(node) => 1 << count.min(16).ilog2(),
        space::PRIVATE if !cx.env.has(Query::enableFlatScratch) => 1,
        space::FLAT if generation(cx) == 8 && may_be_stack => 1,
        space::FLAT if hits_misaligned_lds_bug(&cx.env, access) => 1,
        space::LOCAL if access.align < 8 || (count == 3 && access.align < 16) => 2,
        _ => 4,
    })
}

/// In workgroup-processor mode, gfx10.1 mishandles an access of several words to the LDS unless it
/// is aligned to its size. A flat one may lead there.
fn hits_misaligned_lds_bug(env: &Environment, access: &MemoryAccess) -> bool {
    let bytes = access.ty.bytes();
    env.has(Query::hasLDSMisalignedBug)
        && !env.has(Query::isCuModeEnabled)
        && bytes > 4
        && access.align < bytes.next_power_of_two().min(16)
}

pub fn allows_misaligned(env: &Environment, access: &MemoryAccess) -> bool {
    match access.address_space {
        space::FLAT if hits_misaligned_lds_bug(env, access) => false,
        // Two accesses of half the size make one instruction.
        space::LOCAL => {
            access.ty.bytes() != 12 && access.align >= (access.ty.bytes() / 2).clamp(4, 8)
        }
        space::PRIVATE => access.align >= 4,
        // The HSA runtime turns unaligned access on.
        _ => access.align >= 4 || env.has(Query::isAmdHsaOS),
    }
}
