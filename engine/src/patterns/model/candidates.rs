//! For each opcode, the patterns whose root it may be.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::directory::Directory;
use super::{NodePredicateId, Pattern, PatternType, PredicateId, SourceKind, SourceNode, Table};
use crate::dag::{CondCode, Opcode, PatternId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CandidateIndex {
    by_name: Directory,
    /// By [`Opcode::generic_index`], which is quicker than the name.
    generic: Vec<Option<usize>>,
    lists: Table<Candidates>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidates {
    pub opcode: Opcode,
    /// In the order to try them.
    pub patterns: Vec<PatternId>,
    /// One for each pattern.
    pub outlines: Vec<Outline>,
}

/// What a pattern asks of a node and its direct operands. Most candidates fail on this, and so are
/// never read from the cache.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub ty: Option<PatternType>,
    pub operands: SmallVec<[OperandOutline; 3]>,
    pub node_predicates: SmallVec<[NodePredicateId; 4]>,
    pub predicates: SmallVec<[PredicateId; 4]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum OperandOutline {
    Any,
    OfType(PatternType),
    Node(Opcode),
    CondCode(CondCode),
}

impl CandidateIndex {
    pub fn new(lists: FxHashMap<Opcode, Vec<PatternId>>, all: &Table<Pattern>) -> Self {
        let outlined = |(opcode, patterns): (_, Vec<PatternId>)| {
            let outlines = patterns.iter().map(|id| Outline::of(&all[id.index()])).collect();
            Candidates { opcode, patterns, outlines }
        };
        let lists: Vec<Candidates> = lists.into_iter().map(outlined).collect();
        let by_name = Directory::new(lists.iter().map(|list| list.opcode.qualified_name()));
        let mut generic = vec![None; Opcode::GENERIC.len()];
        for (place, list) in lists.iter().enumerate() {
            list.opcode.generic_index().inspect(|&index| generic[index] = Some(place));
        }
        Self { by_name, generic, lists: lists.into() }
    }

    pub fn of(&self, opcode: Opcode) -> Option<&Candidates> {
        let name_at = |index: usize| self.lists[index].opcode.qualified_name();
        let place = match opcode.generic_index() {
            Some(index) => *self.generic.get(index)?,
            None => self.by_name.find(opcode.qualified_name(), name_at),
        };
        Some(&self.lists[place?])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Candidates> {
        self.lists.iter()
    }
}

impl Outline {
    fn of(pattern: &Pattern) -> Self {
        let root = &pattern.source;
        Self {
            ty: root.types.first().copied(),
            operands: root.children.iter().map(OperandOutline::of).collect(),
            node_predicates: root.predicates.iter().map(|call| call.predicate).collect(),
            predicates: SmallVec::from_slice(&pattern.predicates),
        }
    }
}

impl OperandOutline {
    fn of(operand: &SourceNode) -> Self {
        match operand.kind {
            SourceKind::Node { opcode, .. } => Self::Node(opcode),
            SourceKind::CondCode(code) => Self::CondCode(code),
            _ => operand.types.first().map_or(Self::Any, |&ty| Self::OfType(ty)),
        }
    }
}
