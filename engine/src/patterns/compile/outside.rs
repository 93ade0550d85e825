//! Fingerprints of the records in an LLVM target that only LLVM's C++ or GlobalISel reads, so that a
//! review can tell that they changed.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::catalog::text;
use crate::patterns::fragment::Fragment;
use crate::patterns::{OutsideRecord, OutsideUse};
use crate::tablegen::{Record, Records, Value};

const CLASSES: [(&str, OutsideUse); 8] = [
    ("SubtargetFeature", OutsideUse::Subtarget),
    ("Processor", OutsideUse::Subtarget),
    ("GINodeEquiv", OutsideUse::GlobalIsel),
    ("GIComplexOperandMatcher", OutsideUse::GlobalIsel),
    ("GIComplexPatternEquiv", OutsideUse::GlobalIsel),
    ("GICustomOperandRenderer", OutsideUse::GlobalIsel),
    ("GISDNodeXFormEquiv", OutsideUse::GlobalIsel),
    ("GICombine", OutsideUse::GlobalIsel),
];

/// How far a fingerprint follows values within values.
const MAX_DEPTH: usize = 12;

pub fn read(records: &Records) -> Vec<OutsideRecord> {
    let mut found = Vec::new();
    for (class, used_by) in CLASSES {
        for record in records.derived_from(class) {
            let mut hasher = FxHasher::default();
            hash_fields(record, MAX_DEPTH, &mut hasher);
            let name = name(record, class);
            found.push(OutsideRecord {
                name,
                used_by,
                digest: hasher.finish(),
                span: record.span(),
            });
        }
    }
    for fragment in records.derived_from("PatFrags") {
        let code = text(fragment, "GISelPredicateCode");
        if !code.is_empty() {
            let mut hasher = FxHasher::default();
            Fragment::parse(code, None).hash(&mut hasher);
            let (name, used_by) = (name(fragment, "PatFrags"), OutsideUse::GlobalIsel);
            found.push(OutsideRecord {
                name,
                used_by,
                digest: hasher.finish(),
                span: fragment.span(),
            });
        }
    }
    found
}

/// An anonymous record goes by its class and its first field that names something.
fn name(record: Record<'_>, class: &str) -> String {
    if !record.is_anonymous() {
        return record.name().to_owned();
    }
    let first = record.fields().find_map(|(_, value)| match value {
        Value::Record(other) if !other.is_anonymous() => Some(other.name()),
        other => other.as_str().filter(|text| !text.is_empty()),
    });
    format!("{class}<{}>", first.unwrap_or_default())
}

fn hash_fields(record: Record<'_>, depth: usize, hasher: &mut FxHasher) {
    for (field, value) in record.fields().filter(|(field, _)| *field != "Desc") {
        field.hash(hasher);
        hash_value(value, depth, hasher);
    }
}

fn hash_value(value: Value<'_>, depth: usize, hasher: &mut FxHasher) {
    let Some(depth) = depth.checked_sub(1) else { return };
    match value {
        Value::Record(record) if record.is_anonymous() => hash_fields(record, depth / 2, hasher),
        Value::List(items) => items.iter().for_each(|item| hash_value(item, depth, hasher)),
        Value::Dag(dag) => {
            hash_value(dag.operator(), depth, hasher);
            for arg in dag.args() {
                arg.name.hash(hasher);
                hash_value(arg.value, depth, hasher);
            }
        }
        other => other.to_string().hash(hasher),
    }
}
