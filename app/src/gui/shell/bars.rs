//! The bars above and below the view.

use egui::{Button, Frame, Label, Margin, MenuBar, Panel, RichText, ScrollArea, Ui};

use super::{App, menus, pickers};
use crate::gui::command::Command;
use crate::gui::task::Activity;
use crate::gui::theme;
use crate::gui::views::ViewKind;
use crate::gui::widgets;

/// A scroll bar of the usual width would cover half of the row, and take its clicks.
fn scrolling_row<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) {
    ui.spacing_mut().scroll.bar_width = 3.0;
    ScrollArea::horizontal().show(ui, content);
}

impl App {
    pub(super) fn show_bars(&mut self, ui: &mut Ui) {
        let frame = |top, bottom| {
            Frame::new().fill(theme::of(ui).chrome).inner_margin(Margin {
                left: 6,
                right: 6,
                top,
                bottom,
            })
        };
        let (menu_frame, tab_frame, status_frame) = (frame(5, 2), frame(2, 4), frame(1, 1));
        Panel::top("menus").frame(menu_frame).show_separator_line(false).show(ui, |ui| {
            let style = ui.style().clone();
            MenuBar::new().ui(ui, |ui| {
                let session = &mut self.tabs[self.current].session;
                ui.spacing_mut().button_padding.x = 6.0;
                ui.spacing_mut().item_spacing.x = 0.0;
                menus::show(ui, session, &self.settings.recent);
                ui.set_style(style);
                ui.add_space(14.0);
                scrolling_row(ui, |ui| pickers::show(ui, session));
            });
        });
        Panel::top("tabs").frame(tab_frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                self.view_switch(ui);
                ui.add(egui::Separator::default().spacing(18.0));
                scrolling_row(ui, |ui| self.file_tabs(ui));
            });
        });
        Panel::bottom("status").frame(status_frame).show_separator_line(false).show(ui, |ui| {
            ui.horizontal(|ui| widgets::right_aligned(ui, |ui| self.status(ui)));
        });
    }

    fn view_switch(&mut self, ui: &mut Ui) {
        for &view in ViewKind::ALL {
            let command = Command::ShowView(view);
            let response = ui.add(Button::selectable(self.tab().view == view, view.title()));
            if response
                .accessible_name(command.title())
                .on_hover_text(command.hint(ui.ctx()))
                .clicked()
            {
                self.session().send(command);
            }
        }
    }

    fn file_tabs(&mut self, ui: &mut Ui) {
        let theme = theme::of(ui);
        for index in 0..self.tabs.len() {
            let (session, is_current) = (&self.tabs[index].session, index == self.current);
            let (title, mark) =
                (session.title(), if session.has_unsaved_work() { " •" } else { "" });
            let place = session
                .path
                .as_ref()
                .map_or("Not in a file".into(), |path| path.display().to_string());
            let frame = Frame::new().corner_radius(4).inner_margin(Margin::symmetric(7, 0));
            let shown =
                frame.fill(if is_current { theme.control } else { theme.chrome }).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.x = 7.0;
                    let text = RichText::new(format!("{title}{mark}")).color(if is_current {
                        theme.strong_text
                    } else {
                        theme.weak_text
                    });
                    let tab = ui
                        .add(Button::new(text).frame(false))
                        .accessible_name(format!("Tab {title}{mark}"))
                        .on_hover_text(place);
                    let close = ui
                        .add(Button::new(RichText::new("×").weak()).frame(false))
                        .accessible_name(format!("Close {title}"));
                    (tab.clicked(), close.clicked() || tab.middle_clicked())
                });
            let (opens, closes) = shown.inner;
            if opens || closes {
                self.current = index;
                ui.request_repaint();
            }
            if closes {
                self.session().send(Command::CloseTab);
            }
        }
        let new = ui.add(Button::selectable(false, "+")).accessible_name("Add a tab");
        if new.on_hover_text(Command::New.hint(ui.ctx())).clicked() {
            self.session().send(Command::New);
        }
    }

    /// From right to left.
    fn status(&mut self, ui: &mut Ui) {
        let theme = theme::of(ui);
        for (text, command) in [("Keys and marks", Command::Help), ("Commands", Command::Palette)] {
            let text = RichText::new(format!("{text}  {}", command.shortcut_text(ui.ctx())))
                .small()
                .weak();
            if ui.add(Button::selectable(false, text)).clicked() {
                self.session().send(command);
            }
        }
        let session = &self.tabs[self.current].session;
        let (text, colour) = match (&self.notice, &session.job) {
            _ if self.activity == Activity::Slow => ("Working…".into(), theme.accent),
            (Some(notice), _) => {
                (notice.text.clone(), if notice.is_error { theme.error } else { theme.success })
            }
            (None, _)
                if session.is_stale || (session.has_source_errors() && session.view.is_some()) =>
            {
                ("The panes show the last result from before the error.".into(), theme.warning)
            }
            (None, Some(job)) if !job.disabled().is_empty() => (
                format!("{}  ·  without {}", job.flags(), job.disabled().join(", ")),
                theme.warning,
            ),
            (None, Some(job)) => {
                let notes = job
                    .notes()
                    .iter()
                    .map(|note| note.message.split(';').next().unwrap_or_default().to_owned());
                (
                    std::iter::once(job.flags().to_string())
                        .chain(notes)
                        .collect::<Vec<_>>()
                        .join("  ·  "),
                    theme.weak_text,
                )
            }
            (None, None) => (String::new(), theme.weak_text),
        };
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add(Label::new(RichText::new(text).small().color(colour)).truncate())
        });
    }
}
