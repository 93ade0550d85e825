//! A confirmed cure, with the button that applies it and the one that takes it back.

use egui::{Button, RichText, Ui};
use isel_engine::report::{Fix, TargetFlags};

use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::Session;
use crate::gui::views::Counterpart;
use crate::gui::{theme, widgets};

#[derive(Default)]
pub struct Cures {
    applied: Option<Applied>,
}

struct Applied {
    summary: String,
    function: Option<String>,
    /// The IR and the target.
    before: (String, TargetFlags),
    after: (String, TargetFlags),
}

fn state(session: &Session) -> (String, TargetFlags) {
    (session.exploration.ir.clone(), session.exploration.target.clone())
}

impl Cures {
    pub fn offer(&mut self, ui: &mut Ui, session: &mut Session, fix: &Fix) {
        widgets::card(ui, theme::of(ui).success, |ui| {
            ui.horizontal_top(|ui| {
                let apply = ui.add(Button::new("Apply").selected(true));
                if apply.accessible_name("Apply the cure").clicked() {
                    self.apply(session, fix);
                }
                widgets::prose(ui, &format!("Cure: {}.", fix.summary));
            });
            if let Some(line) = &fix.gives {
                ui.horizontal_wrapped(|ui| {
                    ui.label(RichText::new("Compiled, that gives").small().weak());
                    widgets::code(ui, Language::Assembly, line);
                });
            }
            for promise in &fix.promises {
                widgets::prose(ui, &format!("You promise that {}.", promise.meaning));
                for (languages, spelling) in promise.spellings() {
                    let (text, colour) =
                        (format!("In {languages}: {spelling}"), theme::of(ui).weak_text);
                    ui.add(egui::Label::new(widgets::prose_job(&text, 12.0, colour)).wrap());
                }
            }
        });
    }

    fn apply(&mut self, session: &mut Session, fix: &Fix) {
        let before = state(session);
        session.replace_ir(&fix.ir);
        if let Some(remedy) = &fix.target {
            session.exploration.target = remedy.flags.clone();
        }
        self.applied = Some(Applied {
            summary: fix.summary.clone(),
            function: session.view.as_ref().map(|it| it.name.clone()),
            before,
            after: state(session),
        });
    }

    /// The last cure, for as long as nothing else has changed the IR or the target.
    pub fn show_applied(&mut self, ui: &mut Ui, session: &mut Session) {
        let work = &session.exploration;
        self.applied.take_if(|it| it.after.0 != work.ir || it.after.1 != work.target);
        let shown = session.view.as_ref().map(|it| &it.name);
        let Some(applied) = self.applied.as_ref().filter(|it| it.function.as_ref() == shown) else {
            return;
        };
        widgets::card(ui, theme::of(ui).accent, |ui| {
            widgets::prose(ui, &format!("Applied: {}.", applied.summary));
            if session.exploration.source.is_some() {
                ui.weak("Only the IR has changed. It is made anew when you edit the source.");
            }
            ui.horizontal(|ui| {
                if ui.button("Undo").accessible_name("Undo the cure").clicked() {
                    session.replace_ir(&applied.before.0);
                    session.exploration.target = applied.before.1.clone();
                }
                if ui.button("See the difference").clicked() {
                    session.send(Command::CompareWith(Counterpart::Before));
                }
            });
        });
    }
}
