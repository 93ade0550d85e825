//! Stores: dropping them, and letting them do the truncation.

use super::loads::is_good_memory_type;
use super::simplify_demanded;
use crate::codegen::Rewrite;
use crate::dag::{Opcode::*, low_mask};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "drop-undefined-store",
        &[Store],
        "Whatever memory holds already is as good as an undefined value.",
        |cx, node| (cx.is_undef(node[1]) && node.memory()?.is_simple()).then_some(node[0]),
    ),
    Rewrite::new(
        "drop-store-of-same",
        &[Store],
        "The value was just loaded from this very place.",
        |cx, node| {
            let [_, address] = cx.as_op(node[1], Load).filter(|_| node[0].node == node[1].node)?;
            let (read, written) = (cx[node[1]].memory()?, node.memory()?);
            let is_same = address == node[2]
                && read.ty == written.ty
                && read.address_space == written.address_space;
            (is_same && written.is_simple()).then_some(node[0])
        },
    ),
    Rewrite::new(
        "drop-overwritten-store",
        &[Store],
        "The store before this one is overwritten before anything can read it.",
        |cx, node| {
            let [before, _, address] = cx.as_sole(node[0], Store)?;
            let (first, second) = (cx[node[0]].memory()?, node.memory()?);
            let is_covered = address == node[2]
                && first.address_space == second.address_space
                && first.ty.bytes() <= second.ty.bytes();
            (is_covered && first.is_simple() && second.is_simple())
                .then(|| cx.with_operand(node, 0, before))
        },
    ),
    Rewrite::new(
        "store-before-bitcast",
        &[Store],
        "Memory has no types, so the value is stored as what it was.",
        |cx, node| {
            let [source] = cx.as_op(node[1], Bitcast)?;
            let access = node
                .memory()
                .filter(|access| access.is_simple() && access.ty == node[1].ty)?
                .part(0, source.ty);
            let is_better = (!cx.operations_are_legal()
                || cx.env.is_legal(Store, source.ty) && source.ty.is_scalar_integer())
                && is_good_memory_type(cx, Store, node[1].ty, &access);
            is_better.then(|| cx.store(node[0], source, node[2], access))
        },
    ),
    Rewrite::new(
        "store-float-as-bits",
        &[Store],
        "An integer constant is at least as easy to make as a float.",
        |cx, node| {
            let (bits, integer) = (cx[node[1]].bits()?, node[1].ty.as_integer());
            let access = node.memory().filter(|access| {
                access.ty == node[1].ty && access.ty.is_float() && access.ty.bits() >= 32
            })?;
            let value = cx.env.is_type_legal(integer).then(|| cx.constant(bits, integer))?;
            Some(cx.store(node[0], value, node[2], access.part(0, integer)))
        },
    ),
    Rewrite::new(
        "truncate-in-store",
        &[Store],
        "The store can truncate the value itself.",
        |cx, node| {
            let ([wide], access) = (cx.as_sole(node[1], Truncate)?, node.memory()?);
            let is_direct = cx.env.is_type_legal(wide.ty)
                && cx.env.legality.store_action(wide.ty, access.ty) == Action::Legal;
            (is_direct && !wide.ty.is_vector()).then(|| cx.with_operand(node, 1, wide))
        },
    ),
    Rewrite::new(
        "store-before-extension",
        &[Store],
        "The store drops all the bits that the extension added.",
        |cx, node| {
            let narrow = cx.opcode(node[1]).is_extension().then(|| cx[node[1]][0])?;
            (narrow.ty == node.memory()?.ty && cx.env.is_legal_or_custom(Store, narrow.ty))
                .then(|| cx.with_operand(node, 1, narrow))
        },
    ),
    Rewrite::new(
        "store-needs-low-bits",
        &[Store],
        "The store keeps only the low bits, so work on the others is dropped.",
        |cx, node| {
            let bits = node.memory()?.ty.element_bits();
            let is_truncating = node[1].ty.is_integer() && bits < node[1].ty.element_bits();
            let value = is_truncating.then(|| simplify_demanded(cx, node[1], low_mask(bits)))??;
            Some(cx.with_operand(node, 1, value))
        },
    ),
];
