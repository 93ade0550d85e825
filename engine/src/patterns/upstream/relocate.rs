//! Moves the records of one set into another, as a linker moves code: every id is rewritten.

use crate::dag::{InstructionId, PatternId, RegClassId, RegisterId};
use crate::patterns::{
    ComplexPatternId, DefaultOperand, Instruction, NodePredicateId, OperandKind, Origin, Pattern,
    PatternSet, PredicateId, ResultKind, ResultNode, SourceKind, SourceNode, SubRegIndexId,
    TransformId,
};
use crate::source::{FileId, Span};

/// How far each kind of id moves.
#[derive(Default)]
pub(super) struct Relocation {
    files: usize,
    patterns: usize,
    instructions: usize,
    registers: usize,
    sub_reg_indices: usize,
    predicates: usize,
    node_predicates: usize,
    transforms: usize,
    complex_patterns: usize,
    /// The new id of each class. They stay if it is empty.
    classes: Vec<RegClassId>,
}

impl Relocation {
    /// For records that go after all those of `set`.
    pub fn after(set: &PatternSet) -> Self {
        Self {
            files: set.sources.files().count(),
            patterns: set.patterns.len(),
            instructions: set.instructions.len(),
            registers: set.registers.len(),
            sub_reg_indices: set.sub_reg_indices.len(),
            predicates: set.predicates.len(),
            node_predicates: set.node_predicates.len(),
            transforms: set.transforms.len(),
            complex_patterns: set.complex_patterns.len(),
            classes: Vec::new(),
        }
    }

    pub fn of_classes(classes: Vec<RegClassId>) -> Self {
        Self { classes, ..Self::default() }
    }

    pub fn pattern(&self, id: PatternId) -> PatternId {
        PatternId::new(id.index() + self.patterns)
    }

    pub fn instruction(&self, id: InstructionId) -> InstructionId {
        InstructionId::new(id.index() + self.instructions)
    }

    pub fn register(&self, id: RegisterId) -> RegisterId {
        RegisterId::new(id.index() + self.registers)
    }

    fn class(&self, id: &mut RegClassId) {
        *id = self.classes.get(id.index()).copied().unwrap_or(*id);
    }

    fn registers(&self, ids: &mut [RegisterId]) {
        ids.iter_mut().for_each(|id| *id = self.register(*id));
    }

    fn predicates(&self, ids: &mut [PredicateId]) {
        ids.iter_mut().for_each(|id| *id = PredicateId::new(id.index() + self.predicates));
    }

    fn span(&self, span: &mut Span) {
        span.file = FileId::new(span.file.index() + self.files);
    }

    fn origin(&self, origin: &mut Origin) {
        origin.visit_spans(|span| self.span(span));
    }

    /// Rewrites all the records of `set` in place. Its lookups are then out of date.
    pub fn apply(&self, set: &mut PatternSet) {
        (0..set.patterns.len()).for_each(|index| self.in_pattern(&mut set.patterns[index]));
        (0..set.instructions.len()).for_each(|at| self.in_instruction(&mut set.instructions[at]));
        if self.files > 0 {
            (0..set.intrinsics.len()).for_each(|at| self.origin(&mut set.intrinsics[at].origin));
        }
        set.register_classes.iter_mut().for_each(|class| self.registers(&mut class.members));
        set.visit_small_spans(|span| self.span(span));
    }

    fn in_instruction(&self, instruction: &mut Instruction) {
        self.registers(&mut instruction.implicit_defs);
        self.registers(&mut instruction.implicit_uses);
        self.predicates(&mut instruction.predicates);
        self.origin(&mut instruction.origin);
        for operand in &mut instruction.operands {
            if let OperandKind::Register(class) = &mut operand.kind {
                self.class(class);
            }
            if let Some(DefaultOperand::Register(register)) = &mut operand.default {
                *register = self.register(*register);
            }
        }
    }

    fn in_pattern(&self, pattern: &mut Pattern) {
        self.in_source(&mut pattern.source);
        self.in_result(&mut pattern.result);
        self.predicates(&mut pattern.predicates);
        self.registers(&mut pattern.implicit_results);
        self.origin(&mut pattern.origin);
        pattern.variant_of = pattern.variant_of.map(|id| self.pattern(id));
    }

    fn in_source(&self, node: &mut SourceNode) {
        match &mut node.kind {
            SourceKind::Any { class: Some(class) } => self.class(class),
            SourceKind::Register(register) => *register = self.register(*register),
            SourceKind::Complex { pattern, .. } => {
                *pattern = ComplexPatternId::new(pattern.index() + self.complex_patterns);
            }
            _ => {}
        }
        for call in &mut node.predicates {
            call.predicate = NodePredicateId::new(call.predicate.index() + self.node_predicates);
        }
        node.children.iter_mut().for_each(|child| self.in_source(child));
    }

    fn in_result(&self, node: &mut ResultNode) {
        match &mut node.kind {
            ResultKind::Instruction(id) => *id = self.instruction(*id),
            ResultKind::Register(id) => *id = self.register(*id),
            ResultKind::RegisterClass(id) => self.class(id),
            ResultKind::SubRegIndex(id) => {
                *id = SubRegIndexId::new(id.index() + self.sub_reg_indices)
            }
            ResultKind::Transform(id) => *id = TransformId::new(id.index() + self.transforms),
            _ => {}
        }
        node.children.iter_mut().for_each(|child| self.in_result(child));
    }
}
