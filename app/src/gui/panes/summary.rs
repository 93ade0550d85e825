//! The function in figures: registers, memory, occupancy, and each block's share of the work.

use egui::{Button, Label, RichText, Ui};
use isel_engine::patterns::Family;
use isel_engine::report::view::{BlockCost, FunctionView, Item, Peak, Summary, describe_mix};

use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar};

/// More values than this are listed only when asked for.
const FIRST_VALUES: usize = 8;

#[derive(Default)]
pub struct SummaryPane {
    find: FindBar,
    shows_all_values: bool,
}

impl View for SummaryPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (Some(view), Some(summary)) = (session.view.clone(), session.summary.clone()) else {
            return widgets::placeholder(
                ui,
                "Once the function compiles, its registers, memory and occupancy appear here.",
            );
        };
        let describe = |index: usize| {
            let cost = &summary.blocks[index];
            format!("`{}`  {}: {}", cost.name, cost.size(), describe_mix(&cost.mix, summary.family))
        };
        let found = self.find.in_rows(ui, summary.blocks.len(), describe);
        widgets::page(ui, |ui| {
            figures(ui, &summary);
            hot_loop(ui, session, &view);
            occupancy(ui, &summary);
            summary.peaks.iter().for_each(|peak| self.peak(ui, session, peak));
            heading(ui, "Blocks");
            for (index, cost) in summary.blocks.iter().enumerate() {
                let theme = theme::of(ui);
                let colour = if found.all.contains(&index) { theme.warning } else { theme.text };
                let job = widgets::prose_job(&describe(index), theme::SMALL_SIZE + 0.5, colour);
                let is_shown = session.block().is_some_and(|block| block.id == cost.id);
                let response = ui.add(Button::selectable(is_shown, job).wrap());
                if found.go_to == Some(index) {
                    response.scroll_to_me(Some(egui::Align::Center));
                }
                if response
                    .on_hover_ui(|ui| explain_mix(ui, &summary.blocks[index], summary.family))
                    .clicked()
                {
                    session.choose_block(cost.id);
                }
            }
        });
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
    }
}

/// What a block holds, with the meaning of each unit's name.
pub fn explain_mix(ui: &mut Ui, cost: &BlockCost, family: Family) {
    widgets::prose(ui, &format!("`{}`: {}", cost.name, cost.size()));
    for (unit, count) in &cost.mix {
        ui.label(format!("{count} {}: {}", unit.name(family), unit.meaning()));
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).font(theme::bold_font(theme::SMALL_SIZE)).weak());
}

fn figures(ui: &mut Ui, summary: &Summary) {
    let theme = theme::of(ui);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(14.0, 0.0);
        for figure in summary.figures() {
            let mut job = widgets::prose_job(
                &format!("{} ", figure.name),
                theme::SMALL_SIZE,
                theme.weak_text,
            );
            widgets::append_prose(&mut job, &figure.value.to_string(), 14.0, theme.strong_text);
            ui.add(Label::new(job).extend()).on_hover_text(figure.meaning);
        }
    });
    if summary.resources.dynamic_stack {
        ui.weak("Recursion or an unknown callee may take more stack.");
    }
}

fn hot_loop(ui: &mut Ui, session: &mut Session, view: &FunctionView) {
    let Some(cost) = view.hottest_block() else { return };
    let hint = "The largest of the most deeply nested blocks. Nothing has been timed.";
    if ui.link(format!("Hot loop: {}, {}", cost.name, cost.size())).on_hover_text(hint).clicked() {
        session.choose_block(cost.id);
    }
}

fn occupancy(ui: &mut Ui, summary: &Summary) {
    let Some(verdict) = summary.verdict() else { return };
    ui.label(verdict).on_hover_ui(|ui| {
        summary.resources.limits.iter().for_each(|limit| _ = ui.label(&limit.reason));
    });
    let limits = summary.resources.limits.iter();
    for limit in limits.filter(|limit| summary.limited_by.contains(&limit.resource)) {
        ui.label(RichText::new(&limit.reason).color(theme::of(ui).warning));
    }
}

impl SummaryPane {
    fn peak(&mut self, ui: &mut Ui, session: &mut Session, peak: &Peak) {
        ui.horizontal_wrapped(|ui| {
            let title = format!("{} live at the peak: {}", peak.kind, peak.registers);
            let link = ui
                .link(title)
                .on_hover_text("Go to the instruction at which the most registers are in use");
            peak.instruction
                .into_iter()
                .for_each(|id| session.focus.attach(&link, Item::Instruction(id)));
            let shown = if self.shows_all_values { usize::MAX } else { FIRST_VALUES };
            for value in peak.live.iter().take(shown) {
                let text = RichText::new(format!("{} ({})", value.name, value.registers)).small();
                session
                    .focus
                    .attach(&ui.add(Button::new(text).small()), Item::Register(value.first));
            }
            if peak.live.len() > shown {
                self.shows_all_values |=
                    ui.link(format!("and {} more", peak.live.len() - shown)).clicked();
            }
        });
    }
}
