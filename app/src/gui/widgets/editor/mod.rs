//! A code editor with line numbers, colours, inline errors and find.

mod excerpt;
mod page;

use std::ops::Range;

use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Color32, Event, Frame, Id, Key, Margin, Modifiers, Rect, ScrollArea, Shape, TextBuffer,
    TextEdit, TextFormat, Ui,
};
use isel_engine::source::Diagnostic;

use super::find::FindBar;
use crate::gui::command::Command;
use crate::gui::highlight::{self, Language};
use crate::gui::theme::{self, ROW_HEIGHT, Theme};
use excerpt::Excerpt;
use page::{Page, row_starts};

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
    pub is_read_only: bool,
    excerpt: Excerpt,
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
            is_read_only: false,
            excerpt: Excerpt::default(),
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
        text: &mut String,
        diagnostics: &[&Diagnostic],
        style: &dyn Fn(usize) -> LineStyle,
    ) -> Edited {
        let theme = theme::of(ui);
        let found = self.find.in_text(ui, text.as_str());
        let mut selection = found.go_to.clone();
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
        let undone = self.excerpt.undo_or_redo(ui, self.id, text);
        selection = undone.clone().or(selection).or_else(|| self.excerpt.jump(ui, self.id, text));
        let row_count = excerpt::row_of(text, text.len()) + 1;
        let digits = (row_count.ilog10() + 1).max(2);
        let gutter = 20.0 + 7.0 * digits as f32;
        let mut scroll = ScrollArea::both().id_salt(self.id).auto_shrink(false);
        // Gliding there would move the excerpt at each frame, and so lose the cursor.
        let wanted = selection.as_ref().map(|range| excerpt::row_of(text, range.start));
        if let Some(row) = wanted.filter(|&row| self.excerpt.lacks(row, row_count)) {
            scroll = scroll
                .vertical_scroll_offset((row as f32 * ROW_HEIGHT - self.height / 2.0).max(0.0));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(self.id));
        let shown = scroll.show_viewport(ui, |ui, viewport| {
            let visible = (viewport.top() / ROW_HEIGHT - 2.0) as usize
                ..(viewport.bottom() / ROW_HEIGHT) as usize + 2;
            let bytes = self.excerpt.follow(
                ui,
                self.id,
                text,
                row_count,
                wanted.map_or(visible.clone(), |row| row..row + 1),
            );
            let first_row = self.excerpt.rows_before;
            if let Some(range) = &selection {
                if has_focus {
                    ui.memory_mut(|memory| memory.request_focus(self.id));
                }
                self.select(
                    ui,
                    &text[bytes.clone()],
                    range.start - bytes.start..range.end.min(bytes.end) - bytes.start,
                );
            }
            let (language, coloured_rows) = (
                self.language,
                visible.start.saturating_sub(first_row)..visible.end.saturating_sub(first_row),
            );
            let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| {
                ui.painter().layout_job(coloured(theme, language, text.as_str(), &coloured_rows))
            };
            let background = ui.painter().add(Shape::Noop);
            let margin = Margin { left: gutter as i8, right: 12, top: 4, bottom: 8 };
            let (mut fixed, mut part) = (&text[bytes.clone()], text[bytes.clone()].to_owned());
            ui.add_space(first_row as f32 * ROW_HEIGHT);
            let edit = TextEdit::multiline(if self.is_read_only { &mut fixed } else { &mut part })
                .id(self.id)
                .code_editor()
                .hint_text(self.hint)
                .layouter(&mut layouter);
            let output = edit
                .frame(Frame::new().inner_margin(margin))
                .desired_width(f32::INFINITY)
                .min_size(viewport.size())
                .show(ui);
            ui.add_space(self.excerpt.rows_after as f32 * ROW_HEIGHT);
            let has_changed = self.excerpt.put_back(ui, text, bytes, &part, &output);

            let starts = row_starts(text, &visible);
            let (galley, origin) = (&*output.galley, output.galley_pos);
            let page = Page { ui, theme, galley, origin, first_row, text, gutter, visible, starts };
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
            self.scroll(&page, output.state.cursor.char_range().filter(|_| selection.is_some()));
            Edited {
                changed: has_changed || undone.is_some(),
                ..self.outcome(&page, &output, &part)
            }
        });
        shown.inner
    }

    fn select(&mut self, ui: &Ui, text: &str, range: Range<usize>) {
        let cursor = |offset: usize| CCursor::new(text[..offset].chars().count());
        let mut state = TextEdit::load_state(ui.ctx(), self.id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(cursor(range.start), cursor(range.end))));
        state.store(ui.ctx(), self.id);
    }

    fn scroll(&mut self, page: &Page, found: Option<CCursorRange>) {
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
        let line = self.reveal.take().map(|line| page.band(line.saturating_sub(1)));
        let found = found.map(|range| {
            page.galley.pos_from_cursor(range.secondary).translate(page.origin.to_vec2())
        });
        if let Some(rect) = found.or(line).filter(|rect| !sight.contains(rect.center())) {
            page.ui.scroll_to_rect(rect, Some(Align::Center));
        }
    }

    fn outcome(&mut self, page: &Page, output: &TextEditOutput, part: &str) -> Edited {
        let response = output.response.response.clone().accessible_name(self.label);

        let cursor = output.cursor_range.filter(|_| response.has_focus());
        let cursor_line = cursor
            .map(|range| page.first_row + page.galley.layout_from_cursor(range.primary).row + 1);
        let has_moved = std::mem::replace(&mut self.cursor_line, cursor_line) != cursor_line;
        let column = cursor.map_or(0, |range| {
            let before = part.chars().take(range.primary.index.into());
            before.fold(0, |column, c| if c == '\n' { 0 } else { column + c.len_utf8() })
        });
        Edited {
            column,
            changed: response.changed(),
            hovered_line: response
                .hover_pos()
                .map(|pointer| page.row_at(pointer) + 1)
                .filter(|&line| line <= page.first_row + page.galley.rows.len()),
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
