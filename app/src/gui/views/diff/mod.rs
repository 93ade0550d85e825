//! The function's output beside that for another CPU, of another file, or from before the edits.

mod table;

use egui::{ComboBox, Frame, Id, Panel, Ui};
use isel_engine::report::TargetFlags;
use isel_engine::source::Cancel;

use super::View;
use crate::gui::command::Command;
use crate::gui::panes::Pane;
use crate::gui::session::{Exploration, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets;
use table::{Compared, Table};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Counterpart {
    /// The tab's work as it was opened or pinned.
    #[default]
    Before,
    Cpu(String),
    /// By its session's id.
    Tab(Id),
}

pub struct DiffView {
    counterpart: Counterpart,
    other: Session,
    /// What `other` was last told to compile. Its own copy changes when clang has run.
    wanted: Exploration,
    /// The source or the IR, to read and edit beside the table.
    text: Option<(Pane, Box<dyn View>)>,
    aligning: Task<Compared>,
    table: Table,
}

impl Default for DiffView {
    fn default() -> Self {
        Self {
            counterpart: Counterpart::default(),
            other: Session::new(Exploration::default(), None),
            wanted: Exploration::default(),
            text: None,
            aligning: Task::default(),
            table: Table::default(),
        }
    }
}

impl View for DiffView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if matches!(self.counterpart, Counterpart::Tab(id) if session.neighbours.iter().all(|it| it.id != id))
        {
            self.counterpart = Counterpart::Before;
        }
        let pane = if session.source_text().is_some() { Pane::Source } else { Pane::Ir };
        self.text.take_if(|(shown, _)| *shown != pane);
        let (_, text) = self.text.get_or_insert_with(|| (pane, pane.create(session.id)));
        let frame = Frame::new().fill(theme::of(ui).pane);
        let room = ui.available_width();
        let panel = Panel::left("text").frame(frame).default_size(room * 0.3).max_size(room * 0.4);
        panel.show(ui, |ui| {
            ui.take_available_space();
            text.show(ui, session);
        });
        widgets::toolbar(ui, |ui| self.toolbar(ui, session));
        self.compile_other(session);
        self.other.begin_frame(ui.ctx());

        // The older of the two stands on the left.
        let own = usize::from(self.counterpart == Counterpart::Before);
        let titles = self.titles(session);
        let mut sides = [&*session, &self.other];
        sides.rotate_left(own);
        if let Some((title, problem)) =
            titles.iter().zip(sides).find_map(|(title, it)| Some((title, problem(it)?)))
        {
            return widgets::page(ui, |ui| widgets::error_card(ui, &format!("{title}: {problem}")));
        }
        let [Some(old), Some(new)] = sides.map(|side| side.view.clone()) else {
            return widgets::placeholder(ui, "Once both sides compile, their outputs appear here.");
        };
        let summaries = sides.map(|side| side.summary.clone());
        let outcome = self.aligning.get(ui.ctx(), (sides.map(|side| side.generation), own), || {
            let sources = sides.map(|side| side.source_text().map(str::to_owned));
            move |_: &Cancel| Compared::new([old, new], own, sources)
        });
        if let Some(compared) = widgets::arrived(ui, outcome) {
            self.table.show(ui, session, compared, &titles, summaries);
        }
    }

    fn receive(&mut self, command: &Command, session: &mut Session) {
        match command {
            Command::CompareWith(counterpart) => self.counterpart = counterpart.clone(),
            Command::Find => self.table.find.receive(command),
            _ => self.text.iter_mut().for_each(|(_, text)| text.receive(command, session)),
        }
    }
}

/// Why a side has no output.
fn problem(side: &Session) -> Option<String> {
    let of_clang = side.translation.iter().flat_map(|it| &it.diagnostics).find(|it| it.is_error());
    let of_function = side.view.as_ref().and_then(|view| view.compilation.failure(view.index));
    let of_text = side
        .diagnostics()
        .into_iter()
        .find(|it| it.is_error() && (side.is_stale || side.view.is_none()));
    let message = of_clang.or(of_function).or(of_text).map(|diagnostic| diagnostic.message.clone());
    side.load_error.as_ref().map(ToString::to_string).or(message)
}

impl DiffView {
    fn name(&self, session: &Session) -> String {
        match &self.counterpart {
            Counterpart::Before => "before the edits".into(),
            Counterpart::Cpu(cpu) => cpu.clone(),
            Counterpart::Tab(id) => session
                .neighbours
                .iter()
                .filter(|tab| tab.id == *id)
                .map(|tab| &*tab.title)
                .collect(),
        }
    }

    fn titles(&self, session: &Session) -> [String; 2] {
        let cpu = |side: &Session| side.job.as_ref().map_or("", |job| job.cpu()).to_owned();
        match &self.counterpart {
            Counterpart::Before => ["Before".into(), "Now".into()],
            Counterpart::Cpu(other) => [cpu(session), other.clone()],
            Counterpart::Tab(_) => [
                format!("{} on {}", session.title(), cpu(session)),
                format!("{} on {}", self.name(session), cpu(&self.other)),
            ],
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.label("Compare with");
        let list = ComboBox::from_id_salt("counterpart").selected_text(self.name(session));
        let list = list.show_ui(ui, |ui| {
            ui.selectable_value(&mut self.counterpart, Counterpart::Before, "before the edits");
            for tab in &session.neighbours {
                ui.selectable_value(&mut self.counterpart, Counterpart::Tab(tab.id), &tab.title);
            }
            if ui.selectable_label(false, "a file…").clicked() {
                session.send(Command::CompareWithFile);
            }
            ui.separator();
            for cpu in session.job.iter().flat_map(|job| job.pattern_set().cpu_names()) {
                ui.selectable_value(&mut self.counterpart, Counterpart::Cpu(cpu.to_owned()), cpu);
            }
        });
        list.response.accessible_name("Counterpart");
        let hint = "From now on, compare edits with the present text and patterns";
        if self.counterpart == Counterpart::Before && ui.button("Pin").on_hover_text(hint).clicked()
        {
            session.before = session.exploration.clone();
        }
        widgets::right_aligned(ui, |ui| self.table.tools(ui));
    }

    fn compile_other(&mut self, session: &Session) {
        let (own, mut folder) = (&session.exploration, session.folder.clone());
        let mut wanted = match &self.counterpart {
            Counterpart::Before => session.before.clone(),
            Counterpart::Cpu(_) => own.clone(),
            Counterpart::Tab(id) => {
                let Some(tab) = session.neighbours.iter().find(|tab| tab.id == *id) else { return };
                folder.clone_from(&tab.folder);
                tab.exploration.clone()
            }
        };
        match &self.counterpart {
            Counterpart::Cpu(cpu) => {
                wanted.target = TargetFlags::for_cpu(cpu);
                wanted.target.triple = session.job.as_ref().map(|job| job.triple().to_owned());
                // Running clang again would lose what the user has changed in the IR.
                wanted.source.take_if(|_| session.unedited_ir().is_some());
            }
            Counterpart::Tab(_) if wanted.target != TargetFlags::default() => {}
            _ => wanted.target = own.target.clone(),
        }
        let shown = session.view.as_ref().map(|view| view.name.clone());
        let is_there = |name: &String| {
            self.other.document.as_ref().is_none_or(|it| it.function_names().any(|own| own == name))
        };
        let function = shown.filter(is_there).or(wanted.function.take());
        wanted.function = None;
        if wanted != self.wanted {
            (self.other.exploration, self.wanted) = (wanted.clone(), wanted);
        }
        (self.other.exploration.function, self.other.folder) = (function, folder);
    }
}
