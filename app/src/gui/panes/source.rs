//! The user's CUDA, HIP or OpenCL, or the file that the IR's debug information names.

use std::collections::{BTreeMap, HashMap};

use egui::{Id, Label, RichText, Ui};
use isel_engine::report::view::{FunctionView, Item, MachineBlockId, SourcePlace};
use isel_engine::source::{Diagnostic, SourceMap, Span};

use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::{Follower, Move, NamedSource, Session};
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Editor, LineStyle};

/// How many kinds of instruction are named beside a line.
const MAX_MNEMONICS: usize = 4;

pub struct SourcePane {
    editor: Editor,
    follower: Follower,
    shows_command: bool,
    /// By line, what it became; and the session's generation when that was worked out.
    results: (HashMap<usize, String>, u64),
}

impl SourcePane {
    pub fn new(session: Id) -> Self {
        let mut editor = Editor::new(session.with("source"), "Source editor", Language::Source);
        editor.has_faint_remarks = true;
        Self {
            editor,
            follower: Follower::default(),
            shows_command: false,
            results: Default::default(),
        }
    }

    fn clang_bar(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(source) = &mut session.exploration.source else { return };
        widgets::toolbar(ui, |ui| {
            ui.toggle_value(&mut self.shows_command, "Command")
                .on_hover_text("Show how clang is run");
            widgets::field(ui, &mut source.flags, "Flags for clang", f32::INFINITY)
                .on_hover_text("Such as -ffast-math, -O1 or -DTILE=32");
        });
        if !self.shows_command {
            return;
        }
        let command =
            session.translation.as_ref().map(|it| &*it.command).filter(|it| !it.is_empty());
        egui::Frame::new().inner_margin(6).show(ui, |ui| {
            let text = RichText::new(command.unwrap_or("clang has not run in this tab."));
            ui.add(Label::new(text.font(egui::FontId::monospace(10.5))).wrap()).on_hover_text(
                "HEADERS is a temporary folder with this program's own built-ins, which stand in \
                 for the CUDA, HIP and OpenCL toolkits.",
            );
        });
    }

    /// The line to scroll to.
    fn follow(&mut self, session: &Session) -> Option<usize> {
        let view = session.view.as_deref()?;
        let line = match self.follower.poll(session)? {
            Move::Selection(links) => {
                let own = links.line.and_then(|line| view.debug_info().source_line(line));
                own.filter(|line| links.source_lines.contains(line))
                    .or(links.source_lines.last().copied())
            }
            Move::Block(block) if block == view.blocks[0].id => {
                view.debug_info().origin(&view.name).map(|origin| origin.line)
            }
            Move::Block(block) => busiest_line(view, block),
        };
        let is_own = matches!(session.focus.selected(), Some(Item::Source(_)));
        line.filter(|_| !(is_own && self.editor.has_keyboard()))
    }
}

fn busiest_line(view: &FunctionView, block: MachineBlockId) -> Option<usize> {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    let lines = view.output[view.cost_of(block)?.lines.clone()].iter();
    lines.filter_map(|it| it.source_line).for_each(|line| *counts.entry(line).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(line, _)| line)
}

/// By line, its instructions, as `4× fma.rn.f32, ld.global.b32`. The last to be computed is the
/// statement's result, and comes first.
fn results(view: &FunctionView) -> HashMap<usize, String> {
    let selected = view.output.iter().filter(|line| line.matched.is_some());
    let mut selected: Vec<_> =
        selected.filter_map(|it| Some((it, it.source_line?, it.mnemonic()?))).collect();
    selected.sort_by_key(|(line, ..)| std::cmp::Reverse(line.ir_line));
    let mut counts: HashMap<usize, Vec<(&str, usize)>> = HashMap::new();
    for (_, number, mnemonic) in selected {
        let own = counts.entry(number).or_default();
        match own.iter_mut().find(|(known, _)| *known == mnemonic) {
            Some((_, count)) => *count += 1,
            None => own.push((mnemonic, 1)),
        }
    }
    let describe = |counts: Vec<(&str, usize)>| {
        let words = counts.iter().take(MAX_MNEMONICS).map(|&(mnemonic, count)| match count {
            1 => mnemonic.to_owned(),
            _ => format!("{count}× {mnemonic}"),
        });
        let more = (counts.len() > MAX_MNEMONICS).then(|| "…".to_owned());
        words.chain(more).collect::<Vec<_>>().join(", ")
    };
    counts.into_iter().map(|(line, counts)| (line, describe(counts))).collect()
}

