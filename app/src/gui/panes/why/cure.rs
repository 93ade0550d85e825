//! A function that does not compile: where it stops, what came nearest, and what would work.

use std::sync::Arc;

use egui::{Button, Ui};
use isel_engine::report::Cure;
use isel_engine::report::view::FunctionView;
use isel_engine::source::Cancel;

use super::fix::Cures;
use super::{candidates, heading, ir_lines};
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets;

#[derive(Default)]
pub struct CureCard {
    searching: Task<(u64, Option<Cure>)>,
}

impl CureCard {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &Arc<FunctionView>,
        cures: &mut Cures,
    ) {
        let Some(failure) = view.compilation.failure(view.index) else { return };
        let (theme, generation) = (theme::of(ui), session.generation);
        let outcome = self.searching.get(ui.ctx(), generation, || {
            let view = view.clone();
            move |cancel: &Cancel| (generation, view.compilation.cure(view.index, cancel))
        });
        // A remedy for an earlier text or target must not be offered.
        let outcome =
            outcome.filter(|outcome| outcome.as_ref().map_or(true, |(of, _)| *of == generation));
        widgets::card(ui, theme.error, |ui| {
            ui.add(
                egui::Label::new(widgets::prose_job(
                    &format!("✗ {}", failure.message),
                    theme::BODY_SIZE,
                    theme.error,
                ))
                .wrap(),
            );
            failure.notes.iter().for_each(|note| _ = widgets::prose(ui, &note.message));
            let Some((_, Some(cure))) = widgets::arrived(ui, outcome) else { return };
            cure.stuck.iter().for_each(|why| ir_lines(ui, &why.ir));
            cure.fix.iter().for_each(|fix| cures.offer(ui, session, fix));
            ui.horizontal_wrapped(|ui| match &cure.remedy {
                Some(remedy) => {
                    if ui
                        .add(Button::new("Apply").selected(true))
                        .accessible_name(format!("Apply {}", remedy.change))
                        .clicked()
                    {
                        session.exploration.target = remedy.flags.clone();
                    }
                    widgets::prose(ui, &format!("It compiles with `{}`", remedy.change));
                }
                None if cure.fix.is_some() => {}
                None => _ = ui.weak("No other CPU or feature was found to help."),
            });
            if let Some(why) = &cure.stuck {
                heading(
                    ui,
                    if cure.nearest.is_empty() {
                        "The set has no pattern for this kind of node"
                    } else {
                        "Nearest patterns"
                    },
                );
                let set = view.compilation.job().pattern_set();
                cure.nearest
                    .iter()
                    .for_each(|near| candidates::line(ui, session, set, why.block, None, near));
            }
        });
    }
}
