//! The combiner: rewrites that make the DAG smaller or more regular, run until none applies.
//!
//! A target-independent rule need not ask whether what it builds is legal. Once types or
//! operations have been legalized, the driver throws away a rewrite that would bring an illegal one
//! back. That also keeps the combiner and the legalizer from undoing each other for ever.

mod arithmetic;
mod casts;
mod chains;
mod compare;
mod demanded;
mod division;
mod float;
mod fusion;
mod idioms;
mod loads;
mod logic;
mod magic;
mod reassociation;
mod select;
mod shifts;
mod stores;
mod vector;
mod veto;

use smallvec::SmallVec;

pub use demanded::simplify_demanded;
pub use logic::shared_comparison;
pub use veto::Veto;

use super::legalize::{Legalizer, has_legal_types, is_legal_node};
use super::rewrite::{RuleTable, StepLimit, refold};
use super::{Context, Environment, Rewrite, RuleGroups, refuse, require};
use crate::dag::{Node, NodeId, Opcode, Rule, Value};
use crate::source::Diagnostic;

pub(super) const GROUPS: RuleGroups = &[
    chains::RULES,
    arithmetic::RULES,
    division::RULES,
    logic::RULES,
    shifts::RULES,
    casts::RULES,
    compare::RULES,
    select::RULES,
    idioms::RULES,
    float::RULES,
    fusion::RULES,
    reassociation::RULES,
    loads::RULES,
    stores::RULES,
    vector::RULES,
    demanded::RULES,
];

pub(super) const FOLD: Rule =
    Rule::new("fold", "With these operands the result is known, or is one of them.")
        .formula("(add 2, 3) -> 5; (add x, 0) -> x")
        .llvm("SelectionDAG::getNode");

/// After this many rewrites more than two for each node, operands are taken before their users.
const PATIENCE: usize = 1000;

/// It holds only the rules that are not disabled.
pub(super) struct Combiner {
    /// Each with the target's vetoes of it.
    rules: RuleTable<(&'static Rewrite, SmallVec<[&'static Veto; 2]>)>,
    target_rules: RuleTable,
}

impl Combiner {
    pub fn new(env: &Environment) -> Self {
        let enabled = |it: &'static Rewrite| (!env.is_disabled(&it.rule)).then_some(it);
        let vetoes = env.target.vetoes();
        let with_vetoes = |it: &'static Rewrite| {
            Some((enabled(it)?, vetoes.iter().filter(|veto| veto.rule == it.rule.name).collect()))
        };
        Self {
            rules: RuleTable::with(GROUPS, with_vetoes),
            target_rules: RuleTable::with(env.target.combines(), enabled),
        }
    }

    pub fn run(&self, cx: &mut Context, legalizer: &Legalizer) -> Result<(), Diagnostic> {
        let mut waiting = Worklist::with_room_for(cx.node_limit());
        cx.forget_touched();
        cx.topological_order().into_iter().for_each(|id| waiting.push(id));
        let limit = StepLimit::new(cx);
        let first_new = cx.node_limit();
        let mut patience = Some(2 * cx.node_limit() + PATIENCE);
        while let Some(id) = waiting.pop() {
            if !cx.is_alive(id) || cx[id].opcode.is_operand_leaf() {
                continue;
            }
            let is_unchecked = cx.operations_are_legal() && id.index() >= first_new;
            let was_legalized = is_unchecked && legalizer.legalize_node(cx, id)?;
            if !was_legalized && !self.combine(cx, id)? {
                continue;
            }
            limit.check(cx, "combining")?;
            for &touched in cx.touched() {
                // A value that is down to one use may now be folded into that user.
                if let [only] = cx.uses(touched) {
                    waiting.push(only.user);
                }
                waiting.push(touched);
            }
            cx.forget_touched();
            // Taken from its end, a long chain of sums is walked anew for each constant in it.
            patience = patience.and_then(|steps| steps.checked_sub(1));
            if patience == Some(0) {
                waiting = Worklist::with_room_for(cx.node_limit());
                cx.topological_order().into_iter().rev().for_each(|id| waiting.push(id));
            }
        }
        Ok(())
    }

    fn combine(&self, cx: &mut Context, id: NodeId) -> Result<bool, Diagnostic> {
        let node = cx[id].clone();
        if node.opcode == Opcode::MergeValues {
            cx.dissolve(&node);
            return Ok(true);
        }
        if cx.apply(&node, &FOLD, |cx, node| {
            let value = refold(cx, node)?;
            require_allowed(cx, node, value)
        })? {
            return Ok(true);
        }
        for (rewrite, vetoes) in self.rules.on(node.opcode) {
            let apply = |cx: &mut Context, node: &Node| {
                if let Some(veto) = vetoes.iter().find(|veto| (veto.applies)(cx, node)) {
                    return refuse!("the target turns it down for {}: {}", node, veto.why);
                }
                let value = (rewrite.apply)(cx, node)?;
                require_allowed(cx, node, value)
            };
            if cx.apply(&node, &rewrite.rule, apply)? {
                return Ok(true);
            }
        }
        for rewrite in self.target_rules.on(node.opcode) {
            let apply = |cx: &mut Context, node: &Node| {
                let value = (rewrite.apply)(cx, node)?;
                if cx.types_are_legal() && !cx.all_new_nodes(value, has_legal_types) {
                    return refuse!("it would bring back a type that no register holds");
                }
                Some(value)
            };
            if cx.apply(&node, &rewrite.rule, apply)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The new nodes must be as legal as the phase demands. One like the node that is being replaced
/// always is: the target has let that one stand.
fn require_allowed(cx: &Context, old: &Node, replacement: Value) -> Option<Value> {
    let is_allowed = |cx: &Context, new: &Node| {
        let is_like_old =
            new.opcode == old.opcode && new.types == old.types && new.payload == old.payload;
        let is_like_old =
            is_like_old && new.opcode != Opcode::SetCc && new.opcode != Opcode::SignExtendInReg;
        let is_own = matches!(new.opcode, Opcode::Target(_) | Opcode::Intrinsic(_));
        let is_legal = has_legal_types(cx, new)
            && (!cx.operations_are_legal() || is_like_old || is_own || is_legal_node(cx, new));
        require!(is_legal, "{} on {} [is|is not] legal by now", new.opcode, new.ty()).is_some()
    };
    (!cx.types_are_legal() || cx.all_new_nodes(replacement, is_allowed)).then_some(replacement)
}

/// A stack that holds each node at most once.
struct Worklist {
    stack: Vec<NodeId>,
    is_listed: Vec<bool>,
}

impl Worklist {
    fn with_room_for(nodes: usize) -> Self {
        Self { stack: Vec::with_capacity(nodes), is_listed: vec![false; 2 * nodes] }
    }

    fn push(&mut self, id: NodeId) {
        if self.is_listed.len() <= id.index() {
            self.is_listed.resize(id.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_listed[id.index()], true) {
            self.stack.push(id);
        }
    }

    fn pop(&mut self) -> Option<NodeId> {
        let id = self.stack.pop()?;
        self.is_listed[id.index()] = false;
        Some(id)
    }
}

/// A commutative node's operands, in both orders.
pub fn both_orders(node: &Node) -> [(Value, Value); 2] {
    [(node[0], node[1]), (node[1], node[0])]
}
