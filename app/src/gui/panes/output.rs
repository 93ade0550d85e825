//! The assembly with each line's pattern in the margin, the machine IR after any pass, or llc's
//! output beside ours.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use egui::{ComboBox, RichText, Ui};
use isel_engine::report::view::{FunctionView, Item, OutputLine};
use isel_engine::source::Cancel;

use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Rows};
use crate::llc;

static LLC: LazyLock<Option<PathBuf>> = LazyLock::new(llc::find);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Listing {
    #[default]
    Assembly,
    Module,
    /// By name, as another target has other passes.
    AfterPass(&'static str),
    Llc,
}

impl Listing {
    fn title(self) -> String {
        match self {
            Listing::Assembly => "Assembly".into(),
            Listing::Module => "Whole module".into(),
            Listing::AfterPass(name) => format!("Machine IR after {name}"),
            Listing::Llc => "Beside llc".into(),
        }
    }
}

#[derive(Default)]
pub struct OutputPane {
    listing: Listing,
    printing: Task<Vec<OutputLine>>,
    comparing: Task<Result<Vec<llc::Row>, String>>,
    seen: u64,
    wants_copy: bool,
}

impl View for OutputPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone() else {
            return widgets::placeholder(ui, "The assembly appears here.");
        };
        if matches!(self.listing, Listing::AfterPass(name) if !view.passes.is_empty() && view.passes.iter().all(|pass| pass.name != name))
        {
            self.listing = Listing::Assembly;
        }
        widgets::toolbar(ui, |ui| self.toolbar(ui, session, &view));
        let wants_copy = std::mem::take(&mut self.wants_copy);
        let copy = |ui: &Ui, lines: &mut dyn Iterator<Item = &str>| {
            if wants_copy {
                ui.copy_text(lines.flat_map(|line| [line, "\n"]).collect());
            }
        };
        let pass =
            view.passes.iter().position(|pass| self.listing == Listing::AfterPass(pass.name));
        match (self.listing, pass, view.compilation.failure(view.index)) {
            (Listing::Module, _, _) => {
                let text = session
                    .module
                    .as_ref()
                    .map_or(view.compilation.assembly(), |module| module.assembly());
                copy(ui, &mut text.lines());
                widgets::plain_listing(ui, Language::Assembly, text);
            }
            (_, Some(pass), _) => {
                let outcome = self.printing.get(ui.ctx(), (session.generation, pass), || {
                    let view = view.clone();
                    move |_: &Cancel| view.machine_ir(pass)
                });
                if let Some(lines) = widgets::arrived(ui, outcome) {
                    copy(ui, &mut lines.iter().map(|line| line.text.as_str()));
                    linked_listing(
                        ui,
                        session,
                        &view,
                        lines,
                        Some(view.passes[pass].name),
                        &mut self.seen,
                    );
                }
            }
            (_, _, Some(failure)) => widgets::page(ui, |ui| {
                widgets::error_card(ui, &failure.message);
                ui.weak("The Why pane says what would help.");
            }),
            (Listing::Llc, _, None) => {
                copy(ui, &mut view.output.iter().map(|line| line.text.as_str()));
                self.beside_llc(ui, session, &view);
            }
            _ => {
                copy(ui, &mut view.output.iter().map(|line| line.text.as_str()));
                linked_listing(ui, session, &view, &view.output, None, &mut self.seen);
            }
        }
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.wants_copy |= *command == Command::CopyOutput;
    }
}

