//! Works backwards from an instruction: to its patterns, to the rules that could have made their
//! shape, and to the guard at which each of those stopped.
//!
//! A function gives many such leads. Each is weighed by how near it came. If a cure is known, the
//! leads that it removes come before all others, since they are shown to be the cause.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::shape::covered_by;
use super::wanted::{Sighting, Wanted};
use crate::codegen::guard::{Hearing, Role, Trial};
use crate::codegen::select::Rejection;
use crate::codegen::{BlockTrace, rewrites_of};
use crate::dag::{Cause, MachineBlockId, NodeId, Opcode, PatternId, Phase};
use crate::patterns::{NodeCheck, SourceKind};
use crate::report::compilation::changed_phases;
use crate::report::explain::guards::Replay;
use crate::source::Span;
use crate::targets;

/// How near a lead came.
pub mod weight {
    /// Every pattern is for other CPUs.
    pub const NOT_ON_THIS_CPU: u32 = 79;
    /// A pattern matched but for the CPU.
    pub const ALL_BUT_THE_CPU: u32 = 80;
    pub const OUTRANKED: u32 = 75;
    /// A rule had to take the pattern's shape away.
    pub const FORCED: u32 = 72;
    pub const SELECTOR: u32 = 70;
    pub const OTHER_BLOCK: u32 = 65;
    /// A pattern is for one address space, and nothing tells where the pointer points.
    pub const UNKNOWN_SPACE: u32 = 62;
    /// The shape is right, and a condition on one of its nodes is not.
    pub const CONDITION: u32 = 50;
    pub const PREEMPTED: u32 = 45;
    /// The pattern won, and its instruction came out as something else.
    pub const RESPELLED: u32 = 35;
    pub const OTHER_SPACE: u32 = 20;
    /// For a rule that could have made the shape, and again for each of its guards that held.
    pub const GUARD: u32 = 12;
    pub const OTHER_OPERAND: u32 = 10;
    pub const REMOTE: u32 = 3;
    /// Added where the cure makes the difference.
    pub const CURED: u32 = 100;
}
use weight::*;

/// A node that had the shape of these patterns, and the step that took it away.
pub struct Preemption {
    pub block: MachineBlockId,
    pub node: NodeId,
    pub position: usize,
    pub step: usize,
    pub patterns: Vec<PatternId>,
}

pub enum Evidence<'a> {
    Hearing(&'a Hearing),
    Trial(&'a Trial),
    Preemption(Preemption),
}

pub struct Lead<'a> {
    pub weight: u32,
    pub places: Vec<Span>,
    pub evidence: Evidence<'a>,
}

impl Lead<'_> {
    /// The node that a pattern was held against.
    pub fn matched_node(&self) -> Option<(MachineBlockId, NodeId)> {
        match &self.evidence {
            Evidence::Hearing(_) => None,
            Evidence::Trial(trial) => Some((trial.node.block, trial.node.id)),
            Evidence::Preemption(found) => Some((found.block, found.node)),
        }
    }
}

/// The word by which formulas name a kind of node.
pub fn word(opcode: Opcode) -> &'static str {
    match opcode.name() {
        name if name.starts_with("AtomicLoad") && opcode != Opcode::AtomicLoad => "atomicrmw",
        "AtomicSwap" => "atomicrmw",
        name => name.rsplit([':', '.']).next().unwrap_or(name),
    }
}

pub struct Detective<'a> {
    replay: &'a Replay,
    wanted: &'a Wanted,
    /// The kinds of node that the patterns start with, and those further down in them.
    roots: BTreeSet<Opcode>,
    inner: BTreeSet<Opcode>,
    /// Those on which the rules that make a root are tried.
    earlier: BTreeSet<Opcode>,
}

impl<'a> Detective<'a> {
    pub fn new(replay: &'a Replay, wanted: &'a Wanted) -> Self {
        let set = &*replay.job.set;
        let patterns = || wanted.patterns.iter().map(|&id| &set[id]);
        let roots: BTreeSet<_> = patterns().flat_map(|it| set.root_opcodes(it)).copied().collect();
        let below = patterns().flat_map(|pattern| pattern.source.walk().skip(1));
        let inner = below.filter_map(|tree| match tree.kind {
            SourceKind::Node { opcode, .. } if !tree.children.is_empty() => Some(opcode),
            _ => None,
        });
        let makers = rewrites_of(targets::for_family(replay.job.family())).filter(|rewrite| {
            roots.iter().any(|&root| rewrite.rule.makes(word(root)) && !rewrite.on.contains(&root))
        });
        let earlier = makers.flat_map(|rewrite| rewrite.on).copied().collect();
        Detective { replay, wanted, inner: inner.collect(), earlier, roots }
    }

