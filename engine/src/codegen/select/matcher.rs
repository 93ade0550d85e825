//! Matches one pattern's source tree at one node.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::host::DagHost;
use super::node_checks::passes;
use super::{Rejection, Selected, SelectorCode, Site};
use crate::codegen::{Context, guard};
use crate::dag::{
    Constant, Dag, Node, NodeId, Opcode, PatternId, RegisterId, Value, ValueType, low_mask,
    sign_extend,
};
use crate::patterns::fragment::{self, Fragment, Subject};
use crate::patterns::upstream::BoundOperand;
use crate::patterns::{
    BindingId, CodeSubject, ComplexPatternId, OperandOutline, Outline, PatternSet, PredicateCall,
    PredicateId, SourceKind, SourceNode,
};

/// How many nodes are searched for a path that would turn a fold into a cycle; then it is refused.
const MAX_FOLD_SEARCH: usize = 8192;

#[derive(Clone, Debug, Default)]
pub struct Match {
    /// By `BindingId`. In an [`super::Attempt`], `None` where a selector made a new node.
    pub bindings: SmallVec<[Option<Value>; 8]>,
    /// The nodes that the pattern's operators stand for, the root first.
    pub covered: SmallVec<[NodeId; 4]>,
    /// Values that the instruction reads from fixed registers.
    pub(super) in_registers: SmallVec<[(RegisterId, Value); 1]>,
}

impl Match {
    pub(super) fn forget_pending(&mut self, dag: &Dag) {
        for binding in &mut self.bindings {
            binding.take_if(|value| dag.is_pending(value.node));
        }
    }

    fn bind(&mut self, binding: BindingId, value: Value) -> Result<(), Rejection> {
        match *self.bindings[binding.index()].get_or_insert(value) {
            first if first == value => Ok(()),
            first => Err(Rejection::NotTheSameValue { binding, first, second: value }),
        }
    }
}

/// A complex pattern waits until all else has matched, as its selector may be costly.
struct Deferred<'a> {
    selector: ComplexPatternId,
    operands: &'a [Option<BindingId>],
    value: Value,
    parent: NodeId,
}

/// It serves one function.
pub struct Matcher<'a> {
    set: &'a PatternSet,
    selectors: &'a [Option<SelectorCode>],
    /// They depend on the subtarget and the function, not on the node.
    subtarget_answers: FxHashMap<PredicateId, Result<(), Rejection>>,
    deferred: Vec<Deferred<'a>>,
}

impl<'a> Matcher<'a> {
    pub fn new(set: &'a PatternSet, selectors: &'a [Option<SelectorCode>]) -> Self {
        Self { set, selectors, subtarget_answers: FxHashMap::default(), deferred: Vec::new() }
    }

    /// The checks that most candidates fail, made before anything is set up for them.
    pub fn may_match(
        &mut self,
        cx: &Context,
        outline: &Outline,
        root: &Node,
        operands: &[Value],
    ) -> bool {
        let set = self.set;
        let fits = |(wanted, &operand): (&OperandOutline, &Value)| match *wanted {
            OperandOutline::Any => true,
            OperandOutline::OfType(ty) => ty.accepts(operand.ty),
            OperandOutline::Node(opcode) => cx.opcode(operand) == opcode,
            OperandOutline::CondCode(code) => cx.as_cond_code(operand) == Some(code),
        };
        let mut checks = outline.node_predicates.iter().flat_map(|&id| &set[id].checks);
        let is_false =
            |&predicate: &_| matches!(self.answer(cx, predicate), Err(Rejection::Subtarget { .. }));
        outline.ty.is_none_or(|wanted| wanted.accepts(root.ty()))
            && outline.operands.iter().zip(operands).all(fits)
            && checks.all(|check| passes(cx, check, root))
            && !outline.predicates.iter().any(is_false)
    }

    pub fn try_pattern(
        &mut self,
        cx: &mut Context,
        id: PatternId,
        root: &Node,
    ) -> Result<Match, Rejection> {
        let pattern = &self.set[id];
        let mut found = Match::default();
        pattern.bindings.iter().for_each(|_| found.bindings.push(None));
        self.deferred.clear();
        for (value, &wanted) in root.results().zip(&pattern.source.types) {
            if !wanted.accepts(value.ty) {
                return Err(Rejection::WrongType { value, wanted });
            }
        }
        self.match_tree(cx, &pattern.source, root.value(), root.id, &mut found)?;
        if found.covered.is_empty() {
            found.covered.push(root.id);
        }
        check_folds(cx, &found.covered)?;
        pattern.predicates.iter().try_for_each(|&predicate| self.answer(cx, predicate).clone())?;
        for deferred in &self.deferred {
            self.run_selector(cx, deferred, root.id, &mut found)?;
        }
        Ok(found)
    }

