//! Compares what the assembly did with what the IR allows.

use std::collections::BTreeSet;

use super::interpreter::{Execution, Scalar};
use super::launch::{Kind, Launch, Outcome, Signature};
use super::memory::PAGE_SIZE;

pub(super) struct Difference {
    /// The lane whose result it is, unless it is in memory.
    pub lane: Option<u32>,
    pub what: String,
    pub expected: String,
    pub actual: String,
}

impl Difference {
    fn new(lane: Option<u32>, what: String, kind: Kind, expected: Scalar, actual: u128) -> Self {
        Self { lane, what, expected: expected.show(kind), actual: kind.show(actual) }
    }
}

/// How many of its outputs the execution pins down, and how many it leaves open.
pub(super) fn count_outputs(execution: &Execution) -> (usize, usize) {
    let returned = || execution.returned.iter().flatten().flatten();
    let specified = returned().filter(|scalar| scalar.is_specified()).count();
    (
        specified + execution.memory.stored_specified,
        returned().count() - specified + execution.memory.stored_unspecified,
    )
}

/// Whether the execution pins down any of its outputs, or has none.
pub(super) fn is_conclusive(execution: &Execution) -> bool {
    !matches!(count_outputs(execution), (0, 1..))
}

pub(super) fn first_difference(
    signature: &Signature,
    launch: &Launch,
    execution: &mut Execution,
    outcome: &mut Outcome,
) -> Option<Difference> {
    in_results(signature, launch, execution, outcome).or_else(|| in_memory(execution, outcome))
}

fn in_results(
    signature: &Signature,
    launch: &Launch,
    execution: &Execution,
    outcome: &Outcome,
) -> Option<Difference> {
    let results = execution.returned.iter().flatten().zip(&outcome.returned);
    for (thread, (expected, actual)) in launch.threads(0).zip(results) {
        let Some(index) = (0..expected.len()).find(|&i| !expected[i].admits(actual[i])) else {
            continue;
        };
        let (kind, _) = signature.result.shape.scalars().nth(index)?;
        let what = if expected.len() == 1 {
            "the result".to_owned()
        } else {
            format!("element {index} of the result")
        };
        return Some(Difference::new(
            Some(thread.index.into()),
            what,
            kind,
            expected[index],
            actual[index],
        ));
    }
    None
}

fn in_memory(execution: &mut Execution, outcome: &mut Outcome) -> Option<Difference> {
    let (reference, memory) = (&mut execution.memory, &mut outcome.memory);
    let pages: BTreeSet<_> =
        reference.memory.written_pages().chain(memory.written_pages()).collect();
    for page in pages {
        let Some(region) = reference.observed_region(page.address()).cloned() else { continue };
        let (mut expected, mut actual) = ([0; PAGE_SIZE], [0; PAGE_SIZE]);
        reference.memory.read_bytes(page, &mut expected);
        memory.read_bytes(page, &mut actual);
        if expected == actual {
            continue;
        }
        for offset in (0..PAGE_SIZE).filter(|&offset| expected[offset] != actual[offset]) {
            let (mut start, mut size, mut value) = reference.value_around(page.plus(offset));
            if value.admits(memory.read(start, size)) {
                continue;
            }
            if value.is_exact() {
                (start, size) = (page.plus(offset & !3), 4);
                value = Scalar::exact(reference.memory.read(start, size));
            }
            let what = format!(
                "the {size} bytes at {}+{}",
                region.name,
                start.address().offset - region.start.offset
            );
            return Some(Difference::new(
                None,
                what,
                Kind::Int(8 * size as u32),
                value,
                memory.read(start, size),
            ));
        }
    }
    None
}
