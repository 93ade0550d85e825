//! A pattern's source as a graph on any inputs that it matches.

use std::cell::RefCell;

use isel_solver::Term;
use isel_solver::float::Real;

use super::case::{Attempt, Case};
use super::graph::{Graph, Use, Values};
use super::meaning::Reading;
use super::selectors;
use super::value::{Datum, Lane};
use crate::dag::{CondCode, Flags, NodeId, Opcode, ValueType};
use crate::patterns::fragment::{self, Handle, Host, NodeQuery, Subject};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{
    BindingId, CodeSubject, Pattern, PatternSet, PredicateCall, SourceKind, SourceNode,
};
use crate::sim::domain::Domain;

pub(super) struct Source<'a, W> {
    pub set: &'a PatternSet,
    pub subtarget: &'a Subtarget,
    pub case: &'a Case<'a, W>,
    pattern: &'a Pattern,
    pub graph: Graph<W>,
    pub root: usize,
    pub bindings: Vec<Option<Use>>,
    /// The values that the instructions find in a flag: GCN's SCC, or PTX's carry.
    pub flag: Option<Use>,
    /// The selector whose source modifiers are tried, counted down as selectors are met.
    pub modified: Option<u32>,
    tests: Vec<(Use, &'a PredicateCall)>,
}

/// What the predicates made of a source.
#[derive(Default)]
pub(super) struct Findings {
    flags: Vec<(usize, Flags)>,
    /// The nodes whose registers are known to hold zeros above them.
    pub clean: Vec<usize>,
    /// A predicate that cannot be run, and was taken to hold.
    pub skipped: Option<String>,
}

impl<'a, W: Domain> Source<'a, W> {
    /// `modifies` says whether to try source modifiers.
    pub fn new(
        set: &'a PatternSet,
        pattern: &'a Pattern,
        subtarget: &'a Subtarget,
        case: &'a Case<'a, W>,
        modifies: bool,
    ) -> Attempt<Self> {
        let graph = Graph { family: subtarget.family, flushes: false, nodes: Vec::new() };
        let count =
            pattern.source.walk().filter(|node| selectors::has_modifiers(set, node)).count();
        let modified =
            if modifies { case.choose("modified", count as u32 + 1).checked_sub(1) } else { None };
        let bindings = vec![None; pattern.bindings.len()];
        let mut source = Self {
            set,
            subtarget,
            case,
            pattern,
            graph,
            root: 0,
            bindings,
            flag: None,
            modified,
            tests: Vec::new(),
        };
        source.root = source.build(&pattern.source)?.0;
        // Only a mode that flushes makes `fmad` legal.
        source.graph.flushes = subtarget.family == crate::patterns::Family::R600
            || source.graph.nodes.iter().any(|node| node.opcode == Opcode::FMad)
            || source.graph.has_floats() && case.choose("flushes", 2) == 1;
        Ok(source)
    }

    /// Any value, under the name of its binding.
    pub fn input(&mut self, opcode: Opcode, binding: Option<BindingId>, ty: ValueType) -> Use {
        let name = binding.map_or(self.graph.nodes.len().to_string(), |id| {
            self.pattern.bindings[id.index()].to_string()
        });
        let value = Datum::of(ty, |at| {
            Lane::exact(
                self.case
                    .input(&format!("{name} {} {at}", self.graph.nodes.len()), ty.element_bits()),
            )
        });
        self.graph.leaf(opcode, format!("${name}"), value)
    }

    /// The value that a binding already has, or else any.
    pub fn variable(&mut self, opcode: Opcode, binding: Option<BindingId>, ty: ValueType) -> Use {
        let known = binding.and_then(|id| self.bindings[id.index()]);
        let value = known.unwrap_or_else(|| self.input(opcode, binding, ty));
        self.bind(binding, value);
        value
    }

    pub fn bind(&mut self, binding: Option<BindingId>, value: Use) {
        if let Some(id) = binding {
            self.bindings[id.index()].get_or_insert(value);
        }
    }

