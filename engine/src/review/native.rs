//! Compares the C++ that an LLVM target's patterns reach.
//!
//! Queries and constants are linked into the fragments, and so are compared with them. What is left
//! for this file is the functions that cannot be linked, and the subtarget's data members.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::pair_by;
use super::renames::{Renames, words};
use super::witness::Side;
use super::{Aspect, Both, Change, Impact, Place, Subject};
use crate::patterns::PatternSet;
use crate::patterns::checkout::Definition;
use crate::patterns::fragment::Host;

/// Marks a data member that has the value which the old revision gives it.
pub const FORMER: &str = "former_";

fn place(set: &PatternSet, definition: &Definition) -> Place {
    Place::at(set, definition.span, String::new())
}

pub fn find_renames(sets: Both<&PatternSet>, renames: &mut Renames) {
    let checkouts = sets.map(|set| &set.platform.checkout);
    let processors = checkouts.map(|checkout| &checkout.processors);
    for old in &processors.old.features {
        if let Some(new) = processors.new.feature(&old.name)
            && !processors.new.has_field(&old.field)
            && !processors.old.has_field(&new.field)
        {
            renames.note(Both { old: &old.field, new: &new.field });
        }
    }

    let names = checkouts.map(|checkout| checkout.function_names().collect::<BTreeSet<_>>());
    let mut left = Both {
        old: names.old.difference(&names.new).copied().collect(),
        new: names.new.difference(&names.old).copied().collect(),
    };
    let code = |side: Side, name| Some(renames.apply(&side.of(checkouts).definition(name)?.code));
    for names in pair_by(&mut left, code) {
        let definitions = checkouts.zip(names).map(|(checkout, name)| checkout.definition(name));
        if let Both { old: Some(old), new: Some(new) } = &definitions {
            let places = sets.zip(Both { old, new }).map(|(set, it)| place(set, it));
            renames.add(Subject::Function, names, places);
        }
    }
}

/// The data members that the old revision's code reads, and that the new one lacks or gives another
/// value on some CPU. They are by their old names.
pub fn changed_members<'a>(sets: Both<&'a PatternSet>, renames: &Renames) -> BTreeSet<&'a str> {
    let processors = sets.map(|set| &set.platform.checkout.processors);
    let read = sets.old.fragments().flat_map(|it| words(it.linked().tokens()));
    let read = read.filter(|word| processors.old.has_field(word));
    let read: BTreeMap<&str, String> = read.map(|it| (it, renames.apply(it))).collect();
    let mut changed = BTreeSet::new();
    // An alias that leads elsewhere is one change, and not one to each pattern.
    for cpu in processors.old.cpus.iter().filter(|cpu| !cpu.is_alias) {
        let triple = sets.old.family().default_triple();
        let configurations = processors.map(|it| it.configure(triple, &cpu.name, &[] as &[&str]));
        if let Both { old: Ok(old), new: Ok(new) } = configurations {
            changed.extend(
                read.iter().filter(|it| old.query(it.0) != new.query(it.1)).map(|it| *it.0),
            );
        }
    }
    changed
}

/// The functions that the linked fragments and the selectors still call, and those that these call.
fn reached(set: &PatternSet) -> BTreeMap<String, Definition> {
    let selectors = set.complex_patterns.iter().filter(|it| it.on_immediate.is_none());
    let called = set.fragments().flat_map(|it| words(it.linked().tokens()));
    let mut pending: Vec<String> =
        called.chain(selectors.map(|it| it.selector.as_str())).map(str::to_owned).collect();
    let mut reached = BTreeMap::new();
    while let Some(name) = pending.pop() {
        if !reached.contains_key(&name)
            && let Some(definition) = set.platform.checkout.definition(&name)
        {
            pending.extend(words(&definition.code).map(str::to_owned));
            reached.insert(name, definition);
        }
    }
    reached
}

pub fn compare(sets: Both<&PatternSet>, renames: &Renames) -> Vec<Change> {
    let reached = sets.map(reached);
    let change = |(name, old): (&String, &Definition)| {
        let name = renames.apply(name);
        let new = reached.new.get(&name).filter(|new| renames.apply(&old.code) != new.code)?;
        let places = sets.zip(Both { old, new }).map(|(set, it)| Some(place(set, it)));
        let why = "patterns call it, its C++ changes, and it cannot be run here";
        let details = vec![Aspect::Meaning.with(Impact::Undecided, why)];
        Some(Change::new(Subject::Function, name, places, details))
    };
    reached.old.iter().filter_map(change).chain(renumbered(sets)).collect()
}

/// TableGen spells many enumerators as plain numbers, such as the modes that a printer takes.
fn renumbered(sets: Both<&PatternSet>) -> Vec<Change> {
    let constants = sets.map(|set| &set.platform.checkout.constants);
    let mut changes = BTreeMap::new();
    for (name, old) in constants.old {
        let Some(new) = constants.new.get(name).filter(|new| new.value != old.value) else {
            continue;
        };
        let places = sets
            .zip(Both { old, new })
            .map(|(set, it)| Some(Place::at(set, it.span, String::new())));
        let why =
            format!("{} becomes {}, and TableGen may spell it as a number", old.value, new.value);
        let details = vec![Aspect::Meaning.with(Impact::Undecided, why)];
        // An enumerator has a name in each scope around it.
        changes.entry(new.span).or_insert(Change::new(
            Subject::Constant,
            name.clone(),
            places,
            details,
        ));
    }
    changes.into_values().collect()
}
