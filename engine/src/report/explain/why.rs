//! Why a node became the instruction that it did.

use std::fmt;

use super::candidate::write_candidates;
use super::reason::{Alternatives, Narrator};
use super::{Candidate, Ruling, Verdict, label, node_line, selections};
use crate::codegen::guard::Check;
use crate::codegen::select::{foreign_attempts, respell};
use crate::codegen::{BlockTrace, Context, FunctionTrace, node_title};
use crate::dag::{Cause, Journal, MachineBlockId, NodeId, Phase};
use crate::ir;
use crate::patterns::PatternSet;
use crate::patterns::cpus::unknown;
use crate::report::{Compilation, IrLine};
use crate::source::Cancel;

/// A step that a Rust rule took.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// The index of the step in the block's journal.
    pub step: usize,
    pub rule: &'static str,
    pub why: &'static str,
    /// The node that it was applied to, as `t5 (fadd)`.
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// The candidate that won says which.
    Pattern,
    /// Where LLVM too uses C++.
    Rule(Rewrite),
    CannotSelect,
    /// Opaque code or a C++ selector decides. Only with LLVM's own patterns.
    Open,
    /// The node needs no instruction, was removed, or was not reached before a failure.
    NotSelected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    pub block: MachineBlockId,
    /// The node that selection decided on. It is not the one asked about if that was rewritten
    /// first, was folded into a user, or is itself an instruction.
    pub node: NodeId,
    /// Its line in a DAG dump.
    pub description: String,
    pub ir: Vec<IrLine>,
    /// The node asked about, if the match of `node` covers it.
    pub folded: Option<NodeId>,
    /// The rewrites that led from the built DAG to `node`, in order.
    pub history: Vec<Rewrite>,
    /// The passes and rewrites that made the node, with their guards. The most telling is first.
    pub causes: Vec<Ruling>,
    /// Those that came near to making something else of it.
    pub near_misses: Vec<Ruling>,
    /// If its value differs between lanes: from the source of that to the value.
    pub divergence: Vec<Divergence>,
    pub decision: Decision,
    /// In the order tried.
    pub candidates: Vec<Candidate>,
}

/// One value on the way from a source of divergence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    pub ir: IrLine,
    /// The end of a sentence that starts with "It differs between lanes, as".
    pub why: &'static str,
}

/// The moment at which selection came to a node.
pub(super) struct Moment {
    pub node: NodeId,
    /// The position in the journal just before.
    pub position: usize,
    folded: Option<NodeId>,
    /// What removed the node asked about, if a rewrite did.
    removed_by: Option<usize>,
}

impl Compilation {
    /// For any node of any phase. It compiles the function again up to the moment of the choice.
    pub fn why(&self, function: usize, block: MachineBlockId, node: NodeId) -> Option<Why> {
        let trace = self.traces.get(function)?;
        let block = trace.block(block)?;
        let (journal, set) = (&block.journal, &*self.job.set);
        let moment = Moment::of(journal, node);
        let step = journal.steps().get(moment.position).filter(|step| step.phase == Phase::Select);
        let is_stuck = trace
            .outcome
            .as_ref()
            .is_err_and(|failure| failure.unselected == Some((block.block, moment.node)));
        let decision = match step.filter(|step| step.subject == Some(moment.node)) {
            Some(_) => {
                rewrite(set, journal, moment.position).map_or(Decision::Pattern, Decision::Rule)
            }
            None if is_stuck => Decision::CannotSelect,
            None => Decision::NotSelected,
        };
        let attempts = match decision {
            Decision::NotSelected => Vec::new(),
            _ => {
                let cancel = Cancel::default();
                let compiler = self.job.compiler(&cancel);
                compiler.explain(trace, block.block, moment.node, self.job.document.subject())
            }
        };
        let dag = journal.snapshot(moment.position);
        let alternatives = Alternatives::default();
        let narrator = Narrator::new(&self.job, set, &dag, &alternatives);
        let history = moment.history(set, journal);
        Some(Why {
            causes: self.causes(function, block, &moment, &history),
            near_misses: self.near_misses(function, block, moment.node),
            divergence: self.divergence(trace, journal, moment.node),
            block: block.block,
            node: moment.node,
            description: node_line(set, &dag, moment.node),
            ir: self.ir_lines(trace, journal.origins(moment.node)),
            folded: moment.folded,
            history,
            candidates: narrator.candidates(moment.node, &attempts, decision == Decision::Pattern),
            decision,
        })
    }

