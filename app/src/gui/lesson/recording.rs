//! Makes a lesson of what the window shows. The lesson so far is part of the tab's work, so it is
//! kept and asked about like any other edit.

use egui::{Button, RichText, TextEdit, Ui};

use super::{CONTROLS_WIDTH, TEXT_WIDTH, bar};
use crate::exploration::Viewpoint;
use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::widgets;
use crate::lesson::{Lesson, Step};

#[derive(Default)]
pub struct Recorder {
    /// The step that is being changed; without one, a new step is being written.
    step: Option<usize>,
    /// Of the new step.
    text: String,
}

impl Recorder {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, viewpoint: &Viewpoint) {
        let Some(mut lesson) = session.exploration.recording.take() else { return };
        self.step.take_if(|step| *step >= lesson.steps.len());
        bar(ui, |ui| {
            ui.vertical(|ui| {
                ui.set_width(CONTROLS_WIDTH);
                widgets::field(ui, &mut lesson.title, "Lesson title", CONTROLS_WIDTH);
                ui.horizontal(|ui| self.stepper(ui, session, &lesson));
                ui.horizontal(|ui| {
                    for (text, command) in [
                        ("Save…", Command::SaveLesson),
                        ("Web page…", Command::ExportLesson),
                        ("Stop", Command::StopRecording),
                    ] {
                        if widgets::command_button(ui, text, &command, false) {
                            session.send(command);
                        }
                    }
                });
            });
            ui.vertical(|ui| {
                ui.set_max_width(ui.available_width().min(TEXT_WIDTH));
                let text = self.step.map_or(&mut self.text, |step| &mut lesson.steps[step].text);
                let hint = "Set up the window, and say here what to look at. Backticks mark code.";
                let edit = TextEdit::multiline(text).hint_text(hint).desired_rows(2);
                ui.add(edit.desired_width(f32::INFINITY)).accessible_name("Step text");
                ui.horizontal(|ui| self.actions(ui, session, &mut lesson, viewpoint));
            });
        });
        session.exploration.recording = Some(lesson);
    }

    fn stepper(&mut self, ui: &mut Ui, session: &mut Session, lesson: &Lesson) {
        let count = lesson.steps.len();
        let place = self.step.unwrap_or(count);
        if ui.add_enabled(place > 0, Button::new("Back")).clicked() {
            self.go_to(place - 1, session, lesson);
        }
        if ui.add_enabled(place < count, Button::new("Next")).clicked() {
            self.go_to(place + 1, session, lesson);
        }
        let label = match self.step {
            Some(step) => format!("Step {} of {count}", step + 1),
            None => format!("New step {}", count + 1),
        };
        ui.label(RichText::new(label).small().weak());
    }

    /// Work that no step holds stays in the tab, and only the view moves.
    fn go_to(&mut self, index: usize, session: &mut Session, lesson: &Lesson) {
        self.step = Some(index).filter(|&index| index < lesson.steps.len());
        let Some(shown) = self.step.map(|index| lesson.exploration(index)) else { return };
        let own = &mut session.exploration;
        if (0..lesson.steps.len()).any(|index| lesson.exploration(index).has_same_work(own)) {
            *own = shown;
        } else {
            (own.function, own.view) = (shown.function, shown.view);
        }
    }

    fn actions(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        lesson: &mut Lesson,
        viewpoint: &Viewpoint,
    ) {
        let record =
            |text: &str| Step::record(text, session.exploration.clone(), viewpoint.clone());
        let Some(index) = self.step else {
            if ui.add(Button::new("Add this view as a step").selected(true)).clicked() {
                lesson.edit_steps(|steps| steps.push(record(&std::mem::take(&mut self.text))));
            }
            return;
        };
        if ui.button("Use this view for the step").clicked() {
            lesson.edit_steps(|steps| {
                let exercise = steps[index].exercise.take();
                steps[index] = record(&steps[index].text);
                steps[index].exercise = exercise;
            });
        }
        if ui.add_enabled(index > 0, Button::new("Move earlier")).clicked() {
            lesson.edit_steps(|steps| steps.swap(index - 1, index));
            self.step = Some(index - 1);
        }
        if ui.button("Delete the step").clicked() {
            lesson.edit_steps(|steps| _ = steps.remove(index));
            self.step = None;
        }
    }
}
