//! Two outputs in one list, so that they scroll together, under the change in their summaries.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Frame, Label, Margin, Ui};
use isel_engine::report::view::{
    ComparedLine, Difference, FunctionView, Item, OutputLine, SourcePlace, Summary,
};
use similar::Algorithm;

use crate::gui::highlight::{self, Language};
use crate::gui::session::{Emphasis, Follower, Move, Session};
use crate::gui::theme;
use crate::gui::widgets::{self, FindBar, Row, Rows};

pub struct Compared {
    views: [Arc<FunctionView>; 2],
    /// Which of them is the tab's own.
    own: usize,
    rows: Vec<ComparedLine>,
    /// Whether the sides are linked by lines of the source, and not of the IR.
    is_by_source: bool,
    /// For each line of the other side's text, that of the tab's own.
    own_lines: HashMap<usize, usize>,
}

impl Compared {
    pub fn new(views: [Arc<FunctionView>; 2], own: usize, sources: [Option<String>; 2]) -> Self {
        let is_by_source = views.iter().all(|view| view.debug_info().origin(&view.name).is_some());
        let lines = |side: usize| -> Vec<&str> {
            let source = sources[side].as_deref().or(sources[own].as_deref());
            let ir = views[side].compilation.job().document().text();
            if is_by_source { source.unwrap_or_default() } else { ir }.lines().collect()
        };
        let runs = similar::capture_diff_slices(Algorithm::Myers, &lines(1 - own), &lines(own));
        let pairs = runs.iter().flat_map(|run| run.old_range().zip(run.new_range()));
        let own_lines = pairs.map(|(other, own)| (other + 1, own + 1)).collect();
        Self { rows: views[0].compare_with(&views[1]), views, own, is_by_source, own_lines }
    }

    fn line(&self, row: usize, side: usize) -> Option<&OutputLine> {
        [self.rows[row].old, self.rows[row].new][side].map(|index| &self.views[side].output[index])
    }

    /// The line of the tab's own text that a side of a row comes from.
    fn origin(&self, row: usize, side: usize) -> Option<usize> {
        let line = self.line(row, side)?;
        let number = if self.is_by_source { line.source_line } else { line.ir_line }?;
        // Without the source at hand, the numbers are taken as they are.
        let is_plain = side == self.own || self.own_lines.is_empty();
        if is_plain { Some(number) } else { self.own_lines.get(&number).copied() }
    }

    fn item(&self, number: usize) -> Item {
        if self.is_by_source {
            Item::Source(SourcePlace::new(number, 0))
        } else {
            Item::Line(number)
        }
    }

    fn is_change(&self, row: usize) -> bool {
        !matches!(self.rows[row].difference, Difference::None | Difference::Registers)
    }
}

#[derive(Default)]
pub struct Table {
    pub find: FindBar,
    shows_only_changes: bool,
    follower: Follower,
}

impl Table {
    /// From right to left.
    pub fn tools(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.shows_only_changes, "Only changes")
            .on_hover_text("Hide the lines that differ at most in their registers");
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        compared: &Compared,
        titles: &[String; 2],
        summaries: [Option<Arc<Summary>>; 2],
    ) {
        Frame::new()
            .inner_margin(Margin::symmetric(10, 4))
            .show(ui, |ui| changes(ui, compared, summaries));
        let all = 0..compared.rows.len();
        let shown: Vec<usize> =
            all.filter(|&row| !self.shows_only_changes || compared.is_change(row)).collect();
        let columns = &[(&*titles[0], 1.0), (&*titles[1], 1.0)];
        let mut rows = Rows { count: shown.len(), columns, ..Rows::default() };
        let mut own = shown.iter().map(|&row| compared.line(row, compared.own));
        match self.follower.poll(session) {
            // A click in the table selects a whole line, whose first row may be far away.
            Some(Move::Selection(_))
                if ui.rect_contains_pointer(ui.available_rect_before_wrap())
                    && matches!(
                        session.focus.selected(),
                        Some(Item::Line(_) | Item::Source(_))
                    )
                    && !ui.ctx().text_edit_focused() => {}
            Some(Move::Selection(links)) => {
                rows.reveal = own.position(|line| line.is_some_and(|it| it.ir_line == links.line));
            }
            Some(Move::Block(id))
                if session.view.as_ref().is_some_and(|it| it.blocks[0].id != id) =>
            {
                rows.start_at = own
                    .position(|line| line.and_then(|it| it.node).is_some_and(|it| it.block == id));
            }
            _ => {}
        }
        let text = |row: usize, side: usize| {
            compared
                .line(shown[row], side)
                .map(|it| widgets::without_tabs(&it.text))
                .unwrap_or_default()
        };
        rows.searched(ui, &mut self.find, |row| text(row, 0) + &text(row, 1)).show(ui, |row| {
            let texts = [0, 1].map(|side| text(row.index, side));
            show_row(row, session, compared, shown[row.index], &texts);
        });
    }
}

