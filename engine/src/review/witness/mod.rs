//! Witnesses: small IR functions, made from a changed pattern, that compile differently under the
//! two revisions. Each is confirmed by compiling it, so a poor guess costs only time.

mod ir_text;
mod operations;
mod preemption;
pub(super) mod semantics;

use rayon::prelude::*;
use serde::Serialize;

use super::code::{Finding, Search, all_hold};
use super::effect::{output_diff, outputs};
use super::overlap::intersection;
use super::shape::{Head, Normal, Shape, normalize};
use super::{Both, Group, Hunk, Impact, Review};
use crate::dag::{InstructionId, Opcode, PatternId, ValueType};
use crate::patterns::legality::Question;
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{NodeCheck, NodeProperties, PatternSet, ResultKind};
use crate::report::{Document, Job, TargetFlags};
use crate::source::Cancel;
use ir_text::Form;

/// The search is bounded so that a large change is reviewed in seconds.
const MAX_GROUPS: usize = 48;
const MAX_SOURCES_PER_GROUP: usize = 24;
const MAX_PATTERNS_PER_INSTRUCTION: usize = 3;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Witness {
    /// A whole file, with a `RUN` line for `flags`.
    pub ir: String,
    pub flags: TargetFlags,
    /// How its output changes.
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn of<T>(self, both: Both<T>) -> T {
        if self == Side::Old { both.old } else { both.new }
    }

    pub fn only<T>(self, value: T) -> Both<Option<T>> {
        match self {
            Side::Old => Both { old: Some(value), new: None },
            Side::New => Both { old: None, new: Some(value) },
        }
    }
}

/// What the comparison learned about where two patterns differ.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Values for the constants at these ranks of the source.
    pub constants: Vec<(usize, u128)>,
    pub subtargets: Vec<Subtarget>,
}

/// A place to look for a witness.
#[derive(Clone, Debug)]
pub struct Probe {
    side: Side,
    aim: Aim,
    hints: Hints,
}

#[derive(Clone, Copy, Debug)]
enum Aim {
    /// What matches the first pattern, and the second too if there is one.
    Patterns(PatternId, Option<PatternId>),
    Instruction(InstructionId),
    Legality(Question),
}

impl Probe {
    pub fn pattern(side: Side, id: PatternId, hints: Hints) -> Probe {
        Probe { side, aim: Aim::Patterns(id, None), hints }
    }

    pub fn overlap(side: Side, first: PatternId, second: PatternId) -> Probe {
        Probe { side, aim: Aim::Patterns(first, Some(second)), hints: Hints::default() }
    }

    pub fn instruction(side: Side, id: InstructionId) -> Probe {
        Probe { side, aim: Aim::Instruction(id), hints: Hints::default() }
    }

    pub fn legality(question: Question, mut subtargets: Vec<Subtarget>) -> Probe {
        // The newest CPU has the most instructions for a type, so it shows the most.
        subtargets.reverse();
        let hints = Hints { subtargets, ..Hints::default() };
        Probe { side: Side::New, aim: Aim::Legality(question), hints }
    }

    /// The patterns of the new revision, which is `set`, that it aims at.
    pub fn new_patterns(&self, set: &PatternSet) -> Vec<PatternId> {
        match self.aim {
            _ if self.side == Side::Old => Vec::new(),
            Aim::Patterns(first, second) => [first].into_iter().chain(second).collect(),
            Aim::Instruction(instruction) => emitting(set, instruction).collect(),
            Aim::Legality(_) => Vec::new(),
        }
    }

