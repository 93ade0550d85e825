//! Why an instruction was not chosen.

use std::collections::BTreeSet;
use std::fmt;

use super::reason::{Alternatives, Narrator};
use super::shape::covered_by;
use super::why::{rewrite, stuck_node};
use super::{Candidate, Decision, Rewrite, Verdict, node_line, selections};
use crate::codegen::BlockTrace;
use crate::dag::{InstructionId, MachineBlockId, NodeId, PatternId, Phase};
use crate::patterns::cpus::unknown;
use crate::patterns::{AsmPiece, Instruction, PatternSet, ResultKind};
use crate::report::compilation::changed_phases;
use crate::report::{Compilation, IrLine};

/// Each node costs a replay of its function.
const MAX_NODES: usize = 24;

/// A node where the instruction had a chance, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Absence {
    pub block: MachineBlockId,
    pub node: NodeId,
    /// The node's line in a DAG dump.
    pub description: String,
    pub ir: Vec<IrLine>,
    /// Of the patterns that give the instruction, the one that came nearest. It may have won.
    pub nearest: Option<Candidate>,
    /// What was chosen in its place.
    pub winner: Option<String>,
    /// The rule that took the pattern's shape away before selection.
    pub preempted_by: Option<Rewrite>,
    /// With `preempted_by`: what this CPU lacks, if no pattern of that shape could be used on it.
    pub unavailable: Option<String>,
}

impl Compilation {
    /// `instruction` is a record's name, a mnemonic, or the start of either. The error, for a name
    /// that no pattern gives, is a message. Near misses come first.
    pub fn why_not(&self, function: usize, instruction: &str) -> Result<Vec<Absence>, String> {
        let set = &*self.job.set;
        let patterns = patterns_giving(set, instruction)?;
        let Some(trace) = self.traces.get(function) else { return Ok(Vec::new()) };
        let mut absences = Vec::new();
        let mut chances = Vec::new();
        for block in &trace.blocks {
            absences.extend(self.preempted(function, block, &patterns));
            let journal = &block.journal;
            let legal = journal.snapshot(journal.end_of(Phase::CombineLegal));
            for id in selections(journal).map(|(_, node)| node).chain(stuck_node(trace, block)) {
                let node = journal.node(id);
                let own = set.candidates(node.opcode).iter().filter(|id| patterns.contains(id));
                let has_shape =
                    |id: &PatternId| covered_by(&set[*id].source, &legal, node.value()).is_some();
                let shaped: Vec<PatternId> = own.clone().copied().filter(has_shape).collect();
                chances.extend(
                    own.take(1).map(|_| (shaped.is_empty(), block.block, id, shaped.clone())),
                );
            }
        }
        chances.sort();
        absences.truncate(MAX_NODES);
        let attempted =
            chances.iter().take(MAX_NODES).filter_map(|&(_, block, node, ref shaped)| {
                let why = self.why(function, block, node)?;
                let own = why
                    .candidates
                    .iter()
                    .filter(|candidate| patterns.contains(&candidate.pattern.id));
                let nearest = own
                    .rev()
                    .max_by_key(|candidate| {
                        (shaped.contains(&candidate.pattern.id), candidate.nearness)
                    })?
                    .clone();
                let winner = match &why.decision {
                    Decision::Rule(rule) => Some(format!("the Rust rule `{}`", rule.rule)),
                    _ => why
                        .candidates
                        .iter()
                        .find(|candidate| candidate.verdict == Verdict::Won)
                        .map(|won| won.pattern.to_string()),
                };
                let winner = winner.filter(|_| nearest.verdict != Verdict::Won);
                Some(Absence {
                    block,
                    node,
                    description: why.description,
                    ir: why.ir,
                    nearest: Some(nearest),
                    winner,
                    preempted_by: None,
                    unavailable: None,
                })
            });
        absences.extend(attempted);
        absences.sort_by_key(|absence| {
            absence.nearest.as_ref().map(|nearest| u8::MAX - nearest.nearness)
        });
        Ok(absences)
    }

