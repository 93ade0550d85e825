//! Collects the guards of a replay, and puts them into words while their nodes still exist.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::Location;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::words::{Names, Speaker, Text};
use super::{IS_LISTENING, NOTES, Note, Role, Term, is_listening};
use crate::codegen::Context;
use crate::codegen::select::Attempt;
use crate::dag::{MachineBlockId, Node, NodeId, PatternId, Rule};
use crate::ir;
use crate::source::Span;

/// One guard, as it came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub role: Role,
    pub text: String,
    pub guard: &'static Location<'static>,
    /// The instructions and parameters of the IR that it names.
    pub mentions: Vec<Span>,
    /// It would have held if the two instructions were in one block.
    pub missed_by_a_block: bool,
}

impl Check {
    /// Whether it asks only for a promise, which guards quote in backticks, for more alignment, or
    /// for two instructions to be in one block.
    pub fn is_near_miss(&self) -> bool {
        self.missed_by_a_block || self.text.contains('`') || self.text.contains(" aligned to ")
    }
}

/// One try of a rule on a node, or of a pass on an instruction.
#[derive(Clone, Debug)]
pub struct Hearing {
    pub rule: Rule,
    pub node: Option<HeardNode>,
    /// The IR that the subject comes from.
    pub span: Option<Span>,
    /// Those that held, then the one that failed, if one did.
    pub checks: Vec<Check>,
    pub acted: bool,
    /// It only let the subject go on to further guards. See [`super::screen`].
    pub is_screening: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HeardNode {
    pub block: MachineBlockId,
    pub id: NodeId,
    /// The length of the journal at that moment, and so the index of the step, if there is one.
    pub step: usize,
}

impl Hearing {
    /// The guard that stopped the rule, or that left it no choice but to act.
    pub fn obstacle(&self) -> Option<&Check> {
        let role = if self.acted { Role::Forced } else { Role::Refused };
        self.checks.iter().rfind(|check| check.role == role)
    }

    /// Whether a pass took the costly way because the guards of a better one failed.
    pub fn is_last_resort_of_a_pass(&self) -> bool {
        self.acted && self.node.is_none() && self.obstacle().is_some()
    }

