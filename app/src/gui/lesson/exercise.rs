//! An exercise's editor, with the verdict on what it holds.

use std::sync::Arc;

use egui::{Button, Frame, Margin, Panel, Ui};
use isel_engine::report::{Document, Job};
use isel_engine::source::{Cancel, Diagnostic};

use crate::gui::highlight::Language;
use crate::gui::session::{Exploration, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Editor, LineStyle};
use crate::lesson::{Exercise, Judgement};

/// Of the window's height, at first.
const SHARE: f32 = 0.16;

#[derive(Default)]
pub struct Attempt {
    editor: Option<Editor>,
    /// The text while another step is shown.
    kept: Option<String>,
    judging: Task<Judgement>,
    shows_hint: bool,
    shows_answer: bool,
}

impl Attempt {
    pub fn keep(&mut self, exploration: &Exploration) {
        self.kept = Some(Exercise::attempt(exploration).to_owned());
    }

    pub fn restore(&self, exercise: &Exercise, exploration: &mut Exploration) {
        exercise.set_attempt(exploration, self.kept.as_ref().unwrap_or(&exercise.start));
    }

    /// `task` gives the exercise's own IR and target, which count whatever the tab now holds.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        exercise: &Exercise,
        task: impl FnOnce() -> Exploration,
    ) {
        let frame = Frame::new().fill(theme::of(ui).pane);
        let panel = Panel::top("exercise")
            .frame(frame)
            .resizable(true)
            .default_size(SHARE * ui.ctx().content_rect().height());
        panel.show(ui, |ui| {
            let width = ui.available_width() * 0.42;
            let side = Panel::right("verdict").frame(frame).exact_size(width);
            side.show(ui, |ui| {
                widgets::page(ui, |ui| {
                    self.verdict(ui, session, exercise, task);
                    self.help(ui, exercise);
                })
            });
            Frame::new()
                .inner_margin(Margin::symmetric(0, 2))
                .show(ui, |ui| self.edit(ui, session, exercise));
        });
    }

    fn edit(&mut self, ui: &mut Ui, session: &mut Session, exercise: &Exercise) {
        let mut text = Exercise::attempt(&session.exploration).to_owned();
        let error = session.load_error.clone();
        let errors = error.iter().flat_map(|error| {
            let is_here = |found: &&Diagnostic| {
                found.span.is_some_and(|span| **error.sources.file(span.file).text() == text)
            };
            error.diagnostics.iter().filter(is_here).collect::<Vec<_>>()
        });
        let errors: Vec<_> = errors.collect();
        let create =
            || Editor::new(session.id.with("exercise"), "Your patterns", Language::TableGen);
        let editor = self.editor.get_or_insert_with(create);
        if editor.show(ui, &mut text, &errors, &|_| LineStyle::default()).changed {
            exercise.set_attempt(&mut session.exploration, &text);
        }
    }

    fn verdict(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        exercise: &Exercise,
        task: impl FnOnce() -> Exploration,
    ) {
        let theme = theme::of(ui);
        if let Some(error) = session.load_error.as_ref().and_then(|it| it.diagnostics.first()) {
            let sentence = format!("The patterns cannot be read: {}", error.message);
            return widgets::card(ui, theme.error, |ui| _ = widgets::prose(ui, &sentence));
        }
        let Some(set) = session.job.as_ref().map(|job| job.pattern_set().clone()) else { return };
        let outcome = self.judging.get(ui.ctx(), (session.generation, Arc::as_ptr(&set)), || {
            let (task, exercise) = (task(), exercise.clone());
            move |cancel: &Cancel| match Job::with_set(
                Document::parse(&task.name, &task.ir),
                &task.target,
                set,
            ) {
                Ok(job) => exercise.judge(&job, cancel),
                Err(error) => Judgement::Undecided(error.to_string()),
            }
        });
        let Some(judgement) = widgets::arrived(ui, outcome) else { return };
        let colour = match judgement {
            Judgement::Solved(_) => theme.success,
            Judgement::TooLong(_) | Judgement::Undecided(_) => theme.warning,
            Judgement::Wrong(_) => theme.error,
        };
        widgets::card(ui, colour, |ui| widgets::prose(ui, judgement.sentence()));
    }

    fn help(&mut self, ui: &mut Ui, exercise: &Exercise) {
        ui.horizontal(|ui| {
            for (is_shown, text) in
                [(&mut self.shows_hint, "Show a hint"), (&mut self.shows_answer, "Show the answer")]
            {
                *is_shown ^= ui.add(Button::new(text).selected(*is_shown)).clicked();
            }
        });
        if self.shows_hint {
            widgets::prose(ui, &exercise.hint);
        }
        if self.shows_answer {
            widgets::code(ui, Language::TableGen, exercise.answer.trim());
        }
    }
}
