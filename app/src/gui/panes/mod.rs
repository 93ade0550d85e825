//! The Explore view: docked panes on one function.

mod dag;
mod dock;
mod flow;
mod ir;
mod matches;
mod notes;
mod output;
mod ranges;
mod registers;
mod why;

use std::sync::Arc;

use egui::{Id, Ui};
use isel_engine::report::view::Graph;

pub use crate::exploration::Pane;
pub use dag::DagPane;
pub use dock::Dock;

use super::command::Command;
use super::session::Session;
use super::views::View;
use crate::exploration::Viewpoint;

/// How much of a result shows while the text that should replace it is broken.
const STALE_OPACITY: f32 = 0.45;

impl Pane {
    pub const ALL: [Pane; 9] = [
        Pane::Ir,
        Pane::Dag,
        Pane::Flow,
        Pane::Ranges,
        Pane::Output,
        Pane::Matches,
        Pane::Why,
        Pane::Registers,
        Pane::Notes,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Pane::Ir => "IR",
            Pane::Dag => "DAG",
            Pane::Flow => "Control flow",
            Pane::Ranges => "Live ranges",
            Pane::Output => "Output",
            Pane::Matches => "Matches",
            Pane::Why => "Why",
            Pane::Registers => "Registers",
            Pane::Notes => "Notes",
        }
    }

    /// The pane that has to be in front for a command to be of use.
    pub fn of(command: &Command) -> Option<Pane> {
        use Command::*;
        match command {
            ShowPane(pane) => Some(*pane),
            GoTo(_) | PreviousPhase | NextPhase | PreviousStep | NextStep => Some(Pane::Dag),
            Tidy | ToggleNeighbourhood | FindNode => Some(Pane::Dag),
            AskWhyNot | AskAbout(_) => Some(Pane::Why),
            AddNote => Some(Pane::Notes),
            _ => None,
        }
    }

    pub fn create(self, session: Id) -> Box<dyn View> {
        match self {
            Pane::Ir => Box::new(ir::IrPane::new(session)),
            Pane::Dag => Box::<dag::DagPane>::default(),
            Pane::Flow => Box::<flow::FlowPane>::default(),
            Pane::Ranges => Box::<ranges::RangesPane>::default(),
            Pane::Output => Box::<output::OutputPane>::default(),
            Pane::Matches => Box::<matches::MatchesPane>::default(),
            Pane::Why => Box::<why::WhyPane>::default(),
            Pane::Registers => Box::<registers::RegistersPane>::default(),
            Pane::Notes => Box::<notes::NotesPane>::default(),
        }
    }
}

/// One tab's state of every pane, in the order of [`Pane::ALL`].
pub struct Panes([Box<dyn View>; Pane::ALL.len()]);

impl Panes {
    pub fn new(session: Id) -> Self {
        Self(Pane::ALL.map(|pane| pane.create(session)))
    }

    pub fn receive(&mut self, command: &Command, session: &mut Session) {
        self.0.iter_mut().for_each(|pane| pane.receive(command, session));
    }

    pub fn describe(&self, viewpoint: &mut Viewpoint) {
        self.0.iter().for_each(|pane| pane.describe(viewpoint));
    }

    pub fn graph(&self, session: &Session) -> Option<Arc<Graph>> {
        self.0.iter().find_map(|pane| pane.graph(session))
    }

    fn show(&mut self, ui: &mut Ui, pane: Pane, session: &mut Session) {
        if session.is_stale && !matches!(pane, Pane::Ir | Pane::Notes) {
            ui.multiply_opacity(STALE_OPACITY);
        }
        ui.push_id((session.id, pane), |ui| self.0[pane as usize].show(ui, session));
    }
}
