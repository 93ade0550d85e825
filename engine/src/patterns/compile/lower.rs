//! From typed trees of records to the set's plain data.

use super::catalog::{Catalog, Kind, optional_text};
use super::places::Needs;
use super::rules::Rule;
use super::tree::{Head, Tree};
use super::{Result, measure};
use crate::dag::{CondCode, Opcode};
use crate::patterns::{
    BindingId, InstructionFlags, Name, NodePredicateId, Pattern, PatternSet, PatternType,
    PredicateCall, ResultKind, ResultNode, SourceKind, SourceNode, TransformId,
};
use crate::tablegen::Record;

/// The pattern has no `variant_of` yet, and has yet to be linked with what it needs.
pub fn lower<'a>(
    catalog: &Catalog<'a>,
    set: &PatternSet,
    rule: &Rule<'a>,
) -> Result<(Pattern, Needs<'a>)> {
    let needs =
        Needs { mode: rule.shared.mode.map(|mode| (mode, rule.shared.record)), ..Needs::default() };
    Lowering { catalog, set, needs, bindings: Vec::new(), parts: Vec::new(), captures: Vec::new() }
        .pattern(rule)
}

struct Lowering<'c, 'a> {
    catalog: &'c Catalog<'a>,
    set: &'c PatternSet,
    needs: Needs<'a>,
    bindings: Vec<Name>,
    /// The operands of each named `ComplexPattern`.
    parts: Vec<(&'a str, Vec<BindingId>)>,
    /// By scope and position.
    captures: Vec<(u32, usize, BindingId)>,
}

impl<'a> Lowering<'_, 'a> {
    fn pattern(mut self, rule: &Rule<'a>) -> Result<(Pattern, Needs<'a>)> {
        let (catalog, shared, record) = (self.catalog, &rule.shared, rule.shared.record);
        let source = self.source(record, &rule.source)?;
        let mut results = Vec::new();
        self.result(record, &shared.result, &mut results)?;
        let Ok([result]) = <[_; 1]>::try_from(results) else {
            return Err(record.error("a result must be one value"));
        };
        let mut predicates = shared.predicates.clone();
        predicates.retain(|&id| !self.set[id].condition.is_empty());

        let (cost, size) = measure::cost(catalog, self.set, &shared.result);
        let pattern = Pattern {
            name: (!record.is_anonymous()).then(|| Name::new(record.name())),
            source,
            result,
            source_text: rule.source.spell(catalog, self.set),
            result_text: shared.result.spell(catalog, self.set),
            bindings: self.bindings,
            predicates,
            implicit_results: shared.implicit_results.clone(),
            complexity: measure::complexity(catalog, self.set, rule),
            cost,
            size,
            variant_of: None,
            source_order: record.id().index() as u32,
            waiver: optional_text(record, "LintWaiver"),
            remarks: shared.remarks.clone(),
            origin: shared.origin.clone(),
        };
        Ok((pattern, self.needs))
    }

