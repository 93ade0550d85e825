//! The frame around the views: menus, pickers, tabs, dialogs, and what is kept between runs.

mod actions;
mod bars;
mod consent;
mod dialogs;
mod documents;
mod export;
mod help;
mod lessons;
mod menus;
mod palette;
mod pickers;
mod recovery;
mod reopening;
mod viewpoint;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use egui::{CentralPanel, Context, Frame, ThemePreference, Ui, ViewportCommand};
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::lesson::{Playing, Recorder};
use super::panes::{Dock, Panes};
use super::session::{Exploration, Neighbour, Session};
use super::task::{self, Activity};
use super::theme;
use super::views::{View, ViewKind};
use dialogs::Dialog;
use export::PendingExport;
use recovery::Recovery;

/// The sample that a new user sees, or else the first.
const WELCOME_SAMPLE: &str = "first-look";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Settings {
    theme: ThemePreference,
    zoom: Option<f32>,
    /// In points. `None` for a maximized window.
    #[serde(default)]
    size: Option<egui::Vec2>,
    /// The latest first.
    recent: Vec<PathBuf>,
    /// Earlier releases kept a single arrangement as `dock`.
    #[serde(rename = "docks")]
    dock: Dock,
    tabs: Vec<reopening::KeptTab>,
    current_tab: usize,
    /// What explorations may read without asking again.
    allowed: BTreeSet<String>,
}

pub struct Tab {
    pub session: Session,
    pub view: ViewKind,
    lesson: Option<Playing>,
    recorder: Recorder,
    panes: Panes,
    views: HashMap<ViewKind, Option<Box<dyn View>>>,
}

impl Tab {
    fn new(mut session: Session) -> Self {
        Self {
            lesson: session.lesson.take().map(Playing::new),
            panes: Panes::new(session.id),
            session,
            view: ViewKind::default(),
            recorder: Recorder::default(),
            views: HashMap::new(),
        }
    }

    fn show(&mut self, ui: &mut Ui, dock: &mut Dock) {
        self.arrive(dock);
        if self.session.exploration.recording.is_some() {
            let viewpoint = self.viewpoint(dock);
            self.recorder.show(ui, &mut self.session, &viewpoint);
        }
        self.lesson.take_if(|lesson| !lesson.show(ui, &mut self.session));
        match self.views.entry(self.view).or_insert_with(|| self.view.create()) {
            None => dock.show(ui, &mut self.panes, &mut self.session),
            Some(view) => {
                ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, theme::of(ui).pane);
                ui.push_id((self.session.id, self.view), |ui| view.show(ui, &mut self.session));
            }
        }
    }

    fn receive(&mut self, command: &Command) {
        match self.views.entry(self.view).or_insert_with(|| self.view.create()) {
            None => self.panes.receive(command, &mut self.session),
            Some(view) => view.receive(command, &mut self.session),
        }
    }
}

/// What the status bar says until the next command.
struct Notice {
    text: String,
    is_error: bool,
}

pub struct App {
    /// Never empty.
    pub tabs: Vec<Tab>,
    current: usize,
    settings: Settings,
    dialog: Option<Dialog>,
    /// Explorations that name other files, and wait for the user's word.
    unconfirmed: Vec<Session>,
    notice: Option<Notice>,
    export: Option<PendingExport>,
    recovery: Option<Recovery>,
    /// Whether the user has settled all unsaved work, so that the window may close.
    may_quit: bool,
    /// Of the last frame.
    pub activity: Activity,
    /// Whether a text field or a menu had the keyboard at the end of the last frame.
    was_typing: bool,
    /// That of the last run, until the window has it again.
    due_size: Option<egui::Vec2>,
    title: String,
}

impl App {
    /// Unsaved work is kept under `data_folder` in case of a crash.
    pub fn new(
        creation: &eframe::CreationContext,
        files: &[PathBuf],
        data_folder: Option<&Path>,
    ) -> Self {
        let ctx = &creation.egui_ctx;
        let mut settings: Settings = creation
            .storage
            .and_then(|storage| eframe::get_value(storage, eframe::APP_KEY))
            .unwrap_or_default();
        if !settings.dock.has_every_pane() {
            settings.dock = Dock::default();
        }
        theme::install(ctx);
        ctx.set_theme(settings.theme);
        ctx.set_zoom_factor(settings.zoom.unwrap_or(1.0));
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        let due_size = settings.size;
        let mut app = Self {
            tabs: Vec::new(),
            current: 0,
            settings,
            dialog: None,
            unconfirmed: Vec::new(),
            notice: None,
            export: None,
            recovery: None,
            may_quit: false,
            activity: Activity::Busy,
            was_typing: false,
            due_size,
            title: String::new(),
        };
        data_folder.into_iter().for_each(|folder| app.recover(folder));
        app.reopen_tabs();
        // A pattern set among the files needs a tab to be used in.
        let (sets, documents): (Vec<_>, Vec<_>) =
            files.iter().partition(|path| documents::is_pattern_set(path));
        documents.into_iter().for_each(|path| app.open_or_tell(path));
        if app.tabs.is_empty() {
            let sample = isel_samples::all()
                .find(|sample| sample.name == WELCOME_SAMPLE)
                .or(isel_samples::all().next());
            app.add_tab(Session::new(sample.map(Exploration::of_sample).unwrap_or_default(), None));
        }
        sets.into_iter().for_each(|path| app.open_or_tell(path));
        app
    }

