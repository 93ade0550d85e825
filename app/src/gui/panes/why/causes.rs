//! What came before selection: the rules that acted or declined, and the source of divergence.

use egui::{Label, RichText, Sense, Ui};
use isel_engine::report::view::Item;
use isel_engine::report::{Divergence, IrLine, Ruling};

use super::heading;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::widgets::{self, rule};

/// A longer path keeps its two ends, and folds the rest away.
const PATH_ENDS: usize = 3;

pub fn cause(ui: &mut Ui, session: &mut Session, ruling: &Ruling) {
    widgets::card(ui, theme::of(ui).accent, |ui| {
        rule::heading(ui, session, &format!("Made by `{}`", ruling.rule.name), &ruling.rule);
        widgets::prose(ui, ruling.rule.why);
        guards(ui, ruling);
    });
}

/// Each guard as it came out, then the formula. A guard links to its line of the source.
pub fn guards(ui: &mut Ui, ruling: &Ruling) {
    let theme = theme::of(ui);
    for guard in &ruling.guards {
        let (sign, colour) =
            if guard.is_obstacle { ("✗", theme.error) } else { ("✓", theme.success) };
        let mut job = widgets::prose_job(&format!("`{sign} `"), 12.5, colour);
        widgets::append_prose(&mut job, &guard.text, 12.5, theme.text);
        let label = ui.add(Label::new(job).wrap().selectable(false).sense(Sense::click()));
        if label.on_hover_text(format!("Show {}", guard.source)).clicked() {
            rule::show_source(ui, guard.source);
        }
    }
    rule::formula(ui, &ruling.rule);
}

pub fn near_misses(ui: &mut Ui, session: &mut Session, rulings: &[Ruling]) {
    if !rulings.is_empty() {
        heading(ui, "What did not happen");
    }
    for ruling in rulings {
        let (name, why) = (ruling.rule.name, ruling.obstacle().map_or("", |guard| &guard.text));
        ui.horizontal_wrapped(|ui| {
            widgets::prose(ui, &format!("`{name}` declined, as {why}."));
            if ui.link(RichText::new("Find a cure").small()).clicked() {
                session.send(Command::AskAbout(name.to_owned()));
            }
        });
    }
}

pub fn divergence(ui: &mut Ui, session: &mut Session, path: &[Divergence]) {
    let Some(source) = path.first() else { return };
    heading(ui, "Why it differs between lanes, and so needs a VGPR");
    let mut steps = |ui: &mut Ui, steps: &[Divergence]| {
        for step in steps {
            line_link(ui, session, &step.ir);
            if step == source || !step.why.starts_with("it is computed") {
                ui.add(
                    Label::new(RichText::new(format!("      {}", step.why)).small().weak()).wrap(),
                );
            }
        }
    };
    let (first, rest) = path.split_at(PATH_ENDS.min(path.len()));
    let (middle, last) = rest.split_at(rest.len().saturating_sub(PATH_ENDS));
    steps(ui, first);
    if !middle.is_empty() {
        let title = RichText::new(widgets::counted(middle.len(), "more step")).small().weak();
        egui::CollapsingHeader::new(title)
            .id_salt("path")
            .show_unindented(ui, |ui| steps(ui, middle));
    }
    steps(ui, last);
}

/// A line of the IR that selects itself when clicked.
pub fn line_link(ui: &mut Ui, session: &mut Session, line: &IrLine) {
    let text = format!("{:>3}  {}", line.line, line.text);
    let label = Label::new(highlight::job(theme::of(ui), Language::Ir, &text));
    let response = ui.add(label.wrap().selectable(false).sense(Sense::click()));
    let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
    session.focus.attach(&response, Item::Line(line.line));
}