    fn causes(
        &self,
        function: usize,
        block: &BlockTrace,
        moment: &Moment,
        history: &[Rewrite],
    ) -> Vec<Ruling> {
        let (heard, ir) = (self.heard(function), &self.traces[function].function);
        let places = || block.journal.origins(moment.node).iter().map(|&id| ir[id].span);
        let passes = &self.traces[function].preparations;
        let of_passes = self.rulings(heard.hearings.iter().filter(|it| {
            let is_there = |at| it.span == Some(at) || (it.obstacle().is_some() && it.concerns(at));
            let is_told = passes.contains(&it.rule) || it.is_last_resort_of_a_pass();
            it.acted && !it.is_screening && is_told && places().any(is_there)
        }));
        // A pass that made the instruction itself says more than the rules that adapted it.
        let keywords = block.journal.origins(moment.node).iter().map(|&id| ir[id].op.keyword());
        let (makers, others): (Vec<_>, Vec<_>) = of_passes.into_iter().partition(|ruling| {
            let mut own = passes.iter().filter(|pass| pass.name == ruling.rule.name);
            own.any(|pass| keywords.clone().any(|keyword| pass.makes(keyword)))
        });
        let of_rules = history.iter().rev().filter_map(|it| heard.of_step(block.block, it.step));
        let of_rules = of_rules.map(|hearing| Ruling::new(&self.job, hearing));
        let mut causes: Vec<_> = makers.into_iter().chain(of_rules).chain(others).collect();
        causes.sort_by_key(|cause| cause.obstacle().is_none());
        causes
    }

    /// The refusals that a promise, or moving an instruction, might overcome.
    fn near_misses(&self, function: usize, block: &BlockTrace, node: NodeId) -> Vec<Ruling> {
        const MAX_NEAR_MISSES: usize = 3;
        let (heard, ir) = (self.heard(function), &self.traces[function].function);
        let is_own = |span| block.journal.origins(node).iter().any(|&id| Some(ir[id].span) == span);
        let own: Vec<_> = heard.hearings.iter().filter(|hearing| is_own(hearing.span)).collect();
        let acts =
            |name| own.iter().any(|it| it.acted && it.node.is_some() && it.rule.name == name);
        let mut near = own.clone();
        near.retain(|it| !it.acted && !acts(it.rule.name));
        near.retain(|it| it.obstacle().is_some_and(Check::is_near_miss));
        near.sort_by_key(|hearing| hearing.rule.name);
        near.dedup_by_key(|hearing| hearing.rule.name);
        near.iter().take(MAX_NEAR_MISSES).map(|it| Ruling::new(&self.job, it)).collect()
    }

    fn divergence(
        &self,
        trace: &FunctionTrace,
        journal: &Journal,
        node: NodeId,
    ) -> Vec<Divergence> {
        let (function, Some(uniformity)) = (&trace.function, &trace.uniformity) else {
            return Vec::new();
        };
        let mut origins = journal.origins(node).to_vec();
        origins.sort_by_key(|&id| function[id].span);
        let origins = origins.iter().rev();
        let own = origins.clone().map(|&id| ir::Value::Inst(id));
        let operands = origins.flat_map(|&id| function[id].operands.iter().cloned());
        let value = own.chain(operands).find(|value| uniformity.is_divergent(value));
        let value = value.filter(|_| journal.node(node).divergent);
        let path = value.iter().flat_map(|value| uniformity.path(value));
        let mut path: Vec<_> = path
            .filter_map(|(value, why)| {
                let span = match *value {
                    ir::Value::Param(index) => function.params[index].span,
                    _ => function.definition(value)?.span,
                };
                Some(Divergence { ir: self.job.ir_line(span), why })
            })
            .collect();
        path.reverse();
        path.dedup_by_key(|step| step.ir.span);
        path
    }

