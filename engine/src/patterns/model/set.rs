use std::cmp::Reverse;
use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::candidates::CandidateIndex;
use super::directory::Directory;
use super::*;
use crate::dag::{InstructionId, Opcode, PatternId, RegClassId, RegisterId};
use crate::patterns::contract::Contract;
use crate::patterns::fragment::Subject;
use crate::patterns::ledger::Ledger;
use crate::patterns::platform::Platform;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::upstream::Joining;
use crate::source::{Diagnostic, SourceMap, Span};

/// Everything that a target's TableGen files define. Index it with any of its ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PatternSet {
    /// The files that every span in the set refers to.
    pub(crate) sources: Lazy<SourceMap>,
    pub(crate) platform: Platform,
    /// What the back end knows of the set. It is empty for LLVM's own patterns.
    pub(crate) contract: Contract,
    /// In llvm-tblgen's order of listing: instruction patterns, `Pat`s, then variants.
    pub(crate) patterns: Table<Pattern>,
    pub(crate) instructions: Table<Instruction>,
    pub(crate) register_classes: Vec<RegisterClass>,
    pub(crate) registers: Vec<Register>,
    pub(crate) sub_reg_indices: Vec<SubRegIndex>,
    pub(crate) nodes: Vec<NodeInfo>,
    pub(crate) intrinsics: Table<Intrinsic>,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) node_predicates: Vec<NodePredicate>,
    pub(crate) transforms: Vec<Transform>,
    pub(crate) complex_patterns: Vec<ComplexPattern>,
    /// One for an LLVM target, and none for any other set. Only a review needs it.
    pub(crate) ledger: Deferred<Table<Ledger>>,
    /// Patterns that were left out because they can never match.
    pub(crate) warnings: Vec<Diagnostic>,
    /// Why some of an LLVM target's records were left out. In any other set that is an error.
    pub(crate) unread: Vec<Diagnostic>,
    pub(crate) joining: Joining,
    pub(in crate::patterns) lookup: Lookup,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::patterns) struct Lookup {
    candidates: CandidateIndex,
    instructions: Directory,
    pseudos: FxHashMap<Pseudo, InstructionId>,
    classes: FxHashMap<Name, RegClassId>,
    registers: Directory,
    intrinsics: Directory,
    nodes: FxHashMap<Opcode, usize>,
}

