//! The views that fill the window below the tabs. To add one, give it a variant of [`ViewKind`].

mod sweep;

use egui::Ui;

use super::command::Command;
use super::session::Session;

/// A view or a pane. Each tab has its own, made when it is first shown.
pub trait View {
    fn show(&mut self, ui: &mut Ui, session: &mut Session);

    /// Hears the commands given while the view is in front, such as [`Command::Find`].
    fn receive(&mut self, _command: &Command, _session: &mut Session) {}
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize)]
pub enum ViewKind {
    #[default]
    Explore,
    Sweep,
}

impl ViewKind {
    pub const ALL: &[ViewKind] = &[ViewKind::Explore, ViewKind::Sweep];

    pub fn title(self) -> &'static str {
        match self {
            ViewKind::Explore => "Explore",
            ViewKind::Sweep => "Sweep",
        }
    }

    /// The view that has to be in front for a command to be of use.
    pub fn of(command: &Command) -> Option<ViewKind> {
        match command {
            Command::ShowView(view) => Some(*view),
            _ => super::panes::Pane::of(command).map(|_| ViewKind::Explore),
        }
    }

    /// `None` for Explore, whose panes stand in the dock.
    pub fn create(self) -> Option<Box<dyn View>> {
        match self {
            ViewKind::Explore => None,
            ViewKind::Sweep => Some(Box::<sweep::SweepView>::default()),
        }
    }
}
