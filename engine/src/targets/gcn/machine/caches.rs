//! The caches between a wave and memory on each line of chips, and how a program gets past them.

use super::isa::Isa;
use crate::dag::AccessFlags;
use crate::patterns::contract::gcn::{Query, Role};

// The bits of `cpol` before gfx12. gfx942 calls GLC `sc0`, SLC `nt` and SCC `sc1`.
const GLC: i64 = 1;
const SLC: i64 = 2;
const DLC: i64 = 4;
const SCC: i64 = 16;
// From gfx12 it holds a temporal hint, and above that a scope.
const NON_TEMPORAL_HINT: i64 = 1;
const LAST_USE_HINT: i64 = 3;
const SCOPE_SE: i64 = 1 << 3;
const SCOPE_DEV: i64 = 2 << 3;
const SCOPE_SYS: i64 = 3 << 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Wave,
    Workgroup,
    Cluster,
    Agent,
    System,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    /// An L1 for each compute unit, and one L2.
    Gfx8,
    /// The L2 may also hold stale copies of other agents' memory.
    Gfx90a,
    /// One agent has several L2s.
    Gfx942,
    /// An L0 for each compute unit, an L1 for each shader array, and one L2.
    Gfx10,
    Gfx11,
    /// An access names its scope, and the hardware knows which caches that passes.
    Gfx12,
    Gfx1250,
}

use Line::*;

pub struct Caches {
    line: Line,
    /// The widest scope whose waves all use the same first cache.
    shared_within: Scope,
    has_clusters: bool,
    /// Graphics drivers do not mark memory as volatile, so all of the L1 must go.
    is_for_graphics: bool,
}

impl Caches {
    pub fn of(isa: &Isa) -> Self {
        let env = isa.env;
        let line = match isa.generation {
            12.. if env.has(Query::hasGFX1250Insts) => Gfx1250,
            12.. => Gfx12,
            11 => Gfx11,
            10 => Gfx10,
            _ if env.has(Query::hasGFX940Insts) => Gfx942,
            _ if env.has(Query::hasGFX90AInsts) => Gfx90a,
            _ => Gfx8,
        };
        let spans_two_units =
            matches!(line, Gfx10 | Gfx11 | Gfx12) && !env.has(Query::isCuModeEnabled);
        Self {
            line,
            shared_within: if spans_two_units { Scope::Wave } else { Scope::Workgroup },
            has_clusters: line == Gfx1250,
            is_for_graphics: env.has(Query::isAmdPalOS) || env.has(Query::isMesa3DOS),
        }
    }

    /// Whether all waves of the scope see accesses of memory in the order of their issue.
    pub fn keeps_order_within(&self, scope: Scope) -> bool {
        scope <= Scope::Workgroup && self.line < Gfx10
    }

    /// The bits that name a scope, on the chips that have such.
    pub fn scope_policy(&self, scope: Scope) -> i64 {
        match (self.line, scope) {
            (Gfx942, Scope::Workgroup) => GLC,
            (Gfx942, Scope::Cluster | Scope::Agent) => SCC,
            (Gfx942, Scope::System) => GLC | SCC,
            _ if self.line < Gfx12 || scope <= self.shared_within => 0,
            (_, Scope::Workgroup) => SCOPE_SE,
            (_, Scope::Cluster) if self.has_clusters => SCOPE_SE,
            (_, Scope::System) => SCOPE_SYS,
            _ => SCOPE_DEV,
        }
    }

    /// The bits that take an atomic access out to `scope`.
    pub fn atomic_policy(&self, scope: Scope, loads: bool, stores: bool) -> i64 {
        match self.line {
            // On a read-modify-write, `sc0` asks for the old value instead.
            Gfx942 if loads && stores && scope == Scope::System => SCC,
            Gfx942 if loads && stores => 0,
            Gfx942 | Gfx12 | Gfx1250 => self.scope_policy(scope),
            // Stores go through to the L2 anyway.
            _ if stores || scope <= self.shared_within => 0,
            Gfx10 if scope > Scope::Workgroup => GLC | DLC,
            _ => GLC,
        }
    }

    /// The bits of a load or a store that is not atomic.
    pub fn plain_policy(&self, flags: AccessFlags, loads: bool, is_last_use: bool) -> i64 {
        let bypass = match flags.contains(AccessFlags::VOLATILE) {
            true => Some(self.atomic_policy(Scope::System, loads, !loads)),
            false => None,
        };
        let streaming = flags.contains(AccessFlags::NON_TEMPORAL).then_some(match self.line {
            Gfx12 | Gfx1250 => NON_TEMPORAL_HINT,
            Gfx942 => SLC,
            Gfx10 | Gfx11 if loads => SLC,
            _ => GLC | SLC,
        });
        match self.line {
            Gfx12 | Gfx1250 if is_last_use => bypass.unwrap_or(0) | LAST_USE_HINT,
            Gfx12 | Gfx1250 => bypass.unwrap_or(0) | streaming.unwrap_or(0),
            // There DLC keeps the data out of the last cache.
            Gfx11 => bypass.or(streaming).map_or(0, |bits| bits | DLC),
            _ => bypass.or(streaming).unwrap_or(0),
        }
    }

    /// Whether a plain store with this policy could pass earlier accesses on its way out.
    pub fn lets_overtake(&self, policy: i64) -> bool {
        self.line == Gfx12 && policy & SCOPE_SYS == SCOPE_SYS
    }

    pub fn write_backs(&self, scope: Scope) -> &'static [Role] {
        match (self.line, scope) {
            (Gfx90a, Scope::System) => &[Role::BUFFER_WBL2],
            (Gfx942, _) if scope > Scope::Workgroup => &[Role::BUFFER_WBL2],
            (Gfx12, Scope::System) | (Gfx1250, Scope::Agent | Scope::System) => &[Role::GLOBAL_WB],
            _ => &[],
        }
    }

    pub fn invalidations(&self, scope: Scope) -> &'static [Role] {
        match (self.line, scope) {
            _ if scope <= self.shared_within => &[],
            (Gfx12 | Gfx1250, _) => &[Role::GLOBAL_INV],
            (Gfx10 | Gfx11, Scope::Workgroup) => &[Role::BUFFER_GL0_INV],
            (Gfx10 | Gfx11, _) => &[Role::BUFFER_GL1_INV, Role::BUFFER_GL0_INV],
            (Gfx942, _) => &[Role::BUFFER_INV],
            (Gfx90a, Scope::System) => &[Role::BUFFER_INVL2, Role::BUFFER_WBINVL1_VOL],
            _ if self.is_for_graphics => &[Role::BUFFER_WBINVL1],
            _ => &[Role::BUFFER_WBINVL1_VOL],
        }
    }
}
