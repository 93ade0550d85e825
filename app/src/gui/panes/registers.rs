//! One row for each virtual register, with its class and the reason for it.

use std::collections::HashSet;

use egui::Ui;
use isel_engine::report::view::{FunctionView, Item, RegisterView};

use crate::gui::command::Command;
use crate::gui::session::{Follower, Move, Session};
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar, Rows};

#[derive(Default)]
pub struct RegistersPane {
    follower: Follower,
    find: FindBar,
}

/// A row for each of the function's registers, scrolled to the selection or the block.
pub fn rows<'a>(
    ui: &mut Ui,
    session: &Session,
    view: &FunctionView,
    follower: &mut Follower,
    find: &mut FindBar,
) -> Rows<'a> {
    let mut registers = view.registers.iter();
    let mut rows = Rows { count: registers.len(), ..Rows::default() };
    match follower.poll(session) {
        Some(Move::Selection(links)) => {
            rows.reveal = registers.position(|register| links.registers.contains(&register.id));
        }
        Some(Move::Block(id)) => {
            let lines = view.cost_of(id).map_or(&[][..], |cost| &view.output[cost.lines.clone()]);
            let own: HashSet<_> = lines.iter().filter_map(|line| line.instruction).collect();
            rows.start_at = registers.position(|register| own.contains(&register.definition));
        }
        None => {}
    }
    rows.searched(ui, find, |index| {
        let register = &view.registers[index];
        format!("{} {} {} {}", register.name(), value(register), register.class, register.why)
    })
}

/// The source's name for what it holds, or else the IR's.
pub fn value(register: &RegisterView) -> &str {
    register.variable.as_deref().or(register.value.as_deref()).unwrap_or_default()
}

impl View for RegistersPane {
    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
    }

    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone().filter(|view| !view.registers.is_empty()) else {
            return widgets::placeholder(ui, "Each value's register class is listed here.");
        };
        let theme = theme::of(ui);
        let rows = rows(ui, session, &view, &mut self.follower, &mut self.find);
        let spare = (ui.available_width() - 270.0).max(80.0);
        let columns =
            &[("Register", 70.0), ("Value", 72.0), ("Type", 50.0), ("Class", 76.0), ("Why", spare)];
        Rows { columns, ..rows }.show(ui, |row| {
            let register = &view.registers[row.index];
            let emphasis = session.focus.emphasis(|links| links.registers.contains(&register.id));
            let label = format!("{} in {}: {}", register.name(), register.class, register.why);
            let response = row.interact(
                &label,
                emphasis,
                Some(theme.mark(view.colour_line(register.ir_line))),
            );
            session.focus.attach(&response, Item::Register(register.id));
            row.cell(0, widgets::code_job(&register.name(), theme.text));
            row.cell(1, widgets::code_job(value(register), theme.weak_text));
            row.cell(2, widgets::code_job(&register.ty, theme.type_name));
            row.cell(3, widgets::code_job(register.class, theme.symbol));
            let mut why = widgets::prose_job(
                if register.divergent == Some(true) { "◆ " } else { "" },
                10.0,
                theme.divergent,
            );
            widgets::append_prose(&mut why, &register.why, theme::SMALL_SIZE, theme.weak_text);
            row.cell(4, why);
            response.on_hover_ui_at_pointer(|ui| {
                widgets::prose(
                    ui,
                    &format!("`{}` is in `{}`: {}.", register.name(), register.class, register.why),
                );
                widgets::prose(ui, &format!("`{}`: {}", register.class, register.class_meaning));
            });
        });
    }
}
