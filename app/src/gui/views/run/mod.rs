//! Runs the IR and the assembly on the user's arguments, and shows each value in one lane.

mod simulate;

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Frame, Margin, Panel, RichText, Slider, Ui};
use isel_engine::report::view::short_name;
use isel_engine::report::view::{FunctionView, Item};
use isel_engine::sim::{Returned, Verdict};
use isel_engine::source::{Cancel, SourceMap};

use super::View;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::panes::DagPane;
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Rows};
use simulate::{Subject, Values, in_lane};

const ARGUMENT_HELP: &str = "A decimal or 0x number, `lane` for the lane's number, or a list of these with commas.\n\
    For a pointer, what its buffer holds: `zeros`, `small`, `edge`, `ordinary` or `random`.";

#[derive(Default)]
pub struct RunView {
    reading: Task<Result<Arc<Subject>, String>>,
    running: Task<Result<Values, String>>,
    verifying: Task<Verdict>,
    /// By parameter and type.
    arguments: HashMap<(String, String), String>,
    lane: usize,
    /// The generation for which the user asked to verify.
    verified: Option<u64>,
    dag: DagPane,
}

impl View for RunView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) =
            session.view.clone().filter(|view| !view.output.is_empty() && !session.is_stale)
        else {
            return widgets::placeholder(ui, "A function has to compile before it can run.");
        };
        if !view.compilation.job().pattern_set().can_compile() {
            return widgets::placeholder(
                ui,
                "These patterns give machine IR, and only assembly can run.",
            );
        }
        let outcome = self.reading.get(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |cancel: &Cancel| Subject::new(&view, cancel).map(Arc::new)
        });
        let outcome = outcome.cloned().filter(|_| !self.reading.is_busy());
        let subject = match widgets::arrived(ui, outcome.as_ref()) {
            Some(Ok(subject)) => subject,
            Some(Err(message)) => return widgets::page(ui, |ui| widgets::error_card(ui, message)),
            None => return,
        };
        let arguments = self.arguments(ui, session, &view, subject);
        let outcome = self.running.get(ui.ctx(), (session.generation, &arguments), || {
            let (subject, arguments, length) =
                (subject.clone(), arguments.clone(), view.output.len());
            move |_: &Cancel| subject.run(&arguments, length)
        });
        let values = match widgets::arrived(ui, outcome) {
            Some(Ok(values)) => values,
            Some(Err(message)) => return widgets::page(ui, |ui| widgets::error_card(ui, message)),
            None => return,
        };
        let last_lane = values.run.lane_count.saturating_sub(1);
        self.lane = self.lane.min(last_lane);
        Frame::new().inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.weak("Lane");
                ui.name_inputs("Lane", |ui| ui.add(Slider::new(&mut self.lane, 0..=last_lane)));
                for (side, results) in [
                    ("The IR", &values.run.ir_results),
                    ("The assembly", &values.run.machine_results),
                ] {
                    if let Some(Some(Returned { text, .. })) = results.get(self.lane) {
                        ui.separator();
                        widgets::prose(ui, &format!("{side} returns `{text}`"));
                    }
                }
            });
            verdict(ui, &values.run.verdict, &subject.sources, |_| {
                "The IR and the assembly agree on these arguments.".into()
            });
            if self.verified == Some(session.generation) {
                let outcome = self.verifying.get(ui.ctx(), session.generation, || {
                    let subject = subject.clone();
                    move |cancel: &Cancel| subject.verify(cancel)
                });
                let outcome = outcome.cloned().filter(|_| !self.verifying.is_busy());
                if let Some(found) = widgets::arrived(ui, outcome.as_ref()) {
                    verdict(ui, found, &subject.sources, |tested| {
                        format!("No mismatch: tested on {}.", widgets::counted(tested, "input"))
                    });
                }
            }
        });
        let (frame, width) = (Frame::new().fill(theme::of(ui).pane), ui.available_width());
        ui.push_id("values", |ui| {
            Panel::left("ir")
                .frame(frame)
                .default_size(width * 0.2)
                .show(ui, |ui| ir_values(ui, session, values, self.lane));
            Panel::right("registers")
                .frame(frame)
                .default_size(width * 0.36)
                .show(ui, |ui| registers(ui, session, &view, values, self.lane));
            self.dag.badges = values.by_node(&view, self.lane);
            self.dag.show(ui, session);
        });
    }

    fn receive(&mut self, command: &Command, session: &mut Session) {
        self.dag.receive(command, session);
    }
}

