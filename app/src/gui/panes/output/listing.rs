//! Lines of assembly or machine IR, linked to the selection.

use egui::{Align2, Ui};
use isel_engine::report::view::{
    BlockCost, FunctionView, Item, MachineInstId, OutputLine, describe_mix,
};

use super::disagreement::Disagreement;
use crate::gui::highlight::{self, Language};
use crate::gui::panes::{matches, summary};
use crate::gui::session::{Emphasis, Follower, Move, Session};
use crate::gui::theme;
use crate::gui::widgets::{self, FindBar, Row, Rows};

#[derive(Default)]
pub struct Lister {
    pub find: FindBar,
    follower: Follower,
}

/// What a row shows: a line, the start of a block, or a label that is both.
#[derive(Clone, Copy)]
struct Entry<'a> {
    line: Option<usize>,
    block: Option<&'a BlockCost>,
}

fn entries<'a>(lines: &[OutputLine], costs: &'a [BlockCost]) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut costs = costs.iter().peekable();
    for line in 0..lines.len() {
        while let Some(cost) = costs.next_if(|cost| cost.lines.start <= line) {
            let is_label =
                |it: &mut Entry| it.line.is_some_and(|at| lines[at].text.trim_end().ends_with(':'));
            let label = entries.pop_if(is_label).and_then(|entry| entry.line);
            entries.push(Entry { line: label, block: Some(cost) });
        }
        entries.push(Entry { line: Some(line), block: None });
    }
    entries
}

impl Lister {
    pub fn show_plain(&mut self, ui: &mut Ui, lines: &[&str]) {
        let least_width = widgets::listing_width(lines.iter().copied());
        let rows = Rows { count: lines.len(), least_width, ..Rows::default() };
        rows.searched(ui, &mut self.find, |index| lines[index].to_owned()).show(ui, |row| {
            let line = widgets::without_tabs(lines[row.index]);
            row.interact(
                if line.trim().is_empty() { "Empty line" } else { line.trim() },
                Emphasis::None,
                None,
            );
            row.line(highlight::job(theme::of(row.ui), Language::Assembly, &line), None);
        });
    }

