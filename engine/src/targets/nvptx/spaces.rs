//! PTX's kinds of memory, and the sets of threads that an atomic access speaks to.

pub const GENERIC: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const SHARED: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const LOCAL: u32 = 5;
pub const SHARED_CLUSTER: u32 = 7;
pub const PARAMETER: u32 = 101;

/// In the order of the `Space` operand in memory.td.
const SPACES: [(u32, &str); 7] = [
    (GENERIC, ""),
    (GLOBAL, ".global"),
    (SHARED, ".shared"),
    (CONSTANT, ".const"),
    (LOCAL, ".local"),
    (SHARED_CLUSTER, ".shared::cluster"),
    (PARAMETER, ".param"),
];

/// The value of a `Space` operand.
pub fn operand(space: u32) -> Option<usize> {
    SPACES.iter().position(|&(number, _)| number == space)
}

/// As in declarations: `.shared`.
pub fn directive(space: u32) -> Option<&'static str> {
    operand(space).map(|index| SPACES[index].1)
}

/// Whether another thread can see what is written there.
pub fn is_visible_to_others(space: u32) -> bool {
    matches!(space, GENERIC | GLOBAL | SHARED | SHARED_CLUSTER)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Thread,
    System,
    Block,
    Cluster,
    Device,
}

impl Scope {
    /// From the name in `syncscope("…")`.
    pub fn from_name(name: &str) -> Option<Scope> {
        Some(match name {
            "singlethread" => Scope::Thread,
            "" => Scope::System,
            "block" => Scope::Block,
            "cluster" => Scope::Cluster,
            "device" => Scope::Device,
            _ => return None,
        })
    }

    /// The number that a fence's operand and `getSyncScopeID()` give.
    pub fn id(self) -> u8 {
        self as u8
    }

    /// The value of a `Scope` operand. PTX has none narrower than a block.
    pub fn operand(self) -> usize {
        match self {
            Scope::Thread | Scope::Block => 1,
            Scope::Cluster => 2,
            Scope::Device => 3,
            Scope::System => 4,
        }
    }
}