    /// The weightiest first, and otherwise in the order of the pipeline. `cured` is the function
    /// with its cure, and the lines that then have the instruction.
    pub fn leads(&self, cured: Option<(&Replay, &[Sighting])>) -> Vec<Lead<'a>> {
        let Replay { trace, heard, .. } = self.replay;
        let trials = heard.trials.iter().map(|trial| Lead {
            weight: self.weigh_trial(trial),
            places: self.places(trial.node.block, trial.node.id),
            evidence: Evidence::Trial(trial),
        });
        let trials: Vec<Lead> = trials.collect();
        let nearly: FxHashSet<Span> = (trials.iter().filter(|lead| lead.weight >= OTHER_SPACE))
            .flat_map(|lead| lead.places.iter().copied())
            .collect();
        let acted = heard.hearings.iter().filter(|it| it.acted && it.node.is_some());
        let acted: FxHashSet<_> = acted.map(|it| (it.rule.name, it.span)).collect();
        // A rule that declined in one phase and acted in the next was no obstacle.
        let hearings = heard.hearings.iter();
        let hearings = hearings.filter(|it| it.acted || !acted.contains(&(it.rule.name, it.span)));
        let mut leads: Vec<Lead> = hearings
            .map(|hearing| Lead {
                weight: self.weigh_hearing(hearing, &nearly),
                places: hearing.span.into_iter().collect(),
                evidence: Evidence::Hearing(hearing),
            })
            .collect();
        leads.extend(trace.blocks.iter().flat_map(|block| self.preemptions(block)));
        leads.extend(trials);
        if let Some((cured, sightings)) = cured {
            let experiment = Experiment::new(self.replay, cured, sightings);
            let bonuses: Vec<u32> = leads.iter().map(|lead| experiment.bonus(lead)).collect();
            // What no formula leads to counts only if nothing else explains the cure.
            let is_explained =
                leads.iter().zip(&bonuses).any(|(it, &bonus)| it.weight > 0 && bonus >= CURED / 2);
            for (lead, bonus) in leads.iter_mut().zip(bonuses) {
                lead.weight += if is_explained && lead.weight == 0 { 0 } else { bonus };
            }
        }
        leads.retain(|lead| lead.weight > 0);
        leads.sort_by_key(|lead| std::cmp::Reverse(lead.weight));
        leads
    }

    fn places(&self, block: MachineBlockId, node: NodeId) -> Vec<Span> {
        let trace = &self.replay.trace;
        let origins = trace.block(block).into_iter().flat_map(|block| block.journal.origins(node));
        origins.map(|&id| trace.function[id].span).collect()
    }

    fn weigh_trial(&self, Trial { node, attempt }: &Trial) -> u32 {
        let set = &*self.replay.job.set;
        let Some(block) = self.replay.trace.block(node.block) else { return 0 };
        let chosen = block.journal.steps().get(node.step).map(|step| step.cause);
        let is_wanted = |cause| match cause {
            Some(Cause::Pattern(id)) => self.wanted.patterns.contains(&id),
            _ => false,
        };
        let weight = match &attempt.outcome {
            Ok(_) if chosen == Some(Cause::Pattern(attempt.pattern)) => RESPELLED,
            Ok(_) if is_wanted(chosen) => 0,
            Ok(_) => OUTRANKED,
            Err(Rejection::Subtarget { .. } | Rejection::OpaqueSubtarget { .. }) => ALL_BUT_THE_CPU,
            Err(Rejection::SelectorDeclined { .. } | Rejection::UnknownSelector { .. }) => SELECTOR,
            Err(Rejection::UsedElsewhere { .. } | Rejection::OrderedBetween { .. }) => SELECTOR,
            Err(_) if attempt.checks.iter().any(|check| check.missed_by_a_block) => OTHER_BLOCK,
            &Err(Rejection::FailedCheck { predicate, check, .. }) => {
                match set[predicate].checks[check] {
                    NodeCheck::AddressSpace(_) => OTHER_SPACE,
                    NodeCheck::HasOneUse | NodeCheck::HasNoUse | NodeCheck::MinAlignment(_) => {
                        CONDITION
                    }
                    _ => OTHER_OPERAND,
                }
            }
            Err(Rejection::FailedCode { node: at, .. }) => {
                let is_constant = block.journal.node(*at).bits().is_some();
                CONDITION + attempt.checks.len().min(10) as u32 - u32::from(is_constant) * GUARD
            }
            Err(Rejection::NotTheSameValue { .. }) => RESPELLED,
            Err(Rejection::WrongType { value, .. }) if value.node == node.id => REMOTE,
            Err(_) => OTHER_OPERAND,
        };
        // Nobody asks about the loads that fetch the parameters.
        if block.journal.origins(node.id).is_empty() { weight.min(1) } else { weight }
    }

    /// `nearly` are the places where a pattern had the right shape.
    fn weigh_hearing(&self, hearing: &Hearing, nearly: &FxHashSet<Span>) -> u32 {
        let rule = &hearing.rule;
        let makes = |opcodes: &BTreeSet<Opcode>| opcodes.iter().any(|&it| rule.makes(word(it)));
        let takes_root = self.roots.iter().any(|&root| rule.takes(word(root)));
        let Some(obstacle) = hearing.obstacle() else {
            let is_other_case = hearing.acted && makes(&self.roots) && !takes_root;
            return if is_other_case && self.made_no_root(hearing) { RESPELLED } else { 0 };
        };
        let held = hearing.checks.iter().filter(|check| check.role == Role::Held).count() as u32;
        let by_guards = match obstacle.missed_by_a_block {
            true => OTHER_BLOCK,
            false => GUARD * (1 + held.min(4)),
        };
        let is_near = hearing.span.is_some_and(|span| nearly.contains(&span));
        match hearing.node {
            None if self.wanted.passes.contains(rule) => {
                u32::from(is_near) * (by_guards + RESPELLED)
            }
            None if hearing.acted => u32::from(takes_root) * PREEMPTED,
            None if is_near => u32::from(rule.makes("addrspace")) * UNKNOWN_SPACE,
            None => {
                // The formulas of passes are prose, in which only these stand for nodes.
                let mut accesses = [Opcode::Load, Opcode::Store].into_iter();
                let is_sought = |it: &Opcode| self.roots.contains(it) || self.earlier.contains(it);
                u32::from(accesses.any(|it| is_sought(&it) && rule.makes(word(it)))) * by_guards
            }
            // The preemptions have it, if it matters.
            Some(_) if hearing.acted => 0,
            Some(_) if makes(&self.roots) && !takes_root => by_guards,
            Some(_) if self.names_the_instruction(hearing) => by_guards,
            Some(_) if makes(&self.inner) && held > 0 => by_guards / 2,
            Some(_) if makes(&self.roots) && held > 1 => REMOTE,
            Some(_) => 0,
        }
    }

    /// A selection rule gives its instruction without a pattern.
    fn names_the_instruction(&self, hearing: &Hearing) -> bool {
        let mut stems =
            hearing.rule.cases().flat_map(|(_, to)| to.words()).filter(|it| it.len() > 4);
        stems.any(|stem| {
            let stem = stem.to_lowercase();
            stem.contains('_') && self.wanted.instructions.values().any(|it| it.starts_with(&stem))
        })
    }

    fn made_no_root(&self, hearing: &Hearing) -> bool {
        let journal =
            hearing.node.and_then(|it| Some((it, &self.replay.trace.block(it.block)?.journal)));
        journal.is_some_and(|(node, journal)| {
            node.step < journal.steps().len()
                && journal
                    .created_by(node.step)
                    .all(|id| !self.roots.contains(&journal.node(id).opcode))
        })
    }

    /// The nodes that had the shape of a pattern after some phase, and lost it to a rule.
    fn preemptions(&self, block: &BlockTrace) -> Vec<Lead<'a>> {
        let (job, journal) = (&self.replay.job, &block.journal);
        let (set, start) = (&*job.set, journal.end_of(Phase::CombineLegal));
        let (mut leads, mut seen) = (Vec::new(), FxHashSet::default());
        for (_, position) in changed_phases(block).into_iter().filter(|&(_, end)| end < start) {
            let dag = journal.snapshot(position);
            for node in dag.nodes.iter().filter(|node| self.roots.contains(&node.opcode)) {
                let own = set.candidates(node.opcode).iter();
                let shapes: Vec<_> = (own.filter(|id| self.wanted.patterns.contains(id)))
                    .filter_map(|&id| Some((id, covered_by(&set[id].source, &dag, node.value())?)))
                    .collect();
                let ends = shapes.iter().map(|(_, covered)| {
                    covered.iter().filter_map(|&id| journal.died(id)).min().unwrap_or(start)
                });
                let Some(step) = ends.max().filter(|&step| step < start) else { continue };
                let successor = journal.follow(node.id, step + 1).filter(|&id| id != node.id);
                let lives_on = successor.map(|id| journal.node(id)).is_some_and(|next| {
                    next.opcode == node.opcode
                        && next.types == node.types
                        && node.memory().is_some()
                });
                let places = self.places(block.block, node.id);
                if lives_on || places.is_empty() || !seen.insert(node.id) {
                    continue;
                }
                let patterns: Vec<_> = shapes.iter().map(|&(id, _)| id).collect();
                let is_unmet = |&id: &PatternId| set.unmet_predicate(id, &job.subtarget).is_some();
                let hearing = self.replay.heard.of_step(block.block, step);
                let weight = match () {
                    _ if patterns.iter().all(is_unmet) => ALL_BUT_THE_CPU,
                    _ if hearing.and_then(Hearing::obstacle).is_some() => FORCED,
                    _ => PREEMPTED,
                };
                let found =
                    Preemption { block: block.block, node: node.id, position, step, patterns };
                leads.push(Lead { weight, places, evidence: Evidence::Preemption(found) });
            }
        }
        leads
    }
}

