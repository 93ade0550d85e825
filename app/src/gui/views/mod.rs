//! The views that fill the window below the tabs. To add one, give it a variant of [`ViewKind`].

mod compare;
mod diff;
mod patterns;
mod pipeline;
mod run;
mod sweep;

use std::sync::Arc;

use egui::Ui;
use isel_engine::report::view::Graph;

pub use crate::exploration::{Level, ViewKind};

pub use diff::Counterpart;

use super::command::Command;
use super::panes::Pane;
use super::session::Session;
use crate::exploration::Viewpoint;

/// A view or a pane. Each tab has its own, made when it is first shown.
pub trait View {
    fn show(&mut self, ui: &mut Ui, session: &mut Session);

    /// Hears the commands given while the view is in front, such as [`Command::Find`].
    fn receive(&mut self, _command: &Command, _session: &mut Session) {}

    /// Adds what only this view knows of where the user is looking.
    fn describe(&self, _viewpoint: &mut Viewpoint) {}

    /// The DAG that it shows, if that is up to date.
    fn graph(&self, _session: &Session) -> Option<Arc<Graph>> {
        None
    }
}

impl ViewKind {
    pub const ALL: &[ViewKind] = &[
        ViewKind::Explore,
        ViewKind::Sweep,
        ViewKind::Patterns,
        ViewKind::Compare,
        ViewKind::Run,
        ViewKind::Diff,
        ViewKind::Pipeline,
    ];

    pub fn title(self) -> &'static str {
        match self {
            ViewKind::Explore => "Explore",
            ViewKind::Sweep => "Sweep",
            ViewKind::Patterns => "Patterns",
            ViewKind::Compare => "Compare",
            ViewKind::Run => "Run",
            ViewKind::Diff => "Diff",
            ViewKind::Pipeline => "Pipeline",
        }
    }

    /// The view that has to be in front for a command to be of use.
    pub fn after(self, command: &Command) -> ViewKind {
        match (command, Pane::of(command)) {
            (Command::ShowView(view), _) => *view,
            (Command::ShowDefinition(_), _) => ViewKind::Patterns,
            (Command::ReviewEdits | Command::ShowLevel(_), _) => ViewKind::Compare,
            (Command::CompareWith(_), _) => ViewKind::Diff,
            (Command::PreviousStep | Command::NextStep, _) if self == ViewKind::Pipeline => self,
            (Command::ShowPane(_), _) => ViewKind::Explore,
            (_, Some(Pane::Dag)) if matches!(self, ViewKind::Compare | ViewKind::Run) => self,
            (_, Some(_)) => ViewKind::Explore,
            (_, None) => self,
        }
    }

    /// `None` for Explore, whose panes stand in the dock.
    pub fn create(self) -> Option<Box<dyn View>> {
        match self {
            ViewKind::Explore => None,
            ViewKind::Sweep => Some(Box::<sweep::SweepView>::default()),
            ViewKind::Patterns => Some(Box::<patterns::PatternsView>::default()),
            ViewKind::Compare => Some(Box::<compare::CompareView>::default()),
            ViewKind::Diff => Some(Box::<diff::DiffView>::default()),
            ViewKind::Pipeline => Some(Box::<pipeline::PipelineView>::default()),
            ViewKind::Run => Some(Box::<run::RunView>::default()),
        }
    }
}
