//! The target-independent pipeline from IR to machine code. `pipeline.rs` shows it on one screen.
//!
//! Nothing here names a target: what differs is behind [`Target`] or in the pattern set.

pub mod build;
mod catalog;
pub mod combine;
mod context;
mod describe;
mod emit;
pub mod initializer;
pub mod legalize;
mod listing;
pub mod machine;
mod parts;
mod pipeline;
pub mod prepare;
mod rewrite;
mod schedule;
pub mod select;
mod target;
mod trace;

pub use catalog::{RuleKind, rules_of};
pub use context::{Context, Environment, FunctionContext, TargetState};
pub use describe::{describe_node, node_detail, node_title};
pub use listing::Listing;
pub use pipeline::{Compiler, Recording};
pub use rewrite::{Rewrite, RuleGroups};
pub use target::{Arguments, CallResult, CallSite, Target};
pub use trace::{BlockTrace, Compiled, Failure, FunctionTrace, Stage};
