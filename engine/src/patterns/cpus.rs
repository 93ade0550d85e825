//! The CPUs and features of a family, as its CPU file lists them.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::fragment::Fragment;
use super::ron_file::RonFile;
use crate::source::{Diagnostic, nearest_names};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CpuFile<'a> {
    #[serde(rename = "version")]
    _version: u32,
    default_cpu: String,
    #[serde(default)]
    features: Vec<FeatureEntry>,
    #[serde(default)]
    versions: Vec<VersionSeries>,
    #[serde(borrow)]
    cpus: Vec<&'a RawValue>,
    #[serde(default)]
    derived: IndexMap<String, String>,
    #[serde(default)]
    ignored: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FeatureEntry {
    name: String,
    query: Option<String>,
    implies: String,
    group: Option<String>,
    optional: bool,
    when: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CpuEntry {
    name: String,
    aliases: String,
    like: Option<String>,
    features: String,
    values: BTreeMap<String, i64>,
    minimum: BTreeMap<String, i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Feature {
    pub name: String,
    /// The query that is 1 when the feature is on.
    pub query: String,
    pub implies: Vec<String>,
    /// Turning one feature of a group on turns the others off.
    pub group: Option<String>,
    /// Whether it is the user's choice, and not a fact of the hardware.
    pub optional: bool,
    /// Where it may be turned on.
    pub when: Fragment,
}

/// Features such as `ptx70` that give a query their number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VersionSeries {
    pub prefix: String,
    pub query: String,
    pub numbers: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub name: String,
    pub aliases: Vec<String>,
    pub features: BTreeSet<String>,
    pub values: BTreeMap<String, i64>,
    /// The lowest number of a version series, where it is below the default in `values`.
    pub minimum: BTreeMap<String, i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CpuTable {
    pub default_cpu: String,
    /// Oldest first.
    pub cpus: Vec<Cpu>,
    pub features: Vec<Feature>,
    pub versions: Vec<VersionSeries>,
    /// Queries computed from those before them.
    pub derived: Vec<(String, Fragment)>,
    /// Likewise, for the queries that a set of an earlier version may lack.
    pub supplied: Vec<(String, Fragment)>,
    /// Features that producers write and that make no difference here.
    pub ignored: Vec<String>,
}

impl CpuTable {
    pub(super) fn parse(file: &RonFile) -> Result<CpuTable, Diagnostic> {
        let parsed: CpuFile = file.parse()?;
        let derived = parsed.derived.into_iter();
        let mut table = CpuTable {
            default_cpu: parsed.default_cpu,
            cpus: Vec::new(),
            features: parsed.features.into_iter().map(Feature::from).collect(),
            versions: parsed.versions,
            derived: derived.map(|(name, code)| (name, Fragment::parse(&code, None))).collect(),
            supplied: Vec::new(),
            ignored: words(&parsed.ignored),
        };
        for implied in table.features.iter().flat_map(|feature| &feature.implies) {
            table.declared_feature(implied).map_err(|message| file.error(implied, message))?;
        }
        for raw in parsed.cpus {
            let (entry, span) = file.entry(raw)?;
            let cpu = table.build_cpu(entry).map_err(|message| Diagnostic::error(span, message))?;
            table.cpus.push(cpu);
        }
        table.cpu(&table.default_cpu).map_err(|message| file.error("default_cpu", message))?;
        Ok(table)
    }

    fn build_cpu(&self, entry: CpuEntry) -> Result<Cpu, String> {
        let (mut features, mut values) = match &entry.like {
            Some(like) => self.cpu(like).map(|cpu| (cpu.features.clone(), cpu.values.clone()))?,
            None => Default::default(),
        };
        for flag in entry.features.split_whitespace() {
            let (name, on) = split_flag(flag);
            self.switch(&mut features, self.declared_feature(name)?, on);
        }
        values.extend(entry.values);
        let aliases = words(&entry.aliases);
        Ok(Cpu { name: entry.name, aliases, features, values, minimum: entry.minimum })
    }

    /// By name or alias, in any case. The error gives the nearest names.
    pub fn cpu(&self, name: &str) -> Result<&Cpu, String> {
        let found = self.cpus.iter().find(|cpu| cpu.names().any(|n| n.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| unknown("CPU", name, self.cpus.iter().flat_map(Cpu::names)))
    }

    pub(super) fn feature(&self, name: &str) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.name.eq_ignore_ascii_case(name))
    }

    fn declared_feature(&self, name: &str) -> Result<&Feature, String> {
        let names = self.features.iter().map(|feature| feature.name.as_str());
        self.feature(name).ok_or_else(|| unknown("feature", name, names))
    }

    /// The series and number that a feature such as `ptx70` names.
    pub(super) fn version(&self, name: &str) -> Option<(&VersionSeries, i64)> {
        self.versions.iter().find_map(|series| {
            let number = name.strip_prefix(&series.prefix)?.parse().ok()?;
            series.numbers.contains(&number).then_some((series, number))
        })
    }

    /// Whether two features are settings of one thing.
    pub(super) fn are_rivals(&self, one: &str, other: &str) -> bool {
        let setting = |name| match self.version(name) {
            Some((series, _)) => Some(&series.prefix),
            None => {
                self.feature(name).map(|feature| feature.group.as_ref().unwrap_or(&feature.name))
            }
        };
        setting(one) == setting(other)
    }

    /// Accepts `+name`, `-name` and `name`. clang also writes the CPU as a feature.
    pub fn check_feature(&self, flag: &str) -> Result<(), String> {
        let name = split_flag(flag).0.to_ascii_lowercase();
        let is_inert = || self.ignored.contains(&name) || self.cpu(&name).is_ok();
        if self.feature(&name).is_some() || self.version(&name).is_some() || is_inert() {
            return Ok(());
        }
        let versions: Vec<String> = self.versions.iter().flat_map(VersionSeries::names).collect();
        let names = self.features.iter().map(|feature| &feature.name);
        Err(unknown("feature", &name, names.chain(&versions).map(String::as_str)))
    }

    /// The features that a user may choose, versions first and lowest first.
    pub fn optional_features(&self) -> Vec<String> {
        let optional = self.features.iter().filter(|feature| feature.optional);
        let versions = self.versions.iter().flat_map(VersionSeries::names);
        versions.chain(optional.map(|feature| feature.name.clone())).collect()
    }

    /// Turns a feature on with all that it implies, or off with all that imply it, as LLVM does.
    pub(super) fn switch(&self, enabled: &mut BTreeSet<String>, feature: &Feature, on: bool) {
        let changed =
            if on { enabled.insert(feature.name.clone()) } else { enabled.remove(&feature.name) };
        if !changed {
            return;
        }
        for other in self.features.iter().filter(|other| other.name != feature.name) {
            if on && feature.group.is_some() && other.group == feature.group {
                enabled.remove(&other.name);
            } else if on && feature.implies.contains(&other.name)
                || !on && other.implies.contains(&feature.name)
            {
                self.switch(enabled, other, on);
            }
        }
    }
}

impl Cpu {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }
}

