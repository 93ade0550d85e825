//! Pieces that panes and views share.

mod editor;
mod find;
mod path_prompt;
mod problems;
mod rows;
pub mod rule;
mod set_loader;

use egui::text::LayoutJob;
use egui::{
    Button, Color32, Frame, Label, Margin, Panel, Response, RichText, TextEdit, TextFormat, Ui,
};
use isel_engine::source::Location;

pub use editor::{Editor, LineStyle};
pub use find::FindBar;
pub use path_prompt::{Answer, PathPrompt};
pub use problems::problems;
pub use rows::{Row, Rows};
pub use set_loader::SetLoader;

use super::command::Command;
use super::highlight::{self, Language};
use super::session::Session;
use super::task::Outcome;
use super::theme;

/// A row of controls along the top of a pane.
#[track_caller]
pub fn toolbar(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(theme::of(ui).pane).inner_margin(Margin::symmetric(6, 4));
    // A view may have several, so each takes its identity from the place of the call.
    Panel::top(std::panic::Location::caller()).frame(frame).show(ui, |ui| ui.horizontal(content));
}

/// Lays out `content` from the right end of a row.
pub fn right_aligned(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), content);
}

/// Scrolling prose with a margin.
pub fn page(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .content_margin(Margin::symmetric(10, 8))
        .show(ui, content);
}

/// What an empty pane says.
pub fn placeholder(ui: &mut Ui, text: &str) {
    Frame::new().inner_margin(16).show(ui, |ui| {
        ui.add_space((ui.available_height() / 2.0 - 20.0).max(0.0));
        ui.vertical_centered(|ui| {
            ui.add(Label::new(RichText::new(text).weak()).wrap().selectable(false))
        })
    });
}

/// A box tinted with `colour`, as wide as the pane.
pub fn card<R>(ui: &mut Ui, colour: Color32, content: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new()
        .fill(theme::of(ui).pane.lerp_to_gamma(colour, 0.08))
        .corner_radius(5)
        .inner_margin(Margin::symmetric(8, 6));
    let card = frame.stroke((1.0, colour.gamma_multiply(0.4))).show(ui, |ui| {
        ui.take_available_width();
        content(ui)
    });
    card.inner
}

pub fn error_card(ui: &mut Ui, message: &str) {
    card(ui, theme::of(ui).error, |ui| {
        ui.add(Label::new(RichText::new(message).monospace()).wrap())
    });
}

/// The value of a task, or else a word on why there is none.
pub fn arrived<'a, T>(ui: &mut Ui, outcome: Option<&'a Outcome<T>>) -> Option<&'a T> {
    match outcome {
        Some(Ok(value)) => return Some(value),
        Some(Err(crash)) => error_card(ui, crash),
        None => _ = ui.weak("Working…"),
    }
    None
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold_font(theme::BODY_SIZE))
}

/// Highlighted code that wraps and can be copied.
pub fn code(ui: &mut Ui, language: Language, text: &str) -> Response {
    ui.add(Label::new(highlight::job(theme::of(ui), language, text)).wrap())
}

pub fn code_job(text: &str, colour: Color32) -> LayoutJob {
    LayoutJob::simple_singleline(text.to_owned(), theme::code_font(), colour)
}

/// Appends a sentence in which backticks mark code.
pub fn append_prose(job: &mut LayoutJob, text: &str, size: f32, colour: Color32) {
    for (index, piece) in text.split('`').enumerate() {
        let font = if index % 2 == 1 {
            egui::FontId::monospace(size - 0.5)
        } else {
            egui::FontId::proportional(size)
        };
        job.append(
            piece,
            0.0,
            TextFormat { valign: egui::Align::Center, ..TextFormat::simple(font, colour) },
        );
    }
}

pub fn prose_job(text: &str, size: f32, colour: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    append_prose(&mut job, text, size, colour);
    job
}

/// A wrapping sentence in which backticks mark code.
pub fn prose(ui: &mut Ui, text: &str) -> Response {
    ui.add(Label::new(prose_job(text, theme::BODY_SIZE, theme::of(ui).text)).wrap())
}

/// A one-line field whose hint is also its accessible name.
pub fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    let frame = Frame::new()
        .fill(theme::of(ui).canvas)
        .stroke((1.0, theme::of(ui).border))
        .corner_radius(4);
    let edit =
        TextEdit::singleline(text).id_salt(hint).hint_text(hint.to_owned()).desired_width(width);
    ui.add(edit.frame(frame.inner_margin(Margin::symmetric(6, 1)))).accessible_name(hint)
}

/// A button with a short text that stands for `command`.
pub fn command_button(ui: &mut Ui, text: &str, command: &Command, is_on: bool) -> bool {
    let response = ui.add(Button::new(text).selected(is_on));
    response.accessible_name(command.title()).on_hover_text(command.hint(ui.ctx())).clicked()
}

/// `arithmetic.td:12`
pub fn short_location(location: &Location) -> String {
    format!("{}:{}", location.path.rsplit('/').next().unwrap_or_default(), location.line)
}

/// A link to a place in the pattern set's files.
pub fn definition_link(ui: &mut Ui, session: &mut Session, location: &Location) {
    let command = Command::ShowDefinition(location.clone());
    if ui
        .link(RichText::new(short_location(location)).small())
        .on_hover_text(command.title())
        .clicked()
    {
        session.send(command);
    }
}

/// The start of a TableGen definition, without the indentation that its lines share.
pub fn definition(ui: &mut Ui, text: &str) {
    const MAX_LINES: usize = 10;
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared =
        text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    // The span starts after the first line's indentation; what continues it keeps two spaces.
    let cut = if text.trim_end().ends_with('}') { shared } else { shared.saturating_sub(2) };
    let lines = text.lines().take(MAX_LINES).map(|line| &line[indent(line).min(cut)..]);
    let more = text.lines().nth(MAX_LINES).map(|_| "…");
    code(ui, Language::TableGen, &lines.chain(more).collect::<Vec<_>>().join("\n"));
}

/// `1 step`, `2 steps`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A line of assembly as a narrow pane can hold it: a tab indents by two, or is one space.
pub fn without_tabs(line: &str) -> String {
    let content = line.trim_start_matches('\t');
    "  ".repeat(line.len() - content.len()) + &content.replace(" \t", " ").replace('\t', " ")
}

/// Of the longest of these lines of code.
pub fn listing_width<'a>(lines: impl Iterator<Item = &'a str>) -> f32 {
    lines.map(str::len).max().unwrap_or(0) as f32 * theme::CODE_SIZE * 0.6 + 28.0
}
