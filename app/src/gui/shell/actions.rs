//! Carries out commands.

use egui::{Context, ViewportCommand, gui_zoom};

use super::App;
use super::dialogs::{Dialog, Leaving, Purpose};
use crate::clang::Dialect;
use crate::gui::command::Command;
use crate::gui::panes::{Dock, Pane};
use crate::gui::session::{Exploration, Session};
use crate::gui::views::ViewKind;

impl App {
    pub fn execute(&mut self, ctx: &Context, command: Command) {
        ctx.request_repaint();
        self.notice = None;
        self.tab().view = self.tab().view.after(&command);
        if let Some(pane) = Pane::of(&command) {
            self.settings.dock.bring_to_front(pane);
        }
        self.session().navigate(&command);
        self.tab().receive(&command);
        match command {
            Command::New => self.add_tab(Session::new(Exploration::default(), None)),
            Command::NewSource(dialect) => {
                let mut starters = isel_assets::STARTERS.files();
                let starter = starters.find(|file| Dialect::of(file.path()) == Some(dialect));
                let starter = starter.expect("each language has a starter");
                let text = starter.contents_utf8().unwrap_or_default();
                let exploration = Exploration::of_file(&starter.path().to_string_lossy(), text);
                self.add_tab(Session::new(exploration, None));
            }
            Command::CompareWithFile => self.ask_for_path(Purpose::Compare),
            Command::Maximize if self.tab().view == ViewKind::Explore => {
                let pane = self.tab().panes.focused;
                self.settings.dock.toggle_maximized(pane);
            }
            Command::Open => self.ask_for_path(Purpose::Open),
            Command::OpenPath(path) => self.open_or_tell(&path),
            Command::OpenSample(sample) => self.open_exploration(Exploration::of_sample(sample)),
            Command::OpenExploration(exploration) => self.open_exploration(*exploration),
            Command::StartLesson(lesson) => self.start_lesson(lesson.clone()),
            Command::RecordLesson => self.start_recording(),
            Command::StopRecording => self.stop_recording(),
            Command::SaveLesson | Command::ExportLesson => match self.lesson() {
                Ok(_) if command == Command::SaveLesson => self.ask_for_path(Purpose::SaveLesson),
                Ok(_) => self.ask_for_path(Purpose::ExportLesson),
                Err(error) => self.tell(Err(error)),
            },
            Command::Save => self.save_or_ask(ctx, None),
            Command::SaveIrAs => self.ask_for_path(Purpose::SaveIr(None)),
            Command::SaveExplorationAs => self.ask_for_path(Purpose::SaveExploration(None)),
            Command::Export(kind) => self.ask_for_path(Purpose::Export(kind)),
            Command::CopyPicture(kind) => {
                if let Err(error) = self.start_export(kind, None) {
                    self.tell(Err(error));
                }
            }
            Command::Tell(outcome) => self.tell(outcome),
            Command::ChoosePatterns => self.ask_for_path(Purpose::Patterns),
            Command::ChooseUpstream => self.ask_for_path(Purpose::Upstream),
            Command::ChooseCpu(cpu) => self.session().choose_cpu(&cpu),
            Command::CloseTab => self.leave(ctx, Leaving::Tab),
            Command::Quit => self.leave(ctx, Leaving::Window),
            Command::NextTab => self.current = (self.current + 1) % self.tabs.len(),
            Command::CopyOutput => self.tell(Ok("Copied the output.".into())),

            Command::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::ResetPanes => self.settings.dock = Dock::default(),
            Command::SetTheme(theme) => {
                self.settings.theme = theme;
                ctx.set_theme(theme);
            }
            Command::ZoomIn => gui_zoom::zoom_in(ctx),
            Command::ZoomOut => gui_zoom::zoom_out(ctx),
            Command::ZoomReset => ctx.set_zoom_factor(1.0),
            // The rest are for the session or the view in front.
            _ => {}
        }
    }

    /// Closes the tab or the window, after asking about each tab with unsaved work.
    pub(super) fn leave(&mut self, ctx: &Context, leaving: Leaving) {
        let is_at_stake = |index: &usize| {
            (leaving == Leaving::Window || *index == self.current)
                && self.tabs[*index].session.has_unsaved_work()
        };
        match ((0..self.tabs.len()).find(is_at_stake), leaving) {
            (Some(index), _) => {
                (self.current, self.dialog) = (index, Some(Dialog::Unsaved(leaving)))
            }
            (None, Leaving::Tab) => self.remove_tab(),
            (None, Leaving::Window) => {
                self.may_quit = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn remove_tab(&mut self) {
        self.tabs.remove(self.current);
        self.current = self.current.saturating_sub(1);
        if self.tabs.is_empty() {
            self.add_tab(Session::new(Exploration::default(), None));
        }
    }

    /// A tab that already holds the same, untouched, is shown again.
    fn open_exploration(&mut self, exploration: Exploration) {
        match self
            .tabs
            .iter()
            .position(|tab| tab.session.path.is_none() && tab.session.exploration == exploration)
        {
            Some(index) => self.current = index,
            None => self.add_tab(Session::new(exploration, None)),
        }
    }
}
