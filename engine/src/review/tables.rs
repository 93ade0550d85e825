//! Compares what a set holds beside patterns and instructions. Rust finds all of it by name.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::availability::{Subtargets, circumstances};
use super::instructions::{field_list, without_common};
use super::pairing::pair_by;
use super::renames::Renames;
use super::witness::Probe;
use super::{Aspect, Both, Change, Impact, Place, Subject, some_of};
use crate::dag::ValueType;
use crate::patterns::cpus::Cpu;
use crate::patterns::fragment::Fragment;
use crate::patterns::legality::{Question, Rule};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{Intrinsic, NodeInfo, PatternSet, RegisterClass};
use crate::source::{FileId, Span};
use crate::targets;

pub fn compare(sets: Both<&PatternSet>, subtargets: &Subtargets) -> Vec<Change> {
    let mut changes = Vec::new();
    let tables = [
        (Subject::RegisterClass, register_classes as fn(&PatternSet) -> Table),
        (Subject::Register, registers),
        (Subject::Cpu, cpus),
        (Subject::Definition, definitions),
        (Subject::Intrinsic, intrinsics),
    ];
    for (subject, read) in tables {
        compare_tables(subject, sets.map(read), &mut changes);
    }
    changes.extend(class_order(sets));
    compare_tables(Subject::Node, nodes(sets), &mut changes);
    compare_tables(Subject::Definition, constants(sets), &mut changes);
    legality(sets, subtargets, &mut changes);
    changes
}

/// For each name, where it is defined and all the facts about it.
type Table = BTreeMap<String, (Place, Vec<String>)>;

/// The ledger finds those of LLVM's targets, since it knows more of a class.
pub fn find_renames(sets: Both<&PatternSet>, renames: &mut Renames) {
    if sets.new.is_upstream() {
        return;
    }
    let tables = sets.map(register_classes);
    let alone = |own: &Table, other: &Table| -> Vec<usize> {
        own.keys().enumerate().filter(|it| !other.contains_key(it.1)).map(|it| it.0).collect()
    };
    let mut left =
        Both { old: alone(&tables.old, &tables.new), new: alone(&tables.new, &tables.old) };
    let rows = tables.as_ref().map(Vec::from_iter);
    for pair in pair_by(&mut left, |side, at| Some(&side.of(rows.as_ref())[at].1.1)) {
        let pair = rows.as_ref().zip(pair).map(|(rows, at)| rows[at]);
        let places = pair.map(|(_, (place, _))| place.clone());
        renames.add(Subject::RegisterClass, pair.map(|(name, _)| name.as_str()), places);
    }
}

fn compare_tables(subject: Subject, mut tables: Both<Table>, changes: &mut Vec<Change>) {
    let impact = Impact::Differs;
    let names: BTreeSet<String> = tables.old.keys().chain(tables.new.keys()).cloned().collect();
    for name in names {
        let entries = Both { old: tables.old.remove(&name), new: tables.new.remove(&name) };
        let facts = entries.as_ref().map(|entry| entry.as_ref().map(|(_, facts)| facts.clone()));
        if !facts.differ() {
            continue;
        }
        let detail = match facts {
            Both { old: Some(old), new: Some(new) } => {
                let reordered = || Aspect::Meaning.with(impact, "its order changes");
                Aspect::Meaning
                    .compare(impact, without_common(Both { old, new }))
                    .or_else(|| Some(reordered()))
            }
            _ => None,
        };
        let places = entries.map(|entry| entry.map(|(place, _)| place));
        changes.push(Change::new(subject, name, places, detail.into_iter().collect()));
    }
}

/// For what keeps no span: the first mention of `word` in a file that ends in `extension`.
fn mention(set: &PatternSet, extension: &str, word: &str) -> Place {
    let mut files = set.sources.files().filter(|(_, file)| file.path().ends_with(extension));
    let found = files
        .find_map(|(id, file)| file.text().find(word).map(|at| Span::new(id, at..at + word.len())));
    Place::at(set, found.unwrap_or(Span::new(FileId::new(0), 0..0)), String::new())
}

