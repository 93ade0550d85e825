//! Asks why an instruction was not chosen.

use std::sync::Arc;

use egui::{Label, Sense, Ui};
use isel_engine::report::Absence;
use isel_engine::report::view::{FunctionView, Item, NodeRef};
use isel_engine::source::Cancel;

use super::{candidates, ir_lines, rewrite};
use crate::gui::highlight::{self, Language};
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets;

#[derive(Default)]
pub struct WhyNot {
    pub wants_focus: bool,
    pub instruction: String,
    asking: Task<Result<Vec<Absence>, String>>,
}

impl WhyNot {
    pub fn is_asked(&self) -> bool {
        !self.instruction.trim().is_empty()
    }

    /// From right to left.
    pub fn field(&mut self, ui: &mut Ui) {
        if ui
            .add_visible(self.is_asked(), egui::Button::new("×"))
            .accessible_name("Back to the selection")
            .clicked()
        {
            self.instruction.clear();
        }
        let response = widgets::field(ui, &mut self.instruction, "Why not…", 130.0).on_hover_text(
            "Type an instruction, such as mad.lo or v_bfi_b32, to ask why it was not chosen.",
        );
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, view: &Arc<FunctionView>) {
        let (theme, instruction) = (theme::of(ui), self.instruction.trim());
        let outcome = self.asking.get(ui.ctx(), (session.generation, instruction), || {
            let (view, instruction) = (view.clone(), instruction.to_owned());
            move |_: &Cancel| view.compilation.why_not(view.index, &instruction)
        });
        let absences = match widgets::arrived(ui, outcome) {
            Some(Ok(absences)) => absences,
            Some(Err(message)) => {
                widgets::prose(ui, message);
                return;
            }
            None => return,
        };
        if absences.is_empty() {
            widgets::prose(
                ui,
                &format!(
                    "No node of this function is of a kind that the patterns for `{instruction}` start with."
                ),
            );
        }
        for absence in absences {
            let node = NodeRef::new(absence.block, absence.node);
            widgets::card(ui, theme.node_border, |ui| {
                let title =
                    Label::new(highlight::job(theme, Language::Machine, &absence.description));
                session.focus.attach(
                    &ui.add(title.wrap().selectable(false).sense(Sense::click())),
                    Item::Node(node),
                );
                ir_lines(ui, &absence.ir);
                absence.preempted_by.iter().for_each(|step| rewrite(ui, session, node, step));
                absence.unavailable.iter().for_each(|need| _ = widgets::prose(ui, need));
                let set = view.compilation.job().pattern_set();
                absence
                    .nearest
                    .iter()
                    .for_each(|near| candidates::line(ui, session, set, absence.block, None, near));
                absence.winner.iter().for_each(|winner| {
                    _ = widgets::prose(ui, &format!("Chosen in its place: `{winner}`"))
                });
            });
        }
    }
}
