//! A lane of a long vector at a uniform index. The hardware can add that to a register's number.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::{INDIRECT_READ, INDIRECT_WRITE};
use crate::targets::gcn::values::{
    I32, from_words, generation, require_pattern, words, words_type,
};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "read-indexed-register",
            "One move from a register at a variable distance replaces a comparison and a select \
             for each lane of the vector.",
        )
        .formula("(extract_vector_elt v, i) -> (INDIRECT_READ v, i)")
        .llvm("emitIndirectSrc"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            require_pattern(cx, INDIRECT_READ)?;
            let (tuple, places) = registers(cx, node, node[1])?;
            let read: Vec<Value> =
                places.into_iter().map(|at| cx.node(INDIRECT_READ, I32, &[tuple, at])).collect();
            Some(from_words(cx, &read, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "write-indexed-register",
            "One move to a register at a variable distance replaces a comparison and a select \
             for each lane of the vector.",
        )
        .formula("(insert_vector_elt v, x, i) -> (INDIRECT_WRITE v, x, i)")
        .llvm("emitIndirectDst"),
        on: &[InsertVectorElt],
        apply: |cx, node| {
            require_pattern(cx, INDIRECT_WRITE)?;
            // An index past the end spoils only this vector, so it must not reach another value's register.
            let index = cx.mask(node[2], (node.ty().lanes().next_power_of_two() - 1).into());
            let (tuple, places) = registers(cx, node, index)?;
            let written = words(cx, node[1]).into_iter().zip(places);
            let tuple = written.fold(tuple, |tuple, (word, at)| {
                cx.node(INDIRECT_WRITE, tuple.ty, &[tuple, word, at])
            });
            Some(cx.bitcast(tuple, node.ty()))
        },
    },
];

/// The vector as words, and the number of each word of the lane.
fn registers(cx: &mut Context, node: &Node, index: Value) -> Option<(Value, Vec<Value>)> {
    let (ty, lane_words) = (node[0].ty, node[0].ty.element_bits() / 32);
    require!(!cx.is_constant(index), "the index [is not|is] a constant")?;
    cx.require_uniform(index)?;
    cx.require_legal_type(ty)?;
    require!(lane_words > 0, "a lane [fills|does not fill] a register")?;
    // gfx9 takes two more instructions, to switch indexing on and off.
    let (selects, most) =
        (ty.lanes() * (1 + lane_words), if generation(cx) == 9 { 16 } else { 15 });
    require!(selects > most, "comparisons and selects would take {} instructions", selects)?;
    let index = cx.zext_or_trunc(index, I32);
    let first = cx.shl(index, lane_words.ilog2());
    let places = (0..lane_words).map(|word| cx.binary_imm(Add, first, word.into())).collect();
    Some((cx.bitcast(node[0], words_type(ty.bits() / 32)), places))
}
