//! Choosing and loading the two revisions.

use std::sync::Arc;

use egui::{ComboBox, Ui};
use isel_engine::patterns::PatternSet;

use super::checkout::CheckoutPicker;
use crate::gui::session::Session;
use crate::gui::widgets::{self, Answer, PathPrompt, SetLoader};
use crate::sets;

const SIDES: [&str; 2] = ["Old", "New"];

#[derive(Default)]
pub struct Revisions {
    /// As in the fields, which count once they are left.
    typed: [String; 2],
    /// What `typed` was last filled from.
    known: Option<[String; 2]>,
    loaders: [SetLoader; 2],
    /// How often the user has asked for the files to be read again.
    reloads: u64,
    prompt: Option<PathPrompt>,
    checkout: Option<CheckoutPicker>,
}

impl Revisions {
    /// The two sets with their names, once both are loaded. Unless others are chosen, they are the
    /// tab's set without and with its edits.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
    ) -> Option<([Arc<PatternSet>; 2], [String; 2])> {
        widgets::toolbar(ui, |ui| self.toolbar(ui, session));
        self.ask_for_checkout(ui, session);
        if let Some(picker) = &mut self.checkout {
            ui.push_id("checkout", |ui| {
                widgets::toolbar(ui, |ui| {
                    if picker.show(ui) {
                        session.exploration.compare = picker.set_names();
                    }
                })
            });
        }
        if let Some(names) = session.exploration.compare.clone() {
            let loaded = [0, 1].map(|side| self.loaders[side].show(ui, &names[side], self.reloads));
            let [Some(old), Some(new)] = loaded else { return None };
            return Some(([old, new], names));
        }
        if session.exploration.edits.is_empty() {
            widgets::placeholder(
                ui,
                "Choose two revisions above, open a case study from the Samples menu, or edit a pattern and come back to review the change.",
            );
            return None;
        }
        if let Some(error) = &session.load_error {
            widgets::page(ui, |ui| widgets::error_card(ui, &error.to_string()));
            return None;
        }
        let (name, edited) = (session.set_name()?, session.job.as_ref()?.pattern_set());
        let original = self.loaders[0].show(ui, &name, session.reloads)?;
        Some(([original, edited.clone()], [name.clone(), name]))
    }

    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        let own = session.set_name().unwrap_or_default();
        let chosen = &mut session.exploration.compare;
        if self.known != *chosen {
            (self.typed, self.known) = (chosen.clone().unwrap_or_default(), chosen.clone());
        }
        let width = ((ui.available_width() - 520.0) / 2.0).clamp(120.0, 420.0);
        let mut is_changed = false;
        for (side, typed) in SIDES.into_iter().zip(&mut self.typed) {
            ui.weak(side);
            is_changed |=
                widgets::field(ui, typed, &format!("{side} set, or PATH@REVISION"), width)
                    .lost_focus();
            let list = ComboBox::from_id_salt(side).width(0.0).show_ui(ui, |ui| {
                for name in sets::bundled_names() {
                    if ui
                        .selectable_label(typed == name, name)
                        .on_hover_ui(|ui| _ = ui.label(sets::description(name)))
                        .clicked()
                    {
                        (*typed, is_changed) = (name.to_owned(), true);
                    }
                }
            });
            list.response.accessible_name(format!("Bundled sets for {side}"));
        }
        if is_changed {
            let names = self
                .typed
                .each_ref()
                .map(|typed| Some(typed.trim()).filter(|typed| !typed.is_empty()));
            *chosen =
                (names != [None; 2]).then(|| names.map(|name| name.unwrap_or(&own).to_owned()));
        }
        if ui
            .button("From a checkout…")
            .on_hover_text("Choose a target and two revisions of a git checkout of LLVM")
            .clicked()
        {
            let title = "Choose the folder of a checkout of LLVM";
            self.prompt = Some(PathPrompt::folder(title, session.path.as_deref()));
        }
        let is_loading = self.loaders.iter().any(SetLoader::is_busy);
        if chosen.is_some() && ui.button(if is_loading { "Cancel" } else { "Clear" }).clicked() {
            (*chosen, self.loaders, self.checkout) = Default::default();
        }
        let hint = "Read the files again, after another program has changed them";
        if chosen.is_some() && !is_loading && ui.button("Reload").on_hover_text(hint).clicked() {
            self.reloads += 1;
        }
        if chosen.is_none() && !session.exploration.edits.is_empty() {
            ui.weak("Showing your edits.");
        }
    }

    fn ask_for_checkout(&mut self, ui: &Ui, session: &mut Session) {
        let Some(prompt) = &mut self.prompt else { return };
        match prompt.show(ui.ctx()) {
            Answer::Pending => return,
            Answer::Cancelled => {}
            Answer::Chosen(folder) => match CheckoutPicker::open(&folder) {
                Ok(picker) => {
                    session.exploration.compare = self.checkout.insert(picker).set_names()
                }
                Err(message) => {
                    prompt.error = Some(message);
                    return;
                }
            },
        }
        self.prompt = None;
    }
}