    fn bind(&mut self, name: &str) -> BindingId {
        BindingId::new(self.bindings.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.bindings.push(Name::new(name));
            self.bindings.len() - 1
        }))
    }

    fn source(&mut self, owner: Record<'a>, tree: &Tree<'a>) -> Result<SourceNode> {
        let mut binding = tree.name.map(|name| self.bind(name));
        for capture in &tree.captures {
            let unnamed = || self.bind(&format!("pred.{}", self.bindings.len()));
            let captured = *binding.get_or_insert_with(unnamed);
            self.captures.push((capture.scope, capture.index, captured));
        }
        let mut children = Vec::with_capacity(tree.children.len());
        for child in &tree.children {
            children.push(self.source(owner, child)?);
        }
        let properties = tree.properties(self.catalog, self.set);
        let node = |opcode, record| SourceKind::Node { opcode, record, properties };
        let kind = match (tree.head, tree.record()) {
            (Head::Int(int), _) => SourceKind::Int(int),
            (_, None) => SourceKind::Any { class: None },
            (_, Some(record)) => match self.catalog.kind(record) {
                Kind::Node(index) => node(self.set.nodes[index].opcode, self.set.nodes[index].name),
                Kind::Intrinsic(index) => {
                    let name = self.set.intrinsics[index].name.as_str();
                    node(Opcode::Intrinsic(name), Name::new(record.name()))
                }
                Kind::Complex(pattern) => {
                    let operands = match tree.name {
                        _ if tree.is_operator() => {
                            let named = children.drain(..).map(|it| it.binding);
                            let padded = named.chain(std::iter::repeat(None));
                            padded.take(self.set[pattern].operand_count).collect()
                        }
                        Some(name) => self.bind_parts(name, self.set[pattern].operand_count),
                        None => vec![None; self.set[pattern].operand_count],
                    };
                    SourceKind::Complex { pattern, operands }
                }
                Kind::CondCode => SourceKind::CondCode(
                    CondCode::from_name(record.name())
                        .ok_or_else(|| owner.error(format!("`{record:?}` is no condition code")))?,
                ),
                Kind::ValueType if tree.name.is_none() => {
                    let universe = &self.catalog.universe;
                    match universe.resolve(universe.of(record, None)) {
                        Some(PatternType::Value(ty)) => SourceKind::Type(ty),
                        _ => return Err(owner.error(format!("`{record:?}` needs a `$name`"))),
                    }
                }
                Kind::Register(register) => SourceKind::Register(register),
                Kind::Class(class) => SourceKind::Any { class: Some(class) },
                _ if tree.is("immAllOnesV") => SourceKind::AllOnesVector,
                _ if tree.is("immAllZerosV") => SourceKind::AllZerosVector,
                _ => SourceKind::Any { class: None },
            },
        };
        let mut predicates = Vec::new();
        self.captures.sort_unstable();
        self.captures.dedup_by_key(|&mut (scope, index, _)| (scope, index));
        for call in &tree.calls {
            let captured = self.captures.iter().filter(|(scope, ..)| *scope == call.scope);
            let operands = captured.map(|&(.., binding)| binding).collect();
            let predicate = NodePredicateId::new(self.needs.node_predicates.len());
            self.needs.node_predicates.push(call.fragment);
            predicates.push(PredicateCall { predicate, operands });
        }
        Ok(SourceNode { kind, types: tree.types.clone(), binding, predicates, children })
    }

    fn bind_parts(&mut self, name: &'a str, count: usize) -> Vec<Option<BindingId>> {
        let parts: Vec<_> = (0..count).map(|index| self.bind(&format!("{name}.{index}"))).collect();
        self.parts.push((name, parts.clone()));
        parts.into_iter().map(Some).collect()
    }

    /// Appends the machine operands that `tree` gives.
    fn result(
        &mut self,
        owner: Record<'a>,
        tree: &Tree<'a>,
        out: &mut Vec<ResultNode>,
    ) -> Result<()> {
        let node = |kind, children| ResultNode { kind, types: tree.types.clone(), children };
        if let Some(name) = tree.name {
            let whole = [self.bind(name)];
            let parts = self.parts.iter().find(|(named, _)| *named == name);
            let immediate = tree.is("imm") || tree.is("fpimm");
            for &binding in parts.map_or(&whole[..], |(_, parts)| parts) {
                out.push(node(ResultKind::Binding { binding, immediate }, Vec::new()));
            }
            return Ok(());
        }
        let mut children = Vec::with_capacity(tree.children.len());
        tree.children.iter().try_for_each(|child| self.result(owner, child, &mut children))?;
        let kind = match (tree.head, tree.kind(self.catalog)) {
            (Head::Int(int), _) => ResultKind::Int(int),
            (Head::Operator(record), Kind::Instruction(id)) => {
                let (wanted, given) = (self.set[id].ins().len(), children.len());
                if wanted != given && !self.set[id].has(InstructionFlags::VARIADIC) {
                    let why = format!("`{record:?}` has {wanted} machine operands, not {given}");
                    return Err(owner.error(why));
                }
                ResultKind::Instruction(id)
            }
            (Head::Operator(record), _) if children.len() == 1 => {
                self.needs.transforms.push(record);
                ResultKind::Transform(TransformId::new(self.needs.transforms.len() - 1))
            }
            (_, Kind::Register(register)) => ResultKind::Register(register),
            (_, Kind::Class(class)) => ResultKind::RegisterClass(class),
            (_, Kind::SubRegIndex(index)) => ResultKind::SubRegIndex(index),
            _ if tree.is("zero_reg") => ResultKind::NoRegister,
            _ if tree.is("undef_tied_input") => ResultKind::Undefined,
            _ => {
                let text = tree.spell(self.catalog, self.set);
                return Err(owner.error(format!("`{text}` cannot be an operand of an instruction")));
            }
        };
        out.push(node(kind, children));
        Ok(())
    }
}
