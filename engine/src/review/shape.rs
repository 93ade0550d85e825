//! Patterns in a normal form, from which everything that cannot affect selection is gone: the names
//! of bindings, fragments and records, the classes on leaves, and the order of predicates.
//!
//! A constant has one form however it is matched: as a literal, as `imm` with predicates, or by a
//! Rust selector on an immediate.

use super::availability::conditions;
use super::code::{Body, Code, Domain, Key};
use crate::codegen::select::SelectorCode;
use crate::dag::{CondCode, Opcode, PatternId, ValueType};
use crate::patterns::fragment::Fragment;
use crate::patterns::{
    BindingId, CodeSubject, ComplexPatternId, Name, NodeCheck, NodeProperties, Pattern, PatternSet,
    PatternType, PatternTypes, ResultKind, ResultNode, SourceKind, SourceNode, preorder,
};
use crate::targets;

/// A node of a source by its rank in preorder, and one of the operands if a selector gives it.
pub type Position = (usize, Option<usize>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Any,
    Node(Opcode, NodeProperties),
    /// `is_target` is `None` if either kind of constant will do.
    Constant {
        is_target: Option<bool>,
    },
    CondCode(CondCode),
    Type(ValueType),
    Register(Name),
    Splat {
        ones: bool,
    },
    /// `repeats` says for each operand which earlier value it must equal.
    Selector {
        name: Name,
        properties: NodeProperties,
        repeats: Vec<Option<Position>>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    pub head: Head,
    pub types: PatternTypes,
    pub rank: usize,
    /// The rank of the first node that must be the same value; its own if there is none.
    pub same_as: usize,
    pub checks: Vec<NodeCheck>,
    pub codes: Vec<Code<'a>>,
    /// What the codes get as `Operands`.
    pub captures: Vec<(Code<'a>, Vec<Option<Position>>)>,
    pub children: Vec<Shape<'a>>,
}

impl<'a> Shape<'a> {
    pub fn leaf(head: Head, ty: ValueType) -> Self {
        let types = [PatternType::Value(ty)].into();
        let (checks, codes, captures, children) = Default::default();
        Shape { head, types, rank: 0, same_as: 0, checks, codes, captures, children }
    }

    pub fn walk(&self) -> impl Iterator<Item = &Shape<'a>> {
        preorder(self, |shape| &shape.children)
    }

    pub fn value_type(&self) -> Option<ValueType> {
        if let Some(&PatternType::Value(ty)) = self.types.first() { Some(ty) } else { None }
    }

    /// What its codes are run on.
    pub fn domain(&self) -> Domain {
        match (&self.head, self.value_type()) {
            (Head::Constant { is_target }, Some(ty)) => {
                Domain::Constant { ty, is_target: is_target.unwrap_or(false) }
            }
            (&Head::Node(opcode, properties), ty) => {
                let more = NodeProperties::HAS_CHAIN | NodeProperties::OUT_GLUE;
                let is_single = self.types.len() == 1 && !properties.intersects(more);
                Domain::Node { opcode: Some(opcode), ty, is_single }
            }
            (_, ty) => Domain::Node { opcode: None, ty, is_single: false },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Emitted<'a> {
    /// By a number that an instruction shares with its partner in the other revision.
    Instruction(usize, PatternTypes, Vec<Emitted<'a>>),
    Matched {
        at: Option<Position>,
        immediate: bool,
    },
    Int(i64, PatternTypes),
    /// A register, a class or an index.
    Named(Name, PatternTypes),
    Apply(Code<'a>, Box<Emitted<'a>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Normal<'a> {
    pub source: Shape<'a>,
    pub result: Emitted<'a>,
    pub conditions: Vec<Code<'a>>,
    pub roots: Vec<Opcode>,
    pub implicit_results: Vec<Name>,
}

/// The patterns of one set in normal form.
pub struct Shapes<'a> {
    pub set: &'a PatternSet,
    normals: Vec<Normal<'a>>,
}

impl<'a> Shapes<'a> {
    /// `identities` gives the number of each instruction.
    pub fn new(set: &'a PatternSet, identities: &[usize]) -> Self {
        let normals =
            set.patterns.iter().map(|pattern| normalize(set, pattern, &|at| identities[at]));
        Shapes { set, normals: normals.collect() }
    }

    pub fn alone(set: &'a PatternSet) -> Self {
        Self::new(set, &Vec::from_iter(0..set.instructions.len()))
    }
}

impl<'a> std::ops::Index<PatternId> for Shapes<'a> {
    type Output = Normal<'a>;

    fn index(&self, id: PatternId) -> &Normal<'a> {
        &self.normals[id.index()]
    }
}

pub fn normalize<'a>(
    set: &'a PatternSet,
    pattern: &'a Pattern,
    identity: &dyn Fn(usize) -> usize,
) -> Normal<'a> {
    let mut normalizer = Normalizer { set, bound: vec![None; pattern.bindings.len()], ranks: 0 };
    let source = normalizer.source(&pattern.source, false);
    let mut roots = set.root_opcodes(pattern).to_vec();
    roots.sort();
    Normal {
        source,
        result: normalizer.result(&pattern.result, identity),
        conditions: conditions(set, &pattern.predicates),
        roots,
        implicit_results: pattern.implicit_results.iter().map(|&id| set[id].name).collect(),
    }
}

#[derive(Clone, Copy)]
struct Bound<'a> {
    at: Position,
    is_target_constant: bool,
    /// The selector on an immediate that computes it from the node.
    through: Option<Code<'a>>,
}

