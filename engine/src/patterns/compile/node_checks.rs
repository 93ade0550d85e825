//! What a fragment asks of its root node.

use super::Result;
use super::catalog::{Catalog, code, flag, optional_bit, text};
use crate::ir::Ordering::{self, AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
use crate::patterns::{CodeSubject, Name, NodeCheck, NodeCode, NodePredicate, PatternType};
use crate::tablegen::Record;

const ORDERINGS: [Ordering; 6] = [Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst];

const ORDERING_FIELDS: [(&str, &[Ordering]); 7] = [
    ("IsAtomicOrderingMonotonic", &[Monotonic]),
    ("IsAtomicOrderingAcquire", &[Acquire]),
    ("IsAtomicOrderingRelease", &[Release]),
    ("IsAtomicOrderingAcquireRelease", &[AcqRel]),
    ("IsAtomicOrderingSequentiallyConsistent", &[SeqCst]),
    ("IsAtomicOrderingAcquireOrStronger", &[Acquire, AcqRel, SeqCst]),
    ("IsAtomicOrderingReleaseOrStronger", &[Release, AcqRel, SeqCst]),
];

pub fn read(catalog: &Catalog<'_>, fragment: Record<'_>) -> Result<NodePredicate> {
    let flags = [
        ("IsNonExtLoad", NodeCheck::NonExtending),
        ("IsAnyExtLoad", NodeCheck::AnyExtending),
        ("IsSignExtLoad", NodeCheck::SignExtending),
        ("IsZeroExtLoad", NodeCheck::ZeroExtending),
        ("HasOneUse", NodeCheck::HasOneUse),
        ("HasNoUse", NodeCheck::HasNoUse),
    ];
    let set_flags = flags.into_iter().filter(|(field, _)| flag(fragment, field));
    let mut checks: Vec<NodeCheck> = set_flags.map(|(_, check)| check).collect();
    checks.extend(optional_bit(fragment, "IsTruncStore").map(NodeCheck::Truncating));

    let memory_type = |field| {
        let Some(record) = fragment.get(field).and_then(|value| value.as_record()) else {
            return Ok(None);
        };
        match catalog.universe.resolve(catalog.universe.of(record, None)) {
            Some(PatternType::Value(ty)) => Ok(Some(ty)),
            _ => Err(fragment.error(format!("`{record:?}` cannot be the type of an access"))),
        }
    };
    checks.extend(memory_type("MemoryVT")?.map(NodeCheck::MemoryType));
    checks.extend(memory_type("ScalarMemoryVT")?.map(NodeCheck::MemoryElementType));
    if fragment.is_set("AddressSpaces") {
        let spaces = fragment.ints("AddressSpaces")?.into_iter().map(|space| space as u32);
        let spaces: Vec<u32> = spaces.collect();
        checks.extend((!spaces.is_empty()).then_some(NodeCheck::AddressSpace(spaces)));
    }
    if fragment.is_set("MinAlignment") {
        checks.push(NodeCheck::MinAlignment(fragment.int("MinAlignment")? as u32));
    }
    for (field, orderings) in ORDERING_FIELDS {
        match optional_bit(fragment, field) {
            Some(true) => checks.push(NodeCheck::Ordering(orderings.to_vec())),
            Some(false) if field.ends_with("OrStronger") => {
                let weaker = ORDERINGS.into_iter().filter(|it| !orderings.contains(it));
                checks.push(NodeCheck::Ordering(weaker.collect()));
            }
            _ => {}
        }
    }

    let (field, subject) = match text(fragment, "ImmediateCode") {
        "" => ("PredicateCode", CodeSubject::Node),
        _ if flag(fragment, "IsAPFloat") => ("ImmediateCode", CodeSubject::ApFloat),
        _ if flag(fragment, "IsAPInt") => ("ImmediateCode", CodeSubject::ApInt),
        _ => ("ImmediateCode", CodeSubject::Int64),
    };
    let code = Some(code(fragment, field)).filter(|code| !code.is_empty());
    // `OneUse<mul>` as a value has only a number for a name, which any edit changes.
    let class = fragment.direct_classes().next().filter(|_| fragment.is_anonymous());
    Ok(NodePredicate {
        name: Name::new(class.map_or(fragment.name(), |class| class.name())),
        checks,
        code: code.map(|fragment| NodeCode { subject, fragment }),
        span: fragment.span(),
    })
}