    /// The same node, with the candidates of another set, such as LLVM's own.
    pub fn why_upstream(&self, function: usize, why: &Why, upstream: &PatternSet) -> Why {
        let trace = &self.traces[function];
        let cancel = Cancel::default();
        let try_all = |cx: &mut Context| {
            let before = cx.journal().steps().len();
            respell(cx, upstream);
            let journal = cx.journal().clone();
            let node = journal.follow(why.node, journal.steps().len()).unwrap_or(why.node);
            (foreign_attempts(cx, upstream, node), node, journal, before)
        };
        let attempts = self.job.compiler(&cancel).replay(trace, why.block, why.node, try_all);
        let candidates = attempts.map(|(attempts, node, journal, before)| {
            let dag = journal.snapshot(journal.steps().len());
            let alternatives = Alternatives::default();
            let narrator = Narrator::new(&self.job, upstream, &dag, &alternatives);
            let mut candidates = narrator.candidates(node, &attempts, true);
            // The panes show the DAG as it was before the respelling.
            candidates.iter_mut().for_each(|it| it.rename_nodes(|id| journal.follow(id, before)));
            candidates
        });
        let candidates = candidates.unwrap_or_default();
        let first = candidates
            .iter()
            .map(|candidate| &candidate.verdict)
            .find(|verdict| matches!(verdict, Verdict::Won | Verdict::Open(_)));
        let decision = match first {
            Some(Verdict::Won) => Decision::Pattern,
            Some(_) => Decision::Open,
            None => Decision::CannotSelect,
        };
        Why { decision, candidates, ..why.clone() }
    }

    /// Why [`Compilation::nodes_of_value`] finds nothing in any function, as a message.
    pub fn missing_value(&self, name: &str) -> String {
        let bare = name.strip_prefix('%').unwrap_or(name).trim_matches('"');
        let functions = || self.job.functions();
        let names = || {
            functions().flat_map(|function| {
                function.inst_ids().filter_map(move |id| function[id].name.as_deref())
            })
        };
        if names().any(|known| known == bare) {
            format!(
                "%{bare} has no node of its own: it is unused, folds to a constant, or was rewritten before its DAG was built"
            )
        } else if functions()
            .flat_map(|function| &function.params)
            .any(|param| &*param.name == bare)
        {
            format!("%{bare} is a parameter; name the result of an instruction")
        } else {
            unknown("value", bare, names())
        }
    }

    /// The nodes to ask about for an IR value such as `%sum`, or for a node such as `t7`.
    pub fn nodes_of_value(&self, function: usize, name: &str) -> Vec<(MachineBlockId, NodeId)> {
        let Some(trace) = self.traces.get(function) else { return Vec::new() };
        let bare = name.strip_prefix('%').unwrap_or(name).trim_matches('"');
        let inst =
            trace.function.inst_ids().find(|&id| trace.function[id].name.as_deref() == Some(bare));
        let number = name.strip_prefix('t').and_then(|digits| digits.parse::<u32>().ok());
        let in_block = |block: &BlockTrace| {
            let journal = &block.journal;
            let mut nodes = (0..journal.steps().len()).flat_map(|step| journal.created_by(step));
            let Some(inst) = inst else {
                return nodes
                    .find(|node| Some(node.index() as u32) == number)
                    .into_iter()
                    .collect();
            };
            let is_wanted = |node: &NodeId| journal.origins(*node).contains(&inst);
            let mut roots: Vec<_> = selections(journal)
                .map(|(_, node)| node)
                .chain(stuck_node(trace, block))
                .filter(is_wanted)
                .collect();
            roots.reverse();
            if roots.is_empty() {
                roots.extend(journal.created_by(0).filter(is_wanted).last());
            }
            roots
        };
        trace
            .blocks
            .iter()
            .flat_map(|block| in_block(block).into_iter().map(|node| (block.block, node)))
            .collect()
    }
}

