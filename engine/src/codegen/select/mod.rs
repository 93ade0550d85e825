//! Pattern selection, as LLVM does it.
//!
//! Users are selected before their operands, so that a pattern can cover a node together with the
//! operands that it folds. For each node the target's Rust rules are tried, then the set's
//! candidates in llvm-tblgen's order; the first that matches wins. If none does, the target's
//! fallbacks may break the node up. Only the winner is recorded.
//! [`InstructionSelector::attempts`] runs the same matcher again to say why the others lost.

mod host;
mod matcher;
mod node_checks;
mod rejection;
mod result;

pub use matcher::Match;
pub(super) use matcher::Matcher;
pub use rejection::Rejection;

use smallvec::{SmallVec, smallvec};

use super::guard::{self, Check};
use super::rewrite::{RuleTable, StepLimit};
use super::{Context, Environment, Failure, Rewrite, describe_node, refuse};
use crate::dag::{Cause, Constant, Node, NodeId, Opcode, PatternId, Rule, Value};
use crate::patterns::{ComplexPatternId, PatternSet};
use crate::source::{Diagnostic, nearest_names};

/// Where a `ComplexPattern` stands in a match.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub value: Value,
    /// The node that has `value` as an operand; for an address, the load or store.
    pub parent: NodeId,
    pub root: NodeId,
}

pub type Selected = SmallVec<[Value; 4]>;

/// The Rust code that a `ComplexPattern` names in its `SelectFunc`.
pub struct Selector {
    pub name: &'static str,
    pub code: SelectorCode,
}

#[derive(Clone, Copy)]
pub enum SelectorCode {
    /// Gives one value for each of the complex pattern's operands. It may create nodes, selected
    /// or not.
    OnNode(fn(&mut Context<'_>, Site) -> Option<Selected>),
    /// Accepts only constants, and gives one `i32` immediate. A review can call it too.
    OnImmediate(fn(Constant) -> Option<i64>),
}

impl Selector {
    pub const fn new(
        name: &'static str,
        code: fn(&mut Context<'_>, Site) -> Option<Selected>,
    ) -> Self {
        Self { name, code: SelectorCode::OnNode(code) }
    }

    pub const fn on_immediate(name: &'static str, code: fn(Constant) -> Option<i64>) -> Self {
        Self { name, code: SelectorCode::OnImmediate(code) }
    }
}

/// One candidate for a node.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub pattern: PatternId,
    /// The first one that is `Ok` won, unless a Rust rule took the node before any pattern.
    pub outcome: Result<Match, Rejection>,
    /// The guards of the code fragment or selector that turned it down, if someone listens.
    pub checks: Vec<Check>,
}

pub(super) const COMMON_RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new("select-undef", "An undefined value needs a register but no instruction.")
            .formula("undef -> (IMPLICIT_DEF)")
            .llvm("SelectionDAGISel::Select_UNDEF"),
        on: &[Opcode::Undef],
        apply: |cx, node| Some(cx.multi(Opcode::ImplicitDef, &node.types, &[])),
    },
    Rewrite {
        rule: Rule::new(
            "drop-marker",
            "The node only told the combiner something; the register holds the same bits.",
        )
        .formula("(AssertZext x) -> x; (freeze x) -> x")
        .llvm("SelectionDAGISel::SelectCodeCommon"),
        on: &[Opcode::AssertSext, Opcode::AssertZext, Opcode::Freeze],
        apply: |_, node| Some(node[0]),
    },
];

/// An adapter may bind LLVM's selectors to these on any target.
const COMMON_SELECTORS: &[Selector] = &[
    Selector::new("SelectWhole", |_, site| Some(smallvec![site.value])),
    Selector::new("SelectNothing", |_, _| refuse!("this program never chooses that form")),
];

pub(super) struct InstructionSelector {
    target_rules: RuleTable,
    common_rules: RuleTable,
    fallbacks: RuleTable,
    /// By `ComplexPatternId`.
    selectors: Vec<Option<SelectorCode>>,
}

impl InstructionSelector {
    pub fn new(env: &Environment) -> Result<Self, Diagnostic> {
        let known = env.target.selectors();
        let mut selectors = Vec::new();
        for (index, complex) in env.set.complex_patterns.iter().enumerate() {
            let binding = env.set.binding(ComplexPatternId::new(index));
            let name = binding.map_or(complex.selector.as_str(), |binding| &binding.selector);
            let selector = known.iter().chain(COMMON_SELECTORS).find(|it| it.name == name);
            // One of LLVM's that is not bound fails only the functions that need it.
            if selector.is_none() && !env.set.is_upstream() {
                let message = format!("this target has no selector named `{}`", complex.selector);
                let nearest =
                    nearest_names(&complex.selector, known.iter().map(|selector| selector.name));
                let notes = nearest.into_iter().map(|name| format!("there is `{name}`"));
                let error = Diagnostic::error(complex.span, message);
                return Err(notes.fold(error, |error, note| error.with_note(None, note)));
            }
            selectors.push(selector.map(|selector| selector.code));
        }
        let target_rules = RuleTable::new(env.target.selections());
        Ok(Self {
            target_rules,
            common_rules: RuleTable::new(&[COMMON_RULES]),
            fallbacks: RuleTable::new(env.target.fallbacks()),
            selectors,
        })
    }