    pub fn tab(&mut self) -> &mut Tab {
        &mut self.tabs[self.current]
    }

    pub fn session(&mut self) -> &mut Session {
        &mut self.tab().session
    }

    fn add_tab(&mut self, session: Session) {
        self.tabs.push(Tab::new(session));
        self.current = self.tabs.len() - 1;
    }

    fn tell(&mut self, outcome: Result<String, String>) {
        let is_error = outcome.is_err();
        self.notice = Some(Notice { text: outcome.unwrap_or_else(|error| error), is_error });
    }

    /// eframe saves the size in zoomed points, and restores it before we have set the zoom again.
    fn restore_size(&mut self, ctx: &Context) {
        let is_zoomed =
            self.settings.zoom.is_some_and(|zoom| zoom == ctx.zoom_factor() && zoom != 1.0);
        if let Some(size) = self.due_size.take_if(|_| is_zoomed) {
            ctx.send_viewport_cmd(ViewportCommand::InnerSize(size));
        }
    }

    fn take_input(&mut self, ctx: &Context) -> Vec<Command> {
        self.restore_size(ctx);
        let mut commands =
            if self.dialog.is_none() { Command::pressed(ctx, self.was_typing) } else { Vec::new() };
        ctx.input(|input| {
            commands.extend(
                input
                    .raw
                    .dropped_files
                    .iter()
                    .map(|file| Command::OpenPath(file.path().to_owned())),
            )
        });
        commands
    }

    fn hold_back_closing(&mut self, ctx: &Context) {
        if ctx.input(|input| input.viewport().close_requested())
            && !self.may_quit
            && self.tabs.iter().any(|tab| tab.session.has_unsaved_work())
        {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.session().send(Command::Quit);
        }
    }

    fn introduce_neighbours(&mut self) {
        let is_wanted = self.tab().view == ViewKind::Diff;
        let own = self.session().id;
        let others =
            self.tabs.iter().map(|tab| &tab.session).filter(|it| is_wanted && it.id != own);
        let neighbours = others.map(|session| Neighbour {
            id: session.id,
            title: session.title(),
            exploration: session.exploration.clone(),
            folder: session.folder.clone(),
        });
        self.session().neighbours = neighbours.collect();
    }

    fn update_title(&mut self, ctx: &Context) {
        let title = format!("{} – {}", self.session().title(), super::TITLE);
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        for command in self.take_input(ctx) {
            match command.needs_final_text() {
                true => self.session().send(command),
                false => self.execute(ctx, command),
            }
        }
        self.session().begin_frame(ctx);
        self.show_bars(ui);
        self.introduce_neighbours();
        let tab = &mut self.tabs[self.current];
        CentralPanel::default()
            .frame(Frame::new().fill(theme::of(ui).chrome))
            .show(ui, |ui| tab.show(ui, &mut self.settings.dock));
        self.show_dialog(ctx);
        self.ask_for_consent(ctx);
        self.hold_back_closing(ctx);
        for command in self.session().end_frame(ctx) {
            self.execute(ctx, command);
        }
        // What was changed in this frame starts compiling without waiting for another.
        self.session().begin_frame(ctx);
        self.finish_export(ctx);
        self.keep_unsaved_work(ctx);
        self.update_title(ctx);
        self.was_typing = ctx.text_edit_focused() || egui::Popup::is_any_open(ctx);
        let activity = task::take_activity(ctx);
        if (std::mem::replace(&mut self.activity, activity) == Activity::Slow)
            != (activity == Activity::Slow)
        {
            ctx.request_repaint();
        }
        self.settings.zoom = Some(ctx.zoom_factor());
        self.settings.size = ctx.input(|input| {
            let viewport = input.viewport();
            viewport.inner_rect.map(|rect| rect.size()).filter(|_| viewport.maximized != Some(true))
        });
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.keep_tabs();
        eframe::set_value(storage, eframe::APP_KEY, &self.settings);
    }

    /// Widgets' state is of sessions, which do not outlast the run.
    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if self.may_quit || self.tabs.iter().all(|tab| !tab.session.has_unsaved_work()) {
            self.recovery.take().into_iter().for_each(Recovery::discard);
        }
    }
}