    /// The trees to make IR of, each with the subtargets to compile it for.
    fn sources<'a>(&self, set: &'a PatternSet) -> Vec<(Shape<'a>, Vec<Subtarget>)> {
        let normal = |id: PatternId| normalize(set, &set[id], &|at| at);
        let located = |source: Shape<'a>, ids: &[PatternId]| (source, self.subtargets(set, ids));
        match self.aim {
            Aim::Patterns(id, None) => vec![located(normal(id).source, &[id])],
            Aim::Patterns(first, Some(second)) => {
                let [a, b]: [Normal; 2] = [first, second].map(normal);
                vec![located(intersection(&a, &b).source, &[first, second])]
            }
            Aim::Instruction(instruction) => {
                let users = emitting(set, instruction).take(MAX_PATTERNS_PER_INSTRUCTION);
                users.map(|id| located(normal(id).source, &[id])).collect()
            }
            Aim::Legality(question) => {
                asking(question).into_iter().map(|it| located(it, &[])).collect()
            }
        }
    }

    /// The first and the last of the hinted subtargets, or else of those that have `patterns`.
    fn subtargets(&self, set: &PatternSet, patterns: &[PatternId]) -> Vec<Subtarget> {
        let has_patterns = |subtarget: &Subtarget| {
            patterns.iter().all(|&id| set.unmet_predicate(id, subtarget).is_none())
        };
        let mut found = self.hints.subtargets.clone();
        if found.is_empty() {
            let levels: Vec<Subtarget> = Subtarget::levels(&set.platform).collect();
            found.extend(levels.iter().filter(|it| has_patterns(it)).cloned());
            if found.is_empty() {
                let varied = levels.iter().rev().flat_map(|level| level.variations(&set.platform));
                found.extend(varied.filter(has_patterns).take(1));
            }
        }
        if found.len() > 2 {
            found.drain(1..found.len() - 1);
        }
        found
    }
}

fn emitting(set: &PatternSet, instruction: InstructionId) -> impl Iterator<Item = PatternId> {
    let kind = ResultKind::Instruction(instruction);
    set.pattern_ids().filter(move |&id| set[id].result.walk().any(|node| node.kind == kind))
}

impl Review {
    /// Looks for a witness for each group that is not harmless. One that is found for an undecided
    /// group settles it.
    pub fn find_witnesses(&mut self, cancel: &Cancel) {
        self.find_wrong_patterns(cancel);
        if !self.sets.new.can_select() {
            return;
        }
        let sets = &self.sets;
        let open = self.groups.iter_mut().filter(|group| group.impact != Impact::Harmless);
        open.take(MAX_GROUPS).collect::<Vec<_>>().into_par_iter().for_each(|group| {
            group.witness = search(sets, group, cancel);
            group.searched = true;
        });
        self.conclude();
    }
}

fn search(
    sets: &Both<std::sync::Arc<PatternSet>>,
    group: &Group,
    cancel: &Cancel,
) -> Option<Witness> {
    let changes = group.changes.iter().filter(|change| change.impact != Impact::Harmless);
    let probes = changes.flat_map(|change| &change.probes);
    let mut tried = Vec::new();
    let mut sources = 0;
    for probe in probes {
        let set = probe.side.of(sets.as_ref());
        for (source, subtargets) in probe.sources(set) {
            let constants = |node: &Shape| constant_for(node, &probe.hints);
            let functions = ir_text::functions(set, &source, Form::Bare, &constants);
            sources += usize::from(!functions.is_empty());
            if sources > MAX_SOURCES_PER_GROUP || cancel.is_cancelled() {
                return None;
            }
            for (function, subtarget) in
                functions.iter().flat_map(|it| subtargets.iter().map(move |on| (it, on)))
            {
                let (ir, flags) = as_file(function, subtarget);
                if !tried.contains(&ir) {
                    let hunks = confirm(sets, &ir, &flags, cancel).unwrap_or_default();
                    if !hunks.is_empty() && !cancel.is_cancelled() {
                        return Some(Witness { ir, flags, hunks });
                    }
                    tried.push(ir);
                }
            }
        }
    }
    None
}

/// A whole file for `function`, and the flags of its `RUN` line.
fn as_file(function: &str, subtarget: &Subtarget) -> (String, TargetFlags) {
    let (triple, features) = (Some(subtarget.triple.clone()), subtarget.flags.clone());
    let flags = TargetFlags { triple, features, ..TargetFlags::for_cpu(&subtarget.cpu) };
    (format!("; RUN: llc {flags} < %s\n{function}"), flags)
}

