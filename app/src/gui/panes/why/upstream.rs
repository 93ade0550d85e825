//! Which of LLVM's own patterns would match the selected node.

use std::sync::Arc;

use egui::{RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::view::FunctionView;
use isel_engine::report::{Verdict, Why};
use isel_engine::source::Cancel;

use super::candidates;
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, SetLoader};

#[derive(Default)]
pub struct Upstream {
    loading: SetLoader,
    /// With the set that its spans are in.
    explaining: Task<(Arc<PatternSet>, Why)>,
}

impl Upstream {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &Arc<FunctionView>,
        why: &Why,
    ) {
        let Some(name) = session.exploration.upstream.clone() else {
            *self = Self::default();
            return;
        };
        widgets::card(ui, theme::of(ui).accent, |ui| {
            ui.horizontal(|ui| {
                ui.label(widgets::bold("With LLVM's patterns")).on_hover_text(&name);
                ui.label(
                    RichText::new("The assembly still comes from our own set.").small().weak(),
                );
                widgets::right_aligned(ui, |ui| {
                    if ui
                        .small_button(if self.loading.is_busy() { "Cancel" } else { "Unload" })
                        .clicked()
                    {
                        session.exploration.upstream = None;
                    }
                });
            });
            if let Some(set) = self.loading.show(ui, &name, 0) {
                self.explain(ui, session, view, why, &set);
            }
        });
    }

    fn explain(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &Arc<FunctionView>,
        why: &Why,
        set: &Arc<PatternSet>,
    ) {
        let family = view.compilation.job().family();
        if set.family() != family {
            ui.weak(format!(
                "These patterns are for {}, and the target is {family}.",
                set.family()
            ));
            return;
        }
        let inputs = (
            session.generation,
            &session.exploration.upstream,
            &why.description,
            why.block,
            why.node,
        );
        let outcome = self.explaining.get(ui.ctx(), inputs, || {
            let (view, why, set) = (view.clone(), why.clone(), set.clone());
            move |_: &Cancel| (set.clone(), view.compilation.why_upstream(view.index, &why, &set))
        });
        let Some((set, theirs)) = widgets::arrived(ui, outcome) else { return };
        let mut before_winner =
            theirs.candidates.iter().take_while(|candidate| candidate.verdict != Verdict::Won);
        if before_winner.any(|candidate| matches!(candidate.verdict, Verdict::Open(_))) {
            widgets::prose(
                ui,
                "The answer is open: C++ code decides on the candidates marked `?`.",
            );
        } else if theirs.candidates.iter().all(|candidate| candidate.verdict != Verdict::Won) {
            widgets::prose(
                ui,
                "No pattern matches. LLVM selects this node in C++, or never has such a node.",
            );
        }
        ui.push_id("upstream", |ui| {
            candidates::show_winner(ui, session, theirs);
            candidates::show_others(ui, session, set, theirs);
        });
    }
}
