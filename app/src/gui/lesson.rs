//! Guided lessons. Each step states the whole view, so steps can be taken in any order.

use std::sync::LazyLock;

use egui::{Button, Frame, Label, Margin, Panel, RichText, Ui};
use isel_engine::report::TargetFlags;
use isel_engine::report::view::Milestone;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::command::Command;
use super::panes::Pane;
use super::session::{Exploration, Moment, Session};
use super::theme;
use super::views::{Level, ViewKind};
use super::widgets;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    ir: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Backticks mark code.
    text: String,
    /// Without one, the RUN line decides.
    cpu: Option<String>,
    patterns: Option<String>,
    /// The old and the new set for the Compare view, and the level to show.
    compare: Option<(String, String, Level)>,
    phase: Milestone,
    /// Words of the IR line to select, which also choose the function.
    select: String,
    view: ViewKind,
    pane: Option<Pane>,
    /// An instruction to ask the Why pane about.
    why_not: String,
    /// Words that must then be on the screen. The test that plays the lesson looks for them.
    pub shows: Vec<String>,
}

/// In the order of their files' names.
pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let lessons = isel_assets::LESSONS.files().map(|file| options.from_bytes(file.contents()));
    lessons.collect::<Result<_, _>>().expect("the bundled lessons are well formed")
});

impl Lesson {
    pub fn exploration(&self) -> Exploration {
        Exploration::new(self.title.split(':').next().unwrap_or_default(), &self.ir)
    }
}

/// A lesson under way in a tab.
pub struct Playing {
    lesson: &'static Lesson,
    step: usize,
    /// The step's line is selected once the IR is parsed.
    has_selected: bool,
}

impl Playing {
    pub fn start(lesson: &'static Lesson, session: &mut Session) -> Self {
        let mut playing = Self { lesson, step: 0, has_selected: false };
        playing.go_to(0, session);
        playing
    }

    fn go_to(&mut self, number: usize, session: &mut Session) {
        (self.step, self.has_selected) = (number, false);
        let step = &self.lesson.steps[number];
        session.exploration.target =
            step.cpu.as_deref().map(TargetFlags::for_cpu).unwrap_or_default();
        session.exploration.patterns = step.patterns.clone();
        session.exploration.compare = step.compare.clone().map(|(old, new, _)| [old, new]);
        session.moment = Moment::Phase(step.phase);
        session.send(Command::ShowPane(Pane::Dag));
        session.send(Command::AskAbout(step.why_not.clone()));
        step.pane.into_iter().for_each(|pane| session.send(Command::ShowPane(pane)));
        session.send(
            step.compare
                .as_ref()
                .map_or(Command::ShowView(step.view), |(_, _, level)| Command::ShowLevel(*level)),
        );
    }

    /// Returns whether the lesson goes on.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        let (theme, step, count) =
            (theme::of(ui), &self.lesson.steps[self.step], self.lesson.steps.len());
        if !self.has_selected && session.document.is_some() {
            let line = session.exploration.ir.lines().position(|line| line.contains(&step.select));
            line.into_iter().for_each(|index| session.select_line(index + 1));
            self.has_selected = true;
        }
        let mut goes_on = true;
        let frame =
            Frame::new().fill(theme.tint(theme.accent)).inner_margin(Margin::symmetric(12, 7));
        Panel::top("lesson").frame(frame).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(230.0);
                    ui.add(
                        Label::new(widgets::bold(&self.lesson.title).color(theme.strong_text))
                            .truncate(),
                    );
                    ui.horizontal(|ui| {
                        if ui.add_enabled(self.step > 0, Button::new("Back")).clicked() {
                            self.go_to(self.step - 1, session);
                        }
                        if self.step + 1 < count
                            && ui.add(Button::new("Next").selected(true)).clicked()
                        {
                            self.go_to(self.step + 1, session);
                        }
                        goes_on = !ui
                            .button(if self.step + 1 < count { "Leave" } else { "Finish" })
                            .clicked();
                        ui.label(
                            RichText::new(format!("{} of {count}", self.step + 1)).small().weak(),
                        );
                    });
                });
                ui.vertical(|ui| {
                    ui.set_max_width(ui.available_width().min(1000.0));
                    ui.add(Label::new(widgets::prose_job(&step.text, 14.0, theme.text)).wrap());
                });
            });
        });
        goes_on
    }
}
