//! Two revisions of a pattern set: the verdict, and the evidence for it on three levels.

mod checkout;
mod file_list;
mod hunks;
mod meaning;
mod revisions;
mod side_by_side;

use std::sync::Arc;

use egui::{Frame, Margin, RichText, Ui};
use isel_engine::patterns::PatternSet;
use isel_engine::report::Document;
use isel_engine::review::{Format, Review, Verdict};
use isel_engine::source::Cancel;

use super::View;
use crate::exploration::{Level, Viewpoint};
use crate::files;
use crate::gui::command::Command;
use crate::gui::highlight::Language;
use crate::gui::session::Session;
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Answer, PathPrompt};
use crate::sets;
use revisions::Revisions;

const FORMATS: [(&str, Format, &str); 4] = [
    ("Text", Format::Text, "txt"),
    ("Markdown", Format::Markdown, "md"),
    ("HTML", Format::Html, "html"),
    ("JSON", Format::Json, "json"),
];

const LEVELS: [(Level, &str, &str); 4] = [
    (Level::Source, "Source", "The files' text"),
    (
        Level::Meaning,
        "Meaning",
        "The expanded patterns and tables, grouped by the edit that changed them",
    ),
    (Level::Effect, "Effect", "The output for the open file and the samples, on every CPU"),
    (Level::SideBySide, "Side by side", "The chosen function's DAG and output under both"),
];

#[derive(Default)]
pub struct CompareView {
    revisions: Revisions,
    level: Level,
    comparing: Task<Result<Arc<Review>, String>>,
    /// The same review with witnesses and effects, which take longer.
    gathering: Task<Result<Arc<Review>, String>>,
    files: file_list::FileList,
    meaning: meaning::Meaning,
    side_by_side: side_by_side::SideBySide,
    exporting: Option<(Format, PathPrompt)>,
}

fn compare(
    sets: &[Arc<PatternSet>; 2],
    [old, new]: &[String; 2],
    cancel: &Cancel,
) -> Result<Arc<Review>, String> {
    sets::compare([old, new], sets, cancel).map(Arc::new).map_err(|error| error.to_string())
}

fn gather(
    mut review: Review,
    set: &PatternSet,
    open: Option<Document>,
    cancel: &Cancel,
) -> Result<Arc<Review>, String> {
    review.find_witnesses(cancel);
    let is_open = |text: &str| open.as_ref().is_some_and(|open| open.text() == text);
    let samples = isel_samples::all()
        .filter(|sample| sample.family == set.family().name() && !is_open(sample.text));
    let samples = samples.map(|sample| {
        Document::parse(&format!("samples/{}/{}.ll", sample.family, sample.name), sample.text)
    });
    let documents: Vec<_> = open.iter().cloned().chain(samples).collect();
    review.measure_effects(&documents, &[], cancel).map_err(|error| error.to_string())?;
    Ok(review.into())
}

impl View for CompareView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((sets, names)) = self.revisions.show(ui, session) else { return };
        let identity = sets.each_ref().map(Arc::as_ptr);
        let outcome = self.comparing.get(ui.ctx(), (identity, &names), || {
            let (sets, names) = (sets.clone(), names.clone());
            move |cancel: &Cancel| compare(&sets, &names, cancel)
        });
        let outcome = outcome.cloned().filter(|_| !self.comparing.is_busy());
        let first = match widgets::arrived(ui, outcome.as_ref()) {
            Some(Ok(review)) => review.clone(),
            Some(Err(message)) => return widgets::page(ui, |ui| widgets::error_card(ui, message)),
            None => return,
        };
        let open = session.document.as_ref();
        let outcome =
            self.gathering.get(ui.ctx(), (Arc::as_ptr(&first), open.map(Document::text)), || {
                let (review, set, open) = ((*first).clone(), sets[1].clone(), open.cloned());
                move |cancel: &Cancel| gather(review, &set, open, cancel)
            });
        let gathered = outcome.cloned().filter(|_| !self.gathering.is_busy()).map(Result::flatten);
        let review = gathered.clone().and_then(Result::ok).unwrap_or(first);

        Frame::new().inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
            verdict(ui, &review);
            gathered
                .iter()
                .filter_map(|gathered| gathered.as_ref().err())
                .for_each(|error| widgets::error_card(ui, error));
        });
        ui.push_id("levels", |ui| {
            widgets::toolbar(ui, |ui| self.level_bar(ui, session, gathered.is_none()));
            let lists_files = matches!(self.level, Level::Source | Level::Meaning)
                && review.files.len() + review.changed_code.len() > 1;
            let file = if lists_files { self.files.show(ui, &review) } else { None };
            match self.level {
                Level::Source => source(ui, &review, file),
                Level::Meaning => self.meaning.show(ui, session, &review, file),
                Level::Effect => effect(ui, &review),
                Level::SideBySide => self.side_by_side.show(ui, session, &names),
            }
        });
        self.export(ui, &review, &names);
    }

    fn describe(&self, viewpoint: &mut Viewpoint) {
        viewpoint.level = self.level;
    }

    fn receive(&mut self, command: &Command, session: &mut Session) {
        match command {
            Command::ReviewEdits => {
                (session.exploration.compare, self.level) = (None, Level::Meaning)
            }
            Command::ShowLevel(level) => self.level = *level,
            _ => self.side_by_side.receive(command),
        }
    }
}

