//! Where someone is looking, as explorations and lessons save it.

use isel_engine::report::view::Milestone;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Viewpoint {
    pub view: ViewKind,
    /// Those that stand in front of the usual ones.
    #[serde(skip_serializing_if = "is_default")]
    pub panes: Vec<Pane>,
    /// Of the Compare view.
    #[serde(skip_serializing_if = "is_default")]
    pub level: Level,
    pub phase: Milestone,
    /// A single step of the block within that phase, by its number.
    #[serde(skip_serializing_if = "is_default")]
    pub rewrite: Option<usize>,
    /// Its number within the function.
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<usize>,
    /// The selected line of the IR.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<usize>,
    /// The instruction that the Why pane is asked about.
    #[serde(skip_serializing_if = "is_default")]
    pub why_not: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ViewKind {
    #[default]
    Explore,
    Sweep,
    Patterns,
    Compare,
    Run,
    Diff,
    Pipeline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pane {
    Ir,
    Dag,
    Flow,
    Ranges,
    Output,
    Matches,
    Why,
    Registers,
    Notes,
    Source,
    Summary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Source,
    #[default]
    Meaning,
    Effect,
    SideBySide,
}