impl VersionSeries {
    fn names(&self) -> impl Iterator<Item = String> {
        self.numbers.iter().map(|number| format!("{}{number}", self.prefix))
    }
}

impl From<FeatureEntry> for Feature {
    fn from(entry: FeatureEntry) -> Feature {
        let capitalized = entry.name.split(['-', '_']).flat_map(|word| {
            word.chars().enumerate().map(|(i, c)| if i == 0 { c.to_ascii_uppercase() } else { c })
        });
        Feature {
            query: entry.query.unwrap_or_else(|| "has".chars().chain(capitalized).collect()),
            name: entry.name,
            implies: words(&entry.implies),
            group: entry.group,
            optional: entry.optional,
            when: Fragment::parse(&entry.when, None),
        }
    }
}

/// The name in `+name`, `-name` or `name`, and whether it is turned on.
pub(crate) fn split_flag(flag: &str) -> (&str, bool) {
    match flag.strip_prefix('-') {
        Some(name) => (name, false),
        None => (flag.strip_prefix('+').unwrap_or(flag), true),
    }
}

/// "unknown CPU `sm80`; did you mean `sm_80`?"
pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    match nearest_names(name, known).as_slice() {
        [] => format!("unknown {kind} `{name}`"),
        nearest => format!("unknown {kind} `{name}`; did you mean `{}`?", nearest.join("`, `")),
    }
}

fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

impl super::PatternSet {
    /// Oldest first.
    pub fn cpu_names(&self) -> impl Iterator<Item = &str> {
        self.platform.cpus.cpus.iter().map(|cpu| cpu.name.as_str())
    }

    pub fn cpu_aliases(&self, cpu: &str) -> &[String] {
        self.platform.cpus.cpu(cpu).map_or(&[], |cpu| &cpu.aliases)
    }

    pub fn default_cpu(&self) -> &str {
        &self.platform.cpus.default_cpu
    }

    /// The features that are the user's choice, without a sign.
    pub fn optional_features(&self) -> Vec<String> {
        self.platform.cpus.optional_features()
    }
}
