//! Paints what goes with an editor's text: line numbers, remarks and errors.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Galley, Pos2, Rect, Shape, Ui, pos2, vec2};
use isel_engine::source::Diagnostic;

use super::LineStyle;
use crate::gui::theme::{self, ROW_HEIGHT, Theme};

const REMARK_GAP: f32 = 16.0;

/// The text as laid out in this frame.
pub struct Page<'a> {
    pub ui: &'a Ui,
    pub theme: &'a Theme,
    pub galley: &'a Galley,
    /// Where the galley starts.
    pub origin: Pos2,
    /// The rows of `text` that come before the galley's.
    pub first_row: usize,
    pub text: &'a str,
    pub gutter: f32,
    /// Rows, from 0.
    pub visible: Range<usize>,
    /// From [`row_starts`].
    pub starts: Vec<usize>,
}

impl Page<'_> {
    /// The font stands at the top of its line, so the rectangle is raised to centre it.
    pub fn row(&self, index: usize) -> Option<Rect> {
        Some(
            self.galley
                .rows
                .get(index.checked_sub(self.first_row)?)?
                .rect()
                .translate(self.origin.to_vec2() - vec2(0.0, 1.0)),
        )
    }

    pub fn row_at(&self, pointer: Pos2) -> usize {
        self.first_row + ((pointer.y - self.origin.y) / ROW_HEIGHT) as usize
    }

    /// The whole width of a row, also of one that is not laid out.
    pub fn band(&self, index: usize) -> Rect {
        let top = self.origin.y + (index as f32 - self.first_row as f32) * ROW_HEIGHT;
        Rect::from_x_y_ranges(self.ui.clip_rect().x_range(), top..=top + ROW_HEIGHT)
    }

    /// The part of a range of bytes that is on its first line, if that is in sight.
    pub fn span(&self, range: &Range<usize>) -> Option<Rect> {
        let (index, start) = self.locate(range.start)?;
        let column = |end: usize| Some(self.text.get(start..end)?.chars().count());
        let (rect, row) = (self.row(index)?, &self.galley.rows[index - self.first_row]);
        let x = |column: usize| rect.left() + row.x_offset(column.into());
        let left = x(column(range.start)?);
        Some(Rect::from_x_y_ranges(
            left..=x(column(range.end.min(self.text.len()))?).max(left + 7.0),
            rect.y_range(),
        ))
    }

    /// The row of a byte and the byte at which that row starts, if it is in sight.
    fn locate(&self, offset: usize) -> Option<(usize, usize)> {
        let after = self.starts.partition_point(|&start| start <= offset);
        let within = after.checked_sub(1).filter(|_| after < self.starts.len())?;
        Some((self.visible.start + within, self.starts[within]))
    }

    /// A remark does not widen the text, so one that runs past the edge becomes a tooltip.
    pub fn offer_hidden_remark(
        &self,
        response: &egui::Response,
        style: &dyn Fn(usize) -> LineStyle,
    ) {
        let Some(pointer) = response.hover_pos() else { return };
        let index = self.row_at(pointer);
        let Some((row, remark)) =
            self.row(index).and_then(|row| Some((row, style(index + 1).remark?)))
        else {
            return;
        };
        let font = FontId::proportional(theme::SMALL_SIZE);
        let width =
            self.ui.painter().layout_no_wrap(remark.clone(), font, self.theme.text).size().x;
        if row.right() + REMARK_GAP + width > self.ui.clip_rect().right() {
            response.clone().on_hover_text_at_pointer(remark);
        }
    }

    /// Paints the gutter, remarks and errors, and returns what belongs behind the text.
    pub fn paint_lines(
        &self,
        style: &dyn Fn(usize) -> LineStyle,
        remark_colour: Color32,
        diagnostics: &[&Diagnostic],
    ) -> Vec<Shape> {
        let (theme, painter, sight) = (self.theme, self.ui.painter(), self.ui.clip_rect());
        let located = diagnostics.iter().filter_map(|diagnostic| {
            let range = diagnostic.span?.range();
            let colour = if diagnostic.is_error() { theme.error } else { theme.warning };
            Some((
                self.locate(range.start)?.0,
                self.span(&range)?,
                colour,
                diagnostic.message.as_str(),
            ))
        });
        let problems: Vec<_> = located.collect();
        for &(_, rect, colour, _) in &problems {
            let wave = (0..=(rect.width() / 2.0) as usize).map(|step| {
                pos2(rect.left() + 2.0 * step as f32, rect.bottom() - 1.0 - 2.0 * (step % 2) as f32)
            });
            painter.line(wave.collect(), (1.0, colour));
        }
        let mut behind = Vec::new();
        let mut numbers = vec![Shape::rect_filled(
            sight.with_max_x(sight.left() + self.gutter - 6.0),
            0.0,
            theme.pane,
        )];
        for (index, row) in self.visible.clone().map_while(|index| Some((index, self.row(index)?)))
        {
            let LineStyle { fill, stripe, remark } = style(index + 1);
            let problem = problems
                .iter()
                .find(|problem| problem.0 == index)
                .map(|&(_, _, colour, message)| (colour, message));
            let band = Rect::from_x_y_ranges(sight.x_range(), row.y_range());
            behind.extend(
                fill.or(problem.map(|(colour, _)| theme.tint(colour)))
                    .map(|fill| Shape::rect_filled(band, 0.0, fill)),
            );
            if let Some((colour, words)) =
                problem.or(remark.as_deref().map(|remark| (remark_colour, remark)))
            {
                painter.text(
                    row.right_center() + vec2(REMARK_GAP, 0.0),
                    Align2::LEFT_CENTER,
                    words,
                    FontId::proportional(theme::SMALL_SIZE),
                    colour,
                );
            }
            let edge = sight.left() + self.gutter - 6.0;
            numbers.extend(stripe.map(|colour| {
                Shape::rect_filled(band.with_min_x(edge - 3.0).with_max_x(edge), 0.0, colour)
            }));
            let colour = problem.map_or(theme.comment, |(colour, _)| colour);
            let number =
                painter.layout_no_wrap((index + 1).to_string(), FontId::monospace(11.0), colour);
            let corner = Align2::RIGHT_CENTER
                .anchor_size(pos2(edge - 7.0, row.center().y), number.size())
                .min;
            numbers.push(Shape::galley(corner, number, colour));
        }
        painter.extend(numbers);
        behind
    }
}

/// The byte at which each visible row starts, and one more for the end of the last.
pub fn row_starts(text: &str, visible: &Range<usize>) -> Vec<usize> {
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    starts.chain([text.len() + 1]).skip(visible.start).take(visible.len() + 1).collect()
}
