//! A function decoded for execution.
//!
//! Each value is a run of scalars in the frame, with vectors and aggregates flattened. What an
//! instruction computes is worked out once, into a closure.

use super::scalar::Scalar;
use crate::sim::atomic::Atomic;
use crate::sim::gcn::Pick;
use crate::sim::launch::{Launch, Shape};
use crate::sim::memory::ThreadId;
use crate::sim::ordering::Order;
use crate::sim::ptx::{Flag, Sources};
use crate::sim::stop::{Step, Stop};
use crate::source::Span;

/// The most operands that a [`Lanewise`] function takes.
pub(super) const MAX_OPERANDS: usize = 8;

/// One lane of the result, from that lane of each operand.
pub(super) type Lanewise = Box<dyn Fn(&[Scalar]) -> Step<Scalar> + Send + Sync>;
/// The whole result, from the scalars of all operands in a row.
pub(super) type Whole = Box<dyn Fn(&[Scalar]) -> Vec<Scalar> + Send + Sync>;
pub(super) type Query = Box<dyn Fn(&Launch, ThreadId) -> Scalar + Send + Sync>;
/// The result for one lane, given the lanes that are present and the operands of all.
pub(super) type Exchange = Box<dyn Fn(usize, u64, &[Sources]) -> Option<[u64; 2]> + Send + Sync>;

/// From which lane one reads, given the same as an [`Exchange`]. `None` is an undefined result.
pub(super) type Permutation = Box<dyn Fn(usize, u64, &[Sources]) -> Option<Pick> + Send + Sync>;

pub(super) fn lanewise(function: impl Fn(&[Scalar]) -> Scalar + Send + Sync + 'static) -> Lanewise {
    Box::new(move |inputs| Ok(function(inputs)))
}

/// Where a value is in the frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots {
    pub start: usize,
    pub count: usize,
}

impl Slots {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.start + self.count
    }

    pub fn part(self, skip: usize, count: usize) -> Self {
        Self { start: self.start + skip, count }
    }
}

pub(super) struct Edge {
    pub target: usize,
    /// The phis of the target: from, to.
    pub moves: Vec<(Slots, Slots)>,
}

/// How a pointer operand is used.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub address_space: u32,
    pub align: u64,
    /// For an atomic access.
    pub order: Option<Order>,
    /// Whether the IR promises that no thread changes what it points to.
    pub is_invariant: bool,
}

impl Pointer {
    pub fn new(address_space: u32, align: u64) -> Self {
        Self { address_space, align, order: None, is_invariant: matches!(address_space, 4 | 6) }
    }
}

pub(super) enum Action {
    Lanewise(Lanewise),
    Whole(Whole),
    Query(Query),
    /// Makes the result poison unless it points into the same object as the operand.
    KeepInBounds {
        address_space: u32,
    },
    Allocate {
        element_size: u64,
        address_space: u32,
    },
    Load(Shape, Pointer),
    /// Pointer, value.
    Store(Shape, Pointer),
    /// Pointer, operand, and the expected value of a compare-and-exchange.
    Atomic {
        operation: Atomic,
        shape: Shape,
        pointer: Pointer,
        is_used: bool,
    },
    /// Destination, source, length.
    Copy([Pointer; 2]),
    /// Destination, byte, length.
    Set(Pointer),
    /// The callee comes last among the operands.
    Call,
    Return,
    /// Takes the edge of the case that equals the operand, or else the first.
    Branch {
        cases: Vec<u128>,
        edges: Vec<Edge>,
    },
    /// Skips so many operations if the operand has this value.
    Skip {
        count: usize,
        when: bool,
    },
    Barrier(Option<Flag>),
    Fence(Order),
    /// Moves the operand with index `source` between lanes. `Pick::Nothing` keeps the first operand.
    Permute {
        pick: Permutation,
        source: usize,
    },
    /// `members` is the operand that names the lanes to wait for, where there is one.
    Exchange {
        exchange: Exchange,
        members: Option<usize>,
        result_bits: u32,
    },
    Stop(Stop),
}

pub(super) struct Operation {
    pub action: Action,
    pub inputs: Vec<Slots>,
    pub output: Slots,
    pub span: Span,
}

/// A value of the function that has a name, and its definition.
pub(super) struct Named {
    pub name: String,
    pub span: Span,
    pub slots: Slots,
    pub shape: Shape,
}

/// Blocks are laid out in reverse post-order, so only a loop's back edge jumps backwards.
#[derive(Default)]
pub(super) struct Code {
    pub operations: Vec<Operation>,
    /// The constants, and poison for everything else.
    pub frame: Vec<Scalar>,
    pub parameters: Vec<Slots>,
    /// For each parameter, the size and address space of what `byval` or `byref` passes.
    pub copied: Vec<Option<(u64, u32)>>,
    pub values: Vec<Named>,
    /// The stretches of operations that back edges span.
    pub loops: Vec<std::ops::RangeInclusive<usize>>,
}
