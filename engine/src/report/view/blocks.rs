//! A block's way from IR to instructions, as positions in its journal.

use serde::{Deserialize, Serialize};

use super::node::is_spelled_in_place;
use super::{FunctionView, MachineBlockId, Maker, NodeId, NodeRef};
use crate::codegen::{BlockTrace, FunctionTrace, node_title};
use crate::dag::{Cause, Phase};

/// A state of the DAG that is worth a stop.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Milestone {
    Built,
    Combined,
    TypesLegal,
    #[default]
    Legal,
    Selected,
}

impl Milestone {
    pub const ALL: [Milestone; 5] =
        [Self::Built, Self::Combined, Self::TypesLegal, Self::Legal, Self::Selected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Built => "built",
            Self::Combined => "combined",
            Self::TypesLegal => "types",
            Self::Legal => "legal",
            Self::Selected => "selected",
        }
    }

    /// One sentence on the DAG at this point.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Built => {
                "Each IR instruction has become a node or a few; chains keep side effects in order."
            }
            Self::Combined => {
                "The combiner has replaced groups of nodes by simpler ones with the same result."
            }
            Self::TypesLegal => {
                "Every value has a type that fits one of the target's register classes."
            }
            Self::Legal => {
                "The target has every operation here. Each tile is what one pattern covers."
            }
            Self::Selected => "Each match has been replaced by its instructions.",
        }
    }

    fn last_phase(self) -> Phase {
        match self {
            Self::Built => Phase::Build,
            Self::Combined => Phase::Combine,
            Self::TypesLegal => Phase::CombineTypes,
            Self::Legal => Phase::CombineLegal,
            Self::Selected => Phase::Select,
        }
    }
}

/// A *position* is a number of steps taken: 1 is the DAG as built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockView {
    pub id: MachineBlockId,
    /// Its label in the IR, with `%`.
    pub name: String,
    pub last_position: usize,
    ends: [usize; Milestone::ALL.len()],
    completed: Option<Phase>,
}

impl BlockView {
    pub(super) fn new(trace: &FunctionTrace, block: &BlockTrace) -> Self {
        Self {
            id: block.block,
            name: format!("%{}", trace.function[block.ir_block].name),
            last_position: block.journal.steps().len(),
            ends: Milestone::ALL.map(|milestone| block.journal.end_of(milestone.last_phase())),
            completed: block.completed,
        }
    }

    pub fn position_of(&self, milestone: Milestone) -> usize {
        self.ends[milestone as usize]
    }

    /// How many steps lead to `milestone` from the one before.
    pub fn steps_to(&self, milestone: Milestone) -> usize {
        let before = (milestone as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        self.position_of(milestone) - before
    }

    /// The milestone that the last step before `position` works towards.
    pub fn milestone_at(&self, position: usize) -> Milestone {
        let mut all = Milestone::ALL.into_iter();
        all.find(|&milestone| position <= self.position_of(milestone))
            .unwrap_or(Milestone::Selected)
    }

    /// False if a failure came first.
    pub fn has_reached(&self, milestone: Milestone) -> bool {
        self.completed >= Some(milestone.last_phase())
    }
}

/// One rewrite or match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepView {
    /// What is going on, such as `legalize types`.
    pub activity: &'static str,
    /// The rule or the pattern.
    pub name: String,
    /// As `t5 fadd → t9 BUILD_VECTOR`; empty for building the block.
    pub effect: String,
    pub why: String,
    /// The node that has taken the old one's place.
    pub result: Option<NodeId>,
}

impl FunctionView {
    /// The step that led to `position`.
    pub fn step(&self, block: MachineBlockId, position: usize) -> Option<StepView> {
        let journal = self.journal(block)?;
        let step = journal.steps().get(position.checked_sub(1)?)?;
        let result = step.replaced.first().map(|(_, new)| new.node);
        let named =
            |id: NodeId| format!("t{} {}", id.index(), node_title(self.set(), journal.node(id)));
        let ends: Vec<String> = step.subject.into_iter().chain(result).map(named).collect();
        let (name, why) = match Maker::new(self.set(), step.cause) {
            Maker::Rule { name, why } => (name.to_owned(), why.to_owned()),
            Maker::Pattern(pattern) => (
                pattern.name.clone(),
                format!("It is the first pattern to match: {}", pattern.source),
            ),
        };
        let activity = match (step.phase, step.cause) {
            (Phase::Build, _) => "build",
            (Phase::Combine | Phase::CombineTypes | Phase::CombineLegal, _) => "combine",
            (Phase::LegalizeTypes, _) => "legalize types",
            (Phase::LegalizeOperations, _) => "legalize operations",
            (Phase::Select, Cause::Rule(_)) => "select by rule",
            (Phase::Select, Cause::Pattern(_)) => "select",
        };
        let result = result.filter(|&id| !is_spelled_in_place(journal.node(id)));
        Some(StepView { activity, name, effect: ends.join(" → "), why, result })
    }

    /// The node that stands for `node` at `position`: itself, its successor or its ancestor.
    pub fn follow(&self, node: NodeRef, position: usize) -> Option<NodeId> {
        self.journal(node.block)?.follow(node.node, position)
    }
}
