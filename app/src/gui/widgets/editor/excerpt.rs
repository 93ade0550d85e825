//! Keeps the editor quick on a long text, by handing egui only the lines around those in sight.
//!
//! egui lays out all the text that it is given. As it then knows only the excerpt, the keys that
//! reach further are carried out here: undo, select all, and the jumps to either end.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{Event, Id, Key, Modifiers, TextEdit, Ui};

/// A text of more bytes is shown in excerpts.
const LONG: usize = 100_000;
/// The rows of an excerpt on either side of those in sight.
const MARGIN: usize = 400;

#[derive(Default)]
pub struct Excerpt {
    pub rows_before: usize,
    pub rows_after: usize,
    is_all_selected: bool,
    done: Vec<Change>,
    undone: Vec<Change>,
}

/// At the byte `start`, `new` has taken the place of `old`.
struct Change {
    start: usize,
    old: String,
    new: String,
}

/// From 0.
pub fn row_of(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count()
}

fn is_pressed(ui: &Ui, id: Id, modifiers: Modifiers, key: Key) -> bool {
    ui.memory(|memory| memory.has_focus(id))
        && ui.input_mut(|input| input.consume_key(modifiers, key))
}

impl Excerpt {
    pub fn lacks(&self, row: usize, row_count: usize) -> bool {
        row < self.rows_before || row + self.rows_after >= row_count
    }

    fn is_whole(&self) -> bool {
        self.rows_before + self.rows_after == 0
    }

    fn bytes(&self, text: &str) -> Range<usize> {
        let start =
            self.rows_before.checked_sub(1).and_then(|row| text.match_indices('\n').nth(row));
        let end = self.rows_after.checked_sub(1).and_then(|row| text.rmatch_indices('\n').nth(row));
        let start = start.map_or(0, |(at, _)| at + 1);
        start..end.map_or(text.len(), |(at, _)| at).max(start)
    }

    /// Moves on if the `wanted` rows come near its ends, and gives its bytes.
    pub fn follow(
        &mut self,
        ui: &Ui,
        id: Id,
        text: &str,
        row_count: usize,
        wanted: Range<usize>,
    ) -> Range<usize> {
        let around = |margin: usize| match text.len() > LONG {
            true => (
                wanted.start.min(row_count - 1).saturating_sub(margin),
                row_count.saturating_sub(wanted.end + margin),
            ),
            false => (0, 0),
        };
        let (old, (near, far)) = (self.bytes(text), (around(MARGIN / 4), around(3 * MARGIN)));
        if (far.0..=near.0).contains(&self.rows_before)
            && (far.1..=near.1).contains(&self.rows_after)
        {
            return old;
        }
        (self.rows_before, self.rows_after) = around(MARGIN);
        let new = self.bytes(text);

        // The cursor counts characters from the start of the excerpt.
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        if self.is_all_selected {
            let end = CCursor::new(text[new.clone()].chars().count());
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::default(), end)));
        } else if let Some(mut range) = state.cursor.char_range() {
            for cursor in [&mut range.primary, &mut range.secondary] {
                let within = text[old.clone()].char_indices().nth(cursor.index.into());
                let offset = within.map_or(old.end, |(at, _)| old.start + at);
                cursor.index =
                    text[new.start..offset.clamp(new.start, new.end)].chars().count().into();
                if !(new.start..=new.end).contains(&offset) {
                    ui.memory_mut(|memory| memory.surrender_focus(id));
                }
            }
            state.cursor.set_char_range(Some(range));
        }
        state.clear_undoer();
        state.store(ui.ctx(), id);
        new
    }

    /// Writes `part`, which the editor has made of these bytes, into the text. True if it has changed.
    pub fn put_back(
        &mut self,
        ui: &Ui,
        text: &mut String,
        bytes: Range<usize>,
        part: &str,
        output: &TextEditOutput,
    ) -> bool {
        let has_event = |test: fn(&Event) -> bool| {
            output.response.response.has_focus() && ui.input(|input| input.events.iter().any(test))
        };
        let wants_all = has_event(
            |it| matches!(it, Event::Key { key: Key::A, modifiers, pressed: true, .. } if modifiers.command),
        );
        let wants_copy = has_event(|it| matches!(it, Event::Copy | Event::Cut));
        let was_all_selected = self.is_all_selected || wants_all;
        let covers = |range: CCursorRange| range.slice_str(part).len() == part.len();
        self.is_all_selected =
            !self.is_whole() && was_all_selected && output.cursor_range.is_some_and(covers);
        if was_all_selected && wants_copy {
            ui.copy_text(text.clone());
        }
        if text[bytes.clone()] == *part {
            return false;
        }
        let bytes = if was_all_selected { 0..text.len() } else { bytes };
        if !self.is_whole() {
            self.done.push(Change::between(bytes.start, &text[bytes.clone()], part));
            self.undone.clear();
        }
        text.replace_range(bytes, part);
        true
    }

    /// Gives the bytes that have come back, if a key has asked for that.
    pub fn undo_or_redo(&mut self, ui: &Ui, id: Id, text: &mut String) -> Option<Range<usize>> {
        let is_own = |list: &[Change]| !self.is_whole() || !list.is_empty();
        let (undoes, redoes) = (is_own(&self.done), is_own(&self.undone));
        let command = Modifiers::COMMAND;
        let (from, to) = if redoes
            && (is_pressed(ui, id, command | Modifiers::SHIFT, Key::Z)
                || is_pressed(ui, id, command, Key::Y))
        {
            (&mut self.undone, &mut self.done)
        } else if undoes && is_pressed(ui, id, command, Key::Z) {
            (&mut self.done, &mut self.undone)
        } else {
            return None;
        };
        let Change { start, old, new } = from.pop()?;
        // Something else may have replaced the text since.
        if text.get(start..start + new.len()) != Some(&new) {
            from.clear();
            return None;
        }
        text.replace_range(start..start + new.len(), &old);
        let end = start + old.len();
        to.push(Change { start, old: new, new: old });
        Some(start..end)
    }

    /// The start or the end of the text, if a key has asked to go there.
    pub fn jump(&self, ui: &Ui, id: Id, text: &str) -> Option<Range<usize>> {
        let mut ends =
            [(Key::Home, 0), (Key::End, text.len())].into_iter().filter(|_| !self.is_whole());
        ends.find(|&(key, _)| is_pressed(ui, id, Modifiers::COMMAND, key)).map(|(_, at)| at..at)
    }
}

impl Change {
    /// Without what the two have in common at either end.
    fn between(start: usize, old: &str, new: &str) -> Change {
        let common = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum()
        };
        let before = common(&mut old.chars().zip(new.chars()));
        let (old, new) = (&old[before..], &new[before..]);
        let after = common(&mut old.chars().rev().zip(new.chars().rev()));
        let [old, new] = [old, new].map(|text| text[..text.len() - after].to_owned());
        Change { start: start + before, old, new }
    }
}
