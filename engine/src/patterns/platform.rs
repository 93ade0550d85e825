//! What a pattern set holds beside its TableGen records.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::cpus::CpuTable;
use super::fragment::{Fragment, Host, Subject};
use super::legality::LegalityRules;
use super::upstream::Adapter;

/// A family of GPUs that share a back end.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Family {
    #[default]
    Nvptx,
    Gcn,
    R600,
}

impl Family {
    pub const ALL: [Family; 3] = [Family::Nvptx, Family::Gcn, Family::R600];

    /// The name of the family's bundled set.
    pub fn name(self) -> &'static str {
        match self {
            Family::Nvptx => "nvptx",
            Family::Gcn => "gcn",
            Family::R600 => "r600",
        }
    }

    pub fn default_triple(self) -> &'static str {
        match self {
            Family::Nvptx => "nvptx64",
            Family::Gcn => "amdgcn",
            Family::R600 => "r600",
        }
    }

    /// From a triple or a bare architecture, in any case.
    pub fn from_triple(triple: &str) -> Option<Family> {
        match triple.split('-').next()?.to_ascii_lowercase().as_str() {
            "nvptx" | "nvptx64" => Some(Family::Nvptx),
            "amdgcn" => Some(Family::Gcn),
            "r600" => Some(Family::R600),
            _ => None,
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().to_ascii_uppercase())
    }
}

/// The extra record fields that a target's Rust code reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeptFields {
    pub instructions: Vec<String>,
    pub register_classes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Platform {
    pub family: Family,
    pub description: String,
    /// The folder that the set's paths start with. What follows it is the same in every revision.
    pub folder: String,
    /// Whether the patterns are LLVM's own.
    pub is_upstream: bool,
    /// Named constants for code fragments.
    pub constants: BTreeMap<String, i64>,
    /// Answers for the queries that LLVM's own patterns make, in terms of this set's.
    pub upstream_queries: BTreeMap<String, Fragment>,
    /// How LLVM's own patterns are bound to this set, if they can be compiled with.
    pub adapter: Option<Adapter>,
    pub cpus: CpuTable,
    /// The subtarget and the C++ of LLVM's own patterns.
    pub checkout: Checkout,
    pub legality: LegalityRules,
}

impl Platform {
    /// An enumerator of the checkout that LLVM's own patterns come from.
    pub fn enumerator(&self, name: &str) -> Option<i64> {
        let name = name.strip_prefix("llvm::").unwrap_or(name);
        Some(self.checkout.constants.get(name)?.value)
    }

    /// `own` answers the set's own queries, which come first.
    pub fn answer(&self, name: &str, own: impl Fn(&str) -> Option<i64>) -> Option<i64> {
        struct Queries<F>(F);
        impl<F: Fn(&str) -> Option<i64>> Host for Queries<F> {
            fn query(&self, name: &str) -> Option<i64> {
                self.0(name)
            }
        }
        let stated = || {
            let code = self.upstream_queries.get(name)?;
            let value = code.evaluate(&Queries(&own), &Subject::default());
            value.and_then(|value| value.int()).ok().map(|int| int.value() as i64)
        };
        own(name).or_else(stated).or_else(|| self.enumerator(name))
    }
}