    fn build(&mut self, node: &'a SourceNode) -> Attempt<Use> {
        use Opcode::*;
        let mut types: Vec<_> = node.types.iter().map(|ty| ty.or(ValueType::I32)).collect();
        let ty = *types.first().ok_or("a node has no result")?;
        let value = match node.kind {
            _ if let Some(known) = node.binding.and_then(|id| self.bindings[id.index()]) => known,
            SourceKind::CondCode(code) => self.code(code),
            SourceKind::Type(ty) => {
                self.graph.leaf(TypeOperand, ty.to_string(), Datum::splat(ty, W::of(0)))
            }
            SourceKind::Node { opcode: CondCode, .. } => {
                let is_float =
                    self.graph.nodes.last().is_some_and(|compared| compared.types[0].is_float());
                let codes = possible_codes(is_float);
                self.code(codes[self.case.choose("condition", codes.len() as u32) as usize])
            }
            _ if !ty.is_data() || ty.element_bits() > 128 => {
                return Err(format!("a value has the type {ty}"));
            }
            SourceKind::Any { .. } => self.input(CopyFromReg, node.binding, ty),
            SourceKind::Register(_) => {
                let value = self.input(CopyFromReg, node.binding, ty);
                *self.flag.insert(value)
            }
            SourceKind::Int(value) => self.graph.constant(ty, W::of(value)),
            SourceKind::AllOnesVector => self.graph.constant(ty, W::of(-1)),
            SourceKind::AllZerosVector => self.graph.constant(ty, W::of(0)),
            SourceKind::Node {
                opcode: opcode @ (Constant | ConstantFp | TargetConstant | TargetConstantFp),
                ..
            } => self.input(opcode, node.binding, ty),
            SourceKind::Complex { pattern, ref operands } => {
                self.selected(&self.set[pattern].selector, operands, ty)?
            }
            SourceKind::Node { opcode, record, .. } => {
                let mut operands = node
                    .children
                    .iter()
                    .map(|child| self.build(child))
                    .collect::<Attempt<Vec<_>>>()?;
                if matches!(opcode, AddC | SubC | AddE | SubE) {
                    let carry = self.input(CopyFromReg, None, ValueType::I1);
                    self.graph.nodes[carry.0].label = "the carry".to_owned();
                    self.flag = Some(carry);
                    operands.extend(matches!(opcode, AddE | SubE).then_some(carry));
                    types.push(ValueType::I1);
                }
                let value = self.graph.add(opcode, &types, &operands);
                self.graph.nodes[value.0].label = record.to_string();
                value
            }
        };
        self.bind(node.binding, value);
        self.tests.extend(node.predicates.iter().map(|call| (value, call)));
        Ok(value)
    }

    fn code(&mut self, code: CondCode) -> Use {
        self.graph.leaf(
            Opcode::CondCode,
            code.name(),
            Datum::splat(ValueType::I32, W::of(code as u8)),
        )
    }

    /// Runs the predicates, and gives the nodes the flags that those have seen. `None` if one fails.
    pub fn admit(&mut self) -> Attempt<Option<Findings>> {
        let values = self.graph.evaluate(Reading::PLAIN)?;
        let host = self.host(&values);
        let conditions = self.pattern.predicates.iter().map(|&id| &self.set[id]).map(|predicate| {
            (predicate.name, predicate.condition.test(&host, &Subject::default()))
        });
        let tests = self.tests.iter().filter_map(|&(value, call)| {
            let predicate = &self.set[call.predicate];
            let code = predicate.code.as_ref()?;
            let operands = call.operands.iter().filter_map(|id| self.bindings[id.index()]);
            let operands: Vec<_> = operands.map(wrap).collect();
            let subject = Subject {
                node: Some(wrap(value)),
                operands: &operands,
                imm_is_ap_int: code.subject == CodeSubject::ApInt,
            };
            Some((predicate.name, code.fragment.test(&host, &subject)))
        });
        for (name, answer) in conditions.chain(tests) {
            match answer {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(why) => {
                    host.findings.borrow_mut().skipped =
                        Some(format!("the predicate `{name}` cannot be run, as {why}"))
                }
            }
        }
        let findings = host.findings.into_inner();
        for &(node, flags) in &findings.flags {
            self.graph.nodes[node].flags |= flags;
        }
        Ok(Some(findings))
    }

    pub fn host<'h>(&'h self, values: &'h Values<W>) -> Answers<'h, 'a, W> {
        Answers { source: self, values, findings: RefCell::default() }
    }
}

/// The DAG holds no comparison that is always true or false, and no float's on integers.
fn possible_codes(is_float: bool) -> Vec<CondCode> {
    use CondCode::*;
    let is_possible = |code: &CondCode| match code {
        False | True | False2 | True2 => false,
        Ugt | Uge | Ult | Ule => true,
        _ => is_float || *code > False2,
    };
    CondCode::ALL.into_iter().filter(is_possible).collect()
}

pub(super) fn wrap((node, result): Use) -> fragment::Value {
    Handle { node: NodeId::new(node), result: result as u8 }.into()
}

pub(super) fn unwrap(handle: Handle) -> Use {
    (handle.node.index(), handle.result.into())
}

/// Answers a fragment's questions in each way that some DAG could.
pub(super) struct Answers<'h, 'a, W> {
    source: &'h Source<'a, W>,
    values: &'h Values<W>,
    findings: RefCell<Findings>,
}

impl<W: Domain> Answers<'_, '_, W> {
    fn reals(&self, value: Use) -> impl Iterator<Item = Real<W>> {
        let datum = &self.values[value];
        datum.lanes.iter().filter_map(|lane| Some(Real::new(datum.ty.format()?, lane.bits)))
    }

    /// As in the DAG's analysis, a minimum is free of NaNs only if its operands are.
    fn exclude_nans(&self, value: Use, only_signalling: bool) {
        let node = &self.source.graph.nodes[value.0];
        if node.opcode.is_float_min_max() && !only_signalling {
            node.operands.iter().for_each(|&operand| self.exclude_nans(operand, false));
        }
        for real in self.reals(value) {
            self.source
                .case
                .require(if only_signalling { real.is_signaling() } else { real.is_nan() } ^ 1);
        }
    }
}