macro_rules! indexed_by {
    ($($id:ty => $table:ident: $item:ty,)*) => {$(
        impl Index<$id> for PatternSet {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

indexed_by! {
    PatternId => patterns: Pattern,
    InstructionId => instructions: Instruction,
    RegClassId => register_classes: RegisterClass,
    RegisterId => registers: Register,
    SubRegIndexId => sub_reg_indices: SubRegIndex,
    PredicateId => predicates: Predicate,
    NodePredicateId => node_predicates: NodePredicate,
    TransformId => transforms: Transform,
    ComplexPatternId => complex_patterns: ComplexPattern,
}

impl PatternSet {
    /// The patterns whose root may be a node with this opcode, in the order to try them.
    pub(crate) fn candidates(&self, opcode: Opcode) -> &[PatternId] {
        self.lookup.candidates.of(opcode).map_or(&[], |list| &list.patterns)
    }

    /// The same patterns, each with its outline.
    pub(crate) fn outlined_candidates(
        &self,
        opcode: Opcode,
    ) -> impl Iterator<Item = (PatternId, &Outline)> {
        let list = self.lookup.candidates.of(opcode);
        list.into_iter().flat_map(|list| list.patterns.iter().copied().zip(&list.outlines))
    }

    pub(in crate::patterns) fn all_candidates(
        &self,
    ) -> impl Iterator<Item = (Opcode, &[PatternId])> {
        self.lookup.candidates.iter().map(|list| (list.opcode, list.patterns.as_slice()))
    }

    pub(crate) fn pattern_ids(&self) -> impl Iterator<Item = PatternId> + use<> {
        (0..self.patterns.len()).map(PatternId::new)
    }

    pub(crate) fn instruction(&self, name: &str) -> Option<InstructionId> {
        self.lookup
            .instructions
            .find(name, |at| self.instructions[at].name.as_str())
            .map(InstructionId::new)
    }

    /// A set that loads has all of them.
    pub(crate) fn pseudo(&self, pseudo: Pseudo) -> InstructionId {
        self.lookup.pseudos[&pseudo]
    }

    pub(crate) fn register_class(&self, name: &str) -> Option<RegClassId> {
        self.lookup.classes.get(name).copied()
    }

    pub(crate) fn register(&self, name: &str) -> Option<RegisterId> {
        self.lookup.registers.find(name, |at| self.registers[at].name.as_str()).map(RegisterId::new)
    }

    /// The index of the part that starts at bit `offset` and is `bits` wide.
    pub(crate) fn sub_reg_index(&self, offset: u32, bits: u32) -> Option<SubRegIndexId> {
        let fits = |index: &SubRegIndex| index.offset == offset && index.bits == bits;
        self.sub_reg_indices.iter().position(fits).map(SubRegIndexId::new)
    }

    /// The first `SDNode` record with this opcode.
    pub(crate) fn node(&self, opcode: Opcode) -> Option<&NodeInfo> {
        self.lookup.nodes.get(&opcode).map(|&index| &self.nodes[index])
    }

    /// The intrinsic that a call names. Only an overloaded one may have suffixes, and the longest
    /// name wins. A plain word is no suffix: `rsq.clamp` is another operation than `rsq`.
    pub(crate) fn intrinsic<'n>(&self, callee: &'n str) -> Option<&Intrinsic> {
        let named = |name: &str| {
            let at = self.lookup.intrinsics.find(name, |at| self.intrinsics[at].name.as_str())?;
            Some(&self.intrinsics[at])
        };
        named(callee).or_else(|| {
            let may_be_type = |part: &str| {
                part.contains(|c: char| !c.is_ascii_alphabetic())
                    || ["half", "bfloat", "float", "double", "ptr"].contains(&part)
                    // NVVM's letters, from before these intrinsics were overloaded.
                    || ["f", "d", "i", "ll"].contains(&part)
            };
            let without_type = |name: &&'n str| {
                let dot = name.bytes().rposition(|byte| byte == b'.')?;
                may_be_type(&name[dot + 1..]).then(|| &name[..dot])
            };
            let prefixes = std::iter::successors(without_type(&callee), without_type);
            prefixes.filter_map(named).find(|intrinsic| intrinsic.is_overloaded())
        })
    }

    /// The pattern's first predicate that is false on `subtarget`. One that is opaque, or that
    /// depends on the function, may hold.
    pub(crate) fn unmet_predicate(
        &self,
        id: PatternId,
        subtarget: &Subtarget,
    ) -> Option<PredicateId> {
        let is_false = |&predicate: &PredicateId| {
            self[predicate].condition.test(subtarget, &Subject::default()) == Ok(false)
        };
        self[id].predicates.iter().copied().find(is_false)
    }

    /// The opcodes that the root of `pattern` may have.
    pub(crate) fn root_opcodes<'a>(&'a self, pattern: &'a Pattern) -> &'a [Opcode] {
        match &pattern.source.kind {
            SourceKind::Node { opcode, .. } => std::slice::from_ref(opcode),
            SourceKind::Complex { pattern, .. } => &self[*pattern].roots,
            SourceKind::Int(_) => &[Opcode::Constant],
            SourceKind::AllOnesVector | SourceKind::AllZerosVector => &[Opcode::BuildVector],
            _ => &[],
        }
    }

    /// Sorts patterns as llvm-tblgen does: of two that match a node, the smaller key wins.
    pub(crate) fn priority(&self, id: PatternId) -> impl Ord + use<> {
        let pattern = &self[id];
        let shape = match pattern.source.types.first() {
            Some(PatternType::Value(ty)) => (ty.is_vector(), ty.is_float()),
            _ => (false, false),
        };
        let complexity = Reverse(pattern.complexity.total());
        // llvm-tblgen numbers the commuted forms after all patterns as they are written.
        let rank = (pattern.variant_of.is_some(), pattern.source_order, id);
        (shape, complexity, pattern.cost, pattern.size, rank)
    }

    /// Visits the spans of everything but patterns, instructions and intrinsics, which are shared.
    pub(in crate::patterns) fn visit_small_spans(&mut self, visit: impl Fn(&mut Span) + Copy) {
        self.register_classes.iter_mut().for_each(|it| it.origin.visit_spans(visit));
        for predicate in &mut self.predicates {
            visit(&mut predicate.span);
            predicate.condition.visit_span(visit);
        }
        for predicate in &mut self.node_predicates {
            visit(&mut predicate.span);
            predicate.code.iter_mut().for_each(|code| code.fragment.visit_span(visit));
        }
        for transform in &mut self.transforms {
            visit(&mut transform.span);
            transform.code.visit_span(visit);
        }
        self.complex_patterns.iter_mut().for_each(|it| visit(&mut it.span));
        self.registers.iter_mut().for_each(|it| visit(&mut it.span));
        self.sub_reg_indices.iter_mut().for_each(|it| visit(&mut it.span));
        self.nodes.iter_mut().for_each(|it| visit(&mut it.span));
    }
}

/// It is built once everything else is in place.
impl Lookup {
    pub fn of(set: &PatternSet) -> Self {
        let mut candidates: FxHashMap<Opcode, Vec<PatternId>> = FxHashMap::default();
        let mut ids: Vec<PatternId> = set.pattern_ids().collect();
        ids.sort_by_cached_key(|&id| set.priority(id));
        for id in ids {
            for &opcode in set.root_opcodes(&set[id]) {
                candidates.entry(opcode).or_default().push(id);
            }
        }
        Self::with_candidates(set, candidates)
    }

    /// Of two records with one name, the later is found.
    pub fn with_candidates(
        set: &PatternSet,
        candidates: FxHashMap<Opcode, Vec<PatternId>>,
    ) -> Self {
        let instructions = set.instructions.iter().enumerate();
        let pseudos =
            instructions.filter_map(|(at, it)| Some((it.pseudo?, InstructionId::new(at))));
        let classes = set.register_classes.iter().enumerate();
        let nodes = set.nodes.iter().enumerate().rev();
        Lookup {
            candidates: CandidateIndex::new(candidates, &set.patterns),
            instructions: Directory::new(set.instructions.iter().map(|it| it.name.as_str())),
            pseudos: pseudos.collect(),
            classes: classes.map(|(at, class)| (class.name, RegClassId::new(at))).collect(),
            registers: Directory::new(set.registers.iter().map(|it| it.name.as_str())),
            intrinsics: Directory::new(set.intrinsics.iter().map(|it| it.name.as_str())),
            nodes: nodes.map(|(at, node)| (node.opcode, at)).collect(),
        }
    }
}
