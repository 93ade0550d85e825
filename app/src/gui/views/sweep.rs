//! One function on every CPU of its family. Neighbours with the same output share a column.

use std::collections::HashSet;

use egui::{Frame, Margin, RichText, ScrollArea, Ui, UiBuilder, vec2};
use isel_engine::patterns::LoadError;
use isel_engine::report::view::short_name;
use isel_engine::report::{Band, Sweep};
use isel_engine::source::Cancel;

use super::{View, ViewKind};
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::widgets::{self, Rows};

const COLUMN_WIDTH: egui::Rangef = egui::Rangef { min: 380.0, max: 620.0 };
const GAP: f32 = 4.0;
/// So that the listings of all columns start level.
const CAUSES_HEIGHT: f32 = 96.0;

#[derive(Default)]
pub struct SweepView {
    sweeping: Task<Result<Sweep, LoadError>>,
    reveal: Option<usize>,
}

impl View for SweepView {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone() else {
            return widgets::placeholder(
                ui,
                "Sweep compiles one function for every CPU. There is no function yet.",
            );
        };
        let outcome = self.sweeping.get(ui.ctx(), session.generation, || {
            let view = view.clone();
            move |cancel: &Cancel| view.compilation.job().sweep(&[], cancel)
        });
        let bands = match widgets::arrived(ui, outcome) {
            Some(Ok(sweep)) => &sweep.bands,
            Some(Err(error)) => {
                return widgets::page(ui, |ui| widgets::error_card(ui, &error.to_string()));
            }
            None => return,
        };
        let is_current =
            |band: &Band| band.cpus.iter().any(|cpu| cpu == view.compilation.job().cpu());
        widgets::toolbar(ui, |ui| {
            let cpus = bands.iter().map(|band| band.cpus.len()).sum();
            let outputs = bands.iter().filter(|band| band.same_as.is_none()).count();
            widgets::prose(
                ui,
                &format!(
                    "`@{}` gives {} on {}:",
                    short_name(&view.name),
                    widgets::counted(outputs, "output"),
                    widgets::counted(cpus, "CPU")
                ),
            );
            ui.horizontal_wrapped(|ui| {
                for (index, band) in bands.iter().enumerate() {
                    if ui.add(egui::Button::new(range(band)).selected(is_current(band))).clicked() {
                        self.reveal = Some(index);
                    }
                }
            });
        });
        let width =
            COLUMN_WIDTH.clamp((ui.available_width() + GAP) / bands.len().max(1) as f32 - GAP);
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            let height = ui.available_height();
            ui.horizontal_top(|ui| {
                for index in 0..bands.len() {
                    let (_, rect) = ui.allocate_space(vec2(width, height));
                    if self.reveal.take_if(|wanted| *wanted == index).is_some() {
                        ui.scroll_to_rect(rect, Some(egui::Align::Center));
                    }
                    let mut ui = ui.new_child(
                        UiBuilder::new()
                            .id_salt(index)
                            .max_rect(rect)
                            .layout(egui::Layout::default()),
                    );
                    if ui.is_rect_visible(rect) {
                        ui.shrink_clip_rect(rect);
                        column(&mut ui, session, bands, index);
                    }
                }
            });
        });
    }
}

/// `sm_53 – sm_75`
fn range(band: &Band) -> String {
    match &band.cpus[..] {
        [first, .., last] => format!("{first} – {last}"),
        cpus => cpus.concat(),
    }
}

fn column(ui: &mut Ui, session: &mut Session, bands: &[Band], index: usize) {
    let (theme, band) = (theme::of(ui), &bands[index]);
    ui.painter().vline(ui.max_rect().right() - 0.5, ui.max_rect().y_range(), (1.0, theme.border));
    Frame::new().fill(theme.raised).inner_margin(Margin::symmetric(10, 8)).show(ui, |ui| {
        ui.take_available_width();
        ui.horizontal(|ui| {
            ui.heading(range(band)).on_hover_text(band.cpus.join(", "));
            match band.has_errors {
                true => ui.colored_label(theme.error, "does not compile"),
                false => ui.weak(widgets::counted(band.instruction_count, "instruction")),
            };
            widgets::right_aligned(ui, |ui| {
                if ui
                    .button("Explore")
                    .accessible_name(format!("Explore {}", band.cpus[0]))
                    .clicked()
                {
                    session.choose_cpu(&band.cpus[0]);
                    session.send(Command::ShowView(ViewKind::Explore));
                }
            });
        });
        ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(CAUSES_HEIGHT)
            .max_height(CAUSES_HEIGHT)
            .show(ui, |ui| causes(ui, session, bands, index));
    });
    let mnemonic = |line: &str| line.split_whitespace().next().map(str::to_owned);
    let earlier = index
        .checked_sub(1)
        .map(|before| bands[before].output.lines().filter_map(mnemonic).collect::<HashSet<_>>());
    let lines: Vec<_> = band.output.lines().collect();
    ui.push_id("listing", |ui| {
        Rows { count: lines.len(), ..Rows::default() }.show(ui, |row| {
            let line = widgets::without_tabs(lines[row.index]);
            let Some(own) = mnemonic(&line) else { return };
            let is_new = earlier.as_ref().is_some_and(|earlier| !earlier.contains(&own));
            if is_new {
                row.fill(theme.tint(theme.success));
            }
            row.interact(line.trim(), Emphasis::None, is_new.then_some(theme.success))
                .on_hover_text_at_pointer(RichText::new(line.trim()).monospace());
            row.line(highlight::job(theme, Language::Assembly, &line), None);
        });
    });
}

fn causes(ui: &mut Ui, session: &mut Session, bands: &[Band], index: usize) {
    let note = match (index.checked_sub(1), bands[index].same_as) {
        (None, _) => format!("The same on {}.", bands[index].cpus.join(", ")),
        (Some(_), Some(twin)) => format!("The same as on {}. What changed:", range(&bands[twin])),
        (Some(before), None) => {
            format!("What changed since {}:", bands[before].cpus.last().map_or("", String::as_str))
        }
    };
    ui.label(RichText::new(note).small().weak());
    for cause in &bands[index].causes {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 14.0;
            ui.add(
                egui::Label::new(widgets::prose_job(&cause.text, 12.5, theme::of(ui).text)).wrap(),
            );
            cause
                .place
                .iter()
                .for_each(|(_, location)| widgets::definition_link(ui, session, location));
        });
    }
}