    /// Whether the IR at `place` is its subject, or is named by a guard.
    pub fn concerns(&self, place: Span) -> bool {
        self.span == Some(place) || self.checks.iter().any(|check| check.mentions.contains(&place))
    }
}

/// One try of a watched pattern on a node that selection has come to.
#[derive(Clone, Debug)]
pub struct Trial {
    pub node: HeardNode,
    pub attempt: Attempt,
}

#[derive(Debug, Default)]
pub struct Heard {
    pub hearings: Vec<Hearing>,
    pub trials: Vec<Trial>,
    /// What guards call the nodes at and near the trials.
    pub names: FxHashMap<(MachineBlockId, NodeId), String>,
    steps: FxHashMap<(MachineBlockId, usize), usize>,
}

impl Heard {
    /// The try that became this step of a block's journal.
    pub fn of_step(&self, block: MachineBlockId, step: usize) -> Option<&Hearing> {
        Some(&self.hearings[*self.steps.get(&(block, step))?])
    }
}

struct Listener {
    source: Text,
    watched: BTreeSet<PatternId>,
    names: Names,
    pass: Option<Rule>,
    /// The IR that the machine code comes from.
    prepared: Option<Rc<ir::Function>>,
    heard: Heard,
}

thread_local! {
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

/// Runs `work`, which compiles one function of `source` on this thread, and gives what was heard.
/// The `watched` patterns are tried on every node that they could start at.
pub fn listen<T>(
    source: Text,
    watched: BTreeSet<PatternId>,
    work: impl FnOnce() -> T,
) -> (T, Heard) {
    /// Also after a panic.
    struct StopListening;
    impl Drop for StopListening {
        fn drop(&mut self) {
            IS_LISTENING.set(false);
        }
    }

    let (names, heard) = (Names::default(), Heard::default());
    LISTENER.set(Some(Listener { source, watched, names, pass: None, prepared: None, heard }));
    IS_LISTENING.set(true);
    let _stop = StopListening;
    (work(), LISTENER.take().map(|listener| listener.heard).unwrap_or_default())
}

fn with_listener<T: Default>(act: impl FnOnce(&mut Listener) -> T) -> T {
    match is_listening() {
        true => LISTENER.with_borrow_mut(|listener| listener.as_mut().map(act)).unwrap_or_default(),
        false => T::default(),
    }
}

/// Names the pass that the hearings from here on belong to.
pub fn enter_pass(pass: Rule) {
    with_listener(|listener| listener.pass = Some(pass));
}

pub fn enter_machine_code(function: &ir::Function) {
    with_listener(|listener| listener.prepared = Some(function.clone().into()));
}

#[cold]
pub fn hear_machine_pass(subject: Option<ir::InstId>, acted: bool) {
    if let Some(function) = with_listener(|listener| listener.prepared.clone()) {
        hear_pass(&function, subject, acted, false);
    }
}

pub fn watched(pattern: PatternId) -> bool {
    with_listener(|listener| listener.watched.contains(&pattern))
}

#[cold]
pub fn hear_pass(
    function: &ir::Function,
    subject: Option<ir::InstId>,
    acted: bool,
    is_screening: bool,
) {
    with_listener(|listener| {
        let Some(rule) = listener.pass.filter(|_| !NOTES.with_borrow(Vec::is_empty)) else {
            return;
        };
        let checks = listener.checks(function, None, acted);
        let span = subject.map(|id| function[id].span);
        listener.heard.hearings.push(Hearing {
            rule,
            node: None,
            span,
            checks,
            acted,
            is_screening,
        });
    });
}

/// Records a rule's try. The nodes that it made must still be there.
#[cold]
pub fn hear_rewrite(cx: &Context, rule: &Rule, node: &Node, acted: bool) {
    with_listener(|listener| {
        let checks = listener.checks(cx.function, Some(cx), acted);
        let span = cx.journal().origins(node.id).first().map(|&id| cx.function[id].span);
        let (node, heard) = (HeardNode::now(cx, node), &mut listener.heard);
        heard.steps.extend(acted.then_some(((node.block, node.step), heard.hearings.len())));
        heard.hearings.push(Hearing {
            rule: *rule,
            node: Some(node),
            span,
            checks,
            acted,
            is_screening: false,
        });
    });
}

#[cold]
pub fn hear_trials(cx: &Context, root: &Node, attempts: Vec<Attempt>) {
    with_listener(|Listener { source, names, heard, .. }| {
        if attempts.is_empty() {
            return;
        }
        names.catch_up(cx);
        let speaker = Speaker { source, function: cx.function, cx: Some(cx), names };
        let near = root.operands.iter().flat_map(|&operand| &cx[operand].operands);
        for &value in near.chain(&root.operands).chain([&root.value()]) {
            let name = || speaker.term(&Term::Value(cx[value].value()));
            heard.names.entry((cx.block, value.node)).or_insert_with(name);
        }
        let node = HeardNode::now(cx, root);
        // Of patterns that fail alike, the last is the plainest, and so the best to show.
        heard.trials.extend(attempts.into_iter().rev().map(|attempt| Trial { node, attempt }));
    });
}

/// The guards since [`super::begin`], for a caller that keeps them itself.
pub fn checks_so_far(cx: &Context) -> Vec<Check> {
    with_listener(|listener| listener.checks(cx.function, Some(cx), false))
}

impl HeardNode {
    fn now(cx: &Context, node: &Node) -> Self {
        HeardNode { block: cx.block, id: node.id, step: cx.journal().steps().len() }
    }
}

impl Listener {
    fn checks(&mut self, function: &ir::Function, cx: Option<&Context>, acted: bool) -> Vec<Check> {
        let mut notes = NOTES.take();
        notes.pop_if(|last| acted && last.has_failed());
        cx.inspect(|cx| self.names.catch_up(cx));
        let speaker = Speaker { source: &self.source, function, cx, names: &self.names };
        let check = |note: Note| {
            let mut failures =
                [Some(&note), note.rival.as_deref()].into_iter().flatten().filter(|it| !it.is_true);
            let near_miss = failures.find_map(|it| speaker.missed_by_a_block(&it.terms));
            let mut mentions = Vec::new();
            speaker.places(&note.terms, &mut mentions);
            let missed_by_a_block = near_miss.is_some();
            let mut text = near_miss
                .unwrap_or_else(|| speaker.sentence(note.sentence, note.is_true, &note.terms));
            text.extend(note.consequence.map(|words| format!(", so {words}")));
            Check { role: note.role, missed_by_a_block, text, guard: note.guard, mentions }
        };
        notes.into_iter().map(check).collect()
    }
}
