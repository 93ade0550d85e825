//! The chosen function under both revisions. Each side is a session of its own, and a selection
//! crosses over by its IR line.

use egui::{Frame, Panel, Ui};
use isel_engine::report::view::Item;

use crate::gui::command::Command;
use crate::gui::panes::Pane;
use crate::gui::session::{Exploration, Session};
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets;

struct Side {
    session: Session,
    dag: Box<dyn View>,
    output: Box<dyn View>,
    seen: u64,
}

impl Default for Side {
    fn default() -> Self {
        let session = Session::new(Exploration::default(), None);
        Self {
            dag: Pane::Dag.create(session.id),
            output: Pane::Output.create(session.id),
            session,
            seen: 0,
        }
    }
}

#[derive(Default)]
pub struct SideBySide {
    sides: [Side; 2],
    seen: u64,
}

impl SideBySide {
    pub fn show(&mut self, ui: &mut Ui, main: &mut Session, names: &[String; 2]) {
        let mut line =
            main.focus.news(&mut self.seen).and_then(|links| links.lines.last().copied());
        ui.columns_const(|columns: &mut [Ui; 2]| {
            for (index, (ui, side)) in columns.iter_mut().zip(&mut self.sides).enumerate() {
                let has_edits = index == 1 && main.exploration.compare.is_none();
                let mut wanted = main.exploration.clone();
                wanted.function = main.view.as_ref().map(|view| view.name.clone());
                wanted.patterns = Some(names[index].clone());
                wanted.edits.retain(|_, _| has_edits);
                side.session.exploration = wanted;
                let title = format!(
                    "{}: {}{}",
                    ["Old", "New"][index],
                    names[index],
                    if has_edits { " with your edits" } else { "" }
                );
                ui.with_layout(egui::Layout::default(), |ui| {
                    ui.push_id(side.session.id, |ui| side.show(ui, &title))
                });
                side.session.end_frame(ui.ctx()).into_iter().for_each(|command| main.send(command));
                line = line.or(side
                    .session
                    .focus
                    .news(&mut side.seen)
                    .and_then(|links| links.lines.last().copied()));
            }
        });
        for side in self.sides.iter_mut().filter(|side| side.session.focus.line() != line) {
            line.into_iter().for_each(|line| side.session.focus.select(Item::Line(line)));
        }
    }

    pub fn receive(&mut self, command: &Command) {
        for side in &mut self.sides {
            side.session.navigate(command);
            side.dag.receive(command, &mut side.session);
            side.output.receive(command, &mut side.session);
        }
    }
}

impl Side {
    fn show(&mut self, ui: &mut Ui, title: &str) {
        self.session.begin_frame(ui.ctx());
        let frame = Frame::new().fill(theme::of(ui).pane);
        Panel::top("title")
            .frame(frame.fill(theme::of(ui).raised).inner_margin(4))
            .show(ui, |ui| ui.add(egui::Label::new(widgets::bold(title)).truncate()));
        if let Some(error) = &self.session.load_error {
            return widgets::page(ui, |ui| widgets::error_card(ui, &error.to_string()));
        }
        Panel::bottom("output")
            .frame(frame)
            .resizable(true)
            .default_size(ui.available_height() * 0.4)
            .show(ui, |ui| {
                ui.take_available_space();
                self.output.show(ui, &mut self.session);
            });
        self.dag.show(ui, &mut self.session);
    }
}
