//! The rewrites and passes that are written in Rust: what they say of themselves, where their code
//! is, and switching them off.

use std::fmt;
use std::panic::Location;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::Job;
use crate::codegen::{RuleKind, rules_of};
use crate::dag::Rule;
use crate::patterns::cpus::unknown;
use crate::patterns::{Family, LoadError};
use crate::targets;

static SOURCES: [(&str, Dir); 2] = [
    ("codegen/", include_dir!("$CARGO_MANIFEST_DIR/src/codegen")),
    ("targets/", include_dir!("$CARGO_MANIFEST_DIR/src/targets")),
];

/// A line of the engine's own source, which is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodePlace(pub(super) &'static Location<'static>);

impl CodePlace {
    /// Below the engine's `src`.
    pub fn path(&self) -> String {
        let path = self.0.file().replace('\\', "/");
        path.rsplit("src/").next().unwrap_or_default().to_owned()
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.0.line() as usize
    }

    /// Of the whole file.
    pub fn text(&self) -> Option<&'static str> {
        let path = self.path();
        SOURCES.iter().find_map(|(top, dir)| dir.get_file(path.strip_prefix(top)?)?.contents_utf8())
    }
}

impl fmt::Display for CodePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path(), self.line())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleSummary {
    pub name: &'static str,
    /// Such as `combine` or `machine pass`.
    pub kind: &'static str,
    pub why: &'static str,
    /// As `(fadd (fmul x, y), z) -> (fma x, y, z)`. Several cases are joined by `; `.
    pub formula: &'static str,
    /// The function or pass that does the same job in LLVM, or `none`.
    pub llvm: &'static str,
    pub source: CodePlace,
    /// Whether [`Job::without`] takes it.
    pub is_optional: bool,
}

impl RuleSummary {
    pub(super) fn new(kind: RuleKind, rule: &Rule) -> Self {
        let Rule { name, why, formula, llvm, source, .. } = *rule;
        let is_optional = kind.may_omit(rule);
        Self { name, kind: kind.name(), why, formula, llvm, source: CodePlace(source), is_optional }
    }

    pub(super) fn of(family: Family, rule: &Rule) -> Self {
        let listed = catalog(family).iter().find(|it| it.name == rule.name && it.why == rule.why);
        Self {
            source: CodePlace(rule.source),
            ..listed.copied().unwrap_or(Self::new(RuleKind::Legalization, rule))
        }
    }
}

/// Every rule and pass of a family's back end, in the order of the pipeline.
pub fn rules(family: Family) -> Vec<RuleSummary> {
    catalog(family).to_vec()
}

fn catalog(family: Family) -> &'static [RuleSummary] {
    static ALL: LazyLock<[Vec<RuleSummary>; 3]> = LazyLock::new(|| {
        Family::ALL.map(|family| {
            let rules = rules_of(targets::for_family(family));
            rules.iter().map(|(kind, rule)| RuleSummary::new(*kind, rule)).collect()
        })
    });
    let mut lists = Family::ALL.iter().zip(&*ALL);
    lists.find(|(own, _)| **own == family).map_or(&[], |(_, list)| list)
}

impl Job {
    /// The same job with exactly these optional rules and passes switched off.
    pub fn without(&self, names: &[impl AsRef<str>]) -> Result<Job, LoadError> {
        let find = |name: &str| {
            let all = catalog(self.family());
            let mut named = all.iter().filter(|rule| rule.name == name).peekable();
            let Some(kind) = named.peek().map(|rule| rule.kind) else {
                let kind = format!("{} rule", self.family());
                return Err(unknown(&kind, name, all.iter().map(|rule| rule.name)));
            };
            named.find(|rule| rule.is_optional).map(|rule| rule.name).ok_or_else(|| {
                format!("the {kind} `{name}` cannot be switched off: correct code needs it")
            })
        };
        let names = names.iter().map(|name| name.as_ref().trim()).filter(|name| !name.is_empty());
        let mut job = self.clone();
        job.disabled = names.map(find).collect::<Result<_, _>>().map_err(LoadError::new)?;
        Ok(job)
    }

    pub fn disabled(&self) -> &[&'static str] {
        &self.disabled
    }
}