fn register_classes(set: &PatternSet) -> Table {
    let entry = |class: &RegisterClass| {
        let mut facts = vec![format!("{} bits", class.bits)];
        facts.extend(class.types.iter().map(|ty| format!("holds {ty}")));
        facts.extend(class.members.iter().map(|&member| format!("has {}", set[member].name)));
        facts.extend(field_list(&class.fields, &str::to_owned));
        (class.name.to_string(), (Place::of(set, &class.origin, String::new()), facts))
    };
    set.register_classes.iter().map(entry).collect()
}

/// A back end that looks for a class of some size takes the first, and declares them in order.
fn class_order(sets: Both<&PatternSet>) -> Option<Change> {
    let is_shared = |class: &&RegisterClass| {
        sets.old.register_class(&class.name).and(sets.new.register_class(&class.name)).is_some()
    };
    let classes = sets.map(|set| set.register_classes.iter().filter(is_shared).collect::<Vec<_>>());
    let mut pairs = classes.old.iter().zip(&classes.new).filter(|_| !sets.new.is_upstream());
    let (&old, &new) = pairs.find(|(old, new)| old.name != new.name)?;
    let places = sets.zip(Both { old, new });
    let places = places.map(|(set, class)| Some(Place::of(set, &class.origin, String::new())));
    let text = format!("it now comes before `{}`, and the back end may go by that", old.name);
    let details = vec![Aspect::Meaning.with(Impact::Undecided, text)];
    Some(Change::new(Subject::RegisterClass, new.name.as_str(), places, details))
}

fn registers(set: &PatternSet) -> Table {
    let entry = |name: &str, span, fact| {
        (name.to_owned(), (Place::at(set, span, String::new()), vec![fact]))
    };
    let registers = set
        .registers
        .iter()
        .map(|it| entry(&it.name, it.span, format!("printed as {}", it.asm_name)));
    let indices = set.sub_reg_indices.iter();
    registers
        .chain(
            indices.map(|it| {
                entry(&it.name, it.span, format!("{} bits from bit {}", it.bits, it.offset))
            }),
        )
        .collect()
}

/// The ledger has those of LLVM.
fn intrinsics(set: &PatternSet) -> Table {
    let entry = |it: &Intrinsic| {
        let flags = [
            (it.reads_memory, "reads memory"),
            (it.writes_memory, "writes memory"),
            (it.side_effects, "has side effects"),
            (it.convergent, "convergent"),
            (it.no_return, "never returns"),
            (it.commutative, "commutative"),
        ];
        let mut facts = vec![
            format!("returns {:?}", it.results),
            format!("takes {:?}", it.parameters),
            format!("divergence {:?}", it.divergence),
        ];
        facts.extend(it.immediate_arguments.iter().map(|at| format!("argument {at} is immediate")));
        facts.extend(it.range.map(|(low, high)| format!("range {low}..{high}")));
        facts.extend(flags.into_iter().filter(|&(has, _)| has).map(|(_, text)| text.to_owned()));
        facts.sort();
        (it.name.to_string(), (Place::of(set, &it.origin, String::new()), facts))
    };
    set.intrinsics.iter().filter(|_| !set.is_upstream()).map(entry).collect()
}

/// Only the nodes that both revisions declare: a declaration alone does nothing.
fn nodes(sets: Both<&PatternSet>) -> Both<Table> {
    sets.map(|set| {
        let shared = set
            .nodes
            .iter()
            .filter(|it| sets.old.node(it.opcode).and(sets.new.node(it.opcode)).is_some());
        let used = shared.filter(|it| {
            !set.is_upstream() && set.node(it.opcode).is_some_and(|first| first.name == it.name)
        });
        let entry = |it: &NodeInfo| {
            let facts = it.properties.iter_names().map(|(name, _)| name.to_lowercase()).collect();
            (it.opcode.qualified_name().to_owned(), (Place::at(set, it.span, String::new()), facts))
        };
        used.map(entry).collect()
    })
}

