//! Stores: dropping them, and letting them do the truncation.

use super::loads::is_good_memory_type;
use super::simplify_demanded;
use crate::codegen::{Rewrite, require};
use crate::dag::{Opcode::*, Rule, low_mask};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "drop-undefined-store",
            "Whatever memory holds already is as good as an undefined value.",
        )
        .formula("(store undef, p) -> nothing")
        .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            require!(cx.is_undef(node[1]), "the stored value [is|is not] undefined")?;
            node.require_simple()?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new("drop-store-of-same", "The value was just loaded from this very place.")
            .formula("(store (load p), p) -> nothing")
            .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let [_, address] = cx.require_op(node[1], Load)?;
            require!(node[0].node == node[1].node, "[nothing|something] may come between the two")?;
            let (read, written) = (cx[node[1]].memory()?, node.require_simple()?);
            let is_same = address == node[2]
                && read.ty == written.ty
                && read.address_space == written.address_space;
            require!(is_same, "{} [reads|may not read] just what {} writes", node[1], node)?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "drop-overwritten-store",
            "The store before this one is overwritten before anything can read it.",
        )
        .formula("(store x, p), (store y, p) -> (store y, p)")
        .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let earlier = cx.as_sole(node[0], Store);
            let [before, _, address] =
                require!(earlier, "[a|no] store comes just before {}", node)?;
            let (first, second) = (cx[node[0]].require_simple()?, node.require_simple()?);
            let is_covered = address == node[2]
                && first.address_space == second.address_space
                && first.ty.bytes() <= second.ty.bytes();
            require!(is_covered, "{} [overwrites|may not overwrite] {}", node, node[0])?;
            Some(cx.with_operand(node, 0, before))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-before-bitcast",
            "Memory has no types, so the value is stored as what it was.",
        )
        .formula("(store (bitcast x), p) -> (store x, p)")
        .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let [source] = cx.require_op(node[1], Bitcast)?;
            let access = node.require_simple()?;
            cx.require_type(node[1], access.ty)?;
            let access = access.part(0, source.ty);
            let is_better = (!cx.operations_are_legal()
                || cx.env.is_legal(Store, source.ty) && source.ty.is_scalar_integer())
                && is_good_memory_type(cx, Store, node[1].ty, &access);
            require!(
                is_better,
                "a store of {} is [no worse|worse] than one of {}",
                source.ty,
                node[1].ty
            )?;
            Some(cx.store(node[0], source, node[2], access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-float-as-bits",
            "An integer constant is at least as easy to make as a float.",
        )
        .formula("(store 1.0, p) -> (store 0x3f800000, p)")
        .llvm("DAGCombiner::replaceStoreOfFPConstant"),
        on: &[Store],
        apply: |cx, node| {
            let bits = require!(cx[node[1]].bits(), "{} [is|is not] a scalar constant", node[1])?;
            let (access, integer) = (node.require_memory()?, node[1].ty.as_integer());
            let is_float =
                access.ty == node[1].ty && access.ty.is_float() && access.ty.bits() >= 32;
            require!(is_float, "{} [is|is not] a float of 32 bits or more", access.ty)?;
            cx.require_legal_type(integer)?;
            let value = cx.constant(bits, integer);
            Some(cx.store(node[0], value, node[2], access.part(0, integer)))
        },
    },
    Rewrite {
        rule: Rule::new("truncate-in-store", "The store can truncate the value itself.")
            .formula("(store (truncate x), p) -> (truncstore x, p)")
            .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let ([wide], access) = (cx.require_sole(node[1], Truncate)?, node.memory()?);
            let is_direct = cx.env.is_type_legal(wide.ty)
                && cx.env.legality.store_action(wide.ty, access.ty) == Action::Legal;
            require!(is_direct, "[a|no] store truncates {} to {}", wide.ty, access.ty)?;
            cx.require_scalar(wide)?;
            Some(cx.with_operand(node, 1, wide))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-before-extension",
            "The store drops all the bits that the extension added.",
        )
        .formula("(truncstore (zero_extend x), p) -> (store x, p)")
        .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            cx.require_one_of(node[1], &[SignExtend, ZeroExtend, AnyExtend])?;
            let narrow = cx[node[1]][0];
            cx.require_type(narrow, node.require_memory()?.ty)?;
            cx.require_legal_or_custom(Store, narrow.ty)?;
            Some(cx.with_operand(node, 1, narrow))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-needs-low-bits",
            "The store keeps only the low bits, so work on the others is dropped.",
        )
        .formula("(truncstore i8 (and x, 255), p) -> (truncstore i8 x, p)")
        .llvm("DAGCombiner::visitSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let bits = node.memory()?.ty.element_bits();
            let is_truncating = node[1].ty.is_integer() && bits < node[1].ty.element_bits();
            require!(is_truncating, "{} keeps [only some|all] bits of {}", node, node[1])?;
            let value = simplify_demanded(cx, node[1], low_mask(bits))?;
            Some(cx.with_operand(node, 1, value))
        },
    },
];