/// A function before and after its cure. The cure keeps lines where they are, so they tell which
/// hearings of the two are about the same thing.
struct Experiment<'a> {
    before: &'a Replay,
    /// The lines that have the instruction once cured.
    lines: FxHashSet<usize>,
    obstacles: FxHashSet<(&'static str, Option<usize>, &'a str)>,
    /// Where rules acted, each time with its first guard and without it.
    actions: FxHashSet<(&'static str, Option<usize>, Option<&'a str>)>,
    winners: FxHashSet<PatternId>,
    is_other_cpu: bool,
}

impl<'a> Experiment<'a> {
    fn new(before: &'a Replay, after: &'a Replay, sightings: &[Sighting]) -> Self {
        let line = |span: Span| after.job.document.line_of(span);
        let (mut obstacles, mut actions) = (FxHashSet::default(), FxHashSet::default());
        for hearing in &after.heard.hearings {
            let (rule, line) = (hearing.rule.name, hearing.span.map(line));
            obstacles.extend(hearing.obstacle().map(|check| (rule, line, &*check.text)));
            if hearing.acted {
                let first = hearing.checks.first().map(|check| &*check.text);
                actions.extend([(rule, line, first), (rule, line, None)]);
            }
        }
        let matched = after.heard.trials.iter().filter(|trial| trial.attempt.outcome.is_ok());
        Experiment {
            before,
            lines: sightings.iter().flat_map(|it| &it.places).map(|&span| line(span)).collect(),
            obstacles,
            actions,
            winners: matched.map(|trial| trial.attempt.pattern).collect(),
            is_other_cpu: before.job.subtarget != after.job.subtarget,
        }
    }

