//! Finds each pattern's partner in the other revision, by what it matches and emits.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::equivalence::{Context, has_global_isel};
use super::shape::{Emitted, Head, Normal};
use super::witness::{Hints, Probe, Side};
use super::{Aspect, Both, Change, Detail, Impact, Place, Subject};
use crate::dag::PatternId;
use crate::patterns::{Pattern, PatternSet, ResultKind, SourceKind};
use crate::source::Cancel;

/// Takes from `left` the items of both sides that have the same key, first with first.
pub fn pair_by<T: Copy, K: Hash + Eq>(
    left: &mut Both<Vec<T>>,
    key: impl Fn(Side, T) -> Option<K>,
) -> Vec<Both<T>> {
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (at, &item) in left.new.iter().enumerate() {
        if let Some(key) = key(Side::New, item) {
            waiting.entry(key).or_default().push_back(at);
        }
    }
    let (mut pairs, mut taken) = (Vec::new(), vec![false; left.new.len()]);
    left.old.retain(|&old| {
        let partner = key(Side::Old, old).and_then(|key| waiting.get_mut(&key)?.pop_front());
        if let Some(at) = partner {
            taken[at] = true;
            pairs.push(Both { old, new: left.new[at] });
        }
        partner.is_none()
    });
    let mut taken = taken.into_iter();
    left.new.retain(|_| taken.next() == Some(false));
    pairs
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The source without its tests; constants and selectors count as plain leaves.
fn skeleton(normal: &Normal) -> u64 {
    let nodes = normal.source.walk().map(|node| {
        let is_leaf = matches!(node.head, Head::Constant { .. } | Head::Selector { .. });
        ((!is_leaf).then_some(&node.head), &node.types, node.children.len())
    });
    hash(nodes.collect::<Vec<_>>())
}

fn main_instruction(normal: &Normal) -> Option<usize> {
    if let Emitted::Instruction(identity, ..) = normal.result { Some(identity) } else { None }
}

/// Ever weaker signs that two patterns are partners.
const LIKENESSES: [fn(&Normal, &Pattern) -> Option<u64>; 8] = [
    |it, _| Some(hash((&it.source, &it.result))),
    |it, _| Some(hash((&it.source, &it.conditions))),
    |it, _| Some(hash((skeleton(it), &it.result, &it.conditions))),
    |it, _| Some(hash((skeleton(it), main_instruction(it)?))),
    |it, _| Some(hash(&it.source)),
    |_, pattern| Some(hash((pattern.name?, pattern.variant_of.is_some()))),
    |it, _| Some(hash((&it.roots, &it.result, &it.conditions))),
    |it, _| Some(hash((skeleton(it), &it.conditions))),
];

pub fn compare(
    context: &Context,
    cancel: &Cancel,
    changes: &mut Vec<Change>,
) -> Vec<Both<PatternId>> {
    let mut left = context.sets.map(|set| {
        let mut ids: Vec<PatternId> = set.pattern_ids().collect();
        ids.sort_by_cached_key(|&id| set.priority(id));
        ids
    });
    let shapes = |side: Side| side.of(context.shapes.as_ref());
    let mut pairs = pair_by(&mut left, |side, id| Some(&shapes(side)[id]));

    let mut report = Report { context, changes, reported: FxHashSet::default() };
    let mut dead = Vec::new();
    // Where only the C++ behind the predicates changes, both are written alike, dead or not.
    let same_writing = |side: Side, id: PatternId| {
        let (normal, pattern) = (&shapes(side)[id], &shapes(side).set[id]);
        let is_upstream = shapes(side).set.is_upstream();
        is_upstream.then(|| {
            (&normal.source, &normal.result, written_conditions(shapes(side).set, pattern))
        })
    };
    pairs.extend(pair_by(&mut left, same_writing));
    for (side, ids) in [(Side::Old, &mut left.old), (Side::New, &mut left.new)] {
        ids.retain(|&id| {
            let shadow =
                (!cancel.is_cancelled()).then(|| context.relations().shadow_of(shapes(side), id));
            dead.extend(shadow.flatten().map(|shadow| (side, id, shadow)));
            shadow.flatten().is_none()
        });
    }
    for likeness in LIKENESSES {
        pairs.extend(pair_by(&mut left, |side, id| {
            likeness(&shapes(side)[id], &shapes(side).set[id])
        }));
    }

    pairs.sort_by_key(|pair| pair.new);
    for &pair in pairs.iter().take_while(|_| !cancel.is_cancelled()) {
        let (details, hints) = context.compare(pair);
        if !details.is_empty() {
            report.add(pair.map(Some), details, hints);
        }
    }
    for (side, mut ids) in [(Side::Old, left.old), (Side::New, left.new)] {
        ids.sort();
        ids.into_iter().for_each(|id| report.add(side.only(id), Vec::new(), Hints::default()));
    }
    for (side, id, shadow) in dead {
        let set = shapes(side).set;
        if set[id].variant_of.is_none() {
            let Place { location, .. } = place(set, shadow);
            let why = format!("it can never win against the pattern at {location}");
            let is_repeat =
                shapes(side)[id] == shapes(side)[shadow] && set[id].remarks == set[shadow].remarks;
            let detail = if has_global_isel(set) && !is_repeat {
                Aspect::GlobalIsel.with(Impact::Undecided, why + ", but GlobalISel may need it")
            } else if set.is_upstream() && side == Side::New {
                // The matcher changes, and its author has something in mind that does not happen.
                Aspect::Priority.with(Impact::Undecided, why)
            } else {
                Aspect::Priority.with(Impact::Harmless, why)
            };
            report.add(side.only(id), vec![detail], Hints::default());
        }
    }
    pairs
}

fn written_conditions<'a>(set: &'a PatternSet, pattern: &Pattern) -> Vec<&'a str> {
    pattern.predicates.iter().map(|&id| set[id].condition.text()).collect()
}

