//! Finds a command by typing a few of its words.

use egui::{Context, Id, Key, Modal, Modifiers, vec2};
use isel_engine::report::view::short_name;

use crate::gui::command::Command;
use crate::gui::session::{Emphasis, Session};
use crate::gui::theme;
use crate::gui::views::Counterpart;
use crate::gui::widgets::{self, Rows};

#[derive(Default)]
pub struct Palette {
    query: String,
    current: usize,
}

impl Palette {
    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, session: &mut Session) -> bool {
        let presses =
            |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let (up, down, is_entered) =
            (presses(Key::ArrowUp), presses(Key::ArrowDown), presses(Key::Enter) > 0);
        let modal = Modal::new(Id::unique("palette")).show(ctx, |ui| {
            ui.set_width(460.0);
            let response = widgets::field(ui, &mut self.query, "Type a command, a function or a CPU", f32::INFINITY);
            response.request_focus();
            let query = self.query.to_lowercase();
            let fits = |command: &Command| {
                let mangled = if let Command::ChooseFunction(name) = command { name } else { "" };
                let words = format!("{} {mangled}", command.title()).to_lowercase();
                query.split_whitespace().all(|word| words.contains(word))
            };
            let cpus = || session.job.iter().flat_map(|job| job.pattern_set().cpu_names()).map(str::to_owned);
            let functions = session.document.iter().flat_map(|it| it.function_names());
            let commands = Command::all()
                .chain(functions.map(|name| Command::ChooseFunction(name.to_owned())))
                .chain(cpus().map(Command::ChooseCpu))
                .chain(cpus().map(|cpu| Command::CompareWith(Counterpart::Cpu(cpu))));
            let mut commands: Vec<_> = commands.filter(fits).collect();
            // A function's name typed in full is not a word of some command.
            commands.sort_by_key(|command| {
                !matches!(command, Command::ChooseFunction(name) if short_name(name).to_lowercase() == query.trim())
            });
            self.current = if response.changed() {
                0
            } else {
                (self.current + down).saturating_sub(up).min(commands.len().saturating_sub(1))
            };
            let mut chosen = is_entered.then_some(self.current);
            let reveal = (up + down > 0 || response.changed()).then_some(self.current);
            if commands.is_empty() {
ui.weak("No command, function or CPU of this target has these words.");
}
ui.allocate_ui(vec2(460.0, 300.0), |ui| {
                Rows { count: commands.len(), reveal, ..Rows::default() }.show(ui, |row| {
                    let (command, theme) = (&commands[row.index], theme::of(row.ui));
                    let emphasis =
                        if row.index == self.current { Emphasis::Selected } else { Emphasis::None };
                    if row.interact(&command.title(), emphasis, None).clicked() {
                        chosen = Some(row.index);
                    }
                    let shortcut = widgets::prose_job(
                        &command.shortcut_text(ctx),
                        theme::SMALL_SIZE,
                        theme.weak_text,
                    );
                    row.line(
                        widgets::prose_job(&command.title(), theme::BODY_SIZE, theme.text),
                        Some(shortcut),
                    );
                });
            });
            chosen.and_then(|index| commands.get(index).cloned())
        });
        let stays_open = !modal.should_close() && modal.inner.is_none();
        modal.inner.into_iter().for_each(|command| session.send(command));
        stays_open
    }
}
