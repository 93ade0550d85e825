//! What a set of version 1 lacks of today's contract. This is the one place that knows of it.
//!
//! The facts are data, in `upgrade/FAMILY.ron`. A change that adds a field or a query to a contract
//! adds its value for old sets there. A new role needs nothing if it is named for an instruction
//! that old sets of GCN have, since each of those has its own name as a role.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::patterns::cpus::CpuTable;
use crate::patterns::fragment::Fragment;
use crate::patterns::{
    CodeSubject, Family, FieldValue, Instruction, MachineOperand, Name, NodeCode, NodePredicate,
    NodePredicateId, PatternSet, PredicateCall, RegisterClass, ResultKind, SourceKind,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Upgrade {
    /// Matched by name or by mnemonic.
    instructions: Vec<Supply>,
    /// Matched by their record or by their own name.
    operands: Vec<Supply>,
    classes: Vec<Supply>,
    /// Each is computed from the set's own queries and from those before it.
    queries: indexmap::IndexMap<String, String>,
    guards: Vec<Guard>,
}

/// Fields for the records that lack them. The first supply that matches and has a field gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Supply {
    /// Names with spaces between them, in which `*` stands for any text.
    of: String,
    fields: BTreeMap<String, Literal>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Literal {
    Int(i64),
    Text(String),
    List(Vec<Literal>),
}

/// A condition that Rust used to test on a pattern's behalf, and that today's pattern states.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Guard {
    /// The patterns whose root is this node, and whose result is one of these instructions.
    node: String,
    selecting: String,
    /// The name of the fragment in today's set, and its code.
    name: String,
    code: String,
}

/// The supplies that match one record.
#[derive(Default)]
pub struct Supplied<'a>(Vec<&'a Supply>);

impl Supplied<'_> {
    pub fn get(&self, field: &str) -> Option<FieldValue> {
        self.0.iter().find_map(|supply| supply.fields.get(field)).map(Literal::value)
    }
}

impl Literal {
    fn value(&self) -> FieldValue {
        match self {
            Literal::Int(number) => FieldValue::Int(*number),
            Literal::Text(text) => FieldValue::Text(Name::new(text)),
            Literal::List(items) => FieldValue::List(items.iter().map(Literal::value).collect()),
        }
    }
}

impl Upgrade {
    /// `None` if a set whose manifest has this version lacks nothing.
    pub fn from_version(family: Family, version: u32) -> Option<Upgrade> {
        let text = match family {
            _ if version > 1 => return None,
            Family::Nvptx => include_str!("upgrade/nvptx.ron"),
            Family::Gcn => include_str!("upgrade/gcn.ron"),
            Family::R600 => include_str!("upgrade/r600.ron"),
        };
        Some(ron::from_str(text).expect("the file is part of the program, and is tested"))
    }

    pub(super) fn for_instruction(&self, instruction: &Instruction) -> Supplied<'_> {
        matching(&self.instructions, &names_of(instruction))
    }

    pub(super) fn for_operand(&self, operand: &MachineOperand) -> Supplied<'_> {
        matching(&self.operands, &[&operand.record, &operand.name])
    }

    pub(super) fn for_class(&self, class: &RegisterClass) -> Supplied<'_> {
        matching(&self.classes, &[&class.name])
    }

    /// A query that rests on one that the set lacks is left out in turn.
    pub fn add_queries(&self, table: &mut CpuTable) {
        let queries = self.queries.iter();
        table.supplied =
            queries.map(|(name, code)| (name.clone(), Fragment::parse(code, None))).collect();
    }

    pub(super) fn guard_patterns(&self, set: &mut PatternSet) {
        for guard in &self.guards {
            let is_guarded = |&index: &usize| {
                let pattern = &set.patterns[index];
                let SourceKind::Node { record, .. } = pattern.source.kind else { return false };
                let ResultKind::Instruction(id) = pattern.result.kind else { return false };
                *record == guard.node && matches_any(&guard.selecting, &names_of(&set[id]))
            };
            for index in (0..set.patterns.len()).filter(is_guarded).collect::<Vec<_>>() {
                let predicate = NodePredicateId::new(set.node_predicates.len());
                let fragment = Fragment::parse(&guard.code, None);
                set.node_predicates.push(NodePredicate {
                    name: Name::new(&guard.name),
                    checks: Vec::new(),
                    code: Some(NodeCode { subject: CodeSubject::Node, fragment }),
                    span: set.patterns[index].origin.span,
                });
                let call = PredicateCall { predicate, operands: Vec::new() };
                set.patterns[index].source.predicates.push(call);
            }
        }
    }
}

fn names_of(instruction: &Instruction) -> [&str; 2] {
    [&instruction.name, instruction.asm.split_whitespace().next().unwrap_or_default()]
}

fn matching<'a>(supplies: &'a [Supply], names: &[&str]) -> Supplied<'a> {
    Supplied(supplies.iter().filter(|supply| matches_any(&supply.of, names)).collect())
}

fn matches_any(wildcards: &str, names: &[&str]) -> bool {
    wildcards.split_whitespace().any(|wildcard| names.iter().any(|name| matches(wildcard, name)))
}

fn matches(wildcard: &str, name: &str) -> bool {
    let Some((start, rest)) = wildcard.split_once('*') else { return wildcard == name };
    let Some(name) = name.strip_prefix(start) else { return false };
    rest.is_empty() || name.char_indices().any(|(at, _)| matches(rest, &name[at..]))
}
