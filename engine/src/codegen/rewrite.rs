//! The one form of every DAG rule written in Rust: combines, expansions, a target's lowerings, and
//! what it selects without a pattern.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Context, guard};
use crate::dag::{Cause, Node, Opcode, Rule, Value};
use crate::source::Diagnostic;

/// Looks at a node and returns what should take its place, or `None` once a [guard] has failed.
///
/// For a node with several results it returns [`crate::dag::Dag::merge`] of their replacements, or
/// the first result of a node with the same results. It may create nodes and then pass; they are
/// forgotten. It never replaces anything itself, except through [`Context::also_replace`].
pub type Apply = fn(&mut Context<'_>, &Node) -> Option<Value>;

pub struct Rewrite {
    pub rule: Rule,
    /// The kinds of node that it is tried on.
    pub on: &'static [Opcode],
    pub apply: Apply,
}

/// Rules by topic. They are tried in the order listed, and the first that applies wins.
pub type RuleGroups = &'static [&'static [Rewrite]];

/// Rules by the opcode that they are tried on. An entry may say more about its rule.
pub(super) struct RuleTable<Entry = &'static Rewrite> {
    /// By [`Opcode::generic_index`].
    generic: Vec<Vec<Entry>>,
    others: FxHashMap<Opcode, Vec<Entry>>,
}

impl<Entry: Clone> RuleTable<Entry> {
    /// `entry` may also leave a rule out.
    pub fn with(groups: RuleGroups, entry: impl Fn(&'static Rewrite) -> Option<Entry>) -> Self {
        let generic = vec![Vec::new(); Opcode::GENERIC.len()];
        let mut table = Self { generic, others: FxHashMap::default() };
        for rewrite in groups.iter().copied().flatten() {
            let Some(entry) = entry(rewrite) else { continue };
            for &opcode in rewrite.on {
                match opcode.generic_index() {
                    Some(index) => table.generic[index].push(entry.clone()),
                    None => table.others.entry(opcode).or_default().push(entry.clone()),
                }
            }
        }
        table
    }

    pub fn on(&self, opcode: Opcode) -> &[Entry] {
        match opcode.generic_index() {
            Some(index) => &self.generic[index],
            None => self.others.get(&opcode).map_or(&[], Vec::as_slice),
        }
    }
}

impl RuleTable {
    pub fn new(groups: RuleGroups) -> Self {
        Self::with(groups, Some)
    }

