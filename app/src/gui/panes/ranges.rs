//! Register pressure over the instructions, and under it each register's live range.

use egui::{Align2, FontId, Mesh, Rangef, Rect, Sense, Ui, pos2, vec2};
use isel_engine::report::view::{FunctionView, Item, LiveRanges, Pressure};
use isel_engine::source::Cancel;

use super::registers;
use crate::gui::command::Command;
use crate::gui::session::{Follower, Session};
use crate::gui::task::Task;
use crate::gui::theme;
use crate::gui::views::View;
use crate::gui::widgets::{self, FindBar};

/// Left of the charts, for names.
const LEGEND_WIDTH: f32 = 170.0;
const CHART_HEIGHT: f32 = 30.0;

#[derive(Default)]
pub struct RangesPane {
    measuring: Task<(u64, LiveRanges)>,
    follower: Follower,
    find: FindBar,
}

/// Maps points in time to the screen.
#[derive(Clone, Copy)]
struct Axis {
    across: Rangef,
    points: usize,
}

impl Axis {
    fn span(self, start: usize, end: usize) -> Rangef {
        let x = |point: usize| egui::lerp(self.across, point as f32 / self.points as f32);
        Rangef::new(x(start), x(end).max(x(start) + 1.0))
    }

    fn point_at(self, x: f32) -> usize {
        (((x - self.across.min) / self.across.span() * self.points as f32) as usize)
            .min(self.points - 1)
    }
}

impl View for RangesPane {
    fn receive(&mut self, command: &Command, _: &mut Session) {
        self.find.receive(command);
    }

    fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(view) = session.view.clone().filter(|view| !view.registers.is_empty()) else {
            return widgets::placeholder(ui, "Live ranges and register pressure appear here.");
        };
        let (theme, generation) = (theme::of(ui), session.generation);
        let outcome = self.measuring.get(ui.ctx(), generation, || {
            let view = view.clone();
            move |_: &Cancel| (generation, view.live_ranges())
        });
        let Some((_, ranges)) = widgets::arrived(ui, outcome).filter(|(of, _)| *of == generation)
        else {
            return;
        };
        let rows = registers::rows(ui, session, &view, &mut self.follower, &mut self.find);
        let pane = ui.available_rect_before_wrap();
        let left = pane.left() + LEGEND_WIDTH.min(pane.width() / 2.0);
        let axis =
            Axis { across: Rangef::new(left, pane.right() - 12.0), points: 2 * ranges.slots.len() };
        ui.add_space(6.0);
        for pressure in &ranges.pressure {
            chart(ui, session, &view, ranges, pressure, axis);
        }
        ui.separator();
        rows.show(ui, |row| {
            let register = &view.registers[row.index];
            let emphasis = session.focus.emphasis(|links| links.registers.contains(&register.id));
            let response =
                row.interact(&format!("Live range of {}", register.name()), emphasis, None);
            session.focus.attach(&response, Item::Register(register.id));
            let mut legend = widgets::code_job(&format!("{:8}", register.name()), theme.text);
            widgets::append_prose(
                &mut legend,
                &format!("`{}`", registers::value(register)),
                12.5,
                theme.weak_text,
            );
            row.paint(
                row.rect.with_min_x(pane.left() + 10.0).with_max_x(left - 6.0),
                Align2::LEFT_CENTER,
                legend,
            );
            for span in &ranges.spans[row.index] {
                let bar = Rect::from_x_y_ranges(
                    axis.span(span.start, span.end),
                    row.rect.y_range().shrink(5.0),
                );
                row.ui.painter().rect_filled(
                    bar,
                    2.0,
                    theme.mark(view.colour_line(register.ir_line)),
                );
            }
        });
        for (slot, _) in
            ranges.slots.iter().enumerate().rev().skip(1).filter(|(_, slot)| slot.is_none())
        {
            ui.painter().vline(
                axis.span(2 * slot + 2, 2 * slot + 2).min,
                pane.y_range(),
                (1.0, theme.border),
            );
        }
    }
}

/// Pointing at it points at the instruction at that time.
fn chart(
    ui: &mut Ui,
    session: &mut Session,
    view: &FunctionView,
    ranges: &LiveRanges,
    pressure: &Pressure,
    axis: Axis,
) {
    let theme = theme::of(ui);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), CHART_HEIGHT), Sense::CLICK);
    let legend = format!("Peak of {}: {}", pressure.name, pressure.peak);
    ui.painter().text(
        rect.left_center() + vec2(10.0, 0.0),
        Align2::LEFT_CENTER,
        &legend,
        FontId::proportional(theme::BODY_SIZE),
        theme.text,
    );
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(Rect::from_x_y_ranges(axis.across, rect.y_range()), theme.raised);
    let mut start = 0;
    for run in pressure.in_use.chunk_by(|a, b| a == b) {
        let (across, height) = (
            axis.span(start, start + run.len()),
            CHART_HEIGHT * run[0] as f32 / pressure.peak.max(1) as f32,
        );
        let colour = theme
            .raised
            .lerp_to_gamma(theme.accent, if run[0] == pressure.peak { 0.8 } else { 0.45 });
        mesh.add_colored_rect(
            Rect::from_min_max(
                pos2(across.min, rect.bottom() - height),
                pos2(across.max, rect.bottom()),
            ),
            colour,
        );
        start += run.len();
    }
    ui.painter().add(mesh);
    let point = response
        .hover_pos()
        .filter(|pointer| axis.across.contains(pointer.x))
        .map(|pointer| axis.point_at(pointer.x));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, &legend));
    if let Some((point, id)) = point.and_then(|point| Some((point, ranges.slots[point / 2]?))) {
        session.focus.attach(&response, Item::Instruction(id));
        let instruction = view.describe_instruction(id).map_or("a copy", |(name, _)| name);
        response.on_hover_text_at_pointer(format!(
            "{} in use at {instruction}",
            pressure.in_use[point]
        ));
    }
}
