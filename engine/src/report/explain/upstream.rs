//! Which of LLVM's own patterns would match our legalized DAG.

use std::fmt;

use rustc_hash::FxHashSet;

use super::reason::{Alternatives, Narrator, is_open};
use super::why::stuck_node;
use super::{Candidate, node_line, selections};
use crate::codegen::select::{Attempt, foreign_attempts, respell};
use crate::codegen::{BlockTrace, Context, FunctionTrace};
use crate::dag::{MachineBlockId, NodeId, Opcode, Value};
use crate::patterns::PatternSet;
use crate::report::{Compilation, IrLine};
use crate::source::Cancel;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpstreamMatch {
    pub block: MachineBlockId,
    pub node: NodeId,
    /// The node's line in a DAG dump.
    pub description: String,
    pub ir: Vec<IrLine>,
    /// The candidates before `winner` that opaque code or a C++ selector leaves open.
    pub open: Vec<Candidate>,
    /// The first pattern that surely matches. Without one, LLVM selects the node in C++ or never
    /// has such a node.
    pub winner: Option<Candidate>,
}

impl Compilation {
    /// The roots that `upstream` would select in each block, operands before their users.
    pub fn upstream_matches(&self, function: usize, upstream: &PatternSet) -> Vec<UpstreamMatch> {
        let Some(trace) = self.traces.get(function) else { return Vec::new() };
        trace.blocks.iter().flat_map(|block| self.match_block(trace, block, upstream)).collect()
    }

    fn match_block(
        &self,
        trace: &FunctionTrace,
        block: &BlockTrace,
        upstream: &PatternSet,
    ) -> Vec<UpstreamMatch> {
        let journal = &block.journal;
        let cancel = Cancel::default();
        // Just before the first choice, the whole DAG is still unselected.
        let first = selections(journal).map(|(_, node)| node).next().or(stuck_node(trace, block));
        let try_all = |cx: &mut Context| {
            respell(cx, upstream);
            (cover(cx, upstream), cx.journal().clone())
        };
        let replay = |first| self.job.compiler(&cancel).replay(trace, block.block, first, try_all);
        let Some((roots, journal)) = first.and_then(replay) else { return Vec::new() };
        let dag = journal.snapshot(journal.steps().len());
        let alternatives = Alternatives::default();
        let narrator = Narrator::new(&self.job, upstream, &dag, &alternatives);
        let describe = |(node, attempts): (NodeId, Vec<Attempt>)| {
            let mut open = narrator.candidates(node, &attempts, true);
            let winner = attempts
                .last()
                .is_some_and(|last| last.outcome.is_ok())
                .then(|| open.pop())
                .flatten();
            let (description, ir) =
                (node_line(&self.job.set, &dag, node), self.ir_lines(trace, journal.origins(node)));
            UpstreamMatch { block: block.block, node, description, ir, open, winner }
        };
        roots.into_iter().rev().map(describe).collect()
    }
}

/// Walks users before operands, as selection does, and skips what a winner folds. Each root comes
/// with its open attempts, then its winner if it has one.
fn cover(cx: &mut Context, upstream: &PatternSet) -> Vec<(NodeId, Vec<Attempt>)> {
    let mut needed = FxHashSet::from_iter([cx.root().node]);
    let mut roots = Vec::new();
    for id in cx.topological_order().into_iter().rev() {
        if !needed.contains(&id) {
            continue;
        }
        let mut attempts = foreign_attempts(cx, upstream, id);
        attempts.retain(|attempt| attempt.outcome.as_ref().err().is_none_or(is_open));
        if let Some(winner) = attempts.iter().position(|attempt| attempt.outcome.is_ok()) {
            attempts.truncate(winner + 1);
        }
        let found = attempts.last().and_then(|last| last.outcome.as_ref().ok());
        let covered = found.map_or(std::slice::from_ref(&id), |found| &found.covered);
        let mut operands: Vec<Value> =
            covered.iter().flat_map(|&id| cx[id].operands.clone()).collect();
        // C++ that selects an access also folds a constant offset, so no pattern sees that sum.
        if found.is_none()
            && matches!(cx[id].opcode, Opcode::Load | Opcode::Store)
            && let Some(address) = operands.last_mut()
        {
            *address = cx.as_base_offset(*address).map_or(*address, |(base, _)| base);
        }
        needed
            .extend(operands.iter().map(|operand| operand.node).filter(|id| !covered.contains(id)));
        let is_marker =
            matches!(cx[id].opcode, Opcode::AssertSext | Opcode::AssertZext | Opcode::Freeze);
        let is_bare_leaf =
            cx[id].operands.is_empty() && !matches!(cx[id].opcode, Opcode::Intrinsic(_));
        if !(cx[id].opcode.is_selected() || is_marker || is_bare_leaf) {
            roots.push((id, attempts));
        }
    }
    roots
}

impl fmt::Display for UpstreamMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.description)?;
        self.ir.iter().try_for_each(|line| writeln!(f, "  from  {line}"))?;
        for open in &self.open {
            writeln!(f, "  open  {}: {}", open.pattern, open.verdict.text())?;
        }
        match (&self.winner, self.open.is_empty()) {
            (Some(winner), is_sure) => {
                let word = if is_sure { "won " } else { "else" };
                writeln!(f, "  {word}  {}\n        gives {}", winner.pattern, winner.pattern.result)
            }
            (None, true) => writeln!(
                f,
                "  No upstream pattern matches; LLVM selects this in C++, or lowers it differently."
            ),
            (None, false) => Ok(()),
        }
    }
}