    fn match_tree(
        &mut self,
        cx: &Context,
        tree: &'a SourceNode,
        value: Value,
        parent: NodeId,
        found: &mut Match,
    ) -> Result<(), Rejection> {
        let node = &cx[value];
        check_kind(cx, &tree.kind, value)?;
        if let Some(&wanted) = tree.types.first().filter(|wanted| !wanted.accepts(value.ty)) {
            return Err(Rejection::WrongType { value, wanted });
        }
        match &tree.kind {
            SourceKind::Node { .. } => {
                let operands = node.data_operands();
                if operands.len() < tree.children.len() {
                    return Err(Rejection::TooFewOperands { node: node.id });
                }
                found.covered.push(node.id);
                for (child, &operand) in tree.children.iter().zip(operands) {
                    self.match_tree(cx, child, operand, node.id, found)?;
                }
            }
            SourceKind::Register(register) => found.in_registers.push((*register, value)),
            SourceKind::Complex { pattern, operands } => {
                self.deferred.push(Deferred { selector: *pattern, operands, value, parent });
            }
            _ => {}
        }
        if let Some(binding) = tree.binding {
            found.bind(binding, value)?;
        }
        tree.predicates.iter().try_for_each(|call| self.check_node(cx, call, value, found))
    }

    fn check_node(
        &self,
        cx: &Context,
        call: &PredicateCall,
        value: Value,
        found: &Match,
    ) -> Result<(), Rejection> {
        let (node, predicate) = (value.node, call.predicate);
        let definition = &self.set[predicate];
        if let Some(check) =
            definition.checks.iter().position(|check| !passes(cx, check, &cx[value]))
        {
            return Err(Rejection::FailedCheck { node, predicate, check });
        }
        let Some(code) = &definition.code else { return Ok(()) };
        let operand = |binding: &BindingId| {
            found.bindings[binding.index()].map_or(fragment::Value::Null, DagHost::wrap)
        };
        let operands: SmallVec<[fragment::Value; 3]> = call.operands.iter().map(operand).collect();
        let imm_is_ap_int = code.subject == CodeSubject::ApInt;
        let subject =
            Subject { node: Some(DagHost::wrap(value)), operands: &operands, imm_is_ap_int };
        guard::begin();
        match code.fragment.test(&DagHost(cx), &subject) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Rejection::FailedCode { node, predicate }),
            Err(opaque) => Err(Rejection::OpaqueCode { node, predicate, reason: opaque.0 }),
        }
    }

    fn answer(&mut self, cx: &Context, predicate: PredicateId) -> &Result<(), Rejection> {
        let condition = &self.set[predicate].condition;
        let test = |code: &Fragment| code.test(&DagHost(cx), &Subject::default());
        // A checkout's own body of a query comes first, if it can be run.
        let ask = || match test(condition.linked()).or_else(|_| test(condition)) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Rejection::Subtarget { predicate }),
            Err(opaque) => Err(Rejection::OpaqueSubtarget { predicate, reason: opaque.0 }),
        };
        self.subtarget_answers.entry(predicate).or_insert_with(ask)
    }

    fn run_selector(
        &self,
        cx: &mut Context,
        deferred: &Deferred,
        root: NodeId,
        found: &mut Match,
    ) -> Result<(), Rejection> {
        let &Deferred { selector, operands, value, parent } = deferred;
        let code = self.selectors.get(selector.index()).copied().flatten();
        guard::begin();
        let selected = match (&self.set[selector].on_immediate, code) {
            (Some(theirs), _) => run_on_immediate(cx, theirs.linked(), value),
            (_, Some(SelectorCode::OnNode(select))) => select(cx, Site { value, parent, root }),
            (_, Some(SelectorCode::OnImmediate(select))) => cx[value]
                .bits()
                .and_then(|bits| select(Constant { bits, ty: value.ty }))
                .map(|immediate| smallvec![cx.target_constant(immediate.into(), ValueType::I32)]),
            (_, None) => return Err(Rejection::UnknownSelector { value, selector }),
        };
        let selected = match self.set.binding(selector).filter(|it| !it.operands.is_empty()) {
            Some(binding) => {
                selected.and_then(|ours| rearranged(cx, &ours, &binding.operands, operands.len()))
            }
            None => selected,
        };
        let selected = selected.filter(|values| values.len() == operands.len());
        let selected = selected.ok_or(Rejection::SelectorDeclined { value, selector })?;
        // A lone result takes over the name of what the selector was given.
        if let [Some(own)] = operands {
            found.bindings[own.index()].take_if(|given| *given == value);
        }
        for (binding, result) in operands.iter().zip(selected) {
            if let Some(binding) = binding {
                found
                    .bind(*binding, result)
                    .map_err(|_| Rejection::SelectorDeclined { value, selector })?;
            }
        }
        Ok(())
    }
}