impl<W: Domain> Host for Answers<'_, '_, W> {
    fn query(&self, name: &str) -> Option<i64> {
        let Source { set, subtarget, case, graph, .. } = self.source;
        set.platform.answer(name, |name| match name {
            "doF32FTZ" | "doF16FTZ" => Some(graph.flushes.into()),
            "getDivF32Level" => {
                // The levels below 2 ask for approximate division.
                let level = case.choose(name, 3);
                let nodes = (0..graph.nodes.len()).filter(|_| level < 2);
                self.findings.borrow_mut().flags.extend(nodes.map(|node| (node, Flags::ARCP)));
                Some(level.into())
            }
            "isOptimized" => Some(case.choose(name, 2).into()),
            "allowUnsafeFPMath" => {
                let is_unsafe = case.choose(name, 2) == 1;
                let flags =
                    Flags::NSZ | Flags::ARCP | Flags::AFN | Flags::CONTRACT | Flags::REASSOC;
                self.findings
                    .borrow_mut()
                    .flags
                    .extend((0..graph.nodes.len()).filter(|_| is_unsafe).map(|node| (node, flags)));
                Some(is_unsafe.into())
            }
            _ => subtarget.query(name),
        })
    }

    fn call(&self, name: &str, arguments: &[fragment::Value]) -> Option<fragment::Value> {
        let &[fragment::Value::Node(node)] = arguments else { return None };
        let Source { case, graph, .. } = self.source;
        let holds = || case.choose(&format!("{name} {}", node.node.index()), 2) == 1;
        let answer = match name {
            "usesConstantBus" | "carryStaysInSCC" => holds(),
            "clearsHighHalf" | "hasCanonicalLanes" if !holds() => false,
            "clearsHighHalf" => {
                self.findings.borrow_mut().clean.push(node.node.index());
                true
            }
            "hasCanonicalLanes" => {
                for real in self.reals(unwrap(node)) {
                    case.require((real.is_nan() | W::of(graph.flushes) & real.is_denormal()) ^ 1);
                }
                true
            }
            _ => return None,
        };
        Some(answer.into())
    }

    fn node(&self, handle: Handle, query: NodeQuery) -> Option<u128> {
        let (value, case) = (unwrap(handle), self.source.case);
        let node = &self.source.graph.nodes[value.0];
        let holds = || case.choose(&format!("{query:?} {}", value.0), 2) == 1;
        let known = || self.values[value].lane(0).bits.known().map(|bits| bits as u128);
        Some(match query {
            NodeQuery::ConstantBits => {
                use Opcode::*;
                known().filter(|_| {
                    matches!(node.opcode, Constant | ConstantFp | TargetConstant | TargetConstantFp)
                })?
            }
            NodeQuery::KnownZero => !known()?,
            NodeQuery::KnownOne => known()?,
            NodeQuery::OperandCount => node.operands.len() as u128,
            NodeQuery::ValueUses | NodeQuery::NodeUses => 1 + u128::from(holds()),
            NodeQuery::Divergent => holds().into(),
            NodeQuery::Flag(_) | NodeQuery::NeverNan | NodeQuery::NeverSignallingNan
                if !holds() =>
            {
                0
            }
            NodeQuery::Flag(flag) => {
                self.findings.borrow_mut().flags.push((value.0, flag.in_dag()));
                1
            }
            NodeQuery::NeverNan | NodeQuery::NeverSignallingNan => {
                self.exclude_nans(value, query == NodeQuery::NeverSignallingNan);
                1
            }
            _ => return None,
        })
    }

    fn unknown(&self, handle: Handle) -> Option<Term> {
        let datum = &self.values[unwrap(handle)];
        datum.lane(0).bits.unknown().filter(|_| !datum.ty.is_vector())
    }

    fn opcode(&self, handle: Handle) -> Option<Opcode> {
        let Source { graph, case, .. } = self.source;
        let opcode = graph.nodes[handle.node.index()].opcode;
        // An input may come from any node. What patterns ask is whether a mask is a comparison's.
        let is_mask = opcode == Opcode::CopyFromReg && graph.ty(unwrap(handle)) == ValueType::I1;
        Some(if is_mask && case.choose(&format!("compares {}", handle.node.index()), 2) == 1 {
            Opcode::SetCc
        } else {
            opcode
        })
    }

    fn operand(&self, handle: Handle, index: usize) -> Option<Handle> {
        let &(node, result) = self.source.graph.nodes[handle.node.index()].operands.get(index)?;
        Some(Handle { node: NodeId::new(node), result: result as u8 })
    }

    fn value_type(&self, handle: Handle) -> Option<ValueType> {
        self.source.graph.nodes[handle.node.index()].types.get(usize::from(handle.result)).copied()
    }

    fn cond_code(&self, handle: Handle) -> Option<CondCode> {
        let code = self.values[unwrap(handle)]
            .lane(0)
            .bits
            .known()
            .filter(|_| self.opcode(handle) == Some(Opcode::CondCode));
        CondCode::ALL.get(code? as usize).copied()
    }
}