impl CompareView {
    fn level_bar(&mut self, ui: &mut Ui, session: &Session, is_gathering: bool) {
        for (level, title, meaning) in LEVELS {
            ui.selectable_value(&mut self.level, level, title).on_hover_text(meaning);
        }
        widgets::right_aligned(ui, |ui| {
            ui.menu_button("Export the report", |ui| {
                for (title, format, extension) in FORMATS {
                    if ui.button(format!("{title}…")).clicked() {
                        self.exporting = Some((
                            format,
                            PathPrompt::save(
                                "Export the report",
                                "review",
                                extension,
                                session.path.as_deref(),
                            ),
                        ));
                    }
                }
            });
            if is_gathering {
                ui.weak("Looking for witnesses and effects…");
            }
        });
    }

    fn export(&mut self, ui: &Ui, review: &Review, [old, new]: &[String; 2]) {
        let Some((format, prompt)) = &mut self.exporting else { return };
        match prompt.show(ui.ctx()) {
            Answer::Pending => {}
            Answer::Cancelled => self.exporting = None,
            Answer::Chosen(path) => match files::write_atomically(
                &path,
                review.render(*format, old, new, false).as_bytes(),
            ) {
                Ok(()) => self.exporting = None,
                Err(error) => {
                    prompt.error = Some(format!("Cannot write {}: {error}", path.display()))
                }
            },
        }
    }
}

fn verdict(ui: &mut Ui, review: &Review) {
    let theme = theme::of(ui);
    let (sign, colour) = match review.verdict {
        Verdict::NoFunctionalChange => ("✓", theme.success),
        Verdict::Differs => ("≠", theme.error),
        _ => ("?", theme.warning),
    };
    widgets::card(ui, colour, |ui| {
        ui.horizontal_top(|ui| {
            let wrong = if review.wrong.is_empty() { "" } else { ", and a pattern is wrong" };
            ui.heading(RichText::new(format!("{sign} {}{wrong}", review.verdict)).color(colour));
            ui.add_space(10.0);
            ui.vertical(|ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink([false, true])
                    .min_scrolled_height(76.0)
                    .max_height(76.0)
                    .show(ui, |ui| {
                        review
                            .reasons
                            .iter()
                            .chain(&review.notes)
                            .for_each(|sentence| _ = widgets::prose(ui, sentence));
                    });
            });
        });
    });
}

fn source(ui: &mut Ui, review: &Review, file: Option<usize>) {
    if review.files.is_empty() {
        return widgets::placeholder(ui, "The files are the same.");
    }
    let files = file.map_or(&review.files[..], |at| &review.files[at..=at]);
    hunks::show(
        ui,
        Language::TableGen,
        files.iter().map(|file| (file.path.clone(), &file.hunks[..])),
    );
}

fn effect(ui: &mut Ui, review: &Review) {
    let Some(effects) = &review.effects else {
        return widgets::placeholder(ui, "Compiling under both revisions…");
    };
    let (functions, cpus) =
        (widgets::counted(effects.functions, "function"), widgets::counted(effects.cpus, "CPU"));
    let summary = format!(
        "{} in {functions} of {} on {cpus}.",
        widgets::counted(effects.differences.len(), "difference"),
        widgets::counted(effects.files, "file")
    );
    Frame::new().inner_margin(Margin::symmetric(10, 4)).show(ui, |ui| {
        ui.weak(summary + " Registers that are only numbered differently do not count.");
        effects.skipped.iter().for_each(|(path, why)| {
            _ = ui.colored_label(theme::of(ui).warning, format!("{path} is left out: {why}"))
        });
    });
    let titled = effects.differences.iter().map(|it| {
        (format!("@{} in {}, on {}", it.function, it.path, it.cpus.join(", ")), &it.hunks[..])
    });
    hunks::show(ui, Language::Assembly, titled);
}