struct Normalizer<'a> {
    set: &'a PatternSet,
    bound: Vec<Option<Bound<'a>>>,
    ranks: usize,
}

impl<'a> Normalizer<'a> {
    fn code(&self, name: Name, body: Body<'a>) -> Code<'a> {
        Code { name, body, platform: &self.set.platform, uses: &[] }
    }

    fn fragment(&self, name: Name, fragment: &'a Fragment, subject: CodeSubject) -> Code<'a> {
        Code {
            uses: fragment.uses(),
            ..self.code(name, Body::Fragment(fragment.linked(), subject))
        }
    }

    fn position(&self, binding: BindingId) -> Option<Position> {
        self.bound[binding.index()].map(|bound| bound.at)
    }

    fn on_immediate(&self, id: ComplexPatternId) -> Option<Code<'a>> {
        let complex = &self.set[id];
        if let Some(code) = &complex.on_immediate {
            return Some(self.fragment(complex.selector, code, CodeSubject::Node));
        }
        let target = (!self.set.is_upstream()).then(|| targets::for_family(self.set.family()))?;
        let selector = target.selectors().iter().find(|it| complex.selector == it.name)?;
        match selector.code {
            SelectorCode::OnImmediate(select) if complex.operand_count == 1 => {
                Some(self.code(complex.selector, Body::Selector(select)))
            }
            _ => None,
        }
    }

    /// An immediate argument of an intrinsic is always a `TargetConstant`.
    fn source(&mut self, node: &'a SourceNode, is_immediate_argument: bool) -> Shape<'a> {
        let (set, rank) = (self.set, self.ranks);
        self.ranks += 1;
        let constant = Head::Constant { is_target: is_immediate_argument.then_some(true) };
        let mut codes = Vec::new();
        let mut immediate_arguments = &[][..];
        let head = match &node.kind {
            SourceKind::Node { opcode: Opcode::Constant | Opcode::ConstantFp, .. } => {
                Head::Constant { is_target: Some(false) }
            }
            SourceKind::Node {
                opcode: Opcode::TargetConstant | Opcode::TargetConstantFp, ..
            } => Head::Constant { is_target: Some(true) },
            &SourceKind::Node { opcode, properties, .. } => {
                if let Opcode::Intrinsic(name) = opcode {
                    immediate_arguments =
                        set.intrinsic(name).map_or(&[], |it| &it.immediate_arguments);
                }
                // The variants already show what these two do.
                Head::Node(
                    opcode,
                    properties - NodeProperties::COMMUTATIVE - NodeProperties::ASSOCIATIVE,
                )
            }
            SourceKind::Any { .. } if is_immediate_argument => constant,
            SourceKind::Any { .. } => Head::Any,
            &SourceKind::Int(int) => {
                codes.push(self.code(Name::new("a literal"), Body::Literal(int)));
                constant
            }
            SourceKind::CondCode(code) => Head::CondCode(*code),
            SourceKind::Type(ty) => Head::Type(*ty),
            SourceKind::Register(register) => Head::Register(set[*register].name),
            SourceKind::AllOnesVector => Head::Splat { ones: true },
            SourceKind::AllZerosVector => Head::Splat { ones: false },
            SourceKind::Complex { pattern, operands } => {
                let repeats: Vec<_> = operands.iter().map(|part| self.position((*part)?)).collect();
                let through = self.on_immediate(*pattern).filter(|_| repeats == [None]);
                for (index, part) in operands.iter().enumerate() {
                    let at = (rank, through.is_none().then_some(index));
                    if let Some(part) = part {
                        let is_target_constant = is_immediate_argument && through.is_some();
                        self.bound[part.index()] = Some(Bound { at, is_target_constant, through });
                    }
                }
                codes.extend(through);
                let (name, properties) = (set[*pattern].selector, set[*pattern].properties);
                if through.is_some() {
                    constant
                } else {
                    Head::Selector { name, properties, repeats }
                }
            }
        };
        let is_target_constant = head == Head::Constant { is_target: Some(true) };
        let here = Bound { at: (rank, None), is_target_constant, through: None };
        let same_as =
            node.binding.map_or(rank, |it| self.bound[it.index()].get_or_insert(here).at.0);
        let children = node.children.iter().enumerate();
        let children =
            children.map(|(at, it)| self.source(it, immediate_arguments.contains(&at))).collect();

        let (mut checks, mut captures) = (Vec::new(), Vec::new());
        for call in &node.predicates {
            let predicate = &set[call.predicate];
            checks.extend(predicate.checks.iter().cloned());
            let Some(code) = &predicate.code else { continue };
            let code = self.fragment(predicate.name, &code.fragment, code.subject);
            codes.push(code);
            if !call.operands.is_empty() {
                captures.push((code, call.operands.iter().map(|&it| self.position(it)).collect()));
            }
        }
        for check in &mut checks {
            if let NodeCheck::AddressSpace(spaces) = check {
                spaces.sort_unstable();
                spaces.dedup();
            }
        }
        checks.sort();
        checks.dedup();
        let types = node.types.clone();
        let mut shape = Shape { head, types, rank, same_as, checks, codes, captures, children };
        self.unify_tests_of_one_use(&mut shape);
        shape.codes.sort_by_key(Code::key);
        shape.codes.dedup();
        shape
    }

    /// The field counts the uses of the first result, and the code those of all results.
    fn unify_tests_of_one_use(&self, shape: &mut Shape<'a>) {
        let is_single = matches!(shape.domain(), Domain::Node { is_single: true, .. });
        let is_the_code = |code: &Code| {
            is_single && matches!(code.key(), Key::Tokens("return N -> hasOneUse ( ) ;", _))
        };
        if shape.checks.contains(&NodeCheck::HasOneUse) || shape.codes.iter().any(is_the_code) {
            shape.checks.retain(|check| *check != NodeCheck::HasOneUse);
            shape.codes.retain(|code| !is_the_code(code));
            shape.codes.extend(Code::for_uses(&NodeCheck::HasOneUse, &self.set.platform));
        }
    }

    fn result(&self, node: &'a ResultNode, identity: &dyn Fn(usize) -> usize) -> Emitted<'a> {
        let (set, types) = (self.set, node.types.clone());
        let mut children = node.children.iter().map(|child| self.result(child, identity));
        match node.kind {
            ResultKind::Instruction(id) => {
                Emitted::Instruction(identity(id.index()), types, children.collect())
            }
            ResultKind::Binding { binding, immediate } => {
                let bound = self.bound[binding.index()];
                let immediate = immediate || bound.is_some_and(|it| it.is_target_constant);
                let matched = Emitted::Matched { at: bound.map(|it| it.at), immediate };
                match bound.and_then(|it| it.through) {
                    Some(selector) => Emitted::Apply(selector, matched.into()),
                    None => matched,
                }
            }
            ResultKind::Int(int) => Emitted::Int(int, types),
            ResultKind::Register(id) => Emitted::Named(set[id].name, types),
            ResultKind::NoRegister => Emitted::Named(Name::new("zero_reg"), types),
            ResultKind::Undefined => Emitted::Named(Name::new("undef_tied_input"), types),
            ResultKind::SubRegIndex(id) => Emitted::Named(set[id].name, types),
            ResultKind::RegisterClass(id) => Emitted::Named(set[id].name, types),
            ResultKind::Transform(id) => {
                let code = self.fragment(set[id].name, &set[id].code, CodeSubject::Node);
                let argument = children.next().expect("a transform has one argument");
                Emitted::Apply(code, argument.into())
            }
        }
    }
}
