//! One triple, CPU and choice of features, and the answers that predicates get from it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::contract::{self, QueryTerm};
use super::cpus::{Cpu, CpuTable, split_flag};
use super::fragment::{Host, Subject};
use super::platform::{Family, Platform};
use super::upstream::Answerer;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Subtarget {
    pub family: Family,
    /// In lower case.
    pub triple: String,
    /// The CPU's own name, even if an alias chose it.
    pub cpu: String,
    /// The features that were asked for and that mean something here, each with its sign.
    pub flags: Vec<String>,
    enabled: BTreeSet<String>,
    answers: FxHashMap<String, i64>,
    /// Those of them that the back end asks for, by its `Query`.
    for_back_end: Vec<Option<i64>>,
}

impl Subtarget {
    /// The error is a message for the user. Later `flags` override earlier ones, except that the
    /// highest number of a version series wins, as in LLVM.
    pub fn new(
        platform: &Platform,
        triple: &str,
        cpu: &str,
        flags: &[impl AsRef<str>],
    ) -> Result<Subtarget, String> {
        let table = &platform.cpus;
        let cpu = table.cpu(cpu)?;
        let mut subtarget = Subtarget {
            family: platform.family,
            triple: triple.to_ascii_lowercase(),
            cpu: cpu.name.clone(),
            flags: Vec::new(),
            enabled: cpu.features.clone(),
            answers: platform.constants.clone().into_iter().collect(),
            for_back_end: Vec::new(),
        };
        let versions = subtarget.apply_flags(table, cpu, flags)?;
        subtarget.answer_queries(table, cpu, versions)?;
        let answerer = platform.adapter.as_ref().map(|adapter| adapter.subtarget);
        if let Some(answerer) = answerer.filter(|_| platform.is_upstream) {
            match platform.checkout.processors.configure(triple, &cpu.name, &subtarget.flags) {
                Ok(theirs) => {
                    let is_theirs = |name: &str| {
                        answerer == Answerer::Checkout
                            || !platform.upstream_queries.contains_key(name)
                    };
                    let members = theirs.members().filter(|(name, _)| is_theirs(name));
                    subtarget.answers.extend(members.map(|(name, value)| (name.to_owned(), value)));
                }
                Err(why) if answerer == Answerer::Checkout => {
                    return Err(format!("in the checkout: {why}"));
                }
                Err(_) => {}
            }
        }
        let asked = contract::queries(platform.family).iter();
        subtarget.for_back_end = asked.map(|name| subtarget.query(name)).collect();
        for feature in table.features.iter().filter(|feature| subtarget.has_feature(&feature.name))
        {
            match feature.when.test(&subtarget, &Subject::default()) {
                Ok(true) => {}
                Ok(false) => return Err(format!("{} cannot have +{}", cpu.name, feature.name)),
                Err(why) => {
                    return Err(format!("the `when` of `{}` cannot run: {why}", feature.name));
                }
            }
        }
        Ok(subtarget)
    }

    /// The CPU with no flags, on the family's default triple.
    pub fn plain(platform: &Platform, cpu: &str) -> Result<Subtarget, String> {
        Self::new(platform, platform.family.default_triple(), cpu, &[] as &[&str])
    }

    /// One that knows only `answers`, as a review of LLVM's own predicates needs.
    pub fn with_answers(
        family: Family,
        triple: &str,
        cpu: &str,
        flags: &[String],
        answers: impl Iterator<Item = (String, i64)>,
    ) -> Subtarget {
        let (triple, cpu, flags) = (triple.to_owned(), cpu.to_owned(), flags.to_vec());
        Subtarget { family, triple, cpu, flags, answers: answers.collect(), ..Subtarget::default() }
    }

    /// Each CPU without flags, oldest first.
    pub fn levels(platform: &Platform) -> impl Iterator<Item = Subtarget> {
        platform.cpus.cpus.iter().filter_map(|cpu| Self::plain(platform, &cpu.name).ok())
    }

    /// This subtarget with one more flag, for each optional feature that it can turn on or off.
    pub fn variations(&self, platform: &Platform) -> impl Iterator<Item = Subtarget> {
        platform.cpus.optional_features().into_iter().filter_map(|name| {
            let is_on = self.has_feature(&name);
            if is_on && platform.cpus.feature(&name)?.group.is_some() {
                return None;
            }
            // The new flag stands in for an earlier one of its series or group.
            let mut flags = self.flags.clone();
            flags.retain(|flag| !platform.cpus.are_rivals(split_flag(flag).0, &name));
            flags.push(format!("{}{name}", if is_on { '-' } else { '+' }));
            let varied = Self::new(platform, &self.triple, &self.cpu, &flags).ok()?;
            (varied.answers != self.answers).then_some(varied)
        })
    }

    /// A query without its parentheses, such as `getSmVersion`, or a constant of the manifest.
    pub fn query(&self, name: &str) -> Option<i64> {
        self.answers.get(name).copied()
    }

