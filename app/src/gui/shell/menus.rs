//! The menus.

use std::path::PathBuf;

use egui::{Button, Ui};
use isel_engine::patterns::Family;
use isel_samples::Sample;

use crate::clang::Dialect;
use crate::export::Kind;
use crate::gui::command::{Command, Groups};
use crate::gui::session::{Exploration, Session};
use crate::gui::views::Level;
use crate::lesson::LESSONS;
use crate::sets;

/// Of the name of a case study's sample.
const CASE_PREFIX: &str = "case-";

pub fn show(ui: &mut Ui, session: &mut Session, recent: &[PathBuf]) {
    ui.menu_button("File", |ui| {
        groups(ui, session, vec![vec![Command::New, Command::Open]]);
        ui.menu_button("New source", |ui| {
            groups(ui, session, vec![Dialect::ALL.map(Command::NewSource).into()])
        });
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                groups(ui, session, vec![recent.iter().cloned().map(Command::OpenPath).collect()])
            });
        });
        ui.menu_button("Export", |ui| {
            groups(ui, session, vec![Kind::ALL.map(Command::Export).into()])
        });
        ui.separator();
        groups(ui, session, Command::file_menu());
    });
    ui.menu_button("Edit", |ui| groups(ui, session, Command::edit_menu()));
    ui.menu_button("View", |ui| groups(ui, session, Command::view_menu()));
    ui.menu_button("Go", |ui| groups(ui, session, Command::dag_menu()));
    ui.menu_button("Samples", |ui| {
        samples(ui, session);
        ui.separator();
        ui.label(egui::RichText::new("Case studies").small().weak());
        case_studies(ui, session);
    });
    ui.menu_button("Lessons", |ui| {
        lessons(ui, session, false);
        ui.menu_button("Exercises", |ui| lessons(ui, session, true));
        ui.separator();
        groups(ui, session, Command::lesson_menu());
    });
}

fn lessons(ui: &mut Ui, session: &mut Session, are_exercises: bool) {
    let listed = LESSONS.iter().filter(|(_, lesson)| lesson.is_exercise() == are_exercises);
    for (number, (_, lesson)) in (1..).zip(listed) {
        let button = Button::new(format!("{number}  {}", lesson.title));
        let button = button.wrap_mode(egui::TextWrapMode::Extend);
        if ui.add(button).accessible_name(&lesson.title).clicked() {
            session.send(Command::StartLesson(lesson));
        }
    }
}

fn groups(ui: &mut Ui, session: &mut Session, groups: Groups) {
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for command in group {
            let button =
                Button::new(command.title()).shortcut_text(command.shortcut_text(ui.ctx()));
            if ui
                .add(button.wrap_mode(egui::TextWrapMode::Extend))
                .accessible_name(command.title())
                .clicked()
            {
                session.send(command);
            }
        }
    }
}

fn samples(ui: &mut Ui, session: &mut Session) {
    for family in Family::ALL {
        ui.menu_button(format!("{family} samples"), |ui| {
            let is_listed = |sample: &Sample| {
                sample.family == family.name() && !sample.name.starts_with(CASE_PREFIX)
            };
            for sample in isel_samples::all().filter(is_listed) {
                if ui.button(sample.name).on_hover_text(summary(sample)).clicked() {
                    session.send(Command::OpenSample(sample));
                }
            }
        });
    }
}

/// Each revision named `FAMILY@NAME-after` or `-slip`, against `FAMILY@NAME-before`.
fn case_studies(ui: &mut Ui, session: &mut Session) {
    for new in sets::bundled_names() {
        let Some(case) = new.strip_suffix("-after").or(new.strip_suffix("-slip")) else { continue };
        let Some((family, name)) = case.split_once('@') else { continue };
        let response = ui.button(new.trim_end_matches("-after"));
        if response.on_hover_ui(|ui| _ = ui.label(sets::description(new))).clicked() {
            let is_own = |sample: &Sample| {
                sample.family == family && sample.name.strip_prefix(CASE_PREFIX) == Some(name)
            };
            let mut exploration =
                isel_samples::all().find(is_own).map(Exploration::of_sample).unwrap_or_default();
            exploration.patterns = Some(new.to_owned());
            exploration.compare = Some([format!("{case}-before"), new.to_owned()]);
            session.send(Command::OpenExploration(exploration.into()));
            session.send(Command::ShowLevel(Level::Meaning));
        }
    }
}

/// The first paragraph of the sample's comments.
fn summary(sample: Sample) -> String {
    let comments = sample.text.lines().map(|line| {
        line.strip_prefix(';')
            .map(str::trim)
            .filter(|text| !text.is_empty() && !text.starts_with("RUN:"))
    });
    let paragraph: Vec<_> = comments.skip_while(Option::is_none).map_while(|line| line).collect();
    if paragraph.is_empty() { format!("{}.ll", sample.name) } else { paragraph.join(" ") }
}