fn confirm(
    sets: &Both<std::sync::Arc<PatternSet>>,
    ir: &str,
    flags: &TargetFlags,
    cancel: &Cancel,
) -> Option<Vec<Hunk>> {
    let document = Document::parse("witness.ll", ir);
    let output = |set: &std::sync::Arc<PatternSet>| {
        outputs(&Job::with_set(document.clone(), flags, set.clone()).ok()?, cancel).pop()
    };
    Some(output_diff(Both { old: &output(&sets.old)?, new: &output(&sets.new)? }))
}

/// A value that the node's predicates accept, and if possible one that no combine treats specially.
fn constant_for(node: &Shape, hints: &Hints) -> u128 {
    if let Some(&(_, bits)) = hints.constants.iter().find(|(rank, _)| *rank == node.rank) {
        return bits;
    }
    let is_argument = node.head == Head::Constant { is_target: Some(true) };
    let ty = node.value_type().unwrap_or(ValueType::I32);
    let three = match ty {
        ValueType::F16 => 0x4200,
        ValueType::BF16 => 0x4040,
        ValueType::F32 => 3f32.to_bits().into(),
        ValueType::F64 => 3f64.to_bits().into(),
        _ => 3,
    };
    let plain = if is_argument { 0 } else { three & crate::dag::low_mask(ty.bits()) };
    if node.codes.is_empty() {
        return plain;
    }
    let search = Search::new(node.codes.iter().copied());
    match search.find(node.domain(), false, |case| all_hold(&node.codes, case)) {
        Finding::Found(example) => example.constant.map_or(plain, |constant| constant.bits),
        _ => plain,
    }
}

/// Trees whose legalization asks `question`.
fn asking<'a>(question: Question) -> Vec<Shape<'a>> {
    let node = |opcode, ty, operands: &[ValueType], checks: Vec<NodeCheck>| {
        let leaf = |(rank, &ty)| Shape { rank, same_as: rank, ..Shape::leaf(Head::Any, ty) };
        let children = (1..).zip(operands).map(leaf).collect();
        Shape { children, checks, ..Shape::leaf(Head::Node(opcode, NodeProperties::empty()), ty) }
    };
    let address = ValueType::I64;
    match question {
        Question::Type(ty) | Question::AllOperations(ty) => {
            vec![node(
                if ty.is_float() { Opcode::FAdd } else { Opcode::Add },
                ty,
                &[ty, ty],
                Vec::new(),
            )]
        }
        Question::Operation(Opcode::Load, ty) => {
            vec![node(Opcode::Load, ty, &[address], Vec::new())]
        }
        Question::Operation(Opcode::Store, ty) => {
            vec![node(Opcode::Store, ty, &[ty, address], Vec::new())]
        }
        Question::Operation(Opcode::Select, ty) => {
            vec![node(Opcode::Select, ty, &[ValueType::I1, ty, ty], Vec::new())]
        }
        // The operand counts that do not fit the operation give no IR.
        Question::Operation(opcode, ty) => {
            (1..=3).map(|n| node(opcode, ty, &vec![ty; n], Vec::new())).collect()
        }
        Question::Load { value, memory } => {
            let kinds = [NodeCheck::ZeroExtending, NodeCheck::SignExtending];
            kinds
                .map(|kind| {
                    node(Opcode::Load, value, &[address], vec![kind, NodeCheck::MemoryType(memory)])
                })
                .into()
        }
        Question::Store { value, memory } => {
            vec![node(Opcode::Store, value, &[value, address], vec![NodeCheck::MemoryType(memory)])]
        }
        Question::CondCode(code, ty) => {
            let mut compare =
                node(Opcode::SetCc, ty.with_element(ValueType::I1), &[ty, ty], Vec::new());
            compare.children.push(Shape::leaf(Head::CondCode(code), ValueType::CHAIN));
            vec![compare]
        }
    }
}
