//! The obstacles that are about a node, without the search for a cure.

use std::fmt;

use super::leads::Detective;
use crate::dag::{MachineBlockId, NodeId};
use crate::report::{Candidate, Compilation, IrLine, Rewrite};
use crate::source::Cancel;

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
    /// The patterns' side of [`Compilation::ask_why_not`]. Near misses come first.
    pub fn why_not(&self, function: usize, instruction: &str) -> Result<Vec<Absence>, String> {
        let wanted = self.job.wanted(instruction)?;
        if function >= self.traces.len() {
            return Ok(Vec::new());
        }
        let (input, patterns) = (self.input(function), wanted.patterns.clone());
        let replay = self.job.replay(input, patterns, &Cancel::default());
        let mut leads = Detective::new(&replay, &wanted).leads(None);
        let mut seen = rustc_hash::FxHashSet::default();
        leads.retain(|lead| lead.matched_node().is_some_and(|node| seen.insert(node)));
        let absences = leads.iter().take(MAX_NODES).filter_map(|lead| {
            let found = replay.obstacle(lead, &wanted)?;
            let (block, node, description) = found.node?;
            let (nearest, winner, ir) = (found.pattern, found.winner, found.ir);
            let (preempted_by, unavailable) = (found.preempted_by, found.unavailable);
            Some(Absence {
                block,
                node,
                description,
                ir,
                nearest,
                winner,
                preempted_by,
                unavailable,
            })
        });
        Ok(absences.collect())
    }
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
