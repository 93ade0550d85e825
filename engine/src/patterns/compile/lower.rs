//! From typed trees of records to the set's plain data.

use rustc_hash::FxHashMap;

use super::catalog::{Catalog, Kind, code, optional_text, text};
use super::rules::Rule;
use super::tree::{Head, Tree};
use super::types::Mode;
use super::{Result, measure, node_checks};
use crate::dag::{CondCode, Opcode};
use crate::patterns::fragment::Fragment;
use crate::patterns::{
    BindingId, InstructionFlags, Name, NodePredicateId, Pattern, PatternSet, PatternType,
    Predicate, PredicateCall, PredicateId, ResultKind, ResultNode, SourceKind, SourceNode,
    Transform, TransformId,
};
use crate::tablegen::{Record, RecordId};

/// Where the records that patterns refer to stand in the set. Each is added when it is first used.
#[derive(Default)]
pub struct Places {
    pub node_predicates: FxHashMap<RecordId, NodePredicateId>,
    pub transforms: FxHashMap<RecordId, TransformId>,
    modes: FxHashMap<Option<RecordId>, PredicateId>,
}

pub fn read_transform(record: Record<'_>) -> Transform {
    Transform {
        name: Name::new(record.name()),
        code: code(record, "XFormFunction"),
        span: record.span(),
    }
}

pub struct Lowering<'c, 'a> {
    catalog: &'c Catalog<'a>,
    set: &'c mut PatternSet,
    places: &'c mut Places,
    /// The rest belongs to the pattern in hand.
    bindings: Vec<Name>,
    /// The operands of each named `ComplexPattern`.
    parts: Vec<(&'a str, Vec<BindingId>)>,
    /// By scope and position.
    captures: Vec<(u32, usize, BindingId)>,
}

impl<'c, 'a> Lowering<'c, 'a> {
    pub fn new(catalog: &'c Catalog<'a>, set: &'c mut PatternSet, places: &'c mut Places) -> Self {
        Self { catalog, set, places, bindings: Vec::new(), parts: Vec::new(), captures: Vec::new() }
    }

    /// It has no `variant_of` yet.
    pub fn lower(&mut self, rule: &Rule<'a>) -> Result<Pattern> {
        let (catalog, shared, record) = (self.catalog, &rule.shared, rule.shared.record);
        self.bindings.clear();
        self.parts.clear();
        self.captures.clear();
        let source = self.source(record, &rule.source)?;
        let mut results = Vec::new();
        self.result(record, &shared.result, &mut results)?;
        let Ok([result]) = <[_; 1]>::try_from(results) else {
            return Err(record.error("a result must be one value"));
        };
        let mut predicates = shared.predicates.clone();
        predicates.retain(|&id| !self.set[id].condition.is_empty());
        predicates.extend(shared.mode.map(|mode| self.mode_predicate(mode, record)).transpose()?);
        let (cost, size) = measure::cost(catalog, self.set, &shared.result);
        Ok(Pattern {
            name: (!record.is_anonymous()).then(|| Name::new(record.name())),
            source,
            result,
            source_text: rule.source.spell(catalog, self.set),
            result_text: shared.result.spell(catalog, self.set),
            bindings: self.bindings.clone(),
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
        })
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
        let children = tree.children.iter().map(|child| self.source(owner, child));
        let mut children = children.collect::<Result<Vec<_>>>()?;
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
            predicates
                .push(PredicateCall { predicate: self.node_predicate(call.fragment)?, operands });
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
        let mut children = Vec::new();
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
                ResultKind::Transform(self.transform(record))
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

    fn node_predicate(&mut self, fragment: Record<'a>) -> Result<NodePredicateId> {
        let next = NodePredicateId::new(self.set.node_predicates.len());
        if !self.places.node_predicates.contains_key(&fragment.id()) {
            self.set.node_predicates.push(node_checks::read(self.catalog, fragment)?);
        }
        Ok(*self.places.node_predicates.entry(fragment.id()).or_insert(next))
    }

    fn transform(&mut self, record: Record<'a>) -> TransformId {
        *self.places.transforms.entry(record.id()).or_insert_with(|| {
            self.set.transforms.push(read_transform(record));
            TransformId::new(self.set.transforms.len() - 1)
        })
    }

    /// The test for a hardware mode. The default mode is the one where no other's test holds.
    fn mode_predicate(&mut self, mode: Mode<'a>, user: Record<'a>) -> Result<PredicateId> {
        if let Some(&id) = self.places.modes.get(&mode.map(Record::id)) {
            return Ok(id);
        }
        let test = |mode: Record| -> Result<String> {
            let predicates = self.catalog.predicates(mode)?.into_iter();
            let mut tests: Vec<String> =
                predicates.map(|id| format!("({})", self.set[id].condition.text())).collect();
            if tests.is_empty() {
                tests.push(format!("Subtarget->checkFeatures(\"{}\")", text(mode, "Features")));
            }
            Ok(tests.join(" && "))
        };
        let condition = match mode {
            Some(mode) => test(mode)?,
            None => {
                let others = self.catalog.modes.iter().flatten().map(|&other| test(other));
                format!("!({})", others.collect::<Result<Vec<_>>>()?.join(" || "))
            }
        };
        let id = PredicateId::new(self.set.predicates.len());
        self.set.predicates.push(Predicate {
            name: Name::new(mode.map_or("DefaultMode", Record::name)),
            condition: Fragment::parse(&condition, None),
            span: mode.unwrap_or(user).span(),
        });
        self.places.modes.insert(mode.map(Record::id), id);
        Ok(id)
    }
}
