//! The IR editor, with the list of what is wrong below it.

mod folded;

use std::collections::HashMap;

use egui::{Id, Label, RichText, Ui};
use isel_engine::report::view::{FunctionView, Item};
use isel_engine::source::Diagnostic;

use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::{Follower, Move, Session};
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Editor, LineStyle};
use folded::Folded;

pub struct IrPane {
    editor: Editor,
    folded: Folded,
    /// Whether the editor shows although there is debug information to fold away.
    is_editing: bool,
    follower: Follower,
}

impl IrPane {
    pub fn new(session: Id) -> Self {
        let mut editor = Editor::new(session.with("ir"), "IR editor", Language::Ir);
        editor.hint = "Paste LLVM IR here, drop a file on the window,\nor choose one from the Samples menu.\nFile > New source starts from CUDA, HIP or OpenCL.";
        Self { editor, folded: Folded::default(), is_editing: false, follower: Follower::default() }
    }

    /// The line to scroll to.
    fn follow(&mut self, session: &Session) -> Option<usize> {
        let view = session.view.as_deref()?;
        let line = match self.follower.poll(session)? {
            Move::Selection(_) => session.focus.line(),
            Move::Block(block) if block == view.blocks[0].id => Some(*view.lines.start()),
            Move::Block(block) => {
                let own = view.matches.iter().filter(|matched| matched.root.block == block);
                own.filter_map(|matched| matched.ir_line).min()
            }
        };
        // While the user types, each compilation selects the line anew, and must not move the text.
        let is_on_a_line = matches!(session.focus.selected(), Some(Item::Line(_)));
        line.filter(|_| !(is_on_a_line && self.editor.has_keyboard()))
    }

    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        let (text, hint) = match self.is_editing {
            true => ("Fold", "Hide the debug records and the metadata"),
            false => ("Edit", "Show all of the IR, to edit it"),
        };
        if ui.button(text).accessible_name(format!("{text} the IR")).on_hover_text(hint).clicked() {
            self.is_editing ^= true;
            self.follower = Follower::default();
        }
        let original = session.unedited_ir().map(str::to_owned);
        if let Some(original) = &original
            && ui.button("Revert").on_hover_text("Go back to the IR that clang gave").clicked()
        {
            session.replace_ir(original);
        }
        let words = match (original, self.is_editing) {
            (Some(_), _) => {
                RichText::new("You have edited this IR. A change of source or target replaces it.")
                    .color(theme::of(ui).warning)
            }
            (None, false) => RichText::new("Debug records and metadata are hidden.").weak(),
            (None, true) => return,
        };
        ui.add(Label::new(words.small()).truncate());
    }

    fn edit(&mut self, ui: &mut Ui, session: &mut Session, diagnostics: &[Diagnostic]) {
        let theme = theme::of(ui);
        let view = session.view.as_deref().filter(|_| !session.is_stale);
        let colours = view.map(colour_lines).unwrap_or_default();
        let (focus, notes) = (&session.focus, &session.exploration.notes);
        let style = |line: usize| LineStyle {
            fill: focus.emphasis(|links| links.lines.contains(&line)).fill(theme),
            stripe: colours.get(&line).map(|&colour| theme.mark(colour)),
            remark: notes.iter().find(|it| it.line == line).map(|it| it.text.replace('\n', " ")),
        };
        let before = (!notes.is_empty()).then(|| session.exploration.ir.clone());
        // Until the new text is parsed, old spans would point at the wrong words.
        let is_parsed =
            session.document.as_ref().is_some_and(|it| it.text() == session.exploration.ir);
        let located: Vec<_> = diagnostics.iter().filter(|_| is_parsed).collect();
        let edited = self.editor.show(ui, &mut session.exploration.ir, &located, &style);
        if edited.changed {
            (self.is_editing, session.replaced_ir) = (true, None);
            before.into_iter().for_each(|before| session.move_notes(&before));
        }
        if let Some(line) = edited.hovered_line {
            session.focus.hover(Item::Line(line));
        }
        if let Some(line) = edited.entered_line {
            session.select_line(line);
        }
    }
}

/// For each line that reaches the output, the line whose colour it has. One that was folded into
/// another's instruction takes that one's colour.
fn colour_lines(view: &FunctionView) -> HashMap<usize, Option<usize>> {
    let all = view.output.iter().flat_map(|it| it.ir_lines.iter().map(|&line| (line, it.ir_line)));
    let own = view.output.iter().filter_map(|it| Some((it.ir_line?, it.ir_line)));
    all.chain(own).map(|(line, owner)| (line, view.colour_line(owner))).collect()
}

impl View for IrPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let document = session.document.clone();
        let has_debug_info = document.as_ref().is_some_and(|it| !it.debug_info().is_empty());
        if has_debug_info || session.exploration.source.is_some() {
            widgets::toolbar(ui, |ui| self.toolbar(ui, session));
        }
        let diagnostics: Vec<Diagnostic> = session.diagnostics().into_iter().cloned().collect();
        let load_errors = session.load_error.iter().map(ToString::to_string);
        let failures: Vec<String> = session.crash.iter().cloned().chain(load_errors).collect();
        let sources = document.as_ref().map(|document| document.source_map());
        let clicked = widgets::problems(ui, &failures, &diagnostics, sources);
        clicked.into_iter().for_each(|line| session.select_line(line));
        let reveal = self.follow(session).or(clicked);
        match document.filter(|_| has_debug_info && !self.is_editing) {
            Some(document) => {
                if let Some(line) = self.folded.show(ui, session, &document, reveal) {
                    self.is_editing = true;
                    self.editor.reveal(line);
                }
            }
            None => {
                reveal.into_iter().for_each(|line| self.editor.reveal(line));
                self.edit(ui, session, &diagnostics);
            }
        }
    }

    fn receive(&mut self, command: &Command, session: &mut Session) {
        let has_debug_info =
            session.document.as_ref().is_some_and(|it| !it.debug_info().is_empty());
        match has_debug_info && !self.is_editing {
            true => self.folded.find.receive(command),
            false => self.editor.receive(command),
        }
    }
}