    /// Applies the first rule that takes `node`, and says whether one did.
    pub fn apply(&self, cx: &mut Context, node: &Node) -> Result<bool, Diagnostic> {
        for rewrite in self.on(node.opcode) {
            if cx.apply(node, &rewrite.rule, rewrite.apply)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A phase may take this many steps for each node that it starts with, and this many besides.
const STEPS_PER_NODE: usize = 200;
const SPARE_STEPS: usize = 200_000;

/// Ends a phase that goes in circles, or that makes far too much of one node.
pub(super) struct StepLimit {
    start: usize,
    allowed: usize,
}

impl StepLimit {
    pub fn new(cx: &Context) -> Self {
        let allowed = STEPS_PER_NODE * cx.node_limit() + SPARE_STEPS;
        Self { start: cx.journal().steps().len(), allowed }
    }

    /// `work` is what the phase does, as in "combining".
    pub fn check(&self, cx: &Context, work: &str) -> Result<(), Diagnostic> {
        let steps = &cx.journal().steps()[self.start..];
        if steps.len() <= self.allowed {
            return Ok(());
        }
        let rules = steps.iter().rev().take(6).filter_map(|step| step.cause.rule());
        let names = rules.map(|rule| rule.name).collect::<Vec<_>>().join(", ");
        let cause = if names.is_empty() {
            "patterns may undo each other".to_owned()
        } else {
            format!("the last rules were {names}")
        };
        let message = format!("{work} exceeds the limit of {} rewrites; {cause}", self.allowed);
        Err(cx.error(message).past_limit())
    }
}

/// Makes the folds of [`crate::dag::Dag::node`] on a node whose operands have changed since.
pub(super) fn refold(cx: &mut Context, node: &Node) -> Option<Value> {
    let folded = match node.types[..] {
        [ty] => cx.fold(node.opcode, ty, &node.operands),
        _ => None,
    };
    super::require!(folded, "the operands of {} [settle|do not settle] its result", node)
}

const UNBUNDLE: Rule =
    Rule::new("unbundle", "The node only bundled several values; each user takes its own.")
        .formula("(merge_values x, y) -> x, y")
        .llvm("DAGCombiner::visitMERGE_VALUES");

impl Context<'_> {
    /// Replaces the results of a `merge_values` by its operands.
    pub(super) fn dissolve(&mut self, node: &Node) {
        self.work_on(node.id);
        self.finish(node, node.value(), Cause::Rule(&UNBUNDLE));
    }

    /// Tries a rule and makes its replacement, if it has one. Says whether it did.
    pub(super) fn apply(
        &mut self,
        node: &Node,
        rule: &'static Rule,
        apply: impl FnOnce(&mut Self, &Node) -> Option<Value>,
    ) -> Result<bool, Diagnostic> {
        let replacement = self.attempt(node, |cx, node| {
            guard::begin();
            let replacement = apply(cx, node);
            if guard::is_listening() {
                let is_change = replacement.is_some_and(|value| value.node != node.id);
                if replacement.is_some() && !is_change {
                    guard::note(false, "that would give the same node again", Vec::new());
                }
                guard::hear_rewrite(cx, rule, node, is_change);
            }
            replacement
        })?;
        Ok(replacement.map(|value| self.finish(node, value, Cause::Rule(rule))).is_some())
    }

    /// Whether `test` holds for all the nodes that the running rule has made for `replacement`
    /// and for its other replacements.
    pub(super) fn all_new_nodes(
        &self,
        replacement: Value,
        test: impl Fn(&Self, &Node) -> bool,
    ) -> bool {
        let mut waiting: SmallVec<[_; 8]> = smallvec![replacement.node];
        waiting.extend(self.side_replacements.iter().map(|(_, new)| new.node));
        let mut seen = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if self.is_pending(id) && seen.insert(id) {
                if self[id].opcode != Opcode::MergeValues && !test(self, &self[id]) {
                    return false;
                }
                waiting.extend(self[id].operands.iter().map(|operand| operand.node));
            }
        }
        true
    }

    /// Runs a rule. If it gives a replacement, [`Context::finish`] or [`Context::abandon`] follows.
    pub(super) fn attempt(
        &mut self,
        node: &Node,
        apply: impl FnOnce(&mut Self, &Node) -> Option<Value>,
    ) -> Result<Option<Value>, Diagnostic> {
        self.work_on(node.id);
        let replacement = apply(self, node).filter(|value| value.node != node.id);
        if self.failure.is_some() {
            self.abandon();
            return self.failure.take().map_or(Ok(None), Err);
        }
        if replacement.is_none() {
            self.abandon();
        }
        Ok(replacement)
    }

    pub(super) fn abandon(&mut self) {
        self.side_replacements.clear();
        self.dag.discard();
    }

    /// Puts `replacement` in the place of `node` and journals the step.
    pub(super) fn finish(&mut self, node: &Node, replacement: Value, cause: Cause) {
        if node.types.len() == 1 {
            self.dag.replace(node.value(), replacement);
        } else {
            let source = self.dag[replacement].clone();
            for old in node.results() {
                let new = match source.opcode {
                    Opcode::MergeValues => source[old.result.into()],
                    _ => source.result(old.result.into()),
                };
                self.dag.replace(old, new);
            }
        }
        for (old, new) in std::mem::take(&mut self.side_replacements) {
            self.dag.replace(old, new);
        }
        self.dag.commit(cause);
    }
}