    /// In machine IR, the margin marks what `pass` has just done.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        view: &FunctionView,
        lines: &[OutputLine],
        pass: Option<&str>,
        with_llc: Option<&Disagreement>,
    ) {
        let theme = theme::of(ui);
        let language = if pass.is_some() { Language::Machine } else { Language::Assembly };
        let has_blocks = pass.is_none() && view.blocks.len() > 1;
        let entries = entries(lines, if has_blocks { &view.costs } else { &[] });
        let line_of = |entry: &Entry| entry.line.map(|index| &lines[index]);
        let row_where = |test: &dyn Fn(&OutputLine) -> bool| {
            entries.iter().position(|entry| line_of(entry).is_some_and(test))
        };
        let least_width = widgets::listing_width(lines.iter().map(|line| line.text.as_str()));
        let mut rows = Rows { count: entries.len(), least_width, ..Rows::default() };
        match self.follower.poll(session) {
            Some(Move::Selection(links)) => {
                let is_linked = |it: &OutputLine| {
                    it.instruction.is_some_and(|id| links.instructions.contains(&id))
                };
                let of_subject = row_where(&|line| is_linked(line) && line.ir_line == links.line);
                rows.reveal = of_subject.or_else(|| row_where(&is_linked));
            }
            Some(Move::Block(id)) if id == view.blocks[0].id => rows.start_at = Some(0),
            Some(Move::Block(id)) => {
                let heading = entries.iter().position(|it| it.block.is_some_and(|it| it.id == id));
                rows.start_at =
                    heading.or_else(|| row_where(&|it| it.node.is_some_and(|it| it.block == id)));
            }
            None => {}
        }
        let text = |index: usize| {
            let own = line_of(&entries[index]).map_or("", |line| &line.text);
            format!("{own} {}", entries[index].block.map_or("", |cost| &cost.name))
        };
        rows.searched(ui, &mut self.find, text).show(ui, |row| {
            let entry = entries[row.index];
            let text =
                line_of(&entry).map(|line| widgets::without_tabs(&line.text)).unwrap_or_default();
            if let Some(cost) = entry.block {
                return block_heading(row, session, view, cost, &text);
            }
            let Some((line, id)) = line_of(&entry).and_then(|it| Some((it, it.instruction?)))
            else {
                return row.line(highlight::job(theme, language, &text), None);
            };
            let differs =
                with_llc.filter(|it| entry.line.is_some_and(|at| it.marked.contains(&at)));
            let label = format!("{}{}", text.trim(), if differs.is_some() { " ≠ llc" } else { "" });
            let emphasis = session.focus.emphasis(|links| links.instructions.contains(&id));
            let response =
                row.interact(&label, emphasis, Some(theme.mark(view.colour_line(line.ir_line))));
            session.focus.attach(&response, Item::Instruction(id));
            // A line of source may light up hundreds of these, and the other panes are about one.
            if emphasis == Emphasis::Selected
                && line.ir_line.is_some()
                && line.ir_line == session.focus.line()
            {
                row.ui.painter().rect_stroke(
                    row.rect,
                    0.0,
                    (1.0, theme.accent),
                    egui::StrokeKind::Inside,
                );
            }
            if differs.is_some() {
                let margin = row.rect.with_min_x(row.rect.left() + 8.0);
                row.paint(margin, Align2::LEFT_CENTER, widgets::code_job("≠", theme.warning));
            }
            let matched = line.matched.and_then(|index| view.matches.get(index));
            let remark = match pass {
                Some(pass) if line.added_by == Some(pass) => Some(("added", theme.success)),
                Some(pass) => line.changed_by.contains(&pass).then_some(("changed", theme.warning)),
                None => line
                    .added_by
                    .or(matched.map(|it| it.maker.name()))
                    .map(|it| (it, theme.comment)),
            };
            row.line(
                highlight::job(theme, language, &text),
                remark.map(|(text, colour)| widgets::prose_job(text, 10.5, colour)),
            );
            response.on_hover_ui_at_pointer(|ui| {
                explain(ui, view, line, id);
                differs
                    .into_iter()
                    .for_each(|it| _ = ui.colored_label(theme.warning, it.describe()));
            });
        });
    }
}

fn block_heading(
    row: &mut Row,
    session: &mut Session,
    view: &FunctionView,
    cost: &BlockCost,
    label: &str,
) {
    let (theme, family) = (theme::of(row.ui), view.compilation.job().family());
    let words = format!("{}  {}: {}", cost.name, cost.size(), describe_mix(&cost.mix, family));
    row.fill(if cost.loop_depth > 0 { theme.tint(theme.warning) } else { theme.raised });
    let response = row.interact(format!("{label} {words}").trim(), Emphasis::None, None);
    let mut job = highlight::job(theme, Language::Assembly, label);
    let gap = if label.is_empty() { "" } else { "  " };
    widgets::append_prose(&mut job, &format!("{gap}{words}"), 10.5, theme.weak_text);
    row.line(job, None);
    if response.on_hover_ui_at_pointer(|ui| summary::explain_mix(ui, cost, family)).clicked() {
        session.choose_block(cost.id);
    }
}

fn explain(ui: &mut Ui, view: &FunctionView, line: &OutputLine, id: MachineInstId) {
    if let Some((name, meaning)) = view.describe_instruction(id) {
        widgets::prose(ui, &format!("`{name}`  {meaning}"));
    }
    if let Some(matched) = line.matched.and_then(|index| view.matches.get(index)) {
        matches::explain(ui, view, matched);
    }
    let added = line.added_by.iter().map(|name| (name, "Added"));
    for (name, verb) in added.chain(line.changed_by.iter().map(|name| (name, "Changed"))) {
        let why = view.passes.iter().find(|pass| pass.name == *name).map_or("", |pass| pass.why);
        widgets::prose(ui, &format!("{verb} by `{name}`: {why}"));
    }
}
