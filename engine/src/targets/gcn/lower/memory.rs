//! Loads, stores and atomics.

use crate::codegen::legalize::split_access;
use crate::codegen::{Context, Environment, Rewrite, Term, guard, require};
use crate::dag::{AccessFlags, MemoryAccess, Node, Opcode::*, Rule};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::nodes::ATOMIC_CMP_SWAP;
use crate::targets::gcn::space;
use crate::targets::gcn::state::FunctionKind;
use crate::targets::gcn::values::{I32, generation, state};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "widen-scalar-load",
            "Before gfx12 no scalar load reads three words. Reading a fourth is safe where the \
             alignment keeps it on the same page.",
        )
        .formula("(load v3i32 p) -> the first three lanes of (load v4i32 p)")
        .llvm("AMDGPUTargetLowering::WidenOrSplitVectorLoad"),
        on: &[Load],
        apply: |cx, node| {
            let (access, wide) = (node.require_memory()?, I32.vector(4));
            require!(access.ty == I32.vector(3), "{} [reads|does not read] three words", node)?;
            require!(generation(cx) < 12, "this CPU [has no|has a] scalar load of three words")?;
            require_uniform_load(node)?;
            node.require_align(8)?;
            let loaded = cx.load(wide, node[0], node[1], access.part(0, wide));
            let lanes = cx.lanes(loaded);
            let results = [cx.build_vector(node.ty(), &lanes[..3]), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "split-wide-access",
            "A vector access moves at most four words, one to the stack's buffer only one, and a \
             scalar load a power of two up to sixteen.",
        )
        .formula(
            "(load v8i32 p) -> (load v4i32 p), (load v4i32 p + 16); (store v8i32 x, p) -> two \
             stores",
        )
        .llvm("SITargetLowering::LowerLOAD"),
        on: &[Load, Store],
        apply: |cx, node| {
            let access = node.require_memory()?;
            require!(access.ty.is_vector(), "{} moves a [vector|scalar]", node)?;
            let (count, most) =
                (access.ty.lanes(), guard::quietly(|| most_words(cx, node, access.ty.lanes()))?);
            require!(
                count > most,
                "{} moves {} words, and one instruction can move {}",
                node,
                count,
                most
            )?;
            // For the listener: what stands in the way of a wider instruction.
            match access.address_space {
                space::LOCAL if count <= 4 => guard::unless(|| node.require_align(16)),
                space::GLOBAL | space::CONSTANT if node.opcode == Load => {
                    guard::unless(|| require_uniform_load(node))
                }
                _ => None,
            };
            split_access(cx, node, most)
        },
    },
    Rewrite {
        rule: Rule::new(
            "atomic-access-is-plain",
            "An aligned load or store is atomic already. Its ordering is seen to after selection.",
        )
        .formula("(AtomicLoad p) -> the same as a plain access with an ordering")
        .llvm("the atomic_load patterns of FLATInstructions.td"),
        on: &[AtomicLoad, AtomicStore],
        apply: |cx, node| {
            let opcode = if node.opcode == AtomicLoad { Load } else { Store };
            Some(cx.memory_node(opcode, &node.types, &node.operands, node.memory()?.clone()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "pair-compare-and-swap",
            "Outside the LDS, the instruction takes the new and the expected value in one tuple.",
        )
        .formula("(AtomicCmpSwap p, old, new) -> (ATOMIC_CMP_SWAP p, (BUILD_VECTOR new, old))")
        .llvm("SITargetLowering::LowerATOMIC_CMP_SWAP"),
        on: &[AtomicCmpSwap],
        apply: |cx, node| {
            let access = node.require_memory()?;
            require!(access.address_space != space::LOCAL, "{} is [outside|in] the LDS", node)?;
            let pair = cx.build_vector(node.ty().vector(2), &[node[3], node[2]]);
            Some(cx.memory_node(
                ATOMIC_CMP_SWAP,
                &node.types,
                &[node[0], node[1], pair],
                access.clone(),
            ))
        },
    },
];

/// That the scalar unit may do this load: its cache does not see what vector stores write.
pub fn require_uniform_load(node: &Node) -> Option<()> {
    let access = node.require_memory()?;
    require!(node.opcode == Load && access.atomic.is_none(), "{} [is|is not] a plain load", node)?;
    let space = access.address_space;
    let is_in_reach = matches!(space, space::CONSTANT | space::GLOBAL);
    require!(
        is_in_reach,
        "{} reads address space {}[|, which the scalar unit cannot]",
        node,
        space
    )?;
    require!(
        !node.divergent,
        "the address of {} [is uniform|differs between lanes: {}]",
        node,
        Term::Divergence(node[1])
    )?;
    if space == space::GLOBAL {
        node.require_simple()?;
        require!(
            access.flags.intersects(AccessFlags::INVARIANT | AccessFlags::NO_CLOBBER),
            "[nothing has written what {} reads|{}, and the scalar cache would miss such \
             a write]",
            node,
            Term::Clobber(node.value())
        )?;
    }
    node.require_align(access.ty.bytes().min(4))
}

fn most_words(cx: &Context, node: &Node, count: u32) -> Option<u32> {
    let access = node.memory()?;
    let may_be_stack = state(cx).kind != FunctionKind::Kernel
        || state(cx).inputs.get(Input::FlatScratchInit).is_some();
    Some(match access.address_space {
        _ if require_uniform_load(node).is_some() && count == 3 && generation(cx) >= 12 => 3,
        _ if require_uniform_load(node).is_some() => 1 << count.min(16).ilog2(),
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