    pub fn matcher<'a>(&'a self, set: &'a PatternSet) -> Matcher<'a> {
        Matcher::new(set, &self.selectors)
    }

    /// Selects the whole DAG, or stops just before `stop_at` would be selected.
    pub fn run(
        &self,
        cx: &mut Context,
        matcher: &mut Matcher,
        stop_at: Option<NodeId>,
    ) -> Result<(), Failure> {
        let set = cx.env.set;
        if set.is_upstream() {
            respell(cx, set);
        }

        let mut waiting = cx.topological_order();
        let limit = StepLimit::new(cx);
        while let Some(id) = waiting.pop() {
            if !cx.is_alive(id) || cx[id].opcode.is_selected() {
                continue;
            }
            if Some(id) == stop_at {
                break;
            }
            let (node, first_new) = (cx[id].clone(), cx.node_limit());
            if guard::is_listening() {
                let mut watched = cx.env.set.candidates(node.opcode).to_vec();
                watched.retain(|&pattern| guard::watched(pattern));
                let attempts = attempts_with(cx, matcher, id, &watched);
                guard::hear_trials(cx, &node, attempts);
            }
            if !self.select(cx, matcher, &node)? {
                return Err(cannot_select(cx, &node));
            }
            limit.check(cx, "selection")?;
            // The node itself survives if what replaced it is built on it.
            waiting.push(id);
            waiting.extend((first_new..cx.node_limit()).map(NodeId::new));
            cx.forget_touched();
        }
        Ok(())
    }

    fn select(
        &self,
        cx: &mut Context,
        matcher: &mut Matcher,
        node: &Node,
    ) -> Result<bool, Diagnostic> {
        if self.target_rules.apply(cx, node)? || self.common_rules.apply(cx, node)? {
            return Ok(true);
        }
        let operands = node.data_operands();
        for (pattern, outline) in cx.env.set.outlined_candidates(node.opcode) {
            if !matcher.may_match(cx, outline, node, operands) {
                continue;
            }
            let replacement = cx.attempt(node, |cx, node| {
                match matcher.try_pattern(cx, pattern, node) {
                    Ok(found) => result::instantiate(cx, pattern, node, &found),
                    // LLVM might take this pattern, so a later one would be a guess.
                    Err(why) if cx.env.set.is_upstream() => cx.fail(why.unbound(cx.env.set)?),
                    Err(_) => None,
                }
            })?;
            if let Some(replacement) = replacement {
                cx.finish(node, replacement, Cause::Pattern(pattern));
                return Ok(true);
            }
        }
        self.fallbacks.apply(cx, node)
    }

    pub fn attempts(&self, cx: &mut Context, node: NodeId) -> Vec<Attempt> {
        let (set, opcode) = (cx.env.set, cx[node].opcode);
        attempts_with(cx, &mut self.matcher(set), node, set.candidates(opcode))
    }
}

/// Gives the nodes that are not yet selected the forms that `upstream` expects.
pub fn respell(cx: &mut Context, upstream: &PatternSet) {
    let rules = RuleTable::new(cx.env.target.respellings(upstream));
    for id in cx.topological_order() {
        if cx.is_alive(id) {
            let node = cx[id].clone();
            // A node that cannot be respelled is tried as it is.
            rules.apply(cx, &node).ok();
        }
    }
}

/// Tries another set's candidates on a node, such as LLVM's own. Their `ComplexPattern`s are
/// C++, so they give [`Rejection::UnknownSelector`] once all else has matched.
pub fn foreign_attempts(cx: &mut Context, set: &PatternSet, node: NodeId) -> Vec<Attempt> {
    let candidates = set.candidates(cx[node].opcode);
    attempts_with(cx, &mut Matcher::new(set, &[]), node, candidates)
}

fn attempts_with(
    cx: &mut Context,
    matcher: &mut Matcher,
    node: NodeId,
    patterns: &[PatternId],
) -> Vec<Attempt> {
    let node = cx[node].clone();
    let attempt = |&pattern: &PatternId| {
        cx.work_on(node.id);
        guard::begin();
        let outcome = matcher.try_pattern(cx, pattern, &node).map(|mut found| {
            found.forget_pending(cx);
            found
        });
        match outcome {
            Err(Rejection::WrongOpcode { node, wanted: Opcode::Constant | Opcode::ConstantFp }) => {
                guard::begin();
                cx.require_constant(cx[node].value());
            }
            Err(Rejection::WrongOpcode { node, wanted }) => {
                guard::begin();
                cx.require_op::<0>(cx[node].value(), wanted);
            }
            Err(Rejection::FailedCode { .. } | Rejection::SelectorDeclined { .. }) => {}
            _ => guard::begin(),
        }
        let checks = guard::checks_so_far(cx);
        // A selector's complaint counts only when selection itself comes to that pattern.
        cx.failure = None;
        cx.abandon();
        Attempt { pattern, outcome, checks }
    };
    patterns.iter().map(attempt).collect()
}

fn cannot_select(cx: &mut Context, node: &Node) -> Failure {
    cx.work_on(node.id);
    let text = describe_node(cx.env.set, node, |operand| Some(&cx[operand]));
    Failure {
        diagnostic: cx.error(format!("cannot select {text}")),
        unselected: Some((cx.block, node.id)),
    }
}