    /// The nodes that had the shape of one of `patterns` after some phase, and lost it to a rule.
    fn preempted(
        &self,
        function: usize,
        block: &BlockTrace,
        patterns: &BTreeSet<PatternId>,
    ) -> Vec<Absence> {
        let (set, journal) = (&*self.job.set, &block.journal);
        let start = journal.end_of(Phase::CombineLegal);
        let mut found: Vec<Absence> = Vec::new();
        let alternatives = Alternatives::default();
        for (_, position) in
            changed_phases(block).into_iter().filter(|&(_, position)| position < start)
        {
            let dag = journal.snapshot(position);
            for node in &dag.nodes {
                let own = set.candidates(node.opcode).iter().filter(|id| patterns.contains(id));
                let shapes: Vec<_> = own
                    .filter_map(|&id| Some((id, covered_by(&set[id].source, &dag, node.value())?)))
                    .collect();
                let ends = shapes.iter().map(|(_, covered)| {
                    covered.iter().filter_map(|&id| journal.died(id)).min().unwrap_or(start)
                });
                let Some(step) = ends.max().filter(|&step| step < start) else { continue };
                if found.len() < MAX_NODES && found.iter().all(|known| known.node != node.id) {
                    let narrator =
                        Narrator { job: &self.job, set, dag: &dag, alternatives: &alternatives };
                    let needs: Option<Vec<_>> =
                        shapes.iter().map(|&(id, _)| narrator.unmet_need(id)).collect();
                    found.push(Absence {
                        block: block.block,
                        node: node.id,
                        description: node_line(set, &dag, node.id),
                        ir: self.ir_lines(&self.traces[function], journal.origins(node.id)),
                        nearest: None,
                        winner: None,
                        preempted_by: rewrite(set, journal, step),
                        unavailable: needs.and_then(|needs| needs.into_iter().next()),
                    });
                }
            }
        }
        found
    }
}

fn patterns_giving(set: &PatternSet, query: &str) -> Result<BTreeSet<PatternId>, String> {
    let names: Vec<[String; 2]> = set
        .instructions
        .iter()
        .map(|instruction| [instruction.name.to_lowercase(), mnemonic(instruction)])
        .collect();
    let wanted = query.trim().to_lowercase();
    let matching = |fits: &dyn Fn(&String) -> bool| -> BTreeSet<InstructionId> {
        let ids = names.iter().enumerate().filter(|(_, names)| names.iter().any(fits));
        ids.map(|(index, _)| InstructionId::new(index)).collect()
    };
    let mut instructions = matching(&|name| *name == wanted);
    if instructions.is_empty() {
        instructions = matching(&|name| name.starts_with(&wanted));
    }
    if instructions.is_empty() {
        // Operands print some parts of a mnemonic, such as `.global` or `_e32`.
        let parts = |name: &str| {
            name.split(['.', '_'])
                .filter(|part| !part.is_empty())
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let typed = parts(&wanted);
        instructions = matching(&|name| {
            let own = parts(name);
            own.first() == typed.first() && own.iter().all(|part| typed.contains(part))
        });
    }
    if instructions.is_empty() {
        return Err(unknown("instruction", query, names.iter().flatten().map(String::as_str)));
    }
    let gives = |kind: &ResultKind| matches!(kind, ResultKind::Instruction(id) if instructions.contains(id));
    let patterns: BTreeSet<_> = set
        .pattern_ids()
        .filter(|&id| set[id].result.walk().any(|tree| gives(&tree.kind)))
        .collect();
    if patterns.is_empty() {
        return Err(format!(
            "no pattern gives `{query}`; only Rust rules and machine passes can make it"
        ));
    }
    Ok(patterns)
}

/// The first word of the assembly string, without the modifiers that operands supply.
fn mnemonic(instruction: &Instruction) -> String {
    let texts = instruction.syntax.iter().filter_map(|piece| match piece {
        AsmPiece::Text(text) => Some(text.as_str()),
        AsmPiece::Operand { .. } => None,
    });
    texts
        .collect::<String>()
        .split([' ', '\t', ',', ';'])
        .find(|word| !word.is_empty())
        .unwrap_or_default()
        .to_lowercase()
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.description)?;
        self.ir.iter().try_for_each(|line| writeln!(f, "  from  {line}"))?;
        if let Some(rewrite) = &self.preempted_by {
            writeln!(f, "  It had the shape, but before selection {rewrite}")?;
        }
        self.unavailable.iter().try_for_each(|need| writeln!(f, "  {need}"))?;
        if let Some(nearest) = &self.nearest {
            write!(f, "{nearest}")?;
        }
        self.winner.iter().try_for_each(|winner| writeln!(f, "  won   {winner}"))
    }
}