    pub fn answer(&self, query: impl QueryTerm) -> Option<i64> {
        *self.for_back_end.get(query.index())?
    }

    /// By the feature's name, such as `wavefrontsize32`.
    pub fn has_feature(&self, name: &str) -> bool {
        self.enabled.contains(name)
    }

    /// The queries that the two answer differently, in order of name.
    pub fn differences(&self, other: &Subtarget) -> Vec<&str> {
        let differing =
            self.answers.iter().filter(|&(name, &answer)| other.query(name) != Some(answer));
        let mut names: Vec<&str> = differing.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// Returns the number chosen for each version series, by its query.
    fn apply_flags(
        &mut self,
        table: &CpuTable,
        cpu: &Cpu,
        flags: &[impl AsRef<str>],
    ) -> Result<BTreeMap<String, i64>, String> {
        let mut versions = BTreeMap::new();
        for flag in flags {
            let flag = flag.as_ref().to_ascii_lowercase();
            table.check_feature(&flag)?;
            let (name, on) = split_flag(&flag);
            if let Some(feature) = table.feature(name) {
                // clang lists all that the CPU has anyway, which must not follow to another CPU.
                if !feature.optional && self.has_feature(&feature.name) == on {
                    continue;
                }
                table.switch(&mut self.enabled, feature, on);
            } else if let Some((series, number)) = table.version(name).filter(|_| on) {
                let chosen = versions.entry(series.query.clone()).or_insert(number);
                *chosen = number.max(*chosen);
            } else {
                continue;
            }
            let signed = format!("{}{name}", if on { '+' } else { '-' });
            self.flags.retain(|earlier| *earlier != signed);
            self.flags.push(signed);
        }
        for series in &table.versions {
            let least = cpu.minimum.get(&series.query).or(cpu.values.get(&series.query));
            if let (Some(chosen), Some(least)) = (versions.get(&series.query), least)
                && chosen < least
            {
                let (cpu, prefix) = (&cpu.name, &series.prefix);
                return Err(format!(
                    "{cpu} needs +{prefix}{least} or later, not +{prefix}{chosen}"
                ));
            }
        }
        self.refill_groups(table, cpu);
        Ok(versions)
    }

    /// `-wavefrontsize32` leaves its group empty, and so means the other member.
    fn refill_groups(&mut self, table: &CpuTable, cpu: &Cpu) {
        let grouped = table.features.iter().filter(|feature| feature.group.is_some());
        for usual in grouped.clone().filter(|feature| cpu.features.contains(&feature.name)) {
            let mut members = grouped.clone().filter(|other| other.group == usual.group);
            if !members.clone().any(|member| self.has_feature(&member.name))
                && let Some(other) = members.find(|member| member.name != usual.name)
            {
                table.switch(&mut self.enabled, other, true);
            }
        }
    }

    fn answer_queries(
        &mut self,
        table: &CpuTable,
        cpu: &Cpu,
        versions: BTreeMap<String, i64>,
    ) -> Result<(), String> {
        let mut parts = self.triple.split('-');
        let is_64_bit = matches!(parts.next(), Some("nvptx64" | "amdgcn"));
        self.answers.insert("is64Bit".into(), is_64_bit.into());
        for (query, os) in
            [("isAmdHsaOS", "amdhsa"), ("isAmdPalOS", "amdpal"), ("isMesa3DOS", "mesa3d")]
        {
            self.answers.insert(query.into(), parts.clone().any(|part| part == os).into());
        }
        for query in table.cpus.iter().flat_map(|cpu| cpu.values.keys()) {
            if !self.answers.contains_key(query) {
                self.answers.insert(query.clone(), 0);
            }
        }
        for feature in &table.features {
            let is_on = self.has_feature(&feature.name);
            *self.answers.entry(feature.query.clone()).or_default() |= i64::from(is_on);
        }
        self.answers.extend(cpu.values.clone().into_iter().chain(versions));
        for (name, code) in &table.derived {
            let answer = code.evaluate(self, &Subject::default()).and_then(|value| value.int());
            let answer = answer.map_err(|why| format!("the query `{name}` cannot run: {why}"))?;
            self.answers.insert(name.clone(), answer.value() as i64);
        }
        for (name, code) in &table.supplied {
            if let Ok(answer) = code.evaluate(self, &Subject::default()).and_then(|it| it.int()) {
                self.answers.entry(name.clone()).or_insert(answer.value() as i64);
            }
        }
        Ok(())
    }
}

impl Host for Subtarget {
    fn query(&self, name: &str) -> Option<i64> {
        Subtarget::query(self, name)
    }
}

/// Knows only the constants, which is all that a fragment on a bare immediate needs.
impl Host for Platform {
    fn query(&self, name: &str) -> Option<i64> {
        self.constants.get(name).copied()
    }
}
