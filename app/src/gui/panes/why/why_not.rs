//! Asks why an instruction was not chosen.

use std::sync::Arc;

use egui::{Label, Sense, Ui};
use isel_engine::report::view::{FunctionView, Item, NodeRef};
use isel_engine::report::{Answer, Obstacle, Question};
use isel_engine::source::Cancel;

use super::fix::Cures;
use super::{candidates, causes, heading, rewrite};
use crate::gui::highlight::{self, Language};
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, rule};

const MAX_PRESENT: usize = 8;

#[derive(Default)]
pub struct WhyNot {
    pub wants_focus: bool,
    pub instruction: String,
    /// With the generation that it is for.
    asking: Task<(u64, Result<Answer, String>)>,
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
        // While it is asked, the selection's title does not need the room.
        let width = if self.is_asked() { ui.available_width().min(280.0) } else { 130.0 };
        let response = widgets::field(ui, &mut self.instruction, "Why not…", width).on_hover_text(
            "Type an instruction, such as fma or ld.global.v4, to ask why it was not chosen.",
        );
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &Arc<FunctionView>,
        cures: &mut Cures,
    ) {
        let (theme, generation) = (theme::of(ui), session.generation);
        let question = Question::new(self.instruction.trim(), session.focus.line());
        // Until the new answer comes, the last is shown, which may be about another function.
        if self.asking.is_busy() {
            ui.multiply_opacity(crate::gui::panes::STALE_OPACITY);
        }
        let outcome = self.asking.get(ui.ctx(), (generation, &question), || {
            let (view, question) = (view.clone(), question.clone());
            move |cancel: &Cancel| {
                (generation, view.compilation.ask_why_not(view.index, &question, cancel))
            }
        });
        let (answer, is_current) = match widgets::arrived(ui, outcome) {
            Some((of, Ok(answer))) => (answer, *of == generation),
            Some((_, Err(message))) => {
                widgets::prose(ui, message);
                return;
            }
            None => return,
        };
        let first = answer.obstacles.first().filter(|_| !answer.is_present);
        widgets::prose(ui, &answer.headline());
        // A cure for an earlier text would undo what has been typed since.
        match answer
            .fix
            .as_ref()
            .filter(|_| is_current && !session.is_compiling() && !session.is_stale)
        {
            Some(fix) => cures.offer(ui, session, fix),
            None if first.is_some() && answer.fix.is_none() => {
                ui.weak("No flag, attribute, alignment or CPU was found that changes this.");
            }
            None => {}
        }
        let lines = first.iter().flat_map(|obstacle| &obstacle.ir);
        lines.for_each(|line| causes::line_link(ui, session, line));
        first.into_iter().for_each(|obstacle| details(ui, session, view, obstacle));
        if !answer.present.is_empty() && first.is_some() {
            heading(ui, "Where it is there");
        }
        answer.present_because.iter().for_each(|ruling| causes::cause(ui, session, ruling));
        for (text, line) in answer.present.iter().take(MAX_PRESENT) {
            let label = Label::new(highlight::job(theme, Language::Assembly, text));
            let response = ui.add(label.wrap().selectable(false).sense(Sense::click()));
            line.inspect(|&line| session.focus.attach(&response, Item::Line(line)));
        }
        if !answer.others().is_empty() {
            heading(ui, "Other places where it had a chance");
        }
        for obstacle in answer.others() {
            widgets::card(ui, theme.node_border, |ui| {
                widgets::prose(ui, &format!("Here {}.", obstacle.cause));
                obstacle.ir.iter().for_each(|line| causes::line_link(ui, session, line));
                details(ui, session, view, obstacle);
            });
        }
    }
}

fn details(ui: &mut Ui, session: &mut Session, view: &FunctionView, obstacle: &Obstacle) {
    if let Some(ruling) = &obstacle.ruling {
        let outcome = if ruling.acted { "acted" } else { "declined" };
        rule::heading(ui, session, &format!("`{}` {outcome}", ruling.rule.name), &ruling.rule);
        causes::guards(ui, ruling);
    }
    let Some((block, node, description)) = &obstacle.node else { return };
    let node = NodeRef::new(*block, *node);
    let title = Label::new(highlight::job(theme::of(ui), Language::Machine, description));
    let response = ui.add(title.wrap().selectable(false).sense(Sense::click()));
    session.focus.attach(&response, Item::Node(node));
    obstacle.preempted_by.iter().for_each(|step| rewrite(ui, session, node, step));
    let set = view.compilation.job().pattern_set();
    obstacle.pattern.iter().for_each(|near| candidates::line(ui, session, set, *block, None, near));
    if let Some(winner) = &obstacle.winner {
        widgets::prose(ui, &format!("Chosen in its place: {winner}"));
    }
}
