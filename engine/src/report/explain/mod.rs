//! Why an instruction was chosen, why others were not, and what would cure a failure.
//!
//! Everything here is plain data whose `Display` is what the command line prints.

mod blame;
mod candidate;
mod cure;
mod guards;
mod reason;
mod upstream;
mod why;
mod why_not;

pub use blame::Blame;
pub use candidate::{Candidate, PatternSummary, Verdict};
pub use cure::{Cure, Fix, Promise, Remedy};
pub use guards::{Guard, Ruling};
pub use upstream::UpstreamMatch;
pub use why::{Decision, Divergence, Rewrite, Why};
pub use why_not::{Absence, Answer, Obstacle, Question};

use crate::codegen::describe_node;
use crate::dag::{Journal, NodeId, Phase, Snapshot};
use crate::patterns::PatternSet;

/// The steps of selection, each with its index and the node that it selected.
fn selections(journal: &Journal) -> impl Iterator<Item = (usize, NodeId)> {
    let steps = journal.steps().iter().enumerate().skip(journal.end_of(Phase::CombineLegal));
    steps.filter_map(|(index, step)| Some((index, step.subject?)))
}

/// A node's line in a DAG dump.
fn node_line(set: &PatternSet, snapshot: &Snapshot, id: NodeId) -> String {
    let find = |operand: crate::dag::Value| snapshot.node(operand.node);
    snapshot.node(id).map_or_else(|| label(id), |node| describe_node(set, node, find))
}

fn label(id: NodeId) -> String {
    format!("t{}", id.index())
}