/// Runs a selector of the checkout that only computes from an immediate.
fn run_on_immediate(cx: &mut Context, code: &Fragment, value: Value) -> Option<Selected> {
    cx.require_constant(value)?;
    match code.evaluate(&DagHost(cx), &Subject::of(DagHost::wrap(value))).ok()? {
        fragment::Value::Constant(made) => {
            Some(smallvec![cx.target_constant(made.bits as i128, made.ty)])
        }
        fragment::Value::Node(node) => Some(smallvec![DagHost(cx).value(node)]),
        _ => None,
    }
}

/// The first `count` operands of one of LLVM's selectors, from the results of ours.
fn rearranged(
    cx: &mut Context,
    ours: &[Value],
    operands: &[BoundOperand],
    count: usize,
) -> Option<Selected> {
    let value = |operand: &BoundOperand| match *operand {
        BoundOperand::Result(position) => ours.get(position).copied(),
        BoundOperand::Constant(number) => Some(cx.target_constant(number.into(), ValueType::I32)),
    };
    operands.iter().take(count).map(value).collect()
}

/// What a tree node demands of the DAG node itself.
fn check_kind(dag: &Dag, kind: &SourceKind, value: Value) -> Result<(), Rejection> {
    let (node, opcode) = (value.node, dag.opcode(value));
    let require = |holds: bool, rejection| if holds { Ok(()) } else { Err(rejection) };
    let is_splat = |bits: u128| {
        let vector = dag.through_bitcasts(value);
        dag.as_bits_constant(vector) == Some(bits & low_mask(vector.ty.element_bits()))
    };
    match *kind {
        SourceKind::Node { opcode: wanted, .. } => {
            require(opcode == wanted, Rejection::WrongOpcode { node, wanted })?;
            require(value.result == 0, Rejection::WrongResult { value })
        }
        SourceKind::Int(wanted) => {
            let bits = dag[value]
                .bits()
                .filter(|_| matches!(opcode, Opcode::Constant | Opcode::TargetConstant));
            // Patterns write a mask as 0xffffffff as often as -1.
            let is_equal = |bits| {
                sign_extend(bits, value.ty.bits()) == wanted.into() || bits == wanted as u128
            };
            require(bits.is_some_and(is_equal), Rejection::WrongConstant { node, wanted })
        }
        SourceKind::CondCode(wanted) => require(
            dag.as_cond_code(value) == Some(wanted),
            Rejection::WrongCondCode { node, wanted },
        ),
        SourceKind::Type(wanted) => require(
            dag.as_type(value) == Some(wanted),
            Rejection::WrongTypeOperand { node, wanted },
        ),
        SourceKind::AllOnesVector => {
            require(is_splat(u128::MAX), Rejection::WrongConstant { node, wanted: -1 })
        }
        SourceKind::AllZerosVector => {
            require(is_splat(0), Rejection::WrongConstant { node, wanted: 0 })
        }
        SourceKind::Any { .. } | SourceKind::Register(_) | SourceKind::Complex { .. } => Ok(()),
    }
}

/// A pure node may be folded into any number of users, which only repeats its work. One with a
/// chain must happen once, and the instruction must not come to depend on itself.
fn check_folds(dag: &Dag, covered: &[NodeId]) -> Result<(), Rejection> {
    for &node in covered[1..].iter().filter(|&&id| dag[id].chain_in().is_some()) {
        let has_one_use = |id: &NodeId| dag.has_one_use(dag[*id].value());
        let mut operators = covered[1..].iter().filter(|&&id| !dag[id].operands.is_empty());
        if !operators.all(has_one_use) {
            return Err(Rejection::UsedElsewhere { node });
        }
        let operands = covered.iter().flat_map(|&id| &dag[id].operands);
        let mut outside: Vec<NodeId> =
            operands.map(|operand| operand.node).filter(|id| !covered.contains(id)).collect();
        let mut seen = FxHashSet::default();
        while let Some(id) = outside.pop() {
            if id == node || seen.len() > MAX_FOLD_SEARCH {
                return Err(Rejection::OrderedBetween { node });
            }
            if seen.insert(id) {
                outside.extend(dag[id].operands.iter().map(|operand| operand.node));
            }
        }
    }
    Ok(())
}
