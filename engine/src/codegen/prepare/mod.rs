//! The passes that run on IR before it becomes a DAG. Each target lists the ones it wants.
//!
//! Every pass takes and leaves a function that [`ir::verify`] accepts. [`REMOVE_UNREACHABLE`] must
//! come first, since the others take it that a definition comes before its uses in reverse
//! post-order. Passes leave what they made useless to [`REMOVE_DEAD_CODE`].

mod address;
mod address_spaces;
mod alias;
mod allocas;
mod atomics;
mod cleanup;
mod division;
mod effects;
mod evolution;
mod exits;
mod flatten;
mod inline;
mod intrinsics;
mod irreducible;
mod locality;
mod loops;
mod motion;
mod nesting;
mod offsets;

mod poison;
mod refusals;
mod remainder;
mod signs;
mod simplify;
mod sink;
mod ssa;
mod straight_line;
mod structurize;
mod switches;
mod transfers;
mod unchanged;
mod uniformity;
mod variadics;
mod vector_phis;
mod vectorize;
mod wide;

use super::Environment;
use crate::dag::Rule;
use crate::ir;
use crate::source::Diagnostic;

pub use address::{Location, underlying_object};
pub use address_spaces::INFER_ADDRESS_SPACES;
pub use allocas::PROMOTE_ALLOCAS;
pub use atomics::{AtomicLowering, EXPAND_ATOMICS};
pub use cleanup::{MERGE_BLOCKS, REMOVE_DEAD_CODE, REMOVE_UNREACHABLE};
pub use division::{BYPASS_SLOW_DIVISION, EXPAND_WIDE_DIVISION};
pub use exits::MERGE_LOOP_EXITS;
pub use flatten::FLATTEN_CONDITIONS;
pub use inline::{INLINE_ALL, INLINE_ALWAYS};
pub use intrinsics::EXPAND_INTRINSICS;
pub use locality::{ORDER_COMPARES, PLACE_EXTENSIONS, SINK_COMPARES};
pub use loops::{ADD_PREHEADERS, HOIST_INVARIANTS, REDUCE_LOOP_STRENGTH};
pub use motion::{SINK, SPECULATE};
pub use offsets::SPLIT_OFFSETS;
pub use refusals::check_supported;
pub use remainder::EXPAND_FLOAT_REMAINDER;
pub use signs::SINK_SIGNS;
pub use simplify::SIMPLIFY;
pub use sink::SINK_ADDRESSES;
pub use straight_line::{REASSOCIATE, REDUCE_STRAIGHT_LINE};
pub use structurize::{JOINS_EARLIER, SETTLED_SENSE, STRUCTURIZE, STRUCTURIZE_ALL};
pub use switches::{LOWER_SWITCHES, LOWER_SWITCHES_TO_TREES};
pub use transfers::EXPAND_MEMORY_INTRINSICS;
pub use unchanged::{LoadQuestion, MARK_UNCHANGED_MEMORY, require_read_only, require_unwritten};
pub use uniformity::Uniformity;
pub use variadics::{EXPAND_VARIADICS, VARIADIC_BUFFER};
pub use vector_phis::SPLIT_VECTOR_PHIS;
pub use vectorize::{VECTORIZE_MEMORY, VECTORIZE_MEMORY_OVER_GAPS};
pub use wide::EXPAND_WIDE_ARITHMETIC;

/// The address spaces on whose numbers all GPU targets agree.
mod space {
    /// Its pointers can point into any of the others.
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
}

pub struct Pass {
    pub rule: Rule,
    /// Says whether it changed the function.
    pub run: fn(&mut ir::Function, &Environment<'_>) -> Result<bool, Diagnostic>,
}
