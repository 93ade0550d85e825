//! The bar above a tab in which a lesson is played or recorded.

mod exercise;
mod recording;

use egui::{Button, Event, Frame, Key, Label, Margin, Panel, RichText, ScrollArea, Ui};

pub use recording::Recorder;

use super::command::Command;
use super::session::Session;
use super::{theme, widgets};
use crate::lesson::Lesson;
use exercise::Attempt;

const CONTROLS_WIDTH: f32 = 230.0;
const TEXT_WIDTH: f32 = 1000.0;
const TEXT_SIZE: f32 = 14.0;

/// A lesson under way in a tab.
pub struct Playing {
    pub lesson: Lesson,
    step: usize,
    /// One for each step, so that going back loses none.
    attempts: Vec<Attempt>,
}

impl Playing {
    /// The tab holds the exploration of the first step.
    pub fn new(lesson: Lesson) -> Self {
        let attempts = lesson.steps.iter().map(|_| Attempt::default()).collect();
        Self { lesson, step: 0, attempts }
    }

    /// What the student has changed stays, unless the step brings work of its own.
    fn go_to(&mut self, index: usize, session: &mut Session) {
        let (before, next) = (self.lesson.exploration(self.step), self.lesson.exploration(index));
        let own = &mut session.exploration;
        self.attempts[self.step].keep(own);
        if before.has_same_work(&next) {
            (own.target, own.patterns) = (next.target, next.patterns);
            (own.compare, own.upstream) = (next.compare, next.upstream);
            (own.function, own.view) = (next.function, next.view);
        } else {
            (session.saved, *own) = (next.clone(), next);
        }
        if let Some(exercise) = &self.lesson.steps[index].exercise {
            self.attempts[index].restore(exercise, &mut session.exploration);
        }
        self.step = index;
    }

    /// Returns whether the lesson goes on.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        take_keys(ui, session, &self.lesson.steps[self.step].keys);
        let mut goes_on = true;
        bar(ui, |ui| {
            ui.vertical(|ui| goes_on = self.controls(ui, session));
            let (step, theme) = (&self.lesson.steps[self.step], theme::of(ui));
            ui.vertical(|ui| {
                ui.set_max_width(ui.available_width().min(TEXT_WIDTH));
                let most = ui.ctx().content_rect().height() / 4.0;
                ScrollArea::vertical().min_scrolled_height(most).max_height(most).show(ui, |ui| {
                    ui.add(Label::new(widgets::prose_job(&step.text, TEXT_SIZE, theme.text)).wrap())
                });
            });
        });
        if let Some(exercise) = &self.lesson.steps[self.step].exercise {
            let task = || self.lesson.exploration(self.step);
            self.attempts[self.step].show(ui, session, exercise, task);
        }
        goes_on
    }

    fn controls(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        ui.set_width(CONTROLS_WIDTH);
        let title = widgets::bold(&self.lesson.title).color(theme::of(ui).strong_text);
        ui.add(Label::new(title).truncate());
        let (step, count) = (self.step, self.lesson.steps.len());
        let is_last = step + 1 == count;
        let mut goes_on = true;
        ui.horizontal(|ui| {
            if ui.add_enabled(step > 0, Button::new("Back")).clicked() {
                self.go_to(step - 1, session);
            }
            if !is_last && ui.add(Button::new("Next").selected(true)).clicked() {
                self.go_to(step + 1, session);
            }
            goes_on = !ui.button(if is_last { "Finish" } else { "Leave" }).clicked();
            ui.label(RichText::new(format!("{} of {count}", step + 1)).small().weak());
        });
        if let Some((name, command)) = is_last.then(|| self.sequel()).flatten() {
            let button = Button::new(format!("Go on: {name}")).selected(true).truncate();
            if ui.add(button).clicked() {
                session.send(command);
            }
        }
        goes_on
    }

    fn sequel(&self) -> Option<(String, Command)> {
        if let Some(path) = self.lesson.next.as_ref().map(std::path::PathBuf::from) {
            return Some((path.file_stem()?.display().to_string(), Command::OpenPath(path)));
        }
        let next = self.lesson.successor()?;
        Some((next.title.clone(), Command::StartLesson(next)))
    }
}

fn bar(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let theme = theme::of(ui);
    let frame = Frame::new().fill(theme.tint(theme.accent)).inner_margin(Margin::symmetric(12, 7));
    Panel::top("lesson").frame(frame).show(ui, |ui| ui.horizontal_top(content));
}

/// A click on a line gives its editor the keyboard, which would then swallow these keys.
fn take_keys(ui: &Ui, session: &mut Session, keys: &str) {
    if !ui.ctx().text_edit_focused() {
        return;
    }
    let command_for = |typed: &str| {
        let key = Key::from_name(typed).filter(|_| keys.contains(typed))?;
        let is_meant = |it: egui::KeyboardShortcut| it.modifiers.is_none() && it.logical_key == key;
        Command::all().find(|command| command.shortcut().is_some_and(is_meant))
    };
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Text(typed) = event else { return true };
            command_for(typed).map(|command| session.send(command)).is_none()
        })
    });
}
