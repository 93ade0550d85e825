//! Computing a value from a similar one that is at hand.
//!
//! Both passes walk down the dominator tree, so what they have seen and what dominates the present
//! block is at hand. They compare values by their [`super::evolution::Sum`], however those were
//! computed.

mod reassociate;
mod strength;

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub use self::reassociate::REASSOCIATE;
pub use self::strength::REDUCE_STRAIGHT_LINE;
use crate::codegen::Environment;
use crate::ir::{Builder, Cfg, Dominators, Function, Inst, InstId, Op, Value};

/// How many earlier values with one key are asked whether they dominate.
const MAX_CANDIDATES: usize = 32;

/// Instructions by a key, each with a note.
struct AtHand<'a, K, T> {
    dominators: &'a Dominators,
    seen: FxHashMap<K, SmallVec<[(InstId, T); 1]>>,
}

impl<'a, K: Hash + Eq, T: Copy> AtHand<'a, K, T> {
    fn new(function: &Function, dominators: &'a Dominators) -> Self {
        let seen = FxHashMap::with_capacity_and_hasher(function.inst_capacity(), FxBuildHasher);
        Self { dominators, seen }
    }

    /// Those that are computed on every way to `user`, the latest first.
    fn find(&self, function: &Function, key: &K, user: InstId) -> Vec<(InstId, T)> {
        let latest = self.seen.get(key).into_iter().flatten().rev().take(MAX_CANDIDATES).copied();
        let comes_before = |&(id, _): &(InstId, T)| {
            id != user && self.dominators.dominates(function[id].block, function[user].block)
        };
        latest.filter(comes_before).collect()
    }

    fn add(&mut self, key: K, id: InstId, note: T) {
        self.seen.entry(key).or_default().push((id, note));
    }
}

/// [`Function::rewrite`], with each block after those that dominate it.
fn rewrite_downwards(
    function: &mut Function,
    cfg: &Cfg,
    visit: impl FnMut(&mut Builder, InstId) -> Option<Value>,
) -> bool {
    let layout = std::mem::replace(&mut function.layout, cfg.reverse_post_order().to_vec());
    let changed = function.rewrite(visit);
    function.layout = layout;
    changed
}

/// Each index of a `getelementptr` that is no constant, with the bytes that it counts.
fn variable_indices<'a>(env: &Environment, inst: &'a Inst) -> Vec<(&'a Value, i64)> {
    let Op::GetElementPtr(source) = &inst.op else { return Vec::new() };
    let indices = &inst.operands[1..];
    let steps = env.module.layout.gep_steps(source, indices.iter().map(Value::as_u64));
    let sized = indices.iter().zip(steps).map(|(index, (_, stride))| (index, stride as i64));
    sized.filter(|(index, _)| index.as_constant().is_none()).collect()
}
