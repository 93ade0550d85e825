//! The winning pattern in full, and the others with the first check that each failed.

use egui::{Label, RichText, Sense, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::view::{Item, MachineBlockId, NodeRef};
use isel_engine::report::{Candidate, PatternSummary, Verdict, Why};

use super::heading;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::widgets;

/// Loads and stores have hundreds of candidates. Beyond these, a list is folded away.
const FIRST_FEW: usize = 12;

fn won(why: &Why) -> Option<&Candidate> {
    why.candidates.iter().find(|candidate| candidate.verdict == Verdict::Won)
}

pub fn show_winner(ui: &mut Ui, session: &mut Session, why: &Why) {
    won(why).into_iter().for_each(|won| winner(ui, session, won));
}

pub fn show_others(ui: &mut Ui, session: &mut Session, set: &PatternSet, why: &Why) {
    let numbered = || (1..).zip(&why.candidates);
    let (other_types, tried): (Vec<_>, Vec<_>) =
        numbered().partition(|(_, candidate)| matches!(candidate.verdict, Verdict::OtherType(_)));
    if tried.iter().any(|(_, candidate)| candidate.verdict != Verdict::Won) {
        heading(ui, "Candidates, in the order tried");
    }
    let mut list = |ui: &mut Ui, candidates: &[(usize, &Candidate)]| {
        candidates.iter().for_each(|&(number, candidate)| {
            line(ui, session, set, why.block, Some(number), candidate)
        });
    };
    let (first, rest) = tried.split_at(tried.len().min(FIRST_FEW));
    if tried.iter().any(|(_, candidate)| candidate.verdict != Verdict::Won) {
        list(ui, first);
    }
    for (candidates, what) in [(rest, "more"), (&other_types[..], "for other types")] {
        if !candidates.is_empty() {
            let title = RichText::new(format!("{} {what}", candidates.len())).small().weak();
            egui::CollapsingHeader::new(title)
                .id_salt(what)
                .show_unindented(ui, |ui| list(ui, candidates));
        }
    }
    won(why).into_iter().for_each(|won| source(ui, session, set, &won.pattern));
}

fn winner(ui: &mut Ui, session: &mut Session, candidate: &Candidate) {
    let (theme, pattern) = (theme::of(ui), &candidate.pattern);
    widgets::card(ui, theme.success, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            ui.label(widgets::bold(format!("✓ {}", pattern.name)).color(theme.success));
            if pattern.is_variant {
                ui.label(RichText::new("with its operands reordered").small().weak());
            }
            widgets::right_aligned(ui, |ui| {
                widgets::definition_link(ui, session, &pattern.location)
            });
        });
        let bindings: Vec<_> =
            candidate.bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        for (title, text) in [
            ("Matches", &pattern.source),
            ("Emits", &pattern.result),
            ("Binds", &bindings.join(", ")),
            ("Requires", &pattern.predicates.join(" && ")),
        ] {
            if !text.is_empty() {
                fact(ui, title, |ui| _ = widgets::code(ui, Language::TableGen, text));
            }
        }
        fact(ui, "Complexity", |ui| _ = ui.label(RichText::new(&pattern.complexity).size(12.0)));
    });
}

/// The definition, and each statement that instantiated it.
fn source(ui: &mut Ui, session: &mut Session, set: &PatternSet, pattern: &PatternSummary) {
    heading(ui, "How the winner is written");
    widgets::card(ui, theme::of(ui).node_border, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        widgets::definition(ui, set.source_map().text(pattern.span));
        for (_, location, text) in &pattern.instantiations {
            fact(ui, "Through", |ui| {
                ui.horizontal_wrapped(|ui| {
                    widgets::code(ui, Language::TableGen, text);
                    widgets::definition_link(ui, session, location);
                });
            });
        }
    });
}

fn fact(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(64.0);
            ui.add_space(1.0);
            ui.label(RichText::new(title).small().weak());
        });
        ui.vertical(content);
    });
}

/// Hovering shows the pattern and lights up the node at which it failed; clicking opens it.
pub fn line(
    ui: &mut Ui,
    session: &mut Session,
    set: &PatternSet,
    block: MachineBlockId,
    number: Option<usize>,
    candidate: &Candidate,
) {
    let (theme, pattern) = (theme::of(ui), &candidate.pattern);
    let (sign, colour) = match candidate.verdict {
        Verdict::Won => ("✓", theme.success),
        Verdict::Outranked => ("–", theme.weak_text),
        Verdict::Open(_) => ("?", theme.warning),
        _ => ("✗", theme.error),
    };
    let mut job = widgets::code_job(
        &number.map(|number| format!("{number:>2} ")).unwrap_or_default(),
        theme.comment,
    );

    widgets::append_prose(&mut job, &format!("`{sign} `"), 12.5, colour);
    widgets::append_prose(&mut job, &format!("`{}`  ", pattern.name), 12.5, theme.operation);
    widgets::append_prose(&mut job, candidate.verdict.text(), 12.5, theme.text);
    let response = ui.add(Label::new(job).wrap().selectable(false).sense(Sense::click()));
    if let Some(node) = candidate.blamed.filter(|_| response.hovered()) {
        session.focus.hover(Item::Node(NodeRef::new(block, node)));
    }
    if response.clicked() {
        session.send(Command::ShowDefinition(pattern.location.clone()));
    }
    response.on_hover_ui_at_pointer(|ui| {
        ui.add(Label::new(highlight::job(theme, Language::TableGen, &pattern.source)).wrap());
        ui.label(
            RichText::new(format!("Complexity {}\n{}", pattern.complexity, pattern.location))
                .small()
                .weak(),
        );
        widgets::definition(ui, set.source_map().text(pattern.span));
    });
}