    fn bonus(&self, lead: &Lead) -> u32 {
        let line = |&span: &Span| self.before.job.document.line_of(span);
        let is_there = lead.places.iter().any(|place| self.lines.contains(&line(place)));
        let share = match &lead.evidence {
            // On another CPU much changes that has nothing to do with the question.
            _ if self.is_other_cpu && lead.weight < ALL_BUT_THE_CPU => 0,
            Evidence::Hearing(hearing) => self.share_of(hearing),
            Evidence::Trial(Trial { attempt, .. }) => {
                let is_cured = attempt.outcome.is_err() && self.winners.contains(&attempt.pattern);
                u32::from(is_there && is_cured && lead.weight > OTHER_OPERAND) * CURED
            }
            Evidence::Preemption(it) => match self.before.heard.of_step(it.block, it.step) {
                Some(hearing) if hearing.obstacle().is_some() => self.share_of(hearing),
                _ => u32::from(is_there && self.is_other_cpu) * CURED,
            },
        };
        // The cure may clear the way for other instructions too.
        if is_there && lead.weight + share > 0 { share + GUARD } else { share * 3 / 4 }
    }

    fn share_of(&self, hearing: &Hearing) -> u32 {
        let (rule, line) =
            (hearing.rule.name, hearing.span.map(|span| self.before.job.document.line_of(span)));
        let is_gone = |text: &str| !self.obstacles.contains(&(rule, line, text));
        let first = hearing.checks.first().filter(|check| check.role == Role::Held);
        match hearing.obstacle() {
            Some(obstacle) if !is_gone(&obstacle.text) => 0,
            Some(_) if hearing.acted => CURED,
            Some(_)
                if first.is_some_and(|it| self.actions.contains(&(rule, line, Some(&it.text)))) =>
            {
                CURED
            }
            Some(_) if self.actions.contains(&(rule, line, None)) => {
                if first.is_some() || hearing.node.is_some() { CURED * 3 / 4 } else { CURED / 2 }
            }
            _ => 0,
        }
    }
}