impl OutputPane {
    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session, view: &FunctionView) {
        let picker = ComboBox::from_id_salt("listing").selected_text(self.listing.title()).show_ui(
            ui,
            |ui| {
                let mut choice = |ui: &mut Ui, listing: Listing, is_faint: bool| {
                    let title = RichText::new(listing.title());
                    ui.selectable_value(
                        &mut self.listing,
                        listing,
                        if is_faint { title.weak() } else { title },
                    )
                };
                choice(ui, Listing::Assembly, false);
                choice(ui, Listing::Module, false);
                ui.add_enabled_ui(LLC.is_some(), |ui| {
                    choice(ui, Listing::Llc, false)
                        .on_disabled_hover_text("There is no llc on PATH.")
                });
                ui.separator();
                for pass in &view.passes {
                    let idle =
                        if pass.changed_something { "" } else { "\nIt changed nothing here." };
                    choice(ui, Listing::AfterPass(pass.name), !pass.changed_something)
                        .on_hover_text(format!("{}{idle}", pass.why));
                }
            },
        );
        picker.response.accessible_name("Listing");
        widgets::right_aligned(ui, |ui| {
            if widgets::command_button(ui, "Copy", &Command::CopyOutput, false) {
                session.send(Command::CopyOutput);
            }
            let mut instructions: Vec<_> =
                view.output.iter().filter_map(|line| line.instruction).collect();
            instructions.dedup();
            if self.listing == Listing::Assembly && !instructions.is_empty() {
                ui.label(
                    RichText::new(widgets::counted(instructions.len(), "instruction"))
                        .small()
                        .weak(),
                );
            }
        });
    }

    fn beside_llc(&mut self, ui: &mut Ui, session: &Session, view: &Arc<FunctionView>) {
        let Some(program) = LLC.as_deref() else { return };
        let outcome = self.comparing.get(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |_: &Cancel| llc::compare(program, &view.compilation)
        });
        let rows = match widgets::arrived(ui, outcome) {
            Some(Ok(rows)) => rows,
            Some(Err(message)) => return widgets::page(ui, |ui| widgets::error_card(ui, message)),
            None => return,
        };
        let theme = theme::of(ui);
        let theirs = program.file_stem().unwrap_or_default().to_string_lossy();
        let columns = &[
            ("", 16.0),
            ("Ours", ui.available_width() / 2.0),
            (&*theirs, ui.available_width() / 2.0),
        ];
        Rows { count: rows.len(), columns, ..Rows::default() }.show(ui, |row| {
            let llc::Row { ours, theirs, is_same } = &rows[row.index];
            let sides = [ours, theirs].map(|side| side.as_deref().unwrap_or_default());
            if !is_same {
                row.fill(theme.tint(theme.warning));
                row.cell(0, widgets::code_job("≠", theme.warning));
            }
            let both = format!("ours: {}\nllc:  {}", sides[0], sides[1]);
            row.interact(&both, Emphasis::None, None)
                .on_hover_text_at_pointer(RichText::new(both).monospace());
            for (column, side) in (1..).zip(sides) {
                row.cell(column, highlight::job(theme, Language::Assembly, side));
            }
        });
    }
}

/// In machine IR, the margin marks what `pass` has just done.
fn linked_listing(
    ui: &mut Ui,
    session: &mut Session,
    view: &FunctionView,
    lines: &[OutputLine],
    pass: Option<&str>,
    seen: &mut u64,
) {
    let theme = theme::of(ui);
    let language = if pass.is_some() { Language::Machine } else { Language::Assembly };
    let news = session.focus.news(seen);
    let reveal = news.and_then(|links| {
        lines
            .iter()
            .position(|line| line.instruction.is_some_and(|id| links.instructions.contains(&id)))
    });
    let least_width = widgets::listing_width(lines.iter().map(|line| line.text.as_str()));
    Rows { count: lines.len(), least_width, reveal, ..Rows::default() }.show(ui, |row| {
        let line = &lines[row.index];
        let text = widgets::without_tabs(&line.text);
        let Some(id) = line.instruction else {
            return row.line(highlight::job(theme, language, &text), None);
        };
        let emphasis = session.focus.emphasis(|links| links.instructions.contains(&id));
        let response = row.interact(text.trim(), emphasis, Some(theme.mark(line.ir_line)));
        session.focus.attach(&response, Item::Instruction(id));
        let matched = line.matched.and_then(|index| view.matches.get(index));
        let remark = match pass {
            Some(pass) if line.added_by == Some(pass) => Some(("added", theme.success)),
            Some(pass) => line.changed_by.contains(&pass).then_some(("changed", theme.warning)),
            None => line
                .added_by
                .or(matched.map(|matched| matched.maker.name()))
                .map(|name| (name, theme.comment)),
        };
        row.line(
            highlight::job(theme, language, &text),
            remark.map(|(text, colour)| widgets::prose_job(text, 10.5, colour)),
        );
        response.on_hover_ui_at_pointer(|ui| {
            if let Some((name, meaning)) = view.describe_instruction(id) {
                widgets::prose(ui, &format!("`{name}`  {meaning}"));
            }
            matched.into_iter().for_each(|matched| super::matches::explain(ui, view, matched));
            for (name, verb) in line
                .added_by
                .iter()
                .map(|name| (name, "Added"))
                .chain(line.changed_by.iter().map(|name| (name, "Changed")))
            {
                let why =
                    view.passes.iter().find(|pass| pass.name == *name).map_or("", |pass| pass.why);
                widgets::prose(ui, &format!("{verb} by `{name}`: {why}"));
            }
        });
    });
}
