//! Every pass and phase in one list, with what each changed, and switches for the optional ones.

use std::sync::Arc;

use egui::{Frame, Panel, RichText, Ui};
use isel_engine::report::view::FunctionView;
use isel_engine::report::{Form, PipelineStep, RuleSummary, rules};
use isel_engine::source::Cancel;
use similar::{ChangeTag, TextDiff};

use super::View;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, FindBar, Rows, rule};

#[derive(Default)]
pub struct PipelineView {
    working: Task<Vec<Entry>>,
    /// `None` until the user chooses; the first step that changes something is then shown.
    chosen: Option<usize>,
    /// The step whose first change has been scrolled to.
    revealed: Option<usize>,
    find: FindBar,
}

struct Entry {
    step: PipelineStep,
    lines: Vec<(ChangeTag, String)>,
}

impl Entry {
    fn new(step: PipelineStep) -> Self {
        let before = if step.translates { &step.after } else { &step.before };
        let diff = TextDiff::from_lines(&**before, &*step.after);
        let changes = diff.iter_all_changes();
        let lines = changes.map(|it| (it.tag(), widgets::without_tabs(it.value().trim_end())));
        Entry { lines: lines.collect(), step }
    }

    /// `+3 −1`
    fn size(&self) -> String {
        let count = |tag| self.lines.iter().filter(|(own, _)| *own == tag).count();
        match (count(ChangeTag::Insert), count(ChangeTag::Delete)) {
            (0, 0) => String::new(),
            (added, removed) => format!("+{added} −{removed}"),
        }
    }
}

/// The steps and, if rules are switched off, what that does to the output.
fn entries(view: &FunctionView, cancel: &Cancel) -> Vec<Entry> {
    let mut steps = view.compilation.pipeline(view.index);
    steps.extend(view.compilation.effect_of_disabling(view.index, cancel));
    steps.into_iter().map(Entry::new).collect()
}

impl View for PipelineView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone() else {
            return widgets::placeholder(ui, "The passes appear here once a function compiles.");
        };
        let outcome = self.working.get(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |cancel: &Cancel| entries(&view, cancel)
        });
        let Some(entries) = widgets::arrived(ui, outcome).filter(|it| !it.is_empty()) else {
            return;
        };
        let first_change = entries.iter().position(|entry| entry.step.has_changed());
        let chosen = self.chosen.or(first_change).unwrap_or(0).min(entries.len() - 1);
        widgets::toolbar(ui, |ui| {
            if switched_off(ui, session, &view) {
                self.chosen = Some(usize::MAX);
            }
        });
        let is_new = self.revealed.replace(chosen) != Some(chosen);
        let frame = Frame::new().fill(theme::of(ui).pane);
        Panel::left("passes").frame(frame).default_size(370.0).show(ui, |ui| {
            self.chosen = list(ui, session, entries, chosen, is_new).or(self.chosen);
        });
        let entry = &entries[chosen];
        let most = ui.available_height() * 0.4;
        Panel::top("pass").frame(frame.inner_margin(8)).show(ui, |ui| {
            let area = egui::ScrollArea::vertical().max_height(most).auto_shrink([false, true]);
            area.min_scrolled_height(most).show(ui, |ui| describe(ui, session, &entry.step));
        });
        changes(ui, entry, is_new, &mut self.find);
        rule::source_window(ui);
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        let Some(Ok(entries)) = self.working.latest() else { return };
        let changing = || (0..entries.len()).filter(|&index| entries[index].step.has_changed());
        let now = self.revealed.unwrap_or(0);
        match command {
            Command::NextStep => self.chosen = changing().find(|&it| it > now).or(self.chosen),
            Command::PreviousStep => self.chosen = changing().rfind(|&it| it < now).or(self.chosen),
            _ => self.find.receive(command),
        }
    }
}

/// Says whether the user asks what the experiment changes.
fn switched_off(ui: &mut Ui, session: &mut Session, view: &Arc<FunctionView>) -> bool {
    let job = view.compilation.job();
    if job.disabled().is_empty() {
        ui.weak(
            "Choose a step to see what it changed. Switch an optional one off to see what the \
             output owes to it.",
        );
        return false;
    }
    let is_asked = ui.button("See what that changes").clicked();
    if ui.button("Switch all on").clicked() {
        session.exploration.disabled.clear();
    }
    ui.weak("Switched off:");
    let mut off: Vec<RuleSummary> = rules(job.family());
    off.retain(|rule| rule.is_optional && job.disabled().contains(&rule.name));
    off.dedup_by_key(|rule| rule.name);
    for rule in &off {
        widgets::prose(ui, &format!("`{}`", rule.name));
        rule::switch(ui, session, rule);
    }
    is_asked
}

