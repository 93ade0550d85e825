//! What the statement under the cursor expands to, where its names are defined, and its switch.

use egui::{RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::view::{Catalog, Definition};
use isel_engine::source::Span;

use super::trial::Trial;
use super::{file_at, set_text};
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::theme;
use crate::gui::widgets::{self, Rows};

/// Before a `def` or `defm`, this keeps its patterns from matching. Its instructions stay defined,
/// as other patterns and Rust rules may need them.
const OFF: &str = "let Predicates = [Predicate<\"false /* switched off */\">] in ";

pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    catalog: &Catalog,
    original: &PatternSet,
    (path, line): (&str, usize),
    trial: &mut Trial,
) {
    let Some((file, _)) = file_at(catalog.set(), path) else { return };
    ui.shrink_clip_rect(ui.available_rect_before_wrap());
    let (theme, made) = (theme::of(ui), catalog.made_at(file, line));
    let is_editable = super::is_editable(session, original, path);
    let statements = || {
        made.iter()
            .filter(|definition| definition.pattern.is_some())
            .map(|definition| definition.statement)
    };
    widgets::toolbar(ui, |ui| {
        ui.label(widgets::bold(format!(
            "Line {line} makes {}",
            widgets::counted(made.len(), "definition")
        )));
        let only =
            statements().next().filter(|&first| statements().all(|statement| statement == first));
        if let Some(statement) = only.filter(|_| is_editable) {
            widgets::right_aligned(ui, |ui| switch(ui, session, catalog, original, statement));
        }
    });
    let references = catalog.references(file, line);
    if !references.is_empty() {
        egui::Frame::new().inner_margin(egui::Margin::symmetric(10, 4)).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new("Go to").small().weak());
                for (name, location) in references {
                    if ui
                        .link(RichText::new(name).monospace())
                        .on_hover_text(location.to_string())
                        .clicked()
                    {
                        session.send(Command::ShowDefinition(location));
                    }
                }
            });
        });
    }
    let room = ui.available_height().max(0.0);
    egui::ScrollArea::vertical()
        .id_salt("trial")
        .min_scrolled_height(room)
        .max_height(room)
        .show(ui, |ui| trial.show(ui, session, catalog, &made));
    if made.is_empty() {
        return widgets::placeholder(
            ui,
            "Put the cursor on a def, a defm or the head of a multiclass to see what it expands to.",
        );
    }
    Rows {
        count: made.len(),
        columns: &[("Name", 1.0), ("Matches or prints", 1.8)],
        ..Rows::default()
    }
    .show(ui, |row| {
        let definition = made[row.index];
        let response = row.interact(
            &format!("Makes {} {}", definition.kind, definition.name),
            Emphasis::None,
            None,
        );
        row.cell(
            0,
            widgets::code_job(
                &definition.name,
                if definition.pattern.is_some() { theme.operation } else { theme.symbol },
            ),
        );
        row.cell(1, highlight::job(theme, Language::TableGen, &definition.detail));
        if response.on_hover_ui_at_pointer(|ui| describe(ui, catalog, definition)).clicked() {
            session.send(Command::ShowDefinition(definition.location.clone()));
        }
    });
}

pub fn describe(ui: &mut Ui, catalog: &Catalog, definition: &Definition) {
    widgets::prose(
        ui,
        &format!("The {} `{}`, made at {}", definition.kind, definition.name, definition.location),
    );
    widgets::code(ui, Language::TableGen, &definition.detail);
    if let Some(pattern) = catalog.summary(definition) {
        widgets::code(ui, Language::TableGen, &format!("→ {}", pattern.result));
        ui.weak(format!("Complexity {}", pattern.complexity));
        pattern
            .predicates
            .iter()
            .for_each(|condition| _ = widgets::prose(ui, &format!("Requires `{condition}`")));
    }
}

fn switch(
    ui: &mut Ui,
    session: &mut Session,
    catalog: &Catalog,
    original: &PatternSet,
    statement: Span,
) {
    let loaded = catalog.set().source_map().file(statement.file);
    let Some((_, file)) = file_at(original, loaded.path()) else { return };
    let (before, rest) = loaded.text().split_at(statement.range().start);
    let mut is_on = !before.ends_with(OFF);
    // The span is of no use while the text has moved on from what was loaded.
    let is_loaded =
        session.exploration.edits.get(file.path()).map_or(&**file.text(), String::as_str)
            == &**loaded.text();
    let count = catalog
        .definitions
        .iter()
        .filter(|it| it.pattern.is_some() && it.statement == statement)
        .count();
    let place = widgets::short_location(&catalog.set().source_map().location(statement));
    let response = ui.add_enabled(is_loaded, egui::Checkbox::new(&mut is_on, "Switched on"));
    if response
        .on_hover_text(format!(
            "The statement at {place}, which makes {}",
            widgets::counted(count, "pattern")
        ))
        .changed()
    {
        set_text(
            session,
            file,
            [before.trim_end_matches(OFF), if is_on { "" } else { OFF }, rest].concat(),
        );
    }
}
