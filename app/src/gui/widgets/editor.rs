//! A code editor with line numbers, colours, inline errors and find.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Align2, Color32, Event, FontId, Frame, Galley, Id, Key, Margin, Modifiers, Pos2, Rect,
    ScrollArea, Shape, TextBuffer, TextEdit, TextFormat, Ui, pos2, vec2,
};
use isel_engine::source::Diagnostic;

use super::find::FindBar;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::theme::{self, ROW_HEIGHT, Theme};

const REMARK_GAP: f32 = 16.0;

/// How a line is marked.
#[derive(Default)]
pub struct LineStyle {
    pub fill: Option<Color32>,
    /// Beside the line number.
    pub stripe: Option<Color32>,
    /// After the end of the line.
    pub remark: Option<String>,
}

/// Lines count from 1.
#[derive(Default)]
pub struct Edited {
    pub changed: bool,
    pub hovered_line: Option<usize>,
    /// The line that the user has just clicked or moved the cursor to.
    pub entered_line: Option<usize>,
    /// The byte of that line at which the cursor stands, from 0.
    pub column: usize,
}

pub struct Editor {
    id: Id,
    /// The accessible name.
    label: &'static str,
    language: Language,
    /// Shown while there is no text.
    pub hint: &'static str,
    /// Whether the remarks are the program's own, and so should not draw the eye.
    pub has_faint_remarks: bool,
    /// How tall it was in the last frame.
    height: f32,
    find: FindBar,
    reveal: Option<usize>,
    /// Modifiers of an undo key to hand to the text once it has the keyboard.
    undo: Option<Modifiers>,
    cursor_line: Option<usize>,
}

impl Editor {
    /// The undo history and the scroll position are kept under `id`.
    pub fn new(id: Id, label: &'static str, language: Language) -> Self {
        Self {
            id,
            label,
            language,
            hint: "",
            has_faint_remarks: false,
            height: 0.0,
            find: FindBar::default(),
            reveal: None,
            undo: None,
            cursor_line: None,
        }
    }

    /// Scrolls to a line unless it is in sight.
    pub fn reveal(&mut self, line: usize) {
        self.reveal = Some(line);
    }

    pub fn has_keyboard(&self) -> bool {
        self.cursor_line.is_some()
    }

    /// Carries out find, undo and redo.
    pub fn receive(&mut self, command: &Command) {
        self.find.receive(command);
        if matches!(command, Command::Undo | Command::Redo) {
            self.undo = command.shortcut().map(|shortcut| shortcut.modifiers);
        }
    }

