//! Which of a kernel's arguments LLVM fetches together.
//!
//! It turns the arguments into loads in the IR, where the vectorizer joins neighbours with elements
//! of one size. Our own sets leave that to a machine pass. LLVM's patterns stop before any such pass,
//! so they are given the loads that they would see.

use std::ops::Range;

use super::kernel::ArgumentSlot;
use crate::codegen::Environment;
use crate::ir::{self, Uses};
use crate::patterns::contract::gcn::Query;

const MOST_BYTES: u32 = 64;

/// The bytes of the segment that each wide load reads. Other arguments are loaded alone.
pub fn wide_loads(
    env: &Environment,
    function: &ir::Function,
    slots: &[ArgumentSlot],
) -> Vec<Range<u32>> {
    if !env.set.is_upstream() {
        return Vec::new();
    }
    let (uses, layout) = (Uses::new(function), &env.module.layout);
    let mut runs: Vec<(u64, Range<u32>)> = Vec::new();
    for (position, (parameter, slot)) in function.params.iter().zip(slots).enumerate() {
        // A `noalias` pointer stays a parameter, or it would lose that promise.
        let stays = ["byref", "noalias"].into_iter().any(|name| parameter.attributes.has(name));
        let is_loaded = !stays && !parameter.ty.is_aggregate();
        if !is_loaded
            || slot.size > MOST_BYTES / 2
            || uses.of(&ir::Value::Param(position)).is_empty()
        {
            continue;
        }
        let element_bits = if slot.size < 4 { 32 } else { layout.bits(parameter.ty.scalar()) };
        let bytes = slot.offset & !3..(slot.offset + slot.size).next_multiple_of(4);
        match runs.last_mut() {
            Some((bits, run))
                if *bits == element_bits
                    && bytes.start <= run.end
                    && bytes.end - run.start <= MOST_BYTES =>
            {
                run.end = bytes.end
            }
            _ => runs.push((element_bits, bytes)),
        }
    }
    let mut loads = Vec::new();
    runs.into_iter().for_each(|(_, run)| split(env, run, &mut loads));
    loads
}

/// Into sizes that a scalar load has. Three words take a load of four if there is none of three.
fn split(env: &Environment, run: Range<u32>, loads: &mut Vec<Range<u32>>) {
    match (run.end - run.start) / 4 {
        3 if env.query(Query::getGeneration) < 12 => loads.push(run.start..run.end + 4),
        words if words <= 3 || words.is_power_of_two() => loads.push(run),
        words => {
            let middle = run.start + 4 * words.div_ceil(2).next_power_of_two();
            loads.push(run.start..middle);
            split(env, middle..run.end, loads);
        }
    }
}
