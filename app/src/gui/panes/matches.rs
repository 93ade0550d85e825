//! One row for each root that selection decided on.

use egui::Ui;
use isel_engine::report::view::{FunctionView, Item, Maker, Match};

use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Follower, Move, Session};
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar, Rows};

#[derive(Default)]
pub struct MatchesPane {
    follower: Follower,
    find: FindBar,
}

impl View for MatchesPane {
    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
    }

    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone().filter(|view| !view.matches.is_empty()) else {
            return widgets::placeholder(
                ui,
                "Each node is listed here with the pattern that turned it into instructions.",
            );
        };
        let theme = theme::of(ui);
        let (reveal, start_at) = match self.follower.poll(session) {
            Some(Move::Selection(links)) => {
                let of_subject = |&&index: &&usize| Some(view.matches[index].root) == links.subject;
                (links.matches.iter().find(of_subject).or(links.matches.last()).copied(), None)
            }
            Some(Move::Block(id)) => (None, view.matches.iter().position(|it| it.root.block == id)),
            None => (None, None),
        };
        let text = |index: usize| {
            let matched = &view.matches[index];
            format!("{} {} {}", matched.title, matched.maker.name(), matched.label())
        };
        let all = [("Node", 1.0), ("Pattern", 1.7), ("Instruction", 1.25), ("Defined at", 1.15)];
        let columns = &all[..if ui.available_width() < 520.0 { 3 } else { 4 }];
        Rows { count: view.matches.len(), columns, reveal, start_at, ..Rows::default() }
            .searched(ui, &mut self.find, text)
            .show(ui, |row| {
                let (index, matched) = (row.index, &view.matches[row.index]);
                let emphasis = session.focus.emphasis(|links| links.matches.contains(&index));
                let response = row.interact(
                    &format!("{} becomes {}", matched.title, matched.label()),
                    emphasis,
                    Some(theme.mark(view.colour_line(matched.ir_line))),
                );
                session.focus.attach(&response, Item::Node(matched.root));
                row.cell(0, widgets::code_job(&matched.title, theme.text));
                row.cell(2, widgets::code_job(&matched.instructions(), theme.operation));
                match matched.maker.pattern() {
                    Some(pattern) => {
                        row.cell(1, highlight::job(theme, Language::TableGen, &pattern.source));
                        if columns.len() > 3 {
                            row.cell(
                                3,
                                widgets::prose_job(
                                    &widgets::short_location(&pattern.location),
                                    theme::SMALL_SIZE,
                                    theme.weak_text,
                                ),
                            );
                        }
                        if response.double_clicked() {
                            session.send(Command::ShowDefinition(pattern.location.clone()));
                        }
                    }
                    None => row.cell(
                        1,
                        widgets::prose_job(
                            &format!("Built-in rule `{}`", matched.maker.name()),
                            theme::SMALL_SIZE + 0.5,
                            theme.weak_text,
                        ),
                    ),
                }
                response.on_hover_ui_at_pointer(|ui| explain(ui, &view, matched));
            });
    }
}

/// The pattern as it is written, or the rule's reason.
pub fn explain(ui: &mut Ui, view: &FunctionView, matched: &Match) {
    match &matched.maker {
        Maker::Pattern(pattern) => {
            ui.label(egui::RichText::new(pattern.location.to_string()).small().weak());
            widgets::definition(
                ui,
                view.compilation.job().pattern_set().source_map().text(pattern.span),
            );
        }
        Maker::Rule { name, why } => {
            _ = widgets::prose(ui, &format!("The built-in rule `{name}`: {why}"))
        }
        _ => {}
    }
}
