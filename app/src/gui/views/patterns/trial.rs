//! Proves and tests whether patterns compute what they match.

use std::sync::Arc;

use egui::{Frame, Margin, Ui};
use isel_engine::report::view::{Catalog, Definition};
use isel_engine::review::{PatternTest, test_pattern};
use isel_engine::source::Cancel;

use super::proof::Proofs;
use crate::gui::command::Command;
use crate::gui::session::{Exploration, Session};
use crate::gui::task::{Task, key_of};
use crate::gui::theme;
use crate::gui::widgets;

#[derive(Default)]
pub struct Trial {
    proofs: Proofs,
    /// Of the patterns that the user asked to test.
    asked: Option<u64>,
    testing: Task<Vec<(String, PatternTest)>>,
}

impl Trial {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        catalog: &Catalog,
        made: &[&Definition],
    ) {
        self.proofs.show(ui, catalog, made);
        let patterns: Vec<_> =
            made.iter().filter_map(|it| Some((it.name.clone(), it.pattern?))).collect();
        if patterns.is_empty() || !catalog.set().can_compile() {
            return;
        }
        let key = key_of((Arc::as_ptr(catalog.set()), &patterns));
        Frame::new().inner_margin(Margin::symmetric(10, 2)).show(ui, |ui| {
            if self.asked != Some(key) {
                self.testing = Task::default();
                let button =
                    ui.button(format!("Test {}", widgets::counted(patterns.len(), "pattern")));
                if button
                    .on_hover_text(
                        "Run what each pattern matches and what it emits on the same inputs",
                    )
                    .clicked()
                {
                    self.asked = Some(key);
                }
                return;
            }
            let outcome = self.testing.get(ui.ctx(), key, || {
                let set = catalog.set().clone();
                move |cancel: &Cancel| {
                    let wanted = patterns.into_iter().take_while(|_| !cancel.is_cancelled());
                    wanted.map(|(name, id)| (name, test_pattern(&set, id, cancel))).collect()
                }
            });
            if let Some(tests) = widgets::arrived(ui, outcome) {
                report(ui, session, tests);
            }
        });
    }
}

/// The first wrong pattern, or else how much was tested.
fn report(ui: &mut Ui, session: &mut Session, tests: &[(String, PatternTest)]) {
    let theme = theme::of(ui);
    let (mut agreeing, mut all_inputs) = (0, 0);
    for (name, test) in tests {
        match test {
            PatternTest::Agrees { inputs, .. } => {
                (agreeing, all_inputs) = (agreeing + 1, all_inputs + inputs)
            }
            PatternTest::Differs { ir, .. } => {
                return widgets::card(ui, theme.error, |ui| {
                    widgets::prose(ui, &format!("`{name}` is {test}"));
                    if ui.button("Open the function that shows it").clicked() {
                        let mut exploration = Exploration::new("counterexample.ll", ir);
                        exploration.patterns = session.exploration.patterns.clone();
                        exploration.edits = session.exploration.edits.clone();
                        session.send(Command::OpenExploration(exploration.into()));
                    }
                });
            }
            _ => {}
        }
    }
    if agreeing > 0 {
        let (patterns, inputs) =
            (widgets::counted(agreeing, "pattern"), widgets::counted(all_inputs, "input"));
        ui.colored_label(theme.success, format!("✓ {patterns} tested on {inputs} in all."));
    }
    if let Some((name, test)) =
        tests.iter().find(|(_, test)| matches!(test, PatternTest::NotTested(_)))
    {
        widgets::prose(ui, &format!("{} left out. `{name}` is {test}", tests.len() - agreeing));
    }
}
