//! The target-independent pipeline from IR to machine code. `pipeline.rs` shows it on one screen.
//!
//! Nothing here names a target: what differs is behind [`Target`] or in the pattern set.

mod advice;
pub mod build;
mod catalog;
pub mod combine;
mod context;
mod describe;
mod emit;
pub mod guard;
pub mod initializer;
pub mod legalize;
mod listing;
pub mod machine;
mod needs;
mod ordering;
mod parts;
mod pipeline;
pub mod prepare;
mod resources;
mod rewrite;
mod schedule;
pub mod select;
mod target;
mod trace;
mod verify;

pub use catalog::{RuleKind, rewrites_of, rules_of};
pub use context::{Context, Environment, FunctionContext, Survey, TargetState};
pub use describe::{describe_node, node_detail, node_title};
pub use guard::{Term, first_of};
pub(crate) use guard::{clause, fact, refuse, require};
pub use listing::Listing;
pub use needs::{Lack, unless_lacking};
pub use pipeline::{Compiler, Recording};
pub use resources::{Limit, Resources};
pub use rewrite::{Rewrite, RuleGroups};
pub use target::{Arguments, CallResult, CallSite, Target};
pub use trace::{BlockTrace, Compiled, Failure, FunctionTrace};
