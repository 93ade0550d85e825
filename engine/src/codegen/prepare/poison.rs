//! Whether the flags behind an earlier value can be relied on.
//!
//! `add nsw` gives poison when it wraps, which does no harm until the poison is used. So before a
//! later value is computed from an earlier one, the earlier one's promises must be known to hold,
//! or be taken back.

use rustc_hash::FxHashSet;

use super::effects::{Effect, effect};
use crate::codegen::Environment;
use crate::ir::{BinaryOp::*, CastOp, Flags, Function, Inst, InstId, Op, Value};

/// How many instructions behind one value are looked at.
const MAX_DOUBTFUL: usize = 16;
const MAX_SOURCES: usize = 64;

pub struct Promises {
    /// If one of these were poison, an access later in its block would be undefined.
    kept: FxHashSet<InstId>,
}

/// The operations that a sum looks through. Each is poison if an operand is.
pub fn is_transparent(inst: &Inst) -> bool {
    match inst.op {
        Op::Binary(Or) => inst.flags.contains(Flags::DISJOINT),
        Op::Binary(Add | Sub | Mul | Shl | Xor) | Op::GetElementPtr(_) => true,
        Op::Cast(op) => matches!(op, CastOp::SExt | CastOp::ZExt | CastOp::Trunc),
        _ => false,
    }
}

/// The instructions behind `value`, as far as `follows` says. `None` if there are more than `most`.
fn behind(
    function: &Function,
    value: &Value,
    most: usize,
    follows: impl Fn(InstId) -> bool,
) -> Option<Vec<InstId>> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(value.as_inst()));
    while let Some(id) = pending.pop() {
        if is_transparent(&function[id]) && follows(id) && !found.contains(&id) {
            if found.len() == most {
                return None;
            }
            found.push(id);
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    Some(found)
}

/// Instructions whose poison would make `value` poison too.
pub fn sources(function: &Function, value: &Value) -> Vec<InstId> {
    behind(function, value, MAX_SOURCES, |_| true).unwrap_or_default()
}

pub fn take_back(function: &mut Function, doubtful: &[InstId]) {
    doubtful.iter().for_each(|&id| function[id].flags = Flags::empty());
}

impl Promises {
    pub fn new(function: &Function, env: &Environment) -> Self {
        let mut kept = FxHashSet::default();
        for &block in &function.layout {
            let mut needed = FxHashSet::default();
            for &id in function[block].insts.iter().rev() {
                let inst = &function[id];
                if needed.contains(&id) && is_transparent(inst) {
                    kept.insert(id);
                    needed.extend(inst.operands.iter().filter_map(Value::as_inst));
                }
                // What follows a call need never run.
                if inst.call().is_some() && effect(inst, env) == Effect::Writes {
                    needed.clear();
                }
                needed.extend(inst.pointer().and_then(Value::as_inst));
            }
        }
        Self { kept }
    }

    /// The instructions behind `value` whose flags may be broken without harm. `None` if those
    /// cannot be taken back: without `disjoint`, an `or` is no longer a sum.
    pub fn doubtful(&self, function: &Function, value: &Value) -> Option<Vec<InstId>> {
        let all = behind(function, value, MAX_DOUBTFUL, |id| !self.kept.contains(&id))?;
        all.iter().all(|&id| function[id].op != Op::Binary(Or)).then_some(all)
    }
}