impl RunView {
    /// Shows a field for each parameter, and returns what they hold.
    fn arguments(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        view: &FunctionView,
        subject: &Subject,
    ) -> Vec<String> {
        let mut arguments = Vec::new();
        widgets::toolbar(ui, |ui| {
            if ui.button("Verify").on_hover_text("Try edge values and random inputs").clicked() {
                self.verified = Some(session.generation);
            }
            ui.horizontal_wrapped(|ui| {
                ui.label(
                    RichText::new(format!("@{}", short_name(&view.name)))
                        .monospace()
                        .color(theme::of(ui).symbol),
                );
                for (place, (name, ty)) in subject.parameters().into_iter().enumerate() {
                    ui.label(RichText::new(format!(" {ty} {name}")).monospace().weak());
                    let suggestion = if ty.starts_with("ptr") {
                        "small".to_owned()
                    } else if ty == "i1" {
                        "1".to_owned()
                    } else {
                        (place + 3).to_string()
                    };
                    let text = self.arguments.entry((name.clone(), ty)).or_insert(suggestion);
                    widgets::field(ui, text, &format!("Value of {name}"), 90.0)
                        .on_hover_ui(|ui| _ = widgets::prose(ui, ARGUMENT_HELP));
                    arguments.push(text.trim().to_owned());
                }
            });
        });
        arguments
    }
}

fn verdict(ui: &mut Ui, verdict: &Verdict, sources: &SourceMap, passed: impl Fn(usize) -> String) {
    let theme = theme::of(ui);
    let (colour, sign, diagnostic) = match verdict {
        Verdict::Passed { tested, .. } => {
            ui.colored_label(theme.success, format!("✓ {}", passed(*tested)));
            return;
        }
        Verdict::Mismatch(diagnostic) => (theme.error, "≠", diagnostic),
        Verdict::Undecided(diagnostic) => (theme.warning, "? Undecided:", diagnostic),
        _ => return,
    };
    widgets::card(ui, colour, |ui| {
        let place = diagnostic
            .span
            .map(|span| format!(" ({})", sources.location(span)))
            .unwrap_or_default();
        widgets::prose(ui, &format!("{sign} {}{place}", diagnostic.message));
        diagnostic.notes.iter().for_each(|note| _ = widgets::prose(ui, &note.message));
    });
}

fn ir_values(ui: &mut Ui, session: &mut Session, values: &Values, lane: usize) {
    let theme = theme::of(ui);
    Rows {
        count: values.ir_lines.len(),
        columns: &[("In the IR", 1.0), ("Value", 1.4)],
        ..Rows::default()
    }
    .show(ui, |row| {
        let (traced, line) = (&values.run.values[row.index], values.ir_lines[row.index]);
        let value = in_lane(traced, lane);
        let label = format!("{} = {}", traced.name, value.unwrap_or("not reached"));
        let response = row.interact(
            &label,
            session.focus.emphasis(|links| links.lines.contains(&line)),
            Some(theme.mark(Some(line))),
        );
        session.focus.attach(&response.on_hover_text_at_pointer(label), Item::Line(line));
        row.cell(0, widgets::code_job(&traced.name, theme.text));
        row.cell(
            1,
            widgets::code_job(
                value.unwrap_or("not reached"),
                if value.is_some() { theme.accent } else { theme.comment },
            ),
        );
    });
}

fn registers(
    ui: &mut Ui,
    session: &mut Session,
    view: &FunctionView,
    values: &Values,
    lane: usize,
) {
    let theme = theme::of(ui);
    let lines: Vec<_> = view
        .output
        .iter()
        .enumerate()
        .filter_map(|(index, line)| Some((index, line, line.instruction?)))
        .collect();
    Rows {
        count: lines.len(),
        columns: &[("Instruction", 1.5), ("Writes", 1.0)],
        ..Rows::default()
    }
    .show(ui, |row| {
        let (index, line, id) = lines[row.index];
        let text = widgets::without_tabs(line.text.trim());
        let written = values
            .written_by(index, lane)
            .map(|(name, value)| format!("{name} = {value}"))
            .collect::<Vec<_>>()
            .join(", ");
        let label = format!("{text}  {written}");
        let response = row.interact(
            &label,
            session.focus.emphasis(|links| links.instructions.contains(&id)),
            Some(theme.mark(line.ir_line)),
        );
        session.focus.attach(&response.on_hover_text_at_pointer(label), Item::Instruction(id));
        row.cell(0, highlight::job(theme, Language::Assembly, &text));
        row.cell(1, widgets::code_job(&written, theme.accent));
    });
}
