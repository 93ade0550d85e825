//! The processors and features of a checkout, and the data members of the subtarget that they set.
//!
//! As in LLVM, a feature turns on what it implies, a numeric member takes the highest value that an
//! enabled feature gives it, and `initializeSubtargetDependencies` has the last word.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Checkout;
use super::cpp::{Field, outermost};
use crate::patterns::cpus::{split_flag, unknown};
use crate::patterns::fragment::{Fragment, Host, Subject, is_identifier, tokens};
use crate::source::Span;
use crate::tablegen::{Record, Records};

const INITIALIZER: &str = "initializeSubtargetDependencies";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Feature {
    /// As in `-mattr`.
    pub name: String,
    /// The record's name. A member of that name says whether the feature is on.
    pub record: String,
    pub field: String,
    setting: Setting,
    /// Positions in the list of features.
    implies: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Setting {
    Boolean(bool),
    Number(i64),
    /// An enumerator names a generation of hardware, which no flag is meant to change.
    Enumerator(Option<i64>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Processor {
    pub name: String,
    features: Vec<usize>,
    pub span: Span,
    pub is_alias: bool,
}

/// A statement of the initializer, with a fragment for the value that it leaves in each member.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Step(Vec<(String, Fragment)>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Processors {
    pub cpus: Vec<Processor>,
    pub features: Vec<Feature>,
    /// Each data member with its first value. `None` if code that is not run here sets it.
    fields: IndexMap<String, Option<i64>, FxBuildHasher>,
    /// The flags that the initializer puts before the user's.
    default_flags: Vec<String>,
    steps: Vec<Step>,
}

/// The data members of the subtarget for one triple, CPU and list of flags.
#[derive(Clone, Debug)]
pub(crate) struct Configuration<'a> {
    processors: &'a Processors,
    triple: String,
    values: Vec<Option<i64>>,
    /// Whether each flag changed something.
    pub needs_all_flags: bool,
}

impl Checkout {
    pub(super) fn read_processors(&mut self, records: &Records, declared: &[Field]) {
        let features: Vec<Record> = records.derived_from("SubtargetFeature").collect();
        let listed = |record: Record, field: &str| -> Vec<usize> {
            let items = record.records(field).unwrap_or_default().into_iter();
            items.filter_map(|item| features.iter().position(|&it| it == item)).collect()
        };
        let text = |record: Record, field: &str| record.string(field).unwrap_or("").to_owned();
        let mut processors = Processors::default();
        for field in declared.iter().filter(|field| self.classes.contains(&field.class)) {
            processors.fields.insert(field.name.clone(), self.value_of(&field.value));
        }
        for &record in &features {
            let setting = match text(record, "Value").as_str() {
                value @ ("true" | "false") => Setting::Boolean(value == "true"),
                value => match value.parse() {
                    Ok(number) => Setting::Number(number),
                    Err(_) => Setting::Enumerator(self.value_of(value)),
                },
            };
            let (name, field) = (text(record, "Name"), text(record, "FieldName"));
            let unset = i64::from(setting == Setting::Boolean(false));
            processors.fields.entry(field.clone()).or_insert(Some(unset));
            processors.fields.insert(record.name().to_owned(), Some(0));
            let (implies, record) = (listed(record, "Implies"), record.name().to_owned());
            processors.features.push(Feature { name, record, field, setting, implies });
        }
        for record in records.derived_from("Processor") {
            let features = [listed(record, "Features"), listed(record, "TuneFeatures")].concat();
            let name = text(record, "Name");
            processors.cpus.push(Processor {
                name,
                features,
                span: record.span(),
                is_alias: false,
            });
        }
        for alias in records.derived_from("ProcessorAlias") {
            let meant = processors.cpus.iter().find(|it| it.name == text(alias, "Alias")).cloned();
            let (name, span) = (text(alias, "Name"), alias.span());
            processors.cpus.extend(meant.map(|meant| Processor {
                name,
                span,
                is_alias: true,
                ..meant
            }));
        }
        self.processors = processors;
        self.read_initializer();
    }

    fn value_of(&self, code: &str) -> Option<i64> {
        let linked = Fragment::parse(&self.link_member_code(&tokens(code), &[]), None);
        let nothing = Configuration::of(&self.processors, "");
        Some(linked.evaluate(&nothing, &Subject::default()).ok()?.int().ok()?.value() as i64)
    }

    fn read_initializer(&mut self) {
        for (name, overloads) in &self.queries {
            for function in overloads.iter().filter(|_| name != INITIALIZER) {
                for member in assigned(&tokens(&function.body)) {
                    self.processors.fields.entry(member.to_owned()).and_modify(|it| *it = None);
                }
            }
        }
        let Some(function) = self.queries.get(INITIALIZER).and_then(|it| it.first()) else {
            return;
        };
        let body = spell_toggles(&tokens(&function.body));
        let body = tokens(&body);
        let all = statements(&body);
        let parse = all.iter().position(|it| it.contains(&"ParseSubtargetFeatures"));
        let (before, after) = all.split_at(parse.map_or(0, |at| at + 1));
        let unconditional = before.iter().filter(|it| it[0] != "if").copied().flatten();
        let lists = unconditional.filter(|word| word.starts_with("\"+"));
        let flags = lists.flat_map(|list| list.trim_matches('"').split_terminator(','));
        self.processors.default_flags = flags.map(str::to_owned).collect();

        for member in after.iter().flat_map(|statement| assigned(statement)) {
            self.processors.fields.entry(member.to_owned()).or_insert(Some(0));
        }
        for statement in after {
            let members = Vec::from_iter(assigned(statement));
            let copies: Vec<String> =
                members.iter().map(|it| format!("auto {it} = Subtarget -> {it} ;")).collect();
            let code = copies.concat() + &self.link_member_code(statement, &members);
            let result = |member: &&str| {
                (member.to_string(), Fragment::parse(&format!("{code} return {member} ;"), None))
            };
            self.processors.steps.push(Step(members.iter().map(result).collect()));
        }
    }
}

/// The names that `code` assigns to without declaring them.
fn assigned<'a>(code: &[&'a str]) -> BTreeSet<&'a str> {
    let starts = |at: usize| at == 0 || [";", "{", "}", ")", "else"].contains(&code[at - 1]);
    let assigns = |word: &str| word.ends_with('=') && !["==", "!=", "<=", ">="].contains(&word);
    let pairs = code.windows(2).enumerate();
    let targets = pairs.filter(|&(at, it)| starts(at) && is_identifier(it[0]) && assigns(it[1]));
    targets.map(|(_, pair)| pair[0]).collect()
}

