//! A built-in rule wherever it is named: its formula, its counterpart in LLVM, its source, and the
//! switch that turns it off.

use egui::{Id, RichText, Ui};
use isel_engine::report::{CodePlace, RuleSummary};

use super::{Rows, code, listing_width, prose};
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::theme;

/// The source on show, and whether it has been scrolled to its line.
type Shown = (CodePlace, bool);

fn shown_id() -> Id {
    Id::unique("rule source")
}

/// A small link that opens the engine's code at `place`.
pub fn source_link(ui: &mut Ui, text: &str, place: CodePlace) {
    if ui.link(RichText::new(text).small()).on_hover_text(place.to_string()).clicked() {
        show_source(ui, place);
    }
}

pub fn show_source(ui: &Ui, place: CodePlace) {
    ui.data_mut(|data| data.insert_temp::<Shown>(shown_id(), (place, false)));
}

/// The window that [`source_link`] opens, if it is open.
pub fn source_window(ui: &mut Ui) {
    let Some((place, has_scrolled)) = ui.data(|data| data.get_temp::<Shown>(shown_id())) else {
        return;
    };
    let (text, mut is_open) = (place.text().unwrap_or_default(), true);
    let lines: Vec<&str> = text.lines().collect();
    let size = (ui.ctx().content_rect().size() * 0.7).min(egui::vec2(820.0, 560.0));
    let window = egui::Window::new(place.path()).id(shown_id()).collapsible(false);
    let corner = ui.ctx().content_rect().center() - size / 2.0;
    window.default_size(size).default_pos(corner).open(&mut is_open).show(ui.ctx(), |ui| {
        let theme = theme::of(ui);
        let rows = Rows {
            count: lines.len(),
            least_width: listing_width(text.lines()) + 40.0,
            // A frame that only measures the window does not scroll.
            reveal: (!has_scrolled).then(|| place.line() - 1),
            ..Rows::default()
        };
        rows.show(ui, |row| {
            let (number, line) = (row.index + 1, lines[row.index]);
            let emphasis = if number == place.line() { Emphasis::Selected } else { Emphasis::None };
            row.interact(&format!("{number} {}", line.trim()), emphasis, None);
            row.line(
                highlight::job(theme, Language::Source, &format!("{number:>4}  {line}")),
                None,
            );
        });
        let shown = (place, !ui.is_sizing_pass());
        ui.data_mut(|data| data.insert_temp::<Shown>(shown_id(), shown));
    });
    if !is_open {
        ui.data_mut(|data| data.remove::<Shown>(shown_id()));
    }
}

/// A check box for an optional rule. Nothing for one that correct code needs.
pub fn switch(ui: &mut Ui, session: &mut Session, rule: &RuleSummary) {
    if !rule.is_optional {
        return;
    }
    let disabled = &mut session.exploration.disabled;
    let mut is_on = !disabled.iter().any(|name| name == rule.name);
    let check = ui.checkbox(&mut is_on, RichText::new("On").small());
    let check = check.accessible_name(format!("Use {}", rule.name));
    if check.on_hover_text("Switch it off to see what the output owes to it.").changed() {
        disabled.retain(|name| name != rule.name);
        disabled.extend((!is_on).then(|| rule.name.to_owned()));
    }
}

/// Its name, with the link to its source and its switch.
pub fn heading(ui: &mut Ui, session: &mut Session, title: &str, rule: &RuleSummary) {
    ui.horizontal_wrapped(|ui| {
        prose(ui, title);
        source_link(ui, "Source", rule.source);
        switch(ui, session, rule);
    });
}

pub fn formula(ui: &mut Ui, rule: &RuleSummary) {
    for case in rule.formula.split("; ") {
        code(ui, Language::Machine, &case.replace("->", "→"));
    }
    let counterpart = match rule.llvm {
        "none" => "LLVM has nothing like it.".to_owned(),
        llvm => format!("In LLVM: {llvm}"),
    };
    ui.add(egui::Label::new(RichText::new(counterpart).small().weak()).wrap());
}
