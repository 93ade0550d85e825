//! Why the selected node became what it did, why another instruction was not chosen, and what
//! would cure a function that does not compile.

mod candidates;
mod causes;
mod cure;
mod fix;
mod upstream;
mod why_not;

use std::sync::Arc;

use egui::{RichText, Ui};
use isel_engine::report::view::{FunctionView, NodeRef};
use isel_engine::report::{Decision, IrLine, Rewrite, Why};
use isel_engine::source::Cancel;

use super::Pane;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Moment, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets;

/// More would push the winning pattern out of sight.
const MAX_CAUSES: usize = 1;

#[derive(Default)]
pub struct WhyPane {
    explaining: Task<Option<Why>>,
    cure: cure::CureCard,
    cures: fix::Cures,
    why_not: why_not::WhyNot,
    upstream: upstream::Upstream,
}

impl View for WhyPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone() else {
            return widgets::placeholder(ui, "The reasons for each choice appear here.");
        };
        let subject = session.focus.subject().filter(|&node| Some(node) != view.stuck);
        let outcome = subject.and_then(|NodeRef { block, node, .. }| {
            self.explaining.get(ui.ctx(), (session.generation, block, node), || {
                let view = view.clone();
                move |_: &Cancel| view.compilation.why(view.index, block, node)
            })
        });
        widgets::toolbar(ui, |ui| {
            widgets::right_aligned(ui, |ui| {
                self.why_not.field(ui);
                if let Some(Ok(Some(why))) = outcome.filter(|_| !self.why_not.is_asked()) {
                    let job = highlight::job(theme::of(ui), Language::Machine, &why.description);
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        ui.add(egui::Label::new(job).truncate())
                    });
                }
            });
        });
        widgets::rule::source_window(ui);
        let has_failed = view.compilation.failure(view.index).is_some();
        if subject.is_none() && !has_failed && !self.why_not.is_asked() {
            return widgets::placeholder(
                ui,
                "Click a line of IR, a node or an instruction to see which pattern won, and why the others lost.",
            );
        }
        widgets::page(ui, |ui| {
            self.cures.show_applied(ui, session);
            if self.why_not.is_asked() {
                return self.why_not.show(ui, session, &view, &mut self.cures);
            }
            if has_failed {
                self.cure.show(ui, session, &view, &mut self.cures);
            }
            if let Some(Some(why)) = subject.and_then(|_| widgets::arrived(ui, outcome)) {
                self.upstream.show(ui, session, &view, why);
                explanation(ui, session, &view, why);
            }
        });
    }

    fn describe(&self, viewpoint: &mut crate::exploration::Viewpoint) {
        viewpoint.why_not = self.why_not.instruction.clone();
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        match command {
            Command::AskWhyNot => self.why_not.wants_focus = true,
            Command::AskAbout(instruction) => self.why_not.instruction = instruction.clone(),
            _ => {}
        }
    }
}

fn explanation(ui: &mut Ui, session: &mut Session, view: &Arc<FunctionView>, why: &Why) {
    let theme = theme::of(ui);
    let (telling, minor) = why.causes.split_at(why.causes.len().min(MAX_CAUSES));
    telling.iter().for_each(|cause| causes::cause(ui, session, cause));
    if !minor.is_empty() {
        let title = RichText::new(widgets::counted(minor.len(), "earlier step")).small().weak();
        let header = egui::CollapsingHeader::new(title).id_salt("causes");
        header.show_unindented(ui, |ui| minor.iter().for_each(|it| causes::cause(ui, session, it)));
    }
    if let Some(folded) = why.folded {
        widgets::prose(
            ui,
            &format!("`t{}` is folded into the match of `t{}`.", folded.index(), why.node.index()),
        );
    }
    match &why.decision {
        Decision::Pattern => {}
        Decision::Rule(rule) => widgets::card(ui, theme.success, |ui| {
            widgets::prose(
                ui,
                &format!(
                    "✓ The built-in rule `{}` took it before any pattern. {}",
                    rule.rule, rule.why
                ),
            );
        }),
        Decision::CannotSelect => _ = ui.colored_label(theme.error, "No pattern matches."),
        _ => {
            _ = widgets::prose(
                ui,
                "No instruction was selected for this node: it needs none, or a rewrite removed it.",
            )
        }
    }
    candidates::show_winner(ui, session, why);
    causes::near_misses(ui, session, &why.near_misses);
    causes::divergence(ui, session, &why.divergence);
    candidates::show_others(ui, session, view.compilation.job().pattern_set(), why);
    if !why.history.is_empty() || !why.ir.is_empty() {
        heading(ui, "Where it comes from");
        ir_lines(ui, &why.ir);
        why.history
            .iter()
            .for_each(|step| rewrite(ui, session, NodeRef::new(why.block, why.node), step));
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).font(theme::bold_font(theme::SMALL_SIZE)).weak());
}

fn ir_lines(ui: &mut Ui, lines: &[IrLine]) {
    for line in lines {
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(format!("{:>3}", line.line)).monospace().weak());
            widgets::code(ui, Language::Ir, &line.text);
        });
    }
}

/// A rule's step in the DAG of `near`, with a link that shows it.
fn rewrite(ui: &mut Ui, session: &mut Session, near: NodeRef, step: &Rewrite) {
    ui.horizontal_top(|ui| {
        if ui
            .link(RichText::new(format!("Step {}", step.step + 1)).small())
            .on_hover_text("Show this step in the DAG")
            .clicked()
        {
            session.show_block_of(near);
            session.moment = Moment::Step(step.step + 1);
            session.send(Command::ShowPane(Pane::Dag));
        }
        widgets::prose(ui, &step.to_string());
    });
}
