//! The changes of meaning, one row for each edit of the source.

use std::collections::BTreeSet;

use egui::{Button, Color32, ComboBox, Frame, Panel, RichText, Ui};
use isel_engine::review::{Change, Group, Impact, Review, Subject, Witness};

use super::{Level, hunks};
use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::{Emphasis, Exploration, Session};
use crate::gui::theme::{self, Theme};
use crate::gui::widgets::{self, Rows};

/// One edit of a multiclass changes hundreds of patterns alike. Searching finds the others.
const MAX_CHANGES: usize = 40;

#[derive(Default)]
pub struct Meaning {
    query: String,
    /// Each `None` lets all through.
    impact: Option<Impact>,
    subject: Option<Subject>,
    current: usize,
}

pub fn look(theme: &Theme, impact: Impact) -> (&'static str, Color32) {
    match impact {
        Impact::Harmless => ("✓", theme.success),
        Impact::Differs => ("≠", theme.error),
        _ => ("?", theme.warning),
    }
}

const VERDICTS: [(Option<Impact>, &str); 4] = [
    (None, "Any verdict"),
    (Some(Impact::Differs), "Functional"),
    (Some(Impact::Undecided), "Undecided"),
    (Some(Impact::Harmless), "Harmless"),
];

fn filter<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, &str)]) {
    let current = choices.iter().find(|(choice, _)| choice == value).map_or("", |it| it.1);
    let list = ComboBox::from_id_salt(name).selected_text(current).show_ui(ui, |ui| {
        for &(choice, text) in choices {
            ui.selectable_value(value, choice, text);
        }
    });
    list.response.accessible_name(name);
}

impl Meaning {
    fn filters(&mut self, ui: &mut Ui, review: &Review) {
        filter(ui, "Filter by verdict", &mut self.impact, &VERDICTS);
        let changes = review.groups.iter().flat_map(|group| &group.changes);
        let subjects = BTreeSet::from_iter(changes.map(|it| it.subject).chain(self.subject));
        let kinds = subjects.into_iter().map(|subject| (Some(subject), subject.name()));
        let kinds = Vec::from_iter([(None, "Any kind")].into_iter().chain(kinds));
        filter(ui, "Filter by kind", &mut self.subject, &kinds);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        review: &Review,
        file: Option<usize>,
    ) {
        if review.groups.is_empty() {
            return widgets::placeholder(ui, "After expansion, the two revisions define the same.");
        }
        let (theme, query) = (theme::of(ui), self.query.trim().to_lowercase());
        let has = |text: &str| query.is_empty() || text.to_lowercase().contains(&query);
        let is_named = |group: &Group| has(&group.location) || has(&group.summary);
        let (impact, subject) = (self.impact, self.subject);
        let is_wanted = |group: &Group, change: &Change| {
            impact.is_none_or(|it| it == change.impact)
                && subject.is_none_or(|it| it == change.subject)
                && (is_named(group) || has(&change.name))
        };
        let is_shown = |group: &&Group| match &group.changes[..] {
            _ if file.is_some() && group.edit.map(|(file, _)| file) != file => false,
            [] => {
                is_named(group) && subject.is_none() && impact.is_none_or(|it| it == group.impact)
            }
            changes => changes.iter().any(|change| is_wanted(group, change)),
        };
        let groups: Vec<_> = review.groups.iter().filter(is_shown).collect();
        self.current = self.current.min(groups.len().saturating_sub(1));
        let frame = Frame::new().fill(theme.pane);
        let widest = ui.available_width() * 0.55;
        Panel::left("groups").frame(frame).default_size(460.0).max_size(widest).show(ui, |ui| {
            widgets::toolbar(ui, |ui| {
                self.filters(ui, review);
                _ = widgets::field(ui, &mut self.query, "Search the changes", f32::INFINITY)
            });
            Rows {
                count: groups.len(),
                columns: &[("", 0.16), ("Edit", 1.0), ("What it changes", 1.9)],
                ..Rows::default()
            }
            .show(ui, |row| {
                let group = groups[row.index];
                let (sign, colour) = look(theme, group.impact);
                let emphasis =
                    if row.index == self.current { Emphasis::Selected } else { Emphasis::None };
                let label = format!("{}: {}", group.location, group.summary);
                if row.interact(&label, emphasis, None).on_hover_text_at_pointer(label).clicked() {
                    self.current = row.index;
                }
                row.cell(0, widgets::code_job(sign, colour));
                row.cell(
                    1,
                    widgets::prose_job(
                        group.location.rsplit('/').next().unwrap_or_default(),
                        12.5,
                        theme.weak_text,
                    ),
                );
                row.cell(2, widgets::prose_job(&group.summary, 12.5, theme.text));
            });
        });
        let Some(&group) = groups.get(self.current) else {
            return widgets::placeholder(ui, "No change passes these filters.");
        };
        let edit = group.edit.map(|(file, hunk)| {
            (review.files[file].path.clone(), &review.files[file].hunks[hunk..=hunk])
        });
        if let Some(edit) = edit {
            let height = (theme::ROW_HEIGHT * (edit.1[0].rows.len() + 2) as f32 + 10.0)
                .min(ui.available_height() * 0.4);
            Panel::bottom("edit")
                .frame(frame)
                .exact_size(height)
                .show(ui, |ui| hunks::show(ui, Language::TableGen, std::iter::once(edit)));
        }
        widgets::page(ui, |ui| {
            match &group.witness {
                Some(found) => witness(ui, session, found),
                None if group.searched && group.impact == Impact::Differs => {
                    _ = ui.weak("Patterns differ; no effect found.")
                }
                None => {}
            }
            let changes: Vec<_> =
                group.changes.iter().filter(|change| is_wanted(group, change)).collect();
            changes.iter().take(MAX_CHANGES).for_each(|one| change(ui, one));
            if changes.len() > MAX_CHANGES {
                ui.weak(format!(
                    "And {} more. Search for a name to see it.",
                    changes.len() - MAX_CHANGES
                ));
            }
        });
    }
}

