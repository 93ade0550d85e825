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
mod source;
mod summary;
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
    pub const ALL: [Pane; 11] = [
        Pane::Ir,
        Pane::Dag,
        Pane::Flow,
        Pane::Ranges,
        Pane::Output,
        Pane::Matches,
        Pane::Why,
        Pane::Registers,
        Pane::Notes,
        Pane::Source,
        Pane::Summary,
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
            Pane::Source => "Source",
            Pane::Summary => "Summary",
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
            Pane::Source => Box::new(source::SourcePane::new(session)),
            Pane::Summary => Box::<summary::SummaryPane>::default(),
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

/// One tab's state of every pane.
pub struct Panes {
    /// In the order of [`Pane::ALL`].
    all: [Box<dyn View>; Pane::ALL.len()],
    /// The pane that was last clicked or typed in. Find and Maximize are about it.
    pub focused: Pane,
    /// The last of the two editors to have the focus. Undo is about it.
    editor: Pane,
}

impl Panes {
    pub fn new(session: Id) -> Self {
        Self {
            all: Pane::ALL.map(|pane| pane.create(session)),
            focused: Pane::Ir,
            editor: Pane::Ir,
        }
    }

    pub fn focus(&mut self, pane: Pane) {
        self.focused = pane;
        if matches!(pane, Pane::Ir | Pane::Source) {
            self.editor = pane;
        }
    }

    pub fn receive(&mut self, command: &Command, session: &mut Session) {
        if let Command::ShowPane(pane) = command {
            self.focus(*pane);
        }
        let (pane, command) = match (command, self.focused) {
            (Command::Undo, _) if session.replaced_ir.is_some() => {
                return session.replaced_ir.take().into_iter().for_each(|ir| session.set_ir(&ir));
            }
            (Command::Undo | Command::Redo, _) => (self.editor, command),
            (Command::Find, Pane::Why) => (Pane::Why, &Command::AskWhyNot),
            (Command::Find, pane) => (pane, command),
            _ => return self.all.iter_mut().for_each(|pane| pane.receive(command, session)),
        };
        self.all[pane as usize].receive(command, session);
    }

    pub fn describe(&self, viewpoint: &mut Viewpoint) {
        self.all.iter().for_each(|pane| pane.describe(viewpoint));
    }

    pub fn graph(&self, session: &Session) -> Option<Arc<Graph>> {
        self.all.iter().find_map(|pane| pane.graph(session))
    }

    fn show(&mut self, ui: &mut Ui, pane: Pane, session: &mut Session) {
        let is_stale = session.is_stale || session.has_source_errors();
        if is_stale && !matches!(pane, Pane::Ir | Pane::Source | Pane::Notes) {
            ui.multiply_opacity(STALE_OPACITY);
        }
        let rect = ui.max_rect();
        // Not derived from its place, so that a pane keeps its scroll position wherever it is shown.
        let scope = egui::UiBuilder::new().scope_id(session.id.with(pane));
        ui.scope_builder(scope, |ui| self.all[pane as usize].show(ui, session));
        let is_pressed =
            ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(rect);
        let keyboard =
            ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
        let has_keyboard = keyboard.is_some_and(|it| {
            it.layer_id == ui.layer_id() && rect.contains(it.interact_rect.center())
        });
        if is_pressed || has_keyboard {
            self.focus(pane);
        }
    }
}
