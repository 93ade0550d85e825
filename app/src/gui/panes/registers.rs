//! One row for each virtual register, with its class and the reason for it.

use egui::Ui;
use isel_engine::report::view::{Item, RegisterView};

use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, Rows};

#[derive(Default)]
pub struct RegistersPane {
    seen: u64,
}

/// As the assembly names it, or else as the machine IR does.
pub fn name(register: &RegisterView) -> String {
    register.printed.clone().unwrap_or_else(|| format!("%{}", register.id.index()))
}

impl View for RegistersPane {
    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone().filter(|view| !view.registers.is_empty()) else {
            return widgets::placeholder(ui, "Each value's register class is listed here.");
        };
        let theme = theme::of(ui);
        let news = session.focus.news(&mut self.seen);
        let reveal = news.and_then(|links| {
            view.registers.iter().position(|register| links.registers.contains(&register.id))
        });
        let spare = (ui.available_width() - 270.0).max(80.0);
        let columns =
            &[("Register", 62.0), ("Value", 72.0), ("Type", 50.0), ("Class", 76.0), ("Why", spare)];
        Rows { count: view.registers.len(), columns, reveal, ..Rows::default() }.show(ui, |row| {
            let register = &view.registers[row.index];
            let emphasis = session.focus.emphasis(|links| links.registers.contains(&register.id));
            let label = format!("{} in {}: {}", name(register), register.class, register.why);
            let response = row.interact(&label, emphasis, Some(theme.mark(register.ir_line)));
            session.focus.attach(&response, Item::Register(register.id));
            row.cell(0, widgets::code_job(&name(register), theme.text));
            row.cell(
                1,
                widgets::code_job(register.value.as_deref().unwrap_or_default(), theme.weak_text),
            );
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
                    &format!(
                        "`%{}` is in `{}`: {}.",
                        register.id.index(),
                        register.class,
                        register.why
                    ),
                );
                widgets::prose(ui, &format!("`{}`: {}", register.class, register.class_meaning));
            });
        });
    }
}