fn cpus(set: &PatternSet) -> Table {
    let table = &set.platform.cpus;
    let entry = |cpu: &Cpu| {
        let mut facts: Vec<String> = cpu.features.iter().map(|name| format!("+{name}")).collect();
        facts.extend(cpu.aliases.iter().map(|alias| format!("alias {alias}")));
        facts.extend(cpu.values.iter().map(|(query, value)| format!("{query} = {value}")));
        facts.extend(cpu.minimum.iter().map(|(query, value)| format!("{query} >= {value}")));
        facts.extend((cpu.name == table.default_cpu).then(|| "the default".to_owned()));
        (cpu.name.clone(), (mention(set, ".ron", &format!("name: \"{}\"", cpu.name)), facts))
    };
    table.cpus.iter().filter(|_| !set.is_upstream()).map(entry).collect()
}

/// The rest of the CPU file, and the selectors without which a set cannot be used.
fn definitions(set: &PatternSet) -> Table {
    let mut table = Table::new();
    let Some(target) = (!set.is_upstream()).then(|| targets::for_family(set.family())) else {
        return table;
    };
    let mut add = |kind: &str, name: &str, facts: Vec<String>| {
        table.insert(
            format!("{kind} {name}"),
            (mention(set, ".ron", &format!("\"{name}\"")), facts),
        );
    };
    let cpus = &set.platform.cpus;
    for it in &cpus.features {
        let (when, group) = (it.when.tokens(), it.group.as_deref().unwrap_or("none"));
        let facts = [("query", &*it.query), ("when", when), ("group", group)];
        let facts = facts.iter().map(|(key, value)| format!("{key} {value}"));
        add(
            "feature",
            &it.name,
            facts.chain(it.implies.iter().map(|it| format!("implies {it}"))).collect(),
        );
    }
    for series in &cpus.versions {
        let numbers = series.numbers.iter().map(i64::to_string);
        add("version", &series.prefix, numbers.chain([series.query.clone()]).collect());
    }
    for (name, code) in &cpus.derived {
        add("query", name, vec![code.tokens().to_owned()]);
    }
    cpus.ignored.iter().for_each(|name| add("ignored feature", name, Vec::new()));
    for complex in &set.complex_patterns {
        if target.selectors().iter().all(|known| complex.selector != known.name) {
            let place = Place::at(set, complex.span, String::new());
            table.insert(format!("unknown selector {}", complex.selector), (place, Vec::new()));
        }
    }
    table
}

/// Leaves out a constant that only one revision has, unless the other's code needs it.
fn constants(sets: Both<&PatternSet>) -> Both<Table> {
    let matters_to = |set: &PatternSet, name: &str| {
        let last = name.rsplit("::").next().unwrap_or(name);
        set.platform.constants.contains_key(name) || fragments(set).any(|code| code.mentions(last))
    };
    sets.map(|set| {
        let constants = set.platform.constants.iter();
        let constants =
            constants.filter(|(name, _)| matters_to(sets.old, name) && matters_to(sets.new, name));
        let entry = |(name, value): (&String, &i64)| {
            (name.clone(), (mention(set, ".ron", name), vec![value.to_string()]))
        };
        constants.map(entry).collect()
    })
}

fn fragments(set: &PatternSet) -> impl Iterator<Item = &Fragment> {
    set.fragments().chain(set.platform.legality.rules().iter().map(|rule| &rule.when))
}

fn type_of(question: Question) -> ValueType {
    match question {
        Question::Type(ty) | Question::Operation(_, ty) | Question::AllOperations(ty) => ty,
        Question::Load { value, .. } | Question::Store { value, .. } => value,
        Question::CondCode(_, ty) => ty,
    }
}

