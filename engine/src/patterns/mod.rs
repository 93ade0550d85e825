//! Pattern sets: records to typed patterns, instructions and legality.

pub(crate) mod checkout;
pub(crate) mod contract;
pub(crate) mod cpus;
pub(crate) mod fragment;
pub(crate) mod ledger;
pub(crate) mod legality;
mod load;
mod manifest;
pub(crate) mod platform;
mod respell;
mod ron_file;
pub(crate) mod subtarget;
pub(crate) mod upstream;
mod workspace;

mod compile;
mod model;
mod show;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use compile::TYPE_CONTRADICTION;
#[cfg(feature = "fuzzing")]
pub use fragment::fuzzing::run_fragment;
pub use load::{
    LoadError, LoadOptions, describe, load, load_upstream, load_upstream_with, upstream_family,
};
pub use manifest::join_path;
pub use model::PatternSet;
pub(crate) use model::*;
pub use platform::Family;
pub use show::ListedPattern;
pub use workspace::Workspace;
