//! The assembly with each line's pattern in the margin, the machine IR after any pass, or llc's
//! output beside ours.

mod disagreement;
mod listing;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use egui::{ComboBox, RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::view::{FunctionView, OutputLine};
use isel_engine::source::Cancel;

use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Rows};
use crate::llc;
use disagreement::Disagreement;
use listing::Lister;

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
    comparing: Task<Result<Disagreement, String>>,
    /// With the session's generation that it is about.
    with_llc: Option<(u64, Result<Disagreement, String>)>,
    lister: Lister,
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
        self.ask_llc(ui, session, &view);
        widgets::toolbar(ui, |ui| self.toolbar(ui, session, &view));
        upstream_notice(ui, view.compilation.job().pattern_set());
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
                let lines: Vec<_> = text.lines().collect();
                self.lister.show_plain(ui, &lines);
            }
            (_, Some(pass), _) => {
                let outcome = self.printing.get(ui.ctx(), (session.generation, pass), || {
                    let view = view.clone();
                    move |_: &Cancel| view.machine_ir(pass)
                });
                if let Some(lines) = widgets::arrived(ui, outcome) {
                    copy(ui, &mut lines.iter().map(|line| line.text.as_str()));
                    self.lister.show(ui, session, &view, lines, Some(view.passes[pass].name), None);
                }
            }
            (_, _, Some(failure)) => widgets::page(ui, |ui| {
                widgets::error_card(ui, &failure.message);
                ui.weak("The Why pane says what would help.");
            }),
            (Listing::Llc, _, None) => {
                copy(ui, &mut view.output.iter().map(|line| line.text.as_str()));
                self.beside_llc(ui);
            }
            _ => {
                copy(ui, &mut view.output.iter().map(|line| line.text.as_str()));
                let with_llc = self.with_llc.as_ref().and_then(|(_, it)| it.as_ref().ok());
                self.lister.show(ui, session, &view, &view.output, None, with_llc);
            }
        }
    }

    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.lister.find.receive(command);
        self.wants_copy |= *command == Command::CopyOutput;
    }
}

fn upstream_notice(ui: &mut Ui, set: &PatternSet) {
    if !set.is_upstream() {
        return;
    }
    let goal = if set.can_compile() { "" } else { ", up to machine IR" };
    let words = format!(
        "LLVM's patterns select{goal}. Legality and combines are this program's, so a change \
 to LLVM's C++ does not show."
    );
    let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(8, 2));
    frame.show(ui, |ui| ui.label(RichText::new(words).small().weak()));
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
                let is_assembly = view.compilation.job().pattern_set().can_compile();
                ui.add_enabled_ui(LLC.is_some() && is_assembly, |ui| {
                    choice(ui, Listing::Llc, false)
                        .on_disabled_hover_text("This needs assembly, and llc on PATH.")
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
            if self.listing == Listing::Assembly && !view.output.is_empty() {
                self.llc_button(ui);
                let count =
                    RichText::new(widgets::counted(view.instruction_count(), "instruction"));
                if ui.available_width() > 30.0 {
                    ui.add(egui::Label::new(count.small().weak()).truncate());
                }
            }
        });
    }

    fn ask_llc(&mut self, ui: &Ui, session: &Session, view: &Arc<FunctionView>) {
        self.with_llc.take_if(|(generation, _)| *generation != session.generation);
        let is_assembly = view.compilation.job().pattern_set().can_compile();
        let Some(program) = LLC.as_deref().filter(|_| is_assembly && !view.output.is_empty())
        else {
            return;
        };
        let outcome = self.comparing.poll(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |_: &Cancel| {
                Ok(Disagreement::new(&view, llc::compare(program, &view.compilation)?))
            }
        });
        if let Some(outcome) = outcome {
            self.with_llc = Some((session.generation, outcome.and_then(|it| it)));
        }
    }

    fn llc_button(&mut self, ui: &mut Ui) {
        let theme = theme::of(ui);
        let (text, colour, hint) = match &self.with_llc {
            Some((_, Ok(found))) if found.count() == 0 => {
                ("= llc".into(), theme.success, found.describe())
            }
            Some((_, Ok(found))) => {
                (format!("≠ llc {}", found.count()), theme.warning, found.describe())
            }
            Some((_, Err(message))) => ("llc?".into(), theme.weak_text, message.clone()),
            None => return,
        };
        let button = egui::Button::selectable(false, RichText::new(text).small().color(colour));
        if ui.add(button).on_hover_text(format!("{hint}\nClick to see both outputs.")).clicked() {
            self.listing = Listing::Llc;
        }
    }

    fn beside_llc(&mut self, ui: &mut Ui) {
        let Some(program) = LLC.as_deref() else { return };
        let rows = match &self.with_llc {
            Some((_, Ok(disagreement))) => &disagreement.rows,
            Some((_, Err(message))) => {
                return widgets::page(ui, |ui| widgets::error_card(ui, message));
            }
            None => return widgets::placeholder(ui, "Waiting for llc…"),
        };
        let theme = theme::of(ui);
        let theirs = program.file_stem().unwrap_or_default().to_string_lossy();
        let columns = &[
            ("", 16.0),
            ("Ours", ui.available_width() / 2.0),
            (&*theirs, ui.available_width() / 2.0),
        ];
        let text = |index: usize| {
            rows[index]
                .ours
                .iter()
                .chain(&rows[index].theirs)
                .cloned()
                .collect::<Vec<_>>()
                .join(" ")
        };
        let list = Rows { count: rows.len(), columns, ..Rows::default() };
        list.searched(ui, &mut self.lister.find, text).show(ui, |row| {
            let llc::Row { ours, theirs, is_same } = &rows[row.index];
            let sides = [ours, theirs].map(|side| side.as_deref().unwrap_or_default());
            if !is_same {
                row.fill(theme.tint(theme.warning));
                row.cell(0, widgets::code_job("≠", theme.warning));
            }
            let both = format!("ours: {}\nllc:  {}", sides[0], sides[1]);
            row.interact(&both, Emphasis::None, None);
            for (column, side) in (1..).zip(sides) {
                row.cell(column, highlight::job(theme, Language::Assembly, side));
            }
        });
    }
}