/// Returns the step that was clicked.
fn list(
    ui: &mut Ui,
    session: &Session,
    entries: &[Entry],
    chosen: usize,
    is_new: bool,
) -> Option<usize> {
    let (theme, mut clicked) = (theme::of(ui), None);
    let columns = [("Step", 4.2), ("Form", 1.0), ("Lines", 1.5)];
    Rows {
        count: entries.len(),
        columns: &columns,
        reveal: is_new.then_some(chosen),
        ..Rows::default()
    }
    .show(ui, |row| {
        let (entry, step) = (&entries[row.index], &entries[row.index].step);
        let disabled = &session.exploration.disabled;
        let is_off = step
            .pass
            .is_some_and(|it| it.is_optional && disabled.iter().any(|name| name == it.name));
        let (remark, colour) = match step.has_changed() {
            _ if is_off => ("off".to_owned(), theme.warning),
            true => (entry.size(), theme.text),
            false => (String::new(), theme.weak_text.gamma_multiply(0.7)),
        };
        let state = if step.has_changed() { "" } else { ", no change" };
        let emphasis = if row.index == chosen { Emphasis::Selected } else { Emphasis::None };
        if row.interact(&format!("{}{state}", step.name), emphasis, None).clicked() {
            clicked = Some(row.index);
        }
        let form = match step.form {
            Form::Ir => "IR",
            Form::Dag => "DAG",
            Form::Machine => "MIR",
            _ => "output",
        };
        row.cell(0, widgets::code_job(step.name, colour));
        row.cell(1, widgets::prose_job(form, theme::SMALL_SIZE, theme.weak_text));
        row.cell(2, widgets::prose_job(&remark, theme::SMALL_SIZE, colour));
    });
    clicked
}

fn describe(ui: &mut Ui, session: &mut Session, step: &PipelineStep) {
    let outcome = if step.has_changed() { "" } else { " changed nothing" };
    match &step.pass {
        Some(pass) => {
            rule::heading(ui, session, &format!("`{}`{outcome}", pass.name), pass);
            widgets::prose(ui, pass.why);
            rule::formula(ui, pass);
        }
        None => _ = ui.label(widgets::bold(format!("{}{outcome}", step.name))),
    }
    for (acted, count) in &step.rules {
        ui.horizontal_wrapped(|ui| {
            widgets::prose(ui, &format!("`{}` ×{count}", acted.name))
                .on_hover_ui(|ui| rule::formula(ui, acted));
            rule::source_link(ui, "Source", acted.source);
            rule::switch(ui, session, acted);
            ui.label(RichText::new(acted.why).small().weak());
        });
    }
}

fn changes(ui: &mut Ui, Entry { step, lines }: &Entry, is_new: bool, find: &mut FindBar) {
    let theme = theme::of(ui);
    let language = match step.form {
        Form::Ir => Language::Ir,
        Form::Assembly => Language::Assembly,
        _ => Language::Machine,
    };
    let first_change = lines.iter().position(|(tag, _)| *tag != ChangeTag::Equal);
    let rows = Rows {
        count: lines.len(),
        least_width: widgets::listing_width(lines.iter().map(|(_, line)| &**line)) + 20.0,
        reveal: is_new.then(|| first_change.unwrap_or(0)),
        ..Rows::default()
    };
    rows.searched(ui, find, |index| lines[index].1.clone()).show(ui, |row| {
        let (tag, line) = &lines[row.index];
        let (sign, colour) = match tag {
            ChangeTag::Equal => (' ', None),
            ChangeTag::Delete => ('-', Some(theme.error)),
            ChangeTag::Insert => ('+', Some(theme.success)),
        };
        colour.inspect(|&colour| row.fill(theme.tint(colour)));
        row.interact(&format!("{sign} {}", line.trim()), Emphasis::None, colour);
        row.line(highlight::job(theme, language, &format!("{sign} {line}")), None);
    });
}