fn show_row(
    row: &mut Row,
    session: &mut Session,
    compared: &Compared,
    index: usize,
    texts: &[String; 2],
) {
    let theme = theme::of(row.ui);
    let (marks, word) = match compared.rows[index].difference {
        Difference::None => (["", ""], "is"),
        Difference::Registers => (["", "~"], "has other registers in"),
        _ => (["−", "+"], "becomes"),
    };
    let origins = [0, 1].map(|side| compared.origin(index, side));
    let emphases = origins.map(|origin| {
        session.focus.emphasis(|links| {
            let lines = if compared.is_by_source { &links.source_lines } else { &links.lines };
            origin.is_some_and(|number| lines.contains(&number))
        })
    });
    let label = format!("[{}] {word} [{}]", texts[0].trim(), texts[1].trim());
    let response = row.interact(&label, Emphasis::None, None);
    response.widget_info(|| {
        egui::WidgetInfo::selected(
            egui::Role::Button,
            true,
            emphases.contains(&Emphasis::Selected),
            &label,
        )
    });
    for side in (0..2).filter(|&side| !texts[side].is_empty()) {
        let cell = row.cell_rect(side);
        let colour = if compared.is_change(index) {
            [theme.error, theme.success][side]
        } else {
            theme.weak_text
        };
        let fill = compared.is_change(index).then(|| theme.tint(colour));
        fill.into_iter().for_each(|fill| _ = row.ui.painter().rect_filled(cell, 0.0, fill));
        // A change keeps its colour, so the selection then shows only behind the line's number.
        let lit = if fill.is_some() { cell.with_min_x(cell.right() - 30.0) } else { cell };
        emphases[side]
            .fill(theme)
            .into_iter()
            .for_each(|fill| _ = row.ui.painter().rect_filled(lit, 0.0, fill));
        if let Some(number) = origins[side] {
            let stripe = cell.with_min_x(cell.left() - 3.0).with_max_x(cell.left());
            row.ui.painter().rect_filled(stripe, 0.0, theme.mark(Some(number)));
            if response.hover_pos().is_some_and(|pointer| cell.x_range().contains(pointer.x)) {
                session.focus.attach(&response, compared.item(number));
            }
        }
        let number = origins[side].map(|number| number.to_string()).unwrap_or_default();
        let left = row.paint(
            cell.shrink2(egui::vec2(4.0, 0.0)),
            egui::Align2::RIGHT_CENTER,
            widgets::prose_job(&number, 10.5, theme.comment),
        ) - 22.0;
        if texts[side].starts_with(' ') {
            row.paint(
                cell.with_min_x(cell.left() + 3.0),
                egui::Align2::LEFT_CENTER,
                widgets::code_job(marks[side], colour),
            );
        }
        row.paint(
            cell.with_max_x(left),
            egui::Align2::LEFT_CENTER,
            highlight::job(theme, Language::Assembly, &texts[side]),
        );
    }
}

/// The figures that differ, after a count of the lines that do.
fn changes(ui: &mut Ui, compared: &Compared, summaries: [Option<Arc<Summary>>; 2]) {
    let theme = theme::of(ui);
    let changed = (0..compared.rows.len()).filter(|&row| compared.is_change(row)).count();
    let has_other_registers =
        compared.rows.iter().any(|row| row.difference == Difference::Registers);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(14.0, 0.0);
        ui.label(widgets::bold(match changed {
            0 if has_other_registers => "Only registers differ".into(),
            0 => "No instruction differs".into(),
            _ => format!("{} changed", widgets::counted(changed, "line")),
        }));
        let [Some(old), Some(new)] = summaries else { return };
        for (name, values) in old.beside(&new).into_iter().filter(|(_, [old, new])| old != new) {
            let [old, new] = values.map(|value| value.map_or("none".into(), |it| it.to_string()));
            let mut job =
                widgets::prose_job(&format!("{name} "), theme::SMALL_SIZE, theme.weak_text);
            widgets::append_prose(
                &mut job,
                &format!("{old} → {new}"),
                theme::BODY_SIZE,
                theme.strong_text,
            );
            ui.add(Label::new(job).extend());
        }
    });
}