/// `ToggleFeature(NS::X)` becomes `X = !X`.
fn spell_toggles(mut code: &[&str]) -> String {
    let mut spelled = String::new();
    loop {
        let (text, rest) = match code {
            ["ToggleFeature", "(", _, "::", name, ")", rest @ ..] => {
                (format!("{name} = ! {name}"), rest)
            }
            [word, rest @ ..] => (word.to_string(), rest),
            [] => return spelled,
        };
        spelled += &(text + " ");
        code = rest;
    }
}

fn statements<'t, 'a>(body: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    let positions: Vec<usize> = outermost(body).chain([body.len()]).collect();
    let (mut statements, mut start) = (Vec::new(), 0);
    for pair in positions.windows(2) {
        if matches!(body[pair[0]], ";" | "{") && body.get(pair[1]) != Some(&"else") {
            statements.push(&body[start..pair[1]]);
            start = pair[1];
        }
    }
    statements
}

impl Processors {
    pub fn has_field(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    pub fn feature(&self, name: &str) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.name == name)
    }

    /// Flags that the checkout does not know are passed over, as llc does. The error is a message.
    pub fn configure(
        &self,
        triple: &str,
        cpu: &str,
        flags: &[impl AsRef<str>],
    ) -> Result<Configuration<'_>, String> {
        let names = || self.cpus.iter().map(|it| it.name.as_str());
        let processor = self.cpus.iter().find(|it| it.name == cpu);
        let processor = processor.ok_or_else(|| unknown("CPU", cpu, names()))?;
        let mut enabled = vec![false; self.features.len()];
        for &feature in &processor.features {
            self.switch(&mut enabled, feature, true);
        }
        let mut apply = |flag: &str| {
            let (name, on) = split_flag(flag);
            let feature = self.features.iter().position(|it| it.name == name);
            feature.is_some_and(|feature| self.switch(&mut enabled, feature, on))
        };
        self.default_flags.iter().for_each(|flag| _ = apply(flag));
        let mut configuration = Configuration::of(self, triple);
        for flag in flags {
            configuration.needs_all_flags &= apply(flag.as_ref());
        }
        for (feature, _) in self.features.iter().zip(enabled).filter(|&(_, is_on)| is_on) {
            let at_least =
                |least: Option<i64>| Some(configuration.query(&feature.field)?.max(least?));
            let value = match feature.setting {
                Setting::Boolean(value) => {
                    configuration.query(&feature.field).and(Some(value.into()))
                }
                Setting::Number(number) => at_least(Some(number)),
                Setting::Enumerator(number) => at_least(number),
            };
            configuration.set(&feature.field, value);
            configuration.set(&feature.record, Some(1));
        }
        for Step(results) in &self.steps {
            let run = |code: &Fragment| code.evaluate(&configuration, &Subject::default()).ok();
            let values: Vec<_> = results.iter().map(|(_, code)| run(code)?.int().ok()).collect();
            for ((member, _), value) in results.iter().zip(values) {
                configuration.set(member, value.map(|int| int.value() as i64));
            }
        }
        Ok(configuration)
    }

    /// Turns a feature on with all that it implies, or off with all that imply it. Returns whether
    /// that changed it.
    fn switch(&self, enabled: &mut [bool], feature: usize, on: bool) -> bool {
        if std::mem::replace(&mut enabled[feature], on) == on {
            return false;
        }
        if on {
            self.features[feature].implies.iter().for_each(|&it| _ = self.switch(enabled, it, on));
        } else {
            for (other, _) in
                self.features.iter().enumerate().filter(|it| it.1.implies.contains(&feature))
            {
                self.switch(enabled, other, on);
            }
        }
        true
    }

    /// Whether the flag forces a boolean feature that comes with some of the processors.
    pub fn forces_hardware(&self, flag: &str) -> bool {
        let feature = self.feature(split_flag(flag).0);
        feature.filter(|it| matches!(it.setting, Setting::Boolean(_))).is_some_and(|feature| {
            let plain =
                self.cpus.iter().flat_map(|it| self.configure("", &it.name, &[] as &[&str]));
            let states: BTreeSet<_> = plain.map(|it| it.query(&feature.record)).collect();
            states.len() > 1
        })
    }

    /// The flags that can change the members among `words`. At most one of each list makes sense.
    pub fn flags_that_bear_on<'a>(&'a self, words: &mut BTreeSet<&'a str>) -> Vec<Vec<String>> {
        for (member, code) in self.steps.iter().rev().flat_map(|step| &step.0) {
            if words.contains(member.as_str()) {
                words.extend(code.tokens().split(' '));
            }
        }
        let mut by_field: IndexMap<&str, Vec<String>> = IndexMap::new();
        for Feature { name, record, field, setting, .. } in &self.features {
            let is_read = words.contains(field.as_str()) || words.contains(record.as_str());
            let is_a_cpu = self.cpus.iter().any(|cpu| cpu.name == *name);
            let signs = match setting {
                _ if !is_read || is_a_cpu => continue,
                Setting::Boolean(_) => &["+", "-"][..],
                Setting::Number(_) => &["+"],
                Setting::Enumerator(_) => continue,
            };
            by_field.entry(field).or_default().extend(signs.iter().map(|it| format!("{it}{name}")));
        }
        by_field.into_values().collect()
    }
}