    /// The spans of `diagnostics` count in `text`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        text: &mut dyn TextBuffer,
        diagnostics: &[&Diagnostic],
        style: &dyn Fn(usize) -> LineStyle,
    ) -> Edited {
        let theme = theme::of(ui);
        let found = self.find.in_text(ui, text.as_str());
        if let Some(range) = &found.go_to {
            self.select(ui, text.as_str(), range);
        }
        if let Some(modifiers) = self.undo.take() {
            ui.memory_mut(|memory| memory.request_focus(self.id));
            ui.input_mut(|input| {
                input.events.push(Event::Key {
                    key: Key::Z,
                    physical_key: None,
                    pressed: true,
                    repeat: false,
                    modifiers,
                })
            });
        }
        let digits = (text.as_str().split('\n').count().ilog10() + 1).max(2);
        let gutter = 20.0 + 7.0 * digits as f32;
        let scroll = ScrollArea::both().id_salt(self.id).auto_shrink(false);
        let shown = scroll.show_viewport(ui, |ui, viewport| {
            let visible = (viewport.top() / ROW_HEIGHT - 2.0) as usize
                ..(viewport.bottom() / ROW_HEIGHT) as usize + 2;
            let language = self.language;
            let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| {
                ui.painter().layout_job(coloured(theme, language, text.as_str(), &visible))
            };
            let background = ui.painter().add(Shape::Noop);
            let margin = Margin { left: gutter as i8, right: 12, top: 4, bottom: 8 };
            let edit = TextEdit::multiline(text)
                .id(self.id)
                .code_editor()
                .hint_text(self.hint)
                .layouter(&mut layouter);
            let output = edit
                .frame(Frame::new().inner_margin(margin))
                .desired_width(f32::INFINITY)
                .min_size(viewport.size())
                .show(ui);
            let text = text.as_str();
            let starts = row_starts(text, &visible);
            let page = Page {
                ui,
                theme,
                galley: &output.galley,
                origin: output.galley_pos,
                text,
                gutter,
                visible,
                starts,
            };
            let remark_colour =
                if self.has_faint_remarks { theme.weak_text } else { theme.warning };
            let mut behind = page.paint_lines(style, remark_colour, diagnostics);
            behind.extend(
                found
                    .all
                    .iter()
                    .filter_map(|range| page.span(range))
                    .map(|rect| Shape::rect_filled(rect, 2.0, theme.found)),
            );
            ui.painter().set(background, behind);
            page.offer_hidden_remark(&output.response.response, style);
            self.scroll(&page, found.go_to.as_ref());
            self.outcome(&page, &output)
        });
        shown.inner
    }

    fn select(&mut self, ui: &Ui, text: &str, range: &Range<usize>) {
        let cursor = |offset: usize| CCursor::new(text[..offset].chars().count());
        let mut state = TextEdit::load_state(ui.ctx(), self.id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(cursor(range.start), cursor(range.end))));
        state.store(ui.ctx(), self.id);
    }

    fn scroll(&mut self, page: &Page, found: Option<&Range<usize>>) {
        let sight = page.ui.clip_rect();
        // A list of errors takes its room from the editor, and must not cover the line being typed.
        if sight.height() < std::mem::replace(&mut self.height, sight.height())
            && let Some(row) = self.cursor_line.and_then(|line| page.row(line - 1))
        {
            let band = Rect::from_x_y_ranges(sight.x_range(), row.y_range().expand(ROW_HEIGHT));
            if row.bottom() > sight.bottom() {
                let animation = egui::style::ScrollAnimation::none();
                page.ui.scroll_to_rect_animation(band, Some(Align::Max), animation);
            }
        }
        let line = self.reveal.take().and_then(|line| page.row(line.checked_sub(1)?));
        let line = line.map(|row| Rect::from_x_y_ranges(sight.x_range(), row.y_range()));
        let found = found.map(|range| {
            let cursor =
                CCursor::new(page.text.get(..range.start).unwrap_or_default().chars().count());
            page.galley.pos_from_cursor(cursor).translate(page.origin.to_vec2())
        });
        if let Some(rect) = found.or(line).filter(|rect| !sight.contains(rect.center())) {
            page.ui.scroll_to_rect(rect, Some(Align::Center));
        }
    }

    fn outcome(&mut self, page: &Page, output: &TextEditOutput) -> Edited {
        let response = output.response.response.clone().accessible_name(self.label);
        let line_at = |pointer: Pos2| ((pointer.y - page.origin.y) / ROW_HEIGHT) as usize + 1;
        let cursor = output.cursor_range.filter(|_| response.has_focus());
        let cursor_line = cursor.map(|range| page.galley.layout_from_cursor(range.primary).row + 1);
        let has_moved = std::mem::replace(&mut self.cursor_line, cursor_line) != cursor_line;
        let column = cursor.map_or(0, |range| {
            let before = page.text.chars().take(range.primary.index.into());
            before.fold(0, |column, c| if c == '\n' { 0 } else { column + c.len_utf8() })
        });
        Edited {
            column,
            changed: response.changed(),
            hovered_line: response
                .hover_pos()
                .map(line_at)
                .filter(|&line| line <= page.galley.rows.len()),
            entered_line: cursor_line.filter(|_| has_moved || response.clicked()),
        }
    }
}

/// Only the lines in sight get colours, so that a long file opens at once.
fn coloured(theme: &Theme, language: Language, text: &str, visible: &Range<usize>) -> LayoutJob {
    let format = |colour| TextFormat {
        line_height: Some(ROW_HEIGHT),
        ..TextFormat::simple(theme::code_font(), colour)
    };
    let mut job = LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() };
    let mut lines = text.split_inclusive('\n');
    let mut done: usize = lines.by_ref().take(visible.start).map(str::len).sum();
    job.append(&text[..done], 0.0, format(theme.text));
    for line in lines.take(visible.len()) {
        let content = line.trim_end_matches('\n');
        for (piece, colour) in highlight::pieces(theme, language, content)
            .into_iter()
            .chain([(&line[content.len()..], theme.text)])
        {
            job.append(piece, 0.0, format(colour));
        }
        done += line.len();
    }
    job.append(&text[done..], 0.0, format(theme.text));
    job
}

/// The text as laid out in this frame.
struct Page<'a> {
    ui: &'a Ui,
    theme: &'a Theme,
    galley: &'a Galley,
    origin: Pos2,
    text: &'a str,
    gutter: f32,
    /// Rows, from 0.
    visible: Range<usize>,
    /// From [`row_starts`].
    starts: Vec<usize>,
}

impl Page<'_> {
    /// The font stands at the top of its line, so the rectangle is raised to centre it.
    fn row(&self, index: usize) -> Option<Rect> {
        Some(self.galley.rows.get(index)?.rect().translate(self.origin.to_vec2() - vec2(0.0, 1.0)))
    }

    /// The part of a range of bytes that is on its first line, if that is in sight.
    fn span(&self, range: &Range<usize>) -> Option<Rect> {
        let (index, start) = self.locate(range.start)?;
        let column = |end: usize| Some(self.text.get(start..end)?.chars().count());
        let (rect, row) = (self.row(index)?, &self.galley.rows[index]);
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
    fn offer_hidden_remark(&self, response: &egui::Response, style: &dyn Fn(usize) -> LineStyle) {
        let Some(pointer) = response.hover_pos() else { return };
        let index = ((pointer.y - self.origin.y) / ROW_HEIGHT) as usize;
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
    fn paint_lines(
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
fn row_starts(text: &str, visible: &Range<usize>) -> Vec<usize> {
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    starts.chain([text.len() + 1]).skip(visible.start).take(visible.len() + 1).collect()
}