struct Report<'r, 'c, 'a> {
    context: &'r Context<'c, 'a>,
    changes: &'r mut Vec<Change>,
    /// The variants of a pattern say nothing new unless they fare differently.
    reported: FxHashSet<(Both<Option<PatternId>>, Summary)>,
}

type Summary = Vec<(Aspect, Impact)>;

impl Report<'_, '_, '_> {
    fn add(&mut self, ids: Both<Option<PatternId>>, details: Vec<Detail>, hints: Hints) {
        let sides = self.context.sets.zip(ids);
        let originals = sides.map(|(set, id)| id.map(|id| set[id].variant_of.unwrap_or(id)));
        let mut outline: Vec<_> =
            details.iter().map(|detail| (detail.aspect, detail.impact)).collect();
        outline.sort();
        if !self.reported.insert((originals, outline)) {
            return;
        }
        let names = sides.map(|(set, id)| Some(title(set, id?)));
        let places = sides.map(|(set, id)| Some(place(set, id?)));
        let name = names.new.or(names.old).unwrap_or_default();
        let mut change = Change::new(Subject::Pattern, name, places, details);
        for (side, id) in [(Side::New, ids.new), (Side::Old, ids.old)] {
            change.probes.extend(id.map(|id| Probe::pattern(side, id, hints.clone())));
        }
        self.changes.push(change);
    }
}

/// The record's name, or else what it selects: `add -> ADD32ri`.
pub fn title(set: &PatternSet, id: PatternId) -> String {
    let pattern = &set[id];
    if let Some(name) = pattern.name.filter(|name| !name.contains("anonymous_")) {
        return name.to_string();
    }
    let root = set.root_opcodes(pattern).first().map_or("a value", |opcode| opcode.name());
    match pattern.result.kind {
        ResultKind::Instruction(instruction) => format!("{root} -> {}", set[instruction].label()),
        _ => root.to_owned(),
    }
}

pub fn place(set: &PatternSet, id: PatternId) -> Place {
    let pattern = &set[id];
    let mut place = Place::of(set, &pattern.origin, set.show(pattern));
    place.influences.extend(pattern.predicates.iter().map(|&predicate| set[predicate].span));
    for node in pattern.source.walk() {
        place.influences.extend(match node.kind {
            SourceKind::Complex { pattern, .. } => Some(set[pattern].span),
            SourceKind::Node { opcode, .. } => set.node(opcode).map(|node| node.span),
            _ => None,
        });
    }
    for node in pattern.result.walk() {
        match node.kind {
            ResultKind::Transform(transform) => place.influences.push(set[transform].span),
            ResultKind::Instruction(id) => {
                place.influences.push(set[id].origin.span);
                place.influences.extend(&set[id].origin.influences);
            }
            _ => {}
        }
    }
    place
}