pub(super) fn stuck_node(trace: &FunctionTrace, block: &BlockTrace) -> Option<NodeId> {
    let (stuck_in, node) = trace.outcome.as_ref().err()?.unselected?;
    (stuck_in == block.block).then_some(node)
}

impl Moment {
    pub fn of(journal: &Journal, asked: NodeId) -> Moment {
        let start = journal.end_of(Phase::CombineLegal);
        let removed_by = journal.died(asked).filter(|&step| step < start);
        let node = match removed_by.map(|step| (step, journal.follow(asked, start))) {
            Some((position, None)) => {
                return Moment { node: asked, position, folded: None, removed_by };
            }
            Some((_, Some(successor))) => successor,
            None => asked,
        };
        let subject_of = |step: usize| Some((step, journal.steps()[step].subject?));
        let own = selections(journal).find(|&(_, subject)| subject == node);
        let is_instruction = journal.born(node) >= start && journal.node(node).opcode.is_selected();
        let maker = is_instruction.then(|| subject_of(journal.born(node))).flatten();
        let coverer = journal.died(node).and_then(subject_of).filter(|_| own.or(maker).is_none());
        let (position, subject) =
            own.or(maker).or(coverer).unwrap_or((journal.steps().len(), node));
        Moment { node: subject, position, folded: coverer.map(|_| node), removed_by }
    }

    fn history(&self, set: &PatternSet, journal: &Journal) -> Vec<Rewrite> {
        let makers = std::iter::successors(Some(journal.born(self.node)), |&step| {
            Some(journal.born(journal.steps()[step].subject?)).filter(|&earlier| earlier < step)
        });
        let mut steps: Vec<usize> = makers.chain(self.removed_by).collect();
        steps.sort_unstable();
        steps.dedup();
        steps.into_iter().filter_map(|step| rewrite(set, journal, step)).collect()
    }
}

/// `None` for a pattern's step, and for building the block.
pub(super) fn rewrite(set: &PatternSet, journal: &Journal, index: usize) -> Option<Rewrite> {
    let step = &journal.steps()[index];
    let (Cause::Rule(rule), node) = (step.cause, journal.node(step.subject?)) else { return None };
    let subject = format!("{} ({} {})", label(node.id), node_title(set, node), node.ty());
    Some(Rewrite { step: index, rule: rule.name, why: rule.why, subject })
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` rewrote {}. {}", self.rule, self.subject, self.why)
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.description)?;
        self.causes.iter().try_for_each(|cause| write!(f, "{cause}"))?;
        self.ir.iter().try_for_each(|line| writeln!(f, "  from  {line}"))?;
        for Rewrite { rule, subject, .. } in &self.history {
            writeln!(f, "  step  `{rule}` rewrote {subject}.")?;
        }
        if !self.divergence.is_empty() {
            writeln!(f, "  It differs between lanes, so it needs the vector unit:")?;
        }
        for Divergence { ir, why } in &self.divergence {
            writeln!(f, "        {ir}\n            {why}")?;
        }
        if let Some(folded) = self.folded {
            writeln!(f, "  The match of this node covers {}.", label(folded))?;
        }
        match &self.decision {
            Decision::Pattern => {}
            Decision::Rule(rule) => {
                writeln!(f, "  won   the built-in rule `{}`. {}", rule.rule, rule.why)?
            }
            Decision::CannotSelect => writeln!(f, "  No pattern matches.")?,
            Decision::Open => writeln!(f, "  Code that cannot run here leaves the answer open.")?,
            Decision::NotSelected => writeln!(f, "  No instruction was selected for this node.")?,
        }
        write_candidates(f, &self.candidates)?;
        for missed in &self.near_misses {
            let why = missed.obstacle().map_or("", |guard| &guard.text);
            writeln!(f, "  `{}` declined, as {why}.", missed.rule.name)?;
        }
        Ok(())
    }
}
