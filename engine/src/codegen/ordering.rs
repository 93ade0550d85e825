//! The rule that keeps memory accesses in order, for every pass.
//!
//! Threads hand data over through a *release* in one and an *acquire* in another. So:
//!
//! 1. No access moves across an acquire or a release, or merges with one on the other side. LLVM's
//!    model would let some move inwards; none does here. Calls and other code with unknown effects
//!    may hold either, and count as both.
//! 2. What follows an acquire may read what another thread wrote, so it is never taken for
//!    unchanged memory. The scalar and read-only caches, which no acquire invalidates, need that.
//!
//! Memory that never changes is exempt, since no thread can hand anything over in it.
//!
//! IR passes ask [`ir::Inst::orders_memory`], mostly through `prepare::effects`, and
//! [`ir::Inst::acquires`]. In the DAG, all earlier and later accesses are tied to the chain of each
//! atomic and fence, which no combine looks through. Machine passes ask
//! [`MachineInst::orders_memory`], and the verifier holds each of them to it.

use super::machine::MachineInst;
use crate::ir::{self, Op, Ordering};
use crate::patterns::{InstructionFlags, PatternSet};

fn orders(ordering: Ordering) -> bool {
    ordering > Ordering::Monotonic
}

impl ir::Inst {
    /// Whether this is an acquire or a release.
    pub fn orders_memory(&self) -> bool {
        self.ordering().is_some_and(orders)
    }

    /// Whether what other threads wrote may become visible here.
    pub fn acquires(&self) -> bool {
        let scope = match &self.op {
            Op::Store(_) => return false,
            Op::Fence { scope, .. } => scope.as_deref(),
            op => op.access().and_then(|access| access.scope.as_deref()),
        };
        let is_alone = scope.is_some_and(|scope| scope.starts_with("singlethread"));
        self.orders_memory() && self.ordering() != Some(Ordering::Release) && !is_alone
    }

    fn ordering(&self) -> Option<Ordering> {
        match &self.op {
            Op::Fence { ordering, .. } => Some(*ordering),
            Op::CmpXchg { access, failure, .. } => Some(access.ordering?.with(*failure)),
            op => op.access()?.ordering,
        }
    }
}

impl MachineInst {
    /// Whether this is, or may hold, an acquire or a release.
    pub fn orders_memory(&self, set: &PatternSet) -> bool {
        let atomic = self.memory.as_ref().and_then(|access| access.atomic.as_ref());
        atomic.is_some_and(|atomic| orders(atomic.ordering))
            || self.has(set, InstructionFlags::SIDE_EFFECTS | InstructionFlags::CALL)
    }
}
