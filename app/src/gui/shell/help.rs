//! The keys, and what the marks in the DAG mean.

use egui::{Context, Grid, Id, Modal, RichText, Ui};

use crate::gui::command::Command;
use crate::gui::theme;

/// Returns whether it stays open.
pub fn show(ctx: &Context) -> bool {
    let modal = Modal::new(Id::unique("help")).show(ctx, |ui| {
        ui.set_width(660.0);
        ui.spacing_mut().interact_size.y = 15.0;
        let keyed = Command::all()
            .filter_map(|command| Some((command.shortcut()?.modifiers.is_none(), command)));
        let (plain, modified): (Vec<_>, Vec<_>) = keyed.partition(|(is_plain, _)| *is_plain);
        let height = ctx.content_rect().height() - 100.0;
        egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(
            ui,
            |ui| {
                ui.columns_const(|[left, right]| {
                    for (ui, title, commands) in
                        [(left, "Anywhere", modified), (right, "While not typing", plain)]
                    {
                        table(
                            ui,
                            title,
                            commands.iter().map(|(_, command)| {
                                (RichText::new(command.shortcut_text(ctx)).weak(), command.title())
                            }),
                        );
                    }
                });
                ui.separator();
                marks(ui);
            },
        );
        ui.vertical_centered(|ui| ui.button("Close").clicked()).inner
    });
    !modal.inner && !modal.should_close()
}

fn marks(ui: &mut Ui) {
    let theme = theme::of(ui);
    let marks = [
        (
            "———",
            theme.data_edge,
            "A value. It flows down from the node that computes it to a node that uses it.",
        ),
        (
            "- - - -",
            theme.chain_edge,
            "A chain, which orders side effects. Thick orange glue keeps two nodes together.",
        ),
        ("42", theme.number, "A constant, register or symbol, written in the port that uses it."),
        ("◆", theme.divergent, "Divergent: the lanes of a wave may hold different values."),
        (
            "■",
            theme.mark(Some(0)),
            "A tile: the nodes that one pattern covers. Their line and instructions share its colour.",
        ),
        (
            "+3",
            theme.accent,
            "In a large DAG, operands or users that are folded away. Click to unfold them.",
        ),
        (
            "Mouse",
            theme.weak_text,
            "Drag or scroll to pan. Pinch, Ctrl+scroll or double-click to zoom.",
        ),
    ];
    table(
        ui,
        "In the DAG",
        marks
            .into_iter()
            .map(|(sign, colour, meaning)| (RichText::new(sign).color(colour), meaning.to_owned())),
    );
}

fn table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (RichText, String)>) {
    ui.heading(title);
    Grid::new(title).spacing([14.0, 3.0]).show(ui, |ui| {
        for (sign, meaning) in rows {
            ui.label(sign);
            ui.label(meaning);
            ui.end_row();
        }
    });
}
