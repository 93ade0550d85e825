//! The IR editor, with the list of what is wrong below it.

use std::collections::HashMap;

use egui::{Frame, Id, Label, Margin, Panel, ScrollArea, Sense, Ui};
use isel_engine::report::view::Item;
use isel_engine::source::{Diagnostic, Severity};

use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Editor, LineStyle};

const MAX_LISTED_PROBLEMS: usize = 50;

pub struct IrPane {
    editor: Editor,
    seen: u64,
    /// The function that was last scrolled to.
    function: Option<String>,
}

impl IrPane {
    pub fn new(session: Id) -> Self {
        let mut editor = Editor::new(session.with("ir"), "IR editor", Language::Ir);
        editor.hint = "Paste LLVM IR here, drop a .ll file on the window,\nor choose one from the Samples menu.";
        Self { editor, seen: 0, function: None }
    }

    fn problems(&mut self, ui: &mut Ui, session: &mut Session, diagnostics: &[Diagnostic]) {
        let theme = theme::of(ui);
        for message in
            session.crash.iter().cloned().chain(session.load_error.iter().map(ToString::to_string))
        {
            widgets::error_card(ui, &message);
        }
        for diagnostic in diagnostics.iter().take(MAX_LISTED_PROBLEMS) {
            let sources = session.document.as_ref().map(|document| document.source_map());
            let line =
                diagnostic.span.zip(sources).map(|(span, sources)| sources.location(span).line);
            let (sign, colour) = if diagnostic.severity == Severity::Error {
                ("✗", theme.error)
            } else {
                ("⚠", theme.warning)
            };
            let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
            let mut job = widgets::prose_job(
                &format!("{sign} {place}{}", diagnostic.message),
                theme::SMALL_SIZE + 0.5,
                colour,
            );
            for note in &diagnostic.notes {
                widgets::append_prose(
                    &mut job,
                    &format!("\n{}", note.message),
                    theme::SMALL_SIZE,
                    theme.weak_text,
                );
            }
            let response = ui.add(Label::new(job).wrap().selectable(false).sense(Sense::click()));
            if let Some(line) =
                line.filter(|_| response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked())
            {
                self.editor.reveal(line);
                session.select_line(line);
            }
        }
    }

    fn follow(&mut self, session: &Session) {
        let is_on_a_line = matches!(session.focus.selected(), Some(Item::Line(_)));
        let view = session.view.as_deref();
        if let Some(view) = view
            .filter(|view| self.function.replace(view.name.clone()).as_ref() != Some(&view.name))
            && !session.focus.line().is_some_and(|line| view.lines.contains(&line))
        {
            self.editor.reveal(*view.lines.start());
        }
        // While the user types, each compilation selects the line anew, and must not move the text.
        if let Some(&line) = session.focus.news(&mut self.seen).and_then(|links| links.lines.last())
            && !(is_on_a_line && self.editor.has_keyboard())
        {
            self.editor.reveal(line);
        }
    }
}

impl View for IrPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let diagnostics: Vec<Diagnostic> = session.diagnostics().into_iter().cloned().collect();
        if !diagnostics.is_empty() || session.crash.is_some() || session.load_error.is_some() {
            let height = ui.available_height() * 0.35;
            let frame =
                Frame::new().fill(theme::of(ui).raised).inner_margin(Margin::symmetric(8, 5));
            Panel::bottom("problems").frame(frame).show(ui, |ui| {
                let list = ScrollArea::vertical()
                    .auto_shrink([false, true])
                    .min_scrolled_height(height)
                    .max_height(height);
                list.show(ui, |ui| self.problems(ui, session, &diagnostics));
            });
        }
        self.follow(session);
        let theme = theme::of(ui);
        let view = session.view.as_deref().filter(|_| !session.is_stale);
        let output = view.iter().flat_map(|view| &view.output).filter_map(|line| line.ir_line);
        // A line whose node was folded into another's instruction takes that one's colour.
        let folded = view.iter().flat_map(|view| &view.matches).flat_map(|matched| {
            matched.folded_lines.iter().filter_map(|&line| Some((line, matched.ir_line?)))
        });
        let colours: HashMap<usize, usize> =
            folded.chain(output.map(|line| (line, line))).collect();
        let (focus, notes) = (&session.focus, &session.exploration.notes);
        let style = |line: usize| LineStyle {
            fill: focus.emphasis(|links| links.lines.contains(&line)).fill(theme),
            stripe: colours.get(&line).map(|&owner| theme.mark(Some(owner))),
            remark: notes
                .iter()
                .find(|note| note.line == line)
                .map(|note| note.text.replace('\n', " ")),
        };
        let before = (!notes.is_empty()).then(|| session.exploration.ir.clone());
        // Until the new text is parsed, old spans would point at the wrong words.
        let is_parsed = session
            .document
            .as_ref()
            .is_some_and(|document| document.text() == session.exploration.ir);
        let located: Vec<_> = diagnostics.iter().filter(|_| is_parsed).collect();
        let edited = self.editor.show(ui, &mut session.exploration.ir, &located, &style);
        if let Some(before) = before.filter(|_| edited.changed) {
            session.move_notes(&before);
        }
        if let Some(line) = edited.hovered_line {
            session.focus.hover(Item::Line(line));
        }
        if let Some(line) = edited.entered_line {
            session.select_line(line);
        }
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.editor.receive(command);
    }
}