/// What clang has said, and what could not be selected, with their spans in the source.
fn diagnostics(session: &Session, sources: &SourceMap) -> Vec<Diagnostic> {
    let mut all =
        session.translation.iter().flat_map(|it| it.diagnostics.clone()).collect::<Vec<_>>();
    let (Some(document), Some((id, file))) = (&session.document, sources.files().next()) else {
        return all;
    };
    for diagnostic in session.diagnostics().into_iter().filter(|_| !session.has_source_errors()) {
        let ir_line = diagnostic.span.map(|span| document.source_map().location(span).line);
        let line = ir_line.and_then(|line| document.debug_info().source_line(line));
        let line = line.filter(|&line| line <= file.text().lines().count());
        let span = line.map(|line| Span::new(id, file.line_range(line)));
        all.push(Diagnostic::new(diagnostic.severity, span, &diagnostic.message));
    }
    all
}

fn say_why_there_is_none(ui: &mut Ui, session: &mut Session) {
    match &session.named_source {
        Some(NamedSource { path, text: None }) => {
            let words = format!("The IR was made from `{}`.", path.display());
            widgets::page(ui, |ui| {
                widgets::prose(ui, &words);
                if ui.button("Read this file").clicked() {
                    session.may_read_named_source = true;
                    session.find_named_source();
                }
            });
        }
        Some(NamedSource { path, text: Some(Err(cause)) }) => {
            let words = format!("The IR was made from {}, but {cause}.", path.display());
            widgets::placeholder(ui, &words);
        }
        _ => widgets::placeholder(ui, "Open a .cu, .hip or .cl file, or IR that was made with -g."),
    }
}

impl View for SourcePane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(mut text) = session.source_text().map(str::to_owned) else {
            return say_why_there_is_none(ui, session);
        };
        self.clang_bar(ui, session);
        if let Some(NamedSource { path, .. }) = &session.named_source {
            let words = RichText::new(format!("Read-only: {}", path.display())).small().weak();
            widgets::toolbar(ui, |ui| _ = ui.add(Label::new(words).truncate()));
        }
        let sources =
            session.translation.as_ref().map(|it| it.sources.clone()).unwrap_or_else(|| {
                let mut sources = SourceMap::default();
                sources.add(&session.exploration.name, &text);
                sources
            });
        let diagnostics = diagnostics(session, &sources);
        let load_errors = session.load_error.iter().map(ToString::to_string);
        let failures: Vec<String> = session.crash.iter().cloned().chain(load_errors).collect();
        let clicked = widgets::problems(ui, &failures, &diagnostics, Some(&sources));
        self.follow(session).or(clicked).into_iter().for_each(|line| self.editor.reveal(line));
        if self.results.1 != session.generation {
            self.results =
                (session.view.as_deref().map(results).unwrap_or_default(), session.generation);
        }

        // Until clang has seen the new text, what is known of its lines is about other lines.
        let is_seen = sources.files().any(|(_, file)| **file.text() == text);
        let located: Vec<_> = diagnostics.iter().filter(|_| is_seen).collect();
        let is_compiled = is_seen && !session.has_source_errors();
        let (theme, focus, results) = (theme::of(ui), &session.focus, &self.results.0);
        let style = |line: usize| {
            let result = results.get(&line).filter(|_| is_compiled);
            LineStyle {
                fill: focus.emphasis(|links| links.source_lines.contains(&line)).fill(theme),
                stripe: result.map(|_| theme.mark(Some(line))),
                remark: result.cloned(),
            }
        };
        self.editor.is_read_only = session.exploration.source.is_none();
        let edited = match &mut session.exploration.source {
            Some(source) => {
                let edited = self.editor.show(ui, &mut source.text, &located, &style);
                text.clone_from(&source.text);
                edited
            }
            None => self.editor.show(ui, &mut text, &located, &style),
        };
        if let Some(line) = edited.hovered_line {
            session.focus.hover(Item::Source(SourcePlace::new(line, 0)));
        }
        if let Some(line) = edited.entered_line {
            let words = text.lines().nth(line - 1).unwrap_or_default();
            session.select_source(SourcePlace::new(line, token_start(words, edited.column) + 1));
        }
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.editor.receive(command);
    }
}

/// Debug information points at the first byte of a name or an operator.
fn token_start(line: &str, cursor: usize) -> usize {
    let before = line.get(..cursor).unwrap_or(line);
    let in_name = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    let in_operator = before.trim_end_matches(|c| "+-*/%<>=&|^!".contains(c));
    in_name.len().min(in_operator.len())
}