impl<'a> Configuration<'a> {
    fn of(processors: &'a Processors, triple: &str) -> Self {
        let values = processors.fields.values().copied().collect();
        Self { processors, triple: triple.to_ascii_lowercase(), values, needs_all_flags: true }
    }

    /// The members whose values are known.
    pub fn members(&self) -> impl Iterator<Item = (&str, i64)> {
        let members = self.processors.fields.keys().zip(&self.values);
        members.filter_map(|(name, &value)| Some((name.as_str(), value?)))
    }

    fn set(&mut self, member: &str, value: Option<i64>) {
        if let Some(at) = self.processors.fields.get_index_of(member) {
            self.values[at] = value;
        }
    }
}

/// Answers all that a linked fragment asks of the subtarget.
impl Host for Configuration<'_> {
    fn query(&self, name: &str) -> Option<i64> {
        let has = |part: &str| Some(self.triple.split('-').any(|it| it == part).into());
        match name {
            "is64Bit" => has("nvptx64").max(has("amdgcn")),
            "isAmdHsaOS" => has("amdhsa"),
            "isAmdPalOS" => has("amdpal"),
            "isMesa3DOS" => has("mesa3d"),
            _ => *self.values.get(self.processors.fields.get_index_of(name)?)?,
        }
    }
}
