//! The numbers by which llvm-tblgen orders patterns.

use super::catalog::{Catalog, Kind, number};
use super::rules::Rule;
use super::tree::{Head, Tree};
use crate::dag::ValueType;
use crate::patterns::{Complexity, InstructionFlags, PatternSet, PatternType};

const NODE: i32 = 3;
const LITERAL: i32 = 5;
const SPLAT: i32 = 4;
const CUSTOM_INSERTER: u32 = 10;

pub fn complexity(catalog: &Catalog<'_>, set: &PatternSet, rule: &Rule<'_>) -> Complexity {
    let added = number(rule.shared.record, "AddedComplexity") as i32;
    let mut sum = Complexity { added, ..Complexity::default() };
    let root = &rule.source;
    let is_complex = matches!(root.kind(catalog), Kind::Complex(_));
    if root.is_operator() || is_complex || matches!(root.head, Head::Int(_)) {
        add(catalog, set, root, &mut sum);
    } else {
        sum.nodes = NODE;
        sum.predicates = (!root.calls.is_empty()).into();
    }
    sum
}

fn add(catalog: &Catalog<'_>, set: &PatternSet, tree: &Tree<'_>, sum: &mut Complexity) {
    match (tree.head, tree.kind(catalog)) {
        (_, Kind::Complex(id)) => {
            sum.nodes += NODE;
            sum.complex_patterns = sum.complex_patterns.saturating_add(set[id].complexity);
        }
        (Head::Int(_), _) => sum.constants += LITERAL,
        (Head::Operator(_), kind) => {
            sum.nodes += NODE;
            sum.predicates += i32::from(!tree.calls.is_empty());
            if let Kind::Intrinsic(_) = kind {
                sum.constants += LITERAL;
            }
            // Operands such as `bb` match no work.
            let is_data = |child: &&Tree| {
                !child.is_operator() || child.types[0] != PatternType::Value(ValueType::CHAIN)
            };
            tree.children.iter().filter(is_data).for_each(|child| add(catalog, set, child, sum));
        }
        _ if tree.is_splat() => sum.constants += SPLAT,
        _ => sum.predicates += i32::from(!tree.calls.is_empty()),
    }
}

/// The cost and the size of a result.
pub fn cost(catalog: &Catalog<'_>, set: &PatternSet, result: &Tree<'_>) -> (u32, u32) {
    let (mut cost, mut size) = (0, 0u32);
    for tree in result.walk() {
        if let (Head::Operator(record), Kind::Instruction(id)) = (tree.head, tree.kind(catalog)) {
            cost += 1 + CUSTOM_INSERTER * u32::from(set[id].has(InstructionFlags::CUSTOM_INSERTER));
            size = size.saturating_add(number(record, "CodeSize") as u32);
        }
    }
    (cost, size)
}