fn witness(ui: &mut Ui, session: &mut Session, witness: &Witness) {
    let theme = theme::of(ui);
    widgets::card(ui, theme.accent, |ui| {
        ui.horizontal(|ui| {
            if ui.add(Button::new("Open the witness").selected(true)).clicked() {
                let mut exploration = Exploration::new("witness.ll", &witness.ir);
                let Exploration { patterns, compare, edits, .. } = session.exploration.clone();
                (exploration.target, exploration.patterns) = (witness.flags.clone(), patterns);
                (exploration.compare, exploration.edits) = (compare, edits);
                session.send(Command::OpenExploration(exploration.into()));
                session.send(Command::ShowLevel(Level::SideBySide));
            }
            widgets::prose(
                ui,
                &format!("This function compiles differently with `{}`", witness.flags),
            );
        });
        ui.columns_const(|[left, right]| {
            let code: Vec<_> = witness
                .ir
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with(';'))
                .collect();
            left.vertical(|ui| widgets::code(ui, Language::Ir, &code.join("\n")));
            let rows =
                || witness.hunks.iter().flat_map(|hunk| &hunk.rows).filter(|row| row.changed);
            let removed = rows().filter_map(|row| Some(('-', row.old.as_ref()?, theme.error)));
            for (sign, line, colour) in removed
                .chain(rows().filter_map(|row| Some(('+', row.new.as_ref()?, theme.success))))
            {
                right.label(
                    RichText::new(format!("{sign} {}", widgets::without_tabs(line.text.trim())))
                        .monospace()
                        .color(colour),
                );
            }
        });
    });
}

fn change(ui: &mut Ui, change: &Change) {
    let theme = theme::of(ui);
    let (sign, colour) = look(theme, change.impact);
    ui.add_space(4.0);
    let mut title = widgets::prose_job(
        &format!("{sign} {} {}  ", change.subject.name(), change.kind.name()),
        theme::BODY_SIZE,
        colour,
    );
    widgets::append_prose(
        &mut title,
        &format!("`{}`", change.name),
        theme::BODY_SIZE,
        theme.strong_text,
    );
    ui.add(egui::Label::new(title).wrap());
    ui.horizontal_top(|ui| {
        ui.add_space(16.0);
        ui.vertical(|ui| {
            change.details.iter().for_each(|detail| {
                _ = widgets::prose(ui, &format!("{}: {}", detail.aspect.name(), detail.text))
            });
            let [old, new] =
                [&change.old, &change.new].map(|place| place.as_ref().map(|place| &place.text));
            let sides = [("old", &change.old), ("new", &change.new)];
            for &(side, place) in &sides[usize::from(old == new)..] {
                if let Some(place) = place.as_ref().filter(|place| !place.text.is_empty()) {
                    ui.horizontal_top(|ui| {
                        ui.label(RichText::new(side).monospace().weak())
                            .on_hover_text(place.location.to_string());
                        widgets::code(ui, Language::TableGen, &place.text);
                    });
                }
            }
        });
    });
}