/// A rule can override only rules for the same type, so each type is compared on its own.
fn legality(sets: Both<&PatternSet>, subtargets: &Subtargets, changes: &mut Vec<Change>) {
    let by_type = sets.map(|set| {
        let mut by_type: BTreeMap<ValueType, Vec<(Question, &Rule)>> = BTreeMap::new();
        for rule in set.platform.legality.rules() {
            rule.questions
                .iter()
                .for_each(|&it| by_type.entry(type_of(it)).or_default().push((it, rule)));
        }
        by_type
    });
    let types: BTreeSet<ValueType> =
        by_type.old.keys().chain(by_type.new.keys()).copied().collect();
    let mut changed = BTreeSet::new();
    let mut conditions: Vec<&Fragment> = Vec::new();
    for ty in types {
        let rules = by_type.as_ref().map(|it| it.get(&ty).map_or(&[][..], Vec::as_slice));
        let stated = rules.map(|rules| {
            rules
                .iter()
                .map(|(question, rule)| (question, rule.answer.to_string(), &rule.when))
                .collect::<Vec<_>>()
        });
        if stated.differ() {
            changed.insert(ty);
            conditions.extend(rules.old.iter().chain(rules.new).map(|(_, rule)| &rule.when));
        }
    }
    if changed.is_empty() {
        return;
    }

    type Answers = (Question, Both<String>);
    let mut found: IndexMap<Answers, (Both<Option<Span>>, Vec<Subtarget>)> = IndexMap::new();
    let mut tried = BTreeSet::new();
    let is_complete = subtargets.each(conditions.iter().copied(), |subtarget| {
        let applying = sets.map(|set| {
            set.platform
                .legality
                .rules()
                .iter()
                .map(|it| it.applies_to(subtarget))
                .collect::<Vec<_>>()
        });
        if !tried.insert((subtarget.cpu.clone(), applying.old, applying.new)) {
            return false;
        }
        let answers = sets.map(|set| set.platform.legality.resolve(subtarget));
        for question in answers.old.differences(&answers.new) {
            let said = answers.as_ref().map(|it| it.answer(question).to_string());
            let spans = answers.as_ref().map(|it| it.rule(question).map(|rule| rule.span));
            let (_, on) = found.entry((question, said)).or_insert((spans, Vec::new()));
            if on.iter().all(|seen| seen.cpu != subtarget.cpu) {
                on.push(subtarget.clone());
            }
        }
        false
    });
    // On a side where no rule decides, the edit is nearest to a rule for the same type.
    let place = |ty: ValueType, spans: Both<Option<Span>>| {
        sets.zip(spans).zip(by_type.as_ref()).map(|((set, span), by_type)| {
            let related = by_type.get(&ty).into_iter().flatten().map(|(_, rule)| rule.span);
            let mut place = span.map_or_else(
                || mention(set, ".ron", "rules:"),
                |it| Place::at(set, it, String::new()),
            );
            place.influences = related.collect();
            place.influences.dedup();
            Some(place)
        })
    };
    if let Some(&ty) = changed.first().filter(|_| found.is_empty()) {
        let detail = match is_complete {
            true => Aspect::Meaning.with(Impact::Harmless, "other rules give the same answers"),
            false => Aspect::Meaning
                .with(Impact::Undecided, "the rules read too many features to try all"),
        };
        changes.push(Change::new(
            Subject::Legality,
            "the rules",
            place(ty, Both::default()),
            vec![detail],
        ));
    }
    for ((question, said), (spans, on)) in found {
        let cpus: Vec<String> = on.iter().map(|it| it.cpu.clone() + &circumstances(it)).collect();
        let cpus =
            if sets.new.cpu_names().eq(&cpus) { "every CPU".to_owned() } else { some_of(&cpus) };
        let text = format!("it was {} and is {} on {}", said.old, said.new, cpus);
        let details = vec![Aspect::Meaning.with(Impact::Differs, text)];
        let mut change = Change::new(
            Subject::Legality,
            question.to_string(),
            place(type_of(question), spans),
            details,
        );
        change.probes.push(Probe::legality(question, on));
        changes.push(change);
    }
}
